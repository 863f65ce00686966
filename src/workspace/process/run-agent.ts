import { randomUUID } from "node:crypto";
import { shellFor } from "./shells";
import { supervise, type Program, type Supervision } from "./supervise";
import { startWatchdog } from "./watchdog";

export interface AgentCall {
  /** A command line for the shell. */
  command: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  prompt: string;
}

function programOf({ command, cwd, env, prompt }: AgentCall): Program {
  const shell = shellFor(command, process.env.PATH ?? "");
  if (shell.kind === "posix")
    return { file: shell.file, args: [...shell.options, "-c", command], cwd, env, input: prompt };
  // cmd.exe would otherwise prefer a program of that name in the project.
  const safe = { ...env, NoDefaultCurrentDirectoryInExePath: "1" };
  return { file: command, args: [], inCmd: true, cwd, env: safe, input: prompt };
}

/** Runs an agent with a prompt on its standard input. Nothing that it started outlives it, or us. */
export async function runAgent(call: AgentCall, supervision: Supervision): ReturnType<typeof supervise> {
  const marker = randomUUID();
  const watchdog = startWatchdog(marker, []);
  try {
    return await supervise(programOf(call), { marker, watchdog }, supervision);
  } finally {
    watchdog?.dismiss();
  }
}
