import { styleText } from "node:util";
import { environment } from "../../core/common/io/caller";
import { printable } from "../../core/service";
import { reflow } from "../../core/task/model";
import { terminal } from "./terminal";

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
