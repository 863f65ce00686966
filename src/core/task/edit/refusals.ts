// Says why an edit was not written.
import { isDeepStrictEqual } from "node:util";
import { refusal, type TaskError } from "../../common/errors";
import { isGlobField, type Field, type Task } from "../model";
import type { Reading } from "../read";
import type { Edit } from "./edit";
import { contentOf, expectedContent, otherFieldChanged } from "./read-back";

const NOUNS: Partial<Record<keyof Task, string>> = {
  criteria: "criterion",
  steps: "step",
  constraints: "constraint",
  stopWhen: "stop condition",
  blockers: "blocker",
  verification: "verification command",
  failedAttempts: "failed attempt",
  nextStep: "next step",
  maxAttempts: "attempt ceiling",
  workUnit: "work unit",
  tags: "tag",
  dependsOn: "dependency",
  completion: "completion record",
  proof: "proof setting",
};

export const nounFor = (field: keyof Task): string => NOUNS[field] ?? (isGlobField(field) ? "path" : field);

function whatFailed(edit: Edit): string {
  switch (edit.kind) {
    case "tick":
      return edit.checked ? "was not ticked" : "was not unticked";
    case "add":
      return "was not added";
    case "move":
      return "was not moved";
    case "remove":
      return "was not removed";
    default:
      return "was not changed";
  }
}

function indexesOf(edit: Edit): number[] {
  if (edit.kind === "tick") return edit.indexes;
  if (edit.kind === "add") return [];
  return edit.kind === "setText" ? [0] : [edit.index];
}

/** Another item that the edit would have changed, in words. */
function sideEffectOf(edit: Edit, before: Reading, after: Reading): string | undefined {
  const named = (field: keyof Task, index: number): string => {
    const line = before.chosen[field as Field][index]?.line;
    return line ? `change the ${nounFor(field)} on line ${line}` : `give the task a new ${nounFor(field)}`;
  };
  const other = otherFieldChanged(edit, before.task, after.task);
  if (other) {
    const now = contentOf(after.task, other);
    const changed = contentOf(before.task, other).findIndex((item, index) => !isDeepStrictEqual(item, now[index]));
    return named(other, changed);
  }
  if (edit.kind === "move" || edit.kind === "add" || after.text === before.text) return undefined;
  const now = contentOf(after.task, edit.field);
  const own = edit.kind === "remove" ? [] : indexesOf(edit);
  const index = (expectedContent(edit, before.task) ?? contentOf(before.task, edit.field)).findIndex(
    (item, at) => !own.includes(at) && !isDeepStrictEqual(item, now[at]),
  );
  if (index < 0) return undefined;
  const isBelowRemoved = edit.kind === "remove" && index >= edit.index;
  return named(edit.field, isBelowRemoved ? index + 1 : index);
}

function causeOf(edit: Edit, before: Reading, after: Reading): string {
  if (after.error) return `the file would then be unreadable (${after.error.message.replace(/\.$/, "")})`;
  const other = sideEffectOf(edit, before, after);
  if (other) return `that would also ${other}`;
  if (edit.kind === "reword" && /[:：]$/.test(edit.text) && ["criteria", "steps"].includes(edit.field))
    return "a colon at its end would make the notes under it part of its text";
  if (after.text === before.text) return "the form that it is written in has no place for that";
  if (edit.kind === "move") return "it would be read differently in its new place";
  if (edit.kind === "tick" || edit.kind === "remove") return "what is left of the line would be read differently";
  return "the new text would be read differently there";
}

/** `after` is the reading of the last text that was tried. */
export function refusalOf(edit: Edit, before: Reading, after: Reading): TaskError {
  const entries = before.chosen[edit.field];
  const line = entries[indexesOf(edit)[0] ?? -1]?.line;
  const subject = `The ${nounFor(edit.field)}${line ? ` on line ${line}` : ""}`;
  const near = entries.at(-1)?.line;
  const advice = line ? "Edit the line by hand." : `Add it by hand${near ? `, below line ${near}` : ""}.`;
  return refusal(`${subject} ${whatFailed(edit)}, since ${causeOf(edit, before, after)}.`, advice);
}
