import { parseShell } from "./parse";
import { alwaysSucceeds, givesUp, nameOf } from "./roles";
import { commandsIn, type Command, type Script, type Statement } from "./syntax";

function commandCanFail(command: Command): boolean {
  if (command.kind === "function") return false;
  return command.kind === "simple" ? !alwaysSucceeds(command) : command.bodies.some(scriptCanFail);
}

function statementCanFail({ pipelines, background }: Statement): boolean {
  let canFail = false;
  for (const { after, negated, commands } of pipelines) {
    const own = negated || commands.some(commandCanFail);
    canFail = after === "||" ? canFail && own : canFail || own;
  }
  return canFail && !background;
}

function isExit({ pipelines, background }: Statement): boolean {
  const [command, piped] = pipelines[0]?.commands ?? [];
  return command !== undefined && !piped && !background && nameOf(command) === "exit";
}

/** The runner counts a failure in any statement, so `x; exit 0` can fail, and only `exit 0; x` cannot. */
function scriptCanFail(script: Script): boolean {
  const exit = script.findIndex(isExit);
  return (exit < 0 ? script : script.slice(0, exit + 1)).some(statementCanFail);
}

/** These can end the shell with a failure from anywhere, even left of `|| true`. */
function mayAbort(command: Command): boolean {
  const name = nameOf(command);
  if (name === "exit") return givesUp(command);
  const needsVariable = [...command.assignments, ...command.words].some(({ text }) => /\$\{\w+:?\?/.test(text));
  return needsVariable || ["exec", "eval", "trap"].includes(name);
}

/** True if a command passes whatever the programs in it do. In doubt it is false. */
export function cannotFail(command: string): boolean {
  const script = parseShell(command);
  return script !== undefined && !scriptCanFail(script) && !commandsIn(script).some(mayAbort);
}
