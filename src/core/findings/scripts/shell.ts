/** One command of a shell script, without its quotes and redirections. */
export interface ShellCommand {
  words: string[];
  line: number;
  /** Its failure can fail the script. */
  counts: boolean;
}

interface ParsedCommand extends ShellCommand {
  /** What ends it, such as `&&`, `|` or a line break. */
  operator: string;
  /** How many blocks are around it. */
  depth: number;
  /** It stands between `if` and `then`, or `while` and `do`. */
  isCondition: boolean;
  /** It stands under `if false`. */
  isDead: boolean;
}

const WORD = /(?:'[^']*'?|"(?:\$\([^()]*\)|[^"\\]|\\[^])*"?|\$\([^()]*\)|\\[^]|[^\s;&|()<>'"\\])+/;
const TOKEN = new RegExp(String.raw`\\\n|#.*|\d?[<>]&[\d-]|(?:\d|&)?[<>]+|&&|\|[|&]|[;&|()\n]|${WORD.source}`, "g");

/** Commands that prepare or report, and judge nothing. */
export const PLUMBING =
  /^(?:true|:|echo|printf|cd|export|set|exit|return|mkdir|rm|cp|mv|cat|touch|chmod|sleep|trap|local|shift|tee|tail|head|sort|pwd|ls|\w+=[^]*|)$/;

function parse(text: string): ParsedCommand[] {
  const commands: ParsedCommand[] = [];
  const blocks: { isDead: boolean }[] = [];
  let words: string[] = [];
  let line = 1;
  let isCondition = false;
  let isRedirected = false;
  const isInDeadBlock = (): boolean => blocks.at(-1)?.isDead ?? false;
  for (const [written] of `${text}\n`.matchAll(TOKEN)) {
    const token = written === "|&" ? "|" : written;
    if (/^(?:&&|\|\||[;&|()\n])$/.test(token)) {
      const isDead = isInDeadBlock();
      const previous = commands.at(-1);
      if (words.length > 0)
        commands.push({ words, line, counts: true, operator: token, depth: blocks.length, isCondition, isDead });
      else if (previous?.operator === ")") previous.operator = token;
      words = [];
    } else if (/^(?:\d|&)?[<>]/.test(token)) isRedirected = !/&[\d-]$/.test(token);
    else if (isRedirected) isRedirected = false;
    else if (words.length === 0 && /^(?:if|while|until|elif)$/.test(token)) {
      if (token !== "elif") blocks.push({ isDead: isInDeadBlock() });
      isCondition = true;
    } else if (words.length === 0 && /^(?:then|do|else)$/.test(token)) {
      const isNever = token === "then" && commands.at(-1)?.words.join() === "false";
      blocks.splice(-1, 1, { isDead: isNever || (blocks.at(-2)?.isDead ?? false) });
      isCondition = false;
    } else if (words.length === 0 && /^(?:fi|done|esac|\})$/.test(token)) blocks.pop();
    else if (!token.startsWith("#") && token !== "\\\n") {
      if (words.length === 0 && /^(?:for|case|\{)$/.test(token)) blocks.push({ isDead: isInDeadBlock() });
      if (token !== "{") words.push(token.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
    }
    line += token.split("\n").length - 1;
  }
  return commands;
}

const signalsFailure = ({ words: [name = "", code = ""] }: ParsedCommand): boolean =>
  name === "false" || /^\w+=/.test(name) || (/^(?:exit|return)$/.test(name) && code !== "0");

/** How far ahead a `|| { …; exit 1; }` or an `if` may deal with a failure. */
const HANDLER_LENGTH = 12;

function failureCounts(commands: ParsedCommand[], index: number, options: ShellOptions): boolean {
  const ahead = commands.slice(index, index + HANDLER_LENGTH);
  const [own, next] = ahead;
  if (!own) return false;
  if (own.isCondition) return ahead.slice(1).some(signalsFailure);
  if (own.operator === "&") return ahead.some(({ words }) => words[0] === "wait");
  if (own.operator === "|" && !options.pipefail && next?.words[0] !== "grep") return false;
  const end = ahead.findIndex(({ operator }) => operator !== "&&" && operator !== "|");
  const after = ahead[end + 1];
  if (end < 0 || !after) return true;
  if (ahead[end]?.operator === "||") {
    const handler = after.depth > own.depth ? ahead.slice(end + 1).filter(({ depth }) => depth > own.depth) : [after];
    return handler.some((command) => signalsFailure(command) || !PLUMBING.test(command.words[0] ?? ""));
  }
  // What follows a block is often another branch or a caller, so doubt goes to the script.
  return options.errexit || own.depth > 0 || /\$\?|^exit$/.test(after.words.join(" "));
}

/** The options under which a script starts. */
export interface ShellOptions {
  errexit: boolean;
  pipefail: boolean;
}

/** The commands that a script can reach. */
export function commandsIn(text: string, given: Partial<ShellOptions> = {}): ShellCommand[] {
  const commands = parse(text).filter(({ isDead }) => !isDead);
  const isExit = ({ words, depth }: ParsedCommand, index: number): boolean =>
    words[0] === "exit" && depth === 0 && !/^(?:&&|\|\||\))$/.test(commands[index - 1]?.operator ?? "");
  const exit = commands.findIndex(isExit);
  if (exit >= 0) commands.length = exit + 1;
  const options = {
    errexit: Boolean(given.errexit) || /^#!.* -[a-z]{0,4}e/.test(text),
    pipefail: Boolean(given.pipefail),
  };
  commands.forEach((command, index) => {
    const [name, ...flags] = command.words;
    for (const flag of name === "set" ? flags : []) {
      if (/^(?:[-+][a-z]*e|errexit)/.test(flag)) options.errexit = !flag.startsWith("+") && flags[0] !== "+o";
      if (flag === "pipefail") options.pipefail = flags[0] !== "+o";
    }
    command.counts = failureCounts(commands, index, options);
  });
  return commands;
}
