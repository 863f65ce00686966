import { approvedChecks, mustFail, wordsIn, type Definition } from "../approval/definition";
import { nameMatcher } from "../check/results/named-tests";
import type { Code } from "../code/present-code";
import type { Found } from "../findings/change";
import { commandKey, isApproval, isRun, testKey, type Baseline, type TaskEvent } from "../history/events";
import { withOwnEvidence } from "../proof/evidence";
import {
  approvedTestFindings,
  baselineFindings,
  droppedTestFindings,
  flakyFinding,
  ignoredCodeFindings,
  oldFailuresFinding,
  unseenTestsFinding,
} from "../proof/findings";
import type { Flake, ProofResult, Proofs } from "../proof/proof";
import { confirmationsIn } from "../review/confirmations";
import { keepsBehaviour } from "../task/kinds";
import type { Check, Criterion, Task } from "../task/model";
import type { JudgedCommand, JudgedCriterion, ProvenResult } from "./snapshot";
import { commandResults, NOT_RUN, resultWithoutRun, type Result } from "./states";

export interface ResultsInput {
  task: Task;
  definition: Definition;
  /** The same without the tests that were named since. */
  asApproved: Definition;
  events: TaskEvent[];
  code: Code;
  proofs: Proofs;
  flakes: Map<string, Flake>;
  /** The task file, from the repository's root. */
  taskPath: string;
  /** The programs that failed and were taken out. */
  givenUp: Set<string>;
  isAccepted: (finding: Found) => boolean;
  /** The work that the kind asks for is not there, so a check that only has to pass shows nothing yet. */
  lacksWork: boolean;
}

export interface Results {
  criteria: JudgedCriterion[];
  verification: JudgedCommand[];
  /** What proof found, accepted or not. */
  findings: Found[];
  /** The numbers of the criteria with an open finding that a better test would settle. */
  needTest: number[];
  /** Something is verified, and still waits for its extra runs. */
  lacksProof: boolean;
}

const callsForBetterTest = (baseline: Baseline | null | undefined): boolean =>
  baseline?.result === "passes" ||
  ["mixed_file", "test_vanished", "names_no_tests", "shares_tests"].includes(baseline?.why ?? "");

/** Where a runner names no passes, a test shows itself by failing without the change, or by standing in a test file. */
function unseenName(names: string[], proof: ProofResult | null, { requiresProof }: Definition): string | undefined {
  const saysEnough = proof ? proof.baseline !== null && proof.baseline.result !== "fails" : requiresProof;
  const isSeen = (name: string): boolean =>
    Boolean(proof?.writtenNames.includes(testKey(name)) || proof?.baseline?.evidence?.some(nameMatcher(name)));
  return saysEnough ? undefined : names.find((name) => !isSeen(name));
}

/** The verification commands, and each check that no criterion takes as a whole. */
function wholeCommands(task: Task, checks: (Check | undefined)[]): { command: string; line: number }[] {
  const commands = task.verification.map(({ text, line }) => ({ command: text, line }));
  const covered = new Set([
    ...commands.map(({ command }) => command),
    ...checks.flatMap((check) => (check?.tests.length === 0 ? check.command : [])),
  ]);
  for (const [index, check] of checks.entries()) {
    if (!check || covered.has(check.command)) continue;
    covered.add(check.command);
    commands.push({ command: check.command, line: task.criteria[index]?.line ?? 1 });
  }
  return commands;
}

function detailsByCriterion({ criteria }: Definition): Map<string, Set<string>> {
  const all = new Map<string, Set<string>>();
  for (const { text, details } of criteria) {
    const known = all.get(wordsIn(text)) ?? new Set();
    for (const detail of details) known.add(wordsIn(detail));
    all.set(wordsIn(text), known);
  }
  return all;
}

/**
 * A plan names its test before there is one, and a check that has never found a test has not failed. Where it first
 * exited with 0 on edited code, someone may have switched its tests off.
 */
function isYetToBeWritten({ run }: Result, events: TaskEvent[]): boolean {
  if (run?.outcome !== "no_tests") return false;
  const runs = events.filter(isRun).filter(({ key }) => key === run.key);
  const wasSoFromTheStart = run.exitCode !== 0 || runs[0]?.fingerprint === events.find(isApproval)?.fingerprint;
  return wasSoFromTheStart && runs.every(({ outcome }) => outcome === "no_tests");
}

/** The state of each criterion and command, with what the extra runs add to it. */
export function resultsOf(input: ResultsInput): Results {
  const { task, definition, events, code, proofs, flakes, taskPath, isAccepted } = input;
  const resultOf = commandResults(events, code, input.givenUp);
  const confirmations = confirmationsIn(events, task.criteria);
  const checks = task.criteria.map(approvedChecks(definition));
  const approvedDetails = detailsByCriterion(definition);
  const findings = new Map<string, Found>();
  const needTest: number[] = [];
  let lacksProof = false;
  const isOpen = (finding: Found): boolean => !isAccepted(finding);
  const proofOf = ({ state }: Result, check?: Check): ProofResult | null =>
    (check && state === "verified" && proofs(check)) || null;

  /** `own` are the findings that are about this criterion alone. */
  const judged = (
    result: Result,
    command: string,
    proof: ProofResult | null,
    line: number,
    own: Found[],
  ): ProvenResult => {
    const at = { file: taskPath, line };
    const flake = flakes.get(commandKey(command));
    // An ignored file is why its tests pass without the change, so it comes first.
    const ofProof = proof
      ? [
          ...ignoredCodeFindings(proof),
          ...own,
          ...approvedTestFindings(command, proof, at, isAccepted),
          ...droppedTestFindings(proof, at),
        ]
      : own;
    const raised = definition.requiresProof ? [...(flake ? [flakyFinding(command, flake, at)] : []), ...ofProof] : own;
    for (const finding of raised) if (!findings.has(finding.id)) findings.set(finding.id, finding);
    const awaitsProof = definition.requiresProof && !proof;
    lacksProof ||= awaitsProof;
    return { ...result, proof, isProven: !awaitsProof && !raised.some(isOpen) };
  };
  const unjudged = (result: Result): ProvenResult => ({
    ...result,
    proof: null,
    isProven: result.state === "confirmed",
  });

  const results = task.criteria.map((criterion, index) => {
    const check = checks[index];
    const result = check && resultOf(check.command, check.tests);
    if (!result) return resultWithoutRun(criterion, confirmations.get(criterion.key) ?? [], code);
    return isYetToBeWritten(result, events) ? { ...result, state: "open" as const } : result;
  });
  const ownProofs = withOwnEvidence(
    results.map((result, index) => ({
      check: checks[index],
      proof: proofOf(result, checks[index]),
      passing: result.run?.passing ?? 0,
    })),
  );
  const asPersonNamed = approvedChecks(input.asApproved);

  const provenResult = (criterion: Criterion, index: number): ProvenResult => {
    const [check, result = NOT_RUN, proof = null] = [checks[index], results[index], ownProofs[index]];
    if (!check || result.state !== "verified") return unjudged(result);
    const at = { file: taskPath, line: criterion.line };
    const { ownTests, run } = result;
    const needsBaseline = definition.requiresProof && mustFail(definition, check);
    const ofBaseline = needsBaseline && proof ? baselineFindings(criterion, check.command, proof, at) : [];
    if (ofBaseline.some(isOpen) && callsForBetterTest(proof?.baseline)) needTest.push(index + 1);
    const personsNames = asPersonNamed(criterion)?.tests ?? [];
    const unseen = ownTests?.code === "unnamed" ? unseenName(personsNames, proof, definition) : undefined;
    const isApart = check.guard || keepsBehaviour(definition.kind) || personsNames.length > 0;
    const own = [
      ...ofBaseline,
      ...(unseen ? [unseenTestsFinding(criterion, unseen, at)] : []),
      ...(run?.failedBefore.length && !isApart ? [oldFailuresFinding(run.failedBefore, at)] : []),
    ];
    const proven = judged(result, check.command, proof, criterion.line, own);
    return input.lacksWork && !needsBaseline ? { ...proven, isProven: false } : proven;
  };

  const criteria = task.criteria.map((criterion, index) => {
    const check = checks[index];
    const known = criterion.details.length > 0 ? approvedDetails.get(wordsIn(criterion.text)) : undefined;
    const laterDetails = known ? criterion.details.filter((detail) => !known.has(wordsIn(detail))) : [];
    return {
      ...criterion,
      check: check ? { ...criterion.check, ...check } : criterion.check,
      number: index + 1,
      laterDetails,
      ...provenResult(criterion, index),
    };
  });
  const verification = wholeCommands(task, checks).map(({ command, line }) => {
    const result = resultOf(command) ?? NOT_RUN;
    const proof = proofOf(result, { command, tests: [], guard: true });
    return {
      command,
      line,
      ...(result.state === "verified" ? judged(result, command, proof, line, []) : unjudged(result)),
    };
  });
  return { criteria, verification, findings: [...findings.values()], needTest, lacksProof };
}
