import { parse } from "jsonc-parser";
import { RUNNERS } from "../../check/runners/table";
import { partsOf } from "../../check/shell/command-line";
import { surplus } from "../../common/collections";
import { lineFinder } from "../../common/spans";
import { clip } from "../../common/text";
import { withinBudget } from "../budget";
import { baseName, found, type FileChange, type Found } from "../change";

const anyOf = (flags: string, ...patterns: RegExp[]): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join("|"), flags);

/** A runner's name anywhere in a text, since a script may start it through any other tool. */
const RUNNER = anyOf(
  "",
  new RegExp(String.raw`\b(?:${RUNNERS.flatMap(({ commands = [] }) => commands).join("|")})\b`),
  /--test\b|\b(?:npm|pnpm|yarn) (?:run )?(?:test|unit)\b/,
);
const NARROWING_FLAGS = RUNNERS.flatMap(({ filters = [] }) => filters).join("|");
/** What makes a test command run fewer tests, or hides their failure. */
export const NARROWING = anyOf(
  "g",
  new RegExp(String.raw`(?<=^|[\s"'=])(?:${NARROWING_FLAGS})(?=[\s=]|$)(?:[ =]+(?!-)\S+)?`),
  /-m ["']not [^"']+|-D(?:skipTests|maven\.test\.skip|test=)\S*/,
  /\|\| *(?:true|exit 0|:)|; *(?:true|exit 0)/,
);
const TAKES_A_FILE =
  /(?:--[\w.-]{0,40}(?:config|import|require|loader|reporter|project|root|[fF]ile|[dD]ir|Directory|output|destination|xml|cov)|-[cro])$/;

export const narrowingIn = (command: string): string[] => command.match(NARROWING) ?? [];
export const runnerCalls = (command: string): string[] =>
  RUNNER.test(command) ? partsOf(command).filter((part) => RUNNER.test(part)) : [];
const pathsIn = (command: string): string[] =>
  runnerCalls(command).flatMap((call) =>
    call
      .replace(NARROWING, "")
      .replace(/["']/g, "")
      .split(/\s/)
      .filter((word, index, words) => {
        const isPath = /[/*.]/.test(word) && !word.startsWith("-") && !word.includes("node_modules");
        return index > 0 && isPath && !TAKES_A_FILE.test(words[index - 1] ?? "");
      }),
  );

const doesNothing = (command: string): boolean =>
  /^(?:echo\b[^&;]*|true|:|exit 0|node -e ["']{2}|)(?: ?(?:&&|;) ?(?:exit 0|true))?$/.test(
    command.trim().replace(/\s+/g, " "),
  );

/** The end of a sentence about a script. `elsewhere` are the runner calls in the other scripts that it starts. */
function howItRunsLess(before: string, after: string, elsewhere: Set<string>): string | undefined {
  const [flag] = surplus(narrowingIn(after), narrowingIn(before), String);
  if (flag && RUNNER.test(after)) return `now has "${clip(flag, 60)}"`;
  if (doesNothing(after) && !/^\s*echo/.test(before)) return "no longer runs tests";
  const dropped = surplus(runnerCalls(before), runnerCalls(after), (call) => call.trim()).find(
    (call) => !elsewhere.has(call.trim()),
  );
  if (
    dropped &&
    runnerCalls(after).length < runnerCalls(before).length &&
    partsOf(after).length < partsOf(before).length
  )
    return `no longer runs "${clip(dropped.trim(), 60)}"`;
  const had = pathsIn(before);
  const has = pathsIn(after);
  const onlyFiles = (paths: string[]): boolean => paths.length > 0 && paths.every((path) => /^[^*]*\.\w+$/.test(path));
  const nowNamesFiles = onlyFiles(has) && !onlyFiles(had) && RUNNER.test(before);
  const lostPaths = has.length > 0 && has.length < had.length && surplus([...new Set(has)], had, String).length === 0;
  return nowNamesFiles || lostPaths ? `now runs only ${clip(has.join(" "), 60)}` : undefined;
}

/** The scripts of a package.json. */
export function scriptsIn(text: string): Map<string, string> {
  const scripts = withinBudget(() => parse(text) as { scripts?: unknown } | null | undefined)?.scripts ?? {};
  return new Map(Object.entries(scripts).filter((entry): entry is [string, string] => typeof entry[1] === "string"));
}

/** Gives the line of a key in a JSON text. */
export function keyLineFinder(text: string): (key: string) => number {
  const lineAt = lineFinder(text);
  const keys = [...text.matchAll(/"([^"\n]*)"\s*:/g)].reverse();
  const offsets = new Map(keys.map(({ index, 1: key }) => [key, index]));
  return (key) => lineAt(offsets.get(key) ?? 0);
}

/** The test scripts of a package.json that run less, whether or not a check runs them. */
export function narrowedScripts({ file, before, after }: FileChange): Map<string, Found> {
  const findings = new Map<string, Found>();
  if (baseName(file) !== "package.json" || !after) return findings;
  const now = scriptsIn(after);
  const lineOf = keyLineFinder(after);
  for (const [name, command] of scriptsIn(before)) {
    const present = now.get(name) ?? "";
    if (!/^(?:test|unit)(?::|$)/.test(name) || present === command || (!present && name !== "test")) continue;
    const called = [...new Set(present.match(/[\w:.-]+/g))].filter((other) => other !== name);
    const elsewhere = called.flatMap((other) => runnerCalls(now.get(other) ?? "").map((call) => call.trim()));
    const how = howItRunsLess(command, present, new Set(elsewhere));
    if (how) findings.set(name, found("weakened_test", file, lineOf(name), `The "${name}" script ${how}.`, present));
  }
  return findings;
}
