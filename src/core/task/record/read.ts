import { slugOf } from "../../common/text";
import { allOf, commandIn, mentionedCommands, soleCodeSpan, splitNames, strictScript } from "../commands";
import type { Entry, FieldSection, NewItem, Part } from "../entries";
import { Unreadable } from "../limits";
import { isTicked } from "../markdown/inline";
import {
  isGlobField,
  isTextField,
  type Extra,
  type Field,
  type Item,
  type ListField,
  type Problem,
  type Splice,
} from "../model";
import { isNotesName } from "../notes";
import type { Source } from "../source";
import { attributeOf, isUnreadCheckKey, recordKeyMeaning, type Attribute, type Meaning } from "../synonyms";
import { commandsAskedFor, notRun, sentenceAsCheck } from "../unrun-commands";
import { isPlaceholder, isProofSetting, notUnderstood, switchIn, unclearGuard, unreadCheckKey } from "../values";
import { asList, linesOf, type Mapping, type Node, type Pair } from "./nodes";
import {
  attributePair,
  boxIn,
  commandValue,
  isTrue,
  optionPair,
  RecordSite,
  recordValue,
  statusOfTodo,
  TEXT_ATTRIBUTE,
} from "./site";
import { RecordWriter } from "./write";

/** Keys that we add, where they differ from the field's name in snake case. */
const KEYS: Partial<Record<Field, string>> = {
  goal: "approved_goal",
  criteria: "acceptance",
  status: "current_status",
  completion: "completion_record",
};

const CAMEL_KEYS: Partial<Record<Field, string>> = { criteria: "acceptanceCriteria", completion: "completionRecord" };

/** A key that someone may have meant as `check`. */
const isStrayCheck = ({ key }: Pair): boolean => /^(?:verify|tests?|run|checks|commands)$/i.test(key);

/** Whether a key keeps its value when its item is written anew. A tick, a test type or an unknown key would be lost. */
const survivesRewrite = (key: string): boolean => !["checked", "testType", undefined].includes(attributeOf(key));

/** Finds the fields in a YAML or JSON mapping. */
export class RecordPart implements Part {
  readonly entries: Entry[] = [];
  readonly holders: FieldSection[] = [];
  readonly suggestions: Item[] = [];
  private readonly unknown: Pair[] = [];
  private readonly writer: RecordWriter;
  private scope?: { owner: Mapping; pair: Pair };

  constructor(
    private readonly source: Source,
    private readonly root: Mapping,
    json: boolean,
    readonly problems: Problem[],
    /** Pairs that another reader accounts for. */
    private readonly taken: Pair[] = [],
  ) {
    this.writer = new RecordWriter(source, json, root);
    this.readMapping(root);
  }

  extras(): Extra[] {
    return this.unknown
      .map(({ key, start, value }) => ({ title: key, text: this.textOf(value), line: this.lineOf(start) }))
      .filter(({ text }) => text);
  }

  create(field: Field, item: NewItem): Splice[] {
    const value = isTextField(field) ? recordValue(field, item, false) : [recordValue(field, item, this.writer.json)];
    const key = this.keyFor(field);
    if (!isGlobField(field)) return this.writer.addPair(this.root, key, value);
    if (!this.scope) return this.writer.addPair(this.root, "scope", { [key]: value });
    const { owner, pair } = this.scope;
    return pair.value.kind === "mapping"
      ? this.writer.addPair(pair.value, key, value)
      : [this.writer.replace(pair, { [key]: value }, owner.flow)];
  }

  addNote({ text }: NewItem): Splice[] {
    const pair = this.unknown.find(({ key }) => isNotesName(key));
    if (!pair) return this.writer.addPair(this.root, "notes", [text]);
    const { value } = pair;
    if (value.kind === "sequence") return this.writer.addItem(value, text);
    if (value.kind === "mapping") return [];
    return [this.writer.replace(pair, [this.textOf(value), text].filter(Boolean), this.root.flow)];
  }

  /** An item's check, with the options that go with it. */
  checkIn(item: Node): Pick<Entry, "check" | "typedCheck" | "tests" | "guard"> {
    const check = this.checkOf(item);
    const typed = attributePair(item, "check")?.value;
    return {
      check,
      typedCheck: typed?.kind === "scalar" ? commandIn(this.textOf(typed), true) : undefined,
      ...(check ? this.checkOptionsOf(item) : {}),
    };
  }

  private keyFor(field: Field): string {
    const keys = this.root.pairs.map(({ key }) => key).join(" ");
    const camel = /[a-z][A-Z]/.test(keys) || (this.writer.json && !keys.includes("_"));
    if (camel) return CAMEL_KEYS[field] ?? field;
    return KEYS[field] ?? field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  }

  private lineOf(offset: number): number {
    return this.source.lineAt(offset) + 1;
  }

  private warn(offset: number, message: string): void {
    this.problems.push({ line: this.lineOf(offset), message, severity: "warning" });
  }

  private textOf(node: Node): string {
    if (node.kind === "scalar") return node.text ?? "";
    const isWords = node.kind === "sequence" && node.items.every((item) => item.kind === "scalar");
    return isWords
      ? node.items.map((item) => this.textOf(item)).join("\n")
      : this.source.text.slice(node.start, node.end);
  }

  private refuseRepeats(mapping: Mapping, isKnown: (key: string) => unknown): void {
    const seen = new Set<string>();
    for (const { key, start } of mapping.pairs) {
      if (seen.has(key) && isKnown(key))
        throw new Unreadable(`The key "${key}" appears twice.`, this.source.lineAt(start));
      seen.add(key);
    }
  }

  private readMapping(mapping: Mapping, inScope = false): void {
    this.refuseRepeats(mapping, (key) => recordKeyMeaning(key)?.keyOnly === false);
    // Test cases come after the acceptance criteria, whichever the file has first.
    const rank = (pair: Pair): number => recordKeyMeaning(pair.key)?.rank ?? 0;
    for (const pair of mapping.pairs.toSorted((a, b) => rank(a) - rank(b))) {
      if (this.taken.includes(pair)) continue;
      const meaning = recordKeyMeaning(pair.key);
      if (meaning && this.isMeant(pair, meaning, inScope)) this.readPair(mapping, pair, meaning);
      else this.unknown.push(pair);
    }
  }

  /** Some keys are everyday words, and are ours only in their place or with their value. */
  private isMeant({ value }: Pair, { topic }: Meaning, inScope: boolean): boolean {
    if (inScope) return isGlobField(topic);
    if (topic === "proof") return isProofSetting(this.textOf(value));
    return !["inputs", "testFiles", "junit"].includes(topic);
  }

  private readPair(owner: Mapping, pair: Pair, { topic, rank, negates }: Meaning): void {
    const { value } = pair;
    if (topic === "scope" && (value.kind === "mapping" || !this.textOf(value))) this.scope = { owner, pair };
    if (value.kind === "mapping" && (topic === "scope" || topic === "metadata" || (topic === "id" && rank > 0))) {
      return this.readMapping(value, topic === "scope");
    }
    if (topic === "scope" && value.kind === "sequence")
      this.warn(pair.start, 'This scope is not enforced. Put its paths under "allow" or "forbid".');
    if (topic === "scope" || topic === "metadata") return void this.unknown.push(pair);
    if (isTextField(topic)) {
      const text = topic === "assignee" ? this.textOf(value).replaceAll("\n", ", ") : this.textOf(value);
      const field = topic === "id" && rank > 0 && /\s/.test(text) ? "goal" : topic;
      const site = new RecordSite(this.writer, field, owner, pair, value);
      const lines = linesOf(this.source, pair, value);
      const isNone = field === "nextStep" && isPlaceholder(text);
      return void this.entries.push({ field, text, rank, isNone, line: this.lineOf(pair.start), site, ...lines });
    }
    for (const node of asList(value)) {
      const base = { field: topic, line: this.lineOf(node.start), under: negates ? pair.key : undefined };
      const lines = linesOf(this.source, pair, node);
      const found = this.readItem(topic, node, node === value);
      const all = found.map(({ text }) => text);
      for (const [nth, entry] of found.entries()) {
        const site = new RecordSite(this.writer, topic, owner, pair, node, all.length > 1 ? { all, nth } : undefined);
        this.entries.push({ ...base, ...lines, site, ...entry });
      }
    }
    if (!negates) this.holders.push({ field: topic, append: (item) => this.append(owner, pair, topic, item) });
  }

  private readItem(field: ListField, node: Node, alone: boolean): (Partial<Entry> & { text: string })[] {
    const attribute = (name: Attribute): string | undefined => {
      const pair = attributePair(node, name);
      return pair && this.textOf(pair.value);
    };
    if (node.kind === "mapping") {
      this.refuseRepeats(node, attributeOf);
      if (field === "verification" && attribute("check") === undefined) {
        const typed = this.textOf(node.pairs.find(isStrayCheck)?.value ?? node);
        this.problems.push(notRun(this.lineOf(node.start), typed, ', since its item has no "command" key.'));
        return [];
      }
    }
    const own = attribute(TEXT_ATTRIBUTE[field] ?? "text") ?? attribute("text");
    const text = own ?? this.textOf(node);
    if (!text || (node.kind === "scalar" && !node.quoted && isPlaceholder(text))) return [];
    if (node.kind !== "scalar" && own === undefined) {
      this.warn(
        node.start,
        `This item has no "${field === "failedAttempts" ? "change" : "text"}" key, so it is shown as it was typed.`,
      );
    }
    if (field === "stopWhen" && recordKeyMeaning(/^([^:]+): *\d+$/.exec(text)?.[1] ?? "")?.topic === "maxAttempts")
      this.warn(node.start, 'In a record this sets no ceiling. Give "max_attempts" a key of its own.');
    const typed =
      node.kind === "scalar" && field !== "failedAttempts" ? this.source.text.slice(node.start, node.end) : "";
    if (/\n\s*-/.test(typed) || (alone && typed.includes("\n") && !typed.startsWith(">"))) {
      const advice = 'To make a list, start each with "- " at the same indentation.';
      // Two commands run together would be a third that nobody wrote.
      if (field === "verification" && !typed.startsWith("|")) {
        this.problems.push(notRun(this.lineOf(node.start), text, `, since its lines are read as one. ${advice}`));
        return [];
      }
      this.warn(node.start, `These lines are read as one item. ${advice}`);
    }
    if (field === "failedAttempts") return [{ text, result: attribute("result"), evidence: attribute("evidence") }];
    if (field === "verification") return this.verification(text, node).map((command) => ({ text: command }));
    if (field === "criteria" || field === "steps") {
      const box = boxIn(node);
      const mark = box?.mark ?? statusOfTodo(node)?.word;
      const checked = attribute("checked") === undefined ? isTicked(mark ?? "") : isTrue(attribute("checked"));
      return [{ text: box?.text ?? text, checked, mark, ...this.checkIn(node), testType: attribute("testType") }];
    }
    const isName = isGlobField(field) || field === "tags" || field === "dependsOn";
    if (!isName) return [{ text }];
    const names = alone ? splitNames(text) : [soleCodeSpan(text) ?? text];
    return names.map((name) => ({ text: name }));
  }

  private checkOf(item: Node): string {
    const check = attributePair(item, "check")?.value;
    if (check) return allOf(asList(check).flatMap((node) => this.command(this.textOf(node), node)));
    const stray = item.kind === "mapping" ? item.pairs.find(isStrayCheck) : undefined;
    if (stray && this.textOf(stray.value)) {
      const key = this.writer.json ? '"check"' : "check";
      const fix = { title: 'Name the key "check"', start: stray.start, end: stray.keyEnd, text: key };
      const why = `, since its key is "${stray.key}". Name it "check".`;
      this.problems.push(notRun(this.lineOf(stray.start), this.textOf(stray.value), why, fix));
    }
    return "";
  }

  private checkOptionsOf(item: Node): { tests: string[]; guard: boolean } {
    const names = optionPair(item, "tests")?.value;
    const tests = (names ? asList(names) : []).flatMap((node) => {
      if (node.kind === "scalar") return node.text?.trim() ? (soleCodeSpan(node.text) ?? node.text) : [];
      this.problems.push(notUnderstood(this.lineOf(node.start), "This picks no test. Put each name in quotes."));
      return [];
    });
    for (const { key, start } of item.kind === "mapping" ? item.pairs : []) {
      if (isUnreadCheckKey(key)) this.problems.push(unreadCheckKey(this.lineOf(start), key));
    }
    const pair = optionPair(item, "guard");
    const guard = pair && switchIn(this.textOf(pair.value));
    if (pair && guard === undefined) this.problems.push(unclearGuard(this.lineOf(pair.start)));
    return { tests, guard: guard ?? false };
  }

  /** A sentence here that asks for no command is a note, and no gap in the checking. */
  private verification(text: string, node: Node): string[] {
    const isNote = node.kind === "scalar" && commandIn(text, node.quoted) === undefined;
    if (!isNote || commandsAskedFor(text).length > 0) return this.command(text, node);
    this.warn(node.start, "This reads as a sentence, so it will not run. A command goes in backticks.");
    this.suggest(text, node);
    return [];
  }

  private command(text: string, node: Node): string[] {
    const command = commandIn(text, node.kind === "scalar" && node.quoted);
    if (command !== undefined && node.kind !== "sequence") return command ? [strictScript(command)] : [];
    const replace = (meant: string): Splice => this.writer.overwrite(node.start, node.end, JSON.stringify(meant));
    this.problems.push(sentenceAsCheck(this.lineOf(node.start), text, node.kind === "scalar" ? replace : undefined));
    this.suggest(text, node);
    return [];
  }

  private suggest(text: string, node: Node): void {
    const line = this.lineOf(node.start);
    this.suggestions.push(...mentionedCommands(text).map((mention) => ({ text: mention, line })));
  }

  private append(owner: Mapping, pair: Pair, field: ListField, item: NewItem): Splice[] {
    const { value } = pair;
    if (value.kind === "sequence") {
      const last = value.items.at(-1);
      if (last && statusOfTodo(last) && attributePair(last, "text")?.key === "content") {
        const todo = { id: slugOf(item.text), content: item.text, status: "pending" };
        return this.writer.addItem(
          value,
          item.check ? { ...todo, check: commandValue(item.check, item.escaping) } : todo,
        );
      }
      const likeMapping = last ? last.kind === "mapping" : this.writer.json;
      return this.writer.addItem(value, recordValue(field, item, likeMapping));
    }
    // A lone value grows into a list. Writing it anew must not cost a word of it.
    const kept = this.readItem(field, value, true).map((old) => recordValue(field, old, false));
    const words = this.textOf(value);
    if (value.kind === "mapping" && !value.pairs.every(({ key }) => survivesRewrite(key))) return [];
    if (value.kind === "scalar" && kept.length === 0 && words && !isPlaceholder(words)) kept.push(words);
    return [this.writer.replace(pair, [...kept, recordValue(field, item, false)], owner.flow)];
  }
}
