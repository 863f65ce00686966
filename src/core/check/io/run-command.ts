import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { StringDecoder } from "node:string_decoder";
import { environment } from "../../common/io/caller";
import { LOOP_VARIABLE } from "../../common/io/paths";
import type { Exit } from "../results/outcome";
import { withProbes, type HiddenFailure } from "../shell/probes";
import { Capture, OVERFLOW_NOTICE, printable } from "./capture";
import type { RunTracking } from "./kill";
import { inShell } from "./shell-run";
import { cmdObjection, shellFor, withRealPipe } from "./shells";
import { supervise, type Program, type Supervision } from "./supervise";

export const DEFAULT_TIMEOUT_SECONDS = 600;

export interface RunOptions {
  timeoutSeconds?: number;
  signal?: AbortSignal;
  /** Added to the user's environment. */
  env?: NodeJS.ProcessEnv;
  onOutput?(text: string): void;
}

/** Resolves to undefined if it was cancelled. */
async function runCapturing(program: Program, tracking: RunTracking, options: RunOptions): Promise<Exit | undefined> {
  const { signal, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = options;
  const capture = new Capture();
  const decoders = { stdout: new StringDecoder(), stderr: new StringDecoder() };
  const onData: Supervision["onData"] = (chunk, stream) => {
    const wasFull = capture.overflowed;
    const shown = capture.add(chunk);
    if (shown.length > 0) options.onOutput?.(printable(decoders[stream].write(shown)));
    if (capture.overflowed && !wasFull) options.onOutput?.(OVERFLOW_NOTICE);
  };
  // A check may run tasks of its own, which have nothing to do with the loop that its agent is in.
  const env = { [LOOP_VARIABLE]: undefined, ...options.env, ...program.env };
  const exit = await supervise({ ...program, env }, tracking, { timeoutMs: timeoutSeconds * 1000, signal, onData });
  return signal?.aborted ? undefined : { ...exit, output: printable(capture.text()) };
}

/** Adds what the shell's exit code left out, and says so in the output. */
function withHiddenFailure(exit: Exit, hidden: HiddenFailure | undefined, options: RunOptions): Exit {
  if (!hidden || exit.timedOut) return exit;
  const result = hidden.missingProgram ? { ...exit, missingProgram: hidden.missingProgram } : exit;
  if (exit.code !== 0) return result;
  const line = `${/[^\n]$/.test(exit.output) ? "\n" : ""}[Task State] ${printable(hidden.explanation)}\n`;
  options.onOutput?.(line);
  return { ...result, code: hidden.code, output: exit.output + line };
}

async function runInCmd(command: string, cwd: string, options: RunOptions): Promise<Exit | undefined> {
  const objection = cmdObjection(command);
  if (!objection) return runCapturing({ file: command, args: [], cwd, inCmd: true }, { marker: randomUUID() }, options);
  const output = `[Task State] This check was not run: cmd.exe ${objection}. Install Git for Windows, which has bash.\n`;
  options.onOutput?.(output);
  return { code: 127, timedOut: false, output, missingProgram: "bash" };
}

/**
 * Runs a command in bash, or else the system's shell. The code is not 0 if a program failed or was missing, even where
 * the shell would let that pass. Resolves to undefined if it was cancelled. No process outlives it.
 */
export async function runCommand(command: string, cwd: string, options: RunOptions): Promise<Exit | undefined> {
  if (options.signal?.aborted) return undefined;
  const shell = shellFor(command, options.env?.PATH ?? environment().PATH ?? "");
  if (shell.kind === "cmd") return runInCmd(command, cwd, options);

  return inShell(shell, async (run) => {
    const reportFile = run.scratchFile("report", "");
    const script = withProbes(command, reportFile);
    const program = run.programFor(script.text);
    const exit = await runCapturing(
      { ...program, args: withRealPipe(shell, program.args), cwd },
      run.tracking,
      options,
    );
    if (!exit) return undefined;
    const explanation = `The check removed ${path.dirname(reportFile)}, so it is not known whether all of it passed.`;
    const hidden = fs.existsSync(reportFile)
      ? script.hiddenIn(fs.readFileSync(reportFile, "utf8"), exit.output)
      : { code: 1, explanation };
    return withHiddenFailure(exit, hidden, options);
  });
}
