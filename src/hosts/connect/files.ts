import fs from "node:fs";
import path from "node:path";
import { parse as parseToml } from "smol-toml";
import { Source, type Value } from "../../core";
import { holdsOurCommand, hookCommands, mcpCommand } from "../hooks/commands";
import { PROTOCOLS, type Agent, type Occasion } from "../hooks/protocols";
import { addAt, removeOurs } from "./json-config";

/** One thing that connecting puts into one file. Adding twice changes nothing. */
export interface Piece {
  file: string;
  role: "hooks" | "MCP server" | "instructions";
  add(text: string): string;
  /** The lists and keys of `original`, the text before connecting, stay even if they are left empty. */
  remove(text: string, original?: string): string;
  isIn(text: string): boolean;
}

const TIMEOUT_SECONDS = 20;

function jsonPiece(file: string, role: Piece["role"], key: string, additions: [string[], Value][]): Piece {
  const remove = (text: string, original?: string): string =>
    holdsOurCommand(text) ? removeOurs(text, key, original) : text;
  const addAll = (text: string): string =>
    additions.reduce((result, [keys, value]) => addAt(result, keys, value), text.trim() ? text : "{}\n");
  // An entry from another release or system is replaced, so that no hook fires twice.
  const add = (text: string): string => (addAll(text) === text ? text : addAll(remove(text)));
  return { file, role, add, remove, isIn: (text) => remove(text) !== text };
}

function hooks(agent: Agent): Piece {
  const { sh, powershell, both, windows } = hookCommands(agent);
  const timeout = TIMEOUT_SECONDS;
  const entries: Record<Agent, Record<string, Value>> = {
    claude: { hooks: [{ type: "command", command: both, timeout }] },
    codex: { hooks: [{ type: "command", command: sh, commandWindows: windows, timeout }] },
    gemini: { hooks: [{ name: "taskstate", type: "command", command: both, timeout: timeout * 1000 }] },
    copilot: { type: "command", bash: sh, powershell, timeoutSec: timeout },
    cursor: { command: both, timeout },
  };
  const { hooksFile, events, toolsAfter } = PROTOCOLS[agent];
  const entryFor = (occasion: Occasion): Value =>
    occasion === "afterTool" && toolsAfter ? { matcher: toolsAfter, ...entries[agent] } : entries[agent];
  const version: [string[], Value][] = agent === "copilot" || agent === "cursor" ? [[["version"], 1]] : [];
  return jsonPiece(hooksFile, "hooks", "hooks", [
    ...version,
    ...Object.entries(events).map(([event, occasion]): [string[], Value] => [["hooks", event], [entryFor(occasion)]]),
  ]);
}

const mcpJson = (file: string, more: Record<string, Value> = {}): Piece =>
  jsonPiece(file, "MCP server", "mcpServers", [[["mcpServers", "taskstate"], { ...more, ...mcpCommand() }]]);

/**
 * A block between two marker lines, at the end of the file. People and tools put their own text between markers, so
 * only the lines that match `ownLine` are taken out with them.
 */
function blockPiece(
  file: string,
  role: Piece["role"],
  comment: (text: string) => string,
  body: string,
  ownLine: string,
): Piece {
  const begin = comment("taskstate:begin");
  const end = comment("taskstate:end");
  const lineEnd = String.raw`\r?\n`;
  const ownLines = String.raw`(?:\s+(?:${ownLine})(?=${lineEnd}|$))*`;
  const block = new RegExp(String.raw`(?:${lineEnd})?${begin}${ownLines}(?:\s+${end})?(?:${lineEnd})?`);
  const add = (text: string): string => {
    if (block.test(text)) return text;
    let gap = text.endsWith("\n") ? "\n" : "\n\n";
    if (text === "") gap = "";
    return text + `${gap}${begin}\n${body}\n${end}\n`.replaceAll("\n", new Source(text).eol);
  };
  const remove = (text: string): string =>
    text
      .replace(block, (found, at: number) => {
        const wouldJoinLines = at > 0 && text[at - 1] !== "\n" && at + found.length < text.length;
        return wouldJoinLines ? new Source(text).eol : "";
      })
      .replace(new RegExp(`^${end}(?:\\r?\\n|$)`, "m"), "");
  return { file, role, add, remove, isIn: (text) => block.test(text) };
}

/** Our table's header, or a key of it, whose value may be a list over several lines. */
const OUR_TOML_LINE = String.raw`\[mcp_servers\.taskstate[.\]].*|[\w.]+ *= *(?:\[\s*\n[^]*?\n\s*\]|.*)`;

/** Codex gives a server few variables unless they are named. Checks find their toolchain by these. */
const CODEX_VARIABLES = [
  "TASKSTATE_HOME TASKSTATE_HOOKS TASKSTATE_TIMEOUT",
  "VIRTUAL_ENV CONDA_PREFIX PYTHONPATH PYENV_VERSION JAVA_HOME ANDROID_HOME GRADLE_USER_HOME DOTNET_ROOT",
  "GOPATH GOROOT GOFLAGS CARGO_HOME RUSTUP_HOME GEM_HOME GEM_PATH NODE_PATH VOLTA_HOME",
].flatMap((names) => names.split(" "));

function codexMcp(): Piece {
  const { command, args } = mcpCommand();
  // The server runs outside Codex's sandbox, so the one tool that runs code still asks.
  const body = [
    "[mcp_servers.taskstate]",
    `command = ${JSON.stringify(command)}`,
    `args = ${JSON.stringify(args)}`,
    `env_vars = ${JSON.stringify(CODEX_VARIABLES)}`,
    "tool_timeout_sec = 1800",
    'default_tools_approval_mode = "approve"',
    'tools.task_run.approval_mode = "prompt"',
  ].join("\n");
  const piece = blockPiece(".codex/config.toml", "MCP server", (text) => `# ${text}`, body, OUR_TOML_LINE);
  const servers = (text: string): object =>
    (parseToml(text.replace(/^\uFEFF/, "")).mcp_servers as object | undefined) ?? {};
  const add = (text: string): string => {
    const added = "taskstate" in servers(text) ? text : piece.add(text);
    // Throws if the file defines its servers in a way that a new table cannot join.
    servers(added);
    return added;
  };
  return { ...piece, add };
}

const INSTRUCTION_TEXT = `## Task State

If this project has a \`TASK_STATE.md\` or \`*.task.md\`, read it before you start and after compaction (the \`task_read\`
tool, where you have it). Its goal, constraints and criteria are the user's: do not edit them. Do not retry its failed
attempts. Run its checks (\`task_run\`) before you say that work is done, and report the exact result.`;

/** A pattern for any one line of that text. */
const INSTRUCTION_LINE = INSTRUCTION_TEXT.replace(/[.*()]/g, "\\$&").replace(/\n+/g, "|");

const instructions = (file: string): Piece =>
  blockPiece(file, "instructions", (text) => `<!-- ${text} -->`, INSTRUCTION_TEXT, INSTRUCTION_LINE);

/** Where our instructions go: into the first file of `read` that exists, else into the `usual` one. */
const INSTRUCTION_FILES: Record<Agent, { usual: string; read: string[] }> = {
  // Claude reads AGENTS.md only while there is no CLAUDE.md, so creating one would hide the user's instructions.
  claude: { usual: "CLAUDE.md", read: ["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"] },
  codex: { usual: "AGENTS.md", read: ["AGENTS.override.md", "AGENTS.md"] },
  gemini: { usual: "GEMINI.md", read: ["GEMINI.md"] },
  copilot: { usual: "AGENTS.md", read: ["AGENTS.md"] },
  cursor: { usual: "AGENTS.md", read: ["AGENTS.md"] },
};

const SERVERS: Record<Agent, () => Piece> = {
  claude: () => mcpJson(".mcp.json"),
  codex: codexMcp,
  gemini: () => mcpJson(".gemini/settings.json"),
  copilot: () => mcpJson(".mcp.json"),
  cursor: () => mcpJson(".cursor/mcp.json", { type: "stdio" }),
};

/** What connecting an agent puts into a project. */
export function piecesFor(agent: Agent, root: string): Piece[] {
  const { usual, read } = INSTRUCTION_FILES[agent];
  const file = read.find((each) => fs.existsSync(path.join(root, each))) ?? usual;
  return [hooks(agent), SERVERS[agent](), instructions(file)];
}

/** What connecting may have put there, whichever instruction files existed then. */
export const possiblePieces = (agent: Agent): Piece[] => [
  hooks(agent),
  SERVERS[agent](),
  ...INSTRUCTION_FILES[agent].read.map(instructions),
];
