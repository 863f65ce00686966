// Where the check of a list's item is kept: in the item if its tool allows that, else in our notes.
import type { Splice } from "../../model";
import type { Mapping, Node, Pair } from "../../record/nodes";
import { RecordSite } from "../../record/site";
import type { RecordWriter, Value } from "../../record/write";
import { attributeOf, checkOptionOf } from "../../synonyms";
import type { ListFormat } from "./formats";
import { itemsIn, pairsNamed, valueUnder, type ListItem } from "./items";

export class ListChecks {
  readonly pair: Pair | undefined;
  private readonly noted = new Map<ListItem, Node>();

  constructor(
    private readonly format: ListFormat,
    private readonly notes: Mapping,
    private readonly writer: RecordWriter,
    private readonly items: ListItem[],
  ) {
    [this.pair] = pairsNamed(notes, ["checks"]);
    // Ids change when tasks are moved, so the words decide, and the id only among items with the same words.
    for (const note of itemsIn(this.pair?.value)) {
      const text = valueUnder(note, "text");
      const namesakes = items.filter((item) => item.text === text && !this.noted.has(item));
      const item =
        namesakes.find(({ id }) => id === valueUnder(note, "id")) ??
        (namesakes.length === 1 ? namesakes[0] : undefined);
      if (item) this.noted.set(item, note);
    }
  }

  /** The noted checks whose item was removed or reworded by someone else. */
  get orphans(): Node[] {
    const used = new Set(this.noted.values());
    return itemsIn(this.pair?.value).filter((note) => !used.has(note) && valueUnder(note, "check"));
  }

  hasNamesakes(note: Node): boolean {
    return this.items.filter(({ text }) => text === valueUnder(note, "text")).length > 1;
  }

  noteOn(item: ListItem): Node | undefined {
    return this.noted.get(item);
  }

  /**
   * The mapping that holds an item's check. In the item itself only `check` counts: `command` may be the tool's own
   * key.
   */
  mappingWithCheck(item: ListItem): Node | undefined {
    return this.noted.get(item) ?? (item.node.pairs.some(({ key }) => key === "check") ? item.node : undefined);
  }

  /** Whether a check can go into the item without taking over a key that means something else there. */
  fitsInto(item: ListItem): boolean {
    const isTaken = item.node.pairs.some(({ key }) => attributeOf(key) === "check" || checkOptionOf(key));
    return this.format.keepsOtherKeys && !isTaken;
  }

  siteOf(note: Node): RecordSite | undefined {
    return this.pair && new RecordSite(this.writer, "criteria", this.notes, this.pair, note);
  }

  add(text: string, id: string, check: string): Splice[] {
    const note: Value = { text, ...(id ? { id } : {}), check };
    const list = this.pair?.value;
    return list?.kind === "sequence"
      ? this.writer.addItem(list, note)
      : this.writer.addPair(this.notes, "checks", [note]);
  }
}
