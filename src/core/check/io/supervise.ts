import { spawn } from "node:child_process";
import { once } from "node:events";
import { environment } from "../../common/io/caller";
import { system } from "../../common/io/system";
import { LONGEST_TIMER_MS } from "../../task/limits";
import { killTree, RUN_MARKER, type RunTracking } from "./kill";

/** How long a stopped program may take to clean up, and its pipes to drain. */
const GRACE_MS = 1500;

export interface Program {
  file: string;
  args: string[];
  cwd: string;
  inCmd?: boolean;
  /** Added to the user's environment. */
  env?: NodeJS.ProcessEnv;
  /** Its standard input, which is empty otherwise. */
  input?: string;
}

export interface Supervision {
  timeoutMs: number;
  signal?: AbortSignal;
  onData(chunk: Buffer, stream: "stdout" | "stderr"): void;
}

function environmentOfRun(marker: string): NodeJS.ProcessEnv {
  return {
    ...environment(),
    // Python trusts its bytecode after a same-size edit within one second, and would test the old code.
    PYTHONDONTWRITEBYTECODE: "1",
    // Its notice would end up in the excerpt of a failure.
    npm_config_update_notifier: "false",
    // These describe our own process, and would change how a check's Node or Electron behaves.
    ELECTRON_RUN_AS_NODE: undefined,
    NODE_TEST_CONTEXT: undefined,
    [RUN_MARKER]: [environment()[RUN_MARKER], marker].filter(Boolean).join(" "),
  };
}

/** Runs a program until it ends, times out or is cancelled. No process outlives it. */
export async function supervise(
  program: Program,
  tracking: RunTracking,
  supervision: Supervision,
): Promise<{ code: number | null; timedOut: boolean }> {
  const { signal, timeoutMs } = supervision;
  const child = spawn(program.file, program.args, {
    cwd: system.usualSpelling(program.cwd),
    shell: program.inCmd,
    env: { ...environmentOfRun(tracking.marker), ...program.env },
    detached: !system.isWindows,
    windowsHide: true,
    stdio: [program.input === undefined ? "ignore" : "pipe", "pipe", "pipe"],
  });
  if (child.pid) tracking.watchdog?.guard(child.pid);
  const closed = new Promise((resolve) => child.once("close", resolve));
  // A program need not read its input.
  child.stdin?.on("error", () => undefined).end(program.input);
  child.stdout?.on("data", (chunk: Buffer) => supervision.onData(chunk, "stdout"));
  child.stderr?.on("data", (chunk: Buffer) => supervision.onData(chunk, "stderr"));

  const kill = async (how: "SIGTERM" | "SIGKILL"): Promise<void> => {
    if (child.pid)
      await killTree({ pid: child.pid, hasEnded: (child.exitCode ?? child.signalCode) !== null }, tracking, how);
  };
  const killNow = (): void => void kill("SIGKILL");
  const timers: NodeJS.Timeout[] = [];
  const stop = (): void => {
    void kill("SIGTERM");
    timers.push(setTimeout(killNow, GRACE_MS));
  };
  let timedOut = false as boolean;
  const onTimeout = (): void => {
    timedOut = true;
    stop();
  };
  timers.push(setTimeout(onTimeout, Math.min(timeoutMs, LONGEST_TIMER_MS)));
  signal?.addEventListener("abort", stop);
  process.once("exit", killNow);
  try {
    const [code] = (await once(child, "exit")) as [number | null];
    timers.forEach(clearTimeout);
    await kill("SIGKILL");
    await Promise.race([closed, new Promise((resolve) => timers.push(setTimeout(resolve, GRACE_MS)))]);
    return { code: timedOut ? null : code, timedOut };
  } finally {
    timers.forEach(clearTimeout);
    signal?.removeEventListener("abort", stop);
    process.off("exit", killNow);
    child.stdout?.destroy();
    child.stderr?.destroy();
  }
}
