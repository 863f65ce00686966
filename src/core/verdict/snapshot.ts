import type { JudgedAttempt } from "../attempts/list";
import type { ChangedFile, Repository, TaskCommit } from "../code/repository";
import type { Finding } from "../findings/finding";
import type { Answer, SentBack } from "../history/decisions";
import type { Baseline, Observation } from "../history/events";
import type { Verdict } from "../history/stamp";
import type { ApprovalStatus } from "../history/task-history";
import type { Loop } from "../loop/history";
import type { JudgedOpinion } from "../opinion/opinions";
import type { ProofResult } from "../proof/proof";
import type { StepLeft } from "../review/steps-left";
import type { Revision } from "../task/edit/change";
import type { Criterion, Problem, Task } from "../task/model";
import type { StatusCategory } from "../task/status";
import type { Result } from "./states";

export interface ProvenResult extends Result {
  /** Null unless it is verified, and the extra runs were made on the present code. */
  proof: ProofResult | null;
  /** It is verified or confirmed, and where proof is required, that has left nothing open. */
  isProven: boolean;
}

export interface JudgedCriterion extends Criterion, ProvenResult {
  number: number;
  /** Those of its details that nobody approved. */
  laterDetails: string[];
}

export interface JudgedCommand extends ProvenResult {
  command: string;
  line: number;
}

/** A code that ends in `_before` is about a run on other code. */
export type ResultCode = "failed" | "failed_before" | "setup_failed_before" | "stale" | "not_run";

const MISSING_WORK = ["no_change", "only_settings", "no_new_test", "shared_changes"] as const;
export type MissingWork = (typeof MISSING_WORK)[number];

/** Why the verdict is not `done`. */
export type Reason =
  | { code: "contract_changed" | "no_criteria" | "short_history" | "unapproved" | "no_proof" | "flaky" | "sent_back" }
  | { code: "disputed" }
  | { code: "lost_decision" | MissingWork }
  | { code: "base_differs"; ref: string }
  | { code: "other_branch"; branch: string }
  | { code: "attempts_used"; used: number; max: number }
  | { code: "setup_failed"; command: string; cause: string | null }
  | { code: "handed_back"; why: string }
  | { code: "conflicts"; files: string[] }
  // A stale result has `changed`: the files that have changed since it passed.
  | { code: ResultCode | "open" | "claimed" | "needs_test"; criteria: number[]; changed?: string[] }
  | { code: ResultCode; command: string; changed?: string[] }
  | { code: "findings"; count: number };

export type Next =
  | {
      actor: "agent";
      action:
        | "run_checks"
        | "fix"
        | "meet_criterion"
        | "resolve_conflicts"
        | "write_failing_test"
        | "answer_send_back"
        | "answer_dispute";
    }
  | {
      actor: "person";
      action:
        | "add_criteria"
        | "approve"
        | "review_contract"
        | "switch_branch"
        | "fix_setup"
        | "allow_attempts"
        | "answer_hand_back"
        | "fetch_history"
        | "review_findings"
        | "confirm"
        | "finish";
    }
  | { actor: "nobody"; action: "none" };

export interface Holder {
  name: string;
  /** The root of the checkout in which it was taken. */
  worktree: string;
  since: string;
  /** When the lease runs out, if nothing happens before. */
  until: string;
}

/** What follows from a task, its history and its code. */
export interface Judgement extends ApprovalStatus {
  file: string;
  task: Task;
  awaitsApproval: boolean;
  revision: Revision;
  problems: Problem[];
  statusCategory: StatusCategory;
  criteria: JudgedCriterion[];
  /** With each check of which the criteria pick only some tests, since it has to pass as a whole. */
  verification: JudgedCommand[];
  /** Test files that differ from the approved ones, where proof is required. */
  unapprovedTests: string[];
  /** Approved files of nothing but tests that were edited or deleted since. */
  editedTestFiles: string[];
  /** Test files that a person approved again after they had changed. */
  reapprovedTests: string[];
  failedAttempts: JudgedAttempt[];
  attempts: { used: number; max: number | null; exhausted: boolean };
  /** Why the agent gave up, until a person answers. */
  handBack: string | null;
  /** The agent's earlier questions, with a person's answers. */
  answers: Answer[];
  /** The task is this branch's, and another is checked out. */
  awaitedBranch: string | null;
  repository: Repository | null;
  /** Those that hold its work, the newest first. */
  commits: TaskCommit[];
  stepsLeft: StepLeft[];
  /** For a finished task whose code has moved on, the files that differ, where they are known. */
  changedSinceFinish: string[] | null;
  changes: ChangedFile[];
  /** Another task shares this checkout, so some of the changes may be its work. */
  sharesChanges: boolean;
  /** Files that were committed between the writing of the task and its approval, and so lie behind the base. */
  unreviewed: string[];
  /** Open findings only. */
  findings: Finding[];
  /** Those that a person accepted, and that still apply. */
  accepted: Finding[];
  sentBack: SentBack | null;
  opinions: JudgedOpinion[];
  /** What the person who finished the task noted of the criteria that they judged by eye. */
  observations: Observation[];
  /** Changes with the definition and with any file, so that a person finishes only the work that they reviewed. */
  workKey: string;
  verdict: Verdict;
  reasons: Reason[];
  next: Next;
  hasCommands: boolean;
  /** Only claims and findings stand between the task and `done`. Finishing confirms and accepts them. */
  finishable: boolean;
  /** It is unapproved, and the file held an approved task that has not ended. */
  displacesTask: boolean;
  notices: string[];
}

/** The decisions that are open to a person now. */
export type Allowed = Record<
  "approve" | "approveTests" | "restore" | "retry" | "prove" | "review" | "confirmRest" | "loop" | "secondOpinion",
  boolean
>;

/** Everything that a host shows of a task. Hosts add no rules of their own. */
export interface Snapshot extends Judgement {
  /** The tool whose list the file is. Anything but a tick then has to be written through Task State. */
  listFormat: string | null;
  /** Where its checks run. Several worktrees may share one file. */
  folder: string;
  /** Who has taken the task. */
  holder: Holder | null;
  /** The last time that an agent was run until done. */
  loop: Loop | null;
  /** Its history was stored before the project was moved or copied, and waits for a person to adopt it. */
  isAdoptable: boolean;
  can: Allowed;
}

/** Why checks that only have to pass show nothing yet. */
export const missingWorkIn = ({ reasons }: Judgement): Reason | undefined =>
  reasons.find(({ code }) => MISSING_WORK.some((each) => each === code));

/** Tells a task from any other, in its own file or elsewhere. */
export const taskKeyOf = ({ file, folder, revision }: Snapshot): string => `${file}\n${folder}\n${revision.task}`;

/** The order for a review: the tests say what the rest is measured by. */
export const testsFirst = (changes: ChangedFile[]): ChangedFile[] =>
  changes.toSorted((a, b) => Number(b.isTest) - Number(a.isTest));

/** The files of open findings that hold nothing but tests, and that have an approved version to go back to. */
export function restorableTests({ findings, editedTestFiles }: Snapshot): string[] {
  const named = findings.flatMap(({ kind, file, files = [file] }) => (kind === "weakened_test" ? files : []));
  return editedTestFiles.filter((file) => named.includes(file));
}

/** Whether the extra runs are all that a run has left to do. */
export const awaitsProof = ({ reasons }: Snapshot): boolean =>
  reasons.some(({ code }) => code === "no_proof" || code === "flaky");

/** The commands that have no pass on the present code. */
export function staleAndFailed({ criteria, verification }: Snapshot): string[] {
  const results = [
    ...criteria.map(({ check, ...result }) => ({ command: check?.command, ...result })),
    ...verification,
  ];
  return [...new Set(results.flatMap(({ command, state }) => (command && state !== "verified" ? command : [])))];
}

export const isLooping = ({ loop }: Pick<Snapshot, "loop">): boolean => loop?.stopped === null;

/** Nothing at all has changed yet, not even a test. */
export const isBeforeAnyWork = (baseline: Baseline | null | undefined): boolean =>
  baseline?.why === "no_code_changed" && baseline.detail === null;

/** Proof is required, and the check has passed without the change too. */
export const provesNothing = ({ isProven, proof }: ProvenResult): boolean =>
  !isProven && proof?.baseline?.result === "passes";

/** The result of each criterion that has a check, and of each other command. */
export const resultsOfChecks = ({ criteria, verification }: Judgement): ProvenResult[] => [
  ...criteria.filter(({ check }) => check),
  ...verification,
];

export const passesBeforeAnyWork = ({ proof, isProven }: ProvenResult): boolean =>
  !isProven && isBeforeAnyWork(proof?.baseline);
