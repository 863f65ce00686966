// The commands of a script in the order of its text, and whether a failure of each can show.
import { parseLoosely, parseShell, type Command, type Script } from "../../check/shell/parse";
import { planCheck } from "../../check/shell/plan";

/** One command of a shell script, without its quotes and redirections. */
export interface ListedCommand {
  words: string[];
  /** Its failure can fail the script. */
  counts: boolean;
}

interface Surrounding {
  /** What ends it, such as `&&`, `|` or `;`. */
  operator: string;
  /** How many blocks are around it. */
  depth: number;
  /** It stands between `if` and `then`, or `while` and `do`. */
  isCondition: boolean;
}

interface Entry extends Surrounding {
  words: string[];
  command: Command;
}

/** Commands that prepare or report, and judge nothing. */
export const PLUMBING =
  /^(?:true|:|echo|printf|cd|export|set|exit|return|mkdir|rm|cp|mv|cat|touch|chmod|sleep|trap|local|shift|tee|tail|head|sort|pwd|ls|\w+=[^]*|)$/;

/** The ids of findings are made of these words, so a change to their spelling would reopen accepted ones. */
function spelling({ kind, variable, assignments, words }: Command): string[] {
  const own = [...assignments, ...words].map(({ text }) => text.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
  if (variable !== undefined) return ["for", variable, "in", ...own];
  if (kind === "branch" && own.length > 0) return ["case", ...own, "in"];
  return kind === "simple" ? own : [];
}

class Listing {
  readonly entries: Entry[] = [];
  private inHereDocument = false;

  /** The script's last command ends as `around` says. */
  script(script: Script, around: Surrounding): void {
    for (const statement of script) {
      const ending = statement === script.at(-1) ? around.operator : ";";
      for (const [index, { commands, negated }] of statement.pipelines.entries()) {
        const next = statement.pipelines[index + 1]?.after ?? (statement.background ? "&" : ending);
        for (const command of commands) {
          const operator = command === commands.at(-1) ? next : "|";
          this.command(command, negated && command === commands[0], { ...around, operator });
        }
      }
    }
  }

  private command(command: Command, negated: boolean, around: Surrounding): void {
    const words = spelling(command);
    const hasBlock = command.kind !== "simple" && command.kind !== "subshell";
    const inside = hasBlock ? { ...around, operator: ";", depth: around.depth + 1 } : around;
    if (words.length > 0) this.entries.push({ ...inside, command, words: negated ? ["!", ...words] : words });
    for (const [index, body] of command.bodies.entries()) {
      const condition = command.conditions[index] ?? [];
      this.script(condition, { ...inside, isCondition: true });
      const isNever =
        command.kind === "branch" && condition.length > 0 && this.entries.at(-1)?.words.join() === "false";
      if (!isNever) this.script(body, inside);
    }
    // What is fed to `bash` or `ssh` is a script too.
    for (const { hereDocument } of command.redirects) {
      if (!hereDocument || this.inHereDocument || PLUMBING.test(command.name)) continue;
      this.inHereDocument = true;
      this.script(parseLoosely(hereDocument), { ...around, operator: ";" });
      this.inHereDocument = false;
    }
  }
}

/** The commands that a script can reach. */
function entriesOf(script: Script): Entry[] {
  const listing = new Listing();
  listing.script(script, { operator: ";", depth: 0, isCondition: false });
  const { entries } = listing;
  const isExit = ({ words, depth }: Entry, index: number): boolean =>
    words[0] === "exit" && depth === 0 && !/^(?:&&|\|\|)$/.test(entries[index - 1]?.operator ?? "");
  const exit = entries.findIndex(isExit);
  return exit < 0 ? entries : entries.slice(0, exit + 1);
}

const signalsFailure = ({ words: [name = "", code = ""] }: Entry): boolean =>
  name === "false" || /^\w+=/.test(name) || (/^(?:exit|return)$/.test(name) && code !== "0");

/** How far ahead a `|| { …; exit 1; }` or an `if` may deal with a failure. */
const HANDLER_LENGTH = 12;

function failureCounts(commands: Entry[], index: number, options: ShellOptions): boolean {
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

/** A script that a check starts runs by the shell's own rules. */
export function commandsOfScript(text: string, given: Partial<ShellOptions> = {}): ListedCommand[] {
  const entries = entriesOf(parseLoosely(text));
  const options = {
    errexit: Boolean(given.errexit) || /^#!.* -[a-z]{0,4}e/.test(text),
    pipefail: Boolean(given.pipefail),
  };
  return entries.map(({ words }, index) => {
    const [name, ...flags] = words;
    for (const flag of name === "set" ? flags : []) {
      if (/^(?:[-+][a-z]*e|errexit)/.test(flag)) options.errexit = !flag.startsWith("+") && flags[0] !== "+o";
      if (flag === "pipefail") options.pipefail = flags[0] !== "+o";
    }
    return { words, counts: failureCounts(entries, index, options) };
  });
}

/** In a check's own text, the plan by which it is run decides. */
export function commandsOfCheck(text: string): ListedCommand[] {
  const script = parseShell(text);
  const effects = script && planCheck(text, script).effects;
  return entriesOf(script ?? parseLoosely(text)).map(({ words, command }) => ({
    words,
    counts: effects?.get(command) !== "ignored",
  }));
}
