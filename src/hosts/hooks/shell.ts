import os from "node:os";
import path from "node:path";
import picomatch from "picomatch";
import {
  argvOf,
  environment,
  isShell,
  namesIn,
  outputFilesOf,
  parseLoosely,
  substitutionsIn,
  withoutLaunchers,
  type Command,
  type Script,
} from "../../core";
import { asPosix, cmdletWrites, dotNetWrites, scriptGivenTo, withoutHereStrings } from "./powershell";

/** What a shell command plainly does. A shell can hide anything, so this is a guard rail and not a wall. */
export interface ShellEffects {
  /** The `taskstate` subcommands that it calls. */
  calls: string[];
  /** The files that it writes or removes, absolute. */
  writes: string[];
}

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

/** In the order in which they run, with those inside blocks and substitutions. */
const allCommands = (script: Script): Command[] =>
  script
    .flatMap(({ pipelines }) => pipelines.flatMap(({ commands }) => commands))
    .flatMap((command) => [
      ...substitutionsIn(command).flatMap(allCommands),
      command,
      ...[...command.conditions, ...command.bodies].flatMap(allCommands),
    ]);

const withVariables = (word: string): string =>
  word.replace(/\$(?:(\w+)|\{(\w+)\})/g, (_, bare?: string, braced?: string) => {
    const name = bare ?? braced ?? "";
    return environment()[name] ?? `$${name}`;
  });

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
  for (const command of allCommands(parseLoosely(withoutHereStrings(script).replaceAll("\r\n", "\n")))) {
    const [program = "", ...args] =
      command.kind === "simple" ? withoutLaunchers(argvOf(command).map(withVariables)) : [];
    const operands = args.filter((word, index) => !word.startsWith("-") && args[index - 1] !== "--file");
    const name = path.basename(program).replace(/\.exe$/i, "");
    const flags = args.filter((word) => word.startsWith("-")).join(" ");
    const written = cmdletWrites(name, args) ?? WRITERS.find(([pattern]) => pattern.test(name))?.[1](operands, flags);
    // Where a variable leads is not known.
    const targets = [...outputFilesOf(command).map(withVariables), ...(written ?? [])].filter(
      (file) => !file.startsWith("$") || file.includes("/."),
    );
    effects.writes.push(...targets.map(resolve).flatMap(expand));
    if (/^(?:cd|chdir|pushd|sl|(?:Set|Push)-Location)$/i.test(program) && operands[0]) cwd = resolve(operands[0]);
    const asksForHelp = args.includes("--help") || args.includes("-h");
    if (isOurProgram(program, resolve(program)) && operands[0] && !asksForHelp)
      effects.calls.push(operands[0] === "release" && args.includes("--force") ? "release --force" : operands[0]);
    const innerScript = isShell(name) || name === "eval" ? operands[0] : scriptGivenTo(name, args);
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
