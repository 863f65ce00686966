// Changes some words of a text where they stand, so that its numbering, wrapping, quoting and comments stay as they are.
import { diffArrays } from "diff";
import type { Entry } from "../entries";
import { MarkdownSite } from "../markdown/site";
import type { Splice } from "../model";
import { Source } from "../source";
import { hunksIn } from "./revert";

/** Beyond this many differences the text is a new one, and is written anew. */
const MAX_DIFFERENT_TOKENS = 1000;

/** A word, a run of space, a line break as a quoted string has it, or any other character. */
const TOKEN = /\\n|[\p{L}\p{N}\p{M}]+|\s+|./gsu;

/** These need an escape even where today's file would read back without one. */
const UNSAFE_IN_MARKDOWN = /[\p{Cc}\p{Cs}\u2028\u2029]|<!--|```|~~~/u;
/** Our reader of records is lenient, so its reading does not show that other readers would agree. */
const UNSAFE_IN_RECORD = /[^\p{L}\p{N}\p{M} .;()/_=+-]/u;

const tokensOf = (text: string): string[] => text.match(TOKEN) ?? [];
const withoutWrapping = (token: string): string => (/^(?:\s|\\n)/.test(token) ? " " : token);

/** Replaces the tokens from `start` up to `end`. */
interface Rewording {
  start: number;
  end: number;
  text: string;
}

function rewordingsOf(old: string[], wanted: string[]): Rewording[] | undefined {
  const parts = diffArrays(old, wanted, { maxEditLength: MAX_DIFFERENT_TOKENS });
  if (!parts?.some(({ added, removed, value }) => !added && !removed && value.join("").trim())) return undefined;
  return hunksIn(parts).map(({ start, end, items }) => ({ start, end, text: items.join("") }));
}

/** For each token of a text, its index among those of the lines that it was read from, or -1. */
function placesOf(tokens: string[], written: string[]): number[] {
  const options = { maxEditLength: MAX_DIFFERENT_TOKENS };
  const places: number[] = [];
  let at = 0;
  for (const { added, removed, count } of diffArrays(tokens, written, options) ?? []) {
    for (let nth = 0; nth < count && !added; nth++) places.push(removed ? -1 : at + nth);
    if (!removed) at += count;
  }
  return places;
}

/**
 * Sets of splices that may turn an entry's `old` text into the `wanted` one. The same words can stand in its key or in a
 * note, so they are looked for from either end, and the caller has to read each result back.
 */
export function rewordingsInPlace(file: string, entry: Entry, old: string, wanted: string): Splice[][] {
  const source = new Source(file);
  const { first, last } = entry.extent();
  if (first === last && !old.includes("\n")) return [];
  const tokens = tokensOf(old);
  const rewordings = rewordingsOf(tokens, tokensOf(wanted));
  const unsafe = entry.site instanceof MarkdownSite ? UNSAFE_IN_MARKDOWN : UNSAFE_IN_RECORD;
  const isSafe = ({ start, end, text }: Rewording): boolean =>
    !unsafe.test(text) && !tokens.slice(start, end).join("").includes("\n");
  // By itself, a word such as "true" needs quotes.
  if (!rewordings?.every(isSafe) || !/\s/.test(wanted)) return [];

  const from = source.start(Math.max(first, entry.line - 1));
  const written = tokensOf(file.slice(from, source.end(last)));
  const offsets = [from];
  for (const token of written) offsets.push((offsets.at(-1) ?? 0) + token.length);
  const [own, all] = [tokens.map(withoutWrapping), written.map(withoutWrapping)];
  const fromEnd = placesOf(own.toReversed(), all.toReversed()).map((at) => (at < 0 ? at : all.length - 1 - at));

  return [placesOf(own, all), fromEnd.reverse()].flatMap((places) => {
    // New words join the word before them. The space after that one may be a line's end, or a cell's.
    const joined = ({ start, end, text }: Rewording): Rewording =>
      start === end && tokens[start - 1] === " " && text.endsWith(" ") && (places[start - 2] ?? -1) >= 0
        ? { start: start - 1, end: end - 1, text: ` ${text.slice(0, -1)}` }
        : { start, end, text };
    const splices = rewordings.map(joined).map(({ start, end, text }): Splice | undefined => {
      const followsWord = start === end && start > 0 && (own[start - 1] !== " " || start === own.length);
      const neighbour = places[followsWord ? start - 1 : start] ?? -1;
      const at = neighbour + Number(followsWord);
      // Anything else among the replaced words, such as a comment, would go with them.
      const isUnbroken = places.slice(start, end).every((place, nth) => place === at + nth);
      if (neighbour < 0 || !isUnbroken) return undefined;
      return { start: offsets[at] ?? 0, end: offsets[at + end - start] ?? 0, text };
    });
    return splices.every((splice) => splice !== undefined) ? [splices] : [];
  });
}
