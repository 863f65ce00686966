// Decides which exit codes in a check count. docs/checks.md gives the rules by example.
import {
  alwaysSucceeds,
  changesSettings,
  countsMatches,
  dropsLines,
  finalCommand,
  givesUp,
  isAssignment,
  isHousekeeping,
  isJump,
  isPrint,
  isQuestion,
  isSearch,
  isWrapper,
  judgesText,
  nameOf,
  needsItsFiles,
  outputFilesOf,
} from "./roles";
import {
  pipelinesIn,
  substitutionsIn,
  unquoted,
  type Command,
  type Pipeline,
  type Script,
  type Span,
  type Statement,
} from "./syntax";

/** A part of a check whose failure the shell would drop, and which fails the check all the same. */
export interface Watch extends Span {
  /** The commands that it is piped into. Empty when a whole pipeline is watched. */
  pipedInto: Command[];
  /** Exit codes that are no failure here. */
  harmless: number[];
  /** Where the check handles failures itself, the one exit code that still fails it, such as "command not found". */
  only?: number;
}

/** Commands whose programs have to exist when the shell reaches a pipeline. */
export interface Need {
  pipeline: Pipeline;
  commands: Command[];
}

interface Context {
  /** False where the check itself deals with a failure. */
  watched: boolean;
  /** True left of a `||` that has a fallback. */
  mayBeMissing: boolean;
  inLoop: boolean;
}

const BROKEN_PIPE = 141;
const NO_MATCH = 1;
const SEARCH_ERROR = 2;
const NOT_FOUND = 127;

const endsIn = (pipeline: Pipeline, isIt: (command: Command) => boolean): boolean => {
  const command = finalCommand(pipeline);
  return command !== undefined && isIt(command);
};

const isFallback = (pipeline?: Pipeline): boolean => pipeline?.after === "||" && !endsIn(pipeline, givesUp);

const variablesOf = (command: Command): string[] =>
  isAssignment(command) ? command.assignments.map(({ text }) => text.replace(/\W[^]*/, "")) : [];

const onlyPrints = ({ commands }: Pipeline): boolean =>
  commands.every((command) => isPrint(command) && outputFilesOf(command).length === 0);

/** Whether `left && ...` is a short `if`, as in `grep -q TODO x && exit 1` or `[ -f .env ] && source .env`. */
function isCondition(left: Pipeline, rest: Pipeline[], inLoop: boolean): boolean {
  const asks = endsIn(left, isQuestion);
  return rest.some((right) =>
    endsIn(right, (command) => {
      if (givesUp(command) || ["break", "continue"].includes(nameOf(command))) return true;
      if (alwaysSucceeds(command) && (isJump(command) || isAssignment(command))) return asks || inLoop;
      return asks && (isHousekeeping(command) || changesSettings(command));
    }),
  );
}

class Planner {
  readonly watches: Watch[] = [];
  readonly needs: Need[] = [];
  private readonly pipelines: Pipeline[];
  private readonly functions: Command[] = [];
  private readonly calls: { name: string; context: Context }[] = [];

  constructor(
    private readonly text: string,
    script: Script,
  ) {
    this.pipelines = pipelinesIn(script);
    this.visitScript(script, { watched: true, mayBeMissing: false, inLoop: false });
    // A function's failures count if they would at every call. Callers usually stand below what they call.
    for (let definition; (definition = this.functions.pop());) {
      const name = definition.words[0]?.text;
      const contexts = this.calls.filter((call) => call.name === name).map(({ context }) => context);
      const watched = contexts.length > 0 && contexts.every((context) => context.watched);
      const mayBeMissing = contexts.some((context) => context.mayBeMissing);
      // Only the inside: nothing may be put between a function's name and its body.
      const body = definition.bodies[0]?.[0]?.pipelines[0]?.commands[0];
      if (body) this.visitCommand(body, { watched, mayBeMissing, inLoop: false });
    }
  }

  private textOf({ start, end }: Span): string {
    return this.text.slice(start, end);
  }

  private visitScript(script: Script, context: Context): void {
    for (const [index, statement] of script.entries()) {
      const watched = context.watched && !statement.background && !this.readsExitCode(script[index + 1]);
      this.visitStatement(statement, { ...context, watched });
    }
  }

  private visitStatement({ pipelines }: Statement, context: Context): void {
    for (const [index, pipeline] of pipelines.entries()) {
      const rest = pipelines.slice(index + 1);
      const isHandled = rest.some(isFallback) || this.isExaminedLater(pipeline);
      const decidesNext = rest[0]?.after === "&&" && isCondition(pipeline, rest, context.inLoop);
      this.visitPipeline(pipeline, {
        ...context,
        watched: context.watched && !isHandled && !decidesNext,
        mayBeMissing: context.mayBeMissing || (isFallback(rest[0]) && !pipeline.negated),
      });
    }
  }

  private visitPipeline(pipeline: Pipeline, context: Context): void {
    const { commands, negated } = pipeline;
    if (!context.mayBeMissing) this.needs.push({ pipeline, commands });
    for (const [index, command] of commands.entries()) {
      const pipedInto = commands.slice(index + 1);
      const watched = context.watched && !negated && !pipedInto.some(judgesText);
      this.visitCommand(command, { ...context, watched });
      const span = { start: command.start, end: command.end, pipedInto, harmless: [] };
      if (!watched && !context.mayBeMissing && isWrapper(command)) this.watches.push({ ...span, only: NOT_FOUND });
      // A search that could not read its files has not shown that they hold no match.
      if (negated && context.watched && needsItsFiles(command)) this.watches.push({ ...span, only: SEARCH_ERROR });
      if (!watched || pipedInto.length === 0 || this.isTrivial(command)) continue;
      const isCounted = pipedInto.some((later) => nameOf(later) === "wc");
      const mayFindNothing =
        dropsLines(command) || countsMatches(command) || (isSearch(command) && (index > 0 || isCounted));
      const harmless = mayFindNothing ? [BROKEN_PIPE, NO_MATCH] : [BROKEN_PIPE];
      this.watches.push({ ...span, harmless });
    }
    const last = commands.at(-1);
    // The statements inside a loop, branch or group are watched themselves.
    const hasOwnCode = last?.kind === "simple" || last?.kind === "subshell";
    if (context.watched && last && (negated || (hasOwnCode && !this.isTrivial(last)))) {
      const harmless = !negated && (countsMatches(last) || (dropsLines(last) && commands.length > 1)) ? [NO_MATCH] : [];
      this.watches.push({ start: pipeline.start, end: pipeline.end, pipedInto: [], harmless });
    }
  }

  private visitCommand(command: Command, context: Context): void {
    if (command.kind === "function") return void this.functions.push(command);
    this.calls.push({ name: nameOf(command), context });
    for (const script of [...substitutionsIn(command), ...command.conditions])
      this.visitScript(script, { ...context, watched: false });
    for (const body of command.bodies)
      this.visitScript(body, { ...context, inLoop: context.inLoop || command.kind === "loop" });
  }

  private isTrivial(command: Command): boolean {
    const isKill = (other: Command): boolean => other.end <= command.start && /^p?kill/.test(nameOf(other));
    const reapsKilled = nameOf(command) === "wait" && this.pipelines.some(({ commands }) => commands.some(isKill));
    return reapsKilled || isHousekeeping(command) || isJump(command) || alwaysSucceeds(command);
  }

  /** Whether a statement acts on the exit code of the one before it. `echo "code $?"` only shows it. */
  private readsExitCode(statement?: Statement): boolean {
    const first = statement?.pipelines[0];
    const command = first?.commands[0];
    if (!first || !command) return false;
    const head = command.conditions[0]?.[0]?.pipelines[0] ?? (command.kind === "branch" ? command.words[0] : first);
    if (!head || command.kind === "function" || !/\$\{?\?|PIPESTATUS/.test(this.textOf(head))) return false;
    const variables = variablesOf(command);
    if (variables.length === 0) return !onlyPrints(first);
    return this.after(first).some((later) => !onlyPrints(later) && this.mentions(later, variables));
  }

  /** Whether its output goes to a file or variable that is judged further down, as `| grep -q` would. */
  private isExaminedLater(pipeline: Pipeline): boolean {
    const files = pipeline.commands.flatMap(outputFilesOf).filter((file) => file !== "/dev/null");
    const variables = pipeline.commands.flatMap(variablesOf);
    if (files.length === 0 && variables.length === 0) return false;
    const judgesFile = (command: Command): boolean =>
      judgesText(command) && command.words.some((word) => files.includes(unquoted(word)));
    return this.after(pipeline).some(
      (later) =>
        (!later.negated && later.commands.some(judgesFile)) ||
        (endsIn(later, isQuestion) && this.mentions(later, variables)),
    );
  }

  private after({ end }: Span): Pipeline[] {
    return this.pipelines.filter(({ start }) => start >= end);
  }

  private mentions({ commands }: Pipeline, variables: string[]): boolean {
    const text = commands.flatMap((command) => [...command.assignments, ...command.words]).map((word) => word.text);
    const isArithmetic = text.some((word) => word.includes("(("));
    const used = text.join(" ").match(isArithmetic ? /\w+/g : /(?<=\$\{?)\w+/g) ?? [];
    return used.some((name) => variables.includes(name));
  }
}

export function planWatches(text: string, script: Script): { watches: Watch[]; needs: Need[] } {
  const { watches, needs } = new Planner(text, script);
  return { watches, needs };
}
