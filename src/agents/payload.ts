import path from "node:path";

export type Fields = Record<string, unknown>;

/** A tool call, whichever agent made it. */
export interface ToolCall {
  kind: "read" | "edit" | "shell" | "other";
  /** The files that an edit names, absolute. */
  files: string[];
  /** A shell command, or the text of a patch. */
  script: string;
  input: Fields;
  deletes: boolean;
}

export interface Payload {
  event: string;
  session: string;
  cwd: string;
  /** The session starts again after compaction or a pause, rather than for the first time. */
  continues: boolean;
  /** The user, or an error, ended the turn. */
  interrupted: boolean;
  tool: ToolCall;
  fields: Fields;
}

const fieldsOf = (value: unknown): Fields => (typeof value === "object" && value !== null ? (value as Fields) : {});

/** The first of several spellings that holds a string. */
export const stringIn = (fields: Fields, ...keys: string[]): string | undefined =>
  keys.map((key) => fields[key]).find((value): value is string => typeof value === "string");

/** Cursor on Windows gives `/C:/project`. */
const nativePath = (file: string): string => file.replace(/^\/(?=[A-Za-z]:[\\/])/, "");

export const pathIn = (input: Fields): string | undefined =>
  stringIn(input, "file_path", "filePath", "path", "notebook_path", "target_file");

/** Some tools take a list of replacements, and others are one. */
export const editsIn = (input: Fields): Fields[] => [input.edits ?? input.replacements ?? input].flat().map(fieldsOf);

export const PATCH_HEADER = /^\*\*\* (Add File|Update File|Delete File|Move to): (.+?)\s*$/gm;

const argumentsIn = (text: string): unknown => (text.startsWith("{") ? JSON.parse(text) : { input: text });

function toolOf(fields: Fields, cwd: string): ToolCall {
  const name = stringIn(fields, "tool_name", "toolName") ?? "";
  const raw = fields.tool_input ?? fields.toolArgs;
  const input = fieldsOf(typeof raw === "string" ? argumentsIn(raw) : raw);
  const script = stringIn(input, "command", "cmd", "input", "patch") ?? "";
  const isShell = /^(?:bash|shell|powershell|run_shell_command|run_in_terminal|exec_command)$/i.test(name);
  const patched = script.includes("*** Begin Patch")
    ? [...script.matchAll(PATCH_HEADER)].map((match) => match[2] ?? "")
    : [];
  const isRead =
    /^(?:read|view|grep|glob|ls|list|search|find|web|todo|update_plan|report_intent)|taskstate/i.test(name) ||
    script === "view";
  const isEdit = /edit|write|replace|create_file|^create$|patch|delete/i.test(name) && !isRead;
  const named = isEdit ? [input, ...editsIn(input)].flatMap((edit) => pathIn(edit) ?? []) : [];
  const files = [...new Set([...named, ...patched])].map((file) => path.resolve(cwd, nativePath(file)));
  let kind: ToolCall["kind"] = isRead ? "read" : "other";
  if (isShell) kind = "shell";
  else if (files.length > 0) kind = "edit";
  return { kind, files, script, input, deletes: /delete/i.test(name) };
}

export function parsePayload(text: string): Payload {
  const fields = fieldsOf(JSON.parse(text));
  const roots = [fields.workspace_roots].flat().filter((root) => typeof root === "string");
  const cwd = nativePath(stringIn(fields, "cwd") || (roots[0] ?? process.cwd()));
  return {
    event: stringIn(fields, "hook_event_name", "hookEventName") ?? "",
    session: stringIn(fields, "conversation_id", "session_id", "sessionId", "transcript_path") ?? "",
    cwd,
    continues: ["compact", "resume"].includes(stringIn(fields, "source") ?? ""),
    interrupted: ["aborted", "error"].includes(stringIn(fields, "status") ?? ""),
    tool: toolOf(fields, cwd),
    fields,
  };
}
