import { posix } from "node:path";
import { headlineOf } from "../check/results/excerpt";
import { ownTestsOf } from "../check/results/named-tests";
import type { TestList } from "../check/results/test-result";
import { digest } from "../common/digest";
import { listed } from "../common/text";
import {
  testKey,
  type ApprovedTests,
  type Baseline,
  type CommandResult,
  type Doubt,
  type ExtraRun,
} from "../history/events";
import type { TestFailure } from "../check/results/test-failure";
import { quotedNames } from "./doubts";

// What an extra run shows. A failure reaches these only once today's code has passed in the same copy.

/** Names the tests that a baseline is judged on. */
export const testsKey = (patterns: string[]): string => digest(patterns.toSorted().join("\n"), 8);

/** `Omit` for each member of a union, which keeps each `result` with its own values of `why`. */
type OmitFromEach<Union, Key extends string> = Union extends unknown ? Omit<Union, Key> : never;
type Conclusion = OmitFromEach<Baseline, "tests" | "run" | "evidence">;

const unknown = (why: Doubt, detail: string | null): Conclusion => ({ result: "unknown", why, detail });
const PASSES: Conclusion = { result: "passes", why: "passed", detail: null };

const failureLine = ({ name, message }: TestFailure): string => (message ? `${name}: ${message}` : name);

/** Where a file does not load, the headline is often only its name. */
const causeOf = ({ excerpt }: CommandResult): string => /\b\w*Error\b.*: .+/.exec(excerpt)?.[0] ?? headlineOf(excerpt);

const notLoaded = (run: CommandResult): Conclusion => ({
  result: "fails",
  why: "not_loaded",
  detail: causeOf(run) || run.reason,
});

/** The failures among a criterion's tests, or with no names among all. */
function ownFailures(run: CommandResult, patterns: string[]): TestFailure[] {
  const own = patterns.length > 0 ? ownTestsOf(run, patterns) : null;
  if (own === null) return run.failures;
  return own?.code === "failed" ? own.failures : [];
}

const namesOf = (failures: TestFailure[]): string[] => [...new Set(failures.map(({ name }) => name))];

/** For a run in which none of the criterion's tests is named as failing. */
function withoutOwnFailure(run: CommandResult, patterns: string[]): Conclusion {
  const own = patterns.length > 0 ? ownTestsOf(run, patterns) : null;
  if (own?.code === "passed") return PASSES;
  if (own?.code === "skipped") return unknown("not_run", `"${own.name}" was skipped`);
  if (run.outcome === "timed_out") return unknown("not_run", "there the check hangs, and no test says why");
  // Both runs have the same dependencies, so a package that only this one lacks is part of the change.
  if (run.outcome === "setup_failed" && run.reason?.startsWith("the package ")) return notLoaded(run);
  if (run.outcome === "passed")
    return own?.code === "no_match" ? unknown("not_run", "its tests did not run there") : PASSES;
  if (run.outcome !== "failed" || run.exitCode === null) return unknown("not_run", run.reason);
  if (run.broken) return notLoaded(run);
  if (own && run.failures.length > 0) {
    // After another test's failure, as with `--bail`, this one may simply not have had its turn.
    if (own.code !== "held_up") return unknown("not_run", "its tests did not run there");
    return { result: "passes", why: "passed", detail: quotedNames(namesOf(run.failures)) };
  }
  if (own && run.failing) return unknown("not_run", "its runner does not name the tests that fail");
  return { result: "fails", why: run.failing ? "test_failed" : "exit_code", detail: headlineOf(run.excerpt) || null };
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
  /** The check's run on today's code, where its tests are known. */
  today?: TestList;
}

export function baselineOf(run: CommandResult, patterns: string[], { inseparable, today }: Circumstances): Baseline {
  const failures = ownFailures(run, patterns);
  const [failure] = failures;
  let conclusion: Conclusion = failure
    ? { result: "fails", why: "test_failed", detail: failureLine(failure) }
    : withoutOwnFailure(run, patterns);
  if (inseparable[0] && conclusion.result !== "fails") conclusion = unknown("mixed_file", inseparable[0]);
  else if (today && haveVanished(failures, today)) conclusion = unknown("test_vanished", failure?.name ?? null);
  const evidence = conclusion.result === "fails" ? namesOf(failures) : [];
  return { ...conclusion, tests: testsKey(patterns), run: run.id, evidence };
}

/** A criterion's baseline, with the run behind it. */
export interface Tried {
  patterns: string[];
  baseline: Baseline;
  run: ExtraRun;
}

/**
 * What a run with the new functions emptied makes of a baseline. Undefined if it shows nothing, as when that code does not
 * compile. `names` are those functions, and `hasRunner` is false for a check that says no more than its exit code.
 */
export function withNewCodeEmptied(
  { patterns, baseline, run: without }: Tried,
  run: CommandResult,
  { names, hasRunner }: { names: string[]; hasRunner: boolean },
): Baseline | undefined {
  // A test that passes without the change is no evidence, whatever it calls now.
  const isListed = !without.broken && without.failures.length > 0 && without.failing === without.failures.length;
  const needsChange = ({ name }: TestFailure): boolean =>
    isListed ? without.failures.some((other) => other.name === name) : !without.passedTests.includes(testKey(name));
  const evidence = namesOf(ownFailures(run, patterns).filter(needsChange));
  const facts = { tests: baseline.tests, run: run.id, detail: listed(names) || null, evidence };
  const isNamed = baseline.why === "test_failed";
  if (evidence.length > 0 && isNamed && baseline.evidence?.every((name) => evidence.includes(name))) return baseline;
  if (evidence.length > 0) return { ...facts, result: "fails", why: "needs_new_code" };
  if (!hasRunner && run.outcome === "failed" && !run.broken) return baseline;
  const hasRunToItsEnd = run.outcome === "passed" || (!run.broken && run.failing === run.failures.length);
  const hasPassed = hasRunToItsEnd || (patterns.length > 0 && ownTestsOf(run, patterns)?.code === "passed");
  // The tests that do notice are kept, since the criterion's names may simply be wrong.
  const others = namesOf(run.failures.filter(needsChange));
  return hasPassed ? { ...facts, result: "passes", why: "new_code_unneeded", evidence: others } : undefined;
}

export const NO_APPROVED_TESTS: ApprovedTests = {
  result: "none",
  doubt: null,
  detail: null,
  run: null,
  failures: [],
  edited: [],
};

/** The ways in which unittest and pytest say that they cannot find what a check names. */
const NOT_FOUND = [
  /AttributeError: (?:type object|module) '[\w.]+' has no attribute '(\w+)'/,
  /ModuleNotFoundError: No module named '([\w.]+)'/,
  /^ERROR: (?:file or directory )?not found: \S*?([^\\/\s]+)$/m,
];

/** The check names a test that the work was to add. */
const isMissingTest = ({ command, excerpt, failures }: CommandResult): boolean =>
  failures.length === 0 &&
  NOT_FOUND.flatMap((pattern) => pattern.exec(excerpt)?.[1] ?? []).some(
    (name) => /test/i.test(name + (/module '([\w.]+)'/.exec(excerpt)?.[1] ?? "")) && command.includes(name),
  );

/** `kept` are new test files that took part in the run, and `folder` is where it ran. */
export function approvedTestsOf(run: CommandResult, kept: string[], folder: string): Omit<ApprovedTests, "edited"> {
  const facts = { ...NO_APPROVED_TESTS, run: run.id };
  if (run.outcome === "no_tests" || isMissingTest(run)) return facts;
  const failures = run.failures.filter(({ file }) => !file || !kept.includes(posix.join(folder, file)));
  const onlyNewFailed = failures.length === 0 && run.failures.length > 0 && run.failing === run.failures.length;
  if (run.outcome === "passed" || onlyNewFailed) return { ...facts, result: "pass" };
  const isListed = failures.length > 0 && run.failing === run.failures.length;
  const detail = isListed ? null : [run.reason, failures.length === 0 && causeOf(run)].filter(Boolean).join(": ");
  return {
    ...facts,
    result: "fail",
    failures,
    detail: detail === "" ? `it exited ${run.exitCode ?? ""}` : detail,
  };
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
