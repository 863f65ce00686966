// A task has one history for all worktrees, but each has its own copy of the file and its own code.
import { definitionOf, differencesBetween, isSameWork, type Definition } from "../approval/definition";
import { approvedDefinition } from "../approval/meaning";
import { reflow, type Task } from "../task/model";
import { isApproval, type Approval, type Decision, type Evidence } from "./events";
import type { TaskHistory } from "./task-history";

/** Agents in two worktrees may each call their own task "Task State". Only an id, or the same work, makes them one. */
export function isSameTask(task: Task, theirDecisions: Decision[]): boolean {
  if (task.id) return true;
  const present = definitionOf(task);
  return theirDecisions.some((decision) => isApproval(decision) && isSameWork(approvedDefinition(decision), present));
}

/**
 * A worktree goes by its own last approval or, with none, by that of the checkout where the task was first approved. An
 * edit that was approved in a third one counts once it arrives in the file.
 */
function approvalsInForce(approvals: Approval[], present: Definition): Set<Approval> {
  const origin = approvals[0]?.elsewhere;
  const fits = (approval: Approval): boolean => differencesBetween(approvedDefinition(approval), present).length === 0;
  const usual =
    approvals.findLast(({ elsewhere }) => !elsewhere) ?? approvals.findLast(({ elsewhere }) => elsewhere === origin);
  if (!usual) return new Set();
  const last = fits(usual) ? usual : (approvals.slice(approvals.indexOf(usual) + 1).findLast(fits) ?? usual);
  const followed = [undefined, origin, last.elsewhere];
  return new Set(
    approvals.slice(0, approvals.indexOf(last) + 1).filter(({ elsewhere }) => followed.includes(elsewhere)),
  );
}

/** Whether a file that differs from its approval is as it was approved before another worktree's edit. */
export function isOlderCopy({ task, approval, approvals }: TaskHistory): boolean {
  const fits = (each: Approval): boolean =>
    differencesBetween(approvedDefinition(each), definitionOf(task)).length === 0;
  return approval?.elsewhere !== undefined && approvals.some(fits);
}

/** The decisions that hold for this copy of the task. */
export function decisionsHere(all: Decision[], task: Task): Decision[] {
  const approvals = all.filter(isApproval);
  const inForce = approvalsInForce(approvals, definitionOf(task));
  const isApprovedHere = approvals.some(({ elsewhere }) => !elsewhere);
  return all.filter((decision) => {
    if (!decision.elsewhere) return true;
    switch (decision.kind) {
      case "approve":
        return inForce.has(decision);
      case "base":
        return false;
      case "finish":
      case "cancel": {
        // Cancelling in a worktree drops that try, and not the task.
        const isOnlyThere = decision.kind === "cancel" && decision.elsewhere !== approvals[0]?.elsewhere;
        if (isOnlyThere && task.status?.text !== "cancelled") return false;
        const wasReopened = approvals.some(
          ({ order, elsewhere }) => order > decision.order && elsewhere === decision.elsewhere,
        );
        // Format 1 took the two for tasks of their own.
        return !wasReopened && !(decision.isOfFormat1 && isApprovedHere);
      }
      default:
        return true;
    }
  });
}

/** Another worktree's evidence, as it bears on this copy of the task. */
export function evidenceHere(theirs: Evidence[], task: Task): Evidence[] {
  const written = new Set(task.failedAttempts.map(({ change }) => reflow(change)));
  return theirs.flatMap((event): Evidence | [] => {
    // What is not installed there may be installed here.
    if (event.kind === "run" && event.outcome === "setup_failed") return [];
    return event.kind === "attempt" && !written.has(reflow(event.change)) ? { ...event, isInOtherFile: true } : event;
  });
}
