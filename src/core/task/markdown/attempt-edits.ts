// Changes a failed attempt, in each of the forms that attempts.ts reads.
import { refusal } from "../../common/errors";
import type { Escaping, NewItem } from "../entries";
import type { Splice } from "../model";
import type { Source } from "../source";
import { columnsOf, EVIDENCE_IN_CELL, piecesOfAttempt } from "./attempts";
import { encode } from "./escape";
import { boldLine } from "./inline";
import { valueOf } from "./labels";
import { isLeadIn, type Block } from "./outline";
import type { Place } from "./place";
import { clearIn, replaceIn, rewritePieces } from "./rewrite";
import { cellText, rewriteCells, setCell } from "./table";
import { attributeLine, indentUnder, itemLines, marginOf, prefixOf } from "./write";

export function rewordAttempt(source: Source, block: Block, text: string, escaping: Escaping): Splice[] {
  if (block.row) return setCell(source, block, columnsOf(block.row).change, text, escaping);
  const { change } = piecesOfAttempt(source, block);
  if (change.length > 0) return rewritePieces(source, change, text, escaping);
  const bold = block.kind === "item" ? undefined : boldLine(block.raw);
  const title = bold === undefined ? undefined : { from: 2, to: 2 + bold.length };
  return [replaceIn(source, block, title, (indent) => encode(text, indent, escaping))];
}

function setRowResult(source: Source, block: Block, result: string | null, escaping: Escaping): Splice[] {
  if (!block.row) return [];
  const { result: column, resultCells: cells } = columnsOf(block.row);
  if (!result) return cells.flatMap((cell) => setCell(source, block, cell.column, "", "none"));
  if (cells.length > 0) return rewriteCells(source, block, { cells, separator: "; " }, result, escaping);
  if (column >= 0) return setCell(source, block, column, result, escaping);
  throw refusal(`Line ${block.line + 1} is a row of a table with no "Result" column.`, "Add that column by hand.");
}

export function setAttemptResult(source: Source, place: Place, result: string | null, escaping: Escaping): Splice[] {
  const { block, value } = place;
  if (block.row) return setRowResult(source, block, result, escaping);
  const prefix = prefixOf(source, block);
  if (value) {
    // An attempt on its key's line has no room for a result, so it becomes an item under the key.
    const item = { text: valueOf(block, value), result, escaping };
    const lines = itemLines("failedAttempts", item, `${indentUnder(prefix)}- `);
    return result ? [clearIn(source, block, value), source.insertAfter(block.last, lines)] : [];
  }
  const pieces = piecesOfAttempt(source, block);
  if (pieces.result.length > 0 || !result) return rewritePieces(source, pieces.result, result ?? "", escaping);

  const withResult = (start: string): string => start + encode(result, `${marginOf(start)}  `, escaping);
  const keyed = pieces.change.findLast((piece) => piece.block !== block)?.block;
  if (keyed) return [source.insertAfter(keyed.last, withResult(`${prefixOf(source, keyed)}result: `))];
  if (block.kind === "item") return [source.insertAfter(block.last, withResult(attributeLine(prefix, "result", "")))];
  if (block.kind === "heading" || isLeadIn(block)) return [source.insertAfter(block.last, withResult("- result: "))];
  return [
    source.splice(block.start, block.start, "- "),
    source.insertAfter(block.last, withResult(attributeLine(`${prefix}- `, "result", ""))),
  ];
}

/** Adds a failed attempt below the last row of a table. Gives undefined if no column could hold its result. */
export function appendAttemptRow(source: Source, last: Block, item: NewItem): Splice | undefined {
  const { header = [], cells: above = [] } = last.row ?? {};
  const { change, result, evidence, counters } = columnsOf({ header, cells: above });
  const spare = header.findLastIndex((_, index) => index !== change && index !== evidence && !counters.includes(index));
  const outcome = result >= 0 ? result : spare;
  if (change < 0 || outcome < 0) return undefined;
  const cells = header.map((name, index) => (name === "#" ? String((parseInt(above[index] ?? "") || 0) + 1) : ""));
  cells[change] = item.text;
  cells[outcome] = item.result ?? "";
  if (item.evidence && evidence >= 0) cells[evidence] = item.evidence;
  else if (item.evidence) cells[outcome] = `${item.result ?? ""}${EVIDENCE_IN_CELL}${item.evidence}`.trimStart();
  const row = `| ${cells.map((text) => text && cellText(text, item.escaping ?? "none")).join(" | ")} |`;
  return source.insertAfter(last.last, prefixOf(source, last) + row);
}
