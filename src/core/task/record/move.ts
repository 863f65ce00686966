import { refusal } from "../../common/errors";
import type { Span } from "../../common/spans";
import { moveLines } from "../edit/move";
import type { LineRange } from "../entries";
import type { Splice } from "../model";
import { applySplices, type Source } from "../source";
import type { Node, Sequence } from "./nodes";
import type { RecordWriter } from "./write";

/** An item's lines, with the comments right above it and those indented under it. */
function blockRange(writer: RecordWriter, list: Sequence, item: Node): LineRange {
  const { source } = writer;
  const dash = source.column(list.start);
  const commentAt = (line: number): number => /^\s*(?=#)/.exec(source.line(line))?.[0].length ?? NaN;
  let first = writer.dashLine(item);
  while (commentAt(first - 1) <= dash) first--;
  let last = source.lineAt(item.end);
  while (commentAt(last + 1) > dash) last++;
  return { first, last };
}

/** An item between brackets with the comments before it, and the rest of its line if that is at most a comment. */
function flowSpans(source: Source, list: Sequence, index: number): { body: Span; tail?: Span } {
  const item = list.items[index] ?? list;
  const from = list.items[index - 1]?.end ?? list.start + 1;
  const gap = source.text.slice(from, item.start);
  // What is on the line before belongs to the item before.
  const taken = /^[ \t]*,?(?:.*[\r\n])?\s*,?\s*/.exec(gap)?.[0].length ?? 0;
  const lineEnd = source.end(source.lineAt(item.end));
  const rest = /^(?:\s*,)?(\s*(?:(?:\/\/|#).*|\/\*(?:(?!\*\/).)*\*\/\s*)?)$/.exec(source.text.slice(item.end, lineEnd));
  const body = { start: from + taken, end: item.end };
  return rest ? { body, tail: { start: lineEnd - (rest[1]?.length ?? 0), end: lineEnd } } : { body };
}

/** The items change places, and the commas stay. */
function moveInFlow(source: Source, list: Sequence, from: number, to: number, changes: Splice[]): Splice[] {
  const first = Math.min(from, to);
  const places = list.items.slice(first, Math.max(from, to) + 1).map((_, at) => flowSpans(source, list, first + at));
  const items = from < to ? [...places.slice(1), ...places.slice(0, 1)] : [...places.slice(-1), ...places.slice(0, -1)];
  const textOf = (span?: Span): string => {
    if (!span) return "";
    const inside = changes.filter(({ start }) => start >= span.start && start < span.end);
    const shifted = inside.map((it) => ({ ...it, start: it.start - span.start, end: it.end - span.start }));
    return applySplices(source.text.slice(span.start, span.end), shifted);
  };
  return places.flatMap(({ body, tail }, index) => {
    const comment = textOf(items[index]?.tail);
    if (!tail && comment.trim())
      throw refusal(
        `Line ${source.lineAt(body.end) + 1} has no room for the comment of the item that would go there.`,
        "Move the item by hand.",
      );
    return [{ ...body, text: textOf(items[index]?.body) }, ...(tail ? [{ ...tail, text: comment }] : [])];
  });
}

/** `changes` are splices to make as well, within the items that change places. */
export function moveItem(
  writer: RecordWriter,
  list: Sequence,
  item: Node,
  past: Node,
  changes: Splice[] = [],
): Splice[] {
  if (list.flow) return moveInFlow(writer.source, list, list.items.indexOf(item), list.items.indexOf(past), changes);
  return moveLines(writer.source, blockRange(writer, list, item), blockRange(writer, list, past), true, changes);
}
