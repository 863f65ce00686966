import { isDeepStrictEqual } from "node:util";
import { groupBy, unmatched } from "../common/collections";
import { TaskError } from "../common/errors";
import { applyEdit, contentOf } from "../task/edit/apply-edit";
import type { Edit } from "../task/edit/edit";
import { revertLines } from "../task/edit/revert";
import type { Entry } from "../task/entries";
import { withEarlierItems } from "../task/import/lists/restore";
import { reflow, type Task } from "../task/model";
import type { Reading } from "../task/read";
import {
  comparable,
  DEFINITION_LISTS,
  definitionOf,
  differencesBetween,
  lostDetails,
  signatureOf,
  withNamedTests,
  wordsIn,
  type Definition,
} from "./definition";

function canApply(reading: Reading, edit: Edit): boolean {
  try {
    applyEdit(reading, edit);
    return true;
  } catch {
    return false;
  }
}

/** For the fields that hold one value. */
function nextValueEdit(present: Definition, approved: Definition): Edit | undefined {
  if (reflow(present.goal ?? "") !== reflow(approved.goal ?? "")) {
    return approved.goal
      ? { kind: "setText", field: "goal", text: approved.goal }
      : { kind: "remove", field: "goal", index: 0 };
  }
  if (present.maxAttempts !== approved.maxAttempts) {
    const field = "maxAttempts";
    return approved.maxAttempts
      ? { kind: "setText", field, text: String(approved.maxAttempts) }
      : { kind: "remove", field, index: 0 };
  }
  if (present.requiresProof !== approved.requiresProof) {
    const field = "proof";
    return approved.requiresProof ? { kind: "remove", field, index: 0 } : { kind: "setText", field, text: "off" };
  }
  if (present.kind !== approved.kind) {
    const field = "kind";
    return approved.kind ? { kind: "setText", field, text: approved.kind } : { kind: "remove", field, index: 0 };
  }
  return undefined;
}

function nextListEdit(present: Definition, approved: Definition): Edit | undefined {
  for (const field of DEFINITION_LISTS) {
    const want = comparable(approved, field);
    const have = comparable(present, field);
    const [missing] = unmatched(want, have);
    const [extra] = unmatched(have, want);
    // Adding comes first, so that the new item takes the style and place of the one it replaces.
    const text = approved[field][missing ?? -1];
    const placeable = extra !== undefined && field !== "constraints" ? extra : undefined;
    if (text !== undefined && (extra === undefined || field === "constraints" || field === "stopWhen"))
      return { kind: "add", field, item: { text }, before: placeable };
    if (extra !== undefined) return { kind: "remove", field, index: extra };
  }
  return undefined;
}

/** Adds, rewords or removes a criterion. */
function nextCriterionEdit(
  present: Definition,
  approved: Definition,
  reading: Reading,
  original: Reading,
): Edit | undefined {
  const want = approved.criteria.map(({ text }) => wordsIn(text));
  const have = present.criteria.map(({ text }) => wordsIn(text));
  const [missing = -1] = unmatched(want, have);
  const [extra] = unmatched(have, want);
  const item = approved.criteria[missing];
  if (item && extra === missing) {
    // Rewritten in place, so what stands under it stays. Its tick was a claim about the other text.
    const reword: Edit = { kind: "reword", field: "criteria", index: extra, text: item.text };
    const untick: Edit = { kind: "tick", field: "criteria", indexes: [extra], checked: false };
    if (canApply(reading, reword)) return reading.task.criteria[extra]?.checked ? untick : reword;
  }
  if (item)
    return {
      kind: "add",
      field: "criteria",
      item,
      before: missing,
      ownSection: reading.boxesAreCriteria && !original.boxesAreCriteria,
    };
  if (extra !== undefined) return { kind: "remove", field: "criteria", index: extra };
  return undefined;
}

function nextCheckEdit(present: Definition, approved: Definition): Edit | undefined {
  const namesakes = groupBy(approved.criteria, ({ text }) => wordsIn(text));
  for (const [index, own] of present.criteria.entries()) {
    const { check, tests, guard } = namesakes.get(wordsIn(own.text))?.shift() ?? own;
    const at = { field: "criteria", index } as const;
    if (check !== own.check) return { kind: "setCheck", ...at, command: check };
    if (!isDeepStrictEqual(tests, own.tests)) return { kind: "setTests", ...at, tests };
    if (guard !== own.guard) return { kind: "setGuard", ...at, guard };
  }
  return undefined;
}

/** The next splice that brings a task closer to the approved definition. `original` is the file as it was approved. */
function nextEdit(reading: Reading, approved: Definition, original: Reading): Edit | undefined {
  const present = definitionOf(reading.task);
  return (
    nextValueEdit(present, approved) ??
    nextListEdit(present, approved) ??
    nextCriterionEdit(present, approved, reading, original) ??
    nextCheckEdit(present, withNamedTests(approved, present))
  );
}

/** The entries of one file's definition that the other's lacks. */
function unmatchedEntries(own: Reading, ownDefinition: Definition, other: Definition): Entry[] {
  const comparables = (definition: Definition) => {
    return new Map<keyof Reading["chosen"], string[]>([
      ["goal", [reflow(definition.goal ?? "")]],
      ["maxAttempts", [String(definition.maxAttempts)]],
      ["proof", [String(definition.requiresProof)]],
      ["kind", [String(definition.kind)]],
      ["criteria", definition.criteria.map(signatureOf)],
      ...DEFINITION_LISTS.map((list) => [list, comparable(definition, list)] as const),
    ]);
  };
  const others = comparables(other);
  return [...comparables(ownDefinition)].flatMap(([field, items]) =>
    unmatched(items, others.get(field) ?? []).flatMap((index) => own.chosen[field][index] ?? []),
  );
}

/** The entries that have to go from the present file, and those that come back from the approved one. */
function differingEntries(reading: Reading, original: Reading): { going: Entry[]; returning: Entry[] } {
  const present = definitionOf(reading.task);
  const approved = withNamedTests(definitionOf(original.task), present);
  const lost = lostDetails(approved, present);
  return {
    going: [
      ...unmatchedEntries(reading, present, approved),
      ...lost.flatMap(({ to }) => reading.chosen.criteria[to] ?? []),
    ],
    returning: [
      ...unmatchedEntries(original, approved, present),
      ...lost.flatMap(({ from }) => original.chosen.criteria[from] ?? []),
    ].map((entry) => ({ ...entry, ownLines: () => [...entry.ownLines(), ...(entry.detailLines?.() ?? [])] })),
  };
}

const isRestored = ({ error, task }: Reading, approved: Definition): boolean =>
  !error && differencesBetween(approved, definitionOf(task)).length === 0;

const warningsIn = ({ problems }: Reading): number => problems.filter(({ severity }) => severity !== "info").length;

const BY_HAND =
  "The approved task could not be restored, so nothing was written. Undo the changes in the file by hand.";

const NOT_PROGRESS = new Set<string>([
  ...DEFINITION_LISTS,
  "goal",
  "maxAttempts",
  "proof",
  "kind",
  "criteria",
  "extras",
  "suggestions",
]);

function hasSameProgress(before: Task, after: Task): boolean {
  const fields = (Object.keys(before) as (keyof Task)[]).filter((field) => !NOT_PROGRESS.has(field));
  return fields.every((field) => isDeepStrictEqual(contentOf(before, field), contentOf(after, field)));
}

/** A criterion that stayed keeps its tick. One that comes back is as it was approved: no later tick was about it. */
function withTicks(restored: Reading, present: Task, original: Task): Reading {
  const ticks = new Map([...original.criteria, ...present.criteria].map(({ key, checked }) => [key, checked]));
  let result = restored;
  for (const checked of [true, false]) {
    const indexes = restored.task.criteria.flatMap(({ key }, index) => (ticks.get(key) === checked ? [index] : []));
    result = applyEdit(result, { kind: "tick", field: "criteria", indexes, checked });
  }
  return result;
}

/** Takes the changed parts from the approved text. Gives undefined unless that restores all, and changes no more. */
function restoreLines(reading: Reading, approved: Definition, original: Reading): Reading | undefined {
  const { going, returning } = differingEntries(reading, original);
  const text = revertLines({ reading, changed: going }, { reading: original, changed: returning });
  if (text === undefined) return undefined;
  const restored = reading.reread(text);
  // A stray comma is only a warning to us, and an error to the list's own tool.
  if (restored.list && warningsIn(restored) > warningsIn(original)) return undefined;
  if (!isRestored(restored, approved) || !hasSameProgress(reading.task, restored.task)) return undefined;
  return withTicks(restored, reading.task, original.task);
}

/** Writes the changed parts anew, for a file that has been rearranged or put into another syntax. */
function restoreByEdits(reading: Reading, approved: Definition, original: Reading): Reading {
  const seen = new Set([reading.text]);
  let result = reading;
  for (let edit = nextEdit(result, approved, original); edit; edit = nextEdit(result, approved, original)) {
    result = applyEdit(result, edit);
    if (seen.has(result.text)) throw new TaskError(BY_HAND);
    seen.add(result.text);
  }
  if (!isRestored(result, approved)) throw new TaskError(BY_HAND);
  return result;
}

/** Splices the approved definition back in, as it was typed. Progress, notes and comments stay where they are. */
export function restoreDefinition(reading: Reading, approved: Definition, approvedText: string): Reading {
  const original = reading.reread(approvedText);
  const start =
    reading.list && original.list
      ? reading.reread(withEarlierItems(reading.list.layout, original.list.layout))
      : reading;
  if (start !== reading && isRestored(start, approved)) return start;
  return restoreLines(start, approved, original) ?? restoreByEdits(start, approved, original);
}
