import type { Run } from "../judge/events";
import { runColour, runLine } from "../present/wording";
import { TaskError } from "../task/errors";
import type { TaskService } from "../workspace/service";
import { paint, warn, write } from "./output";

/** Runs commands with their output on the terminal, until they end or the user interrupts. */
export async function runChecks(service: TaskService, commands: string[], timeoutSeconds: number): Promise<Run[]> {
  const cancel = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => cancel.abort());
  let atLineStart = true;
  const runs = await service.checks.run(commands, {
    timeoutSeconds,
    signal: cancel.signal,
    onStart: (command) => write(paint("bold", `$ ${command}`)),
    onOutput: (text) => {
      process.stdout.write(text);
      if (text) atLineStart = text.endsWith("\n");
    },
    onRun: (run) => write(`${atLineStart ? "" : "\n"}${paint(runColour(run), runLine(run))}\n`),
    onWarning: warn,
  });
  if (runs.length < commands.length) throw new TaskError("Cancelled. The unfinished run is no result.", "work_open");
  return runs;
}
