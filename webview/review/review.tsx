import type { VNode } from "preact";
import { differenceText } from "../../src/core/approval/wording";
import { notesOf } from "../../src/core/task/notes";
import { reasonText } from "../../src/core/verdict/reasons";
import type { Snapshot } from "../../src/core/verdict/snapshot";
import { isForReview } from "../../src/core/verdict/verdict";
import { answerText, finishLabel, stepLeftText, titleOf } from "../../src/core/verdict/wording";
import { Button, Icon, IconButton } from "../controls/controls";
import { Field, Form } from "../controls/form";
import { FoldsAreKept, List, Row, Section } from "../controls/layout";
import { Text } from "../controls/text";
import { redraw } from "../draw";
import { ask, keepTyped, typed } from "../host";
import { Banner } from "../task/banners";
import { Changes, Findings } from "../task/changes";
import { CriterionRow, OtherChecks } from "../task/criteria";
import { ownerOf } from "../task/editing/drafts";
import { FailedAttempts } from "../task/history";
import { SentBack } from "../task/next";
import { Headline, TaskKind } from "../task/summary";
import type { View } from "../task/view";

/** The reason for sending a task back, while one is being typed. */
export const reasonFor = (snapshot: Snapshot): string | undefined => typed().reasons?.[ownerOf(snapshot)];

function typeReason(snapshot: Snapshot, text: string | undefined): void {
  keepTyped({ reasons: { ...typed().reasons, [ownerOf(snapshot)]: text } });
  redraw("#why");
}

/** It stays on show outside the review too, since a reload or a change to the task ends that. */
export function SendBack({ snapshot, why }: { snapshot: Snapshot; why: string }): VNode {
  const close = (): void => typeReason(snapshot, undefined);
  const sendBack = async (): Promise<string | undefined> => {
    const { error } = await ask({ name: "sendBack", why });
    if (!error) close();
    return error;
  };
  return (
    <footer class="bar">
      <Form
        label="Send back"
        submit={sendBack}
        submitText="Send Back"
        submitsOnEnter
        cancel={close}
        buttons={
          <Button secondary action={close}>
            Cancel
          </Button>
        }
      >
        <Field
          id="why"
          label="What is wrong or missing?"
          placeholder="The agent reads this first."
          value={why}
          onInput={(text) => typeReason(snapshot, text)}
        />
      </Form>
    </footer>
  );
}

function Decision({ view, workKey }: { view: View; workKey: string }): VNode {
  const { snapshot } = view;
  const claims = snapshot.criteria.flatMap(({ state, key }) => (state === "claimed" ? key : []));
  const isOutdated = snapshot.workKey !== workKey;
  const obstacles = snapshot.reasons.filter((reason) => !isForReview(reason)).map(reasonText);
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
            {finishLabel(claims.length, snapshot.findings.length)}
          </Button>
        )}
        {!isOutdated && snapshot.next.action === "run_checks" && view.canRun && (
          <Button action={{ name: "runAll" }}>Run Checks</Button>
        )}
        <Button secondary action={() => typeReason(snapshot, "")}>
          Send Back...
        </Button>
      </div>
    </>
  );
}

/** What was said and left along the way. */
function Memory({ snapshot: { task, stepsLeft, answers, commits } }: { snapshot: Snapshot }): VNode {
  const section = (title: string, icon: string, texts: string[]): VNode => (
    <Section title={title} count={texts.length}>
      <List items={texts} name={(text) => text}>
        {(text) => (
          <Row lead={<Icon name={icon} />}>
            <div class="main extra">
              <Text>{text}</Text>
            </div>
          </Row>
        )}
      </List>
    </Section>
  );
  return (
    <>
      {section("Steps Not Done", "warning", stepsLeft.map(stepLeftText))}
      {section(
        "Notes",
        "note",
        notesOf(task).map(({ text }) => text),
      )}
      {section("Answers", "comment-discussion", answers.map(answerText))}
      {section(
        "Commits",
        "git-commit",
        commits.map(({ subject }) => subject),
      )}
    </>
  );
}

/** All that a person signs by finishing. The changes are open beside it, in the editor's diff. */
export function Review({ view, workKey }: { view: View; workKey: string }): VNode {
  const { snapshot } = view;
  const { goal } = snapshot.definition;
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
        <TaskKind view={view} />
      </header>
      {snapshot.differences.length > 0 && <Banner tone="warning" lines={snapshot.differences.map(differenceText)} />}
      <SentBack view={view} />
      {criteria("Criteria with a Check", true)}
      {criteria("To Judge by Eye", false)}
      <OtherChecks view={view} />
      <Findings view={view} />
      <Memory snapshot={snapshot} />
      <FailedAttempts view={view} />
      <Changes view={view} isReview />
      {!view.readOnly && reasonFor(snapshot) === undefined && (
        <footer class="bar">
          <Decision view={view} workKey={workKey} />
        </footer>
      )}
    </FoldsAreKept.Provider>
  );
}
