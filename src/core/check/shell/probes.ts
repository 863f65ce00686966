// Makes the shell itself say what failed and what was missing. Calls of a few functions are put around the commands of
// a check, and append to a file. No option, variable or descriptor is set, so the programs that it starts see nothing.
import type { Span } from "../../common/spans";
import { clip, singleQuoted } from "../../common/text";
import { reflow, type Splice } from "../../task/model";
import { applySplices } from "../../task/source";
import { commandsIn, parseShell, type Command, type Pipeline, type Script } from "./parse";
import { planCheck, type WatchedPart } from "./plan";
import { alwaysSucceeds, isSearch } from "./programs";

/** What the shell's own exit code left out. */
export interface HiddenFailure {
  code: number;
  /** A line for the log. */
  explanation: string;
  missingProgram?: string;
}

export interface ProbedScript {
  text: string;
  /** Reads what the probes wrote. */
  hiddenIn(report: string, output: string): HiddenFailure | undefined;
}

const NOT_FOUND = 127;
const UNREADABLE = "This check could not be read, so it is not known whether all of it passed. Move it into a script.";

/** Each takes the last exit code first, and returns it. */
function probeFunctions(reportFile: string): string {
  const append = `>>${singleQuoted(reportFile)}`;
  return [
    `__taskstate_ended() { [ "$1" = 0 ] || echo "ended $2 $1" ${append}; return "$1"; }; `,
    `__taskstate_needs() { [ -z "$2" ] || command -v -- "$2" >/dev/null || echo "missing $2" ${append}; return "$1"; }; `,
    `__taskstate_traps() { trap "{ __taskstate_ended \\"\\$?\\" $2 || :; } 2>/dev/null" EXIT; return "$1"; }; `,
  ].join("");
}

/** A call that leaves `$?` and `$_` as they were, and that neither `set -e` nor `set -x` notices. */
const call = (name: string, argument: string): string =>
  `{ __taskstate_${name} "$?" ${argument} "\${_-}" && : "$_"; } 2>/dev/null`;

/** The word that names a command's program, if the shell can look it up ahead without side effects. */
function programWord(command: Command): string | undefined {
  const setsPath = command.assignments.some(({ text }) => text.startsWith("PATH="));
  if (command.kind !== "simple" || setsPath || alwaysSucceeds(command)) return undefined;
  const word = command.words.find(({ text }) => text !== "exec" && text !== "command")?.text;
  if (word === "[[") return "'[['";
  if (word === undefined || !/^(?!-)(?:[\w./~+@"'-]|\$\w|\$\{\w+\})+$/.test(word)) return undefined;
  // An empty variable in front of the program must not shift the arguments.
  return `${word}""`;
}

interface Wrapping extends Span {
  before: string;
  after: string;
}

function needWrapping(text: string, { start, end, after, commands }: Pipeline): Wrapping[] {
  const programs = text.slice(start, end).includes("PIPESTATUS")
    ? []
    : commands.flatMap((one) => programWord(one) ?? []);
  const calls = programs.map((program) => `${call("needs", program)}; `).join("");
  if (!calls) return [];
  // Without braces where it can be, so that `$!` after `server &` stays the server's own id.
  if (!after) return [{ start, end, before: calls, after: "" }];
  return [{ start, end, before: `{ ${calls}`, after: "; }" }];
}

function watchWrapping({ start, end, pipedInto }: WatchedPart, id: number): Wrapping {
  if (pipedInto.length === 0) return { start, end, before: "{ ", after: `; ${call("ended", String(id))}; }` };
  // A stage of a pipe is a subshell anyway. Its trap also sees `exit` and `set -e`, and works without PIPESTATUS.
  return { start, end, before: ` ( ${call("traps", String(id))}; `, after: " )" };
}

/** `&> log` would send a command to the background in a plain `sh`, and bash 3.2 lacks `&>>`. */
function portableRedirects(script: Script): { splices: Splice[]; wrappings: Wrapping[] } {
  const redirects = commandsIn(script)
    .flatMap((command) => command.redirects)
    .filter(({ operator }) => operator.startsWith("&"));
  return {
    splices: redirects.map(({ start }) => ({ start, end: start + 1, text: " " })),
    wrappings: redirects.map(({ target }) => ({ start: target.start, end: target.end, before: "", after: " 2>&1" })),
  };
}

/** At one offset the outer wrapping opens first and closes last. Of two with one span, the earlier is the outer. */
function insertions(wrappings: Wrapping[]): Splice[] {
  const outerFirst = wrappings.toSorted((a, b) => a.start - b.start || b.end - a.end);
  return [
    ...outerFirst.toReversed().map(({ end, after }) => ({ start: end, end, text: after })),
    ...outerFirst.map(({ start, before }) => ({ start, end: start, text: before })),
  ];
}

/** Node and Python turn the signal of a closed pipe into an error of their own. */
const wasCutOff = ({ pipedInto }: WatchedPart, output: string): boolean =>
  pipedInto.some((command) => command.name === "head") && /\bEPIPE\b|Broken ?pipe/i.test(output);

function explain(command: string, watch: WatchedPart, code: number): string {
  const failed = `\`${clip(reflow(command.slice(watch.start, watch.end)), 120)}\` failed with exit code ${code}`;
  if (watch.pipedInto.length === 0) return `${failed}, though the check went on.`;
  const advice = watch.pipedInto.some(isSearch) ? " If it is meant to fail, test its output with `grep -q`." : "";
  return `${failed}, though the rest of its pipe passed.${advice}`;
}

function missing(program: string): HiddenFailure {
  // A script of the project that is not there is work to do, and no fault of the setup.
  const isOwn = /^[^/].*\//.test(program) && !/node_modules|venv/.test(program);
  return { code: NOT_FOUND, explanation: `\`${program}\` was not found.`, missingProgram: isOwn ? undefined : program };
}

export function withProbes(command: string, reportFile: string): ProbedScript {
  const script = parseShell(command);
  // Mostly a syntax error, which the shell reports. If it passes all the same, a failure may have been dropped.
  if (!script) return { text: command, hiddenIn: () => ({ code: 1, explanation: UNREADABLE }) };
  const plan = planCheck(command, script);
  // A watch on the whole check needs no probe, since the shell's own exit code tells that.
  const watches = plan.watches.filter(({ start, end }) => end - start < command.trim().length);
  const redirects = portableRedirects(script);
  const wrappings = [
    ...plan.needs.flatMap((need) => needWrapping(command, need)),
    ...watches.map(watchWrapping),
    ...redirects.wrappings,
  ];
  return {
    text: probeFunctions(reportFile) + applySplices(command, [...insertions(wrappings), ...redirects.splices]),
    hiddenIn(report, output) {
      const absent = [...report.matchAll(/^missing (.+)/gm)].map(([, program = ""]) => missing(program));
      if (absent.length > 0) return absent.find(({ missingProgram }) => missingProgram) ?? absent[0];
      for (const match of report.matchAll(/^ended (\d+) (\d+)$/gm)) {
        const watch = watches[Number(match[1])];
        const code = Number(match[2]);
        if (!watch) continue;
        const isFailure = (watch.only ?? code) === code && !watch.harmless.includes(code);
        if (isFailure && !wasCutOff(watch, output)) return { code, explanation: explain(command, watch, code) };
      }
      return undefined;
    },
  };
}
