import path from "node:path";
import { clip, differenceText, standingLines, type OpenTask, type Snapshot, type TaskService } from "../../core";
import { OwnChanges } from "./conversation/changes";
import { onlyPauses } from "./conversation/ending";
import { asApproved, type OwnTask } from "./conversation/own-task";
import type { HookCall } from "./hook";

const MAX_BLOCKS = 2;

const bullets = (lines: string[]): string[] => lines.slice(0, 10).map((line) => `- ${clip(line, 300)}`);

const taskChanged = ({ differences }: Snapshot): string[] => [
  "The task has changed since the user approved it:",
  ...bullets(differences.map(differenceText)),
  "If you changed it, put it back as it was approved. If the user changed it or asked you to, leave it and say that it needs their approval.",
];

const notDone = (snapshot: Snapshot): string[] => [
  "The task is not done.",
  ...standingLines(snapshot).slice(1),
  "Go on with it, and run the checks with task_run once you believe in the work. If you cannot get there, stop to ask the user with task_note.",
  "If the user asked you for something other than this task, say so and stop.",
];

/** Names the task that its file no longer holds, and the way back. */
export function droppedText(service: TaskService, { name, task }: OpenTask): string {
  const file = path.basename(service.file);
  const title = task.title?.text ?? name;
  const named = `"${clip(title, 200)}"${title === name ? "" : ` (${clip(name, 100)})`}`;
  const reading = service.read();
  let what = `was renamed or replaced in ${file}. Switch back to its branch or tag, or put its title and id back`;
  if (!reading) what = `is gone with ${file}. Bring it back with "taskstate restore", or switch back to its branch`;
  else if (reading.list?.otherTags.includes(name)) what = `is no longer the tag in use in ${file}. Switch back to it`;
  return `This conversation's approved task, ${named}, is not finished, and ${what}. If the user asked for this, tell them that the task is still open.`;
}

async function whatIsMissing({ service, dropped }: OwnTask, call: HookCall): Promise<string[] | undefined> {
  if (service.read()?.error) return undefined;
  const own = new OwnChanges(call);
  if (dropped) {
    const hadAHand =
      own.changedTaskFile(service.file) || (await own.changedCode(asApproved(service, dropped, call.cwd)));
    return hadAHand ? [droppedText(service, dropped)] : undefined;
  }
  if (service.history().status.approvalState === "unapproved") return undefined;
  const changedDefinition = own.changedDefinition(service);
  const changedCode = await own.changedCode(service);
  if (!changedDefinition && !changedCode) return undefined;
  const snapshot = await service.snapshot();
  if (snapshot.next.action === "review_contract" && changedDefinition) return taskChanged(snapshot);
  return snapshot.next.actor === "agent" && changedCode ? notDone(snapshot) : undefined;
}

/** Why a conversation must not stop yet. */
export async function objectionToStop(task: OwnTask, call: HookCall): Promise<string | undefined> {
  const missing = onlyPauses(call) ? undefined : await whatIsMissing(task, call);
  // The agents' own loop guards are missing or reset by a tool call, so the count is ours.
  const blocks = Array.from({ length: MAX_BLOCKS }, (_, index) => `block-${index}`);
  return missing && blocks.some((name) => call.conversation.marks.claim(name)) ? missing.join("\n") : undefined;
}
