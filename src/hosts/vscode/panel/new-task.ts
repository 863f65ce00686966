import fs from "node:fs";
import path from "node:path";
import type { Request } from "../../../../webview/protocol";
import {
  commandsOf,
  criteriaOfRows,
  definitionDigest,
  newTaskText,
  slugOf,
  TASK_FILE,
  TaskError,
  TaskService,
  visible,
  type NewTask,
  type Proposal,
} from "../../../core";
import type { Session } from "../session/session";
import { showApproval } from "./approval";

type Form = Omit<Extract<Request, { name: "warnOfForm" }>, "name">;

/** The usual file if it is free or its task has ended, and no other branch has it. Else a new file beside it. */
export async function placeForTask(session: Session, folder: string, goal: string): Promise<string> {
  const isTaken = (name: string): boolean => {
    const same = fs.readdirSync(folder).find((other) => other.toLowerCase() === name.toLowerCase());
    return same !== undefined && (same !== name || fs.statSync(path.join(folder, same)).size > 0);
  };
  const usual = session.catalog.service(path.join(folder, TASK_FILE));
  // Here a task may be started beside an open one.
  const own = await usual.lifecycle.fileForBranch(goal, () => false);
  if (own) return own;
  if (usual.lifecycle.archiveIfEnded()) return usual.file;
  let name = TASK_FILE;
  for (let number = 1; isTaken(name); number++) name = `${slugOf(goal)}${number > 1 ? `-${number}` : ""}.task.md`;
  return path.join(folder, name);
}

function taskOf(form: Form): NewTask {
  const goal = form.goal.trim().replace(/\n\s*\n/g, "\n");
  const description = form.description.trim() || undefined;
  return { goal, description, criteria: criteriaOfRows(goal, form.criteria), kind: form.kind };
}

function folderOfForm({ state: { screen } }: Session): string {
  if (screen?.name !== "form") throw new TaskError("The form is no longer open.");
  return screen.folder;
}

/** What approving the form's task would say. Nothing is written. */
function proposalFor(session: Session, task: NewTask): Promise<Proposal> {
  const text = newTaskText("new-task", task);
  return new TaskService(path.join(folderOfForm(session), ".new.task.md"), {
    unsaved: () => ({ text, replace: () => Promise.resolve(false) }),
    trusted: () => session.window.isTrusted(),
  }).approvals.proposal();
}

/** A form has no lines. */
const warningsOf = ({ warnings }: Proposal): string[] => warnings.map((text) => text.replace(/^Line \d+: /, ""));

export const warningsOfForm = async (session: Session, form: Form): Promise<string[]> =>
  warningsOf(await proposalFor(session, taskOf({ ...form, goal: form.goal.trim() || "A goal" })));

/** Whether the person has seen all that an approval would show. A pasted command may hold characters that no field shows. */
function wasShown(written: Proposal, typed: Proposal, warnings: string[]): boolean {
  const lines = commandsOf(written.definition).flatMap((command) => command.split("\n"));
  return (
    definitionDigest(written.definition) === definitionDigest(typed.definition) &&
    lines.every((line) => visible(line) === line) &&
    warningsOf(written).every((warning) => warnings.includes(warning))
  );
}

/** Writes the form's task. A person has just written it, so its checks are approved and run. */
export async function createTask(session: Session, form: Form & { warnings: string[] }): Promise<void> {
  const { catalog } = session;
  const task = taskOf(form);
  if (!task.goal) throw new TaskError("Say what is true when the task is done.");
  const typed = await proposalFor(session, task);
  const service = catalog.service(await placeForTask(session, folderOfForm(session), task.goal));
  await service.lifecycle.create(task);
  const isToRun = session.window.isTrusted() && commandsOf(typed.definition).length > 0;
  const written = isToRun ? await service.approvals.proposal() : undefined;
  const isApproved = written !== undefined && wasShown(written, typed, form.warnings);
  if (isApproved) await service.approvals.approve(written);
  await catalog.search();
  session.pastTask = undefined;
  session.shownWorktree = undefined;
  if (catalog.list().length > 1) await catalog.use(service.file);
  await session.refresh();
  session.update({ screen: null });
  if (isApproved) void session.window.execute("taskState.runAll");
  else if (isToRun) await showApproval(session);
}
