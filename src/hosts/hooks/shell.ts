import os from "node:os";
import path from "node:path";
import picomatch from "picomatch";
import { parse, type ParseEntry } from "shell-quote";
import { environment } from "../../core/common/io/caller";
import { namesIn } from "../../core/places";
import { asPosix, cmdletWrites, dotNetWrites, scriptGivenTo } from "./powershell";

/** What a shell command plainly does. A shell can hide anything, so this is a guard rail and not a wall. */
export interface ShellEffects {
  /** The `taskstate` subcommands that it calls. */
  calls: string[];
  /** The files that it writes or removes, absolute. */
  writes: string[];
}

/** A word that may stand before the real program, as the first three do in `CI=1 timeout 5s rm x`. */
const WRAPPER =
  /^(?:\w+=.*|-.*|[\d.]+[smh]?|env|sudo|time|timeout|nice|xargs|command|exec|nohup|npx|npm|pnpm|yarn|bunx|dlx|node|then|do|else|if|!|\{)$/;
const OUR_NAME = /(?:^|[\\/])task-?state(?:@\S*|\.cmd)?$|task-?state.*[\\/]cli\.js$/i;

/** Many projects have a `dist/cli.js` of their own. Ours has its other bundle beside it. */
const isOurProgram = (name: string, file: string): boolean =>
  OUR_NAME.test(name) || (path.basename(file) === "cli.js" && namesIn(path.dirname(file)).includes("cli-main.js"));

/** For each program that writes, which of its operands it writes. */
const WRITERS: [RegExp, (operands: string[], flags: string) => string[]][] = [
  [/^(?:rm|rmdir|unlink|mv|tee|touch|truncate)$/i, (operands) => operands],
  [
    /^(?:cp|ln|install)$/i,
    (operands, flags) => (/(?:^| )-t\b/.test(flags) ? operands.slice(0, 1) : operands.slice(-1)),
  ],
  [
    /^(?:sed|perl)$/,
    (operands, flags) =>
      /(?:^| )(?:-[0-9alnprsEz]*i|--in-place)/.test(flags) ? operands.filter(Boolean).slice(1) : [],
  ],
  [/^git$/, ([verb, ...operands]) => (verb === "rm" || verb === "mv" ? operands : [])],
];

function wordOf(token: ParseEntry): string | undefined {
  if (typeof token === "string") return token;
  return "pattern" in token ? token.pattern : undefined;
}

/** PowerShell's `@" … "@`. */
const HERE_STRING = /@(['"])\r?\n[^]*?\n\1@/g;
/** `<<EOF … EOF`. The first group is the line that opens it. */
const HERE_DOCUMENT = /(<<-?\s*['"]?(\w+)['"]?.*)\n[^]*?\n\s*\2\b/g;
/** A quoted text, which is the first group, or a line break with the comment before it. */
const QUOTED_OR_LINE_END = /("(?:[^"\\]|\\[^])*"|'[^']*')|(?:(?<=^|\s)#.*)?\n/g;

function simpleCommands(script: string): { words: string[]; redirects: string[] }[] {
  const lines = script.replace(HERE_STRING, "text").replace(HERE_DOCUMENT, "$1").replaceAll("\\\n", " ");
  // The parser takes a line break for a space, and a comment for the end of the script.
  const separated = lines.replace(QUOTED_OR_LINE_END, (_, quoted?: string) => quoted ?? " ; ");
  const commands = [{ words: [] as string[], redirects: [] as string[] }];
  let operator = "";
  for (const token of parse(separated, (name) => environment()[name] ?? `$${name}`)) {
    const word = wordOf(token);
    if (word === undefined) {
      operator = typeof token === "object" && "op" in token ? token.op : "";
      if (!/^[<>]/.test(operator)) commands.push({ words: [], redirects: [] });
      // The 2 of `2> log` is no argument.
      else if (/^\d$/.test(commands.at(-1)?.words.at(-1) ?? "")) commands.at(-1)?.words.pop();
      continue;
    }
    if (/^>>?$/.test(operator)) commands.at(-1)?.redirects.push(word);
    else if (!/^[<>]/.test(operator)) commands.at(-1)?.words.push(word);
    operator = "";
  }
  return commands;
}

/** The files that a glob in a path's last part stands for. */
function expand(file: string): string[] {
  const folder = path.dirname(file);
  const name = path.basename(file);
  return /[*?]/.test(name)
    ? namesIn(folder)
        .filter((other) => picomatch.isMatch(other, name))
        .map((other) => path.join(folder, other))
    : [file];
}

function effectsOf(script: string, start: string): ShellEffects {
  const effects: ShellEffects = { calls: [], writes: dotNetWrites(script).map((file) => path.resolve(start, file)) };
  let cwd = start;
  const resolve = (file: string): string => path.resolve(cwd, file.replace(/^~(?=\/|$)/, os.homedir()));
  for (const { words, redirects } of simpleCommands(script)) {
    const first = words.findIndex((word, index) => !WRAPPER.test(word) && words[index - 1] !== "-u");
    const [program = "", ...args] = first < 0 ? [] : words.slice(first);
    const operands = args.filter((word, index) => !word.startsWith("-") && args[index - 1] !== "--file");
    const name = path.basename(program).replace(/\.exe$/i, "");
    const flags = args.filter((word) => word.startsWith("-")).join(" ");
    const written = cmdletWrites(name, args) ?? WRITERS.find(([pattern]) => pattern.test(name))?.[1](operands, flags);
    // In `[[ a > b ]]` it is a comparison, and where a variable leads is not known.
    const targets = [...(program === "[[" ? [] : redirects), ...(written ?? [])].filter(
      (file) => !file.startsWith("$") || file.includes("/."),
    );
    effects.writes.push(...targets.map(resolve).flatMap(expand));
    if (/^(?:cd|chdir|pushd|sl|(?:Set|Push)-Location)$/i.test(program) && operands[0]) cwd = resolve(operands[0]);
    const asksForHelp = args.includes("--help") || args.includes("-h");
    if (isOurProgram(program, resolve(program)) && operands[0] && !asksForHelp)
      effects.calls.push(operands[0] === "release" && args.includes("--force") ? "release --force" : operands[0]);
    const innerScript = /^(?:(?:ba|z|da)?sh|eval)$/.test(name) ? operands[0] : scriptGivenTo(name, args);
    if (innerScript) {
      const inner = shellEffects(innerScript, cwd);
      effects.calls.push(...inner.calls);
      effects.writes.push(...inner.writes);
    }
  }
  return effects;
}

/** A tool that is called "Bash" runs PowerShell on Windows, so a command is read as either. */
export function shellEffects(script: string, start: string): ShellEffects {
  const readings = [...new Set([script, asPosix(script)])].map((reading) => effectsOf(reading, start));
  return {
    calls: [...new Set(readings.flatMap(({ calls }) => calls))],
    writes: [...new Set(readings.flatMap(({ writes }) => writes))],
  };
}
