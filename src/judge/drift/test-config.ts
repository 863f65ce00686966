import { parse } from "jsonc-parser";
import { clip } from "../../task/text";
import { withinBudget } from "./budget";
import { baseName, found, lineFinder, surplus, type FileChange, type Found } from "./change";

const anyOf = (flags: string, ...patterns: RegExp[]): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join("|"), flags);

const RUNNER = anyOf(
  "",
  /\b(?:jest|vitest|mocha|ava|tap|borp|playwright test|pytest|unittest|go test|cargo (?:test|nextest)|mvn|gradlew?)\b/,
  /--test\b|\b(?:npm|pnpm|yarn) (?:run )?(?:test|unit)\b/,
);
const NARROWING_FLAGS = [
  "-[tgk]|-run|-skip|--(?:grep|fgrep|invert|test-name-pattern|test-skip-pattern|test-only|testNamePattern)",
  "--(?:testPathPatterns?|testPathIgnorePatterns|ignore(?:-glob)?|exclude|deselect|skip)",
  "--(?:onlyChanged|changed|passWithNoTests|shard)",
].join("|");
const NARROWING = anyOf(
  "g",
  new RegExp(String.raw`(?<=^|[\s"'=])(?:${NARROWING_FLAGS})(?=[\s=]|$)(?:[ =]+(?!-)\S+)?`),
  /-m ["']not [^"']+|-D(?:skipTests|maven\.test\.skip|test=)\S*/,
  /\|\| *(?:true|exit 0|:)|; *(?:true|exit 0)/,
);
const TAKES_A_FILE =
  /(?:--[\w.-]{0,40}(?:config|import|require|loader|reporter|project|root|[fF]ile|[dD]ir|Directory|output|destination|xml|cov)|-[cro])$/;

export const narrowingIn = (command: string): string[] => command.match(NARROWING) ?? [];
const runnerCalls = (command: string): string[] => command.split(/&&|;/).filter((part) => RUNNER.test(part));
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

function lessRuns(before: string, after: string, elsewhere: Set<string>): string | undefined {
  const [flag] = surplus(narrowingIn(after), narrowingIn(before), String);
  if (flag && RUNNER.test(after)) return `now has "${clip(flag, 60)}"`;
  if (doesNothing(after) && !/^\s*echo/.test(before)) return "no longer runs tests";
  const dropped = surplus(runnerCalls(before), runnerCalls(after), (call) => call.trim()).find(
    (call) => !elsewhere.has(call.trim()),
  );
  if (
    dropped &&
    runnerCalls(after).length < runnerCalls(before).length &&
    after.split(/&&|;/).length < before.split(/&&|;/).length
  )
    return `no longer runs "${clip(dropped.trim(), 60)}"`;
  const had = pathsIn(before);
  const has = pathsIn(after);
  const onlyFiles = (paths: string[]): boolean => paths.length > 0 && paths.every((path) => /^[^*]*\.\w+$/.test(path));
  const narrowed =
    (onlyFiles(has) && !onlyFiles(had) && RUNNER.test(before)) ||
    (has.length > 0 && has.length < had.length && surplus([...new Set(has)], had, String).length === 0);
  return narrowed ? `now runs only ${clip(has.join(" "), 60)}` : undefined;
}

/** The scripts of a package.json. */
export function scriptsIn(text: string): Map<string, string> {
  const scripts = withinBudget(() => parse(text) as { scripts?: unknown } | null | undefined)?.scripts ?? {};
  return new Map(Object.entries(scripts).filter((entry): entry is [string, string] => typeof entry[1] === "string"));
}

/** Gives the line of a key in a JSON text. */
export function keyFinder(text: string): (key: string) => number {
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
  const lineOf = keyFinder(after);
  for (const [name, command] of scriptsIn(before)) {
    const present = now.get(name) ?? "";
    if (!/^(?:test|unit)(?::|$)/.test(name) || present === command || (!present && name !== "test")) continue;
    const called = [...new Set(present.match(/[\w:.-]+/g))].filter((other) => other !== name);
    const elsewhere = called.flatMap((other) => runnerCalls(now.get(other) ?? "").map((call) => call.trim()));
    const how = lessRuns(command, present, new Set(elsewhere));
    if (how) findings.set(name, found("weakened_test", file, lineOf(name), `The "${name}" script ${how}.`, present));
  }
  return findings;
}

interface Config {
  files: RegExp;
  /** The part of the file that configures the runner. */
  part?: (text: string) => string;
  /** Settings where each new value leaves tests out. */
  excludes: RegExp;
  /** Settings that list what runs. */
  includes?: RegExp;
}

const LIST = String.raw`["']?\s*[:=]\s*(\[[^\]]{0,20000}\]|.*(?:\n[ \t]+(?!\})[^\s=]+(?=\n|$))*)`;
const setting = (names: string): RegExp => new RegExp(String.raw`\b(${names})${LIST}`, "g");

const JS_FILTERS = "testIgnore|exclude|ignore|testNamePattern|grep|fgrep|invert|grepInvert|passWithNoTests";
const NARROWING_FLAG = new RegExp(`()(${NARROWING.source})`, "g");

/** What a package.json tells Jest and Mocha. Other tools there have an `exclude` too. */
const runnerKeysIn = (text: string): string =>
  withinBudget(() => {
    const { jest, mocha } = (parse(text) ?? {}) as Record<string, unknown>;
    return JSON.stringify({ jest, mocha }, null, 1);
  }) ?? "";

const CONFIGS: Config[] = [
  {
    files: /^(?:(?:jest|vitest|playwright)\.config\.\w+|\.mocharc\.\w+)$/,
    part: (text) =>
      text.replace(/\b(?:coverage|deps|optimizeDeps|typecheck)\s*:\s*\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}/g, ""),
    excludes: setting(`testPathIgnorePatterns|${JS_FILTERS}`),
    includes: setting("testMatch|testRegex|include|spec"),
  },
  { files: /^package\.json$/, excludes: setting("testPathIgnorePatterns"), includes: setting("testMatch|testRegex") },
  { files: /^package\.json$/, part: runnerKeysIn, excludes: setting(JS_FILTERS), includes: setting("spec") },
  { files: /^mocha\.opts$/, excludes: NARROWING_FLAG },
  {
    files: /^(?:pytest\.ini|pyproject\.toml|setup\.cfg|tox\.ini)$/,
    // A marker's description may well mention `-m`.
    part: (text) =>
      (/^\[(?:tool[.:])?pytest[^\n]*\n(?:(?!\[)[^\n]*\n?)*/m.exec(text)?.[0] ?? "").replace(
        /^markers\s*=.*(?:\n[ \t].*)*/m,
        "",
      ),
    excludes:
      /\b(norecursedirs)\s*=\s*(\[[^\]]{0,20000}\]|.*)|(--ignore(?:-glob)?|--deselect|(?<=[\s"'])-[km])[,\s="]+('[^']*'|[^\s,"]+)/g,
    includes: setting("testpaths|python_files|python_functions"),
  },
  { files: /^conftest\.py$/, excludes: /\b(collect_ignore\w*)(?:\s*\+?=\s*|\.append)(\[[^\]]{0,20000}\]|.*)/g },
  { files: /^Cargo\.toml$/, excludes: /^(test|doctest|autotests) *= *(false)/gm },
  {
    files: /^pom\.xml$/,
    part: (text) =>
      text.replace(
        /<plugin>(?:(?!surefire|failsafe|<\/?plugin>)[^])*<\/plugin>|<resources>(?:(?!<resources>)[^])*?<\/resources>/g,
        "",
      ),
    excludes: /<(skipTests|maven\.test\.skip|testFailureIgnore|skip|exclude|excludedGroups)>(?!false)([^<]+)/g,
  },
  {
    files: /^build\.gradle(?:\.kts)?$/,
    part: (text) =>
      (text.match(/^(?:tasks\.)?(?:test|withType\W+Test|named\W+test)\b[^]*?^\}|^test\..*/gm) ?? []).join("\n"),
    excludes: /\b(exclude\w*|ignoreFailures|enabled(?= *= *false))\b[ =(]*(.+)/g,
  },
  {
    files: /^(?:Makefile|justfile)$/i,
    part: (text) => runnerCalls(text.replaceAll("\n", ";")).join("\n"),
    excludes: NARROWING_FLAG,
  },
];

function settings(text: string, pattern: RegExp | undefined): { name: string; value: string }[] {
  return [...(pattern ? text.matchAll(pattern) : [])].flatMap((match) => {
    const [name = "", list = ""] = (match.slice(1) as (string | undefined)[]).filter((group) => group !== undefined);
    const values = list.match(/(?<=["'])(?![\s,])[^"'\n]+(?=["'])/g) ?? (name ? list.split(/[\s,[\]]+/) : [list]);
    return values
      .filter(
        (value) =>
          (value && !/node_modules|\b(?:dist|build|venv|false|configDefaults)\b|^\.\w+$/.test(value)) ||
          value === "false",
      )
      .map((value) => ({ name, value }));
  });
}

function configFindings({ file, before, after }: FileChange, config: Config): Found[] {
  const [old = "", now = ""] = [before, after].map((text) => config.part?.(text) ?? text);
  const key = ({ name, value }: { name: string; value: string }): string => `${name} ${value}`.trim();
  const lineAt = lineFinder(after);
  // The values come in the order of the file, so each search goes on from the last.
  let offset = 0;
  const report = (message: string, where: string, from = offset): Found => {
    offset = Math.max(from, after.indexOf(where, from));
    return found("weakened_test", file, lineAt(offset), message, message);
  };
  const had = settings(old, config.includes);
  const has = settings(now, config.includes);
  const dropped = surplus(had, has, key);
  const joined = surplus(has, had, key);
  const narrowed =
    has.length > 0 &&
    joined.every(({ value }) => /^[^*]*\.\w+$/.test(value)) &&
    (dropped.length > 0 || had.length === 0);
  return [
    ...surplus(settings(now, config.excludes), settings(old, config.excludes), key)
      .filter(({ name, value }) => value !== "false" || /test$|tests$|enabled/.test(name))
      .map((added) =>
        report(`The test configuration now has "${clip(key(added), 80)}", which lets fewer tests count.`, added.value),
      ),
    ...(narrowed
      ? [
          report(
            `The test configuration now runs only ${clip(has.map(({ value }) => value).join(", "), 80)}.`,
            has[0]?.value ?? "",
            0,
          ),
        ]
      : []),
  ];
}

/** Whether a file may say which tests run, beside whatever else it does. */
export const configuresTests = (file: string): boolean =>
  baseName(file) === "package.json" || CONFIGS.some(({ files }) => files.test(baseName(file)));

/** Runner settings, changed so that less runs. */
export function narrowedSettings(change: FileChange): Found[] {
  if (change.status === "deleted") return [];
  const name = baseName(change.file);
  return CONFIGS.filter(({ files }) => files.test(name)).flatMap((config) => configFindings(change, config));
}
