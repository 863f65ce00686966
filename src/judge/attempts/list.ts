import { diffChars } from "diff";
import { reflow, type FailedAttempt, type Task } from "../../task/model";
import { isRun, type RecordedAttempt, type Run, type TaskEvent } from "../events";
import { lastWordsByProgram } from "../loop/history";
import type { JudgedAttempt } from "../snapshot";
import { correctedAttempts, withoutOtherTasks } from "./corrections";

const UNWRITTEN_SHOWN = 20;

export const citedRun = (attempt: Pick<FailedAttempt, "evidence">): number | null =>
  Number(/\.taskstate[\\/]logs[\\/](\d+)\.log/.exec(attempt.evidence ?? "")?.[1]) || null;

/** Whether one text could be the other with its typos corrected, or with more said. */
function isRewording(old: string, now: string): boolean {
  const maxEditLength = Math.min(Math.ceil(old.length / 3), 60);
  return now.includes(old) || diffChars(old, now, { ignoreCase: true, maxEditLength }) !== undefined;
}

/** The recorded attempts that the file no longer holds, in these or other words. */
function missingFrom(written: FailedAttempt[], recorded: RecordedAttempt[]): RecordedAttempt[] {
  const changes = new Set(written.map(({ change }) => reflow(change)));
  const cited = new Set(written.flatMap((attempt) => citedRun(attempt) ?? []));
  const unclaimed = new Set(changes);
  for (const { change } of recorded) unclaimed.delete(reflow(change));
  return recorded.filter(({ change, run }) => {
    if (changes.has(reflow(change)) || cited.has(run ?? 0)) return false;
    const successor = [...unclaimed].find((other) => isRewording(reflow(change), other));
    if (successor === undefined) return true;
    unclaimed.delete(successor);
    return false;
  });
}

/** The attempts in the file, then those that only the history remembers. */
export function failedAttemptsOf(task: Task, events: TaskEvent[], allFailedRuns: Run[]): JudgedAttempt[] {
  const { recorded, failedRuns } = correctedAttempts(withoutOtherTasks(task, events), allFailedRuns);
  const runs = new Map(events.filter(isRun).map((run) => [run.id, run]));
  const runOf = (id: number | null): Run | null => runs.get(id ?? 0) ?? null;
  const inFile = task.failedAttempts.map((attempt): JudgedAttempt => ({
    ...attempt,
    origin: "file",
    run: runOf(citedRun(attempt)),
  }));
  const deleted = missingFrom(task.failedAttempts, recorded).map(
    ({ change, result, run, elsewhere }): JudgedAttempt => ({
      origin: elsewhere ? "elsewhere" : "deleted",
      change,
      result,
      run: runOf(run),
    }),
  );
  const described = new Set([...inFile, ...deleted].map(({ run }) => run?.version.program));
  const lastWords = lastWordsByProgram(events);
  const unwritten = failedRuns
    .filter((run) => !described.has(run.version.program))
    .slice(-UNWRITTEN_SHOWN)
    .map((run): JudgedAttempt => ({ origin: "unwritten", run, lastWords: lastWords.get(run.version.program) }));
  return [...inFile, ...deleted, ...unwritten];
}

/** The failing run that a new attempt would be about: not one that has passed since, or that another attempt cites. */
export function lastFailure(events: TaskEvent[]): Run | undefined {
  const passedSince = new Set<string>();
  for (const event of events.toReversed()) {
    if (event.elsewhere) continue;
    if (event.kind === "attempt") return undefined;
    if (event.kind !== "run" || event.outcome === "setup_failed") continue;
    if (event.outcome === "passed") passedSince.add(event.key);
    else if (!passedSince.has(event.key)) return event;
  }
  return undefined;
}
