import type { Target } from "./change";
import { digest } from "./digest";
import { TaskError } from "./errors";
import { identityOf, reflow, type Task } from "./model";

export type { Target };

/** Names the task and the order of its boxes; ticks do not change it. */
export function revisionOf(task: Task): string {
  const texts = [...task.criteria, ...task.steps].map((box) => box.text);
  return `${digest(identityOf(task), 8)}.${digest(JSON.stringify([task.criteria.length, texts]), 8)}`;
}

/** Finds the box that was meant, or refuses: never its neighbour, and never one of another task. */
export function findTarget(task: Task, target: Target): number {
  const revision = revisionOf(task);
  if (revision === target.revision) return target.index;
  const sameTask = revision.split(".")[0] === target.revision.split(".")[0];
  const matches = task[target.field].flatMap((box, index) => (reflow(box.text) === reflow(target.text) ? [index] : []));
  if (sameTask && !target.hasTwin && matches.length === 1 && matches[0] !== undefined) return matches[0];
  throw new TaskError("The task file changed, and that item can no longer be told apart. Nothing was written.");
}
