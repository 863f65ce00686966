import * as z from "zod/mini";
import type { Connection } from "../src/agents/connect/status";
import type { Difference } from "../src/judge/contract";
import type { ExtraRun } from "../src/judge/events";
import type { Snapshot } from "../src/judge/snapshot";
import type { Moment } from "../src/present/timeline";
import { EDITABLE_FIELDS, type EditableField } from "../src/task/change";
import type { taskFromIssue } from "../src/task/issue";

// The messages between the extension and the panel. The panel imports the types only.

export interface PanelState {
  /** The last state that could be read. */
  snapshot: Snapshot | null;
  /** Why the file cannot be read now. The snapshot is then read-only. */
  broken: { line: number; message: string } | null;
  /** The newest moments first. */
  timeline: Moment[];
  hasOlderMoments: boolean;
  /** The command that is running, then those that wait. */
  running: string[];
  /** Set while the running command is an extra run. */
  extraRun: ExtraRun["purpose"] | null;
  unsaved: boolean;
  /** Someone wrote the file while the editor had unsaved changes. These are their changes to the approved contract. */
  onDisk: Difference[] | null;
  /** What Undo would take back. */
  lastEdit: string | null;
  /** Set while the panel shows the form for a new task. */
  form: { folder: string; suggestions: string[] } | null;
  /** Set while the panel shows the review, with the `workKey` that it was opened on. */
  review: { workKey: string } | null;
  /** A command asks the panel to open an editor. Each request has a new `id`. */
  editorToOpen: { id: number; field: EditableField; index: number } | null;
  trusted: boolean;
  agents: Connection[];
  /** Set while the task on show is another worktree's. */
  worktree: { root: string; name: string } | null;
}

export interface Answer {
  error?: string;
  issue?: ReturnType<typeof taskFromIssue>;
}

export type ToPanel =
  | { type: "state"; state: PanelState }
  /** The request with this id was carried out or refused, and the state before this message shows which. */
  | ({ type: "settled"; id: number } & Answer)
  | { type: "announce"; text: string };

// These are built on first use, since the CLI shares their bundle.

const target = z.object({
  field: z.enum(["criteria", "steps"]),
  index: z.number(),
  text: z.string(),
  revision: z.string(),
});

const action = z.lazy(() =>
  z.discriminatedUnion("name", [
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
        "adopt",
        "breakLock",
        "leaveWorktree",
        "openWorktree",
        "review",
        "setStatus",
        "assignCheck",
        "copyDescription",
        "compareWithDisk",
        "olderHistory",
        "leaveScreen",
        "disconnect",
        "resume",
        "loop",
        "stopLoop",
        "showLoopOutput",
        "moveBase",
        "connect",
        "manageTrust",
      ]),
      argument: z.optional(z.undefined()),
    }),
    z.object({ name: z.enum(["runCheck", "chooseTests", "confirm", "resumeItem"]), argument: target }),
    z.object({ name: z.literal("newTask"), argument: z.literal("inPanel") }),
    z.object({ name: z.literal("openFailure"), argument: z.object({ file: z.string(), line: z.number() }) }),
    z.object({ name: z.enum(["open", "openLog", "openPatch", "openAgentLog"]), argument: z.number() }),
    z.object({
      name: z.enum(["runCommand", "accept", "unaccept", "openChange", "openFinding", "openLink"]),
      argument: z.string(),
    }),
  ]),
);

const values = z.nullable(z.object({ text: z.string(), detail: z.string() }));

/** These approve or sign, so they are no commands: any extension, and some agents, can call a command. */
const request = z.lazy(() =>
  z.discriminatedUnion("name", [
    z.object({ name: z.literal("tick"), target, checked: z.boolean() }),
    z.object({
      name: z.literal("change"),
      change: z.object({
        field: z.enum(EDITABLE_FIELDS),
        index: z.number(),
        was: values,
        to: values,
        over: z.optional(values),
        moveTo: z.optional(z.number()),
      }),
    }),
    z.object({
      name: z.literal("placeHeading"),
      title: z.string(),
      line: z.number(),
      field: z.enum(["goal", "criteria"]),
    }),
    z.object({ name: z.literal("makeGuard"), target }),
    z.object({ name: z.literal("dismissAttempt"), change: z.string(), run: z.nullable(z.number()) }),
    z.object({ name: z.enum(["undo", "withdraw"]) }),
    z.object({ name: z.literal("sendBack"), why: z.string() }),
    z.object({ name: z.literal("finish"), workKey: z.string(), claims: z.array(z.string()) }),
    z.object({ name: z.literal("readIssue"), text: z.string() }),
    z.object({
      name: z.literal("create"),
      goal: z.string(),
      description: z.string(),
      criteria: z.array(z.object({ text: z.string(), check: z.string() })),
      command: z.optional(z.string()),
    }),
  ]),
);

export const fromPanel = z.lazy(() =>
  z.discriminatedUnion("type", [
    z.object({ type: z.literal("ready") }),
    /** `task` names the task that was on show, which may not be the one in use by now. */
    z.object({ type: z.literal("request"), id: z.number(), task: z.string(), request }),
    z.object({ type: z.literal("action"), action }),
  ]),
);

export type FromPanel = z.infer<typeof fromPanel>;

export type Request = z.infer<typeof request>;

/** Each is the command `taskState.<name>`. */
export type Action = z.infer<typeof action>;
