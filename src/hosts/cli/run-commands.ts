import type { Command } from "commander";
import {
  awaitsProof,
  havePassed,
  passesInFull,
  proofLines,
  resultsOfChecks,
  staleAndFailed,
  TaskError,
} from "../../core";
import { ci } from "./ci";
import { EXIT, repeatable, serviceFor, timeoutOption, wholeNumber } from "./options";
import { afterRunLines } from "./result-text";
import { onTerminal } from "./run-checks";
import { exitWith, write } from "./terminal";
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
    throw new TaskError("There is nothing to run: no check is outdated or has failed.");
  const [suggestion] = commands.length === 0 && !before ? service.checks.suggestions() : [];
  if (suggestion?.from === "project")
    throw new TaskError(
      `There is nothing to run. Give a criterion a check, or add "${suggestion.command}" under "## Verification" in the task file.`,
    );
  const runs = await onTerminal(service, timeout, (options) => service.proving.run(commands, options));
  const snapshot = await service.snapshot({ ofPresentCode: true }).catch(() => undefined);
  if (snapshot) write(afterRunLines(snapshot).join("\n"));
  // A criterion that names its tests does not depend on the rest of a shared run.
  const asked = (numbers ?? []).flatMap((number) => snapshot?.criteria[number - 1] ?? []);
  const hasPassed =
    asked.length > 0 ? asked.every(({ run, ownTests }) => run && havePassed(run, ownTests)) : runs.every(passesInFull);
  exitWith(hasPassed ? 0 : EXIT.work_open);
}

export function addRunCommands(program: Command): void {
  program.commandsGroup("Running checks:");
  program
    .command("run")
    .description("run the checks of those criteria, or every check")
    .argument("[n...]", "criteria's numbers", repeatable(wholeNumber))
    .option("--stale", "only those that failed, or that passed before the code last changed")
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
