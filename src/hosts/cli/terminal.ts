import { AsyncLocalStorage } from "node:async_hooks";
import type { Readable, Writable } from "node:stream";
import { styleText } from "node:util";
import { environment, printable, reflow } from "../../core";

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

export type Colour = "bold" | "dim" | "green" | "red" | "yellow";

const hasColours = (): boolean => terminal().stdout.hasColors?.(environment()) ?? false;

/** Every piece of users' text goes through here or `say`, so none of it can steer the terminal. */
export const paint = (colour: Colour | undefined, text: string): string =>
  colour && hasColours() ? styleText(colour, printable(text)) : printable(text);

/** Users' text on one line, with no colour. */
export const oneLine = (text: string): string => paint(undefined, reflow(text));

/** A title over indented lines, or nothing if there are no lines. */
export const section = (title: string, painted: string[]): string[] =>
  painted.length > 0 ? [[paint("bold", title), ...painted.map((line) => `  ${line}`)].join("\n")] : [];

export const write = (painted: string): void => void terminal().stdout.write(`${painted}\n`);

export const say = (text: string): void => write(printable(text));

export const warn = (text: string): void => void terminal().stderr.write(`taskstate: ${printable(text)}\n`);

export const printJson = (value: unknown): void =>
  write(
    JSON.stringify(value, null, 2).replace(
      /[\u007f-\u009f]/g,
      (character) => `\\u00${character.charCodeAt(0).toString(16)}`,
    ),
  );
