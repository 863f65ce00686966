// Sorts the lines of an issue. Pasted text has often lost its markup, so this is looser than the task file's reader.
import { boldLine, BOX } from "../../markdown/inline";

export interface IssueLine {
  /** A label is a line that may introduce others without being a heading: "Tasks:", or a line in bold. */
  kind: "blank" | "code" | "heading" | "label" | "item" | "text";
  /** Without its hashes, bullet or box. */
  text: string;
  /** A heading's level, or the indentation of anything else. */
  level: number;
  boxed?: boolean;
}

const isJira = (text: string): boolean => /^h[1-6]\. |^\{(?:code|noformat)[:}]/m.test(text);

/** Jira's headings, lists and code blocks as Markdown, line for line. */
const fromJira = (line: string): string =>
  line
    .replace(/^\s*([*#]+) +(?:\([/x]\) +)?/, (_, marks: string) => `${"  ".repeat(marks.length - 1)}- `)
    .replace(/^h([1-6])\. /, (_, level: string) => `${"#".repeat(Number(level))} `)
    .replace(/^\s*\{(?:code|noformat)(?::[^}]*)?\}\s*$/, "```")
    .replace(/\{\{(.+?)\}\}/g, "`$1`");

function classify(line: string): IssueLine {
  const words = line.trim();
  const level = line.replaceAll("\t", "    ").search(/\S/);
  if (/^(?:[-*_=]\s*){3,}$|^(?:<\/?\w[^>]*>\s*)*$/.test(words)) return { kind: "blank", text: "", level: 0 };
  if (/^[>|]/.test(words)) return { kind: "code", text: words, level };
  const hashes = /^#{1,6}(?=\s)/.exec(words)?.[0];
  if (hashes) return { kind: "heading", text: words.replace(/^#+\s+|\s#+$/g, ""), level: hashes.length };
  const bullet = /^(?:(?:[-*+–]|\d{1,9}[.)])(?:\s+|(?=\[.?\]))|[•◦▪‣·●]\s*)/.exec(words)?.[0] ?? "";
  const rest = words.slice(bullet.length);
  const box = (BOX.exec(rest) ?? /^[☐☑☒]\uFE0F?\s*/u.exec(rest))?.[0] ?? "";
  if (bullet || box) return { kind: "item", text: rest.slice(box.length), level, boxed: box !== "" };
  const name = boldLine(words) ?? /^\*([^*]+)\*:?$/.exec(words)?.[1];
  if (name !== undefined || /[:：]$/.test(words)) return { kind: "label", text: name ?? words, level };
  return { kind: "text", text: words, level };
}

/** A line that starts inside a comment is given its own `<!--`, so that it reads like any other. */
function withoutClosedComments(line: string, startsInComment: boolean): string {
  const whole = startsInComment ? `<!--${line.replace(/^.*?(?=-->|$)/, "")}` : line;
  return whole.replace(/(`[^`]*`)|<!--(?:(?!<!--).)*?-->/g, "$1");
}

/** Where a comment opens outside code spans, or -1. */
const commentStart = (line: string): number =>
  line.replace(/`[^`]*`/g, (code) => " ".repeat(code.length)).indexOf("<!--");

/** One for each line of the text. Comments count as blank. */
export function issueLines(text: string): IssueLine[] {
  const typed = text.replaceAll("\u00a0", " ").split("\n");
  const lines: IssueLine[] = [];
  const lastClose = typed.findLastIndex((line) => line.includes("-->"));
  let fence: string | undefined;
  let inComment = false;
  for (const [index, source] of (isJira(text) ? typed.map(fromJira) : typed).entries()) {
    const marks = inComment ? undefined : /^\s*(`{3,}(?!.*`)|~{3,})/.exec(source)?.[1];
    if (fence ?? marks) {
      if (!fence) fence = marks;
      else if (marks?.startsWith(fence) && source.trim() === marks) fence = undefined;
      lines.push({ kind: "code", text: source, level: Math.max(0, source.search(/\S/)) });
      continue;
    }
    const line = withoutClosedComments(source, inComment);
    const opening: number = index < lastClose ? commentStart(line) : -1;
    inComment = opening >= 0;
    const above = lines.at(-1);
    const isUnderline = /^(?:={3,}|-{3,})\s*$/.test(line) && above?.kind === "text" && !/[.。]$/.test(above.text);
    if (isUnderline) Object.assign(above, { kind: "heading", level: line.startsWith("=") ? 1 : 2 });
    lines.push(classify(inComment ? line.slice(0, opening) : line));
  }
  return lines;
}
