import type { ComponentChildren, VNode } from "preact";
import { sentence } from "../../src/core/common/text";
import { EXTRA_RUN_LABELS, failedBeforeNote, ownTestsText, proofLines } from "../../src/core/proof/wording";
import { targetAt } from "../../src/core/task/edit/change";
import type { JudgedCommand, JudgedCriterion, ProvenResult } from "../../src/core/verdict/snapshot";
import {
  confirmedBeforeText,
  duration,
  isDecidedByRun,
  NO_TEST_LABEL,
  runResult,
  showsTick,
  STATE_ICONS,
  STATE_LABELS,
  UNPROVEN_LABEL,
  whatChanged,
} from "../../src/core/verdict/wording";
import { Icon, IconButton, Link } from "../controls/controls";
import { atLine, Row, When } from "../controls/layout";
import { BoxLead, BoxText, Details, Group, ResumeButton } from "./box";
import { EditableList, EditableSection, startEditing } from "./editing/lists";
import { Failures, ProofLines } from "./proof";
import type { View } from "./view";

function stateLook(
  { state, isProven, run }: ProvenResult,
  command: string | null,
  view: View,
): { look: string; icon: string; label: string } {
  const place = command === null ? -1 : view.running.indexOf(command);
  const label = view.extraRun ? `${EXTRA_RUN_LABELS[view.extraRun]}...` : "Running";
  if (place === 0) return { look: "running", icon: "loading codicon-modifier-spin", label };
  if (place > 0) return { look: "running", icon: "watch", label: "Queued" };
  if (state === "verified" && !isProven) return { look: "claimed", icon: "pass", label: sentence(UNPROVEN_LABEL) };
  if (state === "open" && run) return { look: state, icon: STATE_ICONS[state], label: sentence(NO_TEST_LABEL) };
  return { look: state, icon: STATE_ICONS[state], label: sentence(STATE_LABELS[state]) };
}

function StateLabel({ result, command, view }: { result: ProvenResult; command: string | null; view: View }): VNode {
  const { look, icon, label } = stateLook(result, command, view);
  return (
    <span class={`state ${look}`}>
      <Icon name={icon} />
      {label}
    </span>
  );
}

function Outcome({ result }: { result: ProvenResult }): VNode | null {
  const { state, run, ownTests, isCurrent, changed } = result;
  if (!run) return null;
  const log = <Link action={{ name: "openLog", argument: run.id }}>Log</Link>;
  if (state === "stale") return <div class="detail">{sentence(whatChanged(changed))}. Run it again.</div>;
  const summary = sentence(ownTests ? ownTestsText(ownTests) : (run.reason ?? runResult(run)));
  return (
    <>
      <div class="detail" title={`${sentence(runResult(run))}, ${new Date(run.at).toLocaleString()}`}>
        {state === "verified" && ownTests?.code !== "passed" ? <When at={run.at} /> : summary} ·{" "}
        {duration(run.durationMs)} · {log}
      </div>
      {!isCurrent && <div class="detail">The code has changed since. Run it again.</div>}
      {ownTests && <Failures result={result} />}
      {run.excerpt && (
        <pre class="output" tabIndex={0} role="group" aria-label={`Output of ${run.command}`}>
          {run.excerpt}
        </pre>
      )}
    </>
  );
}

export function CriterionRow({
  criterion,
  view,
  edits,
}: {
  criterion: JudgedCriterion;
  view: View;
  edits?: ComponentChildren;
}): VNode {
  const { number, line, check, state, depth, wasConfirmed, changed } = criterion;
  const target = targetAt("criteria", view.snapshot.criteria, number - 1, view.snapshot.revision);
  const showsState = !view.snapshot.checklist && (check !== null || state !== "open");
  const offersCheck = !check && view.canEdit && !view.isPlain;
  // A mere tick does not fold the details, since a person still has to confirm them.
  const isFinished = view.snapshot.checklist ? criterion.checked : criterion.isProven;
  const actions = (
    <>
      {!showsTick(criterion) && <ResumeButton target={target} view={view} />}
      {check && view.canRun && (
        <IconButton icon="play" label="Run Check" action={{ name: "runCheck", argument: target }} />
      )}
      {check && view.canEdit && (
        <IconButton icon="beaker" label="Choose Tests..." action={{ name: "chooseTests", argument: target }} />
      )}
      {edits}
    </>
  );
  const whyReadOnly = isDecidedByRun(criterion) ? "Its check decides this box" : undefined;
  return (
    <Row
      lead={
        <BoxLead
          box={{ ...criterion, checked: showsTick(criterion) }}
          target={target}
          view={view}
          whyReadOnly={whyReadOnly}
        />
      }
      opens={atLine(line)}
      actions={actions}
      depth={depth}
    >
      <BoxText box={criterion} tags={[criterion.testType, check?.guard && "Passes before too"]} />
      <Details details={criterion.details} later={criterion.laterDetails} isFolded={isFinished} />
      {wasConfirmed && showsState && <div class="detail">{confirmedBeforeText(changed)}</div>}
      {(showsState || offersCheck) && (
        <div class={`detail result ${check ? "" : "links"}`}>
          {showsState && !wasConfirmed && (
            <StateLabel result={criterion} command={check?.command ?? null} view={view} />
          )}
          {check && <code title={check.command}>{check.command}</code>}
          {showsState && !check && state === "claimed" && !view.readOnly && (
            <Link action={{ name: "confirm", argument: target }}>{wasConfirmed ? "Confirm Again" : "Confirm"}</Link>
          )}
          {offersCheck && <Link action={startEditing(view, "criteria", number - 1, "detail")}>Set Check</Link>}
        </div>
      )}
      {check && check.tests.length > 0 && (
        <div class="detail result tests">
          Tests: <code title={check.tests.join("\n")}>{check.tests.join(", ")}</code>
        </div>
      )}
      <Outcome result={criterion} />
      {criterion.ownTests?.code === "unnamed" &&
        state === "verified" &&
        criterion.proof?.baseline === null &&
        view.canEdit && (
          <div class="detail">
            <Link action={{ name: "chooseTests", argument: target }}>Have It Name Them</Link>
          </div>
        )}
      <ProofLines
        result={criterion}
        target={view.canEdit ? target : undefined}
        required={view.snapshot.definition.requiresProof}
      />
    </Row>
  );
}

function CommandRow({ item, view, edits }: { item: JudgedCommand; view: View; edits: ComponentChildren }): VNode {
  const run = view.canRun && (
    <IconButton icon="play" label="Run Check" action={{ name: "runCommand", argument: item.command }} />
  );
  return (
    <Row lead={<Icon name="terminal" />} opens={atLine(item.line)} actions={[run, edits]}>
      <div class="main">
        <code>{item.command}</code>
      </div>
      <div class="detail result">
        <StateLabel result={item} command={item.command} view={view} />
      </div>
      <Outcome result={item} />
      {proofLines(item).length + failedBeforeNote(item).length > 0 && (
        <ProofLines result={item} required={view.snapshot.definition.requiresProof} />
      )}
    </Row>
  );
}

export function Criteria({ view }: { view: View }): VNode {
  const { criteria } = view.snapshot;
  return (
    <EditableSection
      view={view}
      title={view.isPlain ? "Checklist" : "Acceptance Criteria"}
      fields={["criteria"]}
      count={criteria.length}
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

export function OtherChecks({ view }: { view: View }): VNode {
  const { verification } = view.snapshot;
  return (
    <EditableSection view={view} title="Other Checks" fields={["verification"]} count={verification.length}>
      <EditableList view={view} field="verification" items={verification} name={({ command }) => command}>
        {(item, edits) => <CommandRow item={item} view={view} edits={edits} />}
      </EditableList>
    </EditableSection>
  );
}

export function Steps({ view }: { view: View }): VNode {
  const { task, revision } = view.snapshot;
  const done = task.steps.filter(({ checked }) => checked).length;
  return (
    <EditableSection
      view={view}
      title="Steps"
      fields={["steps"]}
      count={task.steps.length}
      badge={`${done}/${task.steps.length}`}
    >
      <EditableList view={view} field="steps" items={task.steps} name={({ key }) => key}>
        {(step, edits, index) => {
          const target = targetAt("steps", task.steps, index, revision);
          return (
            <>
              <Group boxes={task.steps} index={index} />
              <Row
                lead={<BoxLead box={step} target={target} view={view} />}
                opens={atLine(step.line)}
                actions={[!step.checked && <ResumeButton target={target} view={view} />, edits]}
                depth={step.depth}
              >
                <BoxText box={step} />
                <Details details={step.details} isFolded={step.checked} />
              </Row>
            </>
          );
        }}
      </EditableList>
    </EditableSection>
  );
}
