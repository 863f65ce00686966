import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { resolvedCriterion } from "../../src/core/common/text";
import { demandOf } from "../../src/core/task/kinds";
import { Button, IconButton, Link } from "../controls/controls";
import { Field, Form } from "../controls/form";
import { KindPicker } from "../controls/kind";
import { act, ask, keepTyped, typed } from "../host";
import type { TypedInPanel } from "../protocol";

type NewTaskDraft = NonNullable<TypedInPanel["newTask"]>;

/** GitHub allows no more. */
const LONGEST_ISSUE = 65_536;

/** The one form between an empty project and a running check. */
export function NewTask({ suggestions }: { suggestions: string[] }): VNode {
  const [usual = ""] = suggestions;
  const [draft, setDraft] = useState<NewTaskDraft>(
    typed().newTask ?? { goal: "", description: "", criteria: [{ text: "", check: usual }] },
  );
  const update = (change: Partial<NewTaskDraft>): void => {
    const newTask = { ...(typed().newTask ?? draft), ...change };
    keepTyped({ newTask });
    setDraft(newTask);
  };
  const { criteria, kind = "fix" } = draft;
  const setCriterion = (index: number, change: Partial<NewTaskDraft["criteria"][number]>): void =>
    update({ criteria: criteria.map((criterion, at) => (at === index ? { ...criterion, ...change } : criterion)) });

  const onPaste = (event: ClipboardEvent): void => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (draft.goal.trim() || !text.trim().includes("\n") || text.length > LONGEST_ISSUE) return;
    event.preventDefault();
    void ask({ name: "readIssue", text }).then(({ issue }) => {
      if (!issue?.goal) return update({ goal: text });
      const fromIssue = { goal: issue.goal, description: issue.description ?? "" };
      const worded = criteria.filter((criterion) => criterion.text.trim());
      if (issue.criteria.length > 0) {
        // One command for all would prove any of them. So it becomes the whole task's check, and the person assigns it.
        const pasted = issue.criteria.map(({ text }) => ({ text, check: "" }));
        const [forAll, ...others] = criteria.filter(({ text, check }) => check.trim() && !text.trim());
        return update({
          ...fromIssue,
          criteria: [...worded, ...pasted, ...others],
          command: forAll?.check ?? draft.command,
        });
      }
      const hasOwnRows = worded.length > 0 || criteria.length > 1;
      const rows = hasOwnRows ? criteria : criteria.map((row) => ({ ...row, text: resolvedCriterion(issue.goal) }));
      update({ ...fromIssue, criteria: rows });
    });
  };
  const create = async (): Promise<string | undefined> => {
    const { error } = await ask({ name: "create", ...draft });
    if (!error) keepTyped({ newTask: undefined });
    return error;
  };
  // Escape only closes the form. What was typed is there again next time.
  const close = (): void => act({ name: "leaveScreen" });
  const discard = (): void => {
    keepTyped({ newTask: undefined });
    close();
  };
  const add = (): void => {
    update({ criteria: [...criteria, { text: "", check: "" }] });
    requestAnimationFrame(() => document.getElementById(`criterion-${criteria.length}`)?.focus());
  };
  return (
    <div class="screen" data-first>
      <h1>New Task</h1>
      <Form
        label="New task"
        submit={create}
        submitText="Create Task"
        submitsOnEnter
        cancel={close}
        buttons={
          <Button secondary action={discard}>
            Cancel
          </Button>
        }
      >
        <Field
          id="goal"
          label="Goal"
          placeholder="What is true when the task is done? Or paste an issue."
          value={draft.goal}
          onInput={(goal) => update({ goal })}
          onPaste={onPaste}
        />
        {draft.description && (
          <Field
            id="description"
            label="Text of the issue"
            value={draft.description}
            onInput={(description) => update({ description })}
          />
        )}
        <div class="field">
          <label for="kind">Kind</label>
          <KindPicker kind={kind} onPick={(picked) => update({ kind: picked })} />
          <p class="detail">{demandOf(kind)}</p>
        </div>
        {criteria.map(({ text, check }, index) => (
          <div class="criterion" role="group" aria-label={`Criterion ${index + 1}`}>
            <Field
              id={`criterion-${index}`}
              label={criteria.length > 1 ? `Criterion ${index + 1}` : "Criterion"}
              placeholder={index === 0 || check.trim() ? "The same as the goal" : "What can be observed?"}
              value={text}
              onInput={(text) => setCriterion(index, { text })}
            />
            <Field
              id={`check-${index}`}
              label="Check"
              placeholder="A command that proves it (optional)"
              isCode
              value={check}
              onInput={(check) => setCriterion(index, { check })}
            />
            {!check && suggestions.length > 0 && (
              <p class="detail links">
                {suggestions.slice(0, 3).map((command) => (
                  <Link action={() => setCriterion(index, { check: command })}>Use {command}</Link>
                ))}
              </p>
            )}
            {criteria.length > 1 && (
              <IconButton
                icon="trash"
                label={`Remove Criterion ${index + 1}`}
                action={() => update({ criteria: criteria.toSpliced(index, 1) })}
              />
            )}
          </div>
        ))}
        <p class="detail">
          <Link action={add}>Add a criterion</Link>
        </p>
        {draft.command !== undefined && (
          <Field
            id="command"
            label="Check for the whole task"
            placeholder="A command that has to pass (optional)"
            isCode
            value={draft.command}
            onInput={(command) => update({ command })}
          />
        )}
      </Form>
    </div>
  );
}
