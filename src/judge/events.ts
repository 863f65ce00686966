import * as z from "zod/mini";
import { digest } from "../task/digest";

/** The version on every stored line. A change to these shapes needs a migration and a fixture of the old form. */
export const FORMAT_VERSION = 1;

const stamp = { v: z.literal(FORMAT_VERSION), at: z.string() };
const text = z.string();
const texts = z.array(text);

const runSchema = z.object({
  ...stamp,
  kind: z.literal("run"),
  id: z.number(),
  /** Secrets are masked in `command`, so `key` is what identifies it. */
  command: text,
  key: text,
  outcome: z.enum(["passed", "failed", "timed_out", "no_tests", "setup_failed"]),
  exitCode: z.nullable(z.number()),
  durationMs: z.number(),
  /** The code as the run began. */
  fingerprint: text,
  changedDuring: texts,
  /** How many tests failed, where the output says so. */
  failing: z.nullable(z.number()),
  reason: z.nullable(text),
  excerpt: text,
  hasPatch: z.boolean(),
  /** Digests of the changes since the base, by which a repeat is recognised. */
  hunks: texts,
});

export const evidenceSchema = z.discriminatedUnion("kind", [
  runSchema,
  z.object({
    ...stamp,
    kind: z.literal("attempt"),
    change: text,
    result: z.nullable(text),
    run: z.nullable(z.number()),
    hunks: texts,
  }),
  z.object({ ...stamp, kind: z.literal("hand_back"), why: text }),
]);

const contractSchema = z.object({
  goal: z.nullable(text),
  constraints: texts,
  criteria: z.array(z.object({ text, check: z.nullable(text) })),
  verification: texts,
  allow: texts,
  forbid: texts,
  inputs: texts,
  stopWhen: texts,
  maxAttempts: z.nullable(z.number()),
});

export const decisionSchema = z.discriminatedUnion("kind", [
  z.object({
    ...stamp,
    kind: z.literal("approve"),
    contract: contractSchema,
    /** The whole file, from which a deleted one is restored. */
    source: text,
    head: z.nullable(text),
    fingerprint: text,
    /** Digests of the changed files, findings and hunks that were there already. */
    preexisting: texts,
  }),
  z.object({ ...stamp, kind: z.literal("confirm"), criteria: texts, fingerprint: text }),
  z.object({ ...stamp, kind: z.literal("unconfirm"), criteria: texts }),
  z.object({ ...stamp, kind: z.literal("accept"), finding: text, message: text }),
  z.object({ ...stamp, kind: z.literal("retry") }),
  z.object({ ...stamp, kind: z.literal("base"), commit: text, head: z.nullable(text) }),
  z.object({ ...stamp, kind: z.enum(["finish", "cancel"]), contract: text }),
]);

export type Evidence = z.infer<typeof evidenceSchema>;
export type Decision = z.infer<typeof decisionSchema>;
export type Run = z.infer<typeof runSchema>;
export type Approval = Extract<Decision, { kind: "approve" }>;
export type TaskEvent = Evidence | Decision;

/** An event before it is stored. */
export type Draft<Event> = Event extends unknown ? Omit<Event, "v" | "at"> & { at?: string } : never;

export const commandKey = (command: string): string => digest(command);

export const isRun = (event: TaskEvent): event is Run => event.kind === "run";
export const isApproval = (event: TaskEvent): event is Approval => event.kind === "approve";

/** The decisions that start or end a task. The last of them says how it stands. */
export const startsOrEnds = ({ kind }: Decision): boolean =>
  kind === "approve" || kind === "finish" || kind === "cancel";

/** Merges the two records by time, keeping the order within each. */
export function inOrder(evidence: Evidence[], decisions: Decision[]): TaskEvent[] {
  const merged: TaskEvent[] = [];
  let next = 0;
  for (const event of evidence) {
    for (let decision = decisions[next]; decision && decision.at <= event.at; decision = decisions[++next])
      merged.push(decision);
    merged.push(event);
  }
  return merged.concat(decisions.slice(next));
}
