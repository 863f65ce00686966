import type { Node, Pair } from "../record/nodes";

const plain = (key: string): string => key.toLowerCase().replace(/[\s_-]/g, "");

export const isOneOf = (key: string, names: string[]): boolean => names.some((name) => plain(name) === plain(key));

/** A node's pairs with these names, in the names' order. Of a repeated key the last counts, as for any JSON reader. */
export function pairsNamed(node: Node, names: string[]): Pair[] {
  if (node.kind !== "mapping") return [];
  const byName = new Map(node.pairs.map((pair) => [plain(pair.key), pair]));
  return names.flatMap((name) => byName.get(plain(name)) ?? []);
}

export const wordsIn = (node: Node | undefined): string => (node?.kind === "scalar" ? (node.text?.trim() ?? "") : "");

/** The first of these keys that has words. */
export const wordsPair = (node: Node, names: string[]): Pair | undefined =>
  pairsNamed(node, names).find(({ value }) => wordsIn(value));

export const valueOf = (node: Node, ...names: string[]): string => wordsIn(wordsPair(node, names)?.value);

export const itemsIn = (node: Node | undefined): Node[] => (node?.kind === "sequence" ? node.items : []);
