// Whose failure counts in a check. test/cli/shell.test.mjs gives the rules by example.
import type { Span } from "../../common/spans";
import {
  commandsIn,
  parseShell,
  pipelinesIn,
  substitutionsIn,
  type Command,
  type Pipeline,
  type Script,
  type Statement,
} from "./parse";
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
  judgesText,
  looksUpProgram,
  needsItsFiles,
  outputFilesOf,
} from "./programs";

/** A part of a check whose failure the shell would drop, and which fails the check all the same. */
export interface WatchedPart extends Span {
  /** The commands that it is piped into. Empty when a whole pipeline is watched. */
  pipedInto: Command[];
  /** Exit codes that are no failure here. */
  harmless: number[];
  /** Where the check handles failures itself, the one exit code that still fails it, such as "command not found". */
  only?: number;
}

/**
 * What becomes of a command's failure. It `fails` the check, or the check has `handled` it as an answer, as in `! x`,
 * `x || y` and `x | grep -q`, or it is `ignored`, as in `x || true`.
 */
export type FailureEffect = "fails" | "handled" | "ignored";

export interface CheckPlan {
  watches: WatchedPart[];
  /** The pipelines whose programs have to exist when the shell reaches them. */
  needs: Pipeline[];
  effects: Map<Command, FailureEffect>;
}

interface Context {
  /** False where the check itself deals with a failure. */
  watched: boolean;
  /** True where nothing at all comes of a failure. */
  ignored: boolean;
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

const laterThan = ({ end }: Span, pipelines: Pipeline[]): Pipeline[] => pipelines.filter(({ start }) => start >= end);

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
      if (givesUp(command) || ["break", "continue"].includes(command.name)) return true;
      if (alwaysSucceeds(command) && (isJump(command) || isAssignment(command))) return asks || inLoop;
      return asks && (isHousekeeping(command) || changesSettings(command));
    }),
  );
}

/** `|| true` and `|| echo failed`, but not `|| failed=1`. */
const swallowsFailure = (pipeline: Pipeline): boolean =>
  pipeline.after === "||" && !pipelineCanFail(pipeline) && !endsIn(pipeline, isAssignment);

class Planner implements CheckPlan {
  readonly watches: WatchedPart[] = [];
  readonly needs: Pipeline[] = [];
  readonly effects = new Map<Command, FailureEffect>();
  private readonly pipelines: Pipeline[];
  private readonly commands: Command[];
  /** The pipelines that may judge an earlier one's output. */
  private readonly questions: Pipeline[];
  private readonly functions: Command[] = [];
  private readonly calls: { name: string; context: Context }[] = [];

  constructor(
    private readonly text: string,
    script: Script,
  ) {
    this.pipelines = pipelinesIn(script);
    this.commands = commandsIn(script);
    this.questions = this.pipelines.filter((each) => each.commands.some(judgesText) || endsIn(each, isQuestion));
    this.visitScript(script, { watched: true, ignored: false, mayBeMissing: false, inLoop: false });
    // A function's failures count if they would at every call. Callers usually stand below what they call.
    for (let definition; (definition = this.functions.pop());) {
      const name = definition.words[0]?.text;
      const contexts = this.calls.filter((call) => call.name === name).map(({ context }) => context);
      const watched = contexts.length > 0 && contexts.every((context) => context.watched);
      const mayBeMissing = contexts.some((context) => context.mayBeMissing);
      // Only the inside: nothing may be put between a function's name and its body.
      const body = definition.bodies[0]?.[0]?.pipelines[0]?.commands[0];
      if (body) this.visitCommand(body, { watched, ignored: false, mayBeMissing, inLoop: false });
    }
  }

  private textOf({ start, end }: Span): string {
    return this.text.slice(start, end);
  }

  private visitScript(script: Script, context: Context): void {
    for (const [index, statement] of script.entries()) {
      const watched = context.watched && !statement.background && !this.readsExitCode(script[index + 1]);
      const ignored = context.ignored || (statement.background && !this.commands.some(({ name }) => name === "wait"));
      this.visitStatement(statement, { ...context, watched, ignored });
    }
  }

  private visitStatement({ pipelines }: Statement, context: Context): void {
    for (const [index, pipeline] of pipelines.entries()) {
      const rest = pipelines.slice(index + 1);
      const decidesNext = rest[0]?.after === "&&" && isCondition(pipeline, rest, context.inLoop);
      const isAnswer = decidesNext || this.isExaminedLater(pipeline);
      this.visitPipeline(pipeline, {
        ...context,
        watched: context.watched && !isAnswer && !rest.some(isFallback),
        ignored: context.ignored || (!isAnswer && rest.some(swallowsFailure)),
        mayBeMissing: context.mayBeMissing || (isFallback(rest[0]) && !pipeline.negated),
      });
    }
  }

  private visitPipeline(pipeline: Pipeline, context: Context): void {
    const { commands, negated } = pipeline;
    if (!context.mayBeMissing) this.needs.push(pipeline);
    for (const [index, command] of commands.entries()) {
      const pipedInto = commands.slice(index + 1);
      const watched = context.watched && !negated && !pipedInto.some(judgesText);
      this.visitCommand(command, { ...context, watched });
      const otherwise = context.ignored ? "ignored" : "handled";
      this.effects.set(command, watched && !this.isTrivial(command) ? "fails" : otherwise);
      const span = { start: command.start, end: command.end, pipedInto, harmless: [] };
      if (!watched && !context.mayBeMissing && looksUpProgram(command)) this.watches.push({ ...span, only: NOT_FOUND });
      // A search that could not read its files has not shown that they hold no match.
      if (negated && context.watched && needsItsFiles(command)) this.watches.push({ ...span, only: SEARCH_ERROR });
      if (!watched || pipedInto.length === 0 || this.isTrivial(command)) continue;
      const isCounted = pipedInto.some((later) => later.name === "wc");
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
    this.calls.push({ name: command.name, context });
    for (const script of [...substitutionsIn(command), ...command.conditions])
      this.visitScript(script, { ...context, watched: false });
    for (const body of command.bodies)
      this.visitScript(body, { ...context, inLoop: context.inLoop || command.kind === "loop" });
  }

  private isTrivial(command: Command): boolean {
    const isKill = (other: Command): boolean => other.end <= command.start && /^p?kill/.test(other.name);
    const reapsKilled = command.name === "wait" && this.commands.some(isKill);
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
    return laterThan(first, this.pipelines).some((later) => !onlyPrints(later) && this.mentions(later, variables));
  }

  /** Whether its output goes to a file or variable that is judged further down, as `| grep -q` would. */
  private isExaminedLater(pipeline: Pipeline): boolean {
    const files = pipeline.commands.flatMap(outputFilesOf).filter((file) => file !== "/dev/null");
    const variables = pipeline.commands.flatMap(variablesOf);
    if (files.length === 0 && variables.length === 0) return false;
    const judgesFile = (command: Command): boolean =>
      judgesText(command) && command.words.some((word) => files.includes(word.value));
    return laterThan(pipeline, this.questions).some(
      (later) =>
        (!later.negated && later.commands.some(judgesFile)) ||
        (endsIn(later, isQuestion) && this.mentions(later, variables)),
    );
  }

  private mentions({ commands }: Pipeline, variables: string[]): boolean {
    const text = commands.flatMap((command) => [...command.assignments, ...command.words]).map((word) => word.text);
    const isArithmetic = text.some((word) => word.includes("(("));
    const used = text.join(" ").match(isArithmetic ? /\w+/g : /(?<=\$\{?)\w+/g) ?? [];
    return used.some((name) => variables.includes(name));
  }
}

export const planCheck = (text: string, script: Script): CheckPlan => new Planner(text, script);

function commandCanFail(command: Command): boolean {
  if (command.kind === "function") return false;
  return command.kind === "simple" ? !alwaysSucceeds(command) : command.bodies.some(scriptCanFail);
}

const pipelineCanFail = ({ negated, commands }: Pipeline): boolean => negated || commands.some(commandCanFail);

function statementCanFail({ pipelines, background }: Statement): boolean {
  let canFail = false;
  for (const pipeline of pipelines) {
    const own = pipelineCanFail(pipeline);
    canFail = pipeline.after === "||" ? canFail && own : canFail || own;
  }
  return canFail && !background;
}

function isExit({ pipelines, background }: Statement): boolean {
  const [command, piped] = pipelines[0]?.commands ?? [];
  return command !== undefined && !piped && !background && command.name === "exit";
}

/** A failure counts in any statement, so `x; exit 0` can fail, and only `exit 0; x` cannot. */
function scriptCanFail(script: Script): boolean {
  const exit = script.findIndex(isExit);
  return (exit < 0 ? script : script.slice(0, exit + 1)).some(statementCanFail);
}

/** These can end the shell with a failure from anywhere, even left of `|| true`. */
function mayAbort(command: Command): boolean {
  const { name } = command;
  if (name === "exit") return givesUp(command);
  const needsVariable = [...command.assignments, ...command.words].some(({ text }) => /\$\{\w+:?\?/.test(text));
  return needsVariable || ["exec", "eval", "trap"].includes(name);
}

/** True if a command passes whatever the programs in it do. In doubt it is false. */
export function cannotFail(command: string): boolean {
  const script = parseShell(command);
  return script !== undefined && !scriptCanFail(script) && !commandsIn(script).some(mayAbort);
}
