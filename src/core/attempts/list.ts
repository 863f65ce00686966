import { diffChars } from "diff";
import { digest } from "../common/digest";
import { notWithdrawn } from "../history/decisions";
import { isApproval, isRun, type RecordedAttempt, type Run, type TaskEvent } from "../history/events";
import { lastWordsByProgram } from "../loop/history";
import { reflow, type FailedAttempt, type Task } from "../task/model";

export type JudgedAttempt = { isInCode?: boolean } & (
  | (FailedAttempt & { origin: "file"; run: Run | null })
  /** It was recorded, and is no longer in the file. */
  | { origin: "deleted" | "elsewhere"; change: string; result: string | null; run: Run | null }
  /** Nobody described it. In a loop, the agent said something as it stopped. */
  | { origin: "unwritten"; run: Run; lastWords?: string }
);

const UNWRITTEN_SHOWN = 20;

export const citedRun = (attempt: Pick<FailedAttempt, "evidence">): number | null =>
  Number(/\.taskstate[\\/]logs[\\/](\d+)\.log/.exec(attempt.evidence ?? "")?.[1]) || null;

/** Whether one text could be the other with its typos corrected, or with more said. */
export function isRewording(old: string, now: string): boolean {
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

/** The attempts in the file, then those that only the history remembers. `givenUp` failed, and were taken out. */
export function failedAttemptsOf(task: Task, events: TaskEvent[], givenUp: Run[]): JudgedAttempt[] {
  const { recorded, failedRuns } = correctedAttempts(withoutOtherTasks(task, events), givenUp);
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

export const goalKey = ({ goal }: Task): string => digest(reflow(goal?.text ?? ""), 8);

/**
 * Leaves out what was noted for another goal before anything was approved. That was another task, whose file had the same
 * title.
 */
export function withoutOtherTasks(task: Task, events: TaskEvent[]): TaskEvent[] {
  const approvedAt = events.find(isApproval)?.order ?? Infinity;
  const goal = goalKey(task);
  const written = new Set(task.failedAttempts.map(({ change }) => reflow(change)));
  return events.filter((event) => {
    if (event.kind !== "attempt" && event.kind !== "hand_back") return true;
    if (event.order > approvedAt || (event.goal ?? goal) === goal) return true;
    return event.kind === "attempt" && written.has(reflow(event.change));
  });
}

/** The recorded attempts and the failing runs, as a person has reworded or removed them. */
function correctedAttempts(events: TaskEvent[], failedRuns: Run[]): { recorded: RecordedAttempt[]; failedRuns: Run[] } {
  let recorded = events.filter((event) => event.kind === "attempt");
  const removedRuns = new Set<number | null>();
  for (const { order, change, run, to } of notWithdrawn(events, "correct_attempt")) {
    const isMeant = (attempt: RecordedAttempt): boolean =>
      attempt.order < order && (run === null ? reflow(attempt.change) === reflow(change) : attempt.run === run);
    if (to === null) removedRuns.add(run);
    recorded = recorded.flatMap((attempt) => {
      if (!isMeant(attempt)) return attempt;
      return to === null ? [] : { ...attempt, change: to };
    });
  }
  const removedPrograms = new Set(
    events.flatMap((event) => (event.kind === "run" && removedRuns.has(event.id) ? event.version.program : [])),
  );
  return { recorded, failedRuns: failedRuns.filter(({ version }) => !removedPrograms.has(version.program)) };
}
