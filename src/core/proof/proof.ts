import { commandsOf, mustFail, type Definition } from "../approval/definition";
import { isPresent, type Code } from "../code/present-code";
import { digest } from "../common/digest";
import {
  commandKey,
  isProof,
  isRun,
  type Baseline,
  type FileVersions,
  type Proof,
  type Run,
  type TaskEvent,
} from "../history/events";
import type { Stamp } from "../history/stamp";
import type { Check } from "../task/model";
import { testsKey } from "./conclusions";

/** What the extra runs showed about a criterion or command that passes on the present code. */
export interface ProofResult extends Omit<Proof, keyof Stamp | "kind" | "key" | "fingerprint" | "basis" | "baselines"> {
  /** Null for a check that only has to pass. */
  baseline: Baseline | null;
}

/** What "before the change" and "as approved" mean. */
export interface Reference {
  approvedFiles: FileVersions;
  /** Changes when a proof that was made no longer answers the question. */
  basis: string;
}

interface Measured {
  repository: { base: string | null };
  othersWork: FileVersions;
  approvedFiles: FileVersions;
}

/** With a base of the caller's own, as in CI, that commit alone is both "before the change" and "as approved". */
export function referenceOf(definition: Definition, diff: Measured | undefined, ownBase = false): Reference {
  const approvedFiles = ownBase ? [] : (diff?.approvedFiles ?? []);
  const split = [definition.testFiles, definition.junit, commandsOf(definition).toSorted()];
  const names = [...new Set(definition.criteria.flatMap(({ tests }) => tests))].sort();
  const parts = { base: diff?.repository.base, othersWork: diff?.othersWork, approvedFiles, split, names };
  return { approvedFiles, basis: digest(JSON.stringify(parts)) };
}

/** Gives undefined if the extra runs have not been made on the present code. */
export type Proofs = (check: Check) => ProofResult | undefined;

/** An ended task has no `basis`: its last proof stands. */
export function proofsIn(definition: Definition, events: TaskEvent[], code: Code, basis: string | null): Proofs {
  const holds = (proof: Proof): boolean => isPresent(code, proof.fingerprint) && (basis ?? proof.basis) === proof.basis;
  const proofs = new Map(events.filter(isProof).flatMap((proof) => (holds(proof) ? [[proof.key, proof]] : [])));
  return (check) => {
    const proof = proofs.size > 0 ? proofs.get(commandKey(check.command)) : undefined;
    if (!proof) return undefined;
    const { baselines, approvedTests, testsVersion, runsTests, writtenNames, droppedTests, ignoredCode } = proof;
    const baseline = mustFail(definition, check)
      ? baselines.find(({ tests }) => tests === testsKey(check.tests))
      : null;
    if (baseline === undefined) return undefined;
    return { baseline, approvedTests, testsVersion, runsTests, writtenNames, droppedTests, ignoredCode };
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
