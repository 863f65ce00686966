import { AsyncLocalStorage } from "node:async_hooks";
import type { Readable, Writable } from "node:stream";

/** Where one command reads and writes. */
export interface Terminal {
  stdin: Readable & { isTTY?: boolean };
  stdout: Writable & { isTTY?: boolean; hasColors?(env: NodeJS.ProcessEnv): boolean };
  stderr: Writable;
  /** From now on Ctrl+C and the like call `listener`, and no longer end the process. */
  onInterrupt(listener: () => void): void;
}

const current = new AsyncLocalStorage<{ terminal: Terminal; exitCode: number }>();

function running(): { terminal: Terminal; exitCode: number } {
  const command = current.getStore();
  if (!command) throw new Error("No command is running.");
  return command;
}

export const terminal = (): Terminal => running().terminal;

export function exitWith(code: number): void {
  running().exitCode = code;
}

/** Runs a command on a terminal, and gives its exit code. */
export async function runOn(terminal: Terminal, command: () => Promise<void>): Promise<number> {
  const state = { terminal, exitCode: 0 };
  await current.run(state, command);
  return state.exitCode;
}
