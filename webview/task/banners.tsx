import type { ComponentChildren, VNode } from "preact";
import type { Difference } from "../../src/core/approval/definition";
import { differenceLines } from "../../src/core/approval/wording";
import { isLooping, type Snapshot } from "../../src/core/verdict/snapshot";
import { LOST_TEXT_NOTICE, MOVED_NOTICE } from "../../src/core/verdict/wording";
import { Button, Icon, Link } from "../controls/controls";
import { Hint, When } from "../controls/layout";
import { Text } from "../controls/text";
import type { PanelState } from "../protocol";

interface BannerProps {
  tone: "error" | "warning";
  /** Left out where the headline above says it. */
  title?: string;
  lines?: string[];
  children?: ComponentChildren;
}

const LINES_SHOWN = 5;

export function Banner({ tone, title, lines = [], children }: BannerProps): VNode {
  const shown =
    lines.length > LINES_SHOWN ? [...lines.slice(0, LINES_SHOWN), `and ${lines.length - LINES_SHOWN} more`] : lines;
  return (
    <div class={`banner ${tone}`}>
      {title && (
        <div class="banner-title">
          <Icon name={tone} />
          <strong>{title}</strong>
        </div>
      )}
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

/** The editor's unsaved text hides what someone has written on disk since, which is what agents go by. */
export function ChangedOnDisk({ differences }: { differences: Difference[] }): VNode {
  const title = differences.length > 0 ? "On disk, the task is not as you approved it" : "The file on disk has changed";
  return (
    <Banner
      tone="warning"
      title={title}
      lines={[...differenceLines(differences), "The panel shows your unsaved text. Save it or revert it."]}
    >
      <Button action={{ name: "compareWithDisk" }}>Compare with Disk</Button>
    </Banner>
  );
}

/** It comes first, since every button below it acts on that worktree. */
export function InWorktree({ name }: { name: string }): VNode {
  return (
    <Hint icon="git-branch">
      In the worktree {name}. <Link action={{ name: "openWorktree" }}>Open</Link> ·{" "}
      <Link action={{ name: "leaveWorktree" }}>Back</Link>
    </Hint>
  );
}

export function Deleted({ files }: { files: string[] }): VNode {
  return (
    <>
      {files.map((file) => (
        <Hint icon="trash">
          {file.split(/[\\/]/).at(-1)} is gone. <Link action={{ name: "restoreDeleted", argument: file }}>Restore</Link>{" "}
          · <Link action={{ name: "forgetDeleted" }}>Dismiss</Link>
        </Hint>
      ))}
    </>
  );
}

export function Hints({ state, snapshot }: { state: PanelState; snapshot: Snapshot }): VNode {
  const newPlan = state.plans.find(({ isKept, changedAt }) => isKept && changedAt > (snapshot.ended?.at ?? ""));
  return (
    <>
      {newPlan && (
        <Hint icon="hubot">
          {newPlan.place}: "{newPlan.title}".{" "}
          <Link action={{ name: "startFromPlan", argument: newPlan.file }}>Start from It</Link>
        </Hint>
      )}
      {state.waitsOn.length > 0 && (
        <Hint icon="watch">
          <Text>{`It waits on ${state.waitsOn.map((title) => `"${title}"`).join(", ")}.`}</Text>
        </Hint>
      )}
      {snapshot.holder && !isLooping(snapshot) && (
        <Hint icon="lock">
          Held by {snapshot.holder.name} since <When at={snapshot.holder.since} />.{" "}
          <Link action={{ name: "breakLock" }}>Break Lock...</Link>
        </Hint>
      )}
      {state.trusted && snapshot.isAdoptable && (
        <Hint icon="history">
          {MOVED_NOTICE} <Link action={{ name: "adopt" }}>Adopt Them...</Link>
        </Hint>
      )}
      {state.unsaved && !state.onDisk && (
        <Hint icon="circle-filled">Showing unsaved changes. Agents see the file once you save it.</Hint>
      )}
      {state.trusted &&
        snapshot.notices.map((notice) => (
          <Hint icon="info">
            {notice} {notice === LOST_TEXT_NOTICE && <Link action={{ name: "restore" }}>Restore</Link>}
          </Hint>
        ))}
      {!state.trusted && snapshot.hasCommands && (
        <Hint icon="shield">
          Checks do not run in Restricted Mode. <Link action={{ name: "manageTrust" }}>Manage trust</Link>
        </Hint>
      )}
    </>
  );
}
