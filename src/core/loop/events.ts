import type { Stamp, Verdict } from "../history/stamp";

// What a loop records. What an agent did or said never bears on a verdict.

export const STOPS = [
  "done",
  "needs_person",
  "attempts",
  "rounds",
  "time",
  "cost",
  "no_change",
  "agent_failed",
  "cancelled",
] as const;

export type Stop = (typeof STOPS)[number];

export const AGENT_OUTCOMES = ["finished", "failed", "timed_out", "rate_limited", "not_started", "stopped"] as const;

export interface Limits {
  rounds: number;
  minutes: number;
  roundMinutes: number;
  /** In US dollars, for an agent that reports its cost. */
  maxCost?: number;
}

export const DEFAULT_LIMITS: Limits = { rounds: 10, minutes: 120, roundMinutes: 30 };

export const LONGEST_MINUTES = 7 * 24 * 60;

/** Each is null unless the agent reports it. */
export interface Usage {
  costUsd: number | null;
  tokens: number | null;
  premiumRequests: number | null;
}

/** The agent's part of a round. */
export interface AgentWork {
  outcome: (typeof AGENT_OUTCOMES)[number];
  exitCode: number | null;
  durationMs: number;
  /** Its last message, or its error. */
  lastWords: string | null;
  /** How long a rate limit asked it to wait. */
  retryAfterMs: number | null;
  usage: Usage;
  /** The number of the log of its output. */
  log: number | null;
  /** The first few of `changedCount` files. */
  changed: string[];
  changedCount: number;
  /** How many boxes it ticked that have no check. */
  ticked: number;
  /** It rewrote the task, which was put back. Its version is in `copy`, from the task's folder. */
  restored: { copy: string | null } | null;
}

/** How the task stood after the round's checks. */
export interface RoundResult {
  verdict: Verdict;
  /** Such as "1 of 2 met". */
  progress: string;
  /** More passes than before the round, or fewer tests fail. */
  isProgress: boolean;
  findings: number;
  failure: { text: string; run: number; hasPatch: boolean } | null;
}

/** A round is recorded as it begins, when its agent ends, and with its result, so that a crash loses none of it. */
export interface Round extends Stamp {
  kind: "round";
  /** The try after a rate limit has the same number. */
  number: number;
  /** The findings that the agent was asked to fix, by `findingKeys`. */
  findingsGiven: string[];
  work: AgentWork | null;
  result: RoundResult | null;
}

export interface LoopStart extends Stamp {
  kind: "loop";
  /** Empty for the task's own checkout. */
  worktree: string;
  agent: string;
  command: string;
  limits: Limits;
}

export interface LoopEnd extends Stamp {
  kind: "loop_end";
  stopped: Stop;
  /** What happened, where `stopped` does not say it all. */
  cause: string | null;
}

export type LoopEvent = LoopStart | Round | LoopEnd;
