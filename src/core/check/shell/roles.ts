// What a command is for, as far as its name and options tell.
import { substitutionsIn, unquoted, type Command, type Pipeline } from "./syntax";

const names = (list: string): Set<string> => new Set(list.split(" "));

const SEARCHES = names("grep egrep fgrep rg");
const TESTS = names("test [ [[ ((");
const LOOK_UPS = names("command type which hash");
const HOUSEKEEPING = names("kill pkill killall disown rm rmdir mkdir unset unalias read let shift");
const SETTINGS = names("export source . set");
const JUMPS = names("exit return break continue exec");

/** The program's name without its folder, or "" for any other kind of command. */
export function nameOf({ kind, words }: Command): string {
  return kind === "simple" && words[0] ? unquoted(words[0]).replace(/^.*\//, "") : "";
}

export const argumentsOf = (command: Command): string[] => command.words.slice(1).map(unquoted);

function hasOption(command: Command, letter: string, ...longNames: string[]): boolean {
  return argumentsOf(command).some(
    (word) => longNames.includes(word) || (/^-\w+$/.test(word) && word.includes(letter)),
  );
}

/** The files that a command's output or errors go to. */
export const outputFilesOf = ({ redirects }: Command): string[] =>
  redirects.filter(({ operator }) => /^[&\d]?>[>|]?$/.test(operator)).map(({ target }) => unquoted(target));

export const isSearch = (command: Command): boolean => SEARCHES.has(nameOf(command));

/** It starts another program, which the shell does not look up. */
export const isWrapper = (command: Command): boolean => ["xargs", "timeout", "env", "nice"].includes(nameOf(command));

export const countsMatches = (command: Command): boolean => isSearch(command) && hasOption(command, "c", "--count");

/** With `grep -s`, a file that is not there is expected. */
export const needsItsFiles = (command: Command): boolean =>
  isSearch(command) &&
  !(nameOf(command) !== "rg" && hasOption(command, "s")) &&
  !argumentsOf(command).includes("--no-messages");

export const dropsLines = (command: Command): boolean => isSearch(command) && hasOption(command, "v", "--invert-match");

/** Whether its only use is to say yes or no about a text, as `grep -q` does. A plain `grep` also trims output. */
export function judgesText(command: Command): boolean {
  const name = nameOf(command);
  if (name === "jq") return hasOption(command, "e", "--exit-status");
  if (!isSearch(command)) return name === "diff" || name === "cmp";
  const isSilenced = command.redirects.some(
    ({ operator, target }) => /^[&1]?>$/.test(operator) && target.text === "/dev/null",
  );
  return isSilenced || hasOption(command, "q", "--quiet", "--silent");
}

export const isQuestion = (command: Command): boolean =>
  TESTS.has(nameOf(command)) || LOOK_UPS.has(nameOf(command)) || isSearch(command) || judgesText(command);

export const isAssignment = (command: Command): boolean =>
  command.kind === "simple" && command.words.length === 0 && command.assignments.length > 0;

export const isJump = (command: Command): boolean => JUMPS.has(nameOf(command));

export const isPrint = (command: Command): boolean => ["echo", "printf"].includes(nameOf(command));

export const changesSettings = (command: Command): boolean => SETTINGS.has(nameOf(command));

/** Setting up and clearing away. These fail when there is nothing to do, which says nothing about the work. */
export function isHousekeeping(command: Command): boolean {
  const name = nameOf(command);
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
  const name = nameOf(command);
  return name === "false" || ((name === "exit" || name === "return") && argumentsOf(command)[0] !== "0");
}

const HARMLESS = names("true : echo printf sleep pwd date set export break continue exit return");

export function alwaysSucceeds(command: Command): boolean {
  if (isAssignment(command)) return substitutionsIn(command).length === 0;
  // Without a process id, `wait` forgets how the jobs ended.
  if (nameOf(command) === "wait") return command.words.length === 1;
  return HARMLESS.has(nameOf(command)) && !givesUp(command);
}
