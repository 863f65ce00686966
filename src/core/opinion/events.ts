import type { TestFailure } from "../check/results/test-failure";
import type { Stamp } from "../history/stamp";
import type { Usage } from "../loop/events";

// What a second opinion records. Only a test that Task State ran itself bears on a verdict.

/** A test that a second agent added, and that fails on the code. */
export interface Dispute {
  /** The `commandKey` of the check that runs it. */
  key: string;
  /** The run whose log shows the failure, and whose patch adds the test. */
  run: number;
  criterion: number | null;
  failures: TestFailure[];
  /** The lines that were added. */
  text: string;
  /** Each test file, with the id of the copy that is kept of it. */
  files: [file: string, id: string][];
  /** Digests of the lines that the task's notes had, so that a later one can be taken as the answer. */
  noted: string[];
}

export interface Opinion extends Stamp {
  kind: "opinion";
  agent: string;
  /** As in `Run`. */
  worktree: string;
  /** The code that it is about. */
  fingerprint: string;
  head: string | null;
  durationMs: number;
  usage: Usage;
  /** The number of the log of the agent's output. */
  log: number | null;
  dispute: Dispute | null;
  /** Why no opinion came of it. */
  mishap: string | null;
  /** What else the person should know, such as work of the agent's that was left out. */
  remark: string | null;
}

/** The disputed test of the opinion with this `order` has passed. */
export type Settlement = Stamp & { kind: "settlement"; opinion: number; worktree: string };

export type OpinionEvent = Opinion | Settlement;
