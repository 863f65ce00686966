import type { Entry } from "../entries";
import { labelOf } from "./labels";
import { ancestors, lastLine, type Block } from "./outline";

/** A part of a block's own source. */
export interface TextRange {
  from: number;
  to: number;
}

/** Where a value stands: within a block's own source, or in the blocks of a section's body. */
export interface Place {
  block: Block;
  value?: TextRange;
  body?: Block[];
  /** The blocks under an item that are part of its text. */
  continuation?: Block[];
  /** Which of the line's names or globs it is. */
  nthName?: number;
  /** Which of a row's boxes it is. */
  nthBox?: number;
  /** The body is a remark such as "None, it is all sent", which a new value must not replace. */
  keepsBody?: boolean;
}

/** Where an entry lies. `more` are the blocks beside its place that add to its meaning. */
export function linesOfPlace({ block, value, body }: Place, more: Block[]): Pick<Entry, "ownLines" | "extent"> {
  return {
    ownLines() {
      const labels = ancestors(block).filter((parent) => parent.level !== 1 && labelOf(parent));
      return [...labels, block, ...(body ?? []), ...more].map(({ line, last }) => ({ first: line, last }));
    },
    extent() {
      if (body) return { first: block.line, last: (body.at(-1) ?? block).last };
      return { first: block.line, last: value || block.kind === "heading" ? block.last : lastLine(block) };
    },
  };
}
