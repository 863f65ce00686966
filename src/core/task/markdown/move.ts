import { refusal } from "../../common/errors";
import { moveLines } from "../edit/move";
import type { LineRange } from "../entries";
import type { Splice } from "../model";
import type { Source } from "../source";
import { lastLine, type Block } from "./outline";
import type { Place } from "./place";
import { prefixOf } from "./write";

/** Trackers fence their lists with comments such as `<!-- AC:BEGIN -->`, which belong to no item. */
const MARKER = /\b(?:BEGIN|START|END)\b/;

/** An item's lines, with the comments right above it and those indented under it. */
function rangeOf(source: Source, block: Block): LineRange {
  const indentOf = (line: number): number => source.line(line).search(/\S/);
  const opensComment = (line: number): boolean => /^\s*<!--/.test(source.line(line)) && !MARKER.test(source.line(line));
  const closesComment = (line: number): boolean => /-->\s*$/.test(source.line(line));
  const isUnder = (line: number): boolean => opensComment(line) && indentOf(line) > indentOf(block.line);
  let first = block.line;
  while (closesComment(first - 1)) {
    const opening = source.lines.findLastIndex((text, line) => line < first && text.includes("<!--"));
    if (!opensComment(opening) || isUnder(opening)) break;
    first = opening;
  }
  let last = lastLine(block);
  while (isUnder(last + 1)) {
    const closing = source.lines.findIndex((text, line) => line > last && text.includes("-->"));
    if (closing < 0) break;
    last = closing;
  }
  return { first, last };
}

/** Gives the items of a numbered list, in their new order, the numbers that it had. */
function renumber(source: Source, old: Block[], now: Block[]): Splice[] {
  const prefixes = old.map((item) => prefixOf(source, item));
  const last = prefixes.at(-1) ?? "";
  const isAllOnes = prefixes.length > 1 && prefixes[0] === last;
  prefixes.push(isAllOnes ? last : last.replace(/\d+/, (number) => String(Number(number) + 1)));
  return now.flatMap((item, index) => {
    const text = prefixes[index] ?? "";
    return text === prefixOf(source, item) ? [] : { start: source.start(item.line), end: item.start, text };
  });
}

function bulletsAfterMove(source: Source, block: Block, target: Block): Splice[] {
  const isNumbered = (item: Block): boolean => item.kind === "item" && /\d/.test(prefixOf(source, item));
  const listOf = (item: Block): Block[] => (isNumbered(item) ? (item.parent?.children.filter(isNumbered) ?? []) : []);
  const own = listOf(block);
  const joined = listOf(target);
  const left = own.filter((item) => item !== block);
  const closedUp = own.includes(target) ? [] : renumber(source, own, left);
  if (joined.length === 0) {
    const bullet = { start: source.start(block.line), end: block.start, text: prefixOf(source, target) };
    return isNumbered(block) ? [...closedUp, bullet] : [];
  }
  const others = joined.filter((item) => item !== block);
  const place = others.indexOf(target) + Number(target.line > block.line);
  return [...closedUp, ...renumber(source, joined, others.toSpliced(place, 0, block))];
}

/** Moves a box past another. If that one is in another subsection, the box joins it there. */
export function movePast(source: Source, own: Place, other: Place): Splice[] {
  const { block } = own;
  const target = other.block;
  const fixed = [own, other].find((place) => place.value ?? place.block.kind === "heading")?.block;
  if (fixed)
    throw refusal(
      `Line ${fixed.line + 1} is a heading or a key, and not an item of a list.`,
      "Move the lines by hand.",
    );
  const isSibling = block.parent === target.parent;
  if (
    block.kind !== target.kind ||
    block.row?.header !== target.row?.header ||
    (!isSibling && block.level !== target.level)
  )
    throw refusal(
      `Lines ${block.line + 1} and ${target.line + 1} are in lists of different forms or indentation.`,
      "Move the lines by hand.",
    );
  const bullets = bulletsAfterMove(source, block, target);
  return moveLines(source, rangeOf(source, block), rangeOf(source, target), isSibling, bullets);
}
