import type { Splice } from "./model";

/** A file's text with its line table. Lines count from 0, and a BOM is not part of the first. */
export class Source {
  readonly lines: string[];
  readonly eol: string;
  private readonly starts: number[];

  constructor(readonly text: string) {
    const first = text.startsWith("\uFEFF") ? 1 : 0;
    this.lines = text.slice(first).split(/\r\n|\r|\n/);
    this.starts = [first];
    for (const match of text.matchAll(/\r\n|\r|\n/g)) this.starts.push(match.index + match[0].length);
    this.eol = /\r\n|\r|\n/.exec(text)?.[0] ?? "\n";
  }

  line(index: number): string {
    return this.lines[index] ?? "";
  }

  start(line: number): number {
    return this.starts[line] ?? this.text.length;
  }

  end(line: number): number {
    return this.start(line) + this.line(line).length;
  }

  lineAt(offset: number): number {
    let low = 0;
    let high = this.starts.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.start(middle) <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  column(offset: number): number {
    return offset - this.start(this.lineAt(offset));
  }

  /** A splice whose "\n" become the file's own line end. */
  splice(start: number, end: number, text: string): Splice {
    return { start, end, text: text.replaceAll("\n", this.eol) };
  }

  insertAfter(line: number, text: string): Splice {
    return this.splice(this.end(line), this.end(line), `\n${text}`);
  }

  insertBefore(line: number, text: string): Splice {
    return this.splice(this.start(line), this.start(line), `${text}\n`);
  }

  removeLines(first: number, last: number): Splice {
    return { start: this.start(first), end: this.start(last + 1), text: "" };
  }
}

export function applySplices(text: string, splices: Splice[]): string {
  let result = "";
  let done = 0;
  for (const splice of splices.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(done, splice.start) + splice.text;
    done = Math.max(done, splice.end);
  }
  return result + text.slice(done);
}
