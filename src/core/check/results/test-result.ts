export interface TestResult {
  /** Suites and the test's own name, joined by " > ". It is the same from run to run. Two tests may share one. */
  name: string;
  status: "passed" | "failed" | "skipped";
  message?: string;
  /** From the check's folder, where it lies inside it. */
  file?: string;
  line?: number;
  /** One step of a test, as tape prints them. A failing one may have a name that it never has when it passes. */
  isAssertion?: boolean;
}

/** The tests of one run. */
export interface TestList {
  /** The code that it ran on. */
  fingerprint: string;
  /** How many passed, named or not. */
  passing: number;
  tests: TestResult[];
}

/** What one runner's output, or one report, says of a run. */
export interface Tally {
  passed: number;
  failed: number;
  /** The tests that it names, which may be fewer than it counts. */
  tests: TestResult[];
  /** Every test is named, the passed and the skipped ones too. */
  allNamed?: boolean;
  /** The suite did not load, build or finish, so the counts say nothing about progress. */
  broken?: boolean;
  /** Why the run is a failure, whatever its exit code and counts. */
  problem?: string;
  /** No test shows, but another runner's pass or a report outweighs that. */
  isSilent?: boolean;
  /** Passes of this runner may be files, not tests: node:test reports a file that has no test under its path. */
  countsFilesAsTests?: boolean;
}

/** A report, as read. */
export interface Report extends Tally {
  /** A file that the check wrote, the list that Task State had pytest write, or a part of the output. */
  source: "file" | "pytest" | "output";
  /** Left by an earlier run that Gradle calls up to date. It can show that no test runs, and proves nothing. */
  isOld?: boolean;
  /** Why it could not be read. */
  unreadable?: string;
}

/** What judging a run needs to know of the project. */
export interface Project {
  /** Whether a runner's path is a file, from the check's folder or from one that the runner moved to. */
  isFile(path: string): boolean;
  /** Whether an imported name is the project's own code rather than a package. */
  owns(module: string): boolean;
  /** Whether a manifest names it as a dependency. */
  declares?(module: string): boolean;
  /** The text, with each path inside the check's folder made relative to it. */
  withoutFolder?(text: string): string;
}

const LONGEST_NAME = 500;

export const fullTestName = (...parts: (string | undefined)[]): string =>
  parts.filter(Boolean).join(" > ").slice(0, LONGEST_NAME);

export const failure = (...parts: (string | undefined)[]): TestResult => ({
  name: fullTestName(...parts),
  status: "failed",
});

export const countOf = (tests: TestResult[], status: TestResult["status"]): number =>
  tests.filter((test) => test.status === status).length;

/** The tally of a runner that names each of its tests. */
export const tallyOf = (tests: TestResult[]): Tally => ({
  passed: countOf(tests, "passed"),
  failed: countOf(tests, "failed"),
  tests,
  allNamed: true,
});

/** A test or a suite, as a runner prints it. */
export interface TestNode extends TestResult {
  children: TestNode[];
  isSuite?: boolean;
}

/** The innermost tests, by their full names. A parent counts only if it failed by itself. */
export function testsIn(entries: TestNode[], suite = "", tests: TestResult[] = []): TestResult[] {
  for (const { children, isSuite, ...entry } of entries) {
    const name = fullTestName(suite, entry.name);
    const first = tests.length;
    testsIn(children, name, tests);
    // What fails inside a to-do test is expected to.
    if (entry.status === "skipped") for (const test of tests.slice(first)) test.status = "skipped";
    const failedByItself = entry.status === "failed" && children.every(({ status }) => status !== "failed");
    const isTest = children.length === 0 && !(isSuite && entry.status === "passed");
    if (isTest || failedByItself) tests.push({ ...entry, name });
  }
  return tests;
}

/** Several parts of one run, as one. */
export const sumOfTallies = (parts: Tally[]): Tally => ({
  passed: parts.reduce((total, part) => total + part.passed, 0),
  failed: parts.reduce((total, part) => total + part.failed, 0),
  tests: parts.flatMap((part) => part.tests),
  allNamed: parts.length > 0 && parts.every((part) => part.allNamed),
  broken: parts.some((part) => part.broken),
  problem: parts.find((part) => part.problem)?.problem,
});
