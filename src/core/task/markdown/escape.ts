// Writes text as Markdown that `decode` reads back.
import { codeSpan } from "../commands";
import type { Escaping } from "../entries";
import { headingMeaning } from "../synonyms";
import { isPlaceholder } from "../values";
import { boldLine, BOX, hasKnownName, keyOf, needsLeadingEscape, NEXT_KEY } from "./inline";

/** No text file should hold these raw, and no backslash can stand for them. */
const UNPRINTABLE = /[^\P{Cc}\t]|[\p{Cs}\u2028\u2029]/gu;

/** These may change how a later edit's text is read, so they are escaped even where today's file would read back. */
const OPENS_REGION = /^(?:<!--|```|~~~|<{7}|={7}|>{7})/;

const OPENS_BLOCK = /^(?:#{1,6}(?:\s|$)|##\p{L}|[>|]|[-+*](?:\s|\[|$)|[-*_=:][-*_=:|\s]*$)/u;

// Four digits set our references apart from those that people write about, such as `&#x27;`.
const reference = (character: string): string =>
  `&#x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")};`;

function plainLine(text: string): string {
  const line = text.replace(UNPRINTABLE, reference);
  return OPENS_REGION.test(line) ? `\\${line}` : line;
}

function backslashedLine(text: string, first: boolean): string {
  const line = plainLine(text).replace(/(?<!\\)<!--(?=.*-->)/g, "\\$&");
  const key = keyOf(line);
  const opensBlock = OPENS_BLOCK.test(line) || BOX.test(line) || boldLine(line) !== undefined;
  if (opensBlock || needsLeadingEscape(line) || (key?.bold && /^[*_]/.test(line))) return `\\${line}`;
  return key && (!first || hasKnownName(key.name)) ? line.replace(/[:：]/, "\\$&") : line;
}

function referencedLine(text: string, first: boolean): string {
  let line = text
    .replace(/&(?=#x[0-9A-F]{4};)|<(?=!--)|[\p{Cc}\p{Cs}\u2028\u2029]/gu, reference)
    .replace(/^\s|\s$|^\\|\\$|\\(?=[:：])|^[•◦▪‣·●–—☐☑☒]/gu, reference)
    .replace(/^(\d+)([.)])(?=\s|$)/, (_, digits: string, dot: string) => digits + reference(dot))
    .replace(NEXT_KEY, (gap) => gap.replace(/\S/, reference));
  const isKey = (key = keyOf(line)): boolean => key !== undefined && (!first || key.bold || hasKnownName(key.name));
  while (isKey()) line = line.replace(/[:：]/, reference);
  if (first && isPlaceholder(line)) return reference(line) + line.slice(1);
  const opensBlock = /^(?:[#>=|<:+-]|[*_](?:[\s*_]*$|\s|\[)|```|~~~|\[[^\]]{0,11}\])/.test(line) || boldLine(line);
  return opensBlock ? `\\${line}` : line;
}

/** A title such as "Verification" would be read as that section. */
export function encodeTitle(text: string, escaping: Escaping = "references"): string {
  const markdown = encode(text, "", escaping);
  if (escaping !== "references" || !headingMeaning(text.split(/[:：]/)[0] ?? "")?.exact) return markdown;
  return markdown.replace(/(?<!&#x?\w*)\p{L}/u, reference);
}

/** A check, after its `check:`. Several lines go in a fence, unless only references bring them back. */
export function encodeCheck(command: string, indent: string, escaping: Escaping = "references"): string {
  if (!command.includes("\n")) return codeSpan(command);
  if (escaping === "references") return codeSpan(command.replace(/&(?=#x[0-9A-F]{4};)|[\r\n]/g, reference));
  const fence = fenceFor(command);
  return ["", `${fence}sh`, ...command.split("\n"), fence].map((line) => line && indent + line).join("\n");
}

/** Backticks that no line of a text can close. */
export const fenceFor = (text: string): string =>
  "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3));

/** Markdown for a text. Only "references" reads back whatever the text is, so the caller has to try the others. */
export function encode(text: string, indent: string, escaping: Escaping = "references"): string {
  // A hard break cannot end a paragraph, so breaks at either end become references.
  const lines = text.split(/(?<=[^\n]\n*)\n(?=\n*[^\n])/);
  const hardBreak = `\\\n${indent}`;
  switch (escaping) {
    case "blocks":
      return lines.map(plainLine).reduce((above, line) => {
        const inList = line.startsWith("- ") || above.slice(above.lastIndexOf("\n") + 1).startsWith("- ");
        const listBreak = line.startsWith("- ") ? "\n" : "\n\n";
        return above + (inList ? listBreak + indent : hardBreak) + line;
      });
    case "none":
      return lines.map(plainLine).join(hardBreak);
    case "backslashes":
      return lines.map((line, index) => backslashedLine(line, index === 0)).join(hardBreak);
    case "references": {
      const encoded = lines.map((line, index) => referencedLine(line, index === 0)).join(hardBreak);
      // A paragraph that ends in a colon would introduce what follows it.
      return encoded.replace(/[:：](?=(?:\*\*|__)?$)/, reference);
    }
  }
}

/** Encoded text for a place that has one line only. */
export const oneLine = (encoded: string): string =>
  encoded.replace(/\\\n(?:\\(?!\n))?/g, "&#x000A;").replace(/(?<=(?:^|\s)#*)#$/, "&#x0023;");
