import type { Task } from "./model";

// What a person changes in the panel, named by what they saw. The panel bundles this file, so it imports no library.

export const SINGLE_FIELDS = ["title", "goal", "nextStep", "maxAttempts"] as const;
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

export interface Change {
  field: EditableField;
  /** Where the item was. The file may have moved on since. */
  index: number;
  /** Null adds an item. */
  was: Values | null;
  /** Null removes it. */
  to: Values | null;
  /** Someone else's later version, which the person saw and chose to replace. Null if they had removed the item. */
  over?: Values | null;
  /** The index that a box is to have. */
  moveTo?: number;
}

export const isSingleField = (field: string): field is SingleField =>
  (SINGLE_FIELDS as readonly string[]).includes(field);

export function valuesOf(task: Task, field: EditableField): Values[] {
  if (field === "criteria")
    return task.criteria.map(({ text, check }) => ({ text, detail: check?.typed ?? check?.command ?? "" }));
  if (field === "failedAttempts")
    return task.failedAttempts.map(({ change, result }) => ({ text: change, detail: result ?? "" }));
  return [task[field] ?? []].flat().map(({ text }) => ({ text, detail: "" }));
}

export const isSame = (one?: Values | null, other?: Values | null): boolean =>
  one?.text === other?.text && one?.detail === other?.detail;

/** Where an item that was seen at `index` is now. Undefined if it was changed, removed, or cannot be told from a twin. */
export function locate(items: Values[], index: number, was: Values): number | undefined {
  if (isSame(items[index], was)) return index;
  const matches = items.flatMap((item, at) => (isSame(item, was) ? at : []));
  return matches.length === 1 ? matches[0] : undefined;
}
