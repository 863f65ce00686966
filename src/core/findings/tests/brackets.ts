import type { Budget } from "../budget";

/** Finds where things end in code that has no strings or comments. */
export class Brackets {
  private readonly closes: Int32Array;

  constructor(
    private readonly bare: string,
    private readonly budget?: Budget,
  ) {
    this.closes = new Int32Array(bare.length);
    const open: number[] = [];
    for (let at = 0; at < bare.length; at++) {
      const character = bare.charAt(at);
      if (character === "(" || character === "[" || character === "{") open.push(at);
      else if (character === ")" || character === "]" || character === "}") {
        const opener = open.pop();
        if (opener !== undefined) this.closes[opener] = at + 1;
      }
    }
  }

  /** The offset after the bracket that closes the one at `open`. */
  closeOf(open: number): number {
    return this.closes[open] || this.bare.length;
  }

  /** The offset of the next such bracket, or -1. */
  next(bracket: string, from: number): number {
    const at = this.bare.indexOf(bracket, from);
    this.budget?.spend((at < 0 ? this.bare.length : at) - from);
    return at;
  }

  skipSpace(from: number): number {
    const space = /\s*/y;
    space.lastIndex = from;
    const length = space.exec(this.bare)?.[0].length ?? 0;
    this.budget?.spend(length);
    return from + length;
  }

  /** Where the expression that starts at `from` ends: at one of `stops` outside brackets, or at a bracket not its own. */
  endOf(from: number, stops: string): number {
    const { bare } = this;
    let at = from;
    let steps = 0;
    for (; at < bare.length; steps++) {
      const character = bare.charAt(at);
      if (")]}".includes(character) || (stops.includes(character) && !this.continuesAt(at))) break;
      at = "([{".includes(character) ? this.closeOf(at) : at + 1;
    }
    this.budget?.spend(steps);
    return Math.min(at, bare.length);
  }

  /** The end of the Python block whose header holds `from`. */
  endOfIndented(from: number): number {
    const { bare } = this;
    const indent = /^[ \t]*/.exec(bare.slice(bare.lastIndexOf("\n", from) + 1, from + 1))?.[0].length ?? 0;
    let at = this.endOf(from, "\n");
    for (const line = /\n([ \t]*)(\S?)/y; at < bare.length; at = this.endOf(at + 1, "\n")) {
      line.lastIndex = at;
      const [, space = "", first] = line.exec(bare) ?? [];
      if (first === undefined || (first && space.length <= indent)) break;
    }
    return at;
  }

  private continuesAt(at: number): boolean {
    const { bare } = this;
    return bare[at] === "\n" && (bare[at - 1] === "\\" || /^\s*\./.test(bare.slice(at, at + 80)));
  }
}
