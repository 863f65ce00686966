import { approvedTask } from "../approval/meaning";
import { isRewording } from "../attempts/list";
import type { TaskHistory } from "../history/task-history";
import type { Box } from "../task/model";

/** A step that was not done. No step holds a task up, so the review has to say it. */
export interface StepLeft {
  text: string;
  /** It was open at approval, and is no longer in the file. */
  isRemoved: boolean;
}

const MOST_COMPARED = 50;

/** "Write the test" says little without the heading over it. */
const nameOf = ({ text, group }: Box): string => (group ? `${text} (${group})` : text);

export function stepsLeftOf({ task, approval, events }: TaskHistory): StepLeft[] {
  const open = task.steps.filter(({ checked }) => !checked).map((step) => ({ text: nameOf(step), isRemoved: false }));
  const accountedFor = new Set([
    ...[...task.steps, ...task.criteria].map(({ key }) => key),
    ...events.flatMap((event) => (event.kind === "notes" ? event.ticked : [])),
  ]);
  if (!approval || approval.plan.every((key) => accountedFor.has(key))) return open;
  const approved = approvedTask(approval).steps;
  const known = new Set(approved.map(({ key }) => key));
  const added = task.steps.filter(({ key }) => !known.has(key)).slice(0, MOST_COMPARED);
  const removed = approved.filter(
    ({ key, checked, text }) =>
      !checked && !accountedFor.has(key) && !added.some((step) => isRewording(text, step.text)),
  );
  return [...removed.map((step) => ({ text: nameOf(step), isRemoved: true })), ...open];
}
