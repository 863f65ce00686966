import path from "node:path";
import type { AgentWork } from "../../judge/loop/events";
import type { Snapshot } from "../../judge/snapshot";
import type { Mask } from "../../present/secrets";
import { LOOP_VARIABLE, projectRoot } from "../../workspace/places";
import { runAgent, type TaskService } from "../../workspace/service";
import { shellWord } from "../connect/cli-command";
import { launcherFile } from "../connect/launcher";
import type { AgentCommand } from "./commands";
import { rateLimitIn } from "./rate-limit";
import { Transcript } from "./transcript";

/** How bash and cmd.exe say that there is no such program, or that it cannot be run. */
const NOT_STARTED = [126, 127, 9009];

export interface TurnOptions {
  timeoutMs: number;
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

/** Starts a fresh agent on the restart prompt, and waits for it to end. */
export async function takeTurn(
  service: TaskService,
  snapshot: Snapshot,
  agent: AgentCommand,
  options: TurnOptions,
): Promise<Turn> {
  const { timeoutMs, signal, mask } = options;
  const cwd = projectRoot(service.folder);
  const command = agent.keepsPath ? "taskstate" : shellWord(launcherFile());
  const prompt = service.promptFrom(snapshot, cwd, { command, isInLoop: true });
  const searchPath = [path.dirname(launcherFile()), options.env?.PATH ?? process.env.PATH].join(path.delimiter);
  const env = { ...options.env, PATH: searchPath, [LOOP_VARIABLE]: service.file };
  const transcript = new Transcript(mask, (text) => options.onOutput(text));
  const startedMs = Date.now();
  const { code, timedOut } = await runAgent(
    { command: agent.command, cwd, env, prompt },
    { timeoutMs, signal, onData: (chunk, stream) => transcript.add(chunk, stream) },
  );
  transcript.end();
  return { exitCode: code, timedOut, wasStopped: signal.aborted, durationMs: Date.now() - startedMs, transcript };
}

/** How a turn ended. Some agents exit with 0 after a rate limit, so one that changed nothing is read for that too. */
export function endingOf(turn: Turn, hasChanged: boolean): Pick<AgentWork, "outcome" | "retryAfterMs" | "lastWords"> {
  const { exitCode, timedOut, wasStopped, transcript } = turn;
  const hasFailed = exitCode !== 0 || transcript.error !== undefined;
  const rateLimit = hasFailed || !hasChanged ? rateLimitIn(transcript.ending, hasFailed) : undefined;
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
