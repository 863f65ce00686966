import type { Task } from "../task/model";
import { contractOf, workDigest } from "./contract";
import type { EndOfTask, TaskEvent } from "./events";
import { judge, type JudgeInput } from "./judge";
import type { Snapshot } from "./snapshot";

/** The last ending of the work that a task file asks for, whatever has happened under its name since. */
export function endingOf(task: Task, events: TaskEvent[]): EndOfTask | undefined {
  const work = workDigest(contractOf(task));
  return events.findLast(
    (event): event is EndOfTask => (event.kind === "finish" || event.kind === "cancel") && event.contract === work,
  );
}

/** A task as it was when it ended. Later runs and later code say nothing about it. */
export function judgeAsEnded(
  input: Pick<JudgeInput, "file" | "taskPath" | "task" | "problems" | "events" | "notices">,
  ending: EndOfTask,
  root: string,
): Snapshot {
  const events = input.events.slice(0, input.events.indexOf(ending) + 1);
  const { signed } = ending;
  // An ending of format 1 names no code, so the last that was run or confirmed stands for it.
  const lastSeen = events.findLast((event) => event.kind === "run" || event.kind === "confirm");
  const repository = signed?.repository ?? null;
  const snapshot = judge({
    ...input,
    events,
    code: {
      fingerprint: signed?.fingerprint ?? lastSeen?.fingerprint ?? "",
      tracked: signed?.tracked ?? true,
      changedSince: () => [],
    },
    repository: repository && { ...repository, root, status: [], conflicts: [], historyTooShort: false },
    drift: null,
    unpinnedTests: [],
  });
  return { ...snapshot, changes: signed?.changes ?? [], accepted: signed?.accepted ?? [] };
}
