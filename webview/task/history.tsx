import type { VNode } from "preact";
import { attemptText } from "../../src/core/attempts/wording";
import type { Moment } from "../../src/core/history/timeline";
import type { Connection } from "../../src/hosts/connect/status";
import { Icon, IconButton, Link } from "../controls/controls";
import { atLine, List, Row, Section, When } from "../controls/layout";
import { Text } from "../controls/text";
import { edit } from "./editing/drafts";
import { EditableList, EditableSection } from "./editing/lists";
import type { View } from "./view";

const ORIGINS = {
  file: undefined,
  deleted: "Deleted from the file",
  elsewhere: "In another worktree",
  unwritten: "Not written up",
};

export function FailedAttempts({ view }: { view: View }): VNode {
  const failedAttempts = view.snapshot.failedAttempts.map(attemptText);
  const dismiss = (change: string, run: number | null) =>
    view.canEdit && (
      <IconButton
        icon="trash"
        label="Remove Failed Attempt"
        action={() => void edit({ name: "dismissAttempt", change, run })}
      />
    );
  return (
    <EditableSection
      view={view}
      title="Failed Attempts"
      fields={["failedAttempts"]}
      count={failedAttempts.length}
      folded
    >
      <EditableList view={view} field="failedAttempts" items={failedAttempts} name={({ change }) => change}>
        {({ change, result, evidence, line, origin, run, hasPatch }, edits) => (
          <Row
            lead={<Icon name="close" class="failed" />}
            opens={line === null ? undefined : atLine(line)}
            actions={edits ?? dismiss(change, run)}
          >
            <div class="main">
              <Text>{change}</Text> {ORIGINS[origin] && <span class="tag">{ORIGINS[origin]}</span>}
            </div>
            {result && (
              <div class="detail">
                <Text>{result}</Text>
              </div>
            )}
            {evidence && run === null && (
              <div class="detail">
                <Text>{evidence}</Text>
              </div>
            )}
            {run !== null && (
              <div class="detail">
                <Link action={{ name: "openLog", argument: run }}>Log</Link>
                {hasPatch && (
                  <>
                    {" "}
                    · <Link action={{ name: "openPatch", argument: run }}>Patch</Link>
                  </>
                )}
              </div>
            )}
          </Row>
        )}
      </EditableList>
    </EditableSection>
  );
}

function MomentIcon({ run, kind }: Moment): VNode {
  // Without the change, a failure is what is wanted.
  if (kind === "extra_run") return <Icon name="beaker" />;
  if (run)
    return run.outcome === "passed" ? <Icon name="pass" class="verified" /> : <Icon name="error" class="failed" />;
  if (kind === "round" || kind === "loop_end") return <Icon name="hubot" />;
  return <Icon name={["attempt", "hand_back", "notes"].includes(kind) ? "note" : "person"} />;
}

export function History({ timeline, hasOlder }: { timeline: Moment[]; hasOlder: boolean }): VNode | null {
  return timeline.length === 0 ? null : (
    <Section title="History" folded>
      <List items={timeline} name={({ at }) => at} minimumShown={timeline.length}>
        {(moment) => (
          <Row
            lead={<MomentIcon {...moment} />}
            opens={
              moment.run
                ? { action: { name: "openLog", argument: moment.run.id }, label: "Open Log", icon: "output" }
                : undefined
            }
          >
            <div class="main change">
              <span class="path" title={moment.summary}>
                <Text>{moment.summary}</Text>
              </span>
              <span class="detail">
                <When at={moment.at} />
              </span>
            </div>
          </Row>
        )}
      </List>
      {hasOlder && (
        <p class="more">
          <Link action={{ name: "olderHistory" }}>Show older</Link>
        </p>
      )}
    </Section>
  );
}

function LastFired({ hooks, advice }: Pick<Connection, "hooks" | "advice">): VNode {
  const last = hooks
    .flatMap(({ firedAt }) => firedAt ?? [])
    .sort()
    .at(-1);
  return (
    <div class="detail">
      Connected.{" "}
      {last ? (
        <>
          Last heard from at <When at={last} />.
        </>
      ) : (
        `Not heard from yet. ${advice}`
      )}
    </div>
  );
}

export function Agents({ agents }: { agents: Connection[] }): VNode {
  return (
    <Section
      title="Agents"
      count={agents.length}
      folded
      actions={
        <>
          <IconButton icon="plug" label="Connect Agent..." action={{ name: "connect" }} />
          <IconButton icon="debug-disconnect" label="Disconnect Agent..." action={{ name: "disconnect" }} />
        </>
      }
    >
      <List items={agents} name={({ agent }) => agent}>
        {({ name, hooks, problems, advice }) => (
          <Row lead={problems.length > 0 ? <Icon name="warning" class="warning" /> : <Icon name="plug" />}>
            <div class="main">{name}</div>
            <LastFired hooks={hooks} advice={advice} />
            {problems.map((text) => (
              <div class="detail">{text}</div>
            ))}
          </Row>
        )}
      </List>
    </Section>
  );
}
