import type { Entry } from "../entries";
import { labelOf } from "./labels";
import { ancestors, lastLine, type Block } from "./outline";
import type { Place } from "./site";

/** Where an entry lies. `more` are the blocks beside its place that add to its meaning. */
export function linesOf({ block, value, body }: Place, more: Block[]): Pick<Entry, "ownLines" | "extent"> {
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
