import type { VNode } from "preact";
import { constraintText } from "../src/task/model";
import { Broken, Hints, NextDecision } from "./banners";
import { Changes, Findings } from "./changes";
import { IconButton } from "./controls";
import { Criteria, Steps, type View } from "./criteria";
import { Agents, FailedAttempts, History } from "./history";
import { Extras, Notes } from "./notes";
import { ProofHints } from "./proof";
import type { PanelState } from "./protocol";
import { Summary } from "./summary";

function Task({ state, view }: { state: PanelState; view: View }): VNode {
  const { snapshot, readOnly } = view;
  const { task } = snapshot;
  const constraints = [
    ...task.constraints.map((item) => ({ text: constraintText(item), line: item.line })),
    ...(
      [
        ["Change only", task.allow],
        ["Do not change", task.forbid],
        ["Inputs", task.inputs],
        ["Test files", task.testFiles],
        ["JUnit reports", task.junit],
      ] as const
    ).flatMap(([label, globs]) =>
      globs[0] ? { text: `${label}: ${globs.map(({ text }) => `\`${text}\``).join(", ")}`, line: globs[0].line } : [],
    ),
  ];
  const ceiling = task.maxAttempts
    ? [{ ...task.maxAttempts, text: `The failed attempts reach ${parseInt(task.maxAttempts.text)}.` }]
    : [];
  const problems = snapshot.problems.map(({ line, message }) => ({ line, text: `Line ${line}: ${message}` }));
  const setNext = !readOnly && <IconButton icon="edit" label="Set Next Step..." action={{ name: "setNextStep" }} />;
  return (
    <>
      <Summary snapshot={snapshot} readOnly={readOnly} />
      {!readOnly && (state.trusted || snapshot.checklist) && <NextDecision snapshot={snapshot} />}
      {view.canRun && <ProofHints snapshot={snapshot} />}
      <Hints state={state} snapshot={snapshot} />
      <Criteria view={view} />
      <Findings view={view} />
      <Notes
        title="Next Step"
        icon="arrow-right"
        items={task.nextStep && !snapshot.ended && snapshot.verdict !== "done" ? [task.nextStep] : []}
        counted={false}
        actions={setNext}
      />
      <Notes title="Completion Record" icon="check" items={task.completion} counted={false} />
      <Notes title="Blockers" icon="circle-slash" items={task.blockers} />
      <Steps view={view} />
      <FailedAttempts view={view} />
      <Changes view={view} />
      <Notes title="Constraints" icon="lock" items={constraints} />
      <Notes title="Stop When" icon="stop-circle" items={[...ceiling, ...task.stopWhen]} />
      <Notes title="Depends On" icon="link" items={task.dependsOn} />
      <Notes
        title="Problems in the File"
        icon="info"
        items={problems}
        folded={snapshot.problems.every(({ severity }) => severity === "info")}
      />
      <History timeline={state.timeline} />
      <Agents agents={state.agents} />
      <Extras
        extras={[...(task.description ? [{ ...task.description, title: "Description" }] : []), ...task.extras]}
        alone={!task.goal && snapshot.criteria.length === 0}
      />
    </>
  );
}

export function Panel({ state, ticks }: { state: PanelState; ticks: Pick<View, "isTicked" | "tick"> }): VNode {
  const { snapshot, broken, running, extraRun, trusted } = state;
  const readOnly = broken !== null;
  return (
    <>
      {broken && <Broken broken={broken} snapshot={snapshot} />}
      {snapshot && (
        <Task
          key={snapshot.file}
          state={state}
          view={{
            ...ticks,
            snapshot,
            running,
            extraRun,
            readOnly,
            canRun: trusted && !readOnly && running.length === 0,
          }}
        />
      )}
    </>
  );
}
