import type { VNode } from "preact";
import type { Snapshot } from "../src/judge/snapshot";
import { overclaims, progressOf, titleOf, VERDICT_ICONS, verdictLabel } from "../src/present/wording";
import { clip, count } from "../src/task/text";
import { Icon, IconButton } from "./controls";
import { atLine, Row } from "./layout";
import { Text } from "./text";

function appearanceOf({ ended, checklist, verdict }: Snapshot): { look: string; icon: string } {
  if (ended?.how === "finish") return { look: "done", icon: "pass-filled" };
  if (ended) return { look: "cancelled", icon: "circle-slash" };
  return checklist ? { look: "checklist", icon: "checklist" } : { look: verdict, icon: VERDICT_ICONS[verdict] };
}

/** What are we doing, and how far is it? */
export function Summary({ snapshot, readOnly }: { snapshot: Snapshot; readOnly: boolean }): VNode {
  const { task, checklist, ended, attempts } = snapshot;
  const progress = progressOf(snapshot);
  const { look, icon } = appearanceOf(snapshot);
  const facts = [
    task.priority && `Priority ${task.priority.text}`,
    task.assignee?.text,
    task.workUnit?.text,
    ...task.tags.map(({ text }) => text),
  ].filter(Boolean);
  return (
    <header class="summary">
      <Row opens={atLine((task.goal ?? task.title)?.line ?? 1)}>
        <h1 class="clamp">
          <Text>{titleOf(snapshot)}</Text>
        </h1>
        {task.goal && task.goal.text.replace(/\.$/, "") !== titleOf(snapshot) && (
          <p class="goal clamp" title={clip(task.goal.text, 1000)}>
            <Text>{task.goal.text}</Text>
          </p>
        )}
      </Row>
      {(progress.total > 0 || !checklist || ended) && (
        <div class={`standing ${look}`}>
          <div class="standing-line">
            <strong class="verdict">
              <Icon name={icon} />
              {checklist && !ended ? progress.label : verdictLabel(snapshot)}
            </strong>
            {!checklist && !ended && <span class="detail">{progress.label}</span>}
          </div>
          {progress.total > 0 && !ended && (
            <progress max={progress.total} value={progress.done} aria-label={progress.label} />
          )}
        </div>
      )}
      {(task.status ?? attempts.max) !== null && (
        <Row
          opens={task.status ? atLine(task.status.line) : undefined}
          actions={!readOnly && <IconButton icon="edit" label="Set Status..." action={{ name: "setStatus" }} />}
        >
          <div class="standing-line detail">
            {task.status && (
              <span class="status clamp">
                Status: <Text>{task.status.text}</Text>
                {overclaims(snapshot) && (
                  <span class="state claimed">
                    <Icon name="warning" />
                    not proven
                  </span>
                )}
              </span>
            )}
            {attempts.max !== null && !checklist && !ended && (
              <span class="attempts">
                Attempts: {attempts.used} of {attempts.max}
              </span>
            )}
          </div>
        </Row>
      )}
      {snapshot.findings.length > 0 && (
        <div class="facts detail">
          <span class="state claimed">
            <Icon name="warning" />
            <button
              class="link"
              onClick={() => document.querySelector<HTMLElement>('[data-section="Findings"] button')?.focus()}
            >
              {count(snapshot.findings.length, "finding")} to review
            </button>
          </span>
        </div>
      )}
      {facts.length > 0 && <div class="facts detail">{facts.join(" · ")}</div>}
    </header>
  );
}
