import type { Source } from "./source";

export const MAX_BYTES = 8 * 1024 * 1024;
export const MAX_ITEMS = 10_000;
export const MAX_NESTING = 64;
/** Texts that differ by more lines than this have too little in common to be merged. */
export const MAX_DIFFERENT_LINES = 4000;
/** A timer that is set for longer goes off at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const TOO_LARGE = "The file is larger than the limit of 8 MiB.";
export const TOO_MANY = "The file has more than the limit of 10,000 items.";
export const TOO_DEEP = "The file nests deeper than the limit of 64 levels.";
export const NOT_UTF8 = "The file is not UTF-8 text. Save it with the UTF-8 encoding.";

/** Stops a reader; `readTask` turns it into a problem. The line counts from 0. */
export class Unreadable extends Error {
  constructor(
    message: string,
    readonly line = 0,
  ) {
    super(message);
  }
}

/** An item may own a few lines (a check, a result), so only far more bullets than the limit prove it passed. */
const MAX_BULLETS = MAX_ITEMS * 6;

/** More than `MAX_NESTING` quote marks or bullets on one line: `> - > - … text`, and `>>>…` or `- - - …`. */
const TOO_MANY_MARKERS = /^\s*(?:(?:> ?|[-*+] |\d{1,9}[.)] )){65}\s*[^\s>*-]/;
const TOO_MANY_BARE_MARKERS = /^\s*(?:>{65}|(?:- ){65})/;

/** Refuses, in one cheap pass, what no parser should be given. */
export function throwIfUnreadable(source: Source): void {
  if (Buffer.byteLength(source.text) > MAX_BYTES) throw new Unreadable(TOO_LARGE);
  const nul = source.text.indexOf("\0");
  if (nul >= 0)
    throw new Unreadable("The file has a NUL character, so it is damaged or not UTF-8 text.", source.lineAt(nul));
  const indents: number[] = [];
  let bullets = 0;
  let conflict: number | undefined;
  source.lines.forEach((line, index) => {
    if (/^<{7}( |$)/.test(line)) conflict ??= index;
    if (conflict !== undefined && /^(={7}|>{7}( .*)?)$/.test(line)) {
      throw new Unreadable("The file has merge conflict markers. Resolve the conflict first.", conflict);
    }
    if (TOO_MANY_MARKERS.test(line) || TOO_MANY_BARE_MARKERS.test(line)) throw new Unreadable(TOO_DEEP, index);
    const indent = /^(\s*)(?:[-*+]|\d{1,9}[.)])\s/.exec(line)?.[1]?.length;
    if (indent === undefined) return;
    if (++bullets > MAX_BULLETS) throw new Unreadable(TOO_MANY, index);
    while ((indents.at(-1) ?? -1) >= indent) indents.pop();
    if (indents.push(indent) > MAX_NESTING) throw new Unreadable(TOO_DEEP, index);
  });
}
