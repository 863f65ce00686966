import fs from "node:fs";
import path from "node:path";
import type { Command } from "commander";
import type { Difference } from "../judge/contract";
import type { Snapshot, Verdict } from "../judge/snapshot";
import { differenceText } from "../present/contract-text";
import { isReviewReport, needsReviewer, reviewReport } from "../present/report";
import { checkWarnings } from "../present/wording";
import { TaskError } from "../task/errors";
import { isOurs, realPath, toPosix } from "../workspace/places";
import { explained, type ProofOptions } from "../workspace/service";
import { EXIT, serviceFor } from "./options";
import { paint, say, write } from "./output";
import { onTerminal } from "./run-checks";
import { criterionResultLines, findingLines, verdictLines } from "./status-text";

interface VerifyOptions {
  base?: string;
  checksOnly?: boolean;
  report?: string;
  timeout: number;
}

const EXIT_BY_VERDICT: Record<Verdict, number> = {
  done: 0,
  in_progress: EXIT.work_open,
  needs_review: EXIT.needs_person,
  hand_back: EXIT.needs_person,
};

function list(title: string, painted: string[]): void {
  if (painted.length > 0) write([paint("bold", title), ...painted.map((line) => `  ${line}`)].join("\n"));
}

/** Earlier commands of a GitHub step may have written to its summary, so a report is added to that. */
const isStepSummary = (file: string): boolean => file === process.env.GITHUB_STEP_SUMMARY;

function refuseToOverwrite(report: string, taskFile: string): void {
  const real = realPath(path.resolve(report));
  if (isOurs(toPosix(real)) || real === realPath(taskFile))
    throw new TaskError("The report would overwrite a task file or its history. Give it another path.");
  const stats = fs.statSync(report, { throwIfNoEntry: false });
  if (stats?.isDirectory()) throw new TaskError(`${report} is a folder. Nothing was run. Give the report a file name.`);
  if (!stats?.isFile() || stats.size === 0 || isStepSummary(report) || report.startsWith("/dev/")) return;
  if (!isReviewReport(fs.readFileSync(report, "utf8")))
    throw new TaskError(
      `${report} exists, and is not an earlier report. Nothing was run. Give the report another path.`,
    );
}

function writeReport(file: string, text: string): void {
  try {
    fs.writeFileSync(file, text, { flag: isStepSummary(file) ? "a" : "w" });
  } catch (error) {
    throw explained(error, "write", file);
  }
}

/** A task that differs from the base's needs review, as one that differs from the approved one does. */
const againstBase = (snapshot: Snapshot, differences: Difference[], ref: string): Snapshot =>
  differences.length > 0
    ? { ...snapshot, verdict: "needs_review", reasons: [{ code: "base_differs", ref }] }
    : snapshot;

export async function verify(options: VerifyOptions, command: Command): Promise<void> {
  const service = await serviceFor(command);
  if (options.report) refuseToOverwrite(options.report, service.file);
  const { base, differences = [] } = options.base === undefined ? {} : await service.compareWith(options.base);
  const commands = service.checks.commandsFor();
  const run = (shown: ProofOptions) => service.proving.run(commands, { ...shown, base, afresh: true });
  const runs = commands.length > 0 ? await onTerminal(service, options.timeout, run) : [];
  const snapshot = await service.snapshot({ base, onlyRuns: new Set(runs.map(({ id }) => id)), withChanges: true });
  const judged = againstBase(snapshot, differences, options.base ?? "");

  const plain = (lines: string[]): string[] => lines.map((line) => paint(undefined, service.mask(line)));
  write([...criterionResultLines(snapshot), ...verdictLines({ ...judged, checklist: false, ended: null })].join("\n"));
  list("Changes to the task", plain([...snapshot.differences, ...differences].map(differenceText)));
  list("Warnings", plain(checkWarnings(snapshot.problems)));
  if (options.checksOnly) list("Needs a reviewer", plain(needsReviewer(snapshot)));
  else list("Findings", findingLines(snapshot));
  snapshot.notices.forEach(say);
  if (options.report) writeReport(options.report, service.mask(reviewReport(snapshot, differences)));

  const results = [...snapshot.criteria.filter(({ check }) => check), ...snapshot.verification];
  const byChecks = results.every(({ state }) => state === "verified") ? 0 : EXIT.work_open;
  process.exitCode = options.checksOnly ? byChecks : EXIT_BY_VERDICT[judged.verdict];
}
