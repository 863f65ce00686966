import type { Entry } from "../entries";
import { UNKNOWN_SHAPE } from "../import/lists/locate";
import { TOO_DEEP, TOO_MANY, Unreadable } from "../limits";
import type { Problem } from "../model";
import type { Source } from "../source";
import { headingMeaning, recordKeyMeaning } from "../synonyms";
import { parseJson, parseYaml } from "./parse";
import { RecordPart } from "./read";

const YAML_KEY = /^["']?([\p{L}][\p{L}\p{N} _-]{0,40}?)["']?[ \t]*:(?:\s|$)/u;

const opensJson = (line: string): boolean => /^\s*(?:\[\s*)?\{\s*(?:["'“]|\/\/|\}|$|\w+\s*:)/.test(line);

/** The keys that a record seems to have, found without parsing, so that a broken one is still recognised. */
function apparentKeys(lines: string[]): string[] {
  if (opensJson(lines.find((line) => line.trim()) ?? ""))
    return [...lines.join("\n").matchAll(/"([\w -]{1,40})"\s*:/g)].map((match) => match[1] ?? "");
  const keysOf = (texts: string[]): string[] => texts.flatMap((line) => YAML_KEY.exec(line)?.[1] ?? []);
  const outer = keysOf(lines);
  return outer.length === 1 && /^task.?state$/i.test(outer[0] ?? "")
    ? keysOf(lines.map((line) => line.trimStart()))
    : outer;
}

function parse(source: Source, first: number, end: number): RecordPart | undefined {
  const from = source.start(first);
  const to = source.start(end);
  const json = opensJson(source.lines.slice(first, end).find((line) => line.trim()) ?? "");
  const problems: Problem[] = [];
  const root = json ? parseJson(source, from, to) : parseYaml(source, from, to, problems);
  if (root.kind !== "mapping" && json)
    throw new Unreadable("The JSON is a list, which is read only if it is the whole file.", first);
  const [only, second] = root.kind === "mapping" ? root.pairs : [];
  // The fields may be wrapped in one key, such as `task_state:`.
  const mapping =
    only && !second && /^task.?(?:state)?$/i.test(only.key) && only.value.kind === "mapping" ? only.value : root;
  const part = mapping.kind === "mapping" ? new RecordPart(source, mapping, json, problems) : undefined;
  const isWork = ({ field }: Entry): boolean => field === "goal" || field === "criteria" || field === "steps";
  const hasUnknownLists = part?.extras().some(({ text }) => /^[[{]/.test(text));
  if (json && part && !part.entries.some(isWork) && (hasUnknownLists || part.entries.length === 0) && only)
    problems.push({ line: first + 1, message: UNKNOWN_SHAPE, severity: "warning" });
  return part;
}

/** Front matter, and the number of lines it takes. */
export function frontMatter(source: Source): { record?: RecordPart; lines: number } {
  const open = source.lines.findIndex((line) => line.trim() !== "");
  if (source.line(open).trimEnd() !== "---") return { lines: 0 };
  const close = source.lines.findIndex((line, index) => index > open && /^(?:---|\.\.\.)\s*$/.test(line));
  const inside = source.lines.slice(open + 1, close);
  const first = inside.find((line) => !/^\s*(?:#|$)/.test(line)) ?? "";
  if (
    close < 0 ||
    !(YAML_KEY.test(first) || opensJson(first)) ||
    inside.some((line) => /^\s*[-*] \[[ x]\] /i.test(line))
  )
    return { lines: 0 };
  return { record: parse(source, open + 1, close), lines: close + 1 };
}

/** Documents are full of examples, so a fence is the record only if it holds a goal, criteria or a task id. */
export function fencedRecord(source: Source, language: string, first: number, end: number): RecordPart | undefined {
  if (!/^(?:ya?ml|jsonc?|md|markdown|te?xt|)$/i.test(language)) return undefined;
  const isMarked = /^[yj]/i.test(language);
  const keys = apparentKeys(source.lines.slice(first, end));
  const topics = keys.flatMap((key) => recordKeyMeaning(key)?.topic ?? []);
  const isTask = topics.includes("goal") || topics.includes("criteria") || keys.some((key) => /^task.?id$/i.test(key));
  if (!isTask || topics.length < (isMarked ? 1 : 2)) return undefined;
  // A fence marked as prose holds a record only if its keys are spelt for a machine.
  const isProse = !isMarked && language !== "" && !keys.every((key) => /^\p{Ll}\S*$/u.test(key));
  return isProse ? undefined : parse(source, first, end);
}

/** A record that is the whole file, perhaps under a title. Plenty of Markdown also parses as YAML. */
export function bareRecord(source: Source): RecordPart | undefined {
  const { lines } = source;
  const first = lines.findIndex((line) => YAML_KEY.test(line) || opensJson(line));
  const above = lines.slice(0, Math.max(first, 0)).filter((line) => !/^\s*(?:$|#(?!#)|[-=]{3,}\s*$)/.test(line));
  if (
    first < 0 ||
    above.length > 1 ||
    above.some((line) => /^\s*(?:[-*+|>]|```|~~~|\d+\.)/.test(line) || (line.startsWith("##") && headingMeaning(line)))
  )
    return undefined;
  const body = lines.slice(first);
  const known = apparentKeys(body).filter((key) => recordKeyMeaning(key));
  if (opensJson(source.line(first)))
    return known.length > 0 || above.length === 0 ? parse(source, first, lines.length) : undefined;

  const content = body.filter((line) => line.trim());
  const hasBoxes = content.some((line) => /^\s*(?:[-*+]|\d+[.)]) \[[ xX~\-!/]\]\*? /.test(line));
  const hasSections = content.some(
    (line, index) =>
      /^#/.test(line) &&
      (line.startsWith("##") || headingMeaning(line)) &&
      /^(?![#\s])/.test(content[index + 1] ?? "#") &&
      !YAML_KEY.test(content[index + 1] ?? ""),
  );
  const hasOtherBullets =
    content.some((line) => /^\s*(?:[*+•]|\d+[.)]) /.test(line)) && !content.some((line) => /[|>][+-]?\s*$/.test(line));
  if (known.length === 0 || hasSections) return undefined;
  // Keys spelt for a machine show that a record was meant, so a syntax error is reported and not read as prose.
  const isMeantAsRecord =
    known.filter((key) => /^\p{Ll}\S*$|_/u.test(key)).length >= 2 || known.some((key) => key.includes("_"));
  const looksLikeMarkdown = hasBoxes || hasOtherBullets;
  if (content.some((line) => /^\s*\d+[.)] /.test(line)) && hasOtherBullets) return undefined;
  if (!isMeantAsRecord && (looksLikeMarkdown || above.length > 0 || content.some((line) => line.startsWith("##"))))
    return undefined;
  try {
    return parse(source, first, lines.length);
  } catch (error) {
    // A limit says nothing about the syntax, so it is no reason to read the file as prose.
    const isSyntax = error instanceof Unreadable && error.message !== TOO_DEEP && error.message !== TOO_MANY;
    if ((isMeantAsRecord && !looksLikeMarkdown) || !isSyntax) throw error;
    return undefined;
  }
}
