import type { Span } from "../../common/spans";
import type { Entry, LineRange } from "../entries";
import type { Source } from "../source";
import { attributeOf, checkOptionOf } from "../synonyms";

/** YAML and JSON, parsed to one shape that keeps the offset of everything. */
export type Node = Scalar | Sequence | Mapping;

export interface Scalar extends Span {
  kind: "scalar";
  /** Null when the value is absent. Numbers and booleans stay as they were typed. */
  text: string | null;
  quoted: boolean;
}

export interface Sequence extends Span {
  kind: "sequence";
  /** Written in brackets, as all JSON is, and not with dashes. */
  flow: boolean;
  items: Node[];
}

export interface Pair extends Span {
  key: string;
  keyEnd: number;
  value: Node;
}

export interface Mapping extends Span {
  kind: "mapping";
  /** Written in braces, and not by indentation. */
  flow: boolean;
  pairs: Pair[];
}

export const membersOf = (node: Sequence | Mapping): Span[] => (node.kind === "mapping" ? node.pairs : node.items);

/** A value may be a list or just one item: `check: [make, lint]` or `check: make`. */
export const asList = (node: Node): Node[] => (node.kind === "sequence" ? node.items : [node]);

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
