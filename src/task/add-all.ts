import { isDeepStrictEqual } from "node:util";
import { applyEdit, type Edit } from "./edit";
import type { Reading } from "./read";
import { otherFieldChanged } from "./read-back";
import { applySplices } from "./source";

type Field = "completion";

const addition = (field: Field, text: string): Edit => ({ kind: "add", field, item: { text } });

const textsIn = ({ task }: Reading, field: Field): string[] => task[field].map(({ text }) => text);

/** Undefined unless they all read back as they were given. */
function addedAtOnce(reading: Reading, field: Field, texts: string[]): Reading | undefined {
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
export function addAll(reading: Reading, field: Field, texts: string[]): Reading {
  if (texts.length <= 1) return texts.map((text) => addition(field, text)).reduce(applyEdit, reading);
  const half = Math.floor(texts.length / 2);
  // Halving finds the item that starts the section, or needs an escape.
  return (
    addedAtOnce(reading, field, texts) ?? addAll(addAll(reading, field, texts.slice(0, half)), field, texts.slice(half))
  );
}
