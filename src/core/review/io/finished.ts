import { TaskError } from "../../common/errors";
import type { Stores } from "../../history/io/stores";
import type { Task } from "../../task/model";

export const isFinished = (stores: Stores, task: Task): boolean => stores.contractStatus(task).ended?.how === "finish";

/** A finished task is a record of what a person signed. */
export function refuseIfFinished(stores: Stores, task: Task): void {
  if (isFinished(stores, task))
    throw new TaskError("This task is finished, so it is not changed. Start a new task for more work.");
}
