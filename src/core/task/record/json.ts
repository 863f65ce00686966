import { parseTree, printParseErrorCode, type Node as JsonNode, type ParseError } from "jsonc-parser";
import { MAX_NESTING, TOO_DEEP, Unreadable } from "../limits";
import type { Source } from "../source";
import type { Node } from "./nodes";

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
