import fs from "node:fs";
import path from "node:path";
import type { Command } from "commander";
import type { Run } from "../judge/events";
import { needsReviewer, reviewReport } from "../present/report";
import { staleAndFailed } from "../judge/snapshot";
import { runColour, runLine } from "../present/wording";
import { TaskError } from "../task/errors";
import { isOurs } from "../workspace/code/by-products";
import { explained } from "../workspace/files/safe-write";
import { realPath, toPosix } from "../workspace/files/paths";
import type { TaskService } from "../workspace/service";
import { EXIT, repeatable, serviceFor, timeoutOption, wholeNumber } from "./options";
import { paint, say, warn, write } from "./output";
import { findingLines, verdictLines } from "./status-text";

async function runAll(service: TaskService, commands: string[], timeoutSeconds: number): Promise<Run[]> {
  const cancel = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => cancel.abort());
  let atLineStart = true;
  const runs = await service.checks.run(commands, {
    timeoutSeconds,
    signal: cancel.signal,
    onStart: (command) => write(paint("bold", `$ ${command}`)),
    onOutput: (text) => {
      process.stdout.write(text);
      if (text) atLineStart = text.endsWith("\n");
    },
    onRun: (run) => write(`${atLineStart ? "" : "\n"}${paint(runColour(run), runLine(run))}\n`),
    onWarning: warn,
  });
  if (runs.length < commands.length) throw new TaskError("Cancelled. The unfinished run is no result.", "work_open");
  return runs;
}

const allPassed = (runs: Run[]): boolean => runs.every(({ outcome }) => outcome === "passed");

function list(title: string, painted: string[]): void {
  if (painted.length > 0) write([paint("bold", title), ...painted.map((line) => `  ${line}`)].join("\n"));
}

interface VerifyOptions {
  base?: string;
  checksOnly?: boolean;
  report?: string;
  timeout: number;
}

async function verify(options: VerifyOptions, command: Command): Promise<void> {
  const service = await serviceFor(command);
  const report = options.report && realPath(path.resolve(options.report));
  if (report && (isOurs(toPosix(report)) || report === realPath(service.file)))
    throw new TaskError("The report would overwrite a task file or its evidence. Give it another path.");
  const { base, differences = [] } = options.base === undefined ? {} : await service.compareWith(options.base);
  const commands = service.checks.commandsFor();
  const runs = commands.length > 0 ? await runAll(service, commands, options.timeout) : [];
  const snapshot = await service.snapshot({ base, onlyRuns: new Set(runs.map(({ id }) => id)), withChanges: true });
  const plain = (lines: string[]): string[] => lines.map((line) => paint(undefined, service.mask(line)));
  const reasons = [`The contract differs from the one at ${options.base ?? ""}.`];
  const judged = differences.length > 0 ? { ...snapshot, verdict: "needs_review" as const, reasons } : snapshot;
  write(verdictLines({ ...judged, checklist: false, ended: null }).join("\n"));
  list("Changes to the contract", plain([...snapshot.differences, ...differences]));
  if (options.checksOnly) list("Needs a reviewer", plain(needsReviewer(snapshot)));
  else list("Findings", findingLines(snapshot));
  snapshot.notices.forEach(say);
  try {
    if (options.report) fs.writeFileSync(options.report, service.mask(reviewReport(snapshot, differences)));
  } catch (error) {
    throw explained(error, "write", options.report ?? "");
  }
  const byVerdict = {
    done: 0,
    in_progress: EXIT.work_open,
    needs_review: EXIT.needs_person,
    hand_back: EXIT.needs_person,
  }[judged.verdict];
  process.exitCode = options.checksOnly ? (allPassed(runs) ? 0 : EXIT.work_open) : byVerdict;
}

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
        const runs = await runAll(service, commands, timeout);
        const snapshot = await service.snapshot().catch(() => undefined);
        if (snapshot) write(verdictLines(snapshot).join("\n"));
        process.exitCode = allPassed(runs) ? 0 : EXIT.work_open;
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
