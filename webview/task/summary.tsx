import type { VNode } from "preact";
import { clip } from "../../src/core/common/text";
import { demandOf, KIND_LABELS } from "../../src/core/task/kinds";
import { planPathOf } from "../../src/core/task/model";
import { isLooping, type Snapshot } from "../../src/core/verdict/snapshot";
import {
  overclaims,
  progressOf,
  titleOf,
  VERDICT_ICONS,
  verdictLabel,
  verdictToShow,
} from "../../src/core/verdict/wording";
import { Icon, IconButton, Link } from "../controls/controls";
import { KindPicker } from "../controls/kind";
import { atLine, Row, Section, When } from "../controls/layout";
import { Text } from "../controls/text";
import { edit } from "./editing/drafts";
import { EditableList, hasDraft, startAdding, startEditing } from "./editing/lists";
import type { View } from "./view";

function appearanceOf(snapshot: Snapshot): { look: string; icon: string } {
  const { ended, checklist, verdict } = snapshot;
  if (ended?.elsewhere ?? ended?.inOtherWorktree)
    return { look: "cancelled", icon: ended.how === "finish" ? "archive" : "circle-slash" };
  if (ended?.how === "finish") return { look: "done", icon: "pass-filled" };
  if (ended) return { look: "cancelled", icon: "circle-slash" };
  if (checklist) return { look: "checklist", icon: "checklist" };
  if (isLooping(snapshot) && verdict !== "done") return { look: "in_progress", icon: VERDICT_ICONS.in_progress };
  const look = verdictToShow(snapshot);
  return { look, icon: VERDICT_ICONS[look] };
}

/** The headline, and how far the criteria are. */
export function Headline({ snapshot }: { snapshot: Snapshot }): VNode | null {
  const { checklist, ended } = snapshot;
  const progress = progressOf(snapshot);
  const { look, icon } = appearanceOf(snapshot);
  if (progress.total === 0 && checklist && !ended) return null;
  return (
    <div class={`standing ${look}`}>
      <div class="standing-line">
        <strong class="verdict">
          <Icon name={icon} />
          <Text>{checklist && !ended ? progress.label : verdictLabel(snapshot)}</Text>
        </strong>
        {ended?.at && (
          <span class="detail">
            <When at={ended.at} />
          </span>
        )}
        {!ended && !checklist && <span class="detail">{progress.label}</span>}
      </div>
    </div>
  );
}

function TitleAndGoal({ view }: { view: View }): VNode {
  const { snapshot } = view;
  const { title, goal } = snapshot.task;
  const heading = (
    <h1 class="clamp">
      <Text>{titleOf(snapshot)}</Text>
    </h1>
  );
  // Where the title only repeats the goal, the two are one row, and the title follows an edit of the goal.
  const isOneRow = goal !== null && goal.text.replace(/\.$/, "") === title?.text && !hasDraft(view, "title");
  const addTitle = <IconButton icon="edit" label="Edit Title" action={startAdding(view, "title")} />;
  const editTitle = <IconButton icon="tag" label="Edit Title" action={startEditing(view, "title", 0)} />;
  return (
    <>
      {!title && (
        <Row opens={atLine(1)} actions={view.canEdit && addTitle}>
          {heading}
        </Row>
      )}
      <EditableList view={view} field="title" items={title && !isOneRow ? [title] : []} name={() => "title"}>
        {({ line }, actions) => (
          <Row opens={atLine(line)} actions={actions}>
            {heading}
          </Row>
        )}
      </EditableList>
      <EditableList view={view} field="goal" items={goal ? [goal] : []} name={() => "goal"}>
        {({ text, line }, actions) => (
          <Row opens={atLine(line)} actions={[isOneRow && view.canEdit && editTitle, actions]}>
            {isOneRow ? (
              heading
            ) : (
              <p class="goal clamp detail" title={clip(text, 1000)}>
                <Text>{text}</Text>
              </p>
            )}
          </Row>
        )}
      </EditableList>
    </>
  );
}

/** It bears only on proof, so a task with no check does not show it. */
export function TaskKind({ view }: { view: View }): VNode | null {
  const { definition, criteria } = view.snapshot;
  const { kind, requiresProof } = definition;
  if (!criteria.some(({ check }) => check)) return null;
  if (!requiresProof) return <div class="facts detail">Proof is off.</div>;
  if (!view.canEdit)
    return (
      kind && (
        <div class="facts detail">
          {KIND_LABELS[kind]}. {demandOf(kind)}
        </div>
      )
    );
  return (
    <div class="facts detail kind">
      <label for="kind">Kind:</label>
      <KindPicker kind={kind} onPick={(picked) => void edit({ name: "setKind", kind: picked })} />
    </div>
  );
}

/** Work has been done and proves nothing, so the kind may be what is wrong. */
const isKindInDoubt = ({ findings }: Snapshot): boolean => findings.some(({ kind }) => kind === "unproven");

/** What are we doing, and how far is it? The file's own status shows only where it claims more than is true. */
export function Summary({ view }: { view: View }): VNode {
  const { snapshot } = view;
  const plan = planPathOf(snapshot.task);
  return (
    <header class="summary">
      <TitleAndGoal view={view} />
      {plan && (
        <p class="facts detail clamp">
          From <Link action={{ name: "openLink", argument: encodeURIComponent(plan) }}>{plan}</Link>
        </p>
      )}
      <Headline snapshot={snapshot} />
      {overclaims(snapshot) && (
        <p class="facts detail">
          The file says "<Text>{snapshot.task.status?.text ?? ""}</Text>", which is not proven.
        </p>
      )}
      {isKindInDoubt(snapshot) && <TaskKind view={view} />}
    </header>
  );
}

/** What is set once and seldom looked at. */
export function About({ view }: { view: View }): VNode | null {
  const { snapshot } = view;
  const { task, ended, hasCommands } = snapshot;
  const facts = [task.priority && `Priority ${task.priority.text}`, task.assignee?.text, task.workUnit?.text]
    .concat(task.tags.map(({ text }) => text))
    .filter(Boolean);
  const limit = task.maxAttempts ? [task.maxAttempts] : [];
  const isTyping = hasDraft(view, "maxAttempts");
  if (!hasCommands && !task.status && facts.length + limit.length === 0 && !isTyping) return null;
  return (
    <Section title="About" folded isHeldOpen={isTyping}>
      {!isKindInDoubt(snapshot) && <TaskKind view={view} />}
      {task.status && !ended && (
        <Row
          opens={atLine(task.status.line)}
          actions={view.canEdit && <IconButton icon="edit" label="Set Status..." action={{ name: "setStatus" }} />}
        >
          <span class="clamp detail">
            Status in the file: <Text>{task.status.text}</Text>
          </span>
        </Row>
      )}
      <EditableList view={view} field="maxAttempts" items={limit} name={() => "limit"}>
        {({ text }, actions) => (
          <Row actions={actions}>
            <span class="detail">Attempt limit: {text}</span>
          </Row>
        )}
      </EditableList>
      {facts.length > 0 && <div class="facts detail">{facts.join(" · ")}</div>}
    </Section>
  );
}
