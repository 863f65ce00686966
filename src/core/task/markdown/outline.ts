import { anyOf } from "../../common/text";
import type { Source } from "../source";
import { attributeOf, checkOptionOf, isUnreadCheckKey, keyMeaning } from "../synonyms";
import { boldLine, BOX, keyOf, withoutComments } from "./inline";
import { lineKinds, type LineKind } from "./line-kinds";

/** A heading, list item, paragraph, fence or table row, with what a person would say is under it. */
export interface Block {
  kind: "heading" | "item" | "text" | "fence" | "row";
  /** Its own first and last line. */
  line: number;
  last: number;
  /** Its own source, after any bullet or hashes, and the offset where that begins. */
  raw: string;
  start: number;
  /** A heading's level, or the column of anything else. */
  level: number;
  parent?: Block;
  children: Block[];
  fence?: { language: string; closed: boolean };
  row?: { cells: string[]; header: string[] };
  /** A heading that stands for a box. */
  isStep?: boolean;
}

export const lastLine = (block: Block): number => {
  const child = block.children.at(-1);
  return child ? lastLine(child) : block.last;
};

export const descendants = (block: Block): Block[] => block.children.flatMap((child) => [child, ...descendants(child)]);

export function ancestors(block: Block): Block[] {
  return block.parent ? [block.parent, ...ancestors(block.parent)] : [];
}

/** A paragraph such as `Constraints:` or a bold line, which introduces what follows it. */
export function isLeadIn(block: Block): boolean {
  if (block.kind !== "text" || BOX.test(block.raw)) return false;
  const raw = withoutComments(block.raw).trim();
  const key = keyOf(raw);
  if (key && key.from < key.to && keyMeaning(key.name)) return false;
  return /[:：](?:\*\*|__)?$/.test(raw) || boldLine(raw) !== undefined;
}

const MARGIN = /(?:[ \t]*>)*[ \t]*/;
const BULLET = anyOf(
  /(?:[-*+–—]|\d{1,9}[.)])[ \t]+/,
  /[•◦▪‣·●][ \t]*/,
  /[-*+](?=\[.?\])/, // with no space before its box: `-[ ]`
);

/** Captures a line's margin, and its bullets. */
const PREFIX = new RegExp(`^(${MARGIN.source})(${BULLET}*)`);

/** Text pasted from a page has no-break spaces where the structure needs plain ones. */
const spaced = (line: string): string => line.replaceAll("\u00a0", " ");

/** Trackers put a section's text between `<!-- NAME:BEGIN -->` and `<!-- NAME:END -->`. Any heading in there is its own. */
function endMarkerLine(source: Source, from: number): number | undefined {
  const first = source.line(from).trim() ? from : from + 1;
  const name = /^<!--\s*([\w:]+):BEGIN\s*-->/.exec(source.line(first))?.[1];
  const end = name ? source.text.indexOf(`${name}:END`, source.end(first)) : -1;
  return end < 0 ? undefined : source.lineAt(end);
}

/** superpowers' template has "### Task 1" right below "## Global Constraints". */
const endsConstraints = (heading: Block, section: Block): boolean =>
  section.level > 1 && /\bconstraints$/i.test(section.raw) && /^task \d/i.test(heading.raw);

/** Builds the tree. Lists nest by their indentation, which is what people go by, rather than by CommonMark's rules. */
class OutlineBuilder {
  readonly root: Block = { kind: "heading", line: -1, last: -1, raw: "", start: 0, level: 0, children: [] };
  private section = this.root;
  private leadIn?: Block;
  private items: Block[] = [];
  private previous?: Block;
  private marked?: { section: Block; last: number };

  constructor(private readonly source: Source) {}

  add(line: number, kind: LineKind): void {
    const text = this.source.line(line);
    const [, indent = "", bullet = ""] = PREFIX.exec(spaced(text)) ?? [];
    const level = indent.replaceAll("\t", "    ").length;
    const block = (type: Block["kind"], column: number): Block => {
      const raw = text.slice(column).trimEnd();
      const start = this.source.start(line) + column;
      return { kind: type, line, last: "last" in kind ? kind.last : line, raw, start, level, children: [] };
    };
    const rest = text.slice(indent.length + bullet.length);
    const tightHeading = kind.kind === "text" ? /^#{2,6}(?=\p{L})/u.exec(text)?.[0] : undefined;
    if (kind.kind === "heading" || tightHeading) {
      const heading = block("heading", /^[\s>]*#*\s*/.exec(text)?.[0].length ?? 0);
      const depth = kind.kind === "heading" ? kind.level : (tightHeading?.length ?? 0);
      this.openSection({ ...heading, raw: heading.raw.replace(/\s#+$/, ""), level: depth });
    } else if (kind.kind === "fence") this.attach({ ...block("fence", indent.length), fence: kind });
    else if (kind.kind === "row") this.attach({ ...block("row", indent.length), row: kind });
    else if (
      bullet &&
      (kind.listed || kind.opens || !/^[\d–—]/.test(bullet) || BOX.test(rest) || this.continuesList(text))
    ) {
      const item = block("item", indent.length + bullet.length);
      this.attach(item);
      this.items.push(item);
    } else if (!kind.opens && this.previous && !this.startsBlock(bullet + rest, level, this.previous)) {
      this.previous.last = line;
      this.previous.raw = this.source.text.slice(this.previous.start, this.source.end(line)).trimEnd();
    } else this.attach(block("text", indent.length));
  }

  private continuesList(text: string): boolean {
    return /^\s*[–—]/.test(text) && /^\s*[–—]|[:：]\s*$/.test(this.source.line(this.previous?.line ?? -1));
  }

  /** Whether a line in the middle of a paragraph is a box or key of its own, not wrapped prose. */
  private startsBlock(text: string, level: number, previous: Block): boolean {
    if (BOX.test(text)) return true;
    if (text.startsWith("\\")) return false;
    const key = keyOf(text);
    if (!key) return keyMeaning(boldLine(text) ?? "") !== undefined;
    const attribute = attributeOf(key.name);
    if (key.bold || (attribute && attribute !== "text") || this.goesWithCheck(key.name)) return true;
    if (previous.kind === "item" && level > 0) return false;
    const afterKey = previous.kind === "text" && keyOf(previous.raw) !== undefined;
    return keyMeaning(key.name)
      ? afterKey || key.from === key.to || !/^\p{Ll}+$/u.test(key.name)
      : afterKey && key.name.split(" ").length <= 4;
  }

  /** Whether a key is one such as `tests:` or `expect:`, right below a check or another such key. */
  private goesWithCheck(name: string): boolean {
    const isOption = (key: string): boolean => checkOptionOf(key) !== undefined || isUnreadCheckKey(key);
    const above = isOption(name) && this.previous && keyOf(this.previous.raw)?.name;
    return Boolean(above && (attributeOf(above) === "check" || isOption(above)));
  }

  private openSection(heading: Block): void {
    const floor = heading.line < (this.marked?.last ?? -1) ? this.marked?.section : undefined;
    while (
      this.section.parent &&
      this.section !== floor &&
      (this.section.level >= heading.level ||
        this.isWithinClosedMarkers(heading) ||
        endsConstraints(heading, this.section))
    )
      this.section = this.section.parent;
    const last = endMarkerLine(this.source, heading.last + 1);
    if (last !== undefined && !floor) this.marked = { section: heading, last };
    this.link(this.section, heading);
    this.section = heading;
    this.leadIn = undefined;
    this.items = [];
  }

  /** Whether the open section lies between markers that have closed above this heading. */
  private isWithinClosedMarkers(heading: Block): boolean {
    const { marked, section } = this;
    return (
      marked !== undefined &&
      heading.line > marked.last &&
      section.line > marked.section.line &&
      section.line < marked.last
    );
  }

  private attach(block: Block): void {
    while ((this.items.at(-1)?.level ?? -Infinity) + 2 > block.level) this.items.pop();
    const item = this.items.at(-1);
    if (item) return this.link(item, block);
    const last = this.section.children.at(-1);
    if (last && last === this.previous && isLeadIn(last)) this.leadIn = last;
    const key = block.kind === "text" ? keyOf(block.raw) : undefined;
    if (key && attributeOf(key.name) === "check" && this.previous?.kind === "text")
      return this.link(this.previous, block);
    const box = this.previous?.parent;
    if (key && this.goesWithCheck(key.name) && box?.kind === "text") return this.link(box, block);
    const named = key && (key.bold || keyMeaning(key.name));
    const endsLeadIn =
      block.kind === "text" && !BOX.test(block.raw) && (named || isLeadIn(block) || this.leadIn?.children.length);
    if (endsLeadIn) this.leadIn = undefined;
    this.link(this.leadIn ?? this.section, block);
  }

  private link(parent: Block, block: Block): void {
    block.parent = parent;
    parent.children.push(block);
    this.previous = block;
  }
}

/** The outline of a file, leaving out the lines from 0 up to `skip` (its front matter). */
export function outline(source: Source, skip: number): Block {
  const builder = new OutlineBuilder(source);
  const lines = source.lines.map((line, index) => (index < skip ? "" : spaced(line)));
  for (const [line, kind] of lineKinds(lines)) builder.add(line, kind);
  return builder.root;
}

/** A cell that is part of a text, which shows it after `label`. */
export interface Cell {
  column: number;
  label: string;
  text: string;
}

/** A cell starts after a `|`, or at the start of a row that has none there. An escaped `\|` is part of it. */
const CELL = /(?<=^(?!\|)|(?<!\\)\|)(?:\\\||[^|])*/g;

/** Where a cell's words lie, after any box. */
export function cellSpan({ raw }: Block, column: number): { from: number; to: number } | undefined {
  const cell = [...raw.matchAll(CELL)][column];
  if (!cell) return undefined;
  const words = cell[0].trim();
  const start = cell.index + (words ? cell[0].indexOf(words) : 0);
  return { from: start + (BOX.exec(words)?.[0].length ?? 0), to: start + words.length };
}
