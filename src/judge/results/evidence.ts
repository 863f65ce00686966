import type { Project } from "./outcome";
import type { Printed } from "./runners/reader";
import { countOf, together, type Reading, type Report, type TestResult } from "./test-result";
import { readOutput, type RunnerReading } from "./test-runners";

/** All that a run's output and reports say of its tests, with nothing counted twice. */
export interface Evidence extends Reading {
  sawRunner: boolean;
  /** Who ran no test: a runner's name, or "it". */
  idle?: string;
  /** Why a report that was needed could not be read. */
  unreadable?: string;
}

const LONGEST_MESSAGE = 300;

/** A file with no test, or one that does not load, is reported as a test named after the file. */
function withoutFiles<Kind extends Reading>(reading: Kind, project: Project): Kind {
  const files = reading.tests.filter(
    ({ name, status }) =>
      (status === "failed" || reading.passesFiles) &&
      /\.[cm]?[jt]sx?$/.test(name) &&
      !name.includes(" > ") &&
      project.isFile(name),
  );
  const dropped = new Set(files);
  return {
    ...reading,
    passed: reading.passed - countOf(files, "passed"),
    tests: reading.tests.filter((test) => !dropped.has(test)),
    broken: Boolean(reading.broken) || countOf(files, "failed") > 0,
  };
}

/** A report and the output spell a name differently, but end it in the same word. */
const endingOf = ({ name, status }: TestResult): string => `${status} ${name.match(/[\p{L}\p{N}_]+/gu)?.at(-1) ?? ""}`;

/** Whether a reading tells of the same tests as one that is known already. */
function repeats(reading: Reading, known: Reading): boolean {
  if (reading.passed > known.passed || known.tests.length === 0) return false;
  const endings = new Set(known.tests.map(endingOf));
  return reading.tests.every((test) => endings.has(endingOf(test)));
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

/** `! cmd` and `cmd | grep` may want the tests to fail. What they print still counts, as it always has. */
const mayExpectFailure = (command: string): boolean => /(?:^|[\s(])! |\|&? *(?:[ef]?grep|rg|findstr)\b/.test(command);

export function evidenceOf(printed: Printed, allReports: Report[], project: Project): Evidence {
  const output = readOutput(printed);
  const fromOutput = output.readings.map((reading) => withoutFiles(reading, project));
  const reports = allReports
    .filter(({ source }) => !(source === "output" && output.isAlone))
    .map((report) => withoutFiles(report, project));
  const fresh = reports.filter(({ isOld, unreadable }) => !isOld && !unreadable);
  const ofPytest = fresh.filter(({ source }) => source === "pytest");
  const others = fresh.filter(({ source }) => source !== "pytest");
  // pytest's own list is exact, while its output may hold that of a pytest which a test started.
  const isReplaced = ({ runner }: RunnerReading): boolean => runner === "pytest" && ofPytest.length > 0;
  const printedReadings = fromOutput.filter((reading) => !isReplaced(reading));

  const kept: Reading[] = [...ofPytest];
  for (const reading of [...(others.length > 0 ? [together(others)] : []), ...printedReadings])
    if (!repeats(reading, together(kept))) kept.push(reading);
  const total = together(kept);

  const reportsDecide = !(printed.code === 0 && mayExpectFailure(printed.command));
  const deciding = together(reportsDecide ? fresh : []);
  const printedFailures = together(reportsDecide ? printedReadings : fromOutput).failed;
  const sawPass = [...fromOutput, ...reports].some(({ passed, failed }) => passed + failed > 0);
  const hasReport = reports.some(({ unreadable }) => !unreadable);
  const idle = printedReadings.find(({ passed, isSilent }) => passed <= 0 && !isSilent);
  const isQuietlyIdle = !sawPass && (hasReport || (printed.code === 0 && fromOutput.length > 0));
  const outputShowsPass = fromOutput.some(({ passed }) => passed > 0);
  return {
    passed: total.passed,
    failed: reportsDecide ? Math.max(total.failed, printedFailures) : printedFailures,
    tests: total.tests.map((test) => tidy(test, project)),
    allNamed: Boolean(total.allNamed) && reports.every(({ isOld, unreadable }) => !isOld && !unreadable),
    broken: [...fromOutput, ...fresh].some(({ broken }) => broken),
    problem: together(printedReadings).problem ?? deciding.problem,
    sawRunner: fresh.length > 0 || fromOutput.some(({ passed, failed, broken }) => passed + failed > 0 || !broken),
    ...((idle ?? isQuietlyIdle) && { idle: idle && fromOutput.length > 1 ? idle.runner : "it" }),
    unreadable: outputShowsPass ? undefined : reports.find(({ isOld, unreadable }) => unreadable && !isOld)?.unreadable,
  };
}
