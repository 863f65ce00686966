import { formatPatch, structuredPatch } from "diff";
import { digest } from "../../task/digest";
import type { FileChange } from "./change";
import { lineEdits, MAX_EDITS, searchLimit } from "./line-edits";
import { isTestPath, languageOf, normalize, scan } from "./source-text";

/** A run of changed lines. Its `id` ignores white space and comments, so a retyped change has the same one. */
export interface Hunk {
  id: string;
  file: string;
  line: number;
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

/** The changes to the program itself. A test that was added beside a failed fix is not part of the fix. */
export function hunksOf(change: FileChange): Hunk[] {
  const { file } = change;
  if (isTestPath(file)) return [];
  const language = languageOf(file);
  const linesOf = (content: string) =>
    (language ? scan(file, language, content).code : content)
      .split("\n")
      .map((line, index) => ({ text: normalize(line) + (/,\s*$/.test(line) ? "," : ""), line: index + 1 }))
      .filter(({ text }) => text);
  const before = linesOf(change.before);
  const after = linesOf(change.after);
  const textsOf = (lines: { text: string }[]): string[] => lines.map(({ text }) => text);
  const joined = (lines: { text: string }[], from: number, count: number): string =>
    textsOf(lines.slice(Math.max(0, from), Math.max(0, from + count))).join("");
  return lineEdits(textsOf(before), textsOf(after)).flatMap(({ oldStart, removed, newStart, added }) => {
    const id = editDigest(
      joined(before, oldStart - 8, 8),
      joined(before, oldStart, removed),
      joined(after, newStart, added),
    );
    return id ? { id: `${id} ${file}`, file, line: after[newStart]?.line ?? 1 } : [];
  });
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
