import type { Exit } from "../../judge/results/outcome";
import { runCommand, type RunOptions } from "./run-command";

/** Runs a check, and gathers all that it says of its tests. Resolves to undefined if it was cancelled. */
export function runCheck(command: string, folder: string, options: RunOptions): Promise<Exit | undefined> {
  return runCommand(command, folder, options);
}
