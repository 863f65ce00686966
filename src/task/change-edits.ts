import { isSingleField, locate, valuesOf, type Change, type SingleField, type Values } from "./change";
import type { Edit } from "./edit";
import { TaskError } from "./errors";
import type { ListField, Task } from "./model";
import { neighbourPlace } from "./move";
import { titleFor } from "./template";

const conflict = (): TaskError =>
  new TaskError("Someone else has changed this in the task file since you saw it. Nothing was written.");

function setSingle(task: Task, field: SingleField, to: Values | null): Edit[] {
  if (!to) return task[field] ? [{ kind: "remove", field, index: 0 }] : [];
  // A task has one line for each paragraph of its goal.
  const text = field === "goal" ? to.text.replace(/\n\s*\n/g, "\n") : to.text;
  const edit: Edit = { kind: "setText", field, text };
  const hasCopiedTitle = field === "goal" && task.goal && task.title?.text === titleFor(task.goal.text);
  return hasCopiedTitle ? [edit, { kind: "setText", field: "title", text: titleFor(text) }] : [edit];
}

function add(field: ListField, { text, detail }: Values): Edit {
  const more = field === "criteria" ? { check: detail } : { result: detail };
  return { kind: "add", field, item: { text, ...(detail ? more : {}) } };
}

function rewrite(field: ListField, index: number, was: Values, to: Values): Edit[] {
  const edits: Edit[] = was.text === to.text ? [] : [{ kind: "reword", field, index, text: to.text }];
  if (was.detail === to.detail) return edits;
  if (field === "criteria") edits.push({ kind: "setCheck", field, index, command: to.detail || null });
  if (field === "failedAttempts") edits.push({ kind: "setResult", field, index, result: to.detail || null });
  return edits;
}

/** The edits that make a change, unless the item is no longer as the person saw it. */
export function editsFor(task: Task, { field, index: seenAt, was, to, moveTo }: Change): Edit[] {
  const items = valuesOf(task, field);
  const index = was ? locate(items, seenAt, was) : undefined;
  if (isSingleField(field)) {
    if (was ? index === undefined : items.length > 0) throw conflict();
    return setSingle(task, field, to);
  }
  if (!was) return to ? [add(field, to)] : [];
  if (index === undefined) throw conflict();
  if (!to) return [{ kind: "remove", field, index }];
  if (moveTo === undefined || (field !== "criteria" && field !== "steps")) return rewrite(field, index, was, to);
  const distance = moveTo - seenAt;
  // One step passes a whole group of nested boxes.
  const place =
    Math.abs(distance) === 1
      ? (neighbourPlace(task[field], index, distance < 0 ? "up" : "down") ?? index)
      : Math.min(Math.max(index + distance, 0), items.length - 1);
  return place === index ? [] : [{ kind: "move", field, index, to: place }];
}
