import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { StringDecoder } from "node:string_decoder";
import type { Exit } from "../../judge/results/outcome";
import { Capture, printable } from "./capture";
import { killTree, RUN_MARKER } from "./kill";

export const DEFAULT_TIMEOUT_SECONDS = 600;

/** How long a stopped check may take to clean up, and its pipes to drain. */
const GRACE_MS = 1500;

export interface RunOptions {
  timeoutSeconds?: number;
  signal?: AbortSignal;
  /** Added to the user's environment. */
  env?: NodeJS.ProcessEnv;
  onOutput?(text: string): void;
}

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

/** Runs a command in the system's shell. Resolves to undefined if it was cancelled. No process outlives it. */
export async function runCommand(command: string, cwd: string, options: RunOptions): Promise<Exit | undefined> {
  const { signal, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = options;
  if (signal?.aborted) return undefined;
  const marker = randomUUID();
  const isWindows = process.platform === "win32";
  const child = spawn(command, {
    cwd,
    shell: true,
    env: { ...environment(marker), ...options.env },
    detached: !isWindows,
    windowsHide: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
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
