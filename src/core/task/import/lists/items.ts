import { asList, type Mapping, type Node, type Pair, type Sequence } from "../../record/nodes";
import { rankOf } from "../../status";
import { ITEM_KEYS, type ListFormat } from "./formats";

const plain = (key: string): string => key.toLowerCase().replace(/[\s_-]/g, "");

export const isOneOf = (key: string, names: string[]): boolean => names.some((name) => plain(name) === plain(key));

/** A node's pairs with these names, in the names' order. Of a repeated key the last counts, as for any JSON reader. */
export function pairsNamed(node: Node, names: string[]): Pair[] {
  if (node.kind !== "mapping") return [];
  const byName = new Map(node.pairs.map((pair) => [plain(pair.key), pair]));
  return names.flatMap((name) => byName.get(plain(name)) ?? []);
}

export const textIn = (node: Node | undefined): string => (node?.kind === "scalar" ? (node.text?.trim() ?? "") : "");

/** The first of these keys that has words. */
export const wordsPair = (node: Node, names: string[]): Pair | undefined =>
  pairsNamed(node, names).find(({ value }) => textIn(value));

export const valueUnder = (node: Node, ...names: string[]): string => textIn(wordsPair(node, names)?.value);

export const itemsIn = (node: Node | undefined): Node[] => (node?.kind === "sequence" ? node.items : []);

// The items of another tool's list, flattened, with the nested ones after their parent.

export interface ListItem {
  node: Mapping;
  list: Sequence;
  textPair: Pair;
  /** Absent until it is first ticked. */
  statePair?: Pair;
  text: string;
  state: string;
  id: string;
  after: string[];
  priority?: number;
  depth: number;
  details: string[];
}

export interface ListItems {
  /** Those that become criteria, whether they are done or not. */
  counted: ListItem[];
  cancelled: ListItem[];
  /** Those with no words to show. */
  unnamed: Node[];
}

const CANCELLED = /^(?:cancell?ed|won'?t[ _-]?(?:do|fix))$/i;

export const isCancelled = (item: Node): boolean => CANCELLED.test(valueUnder(item, ...ITEM_KEYS.done));

function detailsOf(node: Node, textPair: Pair, format: ListFormat): string[] {
  return pairsNamed(node, [...format.detailKeys, ...ITEM_KEYS.howToTest])
    .flatMap(({ value }) => asList(value))
    .map((part) => textIn(part) || valueUnder(part, "text", "criterion", "step", ...ITEM_KEYS.text))
    .filter((text) => text && text !== textIn(textPair.value));
}

export function itemsOf(list: Sequence, format: ListFormat): ListItems {
  const items: ListItems = { counted: [], cancelled: [], unnamed: [] };
  const visit = (siblings: Sequence, parent: ListItem | undefined, isUnderCancelled: boolean): void => {
    // A subtask is numbered within its task, and so are the subtasks that it depends on.
    const fullId = (id: string): string => (id && parent?.id && /^\d+$/.test(id) ? `${parent.id}.${id}` : id);
    for (const node of siblings.items) {
      const textPair = wordsPair(node, ITEM_KEYS.text);
      const children = pairsNamed(node, format.childKey ? [format.childKey] : [])[0]?.value;
      if (node.kind !== "mapping" || !textPair) {
        items.unnamed.push(node);
        if (children?.kind === "sequence") visit(children, parent, isUnderCancelled);
        continue;
      }
      const [statePair] = pairsNamed(node, ITEM_KEYS.done).filter(({ value }) => value.kind === "scalar");
      const item: ListItem = {
        node,
        list: siblings,
        textPair,
        statePair,
        text: textIn(textPair.value),
        state: textIn(statePair?.value),
        id: fullId(valueUnder(node, "id")),
        after: itemsIn(pairsNamed(node, ITEM_KEYS.after)[0]?.value).flatMap((id) => fullId(textIn(id)) || []),
        priority: rankOf(valueUnder(node, ...ITEM_KEYS.priority)),
        depth: parent ? parent.depth + 1 : 0,
        details: detailsOf(node, textPair, format),
      };
      const isOut = isUnderCancelled || isCancelled(node);
      (isOut ? items.cancelled : items.counted).push(item);
      if (children?.kind === "sequence") visit(children, item, isOut);
    }
  };
  visit(list, undefined, false);
  return items;
}
