import fs from "node:fs";
import path from "node:path";
import { TaskError } from "../../core/common/errors";
import { isOurs, realPath, toPosix } from "../../core/places";
import { isReviewReport } from "../../core/review/report";
import { explained } from "../../core/service";

/** Earlier commands of a GitHub step may have written to its summary, so a report is added to that. */
const isStepSummary = (file: string): boolean => file === process.env.GITHUB_STEP_SUMMARY;

export function refuseToOverwrite(report: string, taskFiles: string[]): void {
  const real = realPath(path.resolve(report));
  if (isOurs(toPosix(real)) || taskFiles.map(realPath).includes(real))
    throw new TaskError("The report would overwrite a task file or its history. Give it another path.");
  if (!fs.existsSync(path.dirname(real)))
    throw new TaskError(`There is no folder ${path.dirname(report)} for the report. Nothing was run.`);
  const stats = fs.statSync(report, { throwIfNoEntry: false });
  if (stats?.isDirectory()) throw new TaskError(`${report} is a folder. Nothing was run. Give the report a file name.`);
  if (!stats?.isFile() || stats.size === 0 || isStepSummary(report) || report.startsWith("/dev/")) return;
  if (!isReviewReport(fs.readFileSync(report, "utf8")))
    throw new TaskError(
      `${report} exists, and is not an earlier report. Nothing was run. Give the report another path.`,
    );
}

export function writeReport(file: string, text: string): void {
  try {
    fs.writeFileSync(file, text, { flag: isStepSummary(file) ? "a" : "w" });
  } catch (error) {
    throw explained(error, "write", file);
  }
}
