import * as z from "zod/mini";
import { FINDING_KINDS } from "../findings/finding";
import { AGENT_OUTCOMES, STOPS } from "../loop/events";
import { KINDS } from "../task/kinds";
import { DOUBTS, PURPOSES } from "./events";

// The shapes of stored lines. To change one: raise the version, add a step to `upgrade.ts`, and keep a fixture of the old form.

// Parts that most histories lack are built on first use, which shortens every start.

export const FORMAT_VERSION = 3;

const text = z.string();
const texts = z.array(text);
const maybeText = z.nullable(text);
const maybeNumber = z.nullable(z.number());
const stamp = { at: text, order: z.number() };
const version = z.object({ program: text, tests: text });
const boxes = z.lazy(() =>
  z.array(z.object({ key: text, text, twin: z.optional(z.object({ place: text, details: texts })) })),
);

const fileVersions = z.array(z.tuple([text, maybeText]));
const failures = z.lazy(() =>
  z.array(
    z.object({
      name: text,
      message: maybeText,
      file: maybeText,
      line: maybeNumber,
      isAssertion: z.optional(z.boolean()),
    }),
  ),
);

const commandResult = {
  id: z.number(),
  command: text,
  key: text,
  outcome: z.enum(["passed", "failed", "timed_out", "no_tests", "setup_failed"]),
  exitCode: maybeNumber,
  durationMs: z.number(),
  failing: maybeNumber,
  passing: z.number(),
  reason: maybeText,
  excerpt: text,
  failures,
  named: z.array(
    z.object({
      key: text,
      passed: z.number(),
      failed: z.number(),
      failures,
      skipped: maybeText,
      near: z.optional(texts),
    }),
  ),
  namesPasses: z.boolean(),
  broken: z.boolean(),
};

const doubt = z.enum(DOUBTS);
const ofBaseline = { tests: text, detail: maybeText, run: maybeNumber, evidence: z.nullable(texts) };
const baseline = z.lazy(() =>
  z.discriminatedUnion("result", [
    z.object({
      ...ofBaseline,
      result: z.literal("fails"),
      why: z.enum(["test_failed", "needs_new_code", "not_loaded", "exit_code"]),
    }),
    z.object({
      ...ofBaseline,
      result: z.literal("passes"),
      why: z.enum(["passed", "no_code_changed", "only_comments", "new_code_unneeded"]),
    }),
    z.object({ ...ofBaseline, result: z.literal("unknown"), why: doubt }),
  ]),
);
const approvedTests = z.lazy(() =>
  z.object({
    result: z.enum(["pass", "fail", "none", "unknown"]),
    doubt: z.nullable(doubt),
    detail: maybeText,
    run: maybeNumber,
    failures,
    edited: texts,
  }),
);

const usage = z.lazy(() => z.object({ costUsd: maybeNumber, tokens: maybeNumber, premiumRequests: maybeNumber }));
const agentWork = z.lazy(() =>
  z.object({
    outcome: z.enum(AGENT_OUTCOMES),
    exitCode: maybeNumber,
    durationMs: z.number(),
    lastWords: maybeText,
    retryAfterMs: maybeNumber,
    usage,
    log: maybeNumber,
    changed: texts,
    changedCount: z.number(),
    ticked: z.number(),
    restored: z.nullable(z.object({ copy: maybeText })),
  }),
);
const roundResult = z.lazy(() =>
  z.object({
    verdict: z.enum(["in_progress", "needs_review", "hand_back", "done"]),
    progress: text,
    isProgress: z.boolean(),
    findings: z.number(),
    failure: z.nullable(z.object({ text, run: z.number(), hasPatch: z.boolean() })),
  }),
);

export const evidenceLine = z.discriminatedUnion("kind", [
  z.object({
    ...stamp,
    ...commandResult,
    kind: z.literal("run"),
    began: z.number(),
    hasPatch: z.boolean(),
    hunks: texts,
    lines: z.optional(texts),
    errors: z.optional(texts),
    branch: z.optional(text),
    fingerprint: text,
    version,
    versionAfter: version,
    worktree: text,
    envFiles: z.optional(z.record(text, text)),
    changedDuring: texts,
    rewritten: texts,
    outputs: z.array(z.tuple([text, text])),
    generated: texts,
    failedBefore: failures,
    failedTests: texts,
    passedTests: texts,
  }),
  z.object({
    ...stamp,
    ...commandResult,
    kind: z.literal("extra_run"),
    purpose: z.enum(PURPOSES),
    content: text,
    withBuildOutputs: z.boolean(),
    passedTests: texts,
  }),
  z.object({
    ...stamp,
    kind: z.literal("proof"),
    key: text,
    fingerprint: text,
    basis: text,
    testsVersion: text,
    baselines: z.array(baseline),
    approvedTests,
    runsTests: z.boolean(),
    writtenNames: texts,
    droppedTests: failures,
    ignoredCode: texts,
  }),
  z.object({
    ...stamp,
    kind: z.literal("attempt"),
    change: text,
    result: maybeText,
    run: maybeNumber,
    hunks: texts,
    program: maybeText,
    goal: z.optional(text),
  }),
  z.object({
    ...stamp,
    kind: z.literal("notes"),
    ticked: texts,
    attemptsWritten: z.number(),
    program: maybeText,
    isCorrection: z.optional(z.boolean()),
  }),
  z.object({
    ...stamp,
    kind: z.literal("opinion"),
    worktree: text,
    agent: text,
    fingerprint: text,
    head: maybeText,
    durationMs: z.number(),
    usage,
    log: maybeNumber,
    dispute: z.nullable(
      z.object({
        key: text,
        run: z.number(),
        criterion: maybeNumber,
        failures,
        text,
        files: z.array(z.tuple([text, text])),
        noted: texts,
      }),
    ),
    mishap: maybeText,
    remark: maybeText,
  }),
  z.object({ ...stamp, kind: z.literal("settlement"), opinion: z.number(), worktree: text }),
  z.object({ ...stamp, kind: z.literal("hand_back"), why: text, goal: z.optional(text) }),
  z.object({ ...stamp, kind: z.literal("untick"), criteria: boxes }),
  z.object({
    ...stamp,
    kind: z.literal("loop"),
    worktree: text,
    agent: text,
    command: text,
    limits: z.object({
      rounds: z.number(),
      minutes: z.number(),
      roundMinutes: z.number(),
      maxCost: z.optional(z.number()),
    }),
  }),
  z.object({
    ...stamp,
    kind: z.literal("round"),
    number: z.number(),
    findingsGiven: texts,
    work: z.nullable(agentWork),
    result: z.nullable(roundResult),
  }),
  z.object({ ...stamp, kind: z.literal("loop_end"), stopped: z.enum(STOPS), cause: maybeText }),
]);

const definition = z.object({
  goal: maybeText,
  constraints: texts,
  criteria: z.array(
    z.object({ text, check: maybeText, tests: texts, guard: z.boolean(), details: texts, place: z.optional(text) }),
  ),
  verification: texts,
  allow: texts,
  forbid: texts,
  inputs: texts,
  testFiles: texts,
  junit: texts,
  stopWhen: texts,
  maxAttempts: maybeNumber,
  requiresProof: z.boolean(),
  kind: z.nullable(z.enum(KINDS)),
});

const signed = z.lazy(() =>
  z.object({
    fingerprint: text,
    tracked: z.boolean(),
    repository: z.nullable(z.object({ branch: maybeText, head: maybeText, base: maybeText })),
    changes: z.array(
      z.object({
        file: text,
        status: z.enum(["added", "modified", "deleted"]),
        added: z.number(),
        removed: z.number(),
        isTest: z.boolean(),
        preexisting: z.boolean(),
      }),
    ),
    observations: z.optional(z.array(z.object({ criterion: z.number(), note: text, pictures: texts }))),
    accepted: z.array(
      z.object({
        id: text,
        kind: z.enum(FINDING_KINDS),
        file: text,
        files: z.optional(texts),
        line: z.number(),
        message: text,
        run: maybeNumber,
        preexisting: z.boolean(),
      }),
    ),
  }),
);

export const decisionLine = z.discriminatedUnion("kind", [
  z.object({
    ...stamp,
    kind: z.literal("approve"),
    contract: definition,
    source: text,
    head: maybeText,
    branch: z.optional(text),
    fingerprint: text,
    program: text,
    tests: maybeText,
    preexisting: texts,
    plan: texts,
    attemptsWritten: maybeNumber,
    pinned: z.nullable(z.object({ base: maybeText, files: fileVersions })),
    earlierWork: fileVersions,
    excludes: z.optional(texts),
    ignoreRules: z.optional(texts),
    unreviewed: z.optional(texts),
    isOwnEdit: z.optional(z.boolean()),
  }),
  z.object({ ...stamp, kind: z.literal("confirm"), criteria: boxes, fingerprint: text }),
  z.object({ ...stamp, kind: z.literal("unconfirm"), criteria: boxes }),
  z.object({
    ...stamp,
    kind: z.literal("accept"),
    finding: text,
    parts: z.optional(texts),
    message: text,
    isOfOldRules: z.optional(z.boolean()),
  }),
  z.object({ ...stamp, kind: z.literal("retry"), answer: z.optional(text) }),
  z.object({ ...stamp, kind: z.literal("base"), commit: text, head: maybeText }),
  z.object({
    ...stamp,
    kind: z.literal("send_back"),
    why: text,
    comments: z.optional(z.array(z.object({ file: text, line: z.number(), code: text, copies: z.number(), text }))),
    fingerprint: text,
    coversModes: z.optional(z.boolean()),
  }),
  z.object({
    ...stamp,
    kind: z.literal("correct_attempt"),
    change: text,
    run: maybeNumber,
    to: maybeText,
    wasCounted: z.boolean(),
  }),
  z.object({
    ...stamp,
    kind: z.literal("withdraw"),
    orders: z.array(z.number()),
    what: z.enum(["accept", "send_back", "correction"]),
  }),
  z.object({
    ...stamp,
    kind: z.enum(["finish", "cancel"]),
    contract: text,
    signed: z.optional(signed),
    isOfFormat1: z.optional(z.boolean()),
    isBeforeKinds: z.optional(z.boolean()),
  }),
]);

/** What the finished tasks of a branch had changed, the last one first. Format 2 kept that one alone, with no time. */
export const finishedWork = z.lazy(() => {
  const work = {
    base: maybeText,
    files: fileVersions,
    order: z.optional(z.number()),
    task: z.optional(z.number()),
    claims: z.optional(z.object({ folder: text, commands: z.array(text), names: z.array(text) })),
    begun: z.optional(z.array(z.number())),
  };
  return z.object({ v: z.literal(1), ...work, earlier: z.optional(z.array(z.object(work))) });
});

/** The tests of a command's last run. */
export const testList = z.lazy(() =>
  z.object({
    v: z.literal(1),
    fingerprint: text,
    passing: z.number(),
    tests: z.array(z.object({ name: text, status: z.enum(["passed", "failed", "skipped"]) })),
  }),
);
