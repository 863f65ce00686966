import type { VNode } from "preact";
import { IconButton, Link } from "../controls/controls";
import type { PanelState } from "../protocol";
import { Comments, reasonFor, SentBack } from "../review/send-back";
import { ChangedOnDisk, Deleted, Hints, InWorktree } from "./banners";
import { Changes, Findings } from "./changes";
import { Criteria, OtherChecks, Steps } from "./criteria";
import { edit, hideUndo, offersUndo } from "./editing/drafts";
import { hasDraft } from "./editing/lists";
import { Agents, FailedAttempts, History } from "./history";
import { LoopEnding, Rounds, RunningLoop } from "./loop";
import { NextAction } from "./next";
import { Additions, EditableNotes, Extras, Notes, Scope } from "./notes";
import { About, Summary } from "./summary";
import type { View } from "./view";

function Undo({ label, direction }: NonNullable<PanelState["lastEdit"]>): VNode {
  const isUndone = direction === "redo";
  return (
    <footer class="bar undo detail">
      <span role="status">{isUndone ? `Undone: ${label}` : label}.</span>
      <Link action={() => void edit({ name: direction })}>{isUndone ? "Redo" : "Undo"}</Link>
      <IconButton icon="close" label="Close" action={hideUndo} />
    </footer>
  );
}

export function Task({ state, view }: { state: PanelState; view: View }): VNode {
  const { snapshot } = view;
  const { task } = snapshot;
  const loop = snapshot.ended ? null : snapshot.loop;
  const problems = snapshot.problems.map(({ line, message }) => ({ line, text: `Line ${line}: ${message}` }));
  const hasNext = !state.broken && !state.onDisk && (state.trusted || snapshot.checklist || snapshot.ended);
  return (
    <>
      {state.worktree && <InWorktree name={state.worktree.name} />}
      <Deleted files={state.deleted} />
      <Summary view={view} />
      {state.onDisk && <ChangedOnDisk differences={state.onDisk} />}
      {loop?.stopped === null && <RunningLoop loop={loop} />}
      {hasNext && <NextAction view={view} />}
      {loop?.stopped && <LoopEnding loop={loop} snapshot={snapshot} />}
      <SentBack view={view} />
      <Hints state={state} snapshot={snapshot} />
      <Criteria view={view} />
      <OtherChecks view={view} />
      <Findings view={view} />
      <Comments view={view} folded />
      <Rounds view={view} />
      {(!snapshot.ended || hasDraft(view, "nextStep")) && (
        <EditableNotes view={view} field="nextStep" title="Next Step" icon="arrow-right" />
      )}
      <EditableNotes view={view} field="blockers" title="Blockers" icon="circle-slash" />
      <Steps view={view} />
      <FailedAttempts view={view} />
      <Changes view={view} />
      <Notes
        title="Completion Record"
        icon="check"
        items={task.completion}
        counted={false}
        folded={snapshot.ended !== null}
      />
      <EditableNotes view={view} field="constraints" title="Constraints" icon="lock" folded />
      <Scope view={view} />
      <EditableNotes view={view} field="stopWhen" title="Stop When" icon="stop-circle" folded />
      <Notes title="Depends On" icon="link" items={task.dependsOn} folded />
      <Notes
        title="Problems in the File"
        icon="info"
        items={problems}
        folded={snapshot.problems.every(({ severity }) => severity === "info")}
      />
      <About view={view} />
      <History timeline={state.timeline} hasOlder={state.hasOlderMoments} />
      <Agents agents={state.agents} />
      <Extras
        extras={[...(task.description ? [{ ...task.description, title: "Description" }] : []), ...task.extras]}
        canEdit={view.canEdit}
        alone={!task.goal && snapshot.criteria.length === 0}
      />
      <Additions view={view} />
      {state.lastEdit && offersUndo() && reasonFor(snapshot) === undefined && <Undo {...state.lastEdit} />}
    </>
  );
}
