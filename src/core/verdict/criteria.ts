import { approvedChecks, wordsIn, type Definition } from "../approval/definition";
import type { Code } from "../code/present-code";
import type { Found } from "../findings/change";
import { commandKey, type Baseline, type TaskEvent } from "../history/events";
import { approvedTestFindings, baselineFindings, flakyFinding } from "../proof/findings";
import type { Flake, Proofs } from "../proof/proof";
import { confirmationsIn } from "../review/confirmations";
import type { Check, Task } from "../task/model";
import type { JudgedCommand, JudgedCriterion, ProvenResult } from "./snapshot";
import { commandResults, NOT_RUN, resultWithoutRun, type Result } from "./states";

export interface ResultsInput {
  task: Task;
  definition: Definition;
  events: TaskEvent[];
  code: Code;
  proofs: Proofs;
  flakes: Map<string, Flake>;
  /** The task file, from the repository's root. */
  taskPath: string;
  /** The ids of accepted findings. */
  accepted: Set<string>;
}

export interface Results {
  criteria: JudgedCriterion[];
  verification: JudgedCommand[];
  /** What proof found, accepted or not. Empty unless it is required. */
  findings: Found[];
  /** The numbers of the criteria with an open finding that a better test would settle. */
  needTest: number[];
  /** Something is verified, and still waits for its extra runs. */
  lacksProof: boolean;
}

const callsForBetterTest = (baseline: Baseline | null | undefined): boolean =>
  baseline?.result === "passes" || baseline?.why === "mixed_file" || baseline?.why === "test_vanished";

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

/** The state of each criterion and command, with what the extra runs add to it. */
export function resultsOf({
  task,
  definition,
  events,
  code,
  proofs,
  flakes,
  taskPath,
  accepted,
}: ResultsInput): Results {
  const resultOf = commandResults(events, code);
  const confirmations = confirmationsIn(events, task.criteria);
  const checks = task.criteria.map(approvedChecks(definition));
  const approvedDetails = detailsByCriterion(definition);
  const findings = new Map<string, Found>();
  const needTest: number[] = [];
  let lacksProof = false;

  const withProof = (
    result: Result,
    check: Check | undefined,
    line: number,
    criterion?: { key: string; text: string; number: number },
  ): ProvenResult => {
    if (!check || result.state !== "verified")
      return { ...result, proof: null, isProven: result.state === "confirmed" };
    const proof = proofs(check) ?? null;
    if (!definition.requiresProof) return { ...result, proof, isProven: true };

    const at = { file: taskPath, line };
    const isOpen = ({ id }: Found): boolean => !accepted.has(id);
    const flake = flakes.get(commandKey(check.command));
    const ofBaseline = proof && criterion ? baselineFindings(criterion, check.command, proof, at) : [];
    const raised = [
      ...(flake ? [flakyFinding(check.command, flake, at)] : []),
      ...ofBaseline,
      ...(proof ? approvedTestFindings(check.command, proof, at) : []),
    ];
    for (const finding of raised) if (!findings.has(finding.id)) findings.set(finding.id, finding);
    if (criterion && ofBaseline.some(isOpen) && callsForBetterTest(proof?.baseline)) needTest.push(criterion.number);
    lacksProof ||= !proof;
    return { ...result, proof, isProven: proof !== null && !raised.some(isOpen) };
  };

  const criteria = task.criteria.map((criterion, index) => {
    const check = checks[index];
    const number = index + 1;
    const result =
      (check && resultOf(check.command, check.tests)) ??
      resultWithoutRun(criterion, confirmations.get(criterion.key) ?? [], code);
    const proven = withProof(result, check, criterion.line, { ...criterion, number });
    const known = criterion.details.length > 0 ? approvedDetails.get(wordsIn(criterion.text)) : undefined;
    const laterDetails = known ? criterion.details.filter((detail) => !known.has(wordsIn(detail))) : [];
    return {
      ...criterion,
      check: check ? { ...criterion.check, ...check } : criterion.check,
      number,
      laterDetails,
      ...proven,
    };
  });
  const verification = wholeCommands(task, checks).map(({ command, line }) => ({
    command,
    line,
    ...withProof(resultOf(command) ?? NOT_RUN, { command, tests: [], guard: true }, line),
  }));
  return { criteria, verification, findings: [...findings.values()], needTest, lacksProof };
}
