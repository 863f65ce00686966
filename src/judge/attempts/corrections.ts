import { digest } from "../../task/digest";
import { reflow, type Task } from "../../task/model";
import { notWithdrawn } from "../decisions";
import { isApproval, type RecordedAttempt, type Run, type TaskEvent } from "../events";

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
export function correctedAttempts(
  events: TaskEvent[],
  failedRuns: Run[],
): { recorded: RecordedAttempt[]; failedRuns: Run[] } {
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
