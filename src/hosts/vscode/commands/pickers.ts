import * as vscode from "vscode";
import {
  findTarget,
  showsTick,
  stateLabel,
  targetAt,
  type BoxField,
  type Snapshot,
  type Target,
  type TaskService,
} from "../../../core";
import type { Session } from "../session/session";
import { asLabel, pickOrType } from "../ui";

export function targetOf(snapshot: Snapshot, field: BoxField, index: number): Target {
  return targetAt(field, snapshot.task[field], index, snapshot.revision);
}

export function criterionItems(snapshot: Snapshot) {
  return snapshot.criteria.map((criterion, index) => ({
    label: `$(${showsTick(criterion) ? "pass-filled" : "circle-large-outline"}) ${index + 1}. ${asLabel(criterion.text)}`,
    description: snapshot.checklist ? undefined : stateLabel(criterion),
    detail: criterion.check ? asLabel(criterion.check.command) : undefined,
    target: targetOf(snapshot, "criteria", index),
  }));
}

/** Offers commands to a task that has none. Resolves to whether one was attached. */
export async function attachCommand(session: Session, service: TaskService, snapshot: Snapshot): Promise<boolean> {
  const typed = session.typed.box(service.file, "check");
  const suggestions = service.checks.suggestions().map(({ command, from }) => ({
    label: asLabel(command),
    description: from === "project" ? "this project's tests" : "mentioned in the task file",
    value: command,
  }));
  const placeholder = "Choose or type a command that exits 0 when the work is right";
  const command = await pickOrType("This task has no check yet", placeholder, suggestions, { typed });
  if (!command) return false;
  const options = {
    title: asLabel(`Which criteria does ${command} prove?`),
    placeHolder: "Choose none to run it for the task as a whole",
    canPickMany: true,
    ignoreFocusOut: true,
  } as const;
  const items = criterionItems(snapshot);
  const proven = items.length > 0 ? await vscode.window.showQuickPick(items, options) : [];
  if (!proven) return false;
  if (proven.length === 0)
    await service.editing.change({ field: "verification", index: 0, was: null, to: { text: command, detail: "" } });
  else
    await service.editing.apply("Check added", (task) =>
      proven.map(({ target }) => ({ kind: "setCheck", field: "criteria", index: findTarget(task, target), command })),
    );
  typed.keep(undefined);
  return true;
}
