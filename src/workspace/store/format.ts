import * as z from "zod/mini";

// The shapes of stored lines. To change one: raise the version, add a step to `upgrade.ts`, and keep a fixture of the old form.

export const FORMAT_VERSION = 2;

const text = z.string();
const texts = z.array(text);
const maybeText = z.nullable(text);
const maybeNumber = z.nullable(z.number());
const stamp = { at: text, order: z.number() };
const version = z.object({ program: text, tests: text });
const boxes = z.array(z.object({ key: text, text }));

export const evidenceLine = z.discriminatedUnion("kind", [
  z.object({
    ...stamp,
    kind: z.literal("run"),
    id: z.number(),
    began: z.number(),
    command: text,
    key: text,
    outcome: z.enum(["passed", "failed", "timed_out", "no_tests", "setup_failed"]),
    exitCode: maybeNumber,
    durationMs: z.number(),
    failing: maybeNumber,
    reason: maybeText,
    excerpt: text,
    hasPatch: z.boolean(),
    hunks: texts,
    fingerprint: text,
    version,
    versionAfter: version,
    worktree: text,
    changedDuring: texts,
    rewritten: texts,
    outputs: z.array(z.tuple([text, text])),
    generated: texts,
    failedTests: texts,
    passedTests: texts,
  }),
  z.object({
    ...stamp,
    kind: z.literal("attempt"),
    change: text,
    result: maybeText,
    run: maybeNumber,
    hunks: texts,
    program: maybeText,
  }),
  z.object({ ...stamp, kind: z.literal("notes"), ticked: texts, attemptsWritten: z.number(), program: maybeText }),
  z.object({ ...stamp, kind: z.literal("hand_back"), why: text }),
  z.object({ ...stamp, kind: z.literal("untick"), criteria: boxes }),
]);

const contract = z.object({
  goal: maybeText,
  constraints: texts,
  criteria: z.array(z.object({ text, check: maybeText })),
  verification: texts,
  allow: texts,
  forbid: texts,
  inputs: texts,
  stopWhen: texts,
  maxAttempts: maybeNumber,
});

export const decisionLine = z.discriminatedUnion("kind", [
  z.object({
    ...stamp,
    kind: z.literal("approve"),
    contract,
    source: text,
    head: maybeText,
    fingerprint: text,
    program: text,
    preexisting: texts,
    plan: texts,
    attemptsWritten: maybeNumber,
    pinned: z.nullable(z.object({ base: maybeText, files: z.array(z.tuple([text, maybeText])) })),
  }),
  z.object({ ...stamp, kind: z.literal("confirm"), criteria: boxes, fingerprint: text }),
  z.object({ ...stamp, kind: z.literal("unconfirm"), criteria: boxes }),
  z.object({ ...stamp, kind: z.literal("accept"), finding: text, message: text }),
  z.object({ ...stamp, kind: z.literal("retry") }),
  z.object({ ...stamp, kind: z.literal("base"), commit: text, head: maybeText }),
  z.object({ ...stamp, kind: z.enum(["finish", "cancel"]), contract: text }),
]);
