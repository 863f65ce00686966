import { anyOf } from "../common/text";
import { settingIn } from "./kinds";
import type { Problem } from "./model";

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

/** Yes or no, as people type it. Undefined for anything else. */
export function switchIn(text: string): boolean | undefined {
  const word = text.replace(/^[\s`*_"']+|[\s`*_"'.]+$/g, "");
  if (/^(?:required|yes|true|on)$/i.test(word)) return true;
  return /^(?:not required|optional|none|no|false|off)$/i.test(word) ? false : undefined;
}

/** Undefined unless the line clearly says on or off. A remark may follow. */
export const proofSwitchIn = (text: string): boolean | undefined => switchIn(settingIn(text));

/** "Proof: see the screenshot" is someone's note. One word is meant for us, even if it is misspelt. */
export const isProofSetting = (text: string): boolean => proofSwitchIn(text) !== undefined || /^\p{L}+$/u.test(text);

/** Whoever wrote the line relies on it, so approval repeats the warning. */
export const notUnderstood = (line: number, message: string, fix?: Problem["fix"]): Problem => ({
  line,
  message,
  severity: "warning",
  code: "not_understood",
  ...(fix && { fix }),
});

export const unclearGuard = (line: number): Problem =>
  notUnderstood(line, 'This does not make the criterion a guard. Write "guard: yes".');

export const unreadCheckKey = (line: number, key: string): Problem =>
  notUnderstood(
    line,
    `"${key}" is not read, so the check passes whenever its command does. Make it part of the command.`,
  );
