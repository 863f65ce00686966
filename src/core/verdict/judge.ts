import { commandsOf, contractDigest, contractOf } from "../approval/contract";
import { contractStatusOf } from "../approval/status";
import { countAttempts } from "../attempts/count";
import { failedAttemptsOf } from "../attempts/list";
import { repeatedAttempts } from "../attempts/repeats";
import { digest } from "../common/digest";
import type { Drift } from "../findings/findings";
import { lostTests } from "../findings/lost-tests";
import { judgesTheCode } from "../findings/source-text";
import { acceptedIds, isUnanswered, sentBackOf, unreviewedIn } from "../history/decisions";
import { isApproval, type Run, type TaskEvent } from "../history/events";
import { flakesIn, proofsIn, referenceOf } from "../proof/proof";
import { revisionOf } from "../task/item-keys";
import type { Problem, Task } from "../task/model";
import { statusCategory } from "../task/status";
import { resultsOf } from "./criteria";
import type { Repository, Snapshot } from "./snapshot";
import type { Code } from "./states";
import { nextOf, verdictOf, type Facts } from "./verdict";

export interface JudgeInput {
  file: string;
  /** The same file, from the repository's root, or its name outside git. */
  taskPath: string;
  task: Task;
  problems: Problem[];
  events: TaskEvent[];
  code: Code;
  repository: Repository | null;
  drift: Drift | null;
  unpinnedTests: string[];
  /** The changed files that count as tests. */
  changedTests?: Set<string>;
  displacesTask?: boolean;
  /** The `order` before the last decision that cannot be read. */
  lastLostDecision?: number;
  notices: string[];
  /** Believe the results of these runs only. */
  onlyRuns?: Set<number>;
  /** The diff is from a base of the caller's own, so nothing in it predates the approval. */
  ownBase?: boolean;
}

/** With `onlyRuns`, a proof counts if it was made after them. */
function believedEvents({ events, onlyRuns }: JudgeInput): TaskEvent[] {
  if (!onlyRuns) return events;
  const isBelieved = ({ id, elsewhere }: Run): boolean => onlyRuns.has(id) && !elsewhere;
  const first = events.find((event) => event.kind === "run" && isBelieved(event))?.order ?? Infinity;
  return events.filter((event) => {
    if (event.kind === "run") return isBelieved(event);
    return event.kind !== "proof" || event.order > first;
  });
}

/** The one place where a task, its history and its code become a snapshot. */
export function judge(input: JudgeInput): Snapshot {
  const { file, task, problems, events, code, repository, drift, notices, displacesTask = false } = input;
  const status = contractStatusOf(task, events, displacesTask);
  const contract = status.effectiveContract;
  const count = countAttempts(task, contract, events);

  const preexisting = new Set(input.ownBase ? [] : events.find(isApproval)?.preexisting);
  const accepted = acceptedIds(events);
  const inDiff =
    drift && !status.checklist
      ? [...drift.findings, ...repeatedAttempts(drift.hunks, events, count, code.fingerprint, preexisting)]
      : [];
  const believed = believedEvents(input);
  const proofs = proofsIn(
    believed,
    code,
    () => referenceOf(contract, events, repository?.base ?? null, input.ownBase).basis,
  );
  // An earlier failure on this code stays a fact, even where earlier passes are not believed.
  const flakes = flakesIn(contract.requiresProof ? events : [], code);
  const results = resultsOf({
    task,
    contract,
    events: believed,
    code,
    proofs,
    flakes,
    taskPath: input.taskPath,
    accepted,
  });
  const allResults = [...results.criteria, ...results.verification];
  // Proof, or a rule that read the diff, reports a lost test with more detail.
  const isReportedOtherwise = contract.requiresProof || inDiff.some(({ kind }) => kind === "weakened_test");
  const editedTest = drift?.files.find(({ file }) => judgesTheCode(file))?.file;
  const lost = editedTest && !isReportedOtherwise ? lostTests(allResults, events, editedTest) : [];
  const raised = [...results.findings, ...inDiff, ...lost].map((finding) => ({
    ...finding,
    preexisting: preexisting.has(finding.id),
  }));
  const facts: Facts = {
    contract: status.contract,
    criteria: results.criteria,
    verification: results.verification,
    attempts: { used: count.used, max: count.max, exhausted: count.exhausted },
    handBack: count.handBack,
    repository,
    findings: raised.filter(({ id }) => !accepted.has(id)),
    sentBack: sentBackOf(events, code),
  };
  const hasLostDecision = !status.ended && isUnanswered(input.lastLostDecision, events);
  const { verdict, reasons } = verdictOf(facts, { ...results, hasLostDecision });

  return {
    file,
    task,
    listFormat: null,
    folder: "",
    holder: null,
    loop: null,
    isAdoptable: false,
    hasUnseenParts: Boolean(events.findLast(isApproval)?.earlierReading?.unseen.length),
    revision: revisionOf(task),
    problems,
    statusCategory: statusCategory(task.status?.text ?? null),
    ...status,
    ...facts,
    failedAttempts: failedAttemptsOf(task, events, count.failedRuns),
    unpinnedTests: input.unpinnedTests,
    displacesTask,
    changes: (drift?.files ?? []).map(({ id, ...change }) => ({
      ...change,
      isTest: input.changedTests?.has(change.file) ?? false,
      preexisting: preexisting.has(id),
    })),
    unreviewed: input.ownBase ? [] : unreviewedIn(events),
    accepted: raised.filter(({ id }) => accepted.has(id)),
    workKey: digest(
      JSON.stringify([contractDigest(contractOf(task)), code.fingerprint, drift?.files.map(({ id }) => id)]),
    ),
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
