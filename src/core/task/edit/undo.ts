import { isDeepStrictEqual } from "node:util";
import { diffArrays } from "diff";
import { MAX_DIFFERENT_LINES } from "../limits";
import type { Task } from "../model";
import { readTask } from "../read";
import { contentOf } from "./read-back";
import { hunksIn, type TextHunk } from "./revert";

/** Each line with its end. A BOM counts as a line, so that it stays first. */
const linesOf = (text: string): string[] => text.match(/^\uFEFF|[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? [];

/** The changes that turn one list of lines into another. */
function hunksOf(from: string[], to: string[]): TextHunk[] | undefined {
  const changes = diffArrays(from, to, { maxEditLength: MAX_DIFFERENT_LINES });
  return changes && hunksIn(changes);
}

const indentOf = (line = ""): number => line.search(/\S/);

/** Whether two changes touch the same lines, or one would put its lines under another item than they were for. */
function clash(base: string[], back: TextHunk, later: TextHunk): boolean {
  if (back.start < later.end && later.start < back.end) return true;
  const laterLine = later.items.find((line) => line.trim());
  // A check or note that was put under an added item would pass to the item above.
  const removesItem = back.items.length === 0 && later.start === back.end;
  const firstGone = base.slice(back.start, back.end).find((line) => line.trim());
  if (removesItem && firstGone) return indentOf(laterLine) > indentOf(firstGone);
  // An item that comes back above a new check or note would take it over.
  const firstBack = back.items.find((line) => line.trim());
  const comesBackAbove = back.start === back.end && later.start === back.start && later.start < later.end;
  return comesBackAbove && firstBack !== undefined && indentOf(laterLine) > indentOf(base[later.start]);
}

const sizeOf = (hunks: TextHunk[]): number =>
  hunks.reduce((sum, { start, end, items }) => sum + end - start + items.length, 0);

/** Whether the later changes can as well be read as having removed this line, and left a twin of it. */
function mayBeGone(base: string[], back: TextHunk, present: string[], later: TextHunk[]): boolean {
  const at = base.findIndex((line, index) => index >= back.start && index < back.end && line.trim());
  if (at < 0 || base.indexOf(base[at] ?? "") === base.lastIndexOf(base[at] ?? "")) return false;
  const without = hunksOf(base.toSpliced(at, 1), present);
  return without !== undefined && sizeOf(without) < sizeOf(later);
}

/**
 * Whether taking an edit back changes the task by as much as the edit did. It does more if it takes away a heading under
 * which someone has since written.
 */
function isOnlyThatEdit(before: Task, after: Task, present: Task, result: Task): boolean {
  const fields = (Object.keys(before) as (keyof Task)[]).filter((field) => !["extras", "suggestions"].includes(field));
  return fields.every((field) => {
    const [old, edited] = [contentOf(before, field), contentOf(after, field)];
    const [now, reverted] = [contentOf(present, field), contentOf(result, field)];
    if (isDeepStrictEqual(old, edited)) return isDeepStrictEqual(now, reverted);
    return old.length - edited.length === reverted.length - now.length;
  });
}

/** Of two insertions at one place, the deeper goes first, since it belongs to the item above. */
const compareHunks = (a: TextHunk, b: TextHunk): number =>
  a.start - b.start || a.end - b.end || indentOf(b.items[0]) - indentOf(a.items[0]);

/**
 * An edit turned `before` into `after`, and the file now holds `present`. Gives the text with only that edit taken
 * back, or undefined if someone has changed the same lines since.
 */
export function undone(before: string, after: string, present: string): string | undefined {
  if (present === after) return before;
  if (before === after) return present;
  // A last line is the same line once something is appended to it, so each text gets an end for the comparison.
  const eol = /\r\n|\r|\n/.exec(after)?.[0] ?? /\r\n|\r|\n/.exec(present)?.[0] ?? "\n";
  const base = linesOf(after + eol);
  const back = hunksOf(base, linesOf(before + eol));
  const lines = linesOf(present + eol);
  const later = hunksOf(base, lines);
  if (!back || !later || back.some((own) => later.some((other) => clash(base, own, other)))) return undefined;
  if (back.some((own) => mayBeGone(base, own, lines, later))) return undefined;
  let text = "";
  let done = 0;
  for (const { start, end, items } of [...back, ...later].sort(compareHunks)) {
    text += base.slice(done, start).join("") + items.join("");
    done = end;
  }
  text += base.slice(done).join("");
  if (text.endsWith(eol)) text = text.slice(0, -eol.length);
  // Changes to different lines can still break a record together, as with a comma or a repeated key.
  const [now, result] = [readTask(present), readTask(text)];
  if (result.error && !now.error) return undefined;
  return isOnlyThatEdit(readTask(before).task, readTask(after).task, now.task, result.task) ? text : undefined;
}
