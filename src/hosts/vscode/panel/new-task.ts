import fs from "node:fs";
import path from "node:path";
import type { NewTaskForm as Form, Request, Screen } from "../../../../webview/protocol";
import {
  checksOf,
  commandsOf,
  criteriaOfRows,
  definitionDigest,
  newTaskText,
  recentPlans,
  slugOf,
  TASK_FILE,
  TaskError,
  taskFromFile,
  TaskService,
  testCommandsIn,
  visible,
  wholeCriterion,
  type NewTask,
  type Proposal,
} from "../../../core";
import type { Session } from "../session/session";
import { showApproval } from "./approval";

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
  const linesOf = (text = ""): string[] => text.split("\n").flatMap((line) => line.trim() || []);
  return {
    ...form.plan,
    goal,
    description,
    kind: form.kind,
    constraints: linesOf(form.constraints),
    criteria: criteriaOfRows(goal, form.criteria),
    verification: linesOf(form.verification),
  };
}

/** What an issue or a plan puts into the form. An issue's criteria get their check from the form. */
export function formOf(task: NewTask, folder: string): Form {
  const { title, goal, description, kind, plan, steps, criteria = [], constraints = [] } = task;
  const rows = criteria.map((row) => ({ ...row, check: row.check ?? "" }));
  const form = { goal, description: description ?? "", criteria: rows };
  if (!steps) return rows.length > 0 ? form : { ...form, criteria: [{ text: wholeCriterion(task), check: "" }] };
  const { commands, ofGoal } = checksOf(task, testCommandsIn(folder)[0]);
  return {
    ...form,
    kind,
    criteria: rows.length > 0 ? rows : [{ text: "", check: ofGoal ?? "" }],
    constraints: constraints.join("\n"),
    verification: commands.filter((command) => rows.length > 0 || command !== ofGoal).join("\n"),
    plan: { title: title ?? goal, plan, steps },
  };
}

/** The form's screen, filled from `file` if one is given. */
export async function formFor(folder: string, file?: string): Promise<Screen> {
  const filled = file && formOf(await taskFromFile(file, folder, path.basename(file)), folder);
  const plans = await recentPlans(folder);
  return { name: "form", folder, suggestions: testCommandsIn(folder), plans, ...(filled && { filled }) };
}

export function folderOfForm({ state: { screen } }: Session): string {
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

/** Writes the form's task. A person has just written it, so its checks are approved and run, unless more are to come. */
export async function createTask(session: Session, form: Extract<Request, { name: "create" }>): Promise<void> {
  const { catalog } = session;
  const task = taskOf(form);
  if (!task.goal) throw new TaskError("Say what is true when the task is done.");
  const typed = await proposalFor(session, task);
  const service = catalog.service(await placeForTask(session, folderOfForm(session), task.goal));
  await service.lifecycle.create(task);
  const isToRun = !form.needsChecks && session.window.isTrusted() && commandsOf(typed.definition).length > 0;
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
  else if (form.needsChecks) void session.window.execute("taskState.addChecks");
}
