import type { Printed } from "../runners/reader";
import { readOutput, type RunnerTally } from "../runners/table";
import { mayExpectFailure } from "../shell/command-line";
import { countOf, sumOfTallies, type Project, type Report, type Tally, type TestResult } from "./test-result";

/** All that a run's output and reports say of its tests, with nothing counted twice. */
export interface TestsOfRun extends Tally {
  sawRunner: boolean;
  /** Who ran no test: a runner's name, or "it". */
  idle?: string;
  /** Why a report that was needed could not be read. */
  unreadable?: string;
}

const LONGEST_MESSAGE = 300;

/** A file with no test, or one that does not load, is reported as a test named after the file. */
function withoutFiles<Kind extends Tally>(tally: Kind, project: Project): Kind {
  const files = tally.tests.filter(
    ({ name, status }) =>
      (status === "failed" || tally.countsFilesAsTests) &&
      /\.[cm]?[jt]sx?$/.test(name) &&
      !name.includes(" > ") &&
      project.isFile(name),
  );
  const dropped = new Set(files);
  return {
    ...tally,
    passed: tally.passed - countOf(files, "passed"),
    tests: tally.tests.filter((test) => !dropped.has(test)),
    broken: Boolean(tally.broken) || countOf(files, "failed") > 0,
  };
}

/** A report and the output spell a name differently, but end it in the same word. */
const endingOf = ({ name, status }: TestResult): string => `${status} ${name.match(/[\p{L}\p{N}_]+/gu)?.at(-1) ?? ""}`;

function describesSameTests(tally: Tally, known: Tally): boolean {
  if (tally.passed > known.passed || known.tests.length === 0) return false;
  const endings = new Set(known.tests.map(endingOf));
  return tally.tests.every((test) => endings.has(endingOf(test)));
}

function tidy({ name, status, message, file, line, isAssertion }: TestResult, project: Project): TestResult {
  const local = (text: string): string => project.withoutFolder?.(text) ?? text;
  return {
    name: local(name),
    status,
    ...(message && { message: local(message.slice(0, 1000)).slice(0, LONGEST_MESSAGE) }),
    ...(file && { file: local(file) }),
    ...(line && { line }),
    ...(isAssertion && { isAssertion }),
  };
}

export function testsOfRun(printed: Printed, allReports: Report[], project: Project): TestsOfRun {
  const output = readOutput(printed);
  const fromOutput = output.tallies.map((tally) => withoutFiles(tally, project));
  const reports = allReports
    .filter(({ source }) => !(source === "output" && output.isAlone))
    .map((report) => withoutFiles(report, project));
  const fresh = reports.filter(({ isOld, unreadable }) => !isOld && !unreadable);
  const ofPytest = fresh.filter(({ source }) => source === "pytest");
  const others = fresh.filter(({ source }) => source !== "pytest");
  // pytest's own list is exact, while its output may hold that of a pytest which a test started.
  const isReplaced = ({ runner }: RunnerTally): boolean => runner === "pytest" && ofPytest.length > 0;
  const printedTallies = fromOutput.filter((tally) => !isReplaced(tally));

  const kept: Tally[] = [...ofPytest];
  for (const tally of [...(others.length > 0 ? [sumOfTallies(others)] : []), ...printedTallies])
    if (!describesSameTests(tally, sumOfTallies(kept))) kept.push(tally);
  const total = sumOfTallies(kept);

  // Where the tests may be meant to fail, their reports are set aside. Printed failures still count.
  const reportsDecide = !(printed.code === 0 && mayExpectFailure(printed.command));
  const deciding = sumOfTallies(reportsDecide ? fresh : []);
  const printedFailures = sumOfTallies(reportsDecide ? printedTallies : fromOutput).failed;
  const sawPass = [...fromOutput, ...reports].some(({ passed, failed }) => passed + failed > 0);
  const hasReport = reports.some(({ unreadable }) => !unreadable);
  const idle = printedTallies.find(({ passed, isSilent }) => passed <= 0 && !isSilent);
  const isQuietlyIdle = !sawPass && (hasReport || (printed.code === 0 && fromOutput.length > 0));
  // A runner is named only where there are several to tell apart.
  const idleName = idle && fromOutput.length > 1 ? idle.runner : "it";
  const outputShowsPass = fromOutput.some(({ passed }) => passed > 0);
  return {
    passed: total.passed,
    failed: reportsDecide ? Math.max(total.failed, printedFailures) : printedFailures,
    tests: total.tests.map((test) => tidy(test, project)),
    allNamed: Boolean(total.allNamed) && reports.every(({ isOld, unreadable }) => !isOld && !unreadable),
    broken: [...fromOutput, ...fresh].some(({ broken }) => broken),
    problem: sumOfTallies(printedTallies).problem ?? deciding.problem,
    sawRunner: fresh.length > 0 || fromOutput.some(({ passed, failed, broken }) => passed + failed > 0 || !broken),
    ...((idle ?? isQuietlyIdle) && { idle: idleName }),
    unreadable: outputShowsPass ? undefined : reports.find(({ isOld, unreadable }) => unreadable && !isOld)?.unreadable,
  };
}
