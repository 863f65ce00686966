import type { Problem } from "../task/model";
import { clip, count, listed } from "../task/text";
import type { CommandResult, Run } from "../judge/events";
import type {
  ChangedFile,
  FindingKind,
  JudgedCriterion,
  ProvenResult,
  Snapshot,
  State,
  Verdict,
} from "../judge/snapshot";

// Words that every host shares. The panel bundles this file, so it imports no library.

export const STATE_LABELS: Record<State, string> = {
  open: "open",
  claimed: "claimed",
  confirmed: "confirmed",
  verified: "verified",
  stale: "stale",
  failed: "failed",
  setup_failed: "setup failed",
};

/** For a check that is verified, where required proof is missing or has left a finding. */
export const UNPROVEN_LABEL = "passes, not proven";

export const stateLabel = ({ state, isProven }: ProvenResult): string =>
  state === "verified" && !isProven ? UNPROVEN_LABEL : STATE_LABELS[state];

export const FINDING_LABELS: Record<FindingKind, string> = {
  out_of_scope: "Out of scope",
  dependency: "Dependency",
  weakened_test: "Weakened test",
  shallow_repair: "Shallow repair",
  repeated_attempt: "Repeated attempt",
  unproven: "Unproven",
  flaky: "Flaky",
};

/** The limit that approving offers where there is none. */
export const USUAL_LIMIT = 3;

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
export function runLine(run: Run): string {
  if (run.outcome !== "passed")
    return `${run.outcome === "setup_failed" ? "Setup failed" : "Failed"}, ${runResult(run)}; log ${logPath(run.id)}`;
  return run.changedDuring.length > 0
    ? `Passed, but is stale: ${listed(run.changedDuring)} changed during the run. Run it again, or have git ignore what the check writes`
    : `Passed in ${duration(run.durationMs)}`;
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

export const VERDICT_ICONS: Record<Verdict, string> = {
  in_progress: "circle-large-outline",
  needs_review: "eye",
  hand_back: "debug-pause",
  done: "pass-filled",
};

/** Paths from the task file's folder. */
export const logPath = (run: number): string => `.taskstate/logs/${run}.log`;
export const patchPath = (run: number): string => `.taskstate/patches/${run}.patch`;

export function progressOf({ criteria, checklist, effectiveContract }: Snapshot): {
  done: number;
  total: number;
  label: string;
} {
  const counted = (word: string, counts: (criterion: JudgedCriterion) => boolean) => {
    const done = criteria.filter(counts).length;
    const total = criteria.length;
    return { done, total, label: total > 0 ? `${done} of ${total} ${word}` : "no criteria" };
  };
  if (checklist) return counted("ticked", ({ checked }) => checked);
  // Proof comes only once every check passes, and the way there should show too.
  const isOnTheWay = criteria.some(({ state, isProven, proof }) => state === "verified" && !isProven && !proof);
  const isDisproved = criteria.some(
    ({ proof }) => proof && (proof.baseline?.result === "passes" || proof.approvedTests.result === "fail"),
  );
  if (isOnTheWay || (isDisproved && !effectiveContract.requiresProof))
    return counted("passing", ({ state, isProven }) => state === "verified" || isProven);
  return counted("proven", ({ isProven }) => isProven);
}

export function verdictLabel({ verdict, hasCommands, ended }: Snapshot): string {
  if (ended) return ended.how === "finish" ? "Finished" : "Cancelled";
  const done = hasCommands ? "Done" : "Done, no checks run";
  return { in_progress: "In progress", needs_review: "Needs review", hand_back: "Handed back", done }[verdict];
}

export const titleOf = ({ task, file }: Snapshot): string =>
  task.title?.text ?? task.id?.text ?? file.split(/[\\/]/).at(-1) ?? file;

/** The status is a claim. It is shown against the verdict when it says more than was proven. */
export const overclaims = (snapshot: Snapshot): boolean =>
  snapshot.statusCategory === "done" && snapshot.verdict !== "done" && !snapshot.checklist && !snapshot.ended;

/** What the reader found wrong with the commands, which whoever relies on them has to be told. */
export const checkWarnings = (problems: Problem[]): string[] =>
  problems.filter(({ code }) => code).map(({ line, message }) => `Line ${line}: ${message}`);

/** The warning for commits, newest first, that hold work on the task and lie behind its base. */
export function unreviewedCommits(commits: { id: string; subject: string }[]): string[] {
  const oldest = commits.at(-1);
  if (!oldest) return [];
  const names = listed(commits.map(({ id, subject }) => `${id.slice(0, 8)} "${clip(subject, 60)}"`));
  return [
    `${count(commits.length, "commit")} made since this task was written will not be reviewed: ${names}. ` +
      `To review ${commits.length === 1 ? "it" : "them"}, move the base to ${oldest.id.slice(0, 8)}^.`,
  ];
}
