import { expect, test } from "vitest";
import { nextMove } from "../../src/core/loop/next-move";

const FAILING = { verdict: "in_progress", next: { actor: "agent", action: "fix" }, findings: [], ended: null };
const LIMITS = { rounds: 10, minutes: 60, roundMinutes: 30 };

const round = (work, more) => ({
  at: new Date(0).toISOString(),
  findingsGiven: [],
  work: { outcome: "finished", changedCount: 0, ticked: 0, retryAfterMs: null, usage: { costUsd: null }, ...work },
  result: { isProgress: false },
  ...more,
});
const after = (rounds, snapshot = FAILING) => nextMove(snapshot, { limits: LIMITS, rounds, startedMs: 0, nowMs: 0 });

test("an agent that crashes gets three rounds, and more if it gets further each time", () => {
  const crash = round({ outcome: "failed" });
  expect(after([crash, crash])).toMatchObject({ kind: "round", number: 3 });
  expect(after([crash, crash, crash])).toEqual({ kind: "stop", stopped: "agent_failed" });
  expect(after(Array(3).fill({ ...crash, result: { isProgress: true } }))).toMatchObject({ kind: "round", number: 4 });
});

test("a wait that a rate limit names doubles with each refusal", () => {
  const refused = round({ outcome: "rate_limited", retryAfterMs: 1000 });
  expect([after([refused]), after([refused, refused])]).toEqual([
    { kind: "wait", until: 1000 },
    { kind: "wait", until: 2000 },
  ]);
});

test("a budget ends the loop once it is spent, or once a round hides its cost", () => {
  const within = (...costs) => {
    const rounds = costs.map((costUsd) => round({ changedCount: 1, usage: { costUsd } }));
    const move = nextMove(FAILING, { limits: { ...LIMITS, maxCost: 2 }, rounds, startedMs: 0, nowMs: 0 });
    return move.stopped ?? move.costLeft;
  };
  expect([within(), within(0.5, 1), within(1.5, 0.5), within(0.5, null)]).toEqual([2, 0.5, "cost", "cost"]);
});
