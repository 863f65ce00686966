// The cells of a table row.
import { refusal } from "../../common/errors";
import type { Escaping } from "../entries";
import type { Splice } from "../model";
import type { Source } from "../source";
import { encode, oneLine } from "./escape";
import { boxesOf } from "./find-box";
import { decode } from "./inline";
import { cellSpan, type Block, type Cell } from "./outline";
import { replaceIn } from "./rewrite";

export const cellText = (text: string, escaping: Escaping): string =>
  oneLine(encode(text, "", escaping === "blocks" ? "none" : escaping)).replaceAll("|", "\\|");

// Edits within a table row.

export function setCell(source: Source, row: Block, column: number, text: string, escaping: Escaping): Splice[] {
  const span = cellSpan(row, column);
  return span ? [replaceIn(source, row, span, () => cellText(text, escaping))] : [];
}

/** Rewrites a text that is several cells joined by `separator`. It has to be clear which cell each word goes in. */
export function rewriteCells(
  source: Source,
  row: Block,
  { cells, separator }: { cells: Cell[]; separator: string },
  text: string,
  escaping: Escaping,
): Splice[] {
  const shown = cells.map((cell) => cell.label + cell.text);
  for (const [index, { column, label }] of cells.entries()) {
    const head = [...shown.slice(0, index), label].join(separator);
    const tail = ["", ...shown.slice(index + 1)].join(separator);
    if (text.length > head.length + tail.length && text.startsWith(head) && text.endsWith(tail))
      return setCell(source, row, column, text.slice(head.length, text.length - tail.length), escaping);
  }
  const parts = text.split(separator);
  if (parts.length === cells.length && cells.every(({ label }, index) => parts[index]?.startsWith(label))) {
    return cells.flatMap(({ column, label }, index) =>
      parts[index] === shown[index]
        ? []
        : setCell(source, row, column, parts[index]?.slice(label.length) ?? "", escaping),
    );
  }
  throw refusal(
    `Line ${row.line + 1} is a table row, and the new text does not fit its columns.`,
    `Keep the "${separator.trim()}" between the columns, or edit the line by hand.`,
  );
}

export function rewordRow(source: Source, row: Block, text: string, escaping: Escaping): Splice[] {
  const [box, second] = boxesOf(row);
  if (second)
    throw refusal(`Line ${row.line + 1} is a table row whose boxes share their words.`, "Edit the line by hand.");
  const all = (row.row?.cells ?? []).map((cell, column) => ({ column, label: "", text: decode(cell) }));
  const cells = box?.cells ?? all.filter((cell) => cell.text);
  return rewriteCells(source, row, { cells, separator: " · " }, text, escaping);
}
