// Each criterion needs evidence of its own. What one command's runs showed is shared out here.
import { groupBy } from "../common/collections";
import { listed } from "../common/text";
import type { Baseline, Doubt } from "../history/events";
import type { Check } from "../task/model";
import type { ProofResult } from "./proof";

interface Claim {
  number: number;
  check: Check;
  baseline: Baseline;
  evidence: Set<string>;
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

/** A test belongs to the criterion that names the fewest. Where two name as many, it is neither's. */
function ownShare(claim: Claim, all: Claim[]): Baseline {
  const { check, baseline, evidence } = claim;
  const others = all.filter((other) => other !== claim);
  if (baseline.result !== "fails" || baseline.evidence === null || others.length === 0) return baseline;
  if (evidence.size === 0) return inDoubt(baseline, "shares_check", others);
  if (check.tests.length === 0) return inDoubt(baseline, "names_no_tests", others);
  const rivals = others.filter((other) => other.check.tests.length > 0 && other.evidence.size <= evidence.size);
  const own = [...evidence].filter((test) => !rivals.some((rival) => rival.evidence.has(test)));
  const sharers = rivals.filter((rival) => [...evidence].some((test) => rival.evidence.has(test)));
  if (own.length === 0) return inDoubt(baseline, "shares_tests", sharers);
  return { ...baseline, evidence: baseline.evidence.filter((test) => own.includes(test)) };
}

/** The proof of each criterion, given the others'. */
export function withOwnEvidence(checks: (Check | undefined)[], proofs: (ProofResult | null)[]): (ProofResult | null)[] {
  const claims = checks.flatMap((check, index): Claim[] => {
    const baseline = proofs[index]?.baseline;
    if (!check || !baseline) return [];
    return [
      { number: index + 1, check, baseline, evidence: new Set(baseline.result === "fails" ? baseline.evidence : []) },
    ];
  });
  const byCommand = [...groupBy(claims, ({ check }) => check.command).values()];
  const shares = new Map(byCommand.flatMap((all) => all.map((claim) => [claim.number - 1, ownShare(claim, all)])));
  const isAnyProven = [...shares.values()].some(({ result }) => result === "fails");
  return proofs.map((proof, index) => {
    if (!proof?.baseline) return proof;
    // A linter or a build only has to go on passing, once something else shows the change.
    const onlyHasToPass = isAnyProven && !proof.runsTests && proof.baseline.result !== "fails";
    return { ...proof, baseline: onlyHasToPass ? null : (shares.get(index) ?? proof.baseline) };
  });
}
