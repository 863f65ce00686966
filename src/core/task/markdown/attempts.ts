import type { Source } from "../source";
import { attributeOf } from "../synonyms";
import { isPlaceholder } from "../values";
import { boxOf } from "./find-box";
import { boldLine, decode, withoutComments } from "./inline";
import { attributeIn, valueOf } from "./labels";
import { descendants, isLeadIn, type Block, type Cell } from "./outline";
import { proseOf } from "./prose";
import type { Piece } from "./rewrite";

export interface FoundAttempt {
  block: Block;
  text: string;
  result?: string;
  evidence?: string;
}

type Row = NonNullable<Block["row"]>;

/** In a table with no column for it, the evidence follows the result. */
export const EVIDENCE_IN_CELL = " Evidence: ";

interface Columns {
  change: number;
  result: number;
  evidence: number;
  /** Those that number or date the rows. */
  counters: number[];
  /** The cells that make up a row's result. */
  resultCells: Cell[];
}

export function columnsOf({ cells, header }: Row): Columns {
  const column = (wanted: string): number => header.findIndex((name) => attributeOf(name) === wanted);
  const counters = header.flatMap((name, index) =>
    /^(?:#|no\.?|date)$/i.test(name) || /^\d+$/.test(cells[index] ?? "") ? index : [],
  );
  const change = column("change") >= 0 ? column("change") : header.findIndex((_, index) => !counters.includes(index));
  const result = column("result");
  const evidence = column("evidence");
  const filled = [...cells.keys()].filter(
    (index) => cells[index] && index !== change && index !== evidence && header[index] !== "#",
  );
  const resultCells = filled.map((index) => {
    const needsName = index !== result && (filled.length > 1 || counters.includes(index));
    return { column: index, label: needsName ? `${header[index] ?? ""}: ` : "", text: decode(cells[index] ?? "") };
  });
  return { change, result, evidence, counters, resultCells };
}

function fromRow(block: Block, row: Row): FoundAttempt[] {
  const { change, evidence, resultCells } = columnsOf(row);
  const text = decode(row.cells[change] ?? "");
  if (!text || isPlaceholder(withoutComments(row.cells[change] ?? "").trim())) return [];
  const result = resultCells.map((cell) => cell.label + cell.text).join("; ");
  // The space lets a result that is nothing but "Evidence: …" match too.
  const padded = ` ${result}`;
  const cited = evidence < 0 ? padded.lastIndexOf(EVIDENCE_IN_CELL) : -1;
  if (cited < 0) return [{ block, text, result, evidence: decode(row.cells[evidence] ?? "") }];
  const citation = padded.slice(cited + EVIDENCE_IN_CELL.length);
  return [{ block, text, result: result.slice(0, cited).trimEnd(), evidence: citation }];
}

/** One attempt is a title over keys such as `result:`, or over plain lines that tell what happened. */
export function piecesOfAttempt(source: Source, block: Block): Record<"change" | "result" | "evidence", Piece[]> {
  const pieces = { change: [] as Piece[], result: [] as Piece[], evidence: [] as Piece[] };
  for (const part of [block, ...descendants(block)]) {
    const key = attributeIn(part);
    if (key && key.attribute in pieces)
      pieces[key.attribute as keyof typeof pieces].push({ block: part, value: key, text: valueOf(part, key) });
    else if (part !== block && !boxOf(part)) pieces.result.push({ block: part, text: proseOf(source, [part], false) });
  }
  return pieces;
}

function fromGroup(source: Source, block: Block): FoundAttempt {
  const parts = piecesOfAttempt(source, block);
  const title = block.kind === "item" ? block.raw : (boldLine(block.raw) ?? block.raw);
  const textOf = (pieces: Piece[]): string => pieces.flatMap(({ text }) => text || []).join("\n");
  return {
    block,
    text: textOf(parts.change) || decode(title),
    result: textOf(parts.result),
    evidence: textOf(parts.evidence),
  };
}

/** Reads attempts written as a list, a table, a bold line over bullets, or one subheading each. */
export function attemptsIn(source: Source, blocks: Block[]): FoundAttempt[] {
  return blocks.flatMap((block) => {
    if (boxOf(block) || block.fence || (isPlaceholder(block.raw) && block.children.length === 0)) return [];
    if (block.row) return fromRow(block, block.row);
    if (isLeadIn(block) && !boldLine(block.raw)) return attemptsIn(source, block.children);
    return [fromGroup(source, block)];
  });
}
