import * as vscode from "vscode";
import {
  findTarget,
  showsTick,
  stateLabel,
  targetAt,
  TaskError,
  withId,
  type Box,
  type BoxField,
  type JudgedCriterion,
  type Snapshot,
  type Target,
  type TaskService,
} from "../../../core";
import type { Session } from "../session/session";
import type { TypedInBox } from "../session/typed";
import { asLabel, pickOrType } from "../ui";

export function targetOf(snapshot: Snapshot, field: BoxField, index: number): Target {
  return targetAt(field, snapshot.task[field], index, snapshot.revision);
}

export function criterionItems(snapshot: Snapshot, fits: (criterion: JudgedCriterion) => unknown = () => true) {
  return snapshot.criteria.filter(fits).map(({ number, text, checked, check, ...result }) => ({
    label: `$(${checked ? "pass-filled" : "circle-large-outline"}) ${number}. ${asLabel(text)}`,
    description: snapshot.checklist ? undefined : stateLabel(result),
    detail: check ? asLabel(check.command) : undefined,
    target: targetOf(snapshot, "criteria", number - 1),
  }));
}

export async function pickCriterion(
  snapshot: Snapshot,
  title: string,
  fits?: (criterion: JudgedCriterion) => unknown,
): Promise<Target | undefined> {
  return (
    await vscode.window.showQuickPick(criterionItems(snapshot, fits), { title, placeHolder: "Choose a criterion" })
  )?.target;
}

/** Asks for one of the criteria and steps that still need work. */
export async function pickOpenItem(snapshot: Snapshot, title: string): Promise<Target | undefined> {
  const itemOf = (box: Box, field: BoxField, index: number, state?: string) => ({
    label: `${index + 1}. ${asLabel(withId(box))}`,
    description: asLabel([state, box.group].filter(Boolean).join(", ")),
    target: targetOf(snapshot, field, index),
  });
  const criteria = snapshot.criteria.flatMap((criterion, index) => {
    const isOpen = criterion.check ? !criterion.isProven : !showsTick(criterion);
    return isOpen ? itemOf(criterion, "criteria", index, snapshot.checklist ? undefined : stateLabel(criterion)) : [];
  });
  const steps = snapshot.task.steps.flatMap((step, index) => (step.checked ? [] : itemOf(step, "steps", index)));
  if (criteria.length + steps.length === 0) throw new TaskError("No criterion or step is open.");
  const heading = (label: string) => ({ label, kind: vscode.QuickPickItemKind.Separator, target: undefined });
  const items = [heading("Criteria"), ...criteria, heading("Steps"), ...steps];
  const options = { title, placeHolder: "Choose a criterion or a step", matchOnDescription: true };
  return (await vscode.window.showQuickPick(items, options))?.target;
}

/** Resolves to "" if the user chooses `none`. */
export function pickCommand(
  service: TaskService,
  title: string,
  options: { none?: string; value?: string; typed: TypedInBox },
): Promise<string | undefined> {
  const suggestions = service.checks.suggestions().map(({ command, from }) => ({
    label: asLabel(command),
    description: from === "project" ? "this project's tests" : "mentioned in the task file",
    value: command,
  }));
  const none = options.none ? [{ label: `$(circle-slash) ${options.none}`, value: "", alwaysShow: true }] : [];
  return pickOrType(title, "Choose or type a command that exits 0 when the work is right", [...suggestions, ...none], {
    value: options.value,
    typed: options.typed,
  });
}

/** Asks which of the criteria without a check a command proves, and gives it to them. Undefined if the user cancels. */
export async function assignCheck(
  service: TaskService,
  snapshot: Snapshot,
  command: string,
): Promise<number | undefined> {
  const items = criterionItems(snapshot, ({ check }) => !check);
  const options = {
    title: asLabel(`Which criteria does ${command} prove?`),
    placeHolder: "Choose none to run it for the task as a whole",
    canPickMany: true,
    ignoreFocusOut: true,
  } as const;
  const proven = items.length > 0 ? await vscode.window.showQuickPick(items, options) : [];
  if (proven)
    await service.editing.apply("Check added", (task) =>
      proven.map(({ target }) => ({ kind: "setCheck", field: "criteria", index: findTarget(task, target), command })),
    );
  return proven?.length;
}

/** Offers commands to a task that has none. Resolves to whether one was attached. */
export async function attachCommand(session: Session, service: TaskService, snapshot: Snapshot): Promise<boolean> {
  const typed = session.typed.box(service.file, "check");
  const command = await pickCommand(service, "This task has no check yet", { typed });
  const assigned = command ? await assignCheck(service, snapshot, command) : undefined;
  if (command && assigned === 0)
    await service.editing.change({ field: "verification", index: 0, was: null, to: { text: command, detail: "" } });
  if (assigned !== undefined) typed.keep(undefined);
  return assigned !== undefined;
}
