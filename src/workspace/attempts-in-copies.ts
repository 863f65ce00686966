import type { JudgedAttempt, Snapshot } from "../judge/snapshot";
import { identityOf, reflow } from "../task/model";
import { TaskFile } from "./files/task-file";

/** The failed attempts that agents typed straight into other worktrees' copies of the task file. No history has those. */
export function attemptsInCopies(copies: string[], { task, failedAttempts }: Snapshot): JudgedAttempt[] {
  const known = new Set(failedAttempts.flatMap((attempt) => ("change" in attempt ? reflow(attempt.change) : [])));
  const onlyRead = { isArchived: true, earlierReadingOf: () => undefined, prepareNotes: () => undefined };
  return copies
    .flatMap((file) => new TaskFile(file, onlyRead).read()?.task ?? [])
    .filter((copy) => identityOf(copy) === identityOf(task))
    .flatMap((copy) => copy.failedAttempts)
    .filter(({ change }) => !known.has(reflow(change)) && known.add(reflow(change)))
    .map(({ change, result }) => ({ origin: "elsewhere", change, result, run: null }));
}
