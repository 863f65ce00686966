import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { taskKeyOf } from "../src/judge/snapshot";
import { differenceText } from "../src/present/contract-text";
import { reasonText } from "../src/present/reasons";
import { titleOf } from "../src/present/wording";
import { Banner } from "./banners";
import { Changes, Findings } from "./changes";
import { Button, IconButton } from "./controls";
import { CriterionRow, OtherChecks } from "./criteria";
import { Field, Form } from "./form";
import { FailedAttempts } from "./history";
import { ask, recall, remember } from "./host";
import { FoldsAreKept, List, Section } from "./layout";
import { SentBack } from "./next";
import { redraw } from "./redraw";
import { Headline } from "./summary";
import { Text } from "./text";
import type { View } from "./view";

function Decision({ view, workKey }: { view: View; workKey: string }): VNode {
  const { snapshot } = view;
  const task = taskKeyOf(snapshot);
  const kept = recall().why;
  const [why, setWhy] = useState(kept?.task === task ? kept.text : undefined);
  const type = (text: string | undefined): void => {
    remember({ why: text === undefined ? undefined : { task, text } });
    setWhy(text);
  };
  if (why !== undefined) {
    const sendBack = async (): Promise<string | undefined> => {
      const { error } = await ask({ name: "sendBack", why });
      if (!error) type(undefined);
      return error;
    };
    const cancel = (): void => type(undefined);
    return (
      <Form
        label="Send back"
        submit={sendBack}
        submitText="Send Back"
        submitsOnEnter
        cancel={cancel}
        buttons={
          <Button secondary action={cancel}>
            Cancel
          </Button>
        }
      >
        <Field
          id="why"
          label="What is wrong or missing?"
          placeholder="The agent reads this first."
          value={why}
          onInput={type}
        />
      </Form>
    );
  }
  const claims = snapshot.criteria.flatMap(({ state, key }) => (state === "claimed" ? key : []));
  const isOutdated = snapshot.workKey !== workKey;
  const obstacles = snapshot.reasons.filter(({ code }) => code !== "claimed").map(reasonText);
  const startTyping = (): void => {
    type("");
    redraw("#why");
  };
  return (
    <>
      {(isOutdated ? ["The work has changed since you opened this review."] : obstacles.slice(0, 3)).map((text) => (
        <p class="detail" role="status">
          <Text>{text}</Text>
        </p>
      ))}
      <div class="buttons">
        {isOutdated && <Button action={{ name: "review" }}>Review Again</Button>}
        {!isOutdated && snapshot.finishable && view.running.length === 0 && (
          <Button action={() => void ask({ name: "finish", workKey, claims })}>
            {claims.length > 0 ? "Confirm and Finish" : "Finish"}
          </Button>
        )}
        {!isOutdated && snapshot.next.action === "run_checks" && view.canRun && (
          <Button action={{ name: "runAll" }}>Run Checks</Button>
        )}
        <Button secondary action={startTyping}>
          Send Back...
        </Button>
      </div>
    </>
  );
}

/** All that a person signs by finishing. The changes are open beside it, in the editor's diff. */
export function Review({ view, workKey }: { view: View; workKey: string }): VNode {
  const { snapshot } = view;
  const { goal } = snapshot.effectiveContract;
  const criteria = (title: string, hasCheck: boolean): VNode | null => {
    const items = snapshot.criteria.filter(({ check }) => Boolean(check) === hasCheck);
    return (
      <Section title={title} count={items.length}>
        <List items={items} name={({ key }) => key}>
          {(criterion) => <CriterionRow criterion={criterion} view={view} />}
        </List>
      </Section>
    );
  };
  return (
    <FoldsAreKept.Provider value={false}>
      <header class="summary review" data-first>
        <div class="review-title">
          <IconButton icon="arrow-left" label="Back to the Task" action={{ name: "leaveScreen" }} />
          <h1>
            Review: <Text>{titleOf(snapshot)}</Text>
          </h1>
        </div>
        {goal && goal.replace(/\.$/, "") !== titleOf(snapshot) && (
          <p class="facts">
            <Text>{goal}</Text>
          </p>
        )}
        <Headline snapshot={snapshot} />
      </header>
      {snapshot.differences.length > 0 && <Banner tone="warning" lines={snapshot.differences.map(differenceText)} />}
      <SentBack view={view} />
      {criteria("Criteria with a Check", true)}
      {criteria("To Judge by Eye", false)}
      <OtherChecks view={view} />
      <Findings view={view} />
      <FailedAttempts view={view} />
      <Changes view={view} isReview />
      {!view.readOnly && (
        <footer class="bar">
          <Decision view={view} workKey={workKey} />
        </footer>
      )}
    </FoldsAreKept.Provider>
  );
}
