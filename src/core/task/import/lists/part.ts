import type { Span } from "../../../common/spans";
import { clip, listed } from "../../../common/text";
import { NO_SITE, type Entry, type FieldSection, type LineRange, type Part } from "../../entries";
import type { Extra, Field, Item, Problem, Splice } from "../../model";
import { stateAtStart } from "../../progress-words";
import { asList, type Mapping, type Node, type Pair } from "../../record/nodes";
import type { RecordPart } from "../../record/read";
import { RecordSite } from "../../record/site";
import { RecordWriter } from "../../record/write";
import type { Source } from "../../source";
import { leadingCommand } from "../../unrun-commands";
import { ListChecks } from "./checks";
import { FILE_KEYS, ITEM_KEYS } from "./formats";
import { itemsOf, pairsNamed, textIn, valueUnder, wordsPair, type ListItem } from "./items";
import type { FoundList } from "./locate";
import { addToList, ListSite, type List } from "./site";

/** What Task Master writes where nobody has described a tag. */
const STOCK_DESCRIPTION =
  /^(?:Tasks for .* context|Tag created on .*|Tasks live here by default|Copy of ".*" created on .*)$/;

/** Finds the criteria in another tool's list, and the names that it gives the whole. */
export class ListPart implements Part {
  readonly entries: Entry[] = [];
  readonly holders: FieldSection[];
  readonly problems: Problem[] = [];
  readonly suggestions: Item[] = [];
  private readonly list: List;
  private readonly cancelled: ListItem[];

  constructor(
    private readonly source: Source,
    root: Node,
    { format, items, tag }: FoundList,
    private readonly notes: { root: Mapping; part: RecordPart },
  ) {
    const { counted, cancelled, unnamed } = itemsOf(items, format);
    const checks = new ListChecks(format, notes.root, new RecordWriter(source, true, notes.root), counted);
    this.list = { format, root: items, items: counted, writer: new RecordWriter(source, true, root), checks };
    this.cancelled = cancelled;
    this.holders = [{ field: "criteria", append: (item) => addToList(this.list, item) }];
    for (const item of counted) {
      this.entries.push(this.criterion(item));
      this.suggestions.push(...this.commandsIn(item));
    }

    this.addText("id", root, wordsPair(root, FILE_KEYS.id));
    this.addText("title", root, wordsPair(root, FILE_KEYS.title));
    if (tag) this.readTag(tag);
    for (const node of unnamed) this.warn(node, 'This item has no "title" or "description", so it is not counted.');
    for (const note of checks.orphans) {
      const text = clip(valueUnder(note, "text"), 80);
      const check = clip(valueUnder(note, "check"), 80);
      const cause = checks.hasNamesakes(note) ? "could be any of several items" : "is no longer in the list";
      this.warn(items, `"${text}" ${cause}, so its check "${check}" does not run.`);
    }
    if (checks.pair && checks.pair.value.kind !== "sequence")
      this.warn(checks.pair.value, 'The "checks" of the notes have to be a list, so none of them runs.');
  }

  /** Each tag is a task of its own, with its own approval and history. */
  nameAfterTag(name: string): void {
    const line = this.lineOf(this.list.root);
    const lines = { ownLines: () => [], extent: () => ({ first: line - 1, last: line - 1 }) };
    const unwritten = { line, site: NO_SITE, ...lines };
    this.entries.push({ field: "id", text: name, rank: -1, ...unwritten });
    this.entries.push({
      field: "title",
      text: `${this.list.format.name}: ${name}`,
      rank: 3,
      readOnly: true,
      ...unwritten,
    });
  }

  extras(): Extra[] {
    const [first] = this.cancelled;
    const text = this.cancelled.map(({ id, text }) => `- ${id} ${text}`).join("\n");
    return first ? [{ title: "Cancelled", text, line: this.lineOf(first.node) }] : [];
  }

  create(): Splice[] {
    return [];
  }

  private lineOf({ start }: { start: number }): number {
    return this.source.lineAt(start) + 1;
  }

  private range({ start, end }: Span): LineRange {
    return { first: this.source.lineAt(start), last: this.source.lineAt(end) };
  }

  private warn(node: Node, message: string, severity: Problem["severity"] = "warning"): void {
    this.problems.push({ line: this.lineOf(node), message, severity });
  }

  private addText(field: Field, owner: Node, pair: Pair | undefined, text = textIn(pair?.value)): void {
    if (!pair || owner.kind !== "mapping") return;
    const site = new RecordSite(this.list.writer, field, owner, pair, pair.value);
    const lines = { ownLines: () => [this.range(pair)], extent: () => this.range(pair) };
    this.entries.push({ field, text, rank: 1, line: this.lineOf(pair), site, ...lines });
  }

  private commandsIn({ node }: ListItem): Item[] {
    return pairsNamed(node, ITEM_KEYS.howToTest)
      .flatMap(({ value }) => asList(value))
      .map((part) => ({ text: textIn(part), line: this.lineOf(part) }))
      .filter(({ text }) => text && leadingCommand(text) === text);
  }

  private readTag({ name, content, others, missing }: NonNullable<FoundList["tag"]>): void {
    const [metadata] = pairsNamed(content, ["metadata"]);
    const description = metadata && wordsPair(metadata.value, ["description"]);
    if (description && !STOCK_DESCRIPTION.test(textIn(description.value)))
      this.addText("description", metadata.value, description);
    if (missing) this.warn(content, `The tag in use, "${missing}", is not in this file. This is "${name}".`);
    else if (others.length > 0)
      this.warn(
        content,
        `This is the tag "${name}", which ${this.list.format.name} has in use. The file also has ${listed(others)}.`,
        "info",
      );
  }

  private criterion(item: ListItem): Entry {
    const { node, text, state, id, after, priority, depth, details, textPair } = item;
    const { checks } = this.list;
    const withCheck = checks.mappingWithCheck(item);
    const checked = state === "1" || (stateAtStart(state)?.isDone ?? false);
    return {
      field: "criteria",
      text,
      line: this.lineOf(textPair),
      site: new ListSite(this.list, item),
      ownLines: () => [this.range(node)],
      extent: () => this.range(node),
      checked,
      // "in-progress" or "blocked" says more than an empty box.
      mark: /^(?:false|0|pending|to.?do|open|not.started|failing)?$/i.test(state) || checked ? undefined : state,
      id,
      after,
      priority,
      depth,
      details,
      ...(withCheck && this.notes.part.checkIn(withCheck)),
    };
  }
}
