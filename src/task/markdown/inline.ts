import { detailOf, isPlaceholder, keyMeaning } from "../synonyms";

/** A box at the start of a text. `[P]` is a tag and `[x](url)` a link, so neither matches. */
export const BOX =
  /^\[([ \u00a0]{0,3}[xX]? {0,3}|[~\-!/?>*✓✔✅☑√хХ]\uFE0F?|pending|todo|in[ _-]progress|done|completed?)\](?![(:[])(\*(?=\s))?[ \t\u00a0]*/iu;

export const isTicked = (mark: string): boolean => mark === "x" || mark === "X";

export interface Key {
  name: string;
  bold: boolean;
  /** Where the value lies in the text. */
  from: number;
  to: number;
}

const KEY =
  /^([^\p{L}\p{N}`*_[\\:：\n]{0,6})(\*\*|__|\*|_)?([^:：`*\n]{1,60}?)(\*\*|__|\*|_)?[ \t]*[:：](?!\/\/)(\2)?\s*/u;

/** Another key on the same line: `Status: active | Owner: Ida`. */
const NEXT_KEY = /[ \t][|·•][ \t]+(?=[*_]{0,2}\p{L}[\p{L} ]{0,30}[*_]{0,2}[:：])/gu;

/** Reads `Status: x`, `**Status:** x`, `**Status**: x` and `**Status: x**`. */
export function keyOf(text: string): Key | undefined {
  const match = KEY.exec(text);
  if (!match?.[3]) return undefined;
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

const CODE_OR_COMMENT = /(?<!`)(`{1,10})(?!`).{1,2000}?(?<!`)\1(?!`)|[ \t]?<!--(?:(?!<!--).){0,2000}?-->/gs;

export const commentsIn = (raw: string): string[] =>
  raw.includes("<!--") ? [...raw.matchAll(CODE_OR_COMMENT)].filter((match) => !match[1]).map((match) => match[0]) : [];

export const withoutComments = (raw: string): string =>
  raw.includes("<!--") ? raw.replace(CODE_OR_COMMENT, (all, code?: string) => (code ? all : "")) : raw;

const ESCAPED_START = /^\\(?=[#>+*=|~`<[_:-])/;

/** The text that a paragraph's source stands for: wrapped lines join, and what `encode` escaped comes back. */
export function decode(raw: string): string {
  const lines = withoutComments(raw)
    .trim()
    .split(/\r\n|\r|\n/);
  return lines
    .map((source, index) => {
      const line = (index === 0 ? source : source.replace(/^[\s>]*/, "")).trim().replace(ESCAPED_START, "");
      if (index === lines.length - 1) return line;
      return line.endsWith("\\") ? `${line.slice(0, -1)}\n` : `${line} `;
    })
    .join("")
    .replace(/&#x([0-9A-F]{4});/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
}

// Four digits set our references apart from those that people write about, such as `&#x27;`.
const reference = (character: string): string =>
  `&#x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")};`;

function encodeLine(text: string, first: boolean): string {
  let line = text
    .replace(/&(?=#x[0-9A-F]{4};)|<(?=!--)|[\p{Cc}\p{Cs}\u2028\u2029]|^\s|\s$|^\\|\\$|^[•◦▪‣·●–—☐☑☒]/gu, reference)
    .replace(/^(\d+)([.)])(?=\s|$)/, (_, digits: string, dot: string) => digits + reference(dot));
  line = line.replace(NEXT_KEY, (gap) => gap.replace(/\S/, reference));
  for (
    let key = keyOf(line);
    key && (!first || key.bold || keyMeaning(key.name) || detailOf(key.name));
    key = keyOf(line)
  ) {
    line = line.replace(/[:：]/, reference);
  }
  if (first && isPlaceholder(line)) return reference(line) + line.slice(1);
  const opensBlock = /^(?:[#>=|<:+-]|[*_](?:[\s*_]*$|\s|\[)|```|~~~|\[[^\]]{0,11}\])/.test(line) || boldLine(line);
  return opensBlock ? `\\${line}` : line;
}

/** Markdown for any text, such that it opens no section, box or key and `decode` returns it exactly. */
export function encode(text: string, indent: string): string {
  // A hard break cannot end a paragraph, so breaks at either end become references.
  const lines = text.split(/(?<=[^\n]\n*)\n(?=\n*[^\n])/);
  const encoded = lines.map((line, index) => encodeLine(line, index === 0)).join(`\\\n${indent}`);
  // A paragraph that ends in a colon would introduce what follows it.
  return encoded.replace(/[:：](?=(?:\*\*|__)?$)/, reference);
}
