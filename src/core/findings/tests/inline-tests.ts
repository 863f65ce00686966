import type { Span } from "../../common/spans";
import { languageOf, scan, type SourceText } from "../source-text";
import { Brackets } from "./brackets";

const ONLY_IN_TESTS = /^#\[\s*(?:cfg\s*\(\s*(?:test\s*\)|all\s*\((?:[^()]*,)?\s*test\s*[,)])|(?:\w+::)?test\s*[\](])/;
const ITEM =
  /^(?:pub\b[^a-z]*(?:(?:crate|super)\)\s*)?)?(?:async|const|enum|extern|fn|impl|mod|static|struct|trait|type|unsafe|use)\b/;

function endOfItem({ bare }: SourceText, brackets: Brackets, from: number): number {
  // A field or a variant ends at its comma, but an item may have commas in `<A, B>`.
  const stop = brackets.endOf(from, ITEM.test(bare.slice(from, from + 80)) ? ";{" : ";{,");
  if (bare[stop] === ";" || bare[stop] === ",") return stop + 1;
  if (bare[stop] !== "{") return from + bare.slice(from, stop).trimEnd().length;
  const close = brackets.closeOf(stop);
  return bare[close] === ";" || bare[close] === "," ? close + 1 : close;
}

/** The items of a Rust file that only tests compile, each with all its attributes. */
export function inlineTestsIn(source: SourceText): Span[] {
  const { bare } = source;
  if (/^\s*#!\[cfg\(test\)\]/.test(bare)) return [{ start: 0, end: bare.length }];
  const brackets = new Brackets(bare);
  const spans: Span[] = [];
  for (let start = bare.indexOf("#["); start >= 0;) {
    let end = start;
    let isTest = false;
    while (bare.startsWith("#[", end)) {
      const close = brackets.closeOf(end + 1);
      isTest ||= ONLY_IN_TESTS.test(bare.slice(end, Math.min(close, end + 300)));
      end = brackets.skipSpace(close);
    }
    if (isTest) {
      end = endOfItem(source, brackets, end);
      spans.push({ start, end });
    }
    start = bare.indexOf("#[", end);
  }
  return spans;
}

/** A Rust file with only the line breaks of its tests, so that the code below them keeps its line numbers. */
export function blankingInlineTests(file: string, text: string): string {
  let blanked = "";
  let copiedTo = 0;
  for (const { start, end } of inlineTestsIn(scan(file, "rust", text))) {
    blanked += text.slice(copiedTo, start) + text.slice(start, end).replace(/[^\n]+/g, "");
    copiedTo = end;
  }
  return blanked + text.slice(copiedTo);
}

const lineBreaks = (space: string): number => space.split("\n").length - 1;

/** The code without the comment lines at its end, which describe what follows. */
function withoutLastComment(code: string): string {
  const lines = code.split("\n");
  const indent = lines.pop() ?? "";
  if (indent.trim()) return code;
  while (/^\s*\/\/(?!!)/.test(lines.at(-1) ?? "")) lines.pop();
  return [...lines, indent].join("\n");
}

/** A Rust file as it would be had its tests never been added. Any other file is given back as it is. */
export function withoutInlineTests(file: string, text: string): string {
  if (languageOf(file) !== "rust") return text;
  const spans = inlineTestsIn(scan(file, "rust", text));
  const kept: string[] = [];
  let space = "";
  for (let index = 0; index <= spans.length; index++) {
    const between = text.slice(spans[index - 1]?.end ?? 0, spans[index]?.start);
    const part = index < spans.length ? withoutLastComment(between) : between;
    const code = part.trim();
    const lead = part.slice(0, part.length - part.trimStart().length);
    if (!code) continue;
    // Of the gaps above and below what was cut, the wider one was there before.
    const keepsUpperGap = lineBreaks(space) > lineBreaks(lead) && !code.startsWith("}");
    if (kept.length > 0 || index === 0) kept.push(keepsUpperGap ? space : lead);
    kept.push(code);
    space = part.slice(lead.length + code.length);
  }
  return kept.length > 0 || spans.length === 0 ? kept.join("") + text.slice(text.trimEnd().length) : "";
}
