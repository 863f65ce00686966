import { count, listed, numberRanges } from "../common/text";
import { codeSpan } from "../task/commands";
import type { Reason, ResultCode } from "./snapshot";
import { outdatedText } from "./wording";

const RESULTS: Record<Exclude<ResultCode, "stale"> | "open" | "claimed" | "needs_test", string> = {
  failed: "failed",
  failed_before: "failed, and the code has changed since. Run it again",
  setup_failed_before: "could not run, and the code has changed since. Run it again",
  not_run: "not run yet",
  open: "not ticked yet",
  claimed: "ticked, but not yet confirmed by a person",
  needs_test: "needs a test of its own",
};

export function reasonText(reason: Reason): string {
  switch (reason.code) {
    case "contract_changed":
      return "The task has changed since it was approved.";
    case "lost_decision":
      return "One of the stored decisions is damaged, and may have sent the work back. Look at the work, then approve the task again.";
    case "base_differs":
      return `The task differs from the one at ${reason.ref}.`;
    case "other_branch":
      return `The task waits for its branch, ${codeSpan(reason.branch)}. Switch back, or approve it here to move it to this branch.`;
    case "attempts_used":
      return `The attempt limit is reached (${reason.used} of ${reason.max}).`;
    case "setup_failed":
      return `${codeSpan(reason.command)} could not run${reason.cause ? `: ${reason.cause}` : ""}.`;
    case "handed_back":
      return `The agent has stopped to ask: ${reason.why}`;
    case "sent_back":
      return "The work was sent back. It has to be changed, and then pass its checks.";
    case "disputed":
      return "A second opinion's test fails. Add it and fix the code, or say in a note why it is wrong.";
    case "no_criteria":
      return "The task has no criteria. Add one that says what counts as done.";
    case "conflicts":
      return `A merge conflict is not resolved in ${listed(reason.files)}.`;
    case "findings":
      return `${count(reason.count, "finding is", "findings are")} open.`;
    case "short_history":
      return 'The git history here does not reach back to where the task began, so its changes cannot be reviewed. Fetch more ("git fetch --unshallow"), then measure changes from a commit before the task.';
    case "no_proof":
      return "The checks pass, but are not proven yet. Run them again.";
    case "no_change":
      return "The checks pass, but nothing has changed yet.";
    case "only_settings":
      return "The checks pass, but only an editor's or agent's settings have changed. If that is the job, a person names their file in the goal.";
    case "no_new_test":
      return "The checks pass, but no test was added or changed.";
    case "shared_changes":
      return "The checks pass, but the changes may be another task's. Tick a criterion once this task's own work is done.";
    case "flaky":
      return "A check failed and then passed on the same code. Run it again.";
    case "unapproved":
      return "The task has not been approved yet.";
    default: {
      const result =
        reason.code === "stale" ? `${outdatedText(reason.changed ?? [])}. Run it again` : RESULTS[reason.code];
      if ("command" in reason) return `${codeSpan(reason.command)}: ${result}.`;
      const noun = reason.criteria.length === 1 ? "Criterion" : "Criteria";
      return `${noun} ${numberRanges(reason.criteria)}: ${result}.`;
    }
  }
}
