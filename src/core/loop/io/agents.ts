import { TaskError } from "../../common/errors";
import { system, type System } from "../../common/io/system";
import { commandsOfScript, PLUMBING } from "../../findings/scripts/script-commands";
import { onPath } from "../../prompt/io/cli-command";
import { codeSpan } from "../../task/commands";

/** These reach the approved checks, and record the agent's work. */
const OURS = ["run", "status", "tick", "untick", "attempt", "note"].map((name) => `taskstate ${name}`);

const READ_GIT = ["status", "diff", "log", "show", "blame", "grep", "ls-files"].map((name) => `git ${name}`);

/** Agents judge each command of a line by itself. One with a mark that their rules use cannot be allowed. */
const rulesFor = (checks: string[], on: System): string[] =>
  checks
    .flatMap(commandsOfScript)
    .flatMap((words) => (PLUMBING.test(words[0] ?? "") || /[(),*$\n]/.test(words.join(" ")) ? [] : words.join(" ")))
    .filter((rule) => on.canQuote(rule));

interface Row {
  name: string;
  /** The first of these that is installed. */
  programs: string[];
  /** They read the prompt from standard input, print JSON lines, and allow edits and the commands that start so. */
  args(allowed: string[], on: System): string[];
  /** Where `args` limits its commands, those by which it deletes a file. None reaches outside the project. */
  deletesWith?: string[];
  /** Its rules name a program and no arguments. To allow a check would allow all of `node`, so none is. */
  allowsOnlyPrograms?: boolean;
  /** More arguments for a copy of the project, which nobody can have trusted. */
  inCopy?: string[];
  reportsCost?: boolean;
  /** The option that limits what one round may cost. */
  budgetOption?: string;
  /** Its shell sets the PATH anew, so the prompt has to give our command's whole path. */
  resetsPath?: boolean;
  /** What may keep it from editing, where we could lift that only by weakening its permission checks. */
  ifIdle?(on: System): string | undefined;
}

/** Unlike `rm`, these stay inside the repository. */
const GIT_DELETES = ["git rm", "git clean -f --"];

/** How each agent is started with nobody there. No row skips an agent's permission checks. */
export const LOOP_AGENTS = {
  claude: {
    name: "Claude Code",
    programs: ["claude"],
    args(allowed, { isWindows }) {
      // Each of its shells has rules of its own.
      const shells = isWindows ? ["Bash", "PowerShell"] : ["Bash"];
      const rules = shells.flatMap((shell) => allowed.map((command) => `${shell}(${command}:*)`));
      return [
        ...["-p", "--output-format", "stream-json", "--verbose", "--permission-mode", "acceptEdits"],
        `--allowedTools=${[...rules, "mcp__taskstate"].join()}`,
      ];
    },
    // That mode allows it inside the project.
    deletesWith: ["rm"],
    reportsCost: true,
    budgetOption: "--max-budget-usd",
  },
  codex: {
    name: "Codex",
    programs: ["codex"],
    args: () => ["exec", "--json", "--sandbox", "workspace-write"],
    resetsPath: true,
    ifIdle: ({ isWindows }) =>
      isWindows
        ? "On Windows, Codex can only read until its sandbox is set up. Start it once by hand to do that."
        : undefined,
  },
  gemini: {
    name: "Gemini CLI",
    programs: ["gemini"],
    args: (allowed) => [
      ...["--output-format", "stream-json", "--approval-mode", "auto_edit"],
      `--allowed-tools=${[...allowed, ...GIT_DELETES].map((command) => `run_shell_command(${command})`).join()}`,
    ],
    deletesWith: GIT_DELETES,
    inCopy: ["--skip-trust"],
  },
  copilot: {
    name: "Copilot CLI",
    programs: ["copilot"],
    args: () => [
      ...["--output-format", "json", "--no-ask-user", "--allow-tool=write", "--allow-tool=taskstate"],
      // It checks by itself that a command's paths are inside the project.
      `--allow-tool=${["taskstate:*", "rm:*", ...READ_GIT].map((command) => `shell(${command})`).join()}`,
    ],
    deletesWith: ["rm"],
    allowsOnlyPrograms: true,
  },
  cursor: {
    name: "Cursor",
    programs: ["cursor-agent", "agent"],
    args: () => ["-p", "--output-format", "stream-json", "--trust"],
    ifIdle: () => 'If Cursor only proposed its edits, update it, or allow "Write(**)" in its permissions.',
  },
  opencode: { name: "opencode", programs: ["opencode"], args: () => ["run", "--format", "json"], reportsCost: true },
} satisfies Record<string, Row>;

export type LoopAgent = keyof typeof LOOP_AGENTS;

export interface AgentCommand {
  name: string;
  /** A line for the shell, exactly as the person sees it. */
  command: string;
  /** Whether its shell finds `taskstate` by that name. */
  keepsPath: boolean;
  /** What it is told that it may run, where we limit that. */
  mayRun?: string;
  /** False if it is known to report none. */
  mayReportCost: boolean;
  budgetOption?: string;
  /** What a person is told if it never changes a file. */
  ifIdle?: string;
}

/** Its whole path, so that no program in the project can stand in for it. */
export const programOf = (agent: LoopAgent): string | undefined =>
  LOOP_AGENTS[agent].programs.map(onPath).find(Boolean);

function mayRunText(checks: string[], deletesWith: string[]): string {
  const spans = (commands: string[]): string => commands.map(codeSpan).join(", ");
  const own = checks.length > 0 ? `${spans(checks)} with any arguments, ` : "";
  return `You may also run ${own}git to read, and ${spans(deletesWith)} to delete a file. Other commands may be denied.`;
}

/** `checks` are the approved commands, and `more` the person's own arguments for the agent. */
export function commandOfAgent(agent: LoopAgent, checks: string[], more: string[] = [], on = system): AgentCommand {
  const row: Row = LOOP_AGENTS[agent];
  const { name, programs, resetsPath, deletesWith, reportsCost = false, budgetOption } = row;
  const rules = row.allowsOnlyPrograms ? [] : [...new Set(rulesFor(checks, on))];
  const words = [programOf(agent) ?? programs[0] ?? agent, ...row.args([...OURS, ...rules, ...READ_GIT], on), ...more];
  return {
    name,
    command: words.map((word) => on.shellWord(word)).join(" "),
    keepsPath: !resetsPath,
    mayRun: deletesWith && mayRunText(rules.slice(0, 10), deletesWith),
    mayReportCost: reportsCost,
    budgetOption,
    ifIdle: row.ifIdle?.(on),
  };
}

export function commandForOpinion(agent: LoopAgent, checks: string[], more: string[] = []): AgentCommand {
  const row: Row = LOOP_AGENTS[agent];
  return commandOfAgent(agent, checks, [...(row.inCopy ?? []), ...more]);
}

export function ownCommand(command: string): AgentCommand {
  if (!command.trim()) throw new TaskError("Give the command that starts the agent.");
  return { name: "The agent", command: command.trim(), keepsPath: false, mayReportCost: true };
}
