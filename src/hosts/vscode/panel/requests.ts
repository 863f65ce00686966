import path from "node:path";
import type { Answer, Request } from "../../../../webview/protocol";
import {
  findTarget,
  isDecidedByRun,
  messageOf,
  observationText,
  projectRoot,
  relativePath,
  TaskError,
  taskFromText,
  taskKeyOf,
  type Snapshot,
  type Target,
  type TaskService,
} from "../../../core";
import type { Session } from "../session/session";
import { approveShown } from "./approval";
import { createTask, folderOfForm, formOf, warningsOfForm } from "./new-task";

type Named<Name> = Extract<Request, { name: Name }>;
type RequestOnTask = Exclude<Request, Named<"readIssue" | "warnOfForm" | "create">>;

/** A box that a result decides is not written, or the file and the panel would disagree. */
export async function tickAsPerson({ service, state }: Session, target: Target, checked: boolean): Promise<void> {
  const { snapshot } = state;
  if (!service || !snapshot) throw new TaskError("There is no task yet.");
  const criterion = target.field === "criteria" ? snapshot.criteria[target.index] : undefined;
  if (criterion?.text === target.text && isDecidedByRun(criterion))
    throw new TaskError(
      `Its check ${criterion.state === "failed" ? "fails" : "has passed"} on this code, and that decides the box.`,
    );
  await service.editing.trackTick(target, checked, () => service.decisions.tick(target, checked));
}

/** Finishes the task if it is still what the review showed. */
async function finish({ window }: Session, service: TaskService, request: Named<"finish">): Promise<void> {
  await window.saveProject(service);
  const { claims } = await service.ending.toSign();
  const shown = claims.filter(({ key }) => request.claims.includes(key));
  window.tellOfCopy("The task is finished.", await service.ending.finish(shown, request.workKey, request.observations));
}

/** The reason, the notes on criteria and the comments on the diff go together. */
async function sendBack(
  session: Session,
  service: TaskService,
  { why, observations }: Named<"sendBack">,
): Promise<void> {
  const home = relativePath(projectRoot(service.folder), path.dirname(service.file));
  const notes = observations.map((each) => `Criterion ${each.criterion}: ${observationText(each, home)}`);
  const reason = [why.trim(), ...notes].filter(Boolean).join("\n");
  await service.editing.trackDecision("Sent back", () => service.decisions.sendBack(reason, session.state.comments));
  session.keepComments([]);
  session.update({ screen: null });
  // Nothing happens until the agent has the prompt.
  void session.window.execute("taskState.resume");
}

/** The comments become drafts again. */
async function withdraw(session: Session, { editing, decisions }: TaskService, { sentBack }: Snapshot): Promise<void> {
  await editing.trackDecision("Sending back withdrawn", () => decisions.withdrawSendBack());
  const sent = (sentBack?.comments ?? []).map(({ hasChanged: _, ...comment }) => comment);
  session.keepComments([...sent, ...session.state.comments]);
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

async function actOnTask(session: Session, shownTask: string, request: RequestOnTask): Promise<Answer> {
  // A click goes straight to the file. The service checks it against a fresh read.
  const { service, state } = session;
  if (!service || !state.snapshot || taskKeyOf(state.snapshot) !== shownTask)
    throw new TaskError("Another task is on show by now. Nothing was written.");
  switch (request.name) {
    case "tick":
      await tickAsPerson(session, request.target, request.checked);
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
      await withdraw(session, service, state.snapshot);
      break;
    case "sendBack":
      await sendBack(session, service, request);
      break;
    case "finish":
      await finish(session, service, request);
      break;
    case "approve":
      await approveShown(session, request.id);
      break;
    case "keepPicture":
      return { picture: service.keepPicture(Buffer.from(request.base64, "base64"), request.ending) };
  }
  return {};
}

async function carryOut(session: Session, shownTask: string, request: Request): Promise<Answer> {
  if (request.name === "readIssue") {
    const folder = folderOfForm(session);
    return { filled: formOf(taskFromText(request.text, folder), folder) };
  }
  if (request.name === "warnOfForm") return { warnings: await warningsOfForm(session, request) };
  if (request.name !== "create") return actOnTask(session, shownTask, request);
  await createTask(session, request);
  return {};
}

/** Requests that come from a form, which shows their error in place. */
const hasForm = (request: Request): boolean =>
  request.name === "change"
    ? request.change.to !== null && request.change.moveTo === undefined
    : ["create", "warnOfForm", "sendBack", "readIssue", "approve"].includes(request.name);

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
