import type { ComponentChildren, VNode } from "preact";
import type { Snapshot } from "../src/judge/snapshot";
import { runResult } from "../src/present/wording";
import { count } from "../src/task/text";
import { Button, Icon, Link } from "./controls";
import { When } from "./layout";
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

/** The one decision, if any, that the task waits for. */
export function NextDecision({ snapshot }: { snapshot: Snapshot }): VNode | null {
  const { ended, contract, verdict, criteria, verification, reasons, hasCommands, task } = snapshot;
  if (ended) {
    return (
      <Banner
        tone="info"
        title={
          <>
            This task ended at <When at={ended.at} />
          </>
        }
      >
        <Button action={{ name: "newTask" }}>New Task</Button>
      </Banner>
    );
  }
  if (contract === "changed") {
    return (
      <Banner tone="warning" title="The contract has changed" lines={snapshot.differences}>
        <Button action={{ name: "reviewContract" }}>Review</Button>
        <Button action={{ name: "restore" }} secondary>
          Restore
        </Button>
        <Button action={{ name: "approve" }} secondary>
          Approve
        </Button>
      </Banner>
    );
  }
  if (verdict === "hand_back") {
    const results = [...criteria, ...verification];
    const failure = results.find(({ state }) => state === "failed")?.run;
    const needsSetup = results.some(({ state }) => state === "setup_failed");
    const remaining =
      failure && !needsSetup ? [`Still failing: \`\` ${failure.command} \`\` ${runResult(failure)}`] : [];
    return (
      <Banner tone="warning" title="This needs you" lines={[...reasons, ...remaining]}>
        {needsSetup && <Button action={{ name: "runStale" }}>Run Again</Button>}
        {(snapshot.attempts.exhausted || snapshot.handedBack) && (
          <Button action={{ name: "retry" }} secondary={needsSetup}>
            Allow More Attempts
          </Button>
        )}
      </Banner>
    );
  }
  if (snapshot.finishable) {
    const claims = criteria.filter(({ state }) => state === "claimed").length;
    return (
      <Banner
        tone="info"
        title={claims > 0 ? `${count(claims, "claim needs", "claims need")} your confirmation` : "Ready to finish"}
      >
        <Button action={{ name: "finish" }}>Finish Task</Button>
      </Banner>
    );
  }
  if (criteria.length === 0) {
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
  }
  return contract === "unapproved" && hasCommands ? (
    <p class="hint">
      <Icon name="shield" />
      <span>
        Checks run once you <Link action={{ name: "approve" }}>approve the contract</Link>.
      </span>
    </p>
  ) : null;
}

export function Hints({ state, snapshot }: { state: PanelState; snapshot: Snapshot }): VNode {
  const hint = (icon: string, content: ComponentChildren): VNode => (
    <p class="hint">
      <Icon name={icon} />
      <span>{content}</span>
    </p>
  );
  return (
    <>
      {state.unsaved && hint("circle-filled", "Showing unsaved changes. Agents see the file once you save it.")}
      {state.trusted
        ? snapshot.notices.map((notice) => hint("info", notice))
        : snapshot.hasCommands &&
          hint(
            "shield",
            <>
              Checks do not run in Restricted Mode. <Link action={{ name: "manageTrust" }}>Manage trust</Link>
            </>,
          )}
    </>
  );
}
