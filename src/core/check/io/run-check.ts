import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { smallText } from "../../code/io/changes";
import { environment } from "../../common/io/caller";
import { isInside, namesIn, projectRoot, realPath, relativePath } from "../../common/io/paths";
import { ScriptExpansion, type ScriptStep } from "../../findings/scripts/expansion";
import type { Exit } from "../results/outcome";
import { readReports, type ReportFile } from "../results/reports";
import { isGradleUpToDate } from "../runners/java";
import { captures } from "../runners/reader";
import { scriptCallIn } from "../shell/package-scripts";
import { pytestEnvironment } from "./pytest-plugin";
import { findReports, readReportFiles } from "./report-files";
import { runCommand, type RunOptions } from "./run-command";
import { nodeDotsEnvironment, withoutCachedResults } from "./runner-environment";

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

/** The programs that a check ends up starting, through its scripts and recipes. */
export function expansionOf(command: string, folder: string): ScriptExpansion {
  const root = projectRoot(folder);
  return new ScriptExpansion(command, relativePath(root, realPath(folder)), (file) => smallText(root, file));
}

export const programOfStep = ({ words: [program = ""] }: ScriptStep): string => path.posix.basename(program);

const WITHOUT_BANNER = /(?:^|\s)(?:-s|--silent|--loglevel)\b|[|>]/;
const BANNER = /^(?:> |\S+ \S+\$ )/m;

/**
 * Whether a check passed over its tests, or over all that it had to do, because `--if-present` found no such script. A
 * missing script beside other work, such as an optional build, is what the flag is for.
 */
function skipsItsScript(command: string, folder: string, output: string): boolean {
  const { steps } = expansionOf(command, folder);
  // A script that the package has was followed, and is no step itself.
  const isAbsent = (step: ScriptStep): boolean => {
    const call = scriptCallIn([programOfStep(step), ...step.words.slice(1)]);
    if (!call || !step.words.includes("--if-present")) return false;
    const isElsewhere = call.inWorkspaces || step.words.some((word) => word.includes("$"));
    return !isElsewhere || !(BANNER.test(output) || WITHOUT_BANNER.test(command));
  };
  const absent = steps.filter(isAbsent);
  const isTests = ({ words }: ScriptStep): boolean => words.some((word) => /^(?:t$|test)/.test(word));
  return absent.length > 0 && (absent.length === steps.length || absent.some(isTests));
}
