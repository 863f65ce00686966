// Finds what an issue says has to be true in the end.
import { anyOf } from "../../../common/text";
import { isFormBox } from "../../markdown/box-sections";
import { keyOf } from "../../markdown/inline";
import { byScenario, isScenarioLine } from "../../scenarios";
import { headingMeaning } from "../../synonyms";
import { isPlaceholder } from "../../values";
import type { IssueLine } from "./lines";

/** What a heading says of the list under it, from the surest source of criteria to none. */
type Role = "acceptance" | "tasks" | "other" | "form";

const TASKS = /^(?:(?:sub-? ?)?tasks?(?: ?list)?|to-? ?dos?(?: list)?|requirements|deliverables|action items)$/;

const FORM_NAME = anyOf(
  /(?:[\w-]+ )?checklist|checks|self[- ]checks?|preliminary checks|validations?/,
  /pre-? ?requisites?|pre-?flight.*|search before asking/,
  /terms|confirmations?|acknowledge?ments?/,
  /contribution|contributing|participation/,
);
const FORM_PHRASE = anyOf(
  /code of conduct|existing issues?/,
  /before (?:you )?(?:submit|open|fil|post)/,
  /willing to|(?:are|would|do) you /,
);

/** A section whose boxes are for the issue's author to tick. */
const FORM_SECTION = new RegExp(`^${FORM_NAME}$|${FORM_PHRASE}`);

const CHOICE_TOPIC = anyOf(
  /platforms?|operating systems?|os|browsers?|environments?|versions?/,
  /components?|packages?|areas?/,
  /priority|severity|(?:issue )?type(?: of \w+)?/,
);
const CHOICE_QUESTION = /^(?:which|what) .* (?:affected|you using|you use|on)$/;

/** Questions whose boxes are answers to choose from. */
const CHOICES = new RegExp(`^(?:(?:affected|which|what) )?${CHOICE_TOPIC}(?: affected)?$|${CHOICE_QUESTION.source}`);

const bareName = (name: string): string =>
  name
    .slice(0, 200)
    .toLowerCase()
    .replace(/\([^)]*\)|:\w+:/g, "")
    .replace(/^[^\p{L}]+|[^\p{L}]+$/gu, "");

export function roleOf(name: string): Role {
  const words = bareName(name);
  const meaning = headingMeaning(name);
  if (meaning?.topic === "criteria" || /^(?:acs?|a\/c)$|\b(?:is|be) (?:done|complete) when$/.test(words))
    return "acceptance";
  if (TASKS.test(words)) return "tasks";
  if (/^(?:task|implementation|work) checklist$/.test(words)) return "tasks";
  return meaning?.negates || FORM_SECTION.test(words) || CHOICES.test(words) ? "form" : "other";
}

export const isEmptyAnswer = (text: string): boolean => /^[_*]*no response[_*]*$|^$/i.test(text) || isPlaceholder(text);

interface Candidate {
  role: Role;
  text: string;
  level: number;
  boxed: boolean;
  /** A line of prose, which counts only where its section has no list. */
  plain: boolean;
  opensList?: boolean;
  section: IssueLine | undefined;
}

/** Copied from a page, a heading is just a short line. */
function asLabel(line: IssueLine, next: IssueLine | undefined): IssueLine {
  if (line.kind !== "text" || line.text.length > 60 || /[.。!]$/.test(line.text)) return line;
  const isKnown = roleOf(line.text) !== "other" && !keyOf(line.text);
  const isUsual = /^(?:notes?|additional \w+|comments|activity|attachments|screenshots?|out of scope)$/i.test(
    line.text,
  );
  const opensList = next?.kind === "item" && line.level === 0;
  return isKnown || isUsual || opensList ? { ...line, kind: "label" } : line;
}

/** Every item and line of prose, with the role of the section that it is in. */
function candidatesIn(lines: IssueLine[]): Candidate[] {
  const found: Candidate[] = [];
  const headings: { line: IssueLine; role: Role }[] = [];
  let label: (typeof headings)[number] | undefined;
  let item: Candidate | undefined;
  for (const [index, typed] of lines.entries()) {
    const touchesAbove = lines[index - 1]?.kind !== "blank";
    const isWrapped = item && typed.kind === "text" && touchesAbove && typed.level > item.level;
    const line = isWrapped ? typed : asLabel(typed, lines[index + 1]);
    const isUnderItem = item !== undefined && line.level > item.level + 1;
    const section = label ?? headings.at(-1);
    const base = { role: section?.role ?? "other", section: section?.line, text: line.text, level: line.level };
    const isOfScenario = (line.kind === "text" || line.kind === "code") && isScenarioLine(line.text.trim());
    if (isOfScenario && (line.kind === "text" || base.role === "acceptance") && !item) {
      found.push({ ...base, text: line.text.trim(), boxed: false, plain: true });
    } else if (line.kind === "heading" || (line.kind === "label" && !isUnderItem)) {
      while (line.kind === "heading" && (headings.at(-1)?.line.level ?? 0) >= line.level) headings.pop();
      const own = roleOf(line.text);
      // "Acceptance criteria" over "The export must:" is still one section.
      const isBare = line.kind === "label" && label && found.at(-1)?.section !== label.line;
      const outer = isBare ? label : headings.at(-1);
      const isAside = /^(?:notes?|examples?|references?|links?)$/.test(bareName(line.text));
      const opened = { line, role: own === "other" && !isAside ? (outer?.role ?? own) : own };
      label = line.kind === "label" ? opened : undefined;
      if (line.kind === "heading") headings.push(opened);
      item = undefined;
    } else if (line.kind === "item") {
      // Plain sub-items are notes, unless their item ends in a colon.
      if (item && isUnderItem && !line.boxed) {
        item.opensList ??= /[:：]$/.test(item.text);
        if (item.opensList) item.text += `\n- ${line.text}`;
        else if (isScenarioLine(line.text) && /^[*_]*(?:scenario|given|when)\b/i.test(item.text))
          item.text += ` ${line.text}`;
      } else {
        item = { ...base, boxed: line.boxed ?? false, plain: false };
        found.push(item);
      }
    } else if (line.kind === "text" && item && touchesAbove) {
      if (lines[index - 1]?.kind !== "code") item.text += ` ${line.text}`;
    } else if (line.kind === "text" && !isUnderItem) {
      // Prose after a gap ends what a label began.
      if (label && !touchesAbove && found.at(-1)?.section === label.line) label = undefined;
      else found.push({ ...base, boxed: false, plain: true });
      item = undefined;
      const key = keyOf(line.text);
      if (key && roleOf(key.name) === "acceptance")
        found.push({
          ...base,
          section: line,
          role: "acceptance",
          text: line.text.slice(key.from, key.to),
          boxed: false,
          plain: true,
        });
    }
  }
  return found;
}

const SCENARIO_NAME = /^[*_]*scenario\b[^:]{0,12}:/i;

const isScenario = (text: string): boolean => /^(?:[*_]*scenario\b.*?)?[*_]*given\b.*\bthen\b/is.test(text);

/** A scenario's lines become one item, with the "Scenario:" line above them. */
function withScenariosJoined(found: Candidate[]): Candidate[] {
  const joined = byScenario(found, ({ text }) => text).map(([first, ...rest]) => {
    const text = [first, ...rest].map(({ text }) => text).join(" ");
    return { ...first, text, plain: first.plain && !isScenario(text) };
  });
  const namesNext = (index: number): boolean =>
    SCENARIO_NAME.test(joined[index]?.text ?? "") && /^[*_]*(?:given|when)\b/i.test(joined[index + 1]?.text ?? "");
  return joined.flatMap((item, index) => {
    if (namesNext(index)) return [];
    return namesNext(index - 1) ? { ...item, text: `${joined[index - 1]?.text}. ${item.text}`, plain: false } : item;
  });
}

/** The issue's acceptance list, else its list of tasks, else its boxes, else its scenarios. */
export function criteriaIn(lines: IssueLine[]): string[] {
  const found = withScenariosJoined(candidatesIn(lines).filter(({ text }) => !isEmptyAnswer(text)));
  const hasList = new Set(found.filter(({ plain }) => !plain).map(({ section }) => section));
  const isOwn = ({ text }: Candidate): boolean => !isFormBox(text);
  const sources = [
    found.filter(({ role, plain, section }) => role === "acceptance" && !(plain && hasList.has(section))),
    found.filter((item) => item.role === "tasks" && !item.plain && isOwn(item)),
    found.filter((item) => item.role === "other" && item.boxed && isOwn(item)),
    found.filter(({ role, text }) => role === "other" && isScenario(text)),
  ];
  return [...new Set(sources.find((items) => items.length > 0)?.map(({ text }) => text))];
}
