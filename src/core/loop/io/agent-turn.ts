import { randomUUID } from "node:crypto";
import { inShell } from "../../check/io/shell-run";
import { shellFor } from "../../check/io/shells";
import { supervise, type Supervision } from "../../check/io/supervise";
import { environment } from "../../common/io/caller";
import type { Mask } from "../../secrets/mask";
import type { AgentWork } from "../events";
import { rateLimitIn } from "../rate-limit";
import type { AgentCommand } from "./agents";
import { Transcript } from "./transcript";

interface AgentCall {
  /** A command line for the shell. */
  command: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  prompt: string;
}

/** Runs an agent with a prompt on its standard input. Nothing that it started outlives it, or us. */
function runAgent({ command, cwd, env, prompt }: AgentCall, supervision: Supervision): ReturnType<typeof supervise> {
  const shell = shellFor(command, environment().PATH ?? "");
  if (shell.kind === "posix")
    return inShell(shell, (run) => {
      const program = run.programFor(command);
      return supervise({ ...program, cwd, env: { ...env, ...program.env }, input: prompt }, run.tracking, supervision);
    });
  // cmd.exe would otherwise prefer a program of that name in the project.
  const safe = { ...env, NoDefaultCurrentDirectoryInExePath: "1" };
  const program = { file: command, args: [], inCmd: true, cwd, env: safe, input: prompt };
  return supervise(program, { marker: randomUUID() }, supervision);
}

/** How bash and cmd.exe say that there is no such program, or that it cannot be run. */
const NOT_STARTED = [126, 127, 9009];

export interface TurnOptions {
  timeoutMs: number;
  costLeft: number;
  signal: AbortSignal;
  /** Added to the user's environment. */
  env?: NodeJS.ProcessEnv;
  mask: Mask;
  onOutput(text: string): void;
}

export interface Turn {
  exitCode: number | null;
  timedOut: boolean;
  wasStopped: boolean;
  durationMs: number;
  transcript: Transcript;
}

/** Starts a fresh agent on a prompt, and waits for it to end. */
export async function runTurn(
  agent: AgentCommand,
  call: Omit<AgentCall, "command">,
  options: TurnOptions,
): Promise<Turn> {
  const { timeoutMs, signal, mask } = options;
  const transcript = new Transcript(mask, (text) => options.onOutput(text));
  const hasBudget = agent.budgetOption !== undefined && options.costLeft < Infinity;
  const budget = hasBudget ? ` ${agent.budgetOption} ${Math.max(options.costLeft, 0.01).toFixed(2)}` : "";
  const startedMs = Date.now();
  const { code, timedOut } = await runAgent(
    { ...call, command: agent.command + budget },
    { timeoutMs, signal, onData: (chunk, stream) => transcript.add(chunk, stream) },
  );
  transcript.end();
  return { exitCode: code, timedOut, wasStopped: signal.aborted, durationMs: Date.now() - startedMs, transcript };
}

/** How a turn ended. Some agents exit with 0 after a rate limit, so one that changed nothing is read for that too. */
export function endingOf(turn: Turn, hasChanged: boolean): Pick<AgentWork, "outcome" | "retryAfterMs" | "lastWords"> {
  const { exitCode, timedOut, wasStopped, transcript } = turn;
  const hasFailed = exitCode !== 0 || transcript.error !== undefined;
  const rateLimit = hasFailed || !hasChanged ? rateLimitIn(transcript.ending(hasFailed)) : undefined;
  const ending = (outcome: AgentWork["outcome"], wentWrong: boolean) => ({
    outcome,
    retryAfterMs: rateLimit?.retryAfterMs ?? null,
    lastWords: transcript.lastWords(wentWrong),
  });
  if (wasStopped) return ending("stopped", false);
  if (rateLimit) return ending("rate_limited", true);
  if (timedOut) return ending("timed_out", false);
  if (NOT_STARTED.includes(exitCode ?? 0) && !hasChanged) return ending("not_started", true);
  return ending(hasFailed ? "failed" : "finished", hasFailed);
}
