import type { Problem, Task } from "../task/model";
import { statusCategory } from "../task/status";
import { revisionOf } from "../task/target";
import { countAttempts } from "./attempts/count";
import { failedAttemptsOf } from "./attempts/list";
import { repeatedAttempts } from "./attempts/repeats";
import { commandsOf, contractOf, hasApprovedCheck, type Contract } from "./contract";
import { contractStatusOf } from "./contract-status";
import type { Drift } from "./drift/drift";
import { isApproval, type TaskEvent } from "./events";
import type { Repository, Snapshot } from "./snapshot";
import { commandResults, confirmedKeys, NOT_RUN, resultWithoutRun, type Code } from "./states";
import { nextOf, verdictOf, type Facts } from "./verdict";

export interface JudgeInput {
  file: string;
  task: Task;
  problems: Problem[];
  events: TaskEvent[];
  code: Code;
  repository: Repository | null;
  drift: Drift | null;
  notices: string[];
  /** Believe the results of these runs only. */
  onlyRuns?: Set<number>;
  /** The diff is from a base of the caller's own, so nothing in it predates the approval. */
  ownBase?: boolean;
}

function resultsOf(
  { task, events, code, onlyRuns }: JudgeInput,
  contract: Contract,
): Pick<Snapshot, "criteria" | "verification"> {
  const believed = onlyRuns ? events.filter((event) => event.kind !== "run" || onlyRuns.has(event.id)) : events;
  const resultOf = commandResults(believed, code);
  const confirmed = confirmedKeys(events, code);
  const isApproved = hasApprovedCheck(contract);
  return {
    criteria: task.criteria.map((criterion, index) => {
      const result = criterion.check && isApproved(criterion) ? resultOf(criterion.check.command) : undefined;
      return { ...criterion, number: index + 1, ...(result ?? resultWithoutRun(criterion, confirmed)) };
    }),
    verification: task.verification.map(({ text, line }) => ({ command: text, line, ...(resultOf(text) ?? NOT_RUN) })),
  };
}

/** The one place where a task, its history and its code become a snapshot. */
export function judge(input: JudgeInput): Snapshot {
  const { file, task, problems, events, code, repository, drift, notices } = input;
  const status = contractStatusOf(task, events);
  const count = countAttempts(task, status.effectiveContract, events);

  const preexisting = new Set(input.ownBase ? [] : events.find(isApproval)?.preexisting);
  const accepted = new Set(events.flatMap((event) => (event.kind === "accept" ? event.finding : [])));
  const found =
    drift && !status.checklist
      ? [...drift.findings, ...repeatedAttempts(drift.hunks, events, count, code.fingerprint, preexisting)]
      : [];
  const facts: Facts = {
    contract: status.contract,
    ...resultsOf(input, status.effectiveContract),
    attempts: { used: count.used, max: count.max, exhausted: count.exhausted },
    handBack: count.handBack,
    repository,
    findings: found
      .filter(({ id }) => !accepted.has(id))
      .map((finding) => ({ ...finding, preexisting: preexisting.has(finding.id) })),
  };
  const { verdict, reasons } = verdictOf(facts);

  return {
    file,
    task,
    revision: revisionOf(task),
    problems,
    statusCategory: statusCategory(task.status?.text ?? null),
    ...status,
    ...facts,
    failedAttempts: failedAttemptsOf(task.failedAttempts, events, count.failedRuns),
    changes: (drift?.files ?? []).map(({ id, ...change }) => ({ ...change, preexisting: preexisting.has(id) })),
    // Later work is not an ended task's to review, though it keeps the verdict from `done`.
    findings: status.ended && !input.onlyRuns ? [] : facts.findings,
    verdict,
    reasons,
    next: nextOf({ ...status, reasons }),
    hasCommands: commandsOf(contractOf(task)).length > 0,
    finishable: !status.ended && reasons.every((reason) => reason.code === "claimed"),
    notices,
  };
}
