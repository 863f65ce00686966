import type { TestFailure } from "../check/results/test-failure";
import type { Definition } from "../approval/definition";
import type { ChangedFile, Repository } from "../code/repository";
import { digest } from "../common/digest";
import type { Finding } from "../findings/finding";
import type { LoopEvent } from "../loop/events";
import type { OpinionEvent } from "../opinion/events";
import type { Stamp } from "./stamp";

// What happened to a task, as the judge sees it. How it is stored is in `src/core/history/format.ts`.

/** Fingerprints of the two halves of the code, so that a new test can be told from a new fix. */
export interface Version {
  program: string;
  tests: string;
}

/** How the tests did that one name of a `tests:` line picks. */
export interface NamedResult {
  /** A digest of the name, which may hold what looks like a secret. */
  key: string;
  passed: number;
  failed: number;
  failures: TestFailure[];
  /** The name of the first that was skipped. */
  skipped: string | null;
  /** Where it picks no test, those with a like name. */
  near?: string[];
}

/** What came back from a command. */
export interface CommandResult {
  /** The number of its log. */
  id: number;
  /** Secrets are masked in `command`, so `key` is what identifies it. */
  command: string;
  key: string;
  outcome: "passed" | "failed" | "timed_out" | "no_tests" | "setup_failed";
  exitCode: number | null;
  durationMs: number;
  /** How many tests failed, where the output says so. */
  failing: number | null;
  /** How many passed, named or not. */
  passing: number;
  reason: string | null;
  excerpt: string;
  /** The first hundred, of which the first few have their message. */
  failures: TestFailure[];
  named: NamedResult[];
  /** The runner named its passing tests too. */
  namesPasses: boolean;
  /** The tests did not load, build or finish. */
  broken: boolean;
}

/** Digests of the changes to the program since the base. */
export interface Edits {
  hunks: string[];
  /** Each starts with + or -. Format 2 did not keep them. */
  lines?: string[];
}

/** A run of a check in the project itself. */
export interface Run extends Stamp, CommandResult, Edits {
  kind: "run";
  /** The `order` that an event would have had when the run started. */
  began: number;
  hasPatch: boolean;
  /** The branch that was checked out. */
  branch?: string;
  /** The code as the run began. */
  fingerprint: string;
  version: Version;
  /** Differs from `version` when the check writes files. */
  versionAfter: Version;
  /** Empty for the task's own checkout. */
  worktree: string;
  /** A digest of each `.env` file, as the run left it. */
  envFiles?: Record<string, string>;
  /** Files that make a pass stale from the start. */
  changedDuring: string[];
  /** Files that were written during the run, and hold what they held before. */
  rewritten: string[];
  /** Untracked files that the run changed and that are not source code, each with the id of its new content. */
  outputs: [file: string, id: string][];
  /** Files that this run showed to be the check's own output. They are no longer code. */
  generated: string[];
  /** Its failures, if each failed before the task too. Where no criterion is about them, the outcome is a pass. */
  failedBefore: TestFailure[];
  /** Digests of tests' names. A pass is listed only the first time. */
  failedTests: string[];
  passedTests: string[];
  /** Digests of the errors that name a file and are no test's, as a compiler gives them. */
  errors?: string[];
}

export const PURPOSES = [
  "control",
  "baseline",
  "emptied",
  "approved_tests",
  "earlier_tests",
  "before",
  "second_opinion",
] as const;

/** A run in the copy of the project. It says nothing of the criteria until a `Proof` cites it. */
export interface ExtraRun extends Stamp, CommandResult {
  kind: "extra_run";
  /** The control is today's code and tests, and shows that the copy works. */
  purpose: (typeof PURPOSES)[number];
  /** Names all that the run depended on, so that it is not made twice. */
  content: string;
  /** The copy had the project's build outputs, since the check does not work without them. */
  withBuildOutputs: boolean;
  /** For a baseline, digests of the names of the tests that passed. */
  passedTests: string[];
}

export const DOUBTS = [
  "no_git",
  "no_base",
  "no_copy",
  "broken_copy",
  "mixed_file",
  "not_run",
  "test_vanished",
  "may_see_change",
  "only_loading",
  "shares_check",
  "names_no_tests",
  "shares_tests",
] as const;

/** Why an extra run could not be made, or shows nothing. */
export type Doubt = (typeof DOUBTS)[number];

/** How a check does without the change. `detail` goes with `why`: a test's name, files, functions, an error. */
export type Baseline = {
  tests: string;
  detail: string | null;
  run: number | null;
  /** The tests that need the change. Format 2 did not keep them. */
  evidence: string[] | null;
} & (
  | { result: "fails"; why: "test_failed" | "needs_new_code" | "not_loaded" | "exit_code" }
  | { result: "passes"; why: "passed" | "no_code_changed" | "only_comments" | "new_code_unneeded" }
  | { result: "unknown"; why: Doubt }
);

/** How the tests as they were approved do on the present code. */
export interface ApprovedTests {
  /** "none" if the check had no test yet. */
  result: "pass" | "fail" | "none" | "unknown";
  doubt: Doubt | null;
  /** What went wrong, beyond `failures`. */
  detail: string | null;
  run: number | null;
  failures: TestFailure[];
  /** The test files that differ from the approved ones, from the repository's root. */
  edited: string[];
}

/** What the extra runs showed about one command, on one state of the code. */
export interface Proof extends Stamp {
  kind: "proof";
  key: string;
  fingerprint: string;
  /** Names the base, the approved tests and the split into tests and code. */
  basis: string;
  /** Names the tests as they were, so that an accepted finding is asked again if they are edited. */
  testsVersion: string;
  /** One for each set of test names that a criterion asks for. */
  baselines: Baseline[];
  approvedTests: ApprovedTests;
  /** False for a linter or a build. */
  runsTests: boolean;
  /** Where the runner names no passes: digests of the names that pick a test in some test file. */
  writtenNames: string[];
  /** Tests that were seen to fail, no longer run as they were then, and would still fail. */
  droppedTests: TestFailure[];
  /** Source files that were written during the task, and that git ignores. */
  ignoredCode: string[];
}

export interface RecordedAttempt extends Stamp {
  kind: "attempt";
  /** It was written into another worktree's copy of the file, and is not in this one. */
  isInOtherFile?: boolean;
  change: string;
  result: string | null;
  run: number | null;
  hunks: string[];
  /** The `Version.program` at the time, where it is known. */
  program: string | null;
  /** Names the goal at the time. */
  goal?: string;
}

/** What was written straight into the task file since the event before. */
export interface FileProgress extends Stamp {
  kind: "notes";
  /** Keys of newly ticked boxes of the approved plan. */
  ticked: string[];
  /** How many failed attempts the file holds. */
  attemptsWritten: number;
  program: string | null;
  /** A person removed an attempt or brought one back, which is no new attempt. */
  isCorrection?: boolean;
}

export interface NamedBox {
  key: string;
  text: string;
  /** A key tells twins apart only by their order, which may change. */
  twin?: { place: string; details: string[] };
}

export type Untick = Stamp & { kind: "untick"; criteria: NamedBox[] };

export type Evidence =
  | Run
  | ExtraRun
  | Proof
  | RecordedAttempt
  | FileProgress
  | LoopEvent
  | OpinionEvent
  | (Stamp & { kind: "hand_back"; why: string; goal?: string })
  | Untick
  /** Something that was lost or cannot be read. It may have been a failing run. */
  | (Stamp & { kind: "gap" });

/** Files, each with the id of its content, or null if it was deleted. */
export type FileVersions = [file: string, id: string | null][];

/** The tests that differed from the base at approval. */
export interface TestsAtApproval {
  base: string | null;
  files: FileVersions;
}

export interface Approval extends Stamp {
  kind: "approve";
  /** What the person was shown. `approvedDefinition` gives what the approval means. */
  contract: Definition;
  /** The whole file. */
  source: string;
  head: string | null;
  branch?: string;
  fingerprint: string;
  program: string;
  /** The `Version.tests` at the time, where this approval covered them. */
  tests: string | null;
  /** Digests of the changed files, findings, hunks and lines that were there already. */
  preexisting: string[];
  /** Keys of the open boxes whose tick is progress. */
  plan: string[];
  /** How many failed attempts the file held, where that is known. */
  attemptsWritten: number | null;
  pinned: TestsAtApproval | null;
  /** What an earlier task had changed since the base, and so is not this task's change. */
  earlierWork: FileVersions;
  /** The ignore rules that the repository kept in `.git` at the time. Later ones hide no file. */
  excludes?: string[];
  /** Digests of the rules in its `.gitignore` files at the time. */
  ignoreRules?: string[];
  /** The files of the commits that were made since the task was written, and lie behind its base. */
  unreviewed?: string[];
  /** It came with a person's own edit. */
  isOwnEdit?: boolean;
}

export interface LineComment {
  /** From the repository's root. */
  file: string;
  line: number;
  /** The lines that it is about, and how often the file had them. */
  code: string;
  copies: number;
  text: string;
}

/** What a person noted of a criterion that they judged by eye. */
export interface Observation {
  criterion: number;
  note: string;
  /** Their names in the folder for pictures. */
  pictures: string[];
}

/** A person refused the code with this fingerprint. */
export interface SendBack extends Stamp {
  kind: "send_back";
  why: string;
  comments?: LineComment[];
  fingerprint: string;
  /** Without it, the fingerprint is of the files' content alone. */
  coversModes?: boolean;
}

/** A person reworded a failed attempt, or removed it. */
export interface AttemptCorrection extends Stamp {
  kind: "correct_attempt";
  change: string;
  run: number | null;
  /** Null removes it. */
  to: string | null;
  /** It was among the attempts used. */
  wasCounted: boolean;
}

/** What a person saw when they finished a task, beyond what its history tells. */
export interface Signed {
  fingerprint: string;
  tracked: boolean;
  repository: Pick<Repository, "branch" | "head" | "base"> | null;
  changes: ChangedFile[];
  accepted: Finding[];
  observations?: Observation[];
}

export interface EndOfTask extends Stamp {
  kind: "finish" | "cancel";
  /** The `workDigest` of the task. */
  contract: string;
  signed?: Signed;
  /** That format knew no worktrees and no tags. */
  isOfFormat1?: boolean;
  /** Proof was off then unless the file asked for it, so the task stays held to what was shown at its approval. */
  isBeforeKinds?: boolean;
}

export interface Acceptance extends Stamp {
  kind: "accept";
  finding: string;
  /** The ids of what a finding joined. */
  parts?: string[];
  /** The file, then the finding's words. */
  message: string;
  /** Formats 1 and 2 had a finding for each edit to a test, by an id that cannot be worked out again. */
  isOfOldRules?: boolean;
}

export type ChosenBase = Stamp & { kind: "base"; commit: string; head: string | null };

export type Decision =
  | Approval
  | (Stamp & { kind: "confirm"; criteria: NamedBox[]; fingerprint: string })
  | (Stamp & { kind: "unconfirm"; criteria: NamedBox[] })
  | Acceptance
  | (Stamp & { kind: "retry"; answer?: string })
  | ChosenBase
  | SendBack
  | AttemptCorrection
  /** Takes back the decisions with these values of `order`. */
  | (Stamp & { kind: "withdraw"; orders: number[]; what: "accept" | "send_back" | "correction" })
  | EndOfTask;

export type TaskEvent = Evidence | Decision;

/** An event before it is stored. */
export type Draft<Event> = Event extends unknown ? Omit<Event, keyof Stamp> & { at?: string } : never;

export const commandKey = (command: string): string => digest(command);

export const testKey = (name: string): string => digest(name, 8);

/** Tells the worktrees apart in which runs were made. */
export const worktreeOf = ({ elsewhere = "", worktree }: Run): string => elsewhere + worktree;

export const isRun = (event: TaskEvent): event is Run => event.kind === "run";
export const isExtraRun = (event: TaskEvent): event is ExtraRun => event.kind === "extra_run";
export const isProof = (event: TaskEvent): event is Proof => event.kind === "proof";
export const isApproval = (event: TaskEvent): event is Approval => event.kind === "approve";

export const isEnding = (event: TaskEvent): event is EndOfTask => event.kind === "finish" || event.kind === "cancel";

/** The decisions that start or end a task. The last of them says how it stands. */
export const startsOrEnds = (event: TaskEvent): event is Approval | EndOfTask => isApproval(event) || isEnding(event);

/** Merges two lists of events, keeping the order within each. */
export function inOrder<Event extends Stamp>(evidence: Event[], decisions: Event[]): Event[] {
  const merged: Event[] = [];
  let next = 0;
  for (const event of evidence) {
    for (let decision = decisions[next]; decision && decision.order <= event.order; decision = decisions[++next])
      merged.push(decision);
    merged.push(event);
  }
  return merged.concat(decisions.slice(next));
}
