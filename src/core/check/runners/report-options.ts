import { plainChainOf } from "../shell/command-line";
import { scriptCallIn, scriptsIn } from "../shell/package-scripts";
import type { Command } from "../shell/parse";
import { argvOf, withoutLaunchers } from "../shell/programs";
import { runnerStartedBy, type Runner } from "./table";

/** Options added at the end reach the last command of `build && test`. Other forms are left alone. */
function lastCommandOf(text: string): Command | undefined {
  const last = plainChainOf(text)?.at(-1);
  return last?.end === text.trimEnd().length ? last : undefined;
}

function runnerOf(command: Command): Runner | undefined {
  // As typed, since a path may have backslashes. Node may be given the runner's script.
  const words = command.words.map(({ text }) => text.replace(/\.m?js$/, ""));
  return words.includes("--") ? undefined : runnerStartedBy(withoutLaunchers(words));
}

/**
 * The command with the options by which Vitest, Jest or Mocha names all its tests in `$TASKSTATE_JUNIT`. Undefined if
 * it runs none of them, does so already, or cannot safely be added to.
 */
export function withJunitReport(
  command: string,
  packageJsonText: string,
  shell: "sh" | "cmd" = "sh",
): string | undefined {
  const last = lastCommandOf(command);
  if (!last || command.includes("TASKSTATE_JUNIT")) return undefined;
  const call = command.slice(last.start, last.end);
  const report = shell === "cmd" ? '"%TASKSTATE_JUNIT%"' : '"$TASKSTATE_JUNIT"';
  const called = scriptCallIn(argvOf(last));
  const script = called && scriptsIn(packageJsonText).get(called.name);
  if (!script) {
    const options = runnerOf(last)?.reportOptions?.(call, report);
    return options && `${command.trimEnd()} ${options}`;
  }
  const movesAway = plainChainOf(command)?.some((each) => each.name === "cd");
  const isElsewhere = movesAway || called.inWorkspaces || called.folder !== undefined;
  const inner = lastCommandOf(script);
  if (isElsewhere || !inner || script.includes("TASKSTATE_JUNIT")) return undefined;
  const options = runnerOf(inner)?.reportOptions?.(`${script.slice(inner.start)} ${call}`, report);
  // Only npm keeps options for itself unless they follow "--".
  const separator = called.manager === "npm" && !/ --(?: |$)/.test(call) ? " --" : "";
  return options && `${command.trimEnd()}${separator} ${options}`;
}
