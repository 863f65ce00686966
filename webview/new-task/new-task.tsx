import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { resolvedCriterion } from "../../src/core/common/text";
import { demandOf } from "../../src/core/task/kinds";
import { USUAL_ATTEMPT_LIMIT } from "../../src/core/verdict/wording";
import { Button, IconButton, Link } from "../controls/controls";
import { Field, Form } from "../controls/form";
import { KindPicker } from "../controls/kind";
import { Text } from "../controls/text";
import { act, ask, keepTyped, typed } from "../host";
import type { TypedInPanel } from "../protocol";

type NewTaskDraft = NonNullable<TypedInPanel["newTask"]>;

/** GitHub allows no more. */
const LONGEST_ISSUE = 65_536;

const PAUSE_MS = 200;

/** What an approval would warn of. It is asked for again once the typing of a check pauses. */
function useWarnings(draft: NewTaskDraft): string[] {
  const [warnings, setWarnings] = useState<string[]>([]);
  useEffect(() => {
    const look = (): void =>
      void ask({ name: "warnOfForm", ...draft }).then((answer) => setWarnings(answer.warnings ?? []));
    const timer = setTimeout(look, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [JSON.stringify(draft.criteria.map(({ check }) => check))]);
  return warnings;
}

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
  const { criteria, kind = null } = draft;
  const hasChecks = criteria.some(({ check }) => check.trim());
  const warnings = useWarnings(draft);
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
        // They share the check, and each then needs a test of its own.
        const [forAll, ...others] = criteria.filter(({ text, check }) => check.trim() && !text.trim());
        const pasted = issue.criteria.map(({ text }) => ({ text, check: forAll?.check ?? "" }));
        return update({ ...fromIssue, criteria: [...worded, ...pasted, ...others] });
      }
      const hasOwnRows = worded.length > 0 || criteria.length > 1;
      const rows = hasOwnRows ? criteria : criteria.map((row) => ({ ...row, text: resolvedCriterion(issue.goal) }));
      update({ ...fromIssue, criteria: rows });
    });
  };
  const create = async (): Promise<string | undefined> => {
    const { error } = await ask({ name: "create", ...draft, warnings });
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
  const toRowAfter = (index: number) => (): void => {
    if (index + 1 < criteria.length) document.getElementById(`criterion-${index + 1}`)?.focus();
    else add();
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
              onEnter={toRowAfter(index)}
            />
            <Field
              id={`check-${index}`}
              label="Check"
              placeholder="A command that proves it (optional)"
              isCode
              value={check}
              onInput={(check) => setCriterion(index, { check })}
              onEnter={toRowAfter(index)}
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
        {warnings.map((warning) => (
          <p class="conflict" role="status">
            <Text>{warning}</Text>
          </p>
        ))}
        {hasChecks && (
          <p class="detail">
            Creating the task runs its checks. An agent stops to ask you after {USUAL_ATTEMPT_LIMIT} failed attempts.
          </p>
        )}
      </Form>
    </div>
  );
}
