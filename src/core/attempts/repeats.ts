import { clip } from "../common/text";
import { found, type Found } from "../findings/change";
import type { Hunk } from "../findings/hunks";
import { isRun, worktreeOf, type Edits, type Run, type TaskEvent } from "../history/events";
import { reflow } from "../task/model";
import type { AttemptCount, FailedChange } from "./count";
import { isKept, isTakenOut } from "./edits";
import type { JudgedAttempt } from "./list";
import { attemptText } from "./wording";

/** The failing runs of the changes that were taken out, now or before they came back. */
export function givenUpRuns(failed: FailedChange[], events: TaskEvent[], present: Edits | undefined): Run[] {
  const runs = events.filter(isRun);
  return failed
    .filter(({ run, edits }) => {
      const later = runs.filter((other) => other.order > run.order && worktreeOf(other) === worktreeOf(run));
      return [...later, ...(present ? [present] : [])].some((code) => isTakenOut(edits, code));
    })
    .map(({ run }) => run);
}

/** Failed attempts whose every hunk is in the present change. One that has led to progress is no longer `failed`. */
export function repeatedAttempts(present: Hunk[], attempts: JudgedAttempt[], failed: FailedChange[]): Found[] {
  const hunks = new Map(present.map((hunk) => [hunk.id, hunk]));
  const editsByProgram = new Map(failed.map(({ run, edits }) => [run.version.program, edits.hunks]));
  return attempts.flatMap((attempt) => {
    const ids = editsByProgram.get(attempt.run?.version.program ?? "") ?? [];
    const first = hunks.get(ids[0] ?? "");
    if (!first || !ids.every((id) => hunks.has(id))) return [];
    const { change, result } = attemptText(attempt);
    const ending = result ? `, whose result was: ${clip(reflow(result), 160)}` : ".";
    const message = `The change contains the failed attempt "${clip(reflow(change), 100)}"${ending}`;
    return found("repeated_attempt", first.file, first.line, message, ids.join());
  });
}

/** An attempt that was recorded too early may be part of the work in the end. */
export function withShippedMarked(
  attempts: JudgedAttempt[],
  count: AttemptCount,
  code: Edits | undefined,
): JudgedAttempt[] {
  return attempts.map((attempt) => {
    const edits = count.editsByProgram.get(attempt.run?.version.program ?? "");
    return edits && code && isKept(edits, code) ? { ...attempt, isInCode: true } : attempt;
  });
}
