import * as z from "zod/mini";
import type { Connection } from "../src/agents/connect/status";
import type { ExtraRun } from "../src/judge/events";
import type { Snapshot } from "../src/judge/snapshot";
import type { Moment } from "../src/present/timeline";

// The messages between the extension and the panel. The panel imports the types only.

export interface PanelState {
  /** The last state that could be read. */
  snapshot: Snapshot | null;
  /** Why the file cannot be read now. The snapshot is then read-only. */
  broken: { line: number; message: string } | null;
  /** The newest moments first. */
  timeline: Moment[];
  /** The command that is running, then those that wait. */
  running: string[];
  /** Set while the running command is an extra run. */
  extraRun: ExtraRun["purpose"] | null;
  unsaved: boolean;
  trusted: boolean;
  agents: Connection[];
}

export type ToPanel =
  | { type: "state"; state: PanelState }
  /** The tick with this id has been written or refused, and the state before this message shows which. */
  | { type: "settled"; id: number }
  | { type: "announce"; text: string };

const target = z.object({
  field: z.enum(["criteria", "steps"]),
  index: z.number(),
  text: z.string(),
  revision: z.string(),
});

const action = z.discriminatedUnion("name", [
  z.object({
    name: z.enum([
      "runAll",
      "runStale",
      "cancelRun",
      "prove",
      "pinTests",
      "approve",
      "reviewContract",
      "restore",
      "retry",
      "finish",
      "newTask",
      "addCriterion",
      "setGoal",
      "setStatus",
      "setNextStep",
      "recordAttempt",
      "resume",
      "moveBase",
      "connect",
      "manageTrust",
    ]),
    argument: z.optional(z.undefined()),
  }),
  z.object({ name: z.enum(["runCheck", "setCheck", "chooseTests", "makeGuard", "confirm"]), argument: target }),
  z.object({ name: z.literal("openFailure"), argument: z.object({ file: z.string(), line: z.number() }) }),
  z.object({ name: z.enum(["open", "openLog", "openPatch"]), argument: z.number() }),
  z.object({ name: z.enum(["runCommand", "accept", "openChange", "openFinding", "openLink"]), argument: z.string() }),
]);

export const fromPanel = z.discriminatedUnion("type", [
  z.object({ type: z.literal("ready") }),
  z.object({ type: z.literal("tick"), id: z.number(), target, checked: z.boolean() }),
  z.object({ type: z.literal("action"), action }),
]);

export type FromPanel = z.infer<typeof fromPanel>;

/** Each is the command `taskState.<name>`. */
export type Action = z.infer<typeof action>;
