import { testKey, type CommandResult, type NamedResult, type TestFailure } from "../../history/events";
import type { TestResult } from "./test-result";

const FAILURES_KEPT = 3;

/** Runners join a suite and its test in different ways, and people copy either. */
const withOneSeparator = (name: string): string => name.replace(/ ?(?:::|›|>) ?/g, " > ");

/** Matches a part of a test's full name. `*` stands for anything. */
export function nameMatcher(pattern: string): (name: string) => boolean {
  const parts = withOneSeparator(pattern).split("*");
  return (name) => {
    const text = withOneSeparator(name);
    let from = 0;
    for (const part of parts) {
      const at = text.indexOf(part, from);
      if (at < 0) return false;
      from = at + part.length;
    }
    return true;
  };
}

export const failuresIn = (tests: TestResult[], most: number, mask: (text: string) => string): TestFailure[] =>
  tests
    .filter(({ status }) => status === "failed")
    .slice(0, most)
    .map(({ name, message, file, line, isAssertion }) => ({
      name: mask(name),
      message: message ? mask(message) : null,
      file: file ?? null,
      line: line ?? null,
      ...(isAssertion && { isAssertion }),
    }));

/** What a run keeps for each name that the definition asks for. */
export function namedResults(patterns: string[], tests: TestResult[], mask: (text: string) => string): NamedResult[] {
  return patterns.map((pattern) => {
    const matches = nameMatcher(pattern);
    const picked = tests.filter(({ name }) => matches(name));
    const skipped = picked.find(({ status }) => status === "skipped");
    return {
      key: testKey(pattern),
      passed: picked.filter(({ status }) => status === "passed").length,
      failed: picked.filter(({ status }) => status === "failed").length,
      failures: failuresIn(picked, FAILURES_KEPT, mask),
      skipped: skipped ? mask(skipped.name) : null,
    };
  });
}

/** How a criterion's own tests did in a run. */
export type OwnTests =
  | { code: "passed"; count: number }
  | { code: "failed"; count: number; failures: TestFailure[] }
  | { code: "skipped"; name: string }
  /** "unnamed": the runner names no passing test. "unfinished": the run broke off, so a test may not have been reached. */
  | { code: "no_match" | "unnamed" | "unfinished"; pattern: string };

/** Undefined if the run was made before these names were asked for. */
export function ownTestsOf(run: CommandResult, patterns: string[]): OwnTests | undefined {
  const results = patterns.flatMap((pattern) => run.named.find(({ key }) => key === testKey(pattern)) ?? []);
  if (results.length < patterns.length) return undefined;
  const sum = (status: "passed" | "failed"): number => results.reduce((total, result) => total + result[status], 0);
  if (sum("failed") > 0) {
    const failures = new Map(results.flatMap((result) => result.failures).map((test) => [test.name, test]));
    return { code: "failed", count: sum("failed"), failures: [...failures.values()] };
  }
  const name = results.find(({ skipped }) => skipped !== null)?.skipped;
  if (name) return { code: "skipped", name };
  const pattern = patterns[results.findIndex(({ passed }) => passed === 0)];
  if (run.exitCode === null || (pattern !== undefined && run.broken))
    return { code: "unfinished", pattern: pattern ?? patterns.join(", ") };
  if (pattern === undefined) return { code: "passed", count: sum("passed") };
  return { code: run.namesPasses || run.outcome === "no_tests" ? "no_match" : "unnamed", pattern };
}

/** The command passed, and so did a test for each name that was asked for. */
export const passesInFull = ({ outcome, named }: CommandResult): boolean =>
  outcome === "passed" && named.every(({ passed, failed, skipped }) => passed > 0 && failed === 0 && skipped === null);
