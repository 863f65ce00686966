import type { Source } from "../source";
import { detailOf, isPlaceholder } from "../synonyms";
import { boldLine, decode } from "./inline";
import { boxOf, detailIn, valueOf } from "./labels";
import { descendants, isLeadIn, type Block } from "./outline";
import { proseOf } from "./prose";

export interface FoundAttempt {
  block: Block;
  text: string;
  result?: string;
  evidence?: string;
}

function fromRow(block: Block, { cells, header }: NonNullable<Block["row"]>): FoundAttempt[] {
  const column = (wanted: string): number => header.findIndex((name) => detailOf(name) === wanted);
  const firstWords = header.findIndex(
    (name, index) => !/^(?:#|no\.?|date)$/i.test(name) && !/^\d+$/.test(cells[index] ?? ""),
  );
  const change = column("change") >= 0 ? column("change") : firstWords;
  const evidence = column("evidence");
  const text = decode(cells[change] ?? "");
  if (!text || isPlaceholder(text)) return [];
  const rest = cells.flatMap((cell, index) => {
    if (!cell || index === change || index === evidence || header[index] === "#") return [];
    return index === column("result") ? decode(cell) : `${header[index] ?? ""}: ${decode(cell)}`;
  });
  return [{ block, text, result: rest.join("; "), evidence: decode(cells[evidence] ?? "") }];
}

/** One attempt: a title over keys such as `result:`, or over plain lines that tell what happened. */
function fromGroup(source: Source, block: Block): FoundAttempt {
  const parts = { change: [] as string[], result: [] as string[], evidence: [] as string[] };
  for (const part of [block, ...descendants(block)]) {
    const key = detailIn(part);
    if (key && key.detail in parts) parts[key.detail as keyof typeof parts].push(valueOf(part, key));
    else if (part !== block && !boxOf(part)) parts.result.push(proseOf(source, [part], false));
  }
  const title = block.kind === "item" ? block.raw : (boldLine(block.raw) ?? block.raw);
  const [change, result, evidence] = [parts.change, parts.result, parts.evidence].map((lines) =>
    lines.filter(Boolean).join("\n"),
  );
  return { block, text: change || decode(title), result, evidence };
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
