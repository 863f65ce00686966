import { text } from "node:stream/consumers";
import { Command, CommanderError } from "commander";
import { version } from "../../../package.json";
import { asCaller, errorCode, messageOf, removeAbandonedCopies, TaskError, type Caller } from "../../core";
import { isHookCommand, replyToHook } from "../hooks/hook";
import { answerHook } from "../hooks/policy";
import { addAgentCommands } from "./agent-commands";
import { addDecisionCommands } from "./decision-commands";
import { addListCommands } from "./list-commands";
import { EXIT, takeTimeoutFromVariable } from "./options";
import { addRunCommands } from "./run-commands";
import { addTaskCommands } from "./task-commands";
import { exitWith, runOn, terminal, warn, type Terminal } from "./terminal";

// The hook's slow path shares this bundle, since it needs the same parsers.
export { answerHook };

const AFTERWORD = `
Exit codes: 0 success; 1 a check failed or work is open; 2 wrong usage or an
unreadable file; 3 a person is needed.

Example:
  taskstate init "Keep commas in names" --criterion "Acme, Ltd round-trips"
  taskstate approve
  taskstate run
  taskstate resume`;

async function runCommand(args: string[]): Promise<void> {
  const { stdout, stderr } = terminal();
  if (isHookCommand(args)) return void stdout.write(await replyToHook(args, () => text(terminal().stdin), answerHook));
  // `taskstate status | head` closes the pipe early, which is no error of ours.
  stdout.on("error", (error) => {
    if (errorCode(error) !== "EPIPE") stderr.write(`taskstate: ${messageOf(error)}\n`);
  });
  const tidying = removeAbandonedCopies();
  const program = new Command("taskstate")
    .description("Keeps a coding task's goal, criteria and checks in TASK_STATE.md, and shows what is proven.")
    .version(version)
    .option("--file <path>", "the task file (default: the nearest one upward from here)")
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError("Add --help to see how it is used.")
    .addHelpText("after", AFTERWORD)
    .configureOutput({ writeOut: (text) => stdout.write(text), writeErr: (text) => stderr.write(text) })
    .hook("preAction", (_, command) => takeTimeoutFromVariable(command))
    .exitOverride();
  for (const add of [addTaskCommands, addRunCommands, addDecisionCommands, addListCommands, addAgentCommands])
    add(program);
  try {
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) exitWith(error.exitCode === 0 ? 0 : EXIT.invalid);
    else {
      warn(messageOf(error));
      exitWith(EXIT[error instanceof TaskError ? error.kind : "invalid"]);
    }
  }
  await tidying;
}

/** Runs `taskstate` with these arguments, and gives its exit code. */
export const main = (args: string[], caller: Caller, streams: Terminal): Promise<number> =>
  asCaller(caller, () => runOn(streams, () => runCommand(args)));
