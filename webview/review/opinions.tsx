import type { VNode } from "preact";
import { spentText } from "../../src/core/loop/wording";
import type { JudgedOpinion } from "../../src/core/opinion/opinions";
import { outcomeText, whoseText } from "../../src/core/opinion/wording";
import type { Snapshot } from "../../src/core/verdict/snapshot";
import { Icon, Link } from "../controls/controls";
import { List, Row, Section } from "../controls/layout";
import { Text } from "../controls/text";
import type { View } from "../task/view";

/** All that it takes to judge a dispute: the criterion, the test, and the first agent's answer. */
export function DisputeDetails({ opinion, snapshot }: { opinion: JudgedOpinion; snapshot: Snapshot }): VNode | null {
  const { dispute, answer } = opinion;
  const criterion = snapshot.criteria.find(({ number }) => number === dispute?.criterion);
  if (!dispute) return null;
  return (
    <>
      {criterion && (
        <div class="detail">
          Criterion {criterion.number}: <Text>{criterion.text}</Text>
        </div>
      )}
      <pre class="output whole" tabIndex={0} role="group" aria-label="The disputed test">
        {dispute.text}
      </pre>
      <div class="detail">
        {answer.length > 0 ? "The first agent has noted since:" : "The first agent has not answered yet."}
        {answer.length > 0 && (
          <blockquote>
            <Text>{answer.join("\n")}</Text>
          </blockquote>
        )}
      </div>
    </>
  );
}

export function Opinions({ view: { snapshot, canRun } }: { view: View }): VNode | null {
  const { opinions, can } = snapshot;
  if (opinions.length === 0 && !can.secondOpinion) return null;
  return (
    <Section title="Second Opinion">
      <List items={opinions} name={({ order }) => String(order)}>
        {(opinion) => (
          <Row lead={<Icon name="hubot" />}>
            <div class="main">{opinion.finding ? "Its test fails. See the finding." : outcomeText(opinion)}</div>
            <div class="detail">
              {whoseText(opinion)} · {spentText(opinion.durationMs, opinion.usage)}{" "}
              {opinion.log !== null && <Link action={{ name: "openAgentLog", argument: opinion.log }}>Output</Link>}
            </div>
          </Row>
        )}
      </List>
      {can.secondOpinion && canRun && (
        <div class="facts detail">
          {opinions.length === 0 && <p>Another agent can look for a test of the criteria that fails.</p>}
          <p class="links">
            <Link action={{ name: "secondOpinion" }}>Ask an Agent...</Link>
            <Link action={{ name: "copyOpinionRequest" }}>Copy the Request for a Chat</Link>
          </p>
        </div>
      )}
    </Section>
  );
}
