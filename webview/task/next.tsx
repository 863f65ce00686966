import type { VNode } from "preact";
import { differenceLines } from "../../src/core/approval/wording";
import { reasonText } from "../../src/core/verdict/reasons";
import { isLooping, missingWorkIn, type Snapshot } from "../../src/core/verdict/snapshot";
import { changedSinceFinishText } from "../../src/core/verdict/wording";
import { SplitButton, type Choice } from "../controls/split-button";
import { Text } from "../controls/text";
import { startSendingBack } from "../review/send-back";
import { Banner } from "./banners";
import { hasDraft, startAdding } from "./editing/lists";
import type { View } from "./view";

const RUN: Choice = { label: "Run Acceptance Tests", action: { name: "runAll" } };
const REVIEW: Choice = { label: "Review and Finish", action: { name: "review" } };
const APPROVE: Choice = { label: "Approve Task...", action: { name: "approve" } };
const RESTORE: Choice = { label: "Restore Approved Task", action: { name: "restore" } };
const NEW_TASK: Choice = { label: "New Task", action: { name: "newTask", argument: "inPanel" } };
const DESCRIBE: Choice = { label: "Copy Pull Request Description", action: { name: "copyDescription" } };
const PROVE: Choice = { label: "Prove the Checks", detail: "Runs them without the change", action: { name: "prove" } };
const PIN_TESTS: Choice = {
  label: "Approve Changed Tests...",
  detail: "The finished code then has to pass them",
  action: { name: "pinTests" },
};
const ADD_CHECKS: Choice = {
  label: "Have an Agent Add Checks",
  detail: "Copies a prompt to paste into your agent's chat",
  action: { name: "addChecks" },
};
const LOOP: Choice = {
  label: "Run Agent Until Done...",
  detail: "Starts an agent here, and restarts it by itself",
  action: { name: "loop" },
};

const hasBegun = ({ changes, attempts, loop, sentBack, checklist, repository }: Snapshot): boolean =>
  checklist || !repository || changes.length + attempts.used > 0 || loop !== null || sentBack !== null;

const resumeChoice = (snapshot: Snapshot): Choice => ({
  label: hasBegun(snapshot) ? "Resume Agent" : "Hand to Agent",
  detail: "Copies a prompt to paste into your agent's chat",
  action: { name: "resume" },
});

/** The one obvious thing to do, for each value of the snapshot's `next`. */
function mainChoice(view: View, resume: Choice): Choice {
  const { next, ended, loop, can, holder } = view.snapshot;
  switch (next.action) {
    case "add_criteria":
      return { label: "Add Criterion", action: startAdding(view, "criteria") };
    case "approve":
      return APPROVE;
    case "review_contract":
      return { ...APPROVE, label: "See What Changed" };
    case "fix_setup":
    case "run_checks":
      return RUN;
    case "allow_attempts":
      return { label: "Allow More Attempts", action: { name: "retry" } };
    case "answer_hand_back":
      return { label: "Answer...", action: { name: "retry" } };
    case "switch_branch":
      return NEW_TASK;
    case "fetch_history":
      return { label: "Measure Changes From...", action: { name: "moveBase" } };
    case "resolve_conflicts":
    case "meet_criterion":
    case "fix":
    case "answer_send_back":
    case "answer_dispute":
    case "write_failing_test":
      return loop?.isLatest && can.loop && !holder ? LOOP : resume;
    case "review_findings":
    case "confirm":
    case "finish":
      return REVIEW;
    case "none":
      if (!ended) return APPROVE;
      return ended.how === "finish" && !ended.elsewhere ? DESCRIBE : NEW_TASK;
  }
}

function otherChoices({ snapshot, canRun }: View, resume: Choice): Choice[] {
  const { ended, can, holder, hasCommands, criteria, approvalState } = snapshot;
  const reopen = { label: "Send Back...", detail: "Reopens the task", action: () => startSendingBack(snapshot) };
  return [
    can.restore && RESTORE,
    !ended && resume,
    !ended && approvalState === "unapproved" && criteria.some(({ check }) => !check) && ADD_CHECKS,
    can.loop && !holder && LOOP,
    canRun && hasCommands && RUN,
    canRun && can.prove && PROVE,
    can.review && REVIEW,
    can.approve && APPROVE,
    can.approveTests && PIN_TESTS,
    ended && NEW_TASK,
    snapshot.changedSinceFinish && reopen,
  ].filter((choice) => !!choice);
}

/** The reasons that wait for a person, where the headline does not say it all. */
const TOLD = ["lost_decision", "other_branch", "setup_failed", "handed_back", "conflicts", "short_history"];

function causesOf({ reasons, differences, ended }: Snapshot): string[] {
  if (ended) return [];
  return [...differenceLines(differences), ...reasons.filter(({ code }) => TOLD.includes(code)).map(reasonText)];
}

function captionOf(snapshot: Snapshot, main: Choice): string {
  if (snapshot.changedSinceFinish) return changedSinceFinishText(snapshot.changedSinceFinish);
  if (snapshot.next.action === "add_criteria") return "What counts as done? This file has no criteria yet.";
  const missing = missingWorkIn(snapshot);
  const lines = [!hasBegun(snapshot) && main.detail && `${main.detail}.`, missing && reasonText(missing)];
  return lines.filter(Boolean).join(" ");
}

/** What waits for the person, and the one main button. */
export function NextAction({ view }: { view: View }): VNode | null {
  const { snapshot, isPlain, running } = view;
  const { next, ended } = snapshot;
  if (isLooping(snapshot) || (next.action === "add_criteria" && hasDraft(view, "criteria"))) return null;
  const resume = resumeChoice(snapshot);
  const isChecklist = isPlain && !ended && next.action !== "add_criteria";
  const usual = isChecklist ? resume : mainChoice(view, resume);
  const main: Choice = running.length > 0 ? { label: "Cancel Run", action: { name: "cancelRun" } } : usual;
  const more = isPlain && !ended ? [] : otherChoices(view, resume).filter(({ action }) => action !== main.action);
  const [causes, caption] = [causesOf(snapshot), captionOf(snapshot, main)];
  return (
    <>
      {causes.length > 0 && <Banner tone="warning" lines={causes} />}
      <div class="next">
        <SplitButton main={main} more={more} secondary={isChecklist || running.length > 0} />
        {caption && (
          <p class="detail">
            <Text>{caption}</Text>
          </p>
        )}
      </div>
    </>
  );
}
