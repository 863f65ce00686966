import { randomUUID } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { environment } from "../../common/io/caller";
import { toPosix } from "../../common/io/paths";
import { system } from "../../common/io/system";
import { singleQuoted } from "../../common/text";
import { startWatchdog, type RunTracking } from "./kill";
import { keepingSwitches, type PosixShell } from "./shells";
import type { Program } from "./supervise";

const MAX_ARGUMENT_BYTES = 100_000;

export interface ShellRun {
  tracking: RunTracking;
  /** Writes a file that lasts as long as the run. Returns its path as the shell takes it. */
  scratchFile(name: string, text: string): string;
  /** How the shell is started on a script. */
  programFor(script: string): Pick<Program, "file" | "args" | "env">;
}

/** Sets up one run of a POSIX shell, for a check or an agent, and clears up after `work`. */
export async function inShell<T>({ file, options }: PosixShell, work: (run: ShellRun) => Promise<T>): Promise<T> {
  const folder = fs.mkdtempSync(path.resolve(os.tmpdir(), "taskstate-run-"));
  const scratchFile = (name: string, text: string): string => {
    fs.writeFileSync(path.join(folder, name), text);
    return toPosix(path.join(folder, name));
  };
  const marker = randomUUID();
  const watchdog = startWatchdog(marker, [folder]);
  try {
    const gitBash = system.isWindows ? { file, groupFile: scratchFile("group", "") } : undefined;
    const programFor: ShellRun["programFor"] = (script) => {
      // Windows would change the quotes and backslashes of an argument, and every system limits its length.
      if (!gitBash) {
        const fits = Buffer.byteLength(script) < MAX_ARGUMENT_BYTES;
        return { file, args: [...options, ...(fits ? ["-c", script] : [scratchFile("script.sh", script)])] };
      }
      // On the script's own first line, so that errors name the right one.
      const notesGroup = `echo $$ >${singleQuoted(gitBash.groupFile)}; `;
      const args = [...options, scratchFile("script.sh", notesGroup + script)];
      return { file, args, env: keepingSwitches(script, environment()) };
    };
    return await work({ tracking: { marker, watchdog, gitBash }, scratchFile, programFor });
  } finally {
    watchdog?.dismiss();
    await fs.promises.rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
