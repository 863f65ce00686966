import type { Criterion, Problem, Task } from "../task/model";
import type { StatusCategory } from "../task/status";
import type { Contract } from "./contract";
import type { Run } from "./events";

export type State = "open" | "claimed" | "confirmed" | "verified" | "stale" | "failed" | "setup_failed";
export type Verdict = "in_progress" | "needs_review" | "hand_back" | "done";
export type FindingKind = "out_of_scope" | "dependency" | "weakened_test" | "shallow_repair" | "repeated_attempt";

export interface Result {
  state: State;
  /** The run that decides the state. */
  run: Run | null;
  /** For a stale result, the files that changed since. */
  changed: string[];
}

export interface JudgedCriterion extends Criterion, Result {
  number: number;
}

export interface JudgedCommand extends Result {
  command: string;
  line: number;
}

export interface JudgedAttempt {
  change: string;
  result: string | null;
  evidence: string | null;
  /** Null when only the evidence knows of it. */
  line: number | null;
  origin: "file" | "deleted" | "unwritten";
  run: number | null;
  hasPatch: boolean;
}

export interface Finding {
  id: string;
  kind: FindingKind;
  /** From the repository's root. */
  file: string;
  line: number;
  message: string;
  /** It was already there at the first approval, so it may be someone else's. */
  preexisting: boolean;
}

export interface ChangedFile {
  file: string;
  status: "added" | "modified" | "deleted";
  added: number;
  removed: number;
  preexisting: boolean;
}

export interface Repository {
  root: string;
  branch: string | null;
  head: string | null;
  /** The commit that changes are measured from; null before the first commit. */
  base: string | null;
  /** Lines as in `git status --short`. */
  status: string[];
}

export interface Moment {
  at: string;
  kind: string;
  summary: string;
  run: Pick<Run, "id" | "outcome"> | null;
}

/** Everything that a host shows of a task. Hosts add no rules of their own. */
export interface Snapshot {
  file: string;
  task: Task;
  revision: string;
  problems: Problem[];
  statusCategory: StatusCategory;
  criteria: JudgedCriterion[];
  verification: JudgedCommand[];
  failedAttempts: JudgedAttempt[];
  contract: "unapproved" | "approved" | "changed";
  /** The approved contract where there is one, else the file's. */
  effectiveContract: Contract;
  differences: string[];
  attempts: { used: number; max: number | null; exhausted: boolean };
  /** The agent gave up, and no person has answered yet. */
  handedBack: boolean;
  repository: Repository | null;
  changes: ChangedFile[];
  /** Open findings only. */
  findings: Finding[];
  verdict: Verdict;
  /** Why the verdict is not `done`, a sentence each. */
  reasons: string[];
  hasCommands: boolean;
  /** No command and never approved: shown as "5 of 7 ticked", with no verdict. */
  checklist: boolean;
  /** Only claims stand between the task and `done`, so finishing can confirm them. */
  finishable: boolean;
  ended: { how: "finish" | "cancel"; at: string } | null;
  /** The newest moments first. */
  timeline: Moment[];
  notices: string[];
}

/** The commands whose last result does not hold for the present code. */
export function staleAndFailed({ criteria, verification }: Snapshot): string[] {
  const results = [
    ...criteria.map(({ check, ...result }) => ({ command: check?.command, ...result })),
    ...verification,
  ];
  return [
    ...new Set(results.flatMap(({ command, run, state }) => (command && run && state !== "verified" ? command : []))),
  ];
}
