import { refusal } from "../../../common/errors";
import { differentLists } from "../../edit/move";
import type { Escaping, NewItem, Site } from "../../entries";
import type { Splice } from "../../model";
import { spellingFor } from "../../progress-words";
import { moveItem } from "../../record/move";
import type { Node, Sequence } from "../../record/nodes";
import { commandValue, RecordSite } from "../../record/site";
import type { RecordWriter, Value } from "../../record/write";
import type { ListChecks } from "./checks";
import { ITEM_KEYS, type ListFormat } from "./formats";
import { isOneOf, itemsIn, pairsNamed, textIn, valueUnder, type ListItem } from "./items";

export interface List {
  format: ListFormat;
  root: Sequence;
  items: ListItem[];
  writer: RecordWriter;
  checks: ListChecks;
}

export function addToList(list: List, { text, check, escaping }: NewItem, before?: ListItem): Splice[] {
  const { format, writer, root, checks } = list;
  const item = newItem(text, format, list.items);
  const command = check && commandValue(check, escaping);
  if (!command || format.keepsOtherKeys)
    return writer.addItem(root, command ? { ...item, check: command } : item, before?.node);
  const id = typeof item.id === "object" ? "" : String(item.id ?? "");
  return [...writer.addItem(root, item, before?.node), ...checks.add(text, id, command)];
}

/** An item of another tool's list. Only keys that the tool knows or ignores are written. */
export class ListSite implements Site {
  constructor(
    private readonly list: List,
    private readonly item: ListItem,
  ) {}

  private get line(): number {
    return this.list.writer.source.lineAt(this.item.node.start) + 1;
  }

  private get ownSite(): RecordSite {
    const { node, textPair } = this.item;
    return new RecordSite(this.list.writer, "criteria", node, textPair, node);
  }

  private get noteSite(): RecordSite | undefined {
    const note = this.list.checks.noteOn(this.item);
    return note && this.list.checks.siteOf(note);
  }

  tick(checked: boolean): Splice[] {
    const { writer, items } = this.list;
    const { node, statePair, state } = this.item;
    const hasSameKey = (other: ListItem): boolean => !statePair || other.statePair?.key === statePair.key;
    const model = state ? this.item : items.find((other) => other.state && hasSameKey(other));
    const value = model?.statePair?.value;
    const isWord = value?.kind === "scalar" && value.quoted;
    if (state.split(/\s+/).length > 2)
      throw refusal(`The item on line ${this.line} has a note as its "${statePair?.key}".`, "Edit the line by hand.");
    const words = items.map((other) => other.state).filter((word) => !/^(?:true|false)$/.test(word));
    const unquoted = /^\d$/.test(state) ? Number(checked) : checked;
    const spelt = isWord ? spellingFor(checked, model?.state ?? "", words) : unquoted;
    return statePair
      ? [writer.replace(statePair, spelt, true)]
      : writer.addPair(node, model?.statePair?.key ?? "passes", spelt);
  }

  setText(text: string): Splice[] {
    return this.reword(text, "none");
  }

  reword(text: string, escaping: Escaping): Splice[] {
    const { node, textPair, text: old } = this.item;
    // A description that only repeats the title would become a detail.
    const copies = node.pairs.filter(
      (pair) =>
        pair === textPair || (pair.key === "description" && pair.value.kind === "scalar" && pair.value.text === old),
    );
    return [
      ...copies.map((pair) => this.list.writer.replace(pair, text, true)),
      ...(this.noteSite?.reword(text, escaping) ?? []),
    ];
  }

  setResult(): Splice[] {
    return [];
  }

  movePast(other: Site): Splice[] {
    const { list, node } = this.item;
    if (!(other instanceof ListSite) || other.item.list !== list) throw differentLists(this.line);
    return moveItem(this.list.writer, list, node, other.item.node, prioritiesAfterMove(list, node, other.item.node));
  }

  setCheck(command: string | null, escaping: Escaping): Splice[] {
    const { checks } = this.list;
    const { item, noteSite } = this;
    if (noteSite) return command ? noteSite.setCheck(command, escaping) : noteSite.remove(false);
    if (checks.mappingWithCheck(item) || checks.fitsInto(item)) return this.ownSite.setCheck(command, escaping);
    return command ? checks.add(item.text, item.id, commandValue(command, escaping)) : [];
  }

  setTests(names: string[]): Splice[] {
    return (this.noteSite ?? this.ownSite).setTests(names);
  }

  setGuard(guard: boolean): Splice[] {
    return (this.noteSite ?? this.ownSite).setGuard(guard);
  }

  insertBefore(item: NewItem): Splice[] {
    return this.item.depth === 0 ? addToList(this.list, item, this.item) : [];
  }

  remove(): Splice[] {
    const { id, list, node } = this.item;
    const waiting = this.list.items.find(({ after }) => after.includes(id));
    if (waiting)
      throw refusal(
        `Item ${waiting.id} depends on the one on line ${this.line}, and would wait for ever without it.`,
        "Remove that dependency first.",
      );
    return [...this.list.writer.remove(list, node), ...(this.noteSite?.remove(false) ?? [])];
  }
}

/** The tool goes by an item's priority and not by its place, so the items that change places share out their numbers anew. */
function prioritiesAfterMove({ items }: Sequence, item: Node, past: Node): Splice[] {
  const [from, to] = [items.indexOf(item), items.indexOf(past)];
  const moved = from < to ? [...items.slice(from + 1, to + 1), item] : [item, ...items.slice(to, from)];
  const values = moved.flatMap((node) => pairsNamed(node, ITEM_KEYS.priority)[0]?.value ?? []);
  const numbers = values.flatMap((value) => (/^\d+$/.test(textIn(value)) ? Number(textIn(value)) : []));
  if (numbers.length < moved.length) return [];
  numbers.sort((a, b) => a - b);
  return values.map((value, index) => {
    const quotes = Number(value.kind === "scalar" && value.quoted);
    return { start: value.start + quotes, end: value.end - quotes, text: String(numbers[index]) };
  });
}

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
function newItem(text: string, format: ListFormat, items: ListItem[]): Record<string, Value> {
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
      const taken = siblings.map((node) => valueUnder(node, key));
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
