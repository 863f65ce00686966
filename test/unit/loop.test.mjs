import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { systemOf } from "../../src/core/common/io/system";
import { AGENT_OUTCOMES, STOPS } from "../../src/core/loop/events";
import { commandOfAgent, LOOP_AGENTS } from "../../src/core/loop/io/agents";
import { Transcript } from "../../src/core/loop/io/transcript";
import { isCounted, nextMove } from "../../src/core/loop/next-move";
import { rateLimitIn } from "../../src/core/loop/rate-limit";
import { maskerFor } from "../../src/core/secrets/mask";

const SEED = Number(process.env.SEED ?? 20261230);
const RUNS = Number(process.env.RUNS ?? 500);

const standing = (verdict, actor, action, findings = []) => ({
  verdict,
  next: { actor, action },
  findings,
  ended: null,
});
const FAILING = standing("in_progress", "agent", "fix");
const finding = fc.record({ kind: fc.constant("weakened_test"), file: fc.string(), preexisting: fc.boolean() });
const snapshots = fc.oneof(
  { weight: 20, arbitrary: fc.constant(FAILING) },
  { weight: 6, arbitrary: fc.array(finding).map((all) => standing("needs_review", "person", "review_findings", all)) },
  { weight: 1, arbitrary: fc.constant(standing("done", "person", "finish")) },
  { weight: 1, arbitrary: fc.constant(standing("hand_back", "person", "allow_attempts")) },
);
const turn = fc.record({
  outcome: fc.constantFrom(...AGENT_OUTCOMES, "rate_limited", "finished"),
  changedCount: fc.nat(1),
  retryAfterMs: fc.constantFrom(null, 0, 5000, 1e7),
  // The share of its time-out that it takes, which may be none.
  share: fc.constantFrom(0, 0.01, 1),
  isProgress: fc.boolean(),
  after: snapshots,
});
const limits = fc.record({
  rounds: fc.integer({ min: 1, max: 30 }),
  minutes: fc.integer({ min: 1, max: 600 }),
  roundMinutes: fc.integer({ min: 1, max: 90 }),
  maxCost: fc.constantFrom(undefined, undefined, 5),
});

/** Plays the turns round and round, on a clock that only the agent and the waits move. */
function play(limits, turns) {
  const soFar = { limits, rounds: [], startedMs: 0, nowMs: 0 };
  let snapshot = FAILING;
  for (let moves = 0; moves < 5000; moves++) {
    const move = nextMove(snapshot, soFar);
    if (move.kind === "stop") return { ...soFar, stopped: move.stopped, snapshot };
    if (move.kind === "wait") soFar.nowMs = move.until;
    else {
      const { after, share, isProgress, ...work } = turns[soFar.rounds.length % turns.length];
      expect(move.timeoutMs).toBeLessThanOrEqual(limits.roundMinutes * 60_000);
      soFar.nowMs += Math.floor(move.timeoutMs * share);
      const at = new Date(soFar.nowMs).toISOString();
      soFar.rounds.push({ ...move, at, work: { ...work, ticked: 0, usage: { costUsd: 1 } }, result: { isProgress } });
      snapshot = after;
    }
  }
  return soFar;
}

test("every loop ends within its limits, and is done only if the verdict is", () => {
  const endings = new Set();
  fc.assert(
    fc.property(limits, fc.array(turn, { minLength: 1, maxLength: 4 }), (limits, turns) => {
      const { stopped, rounds, nowMs, snapshot } = play(limits, turns);
      endings.add(stopped);
      expect(STOPS).toContain(stopped);
      expect(rounds.filter(isCounted).length).toBeLessThanOrEqual(limits.rounds);
      expect(rounds.length).toBeLessThanOrEqual(limits.maxCost ?? Infinity);
      expect(nowMs).toBeLessThanOrEqual(limits.minutes * 60_000);
      expect(stopped === "done").toBe(snapshot.verdict === "done");
    }),
    { seed: SEED, numRuns: RUNS },
  );
  expect([...endings].sort()).toEqual(STOPS.filter((stop) => stop !== "cancelled").sort());
});

test("a rate limit that names no wait is tried again after 1, 2, 4, 8 and then every 15 minutes", () => {
  const refused = { outcome: "rate_limited", changedCount: 0, retryAfterMs: null, share: 0, after: FAILING };
  const { rounds, stopped } = play({ rounds: 1, minutes: 60, roundMinutes: 30 }, [refused]);
  expect([stopped, rounds.map(({ at }) => Date.parse(at) / 60_000)]).toEqual(["time", [0, 1, 3, 7, 15, 30, 45]]);
});

test.each([
  ['API Error: 429 {"type":"rate_limit_error"}', null],
  ["You've hit your limit · resets 5pm (Europe/Vilnius)", 150 * 60_000],
  ["You've hit your limit · resets 12:15am (UTC)", (11 * 60 + 45) * 60_000],
  ["You've hit your weekly limit · resets Jan 2, 1pm (UTC)", (48 * 60 + 30) * 60_000],
  ["You've hit your limit · resets 5pm (Mars/Olympus)", null],
  ["Claude usage limit reached.", null],
  ["exceeded retry limit, last status: 429 Too Many Requests", null],
  ["Rate limit reached for the model. Please try again in 1.5s.", 1500],
  ["RESOURCE_EXHAUSTED: Please retry in 2 minutes", 120_000],
  ["You have exhausted your daily quota on this model.", null],
  ["litellm.RateLimitError: try again in 250ms", 250],
  ["HTTP 429, Retry-After: 30", 30_000],
])("%s is a rate limit", (text, retryAfterMs) => {
  expect(rateLimitIn({ errors: [text], output: [] }, Date.parse("2026-12-31T12:30Z"))).toEqual({ retryAfterMs });
});

test.each([
  "I added the rate limiter, and all is done.",
  "The rate limit is now configurable.",
  "TypeError at src/app.js:429",
  "Invalid API key",
  "I could not make the client back off when it is rate limited.",
  "Error: the rate limit exceeded test still fails",
  "FAIL: expected 200, got 429 Too Many Requests",
  "Error 429: insufficient_quota",
])("%s is none", (text) => {
  expect(rateLimitIn({ errors: [text], output: [] })).toBeUndefined();
});

test("what an agent prints of its work is a rate limit only if a line is that error", () => {
  const printed = (line) => rateLimitIn({ errors: [], output: [line] });
  expect(printed("The client now stops after 429 Too Many Requests, but gives up too soon.")).toBeUndefined();
  expect(printed("litellm.RateLimitError: slow down")).toBeDefined();
});

test("no agent is started with its permission checks off", () => {
  const commands = Object.keys(LOOP_AGENTS).map((agent) => commandOfAgent(agent, ["npm test"]).command);
  expect(commands).toHaveLength(6);
  expect(commands.filter((command) => /danger|bypass|yolo|allow-all|--force|full-access/i.test(command))).toEqual([]);
});

test.each([
  ["claude", (command) => `Bash(${command}:*)`],
  ["gemini", (command) => `run_shell_command(${command})`],
])("%s may run each command of the approved checks, and read git", (agent, rule) => {
  const { command, mayRun } = commandOfAgent(agent, ["cd app && npm run lint && npm test", "node -e 'a(),Bash(rm)'"]);
  for (const allowed of ["npm run lint", "npm test", "git diff"]) expect(command).toContain(rule(allowed));
  for (const other of ["cd app", "node", "Bash(rm)", "git push"]) expect(command).not.toContain(other);
  expect(mayRun).toContain("`npm run lint`, `npm test`");
});

test("on Windows, Claude may run the same in PowerShell, and no rule breaks out of its quotes", () => {
  const checks = ["npm test", `grep -q '"a" & b' out.txt`, "findstr %NAME% out.txt"];
  const { command } = commandOfAgent("claude", checks, [], systemOf("win32"));
  for (const allowed of ["npm test", "taskstate run", "git diff"])
    for (const shell of ["Bash", "PowerShell"]) expect(command).toContain(`${shell}(${allowed}:*)`);
  expect(command).toMatch(/ "--allowedTools=[^"%]*"$/);
  expect(commandOfAgent("claude", checks, [], systemOf("linux")).command).not.toContain("PowerShell");
});

test("an idle Codex is put down to its sandbox only on Windows", () => {
  const advice = (platform) => commandOfAgent("codex", [], [], systemOf(platform)).ifIdle;
  expect([advice("win32"), advice("linux")]).toEqual([expect.stringContaining("sandbox"), undefined]);
});

test("Copilot is not given the whole program of a check", () => {
  const { command, mayRun } = commandOfAgent("copilot", ["node check.js"]);
  expect([command.includes("shell(git diff)"), `${command} ${mayRun}`.includes("node")]).toEqual([true, false]);
});

describe("an agent's JSON lines", () => {
  function transcriptOf(events, env = {}) {
    let shown = "";
    const transcript = new Transcript(maskerFor(env), (text) => (shown += text));
    // A chunk may end anywhere, even within a character.
    for (const byte of Buffer.from(events.map((event) => JSON.stringify(event)).join("\r\n")))
      transcript.add(Buffer.of(byte), "stdout");
    transcript.end();
    return Object.assign(transcript, { shown });
  }

  const WORDS = "Fertig, alles grün.";
  const reply = (...content) => ({ type: "assistant", message: { content } });
  test.each([
    [
      "Claude Code",
      { costUsd: 0.5, tokens: 30 },
      [
        { type: "system", subtype: "init", session_id: "1" },
        reply({ type: "tool_use", name: "Edit", input: { file_path: "lamp.txt" } }),
        reply({ type: "text", text: WORDS }),
        { type: "result", result: WORDS, total_cost_usd: 0.5, usage: { input_tokens: 20, output_tokens: 10 } },
      ],
    ],
    [
      "Codex",
      { tokens: 30 },
      [
        { type: "thread.started" },
        { type: "item.completed", item: { type: "file_change", changes: [{ path: "lamp.txt", kind: "update" }] } },
        { type: "item.completed", item: { type: "agent_message", text: WORDS } },
        { type: "turn.completed", usage: { input_tokens: 20, cached_input_tokens: 5, output_tokens: 10 } },
      ],
    ],
    [
      "Gemini CLI",
      { tokens: 30 },
      [
        { type: "message", role: "user", content: "The prompt" },
        { type: "tool_use", tool_name: "replace", parameters: { file_path: "lamp.txt" } },
        ...WORDS.split(/(?=,)/).map((content) => ({ type: "message", role: "assistant", content, delta: true })),
        { type: "result", status: "success", stats: { total_tokens: 30 } },
      ],
    ],
    [
      "Copilot CLI",
      { premiumRequests: 1 },
      [
        { type: "tool.execution_start", data: { toolName: "edit", arguments: { path: "lamp.txt" } } },
        { type: "assistant.message", data: { content: WORDS } },
        { type: "result", usage: { premiumRequests: 1 } },
      ],
    ],
    [
      "Cursor",
      {},
      [
        { type: "tool_call", subtype: "started", tool_call: { editToolCall: { args: { path: "lamp.txt" } } } },
        { type: "tool_call", subtype: "completed", tool_call: { editToolCall: { args: { path: "lamp.txt" } } } },
        reply({ type: "text", text: WORDS }),
        { type: "result", is_error: false, result: WORDS },
      ],
    ],
    [
      "opencode",
      { costUsd: 0.5, tokens: 30 },
      [
        { type: "tool_use", part: { tool: "edit", state: { input: { filePath: "lamp.txt" } } } },
        { type: "step_finish", part: { cost: 0.25, tokens: { input: 10, output: 5 } } },
        { type: "text", part: { text: WORDS } },
        { type: "step_finish", part: { cost: 0.25, tokens: { input: 10, output: 5 } } },
      ],
    ],
  ])("of %s become its calls, its words and its cost", (_, usage, events) => {
    const transcript = transcriptOf(events);
    expect(transcript.shown).toMatch(new RegExp(`^> \\w+ lamp.txt\n${WORDS}\n$`));
    expect([transcript.lastWords(false), transcript.error]).toEqual([WORDS, undefined]);
    expect(transcript.usage).toEqual({ costUsd: null, tokens: null, premiumRequests: null, ...usage });
  });

  test.each([
    { type: "result", is_error: true, result: "No key" },
    { type: "turn.failed", error: { message: "No key" } },
    { type: "result", status: "error", error: { message: "No key" } },
    { type: "session.error", data: { message: "No key" } },
    { type: "error", sessionID: "1", error: { name: "AuthError", data: { message: "No key" } } },
  ])("tell that it gave up: %j", (event) => {
    expect(transcriptOf([event])).toMatchObject({ error: "No key", shown: "No key\n" });
  });

  test("do not hold a request that it retried against it", () => {
    const events = [{ type: "error", message: "429 Too Many Requests" }, reply({ type: "text", text: WORDS })];
    expect(rateLimitIn(transcriptOf(events).ending(true))).toBeUndefined();
  });

  test("keep a secret masked that comes in pieces", () => {
    const pieces = ["It is s3cr3t-", "Value-99"].map((content) => ({ type: "message", role: "assistant", content }));
    expect(transcriptOf(pieces, { API_TOKEN: "s3cr3t-Value-99" }).shown).toBe("It is [masked]\n");
  });

  test("of any shape are read without an error", () => {
    const types = fc.constantFrom("assistant", "result", "item.completed", "tool_call", "tool_use", "error", "text");
    const key = fc.constantFrom("message", "item", "part", "usage", "error", "content", "type", "total_cost_usd");
    fc.assert(
      fc.property(types, fc.object({ key }), (type, fields) => {
        const { usage } = transcriptOf([{ ...fields, type }]);
        expect(Object.values(usage).filter((value) => value !== null && !Number.isFinite(value))).toEqual([]);
      }),
      { seed: SEED, numRuns: 100 },
    );
  });
});
