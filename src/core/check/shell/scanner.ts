import type { Script, Word } from "./syntax";

export class ShellSyntaxError extends Error {}

const BLANKS = /(?:[ \t]+|\\\n)*(?:#[^\n]*)?/y;
const ORDINARY = /[^ \t\n;&|()<>'"`$\\]+/y;
const ORDINARY_IN_QUOTES = /[^"`$\\]+/y;
const ESCAPE = /\\[^]?/y;

/** Moves through a script's blanks, words and here-documents. Words hold scripts, which the parser reads. */
export abstract class Scanner {
  private hereDocuments: { delimiter: string; stripsTabs: boolean }[] = [];

  constructor(
    protected readonly text: string,
    protected at = 0,
  ) {}

  /** Reads the script after an opening bracket, and the closing bracket. */
  protected abstract bracketedScript(): Script;
  protected abstract scriptBetween(start: number, end: number): Script;

  protected peek(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    return pattern.exec(this.text)?.[0];
  }

  protected take(pattern: RegExp): string | undefined {
    const found = this.peek(pattern);
    this.at += found?.length ?? 0;
    return found;
  }

  protected expect(pattern: RegExp): string {
    const found = this.take(pattern);
    if (found === undefined) throw new ShellSyntaxError();
    return found;
  }

  protected skipBlanks(): void {
    this.take(BLANKS);
  }

  protected skipLines(): void {
    for (this.skipBlanks(); this.take(/\n/y); this.skipBlanks()) this.skipHereDocuments();
  }

  protected expectHereDocument(delimiter: string, stripsTabs: boolean): void {
    this.hereDocuments.push({ delimiter, stripsTabs });
  }

  private skipHereDocuments(): void {
    for (const { delimiter, stripsTabs } of this.hereDocuments.splice(0)) {
      while (this.at < this.text.length) {
        const line = this.expect(/[^\n]*\n?/y).replace(/\n$/, "");
        if ((stripsTabs ? line.replace(/^\t+/, "") : line) === delimiter) break;
      }
    }
  }

  protected word(): Word | undefined {
    const start = this.at;
    const substitutions: Script[] = [];
    for (;;) {
      if (this.take(/[<>]\(/y)) substitutions.push(this.bracketedScript());
      else if (this.opensList(start)) this.skipNested("(", ")", substitutions);
      else if (!this.take(ORDINARY) && !this.quoting(substitutions)) break;
    }
    if (this.at === start) return undefined;
    return { start, end: this.at, text: this.text.slice(start, this.at), substitutions };
  }

  /** An array, as in `files=(a b)`, or a pattern such as `@(a|b)`. */
  private opensList(wordStart: number): boolean {
    return this.at > wordStart && this.peek(/(?<=[=@?*+!])\(/y) !== undefined;
  }

  /** Passes the bracket at hand and everything up to its partner. */
  protected skipNested(open: string, close: string, substitutions: Script[]): void {
    let depth = 0;
    do {
      if (this.quoting(substitutions)) continue;
      const character = this.expect(/[^]/y);
      if (character === open) depth++;
      if (character === close) depth--;
    } while (depth > 0);
  }

  private quoting(substitutions: Script[]): boolean {
    if (this.take(/\$'/y)) this.expect(/(?:[^'\\]|\\[^])*'/y);
    else if (this.take(/'/y)) this.expect(/[^']*'/y);
    else if (this.take(/"/y)) {
      while (this.take(ORDINARY_IN_QUOTES) ?? this.expansion(substitutions));
      this.expect(/"/y);
    } else return this.expansion(substitutions);
    return true;
  }

  private expansion(substitutions: Script[]): boolean {
    if (this.take(ESCAPE)) return true;
    if (this.take(/`/y)) {
      const start = this.at;
      const inside = this.expect(/(?:[^`\\]|\\[^])*`/y);
      // The shell takes a layer of backslashes off first, so such a script is not the one that is written here.
      if (!/\\[\\`$"]/.test(inside)) substitutions.push(this.scriptBetween(start, this.at - 1));
      return true;
    }
    if (!this.take(/\$/y)) return false;
    if (this.peek(/\(\(/y)) this.skipNested("(", ")", substitutions);
    else if (this.peek(/\{/y)) this.skipNested("{", "}", substitutions);
    else if (this.take(/\(/y)) substitutions.push(this.bracketedScript());
    else this.take(/[$#]/y);
    return true;
  }
}
