import { isDeepStrictEqual } from "node:util";
import { refusal, TaskError } from "../../common/errors";
import { ESCAPINGS, type Entry, type Escaping, type NewItem } from "../entries";
import { kindIn, unknownKind } from "../kinds";
import { isGlobField, isTextField, reflow, type BoxField, type Field, type Splice } from "../model";
import { notesOf } from "../notes";
import type { Reading } from "../read";
import { applySplices } from "../source";
import type { Edit } from "./edit";
import { rewordingsInPlace } from "./in-place";
import { boxToPass } from "./move";
import { didWhatWasAsked, otherFieldChanged } from "./read-back";
import { nounFor, refusalOf } from "./refusals";

export { contentOf } from "./read-back";

function textOf(edit: Edit): string | undefined {
  if (edit.kind === "add") return edit.item.text;
  return edit.kind === "setText" || edit.kind === "reword" ? edit.text : undefined;
}

function validate(reading: Reading, edit: Edit): void {
  const text = textOf(edit);
  if (text === undefined) return;
  if (edit.field === "maxAttempts" && !/^[1-9]\d{0,5}$/.test(text))
    throw new TaskError("Max attempts must be a whole number from 1 to 999999, such as 3.");
  if (edit.field === "kind" && !kindIn(text)) throw new TaskError(unknownKind(text));
  if (text.trim() === "") throw new TaskError("The text is empty.");
  if (isGlobField(edit.field) && /[\r\n]/.test(text))
    throw new TaskError("A path is one line. Add each path by itself.");
  if (edit.field === "verification" && /[\r\n]/.test(text) && !/^\(?set -e|\n\)/.test(text))
    throw new TaskError('A verification command is one line. Add each by itself, or join them with "&&".');
  if (edit.kind === "add" && edit.field === "steps" && reading.boxesAreCriteria)
    throw refusal(
      "This file has no acceptance section, so every box in it is a criterion and none can be a step.",
      'Add a criterion instead, or put the criteria under a heading "Acceptance criteria".',
    );
}

function entryAt(reading: Reading, field: Field, index: number): Entry {
  const entries = reading.chosen[field];
  const entry = entries[index];
  if (entry) return entry;
  if (isTextField(field)) throw new TaskError(`The task has no ${nounFor(field)}.`);
  throw new TaskError(`There is no ${nounFor(field)} ${index + 1}; the task has ${entries.length}.`);
}

function splicesFor(reading: Reading, edit: Edit, escaping: Escaping): Splice[] {
  const entries = reading.chosen[edit.field];
  const at = (index: number): Entry => entryAt(reading, edit.field, index);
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
      return at(edit.index).site.setCheck(edit.command, escaping);
    case "setTests":
      return at(edit.index).site.setTests(edit.tests);
    case "setGuard":
      return at(edit.index).site.setGuard(edit.guard);
    case "reword":
      return at(edit.index).text === edit.text ? [] : at(edit.index).site.reword(edit.text, escaping);
    case "setResult":
      return at(edit.index).result === edit.result ? [] : at(edit.index).site.setResult(edit.result, escaping);
    case "move":
      if (at(edit.index) === at(edit.to)) return [];
      return at(edit.index).site.movePast(at(boxToPass(reading.task[edit.field], edit.index, edit.to)).site);
    case "setText":
      if (entries[0]?.text === edit.text) return [];
      if (entries[0]?.readOnly) return add(edit.field, { text: edit.text, escaping });
      return (
        entries[0]?.site.setText(edit.text, escaping, edit.isRewording) ??
        add(edit.field, { text: edit.text, escaping })
      );
    case "add": {
      const item = { ...edit.item, escaping };
      const placed = edit.before === undefined ? [] : (entries[edit.before]?.site.insertBefore(item) ?? []);
      const joinsBoxes = edit.field === "criteria" && reading.boxesAreCriteria && !edit.ownSection;
      return placed.length > 0 ? placed : add(joinsBoxes ? "steps" : edit.field, item);
    }
    case "remove":
      return at(edit.index).site.remove(escaping === "references");
  }
}

/** Splices that change only the words that differ. */
function splicesInPlace(reading: Reading, edit: Edit): Splice[][] {
  const entry = reading.chosen[edit.field]["index" in edit ? edit.index : 0];
  const change = (old?: string, wanted?: string | null): Splice[][] =>
    entry && !entry.readOnly && old && wanted ? rewordingsInPlace(reading.text, entry, old, wanted) : [];
  if (edit.kind === "reword" || (edit.kind === "setText" && edit.isRewording)) return change(entry?.text, edit.text);
  if (edit.kind === "setResult") return change(entry?.result, edit.result);
  return edit.kind === "setCheck" && edit.command?.includes("\n")
    ? change(entry?.typedCheck ?? entry?.check, edit.command)
    : [];
}

/** The texts that may do an edit, from the plainest on. */
function candidates(reading: Reading, edit: Edit): Set<string> {
  const isProse = edit.field === "goal" || (edit.kind === "setText" && edit.field === "nextStep" && edit.isRewording);
  const mayHoldBlocks = isProse || edit.kind === "reword" || edit.kind === "setResult";
  const escapings: Escaping[] = mayHoldBlocks ? ["blocks", ...ESCAPINGS] : ESCAPINGS;
  const anew = escapings.map((escaping) => splicesFor(reading, edit, escaping));
  return new Set([...splicesInPlace(reading, edit), ...anew].map((splices) => applySplices(reading.text, splices)));
}

/** The text with a box ticked or not, without the cost of reading it back. It is for comparing, and is never written. */
export const textWithTick = (reading: Reading, field: BoxField, index: number, checked: boolean): string =>
  applySplices(reading.text, splicesFor(reading, { kind: "tick", field, indexes: [index], checked }, "none"));

/**
 * Applies an edit as splices. The result is read back, and refused unless the edit did what it says and left every
 * other field alone: a form that we failed to foresee costs an error message, never someone's text.
 * Text is written as typed if that reads back, and else with as few escapes as will do.
 */
export function applyEdit(reading: Reading, edit: Edit): Reading {
  if (reading.error) throw new TaskError(`Line ${reading.error.line}: ${reading.error.message} Nothing was written.`);
  validate(reading, edit);
  let after = reading;
  let withOtherValue: Reading | undefined;
  for (const text of candidates(reading, edit)) {
    after = text === reading.text ? reading : reading.reread(text);
    if (after.error || otherFieldChanged(edit, reading.task, after.task)) continue;
    if (didWhatWasAsked(edit, reading.task, after.task)) return after;
    if (edit.kind === "remove" && isTextField(edit.field) && text.length < reading.text.length)
      withOtherValue ??= after;
  }
  if (!withOtherValue) throw refusalOf(edit, reading, after);
  // The file gave the field twice, so removing one value brought out the other. The same text is removed as well, and a
  // different one stays as the new value.
  const isCopy = withOtherValue.chosen[edit.field][0]?.text === reading.chosen[edit.field][0]?.text;
  return isCopy ? applyEdit(withOtherValue, edit) : withOtherValue;
}

type AppendedField = "completion";

const addition = (field: AppendedField, text: string): Edit => ({ kind: "add", field, item: { text } });

const textsIn = ({ task }: Reading, field: AppendedField): string[] => task[field].map(({ text }) => text);

/** Undefined unless they all read back as they were given. */
function addedAtOnce(reading: Reading, field: AppendedField, texts: string[]): Reading | undefined {
  const holder = reading.holders.find((each) => each.field === field);
  if (!holder) return undefined;
  const splices = texts.flatMap((text) => holder.append({ text, escaping: "none" }));
  // They would all get the same number.
  if (/^\s*\d/.test(splices[0]?.text ?? "")) return undefined;
  const after = reading.reread(applySplices(reading.text, splices));
  const isRight =
    !after.error &&
    !otherFieldChanged(addition(field, ""), reading.task, after.task) &&
    isDeepStrictEqual(textsIn(after, field), [...textsIn(reading, field), ...texts]);
  return isRight ? after : undefined;
}

/** Adds many items. Each edit reads the whole file back, so one edit for each would take quadratic time. */
export function addAll(reading: Reading, field: AppendedField, texts: string[]): Reading {
  if (texts.length <= 1) return texts.map((text) => addition(field, text)).reduce(applyEdit, reading);
  const half = Math.floor(texts.length / 2);
  // Halving finds the item that starts the section, or needs an escape.
  return (
    addedAtOnce(reading, field, texts) ?? addAll(addAll(reading, field, texts.slice(0, half)), field, texts.slice(half))
  );
}

/** Adds to the file's notes. As with any edit, the result is refused if a field has changed. */
export function withNote(reading: Reading, text: string): Reading {
  const asEdit: Edit = { kind: "add", field: "blockers", item: { text } };
  if (reading.error) return applyEdit(reading, asEdit);
  validate(reading, asEdit);
  const lengthOfNotes = ({ task }: Reading): number => notesOf(task).reduce((sum, note) => sum + note.text.length, 0);
  for (const escaping of ESCAPINGS) {
    const splices = reading.partFor("blockers")?.addNote?.({ text, escaping }) ?? [];
    const after = reading.reread(applySplices(reading.text, splices));
    const isAlone =
      !after.error &&
      !otherFieldChanged(asEdit, reading.task, after.task) &&
      after.task.blockers.length === reading.task.blockers.length;
    if (isAlone && lengthOfNotes(after) >= lengthOfNotes(reading) + reflow(text).length) return after;
  }
  throw refusal("The note could not be added to this file's notes.", "Write it into the file by hand.");
}
