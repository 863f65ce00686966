// The one reader of shell syntax. unbash does the parsing, and this file makes its many kinds of node into a few.
import * as bash from "unbash";
import type { Span } from "../../common/spans";

export type Script = Statement[];

/** Pipelines joined by `&&` and `||`. */
export interface Statement {
  pipelines: Pipeline[];
  background: boolean;
}

export interface Pipeline extends Span {
  /** The operator that stands before it. */
  after?: "&&" | "||";
  negated: boolean;
  commands: Command[];
}

export interface Command extends Span {
  /** `[[ ... ]]` and `(( ... ))` are simple commands, named `[[` and `((`. */
  kind: "simple" | "subshell" | "group" | "branch" | "loop" | "function";
  /** A simple command's program without its folder, and "" for any other kind. */
  name: string;
  assignments: Word[];
  /** A program and its arguments, a function's name, or what a `for` or `case` goes through. */
  words: Word[];
  redirects: Redirect[];
  /** What stands after `if`, `elif`, `while` or `until`. */
  conditions: Script[];
  bodies: Script[];
  /** The variable of a `for`. */
  variable?: string;
}

export interface Word extends Span {
  /** As it was typed. */
  text: string;
  /** Without quotes and escapes. Variables are not filled in. */
  value: string;
  /** The scripts in its `$(...)`, backticks and `<(...)`. */
  substitutions: Script[];
}

export interface Redirect {
  start: number;
  /** With its descriptor, as in `2>`. */
  operator: string;
  target: Word;
  hereDocument?: string;
}

// Each level of substitution is scanned anew, and planning compares commands in pairs. These keep both quick.
const DEEPEST_SUBSTITUTION = 12;
const LONGEST_CHAIN = 1000;
const MOST_COMMANDS = 5000;
const MOST_UNCLOSED = 500;
const MOST_RESTARTS = 200;

const oneStatement = (command: Command): Script => [
  { pipelines: [{ start: command.start, end: command.end, negated: false, commands: [command] }], background: false },
];

class Reading {
  readonly script: Script = [];
  /** False after a syntax error, or where the text is beyond a limit. */
  isExact = true;
  /** How far the parser came. */
  reached = 0;
  private depth = 0;
  private commands = 0;

  constructor(private readonly text: string) {
    try {
      if (text.split("(").length - text.split(")").length > MOST_UNCLOSED) throw new RangeError("Too deep");
      const parsed = bash.parse(text);
      this.reached = parsed.errors?.at(-1)?.pos ?? text.length;
      this.script = this.statements(parsed);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.isExact = false;
      this.reached = text.length;
    }
  }

  private statements(list: bash.ParsedScript | bash.CompoundList): Script {
    if ("errors" in list && list.errors?.length) this.isExact = false;
    return list.commands.map(({ command, background = false }) => {
      if (command.type !== "AndOr") return { pipelines: [this.pipeline(command)], background };
      if (command.commands.length > LONGEST_CHAIN) this.isExact = false;
      const pipelines = command.commands.map((part, index) => ({
        ...this.pipeline(part),
        after: command.operators[index - 1],
      }));
      return { pipelines, background };
    });
  }

  private pipeline(node: bash.PipelineNode): Pipeline {
    const { prefixes, commands } = node.type === "Pipeline" ? node : { prefixes: [], commands: [node] };
    if (commands.length > LONGEST_CHAIN) this.isExact = false;
    const negated = prefixes.filter(({ type }) => type === "Negation").length % 2 === 1;
    return { start: node.pos, end: node.end, negated, commands: commands.map((command) => this.command(command)) };
  }

  private command(node: bash.CommandNode | bash.CompoundList): Command {
    if (++this.commands > MOST_COMMANDS) this.isExact = false;
    const empty = { assignments: [], words: [], redirects: [], conditions: [], bodies: [] };
    const parts = { ...empty, ...this.partsOf(node) };
    const program = parts.kind === "simple" ? (parts.words[0]?.value ?? "") : "";
    return { ...parts, name: program.slice(program.lastIndexOf("/") + 1), start: node.pos, end: node.end };
  }

  private partsOf(node: bash.CommandNode | bash.CompoundList): Pick<Command, "kind"> & Partial<Command> {
    const scripts = (...lists: (bash.CompoundList | undefined)[]): Script[] =>
      lists.flatMap((list) => (list ? [this.statements(list)] : []));
    switch (node.type) {
      case "Command":
        return {
          kind: "simple",
          assignments: node.prefix.flatMap((part) => (part.type === "Assignment" ? this.word(part) : [])),
          words: (node.name ? [node.name, ...node.args] : []).map((word) => this.word(word)),
          redirects: this.redirects(node),
        };
      case "Redirected":
        return { ...this.partsOf(node.command), redirects: this.redirects(node) };
      case "TestCommand":
        return { kind: "simple", words: this.wordsOfTest(node) };
      case "ArithmeticCommand":
        return { kind: "simple", words: [this.plainWord(node.pos, node.pos + 2), this.word(node, node.pos + 2)] };
      case "Subshell":
        return { kind: "subshell", bodies: scripts(node.body) };
      case "BraceGroup":
        return { kind: "group", bodies: scripts(node.body) };
      case "If": {
        const arms = [node, ...node.elif];
        const conditions = arms.flatMap(({ clause }) => scripts(clause));
        return { kind: "branch", conditions, bodies: scripts(...arms.map(({ then }) => then), node.else) };
      }
      case "Case":
        return {
          kind: "branch",
          words: [this.word(node.word)],
          bodies: node.items.flatMap(({ body }) => scripts(body)),
        };
      case "While":
        return { kind: "loop", conditions: scripts(node.clause), bodies: scripts(node.body) };
      case "For":
      case "Select": {
        const words = node.wordlist?.map((word) => this.word(word)) ?? [];
        return { kind: "loop", variable: node.name.value, words, bodies: scripts(node.body) };
      }
      case "ArithmeticFor": {
        const words = [node.initialize, node.test, node.update].flatMap((part) => (part ? this.word(part) : []));
        return { kind: "loop", words, bodies: scripts(node.body) };
      }
      case "Function":
        return { kind: "function", words: [this.word(node.name)], bodies: [oneStatement(this.command(node.body))] };
      // It runs beside the script, which goes on whatever becomes of it.
      case "Coproc":
        return { kind: "group" };
      case "CompoundList":
        return { kind: "group", bodies: scripts(node) };
    }
  }

  private redirects({ redirects }: bash.Command | bash.Redirected): Redirect[] {
    return redirects.flatMap((node) => {
      const start = node.pos;
      const operator = this.text.slice(start, node.descriptor?.end ?? start) + node.operator;
      if (node.type !== "HereDoc") return node.target ? { start, operator, target: this.word(node.target) } : [];
      // With no end, it swallows the commands after it.
      if (!node.closing && node.body.text) this.isExact = false;
      this.reached = Math.max(this.reached, (node.closing ?? node.body).end);
      return node.delimiter ? { start, operator, target: this.word(node.delimiter), hereDocument: node.body.text } : [];
    });
  }

  private plainWord(start: number, end: number): Word {
    const text = this.text.slice(start, end);
    return { start, end, text, value: text, substitutions: [] };
  }

  private word(node: bash.SyntaxNode, start = node.pos): Word {
    const word = this.plainWord(start, node.end);
    this.reached = Math.max(this.reached, node.end);
    if (node.type === "Word") word.value = node.value;
    if (/[$`(]/.test(word.text)) this.addSubstitutions(node, word.substitutions);
    return word;
  }

  private addSubstitutions(node: bash.SyntaxNode, scripts: Script[]): void {
    if (this.depth > DEEPEST_SUBSTITUTION) this.isExact = false;
    else if (node.type === "CommandExpansion" && node.script?.source !== undefined) {
      // With a backslash in backticks, offsets are those of a text of its own. It is usable if nothing was unescaped.
      const { source } = node.script;
      if (node.text === `\`${source}\``) this.addSubstitutions(bash.parse(" ".repeat(node.pos + 1) + source), scripts);
    } else if (node.type !== "Script") bash.forEachChild(node, (child) => this.addSubstitutions(child, scripts));
    else {
      this.depth++;
      scripts.push(this.statements(node));
      this.depth--;
    }
  }

  /** Its operands, and as words between them its brackets and operators. */
  private wordsOfTest(test: bash.TestCommand): Word[] {
    const words = [this.plainWord(test.pos, test.pos + 2)];
    const addOperatorsUpTo = (end: number): void => {
      const from = words.at(-1)?.end ?? end;
      for (const { 0: text, index } of this.text.slice(from, end).matchAll(/[^\s\\]+/g))
        words.push(this.plainWord(from + index, from + index + text.length));
    };
    const visit = (node: bash.SyntaxNode): void => {
      if (node.type !== "Word") return bash.forEachChild(node, visit);
      addOperatorsUpTo(node.pos);
      words.push(this.word(node));
    };
    visit(test);
    addOperatorsUpTo(test.end);
    return words;
  }
}

/** Reads a script in bash's syntax. Gives undefined for a syntax error, and for one that is absurdly deep or long. */
export function parseShell(text: string): Script | undefined {
  const { script, isExact } = new Reading(text);
  return isExact ? script : undefined;
}

/**
 * Reads what it can of a text that may not be bash at all, such as a recipe or PowerShell. It starts again after each
 * syntax error, and offsets then count from there.
 */
export function parseLoosely(text: string): Script {
  const parts: Script[] = [];
  for (let rest = text; rest && parts.length < MOST_RESTARTS;) {
    const { script, reached } = new Reading(rest);
    parts.push(script);
    rest = rest.slice(Math.max(reached, 1));
  }
  return parts.flat();
}

export const substitutionsIn = ({ assignments, words, redirects }: Command): Script[] =>
  [...assignments, ...words, ...redirects.map(({ target }) => target)].flatMap((word) => word.substitutions);

/** Every pipeline of a script at any depth, outside substitutions. */
export function pipelinesIn(script: Script): Pipeline[] {
  return script
    .flatMap((statement) => statement.pipelines)
    .flatMap((pipeline) => {
      const nested = pipeline.commands.flatMap((command) => [...command.conditions, ...command.bodies]);
      return [pipeline, ...nested.flatMap(pipelinesIn)];
    });
}

export const commandsIn = (script: Script): Command[] => pipelinesIn(script).flatMap(({ commands }) => commands);
