import { formatPatch, structuredPatch } from "diff";
import { digest } from "../../task/digest";
import type { FileChange } from "./change";
import { isTestPath, languageOf, normal, scan } from "./source-text";

/** A run of changed lines. Its `id` ignores white space and comments, so a retyped change has the same one. */
export interface Hunk {
  id: string;
  file: string;
  line: number;
}

/** Past this many changed lines a diff is slow and says little, so the file counts as rewritten. */
const MAX_EDITS = 3000;

function patchOf({ file, status, before, after }: FileChange, context: number) {
  const [from, to] = [status === "added" ? "/dev/null" : `a/${file}`, status === "deleted" ? "/dev/null" : `b/${file}`];
  // With one side empty there is nothing to search for.
  return structuredPatch(from, to, before, after, undefined, undefined, {
    context,
    maxEditLength: before && after ? MAX_EDITS : Infinity,
  });
}

export function lineCounts(change: FileChange): { added: number; removed: number; firstLine: number } {
  const total = (text: string): number => (text ? text.replace(/\n$/, "").split("\n").length : 0);
  const hunks = change.before && change.after ? patchOf(change, 0)?.hunks : undefined;
  if (!hunks) return { added: total(change.after), removed: total(change.before), firstLine: 1 };
  const sum = (side: "newLines" | "oldLines"): number => hunks.reduce((lines, hunk) => lines + hunk[side], 0);
  return { added: sum("newLines"), removed: sum("oldLines"), firstLine: Math.max(1, hunks[0]?.newStart ?? 1) };
}

/** What an edit took out and put in, with a little of what precedes it, however its lines were broken. */
function essence(lead: string, removed: string, added: string): string | undefined {
  const [from, to] = [normal(removed), normal(added)];
  if (from === to) return undefined;
  let [start, tail] = [0, 0];
  while (from[start] === to[start]) start++;
  while (tail < Math.min(from.length, to.length) - start && from.at(-1 - tail) === to.at(-1 - tail)) tail++;
  const context = (lead + from.slice(0, start)).slice(-16);
  return digest([context, from.slice(start, from.length - tail), to.slice(start, to.length - tail)].join("\n"), 12);
}

/** The changes to the program itself. A test that was added beside a failed fix is not part of the fix. */
export function hunksOf(change: FileChange): Hunk[] {
  const { file } = change;
  if (isTestPath(file)) return [];
  const language = languageOf(file);
  const [before = [], after = []] = [change.before, change.after].map((text) =>
    (language ? scan(file, language, text).code : text)
      .split("\n")
      .map((line, index) => ({ text: normal(line) + (/,\s*$/.test(line) ? "," : ""), line: index + 1 }))
      .filter(({ text }) => text),
  );
  const joined = (lines: { text: string }[], from = 0, count = Infinity, gap = ""): string =>
    lines
      .slice(Math.max(0, from), from + count)
      .map(({ text }) => text + gap)
      .join("");
  const sides = { before: joined(before, 0, Infinity, "\n"), after: joined(after, 0, Infinity, "\n") };
  const whole = { oldStart: 1, oldLines: before.length, newStart: 1, newLines: after.length };
  const hunks = (sides.before && sides.after ? patchOf({ ...change, ...sides }, 0)?.hunks : undefined) ?? [whole];
  return hunks.flatMap(({ oldStart, oldLines, newStart, newLines }) => {
    const id = essence(
      joined(before, oldStart - 9, 8),
      joined(before, oldStart - 1, oldLines),
      joined(after, newStart - 1, newLines),
    );
    return id ? { id: `${id} ${file}`, file, line: after[newStart - 1]?.line ?? 1 } : [];
  });
}

export function unifiedDiff(changes: FileChange[]): string {
  return changes
    .map((change) => {
      const patch = change.before || change.after ? patchOf(change, 3) : undefined;
      return patch
        ? formatPatch(patch)
        : `# ${change.file} was ${change.status}; it is empty, binary or too large to show\n`;
    })
    .join("");
}
