import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { environment } from "../../common/io/caller";
import { isInside, namesIn, projectRoot, realPath } from "../../common/io/paths";
import type { Exit } from "../outcome";
import { readReports, type ReportFile } from "../report";
import { isGradleUpToDate } from "../runners/java";
import { captures } from "../runners/reader";
import { pytestEnvironment } from "./pytest-plugin";
import { findReports, readReportFiles } from "./report-files";
import { runCommand, type RunOptions } from "./run-command";
import { nodeDotsEnvironment, withoutCachedResults } from "./runner-settings";
import { skipsItsScript } from "./steps";

export interface CheckRunOptions extends RunOptions {
  /** Where the check leaves JUnit reports, from its folder. */
  reportGlobs?: string[];
}

const OFFERED_REPORT = "junit.xml";

/** Vitest and Jest print where they put a report, and may print nothing else. */
const ANNOUNCED_REPORT = /^(?:(?:JSON|JUNIT) report written to|Test results written to:) (.+?)\r?$/gm;

/** Runs a check, and returns the text of the reports that it wrote. Resolves to undefined if it was cancelled. */
export async function runForReports(
  command: string,
  folder: string,
  options: CheckRunOptions,
): Promise<{ exit: Exit; files: ReportFile[] } | undefined> {
  const { reportGlobs = [] } = options;
  const scratch = await fs.promises.mkdtemp(path.join(os.tmpdir(), "taskstate-reports-"));
  const removeScratch = (): void => {
    try {
      fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
    } catch {
      // On Windows a process may still hold a file. That is no reason to lose the result.
    }
  };
  process.once("exit", removeScratch);
  try {
    const inherited = { ...environment(), ...options.env };
    const env = {
      ...options.env,
      ...withoutCachedResults(inherited),
      ...pytestEnvironment(command, folder, scratch, inherited),
      ...nodeDotsEnvironment(command, scratch, inherited),
      TASKSTATE_JUNIT: path.join(scratch, OFFERED_REPORT),
    };
    // Files are compared with how they were, not with the clock, which a file system may not share.
    const before = await findReports(command, folder, reportGlobs);
    const exit = await runCommand(command, folder, { ...options, env });
    if (!exit) return undefined;
    const after = await findReports(command, folder, reportGlobs);
    const takesOld = isGradleUpToDate(exit.output);
    const inProject = [...after]
      .map(([name, stamp]) => ({
        name,
        file: path.resolve(folder, name),
        source: "file" as const,
        isOld: before.get(name) === stamp,
      }))
      .filter(({ name, isOld }) => !isOld || (takesOld && name.includes("build/test-results/")));
    const inScratch = namesIn(scratch)
      .filter((name) => name.endsWith(".xml"))
      .sort()
      .map((name) => ({
        name: name === OFFERED_REPORT ? "$TASKSTATE_JUNIT" : "of the test runner",
        file: path.join(scratch, name),
        source: name.startsWith("pytest-") ? ("pytest" as const) : ("file" as const),
      }));
    const known = new Set([...inScratch, ...inProject].map(({ file }) => realPath(file)));
    const announced = [...new Set(captures(exit.output, ANNOUNCED_REPORT))]
      .map((name) => ({ name: path.basename(name), file: path.resolve(folder, name), source: "file" as const }))
      .filter(
        ({ file }) =>
          isInside(projectRoot(folder), realPath(file)) && !known.has(realPath(file)) && fs.existsSync(file),
      );
    return { exit, files: await readReportFiles([...inScratch, ...inProject, ...announced]) };
  } finally {
    process.off("exit", removeScratch);
    removeScratch();
  }
}

/** Runs a check, and gathers all that it says of its tests. Resolves to undefined if it was cancelled. */
export async function runCheck(command: string, folder: string, options: CheckRunOptions): Promise<Exit | undefined> {
  const run = await runForReports(command, folder, options);
  if (!run) return undefined;
  const { files } = run;
  const skipsScript = run.exit.code === 0 && skipsItsScript(command, folder, run.exit.output);
  const exit = skipsScript ? { ...run.exit, skippedScript: true } : run.exit;
  if (files.length === 0 && !/<testsuite|"numTotalTestSuites"/.test(exit.output)) return exit;
  return { ...exit, reports: readReports(files, exit.output) };
}
