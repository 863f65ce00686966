import { diffArrays } from "diff";
import { baseName, plainText, type FileChange } from "../findings/change";
import type { CommandResult } from "../history/events";
import type { TestFailure } from "../check/results/test-failure";

// Which of a second agent's edits are tests that it added, and which failures are theirs.

const IMPORT = /\b(?:import|require|from|use)\b/;

function linesOf({ before, after }: FileChange): { added: string[]; removed: string[] } {
  const parts = diffArrays(before ? plainText(before).split("\n") : [], plainText(after).split("\n"));
  const those = (which: "added" | "removed"): string[] => parts.flatMap((part) => (part[which] ? part.value : []));
  return { added: those("added"), removed: those("removed").filter((line) => line.trim()) };
}

/** A new test may need a longer import. Any other line that is gone was an older test's. A binary file has no text. */
export const onlyAdds = (change: FileChange): boolean =>
  change.after !== "" && linesOf(change).removed.every((line) => IMPORT.test(line));

export function addedText(changes: FileChange[]): string {
  const heading = (file: string): string => (changes.length > 1 ? `In ${file}:\n` : "");
  return changes.map((change) => heading(change.file) + linesOf(change).added.join("\n").trim()).join("\n\n");
}

/** A file that the tests name and that cannot go with them, such as a picture. Without it they would fail for no fault of the code. */
export function neededAmong(leftOut: FileChange[], tests: FileChange[]): string[] {
  const text = addedText(tests);
  return leftOut.flatMap(({ file, status }) => (status === "added" && text.includes(baseName(file)) ? file : []));
}

/** Shorter than this, a part of a name is found in any file. */
const SHORTEST_PART = 4;

/** Whether a file has a test. The first part of a longer name may be a package, which every file has. */
export function holdsTest({ after }: FileChange, { name }: Pick<TestFailure, "name">): boolean {
  const parts = name.replace(/\[.*\]$| \(.*\)$/, "").split(/ > |::/);
  return (parts.length > 1 ? parts.slice(1) : parts)
    .flatMap((part) => [part, part.replace(/^(Test\w*)\/.*/, "$1")])
    .some((part) => part.length >= SHORTEST_PART && after.includes(part));
}

/**
 * The failures of tests in the files that were added to, which covers a new row of an old table. One elsewhere says nothing
 * about the code. After a crash only a name counts, since a file that does not load fails too.
 */
export function failuresOfAdded({ outcome, broken, failures }: CommandResult, changes: FileChange[]): TestFailure[] {
  const isIn = (change: FileChange, failure: TestFailure): boolean =>
    holdsTest(change, failure) || (!broken && failure.file !== null && `/${change.file}`.endsWith(`/${failure.file}`));
  return outcome === "failed" ? failures.filter((failure) => changes.some((change) => isIn(change, failure))) : [];
}

/** The criterion that a test's comment names, if the task has it. */
export function criterionOf(text: string, criteria: number): number | null {
  const named = Number(/criterion\s*#?(\d+)/i.exec(text)?.[1]);
  if (named >= 1 && named <= criteria) return named;
  return criteria === 1 ? 1 : null;
}
