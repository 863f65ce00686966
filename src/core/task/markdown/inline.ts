import { anyOf } from "../../common/text";
import { stateAtStart } from "../progress-words";
import { attributeOf, keyMeaning } from "../synonyms";
import { isPlaceholder, isPlaceholderWithRemark } from "../values";

const MARK = anyOf(
  /[ \u00a0]{0,3}[xX]? {0,3}/,
  /[~\-!/?>*✓✔✅☑√хХ]\uFE0F?/,
  /pending|todo|in[ _-]progress|done|completed?/,
);
/** `[x](url)`, `[x]: url` and `[x][1]` are links. */
const NOT_A_LINK = /(?![(:[])/.source;
/** `[ ]* Polish` is optional. */
const STAR = /(\*(?=\s))?/.source;

/** A box at the start of a text. It captures the mark and the star. `[P]` is a tag, and does not match. */
export const BOX = new RegExp(`^\\[(${MARK})\\]${NOT_A_LINK}${STAR}[ \\t\\u00a0]*`, "iu");

/** A Cyrillic х looks the same as an x, and is what a Russian keyboard types. */
export const isTicked = (mark: string): boolean => /^[xх]$/iu.test(mark) || (stateAtStart(mark)?.isDone ?? false);

export interface Key {
  name: string;
  bold: boolean;
  /** Where the value lies in the text. */
  from: number;
  to: number;
}

const EMPHASIS = /(\*\*|__|\*|_)?/.source;
const KEY = new RegExp(
  [
    "^([^\\p{L}\\p{N}`*_[\\\\:：\\n]{0,6})", // an emoji or other sign
    EMPHASIS,
    "([^:：`*\\n]{1,60}?)", // the name
    EMPHASIS,
    "[ \\t]*[:：](?!//)", // the colon, but not that of a URL
    "(\\2)?\\s*", // the emphasis may close after the colon instead
  ].join(""),
  "u",
);

/** Another key on the same line: `Status: active | Owner: Ida`. */
export const NEXT_KEY = /[ \t][|·•][ \t]+(?=[*_]{0,2}\p{L}[\p{L} ]{0,30}[*_]{0,2}[:：])/gu;

/** Reads `Status: x`, `**Status:** x`, `**Status**: x` and `**Status: x**`. */
export function keyOf(text: string): Key | undefined {
  const match = KEY.exec(text);
  if (!match?.[3] || match[3].endsWith("\\")) return undefined;
  const [whole, , open, name, closedBefore, closedAfter] = match;
  const wrapsValue = open !== undefined && !closedBefore && !closedAfter && text.endsWith(open);
  const to = Math.max(whole.length, text.length - (wrapsValue ? open.length : 0));
  const neighbour = keyMeaning(name)?.topic === "status" ? text.slice(whole.length, to).search(NEXT_KEY) : -1;
  return {
    name: name.trim(),
    bold: open !== undefined,
    from: whole.length,
    to: neighbour > 0 ? whole.length + neighbour : to,
  };
}

/** The text of a line that is bold from end to end. */
export const boldLine = (text: string): string | undefined => /^(\*\*|__)((?:(?!\1).)+)\1:?$/.exec(text)?.[2];

const CODE_OR_COMMENT = /(?<!`)(`{1,10})(?!`).{1,2000}?(?<!`)\1(?!`)|[ \t]?(?<!\\)<!--(?:(?!<!--).){0,2000}?-->/gs;

export const commentsIn = (raw: string): string[] =>
  raw.includes("<!--") ? [...raw.matchAll(CODE_OR_COMMENT)].filter((match) => !match[1]).map((match) => match[0]) : [];

export const withoutComments = (raw: string): string =>
  raw.includes("<!--") ? raw.replace(CODE_OR_COMMENT, (all, code?: string) => (code ? all : "")) : raw;

export const hasKnownName = (name: string): boolean => Boolean(keyMeaning(name) ?? attributeOf(name));

/** Starts that are structure to us, and that Markdown's own escapes do not cover. */
export const needsLeadingEscape = (line: string): boolean =>
  /^(?:\d+[.)](?:\s|$)|[•◦▪‣·●–—])/.test(line) || isPlaceholder(line) || isPlaceholderWithRemark(line);

/**
 * Takes out only the backslashes that keep a line from being structure. Any other is someone's text, as in a pattern or
 * a Windows path.
 */
function unescapeLine(line: string, afterBreak: boolean): string {
  const rest = line.slice(1);
  if (line.startsWith("\\") && (/^[#>+*=|~`<[_:-]/.test(rest) || needsLeadingEscape(rest))) return rest;
  const name = line.includes("\\") ? KEY.exec(line)?.[3] : undefined;
  const isEscapedKey = name?.endsWith("\\") && (afterBreak || hasKnownName(name));
  return isEscapedKey ? line.replace(/\\(?=[:：])/, "") : line;
}

const CODE_OR_ESCAPED_COMMENT = /(`+).{1,2000}?\1|\\(?=<!--.{0,2000}?-->)/g;

/** The text that a paragraph's source stands for: wrapped lines join, and what `encode` escaped comes back. */
export function decode(raw: string): string {
  const lines = withoutComments(raw)
    .trim()
    .split(/\r\n|\r|\n/)
    .map((line, index) => (index === 0 ? line : line.replace(/^[\s>]*/, "")).trim());
  const text = lines
    .map((source, index) => {
      const isLast = index === lines.length - 1;
      const breaks = !isLast && source.endsWith("\\");
      const line = unescapeLine(breaks ? source.slice(0, -1) : source, lines[index - 1]?.endsWith("\\") ?? false);
      if (isLast) return line;
      return breaks ? `${line}\n` : `${line} `;
    })
    .join("");
  const withComments = text.includes("\\<!--")
    ? text.replace(CODE_OR_ESCAPED_COMMENT, (all, code?: string) => (code ? all : ""))
    : text;
  return withComments.replace(/&#x([0-9A-F]{4});/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
}
