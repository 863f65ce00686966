import { identityOf, type Task } from "../task/model";
import { statusCategory } from "../task/status";
import { commandsOf, contractDifferences, contractOf, isSameWork, type Difference } from "./contract";

/** Whether a file says by itself that its task is over. A checklist has only its ticks and status to say so. */
function readsAsEnded(task: Task): boolean {
  const status = statusCategory(task.status?.text ?? null);
  if (task.completion.length > 0 || status === "cancelled") return true;
  const isChecklist = commandsOf(contractOf(task)).length === 0;
  return isChecklist && (status === "done" || task.criteria.every(({ checked }) => checked));
}

/** How a task differs from what its file held at a base commit. A new id is no way round the comparison. */
export function differencesFromBase(base: Task, present: Task): Difference[] {
  const differences = contractDifferences(contractOf(base), contractOf(present));
  if (identityOf(base) === identityOf(present)) return differences;
  if (readsAsEnded(base)) return [];
  const isSame = isSameWork(contractOf(base), contractOf(present));
  if (isSame && !base.id && !present.id) return differences;
  return [{ code: "task_replaced", title: identityOf(base) }, ...(isSame ? differences : [])];
}
