import type { Command } from "commander";
import { staleAndFailed } from "../judge/snapshot";
import { TaskError } from "../task/errors";
import { EXIT, repeatable, serviceFor, timeoutOption, wholeNumber } from "./options";
import { write } from "./output";
import { runChecks } from "./run-checks";
import { verdictLines } from "./status-text";
import { verify } from "./verify";

export function addRunCommands(program: Command): void {
  program.commandsGroup("Running checks:");
  program
    .command("run")
    .description("run the checks of those criteria, or all checks and verification commands")
    .argument("[n...]", "criteria's numbers", repeatable(wholeNumber))
    .option("--stale", "only those that are stale or failed")
    .addOption(timeoutOption())
    .action(
      async (
        numbers: number[] | undefined,
        { stale, timeout }: { stale?: boolean; timeout: number },
        command: Command,
      ) => {
        const service = await serviceFor(command);
        const due = stale ? staleAndFailed(await service.snapshot()) : undefined;
        const commands = service.checks.commandsFor(numbers).filter((text) => due?.includes(text) ?? true);
        if (commands.length === 0 && due) throw new TaskError("There is nothing to run: no result is stale or failed.");
        const [suggestion] = commands.length === 0 ? service.checks.suggestions() : [];
        if (suggestion?.from === "project")
          throw new TaskError(
            `There is nothing to run. Give a criterion a check, or add "${suggestion.command}" under Verification.`,
          );
        const runs = await runChecks(service, commands, timeout);
        const snapshot = await service.snapshot().catch(() => undefined);
        if (snapshot) write(verdictLines(snapshot).join("\n"));
        process.exitCode = runs.every(({ outcome }) => outcome === "passed") ? 0 : EXIT.work_open;
      },
    );

  program
    .command("verify")
    .description("rerun everything, trusting no stored result, and exit by the verdict")
    .option("--base <ref>", "diff from the merge-base with this ref, and compare the contract with the one there")
    .option("--checks-only", "exit by the commands alone, and list what needs a reviewer")
    .option("--report <file>", "write a Markdown report for a pull request")
    .addOption(timeoutOption())
    .action(verify);
}
