// What moving a box means, in any syntax.
import { refusal, type TaskError } from "../../common/errors";
import type { LineRange } from "../entries";
import type { Box, Splice } from "../model";
import { applySplices, type Source } from "../source";

type Nested = Pick<Box, "depth" | "line">;

/** The index after the last box that is nested under this one. */
function endOfGroup(boxes: Nested[], index: number): number {
  const depth = boxes[index]?.depth ?? 0;
  const end = boxes.findIndex((box, at) => at > index && box.depth <= depth);
  return end < 0 ? boxes.length : end;
}

/** The places that a box can take: `to` is its index once it has passed the box at `past`. */
function destinationsOf(boxes: Nested[], index: number): { to: number; past: number }[] {
  const depth = boxes[index]?.depth ?? 0;
  const parent = boxes.findLastIndex((box, at) => at < index && box.depth < depth);
  const end = parent < 0 ? boxes.length : endOfGroup(boxes, parent);
  const size = endOfGroup(boxes, index) - index;
  const places = [];
  for (let past = parent + 1; past < end; past = endOfGroup(boxes, past)) {
    if (past !== index) places.push({ past, to: past < index ? past : endOfGroup(boxes, past) - size });
  }
  return places;
}

/** The `to` that moves a box one place up or down among those of its level, if there is such a place. */
export function neighbourPlace(boxes: Nested[], index: number, direction: "up" | "down"): number | undefined {
  const places = destinationsOf(boxes, index).map(({ to }) => to);
  return direction === "up" ? places.findLast((to) => to < index) : places.find((to) => to > index);
}

/** The index of the last box that a move passes. Nested boxes go with their parent, and never leave it. */
export function boxToPass(boxes: Nested[], index: number, to: number): number {
  const place = destinationsOf(boxes, index).find((place) => place.to === to);
  if (place) return place.past;
  throw refusal(
    `The box on line ${boxes[index]?.line} cannot go to place ${to + 1}, since that would part a nested box from its parent.`,
    "Move it among the boxes of its own level, or move the lines by hand.",
  );
}

export const differentLists = (line: number): TaskError =>
  refusal(`The box on line ${line} would have to go into another list of the file.`, "Move it by hand.");

/** The old index of each box, in the order after a move. */
export function orderAfterMove(boxes: Nested[], index: number, to: number): number[] {
  const order = [...boxes.keys()];
  const group = order.splice(index, endOfGroup(boxes, index) - index);
  return order.toSpliced(to, 0, ...group);
}

/**
 * Moves lines to the far side of others. `withGap` takes along the blank lines that space out a list. `changes` are
 * splices to make as well, and may lie within the lines that move.
 */
export function moveLines(
  source: Source,
  own: LineRange,
  target: LineRange,
  withGap: boolean,
  changes: Splice[] = [],
): Splice[] {
  const start = source.start(own.first);
  const end = source.end(own.last);
  const isInside = (splice: Splice): boolean => splice.start >= start && splice.start <= end;
  const inside = changes.filter(isInside).map((it) => ({ ...it, start: it.start - start, end: it.end - start }));
  const outside = changes.filter((splice) => !isInside(splice));
  const text = applySplices(source.text.slice(start, end), inside);
  if (target.first > own.first) {
    let next = own.last + 1;
    while (withGap && next < target.first && !source.line(next).trim()) next++;
    const at = source.end(target.last);
    const gap = source.text.slice(end, source.start(next));
    return [{ start, end: source.start(next), text: "" }, { start: at, end: at, text: gap + text }, ...outside];
  }
  let previous = own.first - 1;
  while (withGap && previous > target.last && !source.line(previous).trim()) previous--;
  const at = source.start(target.first);
  const gap = source.text.slice(source.end(previous), start);
  return [{ start: at, end: at, text: text + gap }, { start: source.end(previous), end, text: "" }, ...outside];
}
