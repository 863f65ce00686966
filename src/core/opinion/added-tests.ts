import { diffArrays } from "diff";
import { plainText, type FileChange } from "../findings/change";
import type { TestFailure } from "../history/events";

// Which of a second agent's edits are tests that it added, and which failures are theirs.

const IMPORT = /\b(?:import|require|from|use)\b/;

function linesOf({ before, after }: FileChange): { added: string[]; removed: string[] } {
  const parts = diffArrays(before ? plainText(before).split("\n") : [], plainText(after).split("\n"));
  const those = (which: "added" | "removed"): string[] => parts.flatMap((part) => (part[which] ? part.value : []));
  return { added: those("added"), removed: those("removed").filter((line) => line.trim()) };
}

/** A new test may need a longer import. Any other line that is gone was an older test's. */
export const onlyAdds = (change: FileChange): boolean =>
  change.status !== "deleted" && !change.unread && linesOf(change).removed.every((line) => IMPORT.test(line));

export const addedText = (changes: FileChange[]): string =>
  changes.map((change) => linesOf(change).added.join("\n").trim()).join("\n\n");

/** An added file can break other tests too, and that says nothing about the code. */
export function failuresOfAdded(failures: TestFailure[], changes: FileChange[]): TestFailure[] {
  const text = addedText(changes);
  const isInAddedFile = (name: string | null): boolean =>
    name !== null && changes.some(({ file, status }) => status === "added" && `/${file}`.endsWith(`/${name}`));
  const partsOf = (name: string): string[] => name.replace(/\[.*\]$| \(.*\)$/, "").split(/ > |::|\//);
  const isWritten = (part: string): boolean =>
    text.includes(part) && !changes.some(({ before }) => before.includes(part));
  return failures.filter(({ name, file }) => isInAddedFile(file) || partsOf(name).some(isWritten));
}

/** The criterion that a test's comment names, if the task has it. */
export function criterionOf(text: string, criteria: number): number | null {
  const named = Number(/criterion\s*#?(\d+)/i.exec(text)?.[1]);
  if (named >= 1 && named <= criteria) return named;
  return criteria === 1 ? 1 : null;
}
