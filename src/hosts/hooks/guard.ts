import path from "node:path";
import {
  clip,
  definitionOf,
  differencesBetween,
  differenceText,
  identityOf,
  isInside,
  isTaskFileName,
  listed,
  projectRoot,
  realPath,
  splitNotes,
  TASK_FILE,
  TaskService,
} from "../../core";
import { asApproved, holdsOpenTask, type OwnTask } from "./conversation/own-task";
import { isProtected, isSameFile, type HookCall } from "./hook";
import { predict } from "./predict";
import type { ShellEffects } from "./shell";

const DECISION_COMMANDS = [
  "approve",
  "edit",
  "adopt",
  "confirm",
  "accept",
  "retry",
  "base",
  "send-back",
  "finish",
  "cancel",
  "ci",
  "loop",
  "release --force",
];

/** These would take the guards off an approved task. */
const ESCAPE_COMMANDS = ["use", "disconnect"];

const WHAT_TO_DO_INSTEAD =
  "Change only the progress (ticks, status, notes, next step, failed attempts). If the goal, criteria or checks are wrong, stop and ask the user to change them.";

function objectionToRewrite(service: TaskService, { tool, cwd }: HookCall): string | undefined {
  const name = path.basename(service.file);
  const task = service.task();
  const { definition: approved, differences } = service.history().status;
  const prediction = predict(tool, cwd, service.file, splitNotes(service.read()?.text ?? "").file);
  if (prediction === "unknown")
    return `This tool does not show what ${name} would hold, so it could change the approved goal, criteria or checks unseen. Use a tool that replaces exact text, or the task_claim, task_attempt and task_note tools.`;
  if (prediction === "mismatch")
    return `This edit does not match the text of ${name}. Read the file again, then retry.`;
  if (prediction === "deleted")
    return `${name} holds the approved task, so it stays where it is. ${WHAT_TO_DO_INSTEAD}`;
  const after = service.readingOf(prediction.text);
  if (after.error)
    return `This edit would leave ${name} unreadable. Line ${after.error.line}: ${after.error.message} Correct the edit.`;
  if (identityOf(after.task) !== identityOf(task))
    return `This edit would rename the approved task. ${WHAT_TO_DO_INSTEAD}`;
  const definition = definitionOf(after.task);
  const remaining = differencesBetween(approved, definition).map(differenceText);
  const earlier = new Set(differences.map(differenceText));
  const addsNoDifference = remaining.length <= differences.length && remaining.every((each) => earlier.has(each));
  // Every new goal gives the same difference, so that list does not show a goal that is rewritten a second time.
  const rewritesGoal =
    definition.goal !== task.goal?.text && remaining.includes(differenceText({ code: "goal_rewritten" }));
  if (addsNoDifference && !rewritesGoal) return undefined;
  return `This edit would change what the user approved (${clip(listed(remaining), 400)}). ${WHAT_TO_DO_INSTEAD}`;
}

const isApproved = (service: TaskService): boolean =>
  holdsOpenTask(service) && !service.read()?.error && service.history().status.approvalState !== "unapproved";

/** Whether an edit gives a file its dropped task back, which is no renaming of the task that it holds now. */
function bringsBack({ service, dropped }: OwnTask, { tool, cwd }: HookCall): boolean {
  const present = service.read();
  const prediction = dropped && present && predict(tool, cwd, service.file, splitNotes(present.text).file);
  return typeof prediction === "object" && identityOf(service.readingOf(prediction.text).task) === dropped?.name;
}

/** The approved tasks whose files a call writes. Those of other conversations are guarded too. */
function tasksWritten(own: OwnTask | undefined, call: HookCall, written: string[]): TaskService[] {
  const isOwn = (file: string): boolean => own !== undefined && isSameFile(file, own.service.file);
  const others = written
    .filter((file) => !isOwn(file) && (isTaskFileName(file) || call.files.some((task) => isSameFile(task, file))))
    .map((file) => new TaskService(file, { from: call.cwd }));
  if (!own || !written.some(isOwn) || bringsBack(own, call)) return others.filter(isApproved);
  // A deleted file may come back only with what was approved.
  const service = own.dropped && !own.service.read() ? asApproved(own.service, own.dropped, call.cwd) : own.service;
  return [service, ...others].filter(isApproved);
}

function limitObjection({ service, dropped }: OwnTask, cwd: string, written: string[]): string | undefined {
  const root = projectRoot(service.folder);
  const isCode = (file: string): boolean =>
    !isSameFile(file, service.file) && !file.endsWith(".log") && isInside(root, realPath(file));
  const counted = dropped && !service.read() ? asApproved(service, dropped, cwd) : service;
  const attempts = written.some(isCode) && isApproved(counted) ? counted.history().attempts : undefined;
  if (!attempts?.exhausted) return undefined;
  return `The attempt limit is reached (${attempts.used} of ${attempts.max ?? 0}). Make no more edits: record what you tried, report the remaining failure, and ask the user whether to allow more.`;
}

/** An approved task whose file was deleted before the conversation began. */
function isDeletedTaskHere(cwd: string): boolean {
  const service = new TaskService(path.join(projectRoot(cwd), TASK_FILE));
  return !service.read() && service.restoring.isPossible;
}

/** Why a tool call must not go ahead, and what to do instead. */
export function objectionTo(own: OwnTask | undefined, call: HookCall, shell: ShellEffects): string | undefined {
  const { tool, cwd } = call;
  const written = [...tool.files, ...shell.writes];
  const approved = own ? own.dropped !== undefined || isApproved(own.service) : isDeletedTaskHere(cwd);

  const decision = shell.calls.find(
    (name) => DECISION_COMMANDS.includes(name) || (approved && ESCAPE_COMMANDS.includes(name)),
  );
  if (decision && (own || approved))
    return `"taskstate ${decision}" is the user's decision. Say what you need, and ask the user.`;
  if (approved && written.some(isProtected))
    return "Only Task State writes its results and the user's decisions. To get a result, run the checks with the task_run tool.";
  const tasks = tasksWritten(own, call, written);
  const byShell = tasks.find(({ file }) => shell.writes.some((each) => isSameFile(each, file)));
  if (byShell)
    return `A shell write to ${path.basename(byShell.file)} could change the approved goal, criteria or checks unseen. Use your edit tool, or the task_claim, task_attempt and task_note tools.`;
  return (
    (own && limitObjection(own, cwd, written)) ??
    tasks.map((service) => objectionToRewrite(service, call)).find(Boolean)
  );
}
