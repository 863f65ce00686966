// Splices that put new text in the place of old, and leave comments where they are.
import type { Escaping } from "../entries";
import type { Splice } from "../model";
import { spellingFor } from "../progress-words";
import type { Source } from "../source";
import { encode, oneLine } from "./escape";
import { boxOf, rowsOfTable, withoutEmphasis, type FoundBox } from "./find-box";
import { commentsIn, isTicked } from "./inline";
import { cellSpan, descendants, lastLine, type Block } from "./outline";
import type { TextRange } from "./place";
import { proseOf } from "./prose";
import { indentUnder, marginOf, prefixOf } from "./write";

/** One of the blocks that a text is made of, a line of it each. */
export interface Piece {
  block: Block;
  value?: TextRange;
  /** What it reads as, with its bullet if the text shows one. */
  text: string;
  bulleted?: boolean;
}

export function replaceIn(
  source: Source,
  block: Block,
  value: TextRange | undefined,
  write: (indent: string) => string,
): Splice {
  const { from, to } = value ?? { from: 0, to: block.raw.length };
  // A heading has one line only, and so has a value with something after it.
  const isOneLine = block.kind === "heading" || to < block.raw.length;
  const text = isOneLine ? oneLine(write("")) : write(indentUnder(prefixOf(source, block)));
  const touchesKey = from === to && /\S/.test(source.text[block.start + from - 1] ?? "");
  const comments = commentsIn(block.raw.slice(from, to)).join("");
  const splice = source.splice(block.start + from, block.start + to, (touchesKey && text ? " " : "") + text);
  return { ...splice, text: splice.text + comments };
}

/** Empties a value, with the space before it. */
export function clearIn(source: Source, block: Block, value: TextRange): Splice {
  const splice = replaceIn(source, block, value, () => "");
  return { ...splice, start: splice.start - Number(source.text[splice.start - 1] === " ") };
}

/** Removes a block's own lines, but for the comments in them. */
export function dropBlock(source: Source, block: Block): Splice {
  const comments = block.fence ? "" : commentsIn(block.raw).join("").trim();
  if (!comments) return source.removeLines(block.line, block.last);
  const indent = marginOf(source.line(block.line));
  return { start: source.start(block.line), end: source.end(block.last), text: indent + comments };
}

/** Blocks that follow the first of a text, or all of a section's body. */
export const piecesOf = (source: Source, blocks: Block[], bulleted = true): Piece[] =>
  blocks.map((block) => ({
    block,
    text: proseOf(source, [block], bulleted),
    bulleted: bulleted && block.kind === "item",
  }));

/** Gives the items after the first the bullet of their list, or the numbers that follow. */
function withBulletsOf(prefix: string, items: string): string {
  let added = 0;
  return items.replaceAll(`\n${marginOf(prefix)}- `, () => {
    added++;
    return `\n${prefix.replace(/\d+/, (number) => String(Number(number) + added))}`;
  });
}

function replacePiece(source: Source, piece: Piece, text: string, escaping: Escaping): Splice[] {
  const { block, value } = piece;
  if (block.fence) return [source.splice(source.start(block.line + 1), source.end(block.last - 1), text)];
  if (!piece.bulleted) return [replaceIn(source, block, value, (indent) => encode(text, indent, escaping))];
  const outer = marginOf(source.line(block.line));
  if (text.startsWith("- ") && escaping === "blocks")
    return [
      replaceIn(source, block, value, () =>
        withBulletsOf(prefixOf(source, block), encode(text, outer, escaping).slice(2)),
      ),
    ];
  const withoutBullet = { start: source.start(block.line) + outer.length, end: block.start, text: "" };
  return [withoutBullet, replaceIn(source, block, value, () => encode(text, outer, escaping))];
}

/** The pieces that differ from the new text, and the part of it that they stand for. */
function changedPart(pieces: Piece[], text: string): { changed: Piece[]; text: string } {
  const changed = [...pieces];
  let rest = text;
  for (let last = changed.at(-1); last && changed.length > 1; last = changed.at(-1)) {
    if (!rest.endsWith(`\n${last.text}`)) break;
    rest = rest.slice(0, -last.text.length - 1);
    changed.pop();
  }
  for (let first = changed[0]; first && changed.length > 1; first = changed[0]) {
    if (!`${rest}\n`.startsWith(`${first.text}\n`)) break;
    rest = rest.slice(first.text.length + 1);
    changed.shift();
  }
  return { changed, text: rest };
}

/** Gives a text of several blocks new words. With "blocks", the paragraphs, items and fences that still hold stay. */
export function rewritePieces(source: Source, pieces: Piece[], wanted: string, escaping: Escaping): Splice[] {
  const { changed, text } = escaping === "blocks" ? changedPart(pieces, wanted) : { changed: pieces, text: wanted };
  const [first, ...rest] = changed;
  if (!first || !text) return changed.map(({ block }) => dropBlock(source, block));
  if (first.block.row) return [];
  const replaced = first.text === text ? [] : replacePiece(source, first, text, escaping);
  return [...replaced, ...rest.map(({ block }) => dropBlock(source, block))];
}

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
  if (box.isImplied) return { start, end, text: ` [${checked ? (others.find(isTicked) ?? "x") : " "}]` };
  return { start, end, text: spellingFor(checked, box.mark, others.filter(isWord)) };
}
