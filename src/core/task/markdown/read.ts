import { splitNames } from "../commands";
import type { Entry, FieldSection, NewItem, Part } from "../entries";
import {
  GLOB_FIELDS,
  isGlobField,
  isTextField,
  type Extra,
  type Field,
  type Item,
  type ListField,
  type Problem,
  type Splice,
  type TextField,
} from "../model";
import { isNotesName } from "../notes";
import { stateAtStart } from "../progress-words";
import { byScenario, opensScenario } from "../scenarios";
import type { Source } from "../source";
import { isPlaceholder, isPlaceholderWithRemark } from "../values";
import { appendAttemptRow } from "./attempt-edits";
import { attemptsIn } from "./attempts";
import { groupOf, isFormList, isPhaseOfPlan, negationOver } from "./box-sections";
import { boxEntry } from "./boxes";
import { optionBlocksOf } from "./details";
import { boxesOf, boxOf } from "./find-box";
import { decode } from "./inline";
import { checksOf, holdsPlaceholder, labelOf, negationIn, valueOf, type Label } from "./labels";
import { openingOf, taskInFence } from "./opening";
import { ancestors, descendants, isLeadIn, type Block } from "./outline";
import { linesOfPlace, type Place } from "./place";
import { isAboutTheSpec, isAside, isClosingSummary, standsBesideCriteria } from "./plan-sections";
import { extrasOf, proseOf } from "./prose";
import { MarkdownSite } from "./site";
import { codeIn, unrunIn } from "./verification";
import { appendItem, appendNote, createField, headingFor, insertAfterItem } from "./write";

/** These describe the file, so they count only at its top: "- ID: 7" among the notes must not rename the task. */
const TOP_ONLY = new Set<string>([
  "id",
  "title",
  "kind",
  "plan",
  "priority",
  "assignee",
  "workUnit",
  "tags",
  "dependsOn",
]);

/** The first heading, unless it names a field. Below level 1 it also has to be the only outermost heading. */
function titleIn(root: Block): Block | undefined {
  const [first, second] = root.children.filter((block) => block.kind === "heading");
  if (!first) return undefined;
  const label = labelOf(first);
  const isTitle = first.level === 1 ? !label?.exact || label.topic === "id" : !second && !label;
  return isTitle && !boxOf(first) ? first : undefined;
}

/** The date in the first of these blocks that is a heading with one. */
function dateIn(blocks: Block[]): string | undefined {
  const headings = blocks.filter(({ kind }) => kind === "heading");
  return headings.map(({ raw }) => /\d{4}-\d\d-\d\d/.exec(raw)?.[0]).find(Boolean);
}

/** Finds the fields in a Markdown outline. */
export class MarkdownPart implements Part {
  readonly entries: Entry[] = [];
  readonly holders: FieldSection[] = [];
  readonly problems: Problem[] = [];
  readonly suggestions: Item[] = [];
  private readonly blocksOf = new Map<Entry, Block[]>();
  private readonly criteria = new Map<Block, Place>();
  private readonly title?: Block;
  private stopWhen?: { holder: Block; sibling?: Block };

  /** `skip` counts the lines of front matter; `record` is the fence that the record reader took. */
  constructor(
    private readonly source: Source,
    private readonly root: Block,
    private readonly skip: number,
    private readonly record?: Block,
  ) {
    this.title = titleIn(root);
    if (this.title) this.add("title", decode(this.title.raw), { block: this.title }, { rank: 3 });
    this.visitAll(root.children);
    this.readBoxes();
    this.readOpening();
    this.problems.push(...taskInFence(source, root, this.entries));
    for (const { line } of descendants(root).filter((block) => block.fence?.closed === false)) {
      this.problems.push({
        line: line + 1,
        message: "This code fence is never closed, so what follows is read as code.",
        severity: "warning",
      });
    }
  }

  extras(chosen: Set<Entry>): Extra[] {
    const used = [...this.blocksOf].flatMap(([entry, blocks]) => (chosen.has(entry) ? blocks : []));
    return extrasOf(this.source, this.root, this.title, new Set(this.record ? [...used, this.record] : used));
  }

  create(field: Field, item: NewItem): Splice[] {
    if (field === "maxAttempts" && this.stopWhen)
      return [appendItem(this.source, this.stopWhen.holder, this.stopWhen.sibling, field, item)];
    return [createField(this.source, this.root, this.skip, field, item)];
  }

  addNote(note: NewItem): Splice[] {
    const isNotes = (block: Block): boolean =>
      block.kind === "heading" && block !== this.title && isNotesName(block.raw);
    return [appendNote(this.source, this.root, this.skip, descendants(this.root).findLast(isNotes), note)];
  }

  nameHeading(line: number, field: Field): Splice[] {
    const heading = descendants(this.root).find((block) => block.kind === "heading" && block.line === line - 1);
    const end = heading && heading.start + heading.raw.length;
    return end === undefined ? [] : [{ start: end, end, text: ` <!-- ${headingFor(field).toLowerCase()} -->` }];
  }

  private add(field: Field, text: string, place: Place, more: Partial<Entry> = {}, blocks: Block[] = []): void {
    const line = (place.body?.[0] ?? place.block).line + 1;
    const site = new MarkdownSite(this.source, field, place);
    const entry = { field, text, line, site, ...linesOfPlace(place, blocks), ...more };
    this.entries.push(entry);
    this.blocksOf.set(entry, [place.block, ...(place.body ?? []), ...blocks]);
  }

  private addHolder(field: ListField, holder: Block, sibling?: Block): void {
    if (field === "stopWhen") this.stopWhen ??= { holder, sibling };
    const append = (item: NewItem): Splice[] => {
      // A text that no cell can hold goes into a list below the table.
      const row =
        field === "failedAttempts" && sibling?.row && item.escaping !== "references"
          ? appendAttemptRow(this.source, sibling, item)
          : undefined;
      return [row ?? appendItem(this.source, holder, sibling, field, item)];
    };
    this.holders.push({ field, append });
  }

  private visitAll(blocks: Block[]): void {
    for (const block of blocks) {
      // What stands under a box describes that box, not the task.
      if ((boxOf(block) && block.kind !== "heading") || isAside(block)) continue;
      const label = this.fieldLabelOf(block);
      if (label) this.readField(block, label);
      else this.visitAll(block.children);
    }
  }

  /** A block's label, if it names a field of the task where it stands. */
  private fieldLabelOf(block: Block): Label | undefined {
    const label = block === this.title ? undefined : labelOf(block);
    if (!label || isGlobField(label.topic)) return undefined;
    if (label.topic === "criteria" && label.rank >= 0 && isPhaseOfPlan(block)) return undefined;
    if (label.topic === "description" && isClosingSummary(block)) return undefined;
    // Under a loose name for the goal, such as "Current task", a "Description:" key is the goal.
    if (label.topic === "description" && block.kind !== "heading" && block.parent?.kind === "heading") {
      const section = labelOf(block.parent);
      if (section?.topic === "goal" && section.rank !== 0) return { ...label, topic: "goal" };
    }
    // "Task" names an id when it is one word, and the goal when it is a sentence or a section.
    if (label.topic === "id" && label.rank > 0 && !/^\S+$/.test(valueOf(block, label)))
      return { ...label, topic: "goal" };
    if (!TOP_ONLY.has(label.topic)) return label;
    const isAtTop = this.sectionsOver(block).every((parent) => labelOf(parent)?.topic === "metadata");
    return isAtTop ? label : undefined;
  }

  private sectionsOver(block: Block): Block[] {
    return ancestors(block).filter((parent) => parent.kind === "heading" && parent.parent && parent !== this.title);
  }

  private readField(block: Block, label: Label): void {
    const { topic } = label;
    if (topic === "metadata") this.visitAll(block.children);
    else if (isTextField(topic)) this.readText(block, label, topic);
    else if (topic === "criteria") this.readCriteria(block, label);
    else if (topic === "failedAttempts") this.readAttempts(block, label);
    else if (topic === "verification") this.readVerification(block, label);
    else if (topic === "scope") this.readScope(block);
    else if (topic === "tags" || topic === "dependsOn") this.readNames(block, label, topic);
    else this.readList(block, label, topic);
  }

  /** The blocks of a section that are its own. Known subheadings and the keys that `isKey` admits are read apart. */
  private ownBlocks(parent: Block, isKey: (block: Block, label: Label) => boolean): Block[] {
    return parent.children.flatMap((block) => {
      const label = this.fieldLabelOf(block);
      const isProofLine = label?.topic === "proof" && /^(?:required|yes|true|on|off)\b/i.test(valueOf(block, label));
      if (label && (block.kind !== "item" || isProofLine || isKey(block, label))) {
        this.readField(block, label);
        return [];
      }
      if (block === this.record) return [];
      const isGroup = (block.kind === "heading" && !boxOf(block)) || isLeadIn(block);
      return isGroup && block.children.length > 0 ? this.ownBlocks(block, isKey) : [block];
    });
  }

  private readText(block: Block, label: Label, field: TextField): void {
    const sections = this.sectionsOver(block);
    const inOwnSection = block.parent !== undefined && labelOf(block.parent)?.topic === field;
    const isSectionValue = block.kind === "heading" || (inOwnSection && block.parent?.kind === "heading");
    const local = field !== "proof" && !isSectionValue && sections.some((parent) => !labelOf(parent));
    const date = dateIn([block, ...sections]);
    const inline = valueOf(block, label);
    if (field === "status" && local && this.isPhase(sections[0])) return this.visitAll(block.children);
    if (inline) {
      const typed = field === "nextStep" ? block.raw.slice(label.from, label.to) : "";
      const hasRemark = isPlaceholderWithRemark(typed);
      const rank = (inOwnSection ? -1 : label.rank) + Number(hasRemark);
      const how = { readOnly: label.readOnly || hasRemark, isNone: hasRemark || isPlaceholder(typed) };
      this.add(field, inline, { block, value: label }, { rank, local, date, ...how });
      return this.visitAll(block.children);
    }
    const prose = (parent: Block, withSections: boolean): Block[] =>
      parent.children.flatMap((child) => {
        if (boxOf(child) || this.fieldLabelOf(child) || child === this.record) return [];
        if (child.kind === "heading") return withSections ? prose(child, true) : [];
        return [child, ...prose(child, withSections)];
      });
    const direct = prose(block, false);
    const body = direct.length > 0 ? direct : prose(block, true);
    const place =
      body.length === 0 && block.kind !== "heading" && /[:：]/.test(block.raw)
        ? { block, value: label }
        : { block, body };
    const typed = field === "nextStep" && body.length === 1 ? (body[0]?.raw ?? "") : "";
    const keepsBody = isPlaceholderWithRemark(typed);
    const how = { readOnly: label.readOnly, isNone: keepsBody || isPlaceholder(typed) };
    this.add(field, proseOf(this.source, body), { ...place, keepsBody }, { rank: label.rank, local, date, ...how });
    this.visitAll(block.children);
  }

  /** One of several sections with boxes, whose status is its own. */
  private isPhase(section: Block | undefined): boolean {
    const hasBoxes = (block: Block): boolean => block.kind === "heading" && block.children.some(boxOf);
    return (
      section !== undefined &&
      hasBoxes(section) &&
      Boolean(section.parent?.children.some((other) => other !== section && hasBoxes(other)))
    );
  }

  private readList(block: Block, label: Label, field: ListField): void {
    const under = negationIn(label);
    const own = this.ownBlocks(block, (_, { topic }) => topic === "maxAttempts");
    const inline = valueOf(block, label);
    if (inline) this.add(field, holdsPlaceholder(block, label) ? "" : inline, { block, value: label }, { under });
    for (const item of own.filter((child) => !boxOf(child) && !child.fence && !isLeadIn(child))) {
      const below = descendants(item).filter((child) => !boxOf(child));
      const isNone = isPlaceholder(item.raw) || (field === "blockers" && isPlaceholderWithRemark(item.raw));
      const text = isNone ? "" : proseOf(this.source, [item, ...below], false);
      this.add(field, text, { block: item, continuation: below }, { under }, below);
    }
    if (!under && !(inline && block.kind === "text")) this.addHolder(field, block, own.at(-1));
  }

  private readCriteria(block: Block, label: Label): void {
    const all = descendants(block);
    const key = all.find(
      (child) => child.kind !== "heading" && child.children.length > 0 && labelOf(child)?.topic === "criteria",
    );
    const boxesOutsideKey = key && all.some((child) => boxOf(child) && !ancestors(child).includes(key));
    if (key && !(label.exact && boxesOutsideKey)) return this.visitAll(block.children);
    const asides = new Set(all.filter((child) => standsBesideCriteria(child) || isAside(child)).flatMap(descendants));
    const own = this.ownBlocks(block, (child) => child === key).filter(
      (child) => !child.fence && !isLeadIn(child) && (!asides.has(child) || boxOf(child)),
    );
    const scenarios = byScenario(own, (child) => boxOf(child)?.text ?? child.raw).flatMap(([first, ...rest]) =>
      rest.length > 0 && !rest.some(boxOf) ? [[first, rest] as const] : [],
    );
    const continuations = new Map(scenarios);
    const continuing = new Set(scenarios.flatMap(([, rest]) => rest));
    const hasList = own.some((child) => (child.kind === "item" || child.row) && !continuing.has(child));
    const inline = valueOf(block, label);
    const isInline =
      inline !== "" && block.kind !== "heading" && !holdsPlaceholder(block, label) && !/[:：]$/.test(inline);
    if (isInline) this.criteria.set(block, { block, value: label });
    const details = isInline ? [...checksOf(block), ...optionBlocksOf(block)] : [];
    const items = own.filter((child) => !details.includes(child));
    for (const item of items) {
      const below = descendants(item).filter(boxOf);
      const isProse = item.kind === "text" && hasList && !opensScenario(item.raw);
      const isPlain =
        below.length === 0 && !isPlaceholder(item.raw) && item.kind !== "heading" && !isProse && !continuing.has(item);
      for (const found of boxOf(item) || isPlain ? [item, ...below] : below)
        this.criteria.set(found, { block: found, continuation: continuations.get(found) });
    }
    if (isInline && block.kind === "text") {
      this.holders.push({ field: "criteria", append: (item) => this.create("criteria", item) });
    } else {
      const last = items.findLast((item) => item.kind === "item" || this.criteria.has(item));
      this.addHolder("criteria", block, last);
    }
  }

  private readAttempts(block: Block, label: Label): void {
    const isSection = (child: Block): boolean => {
      const label = this.fieldLabelOf(child);
      if (child.kind === "heading") return Boolean(label?.exact);
      return child.kind === "text" && (label?.topic === "nextStep" || label?.topic === "blockers");
    };
    const own = block.children.filter((child) => !isSection(child));
    const inline = block.kind === "heading" ? "" : valueOf(block, label);
    if (inline) this.add("failedAttempts", holdsPlaceholder(block, label) ? "" : inline, { block, value: label });
    for (const { block: found, text, result, evidence } of attemptsIn(this.source, own)) {
      this.add("failedAttempts", text, { block: found }, { result, evidence }, descendants(found));
    }
    const last = own.findLast((child) => child.kind !== "heading");
    if (!(inline && block.kind === "text")) this.addHolder("failedAttempts", block, last);
    this.visitAll(block.children.filter(isSection));
  }

  private readVerification(block: Block, label: Label): void {
    const own = this.ownBlocks(block, () => false);
    for (const { text, place, fence, runs } of codeIn(this.source, block, label, own)) {
      if (runs) this.add("verification", text, place, {}, fence && [fence]);
      else this.suggestions.push({ text, line: place.block.line + 1 });
    }
    this.problems.push(...unrunIn(this.source, block, label, own));
    if (!(valueOf(block, label) && block.kind === "text")) this.addHolder("verification", block, own.at(-1));
  }

  private readScope(block: Block): void {
    for (const child of block.children) {
      const label = labelOf(child);
      if (label && isGlobField(label.topic)) this.readNames(child, label, label.topic);
      else this.visitAll([child]);
    }
    if (block.kind === "text" && block.children.length === 0) return;
    const last = block.children.findLast((child) => child.kind === "item");
    for (const field of GLOB_FIELDS) this.addHolder(field, block, last);
  }

  private readNames(block: Block, label: Label, field: ListField): void {
    const places: Place[] = [
      { block, value: label },
      ...block.children.filter((child) => !boxOf(child)).map((child) => ({ block: child })),
    ];
    for (const place of places) {
      const text = valueOf(place.block, place.value ?? { from: 0, to: Infinity });
      for (const [nthName, name] of (isPlaceholder(text) ? [] : splitNames(text)).entries()) {
        if (!isGlobField(field) || text.includes("`") || !/\s/.test(name))
          this.add(field, name, { ...place, nthName }, {}, [block]);
        else
          this.problems.push({
            line: place.block.line + 1,
            message: `"${name}" is not read as a path. Put each path or glob in backticks.`,
            severity: "warning",
          });
      }
    }
  }

  /** Every box counts, wherever it stands: as a criterion if a section claimed it, else as a step. */
  private readBoxes(): void {
    const steps: { block: Block; group?: string }[] = [];
    const forms = new Set([this.root, ...descendants(this.root)].filter(isFormList));
    for (const block of descendants(this.root)) {
      const claimed = this.criteria.get(block);
      const boxes = boxesOf(block);
      if (!claimed && (boxes.length === 0 || (block.parent && forms.has(block.parent)))) continue;
      if (ancestors(block).some(isAboutTheSpec)) continue;
      const under = negationOver(block);
      const group = groupOf(block, this.title);
      for (const nthBox of boxes.length > 1 ? boxes.keys() : [0]) {
        const { entry, blocks } = boxEntry(this.source, { block, ...claimed, nthBox }, this);
        entry.group = group;
        if (under) Object.assign(entry, { field: "constraints", under });
        else if (claimed) entry.field = "criteria";
        else if (!entry.depth) steps.push({ block, group });
        this.entries.push(entry);
        this.blocksOf.set(entry, blocks);
      }
    }
    // New work does not go under "Done".
    const last = steps.findLast(({ group = "" }) => !stateAtStart(group)?.isDone) ?? steps.at(-1);
    if (last)
      this.holders.push({
        field: "steps",
        append: (item) => [insertAfterItem(this.source, last.block, "criteria", item)],
      });
  }

  /** With nothing else to go by, the paragraph under the title says what the work is for. */
  private readOpening(): void {
    const has = (...fields: Field[]): boolean => this.entries.some(({ field }) => fields.includes(field));
    const block = this.title && has("criteria", "steps") && !has("goal", "description") && openingOf(this.title);
    if (block) this.add("goal", decode(block.raw), { block: this.title, body: [block] });
  }
}
