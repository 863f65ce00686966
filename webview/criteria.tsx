import type { VNode } from "preact";
import type { ExtraRun } from "../src/judge/events";
import type { JudgedCommand, JudgedCriterion, ProvenResult, Snapshot } from "../src/judge/snapshot";
import { EXTRA_RUN_LABELS, ownTestsText, proofLines } from "../src/present/proof";
import { duration, runResult, STATE_ICONS, STATE_LABELS, UNPROVEN_LABEL } from "../src/present/wording";
import type { Box } from "../src/task/model";
import type { Target } from "../src/task/target";
import { listed, sentence } from "../src/task/text";
import { Checkbox, Icon, IconButton, Link } from "./controls";
import { atLine, List, Row, Section, When } from "./layout";
import { Failures, ProofLines } from "./proof";
import { Text } from "./text";

export interface View {
  snapshot: Snapshot;
  running: string[];
  extraRun: ExtraRun["purpose"] | null;
  /** The file is broken, so this is the last good state. */
  readOnly: boolean;
  canRun: boolean;
  /** A click shows at once, before the file is written. */
  isTicked(target: Target, inFile: boolean): boolean;
  tick(target: Target, checked: boolean): void;
}

const MARKS: Record<string, string> = { "~": "In progress", "/": "In progress", "-": "Set aside", "!": "Blocked" };

function stateLook(
  { state, isProven }: ProvenResult,
  command: string | null,
  view: View,
): { look: string; icon: string; label: string } {
  const place = command === null ? -1 : view.running.indexOf(command);
  const label = view.extraRun ? `${EXTRA_RUN_LABELS[view.extraRun]}...` : "Running";
  if (place === 0) return { look: "running", icon: "loading codicon-modifier-spin", label };
  if (place > 0) return { look: "running", icon: "watch", label: "Queued" };
  if (state === "verified" && !isProven) return { look: "claimed", icon: "pass", label: sentence(UNPROVEN_LABEL) };
  return { look: state, icon: STATE_ICONS[state], label: state === "open" ? "Not run" : sentence(STATE_LABELS[state]) };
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
  if (state === "stale")
    return (
      <div class="detail">
        {changed.length > 0 ? `Changed since: ${listed(changed)}` : "The code has changed since."}
      </div>
    );
  const summary = sentence(ownTests ? ownTestsText(ownTests) : (run.reason ?? runResult(run)));
  return (
    <>
      <div class="detail" title={`${sentence(runResult(run))}, ${new Date(run.at).toLocaleString()}`}>
        {state === "verified" && !ownTests ? <When at={run.at} /> : summary} · {duration(run.durationMs)} · {log}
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

function BoxLead({ box, target, view }: { box: Box; target: Target; view: View }): VNode {
  return (
    <Checkbox
      checked={view.isTicked(target, box.checked)}
      disabled={view.readOnly}
      label={box.text}
      onToggle={(checked) => view.tick(target, checked)}
    />
  );
}

function Tags({ box, more = [] }: { box: Box; more?: (string | false | null | undefined)[] }): VNode {
  const odd = box.mark?.trim() && !box.checked ? (MARKS[box.mark] ?? `[${box.mark}]`) : undefined;
  return <>{[odd, box.optional && "Optional", ...more].map((tag) => tag && <span class="tag">{tag}</span>)}</>;
}

function CriterionRow({ criterion, view }: { criterion: JudgedCriterion; view: View }): VNode {
  const { number, text, line, check, state, depth } = criterion;
  const target: Target = { field: "criteria", index: number - 1, text, revision: view.snapshot.revision };
  const showsState = !view.snapshot.checklist && (check !== null || state !== "open");
  const actions = !view.readOnly && (
    <>
      {check && view.canRun && (
        <IconButton icon="play" label="Run Check" action={{ name: "runCheck", argument: target }} />
      )}
      {check && <IconButton icon="beaker" label="Choose Tests..." action={{ name: "chooseTests", argument: target }} />}
      <IconButton icon="terminal" label="Set Check..." action={{ name: "setCheck", argument: target }} />
    </>
  );
  return (
    <Row
      lead={<BoxLead box={criterion} target={target} view={view} />}
      opens={atLine(line)}
      actions={actions}
      depth={depth}
    >
      <div class="main">
        <Text>{text}</Text> <Tags box={criterion} more={[criterion.testType, check?.guard && "Guard"]} />
      </div>
      {showsState && (
        <div class="detail result">
          <StateLabel result={criterion} command={check?.command ?? null} view={view} />
          {check && <code title={check.command}>{check.command}</code>}
          {!check && state === "claimed" && !view.readOnly && (
            <Link action={{ name: "confirm", argument: target }}>Confirm</Link>
          )}
        </div>
      )}
      {check && check.tests.length > 0 && (
        <div class="detail result tests">
          Tests: <code title={check.tests.join("\n")}>{check.tests.join(", ")}</code>
        </div>
      )}
      <Outcome result={criterion} />
      {criterion.ownTests?.code === "unnamed" && !view.readOnly && (
        <div class="detail">
          <Link action={{ name: "chooseTests", argument: target }}>Have It Name Them</Link>
        </div>
      )}
      <ProofLines
        result={criterion}
        target={view.readOnly ? undefined : target}
        required={view.snapshot.effectiveContract.requiresProof}
      />
    </Row>
  );
}

function CommandRow({ item, view }: { item: JudgedCommand; view: View }): VNode {
  const run = view.canRun && (
    <IconButton icon="play" label="Run Command" action={{ name: "runCommand", argument: item.command }} />
  );
  return (
    <Row lead={<Icon name="terminal" />} opens={atLine(item.line)} actions={run}>
      <div class="main">
        <code>{item.command}</code>
      </div>
      <div class="detail result">
        <StateLabel result={item} command={item.command} view={view} />
      </div>
      <Outcome result={item} />
      {proofLines(item.proof).some(({ holds }) => !holds) && (
        <ProofLines result={item} required={view.snapshot.effectiveContract.requiresProof} />
      )}
    </Row>
  );
}

export function Criteria({ view }: { view: View }): VNode {
  const { criteria, verification, checklist } = view.snapshot;
  const add = !view.readOnly && <IconButton icon="add" label="Add Criterion..." action={{ name: "addCriterion" }} />;
  return (
    <>
      <Section title={checklist ? "Checklist" : "Acceptance Criteria"} count={criteria.length} actions={add}>
        <List items={criteria} name={({ key }) => key}>
          {(criterion) => <CriterionRow criterion={criterion} view={view} />}
        </List>
      </Section>
      <Section title="Verification" count={verification.length}>
        <List items={verification} name={({ command }) => command}>
          {(item) => <CommandRow item={item} view={view} />}
        </List>
      </Section>
    </>
  );
}

export function Steps({ view }: { view: View }): VNode {
  const { task, revision } = view.snapshot;
  const done = task.steps.filter(({ checked }) => checked).length;
  return (
    <Section title="Steps" count={task.steps.length && `${done}/${task.steps.length}`}>
      <List items={task.steps} name={({ key }) => key}>
        {(step, index) => (
          <Row
            lead={<BoxLead box={step} target={{ field: "steps", index, text: step.text, revision }} view={view} />}
            opens={atLine(step.line)}
            depth={step.depth}
          >
            <div class="main">
              <Text>{step.text}</Text> <Tags box={step} />
            </div>
          </Row>
        )}
      </List>
    </Section>
  );
}
