import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import {
  FIELD_LABELS,
  hasTwin,
  isSame,
  type EditableField,
  type Listed,
  type Values,
} from "../../../src/core/task/edit/change";
import { changeOnSaving, fateOf, type Fate } from "../../../src/core/task/edit/find-item";
import { Button, IconButton } from "../../controls/controls";
import { Field, Form } from "../../controls/form";
import { closeDraft, edit, follow, typeInto, type Draft } from "./drafts";

const DETAILS: Partial<Record<EditableField, { label: string; placeholder: string }>> = {
  criteria: { label: "Check", placeholder: "A command that proves it (optional)" },
  failedAttempts: { label: "Result", placeholder: "What came of it (optional)" },
};

const PLACEHOLDERS: Partial<Record<EditableField, string>> = {
  goal: "What is true when the task is done?",
  criteria: "What can be observed when this part is done?",
  failedAttempts: "What was tried?",
  maxAttempts: "Such as 3",
  allow: "Such as src/**",
  forbid: "Such as migrations/**",
};

const CODE: EditableField[] = ["verification", "allow", "forbid", "inputs", "testFiles", "junit"];

const CONFLICTS = {
  changed: "While you were typing, someone changed this to:",
  removed: "It was removed while you were typing. Keep Mine adds it back.",
  unclear: "The items with these words changed while you were typing. Keep Mine adds yours beside them.",
};

function Conflict({ fate }: { fate: Exclude<Fate, { is: "same" }> }): VNode {
  return (
    <div class="conflict" role="alert">
      {CONFLICTS[fate.is]}
      {fate.is === "changed" && (
        <blockquote>{[fate.theirs.text, fate.theirs.detail].filter(Boolean).join("\n")}</blockquote>
      )}
    </div>
  );
}

/** Edits one item in place. `items` are those of its field, as the file has them now. */
export function ItemForm({ draft, items }: { draft: Draft; items: Listed[] }): VNode {
  const { id, field, was } = draft;
  const [to, setTo] = useState(draft.to);
  const fate = fateOf(draft, items);
  const hasConflict = fate !== undefined && fate.is !== "same";
  const index = fate && "index" in fate ? fate.index : items.length;
  useLayoutEffect(() => {
    if (fate?.is === "same") follow(id, items);
  }, [JSON.stringify(items)]);
  const type = (part: Partial<Values>): void => {
    setTo({ ...to, ...part });
    typeInto(id, { ...to, ...part });
  };
  const save = async (): Promise<string | undefined> => {
    const typed = { text: to.text.trim(), detail: to.detail.trim() };
    if (!typed.text) return "Type something, or cancel.";
    const change = changeOnSaving(draft, items, typed);
    const { error } = isSame(typed, items[index]) ? {} : await edit({ name: "change", change });
    if (!error) closeDraft({ ...draft, index });
    return error;
  };
  const move = (by: number) => () =>
    void edit({ name: "change", change: { field, index, among: items, was, to: was, moveTo: index + by } });
  const isBox = field === "criteria" || field === "steps";
  // Once a box has passed its twin, nothing says which of the two is being edited.
  const canMove = isBox && fate?.is === "same" && items.length > 1 && !hasTwin(items, index);
  const detail = DETAILS[field];
  const cancel = (): void => closeDraft({ ...draft, index });
  return (
    <Form
      label={FIELD_LABELS[field]}
      submit={save}
      submitText={hasConflict ? "Keep Mine" : "Save"}
      // Enter may be on its way before the person has seen the conflict.
      submitsOnEnter={!hasConflict}
      cancel={cancel}
      buttons={
        <>
          <Button secondary action={cancel}>
            {hasConflict ? "Keep Theirs" : "Cancel"}
          </Button>
          {canMove && (
            <span class="movers">
              <IconButton icon="arrow-up" label="Move Up (Alt+Up)" action={move(-1)} repeats />
              <IconButton icon="arrow-down" label="Move Down (Alt+Down)" action={move(1)} repeats />
            </span>
          )}
        </>
      }
    >
      <Field
        id={`${id}-text`}
        label={FIELD_LABELS[field]}
        placeholder={PLACEHOLDERS[field]}
        isCode={CODE.includes(field)}
        value={to.text}
        onInput={(text) => type({ text })}
      />
      {detail && (
        <Field
          id={`${id}-detail`}
          {...detail}
          isCode={field === "criteria"}
          value={to.detail}
          onInput={(text) => type({ detail: text })}
        />
      )}
      {hasConflict && <Conflict fate={fate} />}
    </Form>
  );
}
