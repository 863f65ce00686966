import { codeSpan } from "../commands";
import type { Escaping, NewItem, Site } from "../entries";
import { TaskError } from "../errors";
import type { Field, Splice } from "../model";
import type { Source } from "../source";
import type { CheckOption } from "../synonyms";
import { checkOptionsIn, optionBlocksOf } from "./check-options";
import { encode } from "./escape";
import { BOX, commentsIn } from "./inline";
import { boxOf, checksOf, detailIn, optionsOf } from "./labels";
import { lastLine, type Block } from "./outline";
import { detailLine, headingFor, indentUnder, insertParagraph, itemLines, prefixOf, spacesHeadings } from "./write";

/** Where a value stands: within a block's own source, or in the blocks of a section's body. */
export interface Place {
  block: Block;
  value?: { from: number; to: number };
  body?: Block[];
}

export class MarkdownSite implements Site {
  constructor(
    private readonly source: Source,
    private readonly field: Field,
    readonly place: Place,
  ) {}

  setText(text: string, escaping: Escaping): Splice[] {
    const { block, value, body } = this.place;
    if (!body) return [this.replace(block, value, (indent) => encode(text, indent, escaping))];
    const [first, ...rest] = body;
    const isProse = first?.kind === "text" || first?.kind === "item";
    const isNotes = rest.length > 0 || (this.field === "status" && /[.!?。]\s+\S|\n|.{80}/.test(first?.raw ?? ""));
    if (first && isProse && (!isNotes || this.field === "goal")) {
      const removals = rest.map((other) => this.source.removeLines(other.line, other.last));
      return [this.replace(first, undefined, (indent) => encode(text, indent, escaping)), ...removals];
    }
    // A section full of notes keeps them: a key above them outranks the body.
    const indent = block.kind === "heading" ? "" : `${indentUnder(prefixOf(this.source, block))}- `;
    const key = first ? `${headingFor(this.field)}: ` : "";
    const line = `${indent}${key}${encode(text, indentUnder(indent), escaping)}`;
    if (block.kind === "heading") return [insertParagraph(this.source, block.last, line, !spacesHeadings(this.source))];
    return [this.source.insertAfter(block.last, line)];
  }

  reword(text: string, escaping: Escaping): Splice[] {
    const { block, value = { from: 0, to: block.raw.length } } = this.place;
    const from = value.from + (BOX.exec(block.raw.slice(value.from))?.[0].length ?? 0);
    return block.row ? [] : [this.replace(block, { from, to: value.to }, (indent) => encode(text, indent, escaping))];
  }

  tick(checked: boolean): Splice[] {
    const { block, value } = this.place;
    const box = boxOf(value ? { ...block, raw: block.raw.slice(value.from) } : block);
    const start = block.start + (value?.from ?? 0);
    if (box)
      return [{ start: start + box.at + 1, end: start + box.at + 1 + box.mark.length, text: checked ? "x" : " " }];
    const at = start + (block.row ? (/^\|\s*/.exec(block.raw)?.[0].length ?? 0) : 0);
    return checked ? [{ start: at, end: at, text: "[x] " }] : [];
  }

  setCheck(command: string | null): Splice[] {
    const { block } = this.place;
    if (block.row) throw new TaskError("A table row cannot hold a check. Move the criterion into a list first.");
    const checks = checksOf(block);
    const removals = checks.slice(command ? 1 : 0).map((check) => this.source.removeLines(check.line, check.last));
    if (!command) return removals;
    if (checks[0]) return [this.replace(checks[0], detailIn(checks[0]), () => codeSpan(command)), ...removals];
    const prefix = prefixOf(this.source, block);
    const sibling = block.children.find((child) => child.kind === "item");
    let line = `${block.kind === "text" ? prefix : ""}check: ${codeSpan(command)}`;
    if (sibling) line = `${prefixOf(this.source, sibling).replace(/\d+[.)]/, "-")}check: ${codeSpan(command)}`;
    else if (block.kind === "item") line = detailLine(prefix, "check", codeSpan(command));
    return [this.source.insertAfter(block.last, line)];
  }

  setTests(names: string[]): Splice[] {
    return this.setOption("tests", names.map(codeSpan).join(", "));
  }

  setGuard(guard: boolean): Splice[] {
    return this.setOption("guard", guard ? "yes" : "");
  }

  insertBefore(item: NewItem): Splice[] {
    const { block } = this.place;
    if (block.kind !== "item" || this.place.value) return [];
    return [this.source.insertBefore(block.line, itemLines(this.field, item, prefixOf(this.source, block)))];
  }

  remove(): Splice[] {
    const { block, value, body } = this.place;
    if (body) return body.map((part) => this.source.removeLines(part.line, part.last));
    if (value && (block.kind === "heading" || block.children.length > 0)) return [this.replace(block, value, () => "")];
    if (!block.children.some(boxOf)) return [this.source.removeLines(block.line, lastLine(block))];
    return [block, ...checksOf(block), ...optionBlocksOf(block)].map((part) =>
      this.source.removeLines(part.line, part.last),
    );
  }

  /** Empty `markdown` removes the option. A line with the same key that is only a note stays. */
  private setOption(option: CheckOption, markdown: string): Splice[] {
    const { block: box } = this.place;
    const blocks = checkOptionsIn(box, []).blocks[option];
    const lines = optionsOf(box, option).filter(({ block }) => blocks.includes(block));
    const kept = markdown
      ? lines.find(({ block, value }) => value.to > value.from && block.children.length === 0)
      : undefined;
    const removals = blocks
      .filter((block) => block !== kept?.block)
      .map((block) => this.source.removeLines(block.line, block.last));
    if (kept) return [this.replace(kept.block, kept.value, () => markdown), ...removals];
    const check = checksOf(box).at(-1);
    if (!markdown || !check) return removals;
    const next = box.children[box.children.indexOf(check) + 1];
    const line = `${prefixOf(this.source, check).replace(/\d+[.)]/, "-")}${option}: ${markdown}`;
    return [this.source.insertAfter(lastLine(next?.fence ? next : check), line), ...removals];
  }

  private replace(block: Block, value: Place["value"], write: (indent: string) => string): Splice {
    const { from, to } = value ?? { from: 0, to: block.raw.length };
    // A heading has one line only, and so has a value with something after it.
    const isBoxedIn = block.kind === "heading" || to < block.raw.length;
    const text = isBoxedIn ? this.oneLine(write("")) : write(indentUnder(prefixOf(this.source, block)));
    const gap = from === to && from > 0 && text ? " " : "";
    const comments = commentsIn(block.raw.slice(from, to)).join("");
    const splice = this.source.splice(block.start + from, block.start + to, gap + text);
    return { ...splice, text: splice.text + comments };
  }

  private oneLine(encoded: string): string {
    return encoded.replace(/\\\n(?:\\(?!\n))?/g, "&#x000A;").replace(/(?<=(?:^|\s)#*)#$/, "&#x0023;");
  }
}
