import { diffArrays, type ChangeObject } from "diff";
import type { Entry, LineRange } from "../entries";
import { MAX_DIFFERENT_LINES } from "../limits";
import { isTextField } from "../model";
import type { Reading } from "../read";
import { Source } from "../source";

/** Replaces the lines or words from `start` up to `end` with `items`. */
export interface TextHunk {
  start: number;
  end: number;
  items: string[];
}

/** Joins each removal with the addition beside it. */
export function hunksIn(changes: ChangeObject<string[]>[]): TextHunk[] {
  const hunks: TextHunk[] = [];
  let at = 0;
  for (const { added, removed, value } of changes) {
    if (added || removed) {
      const last = hunks.at(-1);
      const hunk = last?.end === at ? last : { start: at, end: at, items: [] };
      if (hunk !== last) hunks.push(hunk);
      if (added) hunk.items = hunk.items.concat(value);
      else hunk.end += value.length;
    }
    if (!added) at += value.length;
  }
  return hunks;
}

// Takes some entries of a file back to an earlier version, line by line, and leaves every other change.

/** A file, and those of its entries that are to go, or to come back. */
export interface TextVersion {
  reading: Reading;
  changed: Entry[];
}

interface Line {
  text: string;
  eol: string;
  /** Lines with one key are paired, so that a tick or a new status does not hide where a line belongs. */
  key: string;
  /** "free" is what no entry owns: notes, comments, blank lines. */
  role: "changed" | "kept" | "free";
  /** Whether it lies within a changed entry, as a note under a criterion does. */
  inChanged: boolean;
  /** It holds unknown keys too, as JSON on one line does, so it cannot be swapped. */
  isShared: boolean;
}

/** A line as it compares: without its tick (`[x]`, `done: true`) and without the comma that JSON puts after it. */
const withoutTick = (text: string): string =>
  text
    .replace(/^(\W*(?:\d+\W+)?)\[[ xX]\]/, "$1[ ]")
    .replace(/\b(checked|done|completed|passes)("?: *)(?:true|false|yes|no)\b/i, "$1$2")
    .replace(/(?<=["\d\]}: ]),$/, "");

function linesOf({ reading, changed }: TextVersion): Line[] {
  const source = new Source(reading.text);
  const lines = source.lines.map((text, index): Line => {
    const eol = source.text.slice(source.end(index), source.start(index + 1));
    return { text, eol, key: withoutTick(text), role: "free", inChanged: false, isShared: false };
  });
  const within = ({ first, last }: LineRange): Line[] => lines.slice(first, last + 1);
  const entries = Object.values(reading.chosen).flat();
  for (const line of entries.flatMap((entry) => entry.ownLines().flatMap(within))) line.role = "kept";
  for (const entry of changed) {
    for (const line of entry.ownLines().flatMap(within)) line.role = "changed";
    for (const line of within(entry.extent())) line.inChanged = true;
  }
  for (const { field, line } of entries) {
    const first = lines[line - 1];
    if (first?.role === "kept" && isTextField(field)) first.key = `\0${field}`;
  }
  const starts = [...reading.task.extras, ...entries.filter(({ field }) => isTextField(field) && field !== "goal")];
  for (const { line } of starts) {
    const first = lines[line - 1];
    if (first && /^\s*\{.*"\s*:/.test(first.text)) first.isShared = true;
  }
  return lines;
}

const isBlank = ({ text }: Line): boolean => text.trim() === "";
const isChanged = ({ role }: Line): boolean => role === "changed";

/** Merges one stretch in which the two versions differ. */
function merge(earlier: Line[], present: Line[]): Line[] {
  const concernsChange = [...earlier, ...present].some(
    (line) => isChanged(line) || (line.inChanged && earlier.length > 0) || (line.inChanged && isBlank(line)),
  );
  if (!concernsChange) return present;
  // Notes go with an entry that goes, and stay if another takes its place.
  const isPureAddition = !earlier.some(isChanged) && present.some(isChanged);
  const staying = present.filter(
    (line) => !isChanged(line) && !(isPureAddition && line.inChanged && line.role === "free"),
  );
  if (staying.every(isBlank)) return earlier.filter((line) => line.role !== "kept");

  // A note after the last line that comes back has been rewritten, if there is a new one here.
  const hasNewNotes = staying.some((line) => line.role === "free" && !isBlank(line));
  const lastBack = earlier.findLastIndex((line) => isChanged(line) || (!hasNewNotes && line.inChanged));
  const returning = earlier.slice(0, lastBack + 1).filter((line) => line.role !== "kept");
  const firstGone = present.findIndex(isChanged);
  if (firstGone >= 0) return staying.toSpliced(firstGone, 0, ...returning);
  // Indented lines belong to the item above this stretch, so nothing may come between them and it.
  const goesFirst = earlier.find((line) => !isBlank(line))?.role === "changed" && !/^\s/.test(staying[0]?.text ?? "");
  if (!goesFirst) return [...staying, ...returning];
  const gap = earlier.slice(lastBack + 1).filter(isBlank);
  return [...returning, ...gap, ...staying];
}

const COMMENT = /<!--.*?-->|(?<=\s)(?:#|\/\/) .*/g;

/** Whether a line that goes has a comment that someone has added to it. */
function losesComment(gone: Line[], { changed }: TextVersion, result: string): boolean {
  const comments = gone.filter(isChanged).flatMap(({ text }) => text.trimStart().match(COMMENT) ?? []);
  const isContent = (comment: string): boolean =>
    changed.some(({ text, check = "" }) => `${text} ${check}`.includes(comment.replace(/[`"',\]}\s]+$/, "")));
  return comments.some((comment) => !result.includes(comment) && !isContent(comment));
}

/** In JSON a line's comma depends on the next line, which may now be another. */
function withJsonComma(text: string, next: string): string {
  const isMember =
    /^\s*(?:"(?:[^"\\]|\\.)*"\s*(?::|,?$)|[\]}],?$)/.test(text) && /(?:["\]}\d]|true|false|null),?$/.test(text);
  if (!isMember) return text;
  if (/^\s*[\]}]/.test(next)) return text.replace(/,$/, "");
  return /^\s*["{[]/.test(next) ? text.replace(/,?$/, ",") : text;
}

/** Gives undefined where lines are too coarse for it. The caller has to read the result back. */
export function revertLines(present: TextVersion, earlier: TextVersion): string | undefined {
  const now = linesOf(present);
  const before = linesOf(earlier);
  const keys = (lines: Line[]): string[] => lines.map(({ key }) => key);
  const changes = diffArrays(keys(before), keys(now), { maxEditLength: MAX_DIFFERENT_LINES });
  if (!changes) return undefined;

  const { eol } = new Source(present.reading.text);
  if (eol !== new Source(earlier.reading.text).eol) for (const line of before) line.eol = eol;
  const stretches: Line[][] = [];
  let removed: Line[] = [];
  let added: Line[] = [];
  let beforeAt = 0;
  let nowAt = 0;
  for (const change of changes) {
    if (change.removed) removed = removed.concat(before.slice(beforeAt, beforeAt + change.count));
    else if (change.added) added = added.concat(now.slice(nowAt, nowAt + change.count));
    else stretches.push(merge(removed.splice(0), added.splice(0)), now.slice(nowAt, nowAt + change.count));
    if (!change.added) beforeAt += change.count;
    if (!change.removed) nowAt += change.count;
  }
  const lines = [...stretches, merge(removed, added)].flat();

  const successors = new Map(now.map((line, index) => [line, now[index + 1]]));
  const hasJson = /^\s*"[^"]+"\s*:/m.test(present.reading.text);
  const texts = lines.map((line, index) => {
    const next = lines[index + 1];
    if (!next) return line.text;
    const isSeam = successors.get(line) !== next && (successors.has(line) || successors.has(next));
    return (hasJson && isSeam ? withJsonComma(line.text, next.text) : line.text) + (line.eol || eol);
  });
  const result = (present.reading.text.startsWith("\uFEFF") ? "\uFEFF" : "") + texts.join("");
  const staying = new Set(lines);
  const gone = now.filter((line) => !staying.has(line));
  return gone.some(({ isShared }) => isShared) || losesComment(gone, present, result) ? undefined : result;
}
