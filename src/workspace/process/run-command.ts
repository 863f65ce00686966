import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { StringDecoder } from "node:string_decoder";
import type { Exit } from "../../judge/results/outcome";
import { Capture, printable } from "./capture";
import { killTree, RUN_MARKER } from "./kill";
import { withProbes, type Hidden } from "./probes";
import { cmdObjection, shellFor } from "./shells";
import { startWatchdog, type Watchdog } from "./watchdog";

export const DEFAULT_TIMEOUT_SECONDS = 600;

/** How long a stopped check may take to clean up, and its pipes to drain. */
const GRACE_MS = 1500;

const MAX_ARGUMENT_BYTES = 100_000;

export interface RunOptions {
  timeoutSeconds?: number;
  signal?: AbortSignal;
  /** Added to the user's environment. */
  env?: NodeJS.ProcessEnv;
  onOutput?(text: string): void;
}

interface Program {
  file: string;
  args: string[];
  cwd: string;
  inCmd?: boolean;
}

/** How the processes of one run are found, and who ends them if we cannot. */
interface Guard {
  marker: string;
  watchdog?: Watchdog;
}

const isWindows = process.platform === "win32";

function environment(marker: string): NodeJS.ProcessEnv {
  return {
    ...process.env,
    // Python trusts its bytecode after a same-size edit within one second, and would test the old code.
    PYTHONDONTWRITEBYTECODE: "1",
    // These describe our own process, and would change how a check's Node or Electron behaves.
    ELECTRON_RUN_AS_NODE: undefined,
    NODE_TEST_CONTEXT: undefined,
    [RUN_MARKER]: [process.env[RUN_MARKER], marker].filter(Boolean).join(" "),
  };
}

/** Runs a program until it ends, times out or is cancelled. No process outlives it. */
async function supervise(program: Program, guard: Guard, options: RunOptions): Promise<Exit | undefined> {
  const { signal, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = options;
  const { marker, watchdog } = guard;
  const child = spawn(program.file, program.args, {
    cwd: program.cwd,
    shell: program.inCmd,
    env: { ...environment(marker), ...options.env },
    detached: !isWindows,
    windowsHide: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  if (child.pid) watchdog?.guard(child.pid);
  const closed = new Promise((resolve) => child.once("close", resolve));
  const capture = new Capture();
  for (const stream of [child.stdout, child.stderr]) {
    const decoder = new StringDecoder();
    stream.on("data", (chunk: Buffer) => {
      const wasFull = capture.overflowed;
      const shown = capture.add(chunk);
      if (shown.length > 0) options.onOutput?.(printable(decoder.write(shown)));
      if (capture.overflowed && !wasFull)
        options.onOutput?.("\n[More than 1 MiB of output. The log will have the end of it.]\n");
    });
  }

  const kill = (how: "SIGTERM" | "SIGKILL"): void => {
    // On Windows the id of a process that has ended may already be another's.
    if (child.pid && !(isWindows && child.exitCode !== null)) killTree(child.pid, marker, how);
  };
  const killNow = (): void => kill("SIGKILL");
  const timers: NodeJS.Timeout[] = [];
  const stop = (): void => {
    kill("SIGTERM");
    timers.push(setTimeout(killNow, GRACE_MS));
  };
  let timedOut = false as boolean;
  const onTimeout = (): void => {
    timedOut = true;
    stop();
  };
  timers.push(setTimeout(onTimeout, Math.min(timeoutSeconds * 1000, 2 ** 31 - 1)));
  signal?.addEventListener("abort", stop);
  process.once("exit", killNow);
  try {
    const [code] = (await once(child, "exit")) as [number | null];
    timers.forEach(clearTimeout);
    killNow();
    await Promise.race([closed, new Promise((resolve) => timers.push(setTimeout(resolve, GRACE_MS)))]);
    return signal?.aborted ? undefined : { code: timedOut ? null : code, timedOut, output: printable(capture.text()) };
  } finally {
    timers.forEach(clearTimeout);
    signal?.removeEventListener("abort", stop);
    process.off("exit", killNow);
    child.stdout.destroy();
    child.stderr.destroy();
  }
}

/** Adds what the shell's exit code left out, and says so in the output. */
function corrected(exit: Exit, hidden: Hidden | undefined, options: RunOptions): Exit {
  if (!hidden || exit.timedOut) return exit;
  const result = hidden.missingProgram ? { ...exit, missingProgram: hidden.missingProgram } : exit;
  if (exit.code !== 0) return result;
  const line = `${/[^\n]$/.test(exit.output) ? "\n" : ""}[Task State] ${printable(hidden.explanation)}\n`;
  options.onOutput?.(line);
  return { ...result, code: hidden.code, output: exit.output + line };
}

async function runInCmd(command: string, cwd: string, options: RunOptions): Promise<Exit | undefined> {
  const objection = cmdObjection(command);
  if (!objection) return supervise({ file: command, args: [], cwd, inCmd: true }, { marker: randomUUID() }, options);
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
  const shell = shellFor(command, options.env?.PATH ?? process.env.PATH ?? "");
  if (shell.kind === "cmd") return runInCmd(command, cwd, options);

  const scratchFolder = fs.mkdtempSync(path.resolve(os.tmpdir(), "taskstate-run-"));
  const scratchFile = (name: string, text: string): string => {
    const file = path.join(scratchFolder, name);
    fs.writeFileSync(file, text);
    return isWindows ? file.replaceAll("\\", "/") : file;
  };
  const marker = randomUUID();
  const watchdog = startWatchdog(marker, scratchFolder);
  try {
    const reportFile = scratchFile("report", "");
    const script = withProbes(command, reportFile);
    // Windows would change the quotes and backslashes of an argument, and every system limits its length.
    const fitsArgument = !isWindows && Buffer.byteLength(script.text) < MAX_ARGUMENT_BYTES;
    const input = fitsArgument ? ["-c", script.text] : [scratchFile("check.sh", script.text)];
    const program = { file: shell.file, args: [...shell.options, ...input], cwd };
    const exit = await supervise(program, { marker, watchdog }, options);
    if (!exit) return undefined;
    const hidden = fs.existsSync(reportFile)
      ? script.hiddenIn(fs.readFileSync(reportFile, "utf8"), exit.output)
      : { code: 1, explanation: `The check removed ${scratchFolder}, so it is not known whether all of it passed.` };
    return corrected(exit, hidden, options);
  } finally {
    watchdog?.dismiss();
    fs.rmSync(scratchFolder, { recursive: true, force: true });
  }
}
