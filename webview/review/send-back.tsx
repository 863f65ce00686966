import type { VNode } from "preact";
import type { Snapshot } from "../../src/core/verdict/snapshot";
import { Button } from "../controls/controls";
import { Field, Form } from "../controls/form";
import { ask, keepTyped, typed } from "../host";
import { redraw } from "../redraw";
import { ownerOf } from "../task/drafts";

/** The reason for sending a task back, while one is being typed. */
export const reasonFor = (snapshot: Snapshot): string | undefined => typed().reasons?.[ownerOf(snapshot)];

export function typeReason(snapshot: Snapshot, text: string | undefined): void {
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
