import { approvedChecks, onlyHasToPass } from "../approval/definition";
import type { CodeState } from "../code/code-state";
import { editsOf, type Hunk } from "../findings/hunks";
import { testKey, type Draft, type Run, type Version } from "../history/events";
import type { TaskHistory } from "../history/task-history";
import type { Edit } from "../task/edit/edit";
import type { Check } from "../task/model";
import type { JudgedExit } from "./results/command-result";
import { errorKey } from "./results/errors";
import { havePassed, ownTestsOf } from "./results/named-tests";
import type { TestResult } from "./results/test-result";
import type { RunEffects } from "./run-effects";

// What a finished check leaves in the history and in the task file.

const FAILED_TESTS_KEPT = 1000;

function testKeys(tests: TestResult[], earlier: Run[]): Pick<Run, "failedTests" | "passedTests"> {
  const keysOf = (wanted: TestResult["status"]): Set<string> =>
    new Set(tests.filter(({ status }) => status === wanted).map(({ name }) => testKey(name)));
  const failed = keysOf("failed");
  const passedBefore = new Set(earlier.flatMap((run) => run.passedTests));
  return {
    failedTests: [...failed].slice(0, FAILED_TESTS_KEPT),
    passedTests: [...keysOf("passed")].filter((key) => !failed.has(key) && !passedBefore.has(key)),
  };
}

export interface JudgedRun {
  judged: JudgedExit;
  effects: RunEffects;
  /** The code, without the files that this run showed to be its own output. */
  before: CodeState;
  after: CodeState;
  versionOf(state: CodeState): Version;
  /** The changes since the base. */
  hunks: Hunk[];
}

type RunFacts = Pick<Run, "id" | "began" | "durationMs" | "hasPatch" | "worktree" | "envFiles" | "failedBefore"> & {
  at?: string;
};

export function runEvent(run: JudgedRun, facts: RunFacts, earlier: Run[]): Draft<Run> {
  const { judged, before, after } = run;
  const { isWorthRerun, ...effects } = run.effects;
  const version = run.versionOf(before);
  return {
    kind: "run",
    ...facts,
    ...judged.result,
    ...editsOf(run.hunks),
    errors: judged.errors.slice(0, FAILED_TESTS_KEPT).map(errorKey),
    branch: before.git?.tree.branch ?? undefined,
    fingerprint: before.fingerprint,
    version,
    versionAfter: after.fingerprint === before.fingerprint ? version : run.versionOf(after),
    ...effects,
    ...testKeys(judged.tests, earlier),
  };
}

/**
 * A pass ticks the box and a failure clears it. A stale or overtaken pass and a setup failure leave it alone. So does a
 * check that has never failed or need not fail, where proof is on: it may have passed before any work.
 */
export function ticksAfter(run: Run, command: string, { task, definition, runs, isFinished }: TaskHistory): Edit[] {
  if (run.outcome === "setup_failed" || isFinished) return [];
  const approvedCheckOf = approvedChecks(definition);
  const passes = ({ tests }: Check): boolean => havePassed(run, tests.length > 0 ? ownTestsOf(run, tests) : null);
  const failedMeanwhile = (other: Run): boolean =>
    other.key === run.key &&
    other.fingerprint === run.fingerprint &&
    other.outcome !== "passed" &&
    other.id !== run.id &&
    other.order >= run.began;
  const hasAlwaysPassed = runs.every(({ key, outcome }) => key !== run.key || outcome === "passed");
  const allAwaitProof = onlyHasToPass(definition);
  const awaitsProof = ({ tests, guard }: Check): boolean =>
    allAwaitProof || (definition.requiresProof && hasAlwaysPassed && !guard && tests.length === 0);
  const setBoxes = (checked: boolean): Edit[] => {
    const indexes = task.criteria.flatMap((criterion, index) => {
      const check = approvedCheckOf(criterion);
      if (check?.command !== command || (checked && awaitsProof(check))) return [];
      return passes(check) === checked && criterion.checked !== checked ? index : [];
    });
    return indexes.length > 0 ? [{ kind: "tick", field: "criteria", indexes, checked }] : [];
  };
  const mayTick = run.changedDuring.length === 0 && !runs.some(failedMeanwhile);
  return mayTick ? [...setBoxes(false), ...setBoxes(true)] : setBoxes(false);
}
