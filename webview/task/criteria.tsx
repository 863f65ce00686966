import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { openDisputes } from "../../src/core/opinion/disputes";
import { failedBeforeNote } from "../../src/core/proof/wording";
import { targetAt, type Target } from "../../src/core/task/edit/change";
import type { Box } from "../../src/core/task/model";
import type { JudgedCommand, JudgedCriterion, Snapshot } from "../../src/core/verdict/snapshot";
import { confirmedBeforeText, isDecidedByRun, showsTick } from "../../src/core/verdict/wording";
import { Icon, Link } from "../controls/controls";
import { Row } from "../controls/layout";
import { BoxLead, BoxText, Details, Group } from "./box";
import { edit } from "./editing/drafts";
import { EditableList, EditableSection, startEditing } from "./editing/lists";
import { busyLine, Evidence, isFailure, lineOf, ResultLine } from "./result";
import type { View } from "./view";

const DISPUTED = { look: "claimed", icon: "warning", text: "Disputed by a second opinion" };

/** A row unfolds on a click, and by itself while `isUrgent`. */
function useUnfolding(isUrgent: boolean) {
  const [choice, setChoice] = useState<{ isUrgent: boolean; isExpanded: boolean }>();
  const isExpanded = choice?.isUrgent === isUrgent ? choice.isExpanded : isUrgent;
  const action = (): void => setChoice({ isUrgent, isExpanded: !isExpanded });
  return { action, label: "Details", icon: isExpanded ? "fold" : "unfold", isExpanded };
}

/** Criteria often share the run that failed, so only the first failure unfolds by itself. */
const firstFailure = ({ criteria, verification }: Snapshot) => criteria.find(isFailure) ?? verification.find(isFailure);

function BoxLinks({ box, target, view }: { box: Box; target: Target; view: View }): VNode {
  return (
    <>
      {view.canEdit && !box.checked && (
        <Link action={{ name: "resumeItem", argument: target }}>Resume Agent on This</Link>
      )}
      <Link action={{ name: "open", argument: box.line }}>Go to Line {box.line}</Link>
    </>
  );
}

function CheckLinks({ criterion, target, view }: { criterion: JudgedCriterion; target: Target; view: View }): VNode {
  const { check, proof } = criterion;
  const passesBefore =
    proof?.baseline?.result === "passes" || ["names_no_tests", "shares_tests"].includes(proof?.baseline?.why ?? "");
  if (!check)
    return (
      <>{view.canEdit && <Link action={startEditing(view, "criteria", target.index, "detail")}>Add a Check</Link>}</>
    );
  return (
    <>
      {view.canRun && <Link action={{ name: "runCheck", argument: target }}>Run Check</Link>}
      {view.canEdit && <Link action={{ name: "chooseTests", argument: target }}>Choose Tests...</Link>}
      {view.canEdit && passesBefore && (
        <Link action={() => void edit({ name: "makeGuard", target })}>It Only Has to Go On Passing</Link>
      )}
    </>
  );
}

/** The line of a criterion that a person judges. */
function ByEye({ criterion, target, view }: { criterion: JudgedCriterion; target: Target; view: View }): VNode | null {
  const { state, wasConfirmed, changed } = criterion;
  if (view.snapshot.checklist || state === "open") return null;
  const line = lineOf(criterion);
  return (
    <ResultLine line={wasConfirmed ? { ...line, text: confirmedBeforeText(changed) } : line}>
      {state === "claimed" && view.canEdit && <Link action={{ name: "confirm", argument: target }}>Confirm</Link>}
    </ResultLine>
  );
}

interface CriterionProps {
  criterion: JudgedCriterion;
  view: View;
  edits?: ComponentChildren;
  children?: ComponentChildren;
}

/** Its words and one line of result. The rest unfolds. */
export function CriterionRow({ criterion, view, edits, children }: CriterionProps): VNode {
  const { snapshot } = view;
  const { number, check, depth, details, laterDetails } = criterion;
  const target = targetAt("criteria", snapshot.criteria, number - 1, snapshot.revision);
  const opens = useUnfolding(isFailure(criterion) && firstFailure(snapshot) === criterion);
  const busy = check && busyLine(check.command, view);
  // A mere tick does not fold the details, since a person still has to confirm them.
  const isFinished = snapshot.checklist ? criterion.checked : criterion.isProven;
  const box = { ...criterion, checked: showsTick(criterion) };
  const isDisputed =
    criterion.state === "verified" && openDisputes(snapshot).some(({ dispute }) => dispute.criterion === number);
  const seen = snapshot.observations.find((each) => each.criterion === number);
  return (
    <Row
      lead={<BoxLead box={box} target={target} view={view} isDecided={isDecidedByRun(criterion)} />}
      opens={opens}
      actions={edits}
      depth={depth}
    >
      <BoxText box={criterion} tag={criterion.testType} />
      <Details details={details} later={laterDetails} isFolded={isFinished && !opens.isExpanded} />
      {check ? (
        <ResultLine line={busy ?? (isDisputed ? DISPUTED : lineOf(criterion, check.guard))} />
      ) : (
        <ByEye criterion={criterion} target={target} view={view} />
      )}
      {seen && (
        <div class="detail">
          {seen.note} <Pictures names={seen.pictures} />
        </div>
      )}
      {opens.isExpanded && (
        <div class="unfolded">
          {check && !busy && <Evidence result={criterion} command={check.command} />}
          {check && check.tests.length > 0 && (
            <div class="detail">
              Tests: <code>{check.tests.join(", ")}</code>
            </div>
          )}
          <div class="detail links">
            {!view.isPlain && <CheckLinks criterion={criterion} target={target} view={view} />}
            <BoxLinks box={box} target={target} view={view} />
          </div>
        </div>
      )}
      {children}
    </Row>
  );
}

export function Pictures({ names }: { names: string[] }): VNode {
  return (
    <>
      {names.map((name, index) => (
        <>
          <Link action={{ name: "openPicture", argument: name }}>Picture {index + 1}</Link>{" "}
        </>
      ))}
    </>
  );
}

function CommandRow({ item, view, edits }: { item: JudgedCommand; view: View; edits: ComponentChildren }): VNode {
  const opens = useUnfolding(firstFailure(view.snapshot) === item);
  const busy = busyLine(item.command, view);
  return (
    <Row lead={<Icon name="terminal" />} opens={opens} actions={edits}>
      <div class="main">
        <code>{item.command}</code>
      </div>
      <ResultLine line={busy ?? lineOf(item)} />
      {opens.isExpanded && !busy && (
        <div class="unfolded">
          <Evidence result={item} />
          {view.canRun && (
            <div class="detail">
              <Link action={{ name: "runCommand", argument: item.command }}>Run Check</Link>
            </div>
          )}
        </div>
      )}
    </Row>
  );
}

export function Criteria({ view }: { view: View }): VNode {
  const { criteria } = view.snapshot;
  return (
    <EditableSection
      view={view}
      title={view.isPlain ? "Checklist" : "Criteria"}
      fields={["criteria"]}
      count={criteria.length}
      badge={false}
    >
      <EditableList view={view} field="criteria" items={criteria} name={({ key }) => key}>
        {(criterion, edits, index) => (
          <>
            <Group boxes={criteria} index={index} />
            <CriterionRow criterion={criterion} view={view} edits={edits} />
          </>
        )}
      </EditableList>
    </EditableSection>
  );
}

/** A suite that criteria share is listed only where it has something of its own to say. */
export function OtherChecks({ view }: { view: View }): VNode {
  const { verification, criteria, definition } = view.snapshot;
  const items = verification.filter(
    (item) =>
      definition.verification.includes(item.command) ||
      failedBeforeNote(item).length > 0 ||
      (isFailure(item) && !criteria.some((each) => each.check?.command === item.command && isFailure(each))),
  );
  return (
    <EditableSection view={view} title="Other Checks" fields={["verification"]} count={items.length} badge={false}>
      <EditableList view={view} field="verification" items={items} name={({ command }) => command}>
        {(item, edits) => <CommandRow item={item} view={view} edits={edits} />}
      </EditableList>
    </EditableSection>
  );
}

function StepRow({ index, view, edits }: { index: number; view: View; edits: ComponentChildren }): VNode | null {
  const { task, revision } = view.snapshot;
  const opens = useUnfolding(false);
  const step = task.steps[index];
  if (!step) return null;
  const target = targetAt("steps", task.steps, index, revision);
  return (
    <Row lead={<BoxLead box={step} target={target} view={view} />} opens={opens} actions={edits} depth={step.depth}>
      <BoxText box={step} />
      <Details details={step.details} isFolded={step.checked && !opens.isExpanded} />
      {opens.isExpanded && (
        <div class="detail links">
          <BoxLinks box={step} target={target} view={view} />
        </div>
      )}
    </Row>
  );
}

export function Steps({ view }: { view: View }): VNode {
  const { steps } = view.snapshot.task;
  const done = steps.filter(({ checked }) => checked).length;
  return (
    <EditableSection
      view={view}
      title="Steps"
      fields={["steps"]}
      count={steps.length}
      badge={`${done}/${steps.length}`}
    >
      <EditableList view={view} field="steps" items={steps} name={({ key }) => key}>
        {(_, edits, index) => (
          <>
            <Group boxes={steps} index={index} />
            <StepRow index={index} view={view} edits={edits} />
          </>
        )}
      </EditableList>
    </EditableSection>
  );
}
