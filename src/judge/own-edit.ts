import { applyEdit, type Edit } from "../task/edit";
import { TaskError } from "../task/errors";
import type { Task } from "../task/model";
import { readTask, type Reading } from "../task/read";
import { contractDigest, contractOf } from "./contract";
import type { Approval } from "./events";

/** Gives the edits for a version of the task, or throws if they do not fit it. */
export type Edits = (task: Task) => Edit[];

export const edited = (reading: Reading, edits: Edits): Reading => edits(reading.task).reduce(applyEdit, reading);
export const digestOf = ({ task }: Reading): string => contractDigest(contractOf(task));

const withOptions = ({ criteria }: Task): number =>
  criteria.filter(({ check }) => check && (check.guard || check.tests.length > 0)).length;

/**
 * Whether an edit made words count that did not before, and that anyone could have written: `guard: yes` under a
 * criterion that had no check, or a second goal that stands in for a removed one.
 */
function uncovers(before: Task, after: Task, edits: Edit[]): boolean {
  const setsOptions = edits.some(({ kind }) => kind === "setGuard" || kind === "setTests");
  const removesGoal = edits.some(({ kind, field }) => kind === "remove" && field === "goal");
  return (withOptions(after) > withOptions(before) && !setsOptions) || (removesGoal && after.goal !== null);
}

/** The approved file with only a person's edit, or undefined if that edit builds on someone else's. */
export function approvedWith(approval: Approval, before: Reading, after: Reading, edits: Edits): Reading | undefined {
  const approved = contractDigest(approval.contract);
  const start = digestOf(before) === approved ? before : readTask(approval.source);
  // An earlier release may have shown less of that file than is read now.
  if (digestOf(start) !== approved) return undefined;
  try {
    const result = edited(start, edits);
    if (uncovers(start.task, result.task, edits(start.task))) return undefined;
    return digestOf(result) === digestOf(after) ? after : result;
  } catch (error) {
    if (error instanceof TaskError) return undefined;
    throw error;
  }
}
