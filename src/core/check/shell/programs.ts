// Which program a command starts, and what it is for, as far as its name and options tell.
import { substitutionsIn, type Command, type Pipeline } from "./parse";

const names = (list: string): Set<string> => new Set(list.split(" "));

/** These start the program that follows them, and hand on its exit code. */
const WRAPPERS = names("env cross-env exec command time timeout nice nohup sudo xargs npx bunx c8 nyc");
const TWO_WORD_WRAPPER = /^(?:(?:uv|poetry|pipenv|pdm|hatch) run|(?:bundle|npm|pnpm|yarn) exec|python[\d.]* -m)$/;
/** What follows these may be a program, and may as well be a script or a subcommand of their own. */
const LAUNCHERS = names("node npm pnpm yarn dlx");
const SETTING_OR_OPTION = /^(?:\w+=|-|[\d.]+[smh]?$)/;

function wordsAfter(words: string[], isWrapper: (word: string) => boolean): string[] {
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? "";
    const pair = `${word} ${words[at + 1] ?? ""}`;
    if (word === "-u" || TWO_WORD_WRAPPER.test(pair)) at++;
    else if (pair === "command -v" || !(isWrapper(word) || SETTING_OR_OPTION.test(word))) return words.slice(at);
  }
  return [];
}

/** The real program and its arguments: the `jest -i` of `CI=1 timeout 5s npx jest -i`. */
export const withoutWrappers = (words: string[]): string[] => wordsAfter(words, (word) => WRAPPERS.has(word));

/** Also looks past Node and its package managers, for the `jest` of `yarn jest`. */
export const withoutLaunchers = (words: string[]): string[] =>
  wordsAfter(words, (word) => WRAPPERS.has(word) || LAUNCHERS.has(word));

export const isShell = (program: string): boolean => /(?:^|\/)(?:ba|da|z)?sh$/.test(program);

const SEARCHES = names("grep egrep fgrep rg");
const TESTS = names("test [ [[ ((");
const LOOK_UPS = names("command type which hash");
const HOUSEKEEPING = names("kill pkill killall disown rm rmdir mkdir unset unalias read let shift");
const SETTINGS = names("export source . set");
const JUMPS = names("exit return break continue exec");

export const argvOf = ({ words }: Command): string[] => words.map(({ value }) => value);

const argumentsOf = (command: Command): string[] => argvOf(command).slice(1);

function hasOption(command: Command, letter: string, ...longNames: string[]): boolean {
  return argumentsOf(command).some(
    (word) => longNames.includes(word) || (/^-\w+$/.test(word) && word.includes(letter)),
  );
}

/** The files that a command's output or errors go to. */
export const outputFilesOf = ({ redirects }: Command): string[] =>
  redirects.filter(({ operator }) => /^[&\d]?>[>|]?$/.test(operator)).map(({ target }) => target.value);

export const isSearch = (command: Command): boolean => SEARCHES.has(command.name);

/** It looks its program up itself, so only its exit code tells that there is none. */
export const looksUpProgram = ({ name }: Command): boolean => ["xargs", "timeout", "env", "nice"].includes(name);

export const countsMatches = (command: Command): boolean => isSearch(command) && hasOption(command, "c", "--count");

/** With `grep -s`, a file that is not there is expected. */
export const needsItsFiles = (command: Command): boolean =>
  isSearch(command) &&
  !(command.name !== "rg" && hasOption(command, "s")) &&
  !argumentsOf(command).includes("--no-messages");

export const dropsLines = (command: Command): boolean => isSearch(command) && hasOption(command, "v", "--invert-match");

/** Whether its only use is to say yes or no about a text, as `grep -q` does. A plain `grep` also trims output. */
export function judgesText(command: Command): boolean {
  const { name } = command;
  if (name === "jq") return hasOption(command, "e", "--exit-status");
  if (!isSearch(command)) return name === "diff" || name === "cmp";
  const isSilenced = command.redirects.some(
    ({ operator, target }) => /^[&1]?>$/.test(operator) && target.text === "/dev/null",
  );
  return isSilenced || hasOption(command, "q", "--quiet", "--silent");
}

export const isQuestion = (command: Command): boolean =>
  TESTS.has(command.name) || LOOK_UPS.has(command.name) || isSearch(command) || judgesText(command);

export const isAssignment = (command: Command): boolean =>
  command.kind === "simple" && command.words.length === 0 && command.assignments.length > 0;

export const isJump = (command: Command): boolean => JUMPS.has(command.name);

export const isPrint = (command: Command): boolean => ["echo", "printf"].includes(command.name);

export const changesSettings = (command: Command): boolean => SETTINGS.has(command.name);

/** Setting up and clearing away. These fail when there is nothing to do, which says nothing about the work. */
export function isHousekeeping(command: Command): boolean {
  const { name } = command;
  const words = argumentsOf(command);
  if (name === "kill" && words[0] === "-0") return false;
  if (name === "((") return /\+\+|--|[^=!<>]=(?!=)/.test(words[0] ?? "");
  if (/^(?:docker|podman)/.test(name)) {
    const verb = words.find((word) => !/^(?:compose|container)$/.test(word));
    return ["rm", "stop", "kill", "down"].includes(verb ?? "");
  }
  return HOUSEKEEPING.has(name);
}

/** The command that a pipeline ends with, looking into brackets: the `exit 1` of `{ echo no; exit 1; }`. */
export function finalCommand(pipeline: Pipeline): Command | undefined {
  const last = pipeline.commands.at(-1);
  const inner = last?.kind === "group" || last?.kind === "subshell" ? last.bodies[0]?.at(-1) : undefined;
  const innerLast = inner?.pipelines.at(-1);
  return innerLast ? finalCommand(innerLast) : last;
}

/** `false`, and an `exit` or `return` that may carry a failure. */
export function givesUp(command: Command): boolean {
  const { name } = command;
  return name === "false" || ((name === "exit" || name === "return") && argumentsOf(command)[0] !== "0");
}

const HARMLESS = names("true : echo printf sleep pwd date set export break continue exit return");

export function alwaysSucceeds(command: Command): boolean {
  if (isAssignment(command)) return substitutionsIn(command).length === 0;
  // Without a process id, `wait` forgets how the jobs ended.
  if (command.name === "wait") return command.words.length === 1;
  return HARMLESS.has(command.name) && !givesUp(command);
}
