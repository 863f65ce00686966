import type { ComponentChildren, VNode } from "preact";
import { differenceText } from "../../src/core/approval/wording";
import { sentence } from "../../src/core/common/text";
import { codeSpan } from "../../src/core/task/commands";
import { reasonText } from "../../src/core/verdict/reasons";
import { changedSinceFinishText, runResult, whatChanged } from "../../src/core/verdict/wording";
import { Button, Icon, Link } from "../controls/controls";
import { When } from "../controls/layout";
import { Text } from "../controls/text";
import { ask } from "../host";
import { Banner } from "./banners";
import { hasDraft, startAdding } from "./editing/lists";
import type { View } from "./view";

function Step({ text, children }: { text?: string; children: ComponentChildren }): VNode {
  return (
    <div class="next">
      {text && (
        <p class="detail">
          <Text>{text}</Text>
        </p>
      )}
      <div class="buttons">{children}</div>
    </div>
  );
}

function Stopped({ view }: { view: View }): VNode {
  const { criteria, verification, reasons, attempts, handBack, next } = view.snapshot;
  const needsSetup = next.action === "fix_setup";
  const failure = [...criteria, ...verification].find(({ state }) => state === "failed")?.run;
  const remaining = failure && !needsSetup ? [`Still failing: ${codeSpan(failure.command)} ${runResult(failure)}`] : [];
  return (
    <Banner tone="warning" lines={[...reasons.map(reasonText), ...remaining]}>
      {needsSetup && <Button action={{ name: "runStale" }}>Run Again</Button>}
      {(attempts.exhausted || handBack !== null) && (
        <Button action={{ name: "retry" }} secondary={needsSetup}>
          {handBack === null ? "Allow More Attempts" : "Answer..."}
        </Button>
      )}
    </Banner>
  );
}

const resume = (secondary = false): VNode => (
  <Button action={{ name: "resume" }} secondary={secondary}>
    Resume Agent
  </Button>
);

const runUntilDone = (secondary: boolean): VNode => (
  <Button action={{ name: "loop" }} secondary={secondary}>
    Run Agent Until Done
  </Button>
);

/** The two ways to put an agent to work. After a loop, going on with it comes first. */
function AgentButtons({ view }: { view: View }): VNode {
  const { loop, approvalState, holder } = view.snapshot;
  if (approvalState !== "approved" || holder) return resume();
  return loop?.isLatest ? (
    <>
      {runUntilDone(false)}
      {resume(true)}
    </>
  ) : (
    <>
      {resume()}
      {runUntilDone(true)}
    </>
  );
}

/** People expect a check for the whole task to prove its criteria. It does not, so this asks which ones it is for. */
function OpenCriterion({ view }: { view: View }): VNode {
  const { criteria, verification } = view.snapshot;
  const [first] = verification;
  if (!first || criteria.some(({ check }) => check))
    return (
      <Step>
        <AgentButtons view={view} />
      </Step>
    );
  return (
    <Step
      text={`No criterion has a check yet. Which one does ${verification.length === 1 ? codeSpan(first.command) : "each command"} prove?`}
    >
      <Button action={{ name: "assignCheck" }}>Choose Criteria</Button>
      {resume(true)}
    </Step>
  );
}

/** The one obvious thing to do, for each value of the snapshot's `next`. */
export function NextAction({ view }: { view: View }): VNode | null {
  const { snapshot } = view;
  const { next, ended, hasCommands, reasons } = snapshot;
  if (view.running.length > 0)
    return (
      <Step>
        <Button action={{ name: "cancelRun" }} secondary>
          Cancel Run
        </Button>
      </Step>
    );
  if (view.isPlain && next.actor === "agent") return null;
  const restore = snapshot.displacesTask && (
    <Button action={{ name: "restore" }} secondary>
      Restore the Approved Task
    </Button>
  );
  switch (next.action) {
    case "add_criteria":
      return hasDraft(view, "criteria") ? null : (
        <Step text="What counts as done? This file has no criteria yet.">
          <Button action={startAdding(view, "criteria")}>Add Criterion</Button>
          {restore}
        </Step>
      );
    case "approve":
      if (snapshot.approvalState === "approved")
        return (
          <Banner tone="warning" lines={snapshot.reasons.map(reasonText)}>
            <Button action={{ name: "approve" }}>Approve</Button>
          </Banner>
        );
      return (
        <Step text={hasCommands ? "You see each command before it first runs." : undefined}>
          <Button action={{ name: hasCommands ? "runAll" : "approve" }}>
            {hasCommands ? "Approve and Run" : "Approve"}
          </Button>
          {restore}
        </Step>
      );
    case "review_contract":
      return (
        <Banner tone="warning" lines={snapshot.differences.map(differenceText)}>
          <Button action={{ name: "reviewContract" }}>Compare</Button>
          <Button action={{ name: "restore" }} secondary>
            Restore
          </Button>
          <Button action={{ name: "approve" }} secondary>
            Approve
          </Button>
        </Banner>
      );
    case "fix_setup":
    case "allow_attempts":
    case "answer_hand_back":
      return <Stopped view={view} />;
    case "switch_branch":
      return (
        <Banner tone="warning" lines={reasons.map(reasonText)}>
          <Button action={{ name: "newTask", argument: "inPanel" }}>New Task</Button>
          <Button action={{ name: "approve" }} secondary>
            Approve Here
          </Button>
        </Banner>
      );
    case "resolve_conflicts":
      return (
        <Banner tone="warning" lines={reasons.filter(({ code }) => code === "conflicts").map(reasonText)}>
          {resume()}
        </Banner>
      );
    case "fetch_history":
      return (
        <Banner tone="warning" lines={[reasonText({ code: "short_history" })]}>
          <Button action={{ name: "moveBase" }}>Measure Changes From...</Button>
        </Banner>
      );
    case "run_checks":
      return (
        <Step>
          <Button action={{ name: "runAll" }}>Run Checks</Button>
          {!snapshot.holder && runUntilDone(true)}
        </Step>
      );
    case "meet_criterion":
      return <OpenCriterion view={view} />;
    case "fix":
    case "answer_send_back":
      return (
        <Step>
          <AgentButtons view={view} />
        </Step>
      );
    case "write_failing_test":
      return (
        <Step text="Next, the agent writes a test that fails without the change.">
          <AgentButtons view={view} />
        </Step>
      );
    case "review_findings":
    case "confirm":
    case "finish":
      return (
        <Step>
          <Button action={{ name: "review" }}>Review and Finish</Button>
        </Step>
      );
    case "none":
      if (!ended && view.isPlain) return null;
      if (ended?.elsewhere)
        return (
          <Step>
            <Button action={{ name: "newTask", argument: "inPanel" }}>New Task</Button>
            <Button action={{ name: "approve" }} secondary>
              Approve and Reopen
            </Button>
          </Step>
        );
      return (
        <Step text={snapshot.changedSinceFinish ? changedSinceFinishText(snapshot.changedSinceFinish) : undefined}>
          {ended?.how === "finish" && (
            <Button action={{ name: "copyDescription" }}>Copy Pull Request Description</Button>
          )}
          {ended ? (
            <Button action={{ name: "newTask", argument: "inPanel" }} secondary={ended.how === "finish"}>
              New Task
            </Button>
          ) : (
            <Button action={{ name: "approve" }}>Approve</Button>
          )}
          {snapshot.changedSinceFinish && (
            <Button action={{ name: "sendBack" }} secondary>
              Send Back...
            </Button>
          )}
        </Step>
      );
  }
}

export function SentBack({ view }: { view: View }): VNode | null {
  const { sentBack, ended } = view.snapshot;
  if (!sentBack || ended) return null;
  return (
    <div class="hint sent-back">
      <Icon name="reply" />
      <div>
        You sent this back at <When at={sentBack.at} />.{" "}
        {!view.readOnly && <Link action={() => void ask({ name: "withdraw" })}>Withdraw</Link>}
        <blockquote>
          <Text>{sentBack.why}</Text>
        </blockquote>
        {!sentBack.isOpen && `${sentence(whatChanged(sentBack.changed))}.`}
      </div>
    </div>
  );
}
