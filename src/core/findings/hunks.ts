import { diffArrays, formatPatch, structuredPatch } from "diff";
import { countEach, countUpTo } from "../common/collections";
import { digest } from "../common/digest";
import type { Edits } from "../history/events";
import type { FileChange } from "./change";
import { isTestPath, languageOf, normalize, scan } from "./source-text";

/** A run of changed lines. The starts count from 0. */
export interface LineEdit {
  oldStart: number;
  removed: number;
  newStart: number;
  added: number;
}

/** Past this many changed lines a diff says little, so the file counts as rewritten. */
const MAX_EDITS = 3000;

/** The shortest diff costs the square of the changed lines that both sides have. The others cost nothing. */
const MAX_SHARED_EDITS = 600;

/** The longest diff that is cheap to search for. */
function searchLimit(before: string[], after: string[]): number {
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

function lineEdits(before: string[], after: string[]): LineEdit[] {
  const rewritten = [{ oldStart: 0, removed: before.length, newStart: 0, added: after.length }];
  if (before.length === 0 || after.length === 0) return rewritten;
  const edits = shortestEdits(before, after) ?? anchoredEdits(before, after);
  return edits.reduce((lines, { added, removed }) => lines + added + removed, 0) > MAX_EDITS ? rewritten : edits;
}

/** A run of changed lines. Its `id` ignores white space and comments, so a retyped change has the same one. */
export interface Hunk {
  id: string;
  file: string;
  line: number;
  /** A digest of each line that it adds or removes, after a + or -. */
  lines: string[];
}

const HUNKS_KEPT = 200;
const LINES_KEPT = 1000;

/** What the history keeps of a change. Long hunks are left out first, or a lock file would push out the fix. */
export function editsOf(hunks: Hunk[]): Edits {
  const shortFirst = hunks.toSorted((a, b) => a.lines.length - b.lines.length);
  return {
    hunks: hunks.slice(0, HUNKS_KEPT).map(({ id }) => id),
    lines: shortFirst.flatMap(({ lines }) => lines).slice(0, LINES_KEPT),
  };
}

export function lineCounts({ before, after }: FileChange): { added: number; removed: number; firstLine: number } {
  const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const edits = lineEdits(linesOf(before), linesOf(after));
  const sum = (side: "added" | "removed"): number => edits.reduce((lines, edit) => lines + edit[side], 0);
  return { added: sum("added"), removed: sum("removed"), firstLine: (edits[0]?.newStart ?? 0) + 1 };
}

/** Names an edit by what it took out and put in, and the 16 characters before. Undefined if it only reformats. */
function editDigest(preceding: string, removed: string, added: string): string | undefined {
  const from = normalize(removed);
  const to = normalize(added);
  if (from === to) return undefined;
  let start = 0;
  let tail = 0;
  while (from[start] === to[start]) start++;
  while (tail < Math.min(from.length, to.length) - start && from.at(-1 - tail) === to.at(-1 - tail)) tail++;
  const context = (preceding + from.slice(0, start)).slice(-16);
  return digest([context, from.slice(start, from.length - tail), to.slice(start, to.length - tail)].join("\n"), 12);
}

/** A run of changed lines, each without its white space and comments. */
export interface CodeEdit {
  id: string;
  line: number;
  removed: string[];
  added: string[];
}

/** The edits of a file that do more than reformat it. */
export function codeEdits(change: FileChange): CodeEdit[] {
  const { file } = change;
  const language = languageOf(file);
  const linesOf = (content: string) =>
    (language ? scan(file, language, content).code : content)
      .split("\n")
      .map((line, index) => ({ text: normalize(line) + (/,\s*$/.test(line) ? "," : ""), line: index + 1 }))
      .filter(({ text }) => text);
  const numbered = linesOf(change.after);
  const before = linesOf(change.before).map(({ text }) => text);
  const after = numbered.map(({ text }) => text);
  const withoutComma = (line: string): string => line.replace(/,$/, "");
  return lineEdits(before, after).flatMap(({ oldStart, newStart, ...counts }) => {
    const removed = before.slice(oldStart, oldStart + counts.removed);
    const added = after.slice(newStart, newStart + counts.added);
    const id = editDigest(before.slice(Math.max(0, oldStart - 8), oldStart).join(""), removed.join(""), added.join(""));
    const line = (numbered[newStart] ?? numbered.at(-1))?.line ?? 1;
    return id ? { id, line, removed: removed.map(withoutComma), added: added.map(withoutComma) } : [];
  });
}

/** The changes to the program itself. A test that was added beside a failed fix is not part of the fix. */
export function hunksOf(change: FileChange): Hunk[] {
  const { file } = change;
  const digests = (sign: string, lines: string[]): string[] =>
    lines.flatMap((line) => (/[^()[\]{},]/.test(line) ? sign + digest(`${file}\n${line}`, 6) : []));
  return (isTestPath(file) ? [] : codeEdits(change)).map(({ id, line, removed, added }) => ({
    id: `${id} ${file}`,
    file,
    line,
    lines: [...digests("+", added.slice(0, LINES_KEPT)), ...digests("-", removed.slice(0, LINES_KEPT))],
  }));
}

function patchOf({ file, status, before, after }: FileChange) {
  const from = status === "added" ? "/dev/null" : `a/${file}`;
  const to = status === "deleted" ? "/dev/null" : `b/${file}`;
  // With one side empty there is nothing to search for.
  const maxEditLength =
    before && after ? Math.min(MAX_EDITS, searchLimit(before.split("\n"), after.split("\n"))) : Infinity;
  return structuredPatch(from, to, before, after, undefined, undefined, { context: 3, maxEditLength });
}

export function unifiedDiff(changes: FileChange[]): string {
  return changes
    .map((change) => {
      const patch = change.before || change.after ? patchOf(change) : undefined;
      return patch
        ? formatPatch(patch)
        : `# ${change.file} was ${change.status}; it is empty, binary or too large to show\n`;
    })
    .join("");
}
