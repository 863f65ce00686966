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

/** The changes to the program itself. A test that was added beside a failed fix is not part of the fix. */
export function hunksOf(change: FileChange): Hunk[] {
  const { file } = change;
  if (isTestPath(file)) return [];
  const language = languageOf(file);
  const [before = [], after = []] = [change.before, change.after].map((text) =>
    (language ? scan(file, language, text).code : text)
      .split("\n")
      .map((line, index) => ({ text: normal(line), line: index + 1 }))
      .filter(({ text }) => text),
  );
  const joined = (lines: { text: string }[]): string => lines.map(({ text }) => `${text}\n`).join("");
  const hunk = (removed: string, added: string, line: number): Hunk[] =>
    normal(removed) === normal(added)
      ? []
      : [{ id: `${digest(`${normal(removed)}\n${normal(added)}`, 12)} ${file}`, file, line }];
  const hunks =
    before.length > 0 && after.length > 0
      ? patchOf({ ...change, before: joined(before), after: joined(after) }, 0)?.hunks
      : undefined;
  if (!hunks) return hunk(joined(before), joined(after), 1);
  return hunks.flatMap(({ lines, newStart }) => {
    const side = (sign: string): string =>
      lines
        .filter((line) => line.startsWith(sign))
        .map((line) => line.slice(1))
        .join("");
    return hunk(side("-"), side("+"), after[Math.max(0, newStart - 1)]?.line ?? 1);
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
