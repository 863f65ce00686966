import type { Command } from "commander";
import {
  againstBase,
  checkWarnings,
  differenceText,
  needsReviewer,
  reviewReport,
  sealed,
  standingOfChecks,
  type ProofOptions,
} from "../../core";
import { EXIT, EXIT_BY_VERDICT, serviceFor } from "./options";
import { refuseToOverwrite, writeReport } from "./report-file";
import { criterionResultLines, findingLines, verdictLines } from "./result-text";
import { onTerminal } from "./run-checks";
import { exitWith, paint, say, section, write } from "./terminal";

interface VerifyOptions {
  base?: string;
  checksOnly?: boolean;
  report?: string;
  timeout: number;
}

const printSection = (title: string, painted: string[]): void => section(title, painted).forEach(write);

export async function verify(options: VerifyOptions, command: Command): Promise<void> {
  const service = await serviceFor(command);
  if (options.report) refuseToOverwrite(options.report, [service.file]);
  const baseTask = options.base === undefined ? undefined : await service.compareWith(options.base);
  const { commit: base, differences = [] } = baseTask ?? {};
  const commands = service.checks.commandsFor();
  const run = (shown: ProofOptions) => service.proving.run(commands, { ...shown, base, afresh: true });
  const runs = commands.length > 0 ? await onTerminal(service, options.timeout, run) : [];
  const snapshot = await service.snapshot({ base, onlyRuns: new Set(runs.map(({ id }) => id)), withChanges: true });
  const judged = againstBase(snapshot, baseTask);

  const plain = (lines: string[]): string[] => lines.map((line) => paint(undefined, service.mask(line)));
  write([...criterionResultLines(snapshot), ...verdictLines({ ...judged, checklist: false, ended: null })].join("\n"));
  printSection("Changes to the task", plain([...snapshot.differences, ...differences].map(differenceText)));
  printSection("Warnings", plain(checkWarnings(snapshot.problems)));
  if (options.checksOnly) printSection("Needs a reviewer", plain(needsReviewer(snapshot)));
  else printSection("Findings", findingLines(snapshot));
  snapshot.notices.forEach(say);
  if (options.report) writeReport(options.report, sealed(service.mask(reviewReport(snapshot, differences))));

  const checks = standingOfChecks(snapshot, baseTask);
  if (!options.checksOnly) exitWith(EXIT_BY_VERDICT[judged.verdict]);
  else if (checks === "open") exitWith(EXIT.work_open);
  else if (checks === "weaker") {
    say("The checks pass, but one was changed, was removed or cannot fail. That needs a person's review.");
    exitWith(EXIT.needs_person);
  }
}
