import type { Finding } from "../findings/finding";
import type { Snapshot } from "../verdict/snapshot";
import type { Limits, Round, Stop, Usage } from "./events";

const MINUTE_MS = 60_000;
const MOST_IDLE_ROUNDS = 2;
const MOST_FAILURES = 3;
const LONGEST_BACKOFF_MS = 15 * MINUTE_MS;

export type Move =
  | { kind: "stop"; stopped: Stop }
  | { kind: "wait"; until: number }
  | { kind: "round"; number: number; timeoutMs: number; costLeft: number; findingsGiven: string[] };

export interface LoopSoFar {
  limits: Limits;
  rounds: Round[];
  /** The second opinions that it asked for, which cost something too. */
  opinions?: { usage: Usage }[];
  startedMs: number;
  nowMs: number;
}

/** A finding's id would not do: it changes each time that the agent weakens the same file in another way. */
const findingKeys = ({ kind, file, files = [file] }: Finding): string[] => files.map((each) => `${kind} ${each}`);

/** What was there at approval may be a person's own work, which no agent is asked to undo. A dispute has had its answer. */
export const findingsForAgent = ({ next, findings }: Pick<Snapshot, "next" | "findings">): Finding[] =>
  next.action === "review_findings"
    ? findings.filter(({ preexisting, kind }) => !preexisting && kind !== "disputed")
    : [];

export const hasChanged = ({ work }: Pick<Round, "work">): boolean =>
  work !== null && work.changedCount + work.ticked > 0;

const isRateLimited = ({ work }: Pick<Round, "work">): boolean => work?.outcome === "rate_limited";

/** A try that a rate limit turned away uses up time, and no round. */
export const isCounted = (round: Pick<Round, "work">): boolean => !isRateLimited(round) || hasChanged(round);

/** The last rounds in a row for which something holds. */
const trailing = (rounds: Round[], holds: (round: Round) => boolean): Round[] =>
  rounds.slice(rounds.findLastIndex((round) => !holds(round)) + 1);

/** When the agent may try again. The wait doubles with each refusal, so that even "retry in 0 s" cannot spin. */
export function retryTime(rounds: Round[]): number | undefined {
  const last = rounds.at(-1);
  if (!last?.work || !isRateLimited(last)) return undefined;
  const earlierRefusals = Math.max(0, trailing(rounds, (round) => !isCounted(round)).length - 1);
  const asked = last.work.retryAfterMs;
  const backoff = Math.min((asked === null ? MINUTE_MS : 1000) * 2 ** earlierRefusals, LONGEST_BACKOFF_MS);
  return Date.parse(last.at) + Math.max(asked ?? 0, backoff);
}

/** A round that made progress is no failure, even if its agent crashed or timed out. */
const hasFailed = ({ work, result }: Round): boolean =>
  (work?.outcome === "failed" || work?.outcome === "timed_out") && !result?.isProgress;

/** A budget cannot be kept once a round has worked for an unknown cost. */
export const hidesCost = ({ work }: Round): boolean =>
  (work?.outcome === "finished" || work?.outcome === "timed_out") && work.usage.costUsd === null;

function whyAgentIsStuck(rounds: Round[]): Stop | undefined {
  if (rounds.at(-1)?.work?.outcome === "not_started") return "agent_failed";
  const counted = rounds.filter(isCounted);
  if (trailing(counted, hasFailed).length >= MOST_FAILURES) return "agent_failed";
  const idle = trailing(counted, (round) => !hasChanged(round) && !round.result?.isProgress);
  return idle.filter(({ work }) => work?.outcome === "finished").length >= MOST_IDLE_ROUNDS ? "no_change" : undefined;
}

/** What is left of the budget. Nothing, once a cost is unknown. */
export function costLeft({ limits: { maxCost }, rounds, opinions = [] }: LoopSoFar): number {
  if (maxCost === undefined) return Infinity;
  const costs = [...rounds.map(({ work }) => work?.usage.costUsd), ...opinions.map(({ usage }) => usage.costUsd)];
  const isUnknown = rounds.some(hidesCost) || opinions.some(({ usage }) => usage.costUsd === null);
  return isUnknown ? 0 : costs.reduce((left: number, cost) => left - (cost ?? 0), maxCost);
}

function agentMove(soFar: LoopSoFar, findingsGiven: string[]): Move {
  const { limits, rounds, startedMs, nowMs } = soFar;
  const stuck = whyAgentIsStuck(rounds);
  if (stuck) return { kind: "stop", stopped: stuck };
  const used = rounds.filter(isCounted).length;
  if (used >= limits.rounds) return { kind: "stop", stopped: "rounds" };
  if (costLeft(soFar) <= 0) return { kind: "stop", stopped: "cost" };
  const deadline = startedMs + limits.minutes * MINUTE_MS;
  const start = Math.max(nowMs, retryTime(rounds) ?? 0);
  if (start >= deadline) return { kind: "stop", stopped: "time" };
  if (start > nowMs) return { kind: "wait", until: start };
  const timeoutMs = Math.min(limits.roundMinutes * MINUTE_MS, deadline - nowMs);
  return { kind: "round", number: used + 1, timeoutMs, costLeft: costLeft(soFar), findingsGiven };
}

/** What a loop does next. The verdict decides: nothing that the agent says is among the inputs that can end it well. */
export function nextMove(snapshot: Pick<Snapshot, "verdict" | "next" | "findings" | "ended">, soFar: LoopSoFar): Move {
  const { verdict, next, ended } = snapshot;
  if (ended) return { kind: "stop", stopped: "cancelled" };
  if (verdict === "done") return { kind: "stop", stopped: "done" };
  if (next.actor === "agent") return agentMove(soFar, []);

  const answered = soFar.rounds.filter(({ work }) => work?.outcome === "finished");
  const given = new Set(answered.flatMap(({ findingsGiven }) => findingsGiven));
  const open = [...new Set(findingsForAgent(snapshot).flatMap(findingKeys))];
  const move = open.some((key) => !given.has(key)) ? agentMove(soFar, open) : undefined;
  if (move && move.kind !== "stop") return move;
  return { kind: "stop", stopped: next.action === "allow_attempts" ? "attempts" : "needs_person" };
}
