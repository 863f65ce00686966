import { anyOf } from "../../common/text";
import { BOX } from "../markdown/inline";
import { attributeOf } from "../synonyms";

const KEY = anyOf(/"[^"]*"/, /'[^']*'/, /[^\s"'`[{#*&!|>@%-][^:#`]*?/);

/** What stands before a line's value. It captures the indentation with any dashes, and the key. */
const HEAD = new RegExp(`^(\\s*(?:- +)*)(?:(${KEY}):(?:[ \\t]+|$))?`);
const QUOTED = /^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')/;

/** True when YAML would take the first character for syntax, and the rest shows that it is not. */
function startsLikeSyntax(value: string, text: string): boolean {
  if (/^(?:[`@%,]|!(?!!)|[?-] |[|>](?![+\-\d]*\s*(?:#|$)))/.test(value)) return true;
  if (BOX.test(value) && /^\S* ?\]\*? \S/.test(value)) return true;
  // `*name` and `&name` are syntax only as a pair.
  const [, sign, name = ""] = /^([*&])(\S*)/.exec(value) ?? [];
  if (sign) return !/^[\w-]+$/.test(name) || !text.includes((sign === "*" ? "&" : "*") + name);
  const isShellTest = value.startsWith("[ ") && / -[a-z]+ /.test(value);
  if (isShellTest) return true;
  // Words after the closing quote or bracket make it a sentence: `"Ann" is found`.
  const rest = QUOTED.test(value) ? value.replace(QUOTED, "") : /^(?:\[.*\]|\{.*\})([^\]}]*)$/.exec(value)?.[1];
  return rest !== undefined && !/^\s*(?:,\s*)?(?:#|$)/.test(rest);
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

/** A capital makes "- Title: shows the name" a sentence. Only "Text" and "Change" are keys even so. */
const isAttributeKey = (key: string): boolean =>
  attributeOf(key) !== undefined && /^["']?(?:[a-z]|T(?:ext|EXT)|C(?:hange|HANGE))/.test(key);

/** The value on a line that starts a key or an item. */
interface LineValue {
  start: number;
  value: string;
  /** The lines below go on with the value if they are indented further. -1 where there is no key or dash. */
  indent: number;
  /** It is unquoted text. */
  plain: boolean;
  /** YAML would take its first character for syntax. */
  misread: boolean;
}

function valueOn(line: string, next: string, text: string): LineValue {
  const [head = "", lead = "", key] = HEAD.exec(line) ?? [];
  const hasSiblings = indentOf(next) >= lead.length && /^\s*(?:- |[\w "'-]+:(?:\s|$))/.test(next);
  // "- Note: keep it short" is a sentence; "- text: x" and anything with more keys below is a mapping.
  const isSentence = lead.includes("-") && key !== undefined && !isAttributeKey(key) && !hasSiblings;
  const start = isSentence ? lead.length : head.length;
  const value = line.slice(start);
  const misread = startsLikeSyntax(value, text) || /^#\S/.test(value);
  const plain = misread || !/^["'[{|>&*!#]/.test(value);
  const indent = key !== undefined && !isSentence ? lead.length : lead.lastIndexOf("-");
  return { start, value, indent, plain, misread };
}

/** `[@ida, @noor]`: no unquoted item may start with `@` or `%`. */
const hideSignsInList = (value: string): string =>
  value.replace(/"(?:[^"\\]|\\.)*"|'[^']*'|(?<=[[,] *)([@%])/g, (all, sign?: string) => (sign ? "_" : all));

/**
 * People type records without thinking of YAML. This returns the text with each character that YAML would misread
 * replaced by `_`, so `goal: Fix: issue #12` becomes `goal: Fix_ issue _12`. No offset moves, so the reader takes the
 * values from the original.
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
      const replacedFrom = (start: number, masked: string): string =>
        line.slice(0, start) + masked + whole.slice(line.length);
      if (brackets > 0) {
        brackets += flowDepth(line);
        return whole;
      }
      if (open && indentOf(line) > open.indent) {
        const isProse = open.plain && !/^\s*(?:[\w-]+:(?:\s|$)|#\s)/.test(line);
        return isProse ? replacedFrom(indentOf(line), hide(line.trimStart())) : whole;
      }
      if (/^\s*(?:#|$|---)/.test(line)) return whole;

      const { start, value, indent, plain, misread } = valueOn(line, lines[index + 1] ?? "", text);
      const isCommentOrAnchor = /^(?:#\s|&\S+$)/.test(value);
      open = value && !isCommentOrAnchor && indent >= 0 ? { indent, plain } : undefined;
      if (plain) return indent >= 0 ? replacedFrom(start, hide(misread ? `_${value.slice(1)}` : value)) : whole;
      if (/^[[{]/.test(value)) brackets = flowDepth(value);
      return value.startsWith("[") ? replacedFrom(start, hideSignsInList(value)) : whole;
    })
    .join("");
}
