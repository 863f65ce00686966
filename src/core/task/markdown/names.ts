// Edits one name or glob of a line that may hold several.
import { codeSpan, splitNames } from "../commands";
import type { Escaping } from "../entries";
import type { Splice } from "../model";
import { commentsIn } from "./inline";
import { valueOf } from "./labels";
import type { Place } from "./place";

interface Name {
  name: string;
  /** Offsets in the file, with the backticks. */
  start: number;
  end: number;
}

export function namesAt({ block, value = { from: 0, to: block.raw.length } }: Place): Name[] {
  const typed = block.raw.slice(value.from, value.to);
  const raw = commentsIn(typed).reduce((text, comment) => text.replace(comment, " ".repeat(comment.length)), typed);
  const text = valueOf(block, value);
  const offset = block.start + value.from;
  let done = 0;
  return splitNames(text).flatMap((name) => {
    const forms = text.includes("`") ? [`\`\` ${name} \`\``, `\`\`${name}\`\``, `\` ${name} \``, `\`${name}\``] : [];
    const [found] = [...forms, name]
      .map((form) => ({ at: raw.indexOf(form, done), length: form.length }))
      .filter(({ at }) => at >= 0);
    if (!found) return [];
    done = found.at + found.length;
    return { name, start: offset + found.at, end: offset + done };
  });
}

/** Among bare names, one in backticks would be the only one read. So either it stays bare, or all get them. */
export function rewordName(text: string, place: Place, wanted: string, escaping: Escaping): Splice[] {
  const names = namesAt(place);
  const isBare = (name: Name): boolean => text[name.start] !== "`";
  return names.flatMap((name, index) => {
    const staysBare = isBare(name) && escaping !== "references";
    if (index !== place.nthName && (staysBare || !isBare(name))) return [];
    const words = index === place.nthName ? wanted : name.name;
    return { start: name.start, end: name.end, text: staysBare ? words : codeSpan(words) };
  });
}

/** Takes a name out from among others, with one separator. */
export function removeName(text: string, place: Place): Splice[] {
  const names = namesAt(place);
  const index = place.nthName ?? 0;
  const name = names[index];
  if (!name) return [];
  const next = names[index + 1];
  if (next) {
    const gap = /^\s*(?:[,，;]\s*)?(?:and\s+)?/.exec(text.slice(name.end, next.start))?.[0] ?? "";
    return [{ start: name.start, end: name.end + gap.length, text: "" }];
  }
  const gap = /[,，;]?\s*(?:\band\s+)?$/.exec(text.slice(names[index - 1]?.end, name.start))?.[0] ?? "";
  return [{ start: name.start - gap.length, end: name.end, text: "" }];
}
