import fs from "node:fs";
import path from "node:path";
import {
  environment,
  EVIDENCE_FOLDER,
  isInside,
  locateTask,
  mayBeAtLimit,
  projectRoot,
  realPath,
  renewLock,
  stateHome,
  workingFolder,
} from "../../core";
import { approvedPlan } from "./approved-plan";
import { holdsOurCommand } from "./commands";
import { actOf, record } from "./conversation/acts";
import { announce, SHELL_COMMAND, withdrawAll } from "./conversation/calls";
import { Conversation, hooksAreOff, taskOfLoop } from "./conversation/conversation";
import { firedMarks, nameFor } from "./marks";
import { parsePayload, type Payload, type ToolCall } from "./payload";
import { isAgent, PROTOCOLS, type Agent, type Answer, type Occasion } from "./protocols";

// This runs before every tool call. It answers the ordinary ones itself, and loads the policy only for the rest.

export interface HookCall extends Payload {
  agent: Agent;
  occasion: Occasion;
  conversation: Conversation;
  /** The task file that the hook's command, or a loop, names. */
  given: string | undefined;
  /** The task files that are known without a search: the conversation's own, and the one in use. */
  files: string[];
  /** The text of a plan that the person has just approved. */
  plan?: string;
}

export const isProtected = (file: string): boolean =>
  file.split(/[\\/]/).includes(EVIDENCE_FOLDER) || isInside(realPath(stateHome()), realPath(file));

export const isSameFile = (one: string, other: string): boolean =>
  realPath(one).toLowerCase() === realPath(other).toLowerCase();

export function hooksConnected(agent: Agent, root: string): boolean {
  const file = path.join(root, PROTOCOLS[agent].hooksFile);
  return fs.existsSync(file) && holdsOurCommand(fs.readFileSync(file, "utf8"));
}

/** Copilot and Cursor also run the hooks in Claude's settings. They are answered once, by their own hook if they have one. */
function agentToAnswer(agent: Agent, { fields, cwd }: Payload): Agent | undefined {
  let guest: Agent | undefined;
  if ("cursor_version" in fields) guest = "cursor";
  else if (environment().COPILOT_CLI || "timestamp" in fields) guest = "copilot";
  if (agent !== "claude" || !guest) return agent;
  return hooksConnected(guest, projectRoot(cwd)) ? undefined : guest;
}

const REMOVES_BY_PATTERN = /\b(?:rm|del|erase|ri|Remove-Item)\b.*\*|\bgit\b.*\b(?:clean|stash)\b/i;

/** Whether a call plainly has nothing to do with a task or our own files, and so needs no policy. */
function isOrdinary({ kind, files, script }: ToolCall, tasks: string[]): boolean {
  if (kind === "read" || kind === "other") return true;
  if (tasks.some(mayBeAtLimit)) return false;
  const isTask = (file: string): boolean =>
    /task_state|\.task\.md/i.test(path.basename(file)) || tasks.some((task) => isSameFile(file, task));
  if (files.some((file) => isProtected(file) || isTask(file))) return false;
  if (kind === "edit") return true;
  const names = [...tasks.map((task) => path.basename(task)), stateHome()].map((name) => name.toLowerCase());
  const text = script.toLowerCase();
  return (
    !/task.?state|cli\.js|\.task/.test(text) &&
    !REMOVES_BY_PATTERN.test(text) &&
    !names.some((name) => text.includes(name))
  );
}

type Policy = (call: HookCall) => Promise<Answer | undefined>;

async function beforeTool(call: HookCall, policy: Policy): Promise<Answer | undefined> {
  const { tool, conversation } = call;
  // Gemini has no event for the start of a subagent.
  if (tool.name === "invoke_agent" && typeof tool.input.prompt === "string")
    return policy({ ...call, occasion: "subagent" });
  const answer = isOrdinary(tool, call.files) ? undefined : await policy(call);
  if (answer) return answer;
  if (tool.ourTool) {
    announce(tool.ourTool, call);
    if (tool.ourTool !== "task_read" && tool.ourTool !== "task_list") conversation.marks.set("engaged");
  } else if (tool.kind === "shell" && /task-?state|cli\.js/i.test(tool.script)) announce(SHELL_COMMAND, call);
  record(conversation, actOf(tool, call.cwd));
  if (call.files[0]) renewLock(call.files[0], call.cwd);
  return undefined;
}

async function decide(call: HookCall, policy: Policy): Promise<Answer | undefined> {
  const { occasion, conversation } = call;
  const { marks } = conversation;
  const plan = approvedPlan(call);
  if (plan?.trim()) await policy({ ...call, plan });
  if (occasion === "beforeTool") return beforeTool(call, policy);
  if (occasion === "compacting") return void marks.set("compacted");
  if (occasion === "afterTool") record(conversation, { kind: "end", id: nameFor(call.tool.id) });
  if (occasion === "stop" && !call.isSubagent) {
    record(conversation, { kind: "stop" });
    withdrawAll(conversation);
  }
  if (occasion === "afterTool" && !marks.take("compacted")) return undefined;
  if (occasion === "turn" && marks.take("injected")) return undefined;
  return policy(call);
}

/** With `--file=PATH` as two words. */
const wordsOf = (args: string[]): string[] =>
  args.flatMap((arg) => (arg.startsWith("--file=") ? arg.split(/=(.*)/s, 2) : arg));

/** Whether a command line is a hook's. The parser of the other commands would exit with 2 on an option it does not know. */
export function isHookCommand(args: string[]): boolean {
  const words = wordsOf(args);
  return words[words[0] === "--file" ? 2 : 0] === "hook" && !words.includes("--help") && !words.includes("-h");
}

function callOf(args: string[], payload: Payload): HookCall | undefined {
  const name = args.find(isAgent);
  const agent = name && agentToAnswer(name, payload);
  const occasion = agent && (PROTOCOLS[agent].events[payload.event] ?? PROTOCOLS[name].events[payload.event]);
  if (!agent || !occasion) return undefined;
  const { session, cwd } = payload;
  const conversation = Conversation.of(agent, session, cwd);
  const option = args.includes("--file") ? args[args.indexOf("--file") + 1] : undefined;
  const given = option ? path.resolve(workingFolder(), option) : taskOfLoop(cwd);
  const inUse = given ?? locateTask(cwd);
  const kept = conversation.taskFile(cwd);
  // A conversation whose start no hook saw, or that began with no task, keeps the first that it meets.
  if (!kept && inUse) conversation.keep(inUse, cwd);
  const files = [...new Set([kept, inUse])].filter((file) => file !== undefined);
  return { ...payload, agent, occasion, conversation, given, files };
}

/** PowerShell passes output through the console's code page, which only ASCII is sure to survive. */
const inAscii = (reply: object): string =>
  JSON.stringify(reply).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** Gives a line of JSON or nothing, and never throws: anything else makes some agents deny every call, or loop. */
export async function replyToHook(args: string[], readInput: () => Promise<string>, policy: Policy): Promise<string> {
  try {
    // It is read even when the hooks are off, or the agent would write into a closed pipe.
    const input = await readInput();
    const call = hooksAreOff() ? undefined : callOf(wordsOf(args), parsePayload(input));
    if (!call) return "";
    firedMarks(call.agent, call.cwd).set(call.occasion, new Date().toISOString());
    const answer = await decide(call, policy);
    if (!answer) return "";
    const reply = PROTOCOLS[call.agent].replies[answer.action](answer.text, call.event, call.tool.input);
    return `${inAscii(reply)}\n`;
  } catch (error) {
    if (environment().TASKSTATE_DEBUG) console.error(error);
    return "";
  }
}
