// The command lines by which agents start the launcher. They are committed, so each has to suit a teammate's system.
// Where the launcher is missing they exit 0 in silence: on any other code Gemini and Copilot deny every tool call.
import { system } from "../../core";
import { AGENTS, type Agent } from "./protocols";

const SH = '"${TASKSTATE_HOME:-$HOME/.local/state/taskstate}/bin/taskstate"';
const POWERSHELL =
  "((@($env:TASKSTATE_HOME, ($HOME + '/.local/state/taskstate')) -ne $null)[0] + '/bin/taskstate.cmd')";

/**
 * One line that is both sh and PowerShell, for an agent whose settings hold one command for all systems.
 *
 * `\'` opens a string in PowerShell and is a plain character in sh. From there on, what is code in one shell is a
 * string in the other, so neither half may hold a `'`. Cursor adds to the line: in PowerShell it pipes the payload
 * into the first command, which `set` keeps in a variable, and in sh it gives the last command a here-document.
 */
function forBothShells(agent: Agent): string {
  const sh = `hook() { ${SH} hook ${agent} 2>/dev/null || true; }; hook`;
  // Gemini fills in any `$NAME` that is in its environment, so the names here are ones that will not be.
  const call = `& "$tsHome/bin/taskstate.cmd" hook ${agent}`;
  const powershell = [
    '$tsHome = "${env:TASKSTATE_HOME}"',
    'if (!$tsHome) { $tsHome = "${env:USERPROFILE}/.local/state/taskstate" }',
    "$OutputEncoding = [Text.Encoding]::UTF8",
    `if ($tsInput) { $tsInput | ${call} } else { ${call} }`,
  ].join("; ");
  return String.raw`set tsInput -Description \'; ${sh} '; try { ${powershell} } catch {}; exit 0; '\'`;
}

/** Codex gives this to PowerShell, cmd or Git Bash. It has no `$` or `%`, which those would expand. */
function forAnyWindowsShell(agent: Agent): string {
  const variable = (name: string): string => `[Environment]::GetEnvironmentVariable('${name}')`;
  const homes = `@(${variable("TASKSTATE_HOME")}, (${variable("USERPROFILE")} + '/.local/state/taskstate'))`;
  const launcher = `((${homes} -match '.')[0] + '/bin/taskstate.cmd')`;
  return `powershell -NoProfile -Command "try { & ${launcher} hook ${agent} } catch {}; exit 0"`;
}

export const hookCommands = (agent: Agent): Record<"sh" | "powershell" | "both" | "windows", string> => ({
  sh: `${SH} hook ${agent} 2>/dev/null || exit 0`,
  powershell: `try { & ${POWERSHELL} hook ${agent} } catch {}; exit 0`,
  both: forBothShells(agent),
  windows: forAnyWindowsShell(agent),
});

const MCP = { sh: `exec ${SH} mcp`, powershell: `& ${POWERSHELL} mcp` };

export const mcpCommand = (): { command: string; args: string[] } =>
  system.isWindows
    ? { command: "powershell", args: ["-NoProfile", "-Command", MCP.powershell] }
    : { command: "sh", args: ["-c", MCP.sh] };

/** Whether JSON holds a string that is one of these commands. One that someone added to is theirs, and is never replaced. */
export function holdsOurCommand(json: string): boolean {
  const commands = [MCP, ...AGENTS.map(hookCommands)].flatMap((forEachShell) => Object.values(forEachShell));
  return commands.some((command) => json.includes(JSON.stringify(command)));
}
