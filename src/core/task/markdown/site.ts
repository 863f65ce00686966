import { refusal } from "../../common/errors";
import { codeSpan } from "../commands";
import { differentLists } from "../edit/move";
import type { Escaping, NewItem, Site } from "../entries";
import type { Field, Splice } from "../model";
import type { Source } from "../source";
import type { CheckOption } from "../synonyms";
import { rewordAttempt, setAttemptResult } from "./attempt-edits";
import { checkOptionsIn, optionBlocksOf } from "./details";
import { encode, encodeCheck, encodeTitle } from "./escape";
import { boxesOf, boxOf } from "./find-box";
import { BOX, NEXT_KEY } from "./inline";
import { attributeIn, checksOf, fenceOf, optionsOf, valueOf } from "./labels";
import { movePast } from "./move";
import { namesAt, removeName, rewordName } from "./names";
import { lastLine, type Block } from "./outline";
import type { Place, TextRange } from "./place";
import {
  clearIn,
  dropBlock,
  piecesOf,
  removeItem,
  removeParagraph,
  replaceIn,
  rewritePieces,
  tickBox,
} from "./rewrite";
import { rewordRow } from "./table";
import {
  attributePrefix,
  checkLines,
  hasGapBelowHeadings,
  headingFor,
  indentUnder,
  insertParagraph,
  itemLines,
  prefixOf,
} from "./write";

export class MarkdownSite implements Site {
  constructor(
    private readonly source: Source,
    private readonly field: Field,
    readonly place: Place,
  ) {}

  setText(text: string, escaping: Escaping, isRewording = false): Splice[] {
    const { block, value, body } = this.place;
    // Only the title is a whole block, with neither a key nor a body.
    if (!body && !value) return [this.replace(block, value, () => encodeTitle(text, escaping))];
    if (!body) return [this.replace(block, value, (indent) => encode(text, indent, escaping))];
    const replacesAll = this.field === "goal" || (isRewording && !this.place.keepsBody);
    if (replacesAll && escaping === "blocks" && body.length > 1)
      return rewritePieces(this.source, piecesOf(this.source, body), text, escaping);
    const [first, ...rest] = body;
    const isProse = first?.kind === "text" || first?.kind === "item";
    const isNotes =
      rest.length > 0 ||
      this.place.keepsBody ||
      (this.field === "status" && /[.!?。]\s+\S|\n|.{80}/.test(first?.raw ?? ""));
    if (first && isProse && (!isNotes || replacesAll)) {
      const removals = rest.map((other) => dropBlock(this.source, other));
      return [this.replace(first, undefined, (indent) => encode(text, indent, escaping)), ...removals];
    }
    // A section full of notes keeps them: a key above them outranks the body.
    const indent = block.kind === "heading" ? "" : `${indentUnder(prefixOf(this.source, block))}- `;
    const key = first ? `${headingFor(this.field)}: ` : "";
    const line = `${indent}${key}${encode(text, indentUnder(indent), escaping)}`;
    if (block.kind === "heading")
      return [insertParagraph(this.source, block.last, line, !hasGapBelowHeadings(this.source))];
    return [this.source.insertAfter(block.last, line)];
  }

  reword(text: string, escaping: Escaping): Splice[] {
    const { source, place } = this;
    const { block, continuation = [] } = place;
    if (place.nthName !== undefined) return rewordName(source.text, place, text, escaping);
    if (block.fence) return [this.rewordFenced(text)];
    if (this.field === "verification") return [this.replace(block, place.value, () => codeSpan(text))];
    if (this.field === "failedAttempts" && !place.value) return rewordAttempt(source, block, text, escaping);
    if (block.row) return rewordRow(source, block, text, escaping);
    const { from, to } = place.value ?? { from: 0, to: boxOf(block)?.textEnd ?? block.raw.length };
    const value = { from: from + (BOX.exec(block.raw.slice(from))?.[0].length ?? 0), to };
    const pieces = [{ block, value, text: valueOf(block, value) }, ...piecesOf(source, continuation)];
    return rewritePieces(source, pieces, text, escaping);
  }

  setResult(result: string | null, escaping: Escaping): Splice[] {
    return setAttemptResult(this.source, this.place, result, escaping);
  }

  movePast(other: Site): Splice[] {
    if (other instanceof MarkdownSite) return movePast(this.source, this.place, other.place);
    throw differentLists(this.place.block.line + 1);
  }

  tick(checked: boolean): Splice[] {
    const { block, value } = this.place;
    const start = block.start + (value?.from ?? 0);
    const own = value ? { ...block, raw: block.raw.slice(value.from), start } : block;
    const box = boxesOf(own)[this.place.nthBox ?? 0];
    if (box) return [tickBox(own, box, checked)];
    const at = start + (block.row ? (/^\|\s*/.exec(block.raw)?.[0].length ?? 0) : 0);
    return checked ? [{ start: at, end: at, text: "[x] " }] : [];
  }

  setCheck(command: string | null, escaping: Escaping): Splice[] {
    const { source } = this;
    const { block } = this.place;
    if (block.row)
      throw refusal(
        `Line ${block.line + 1} is a table row, which cannot hold a check.`,
        "Move the criterion into a list first.",
      );
    const checks = checksOf(block);
    const fences = checks.flatMap((check) => fenceOf(block, check) ?? []);
    const removals = [...checks.slice(command ? 1 : 0), ...fences].map(({ line, last }) =>
      source.removeLines(line, last),
    );
    if (!command) return removals;
    const [check] = checks;
    const key = check && attributeIn(check);
    if (check && key) {
      const markdown = encodeCheck(command, indentUnder(prefixOf(source, check)), escaping);
      if (!markdown.startsWith("\n")) return [this.replace(check, key, () => markdown), ...removals];
      return [clearIn(source, check, key), source.insertAfter(check.last, markdown.slice(1)), ...removals];
    }
    const own = prefixOf(source, block);
    const sibling = block.children.find((child) => child.kind === "item");
    let prefix = block.kind === "text" ? own : "";
    if (sibling) prefix = prefixOf(source, sibling).replace(/\d+[.)]/, "-");
    else if (block.kind === "item") prefix = attributePrefix(own);
    return [source.insertAfter(block.last, checkLines(prefix, command, escaping))];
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

  remove(keepKey: boolean): Splice[] {
    const { source, place } = this;
    const { block, value, body } = place;
    if (body) return body.map((part) => dropBlock(source, part));
    if (place.nthName !== undefined && namesAt(place).length > 1) return removeName(source.text, place);
    if (value) return this.removeValue(value, keepKey);
    // A key with nothing under it would no longer narrow the section around it.
    const isLastOfKey = block.kind === "item" && block.parent?.children.length === 1 && block.children.length === 0;
    if (keepKey && isLastOfKey) return [this.replace(block, undefined, () => "None")];
    const restOfScenario = (place.continuation ?? []).filter(({ parent }) => parent === block.parent);
    if (this.field !== "title") return [block, ...restOfScenario].flatMap((part) => removeItem(source, part));
    return [
      keepKey
        ? clearIn(source, block, { from: 0, to: block.raw.length })
        : removeParagraph(source, block.line, block.last),
    ];
  }

  private removeValue(value: TextRange, keepKey: boolean): Splice[] {
    const { source } = this;
    const { block } = this.place;
    const [nextKey] = block.raw.slice(value.to).matchAll(NEXT_KEY);
    if (nextKey?.index === 0)
      return [{ start: block.start, end: block.start + value.to + nextKey[0].length, text: "" }];
    const checks = this.field === "criteria" ? checksOf(block) : [];
    const details = checks.flatMap((check) => [check, fenceOf(block, check) ?? []].flat());
    const removals = [
      ...details,
      ...(checks.length > 0 ? optionBlocksOf(block) : []),
      ...(this.place.continuation ?? []),
    ];
    if (!keepKey && block.kind !== "heading" && block.children.length === 0) return removeItem(source, block);
    return [clearIn(source, block, value), ...removals.map(({ line, last }) => source.removeLines(line, last))];
  }

  /** A command on the lines of a fence keeps their indentation and prompt. The reader adds a script's `set -e`. */
  private rewordFenced(command: string): Splice {
    const { line, last } = this.place.block;
    const lead = /^[\s>]*(?:\$ +)?/.exec(this.source.line(line))?.[0] ?? "";
    const text = command.startsWith("set -e\n") ? command.slice("set -e\n".length) : lead + command;
    return this.source.splice(this.source.start(line), this.source.end(last), text);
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

  private replace(block: Block, value: TextRange | undefined, write: (indent: string) => string): Splice {
    return replaceIn(this.source, block, value, write);
  }
}
