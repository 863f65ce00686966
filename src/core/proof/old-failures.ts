// A test that failed before the task, and is no criterion's own, does not block it.
import { mustFail, type Definition } from "../approval/definition";
import { nameMatcher } from "../check/results/named-tests";
import { runnerStartedBy } from "../check/runners/table";
import type { ScriptStep } from "../findings/scripts/expansion";
import { commandKey, type CommandResult, type Run } from "../history/events";
import type { TestFailure } from "../check/results/test-failure";
import { changesBehaviour } from "../task/kinds";

type Result = Omit<CommandResult, "id" | "durationMs">;

const STOPS_EARLY = /^(?:-[a-z]*[xbf]|--?(?:bail|exitfirst|maxfail|fail-?fast))(?:=|$)/;

/** Whether a run shows all that is wrong. A failing runner hides each step after it, as an early stop hides later tests. */
export function showsEveryFailure(result: Result, steps: ScriptStep[]): boolean {
  const { outcome, broken, failing, failures, passing } = result;
  const runner = steps.findIndex(({ words }) => runnerStartedBy(words));
  const isLast = runner >= 0 && runner === steps.length - 1;
  const goesOn = isLast && !steps[runner]?.words.some((word) => STOPS_EARLY.test(word));
  return goesOn && outcome === "failed" && !broken && passing > 0 && failing === failures.length && failing > 0;
}

/** A fix or a feature that names no tests, or has no check of its own, is about all of them. The red one may be the very bug. */
export function needsWholeRun(definition: Definition, command: string): boolean {
  const checked = definition.criteria.filter(({ check }) => check);
  if (checked.length === 0) return changesBehaviour(definition.kind);
  return checked.some((each) => each.check === command && each.tests.length === 0 && mustFail(definition, each));
}

/** Whether a criterion of another command is about this test: it names it, or needs the whole of a run in which it failed. */
export function isAnothersTest(definition: Definition, command: string, runs: Run[], { name }: TestFailure): boolean {
  return definition.criteria.some(({ check, tests }) => {
    if (!check || check === command) return false;
    if (tests.length > 0) return tests.some((pattern) => nameMatcher(pattern)(name));
    const last = runs.findLast(({ key }) => key === commandKey(check));
    return needsWholeRun(definition, check) && Boolean(last?.failures.some((failure) => failure.name === name));
  });
}

/** A test that now fails in another way may have been broken anew. Times and ports differ from run to run. */
const isSameFailure = (one: TestFailure, other: TestFailure): boolean =>
  one.name === other.name &&
  (!one.message || !other.message || one.message.replace(/\d+/g, "") === other.message.replace(/\d+/g, ""));

/** Tests may share a name, so each old failure accounts for one. */
export function newFailures(failures: TestFailure[], old: TestFailure[]): TestFailure[] {
  const unused = [...old];
  return failures.filter((failure) => {
    const index = unused.findIndex((other) => isSameFailure(failure, other));
    return index < 0 || unused.splice(index, 1).length === 0;
  });
}

/** A result as if these tests had not run. */
export function withoutFailures<Own extends Result>(result: Own, old: TestFailure[]): Own {
  const failures = newFailures(result.failures, old);
  const excused = result.failures.length - failures.length;
  if (excused === 0) return result;
  const failing = result.failing === null ? null : result.failing - excused;
  if (failing !== 0 || result.broken) return { ...result, failures, failing };
  return {
    ...result,
    outcome: "passed",
    reason: "only tests that failed before the task fail",
    failures,
    failing: null,
    excerpt: "",
  };
}
