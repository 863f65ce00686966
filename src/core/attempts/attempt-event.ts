import type { Draft, RecordedAttempt, Run, TaskEvent } from "../history/events";
import type { TaskHistory } from "../history/task-history";
import type { Edit } from "../task/edit/edit";
import type { Task } from "../task/model";
import { goalKey } from "./list";
import { evidenceText, resultLine } from "./wording";

// What recording a failed attempt leaves in the task file and in the history.

/** The run that an attempt on this program would cite. One from before the work began says nothing of a fix made since. */
export function failureBehind({ events, attempts }: TaskHistory, program: string): Run | undefined {
  const run = lastFailure(events);
  if (!run || run.version.program === program) return run;
  return attempts.failedChanges.some((failed) => failed.run.version.program === run.version.program) ? run : undefined;
}

/** The failing run that a new attempt would be about: not one that has passed since, or that another attempt cites. */
function lastFailure(events: TaskEvent[]): Run | undefined {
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

/** `hunks` are the present changes. A cited run's own are used instead, since it shows the attempt even after a revert. */
export function newAttempt(
  task: Task,
  { change, result }: { change: string; result?: string },
  { run, program, hunks }: { run: Run | undefined; program: string; hunks: { id: string }[] },
): { edit: Edit; event: Draft<RecordedAttempt> } {
  const item = { text: change, result: result ?? (run && resultLine(run)), evidence: run && evidenceText(run) };
  return {
    edit: { kind: "add", field: "failedAttempts", item },
    event: {
      kind: "attempt",
      change,
      result: item.result ?? null,
      run: run?.id ?? null,
      hunks: run?.hunks ?? hunks.map(({ id }) => id),
      program,
      goal: goalKey(task),
    },
  };
}
