import type { Tally, TestNode, TestResult } from "../results/test-result";
import { mayDivertOutput } from "../shell/command-line";

/** A finished run, as a runner's reader sees it. */
export interface Printed {
  command: string;
  code: number | null;
  /** Exactly as printed. Lines can be of any length. */
  raw: string;
  /** The middle of a very long line is left out, which bounds what any pattern can cost on it. */
  lines: string[];
  /** The same lines, joined. */
  text: string;
  /** Lines may be missing: a pipe or a redirection took them, or there were too many to keep. */
  isPartial: boolean;
}

/** Answers only when it recognises the run. */
export type Reader = (printed: Printed) => Tally | undefined;

export const SAYS_IT_FAILED = "its output says that it failed";

export const shortLines = (output: string): string[] =>
  output.split(/\r?\n/).map((line) => (line.length > 800 ? line.slice(0, 600) + line.slice(-200) : line));

export function printedOf(command: string, code: number | null, raw: string): Printed {
  const lines = shortLines(raw);
  const text = lines.join("\n");
  const isPartial = mayDivertOutput(command) || /^\[\d+ bytes left out\]$/m.test(text);
  return { command, code, raw, lines, text, isPartial };
}

/** The first group of each match. */
export const captures = (text: string, pattern: RegExp): string[] =>
  Array.from(text.matchAll(pattern), (match) => match[1] ?? match[0]);

/** Adds up the numbers that a pattern captures. */
export const sum = (text: string, pattern: RegExp): number =>
  captures(text, pattern).reduce((total, count) => total + Number(count), 0);

/** The counts in summaries of the form "2 failed, 3 passed". */
export const wordedCounts = (summaries: string): Pick<Tally, "passed" | "failed"> => ({
  passed: sum(summaries, /\b(\d+) (?:passed|xpassed|flaky)/g),
  failed: sum(summaries, /\b(\d+) failed/g),
});

/** For runners that list a failure more than once. */
export const distinct = (tests: TestResult[]): TestResult[] => [
  ...new Map(tests.map((test) => [test.name, test])).values(),
];

/** Whether the names add up to the runner's own count of passes. */
export const namesAll = (tests: TestResult[], passed: number): boolean =>
  passed === tests.filter(({ status }) => status === "passed").length;

export const noTest = (): Tally => ({ passed: 0, failed: 0, tests: [] });

export const placeOf = (file: string | undefined, line: string | undefined): Pick<TestResult, "file" | "line"> => ({
  ...(file && { file }),
  ...(Number(line) > 0 && { line: Number(line) }),
});

/** A failure's message. Node ends its first line in a colon, and gives the two values below it. */
export function messageAt(lines: string[], index: number): string | undefined {
  const [first, ...rest] = lines.slice(index, index + 12).map((line) => line.trim());
  if (!first?.endsWith(":")) return first;
  const end = rest.findIndex((line) => /^(?:\w+: |at |\.\.\.$)/.test(line));
  const values = rest
    .slice(0, end < 0 ? undefined : end)
    .filter((line) => /^[+-] (?!actual - expected)| !==? /.test(line));
  return [first, ...values.slice(0, 4)].join(" ");
}

export interface Level {
  indent: number;
  entries: TestNode[];
  /** How many entries TAP said there would be. */
  plan?: number;
  /** From TAP's `# Subtest:` line, for an entry that comes without a name. */
  nextName?: string;
}

/** Builds a tree from lines in which a suite's result comes after those of its indented tests. */
export class Outline {
  readonly top: Level = { indent: 0, entries: [] };
  /** Every level that there has been. */
  readonly levels: Level[] = [this.top];
  private readonly open: Level[] = [this.top];

  /** Ends the levels that are indented further, and returns their entries. */
  closeBelow(indent: number): TestNode[] {
    const first = this.open.findIndex((level) => level.indent > indent);
    return first < 0 ? [] : this.open.splice(first).flatMap((level) => level.entries);
  }

  at(indent: number): Level {
    const found = this.open.find((level) => level.indent === indent);
    if (found) return found;
    const level = { indent, entries: [] };
    const deeper = this.open.findIndex((other) => other.indent > indent);
    this.open.splice(deeper < 0 ? this.open.length : deeper, 0, level);
    this.levels.push(level);
    return level;
  }

  add(indent: number, result: Omit<TestNode, "children">): TestNode {
    const entry = { ...result, children: this.closeBelow(indent) };
    this.at(indent).entries.push(entry);
    return entry;
  }
}
