import { codeSpan } from "../commands";
import type { Escaping, NewItem } from "../entries";
import { globKey, isGlobField, isTextField, type Field, type Splice } from "../model";
import type { Source } from "../source";
import type { Topic } from "../synonyms";
import { encode, encodeCheck, encodeTitle, oneLine } from "./escape";
import { keyOf } from "./inline";
import { labelOf } from "./labels";
import { ancestors, descendants, isLeadIn, lastLine, type Block } from "./outline";

/** The sections that we write, in the order of a new file. */
const HEADINGS: Partial<Record<Topic, string>> = {
  status: "Status",
  goal: "Goal",
  constraints: "Constraints",
  criteria: "Acceptance criteria",
  steps: "Steps",
  verification: "Verification",
  scope: "Scope",
  stopWhen: "Stop when",
  blockers: "Blockers",
  failedAttempts: "Failed attempts",
  completion: "Completion record",
  nextStep: "Next step",
};

export const headingFor = (topic: Topic): string => HEADINGS[topic] ?? topic;

/** What stands before a block's text on its line: indentation and bullet. */
export const prefixOf = (source: Source, block: Block): string =>
  source.text.slice(source.start(block.line), block.start);

/** The indentation and quote marks that a line starts with. */
export const marginOf = (line: string): string => /^[\s>]*/.exec(line)?.[0] ?? "";

/** The indentation that keeps a line inside a block with this prefix. */
export const indentUnder = (prefix: string): string => prefix.replace(/[^\t>]/g, " ");

export function attributeLine(prefix: string, key: string, markdown: string): string {
  return `${attributePrefix(prefix)}${key}: ${markdown}`;
}

/** A `check:` line that starts with `prefix`. */
export function checkLines(prefix: string, command: string, escaping?: Escaping): string {
  const markdown = encodeCheck(command, indentUnder(prefix), escaping);
  return `${prefix}check:${markdown.startsWith("\n") ? "" : " "}${markdown}`;
}

/** What stands before a line that describes an item with this prefix. */
export const attributePrefix = (prefix: string): string => `${indentUnder(prefix)}${/[-*+]/.exec(prefix)?.[0] ?? "-"} `;

function attemptAttributeLines(prefix: string, item: NewItem, keys: ("text" | "result" | "evidence")[]): string[] {
  return keys.flatMap((key) => {
    const text = item[key];
    return text
      ? [
          attributeLine(
            prefix,
            key === "text" ? "change" : key,
            encode(text, `${indentUnder(prefix)}  `, item.escaping),
          ),
        ]
      : [];
  });
}

export function itemLines(field: Field, item: NewItem, prefix: string): string {
  const text = encode(item.text, indentUnder(prefix), item.escaping);
  if (field === "verification") return prefix + codeSpan(item.text);
  if (isGlobField(field)) return `${prefix}${globKey(field)}: ${codeSpan(item.text)}`;
  if (field === "maxAttempts") return `${prefix}max attempts: ${text}`;
  if (field === "failedAttempts")
    return [prefix + text, ...attemptAttributeLines(prefix, item, ["result", "evidence"])].join("\n");
  if (field !== "criteria" && field !== "steps") return prefix + text;
  if (!item.check) return `${prefix}[ ] ${text}`;
  return `${prefix}[ ] ${text}\n${checkLines(prefix.trim() ? attributePrefix(prefix) : prefix, item.check, item.escaping)}`;
}

export function insertAfterItem(source: Source, sibling: Block, field: Field, item: NewItem): Splice {
  const prefix = prefixOf(source, sibling).replace(/\d+/, (number) => String(Number(number) + 1));
  if (sibling.kind === "item") return source.insertAfter(lastLine(sibling), itemLines(field, item, prefix));
  return insertParagraph(source, lastLine(sibling), itemLines(field, item, sibling.kind === "text" ? prefix : "- "));
}

/** Inserts after a line, with the blank lines that keep it apart from its neighbours. */
export function insertParagraph(source: Source, after: number, text: string, tight = false): Splice {
  if (after < 0) return source.insertBefore(0, source.line(0).trim() ? `${text}\n` : text);
  return source.insertAfter(after, `${tight ? "" : "\n"}${text}${source.line(after + 1).trim() ? "\n" : ""}`);
}

/**
 * Whether the file has a blank line below each heading. Formatters demand one, so a project whose tests check its
 * formatting would fail them over a line that we wrote.
 */
export function hasGapBelowHeadings({ lines }: Source): boolean {
  const below = lines.flatMap((line, index) => (/^#{2,6} /.test(line) ? [lines.slice(index + 1, index + 3)] : []));
  const isSpaced = below.every(([next = ""]) => !next.trim());
  return isSpaced && below.some(([, body = ""]) => /^[^#\s]/.test(body));
}

/** The last line of a section's own content. Opening markers such as `<!-- AC:BEGIN -->` stay above new items. */
function ownEnd(source: Source, holder: Block): number {
  const last = holder.children.findLast((child) => child.kind !== "heading");
  if (last) return lastLine(last);
  return holder.last + Number(/^<!--.*BEGIN.*-->/.test(source.line(holder.last + 1)));
}

/** Attempts that come one to a subheading or bold line get another of the same. */
function appendAttemptGroup(source: Source, holder: Block, item: NewItem): Splice | undefined {
  const groups = holder.children.filter((child) =>
    child.kind === "heading" ? !labelOf(child)?.exact : isLeadIn(child) && !child.raw.endsWith(":"),
  );
  const last = groups.at(-1);
  if (!last) return undefined;
  const name = `Attempt ${groups.length + 1}`;
  const title = last.kind === "heading" ? `${"#".repeat(last.level)} ${name}` : `**${name}**`;
  const gap = hasGapBelowHeadings(source) ? [""] : [];
  const lines = [title, ...gap, ...attemptAttributeLines("", item, ["text", "result", "evidence"])];
  return insertParagraph(source, last.kind === "heading" ? lastLine(last) : ownEnd(source, holder), lines.join("\n"));
}

/** Adds an item under a heading or key, after `sibling` when it has items already. */
export function appendItem(
  source: Source,
  holder: Block,
  sibling: Block | undefined,
  field: Field,
  item: NewItem,
): Splice {
  const group = field === "failedAttempts" ? appendAttemptGroup(source, holder, item) : undefined;
  if (group) return group;
  const fits = sibling && sibling !== holder && (sibling.kind === "item" || field === "criteria");
  if (fits) return insertAfterItem(source, sibling, field, item);
  if (holder.kind === "item") {
    return source.insertAfter(lastLine(holder), itemLines(field, item, `${indentUnder(prefixOf(source, holder))}- `));
  }
  const own = holder.children.filter((child) => child.kind !== "heading");
  // Below a key such as `Next: x`, a list would belong to that key.
  const keyed = own.find((child) => child.kind === "text" && labelOf(child));
  const after = keyed ? holder.last : ownEnd(source, holder);
  return insertParagraph(source, after, itemLines(field, item, "- "), own.length === 0 && !hasGapBelowHeadings(source));
}

function sectionFor(field: Field): Topic {
  if (isGlobField(field)) return "scope";
  return field === "maxAttempts" ? "stopWhen" : field;
}

/** Adds a field that the file does not have yet, where a new file would have it. */
export function createField(source: Source, root: Block, skip: number, field: Field, item: NewItem): Splice {
  const title = root.children.find((block) => block.kind === "heading" && !labelOf(block)?.exact);
  const idKey = [...root.children, ...(title?.children ?? [])].find(
    (block) => block.kind === "item" && keyOf(block.raw) && labelOf(block)?.topic === "id",
  );
  if (field === "title") {
    const heading = `# ${oneLine(encodeTitle(item.text, item.escaping))}`;
    return insertParagraph(source, skip - 1, heading);
  }
  if (field === "status" && idKey) {
    const prefix = prefixOf(source, idKey);
    return source.insertAfter(
      lastLine(idKey),
      `${prefix}Status: ${encode(item.text, indentUnder(prefix), item.escaping)}`,
    );
  }
  if (field === "proof" || field === "kind") {
    const line = `${field === "kind" ? "Kind" : "Proof"}: ${item.text}`;
    if (!idKey) return insertParagraph(source, (title?.level === 1 ? title.last : undefined) ?? skip - 1, line);
    const siblings = idKey.parent?.children ?? [];
    const last = siblings.findLast((block) => block.kind === "item" && labelOf(block)) ?? idKey;
    return source.insertAfter(lastLine(last), prefixOf(source, idKey) + line);
  }
  return createSection(source, root, skip, field, item);
}

/** A note is written as a blocker is, and a new section of them stands where blockers would. */
export function appendNote(
  source: Source,
  root: Block,
  skip: number,
  section: Block | undefined,
  note: NewItem,
): Splice {
  if (!section) return createSection(source, root, skip, "blockers", note, "Notes");
  return appendItem(
    source,
    section,
    section.children.findLast(({ kind }) => kind !== "heading"),
    "blockers",
    note,
  );
}

function createSection(source: Source, root: Block, skip: number, field: Field, item: NewItem, name?: string): Splice {
  const all = descendants(root);
  const topic = sectionFor(field);
  const known = all.filter(
    (block) =>
      block.kind === "heading" &&
      (block.level > 1 ? labelOf(block) : labelOf(block)?.exact && labelOf(block)?.topic !== "id"),
  );
  const level = known.reduce((least, block) => Math.min(least, block.level), 2);
  const body = itemLines(field, item, isTextField(field) && field !== "maxAttempts" ? "" : "- ");
  // As the only heading of a file, "## Steps" would be read as its title.
  const isKey = topic === "steps" && !all.some(({ kind }) => kind === "heading");
  const heading = isKey ? "Steps:" : `${"#".repeat(level)} ${name ?? headingFor(topic)}`;
  const section = `${heading}${hasGapBelowHeadings(source) ? "\n\n" : "\n"}${body}`;
  const order = Object.keys(HEADINGS);
  const follower = known.find(
    (block) => block.level <= level && order.indexOf(labelOf(block)?.topic ?? "") > order.indexOf(topic),
  );
  // Nothing can follow a fence that is never closed, so the new section goes above the one that holds it.
  const fence = all.find((block) => block.fence?.closed === false);
  const fenceSection = fence && ancestors(fence).findLast(({ kind, level }) => kind === "heading" && level > 1);
  const before = (follower ?? fenceSection ?? fence)?.line;
  if (before !== undefined && !source.line(before - 1).trim()) return source.insertBefore(before, `${section}\n`);
  const lastText = source.lines.slice(0, before).findLastIndex((line) => line.trim() !== "");
  return insertParagraph(source, Math.max(lastText, skip - 1), section);
}
