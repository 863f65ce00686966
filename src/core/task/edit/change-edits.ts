import { TaskError } from "../../common/errors";
import type { ListField, Task } from "../model";
import { titleFor } from "../new-task";
import { isPlaceholder } from "../values";
import {
  isSame,
  isSingleField,
  valuesOf,
  type Change,
  type EditableField,
  type SingleField,
  type Values,
} from "./change";
import type { Edit } from "./edit";
import { conflictIn, fateOf } from "./find-item";
import { neighbourPlace } from "./move";

const conflict = (): TaskError =>
  new TaskError("Someone else has changed this in the task file since you saw it. Nothing was written.");

/** The text as Markdown gives it back: a line for each paragraph, and no bullet on a list's only item. */
function asParagraphs(typed: string, old: string): string {
  const text = /\n\s*\n/.test(old) ? typed : typed.replace(/\n\s*\n/g, "\n");
  return old.includes("\n- ") && !text.includes("\n") ? text.replace(/^- /, "") : text;
}

/** Here "None" is written as typed. As a next step it is then read as none. */
const KEEPS_NONE: EditableField[] = ["title", "goal", "nextStep", "criteria", "steps"];

/** Someone who types "None" for a blocker, a limit or a check means that there is none. */
export function asMeant(change: Change): Change {
  const { field, to, was, moveTo } = change;
  if (!to || moveTo !== undefined) return change;
  const isNone = (part: keyof Values): boolean => to[part] !== was?.[part] && isPlaceholder(to[part]);
  if (field === "criteria" && isNone("detail")) return { ...change, to: { ...to, detail: "" } };
  return isNone("text") && !KEEPS_NONE.includes(field) ? { ...change, to: null } : change;
}

function setSingle(task: Task, field: SingleField, to: Values | null): Edit[] {
  if (!to) return task[field] ? [{ kind: "remove", field, index: 0 }] : [];
  const old = task[field]?.text ?? "";
  const text = field === "goal" || field === "nextStep" ? asParagraphs(to.text, old) : to.text;
  const edit: Edit = { kind: "setText", field, text, isRewording: true };
  const hasCopiedTitle = field === "goal" && task.goal && task.title?.text === titleFor(task.goal.text);
  return hasCopiedTitle ? [edit, { kind: "setText", field: "title", text: titleFor(text) }] : [edit];
}

function add(field: ListField, { text, detail }: Values, before?: number): Edit {
  const more = field === "criteria" ? { check: detail } : { result: detail };
  return { kind: "add", field, item: { text, ...(detail ? more : {}) }, before };
}

function rewrite(field: ListField, index: number, was: Values, to: Values): Edit[] {
  const edits: Edit[] = was.text === to.text ? [] : [{ kind: "reword", field, index, text: to.text }];
  if (was.detail === to.detail) return edits;
  if (field === "criteria") edits.push({ kind: "setCheck", field, index, command: to.detail || null });
  if (field === "failedAttempts") edits.push({ kind: "setResult", field, index, result: to.detail || null });
  return edits;
}

/** The edits that make a change, unless the item is not as the person last saw it. */
export function editsFor(task: Task, change: Change): Edit[] {
  const { field, index: seenAt, to, over, moveTo } = change;
  const items = valuesOf(task, field);
  const fate = fateOf(change, items);
  const theirs = conflictIn(fate);
  if (theirs !== undefined && (over === undefined || !isSame(theirs, over))) throw conflict();
  if (isSingleField(field)) return setSingle(task, field, to);
  const isBox = field === "criteria" || field === "steps";
  // Only boxes have an order that matters, and a constraint could land under a heading that negates it.
  if (!fate || !("index" in fate)) return to ? [add(field, to, isBox ? fate?.before : undefined)] : [];
  const { index } = fate;
  if (!to) return [{ kind: "remove", field, index }];
  if (moveTo === undefined || !isBox) return rewrite(field, index, items[index] ?? to, to);
  const distance = moveTo - seenAt;
  // One step passes a whole group of nested boxes.
  const place =
    Math.abs(distance) === 1
      ? (neighbourPlace(task[field], index, distance < 0 ? "up" : "down") ?? index)
      : Math.min(Math.max(index + distance, 0), items.length - 1);
  return place === index ? [] : [{ kind: "move", field, index, to: place }];
}
