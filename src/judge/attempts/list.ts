import { reflow, type FailedAttempt } from "../../task/model";
import { isRun, type Run, type TaskEvent } from "../events";
import type { JudgedAttempt } from "../snapshot";

const UNWRITTEN_SHOWN = 20;

export const citedRun = (attempt: Pick<FailedAttempt, "evidence">): number | null =>
  Number(/\.taskstate[\\/]logs[\\/](\d+)\.log/.exec(attempt.evidence ?? "")?.[1]) || null;

/** The attempts in the file, then those that only the history remembers. */
export function failedAttemptsOf(written: FailedAttempt[], events: TaskEvent[], failedRuns: Run[]): JudgedAttempt[] {
  const runs = new Map(events.filter(isRun).map((run) => [run.id, run]));
  const runOf = (id: number | null): Run | null => runs.get(id ?? 0) ?? null;
  const inFile = written.map((attempt): JudgedAttempt => ({
    ...attempt,
    origin: "file",
    run: runOf(citedRun(attempt)),
  }));
  const changes = new Set(written.map(({ change }) => reflow(change)));
  const cited = new Set(inFile.flatMap(({ run }) => run?.id ?? []));
  const deleted = events.flatMap((event): JudgedAttempt[] => {
    if (event.kind !== "attempt" || changes.has(reflow(event.change)) || cited.has(event.run ?? 0)) return [];
    return [{ origin: "deleted", change: event.change, result: event.result, run: runOf(event.run) }];
  });
  const described = new Set([...inFile, ...deleted].map(({ run }) => run?.version.program));
  const unwritten = failedRuns
    .filter((run) => !described.has(run.version.program))
    .slice(-UNWRITTEN_SHOWN)
    .map((run): JudgedAttempt => ({ origin: "unwritten", run }));
  return [...inFile, ...deleted, ...unwritten];
}

/** The failing run that a new attempt would be about: not one that has passed since, or that another attempt cites. */
export function lastFailure(events: TaskEvent[]): Run | undefined {
  const passedSince = new Set<string>();
  for (const event of events.toReversed()) {
    if (event.kind === "attempt") return undefined;
    if (event.kind !== "run" || event.outcome === "setup_failed") continue;
    if (event.outcome === "passed") passedSince.add(event.key);
    else if (!passedSince.has(event.key)) return event;
  }
  return undefined;
}
