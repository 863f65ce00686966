import { testKey } from "../../history/events";
import { shortLines } from "../runners/reader";
import type { Project } from "./test-result";

// The errors of a compiler, a linter or a file that does not load. They differ by tool, but each names a file.

export interface FileError {
  file: string;
  line: number | null;
  message: string;
}

/** `a.ts(3,5): `, `a.go:3:5: `, `File "a.py", line 3`, or a bare path. */
const PLACE = /((?:[A-Za-z]:)?[\w@./\\-]+\.[A-Za-z]\w{0,5})(?:(?:[:(]|", line )(\d+)[\d:,]*\)?)?/;

/** TAP puts a program's own output into comments, and pytest marks an error's lines with an E. */
const MARGIN = /^\s*(?:# |E {2,})?\s*/;

/** They stand under the name of their file: ESLint's rows, and what a program throws. */
const ROW = /^(\d+):\d+\s+(error\s.*)/;
const THROWN = /^[\w.]*(?:Error|Exception)\b(?: \[\w+\])?: /;

/** Rust and Ruff give the place in the line below the message. */
const ARROW = /^--> /;

/** A formatter only lists its files. */
const LISTED = /^(?:\[warn\] |Would reformat: |Diff in )/;

const MOST_LINES = 20_000;

export function errorsIn(output: string, project: Project): FileError[] {
  const lines = shortLines(output).slice(0, MOST_LINES);
  const known = new Map<string, boolean>();
  const isOwn = (file: string): boolean => {
    if (!known.has(file)) known.set(file, !/node_modules|site-packages|^\//.test(file) && project.isFile(file));
    return known.get(file) ?? false;
  };
  const errors: FileError[] = [];
  let last: Omit<FileError, "message"> | undefined;
  let lastThrown: FileError | undefined;
  for (const [index, whole] of lines.entries()) {
    const text = whole.replace(MARGIN, "");
    const [, row, rowMessage = ""] = ROW.exec(text) ?? [];
    if (row && last) errors.push({ file: last.file, line: Number(row), message: rowMessage.replace(/\s+/g, " ") });
    else if (THROWN.test(text)) {
      if (last) errors.push({ ...last, message: text });
      // Where no place came first, the first of the project's files in its stack is the place.
      lastThrown = last ? undefined : { file: "", line: null, message: text };
      last = undefined;
    } else {
      const match = PLACE.exec(text);
      const [found = "", path = "", line] = match ?? [];
      if (!match || !isOwn(path)) continue;
      const place = { file: path.replace(/^\.[\\/]/, ""), line: line ? Number(line) : null };
      const rest = text.slice(match.index + found.length).replace(/^[\s:-]+/, "");
      if (/^(?:at|❯) /.test(text)) {
        if (lastThrown) errors.push({ ...lastThrown, ...place });
        lastThrown = undefined;
      } else if (ARROW.test(text)) errors.push({ ...place, message: lines[index - 1]?.trim() ?? "" });
      else if (LISTED.test(text)) errors.push({ ...place, message: "It is not formatted" });
      else if (line && match.index === 0 && rest && !rest.startsWith("in ")) errors.push({ ...place, message: rest });
      else last = place;
    }
  }
  const real = errors.filter(({ message }) => !/^(?:warning|note|info)\b/i.test(message));
  return [...new Map(real.map((error) => [errorText(error), error])).values()];
}

export const errorText = ({ file, line, message }: FileError): string => `${file}${line ? `:${line}` : ""}: ${message}`;

/** Without numbers, since an error moves as lines are added above it. Like errors in one file share it. */
export const errorKey = ({ file, message }: FileError): string => testKey(`${file} ${message.replace(/\d+/g, "")}`);
