// The cells of a table row.
import type { Escaping } from "../entries";
import { encode, oneLine } from "./escape";
import { BOX } from "./inline";
import type { Block } from "./outline";

/** A cell that is part of a text, which shows it after `label`. */
export interface Cell {
  column: number;
  label: string;
  text: string;
}

/** A cell starts after a `|`, or at the start of a row that has none there. An escaped `\|` is part of it. */
const CELL = /(?<=^(?!\|)|(?<!\\)\|)(?:\\\||[^|])*/g;

/** Where a cell's words lie, after any box. */
export function cellSpan({ raw }: Block, column: number): { from: number; to: number } | undefined {
  const cell = [...raw.matchAll(CELL)][column];
  if (!cell) return undefined;
  const words = cell[0].trim();
  const start = cell.index + (words ? cell[0].indexOf(words) : 0);
  return { from: start + (BOX.exec(words)?.[0].length ?? 0), to: start + words.length };
}

export const cellText = (text: string, escaping: Escaping): string =>
  oneLine(encode(text, "", escaping === "blocks" ? "none" : escaping)).replaceAll("|", "\\|");
