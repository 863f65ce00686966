import * as vscode from "vscode";
import type { Answer, Request } from "../../webview/protocol";
import { taskKeyOf } from "../judge/snapshot";
import { messageOf, TaskError } from "../task/errors";
import { findTarget } from "../task/target";
import { finishReviewed } from "./commands/review";
import { createTask } from "./commands/tasks";
import type { Session } from "./session";
import { asNotification } from "./ui";

type RequestOnTask = Exclude<Request, { name: "readIssue" | "create" }>;

async function actOnTask(session: Session, shownTask: string, request: RequestOnTask): Promise<void> {
  // A click goes straight to the file. The service checks it against a fresh read.
  const { service, state } = session;
  if (!service || !state.snapshot || taskKeyOf(state.snapshot) !== shownTask)
    throw new TaskError("Another task is on show by now. Nothing was written.");
  switch (request.name) {
    case "tick":
      await service.decisions.tick(request.target, request.checked);
      break;
    case "change":
      await service.editing.change(request.change);
      break;
    case "makeGuard":
      await service.editing.apply("Criterion changed", (task) => [
        { kind: "setGuard", field: "criteria", index: findTarget(task, request.target), guard: true },
      ]);
      break;
    case "placeHeading":
      await service.editing.placeHeading(request);
      break;
    case "dismissAttempt":
      service.editing.dismissAttempt(request.change, request.run);
      break;
    case "undo":
      await service.editing.undo();
      break;
    case "withdraw":
      service.decisions.withdrawSendBack();
      break;
    case "sendBack":
      await service.decisions.sendBack(request.why);
      session.update({ review: null });
      break;
    case "finish":
      await finishReviewed(service, request.workKey, request.claims);
      break;
  }
}

async function carryOut(session: Session, shownTask: string, request: Request): Promise<Answer> {
  if (request.name === "readIssue") return { issue: (await import("./on-demand/core")).taskFromIssue(request.text) };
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
