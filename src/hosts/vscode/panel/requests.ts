import * as vscode from "vscode";
import type { Answer, Request } from "../../../../webview/protocol";
import { messageOf, TaskError } from "../../../core/common/errors";
import type { TaskService } from "../../../core/service";
import { taskFromIssue } from "../../../core/task/import/issue/issue";
import { findTarget } from "../../../core/task/item-keys";
import { taskKeyOf, type Snapshot } from "../../../core/verdict/snapshot";
import { tickAsPerson } from "../commands/edits";
import { finishReviewed, sendBack } from "../commands/review";
import { createTask } from "../commands/tasks";
import type { Session } from "../session/session";
import { asNotification } from "../ui";

type RequestOnTask = Exclude<Request, { name: "readIssue" | "create" }>;

/** Marking the last criterion that has to fail first takes all proof away, so that is not done on one click. */
async function mayBecomeGuard({ criteria }: Snapshot, index: number): Promise<boolean> {
  if (criteria.some(({ check }, other) => other !== index && check && !check.guard)) return true;
  const detail = "No check would then have to fail without the change, so the task could be done with no work at all.";
  const question = "Let this criterion pass before the change too?";
  return Boolean(await vscode.window.showWarningMessage(question, { modal: true, detail }, "Let It Pass"));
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
  void vscode.window.showWarningMessage(asNotification(why), ...(skip ? [offer] : [])).then(async (choice) => {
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
      if (!(await mayBecomeGuard(state.snapshot, request.target.index))) break;
      await service.editing.apply("Criterion changed", (task) => [
        { kind: "setGuard", field: "criteria", index: findTarget(task, request.target), guard: true },
      ]);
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
      await finishReviewed(service, request.workKey, request.claims);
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
    session.log.error(error instanceof TaskError ? error.message : (error as Error));
    if (!hasForm(request)) void vscode.window.showErrorMessage(asNotification(messageOf(error)));
    return { error: messageOf(error) };
  });
  await session.refresh();
  return result;
}
