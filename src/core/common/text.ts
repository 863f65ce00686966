// Small helpers for any text. The panel bundles this file, so it imports nothing.

export const count = (number: number, one: string, many = `${one}s`): string =>
  `${number} ${number === 1 ? one : many}`;

export const clip = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1).replace(/[\uD800-\uDBFF]$/, "")}…` : text;

export function listed(names: string[], most = 3): string {
  return names.length > most ? `${names.slice(0, most).join(", ")} and ${names.length - most} more` : names.join(", ");
}

/** "1 to 11, 14" */
export function numberRanges(numbers: number[]): string {
  const runs: number[][] = [];
  for (const number of numbers) {
    const last = runs.at(-1);
    if (last?.at(-1) === number - 1) last.push(number);
    else runs.push([number]);
  }
  const parts = runs.flatMap((run) => (run.length > 2 ? `${run[0]} to ${run.at(-1)}` : run.map(String)));
  return parts.length > 8 ? `${parts.slice(0, 8).join(", ")} and others` : parts.join(", ");
}

/** A path or a file's name at the start keeps its letter case. */
export const sentence = (text: string): string =>
  /^\S*(?:\/|\.\w)/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1);

/** The criterion of an issue that lists none. Its title often states the bug, and a tick beside that would say the opposite. */
export const resolvedCriterion = (title: string): string => `Resolved: ${title}`;

/** How far to look on each side of a mark. */
const CONTEXT = 100;

/** Whether a run of `*` or `_` is part of a name, path, glob or formula, given the text on each side of it. */
function isLiteral(before: string, run: string, after: string): boolean {
  const touchesPath = /[/\\]$/.test(before) || /^(?:[/\\]|\.[\w{*])/.test(after);
  if (touchesPath) return true;
  if (run.startsWith("_")) {
    const word = (/\w*$/.exec(before)?.[0] ?? "") + run + (/^\w*/.exec(after)?.[0] ?? "");
    const touchesWildcard = /(?<!\*)\*$/.test(before) || /^\*(?!\*)/.test(after);
    return touchesWildcard || /^__\w+__$/.test(word);
  }
  const isWithinWord = /[\w)\].-]$/.test(before) && /^[A-Za-z\d([]/.test(after);
  return isWithinWord || (run === "*" && /^[_-][A-Za-z\d]+(?:\.\w|[\s,]|$)/.test(after));
}

/** A markdown-it rule that takes such a run as text, so that `__init__.py` and `a*b*c` are not read as emphasis. */
export function literalMarks(
  state: { src: string; pos: number; posMax: number; pending: string },
  silent: boolean,
): boolean {
  const { src, pos, posMax } = state;
  if (src[pos] !== "*" && src[pos] !== "_") return false;
  let end = pos;
  while (end < posMax && src[end] === src[pos]) end++;
  const run = src.slice(pos, end);
  if (!isLiteral(src.slice(Math.max(0, pos - CONTEXT), pos), run, src.slice(end, end + CONTEXT))) return false;
  if (!silent) state.pending += run;
  state.pos = end;
  return true;
}

// Builds a long pattern from short ones. The flags of the parts are ignored.

/** Source text that matches any one of the parts. */
export const anyOf = (...parts: RegExp[]): string => `(?:${parts.map(({ source }) => source).join("|")})`;

export function slugOf(text: string): string {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["task"];
  // A cut may fall within a letter that takes two units.
  return words
    .slice(0, 5)
    .join("-")
    .slice(0, 48)
    .replace(/[\uD800-\uDBFF]$/, "");
}

/** One word for a POSIX shell, whatever it holds. */
export const singleQuoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;
