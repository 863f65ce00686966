/** "None" and its kin stand for an empty list. */
export function isPlaceholder(text: string): boolean {
  return /^[(_*\s]*(?:(?:none|nothing|no blockers?)(?: (?:yet|so far|known|identified|currently|at present|for now))?|n\/a|tbd|[-–—]|无|無|暂无|なし|нет|nenhum|ninguno)[.。)_*\s]*$/i.test(
    text,
  );
}

/** "None. The letter went out on Monday." says that there is none, and why. "None of them pass" does not. */
export function isPlaceholderWithRemark(text: string): boolean {
  const first =
    /^(.{1,40}?)(?:[.。;；!,，](?:\s|(?<=[。；，]))|\s[-–—(]|—|\s(?:at|for|as) )\s*\S/u.exec(text)?.[1] ?? "";
  return /\p{L}/u.test(first) && isPlaceholder(first) && !/\b(?:but|except|unless)\b/i.test(text);
}
