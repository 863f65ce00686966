import * as z from "zod/mini";
import type { Difference } from "../src/core/approval/definition";
import type { DefinitionSection } from "../src/core/approval/wording";
import type { ExtraRun, LineComment } from "../src/core/history/events";
import type { Moment } from "../src/core/history/timeline";
import type { PlanOffer } from "../src/core/project/plan-offer";
import { EDITABLE_FIELDS } from "../src/core/task/edit/change";
import { KINDS } from "../src/core/task/kinds";
import type { Snapshot } from "../src/core/verdict/snapshot";
import type { Connection } from "../src/hosts/connect/status";

// The messages between the extension and the panel. The panel imports the types only.

/** A task, or its changed tests, put before a person. */
export interface ApprovalScreen {
  name: "approval";
  /** Names what is shown. Only that can be approved. */
  id: string;
  button: string;
  /** What has changed since the last approval. */
  changes: string[];
  warnings: string[];
  sections: DefinitionSection[];
  /** Which files count as tests. */
  testFiles: string[];
  isOfTests: boolean;
}

export interface FormScreen {
  name: "form";
  folder: string;
  suggestions: string[];
  plans: PlanOffer[];
  /** What a plan that was chosen puts into the form. */
  filled?: NewTaskForm;
}

/** What the panel shows in place of the task. A review has the `workKey` that it was opened on. */
export type Screen = FormScreen | { name: "review"; workKey: string } | ApprovalScreen;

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
  /** Someone wrote the file while the editor had unsaved changes. These are their changes to the approved definition. */
  onDisk: Difference[] | null;
  /** The last thing that was done or undone, and the way back from it. */
  lastEdit: { label: string; direction: "undo" | "redo" } | null;
  screen: Screen | null;
  /** The comments on the diff that have not been sent yet. */
  comments: LineComment[];
  /** The titles of the tasks that it waits on. */
  waitsOn: string[];
  /** The recent plans, while no task is open. */
  plans: PlanOffer[];
  /** Approved task files that were deleted while this window was open. */
  deleted: string[];
  trusted: boolean;
  agents: Connection[];
  /** Set while the task on show is another worktree's. */
  worktree: { root: string; name: string } | null;
}

export interface Answer {
  error?: string;
  filled?: NewTaskForm;
  warnings?: string[];
  picture?: string;
}

export type ToPanel =
  | { type: "state"; state: PanelState; typed: TypedInPanel }
  /** The request with this id was carried out or refused, and the state before this message shows which. */
  | ({ type: "settled"; id: number } & Answer)
  | { type: "announce"; text: string };

const target = z.object({
  field: z.enum(["criteria", "steps"]),
  index: z.number(),
  text: z.string(),
  revision: z.object({ task: z.string(), boxes: z.string() }),
  hasTwin: z.optional(z.boolean()),
});

const action = z.discriminatedUnion("name", [
  z.object({
    name: z.enum([
      "runAll",
      "cancelRun",
      "prove",
      "pinTests",
      "approve",
      "restore",
      "retry",
      "adopt",
      "breakLock",
      "leaveWorktree",
      "openWorktree",
      "review",
      "setStatus",
      "restoreTests",
      "secondOpinion",
      "copyOpinionRequest",
      "forgetDeleted",
      "copyDescription",
      "compareWithDisk",
      "olderHistory",
      "leaveScreen",
      "disconnect",
      "resume",
      "addChecks",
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
  z.object({ name: z.literal("startFromPlan"), argument: z.optional(z.string()) }),
  z.object({
    name: z.enum(["openFailure", "openComment"]),
    argument: z.object({ file: z.string(), line: z.number() }),
  }),
  z.object({ name: z.enum(["open", "openLog", "openPatch", "openAgentLog", "bringBackEdit"]), argument: z.number() }),
  z.object({
    name: z.enum(["runCommand", "unaccept", "openChange", "openFinding", "openLink", "openPicture", "restoreDeleted"]),
    argument: z.string(),
  }),
]);

const values = z.object({ text: z.string(), detail: z.string() });

const seenItem = {
  field: z.enum(EDITABLE_FIELDS),
  index: z.number(),
  among: z.optional(z.array(z.extend(values, { traits: z.optional(z.string()) }))),
  was: z.nullable(values),
};

const newTask = {
  goal: z.string(),
  description: z.string(),
  kind: z.optional(z.enum(KINDS)),
  criteria: z.array(z.object({ text: z.string(), check: z.string(), guard: z.optional(z.boolean()) })),
  /** One on each line. */
  constraints: z.optional(z.string()),
  verification: z.optional(z.string()),
  /** What comes from a plan as it is. None of it needs approval. */
  plan: z.optional(
    z.object({
      title: z.string(),
      plan: z.optional(z.string()),
      steps: z.array(
        z.object({ text: z.string(), checked: z.boolean(), depth: z.number(), group: z.optional(z.string()) }),
      ),
    }),
  ),
};

export type NewTaskForm = NonNullable<TypedInPanel["newTask"]>;

const seen = { note: z.string(), pictures: z.array(z.string().check(z.regex(/^\w+\.\w+$/))) };

const observations = z.array(z.object({ ...seen, criterion: z.number() }));

const typed = z.object({
  drafts: z.optional(z.array(z.object({ ...seenItem, id: z.string(), owner: z.string(), to: values }))),
  newTask: z.optional(z.object(newTask)),
  /** Reasons for sending back, by task. */
  reasons: z.optional(z.record(z.string(), z.optional(z.string()))),
  /** What was noted in the review, by task and then by criterion. */
  seen: z.optional(z.record(z.string(), z.optional(z.record(z.string(), z.optional(z.object(seen)))))),
  /** Grows with each change. */
  version: z.optional(z.number()),
});

/** What is being typed in the panel. The extension keeps it, since the page is gone whenever the view is hidden. */
export type TypedInPanel = z.infer<typeof typed>;

/** These approve or sign, so they are no commands: any extension, and some agents, can call a command. */
const request = z.discriminatedUnion("name", [
  z.object({ name: z.literal("tick"), target, checked: z.boolean() }),
  z.object({
    name: z.literal("change"),
    change: z.object({
      ...seenItem,
      to: z.nullable(values),
      over: z.optional(z.nullable(values)),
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
  z.object({ name: z.literal("setKind"), kind: z.enum(KINDS) }),
  z.object({ name: z.literal("dismissAttempt"), change: z.string(), run: z.nullable(z.number()) }),
  z.object({ name: z.enum(["undo", "redo", "withdraw"]) }),
  z.object({ name: z.literal("sendBack"), why: z.string(), observations }),
  z.object({ name: z.literal("finish"), workKey: z.string(), claims: z.array(z.string()), observations }),
  z.object({ name: z.literal("keepPicture"), base64: z.string(), ending: z.enum(["png", "jpeg", "gif", "webp"]) }),
  z.object({ name: z.literal("approve"), id: z.string() }),
  z.object({ name: z.literal("readIssue"), text: z.string() }),
  z.object({ name: z.literal("warnOfForm"), ...newTask }),
  /** `warnings` are those that the form showed. */
  z.object({
    name: z.literal("create"),
    ...newTask,
    warnings: z.array(z.string()),
    needsChecks: z.optional(z.boolean()),
  }),
]);

export const fromPanel = z.discriminatedUnion("type", [
  z.object({ type: z.literal("ready") }),
  /** `task` names the task that was on show, which may not be the one in use by now. */
  z.object({ type: z.literal("request"), id: z.number(), task: z.string(), request }),
  z.object({ type: z.literal("action"), action }),
  z.object({ type: z.literal("typed"), typed }),
]);

export type FromPanel = z.infer<typeof fromPanel>;

export type Request = z.infer<typeof request>;

/** Each is the command `taskState.<name>`. */
export type Action = z.infer<typeof action>;
