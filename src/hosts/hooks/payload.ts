import fs from "node:fs";
import path from "node:path";
import { errorCode, fieldsOf, pathIn, stringIn, workingFolder, type Fields } from "../../core";

/** A tool call, whichever agent made it. */
export interface ToolCall {
  kind: "read" | "edit" | "shell" | "other";
  /** The files that an edit names, absolute. */
  files: string[];
  /** A shell command, or the text of a patch. */
  script: string;
  input: Fields;
  deletes: boolean;
  /** A command that goes on after its call has returned. */
  inBackground: boolean;
  /** Its name without the agent's prefix, if it is one of our MCP tools. */
  ourTool: string | undefined;
  name: string;
  /** The same before and after the call. */
  id: string;
}

export interface Payload {
  event: string;
  session: string;
  cwd: string;
  /** The session starts again after compaction or a pause, rather than for the first time. */
  continues: boolean;
  /** The user, or an error, ended the turn. */
  interrupted: boolean;
  /** Copilot gives a subagent a session of its own, and reports its end as a stop. */
  isSubagent: boolean;
  tool: ToolCall;
  fields: Fields;
}

/** Cursor on Windows gives `/C:/project`. */
const nativePath = (file: string): string => file.replace(/^\/(?=[A-Za-z]:[\\/])/, "");

/** Some tools take a list of replacements, and others are one. */
export const editsIn = (input: Fields): Fields[] => [input.edits ?? input.replacements ?? input].flat().map(fieldsOf);

export const PATCH_HEADER = /^\*\*\* (Add File|Update File|Delete File|Move to): (.+?)\s*$/gm;

const argumentsIn = (text: string): unknown => (text.startsWith("{") ? JSON.parse(text) : { input: text });

const SHELL_TOOL =
  /^(?:(?:write_)?(?:bash|powershell)|shell|pwsh|cmd|monitor|run_shell_command|(?:run_in|send_to)_terminal|exec_command)$/i;
const EDIT_TOOL = /edit|write|replace|create_file|^create$|patch|delete/i;

/** Tools that write no file. A subagent's own calls reach the hooks too, so starting one is among them. */
const READING_TOOL = [
  /^(?:read|view|grep|glob|ls|list|search|find|web|fetch|get_|ask|request_user|report_intent|update_(?:plan|topic))/i,
  /search$|todo|plan_?mode|skill$|^(?:\w+_|run_?sub)?agent$|^task(?:create|update|get|list|output|stop)?$|taskstate/i,
];

function toolOf(fields: Fields, cwd: string): ToolCall {
  const name = stringIn(fields, "tool_name", "toolName") ?? "";
  const raw = fields.tool_input ?? fields.toolArgs;
  const input = fieldsOf(typeof raw === "string" ? argumentsIn(raw) : raw);
  const script = stringIn(input, "command", "cmd", "input", "patch") ?? "";
  const patched = script.includes("*** Begin Patch")
    ? [...script.matchAll(PATCH_HEADER)].map((match) => match[2] ?? "")
    : [];
  const isEdit = EDIT_TOOL.test(name) && script !== "view";
  const named = isEdit ? [input, ...editsIn(input)].flatMap((edit) => pathIn(edit) ?? []) : [];
  const files = [...new Set([...named, ...patched])].map((file) => path.resolve(cwd, nativePath(file)));
  const ourTool = /(?:taskstate\w*?[-_]+|^MCP:)(task_[a-z]+)$/i.exec(name)?.[1];
  let kind: ToolCall["kind"] = "other";
  if (SHELL_TOOL.test(name)) kind = "shell";
  else if (files.length > 0) kind = "edit";
  else if (ourTool || script === "view" || READING_TOOL.some((pattern) => pattern.test(name))) kind = "read";
  const inBackground =
    name === "Monitor" ||
    input.mode === "async" ||
    [input.run_in_background, input.is_background, input.isBackground].includes(true);
  const id = stringIn(fields, "tool_use_id") ?? `${name} ${script.slice(0, 200)}`;
  return { kind, files, script, input, deletes: /delete/i.test(name), inBackground, ourTool, name, id };
}

export function parsePayload(text: string): Payload {
  // PowerShell puts one or two byte order marks first, and may have decoded them as something else.
  const fields = fieldsOf(JSON.parse(text.replace(/^[^ -~]+/, "")));
  const roots = [fields.workspace_roots].flat().filter((root) => typeof root === "string");
  const cwd = nativePath(stringIn(fields, "cwd") || (roots[0] ?? workingFolder()));
  const isSubagent = "parent_agent_id" in fields && fields.agent_id === fields.session_id;
  const parent = isSubagent ? stringIn(fields, "parent_agent_id") : undefined;
  return {
    // Copilot names every event but the start of a subagent.
    event: stringIn(fields, "hook_event_name", "hookEventName") ?? ("agentName" in fields ? "SubagentStart" : ""),
    session: parent ?? stringIn(fields, "conversation_id", "session_id", "sessionId", "transcript_path") ?? "",
    cwd,
    continues: ["compact", "resume"].includes(stringIn(fields, "source") ?? ""),
    interrupted: ["aborted", "error"].includes(stringIn(fields, "status") ?? ""),
    isSubagent,
    tool: toolOf(fields, cwd),
    fields,
  };
}

const CHUNK_BYTES = 64 * 1024;

/** All of standard input. Reading it directly starts faster than a stream, but fails if the pipe is non-blocking. */
export async function readStandardInput(): Promise<string> {
  const chunks: Buffer[] = [];
  try {
    for (;;) {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      const length = fs.readSync(0, chunk);
      if (length === 0) break;
      chunks.push(chunk.subarray(0, length));
    }
  } catch (error) {
    if (errorCode(error) === "EAGAIN") for await (const chunk of process.stdin) chunks.push(chunk as Buffer);
    // Windows reports the end of a pipe as an error.
    else if (errorCode(error) !== "EOF") throw error;
  }
  return Buffer.concat(chunks).toString();
}
