import { diffArrays } from "diff";
import { countEach, countUpTo } from "./collections";

/** A run of changed lines. The starts count from 0. */
export interface LineEdit {
  oldStart: number;
  removed: number;
  newStart: number;
  added: number;
}

/** Past this many changed lines a diff says little, so the file counts as rewritten. */
export const MAX_EDITS = 3000;

/** The shortest diff costs the square of the changed lines that both sides have. The others cost nothing. */
const MAX_SHARED_EDITS = 600;

/** The longest diff that is cheap to search for. */
export function searchLimit(before: string[], after: string[]): number {
  const missingFrom = (side: Set<string>, lines: string[]): number => lines.filter((line) => !side.has(line)).length;
  return missingFrom(new Set(after), before) + missingFrom(new Set(before), after) + MAX_SHARED_EDITS;
}

function shortestEdits(before: string[], after: string[]): LineEdit[] | undefined {
  const parts = diffArrays(before, after, { maxEditLength: searchLimit(before, after) });
  if (!parts) return undefined;
  const edits: LineEdit[] = [];
  let oldStart = 0;
  let newStart = 0;
  let edit: LineEdit | undefined;
  for (const { added, removed, count } of parts) {
    if (added || removed) {
      if (!edit) edits.push((edit = { oldStart, removed: 0, newStart, added: 0 }));
      edit[added ? "added" : "removed"] += count;
    } else edit = undefined;
    if (!added) oldStart += count;
    if (!removed) newStart += count;
  }
  return edits;
}

interface Anchor {
  old: number;
  now: number;
  previous?: Anchor;
}

/** The longest sequence of lines that each side has once, and in the same order. */
function anchorsOf(before: string[], after: string[]): Anchor[] {
  const oldCounts = countEach(before);
  const newCounts = countEach(after);
  const positions = new Map(after.map((line, index) => [line, index]));
  const lastOfLength: Anchor[] = [];
  before.forEach((line, old) => {
    if (oldCounts.get(line) !== 1 || newCounts.get(line) !== 1) return;
    const now = positions.get(line) ?? 0;
    const length = countUpTo(lastOfLength, now, (anchor) => anchor.now);
    lastOfLength[length] = { old, now, previous: lastOfLength[length - 1] };
  });
  const anchors: Anchor[] = [];
  for (let anchor = lastOfLength.at(-1); anchor; anchor = anchor.previous) anchors.push(anchor);
  return anchors.reverse();
}

/** For a file in which much was moved: what lies between two anchors is one edit, less the lines that match at its ends. */
function anchoredEdits(before: string[], after: string[]): LineEdit[] {
  const edits: LineEdit[] = [];
  let oldStart = 0;
  let newStart = 0;
  for (const { old, now } of [...anchorsOf(before, after), { old: before.length, now: after.length }]) {
    while (oldStart < old && newStart < now && before[oldStart] === after[newStart]) {
      oldStart++;
      newStart++;
    }
    let same = 0;
    const most = Math.min(old - oldStart, now - newStart);
    while (same < most && before[old - same - 1] === after[now - same - 1]) same++;
    const edit = { oldStart, removed: old - same - oldStart, newStart, added: now - same - newStart };
    if (edit.removed + edit.added > 0) edits.push(edit);
    oldStart = old + 1;
    newStart = now + 1;
  }
  return edits;
}

export function lineEdits(before: string[], after: string[]): LineEdit[] {
  const rewritten = [{ oldStart: 0, removed: before.length, newStart: 0, added: after.length }];
  if (before.length === 0 || after.length === 0) return rewritten;
  const edits = shortestEdits(before, after) ?? anchoredEdits(before, after);
  return edits.reduce((lines, { added, removed }) => lines + added + removed, 0) > MAX_EDITS ? rewritten : edits;
}
