import { commandsOf, definitionDigest, definitionOf, onlyHasToPass } from "../approval/definition";
import { approvedDefinition } from "../approval/meaning";
import { failedAttemptsOf } from "../attempts/list";
import { givenUpRuns, repeatedAttempts, withShippedMarked } from "../attempts/repeats";
import { toolSettingsName } from "../code/tool-settings";
import type { Code } from "../code/present-code";
import type { Repository, TaskCommit } from "../code/repository";
import { digest } from "../common/digest";
import { acceptedIn, type PresentTests } from "../findings/accepted";
import type { Found } from "../findings/change";
import type { DiffReading } from "../findings/findings";
import { editsOf } from "../findings/hunks";
import { lostTests } from "../findings/lost-tests";
import { judgesTheCode } from "../findings/source-text";
import { bySubject } from "../findings/subjects";
import { answersIn, sentBackOf } from "../history/decisions";
import type { Run, TaskEvent } from "../history/events";
import type { TaskHistory } from "../history/task-history";
import { opinionsIn } from "../opinion/opinions";
import { flakesIn, proofsIn } from "../proof/proof";
import { stepsLeftOf } from "../review/steps-left";
import { revisionOf } from "../task/item-keys";
import { mayChangeDependencies, needsNewTest } from "../task/kinds";
import type { Problem } from "../task/model";
import { statusCategory } from "../task/status";
import { resultsOf } from "./criteria";
import { passesBeforeAnyWork, type Judgement, type MissingWork } from "./snapshot";
import { isForReview, nextOf, verdictOf, type Facts } from "./verdict";

export interface JudgeInput {
  file: string;
  /** The same file, from the repository's root, or its name outside git. */
  taskPath: string;
  history: TaskHistory;
  problems: Problem[];
  code: Code;
  repository: Repository | null;
  diffReading: DiffReading | null;
  /** As `referenceOf` gives it. Null for an ended task, whose last proof stands. */
  proofBasis: string | null;
  sharesChanges?: boolean;
  /** A test was added or edited. */
  hasNewTests?: boolean;
  unapprovedTests: string[];
  editedTestFiles?: string[];
  /** The changed files that count as tests. */
  changedTests?: Set<string>;
  /** Those in which what was approved has changed. */
  editedTests?: Found[];
  presentTests?: PresentTests;
  commits?: TaskCommit[];
  /** The task is this branch's, and another is checked out. */
  awaitedBranch?: string;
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

/** Where no check has to fail first, nothing else would tell a finished task from one that was never begun. */
function missingWorkOf({ history, diffReading, hasNewTests, sharesChanges }: JudgeInput): MissingWork | undefined {
  const { definition, task } = history;
  if (!onlyHasToPass(definition) || !diffReading) return undefined;
  if (diffReading.files.length === 0) return "no_change";
  const words = JSON.stringify(definition);
  const isWork = (name: string | undefined): boolean => name === undefined || words.includes(name);
  if (!diffReading.files.some(({ file }) => isWork(toolSettingsName(file)))) return "only_settings";
  if (needsNewTest(definition.kind) && !hasNewTests) return "no_new_test";
  return sharesChanges && !task.criteria.some(({ check, checked }) => check && checked) ? "shared_changes" : undefined;
}

/**
 * With proof, a run tells whether an edit to a test matters, and the edits only say where to look. Without it, each edit
 * is for a person to judge.
 */
function withEditedTests(findings: Found[], { editedTests = [], history }: JudgeInput): Found[] {
  if (!history.definition.requiresProof) {
    const deleted = new Set(findings.flatMap(({ inList }) => (inList?.title === "Gone" ? inList.name : [])));
    return [...findings, ...editedTests.filter(({ file }) => !deleted.has(file))];
  }
  const files = editedTests.map(({ file }) => file);
  return findings.map((finding) => {
    const place = editedTests.find(({ file }) => file === finding.file) ?? editedTests[0];
    if (finding.kind !== "weakened_test" || finding.run === null || !place) return finding;
    return { ...finding, file: place.file, line: place.line, files };
  });
}

/** The one place where a task, its history and its code become a verdict. */
export function judge(input: JudgeInput): Judgement {
  const { file, history, problems, code, repository, diffReading, notices } = input;
  const { task, events, status, definition, attempts: count } = history;
  const isAccepted = acceptedIn(history, input.presentTests);
  const presentEdits = diffReading ? editsOf(diffReading.hunks) : undefined;
  const givenUp = givenUpRuns(count.failedChanges, events, presentEdits);
  const failedAttempts = failedAttemptsOf(task, events, givenUp);
  const preexisting = new Set(input.ownBase ? [] : history.firstApproval?.preexisting);
  const isExpected = ({ kind }: Found): boolean => kind === "dependency" && mayChangeDependencies(definition.kind);
  const inDiff =
    diffReading && !status.checklist
      ? [
          ...diffReading.findings.filter((finding) => !isExpected(finding)),
          ...repeatedAttempts(diffReading.hunks, failedAttempts, count.failedChanges),
        ]
      : [];
  const believed = believedEvents(input);
  const proofs = proofsIn(definition, believed, code, input.proofBasis);
  const missingWork = missingWorkOf(input);
  // An earlier failure on this code stays a fact, even where earlier passes are not believed.
  const flakes = flakesIn(definition.requiresProof ? events : [], code);
  const results = resultsOf({
    task,
    definition,
    asApproved: history.approval ? approvedDefinition(history.approval) : definition,
    lacksWork: missingWork !== undefined,
    events: believed,
    code,
    proofs,
    flakes,
    taskPath: input.taskPath,
    givenUp: new Set(givenUp.map(({ version }) => version.program)),
    isAccepted,
  });
  const allResults = [...results.criteria, ...results.verification];
  const inTests = withEditedTests([...results.findings, ...inDiff], input);
  // Proof, or a rule that read the diff, reports a lost test with more detail.
  const isReportedOtherwise = definition.requiresProof || inTests.some(({ kind }) => kind === "weakened_test");
  const editedTest = diffReading?.files.find(({ file }) => judgesTheCode(file))?.file;
  const { opinions, findings: disputes } = opinionsIn(events, task, code);
  const raised = [
    ...disputes,
    ...inTests,
    ...(editedTest && !isReportedOtherwise ? lostTests(allResults, history, editedTest) : []),
  ];
  const unaccepted = new Set(disputes.flatMap((finding) => (isAccepted(finding) ? [] : finding.id)));
  const disputed = new Set(
    opinions.map(({ finding, dispute }) => finding && unaccepted.has(finding) && dispute?.criterion),
  );
  const facts: Facts = {
    approvalState: status.approvalState,
    awaitsApproval: history.awaitsApproval,
    criteria: results.criteria.map((each) => (disputed.has(each.number) ? { ...each, isProven: false } : each)),
    verification: results.verification,
    opinions,
    attempts: { used: count.used, max: count.max, exhausted: count.exhausted },
    handBack: count.handBack,
    repository,
    findings: bySubject(
      raised.filter((finding) => !isAccepted(finding)),
      preexisting,
    ),
    awaitedBranch: input.awaitedBranch ?? null,
    sentBack: sentBackOf(events, code),
  };
  const { verdict, reasons } = verdictOf(facts, {
    ...results,
    missingWork,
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
    failedAttempts: withShippedMarked(failedAttempts, count, presentEdits ?? history.runs.at(-1)),
    answers: answersIn(events),
    commits: input.commits ?? [],
    stepsLeft: stepsLeftOf(history),
    changedSinceFinish: null,
    observations: [],
    unapprovedTests: input.unapprovedTests,
    editedTestFiles: input.editedTestFiles ?? [],
    reapprovedTests: input.ownBase ? [] : history.reapprovedTests,
    displacesTask: history.context.displacesTask ?? false,
    changes: (diffReading?.files ?? []).map(({ id, ...change }) => ({
      ...change,
      isTest: input.changedTests?.has(change.file) ?? false,
      preexisting: preexisting.has(id),
    })),
    sharesChanges: input.sharesChanges ?? false,
    unreviewed: input.ownBase ? [] : history.unreviewed,
    accepted: bySubject(raised.filter(isAccepted), preexisting),
    workKey: digest(
      JSON.stringify([
        definitionDigest(definitionOf(task)),
        code.fingerprint,
        [...(diffReading?.files ?? []), ...raised].map(({ id }) => id),
      ]),
    ),
    // Later work is not an ended task's to review, though it keeps the verdict from `done`.
    findings: status.ended && !input.onlyRuns ? [] : facts.findings,
    verdict,
    reasons,
    next: nextOf({ ...status, ...facts, reasons }),
    hasCommands: commandsOf(definitionOf(task)).length > 0,
    finishable:
      !status.ended &&
      !results.criteria.some(passesBeforeAnyWork) &&
      reasons.every(isForReview) &&
      (verdict === "done" || verdict === "needs_review"),
    notices,
  };
}
