import type { TestNode } from "../test-result";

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
