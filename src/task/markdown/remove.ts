import type { Splice } from "../model";
import type { Source } from "../source";
import { boxOf } from "./find-box";
import { descendants, lastLine, type Block } from "./outline";
import { marginOf } from "./write";

/** Removes lines, and one of the two blank lines that would then meet. */
export function removeParagraph(source: Source, first: number, last: number): Splice {
  const isBlank = (line: number): boolean => line < source.lines.length - 1 && !source.line(line).trim();
  return source.removeLines(first, last + Number(isBlank(first - 1) && isBlank(last + 1)));
}

const holdsBox = (block: Block): boolean => [block, ...descendants(block)].some(boxOf);

function outdent(source: Source, block: Block, parent: Block): Splice[] {
  const indentOf = ({ line }: Block): string => marginOf(source.line(line));
  const indent = indentOf(block);
  return source.lines.slice(block.line, lastLine(block) + 1).flatMap((text, index) => {
    const start = source.start(block.line + index);
    return text.startsWith(indent) ? { start, end: start + indent.length, text: indentOf(parent) } : [];
  });
}

/** Removes an item with its check and notes. The boxes under it stay, and take its level. */
export function removeItem(source: Source, block: Block): Splice[] {
  if (!block.children.some(holdsBox)) return [removeParagraph(source, block.line, lastLine(block))];
  const below = block.children.flatMap((child) => {
    if (!holdsBox(child)) return source.removeLines(child.line, lastLine(child));
    return block.kind === "item" ? outdent(source, child, block) : [];
  });
  return [source.removeLines(block.line, block.last), ...below];
}
