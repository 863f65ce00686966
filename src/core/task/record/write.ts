import type { Splice } from "../model";
import type { Source } from "../source";
import { isPlaceholder } from "../values";
import { membersOf, type Mapping, type Node, type Pair, type Sequence } from "./nodes";

export type Value = string | number | boolean | Value[] | { [key: string]: Value };

const quote = (text: string): string =>
  JSON.stringify(text).replace(
    /[\u007f-\u009f\u2028\u2029\uFEFF\uFFFE\uFFFF]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** Text that every YAML reader takes for itself without quotes. */
const isPlain = (text: string, flow: boolean): boolean =>
  /^\p{L}[\p{L}\p{N} .,;'()/_=+*-]*$/u.test(text) &&
  !text.endsWith(" ") &&
  !isPlaceholder(text) &&
  !(flow && text.includes(",")) &&
  !/^(?:true|false|yes|no|on|off|null|y|n)$/i.test(text);

/** Splices into a YAML or JSON document, in the style of what stands next to the change. */
export class RecordWriter {
  /** One level of indentation. */
  private readonly unit: string;

  constructor(
    readonly source: Source,
    readonly json: boolean,
    root: Node,
  ) {
    const first = root.kind === "scalar" ? undefined : membersOf(root)[0];
    this.unit = (json && first && this.indentAt(first.start)) || "  ";
  }

  /** A value on one line. */
  inline(value: Value, flow = true): string {
    if (typeof value === "string") return !this.json && isPlain(value, flow) ? value : quote(value);
    if (typeof value !== "object") return String(value);
    if (Array.isArray(value)) return `[${value.map((item) => this.inline(item)).join(", ")}]`;
    return `{ ${Object.entries(value)
      .map(([key, item]) => `${this.key(key)}: ${this.inline(item)}`)
      .join(", ")} }`;
  }

  /** A splice over a value. A comment on its opening line, as in `key: | # why`, stays on that line. */
  overwrite(start: number, end: number, text: string): Splice {
    const comment = /^[ \t]*?(?:[|>][-+\d]*)?([ \t]+#.*)/.exec(this.source.text.slice(start, end))?.[1] ?? "";
    return this.source.splice(
      start,
      end,
      text.replace(/(?=\n)|$/, () => comment),
    );
  }

  replace(pair: Pair, value: Value, flow: boolean): Splice {
    const node = pair.value;
    const colon = this.source.text.indexOf(":", pair.keyEnd) + 1;
    if (!flow && typeof value === "object") {
      return this.overwrite(colon, node.end, this.blockValue(value, " ".repeat(this.source.column(pair.start))));
    }
    if (node.start === node.end || (node.kind !== "scalar" && !node.flow)) {
      return this.overwrite(colon, node.end, ` ${this.inline(value, flow)}`);
    }
    const keepsQuotes = typeof value === "string" && this.source.text[node.start] === '"';
    return this.overwrite(node.start, node.end, keepsQuotes ? quote(value) : this.inline(value, flow));
  }

  replaceItem(list: Sequence, item: Node, text: string): Splice {
    const keepsQuotes = this.source.text[item.start] === '"';
    return this.overwrite(item.start, item.end, keepsQuotes ? quote(text) : this.inline(text, list.flow));
  }

  /** Gives a key a new value, and keeps the old one below it as it was typed: `done: half` becomes `done_note: half`. */
  setAside(mapping: Mapping, pair: Pair, value: Value): Splice[] {
    const { source } = this;
    let suffix = "_note";
    while (mapping.pairs.some(({ key }) => key === pair.key + suffix)) suffix += "_note";
    const key = source.text.slice(pair.start, pair.keyEnd);
    const indent = mapping.flow ? this.indentAt(pair.start) : " ".repeat(source.column(pair.start));
    const gap = (mapping.flow ? "," : "") + (indent === undefined ? " " : `\n${indent}`);
    const renamed = key.replace(/["']?$/, (closingQuote) => suffix + closingQuote);
    return [source.splice(pair.start, pair.keyEnd, `${key}: ${this.inline(value)}${gap}${renamed}`)];
  }

  addPair(mapping: Mapping, key: string, value: Value): Splice[] {
    if (mapping.flow) return this.addMember(mapping, (indent) => `${this.key(key)}: ${this.flowValue(value, indent)}`);
    const indent = " ".repeat(this.source.column(mapping.pairs[0]?.start ?? mapping.start));
    return [
      this.source.insertAfter(this.source.lineAt(mapping.end), `${indent}${key}:${this.blockValue(value, indent)}`),
    ];
  }

  addItem(sequence: Sequence, value: Value, before?: Node): Splice[] {
    if (!sequence.flow) {
      const lines = this.blockItem(value, " ".repeat(this.source.column(sequence.start)));
      const { source } = this;
      return [
        before
          ? source.insertBefore(this.dashLine(before), lines)
          : source.insertAfter(source.lineAt(sequence.end), lines),
      ];
    }
    const last = sequence.items.at(-1);
    const compact = last && this.source.lineAt(last.start) === this.source.lineAt(last.end);
    if (!before)
      return this.addMember(sequence, (indent) => (compact ? this.inline(value) : this.flowValue(value, indent)));
    const indent = this.indentAt(before.start);
    return [
      this.source.splice(
        before.start,
        before.start,
        `${this.inline(value)},${indent === undefined ? " " : `\n${indent}`}`,
      ),
    ];
  }

  /** Removes a pair or item, undoing exactly what adding it did. */
  remove(parent: Mapping | Sequence, member: Pair | Node): Splice[] {
    const { source } = this;
    const members = membersOf(parent);
    const index = members.indexOf(member);
    const previous = members[index - 1];
    const next = members[index + 1];
    if (!parent.flow) {
      const sharesDash = parent.kind === "mapping" && this.indentAt(member.start) === undefined;
      if (sharesDash && next) return [{ start: member.start, end: next.start, text: "" }];
      return [
        source.removeLines(
          "key" in member ? source.lineAt(member.start) : this.dashLine(member),
          source.lineAt(member.end),
        ),
      ];
    }
    const comma = (after: number): Splice[] => {
      const gap = /^(?:\s|\/\/.*|\/\*[^]*?\*\/)*,/.exec(source.text.slice(after, parent.end))?.[0];
      return gap ? [{ start: after + gap.length - 1, end: after + gap.length, text: "" }] : [];
    };
    const own = comma(member.end);
    const commas = own.length > 0 || !previous ? own : comma(previous.end);
    const start = source.text.slice(0, member.start).trimEnd().length;
    const emptied =
      members.length === 1 && source.text.slice(member.end, parent.end - 1).trim() === "" && start === parent.start + 1;
    return [{ start, end: emptied ? parent.end - 1 : member.end, text: "" }, ...commas];
  }

  /** The white space before an offset, if nothing else stands before it on its line. */
  indentAt(offset: number): string | undefined {
    const before = this.source.text.slice(this.source.start(this.source.lineAt(offset)), offset);
    return before.trim() === "" ? before : undefined;
  }

  private key(name: string): string {
    return this.json ? quote(name) : name;
  }

  /** The line of an item's `-`, which may be above the item. */
  dashLine(item: Node): number {
    return this.source.lineAt(this.source.text.slice(0, item.start).trimEnd().length - 1);
  }

  private addMember(parent: Mapping | Sequence, write: (indent: string | undefined) => string): Splice[] {
    const { source } = this;
    const last = membersOf(parent).at(-1);
    if (!last) {
      const outer = /^\s*/.exec(source.line(source.lineAt(parent.start)))?.[0] ?? "";
      const indent = this.json ? outer + this.unit : undefined;
      const end = parent.start + source.text.slice(parent.start, parent.end - 1).trimEnd().length;
      const closing = end === parent.end - 1 ? `\n${outer}` : "";
      return [source.splice(end, end, indent === undefined ? write(indent) : `\n${indent}${write(indent)}${closing}`)];
    }
    const indent = this.indentAt(last.start);
    const lineEnd = source.end(source.lineAt(last.end));
    const rest = /^(\s*,)?\s*(?:(?:\/\/|#).*)?$/.exec(source.text.slice(last.end, lineEnd));
    if (indent === undefined || !rest) return [source.splice(last.end, last.end, `, ${write(undefined)}`)];
    // After the line's end, so that a comment stays with the member it describes.
    const added = source.splice(lineEnd, lineEnd, `\n${indent}${write(indent)}${rest[1] ? "," : ""}`);
    return rest[1] ? [added] : [source.splice(last.end, last.end, ","), added];
  }

  private flowValue(value: Value, indent: string | undefined): string {
    if (!this.json || indent === undefined || typeof value !== "object") return this.inline(value);
    return JSON.stringify(value, null, this.unit).replaceAll("\n", `\n${indent}`);
  }

  /** What follows `key:` in block style. */
  private blockValue(value: Value, indent: string): string {
    if (typeof value !== "object") return ` ${this.inline(value, false)}`;
    const inner = indent + this.unit;
    if (Array.isArray(value)) return value.map((item) => `\n${this.blockItem(item, inner)}`).join("");
    return Object.entries(value)
      .map(([key, item]) => `\n${inner}${key}:${this.blockValue(item, inner)}`)
      .join("");
  }

  private blockItem(value: Value, indent: string): string {
    return `${indent}- ${this.blockValue(value, indent).trimStart()}`;
  }
}
