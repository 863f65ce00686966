import type { Entry, LineRange } from "../entries";
import type { Source } from "../source";
import { attributeOf, checkOptionOf } from "../synonyms";
import type { Node, Pair } from "./nodes";

/** Where an entry lies: a key's value, or one item of its list. Keys that we do not know are notes on an item. */
export function linesOf(source: Source, pair: Pair, node: Node): Pick<Entry, "ownLines" | "extent"> {
  const range = (start: number, end: number): LineRange => ({ first: source.lineAt(start), last: source.lineAt(end) });
  return {
    ownLines() {
      const key = range(pair.start, pair.keyEnd);
      if (node.kind !== "mapping") return [key, range(node.start, node.end)];
      const known = node.pairs
        .filter(({ key }) => attributeOf(key) ?? checkOptionOf(key))
        .map(({ start, end }) => range(start, end));
      return [key, range(node.start, node.start), ...known, ...(node.flow ? [range(node.end, node.end)] : [])];
    },
    extent: () => range(node.start, node.end),
  };
}
