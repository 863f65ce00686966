import { posix } from "node:path";
import { headlineOf } from "../check/results/excerpt";
import { ownTestsOf } from "../check/results/named-tests";
import type { TestList } from "../check/results/test-result";
import { digest } from "../common/digest";
import {
  testKey,
  type ApprovedTests,
  type Baseline,
  type CommandResult,
  type Doubt,
  type ExtraRun,
  type TestFailure,
} from "../history/events";

// What an extra run shows. A failure reaches these only once today's code has passed in the same copy.

/** Names the tests that a baseline is judged on. */
export const testsKey = (patterns: string[]): string => digest(patterns.toSorted().join("\n"), 8);

/** `Omit` for each member of a union, which keeps each `result` with its own values of `why`. */
type OmitFromEach<Union, Key extends string> = Union extends unknown ? Omit<Union, Key> : never;
type Conclusion = OmitFromEach<Baseline, "tests" | "run">;

const unknown = (why: Doubt, detail: string | null): Conclusion => ({ result: "unknown", why, detail });

const failureLine = ({ name, message }: TestFailure): string => (message ? `${name}: ${message}` : name);

/** Where a file does not load, the headline is often only its name. */
const causeOf = ({ excerpt }: CommandResult): string => /\b\w*Error\b.*: .+/.exec(excerpt)?.[0] ?? headlineOf(excerpt);

const notLoaded = (run: CommandResult): Conclusion => ({
  result: "fails",
  why: "not_loaded",
  detail: causeOf(run) || run.reason,
});

function ofWholeRun(run: CommandResult): Conclusion {
  const [failure] = run.failures;
  if (run.outcome === "passed") return { result: "passes", why: "passed", detail: null };
  if (run.outcome === "timed_out") return { result: "fails", why: "timed_out", detail: null };
  // Both runs have the same dependencies, so a package that only this one lacks is part of the change.
  if (run.outcome === "setup_failed" && run.reason?.startsWith("the package ")) return notLoaded(run);
  if (run.outcome !== "failed" || run.exitCode === null) return unknown("not_run", run.reason);
  if (failure) return { result: "fails", why: "test_failed", detail: failureLine(failure) };
  if (run.broken) return notLoaded(run);
  return { result: "fails", why: run.failing ? "test_failed" : "exit_code", detail: headlineOf(run.excerpt) || null };
}

function ofOwnTests(run: CommandResult, patterns: string[]): Conclusion {
  const own = ownTestsOf(run, patterns);
  if (own?.code === "passed") return { result: "passes", why: "passed", detail: null };
  if (own?.code === "failed")
    return { result: "fails", why: "test_failed", detail: own.failures.map(failureLine)[0] ?? null };
  if (own?.code === "skipped") return unknown("not_run", `"${own.name}" was skipped`);
  const whole = ofWholeRun(run);
  // After another test's failure, as with `--bail`, this one may simply not have had its turn.
  if (whole.result === "fails" && run.failures.length === 0 && !run.failing) return whole;
  if (own?.code === "unfinished" && whole.result === "fails" && run.exitCode !== null) return notLoaded(run);
  return unknown("not_run", "its tests did not run there");
}

const suiteOf = (name: string): string => name.slice(0, Math.max(0, name.lastIndexOf(" > ")));

/** Whether the change only took the failing tests out of the run, as a setting or an early exit in the code can. */
function haveVanished(failures: TestFailure[], { tests, passing }: TestList): boolean {
  const passed = tests.filter(({ status }) => status === "passed");
  if (passed.length === 0) return failures.length > 0 && passing <= 0;
  const names = new Set(passed.map(({ name }) => name));
  const suites = new Set(passed.map(({ name }) => suiteOf(name)));
  const skipped = new Set(tests.filter(({ status }) => status === "skipped").map(({ name }) => name));
  // A failing hook, or a failing assertion in TAP, has a name that no passing test has. Its suite stands in for it.
  const hasRun = ({ name }: TestFailure): boolean =>
    names.has(name) || suites.has(name) || (!skipped.has(name) && suiteOf(name) !== "" && suites.has(suiteOf(name)));
  return failures.length > 0 && !failures.some(hasRun);
}

export interface Circumstances {
  /** Files whose new tests could not be part of the run. */
  inseparable: string[];
  /** Ways by which the run may have reached the new code. */
  suspicions: string[];
  /** The check's run on today's code, where its tests are known. */
  today?: TestList;
}

export function baselineOf(
  run: CommandResult,
  patterns: string[],
  { inseparable, suspicions, today }: Circumstances,
): Baseline {
  let conclusion = patterns.length > 0 ? ofOwnTests(run, patterns) : ofWholeRun(run);
  if (inseparable[0] && conclusion.result !== "fails") conclusion = unknown("mixed_file", inseparable[0]);
  else if (patterns.length === 0 && today && haveVanished(run.failures, today))
    conclusion = unknown("test_vanished", run.failures[0]?.name ?? null);
  else if (conclusion.result === "passes" && suspicions.length > 0)
    conclusion = { result: "passes", why: "may_see_change", detail: suspicions.slice(0, 3).join("; ") };
  return { ...conclusion, tests: testsKey(patterns), run: run.id };
}

export const NO_APPROVED_TESTS: ApprovedTests = {
  result: "none",
  doubt: null,
  detail: null,
  run: null,
  failures: [],
  edited: [],
};

/** unittest's way to say that the test which a check names does not exist. */
const isMissingTest = ({ excerpt }: CommandResult): boolean =>
  excerpt.includes("loader._FailedTest") &&
  /AttributeError: (?:type object|module) '[\w.]+' has no attribute '[tT]est/.test(excerpt);

/** `kept` are new test files that took part in the run, and `folder` is where it ran. */
export function approvedTestsOf(run: CommandResult, kept: string[], folder: string): Omit<ApprovedTests, "edited"> {
  const facts = { ...NO_APPROVED_TESTS, run: run.id };
  if (run.outcome === "no_tests" || isMissingTest(run)) return facts;
  const failures = run.failures.filter(({ file }) => !file || !kept.includes(posix.join(folder, file)));
  const onlyNewFailed = failures.length === 0 && run.failures.length > 0 && run.failing === run.failures.length;
  if (run.outcome === "passed" || onlyNewFailed) return { ...facts, result: "pass" };
  const isListed = failures.length > 0 && run.failing === run.failures.length;
  const detail = isListed ? null : [run.reason, failures.length === 0 && causeOf(run)].filter(Boolean).join(": ");
  return { ...facts, result: "fail", failures, detail: detail === "" ? `it exited ${run.exitCode ?? ""}` : detail };
}

/** Tests that pass without the change and are skipped with it. Both runs had the same tests, so the code skips them. */
export function skippedByChange(baseline: ExtraRun, today: TestList): TestFailure[] {
  // Tests may share a name, and one of them may always have been skipped. So passes are counted.
  const lostPasses = new Map<string, number>();
  const add = (key: string, number: number): unknown => lostPasses.set(key, (lostPasses.get(key) ?? 0) + number);
  for (const key of baseline.passedTests) add(key, 1);
  for (const { name, status } of today.tests) if (status === "passed") add(testKey(name), -1);
  return today.tests
    .filter(({ name, status }) => status === "skipped" && (lostPasses.get(testKey(name)) ?? 0) > 0)
    .slice(0, 10)
    .map(({ name }) => ({ name, message: "the change has it skipped", file: null, line: null }));
}
