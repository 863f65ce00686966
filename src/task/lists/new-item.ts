import { spellingFor } from "../progress-words";
import type { Node } from "../record/nodes";
import type { Value } from "../record/write";
import { ITEM_KEYS, type ListFormat } from "./formats";
import type { ListItem } from "./items";
import { isOneOf, itemsIn, valueOf } from "./keys";

/** One more than the highest number that ends one of these, in the form of the last: `US-009` gives `US-010`. */
function nextNumber(last: string, all: string[]): string {
  const highest = all.reduce((most, text) => Math.max(most, Number(/\d+$/.exec(text)?.[0] ?? 0)), 0);
  const [, prefix = "item-", digits = ""] = /^(.*?)(\d+)$/.exec(last) ?? [];
  return prefix + String(highest + 1).padStart(digits.length, "0");
}

function plainValue(node: Node): Value | undefined {
  if (node.kind !== "scalar") return node.kind === "sequence" ? [] : undefined;
  if (node.text === null || node.quoted) return node.text ?? undefined;
  return /^(?:true|false)$/.test(node.text) ? false : Number(node.text);
}

/** An item with the keys that its tool expects, spelt and typed as its neighbour has them. */
export function newItem(text: string, format: ListFormat, items: ListItem[]): Record<string, Value> {
  const last = items.findLast(({ depth }) => depth === 0);
  const siblings = itemsIn(last?.list);
  const known = [...Object.keys(format.blank), ...Object.values(ITEM_KEYS).flat(), "id", "priority"];
  const model: [string, Value | undefined][] = last
    ? last.node.pairs.filter(({ key }) => isOneOf(key, known)).map(({ key, value }) => [key, plainValue(value)])
    : Object.entries(format.blank);
  const fresh = (key: string, old: Value): Value => {
    const isNumbered = isOneOf(key, ["id"]) || (isOneOf(key, ["priority"]) && typeof old === "number");
    if (typeof old === "object" || typeof old === "boolean") return old;
    if (isNumbered) {
      const taken = siblings.map((node) => valueOf(node, key));
      const next = nextNumber(String(old), taken);
      return typeof old === "number" ? Number(next) : next;
    }
    if (typeof old === "number") return 0;
    // Task Master refuses a task with no description.
    if (isOneOf(key, ITEM_KEYS.text)) return text;
    if (isOneOf(key, ITEM_KEYS.done)) {
      const states = items.map(({ state }) => state);
      return spellingFor(false, "done", states);
    }
    return isOneOf(key, ["category", "priority"]) ? old : "";
  };
  return Object.fromEntries(model.flatMap(([key, old]) => (old === undefined ? [] : [[key, fresh(key, old)]])));
}
