// Takes a list's items back to an earlier version. Lines are too coarse for that, since all items share most of theirs.
import type { Span } from "../../../common/spans";
import { membersOf, type Mapping, type Node, type Pair, type Sequence } from "../../record/nodes";
import { applySplices, type Source } from "../../source";
import { ITEM_KEYS, type ListFormat } from "./formats";
import { isCancelled, isOneOf, pairsNamed, valueUnder } from "./items";

/** Where the items and our notes lie in one version of the text. */
export interface ListLayout {
  format: ListFormat;
  source: Source;
  items: Sequence;
  notes: Mapping;
}

const textOf = (item: Node): string => valueUnder(item, ...ITEM_KEYS.text);

/** Gives each present item the earlier one with its words or, failing that, with its id or its place. */
function pairUp(now: Node[], then: Node[]): Map<Node, Node> {
  const pairs = new Map<Node, Node>();
  const left = new Set(then);
  const keys = [
    (item: Node) => `${valueUnder(item, "id")} ${textOf(item)}`,
    textOf,
    (item: Node, index: number) => valueUnder(item, "id") || (now.length === then.length ? String(index) : ""),
  ];
  for (const keyOf of keys) {
    const byKey = new Map<string, Node[]>();
    for (const [index, item] of then.entries()) {
      const key = keyOf(item, index);
      if (key && left.has(item)) byKey.set(key, [...(byKey.get(key) ?? []), item]);
    }
    for (const [index, item] of now.entries()) {
      const match = pairs.has(item) ? undefined : byKey.get(keyOf(item, index))?.shift();
      if (match && left.delete(match)) pairs.set(item, match);
    }
  }
  return pairs;
}

class Restorer {
  constructor(
    private readonly present: ListLayout,
    private readonly earlier: ListLayout,
  ) {}

  list(now: Sequence, then: Sequence): string {
    const pairs = pairUp(now.items, then.items);
    const pieces = now.items.flatMap((item) => {
      const old = pairs.get(item);
      if (old) return { old, text: this.item(item, old) };
      return isCancelled(item) || !textOf(item) ? { old, text: this.presentText(item) } : [];
    });
    const staying = new Set(pairs.values());
    for (const [index, old] of then.items.entries()) {
      if (staying.has(old)) continue;
      const place = index === 0 ? 0 : pieces.findIndex((piece) => piece.old === then.items[index - 1]) + 1;
      pieces.splice(place, 0, { old, text: this.earlierText(old) });
    }
    return this.joined(
      now,
      then,
      pieces.map(({ text }) => text),
    );
  }

  /** The present mapping, with the earlier one's values for the keys that `isRestored` names. */
  mapping(now: Mapping, then: Mapping, isRestored: (key: string) => boolean): string {
    const { childKey = "" } = this.present.format;
    const earlierPair = ({ key }: Pair): Pair | undefined => pairsNamed(then, [key])[0];
    const kept = now.pairs.flatMap((pair) => {
      const old = earlierPair(pair);
      if (!isRestored(pair.key)) return this.presentText(pair);
      if (pair.key === childKey && pair.value.kind === "sequence") {
        const children = old?.value.kind === "sequence" ? old.value : { ...pair.value, items: [] };
        return this.presentText({ start: pair.start, end: pair.value.start }) + this.list(pair.value, children);
      }
      return old ? this.earlierText(old) : [];
    });
    const missing = then.pairs.filter(({ key }) => isRestored(key) && pairsNamed(now, [key]).length === 0);
    return this.joined(now, then, [...kept, ...missing.map((pair) => this.earlierText(pair))]);
  }

  private item(now: Node, then: Node): string {
    if (now.kind !== "mapping" || then.kind !== "mapping") return this.presentText(now);
    const { detailKeys, childKey = [] } = this.present.format;
    // A tick that was given to a reworded item does not carry over to its earlier words.
    const keepsState = textOf(now) === textOf(then) && isCancelled(now) === isCancelled(then);
    const hasCheck = [now, then].some(({ pairs }) => pairs.some(({ key }) => key === "check"));
    const keys = [
      ITEM_KEYS.text,
      detailKeys,
      ITEM_KEYS.howToTest,
      childKey,
      hasCheck ? ["check", "tests", "guard"] : [],
      keepsState ? [] : ITEM_KEYS.done,
    ].flat();
    return this.mapping(now, then, (key) => isOneOf(key, keys));
  }

  /** A list or mapping with other members, laid out as it was. */
  private joined(now: Sequence | Mapping, then: Sequence | Mapping, pieces: string[]): string {
    const own = membersOf(now);
    const typed = this.presentText(now);
    if (own.length === pieces.length)
      return applySplices(
        typed,
        own.map(({ start, end }, at) => ({ start: start - now.start, end: end - now.start, text: pieces[at] ?? "" })),
      );
    if (pieces.length === 0) return typed.charAt(0) + typed.slice(-1);
    const model = own.length > 0 ? typed : this.earlierText(then);
    const gap = /^\s*/.exec(model.slice(1))?.[0] ?? "";
    const closing = model.slice(model.slice(0, -1).trimEnd().length);
    return model.charAt(0) + gap + pieces.join(`,${gap}`) + closing;
  }

  private presentText({ start, end }: Span): string {
    return this.present.source.text.slice(start, end);
  }

  private earlierText({ start, end }: Span): string {
    return this.earlier.source.text.slice(start, end).replace(/\r\n|\r|\n/g, this.present.source.eol);
  }
}

/** The present text with the earlier items and checks. Ticks and the tool's own notes stay. */
export function withEarlierItems(present: ListLayout, earlier: ListLayout): string {
  const restorer = new Restorer(present, earlier);
  return applySplices(present.source.text, [
    { ...present.items, text: restorer.list(present.items, earlier.items) },
    { ...present.notes, text: restorer.mapping(present.notes, earlier.notes, (key) => key === "checks") },
  ]);
}
