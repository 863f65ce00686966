// All that a host imports. A bundle takes in only what it uses, so the hook before every edit stays small.

export { againstBase, standingOfChecks } from "./approval/against-base";
export { commandsOf, definitionDigest, definitionOf, differencesBetween, type Definition } from "./approval/definition";
export type { Proposal } from "./approval/io/approvals";
export { definitionSections, definitionText, differenceLines, differenceText, visible } from "./approval/wording";
export { attemptText } from "./attempts/wording";
export { printable } from "./check/io/capture";
export { DEFAULT_TIMEOUT_SECONDS } from "./check/io/run-command";
export { testCommandsIn } from "./check/io/suggested-checks";
export { terminalEnvironment } from "./check/io/terminal-environment";
export { nameMatcher, passesInFull } from "./check/results/named-tests";
export { parseLoosely, substitutionsIn, type Command, type Script } from "./check/shell/parse";
export { argvOf, isShell, outputFilesOf, withoutLaunchers } from "./check/shell/programs";
export { CiRun } from "./ci/io/ci-run";
export { gravestOf, type Weight } from "./ci/plan";
export { annotation, annotationsOf, ciReport } from "./ci/report";
export {
  branchNotes,
  byWeight,
  headline,
  remarksOf,
  remarkText,
  SKIP_LABELS,
  taskTitle,
  WEIGHT_LABELS,
  type CiOutcome,
} from "./ci/wording";
export { isByProduct } from "./code/by-products";
export { noteOwnWrite } from "./code/io/agent-setup";
export { codeFolders } from "./code/io/plain-folder";
export { digest } from "./common/digest";
export { messageOf, TaskError } from "./common/errors";
export { globMatcher } from "./common/globs";
export { GIT_VARIABLE, gitOfSetting, gitProblem } from "./code/io/git";
export { asCaller, environment, workingFolder, type Caller } from "./common/io/caller";
export {
  decisionsFolder,
  errorCode,
  evidenceFolders,
  gitRoot,
  HISTORY,
  isInside,
  LIST_NOTES,
  LOOP_VARIABLE,
  namesIn,
  projectFolderOf,
  projectRoot,
  realPath,
  relativePath,
  ROLE_VARIABLE,
  stateHome,
  textOf,
  toPosix,
  upward,
  writePrivate,
} from "./common/io/paths";
export { explained, readText, updateFile } from "./common/io/safe-write";
export { system } from "./common/io/system";
export { fieldsOf, pathIn, stringIn, type Fields } from "./common/json-fields";
export { EVIDENCE_FOLDER, isOurs, isTaskFileName, TASK_FILE } from "./common/our-files";
export { clip, count, listed, sentence, slugOf } from "./common/text";
export { statusOf, type FileChange } from "./findings/change";
export type { Finding } from "./findings/finding";
export { unifiedDiff } from "./findings/hunks";
export type { ExtraRun, LineComment, Run } from "./history/events";
export { agentLogPath, homeOfRun, logPath, patchPath, picturePath } from "./history/evidence-paths";
export { journalsAt } from "./history/io/keys";
export { DEFAULT_LEASE_MINUTES, locksFolder, renewLock } from "./history/io/task-lock";
export { mainCheckoutOf, mayBeAtLimit, worktreeRegisterOf } from "./history/io/worktrees";
export type { Verdict } from "./history/stamp";
export { DEFAULT_LIMITS, LONGEST_MINUTES, type Limits, type Round } from "./loop/events";
export type { Loop } from "./loop/history";
export {
  commandForOpinion,
  commandOfAgent,
  LOOP_AGENTS,
  ownCommand,
  programOf,
  type AgentCommand,
  type LoopAgent,
} from "./loop/io/agents";
export { runLoop, type LoopOptions } from "./loop/io/run-loop";
export {
  activityOf,
  adviceOn,
  editsTakenOut,
  endingText,
  hasOnlyUncheckedLeft,
  proposalText,
  roundLine,
  spentText,
} from "./loop/wording";
export type { JudgedOpinion } from "./opinion/opinions";
export { OPINION_MINUTES, opinionProposal, opinionText, outcomeText } from "./opinion/wording";
export { takeNextTask, taskNamed, tasksHeldBy, tasksOfMainCheckout, worktreeTasks } from "./project/io/all-tasks";
export {
  archivedCopies,
  findTasks,
  homeOfCopy,
  otherListsIn,
  otherWorktrees,
  projectTasks,
  resolveTask,
  tagFilesOf,
  useTask,
  type Worktree,
} from "./project/io/find-tasks";
export { borrowedTask, branchTaskNameIn, locateTask, readSelection, taskFileIn } from "./project/io/locate";
export { keepPlan, keptPlansOf, recentPlans, taskFromFile, taskFromText } from "./project/io/plans";
export { planDetail, type PlanOffer } from "./project/plan-offer";
export { summarise, summariseIn } from "./project/io/summarise";
export { titlesAwaited, type TaskSummary } from "./project/summary";
export { draftPrompt } from "./prompt/draft-prompt";
export { installedCommand, isDefaultTask, runningCommand, withFile } from "./prompt/io/cli-command";
export { installLauncher, launcherFile, launcherProblem } from "./prompt/io/launcher";
export { needsAccess, type Access } from "./prompt/options";
export { removeAbandonedCopies } from "./proof/io/copy/temporary-folders";
export type { ProofOptions } from "./proof/io/proving";
export {
  EXTRA_RUN_LABELS,
  extraRunLine,
  failedBeforeNote,
  failuresOf,
  failureText,
  ownTestsText,
  proofLines,
  testFilesLines,
  withoutEarlyFindings,
} from "./proof/wording";
export { commentOn, placed } from "./review/comments";
export { isReviewReport, needsReviewer, reviewReport, sealed } from "./review/report";
export { ProjectSecrets } from "./secrets/io/project-secrets";
export { maskerFor, type Mask } from "./secrets/mask";
export { TaskService, type OpenTask } from "./service";
export { codeSpan } from "./task/commands";
export {
  changeLabel,
  isSingleField,
  targetAt,
  valuesOf,
  type EditableField,
  type Target,
  type Values,
} from "./task/edit/change";
export type { Edit } from "./task/edit/edit";
export { readIssueText } from "./task/import/issue/issue";
export { checksOf } from "./task/import/plan/commands";
export { splitNotes } from "./task/import/lists/notes";
export { HANDED_BACK } from "./task/io/progress";
export type { UnsavedBuffer } from "./task/io/task-file";
export { findTarget } from "./task/item-keys";
export { itemIn } from "./task/item-number";
export { demandOf, kindIn, KINDS, unknownKind, type Kind } from "./task/kinds";
export { LONGEST_TIMER_MS, MAX_ITEMS } from "./task/limits";
export { constraintText, identityOf, reflow, type Box, type BoxField, type Problem } from "./task/model";
export { criteriaOfRows, newTaskText, wholeCriterion, type NewCriterion, type NewTask } from "./task/new-task";
export { notesOf } from "./task/notes";
export { readTask } from "./task/read";
export { membersOf, type Mapping, type Node, type Pair, type Sequence } from "./task/record/nodes";
export { parseJson } from "./task/record/parse";
export { RecordWriter, type Value } from "./task/record/write";
export { applySplices, Source } from "./task/source";
export { statusCategory, type StatusCategory } from "./task/status";
export { criterionNotes, reportForAgent, standingLines } from "./verdict/for-agent";
export { JudgedCode } from "./verdict/io/judged-code";
export { verdictOfRun } from "./verdict/of-run";
export { reasonText } from "./verdict/reasons";
export {
  awaitsProof,
  isLooping,
  resultsOfChecks,
  staleAndFailed,
  taskKeyOf,
  testsFirst,
  type Holder,
  type JudgedCriterion,
  type Next,
  type ProvenResult,
  type Snapshot,
} from "./verdict/snapshot";
export type { Result, State } from "./verdict/states";
export { loopJson, opinionJson, statusJson } from "./verdict/status-json";
export {
  answerText,
  CANCELS_EVERYWHERE,
  CHANGE_LETTERS,
  changedSinceFinishText,
  checkWarnings,
  commentState,
  commentText,
  confirmedBeforeText,
  findingText,
  fullName,
  hasNoChanges,
  heldText,
  isDecidedByRun,
  MOVED_NOTICE,
  observationText,
  overclaims,
  progressOf,
  runColour,
  runLine,
  runResult,
  SHARED_CHANGES,
  showsTick,
  STATE_ICONS,
  stateLabel,
  stepLeftText,
  titleOf,
  toSecond,
  USUAL_ATTEMPT_LIMIT,
  VERDICT_ICONS,
  verdictLabel,
  verdictToShow,
  whatChanged,
  withId,
} from "./verdict/wording";
