import path from "node:path";
import { contractDifferences, contractOf } from "../judge/contract";
import { differenceText } from "../present/contract-text";
import { identityOf } from "../task/model";
import { splitNotes } from "../task/lists/notes";
import { clip, listed } from "../task/text";
import { isInside, projectRoot, realPath } from "../workspace/places";
import type { TaskService } from "../workspace/service";
import { isProtected, isSameFile, type HookCall } from "./hook";
import { predict } from "./predict";
import { shellEffects } from "./shell";

const DECISIONS = ["approve", "confirm", "accept", "retry", "base", "send-back", "finish", "cancel", "ci"];

/** These would take the guards off an approved task. */
const ESCAPES = ["use", "disconnect"];

const INSTEAD =
  "Change only the progress (ticks, status, next step, failed attempts). If the goal, criteria or checks are wrong, stop and ask the user to change them.";

function contractObjection(service: TaskService, { tool, cwd }: HookCall): string | undefined {
  const name = path.basename(service.file);
  const task = service.task();
  const { effectiveContract, differences } = service.contractStatus();
  const prediction = predict(tool, cwd, service.file, splitNotes(service.read()?.text ?? "").file);
  if (prediction === "unknown") return undefined;
  if (prediction === "mismatch")
    return `This edit does not match the text of ${name}. Read the file again, then retry.`;
  if (prediction === "deleted") return `${name} holds the approved task, so it stays where it is. ${INSTEAD}`;
  const after = service.readingOf(prediction.text);
  if (after.error)
    return `This edit would leave ${name} unreadable. Line ${after.error.line}: ${after.error.message} Correct the edit.`;
  if (identityOf(after.task) !== identityOf(task)) return `This edit would rename the approved task. ${INSTEAD}`;
  const contract = contractOf(after.task);
  const remaining = contractDifferences(effectiveContract, contract).map(differenceText);
  const earlier = new Set(differences.map(differenceText));
  if (remaining.length <= differences.length && remaining.every((difference) => earlier.has(difference))) {
    // Two rewritten goals have the same words as differences.
    if (contract.goal === task.goal?.text || !remaining.includes(differenceText({ code: "goal_rewritten" })))
      return undefined;
  }
  return `This edit would change what the user approved (${clip(listed(remaining), 400)}). ${INSTEAD}`;
}

/** Why a tool call must not go ahead, and what to do instead. */
export function objectionTo(service: TaskService, call: HookCall): string | undefined {
  const { tool, cwd } = call;
  const approved = service.contractStatus().contract !== "unapproved";
  const shell = tool.kind === "shell" ? shellEffects(tool.script, cwd) : { calls: [], writes: [] };
  const decision = shell.calls.find((name) => DECISIONS.includes(name) || (approved && ESCAPES.includes(name)));
  if (decision) return `"taskstate ${decision}" is the user's decision. Say what you need, and ask the user.`;
  if (!approved) return undefined;

  const isTask = (file: string): boolean => isSameFile(file, service.file);
  const written = [...tool.files, ...shell.writes];
  if (written.some(isProtected))
    return "Only Task State writes its results and the user's decisions. To get a result, run the checks with the task_run tool.";
  if (shell.writes.some(isTask)) {
    return `A shell write to ${path.basename(service.file)} could change the approved goal, criteria or checks unseen. Use your edit tool, or the task_claim, task_attempt and task_note tools.`;
  }
  const root = projectRoot(service.folder);
  const isCode = (file: string): boolean => !isTask(file) && !file.endsWith(".log") && isInside(root, realPath(file));
  const attempts = written.some(isCode) ? service.attempts() : undefined;
  if (attempts?.exhausted) {
    return `The attempt limit is reached (${attempts.used} of ${attempts.max ?? 0}). Make no more edits: record what you tried, report the remaining failure, and ask the user whether to allow more.`;
  }
  return tool.files.some(isTask) ? contractObjection(service, call) : undefined;
}
