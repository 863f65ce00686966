import { isDeepStrictEqual } from "node:util";
import { ESCAPINGS, type Escaping, type NewItem } from "./entries";
import { TaskError } from "./errors";
import type { BoxField, Criterion, Field, ListField, Splice, Task } from "./model";
import { readTask, type Reading } from "./read";
import { applySplices } from "./source";

export type Edit =
  | { kind: "tick"; field: BoxField; indexes: number[]; checked: boolean }
  | { kind: "setCheck"; field: "criteria"; index: number; command: string | null }
  | { kind: "setTests"; field: "criteria"; index: number; tests: string[] }
  | { kind: "setGuard"; field: "criteria"; index: number; guard: boolean }
  | { kind: "reword"; field: "criteria"; index: number; text: string }
  | { kind: "setText"; field: "id" | "title" | "goal" | "status" | "nextStep" | "maxAttempts" | "proof"; text: string }
  /** `ownSection` starts an acceptance section in a file whose boxes were the criteria until now. */
  | { kind: "add"; field: ListField; item: NewItem; before?: number; ownSection?: boolean }
  | { kind: "remove"; field: Field; index: number };

function validate(edit: Edit): void {
  const added = edit.kind === "add" ? edit.item : undefined;
  const text = edit.kind === "setText" ? edit.text : added?.text;
  if (text?.trim() === "") throw new TaskError("The text is empty.");
}

function splicesFor(reading: Reading, edit: Edit, escaping: Escaping): Splice[] {
  const entries = reading.chosen[edit.field];
  const at = (index: number) => {
    const entry = entries[index];
    if (!entry)
      throw new TaskError(
        `There is no ${edit.field === "steps" ? "step" : "criterion"} ${index + 1}; the task has ${entries.length}.`,
      );
    return entry;
  };
  const add = (field: Field, item: NewItem): Splice[] =>
    reading.holders.find((holder) => holder.field === field)?.append(item) ??
    reading.partFor(edit.field)?.create(edit.field, item) ??
    [];
  switch (edit.kind) {
    case "tick":
      return edit.indexes
        .map(at)
        .flatMap((entry) => (Boolean(entry.checked) === edit.checked ? [] : entry.site.tick(edit.checked)));
    case "setCheck":
      return at(edit.index).site.setCheck(edit.command);
    case "setTests":
      return at(edit.index).site.setTests(edit.tests);
    case "setGuard":
      return at(edit.index).site.setGuard(edit.guard);
    case "reword":
      return at(edit.index).site.reword(edit.text, escaping);
    case "setText":
      return entries[0]?.site.setText(edit.text, escaping) ?? add(edit.field, { text: edit.text, escaping });
    case "add": {
      const item = { ...edit.item, escaping };
      const placed = edit.before === undefined ? [] : (entries[edit.before]?.site.insertBefore(item) ?? []);
      const joinsBoxes = edit.field === "criteria" && reading.boxesAreCriteria && !edit.ownSection;
      return placed.length > 0 ? placed : add(joinsBoxes ? "steps" : edit.field, item);
    }
    case "remove":
      return at(edit.index).site.remove();
  }
}

/** A field's content without its position in the file. */
export function contentOf(task: Task, field: keyof Task): Record<string, unknown>[] {
  return [task[field] ?? []].flat().map((item) => {
    const { command = null, tests = [], guard = false } = (item as Partial<Criterion>).check ?? {};
    const check = "check" in item ? { check: command, tests, guard } : {};
    return { ...item, ...check, key: "", line: 0, mark: null, depth: 0 };
  });
}

function didWhatWasAsked(edit: Edit, before: Task, after: Task): boolean {
  const old = contentOf(before, edit.field);
  const now = contentOf(after, edit.field);
  switch (edit.kind) {
    case "tick": {
      const indexes = new Set(edit.indexes);
      return isDeepStrictEqual(
        now,
        old.map((box, index) => (indexes.has(index) ? { ...box, checked: edit.checked } : box)),
      );
    }
    case "setCheck": {
      // Its options count only while there is a check.
      const { tests, guard } = now[edit.index] ?? {};
      return isDeepStrictEqual(now, old.with(edit.index, { ...old[edit.index], check: edit.command, tests, guard }));
    }
    case "setTests":
      return isDeepStrictEqual(now, old.with(edit.index, { ...old[edit.index], tests: edit.tests }));
    case "setGuard":
      return isDeepStrictEqual(now, old.with(edit.index, { ...old[edit.index], guard: edit.guard }));
    case "reword":
      return isDeepStrictEqual(now, old.with(edit.index, { ...old[edit.index], text: edit.text }));
    case "setText":
      return now[0]?.text === edit.text;
    case "add": {
      const differs = old.findIndex((item, index) => !isDeepStrictEqual(item, now[index]));
      const firstChange = differs < 0 ? old.length : differs;
      const index = edit.ownSection ? 0 : firstChange;
      const added = now[index] ?? {};
      const matches =
        (added.text ?? added.change) === edit.item.text &&
        (["check", "result", "evidence"] as const).every((key) => (added[key] ?? null) === (edit.item[key] || null));
      return matches && (edit.ownSection === true || isDeepStrictEqual(now.toSpliced(index, 1), old));
    }
    case "remove":
      return !isDeepStrictEqual(now, old);
  }
}

function leftTheRestAlone(edit: Edit, before: Task, after: Task): boolean {
  const mayChange: string[] = [edit.field, "extras", "suggestions"];
  if (edit.field === "goal") mayChange.push("description");
  if (edit.kind === "add" && edit.ownSection) mayChange.push("steps");
  const others = (Object.keys(before) as (keyof Task)[]).filter((field) => !mayChange.includes(field));
  return others.every((field) => isDeepStrictEqual(contentOf(before, field), contentOf(after, field)));
}

/**
 * Applies an edit as splices. The result is read back, and refused unless the edit did what it says and left every
 * other field alone: a form that we failed to foresee costs an error message, never someone's text.
 * Text is written as typed if that reads back, and else with as few escapes as will do.
 */
export function applyEdit(reading: Reading, edit: Edit): Reading {
  if (reading.error) throw new TaskError(`Line ${reading.error.line}: ${reading.error.message} Nothing was written.`);
  validate(edit);
  const escapings: Escaping[] = edit.field === "goal" ? ["blocks", ...ESCAPINGS] : ESCAPINGS;
  const texts = new Set(escapings.map((escaping) => applySplices(reading.text, splicesFor(reading, edit, escaping))));
  let after = reading;
  for (const text of texts) {
    after = text === reading.text ? reading : readTask(text);
    if (after.error) continue;
    if (leftTheRestAlone(edit, reading.task, after.task) && didWhatWasAsked(edit, reading.task, after.task))
      return after;
  }
  if (after.error)
    throw new TaskError(`Nothing was written, since the result would be unreadable. ${after.error.message}`);
  throw new TaskError(
    "This edit cannot be written without changing the meaning of the file. Nothing was written; please make it by hand.",
  );
}
