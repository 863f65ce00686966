import { covers } from "../approval/status";
import type { EndOfTask, TaskEvent } from "../history/events";
import type { Task } from "../task/model";
import { judge, type JudgeInput } from "./judge";
import type { Snapshot } from "./snapshot";

/** The last ending of the work that a task file asks for, whatever has happened under its name since. */
export function endingOf(task: Task, events: TaskEvent[]): EndOfTask | undefined {
  return events.findLast(
    (event): event is EndOfTask => (event.kind === "finish" || event.kind === "cancel") && covers(event, task, events),
  );
}

/** The code that a task ended on. An ending of format 1 names none, so the last that was run or confirmed stands for it. */
export function fingerprintAt(ending: EndOfTask, events: TaskEvent[]): string {
  const lastSeen = events
    .slice(0, events.indexOf(ending))
    .findLast((event) => event.kind === "run" || event.kind === "confirm");
  return ending.signed?.fingerprint ?? lastSeen?.fingerprint ?? "";
}

/** A task as it was when it ended. Later runs and later code say nothing about it. */
export function judgeAsEnded(
  input: Pick<JudgeInput, "file" | "taskPath" | "task" | "problems" | "events" | "notices">,
  ending: EndOfTask,
  root: string,
): Snapshot {
  const events = input.events.slice(0, input.events.indexOf(ending) + 1);
  const { task } = input;
  const { signed } = ending;
  const repository = signed?.repository ?? null;
  const snapshot = judge({
    ...input,
    // The ticks were written into the other worktree's file.
    task:
      ending.elsewhere && signed
        ? { ...task, criteria: task.criteria.map((box) => ({ ...box, checked: true })) }
        : task,
    events,
    code: {
      fingerprint: fingerprintAt(ending, events),
      tracked: signed?.tracked ?? true,
      isAnyCode: signed?.fingerprint === "",
      // A finish is signed only while every confirmation holds.
      isOfContent: () => signed !== undefined,
      changedSince: () => [],
    },
    repository: repository && { ...repository, root, status: [], conflicts: [], historyTooShort: false },
    drift: null,
    unpinnedTests: [],
  });
  return { ...snapshot, changes: signed?.changes ?? [], accepted: signed?.accepted ?? [] };
}
