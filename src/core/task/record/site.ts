import { codeSpan, splitNames } from "../commands";
import { differentLists } from "../edit/move";
import type { Escaping, NewItem, Site } from "../entries";
import { BOX, isTicked } from "../markdown/inline";
import { isGlobField, type Field, type Splice } from "../model";
import { spellingFor } from "../progress-words";
import { attributeOf, checkOptionOf, type Attribute, type CheckOption } from "../synonyms";
import { moveItem } from "./move";
import type { Mapping, Node, Pair, Sequence } from "./nodes";
import type { RecordWriter, Value } from "./write";

/** The key that holds an item's text, where it is not "text". */
export const TEXT_ATTRIBUTE: Partial<Record<Field, Attribute>> = { failedAttempts: "change", verification: "check" };

const pairNamed = (node: Node, name: string): Pair | undefined =>
  node.kind === "mapping" ? node.pairs.find(({ key }) => key.toLowerCase() === name) : undefined;

export const attributePair = (node: Node, attribute: Attribute): Pair | undefined => {
  const pairs = node.kind === "mapping" ? node.pairs.filter((pair) => attributeOf(pair.key) === attribute) : [];
  const ofTodo = attribute === "text" ? pairNamed(node, "content") : undefined;
  return pairs.find((pair) => pair.key.toLowerCase() === attribute) ?? pairs[0] ?? ofTodo;
};

/** The status of a todo as Cursor writes it, such as `in_progress`. */
export function statusOfTodo(node: Node): { pair: Pair; word: string } | undefined {
  const pair = attributePair(node, "checked") ? undefined : pairNamed(node, "status");
  const word = pair?.value.kind === "scalar" ? (pair.value.text ?? "") : "";
  return pair && /^\S+$/.test(word) ? { pair, word } : undefined;
}

export const optionPair = (node: Node, option: CheckOption): Pair | undefined =>
  node.kind === "mapping" ? node.pairs.find((pair) => checkOptionOf(pair.key) === option) : undefined;

/** A Markdown box typed at the start of an item's text. */
export function boxIn(item: Node): { at: number; mark: string; text: string } | undefined {
  const node = attributePair(item, "text")?.value ?? item;
  const box = node.kind === "scalar" && !node.quoted && node.text ? BOX.exec(node.text) : null;
  return box ? { at: node.start, mark: box[1] ?? "", text: box.input.slice(box[0].length) } : undefined;
}

export const isTrue = (text: string | null | undefined): boolean => /^(?:true|yes|x|1)$/i.test(text ?? "");

/** Off and on, in the spellings that people use. A tick keeps the spelling. */
const SWITCHES = [
  ["false", "true"],
  ["False", "True"],
  ["FALSE", "TRUE"],
  ["no", "yes"],
  ["No", "Yes"],
  ["0", "1"],
];

/** Whether a value says no more than yes or no, so that a tick may replace it. */
const isSwitch = (node: Node): boolean =>
  node.kind === "scalar" && /^(?:true|false|yes|no|x|0|1|)$/i.test(node.text ?? "");

/** A command that reads as a sentence needs backticks. */
export const commandValue = (command: string, escaping?: Escaping): string =>
  escaping === "references" ? codeSpan(command) : command;

export function recordValue(field: Field, item: NewItem, likeMapping: boolean): Value {
  const present = (parts: Record<string, string | null | undefined>): Record<string, string> =>
    Object.fromEntries(Object.entries(parts).filter((part): part is [string, string] => Boolean(part[1])));
  if (field === "maxAttempts") return Number(item.text);
  if (field === "failedAttempts") return present({ change: item.text, result: item.result, evidence: item.evidence });
  if (field === "verification") return commandValue(item.text, item.escaping);
  const check = item.check && commandValue(item.check, item.escaping);
  const isBox = field === "criteria" || field === "steps";
  return isBox && (item.check || likeMapping) ? { ...present({ text: item.text, check }), checked: false } : item.text;
}

/** A value in a record: a key's own, or an item of the key's list. */
export class RecordSite implements Site {
  constructor(
    private readonly writer: RecordWriter,
    private readonly field: Field,
    private readonly owner: Mapping,
    private readonly pair: Pair,
    private readonly node: Node,
    /** Set where one value holds several names or globs. */
    private readonly names?: { all: string[]; nth: number },
  ) {}

  private get list(): Sequence | undefined {
    return this.pair.value !== this.node && this.pair.value.kind === "sequence" ? this.pair.value : undefined;
  }

  setText(text: string, _escaping: Escaping, isRewording = false): Splice[] {
    const staysList = isRewording && this.node.kind === "sequence" && /^\S.*(?:\n\S.*)+$/.test(text);
    const value = staysList ? text.split("\n") : recordValue(this.field, { text }, false);
    return [this.writer.replace(this.pair, value, this.owner.flow)];
  }

  reword(words: string, escaping: Escaping): Splice[] {
    const { node, writer, list, names, field } = this;
    const text = field === "verification" ? commandValue(words, escaping) : words;
    if (names) return [writer.replace(this.pair, names.all.with(names.nth, text), this.owner.flow)];
    const box = field === "criteria" || field === "steps" ? boxIn(node) : undefined;
    if (box) return this.rewordBoxed(box, text, escaping);
    if (node.kind === "mapping") {
      const pair = attributePair(node, TEXT_ATTRIBUTE[field] ?? "text") ?? attributePair(node, "text");
      return pair ? [writer.replace(pair, text, node.flow)] : [];
    }
    if (list) return [writer.replaceItem(list, node, text)];
    const wouldSplit = (isGlobField(field) && splitNames(text).length > 1) || escaping === "references";
    return [writer.replace(this.pair, wouldSplit ? [text] : text, this.owner.flow)];
  }

  setResult(result: string | null): Splice[] {
    return result ? this.setAttribute("result", result) : this.removeAttribute("result");
  }

  movePast(other: Site): Splice[] {
    const { list, writer, node } = this;
    if (list && other instanceof RecordSite && other.list === list) return moveItem(writer, list, node, other.node);
    throw differentLists(writer.source.lineAt(node.start) + 1);
  }

  tick(checked: boolean): Splice[] {
    const status = statusOfTodo(this.node);
    if (status && this.node.kind === "mapping") {
      const others = this.list?.items.flatMap((item) => statusOfTodo(item)?.word ?? []) ?? [];
      const word = spellingFor(checked, status.word, [...others, "completed", "pending"]);
      return [this.writer.replace(status.pair, word, this.node.flow)];
    }
    const pair = attributePair(this.node, "checked");
    const value = pair?.value;
    const boxed = value ? undefined : boxIn(this.node);
    if (boxed) {
      const start = this.writer.source.text.indexOf("[", boxed.at) + 1;
      return [{ start, end: start + boxed.mark.length, text: checked ? "x" : " " }];
    }
    if (pair && this.node.kind === "mapping" && !isSwitch(pair.value))
      return this.writer.setAside(this.node, pair, checked);
    if (value?.kind !== "scalar" || !value.text) return this.setAttribute("checked", checked);
    const text = SWITCHES.find((words) => words.includes(value.text ?? ""))?.[Number(checked)] ?? String(checked);
    const quotes = Number(value.quoted);
    return [{ start: value.start + quotes, end: value.end - quotes, text }];
  }

  setCheck(command: string | null, escaping: Escaping): Splice[] {
    return command ? this.setAttribute("check", commandValue(command, escaping)) : this.removeAttribute("check");
  }

  setTests(names: string[]): Splice[] {
    return this.setOption("tests", names.length > 0 ? names : undefined);
  }

  setGuard(guard: boolean): Splice[] {
    return this.setOption("guard", guard || undefined);
  }

  insertBefore(item: NewItem): Splice[] {
    return this.list
      ? this.writer.addItem(this.list, recordValue(this.field, item, this.node.kind === "mapping"), this.node)
      : [];
  }

  remove(keepKey: boolean): Splice[] {
    const { writer, list, names, pair, owner } = this;
    if (names) return [writer.replace(pair, names.all.toSpliced(names.nth, 1), owner.flow)];
    if (list) return writer.remove(list, this.node);
    return keepKey ? [writer.replace(pair, "", owner.flow)] : writer.remove(owner, pair);
  }

  /** A box counts only in unquoted text. Where the words need quotes, the tick becomes a key. */
  private rewordBoxed(box: { at: number; mark: string }, text: string, escaping: Escaping): Splice[] {
    const { node, writer, list } = this;
    const pair = attributePair(node, "text");
    const { end } = pair?.value ?? node;
    const words = box.at + (BOX.exec(writer.source.text.slice(box.at, end))?.[0].length ?? 0);
    if (escaping !== "references" && !/[\p{Cc}\u2028\u2029]/u.test(text))
      return [writer.source.splice(words, end, text)];
    const needsKey = isTicked(box.mark) && !attributePair(node, "checked");
    if (pair && node.kind === "mapping")
      return [writer.replace(pair, text, node.flow), ...(needsKey ? writer.addPair(node, "checked", true) : [])];
    if (!list) return [writer.replace(this.pair, [{ text, checked: needsKey }], this.owner.flow)];
    if (!needsKey) return [writer.replaceItem(list, node, text)];
    return [writer.overwrite(node.start, end, writer.inline({ text, checked: true }))];
  }

  private removeAttribute(attribute: Attribute): Splice[] {
    const pair = attributePair(this.node, attribute);
    return pair && this.node.kind === "mapping" ? this.writer.remove(this.node, pair) : [];
  }

  private setOption(option: CheckOption, value: Value | undefined): Splice[] {
    const { node, writer } = this;
    if (node.kind !== "mapping") return [];
    const pair = optionPair(node, option);
    if (value === undefined) return pair ? writer.remove(node, pair) : [];
    return pair ? [writer.replace(pair, value, node.flow)] : writer.addPair(node, option, value);
  }

  private setAttribute(attribute: Attribute, value: Value): Splice[] {
    const { node, writer, list } = this;
    if (node.kind === "mapping") {
      const pair = attributePair(node, attribute);
      return pair ? [writer.replace(pair, value, node.flow)] : writer.addPair(node, attribute, value);
    }
    // A plain string grows into a mapping.
    const main = TEXT_ATTRIBUTE[this.field] ?? "text";
    const words = node.kind === "scalar" ? (node.text ?? "") : "";
    const grown = { [main]: words, [attribute]: value };
    const { source } = writer;
    if (!list) return [writer.replace(this.pair, [grown], this.owner.flow)];
    if (list.flow) {
      // JSON's text stays as it was typed, escapes included.
      const typed =
        writer.json && node.kind === "scalar" && node.quoted ? source.text.slice(node.start, node.end) : undefined;
      const mapping = writer.inline(grown);
      return [
        source.splice(node.start, node.end, typed ? mapping.replace(/(?<=: )"(?:[^"\\]|\\.)*"/, () => typed) : mapping),
      ];
    }
    const last = source.lineAt(node.end);
    const head =
      source.lineAt(node.start) === last
        ? source.splice(node.start, node.start, `${main}: `)
        : writer.overwrite(node.start, node.end, `${main}: ${writer.inline(words, false)}`);
    return [
      head,
      source.insertAfter(last, `${" ".repeat(source.column(node.start))}${attribute}: ${writer.inline(value, false)}`),
    ];
  }
}
