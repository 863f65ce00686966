import type { ChangedFile } from "../code/repository";
import { clip, count, listed } from "../common/text";
import type { Finding, FindingKind } from "../findings/finding";
import type { Answer } from "../history/decisions";
import type { CommandResult, Observation, Run } from "../history/events";
import { logPath, picturePath } from "../history/evidence-paths";
import type { Verdict } from "../history/stamp";
import type { PlacedComment } from "../review/comments";
import type { StepLeft } from "../review/steps-left";
import { codeSpan } from "../task/commands";
import { changesBehaviour } from "../task/kinds";
import type { Box, Problem } from "../task/model";
import {
  isBeforeAnyWork,
  isLooping,
  provesNothing,
  type Holder,
  type JudgedCriterion,
  type Next,
  type ProvenResult,
  type Snapshot,
} from "./snapshot";
import type { State } from "./states";
import { nextOf } from "./verdict";

// Words that every host shares. The panel bundles this file, so it imports no library.

export const STATE_LABELS: Record<State, string> = {
  open: "not run",
  claimed: "ticked, not proven",
  confirmed: "confirmed",
  verified: "passed",
  stale: "passed earlier",
  failed: "failed",
  setup_failed: "could not run",
};

/** It has none by the name that it gives, or none that fails before any work. */
export const needsTest = ({ state, run, isProven, proof }: ProvenResult): boolean =>
  (state === "open" && run !== null) || (!isProven && isBeforeAnyWork(proof?.baseline));

export function stateLabel(result: ProvenResult & Partial<Pick<JudgedCriterion, "check">>): string {
  const { state, isProven, check } = result;
  if (state === "open" && check === null) return "not ticked";
  if (needsTest(result)) return "needs a test";
  // A check that is no criterion's has nothing to prove, unless the extra runs object.
  const isInDoubt = !isProven && (check !== undefined || result.proof !== null);
  return state === "verified" && isInDoubt ? "passed, not proven" : STATE_LABELS[state];
}

/** A result on the present code decides its box, even where the file still has the tick of a run on other code. */
export const isDecidedByRun = (result: ProvenResult): boolean =>
  result.state === "verified"
    ? result.isProven || provesNothing(result)
    : result.state === "failed" && result.isCurrent;

export const showsTick = (criterion: JudgedCriterion): boolean =>
  isDecidedByRun(criterion) ? criterion.isProven : criterion.checked;

/** For whoever is about to finish the task. */
export const SHARED_CHANGES = "Another task shares this checkout. Finishing counts every change as this task's.";

export function whatChanged(files: string[]): string {
  if (files.length === 0) return "the code has changed since";
  return `${listed(files, 2)} ${files.length === 1 ? "has" : "have"} changed since`;
}

/** With no file to name, nothing may have changed: git failed, or a line of the history was lost. */
export const outdatedText = (changed: string[]): string =>
  `passed, but ${changed.length > 0 ? whatChanged(changed.map(codeSpan)) : "the code may have changed since"}`;

export const confirmedBeforeText = (changed: string[]): string => `You confirmed this, but ${whatChanged(changed)}.`;

export const FINDING_LABELS: Record<FindingKind, string> = {
  out_of_scope: "Out of scope",
  dependency: "Dependencies",
  weakened_test: "Changed tests",
  shallow_repair: "Shortcut",
  repeated_attempt: "Repeated attempt",
  unproven: "Unproven",
  flaky: "Flaky",
  disputed: "Disputed",
};

/** The files of a finding, the first with its line. */
export const placeOfFinding = ({ file, line, files = [] }: Pick<Finding, "file" | "line" | "files">): string =>
  listed([`${file}:${line}`, ...files.filter((other) => other !== file)]);

export const findingText = (finding: Finding): string =>
  `${FINDING_LABELS[finding.kind]}, ${placeOfFinding(finding)}: ${finding.message}${finding.preexisting ? " (already there at approval)" : ""}`;

export const answerText = ({ question, answer }: Answer): string =>
  [question && `Asked: ${question}`, answer ? `Answered: ${answer}` : "It went on with no answer."]
    .filter(Boolean)
    .join(" ");

export const commentState = ({ hasChanged }: PlacedComment): string =>
  hasChanged ? "these lines have changed" : "these lines are as they were";

export const commentText = (comment: PlacedComment): string =>
  `${comment.file}:${comment.line}: ${comment.text} (${commentState(comment)})`;

export const observationText = ({ note, pictures }: Observation, home = ""): string =>
  [note, ...pictures.map((name) => `(picture: ${codeSpan(picturePath(name, home))})`)].filter(Boolean).join(" ");

/** The button says what finishing decides. */
export function finishLabel(claims: number, findings: number): string {
  if (findings > 0) return "Accept and Finish";
  return claims > 0 ? "Confirm and Finish" : "Finish";
}

export const stepLeftText = ({ text, isRemoved }: StepLeft): string =>
  isRemoved ? `${text} (removed from the file while open)` : text;

export const changedSinceFinishText = (files: string[]): string =>
  `Its results are those of the code that was finished, and ${whatChanged(files)}. Send Back reopens the task.`;

/** The limit of a new task, which approving offers where there is none. */
export const USUAL_ATTEMPT_LIMIT = 3;

export const CHANGE_LETTERS: Record<ChangedFile["status"], string> = { added: "A", modified: "M", deleted: "D" };

export const duration = (ms: number): string => (ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`);

/** An ISO time without its fraction of a second. */
export const toSecond = (at: string): string => at.replace(/\.\d+/, "");

export const exitText = ({ exitCode }: CommandResult): string =>
  exitCode === null ? "did not finish" : `exited ${exitCode}`;

/** "exited 1: 2 tests failed" */
export const runResult = (run: CommandResult): string => [exitText(run), run.reason].filter(Boolean).join(": ");

/** A pass on code that changed meanwhile is stale from the start. */
export function runColour({ outcome, changedDuring }: Run): "red" | "yellow" | "green" {
  if (outcome !== "passed") return "red";
  return changedDuring.length > 0 ? "yellow" : "green";
}

/** The line that closes a run's output. */
export function runLine(run: Run, evidenceHome?: string): string {
  if (run.outcome !== "passed")
    return `${run.outcome === "setup_failed" ? "Could not run" : "Failed"}, ${runResult(run)}; log ${logPath(run.id, evidenceHome)}`;
  return run.changedDuring.length > 0
    ? `Passed, but ${listed(run.changedDuring)} changed during the run. Run it again, or have git ignore what the check writes`
    : `Passed in ${duration(run.durationMs)}${run.failedBefore.length > 0 ? ", but for what failed before the task" : ""}`;
}

/** Codicons, for the panel and the editor alike. */
export const STATE_ICONS: Record<State, string> = {
  open: "circle-large-outline",
  claimed: "question",
  confirmed: "person",
  verified: "pass-filled",
  stale: "history",
  failed: "error",
  setup_failed: "warning",
};

/** Picks the icon that goes with the headline. Unproven work is `needs_review`, yet "In progress" while the agent is next. */
export function verdictToShow({ verdict, next }: Pick<Snapshot, "verdict" | "next">): Verdict {
  if (verdict === "done" || verdict === "hand_back") return verdict;
  return next.actor === "person" ? "needs_review" : "in_progress";
}

export const VERDICT_ICONS: Record<Verdict, string> = {
  in_progress: "circle-large-outline",
  needs_review: "eye",
  hand_back: "debug-pause",
  done: "pass-filled",
};

/** "US-003: Sort by date", unless the text begins with its id already. */
export function withId({ id, text }: Pick<Box, "id" | "text">): string {
  const hasId = !id || (text.startsWith(id) && /^[.:)]?\s/.test(text.slice(id.length)) && !/^\d+$/.test(id));
  return hasId ? text : `${id}: ${text}`;
}

/** For a criterion shown outside its list. Its place or id tells it from another with the same words. */
export const fullName = ({ id, text, place }: Pick<Box, "id" | "text" | "place">): string =>
  place && !id ? `${place}: ${text}` : withId({ id, text });

export const heldText = ({ name }: Pick<Holder, "name">): string => `held by ${name}`;

export function progressOf({ criteria, checklist, definition, task, sentBack, ended }: Snapshot): {
  done: number;
  total: number;
  label: string;
} {
  const counted = (word: string, counts: (criterion: JudgedCriterion) => boolean) => {
    const done = criteria.filter(counts).length;
    const total = criteria.length;
    return { done, total, label: total > 0 ? `${done} of ${total} ${word}` : "no criteria" };
  };
  if (checklist) {
    const ticks = counted("ticked", ({ checked }) => checked);
    // A checklist has no verdict, so "1 of 1 ticked" alone would look complete.
    const openSteps = task.steps.filter(({ checked }) => !checked).length;
    return openSteps > 0 ? { ...ticks, label: `${ticks.label}, ${count(openSteps, "step")} open` } : ticks;
  }
  // The word goes by the task and not by its state, so that it never flips. Only a failing test makes a proof.
  const isAllByProof =
    definition.requiresProof && changesBehaviour(definition.kind) && criteria.every(({ check }) => check);
  const progress = counted(isAllByProof ? "proven" : "met", ({ isProven }) => isProven);
  return sentBack?.isOpen && !ended ? { ...progress, label: "sent back" } : progress;
}

/** The one cause for which a task waits on a person. */
function causeOf(
  { reasons, findings, criteria }: Snapshot,
  action: Extract<Next, { actor: "person" }>["action"],
): string {
  switch (action) {
    case "add_criteria":
      return "add a criterion";
    case "approve":
      return "approve the task";
    case "review_contract":
      return "the task has changed since it was approved";
    case "fix_setup": {
      const cause = reasons.find((reason) => reason.code === "setup_failed")?.cause;
      return cause ? clip(cause.replaceAll("`", ""), 80) : "a check could not run";
    }
    case "switch_branch":
      return "the task is another branch's";
    case "allow_attempts":
      return "the attempt limit is reached";
    case "answer_hand_back":
      return "the agent has stopped to ask";
    case "fetch_history":
      return "the git history is too short";
    case "review_findings":
      return `${count(findings.length || 1, "finding")} to review`;
    case "confirm":
      return `${count(criteria.filter(({ state }) => state === "claimed").length, "criterion", "criteria")} to confirm`;
    case "finish":
      return "finish the task";
  }
}

/** The headline: "In progress", "Needs you: (the one cause)", "Ready for review" or "Finished". */
export function verdictLabel(snapshot: Snapshot): string {
  const { verdict, hasCommands, ended } = snapshot;
  if (ended?.elsewhere) return ended.how === "finish" ? "Finished elsewhere, not verified here" : "Cancelled elsewhere";
  if (snapshot.changedSinceFinish) return "Finished, but the code has changed since";
  if (ended?.how === "finish") return ended.inOtherWorktree ? "Finished in another worktree" : "Finished";
  if (ended) return "Cancelled";
  if (verdict === "done") return hasCommands ? "Ready for review" : "Ready for review, no checks run";
  // `verify` judges even a checklist or an ended task, whose own `next` is nothing.
  const next = nextOf({ ...snapshot, checklist: false });
  // A running loop restores a rewritten task, and gives findings to its agent first.
  return next.actor === "person" && !isLooping(snapshot)
    ? `Needs you: ${causeOf(snapshot, next.action)}`
    : "In progress";
}

export const titleOf = ({ task, file }: Snapshot): string =>
  task.title?.text ?? task.id?.text ?? file.split(/[\\/]/).at(-1) ?? file;

/** The status is a claim. It is shown against the verdict when it says more than was proven. */
export const overclaims = (snapshot: Snapshot): boolean =>
  snapshot.statusCategory === "done" && snapshot.verdict !== "done" && !snapshot.checklist && !snapshot.ended;

/** What the reader found wrong with the commands, which whoever relies on them has to be told. */
export const checkWarnings = (problems: Problem[]): string[] =>
  problems.filter(({ code }) => code).map(({ line, message }) => `Line ${line}: ${message}`);

export const hiddenFilesWarning = (files: string[]): string[] =>
  files.length > 0
    ? [`Git's ignore rules now hide ${listed(files)}. Once you approve, that is no longer reviewed.`]
    : [];

/** The warning for commits, newest first, that hold work on the task and lie behind its base. */
export function unreviewedCommits(commits: { id: string; subject: string }[]): string[] {
  const oldest = commits.at(-1);
  if (!oldest) return [];
  const names = listed(commits.map(({ id, subject }) => `${id.slice(0, 8)} "${clip(subject, 60)}"`));
  return [
    `${count(commits.length, "commit")} made since this task was written will not be reviewed: ${names}. ` +
      `To review ${commits.length === 1 ? "it" : "them"}, measure changes from ${oldest.id.slice(0, 8)}^.`,
  ];
}

export const MOVED_NOTICE = "This task was moved or copied, and has an approval and a history from before.";

export const LOST_TEXT_NOTICE =
  "The task file has lost its end or a whole section since it was last seen. Restoring the task brings that back.";

export const CANCELS_EVERYWHERE =
  "This worktree has no task file of its own, so cancelling ends the task in every worktree. To give up only this try, remove the worktree.";

/** Outside git the changes are unknown, which is not the same. */
export const hasNoChanges = ({ repository, changes, unreviewed, checklist }: Snapshot): boolean =>
  repository !== null && changes.length + unreviewed.length === 0 && !checklist;
