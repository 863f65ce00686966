import type { Command } from "commander";
import type { Difference } from "../../core/approval/contract";
import { differenceText } from "../../core/approval/wording";
import { needsReviewer, reviewReport, sealed } from "../../core/review/report";
import type { ProofOptions } from "../../core/service";
import type { Snapshot } from "../../core/verdict/snapshot";
import { checkWarnings } from "../../core/verdict/wording";
import { EXIT, EXIT_BY_VERDICT, serviceFor } from "./options";
import { paint, say, section, write } from "./output";
import { refuseToOverwrite, writeReport } from "./report-file";
import { criterionResultLines, findingLines, verdictLines } from "./result-text";
import { onTerminal } from "./run-checks";
import { exitWith } from "./terminal";

interface VerifyOptions {
  base?: string;
  checksOnly?: boolean;
  report?: string;
  timeout: number;
}

const printSection = (title: string, painted: string[]): void => section(title, painted).forEach(write);

/** A task that differs from the base's needs review, as one that differs from the approved one does. */
const againstBase = (snapshot: Snapshot, differences: Difference[], ref: string): Snapshot =>
  differences.length > 0
    ? { ...snapshot, verdict: "needs_review", reasons: [{ code: "base_differs", ref }] }
    : snapshot;

/** Whether a pass says less than it was meant to: a check of the base or the approval is gone or narrower, or one cannot fail. */
function hasWeakerChecks(snapshot: Snapshot, differences: Difference[], commands: string[], atBase: string[]): boolean {
  const isWeaker = (difference: Difference): boolean =>
    difference.code === "checks_traded" ||
    (difference.code === "check_changed" && difference.from !== null) ||
    (difference.code === "tests_changed" && difference.from.some((name) => !difference.to.includes(name)));
  return (
    [...snapshot.differences, ...differences].some(isWeaker) ||
    (differences.length > 0 && atBase.some((command) => !commands.includes(command))) ||
    snapshot.problems.some(({ code, command = "" }) => code === "cannot_fail" && !atBase.includes(command))
  );
}

export async function verify(options: VerifyOptions, command: Command): Promise<void> {
  const service = await serviceFor(command);
  if (options.report) refuseToOverwrite(options.report, [service.file]);
  const { base, differences = [] } = options.base === undefined ? {} : await service.compareWith(options.base);
  const commands = service.checks.commandsFor();
  const run = (shown: ProofOptions) => service.proving.run(commands, { ...shown, base, afresh: true });
  const runs = commands.length > 0 ? await onTerminal(service, options.timeout, run) : [];
  const snapshot = await service.snapshot({ base, onlyRuns: new Set(runs.map(({ id }) => id)), withChanges: true });
  const judged = againstBase(snapshot, differences, options.base ?? "");

  const plain = (lines: string[]): string[] => lines.map((line) => paint(undefined, service.mask(line)));
  write([...criterionResultLines(snapshot), ...verdictLines({ ...judged, checklist: false, ended: null })].join("\n"));
  printSection("Changes to the task", plain([...snapshot.differences, ...differences].map(differenceText)));
  printSection("Warnings", plain(checkWarnings(snapshot.problems)));
  if (options.checksOnly) printSection("Needs a reviewer", plain(needsReviewer(snapshot)));
  else printSection("Findings", findingLines(snapshot));
  snapshot.notices.forEach(say);
  if (options.report) writeReport(options.report, sealed(service.mask(reviewReport(snapshot, differences))));

  const results = [...snapshot.criteria.filter(({ check }) => check), ...snapshot.verification];
  const atBase = base ? await service.checks.commandsAt(base) : [];
  if (!options.checksOnly) exitWith(EXIT_BY_VERDICT[judged.verdict]);
  else if (results.some(({ state }) => state !== "verified")) exitWith(EXIT.work_open);
  else if (hasWeakerChecks(snapshot, differences, commands, atBase)) {
    say("The checks pass, but one was changed, was removed or cannot fail. That needs a person's review.");
    exitWith(EXIT.needs_person);
  }
}
