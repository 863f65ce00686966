import fs from "node:fs";
import path from "node:path";
import { environment, explained, isOurs, isReviewReport, realPath, TaskError, toPosix } from "../../core";
import { typedPath } from "./options";

/** Earlier commands of a GitHub step may have written to its summary, so a report is added to that. */
const isStepSummary = (file: string): boolean => file === environment().GITHUB_STEP_SUMMARY;

export function refuseToOverwrite(report: string, taskFiles: string[]): void {
  const real = realPath(typedPath(report));
  if (isOurs(toPosix(real)) || taskFiles.map(realPath).includes(real))
    throw new TaskError("The report would overwrite a task file or its history. Give it another path.");
  if (!fs.existsSync(path.dirname(real)))
    throw new TaskError(`There is no folder ${path.dirname(report)} for the report. Nothing was run.`);
  const stats = fs.statSync(typedPath(report), { throwIfNoEntry: false });
  if (stats?.isDirectory()) throw new TaskError(`${report} is a folder. Nothing was run. Give the report a file name.`);
  if (!stats?.isFile() || stats.size === 0 || isStepSummary(report) || report.startsWith("/dev/")) return;
  if (!isReviewReport(fs.readFileSync(real, "utf8")))
    throw new TaskError(
      `${report} exists, and is not an earlier report. Nothing was run. Give the report another path.`,
    );
}

export function writeReport(file: string, text: string): void {
  try {
    fs.writeFileSync(typedPath(file), text, { flag: isStepSummary(file) ? "a" : "w" });
  } catch (error) {
    throw explained(error, "write", file);
  }
}
