/** The structure of a shell script, with the offset of everything. */
export type Script = Statement[];

export interface Span {
  start: number;
  end: number;
}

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
  kind: "simple" | "subshell" | "group" | "branch" | "loop" | "function";
  assignments: Word[];
  /** A program and its arguments, a function's name, or what a `for` or `case` goes through. */
  words: Word[];
  redirects: Redirect[];
  /** What stands after `if`, `elif`, `while` or `until`. */
  conditions: Script[];
  bodies: Script[];
}

export interface Word extends Span {
  /** As it was typed. */
  text: string;
  /** The scripts in its `$(...)`, backticks and `<(...)`. */
  substitutions: Script[];
}

export interface Redirect {
  start: number;
  operator: string;
  target: Word;
}

export const unquoted = (word: Word): string => word.text.replace(/["'\\]/g, "");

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
