import { statusCategory } from "../task/status";
import type { Problem, Task } from "../task/model";
import { revisionOf } from "../task/target";
import { countAttempts } from "./attempts";
import { commandsOf, contractDifferences, contractDigest, contractOf, type Contract } from "./contract";
import type { Drift } from "./drift/drift";
import { repeatedAttempts } from "./drift/repeats";
import { commandKey, inOrder, isApproval, isRun, startsOrEnds, type Decision, type Evidence } from "./events";
import { failedAttemptsOf } from "./failed-attempts";
import type { Repository, Snapshot } from "./snapshot";
import { commandResults, confirmedTexts, resultWithoutRun, type Code } from "./states";
import { momentOf } from "../present/timeline";
import { verdictOf } from "./verdict";

export interface JudgeInput {
  file: string;
  task: Task;
  problems: Problem[];
  evidence: Evidence[];
  decisions: Decision[];
  code: Code;
  repository: Repository | null;
  drift: Drift | null;
  notices: string[];
  /** Believe the results of these runs only. */
  onlyRuns?: Set<number>;
  /** The diff is from a base of the caller's own, so nothing in it predates the approval. */
  ownBase?: boolean;
}

const TIMELINE_LENGTH = 30;

/** What follows from the file and the decisions alone, before any code is looked at. */
export function contractStatusOf(
  task: Task,
  decisions: Decision[],
): Pick<Snapshot, "contract" | "effectiveContract" | "differences" | "checklist" | "ended"> & { present: Contract } {
  const present = contractOf(task);
  const approved = decisions.findLast(isApproval)?.contract;
  const differences = approved ? contractDifferences(approved, present) : [];
  const last = decisions.findLast(startsOrEnds);
  // Another contract under the same name is new work, so an ending does not cover it.
  const isEnding = (last?.kind === "finish" || last?.kind === "cancel") && last.contract === contractDigest(present);
  return {
    present,
    effectiveContract: approved ?? present,
    differences,
    contract: !approved ? "unapproved" : differences.length > 0 ? "changed" : "approved",
    checklist: !approved && commandsOf(present).length === 0,
    ended: isEnding ? { how: last.kind, at: last.at } : null,
  };
}

export function attemptsOf(effectiveContract: Contract, evidence: Evidence[], decisions: Decision[]) {
  const events = inOrder(evidence, decisions);
  const tally = countAttempts(
    events,
    new Set(evidence.length > 0 ? commandsOf(effectiveContract).map(commandKey) : []),
  );
  const max = effectiveContract.maxAttempts;
  return { ...tally, events, attempts: { used: tally.used, max, exhausted: max !== null && tally.used >= max } };
}

/** The one place where a task, its history and its code become a snapshot. */
export function judge({
  file,
  task,
  problems,
  evidence,
  decisions,
  code,
  repository,
  drift,
  notices,
  onlyRuns,
  ownBase,
}: JudgeInput): Snapshot {
  const { present, ...standing } = contractStatusOf(task, decisions);
  const resultOf = commandResults(
    evidence.filter(isRun).filter(({ id }) => onlyRuns?.has(id) ?? true),
    code,
  );
  const confirmed = confirmedTexts(decisions, code);
  const criteria = task.criteria.map((criterion, index) => ({
    ...criterion,
    number: index + 1,
    ...((criterion.check ? resultOf(criterion.check.command) : undefined) ?? resultWithoutRun(criterion, confirmed)),
  }));
  const verification = task.verification.map(({ text, line }) => ({
    command: text,
    line,
    ...(resultOf(text) ?? { state: "open" as const, run: null, changed: [] }),
  }));
  const tally = attemptsOf(standing.effectiveContract, evidence, decisions);
  const { attempts, handBack } = tally;

  const preexisting = new Set(ownBase ? [] : decisions.find(isApproval)?.preexisting);
  const accepted = new Set(decisions.map((decision) => decision.kind === "accept" && decision.finding));
  const found =
    drift && !standing.checklist
      ? [...drift.findings, ...repeatedAttempts(drift.hunks, evidence, tally, code.fingerprint, preexisting)]
      : [];
  const findings = found
    .filter(({ id }) => !accepted.has(id))
    .map((finding) => ({ ...finding, preexisting: preexisting.has(finding.id) }));
  const facts = { contract: standing.contract, criteria, verification, attempts, findings, handBack };
  const allConfirmed = criteria.map((criterion) =>
    criterion.state === "claimed" && !criterion.check ? { ...criterion, state: "confirmed" as const } : criterion,
  );

  return {
    file,
    task,
    revision: revisionOf(task),
    problems,
    statusCategory: statusCategory(task.status?.text ?? null),
    ...standing,
    criteria,
    verification,
    failedAttempts: failedAttemptsOf(task.failedAttempts, evidence, tally.candidates),
    attempts,
    handedBack: handBack !== null,
    repository,
    changes: (drift?.files ?? []).map(({ id, ...change }) => ({ ...change, preexisting: preexisting.has(id) })),
    // Later work is not an ended task's to review, though it keeps the verdict from `done`.
    findings: standing.ended && !onlyRuns ? [] : findings,
    ...verdictOf(facts),
    hasCommands: commandsOf(present).length > 0,
    finishable: !standing.ended && verdictOf({ ...facts, criteria: allConfirmed }).verdict === "done",
    timeline: tally.events.slice(-TIMELINE_LENGTH).reverse().map(momentOf),
    notices,
  };
}
