import type { Source } from "../source";
import { decode } from "./inline";
import { joinCells } from "./labels";
import type { Block } from "./outline";

/** The lines between a fence's markers. */
export const fenceLines = (source: Source, { line, last, fence }: Block): string[] =>
  source.lines.slice(line + 1, fence?.closed ? last : last + 1);

/** Several blocks as one text, a line each. Items after the first block keep a bullet. */
export function proseOf(source: Source, blocks: Block[], bulletFirst = blocks.length > 1): string {
  return blocks
    .map((block, index) => {
      if (block.fence) return fenceLines(source, block).join("\n").trim();
      if (block.row) return joinCells(block.row.cells);
      return (block.kind === "item" && (index > 0 || bulletFirst) ? "- " : "") + decode(block.raw);
    })
    .filter(Boolean)
    .join("\n");
}
