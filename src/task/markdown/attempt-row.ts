import type { NewItem } from "../entries";
import type { Splice } from "../model";
import type { Source } from "../source";
import { columnsOf, EVIDENCE_IN_CELL } from "./attempts";
import { cellText } from "./row";
import type { Block } from "./outline";
import { prefixOf } from "./write";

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
