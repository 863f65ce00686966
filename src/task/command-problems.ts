import type { Item, Problem } from "./model";
import { cannotFail } from "./shell/cannot-fail";
import { shownCommand } from "./unrun";

const ENDS_IN_HEAD = /(?<!\|)\| *head\b[^|)`]*$/;

/** Warnings about commands that run, and that prove less than they seem to. */
export function commandProblems({ text: command, line }: Item): Problem[] {
  if (cannotFail(command)) {
    const message = `${shownCommand(command)} cannot fail, so it proves nothing. Use a command that fails while the work is not done.`;
    return [{ line, message, severity: "warning", code: "cannot_fail", command }];
  }
  if (!ENDS_IN_HEAD.test(command) || command.includes("pipefail")) return [];
  const message = `In ${shownCommand(command)}, "| head" can stop the program before it fails. Remove it; the log keeps the output.`;
  return [{ line, message, severity: "warning" }];
}
