import type { Writable } from "node:stream";
import {
  EXTRA_RUN_LABELS,
  extraRunLine,
  logPath,
  runColour,
  runLine,
  TaskError,
  visible,
  type Mask,
  type ProofOptions,
  type Run,
  type TaskService,
} from "../../core";
import { paint, terminal, warn } from "./terminal";

/** Shows runs on the terminal, and cancels them when the user interrupts. Where no log is kept, none is named. */
export function terminalOptions(
  mask: Mask,
  timeoutSeconds: number,
  { keepsLogs = true, stream = terminal().stdout }: { keepsLogs?: boolean; stream?: Writable } = {},
): ProofOptions {
  const write = (painted: string): void => void stream.write(`${painted}\n`);
  const cancel = new AbortController();
  terminal().onInterrupt(() => cancel.abort());
  let atLineStart = true;
  const withLogIfKept = (line: string, { id }: { id: number }): string =>
    keepsLogs ? line : line.replace(`; log ${logPath(id)}`, "");
  return {
    timeoutSeconds,
    signal: cancel.signal,
    onStart: (command) => write(paint("bold", `$ ${command}`)),
    onOutput: (text) => {
      stream.write(text);
      if (text) atLineStart = text.endsWith("\n");
    },
    onRun: (run) => write(`${atLineStart ? "" : "\n"}${paint(runColour(run), withLogIfKept(runLine(run), run))}\n`),
    onExtraStart: (purpose, command) => write(paint("bold", `${EXTRA_RUN_LABELS[purpose]}: ${mask(visible(command))}`)),
    onExtraRun: (run) => {
      if (!keepsLogs && run.excerpt) write(paint("dim", run.excerpt));
      write(`${paint("dim", withLogIfKept(extraRunLine(run), run))}\n`);
    },
    onWarning: warn,
  };
}

/** Shows runs on the terminal, until they end or the user interrupts. */
export async function onTerminal(
  service: TaskService,
  timeoutSeconds: number,
  run: (options: ProofOptions) => Promise<Run[]>,
): Promise<Run[]> {
  const options = terminalOptions(service.mask, timeoutSeconds);
  const runs = await run(options);
  if (options.signal?.aborted) throw new TaskError("Cancelled. The unfinished run does not count.", "work_open");
  return runs;
}
