import { TaskError } from "../../common/errors";
import { onPath, shellWord } from "../../prompt/io/cli-command";

/** All that an agent may run: these reach the approved checks, and record its work. */
const ALLOWED = ["run", "status", "tick", "untick", "attempt", "note"].map((name) => `taskstate ${name}`);

interface Row {
  name: string;
  /** The first of these that is installed. */
  programs: string[];
  /** They read the prompt from standard input, print JSON lines, and allow edits and `ALLOWED`. */
  args: string[];
  /** Its shell sets the PATH anew, so the prompt has to give our command's whole path. */
  resetsPath?: boolean;
}

/** How each agent is started with nobody there. No row skips an agent's permission checks. */
export const LOOP_AGENTS = {
  claude: {
    name: "Claude Code",
    programs: ["claude"],
    args: [
      ...["-p", "--output-format", "stream-json", "--verbose", "--permission-mode", "acceptEdits"],
      `--allowedTools=${[...ALLOWED.map((command) => `Bash(${command}:*)`), "mcp__taskstate"].join()}`,
    ],
  },
  codex: {
    name: "Codex",
    programs: ["codex"],
    args: ["exec", "--json", "--sandbox", "workspace-write"],
    resetsPath: true,
  },
  gemini: {
    name: "Gemini CLI",
    programs: ["gemini"],
    args: [
      ...["--output-format", "stream-json", "--approval-mode", "auto_edit"],
      `--allowed-tools=${ALLOWED.map((command) => `run_shell_command(${command})`).join()}`,
    ],
  },
  copilot: {
    name: "Copilot CLI",
    programs: ["copilot"],
    args: [
      ...["--output-format", "json", "--no-ask-user", "--allow-tool=write", "--allow-tool=taskstate"],
      "--allow-tool=shell(taskstate:*)",
    ],
  },
  cursor: {
    name: "Cursor",
    programs: ["cursor-agent", "agent"],
    args: ["-p", "--output-format", "stream-json", "--trust"],
  },
  opencode: { name: "opencode", programs: ["opencode"], args: ["run", "--format", "json"] },
} satisfies Record<string, Row>;

export type LoopAgent = keyof typeof LOOP_AGENTS;

export interface AgentCommand {
  name: string;
  /** A line for the shell, exactly as the person sees it. */
  command: string;
  /** Whether its shell finds `taskstate` by that name. */
  keepsPath: boolean;
}

/** Its whole path, so that no program in the project can stand in for it. */
export const programOf = (agent: LoopAgent): string | undefined =>
  LOOP_AGENTS[agent].programs.map(onPath).find(Boolean);

/** `more` are the person's own arguments for the agent. */
export function commandOfAgent(agent: LoopAgent, more: string[] = []): AgentCommand {
  const { name, programs, args, resetsPath }: Row = LOOP_AGENTS[agent];
  const words = [programOf(agent) ?? programs[0] ?? agent, ...args, ...more];
  return { name, command: words.map((word) => shellWord(word)).join(" "), keepsPath: !resetsPath };
}

export function ownCommand(command: string): AgentCommand {
  if (!command.trim()) throw new TaskError("Give the command that starts the agent.");
  return { name: "The agent", command: command.trim(), keepsPath: false };
}
