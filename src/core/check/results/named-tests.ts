import { testKey, type CommandResult, type NamedResult } from "../../history/events";
import type { TestFailure } from "./test-failure";
import type { TestResult } from "./test-result";

/** The names of many failures are kept, since they are the evidence of a proof. Only the first few are shown. */
const FAILURES_KEPT = 100;
export const FAILURES_SHOWN = 10;
const NEAR_NAMES = 3;

/** Runners join a suite and its test in different ways, and people copy either. */
const withOneSeparator = (name: string): string => name.replace(/(?:::|[\s›>./_])+/g, " ");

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

export const failuresIn = (tests: TestResult[], mask: (text: string) => string): TestFailure[] =>
  tests
    .filter(({ status }) => status === "failed")
    .slice(0, FAILURES_KEPT)
    .map(({ name, message, file, line, isAssertion }, index) => ({
      name: mask(name),
      message: message && index < FAILURES_SHOWN ? mask(message) : null,
      file: file ?? null,
      line: line ?? null,
      ...(isAssertion && { isAssertion }),
    }));

const wordsIn = (name: string): string[] =>
  (name.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ").match(/[\p{L}\p{N}]{3,}/gu) ?? [])
    .map((word) => word.toLowerCase().slice(0, 4))
    .filter((word) => word !== "test");

/** The tests that share most words with a name that picks none. */
function nearestTo(pattern: string, tests: TestResult[]): string[] {
  const wanted = new Set(wordsIn(pattern));
  return [...new Set(tests.map(({ name }) => name))]
    .map((name) => ({ name, shared: new Set(wordsIn(name).filter((word) => wanted.has(word))).size }))
    .filter(({ shared }) => shared > 0)
    .sort((one, other) => other.shared - one.shared)
    .slice(0, NEAR_NAMES)
    .map(({ name }) => name);
}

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
      failures: failuresIn(picked, mask),
      skipped: skipped ? mask(skipped.name) : null,
      near: picked.length > 0 ? [] : nearestTo(pattern, tests).map(mask),
    };
  });
}

/** How a criterion's own tests did in a run. */
export type OwnTests =
  | { code: "passed"; count: number }
  | { code: "failed"; count: number; failures: TestFailure[] }
  | { code: "skipped"; name: string }
  /** "unnamed": the runner names no passing test. "held_up": the same, and something else failed. "unfinished": the run broke off, so a test may not have been reached. */
  | { code: "no_match" | "unnamed" | "held_up" | "unfinished"; pattern: string; near: string[] };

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
  const missing = results.findIndex(({ passed }) => passed === 0);
  const pattern = patterns[missing];
  const near = results[missing]?.near ?? [];
  if (run.exitCode === null || (pattern !== undefined && run.broken))
    return { code: "unfinished", pattern: pattern ?? patterns.join(", "), near: [] };
  if (pattern === undefined) return { code: "passed", count: sum("passed") };
  if (run.namesPasses || run.outcome === "no_tests") return { code: "no_match", pattern, near };
  return { code: run.outcome === "passed" ? "unnamed" : "held_up", pattern, near };
}

/**
 * Whether a run speaks for the tests that a criterion names, or with none for the whole command. A runner that names
 * only its failures cannot show that they are there. Proof does, when they fail without the change.
 */
export const havePassed = ({ outcome }: CommandResult, own: OwnTests | null | undefined): boolean =>
  own ? own.code === "passed" || own.code === "unnamed" : own === null && outcome === "passed";

/** The command passed, and nothing speaks against a test that was asked for by name. */
export const passesInFull = ({ outcome, named, namesPasses }: CommandResult): boolean =>
  outcome === "passed" &&
  named.every(({ passed, failed, skipped }) => (passed > 0 || !namesPasses) && failed === 0 && skipped === null);
