import type { VNode } from "preact";
import type { Round } from "../../src/core/loop/events";
import type { Loop } from "../../src/core/loop/history";
import { isCounted } from "../../src/core/loop/next-move";
import {
  activityOf,
  adviceOn,
  editsTakenOut,
  endingText,
  resultText,
  spentText,
  totalUsage,
  usageText,
  workText,
} from "../../src/core/loop/wording";
import type { Snapshot } from "../../src/core/verdict/snapshot";
import { Button, Icon, Link } from "../controls/controls";
import { Hint, List, Row, Section, When } from "../controls/layout";
import { Text } from "../controls/text";
import type { View } from "./view";

/** It stands in for the next action, since the agent has the next move. */
export function RunningLoop({ loop }: { loop: Loop }): VNode {
  const { text, until } = activityOf(loop);
  const spent = usageText(totalUsage(loop.rounds));
  return (
    <div class="next loop">
      <p class="detail" role="status">
        <Icon name={until ? "watch" : "loading codicon-modifier-spin"} /> {text}
        {until && " "}
        {until && <When at={until} />}.{spent && ` So far: ${spent}.`}
      </p>
      <div class="buttons">
        <Button action={{ name: "stopLoop" }} secondary>
          Stop Agent
        </Button>
        <Button action={{ name: "showLoopOutput" }} secondary>
          Show Output
        </Button>
      </div>
    </div>
  );
}

const BringBack = ({ round }: { round: number }): VNode => (
  <Link action={{ name: "bringBackEdit", argument: round }}>Bring Back the Edit</Link>
);

/** Why the loop stopped, for as long as that is the last thing that happened. */
export function LoopEnding({ loop, snapshot }: { loop: Loop; snapshot: Snapshot }): VNode | null {
  if (!loop.isLatest || (loop.stopped === "done" && snapshot.verdict !== "done")) return null;
  const advice = adviceOn(loop, snapshot);
  const lastWords = advice && loop.rounds.at(-1)?.work?.lastWords;
  const edit = snapshot.approvalState === "approved" ? editsTakenOut(loop).at(-1) : undefined;
  return (
    <Hint icon="hubot">
      {endingText(loop)} {edit && <BringBack round={edit.round} />} {advice}
      {lastWords && <q class="last-words">{lastWords}</q>}
    </Hint>
  );
}

function RoundIcon({ round: { result }, isRunning }: { round: Round; isRunning: boolean }): VNode {
  if (!result) return <Icon name={isRunning ? "circle-large-outline" : "circle-slash"} />;
  if (result.verdict === "done") return <Icon name="pass" class="verified" />;
  return result.failure ? <Icon name="error" class="failed" /> : <Icon name="circle-large-outline" />;
}

function RoundRow({ round, isRunning }: { round: Round; isRunning: boolean }): VNode {
  const { number, work, result } = round;
  const unfinished = isRunning ? "Running" : "Not finished";
  return (
    <Row lead={<RoundIcon round={round} isRunning={isRunning} />}>
      <div class="main">
        Round {number}: {work ? workText(work) : unfinished}
      </div>
      {result?.failure && (
        <div class="detail clamp">
          <Text>{result.failure.text}</Text>
        </div>
      )}
      {work && (
        <div class="detail">
          {[resultText(round), spentText(work.durationMs, work.usage)].filter(Boolean).join(" · ")}
          {work.log !== null && " · "}
          {work.log !== null && <Link action={{ name: "openAgentLog", argument: work.log }}>Output</Link>}
          {result?.failure?.hasPatch && " · "}
          {result?.failure?.hasPatch && <Link action={{ name: "openPatch", argument: result.failure.run }}>Patch</Link>}
        </div>
      )}
      {work?.restored?.copy && (
        <div class="detail">
          <BringBack round={number} />
        </div>
      )}
    </Row>
  );
}

/** The newest round comes first, so that it stays in sight. */
export function Rounds({ view }: { view: View }): VNode | null {
  const { loop, ended } = view.snapshot;
  if (!loop || ended) return null;
  const rounds = [...loop.earlierRounds, ...loop.rounds].toReversed();
  const running = loop.stopped === null ? loop.rounds.at(-1) : undefined;
  return (
    <Section title="Agent Rounds" count={rounds.filter(isCounted).length}>
      <List items={rounds} name={({ number }) => String(number)}>
        {(round) => <RoundRow round={round} isRunning={round === running} />}
      </List>
    </Section>
  );
}
