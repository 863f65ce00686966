import { commandsOf, definitionDigest, definitionOf } from "../approval/definition";
import { failedAttemptsOf } from "../attempts/list";
import { repeatedAttempts } from "../attempts/repeats";
import type { Code } from "../code/present-code";
import type { Repository } from "../code/repository";
import { digest } from "../common/digest";
import type { DiffReading } from "../findings/findings";
import { lostTests } from "../findings/lost-tests";
import { judgesTheCode } from "../findings/source-text";
import { sentBackOf } from "../history/decisions";
import type { Run, TaskEvent } from "../history/events";
import type { TaskHistory } from "../history/task-history";
import { flakesIn, proofsIn, referenceOf } from "../proof/proof";
import { revisionOf } from "../task/item-keys";
import type { Problem } from "../task/model";
import { statusCategory } from "../task/status";
import { resultsOf } from "./criteria";
import type { Judgement } from "./snapshot";
import { nextOf, verdictOf, type Facts } from "./verdict";

export interface JudgeInput {
  file: string;
  /** The same file, from the repository's root, or its name outside git. */
  taskPath: string;
  history: TaskHistory;
  problems: Problem[];
  code: Code;
  repository: Repository | null;
  diffReading: DiffReading | null;
  unapprovedTests: string[];
  /** The changed files that count as tests. */
  changedTests?: Set<string>;
  notices: string[];
  /** Believe the results of these runs only. */
  onlyRuns?: Set<number>;
  /** The diff is from a base of the caller's own, so nothing in it predates the approval. */
  ownBase?: boolean;
}

/** With `onlyRuns`, a proof counts if it was made after them. */
function believedEvents({ history: { events }, onlyRuns }: JudgeInput): TaskEvent[] {
  if (!onlyRuns) return events;
  const isBelieved = ({ id, elsewhere }: Run): boolean => onlyRuns.has(id) && !elsewhere;
  const first = events.find((event) => event.kind === "run" && isBelieved(event))?.order ?? Infinity;
  return events.filter((event) => {
    if (event.kind === "run") return isBelieved(event);
    return event.kind !== "proof" || event.order > first;
  });
}

/** The one place where a task, its history and its code become a verdict. */
export function judge(input: JudgeInput): Judgement {
  const { file, history, problems, code, repository, diffReading, notices } = input;
  const { task, events, status, definition, attempts: count, acceptedFindings: accepted } = history;
  const preexisting = new Set(input.ownBase ? [] : history.firstApproval?.preexisting);
  const inDiff =
    diffReading && !status.checklist
      ? [...diffReading.findings, ...repeatedAttempts(diffReading.hunks, events, count, code.fingerprint, preexisting)]
      : [];
  const believed = believedEvents(input);
  const proofs = proofsIn(believed, code, () => referenceOf(history, repository?.base ?? null, input.ownBase).basis);
  // An earlier failure on this code stays a fact, even where earlier passes are not believed.
  const flakes = flakesIn(definition.requiresProof ? events : [], code);
  const results = resultsOf({
    task,
    definition,
    events: believed,
    code,
    proofs,
    flakes,
    taskPath: input.taskPath,
    accepted,
  });
  const allResults = [...results.criteria, ...results.verification];
  // Proof, or a rule that read the diff, reports a lost test with more detail.
  const isReportedOtherwise = definition.requiresProof || inDiff.some(({ kind }) => kind === "weakened_test");
  const editedTest = diffReading?.files.find(({ file }) => judgesTheCode(file))?.file;
  const lost = editedTest && !isReportedOtherwise ? lostTests(allResults, history, editedTest) : [];
  const raised = [...results.findings, ...inDiff, ...lost].map((finding) => ({
    ...finding,
    preexisting: preexisting.has(finding.id),
  }));
  const facts: Facts = {
    approvalState: status.approvalState,
    awaitsApproval: history.awaitsApproval,
    criteria: results.criteria,
    verification: results.verification,
    attempts: { used: count.used, max: count.max, exhausted: count.exhausted },
    handBack: count.handBack,
    repository,
    findings: raised.filter(({ id }) => !accepted.has(id)),
    sentBack: sentBackOf(events, code),
  };
  const { verdict, reasons } = verdictOf(facts, {
    ...results,
    hasLostDecision: history.hasLostDecision,
  });

  return {
    file,
    task,
    revision: revisionOf(task),
    problems,
    statusCategory: statusCategory(task.status?.text ?? null),
    ...status,
    ...facts,
    failedAttempts: failedAttemptsOf(task, events, count.failedRuns),
    unapprovedTests: input.unapprovedTests,
    displacesTask: history.context.displacesTask ?? false,
    changes: (diffReading?.files ?? []).map(({ id, ...change }) => ({
      ...change,
      isTest: input.changedTests?.has(change.file) ?? false,
      preexisting: preexisting.has(id),
    })),
    unreviewed: input.ownBase ? [] : history.unreviewed,
    accepted: raised.filter(({ id }) => accepted.has(id)),
    workKey: digest(
      JSON.stringify([definitionDigest(definitionOf(task)), code.fingerprint, diffReading?.files.map(({ id }) => id)]),
    ),
    // Later work is not an ended task's to review, though it keeps the verdict from `done`.
    findings: status.ended && !input.onlyRuns ? [] : facts.findings,
    verdict,
    reasons,
    next: nextOf({ ...status, ...facts, reasons }),
    hasCommands: commandsOf(definitionOf(task)).length > 0,
    finishable: !status.ended && reasons.every((reason) => reason.code === "claimed"),
    notices,
  };
}
