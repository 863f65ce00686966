import type { VNode } from "preact";
import { count, sentence } from "../../src/core/common/text";
import type { LineComment } from "../../src/core/history/events";
import type { Snapshot } from "../../src/core/verdict/snapshot";
import { commentState, whatChanged } from "../../src/core/verdict/wording";
import { Button, Icon, Link } from "../controls/controls";
import { Field, Form } from "../controls/form";
import { List, Row, Section, When } from "../controls/layout";
import { Text } from "../controls/text";
import { redraw } from "../draw";
import { ask, keepTyped, typed } from "../host";
import { ownerOf } from "../task/editing/drafts";
import type { View } from "../task/view";
import { forgetObservations, observationsOf } from "./seen";

/** The reason for sending a task back, while one is being typed. */
export const reasonFor = (snapshot: Snapshot): string | undefined => typed().reasons?.[ownerOf(snapshot)];

function typeReason(snapshot: Snapshot, text: string | undefined): void {
  keepTyped({ reasons: { ...typed().reasons, [ownerOf(snapshot)]: text } });
  redraw("#why");
}

export const startSendingBack = (snapshot: Snapshot): void => typeReason(snapshot, reasonFor(snapshot) ?? "");

/** It stays on show outside the review too, since a reload or a change to the task ends that. */
export function SendBack({ view: { snapshot, comments }, why }: { view: View; why: string }): VNode {
  const observations = observationsOf(snapshot);
  const close = (): void => typeReason(snapshot, undefined);
  const sendBack = async (): Promise<string | undefined> => {
    const { error } = await ask({ name: "sendBack", why, observations });
    if (error) return error;
    forgetObservations(snapshot);
    close();
    return undefined;
  };
  const along = [
    comments.length > 0 && count(comments.length, "comment"),
    observations.length > 0 && count(observations.length, "note"),
  ].filter(Boolean);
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
          placeholder={along.length > 0 ? "Optional" : "The agent reads this first."}
          value={why}
          onInput={(text) => typeReason(snapshot, text)}
        />
        {along.length > 0 && <p class="detail">It is sent with your {along.join(" and ")}.</p>}
      </Form>
    </footer>
  );
}

function CommentRow({ comment, state }: { comment: LineComment; state: string }): VNode {
  const { file, line, text } = comment;
  return (
    <Row
      lead={<Icon name="comment" />}
      opens={{ action: { name: "openComment", argument: { file, line } }, label: "Open Comment", icon: "diff" }}
    >
      <div class="main text">{text}</div>
      <div class="detail">
        {file}:{line} · {sentence(state)}
      </div>
    </Row>
  );
}

/** The comments on the diff: those that were sent, with what became of their lines, and the drafts. */
export function Comments({ view: { snapshot, comments }, folded }: { view: View; folded?: boolean }): VNode {
  const sent = snapshot.ended ? [] : (snapshot.sentBack?.comments ?? []);
  const rows = [
    ...sent.map((comment) => ({ comment, state: commentState(comment) })),
    ...comments.map((comment) => ({ comment, state: "not sent yet" })),
  ];
  return (
    <Section title="Your Comments" count={rows.length} folded={folded}>
      <List items={rows} name={({ comment }) => comment.text}>
        {(row) => <CommentRow {...row} />}
      </List>
    </Section>
  );
}

export function SentBack({ view }: { view: View }): VNode | null {
  const { sentBack, ended } = view.snapshot;
  if (!sentBack || ended) return null;
  return (
    <div class="hint sent-back">
      <Icon name="reply" />
      <div>
        You sent this back at <When at={sentBack.at} />.{" "}
        {!view.readOnly && <Link action={() => void ask({ name: "withdraw" })}>Withdraw</Link>}
        {sentBack.why && (
          <blockquote>
            <Text>{sentBack.why}</Text>
          </blockquote>
        )}
        {!sentBack.isOpen && <p>{sentence(whatChanged(sentBack.changed))}.</p>}
      </div>
    </div>
  );
}
