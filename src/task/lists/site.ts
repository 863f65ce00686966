import type { Escaping, NewItem, Site } from "../entries";
import { refusal } from "../errors";
import type { Splice } from "../model";
import { differentLists } from "../move";
import { spellingFor } from "../progress-words";
import { moveItem } from "../record/move";
import type { Sequence } from "../record/nodes";
import { commandValue, RecordSite } from "../record/site";
import type { RecordWriter } from "../record/write";
import type { ListChecks } from "./checks";
import type { ListFormat } from "./formats";
import type { ListItem } from "./items";
import { newItem } from "./new-item";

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
    if (other instanceof ListSite && other.item.list === list)
      return moveItem(this.list.writer, list, node, other.item.node);
    throw differentLists(this.line);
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
