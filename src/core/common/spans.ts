import { countUpTo } from "./collections";

export function lineStarts(text: string): number[] {
  const starts = [0];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) starts.push(at + 1);
  return starts;
}

/** Gives the line of an offset. The text is read once, on the first question. */
export function lineFinder(text: string): (offset: number) => number {
  let starts: number[] | undefined;
  return (offset) => Math.max(1, countUpTo((starts ??= lineStarts(text)), offset, Number));
}

export interface Span {
  start: number;
  end: number;
}

/** Gives the innermost span around an offset. The spans are in the order of their starts. */
export function spanFinder<T extends Span>(spans: T[]): (at: number) => T | undefined {
  const edges: { at: number; span?: T }[] = [];
  const open: T[] = [];
  const closeUpTo = (offset: number): void => {
    for (let last; (last = open.at(-1)) && last.end <= offset;) {
      open.pop();
      edges.push({ at: Math.max(last.end, edges.at(-1)?.at ?? 0), span: open.at(-1) });
    }
  };
  for (const span of spans) {
    closeUpTo(span.start);
    open.push(span);
    edges.push({ at: span.start, span });
  }
  closeUpTo(Number.MAX_SAFE_INTEGER);
  return (at) => edges[countUpTo(edges, at, (edge) => edge.at) - 1]?.span;
}
