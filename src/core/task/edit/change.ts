import type { Box, BoxField, Task } from "../model";

// What a person changes in the panel, named by what they saw. The panel bundles this file, so it imports no library.

const SINGLE_FIELDS = ["title", "goal", "nextStep", "maxAttempts"] as const;
export const EDITABLE_FIELDS = [
  ...SINGLE_FIELDS,
  "criteria",
  "steps",
  "verification",
  "constraints",
  "stopWhen",
  "blockers",
  "allow",
  "forbid",
  "inputs",
  "testFiles",
  "junit",
  "failedAttempts",
] as const;

export type SingleField = (typeof SINGLE_FIELDS)[number];
export type EditableField = (typeof EDITABLE_FIELDS)[number];

/** `detail` is a criterion's check or an attempt's result, and else empty. */
export interface Values {
  text: string;
  detail: string;
}

/** `traits` is what else tells a box from another with the same words. */
export interface Listed extends Values {
  traits?: string;
}

export interface Change {
  field: EditableField;
  /** Where the item was `among` the others. The file may have moved on since. */
  index: number;
  /** The field's items as the person saw them. Without these, an item is found by its words alone. */
  among?: Listed[];
  /** Null adds an item. */
  was: Values | null;
  /** Null removes it. */
  to: Values | null;
  /** Someone else's later version, which the person saw and chose to replace. Null adds back an item that is gone. */
  over?: Values | null;
  /** The index that a box is to have. */
  moveTo?: number;
}

export const isSingleField = (field: string): field is SingleField =>
  (SINGLE_FIELDS as readonly string[]).includes(field);

const traitsOf = ({ id, group, details }: Box): Pick<Listed, "traits"> =>
  id || group || details.length > 0 ? { traits: JSON.stringify([id, group, details]) } : {};

export function valuesOf(task: Task, field: EditableField): Listed[] {
  if (field === "criteria")
    return task.criteria.map((box) => ({
      text: box.text,
      detail: box.check?.typed ?? box.check?.command ?? "",
      ...traitsOf(box),
    }));
  if (field === "steps") return task.steps.map((box) => ({ text: box.text, detail: "", ...traitsOf(box) }));
  if (field === "failedAttempts")
    return task.failedAttempts.map(({ change, result }) => ({ text: change, detail: result ?? "" }));
  return [task[field] ?? []].flat().map(({ text }) => ({ text, detail: "" }));
}

export const isSame = (one?: Values | null, other?: Values | null): boolean =>
  one?.text === other?.text && one?.detail === other?.detail;

export const hasTwin = (items: { text: string }[], index: number): boolean =>
  items.some(({ text }, other) => other !== index && text === items[index]?.text);

/** A box as someone saw it. The file may have moved on since. */
export interface Target {
  field: BoxField;
  index: number;
  text: string;
  /** The `revisionOf` the task that was on show. */
  revision: Revision;
  /** Another box had the same words, so the only one that is left may be that other. */
  hasTwin?: boolean;
}

export const targetAt = (field: BoxField, boxes: { text: string }[], index: number, revision: Revision): Target => ({
  field,
  index,
  text: boxes[index]?.text ?? "",
  revision,
  hasTwin: hasTwin(boxes, index),
});

/** Names a task, and the words and order of its boxes. Ticks do not change it. */
export interface Revision {
  task: string;
  boxes: string;
}

// The panel bundles this file, so it imports no library.

export const FIELD_LABELS: Record<EditableField, string> = {
  title: "Title",
  goal: "Goal",
  nextStep: "Next step",
  maxAttempts: "Attempt limit",
  criteria: "Criterion",
  steps: "Step",
  verification: "Check",
  constraints: "Constraint",
  stopWhen: "Reason to stop",
  blockers: "Blocker",
  allow: "Allowed path",
  forbid: "Forbidden path",
  inputs: "Path that the checks read",
  testFiles: "Path of tests",
  junit: "Path of JUnit reports",
  failedAttempts: "Failed attempt",
};

/** What a change did, as it stands beside Undo. */
export function changeLabel({ field, was, to, moveTo }: Change): string {
  if (moveTo !== undefined) return `${FIELD_LABELS[field]} moved`;
  if (!to) return `${FIELD_LABELS[field]} removed`;
  return `${FIELD_LABELS[field]} ${was ? "changed" : "added"}`;
}
