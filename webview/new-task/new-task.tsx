import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { demandOf } from "../../src/core/task/kinds";
import { USUAL_ATTEMPT_LIMIT } from "../../src/core/verdict/wording";
import { Button, IconButton, Link } from "../controls/controls";
import { Field, Form } from "../controls/form";
import { KindPicker } from "../controls/kind";
import { Hint } from "../controls/layout";
import { Text } from "../controls/text";
import { act, ask, keepTyped, typed } from "../host";
import type { FormScreen, NewTaskForm } from "../protocol";
import { Plans, PlanSteps } from "./plans";

/** GitHub allows no more. */
const LONGEST_ISSUE = 65_536;

const PAUSE_MS = 200;

/** What an approval would warn of. It is asked for again once the typing of a check pauses. */
function useWarnings(draft: NewTaskForm): string[] {
  const [warnings, setWarnings] = useState<string[]>([]);
  useEffect(() => {
    const look = (): void =>
      void ask({ name: "warnOfForm", ...draft }).then((answer) => setWarnings(answer.warnings ?? []));
    const timer = setTimeout(look, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [JSON.stringify([draft.verification, draft.criteria.map(({ check }) => check)])]);
  return warnings;
}

/** The form with an issue or a plan in it. Criteria that were typed stay. */
function joined({ criteria }: NewTaskForm, filled: NewTaskForm): NewTaskForm {
  const worded = criteria.filter(({ text }) => text.trim());
  if (filled.plan) return { ...filled, criteria: [...filled.criteria, ...worded] };
  // An issue's criteria share the form's check, and each then needs a test of its own.
  const [forAll, ...others] = criteria.filter(({ text, check }) => check.trim() && !text.trim());
  const pasted = filled.criteria.map(({ text }) => ({ text, check: forAll?.check ?? "" }));
  return { ...filled, criteria: [...worded, ...pasted, ...others] };
}

/** The one form between an empty project and a running check. */
export function NewTask({ screen }: { screen: FormScreen }): VNode {
  const { filled, plans } = screen;
  const [usual = ""] = screen.suggestions;
  const [draft, setDraft] = useState<NewTaskForm>(
    typed().newTask ?? { goal: "", description: "", criteria: [{ text: "", check: usual }] },
  );
  const update = (change: Partial<NewTaskForm>): void => {
    const newTask = { ...(typed().newTask ?? draft), ...change };
    keepTyped({ newTask });
    setDraft(newTask);
  };
  const { criteria, kind = null } = draft;
  const otherChecks = (draft.verification ?? "").split("\n").filter((line) => line.trim());
  const suggestions = [...new Set([...otherChecks, ...screen.suggestions])];
  const hasChecks = otherChecks.length > 0 || criteria.some(({ check }) => check.trim());
  const lacksChecks = criteria.some(({ text, check }) => text.trim() && !check.trim());
  // What was typed is never replaced unasked.
  const [takenUp, setTakenUp] = useState<string>();
  const [handOverError, setHandOverError] = useState<string>();
  const offer = filled && JSON.stringify(filled);
  const takeUp = (form: NewTaskForm): void => {
    setTakenUp(offer);
    keepTyped({ newTask: form });
    setDraft(form);
  };
  useEffect(() => {
    // A form that is still as the last plan filled it holds nothing typed.
    if (filled && JSON.stringify(draft) === takenUp) takeUp(filled);
    else if (filled && !draft.goal.trim()) takeUp(joined(draft, filled));
  }, [offer]);
  const isOffered = filled && takenUp !== offer && draft.goal.trim() && filled.plan?.title !== draft.plan?.title;
  const warnings = useWarnings(draft);
  const setCriterion = (index: number, change: Partial<NewTaskForm["criteria"][number]>): void =>
    update({ criteria: criteria.map((criterion, at) => (at === index ? { ...criterion, ...change } : criterion)) });

  const onPaste = (event: ClipboardEvent): void => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (draft.goal.trim() || !text.trim().includes("\n") || text.length > LONGEST_ISSUE) return;
    event.preventDefault();
    void ask({ name: "readIssue", text }).then(({ filled }) =>
      update(filled?.goal ? joined(draft, filled) : { goal: text }),
    );
  };
  const create = async (needsChecks = false): Promise<string | undefined> => {
    const { error } = await ask({ name: "create", ...draft, warnings, needsChecks });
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
      {isOffered && (
        <Hint icon="notebook">
          This form is not empty.{" "}
          <Link action={() => takeUp(filled)}>Replace it with "{filled.plan?.title ?? filled.goal}"</Link>
        </Hint>
      )}
      {draft.plan && (
        <Hint icon="notebook">
          <Text>{`From the plan "${draft.plan.title}"`}</Text> <Link action={{ name: "startFromPlan" }}>Change...</Link>
        </Hint>
      )}
      <Form
        label="New task"
        submit={() => create()}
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
          placeholder="What is true when the task is done? Or paste an issue or a plan."
          value={draft.goal}
          onInput={(goal) => update({ goal })}
          onPaste={onPaste}
        />
        {draft.description && (
          <Field
            id="description"
            label={draft.plan ? "Text of the plan" : "Text of the issue"}
            value={draft.description}
            onInput={(description) => update({ description })}
          />
        )}
        <div class="field">
          <label for="kind">Kind</label>
          <KindPicker kind={kind} onPick={(picked) => update({ kind: picked })} />
          <p class="detail">{demandOf(kind)}</p>
        </div>
        {criteria.map(({ text, check, guard }, index) => (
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
              onInput={(check) => setCriterion(index, { check, guard: false })}
              onEnter={toRowAfter(index)}
            />
            {check && guard && <p class="detail">It only has to go on passing.</p>}
            {!check && suggestions.length > 0 && (
              <p class={`detail links ${criteria.length > 3 ? "on-focus" : ""}`}>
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
        <p class="detail links">
          <Link action={add}>Add a criterion</Link>
          {lacksChecks && (
            <Link action={() => void create(true).then(setHandOverError)}>Have an agent add the missing checks</Link>
          )}
        </p>
        {handOverError && (
          <p class="form-error" role="alert">
            {handOverError}
          </p>
        )}
        {draft.verification !== undefined && (
          <Field
            id="verification"
            label="Other checks"
            placeholder="One command on each line"
            isCode
            value={draft.verification}
            onInput={(verification) => update({ verification })}
            isList
          />
        )}
        {draft.constraints !== undefined && (
          <Field
            id="constraints"
            label="Constraints"
            placeholder="One on each line"
            value={draft.constraints}
            onInput={(constraints) => update({ constraints })}
            isList
          />
        )}
        {draft.plan && <PlanSteps steps={draft.plan.steps} />}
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
      {!draft.goal.trim() && <Plans plans={plans} />}
    </div>
  );
}
