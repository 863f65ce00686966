// Judges the result of an edit by reading it, so that no writer has to be trusted.
import { isDeepStrictEqual } from "node:util";
import { strictScript } from "../commands";
import type { Check, Criterion, Task } from "../model";
import { isPlaceholder } from "../values";
import type { Edit } from "./edit";
import { orderAfterMove } from "./move";

type Content = Record<string, unknown>;

/** A field's content without its position in the file. */
export function contentOf(task: Task, field: keyof Task): Content[] {
  return [task[field] ?? []].flat().map((item) => {
    if (typeof item === "string") return { text: item };
    const { command = null, tests = [], guard = false } = (item as Partial<Criterion>).check ?? {};
    const check = "check" in item ? { check: command, tests, guard } : {};
    return { ...item, ...check, key: "", line: 0, mark: null, depth: 0, group: "", place: "", priority: 0 };
  });
}

/** Whether a check is the one asked for. One of several lines has to read back as typed, and fail if any line does. */
export function isCheck(check: Check | null | undefined, wanted: string | null | undefined): boolean {
  if (!check || !wanted) return !check && !wanted;
  if (strictScript(wanted) === wanted) return check.command === wanted;
  return check.typed === wanted && [strictScript(wanted), `set -e\n${wanted}`].includes(check.command);
}

/** What the edited field should hold, where that follows from the edit alone. */
export function expectedContent(edit: Edit, before: Task): Content[] | undefined {
  const old = contentOf(before, edit.field);
  const changed = (index: number, change: Content): Content[] => old.with(index, { ...old[index], ...change });
  switch (edit.kind) {
    case "tick": {
      const indexes = new Set(edit.indexes);
      return old.map((box, index) => (indexes.has(index) ? { ...box, checked: edit.checked } : box));
    }
    case "setTests":
      return changed(edit.index, { tests: edit.tests });
    case "setGuard":
      return changed(edit.index, { guard: edit.guard });
    case "reword":
      return changed(edit.index, edit.field === "failedAttempts" ? { change: edit.text } : { text: edit.text });
    case "setResult":
      return changed(edit.index, { result: edit.result || null });
    case "move":
      return orderAfterMove(before[edit.field], edit.index, edit.to).map((index) => old[index] ?? {});
    case "remove":
      return old.toSpliced(edit.index, 1);
    default:
      return undefined;
  }
}

export function didWhatWasAsked(edit: Edit, before: Task, after: Task): boolean {
  const old = contentOf(before, edit.field);
  const now = contentOf(after, edit.field);
  switch (edit.kind) {
    case "setCheck": {
      // Its options count only while there is a check, and are details otherwise.
      const { check, tests, guard, details } = now[edit.index] ?? {};
      const expected = old.with(edit.index, { ...old[edit.index], check, tests, guard, details });
      return isCheck(after.criteria[edit.index]?.check, edit.command) && isDeepStrictEqual(now, expected);
    }
    case "setText":
      return edit.field === "nextStep" && isPlaceholder(edit.text) ? now.length === 0 : now[0]?.text === edit.text;
    case "add": {
      const differs = old.findIndex((item, index) => !isDeepStrictEqual(item, now[index]));
      const firstChange = differs < 0 ? old.length : differs;
      const index = edit.ownSection ? 0 : firstChange;
      const added = now[index] ?? {};
      const box: Partial<Criterion> | undefined = edit.field === "criteria" ? after.criteria[index] : undefined;
      const matches =
        (added.text ?? added.change) === edit.item.text &&
        isCheck(box?.check, edit.item.check) &&
        (["result", "evidence"] as const).every((key) => (added[key] ?? null) === (edit.item[key] || null));
      return matches && (edit.ownSection === true || isDeepStrictEqual(now.toSpliced(index, 1), old));
    }
    case "move": {
      const boxes = before[edit.field];
      const depths = orderAfterMove(boxes, edit.index, edit.to).map((index) => boxes[index]?.depth);
      if (after[edit.field].some(({ depth }, index) => depth !== depths[index])) return false;
    }
  }
  return isDeepStrictEqual(now, expectedContent(edit, before));
}

/** A field that the edit changed without being asked to. */
export function otherFieldChanged(edit: Edit, before: Task, after: Task): keyof Task | undefined {
  const mayChange: string[] = [edit.field, "extras", "suggestions"];
  if (edit.field === "goal") mayChange.push("description");
  // In "Status: active | Owner: Ida", the second key is read once it stands alone.
  if (edit.kind === "remove" && edit.field === "status")
    mayChange.push(...(["assignee", "priority"] as const).filter((field) => !before[field]));
  // The opening paragraph is the goal only in a file that has boxes.
  const hasBoxes = ({ criteria, steps }: Task): boolean => criteria.length + steps.length > 0;
  const losesOpening = hasBoxes(before) && !hasBoxes(after) && !after.goal;
  const gainsOpening = !hasBoxes(before) && hasBoxes(after) && !before.goal;
  if (losesOpening || gainsOpening) mayChange.push("goal");
  if (edit.kind === "add" && edit.ownSection) mayChange.push("steps");
  const others = (Object.keys(before) as (keyof Task)[]).filter((field) => !mayChange.includes(field));
  return others.find((field) => !isDeepStrictEqual(contentOf(before, field), contentOf(after, field)));
}
