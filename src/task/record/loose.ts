import { BOX } from "../markdown/inline";
import { anyOf } from "../patterns";
import { attributeOf } from "../synonyms";

const KEY = anyOf(/"[^"]*"/, /'[^']*'/, /[^\s"'`[{#*&!|>@%-][^:#`]*?/);

/** What stands before a line's value. It captures the indentation with any dashes, and the key. */
const HEAD = new RegExp(`^(\\s*(?:- +)*)(?:(${KEY}):(?:[ \\t]+|$))?`);
const QUOTED = /^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')/;

/** True when YAML would take the first character for syntax, and the rest shows that it is not. */
function startsLikeSyntax(value: string, text: string): boolean {
  if (/^(?:[`@%,]|!(?!!)|[?-] |[|>](?![+\-\d]*\s*(?:#|$)))/.test(value)) return true;
  if (BOX.test(value) && /^\S* ?\]\*? \S/.test(value)) return true;
  const anchor = /^([*&])(\S*)/.exec(value);
  if (anchor)
    return !/^[\w-]+$/.test(anchor[2] ?? "") || !text.includes(`${anchor[1] === "*" ? "&" : "*"}${anchor[2] ?? ""}`);
  const rest = QUOTED.test(value) ? value.replace(QUOTED, "") : /^(?:\[.*\]|\{.*\})([^\]}]*)$/.exec(value)?.[1];
  return value.startsWith("[ ") && / -[a-z]+ /.test(value)
    ? true
    : rest !== undefined && !/^\s*(?:,\s*)?(?:#|$)/.test(rest);
}

/** Hides `: ` and `#12` in a plain value. A real comment, `# like this`, stays. */
function hide(value: string): string {
  const comment = value.search(/\s#(?:\s|$)/);
  const end = comment < 0 ? value.length : comment;
  return value.slice(0, end).replace(/:(?=\s|$)|(?<=^|\s)#/g, "_") + value.slice(end);
}

/** Other bullets become `-`, and no-break spaces before the value become spaces. */
const plainStructure = (line: string): string =>
  line.replace(/^\s*(?:[-*+•]\s+)?(?:[\w-]+:\s+)?/, (head) => head.replaceAll("\u00a0", " ").replace(/[*+•]/, "-"));

const indentOf = (line: string): number => line.search(/\S/);
const flowDepth = (text: string): number =>
  [...text.replace(/"(?:[^"\\]|\\.)*"|(?<!\w)'[^']*'|\s#.*/g, "").matchAll(/[[\]{}]/g)].reduce(
    (depth, [bracket]) => depth + ("[{".includes(bracket) ? 1 : -1),
    0,
  );

/**
 * People type records without thinking of YAML. This returns the text with each character that YAML would misread
 * replaced by `_`. No offset moves, so the reader takes the values from the original.
 */
export function maskLooseText(text: string): string {
  const lines = text.split(/(?<=\n)/);
  // While a value goes on over several lines: the indentation that ends it.
  let open: { indent: number; plain: boolean } | undefined;
  let brackets = 0;
  return lines
    .map((typed, index) => {
      const inBlockText = open && !open.plain && indentOf(typed) > open.indent;
      const whole = inBlockText ? typed : plainStructure(typed);
      const line = whole.trimEnd();
      const keep = (start: number, masked: string): string => line.slice(0, start) + masked + whole.slice(line.length);
      if (brackets > 0) brackets += flowDepth(line);
      else if (open && indentOf(line) > open.indent) {
        const isProse = open.plain && !/^\s*(?:[\w-]+:(?:\s|$)|#\s)/.test(line);
        return isProse ? keep(indentOf(line), hide(line.trimStart())) : whole;
      } else if (!/^\s*(?:#|$|---)/.test(line)) {
        const [head = "", lead = "", key] = HEAD.exec(line) ?? [];
        const next = lines[index + 1] ?? "";
        const hasSiblings = indentOf(next) >= lead.length && /^\s*(?:- |[\w "'-]+:(?:\s|$))/.test(next);
        // "- Note: keep it short" is a sentence; "- text: x" and anything with more keys below is a mapping.
        const isSentence =
          lead.includes("-") &&
          key !== undefined &&
          !(attributeOf(key) && /^["']?(?:[a-z]|T(?:ext|EXT)|C(?:hange|HANGE))/.test(key)) &&
          !hasSiblings;
        const start = isSentence ? lead.length : head.length;
        const value = line.slice(start);
        const misread = startsLikeSyntax(value, text) || (value.startsWith("#") && /^#\S/.test(value));
        const plain = misread || !/^["'[{|>&*!#]/.test(value);
        const indent = key !== undefined && !isSentence ? lead.length : lead.lastIndexOf("-");
        open = value && !/^(?:#\s|&\S+$)/.test(value) && indent >= 0 ? { indent, plain } : undefined;
        if (!plain && /^[[{]/.test(value)) brackets = flowDepth(value);
        // `[@ida, @noor]`: no plain value may start with these.
        if (!plain && value.startsWith("["))
          return keep(
            start,
            value.replace(/"(?:[^"\\]|\\.)*"|'[^']*'|(?<=[[,] *)([@%])/g, (all, sign?: string) => (sign ? "_" : all)),
          );
        if (plain && indent >= 0) return keep(start, hide(misread ? `_${value.slice(1)}` : value));
      }
      return whole;
    })
    .join("");
}
