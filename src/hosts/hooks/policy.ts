import path from "node:path";
import { clip, environment, keepPlan, maskerFor, stringIn } from "../../core";
import { noteStart } from "./conversation/changes";
import { forgetOldConversations, taskOfLoop } from "./conversation/conversation";
import { ownTask, type OwnTask } from "./conversation/own-task";
import { objectionTo } from "./guard";
import type { HookCall } from "./hook";
import { PROTOCOLS, type Answer } from "./protocols";
import { shellEffects } from "./shell";
import { droppedText, objectionToStop } from "./stop";

/** What is put into the conversation at its start, after compaction, and into a subagent. */
async function brief({ service, dropped }: OwnTask, call: HookCall): Promise<string | undefined> {
  const { conversation, occasion } = call;
  const error = service.read()?.error;
  if (error) {
    const text = `${path.basename(service.file)} cannot be read. Line ${error.line}: ${error.message} Tell the user.`;
    return occasion === "start" ? text : undefined;
  }
  if (occasion === "start" && Object.values(PROTOCOLS[call.agent].events).includes("turn"))
    conversation.marks.set("injected");
  if (dropped)
    return service.mask(
      `# Goal (approved)\n${clip(dropped.task.goal?.text ?? "", 2000)}\n\n${droppedText(service, dropped)}`,
    );
  if (occasion === "start") {
    if (!call.continues) forgetOldConversations();
    await noteStart(service, conversation);
  }
  const isInLoop = taskOfLoop(call.cwd) !== undefined;
  if (isInLoop) conversation.marks.set("engaged");
  // The loop's prompt is the brief already.
  if (isInLoop && occasion === "start" && !call.continues) return undefined;
  // Only a conversation that took the task up is told to go on with it. A new turn or a subagent has its own request.
  const goesOn = (occasion === "start" || occasion === "afterTool") && conversation.marks.get("engaged") !== undefined;
  return service.prompt(call.cwd, { hasTools: true, isUnasked: !goesOn, isInLoop: isInLoop && goesOn });
}

/** With one of these commands, a conversation takes its task up. */
const WORK = ["run", "prove", "tick", "untick", "attempt", "note"];

function checkTool(task: OwnTask | undefined, call: HookCall): string | undefined {
  const { tool, cwd, conversation } = call;
  const shell = tool.kind === "shell" ? shellEffects(tool.script, cwd) : { calls: [], writes: [] };
  const objection = objectionTo(task, call, shell);
  if (objection) return objection;
  if (shell.calls.some((name) => WORK.includes(name))) conversation.marks.set("engaged");
  if (shell.calls.includes("use")) conversation.letGo();
  return undefined;
}

/** The one policy behind every agent's hooks. */
export async function answerHook(call: HookCall): Promise<Answer | undefined> {
  if (call.plan) return void keepPlan(call.cwd, PROTOCOLS[call.agent].name, call.plan);
  const task = await ownTask(call.conversation, call.cwd, call.given);
  // Hooks run outside the sandbox, so this is where its work reaches the state folder.
  task?.service.keep();
  const mask = task?.service.mask ?? maskerFor(environment());
  if (call.occasion === "beforeTool") {
    const objection = checkTool(task, call);
    return objection ? { action: "deny", text: mask(objection) } : undefined;
  }
  if (!task) return undefined;
  if (call.occasion === "stop") {
    const objection = await objectionToStop(task, call);
    return objection ? { action: "block", text: mask(objection) } : undefined;
  }
  const text = await brief(task, call);
  // Where a subagent gets the brief through its prompt, that prompt has to stay.
  const request = call.occasion === "subagent" ? stringIn(call.tool.input, "prompt") : undefined;
  return text ? { action: "inject", text: request ? `${text}\n# The request\n${request}` : text } : undefined;
}
