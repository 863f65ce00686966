import { Scanner, ShellSyntaxError } from "./scanner";
import { unquoted, type Command, type Pipeline, type Script, type Statement, type Word } from "./syntax";

const keyword = (names: string): RegExp => new RegExp(`(?:${names})(?=[ \\t\\n;&|()<>]|$)`, "y");

const OPENER = keyword("if|while|until|for|select|case|function|coproc|\\{|\\[\\[");
const CLOSER = keyword("then|elif|else|fi|do|done|esac|\\}");
const PIPELINE_PREFIX = keyword("!|time(?: +-p)?");
const IN = keyword("in");
const END_OF_TEST = keyword("\\]\\]");
const END_OF_CASE = /;;&?|;&/y;
const REDIRECT = /&>>?|\d*(?:<<<|<<-?|>>|[<>]&|<>|>\||[<>](?!\())/y;
const ASSIGNMENT = /^[A-Za-z_]\w*(?:\[[^\]]*\])?\+?=/;

class Parser extends Scanner {
  whole(): Script {
    const script = this.script();
    this.expect(/$/y);
    return script;
  }

  protected bracketedScript(): Script {
    const script = this.script();
    this.expect(/\)/y);
    return script;
  }

  protected scriptBetween(start: number, end: number): Script {
    return new Parser(this.text.slice(0, end), start).whole();
  }

  private script(): Script {
    const statements: Statement[] = [];
    for (this.skipLines(); !this.endsScript(); this.skipLines()) {
      const pipelines = [this.pipeline()];
      for (let operator; (operator = this.take(/&&|\|\|/y));) {
        this.skipLines();
        pipelines.push({ ...this.pipeline(), after: operator === "&&" ? "&&" : "||" });
      }
      statements.push({ pipelines, background: this.take(/&|;(?![;&])/y) === "&" });
    }
    return statements;
  }

  private endsScript(): boolean {
    return (this.peek(/\)|$/y) ?? this.peek(CLOSER) ?? this.peek(END_OF_CASE)) !== undefined;
  }

  /** Reads a script and the keyword that ends it, which has to be one of those given. */
  private scriptUntil(scripts: Script[], ...closers: string[]): string {
    scripts.push(this.script());
    const closer = this.expect(CLOSER);
    if (!closers.includes(closer)) throw new ShellSyntaxError();
    return closer;
  }

  private pipeline(): Pipeline {
    const start = this.at;
    let negated = false;
    for (let prefix; (prefix = this.take(PIPELINE_PREFIX)); this.skipBlanks()) if (prefix === "!") negated = !negated;
    let last = this.command();
    const commands = [last];
    while (this.take(/\|(?!\|)&?/y)) {
      this.skipLines();
      last = this.command();
      commands.push(last);
    }
    return { start, end: last.end, negated, commands };
  }

  private command(): Command {
    const start = this.at;
    const parts = { assignments: [], words: [], redirects: [], conditions: [], bodies: [] };
    const command: Command = { kind: "simple", start, end: start, ...parts };
    this.compound(command);
    const takesWords = this.at === start;
    for (;;) {
      command.end = this.at;
      this.skipBlanks();
      if (this.redirect(command)) continue;
      const word = takesWords ? this.word() : undefined;
      if (!word) break;
      if (command.words.length === 0 && ASSIGNMENT.test(word.text)) command.assignments.push(word);
      else command.words.push(word);
    }
    if (command.end === start) throw new ShellSyntaxError();
    if (takesWords && command.words.length === 1 && this.peek(/\(/y)) this.functionBody(command);
    return command;
  }

  private redirect(command: Command): boolean {
    const start = this.at;
    const operator = this.take(REDIRECT);
    if (!operator) return false;
    const target = this.requiredWord();
    if (/^\d*<<-?$/.test(operator)) this.expectHereDocument(unquoted(target), operator.endsWith("-"));
    command.redirects.push({ start, operator, target });
    return true;
  }

  private requiredWord(): Word {
    this.skipBlanks();
    const word = this.word();
    if (!word) throw new ShellSyntaxError();
    return word;
  }

  private compound(command: Command): void {
    if (this.peek(/\(\(/y)) return this.arithmetic(command);
    if (this.take(/\(/y)) {
      command.kind = "subshell";
      command.bodies.push(this.bracketedScript());
      return;
    }
    switch (this.take(OPENER)) {
      case "{":
        command.kind = "group";
        this.scriptUntil(command.bodies, "}");
        return;
      case "if":
        return this.branches(command);
      case "case":
        return this.cases(command);
      case "while":
      case "until":
        command.kind = "loop";
        this.scriptUntil(command.conditions, "do");
        this.scriptUntil(command.bodies, "done");
        return;
      case "for":
      case "select":
        return this.forLoop(command);
      case "function":
        command.words.push(this.requiredWord());
        return this.functionBody(command);
      case "[[":
        return this.test(command);
      case "coproc":
        throw new ShellSyntaxError();
    }
  }

  /** `(( ... ))` counts as a program named `((` with one argument. */
  private arithmetic(command: Command): void {
    const start = this.at;
    const substitutions: Script[] = [];
    this.skipNested("(", ")", substitutions);
    const text = this.text.slice(start + 2, this.at);
    // `((a; b) && c)` is two subshells, which shells do not agree on.
    if (!text.endsWith("))")) throw new ShellSyntaxError();
    command.words.push({ start, end: start + 2, text: "((", substitutions: [] });
    command.words.push({ start: start + 2, end: this.at, text, substitutions });
  }

  /** Between `[[` and `]]`, operators are part of the test. */
  private test(command: Command): void {
    command.words.push({ start: command.start, end: this.at, text: "[[", substitutions: [] });
    for (this.skipLines(); !this.take(END_OF_TEST); this.skipLines()) {
      if (!this.take(/[&|()<>]+/y)) command.words.push(this.requiredWord());
    }
  }

  private branches(command: Command): void {
    command.kind = "branch";
    let closer;
    do {
      this.scriptUntil(command.conditions, "then");
      closer = this.scriptUntil(command.bodies, "elif", "else", "fi");
    } while (closer === "elif");
    if (closer === "else") this.scriptUntil(command.bodies, "fi");
  }

  private cases(command: Command): void {
    command.kind = "branch";
    command.words.push(this.requiredWord());
    this.skipLines();
    this.expect(IN);
    for (this.skipLines(); this.peek(CLOSER) !== "esac"; this.skipLines()) {
      this.take(/\(/y);
      do this.requiredWord();
      while (this.take(/[ \t]*\|/y));
      this.expect(/[ \t]*\)/y);
      command.bodies.push(this.script());
      this.take(END_OF_CASE);
    }
    this.expect(CLOSER);
  }

  private forLoop(command: Command): void {
    command.kind = "loop";
    this.skipBlanks();
    if (this.peek(/\(\(/y)) this.arithmetic(command);
    else this.requiredWord();
    this.skipLines();
    if (this.take(IN)) {
      for (this.skipBlanks(); !this.peek(/[;\n]/y); this.skipBlanks()) command.words.push(this.requiredWord());
    }
    this.take(/;/y);
    this.scriptUntil([], "do");
    this.scriptUntil(command.bodies, "done");
  }

  private functionBody(command: Command): void {
    this.take(/[ \t]*\([ \t]*\)/y);
    this.skipLines();
    const body = this.command();
    if (body.kind === "simple") throw new ShellSyntaxError();
    const pipeline = { start: body.start, end: body.end, negated: false, commands: [body] };
    command.kind = "function";
    command.bodies.push([{ pipelines: [pipeline], background: false }]);
    command.end = body.end;
  }
}

/** Reads a script in bash's syntax. Gives undefined for a syntax error, and for the few forms that are not known here. */
export function parseShell(text: string): Script | undefined {
  try {
    return new Parser(text).whole();
  } catch (error) {
    if (error instanceof ShellSyntaxError || error instanceof RangeError) return undefined;
    throw error;
  }
}
