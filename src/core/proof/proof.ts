import { commandsOf } from "../approval/definition";
import { isPresent, type Code } from "../code/present-code";
import { digest } from "../common/digest";
import {
  commandKey,
  isProof,
  isRun,
  type ApprovedTests,
  type Baseline,
  type FileVersions,
  type Run,
  type TaskEvent,
} from "../history/events";
import type { TaskHistory } from "../history/task-history";
import type { Check } from "../task/model";
import { testsKey } from "./conclusions";

/** What the extra runs showed about a criterion or command that passes on the present code. */
export interface ProofResult {
  /** Null for a guard and for a verification command, which need none. */
  baseline: Baseline | null;
  approvedTests: ApprovedTests;
  testsVersion: string;
}

/** What "before the change" and "as approved" mean: the base, with these files in place of its own. */
export interface Reference {
  earlierWork: FileVersions;
  approvedFiles: FileVersions;
  /** Changes when a proof that was made no longer answers the question. */
  basis: string;
}

/** With a base of the caller's own, as in CI, that commit alone is both "before the change" and "as approved". */
export function referenceOf(history: TaskHistory, base: string | null, ownBase = false): Reference {
  const { definition } = history;
  const earlierWork = ownBase ? [] : history.earlierWork.files;
  const approvedFiles = ownBase ? [] : (history.approvedTests?.files ?? []);
  const split = [definition.testFiles, definition.junit, commandsOf(definition).toSorted()];
  return { earlierWork, approvedFiles, basis: digest(JSON.stringify([base, earlierWork, approvedFiles, split])) };
}

/** Gives undefined if the extra runs have not been made on the present code. */
export type Proofs = (check: Check) => ProofResult | undefined;

export function proofsIn(events: TaskEvent[], code: Code, basis: () => string): Proofs {
  const onThisCode = events.filter(isProof).filter(({ fingerprint }) => isPresent(code, fingerprint));
  const present = onThisCode.length > 0 ? basis() : "";
  const proofs = new Map(onThisCode.filter((proof) => proof.basis === present).map((proof) => [proof.key, proof]));
  return ({ command, tests, guard }) => {
    const proof = proofs.size > 0 ? proofs.get(commandKey(command)) : undefined;
    const baseline = guard ? null : proof?.baselines.find((each) => each.tests === testsKey(tests));
    if (!proof || baseline === undefined) return undefined;
    return { baseline, approvedTests: proof.approvedTests, testsVersion: proof.testsVersion };
  };
}

export const PASSES_NEEDED = 3;

export interface Flake {
  failure: Run;
  /** How many times it has passed since. */
  passes: number;
}

/** The commands, by key, that failed and then passed on the present code, and have not yet passed often enough. */
export function flakesIn(events: TaskEvent[], code: Code): Map<string, Flake> {
  const flakes = new Map<string, Flake>();
  // Outside git, a fix cannot be told from a rerun.
  for (const run of code.tracked ? events.filter(isRun) : []) {
    if (!isPresent(code, run.fingerprint) || run.changedDuring.length > 0) continue;
    const flake = flakes.get(run.key);
    if (run.outcome === "failed" || run.outcome === "timed_out") flakes.set(run.key, { failure: run, passes: 0 });
    else if (run.outcome === "passed" && flake) flake.passes++;
  }
  return new Map([...flakes].filter(([, { passes }]) => passes > 0 && passes < PASSES_NEEDED));
}
