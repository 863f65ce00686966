import MarkdownIt, { type StateBlock } from "markdown-it";
import { MAX_NESTING } from "../limits";

/** What CommonMark makes of the line that a block starts on. Comments and rules have no kind. */
export type LineKind =
  | { kind: "heading"; level: number; last: number }
  /** `opens` is the first line of a paragraph, and `listed` the first line of a list item. */
  | { kind: "text"; opens: boolean; listed: boolean }
  | { kind: "fence"; language: string; last: number; closed: boolean }
  | { kind: "row"; cells: string[]; header: string[] };

/** Only comments are HTML to us: a `<details>` block would otherwise hide the boxes in it. */
function comment(state: StateBlock, first: number, limit: number, silent: boolean): boolean {
  const start = (state.bMarks[first] ?? 0) + (state.tShift[first] ?? 0);
  if (!state.src.startsWith("<!--", start) || start > (state.env.lastClose as number)) return false;
  const close = state.src.indexOf("-->", start) + 3;
  let last = first;
  while (last < limit && (state.eMarks[last] ?? Infinity) < close) last++;
  if (last >= limit || (last === first && state.src.slice(close, state.eMarks[last]).trim())) return false;
  if (!silent) state.line = last + 1;
  return true;
}

// Indented code is off, since people indent lists further than CommonMark allows.
const parser = new MarkdownIt({ maxNesting: MAX_NESTING * 4 }).disable(["code", "reference", "inline", "text_join"]);
parser.block.ruler.before("table", "comment", comment, { alt: ["paragraph", "blockquote"] });

export function lineKinds(lines: string[]): Map<number, LineKind> {
  const text = lines.join("\n");
  const tokens = parser.parse(text, { lastClose: text.lastIndexOf("-->") });
  const kinds = new Map<number, LineKind>();
  let itemLine = -1;
  let emptyTable = -1;
  let header: string[] = [];
  let cells: string[] | undefined;
  for (const token of tokens) {
    const [first, end] = token.map ?? [0, 0];
    if (token.type === "list_item_open") itemLine = first;
    else if (token.type === "thead_open") {
      header = [];
      cells = header;
      if (emptyTable === first + 1) kinds.set(emptyTable, { kind: "row", cells: [], header });
    } else if (token.type === "table_close" || token.type === "thead_close") cells = undefined;
    else if (token.type === "tr_open" && cells !== header) {
      cells = [];
      kinds.set(first, { kind: "row", cells, header });
    }
    // A table with no rows yet gets an empty one on its line of dashes, so that a first row can be added.
    else if (token.type === "table_open" && end - first === 2) emptyTable = first + 1;
    else if (token.type === "inline") cells?.push(token.content);
    else if (token.type === "fence") {
      const closed = end - first > 1 && (lines[end - 1] ?? "").replace(/^[\s>]*/, "").startsWith(token.markup);
      kinds.set(first, { kind: "fence", language: token.info.trim().split(/\s/)[0] ?? "", last: end - 1, closed });
    } else if (token.type === "heading_open" || token.type === "paragraph_open") {
      const underlined = token.type === "heading_open" && !token.markup.startsWith("#");
      // A sentence or key directly above `---` is followed by a rule, whatever CommonMark says.
      const isTitle =
        underlined && end - first === 2 && (token.markup === "=" || !/[.。:：]\s*$|[:：] ./.test(lines[first] ?? ""));
      if (token.type === "heading_open" && first !== itemLine && (!underlined || isTitle)) {
        kinds.set(first, { kind: "heading", level: Number(token.tag.slice(1)), last: end - 1 });
      } else {
        for (let line = first; line < end - Number(underlined); line++) {
          kinds.set(line, { kind: "text", opens: line === first, listed: line === itemLine });
        }
      }
    }
  }
  return kinds;
}
