// Tells which tool's list a JSON file is, and where in it the items are.
import type { Mapping, Node, Pair, Sequence } from "../../record/nodes";
import { recordKeyMeaning } from "../../synonyms";
import { ITEM_KEYS, LIST_FORMATS, type ListFormat } from "./formats";
import { itemsIn, pairsNamed, wordsPair } from "./items";

export interface FoundList {
  format: ListFormat;
  items: Sequence;
  /** The root's pairs that hold lists, and so are no fields of the task. */
  listPairs: Pair[];
  /** For a file with several lists. */
  tag?: { name: string; content: Mapping; others: string[]; missing?: string };
}

const hasState = (item: Node): boolean => pairsNamed(item, ITEM_KEYS.done).length > 0;

function isListOfWork(node: Node): node is Sequence {
  const items = itemsIn(node);
  return (
    node.kind === "sequence" &&
    (items.length === 0 || items.some((item) => hasState(item) && wordsPair(item, ITEM_KEYS.text)))
  );
}

const listPairIn = (node: Node, format: ListFormat): Pair | undefined =>
  pairsNamed(node, format.listKeys).find(({ value }) => isListOfWork(value));

/** A record of our own may have a key such as `tasks` beside its criteria. */
function isOwnRecord(root: Mapping, items: Sequence): boolean {
  const isOurs = ({ key }: Pair): boolean =>
    recordKeyMeaning(key)?.topic === "criteria" || /^(?:task.?id|approved.?goal)$/i.test(key);
  return root.pairs.some(isOurs) && !items.items.some((item) => pairsNamed(item, ["passes"]).length > 0);
}

function taggedList(root: Mapping, format: ListFormat, tagInUse: TagInUse): FoundList | undefined {
  // Some files have their tags under a key `tags`.
  const [wrapper] = pairsNamed(root, ["tags"]);
  const wrapped = wrapper?.value.kind === "mapping" ? wrapper.value.pairs : [];
  const tags = [...wrapped, ...root.pairs].filter(({ value }) => listPairIn(value, format));
  if (!format.tags || tags.length === 0) return undefined;
  const wanted = tagInUse(format) ?? format.tags.usual;
  const named = (name?: string): Pair | undefined => tags.findLast(({ key }) => key === name);
  const tag = named(wanted) ?? named(format.tags.usual) ?? tags[0];
  const items = tag && listPairIn(tag.value, format)?.value;
  if (tag?.value.kind !== "mapping" || items?.kind !== "sequence" || isOwnRecord(root, items)) return undefined;
  const others = tags.filter((other) => other !== tag).map(({ key }) => key);
  const missing = tag.key === wanted ? undefined : wanted;
  return {
    format,
    items,
    listPairs: [...tags, ...(wrapper && wrapped.length > 0 ? [wrapper] : [])],
    tag: { name: tag.key, content: tag.value, others, missing },
  };
}

type TagInUse = (format: ListFormat) => string | undefined;

export function findList(root: Node, tagInUse: TagInUse): FoundList | undefined {
  const found = LIST_FORMATS.flatMap((format): FoundList | [] => {
    if (root.kind !== "mapping")
      return format.listKeys.includes("") && isListOfWork(root) ? { format, items: root, listPairs: [] } : [];
    const tagged = taggedList(root, format, tagInUse);
    if (tagged) return tagged;
    const pair = listPairIn(root, format);
    if (pair?.value.kind !== "sequence") return [];
    return isOwnRecord(root, pair.value) ? [] : { format, items: pair.value, listPairs: [pair] };
  });
  // An empty list could be anything's, unless the file has nothing else to go by.
  const isAllThereIs =
    root.kind !== "mapping" || !root.pairs.some(({ key }) => recordKeyMeaning(key)?.topic === "goal");
  return found.find(({ items }) => items.items.length > 0) ?? (isAllThereIs ? found[0] : undefined);
}

const names = (keys: string[]): string => keys.flatMap((key) => (key ? `"${key}"` : [])).join(", ");

export const UNKNOWN_SHAPE = `This JSON is valid, but holds no task that Task State knows. It reads a record with a "goal" or "acceptance", and a list, alone or under one of ${names(LIST_FORMATS.flatMap(({ listKeys }) => listKeys))}, whose items have a "title" or "description" and a "passes" or "status".`;
