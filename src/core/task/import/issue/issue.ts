import { stripVTControlCharacters } from "node:util";
import { TaskError } from "../../../common/errors";
import { anyOf, clip } from "../../../common/text";
import { reflow } from "../../model";
import type { NewTask } from "../../new-task";
import { criteriaIn, isEmptyAnswer, roleOf } from "./acceptance";
import { issueLines, type IssueLine } from "./lines";

/** GitHub's limit for a title. A longer first line is a paragraph. */
const MAX_TITLE = 256;
const MAX_GOAL = 300;

const FORM_NAME = anyOf(
  /(?:(?:bug|feature|issue|problem) )?(?:description|summary|statement|report|request)/,
  /overview|context|background|problem|motivation|goal|user story/,
  /what happened|(?:current|expected|actual) behaviou?r|steps to reproduce/,
  /describe (?:the|your) .*|is your feature request .*/,
);

/** A body that is pasted without its title starts with one of its form's headings. */
const FORM_HEADING = new RegExp(`^\\W*${FORM_NAME}\\W*$`, "i");

/** The fields that `gh issue view` and `glab issue view` print above the body, or a file's front matter. */
function splitHeader(text: string): { title?: string; fields: string; body: string } {
  const match =
    /^(title:\t.*\n(?:[\w -]+:.*\n)*)--(?:\n|$)/.exec(text) ??
    /^---\n((?:[\w-]+:.*\n(?: .*\n)*)+)---(?:\n|$)/.exec(text);
  if (!match) return { fields: "", body: text };
  const lines = (match[1] ?? "").trimEnd().split("\n");
  const named = lines.find((line) => /^title:/i.test(line));
  const title = named
    ?.slice("title:".length)
    .trim()
    .replace(/^(["'])(.*)\1$/, "$2");
  const fields = lines.filter((line) => line !== named && !/:\t\s*$|^[\w -]+:$/.test(line)).join("\n");
  return { title: title || undefined, fields, body: text.slice(match[0].length) };
}

const OPEN_END = /(?:,|\b(?:a|an|the|of|to|in|on|at|by|for|from|with|and|or|that|when|if|is|are|be|should|must))$/;

/** Whether the line right below a first line carries on its sentence. */
function isWrapped({ kind, text }: IssueLine, below: IssueLine | undefined): boolean {
  if (kind !== "text" || below?.kind !== "text" || /[.!?。]$/.test(text)) return false;
  return OPEN_END.test(text) || /^\p{Ll}+(?:[ ,.]|$)/u.test(below.text) || (text.length > 60 && /^`/.test(below.text));
}

function isTitle({ kind, text, level }: IssueLine, next: IssueLine | undefined): boolean {
  if (kind === "item" || kind === "code" || text.length > MAX_TITLE || FORM_HEADING.test(text)) return false;
  const role = roleOf(text);
  // "Add a code of conduct" is a title, though it has the words of a form's section.
  const mayBeSection = text.split(" ").length <= 3 || kind === "label" || (kind === "heading" && level > 1);
  const opensSection = kind === "label" || next?.kind === "item" || role === "acceptance" || text.endsWith("?");
  const isSection = role !== "other" && mayBeSection && opensSection;
  return !isSection;
}

/** The first paragraph that says something. */
function leadOf(lines: IssueLine[]): string | undefined {
  const start = lines.findIndex(
    ({ kind, text }) => kind === "text" && !isEmptyAnswer(text) && !FORM_HEADING.test(text),
  );
  if (start < 0) return undefined;
  const end = lines.findIndex(({ kind }, index) => index > start && kind !== "text");
  const paragraph = lines
    .slice(start, end < 0 ? undefined : end)
    .map(({ text }) => text)
    .join(" ");
  return asGoal(paragraph);
}

/** A long paragraph is cut at the end of a sentence. */
export function asGoal(paragraph: string): string {
  if (paragraph.length <= MAX_GOAL) return paragraph;
  return /^.{20,}(?:[.!?](?= )|[。！？])/.exec(paragraph.slice(0, MAX_GOAL))?.[0] ?? clip(paragraph, MAX_GOAL);
}

/**
 * Reads an issue as people paste it. Its title is also the goal, since a body is too long to lead a prompt.
 * The rest is its description, as it was typed.
 */
export function taskFromIssue(pasted: string): NewTask {
  const text = stripVTControlCharacters(pasted.replace(/^\uFEFF/, ""))
    .replace(/\r\n?/g, "\n")
    .trim();
  const header = splitHeader(text);
  const typed = header.body.split("\n");
  const lines = issueLines(header.body);
  const [first, second] = lines.filter(({ kind }) => kind !== "blank");
  if (first?.kind === "text" && first.text === text && text.length <= MAX_GOAL)
    return { title: null, goal: text, description: null, criteria: [] };

  let title = header.title ?? null;
  if (title === null && first && isTitle(first, second) && !isWrapped(first, lines[lines.indexOf(first) + 1])) {
    title = first.text.replace(/^title: +/i, "");
    const at = lines.indexOf(first);
    const isUnderlined = /^(?:={3,}|-{3,})\s*$/.test(typed[at + 1] ?? "");
    if (!typed[at]?.includes("<!--") && !typed[at]?.includes("-->")) typed.splice(at, isUnderlined ? 2 : 1);
    lines.splice(at, 1);
  }
  const criteria = criteriaIn(lines);
  const goal = title ?? leadOf(lines) ?? criteria[0] ?? first?.text ?? "";
  const body = typed
    .join("\n")
    .replace(/^\s*\n/, "")
    .trimEnd();
  const description = [body, header.fields].filter(Boolean).join("\n\n");
  return {
    title,
    goal: clip(reflow(goal), MAX_GOAL),
    description: description || null,
    criteria: criteria.map((text) => ({ text })),
  };
}

/** GitHub takes 65,536 characters for an issue, so anything larger is some other file. */
const MAX_ISSUE_BYTES = 1024 * 1024;

/** The text of an issue from a file or a pipe. `name` stands for it in messages. */
export async function readIssueText(input: AsyncIterable<Uint8Array>, name: string): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of input) {
    size += chunk.length;
    if (size > MAX_ISSUE_BYTES) throw new TaskError(`${name} is larger than 1 MiB. Give only the issue or the plan.`);
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  // Windows PowerShell writes UTF-16 for `gh issue view 7 > issue.txt`.
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8";
  const notText = new TaskError(`${name} is not text. Save it with the UTF-8 encoding.`);
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw notText;
  }
  if (text.includes("\0")) throw notText;
  if (!text.trim()) throw new TaskError(`${name} is empty.`);
  return text;
}
