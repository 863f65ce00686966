import { fieldsOf, pathIn, stringIn, type Fields } from "../common/json-fields";
import type { Usage } from "./events";

/** What one line of an agent's JSON output says. */
export interface Message {
  words?: string;
  /** The next piece of a text that is streamed. */
  piece?: string;
  /** The tools that it calls. */
  calls?: string[];
  /** The agent gave up. */
  error?: string;
  /** It goes on after this, as when it retries a request. */
  warning?: string;
  /** To be added to what it reported before. */
  usage?: Partial<Usage>;
}

const listOf = (value: unknown): Fields[] => (Array.isArray(value) ? value.map(fieldsOf) : []);

/** Null if none of the fields is a number. */
function sumOf(fields: unknown, ...keys: string[]): number | null {
  const numbers = keys.map((key) => fieldsOf(fields)[key]).filter((value): value is number => Number.isFinite(value));
  return numbers.length > 0 ? numbers.reduce((sum, value) => sum + value) : null;
}

/** "Edit src/csv.js" */
function callText(tool: unknown, given: unknown): string {
  const input = fieldsOf(given);
  const subject = stringIn(input, "command", "pattern") ?? pathIn(input);
  return [typeof tool === "string" ? tool : "tool", subject].filter(Boolean).join(" ");
}

function errorIn(event: Fields): string {
  const error = fieldsOf(event.error);
  const places = [event, error, fieldsOf(error.data), fieldsOf(event.data)];
  return places.map((fields) => stringIn(fields, "message")).find(Boolean) ?? stringIn(error, "name") ?? "It failed.";
}

function claudeReply({ message }: Fields): Message {
  const blocks = listOf(fieldsOf(message).content);
  return {
    words: blocks.flatMap((block) => (block.type === "text" ? (stringIn(block, "text") ?? []) : [])).join("\n"),
    calls: blocks.filter(({ type }) => type === "tool_use").map(({ name, input }) => callText(name, input)),
  };
}

const CLAUDE_TOKENS = ["input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];

/** Four of the agents end with a line of this type, each with fields of its own. */
function result(event: Fields): Message {
  const usage = {
    costUsd: sumOf(event, "total_cost_usd"),
    tokens: sumOf(event.stats, "total_tokens") ?? sumOf(event.usage, ...CLAUDE_TOKENS, "inputTokens", "outputTokens"),
    premiumRequests: sumOf(event.usage, "premiumRequests"),
  };
  if (event.status === "error") return { usage, error: errorIn(event) };
  const calls = listOf(event.permission_denials).map((call) => `Denied: ${callText(call.tool_name, call.tool_input)}`);
  return {
    usage,
    calls,
    error: event.is_error === true ? (stringIn(event, "result", "subtype") ?? "It failed.") : undefined,
  };
}

function codexItem({ item: given }: Fields): Message {
  const item = fieldsOf(given);
  switch (item.type) {
    case "agent_message":
      return { words: stringIn(item, "text") };
    case "command_execution":
      return { calls: [callText("shell", item)] };
    case "file_change":
      return { calls: listOf(item.changes).map((change) => callText(change.kind, change)) };
    case "mcp_tool_call":
      return { calls: [callText(item.tool, item.arguments)] };
    case "error":
      return { warning: errorIn(item) };
    default:
      return {};
  }
}

function cursorCall(event: Fields): Message {
  const [call] = Object.entries(fieldsOf(event.tool_call));
  if (event.subtype !== "started" || !call) return {};
  return { calls: [callText(call[0].replace(/ToolCall$/, ""), fieldsOf(call[1]).args)] };
}

/** Gemini and opencode both have this type. */
function toolUse(event: Fields): Message {
  const part = fieldsOf(event.part);
  return { calls: [callText(event.tool_name ?? part.tool, event.parameters ?? fieldsOf(part.state).input)] };
}

function opencodeStep({ part }: Fields): Message {
  const { tokens } = fieldsOf(part);
  return { usage: { costUsd: sumOf(part, "cost"), tokens: sumOf(tokens, "input", "output", "reasoning") } };
}

/** By the line's `type`. One table serves all agents, so a person's own command for one of them is read too. */
const READERS = new Map<string, (event: Fields) => Message>([
  // Claude Code and Cursor
  ["assistant", claudeReply],
  ["result", result],
  ["tool_call", cursorCall],
  // Codex
  ["item.completed", codexItem],
  ["turn.completed", ({ usage }) => ({ usage: { tokens: sumOf(usage, "input_tokens", "output_tokens") } })],
  ["turn.failed", (event) => ({ error: errorIn(event) })],
  // Gemini CLI
  ["message", (event) => (event.role === "assistant" ? { piece: stringIn(event, "content") } : {})],
  ["tool_use", toolUse],
  ["tool_result", () => ({})],
  // Copilot CLI
  ["assistant.message", ({ data }) => ({ words: stringIn(fieldsOf(data), "content") })],
  ["tool.execution_start", ({ data }) => ({ calls: [callText(fieldsOf(data).toolName, fieldsOf(data).arguments)] })],
  ["session.error", (event) => ({ error: errorIn(event) })],
  // opencode
  ["text", ({ part }) => ({ words: stringIn(fieldsOf(part), "text") })],
  ["step_finish", opencodeStep],
  // Codex and Gemini go on after one of these. For opencode it is the end.
  ["error", (event) => ("sessionID" in event ? { error: errorIn(event) } : { warning: errorIn(event) })],
]);

function parsed(line: string): Fields {
  try {
    return line.startsWith("{") ? fieldsOf(JSON.parse(line)) : {};
  } catch {
    return {};
  }
}

/** Undefined for a line that is no event of a known agent, and so is plain text. */
export function messageIn(line: string): Message | undefined {
  const event = parsed(line);
  const type = stringIn(event, "type");
  if (type === undefined) return undefined;
  const isBookkeeping = type.includes(".") || "session_id" in event || "sessionID" in event;
  return READERS.get(type)?.(event) ?? (isBookkeeping ? {} : undefined);
}
