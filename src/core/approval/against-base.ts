import { identityOf, type Task } from "../task/model";
import { statusCategory } from "../task/status";
import { resultsOfChecks, type Snapshot } from "../verdict/snapshot";
import { commandsOf, definitionOf, differencesBetween, isSameWork, type Difference } from "./definition";

/** Whether a file says by itself that its task is over. A checklist has only its ticks and status to say so. */
function readsAsEnded(task: Task): boolean {
  const status = statusCategory(task.status?.text ?? null);
  if (task.completion.length > 0 || status === "cancelled") return true;
  const isChecklist = commandsOf(definitionOf(task)).length === 0;
  return isChecklist && (status === "done" || task.criteria.every(({ checked }) => checked));
}

/** How a task differs from what its file held at a base commit. A new id is no way round the comparison. */
export function differencesFromBase(base: Task, present: Task): Difference[] {
  const differences = differencesBetween(definitionOf(base), definitionOf(present));
  if (identityOf(base) === identityOf(present)) return differences;
  if (readsAsEnded(base)) return [];
  const isSame = isSameWork(definitionOf(base), definitionOf(present));
  if (isSame && !base.id && !present.id) return differences;
  return [{ code: "task_replaced", title: identityOf(base) }, ...(isSame ? differences : [])];
}

// What `verify --base` adds to a verdict: the task is compared with the one that its file held at that commit.

export interface BaseTask {
  ref: string;
  commit: string;
  commands: string[];
  /** How the present task differs from it. */
  differences: Difference[];
}

/** A task that differs from the base's needs review, as one that differs from the approved one does. */
export const againstBase = (snapshot: Snapshot, base: BaseTask | undefined): Snapshot =>
  base?.differences.length
    ? { ...snapshot, verdict: "needs_review", reasons: [{ code: "base_differs", ref: base.ref }] }
    : snapshot;

const weakensCheck = (difference: Difference): boolean =>
  difference.code === "checks_traded" ||
  (difference.code === "check_changed" && difference.from !== null) ||
  (difference.code === "tests_changed" && difference.from.some((name) => !difference.to.includes(name)));

/** How the checks alone stand. They are "weaker" if one of the base or the approval is gone or narrower, or one cannot fail. */
export function standingOfChecks(snapshot: Snapshot, base: BaseTask | undefined): "open" | "weaker" | "passing" {
  if (resultsOfChecks(snapshot).some(({ state }) => state !== "verified")) return "open";
  const { commands: atBase = [], differences = [] } = base ?? {};
  const commands = commandsOf(definitionOf(snapshot.task));
  const isWeaker =
    [...snapshot.differences, ...differences].some(weakensCheck) ||
    (differences.length > 0 && atBase.some((command) => !commands.includes(command))) ||
    snapshot.problems.some(({ code, command = "" }) => code === "cannot_fail" && !atBase.includes(command));
  return isWeaker ? "weaker" : "passing";
}
