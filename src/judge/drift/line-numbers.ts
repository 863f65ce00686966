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
