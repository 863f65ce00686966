/** A piece of a task, with the 1-based line it starts on. */
export interface Item {
  text: string;
  line: number;
}

export interface Constraint extends Item {
  /** The heading that negates the text, such as "Do not touch". */
  under: string | null;
}

export interface Box extends Item {
  /** Names the box wherever it moves in the file. Two boxes with the same words have different keys. */
  key: string;
  checked: boolean;
  /** What stands between the brackets; null for a plain bullet or a record item. */
  mark: string | null;
  optional: boolean;
  depth: number;
  /** What it asks for beyond its text: the plain items under it, or a story's own criteria. */
  details: string[];
  /** The heading that it stands under, such as a phase, where that is not the list's own. */
  group?: string;
  /** Its name in another tool's list, such as `US-003`, and the names of the boxes that have to be done before it. */
  id?: string;
  after?: string[];
  /** Its turn in such a list. The lowest comes first. */
  priority?: number;
  /** For a criterion with the same words as another: its id, or what it stands under. */
  place?: string;
}

/** How a criterion is proven. */
export interface Check {
  command: string;
  /** A check of several lines as it was typed, where `command` has to differ so that any line can fail it. */
  typed?: string;
  /** Parts of the names of the tests that decide it, with `*` as a wildcard. With none, the whole command does. */
  tests: string[];
  /** It should pass before the change as well as after. */
  guard: boolean;
}

export interface Criterion extends Box {
  check: Check | null;
  testType: string | null;
}

export interface FailedAttempt {
  change: string;
  result: string | null;
  evidence: string | null;
  line: number;
}

/** A section or key that the model does not know. */
export interface Extra extends Item {
  title: string;
  /** Its heading means nothing to us, so a person may say what it is. */
  isUnplaced?: boolean;
}

export const TEXT_FIELDS = [
  "id",
  "title",
  "description",
  "goal",
  "status",
  "nextStep",
  "priority",
  "assignee",
  "workUnit",
  "maxAttempts",
  "proof",
  "kind",
  "plan",
] as const;
export const GLOB_FIELDS = ["allow", "forbid", "inputs", "testFiles", "junit"] as const;
export const LIST_FIELDS = [
  "stopWhen",
  "blockers",
  "verification",
  "tags",
  "dependsOn",
  "completion",
  ...GLOB_FIELDS,
] as const;

export type TextField = (typeof TEXT_FIELDS)[number];
export type GlobField = (typeof GLOB_FIELDS)[number];
export type BoxField = "criteria" | "steps";
export type ListField = (typeof LIST_FIELDS)[number] | BoxField | "constraints" | "failedAttempts";
export type Field = TextField | ListField;

export interface Task extends Record<TextField, Item | null>, Record<(typeof LIST_FIELDS)[number], Item[]> {
  /** Another tool's list may hold several tasks, each under a tag. These are the others in the file. */
  otherTags?: string[];
  constraints: Constraint[];
  criteria: Criterion[];
  steps: Box[];
  failedAttempts: FailedAttempt[];
  /** Commands mentioned inside sentences. They are offered, never run. */
  suggestions: Item[];
  extras: Extra[];
}

/** Replaces the text between two offsets of the file. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

export interface Problem {
  line: number;
  message: string;
  /** An error means the file did not parse, so nothing may be written to it. */
  severity: "error" | "warning" | "info";
  /** Set where a task would seem better checked than it is. The message then stands alone, and names the command. */
  code?: "cannot_fail" | "not_run" | "not_understood";
  /** The command that a code is about, where one can be made out. */
  command?: string;
  fix?: Splice & { title: string };
}

export const isTextField = (field: string): field is TextField => (TEXT_FIELDS as readonly string[]).includes(field);
export const isGlobField = (field: string): field is GlobField => (GLOB_FIELDS as readonly string[]).includes(field);

/** The key of a list of globs, as it is written in Markdown. */
export const globKey = (field: GlobField): string => (field === "testFiles" ? "test files" : field);

/** Prose compares the same however it is wrapped. */
export const reflow = (text: string): string => text.replace(/\s+/g, " ").trim();

/** Evidence and decisions belong to a path plus this name. */
export const identityOf = (task: Task): string => reflow((task.id ?? task.title)?.text ?? "");

/** The path of the plan that a task was made from, from its file's folder. */
export const planPathOf = ({ plan }: Task): string | undefined => plan?.text.replace(/^`+ ?| ?`+$/g, "");

export const constraintText = ({ text, under }: Constraint): string => (under ? `${under}: ${text}` : text);
