import type { ComponentChildren, VNode } from "preact";
import type { Snapshot } from "../src/judge/snapshot";
import { differenceText } from "../src/present/contract-text";
import { reasonText } from "../src/present/reasons";
import { runResult } from "../src/present/wording";
import { count } from "../src/task/text";
import { Button, Icon, Link } from "./controls";
import { Hint, When } from "./layout";
import type { PanelState } from "./protocol";
import { Text } from "./text";

interface BannerProps {
  tone: "error" | "warning" | "info";
  title: ComponentChildren;
  lines?: string[];
  children?: ComponentChildren;
}

const LINES_SHOWN = 5;

function Banner({ tone, title, lines = [], children }: BannerProps): VNode {
  const shown =
    lines.length > LINES_SHOWN ? [...lines.slice(0, LINES_SHOWN), `and ${lines.length - LINES_SHOWN} more`] : lines;
  return (
    <div class={`banner ${tone}`}>
      <div class="banner-title">
        <Icon name={tone} />
        <strong>{title}</strong>
      </div>
      {shown.map((line) => (
        <p>
          <Text>{line}</Text>
        </p>
      ))}
      {children && <div class="buttons">{children}</div>}
    </div>
  );
}

export function Broken({
  broken,
  snapshot,
}: {
  broken: NonNullable<PanelState["broken"]>;
  snapshot: Snapshot | null;
}): VNode {
  return (
    <div role="alert">
      <Banner
        tone="error"
        title="The task file cannot be read"
        lines={[
          `Line ${broken.line}: ${broken.message}`,
          ...(snapshot ? ["Below is the last good state, read-only."] : []),
        ]}
      >
        <Button action={{ name: "open", argument: broken.line }}>Go to Line {broken.line}</Button>
      </Banner>
    </div>
  );
}

function Ended({ at }: { at: string }): VNode {
  const title = (
    <>
      This task ended at <When at={at} />
    </>
  );
  return (
    <Banner tone="info" title={title}>
      <Button action={{ name: "newTask" }}>New Task</Button>
    </Banner>
  );
}

function Stopped({ snapshot }: { snapshot: Snapshot }): VNode {
  const { criteria, verification, reasons, attempts, handBack, next } = snapshot;
  const needsSetup = next.action === "fix_setup";
  const failure = [...criteria, ...verification].find(({ state }) => state === "failed")?.run;
  const remaining = failure && !needsSetup ? [`Still failing: \`\` ${failure.command} \`\` ${runResult(failure)}`] : [];
  return (
    <Banner tone="warning" title="This needs you" lines={[...reasons.map(reasonText), ...remaining]}>
      {needsSetup && <Button action={{ name: "runStale" }}>Run Again</Button>}
      {(attempts.exhausted || handBack !== null) && (
        <Button action={{ name: "retry" }} secondary={needsSetup}>
          Allow More Attempts
        </Button>
      )}
    </Banner>
  );
}

/** The one decision, if any, that the task waits for. */
export function NextDecision({ snapshot }: { snapshot: Snapshot }): VNode | null {
  const { ended, next, criteria, task } = snapshot;
  if (ended) return <Ended at={ended.at} />;
  switch (next.action) {
    case "review_contract":
      return (
        <Banner tone="warning" title="The contract has changed" lines={snapshot.differences.map(differenceText)}>
          <Button action={{ name: "reviewContract" }}>Review</Button>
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
      return <Stopped snapshot={snapshot} />;
    case "resolve_conflicts": {
      const lines = snapshot.reasons.filter(({ code }) => code === "conflicts").map(reasonText);
      return <Banner tone="warning" title="A merge is not finished" lines={lines} />;
    }
    case "fetch_history":
      return (
        <Banner tone="warning" title="This needs you" lines={[reasonText({ code: "short_history" })]}>
          <Button action={{ name: "moveBase" }} secondary>
            Move Base...
          </Button>
        </Banner>
      );
    case "confirm":
    case "finish": {
      const claims = criteria.filter(({ state }) => state === "claimed").length;
      const title = claims > 0 ? `${count(claims, "claim needs", "claims need")} your confirmation` : "Ready to finish";
      return (
        <Banner tone="info" title={title}>
          <Button action={{ name: "finish" }}>Finish Task</Button>
        </Banner>
      );
    }
    case "add_criteria":
      return (
        <Banner
          tone="info"
          title="What counts as done?"
          lines={[`This file has no ${task.goal ? "" : "goal and no "}criteria yet.`]}
        >
          <Button action={{ name: "addCriterion" }}>Add Criterion</Button>
          {!task.goal && (
            <Button action={{ name: "setGoal" }} secondary>
              Set Goal
            </Button>
          )}
        </Banner>
      );
    case "write_failing_test":
      return (
        <Banner
          tone="info"
          title="A check proves nothing yet"
          lines={["It was not seen to fail without the change. The agent needs to write a test that does."]}
        >
          <Button action={{ name: "resume" }}>Resume Agent</Button>
        </Banner>
      );
    case "approve":
      return (
        <Hint icon="shield">
          Checks run once you <Link action={{ name: "approve" }}>approve the contract</Link>.
        </Hint>
      );
    default:
      return null;
  }
}

export function Hints({ state, snapshot }: { state: PanelState; snapshot: Snapshot }): VNode {
  return (
    <>
      {state.unsaved && (
        <Hint icon="circle-filled">Showing unsaved changes. Agents see the file once you save it.</Hint>
      )}
      {state.trusted && snapshot.notices.map((notice) => <Hint icon="info">{notice}</Hint>)}
      {!state.trusted && snapshot.hasCommands && (
        <Hint icon="shield">
          Checks do not run in Restricted Mode. <Link action={{ name: "manageTrust" }}>Manage trust</Link>
        </Hint>
      )}
    </>
  );
}
