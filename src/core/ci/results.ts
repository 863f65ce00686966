import { hasToFail } from "../approval/definition";
import type { Found } from "../findings/change";
import { approvedTestFindings, baselineFindings } from "../proof/findings";
import { changesBehaviour } from "../task/kinds";
import type { JudgedCriterion, ProvenResult, Snapshot } from "../verdict/snapshot";
import type { CiPlan, Remark } from "./plan";

/** A task as `ci` leaves it. It has a snapshot unless it was skipped. */
export interface CiTask extends CiPlan {
  snapshot?: Snapshot;
}

export interface CiCheck {
  command: string;
  result: ProvenResult & { line: number };
  /** Undefined for a check of the task as a whole. */
  criterion?: JudgedCriterion;
}

/** The checks that `ci` ran. */
export const checksOfPlan = ({ terms }: CiPlan, { criteria, verification }: Snapshot): CiCheck[] => [
  ...criteria.flatMap((criterion, index) => {
    const command = terms.criteria[index]?.check;
    return command ? { command, result: criterion, criterion } : [];
  }),
  ...verification.map((result) => ({ command: result.command, result })),
];

/** What running showed. The findings that come from reading the diff are guesses, and stop nothing. */
function proofFindings(checks: CiCheck[], file: string): Found[] {
  const all = checks.flatMap(({ command, result: { proof, line }, criterion }) => {
    if (!proof) return [];
    const ofBaseline = criterion ? baselineFindings(criterion, command, proof, { file, line }) : [];
    return [...ofBaseline, ...approvedTestFindings(command, proof, { file, line })];
  });
  return [...new Map(all.map((finding) => [finding.id, finding])).values()];
}

/** What a task's runs mean for the pull request. Nothing that its file claims is looked at. */
export function remarksOnResults(plan: CiPlan, snapshot: Snapshot): Remark[] {
  const file = plan.version.path;
  const note = { weight: "note", file, line: 1 } as const;
  const checks = checksOfPlan(plan, snapshot);
  const remarks: Remark[] = [];

  const notPassed = checks.filter(({ result }) => result.state !== "verified");
  for (const { command, result } of notPassed)
    remarks.push({ code: "not_passed", command, result, weight: "failed", file, line: result.line });
  if (notPassed.length > 0 && snapshot.changes.length === 0) remarks.push({ code: "only_plans", ...note });
  if (notPassed.length === 0 && checks.some(({ result }) => !result.proof))
    remarks.push({ code: "no_proof", ...note, weight: "review" });

  const ofProof = proofFindings(checks, file);
  const ofDiff = snapshot.findings.filter(({ message }) => !ofProof.some((other) => message.includes(other.message)));
  for (const finding of [...ofProof, ...ofDiff]) {
    const weight =
      ofProof.includes(finding) || finding.kind === "flaky" || finding.kind === "unproven" ? "review" : "note";
    remarks.push({ code: "finding", finding, weight, file: finding.file, line: finding.line });
  }

  if (snapshot.reasons.some(({ code }) => code === "no_new_test"))
    remarks.push({ code: "no_new_test", ...note, weight: "failed" });
  const names = [...new Set(checks.flatMap(({ result }) => result.run?.failedBefore.map(({ name }) => name) ?? []))];
  // A branch could pass over the red test of an open task by naming another.
  const mayBeTheBug = hasToFail(plan.terms) && !plan.remarks.some(({ code }) => code === "new");
  if (names.length > 0)
    remarks.push({ code: "failed_before", names, ...note, weight: mayBeTheBug ? "review" : "note" });
  const { kind } = plan.terms;
  if (kind && !changesBehaviour(kind)) remarks.push({ code: "kind", kind, ...note });
  else if (!hasToFail(plan.terms)) remarks.push({ code: "nothing_proven", ...note });
  const { task, list } = plan.version.reading;
  for (const { number, text, check, line, proof } of snapshot.criteria) {
    const isTicked = task.criteria[number - 1]?.checked ?? false;
    if (!check && (isTicked || !list)) remarks.push({ code: "no_check", number, text, isTicked, ...note, line });
    if (proof?.baseline?.why === "not_loaded") remarks.push({ code: "weak_proof", number, ...note, line });
  }
  return remarks;
}
