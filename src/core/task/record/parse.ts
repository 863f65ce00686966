import { parseTree, printParseErrorCode, type Node as JsonNode, type ParseError } from "jsonc-parser";
import { CST, isAlias, isMap, isScalar, isSeq, Lexer, parseDocument } from "yaml";
import { MAX_ITEMS, MAX_NESTING, TOO_DEEP, TOO_MANY, Unreadable } from "../limits";
import type { Problem } from "../model";
import type { Source } from "../source";
import { maskLooseText } from "./loose";
import type { Node, Scalar } from "./nodes";

/** Parses the JSON between two offsets. Comments and trailing commas are accepted, as in editors' settings. */
export function parseJson(source: Source, from: number, to: number): Node {
  const text = source.text.slice(from, to);
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  if (errors[0] || !tree) {
    const cause = errors[0]
      ? printParseErrorCode(errors[0].error)
          .replace(/\B[A-Z]/g, " $&")
          .toLowerCase()
      : "no value";
    throw new Unreadable(`The JSON is not valid: ${cause}.`, source.lineAt(from + (errors[0]?.offset ?? 0)));
  }
  const convert = (node: JsonNode, depth: number): Node => {
    const span = { start: from + node.offset, end: from + node.offset + node.length };
    if (depth > MAX_NESTING) throw new Unreadable(TOO_DEEP, source.lineAt(span.start));
    const children = node.children ?? [];
    if (node.type === "array")
      return { kind: "sequence", flow: true, ...span, items: children.map((item) => convert(item, depth + 1)) };
    if (node.type === "object") {
      const pairs = children.map((property) => {
        const [key, value] = property.children as [JsonNode, JsonNode];
        const start = from + key.offset;
        const converted = convert(value, depth + 1);
        return { key: String(key.value), start, keyEnd: start + key.length, end: converted.end, value: converted };
      });
      return { kind: "mapping", flow: true, ...span, pairs };
    }
    const quoted = node.type === "string";
    const typed = node.type === "null" ? null : source.text.slice(span.start, span.end);
    return { kind: "scalar", ...span, quoted, text: quoted ? String(node.value) : typed };
  };
  return convert(tree, 0);
}

/** The parser's own words for these do not say what to change. */
const CAUSES: Record<string, string> = {
  MULTILINE_IMPLICIT_KEY:
    'a key needs a space after its colon, and an item with keys under it must start with "text:".',
  MULTIPLE_DOCS: 'it holds several documents. Remove the "---" between them.',
};

/** Where brackets first nest too deep. The parser is slow to find that out, and those in a string do not count. */
function tooDeepAt(text: string): number | undefined {
  if (text.split(/[[{]/, MAX_NESTING + 2).length <= MAX_NESTING + 1) return undefined;
  let offset = 0;
  let depth = 0;
  for (const token of new Lexer().lex(text)) {
    if (token === "[" || token === "{") depth++;
    else if (token === "]" || token === "}") depth--;
    if (depth > MAX_NESTING) return offset;
    if (![CST.DOCUMENT, CST.FLOW_END, CST.SCALAR].includes(token)) offset += token.length;
  }
  return undefined;
}

function throwIfFlowTooLarge(source: Source, from: number, text: string): void {
  const deep = tooDeepAt(text);
  if (deep !== undefined) throw new Unreadable(TOO_DEEP, source.lineAt(from + deep));
  const long = [...text.matchAll(/[:-] +\[.{20000}.*/g)].find(
    ([line]) => line.split(",", MAX_ITEMS * 6).length >= MAX_ITEMS * 6,
  );
  if (long) throw new Unreadable(TOO_MANY, source.lineAt(from + long.index));
}

function quoteProblem(
  source: Source,
  start: number,
  end: number,
  message: string,
  severity: Problem["severity"],
): Problem {
  const text = JSON.stringify(unwrap(source.text.slice(start, end)));
  return {
    line: source.lineAt(start) + 1,
    message,
    severity,
    fix: { title: "Put the text in quotes", start, end, text },
  };
}

const unwrap = (plain: string): string =>
  plain
    .split(/\r?\n/)
    .map((line) => line.trim())
    .join(" ");

/** Parses the YAML between two offsets, reading unquoted sentences as they were meant. */
export function parseYaml(source: Source, from: number, to: number, problems: Problem[]): Node {
  const original = source.text.slice(from, to);
  // A lone CR ends a line for editors but not for the parser.
  const masked = maskLooseText(original.replace(/\r(?!\n)/g, "\n"));
  throwIfFlowTooLarge(source, from, masked);
  const document = parseDocument(masked, { schema: "failsafe", uniqueKeys: false, prettyErrors: false });
  const [error] = document.errors;
  if (error) {
    const message =
      error.code === "RESOURCE_EXHAUSTION"
        ? TOO_DEEP
        : `The YAML is not valid: ${CAUSES[error.code] ?? error.message.replace(/\.?$/, ".")}`;
    // The parser notices an open quote only where the text ends.
    const openQuote =
      error.code === "MISSING_CHAR" ? masked.slice(0, error.pos[0]).search(/[:-] +(?:"[^"]*|'[^']*)$/) : -1;
    throw new Unreadable(message, source.lineAt(from + (openQuote >= 0 ? openQuote : error.pos[0])));
  }

  const plainScalar = (start: number, end: number, value: string): Scalar => {
    const typed = source.text.slice(start, end);
    const wasMasked = typed.replace(/\r(?!\n)/g, "\n") !== masked.slice(start - from, end - from);
    const comment = /^ #(?:\s.*)?$/.exec(source.text.slice(end, source.end(source.lineAt(end))));
    if (wasMasked)
      problems.push(
        quoteProblem(source, start, end, "Read as plain text, but other YAML tools need it in quotes.", "info"),
      );
    if (comment && /\s/.test(typed)) {
      problems.push(
        quoteProblem(source, start, end + comment[0].length, 'The text after " #" is read as a comment.', "warning"),
      );
    }
    const meant = wasMasked ? unwrap(typed) : value;
    const text = /^(?:|~|null)$/i.test(typed) ? null : meant;
    return { kind: "scalar", start, end, text, quoted: false };
  };

  const converted = new Map<unknown, Node>();
  const convert = (node: unknown, depth: number, fallback: number): Node => {
    if (depth > MAX_NESTING) throw new Unreadable(TOO_DEEP, source.lineAt(fallback));
    const absent: Scalar = { kind: "scalar", start: fallback, end: fallback, text: null, quoted: false };
    if (!(isAlias(node) || isScalar(node) || isSeq(node) || isMap(node)) || !node.range) return absent;
    const start = from + node.range[0];
    const end = start + original.slice(node.range[0], node.range[1]).trimEnd().length;
    if (isAlias(node)) return { ...(converted.get(node.resolve(document)) ?? absent), start, end };
    let result: Node;
    if (isScalar(node)) {
      const text = typeof node.value === "string" ? node.value : "";
      const isBlock = node.type === "BLOCK_FOLDED" || node.type === "BLOCK_LITERAL";
      if (start === end) return absent;
      result =
        node.type === "PLAIN"
          ? plainScalar(start, end, text)
          : { kind: "scalar", start, end, quoted: true, text: isBlock ? text.trimEnd() : text };
    } else if (isSeq(node)) {
      const items = node.items.map((item) =>
        convert(item, depth + 1, from + ((item as { range?: number[] }).range?.[0] ?? 0)),
      );
      result = {
        kind: "sequence",
        flow: Boolean(node.flow),
        start,
        end: node.flow ? end : (items.at(-1)?.end ?? end),
        items,
      };
    } else {
      const pairs = node.items.map((pair) => {
        const key = convert(pair.key, depth + 1, start);
        const value = convert(pair.value, depth + 1, source.text.indexOf(":", key.end) + 1);
        return {
          key: key.kind === "scalar" ? (key.text ?? "") : "",
          start: key.start,
          keyEnd: key.end,
          end: value.end,
          value,
        };
      });
      result = {
        kind: "mapping",
        flow: Boolean(node.flow),
        start,
        end: node.flow ? end : (pairs.at(-1)?.end ?? end),
        pairs,
      };
    }
    if (node.anchor) converted.set(node, result);
    return result;
  };
  return convert(document.contents, 0, from);
}
