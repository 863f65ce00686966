// Each criterion needs evidence of its own. What the runs showed is shared out here.
import { listed } from "../common/text";
import type { Baseline, Doubt } from "../history/events";
import type { Check } from "../task/model";
import type { ProofResult } from "./proof";

interface Claim {
  number: number;
  check: Check;
  baseline: Baseline;
  evidence: Set<string>;
  /** How many tests it is about, where it names none. */
  breadth: number;
}

const inDoubt = (baseline: Baseline, why: Doubt, others: Claim[]): Baseline => ({
  ...baseline,
  result: "unknown",
  why,
  detail: `${others.length > 1 ? "criteria" : "criterion"} ${listed(
    others.map(({ number }) => String(number)),
    6,
  )}`,
});

/** A test belongs to the criterion with the least evidence, or else the narrowest check. Where two tie, it is neither's. */
function ownShare(claim: Claim, all: Claim[]): Baseline {
  const { check, baseline, evidence, breadth } = claim;
  if (baseline.result !== "fails" || baseline.evidence === null) return baseline;
  const others = all.filter((other) => other !== claim);
  const onSameCheck = others.filter((other) => other.check.command === check.command);
  if (onSameCheck.length > 0 && evidence.size === 0) return inDoubt(baseline, "shares_check", onSameCheck);
  if (onSameCheck.length > 0 && check.tests.length === 0) return inDoubt(baseline, "names_no_tests", onSameCheck);
  if (evidence.size === 0) return baseline;
  const rivals = others.filter((other) => (other.evidence.size - evidence.size || other.breadth - breadth) <= 0);
  const own = [...evidence].filter((test) => !rivals.some((rival) => rival.evidence.has(test)));
  const sharers = rivals.filter((rival) => [...evidence].some((test) => rival.evidence.has(test)));
  if (own.length === 0) return inDoubt(baseline, "shares_tests", sharers);
  return { ...baseline, evidence: baseline.evidence.filter((test) => own.includes(test)) };
}

/** A criterion, with its check's proof and the number of tests that passed in its run. */
export interface Passing {
  check: Check | undefined;
  proof: ProofResult | null;
  passing: number;
}

/** The proof of each criterion, given the others'. */
export function withOwnEvidence(criteria: Passing[]): (ProofResult | null)[] {
  const claims = criteria.flatMap(({ check, proof, passing }, index): Claim[] => {
    const baseline = proof?.baseline;
    if (!check || !baseline) return [];
    const evidence = new Set(baseline.result === "fails" ? baseline.evidence : []);
    return [{ number: index + 1, check, baseline, evidence, breadth: check.tests.length > 0 ? 0 : passing }];
  });
  const shares = new Map(claims.map((claim) => [claim.number - 1, ownShare(claim, claims)]));
  const isAnyProven = [...shares.values()].some(({ result }) => result === "fails");
  return criteria.map(({ proof }, index) => {
    if (!proof?.baseline) return proof;
    // A linter or a build only has to go on passing, once something else shows the change.
    const onlyHasToPass = isAnyProven && !proof.runsTests && proof.baseline.result !== "fails";
    return { ...proof, baseline: onlyHasToPass ? null : (shares.get(index) ?? proof.baseline) };
  });
}
