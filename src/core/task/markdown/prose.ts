import type { Extra } from "../model";
import type { Source } from "../source";
import { boxOf } from "./find-box";
import { decode, withoutComments } from "./inline";
import { joinCells, labelOf } from "./labels";
import { descendants, isLeadIn, type Block } from "./outline";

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

/** For each section, the lines that no field accounts for. */
export function extrasOf(source: Source, root: Block, fileTitle: Block | undefined, used: Set<Block>): Extra[] {
  const sections = [root, ...descendants(root).filter((block) => block.kind === "heading")];
  return sections.flatMap((section) => {
    const own = section.children
      .filter((child) => child.kind !== "heading")
      .flatMap((child) => [child, ...descendants(child)]);
    const left = own.filter(
      (block) => !used.has(block) && !(isLeadIn(block) && block.children.some((child) => used.has(child))),
    );
    const lines = left.flatMap((block, index) => {
      const header =
        block.row && left[index - 1]?.row?.header !== block.row.header ? [`| ${block.row.header.join(" | ")} |`] : [];
      return [...header, ...source.lines.slice(block.line, block.last + 1)];
    });
    const text = withoutComments(lines.join("\n")).trimEnd();
    const isSection = section !== root && section !== fileTitle;
    const title = isSection ? decode(section.raw) : "Notes";
    const line = (isSection ? section.line : (left[0]?.line ?? 0)) + 1;
    const isUnplaced = isSection && !labelOf(section) && !boxOf(section);
    return text ? [{ title, text, line, ...(isUnplaced && { isUnplaced }) }] : [];
  });
}
