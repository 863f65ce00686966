// Text that someone expects to be run, and that is not.
import { endsInHead } from "../check/shell/command-line";
import { cannotFail } from "../check/shell/plan";
import { clip } from "../common/text";
import { codeSpan, codeSpans } from "./commands";
import { reflow, type Item, type Problem, type Splice } from "./model";

const words = (list: string): Set<string> => new Set(list.trim().split(/\s+/));

// These lists decide how a task file is read, so they do not grow with the table of runners.

/** Programs that are a whole check by themselves. */
const TOOLS = words(`make pytest tox nox mypy pyright flake8 ruff jest vitest mocha tsc eslint rspec rubocop rake
  phpunit phpstan ctest bats`);

/** Programs that need an argument. */
const LAUNCHERS = words(`npm npx pnpm yarn bun bunx deno node python python3 uv poetry pipenv cargo mvn gradle dotnet
  bundle ruby php composer cmake bazel sh bash pwsh curl grep rg prettier playwright shellcheck golangci-lint gofmt`);

/** These are everyday words too, so they count only before a subcommand. */
const WITH_SUBCOMMAND = /^(?:go|swift|mix|flutter|dart|zig|just) (?:test|build|vet|run|check|lint|analyze)\b/;

/** A word that no command has, and so the place where a command in a sentence ends. */
const PROSE_WORDS = `must should shall needs has have is are was were will pass passes passed passing succeeds fails
  failed exits runs ran works sure the that it and or to in on with from before after then locally`;
const PROSE = words(PROSE_WORDS);

const REPORT = /\b(?:passed|failed|ran|verified|skipped|succeeded|was|were|done|ok)\b|^pass\b|[✅❌✓✔]/i;
const FORBIDS = /\b(?:never|avoid|don't|do not|not (?:yet |be )?(?:run|use))\b/i;
const ORDER = /^(?:always |then )?(?:run|execute|ensure|make sure|(?:verify|check|test) (?:with|by|that))\b/i;
const DEMAND = /^\W*(?:(?:must|should|shall|has to|needs to)\b|passes|succeeds|exits|is (?:green|clean))/i;

export function startsWithProgram(text: string): boolean {
  const [program = "", argument] = text.replace(/^(?:cd \S+ && |[A-Z_]+=\S* )+/, "").split(" ");
  if (TOOLS.has(program) || /^\.\/(?:\S+\.sh|gradlew|mvnw)$/.test(program)) return true;
  if (argument === undefined) return false;
  return LAUNCHERS.has(program) || program.startsWith("./") || WITH_SUBCOMMAND.test(`${program} ${argument}`);
}

/** The command that plain text starts with: the `npm test` of "npm test must pass." */
export function leadingCommand(text: string): string | undefined {
  const [clause = ""] = text.replace(/^\$ /, "").split(/(?<=\w)[.,:](?: |$)| \(| [-–—] |\n/);
  const all = clause.split(" ");
  const isQuoted = /["']/.test(clause);
  const end = isQuoted ? -1 : all.findIndex((word) => PROSE.has(word));
  const command = all.slice(0, end < 0 ? undefined : end).join(" ");
  const isIdiom = command === "make" && end > 0 && !DEMAND.test(all.slice(end).join(" "));
  return startsWithProgram(command) && !isIdiom ? command : undefined;
}

const withoutLabel = (text: string): string => text.replace(/^[\p{L}*_ -]{1,30}:[*_]* +/u, "");

interface Mention {
  command: string;
  before: string;
  after: string;
}

function mentionsIn(sentence: string): Mention[] {
  const mention = (command: string, typed = command): Mention => {
    const at = Math.max(0, sentence.indexOf(typed));
    return { command, before: sentence.slice(0, at), after: sentence.slice(at + typed.length) };
  };
  const spans = codeSpans(sentence).slice(0, 20);
  if (spans.length > 0) {
    const isCommand = ({ command, after }: Mention): boolean =>
      startsWithProgram(command) || (/^[a-z.][\w./-]* \S/.test(command) && /^ (?:must |should )?pass/.test(after));
    return spans.map((code) => mention(code, codeSpan(code))).filter(isCommand);
  }
  const command = leadingCommand(sentence) ?? leadingCommand(withoutLabel(sentence).replace(/^(?:run|execute) /i, ""));
  return command ? [mention(command)] : [];
}

/** The commands that a note under Verification asks for. A report of what was run, or a warning, asks for none. */
export function commandsAskedFor(text: string): string[] {
  const sentence = reflow(text.slice(0, 2000));
  const mentions = mentionsIn(sentence);
  const prose = mentions.reduce((rest, { command }) => rest.replace(command, ""), sentence);
  if (FORBIDS.test(prose)) return [];
  const isAsked = ({ before, after }: Mention): boolean => {
    const lead = withoutLabel(before).replace(/^\$ /, "");
    if (DEMAND.test(after) && (lead === "" || /^\W*(?:must|should|shall)/i.test(after))) return true;
    if (REPORT.test(prose)) return false;
    const standsAlone = lead === "" && /^(?:\.?$| *[(:–—-]| and `|, `)/.test(after);
    return standsAlone || (ORDER.test(lead) && (ORDER.test(before) || /^\.?$/.test(after)));
  };
  return mentions.some(isAsked) ? mentions.map(({ command }) => command) : [];
}

/** The one command that a check written as a sentence plainly means. */
function commandMeant(text: string): string | undefined {
  const [only, second] = mentionsIn(reflow(text.slice(0, 2000)));
  return second ? undefined : only?.command;
}

export const shownCommand = (command: string): string => codeSpan(clip(reflow(command), 200));

/** `why` ends the sentence, and says what to do. */
export function notRun(line: number, command: string, why: string, fix?: Problem["fix"]): Problem {
  const message = `${shownCommand(command)} will not be run${why}`;
  return { line, message, severity: "warning", code: "not_run", command, ...(fix && { fix }) };
}

/** `replace` writes a command in place of the sentence. */
export function sentenceAsCheck(line: number, text: string, replace?: (command: string) => Splice): Problem {
  const command = commandMeant(text);
  const fix = command && replace ? { title: `Leave only ${shownCommand(command)}`, ...replace(command) } : undefined;
  const quoted = `"${clip(reflow(text), 200)}"`;
  const message = `The check ${quoted} reads as a sentence, so it will not be run. Leave only the command, in backticks.`;
  return { line, message, severity: "warning", code: "not_run", ...(fix && { fix }) };
}

/** Warnings about commands that run, and that prove less than they seem to. */
export function commandProblems({ text: command, line }: Item): Problem[] {
  if (cannotFail(command)) {
    const message = `${shownCommand(command)} cannot fail, so it proves nothing. Use a command that fails while the work is not done.`;
    return [{ line, message, severity: "warning", code: "cannot_fail", command }];
  }
  if (!endsInHead(command) || command.includes("pipefail")) return [];
  const message = `In ${shownCommand(command)}, "| head" can stop the program before it fails. Remove it; the log keeps the output.`;
  return [{ line, message, severity: "warning" }];
}
