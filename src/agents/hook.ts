import fs from "node:fs";
import path from "node:path";
import {
  ceilingFolder,
  EVIDENCE_FOLDER,
  isInside,
  locateTask,
  namesIn,
  projectRoot,
  realPath,
  stateHome,
} from "../workspace/places";
import { PROTOCOLS, isAgent, OUR_COMMAND, type Agent, type Answer, type Occasion } from "./protocols";
import { conversationMarks, firedMarks } from "./marks";
import { parsePayload, type Payload, type ToolCall } from "./payload";

// This runs before every tool call. It answers the ordinary ones itself, and loads the policy only for the rest.

export interface HookCall extends Payload {
  agent: Agent;
  occasion: Occasion;
  /** The task file, if it was given or is near. */
  file: string | undefined;
}

export const isProtected = (file: string): boolean =>
  file.split(/[\\/]/).includes(EVIDENCE_FOLDER) || isInside(realPath(stateHome()), realPath(file));

export const isSameFile = (one: string, other: string): boolean =>
  realPath(one).toLowerCase() === realPath(other).toLowerCase();

export function hooksConnected(agent: Agent, root: string): boolean {
  const file = path.join(root, PROTOCOLS[agent].hooksFile);
  return fs.existsSync(file) && OUR_COMMAND.test(fs.readFileSync(file, "utf8"));
}

/** Copilot and Cursor also run the hooks in Claude's settings. They are answered once, by their own hook if they have one. */
function speaker(agent: Agent, { fields, cwd }: Payload): Agent | undefined {
  let guest: Agent | undefined;
  if ("cursor_version" in fields) guest = "cursor";
  else if (process.env.COPILOT_CLI || "timestamp" in fields) guest = "copilot";
  if (agent !== "claude" || !guest) return agent;
  return hooksConnected(guest, projectRoot(cwd)) ? undefined : guest;
}

function isOrdinary({ kind, files, script }: ToolCall, task: string | undefined): boolean {
  if (kind === "read" || kind === "other") return true;
  if (task && namesIn(ceilingFolder(task)).length > 0) return false;
  if (files.some((file) => isProtected(file) || (task ? isSameFile(file, task) : /task_state|\.task\.md/i.test(file))))
    return false;
  const names = [path.basename(task ?? EVIDENCE_FOLDER), stateHome()];
  return (
    kind === "edit" ||
    !(/task.?state|cli\.js|\.task|\brm\b.*\*/i.test(script) || names.some((name) => script.includes(name)))
  );
}

const ONLY_LOOKS =
  /^\s*(?:$|(?:ls|cat|head|tail|wc|pwd|cd|echo|grep|rg|git (?:status|log|diff|show|blame|grep|ls-files))(?:\s|$))/;

function changesNothing({ kind, script }: ToolCall): boolean {
  const plain = script.replace(/2>&1|2>\s*\/dev\/null/g, "");
  return (
    kind === "read" ||
    (kind === "shell" && !/[>`]|\$\(/.test(plain) && plain.split(/[;&|\n]/).every((part) => ONLY_LOOKS.test(part)))
  );
}

type Policy = (call: HookCall) => Promise<Answer | undefined>;

async function decide(given: HookCall, policy: Policy): Promise<Answer | undefined> {
  const marks = conversationMarks(given.agent, given.session, given.cwd);
  // A conversation keeps its task when it leaves the folder, or when a second task file appears.
  const call = { ...given, file: given.file ?? [marks.get("task")].find((file) => file && fs.existsSync(file)) };
  const { occasion, tool } = call;
  if (occasion === "compacting") return void marks.set("compacted");
  if (occasion === "afterTool" && !marks.take("compacted")) return undefined;
  if (occasion === "turn" && marks.take("injected")) return undefined;
  const answer = occasion === "beforeTool" && isOrdinary(tool, call.file) ? undefined : await policy(call);
  if (occasion === "beforeTool" && !answer && !changesNothing(tool)) marks.claim("acted");
  return answer;
}

/** Always exits 0 and replies in JSON or not at all: anything else makes some agents deny every call, or loop. */
export async function runHook(args: string[], policy: Policy): Promise<void> {
  try {
    const name = args.find(isAgent);
    const payload = parsePayload(new TextDecoder().decode(fs.readFileSync(0)));
    const agent = name && speaker(name, payload);
    const occasion = agent && (PROTOCOLS[agent].events[payload.event] ?? PROTOCOLS[name].events[payload.event]);
    if (!agent || !occasion) return;
    firedMarks(agent, payload.cwd).set(occasion, new Date().toISOString());
    const given = args.includes("--file") ? args[args.indexOf("--file") + 1] : undefined;
    const answer = await decide(
      { ...payload, agent, occasion, file: given ? path.resolve(given) : locateTask(payload.cwd) },
      policy,
    );
    if (answer)
      fs.writeFileSync(1, `${JSON.stringify(PROTOCOLS[agent].replies[answer.action](answer.text, payload.event))}\n`);
  } catch (error) {
    if (process.env.TASKSTATE_DEBUG) console.error(error);
  }
}
