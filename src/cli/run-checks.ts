import type { Run } from "../judge/events";
import { visible } from "../present/contract-text";
import { EXTRA_RUN_LABELS, extraRunLine } from "../present/proof";
import { runColour, runLine } from "../present/wording";
import { TaskError } from "../task/errors";
import type { ProofOptions, TaskService } from "../workspace/service";
import { paint, warn, write } from "./output";

/** Shows runs on the terminal, until they end or the user interrupts. */
export async function onTerminal(
  service: TaskService,
  timeoutSeconds: number,
  run: (options: ProofOptions) => Promise<Run[]>,
): Promise<Run[]> {
  const cancel = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => cancel.abort());
  let atLineStart = true;
  const runs = await run({
    timeoutSeconds,
    signal: cancel.signal,
    onStart: (command) => write(paint("bold", `$ ${command}`)),
    onOutput: (text) => {
      process.stdout.write(text);
      if (text) atLineStart = text.endsWith("\n");
    },
    onRun: (run) => write(`${atLineStart ? "" : "\n"}${paint(runColour(run), runLine(run))}\n`),
    onExtraStart: (purpose, command) =>
      write(paint("bold", `${EXTRA_RUN_LABELS[purpose]}: ${service.mask(visible(command))}`)),
    onExtraRun: (run) => write(`${paint("dim", extraRunLine(run))}\n`),
    onWarning: warn,
  });
  if (cancel.signal.aborted) throw new TaskError("Cancelled. The unfinished run does not count.", "work_open");
  return runs;
}
