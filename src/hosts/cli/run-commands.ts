import path from "node:path";
import type { Command } from "commander";
import {
  awaitsProof,
  proofLines,
  reportForAgent,
  resultsOfChecks,
  staleAndFailed,
  TaskError,
  verdictOfRun,
} from "../../core";
import { underAgent } from "./ask";
import { ci } from "./ci";
import { EXIT, EXIT_BY_VERDICT, repeatable, serviceFor, shownPath, timeoutOption, wholeNumber } from "./options";
import { afterRunLines } from "./result-text";
import { onTerminal } from "./run-checks";
import { exitWith, say, warn, write } from "./terminal";
import { verify } from "./verify";

async function run(
  numbers: number[] | undefined,
  { stale, timeout }: { stale?: boolean; timeout: number },
  command: Command,
): Promise<void> {
  const service = await serviceFor(command);
  const before = stale ? await service.snapshot({ ofPresentCode: true }) : undefined;
  const due = before && staleAndFailed(before);
  const commands = service.checks.commandsFor(numbers).filter((text) => due?.includes(text) ?? true);
  if (commands.length === 0 && before && !awaitsProof(before))
    throw new TaskError("There is nothing to run: every check has passed on this code.");
  const [suggestion] = commands.length === 0 && !before ? service.checks.suggestions() : [];
  if (suggestion?.from === "project")
    throw new TaskError(
      `There is nothing to run. Give a criterion a check, or add "${suggestion.command}" under "## Verification" in the task file.`,
    );
  // An agent pays for each line that it reads, and can open the log.
  const isBrief = underAgent();
  const runs = await onTerminal(service, timeout, (options) => {
    const { timeoutSeconds, signal } = options;
    return service.proving.run(commands, isBrief ? { timeoutSeconds, signal, onWarning: warn } : options);
  });
  const snapshot = await service.snapshot({ ofPresentCode: true }).catch(() => undefined);
  if (isBrief) say(service.mask(reportForAgent(runs, snapshot, shownPath(path.dirname(service.home)))));
  else if (snapshot) write(afterRunLines(snapshot).join("\n"));
  exitWith(EXIT_BY_VERDICT[verdictOfRun(runs, numbers ?? [], snapshot)]);
}

export function addRunCommands(program: Command): void {
  program.commandsGroup("Running checks:");
  program
    .command("run")
    .description("run the checks of those criteria, or every check")
    .argument("[n...]", "criteria's numbers", repeatable(wholeNumber))
    .option("--stale", "only those that have not passed on the code as it is now")
    .addOption(timeoutOption())
    .action(run);

  program
    .command("prove")
    .description("show that the checks fail without the change, and that the approved tests still pass")
    .addOption(timeoutOption())
    .action(prove);

  program
    .command("verify")
    .description("rerun every check, trusting no stored result; exit 0 only if the task is done")
    .option(
      "--base <ref>",
      "measure changes from where this branch left that ref, and compare the task with the one there",
    )
    .option("--checks-only", "exit by the checks alone unless one was weakened, and list what needs a reviewer")
    .option("--report <file>", "write a Markdown report for a pull request")
    .addOption(timeoutOption())
    .action(verify);

  program
    .command("ci")
    .description("judge a pull request: run every task that the branch adds or changes, with proof")
    .requiredOption("--base <ref>", "the branch or commit that it is merged into")
    .option("--reviewed", "a maintainer has reviewed what needs it, so exit 0 in place of 3")
    .option("--report <file>", "write a Markdown report")
    .option("--pattern <glob>", "more task files, or with ! those to leave out; may be repeated", repeatable(String))
    .option("-y, --yes", "on a person's machine, run the branch's checks without asking")
    .addOption(timeoutOption())
    .action(ci);
}

/** Exits by the proof alone, whether or not the task requires it. */
export async function prove({ timeout }: { timeout: number }, command: Command): Promise<void> {
  const service = await serviceFor(command);
  await onTerminal(service, timeout, (options) => service.proving.proveAll(options));
  const snapshot = await service.snapshot({ ofPresentCode: true });
  write(afterRunLines(snapshot).join("\n"));
  const results = resultsOfChecks(snapshot);
  const isSettled = results.every((result) =>
    snapshot.definition.requiresProof ? result.isProven : proofLines(result).every(({ holds }) => holds),
  );
  if (results.some(({ proof }) => !proof)) exitWith(EXIT.work_open);
  else exitWith(isSettled ? 0 : EXIT.needs_person);
}
