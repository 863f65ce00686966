import type { EndOfTask, TaskEvent } from "../history/events";
import { judge, type JudgeInput } from "./judge";
import type { Judgement } from "./snapshot";

/** The code that a task ended on. An ending of format 1 names none, so the last that was run or confirmed stands for it. */
export function fingerprintAt(ending: EndOfTask, events: TaskEvent[]): string {
  const lastSeen = events
    .slice(0, events.indexOf(ending))
    .findLast((event) => event.kind === "run" || event.kind === "confirm");
  return ending.signed?.fingerprint ?? lastSeen?.fingerprint ?? "";
}

/** A task as it was when it ended. Later runs and later code say nothing about it. */
export function judgeAsEnded(
  input: Pick<JudgeInput, "file" | "taskPath" | "history" | "problems" | "notices">,
  ending: EndOfTask,
  root: string,
): Judgement {
  const { task, events } = input.history;
  const { signed } = ending;
  const repository = signed?.repository ?? null;
  // The ticks were written into the other worktree's file.
  const allTicked = { ...task, criteria: task.criteria.map((box) => ({ ...box, checked: true })) };
  const judgement = judge({
    ...input,
    history: input.history.until(ending, ending.elsewhere && signed ? allTicked : task),
    code: {
      fingerprint: fingerprintAt(ending, events),
      tracked: signed?.tracked ?? true,
      isAnyCode: signed?.fingerprint === "",
      // A finish is signed only while every confirmation holds.
      isOfContent: () => signed !== undefined,
      changedSince: () => [],
    },
    repository: repository && { ...repository, root, status: [], conflicts: [], historyTooShort: false },
    diffReading: null,
    proofBasis: null,
    unapprovedTests: [],
  });
  const { changes = [], accepted = [], observations = [] } = signed ?? {};
  return { ...judgement, changes, accepted, observations };
}
