// Finds the plan that a person has just approved in an agent. Codex and Cursor have no event for that.
import os from "node:os";
import path from "node:path";
import { environment, fieldsOf, stringIn, textOf } from "../../core";
import { firedMarks } from "./marks";
import type { Payload } from "./payload";
import type { Agent, Occasion } from "./protocols";

type Call = Payload & { agent: Agent; occasion: Occasion };

const PLAN_TOOL = /^exit_?plan_?mode$/i;

/** Holds the file of a plan that Claude is asking about. */
const PROPOSED = "proposedPlan";

const textAt = (file: string | undefined): string | undefined => (file ? textOf(file) : undefined);

/** What each agent sends once its tool has run. Claude runs it only on a yes, and the others say what the answer was. */
const AFTER_TOOL: Partial<Record<Agent, (call: Call) => string | undefined>> = {
  claude({ event, fields, tool }) {
    const response = fieldsOf(fields.tool_response);
    if (event !== "PostToolUse") return undefined;
    return stringIn(response, "plan") ?? textAt(stringIn(response, "filePath")) ?? stringIn(tool.input, "plan");
  },
  gemini: ({ fields }) =>
    textAt(/^Plan approved: (.+)/.exec(stringIn(fieldsOf(fields.tool_response), "returnDisplay") ?? "")?.[1]),
  copilot({ fields, session, tool }) {
    if (!stringIn(fieldsOf(fields.tool_result), "text_result_for_llm")?.startsWith("Plan approved")) return undefined;
    const home = environment().COPILOT_HOME ?? path.join(os.homedir(), ".copilot");
    return textOf(path.join(home, "session-state", session, "plan.md")) ?? stringIn(tool.input, "summary");
  },
};

/** With "Yes, clear context", Claude never runs the tool, and the next event is the start of a cleared session. */
function approvedByClearing({ agent, cwd, occasion, fields, tool }: Call): string | undefined {
  const marks = firedMarks(agent, cwd);
  const proposed = marks.get(PROPOSED);
  if (proposed !== undefined) marks.take(PROPOSED);
  if (occasion === "beforeTool" && PLAN_TOOL.test(tool.name))
    marks.set(PROPOSED, stringIn(tool.input, "planFilePath") ?? "");
  return occasion === "start" && fields.source === "clear" ? textAt(proposed) : undefined;
}

export function approvedPlan(call: Call): string | undefined {
  const afterClearing = call.agent === "claude" ? approvedByClearing(call) : undefined;
  const isAfterTool = call.occasion === "afterTool" && PLAN_TOOL.test(call.tool.name);
  return isAfterTool ? AFTER_TOOL[call.agent]?.(call) : afterClearing;
}
