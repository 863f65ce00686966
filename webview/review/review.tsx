import type { VNode } from "preact";
import { differenceLines } from "../../src/core/approval/wording";
import { noteLines } from "../../src/core/task/notes";
import { reasonText } from "../../src/core/verdict/reasons";
import { restorableTests, type Snapshot } from "../../src/core/verdict/snapshot";
import { isForReview } from "../../src/core/verdict/verdict";
import { answerText, finishLabel, SHARED_CHANGES, stepLeftText, titleOf } from "../../src/core/verdict/wording";
import { Button, Icon } from "../controls/controls";
import { FoldsAreKept, List, Row, Section } from "../controls/layout";
import type { Choice } from "../controls/split-button";
import { Text } from "../controls/text";
import { ask } from "../host";
import { Banner } from "../task/banners";
import { Changes, Findings } from "../task/changes";
import { CriterionRow, OtherChecks } from "../task/criteria";
import { FailedAttempts } from "../task/history";
import { Headline, TaskKind } from "../task/summary";
import type { View } from "../task/view";
import { Opinions } from "./opinions";
import { forgetObservations, observationsOf, SeenField } from "./seen";
import { Comments, reasonFor, SentBack, startSendingBack } from "./send-back";
import { ScreenTitle } from "./title";

/** What can be decided now. The first is the main button. */
function decisionsIn({ snapshot, comments, running, canRun }: View, workKey: string): Choice[] {
  const sendBack = { label: "Send Back...", action: () => startSendingBack(snapshot) };
  if (snapshot.approvalState === "changed")
    return [{ label: "See What Changed", action: { name: "approve" } }, sendBack];
  if (snapshot.workKey !== workKey) return [{ label: "Review Again", action: { name: "review" } }, sendBack];
  const claims = snapshot.criteria.flatMap(({ state, key }) => (state === "claimed" ? key : []));
  const finish = async (): Promise<void> => {
    const { error } = await ask({ name: "finish", workKey, claims, observations: observationsOf(snapshot) });
    if (!error) forgetObservations(snapshot);
  };
  const choices: (Choice | false)[] = [
    comments.length > 0 && sendBack,
    snapshot.next.action === "answer_dispute" && { label: "Resume Agent", action: { name: "resume" } },
    canRun &&
      restorableTests(snapshot).length > 0 && { label: "Restore the Tests...", action: { name: "restoreTests" } },
    snapshot.finishable &&
      running.length === 0 && {
        label: finishLabel(claims.length, snapshot.findings.length),
        action: () => void finish(),
      },
    canRun && snapshot.next.action === "run_checks" && { label: "Run Acceptance Tests", action: { name: "runAll" } },
    comments.length === 0 && sendBack,
  ];
  return choices.filter((choice) => choice !== false);
}

function Decision({ view, workKey }: { view: View; workKey: string }): VNode {
  const { snapshot } = view;
  const obstacles =
    snapshot.workKey === workKey
      ? snapshot.reasons.filter((reason) => !isForReview(reason)).map(reasonText)
      : ["The work has changed since you opened this review."];
  return (
    <>
      {obstacles.slice(0, 3).map((text) => (
        <p class="detail" role="status">
          <Text>{text}</Text>
        </p>
      ))}
      <div class="buttons">
        {decisionsIn(view, workKey).map(({ label, action }, index) => (
          <Button key={label} action={action} secondary={index > 0}>
            {label}
          </Button>
        ))}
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
      {section("Notes", "note", noteLines(task))}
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
  return (
    <FoldsAreKept.Provider value={false}>
      <header class="summary" data-first>
        <ScreenTitle>{`Review: ${titleOf(snapshot)}`}</ScreenTitle>
        {goal && goal.replace(/\.$/, "") !== titleOf(snapshot) && (
          <p class="facts">
            <Text>{goal}</Text>
          </p>
        )}
        <Headline snapshot={snapshot} />
        <TaskKind view={view} />
      </header>
      {snapshot.differences.length > 0 && <Banner tone="warning" lines={differenceLines(snapshot.differences)} />}
      {snapshot.sharesChanges && snapshot.changes.length > 0 && <Banner tone="warning" lines={[SHARED_CHANGES]} />}
      <SentBack view={view} />
      <Findings view={view} />
      <Comments view={view} />
      <Section title="Criteria">
        <List items={snapshot.criteria} name={({ key }) => key}>
          {(criterion) => (
            <CriterionRow criterion={criterion} view={view}>
              {!criterion.check && <SeenField snapshot={snapshot} criterion={criterion} />}
            </CriterionRow>
          )}
        </List>
      </Section>
      <OtherChecks view={view} />
      <Opinions view={view} />
      <Memory snapshot={snapshot} />
      <FailedAttempts view={view} />
      <Changes view={view} isReview />
      {snapshot.changes.length > 0 && (
        <p class="facts detail">To comment on a line, click the + beside it in the diff.</p>
      )}
      {!view.readOnly && reasonFor(snapshot) === undefined && (
        <footer class="bar">
          <Decision view={view} workKey={workKey} />
        </footer>
      )}
    </FoldsAreKept.Provider>
  );
}
