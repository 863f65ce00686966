// What a check's text runs, for those who need no more of its structure.
import { commandsIn, parseLoosely, parseShell, pipelinesIn, type Command, type Script } from "./parse";
import { planCheck } from "./plan";
import { argvOf, isSearch, isShell } from "./programs";

const isPlain = ({ kind, assignments, words, redirects }: Command): boolean =>
  kind === "simple" &&
  redirects.length === 0 &&
  [...assignments, ...words].every(({ substitutions }) => substitutions.length === 0);

/** The commands of `a && b && c`, if there is nothing else: no pipe, redirection, substitution or block. */
export function plainChainOf(text: string): Command[] | undefined {
  const [statement, second] = parseShell(text) ?? [];
  if (!statement || second || statement.background) return undefined;
  const { pipelines } = statement;
  const chain = pipelines.flatMap(({ commands }) => commands);
  const isChain =
    chain.length === pipelines.length && pipelines.every(({ after, negated }) => after !== "||" && !negated);
  return isChain && chain.every(isPlain) ? chain : undefined;
}

/** The words of a text that is one program with its arguments. */
export function soleCommandOf(text: string): string[] | undefined {
  const [only, second] = plainChainOf(text) ?? [];
  return only && !second ? argvOf(only) : undefined;
}

/** The text, and each script that it hands to `sh -c`. */
function withInnerScripts(text: string): string[] {
  const inner = commandsIn(parseLoosely(text)).flatMap((command) => {
    const words = argvOf(command);
    const shell = words.findIndex(isShell);
    const flag = shell < 0 ? -1 : words.findIndex((word, index) => index > shell && /^-\w*c$/.test(word));
    return flag < 0 ? [] : (words[flag + 1] ?? []);
  });
  return [text, ...inner];
}

const scriptsOf = (text: string): Script => withInnerScripts(text).flatMap(parseLoosely);

/** The words of all its commands. */
export const commandWordsIn = (text: string): string[] => commandsIn(scriptsOf(text)).flatMap(argvOf);

/** Whether it calls a program, and has no fallback for the case that there is none. */
export const needsProgram = (text: string, program: string): boolean =>
  withInnerScripts(text).some((each) => {
    const script = parseShell(each);
    const pipelines = script ? planCheck(each, script).needs : pipelinesIn(parseLoosely(each));
    return pipelines.some(({ commands }) =>
      commands.some(({ words: [first] }) => first?.value === program || first?.text === program),
    );
  });

/** `! x` and `x | grep` may want `x` to fail. */
export const mayExpectFailure = (text: string): boolean =>
  pipelinesIn(scriptsOf(text)).some(
    ({ negated, commands }) =>
      negated || commands.slice(1).some((later) => isSearch(later) || later.name === "findstr"),
  );

/** Whether its last pipe ends in `head`, which can stop a program before it fails. */
export function endsInHead(text: string): boolean {
  const piped = pipelinesIn(parseShell(text) ?? []).findLast(({ commands }) => commands.length > 1);
  return piped?.commands.at(-1)?.name === "head";
}

// A quoted argument may be a script for `ssh`, `docker` or the like, so these three look inside quotes too.

export const mayBePiped = (text: string): boolean => /(?<!\|)\|(?!\|)/.test(text);

export const mayDivertOutput = (text: string): boolean => mayBePiped(text) || /(?<!2)>(?!&)/.test(text);

export const mayDropExitCode = (text: string): boolean => /[|;\n]/.test(text);
