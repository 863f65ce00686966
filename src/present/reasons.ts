import type { Reason, ResultCode } from "../judge/snapshot";
import { codeSpan } from "../task/commands";
import { count, listed } from "../task/text";

const RESULTS: Record<ResultCode | "open" | "claimed" | "needs_test", string> = {
  failed: "failed",
  failed_before: "failed, and the code has changed since. Run it again",
  setup_failed_before: "could not run, and the code has changed since. Run it again",
  stale: "passed on other code",
  not_run: "not run yet",
  open: "open",
  claimed: "claimed, and not confirmed by a person",
  needs_test: "not seen to fail without the change. Write a test that fails without it",
};

export function reasonText(reason: Reason): string {
  switch (reason.code) {
    case "contract_changed":
      return "The contract differs from the approved one.";
    case "base_differs":
      return `The contract differs from the one at ${reason.ref}.`;
    case "attempts_used":
      return `The attempts are used up (${reason.used} of ${reason.max}).`;
    case "setup_failed":
      return `${codeSpan(reason.command)} could not run: ${reason.cause ?? "setup failed"}.`;
    case "handed_back":
      return `The agent handed the task back: ${reason.why}`;
    case "sent_back":
      return "The work was sent back, and has not changed and passed since.";
    case "no_criteria":
      return "There are no criteria.";
    case "conflicts":
      return `A merge conflict is not resolved in ${listed(reason.files)}.`;
    case "findings":
      return `${count(reason.count, "finding is", "findings are")} open.`;
    case "short_history":
      return 'The git history here does not reach back to where the task began, so its changes cannot be reviewed. Fetch more ("git fetch --unshallow"), then move the base to before the task.';
    case "no_proof":
      return "The checks pass, and their proof is still to be made. Run them again.";
    case "flaky":
      return "A check failed and then passed on the same code. Run it again.";
    case "unapproved":
      return "The contract was never approved.";
    default: {
      if ("command" in reason) return `${codeSpan(reason.command)}: ${RESULTS[reason.code]}.`;
      const noun = reason.criteria.length === 1 ? "Criterion" : "Criteria";
      return `${noun} ${listed(reason.criteria.map(String), 6)}: ${RESULTS[reason.code]}.`;
    }
  }
}
