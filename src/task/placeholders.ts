import { anyOf } from "./patterns";

const NONE = anyOf(
  /(?:none|nothing|no blockers?)(?: (?:yet|so far|known|identified|currently|at present|for now))?/,
  /n\/a|tbd|[-–—]/,
  /无|無|暂无|なし|нет|nenhum|ninguno/,
);
const PLACEHOLDER = new RegExp(`^[(_*\\s]*${NONE}[.。)_*\\s]*$`, "i");

/** "None", "_n/a_" and "(nothing yet)" stand for an empty list. */
export const isPlaceholder = (text: string): boolean => PLACEHOLDER.test(text);

/** "None. The letter went out on Monday." says that there is none, and why. "None of them pass" does not. */
export function isPlaceholderWithRemark(text: string): boolean {
  const first =
    /^(.{1,40}?)(?:[.。;；!,，](?:\s|(?<=[。；，]))|\s[-–—(]|—|\s(?:at|for|as) )\s*\S/u.exec(text)?.[1] ?? "";
  return /\p{L}/u.test(first) && isPlaceholder(first) && !/\b(?:but|except|unless)\b/i.test(text);
}
