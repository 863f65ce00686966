import type { Splice } from "../model";
import { spellingFor } from "../progress-words";
import { cellSpan } from "./row";
import { boxOf, rowsOfTable, withoutEmphasis, type FoundBox } from "./find-box";
import { isTicked } from "./inline";
import type { Block } from "./outline";

/** A cell's other words stay: "Blocked by the API" becomes "Done; Blocked by the API". */
function tickStatusCell(block: Block, box: FoundBox, column: number, checked: boolean): Splice {
  const others = rowsOfTable(block).map((cells) => withoutEmphasis(cells[column] ?? ""));
  const word = spellingFor(checked, box.mark, others);
  const start = block.start + box.at;
  const rest = block.raw.slice(box.at + box.mark.length, cellSpan(block, column)?.to);
  if (!box.mark && rest === "-") return { start, end: start + 1, text: word };
  if (!box.mark && !rest) return { start, end: start + Number(block.raw[box.at] === " "), text: ` ${word}` };
  const startsSentence = !box.mark || (/\p{L}$/u.test(box.mark) && /^ +\p{L}/u.test(rest));
  return startsSentence
    ? { start, end: start, text: `${word}; ` }
    : { start, end: start + box.mark.length, text: word };
}

/** Writes a tick in the spelling that the box and its neighbours have. */
export function tickBox(block: Block, box: FoundBox, checked: boolean): Splice {
  if (box.statusColumn !== undefined) return tickStatusCell(block, box, box.statusColumn, checked);
  const start = block.start + box.at;
  const end = start + box.mark.length;
  const isWord = (mark: string): boolean => /^[a-z]{2}/i.test(mark);
  if (!isWord(box.mark) && !box.isImplied) return { start, end, text: checked ? "x" : " " };
  const others = block.parent?.children.flatMap((other) => boxOf(other)?.mark ?? []) ?? [];
  if (box.isImplied) return { start, end, text: ` [${others.find(isTicked) ?? "x"}]` };
  return { start, end, text: spellingFor(checked, box.mark, others.filter(isWord)) };
}
