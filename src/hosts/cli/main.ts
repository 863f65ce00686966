import { Command, CommanderError } from "commander";
import { version } from "../../../package.json";
import { messageOf, TaskError } from "../../core/common/errors";
import { errorCode, removeAbandonedCopies } from "../../core/places";
import { addAgentCommands } from "./agent-commands";
import { addDecisionCommands } from "./decision-commands";
import { addListCommands } from "./list-commands";
import { EXIT } from "./options";
import { warn } from "./output";
import { addRunCommands } from "./run-commands";
import { addTaskCommands } from "./task-commands";

// The hook's slow path shares this bundle, since it needs the same parsers.
export { answerHook } from "../hooks/policy";

const AFTERWORD = `
Exit codes: 0 success; 1 a check failed or work is open; 2 wrong usage or an
unreadable file; 3 a person is needed.

Example:
  taskstate init "Keep commas in names" --criterion "Acme, Ltd round-trips"
  taskstate approve
  taskstate run
  taskstate resume`;

export async function main(argv: string[]): Promise<void> {
  // `taskstate status | head` closes the pipe early, which is no error of ours.
  process.stdout.on("error", (error) => {
    if (errorCode(error) !== "EPIPE") warn(messageOf(error));
  });
  void removeAbandonedCopies();
  const program = new Command("taskstate")
    .description("Keeps a coding task's goal, criteria and checks in TASK_STATE.md, and shows what is proven.")
    .version(version)
    .option("--file <path>", "the task file (default: the nearest one upward from here)")
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError("Add --help to see how it is used.")
    .addHelpText("after", AFTERWORD)
    .exitOverride();
  for (const add of [addTaskCommands, addRunCommands, addDecisionCommands, addListCommands, addAgentCommands])
    add(program);
  try {
    await program.parseAsync(argv);
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.invalid;
    else {
      warn(messageOf(error));
      process.exitCode = EXIT[error instanceof TaskError ? error.kind : "invalid"];
    }
  }
}
