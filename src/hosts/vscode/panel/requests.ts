import fs from "node:fs";
import path from "node:path";
import type { Answer, Request } from "../../../../webview/protocol";
import {
  criteriaOfRows,
  findTarget,
  messageOf,
  slugOf,
  TASK_FILE,
  TaskError,
  taskFromIssue,
  taskKeyOf,
  type Snapshot,
  type Target,
  type TaskService,
} from "../../../core";
import type { Session } from "../session/session";

type RequestOnTask = Exclude<Request, { name: "readIssue" | "create" }>;

export const tickAsPerson = ({ editing, decisions }: TaskService, target: Target, checked: boolean): Promise<void> =>
  editing.trackTick(target, checked, () => decisions.tick(target, checked));

/** Finishes the task if it is still what the review showed. `shownClaims` are the keys of the criteria to confirm. */
export async function finishReviewed(
  { window }: Session,
  service: TaskService,
  workKey: string,
  shownClaims: string[],
): Promise<void> {
  await window.saveProject(service);
  const { claims } = await service.ending.toSign();
  const shown = claims.filter(({ key }) => shownClaims.includes(key));
  window.tellOfCopy("The task is finished.", await service.ending.finish(shown, workKey));
}

export const sendBack = ({ editing, decisions }: TaskService, why: string): Promise<void> =>
  editing.trackDecision("Sent back", () => decisions.sendBack(why));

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

/** Writes the task of the panel's form. If it has a check, the one approval and the first run follow. */
async function createTask(session: Session, form: Extract<Request, { name: "create" }>): Promise<void> {
  const { catalog } = session;
  const folder = session.state.form?.folder;
  const goal = form.goal.trim().replace(/\n\s*\n/g, "\n");
  if (!folder || !goal) throw new TaskError("Say what is true when the task is done.");
  const criteria = criteriaOfRows(goal, form.criteria);
  const whole = form.command?.trim() || undefined;
  const command = criteria.some(({ check }) => check === whole) ? undefined : whole;
  const file = await placeForTask(session, folder, goal);
  const service = catalog.service(file);
  await service.lifecycle.create({
    goal,
    description: form.description.trim() || undefined,
    criteria,
    command,
    kind: form.kind ?? "fix",
  });
  await catalog.search();
  session.pastTask = undefined;
  session.shownWorktree = undefined;
  if (catalog.list().length > 1) await catalog.use(file);
  await session.refresh();
  session.update({ form: null });
  if (session.state.trusted && (command || criteria.some(({ check }) => check)))
    void session.window.execute("taskState.runAll");
}

/** Marking the last criterion that has to fail first takes all proof away, so that is not done on one click. */
async function mayBecomeGuard({ window }: Session, { criteria }: Snapshot, index: number): Promise<boolean> {
  if (criteria.some(({ check }, other) => other !== index && check && !check.guard)) return true;
  const detail =
    "No check would then have to fail without the change, so any change at all would do. If no behaviour is meant to change, give the task another kind instead.";
  const question = "Let this criterion pass before the change too?";
  return Boolean(await window.warn(question, ["Let It Pass"], detail));
}

/** What is in the way stays there, unless the person chooses to pass it. */
async function takeBack(
  session: Session,
  shownTask: string,
  { editing }: TaskService,
  direction: "undo" | "redo",
): Promise<void> {
  const refused = await editing[direction]();
  if (!refused) return;
  const { why, skip } = refused;
  const offer = direction === "undo" ? "Undo the One Before" : "Redo the Next One";
  void session.window.warn(why, skip ? [offer] : []).then(async (choice) => {
    if (choice && skip?.()) await answer(session, shownTask, { name: direction });
  });
}

async function actOnTask(session: Session, shownTask: string, request: RequestOnTask): Promise<void> {
  // A click goes straight to the file. The service checks it against a fresh read.
  const { service, state } = session;
  if (!service || !state.snapshot || taskKeyOf(state.snapshot) !== shownTask)
    throw new TaskError("Another task is on show by now. Nothing was written.");
  switch (request.name) {
    case "tick":
      await tickAsPerson(service, request.target, request.checked);
      break;
    case "change":
      await service.editing.change(request.change);
      break;
    case "makeGuard":
      if (!(await mayBecomeGuard(session, state.snapshot, request.target.index))) break;
      await service.editing.apply("Criterion changed", (task) => [
        { kind: "setGuard", field: "criteria", index: findTarget(task, request.target), guard: true },
      ]);
      break;
    case "setKind":
      await service.editing.apply("Kind changed", () => [{ kind: "setText", field: "kind", text: request.kind }]);
      break;
    case "placeHeading":
      await service.editing.placeHeading(request);
      break;
    case "dismissAttempt":
      await service.editing.dismissAttempt(request.change, request.run);
      break;
    case "undo":
    case "redo":
      await takeBack(session, shownTask, service, request.name);
      break;
    case "withdraw":
      await service.editing.trackDecision("Sending back withdrawn", () => service.decisions.withdrawSendBack());
      break;
    case "sendBack":
      await sendBack(service, request.why);
      session.update({ review: null });
      break;
    case "finish":
      await finishReviewed(session, service, request.workKey, request.claims);
      break;
  }
}

async function carryOut(session: Session, shownTask: string, request: Request): Promise<Answer> {
  if (request.name === "readIssue") return { issue: taskFromIssue(request.text) };
  if (request.name === "create") await createTask(session, request);
  else await actOnTask(session, shownTask, request);
  return {};
}

/** Requests that come from a form, which shows their error in place. */
const hasForm = (request: Request): boolean =>
  request.name === "change"
    ? request.change.to !== null && request.change.moveTo === undefined
    : ["create", "sendBack", "readIssue"].includes(request.name);

/** Does what the panel asks. It ends in a fresh state, and never rejects. */
export async function answer(session: Session, shownTask: string, request: Request): Promise<Answer> {
  const result = await carryOut(session, shownTask, request).catch((error: unknown) => {
    session.logError(error);
    if (!hasForm(request)) session.window.showError(messageOf(error));
    return { error: messageOf(error) };
  });
  await session.refresh();
  return result;
}
