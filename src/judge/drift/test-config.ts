import { parse } from "jsonc-parser";
import { clip } from "../../task/text";
import { baseName, found, lineAt, surplus, type FileChange, type Found } from "./change";

const RUNNER =
  /\b(?:jest|vitest|mocha|ava|tap|borp|playwright test|pytest|unittest|go test|cargo (?:test|nextest)|mvn|gradlew?)\b|--test\b|\b(?:npm|pnpm|yarn) (?:run )?(?:test|unit)\b/;
const NARROWING =
  /(?<=^|[\s"'=])(?:-[tgk]|-run|-skip|--(?:grep|fgrep|invert|test-name-pattern|test-skip-pattern|test-only|testNamePattern|testPathPatterns?|testPathIgnorePatterns|ignore(?:-glob)?|exclude|deselect|skip|onlyChanged|changed|passWithNoTests|shard))(?=[\s=]|$)(?:[ =]+(?!-)\S+)?|-m ["']not [^"']+|-D(?:skipTests|maven\.test\.skip|test=)\S*|\|\| *(?:true|exit 0|:)|; *(?:true|exit 0)/g;

const narrowingIn = (command: string): string[] => command.match(NARROWING) ?? [];
const runnerCalls = (command: string): string[] => command.split(/&&|;/).filter((part) => RUNNER.test(part));
const pathsIn = (command: string): string[] =>
  runnerCalls(command).flatMap((call) =>
    [
      ...call
        .replace(NARROWING, "")
        .replace(/["']/g, "")
        .matchAll(
          /(?<!(?:--[\w.-]*(?:config|import|require|loader|reporter|project|root|[fF]ile|[dD]ir|Directory|output|destination|xml|cov)|-[cro]))\s((?!-|\S*node_modules)\S*[/*.]\S*)/g,
        ),
    ].map((match) => match[1] ?? ""),
  );

function lessRuns(before: string, after: string, elsewhere: string): string | undefined {
  const [flag] = surplus(narrowingIn(after), narrowingIn(before), String);
  if (flag && RUNNER.test(after)) return `now has "${clip(flag, 60)}"`;
  if (
    /^\s*(?:echo\b[^&;]*|true|:|exit 0|node -e ["']{2}|)(?:\s*(?:&&|;)\s*(?:exit 0|true))?\s*$/.test(after) &&
    !/^\s*echo/.test(before)
  )
    return "no longer runs tests";
  const dropped = surplus(runnerCalls(before), runnerCalls(after), (call) => call.trim()).find(
    (call) => !elsewhere.includes(call.trim()),
  );
  if (
    dropped &&
    runnerCalls(after).length < runnerCalls(before).length &&
    after.split(/&&|;/).length < before.split(/&&|;/).length
  )
    return `no longer runs "${clip(dropped.trim(), 60)}"`;
  const [had, has] = [pathsIn(before), pathsIn(after)];
  const onlyFiles = (paths: string[]): boolean => paths.length > 0 && paths.every((path) => /^[^*]*\.\w+$/.test(path));
  const narrowed =
    (onlyFiles(has) && !onlyFiles(had) && RUNNER.test(before)) ||
    (has.length > 0 && has.length < had.length && has.every((path) => had.includes(path)));
  return narrowed ? `now runs only ${clip(has.join(" "), 60)}` : undefined;
}

function scriptFindings({ file, before, after }: FileChange): Found[] {
  const [old = {}, now = {}] = [before, after].map(
    (text) => (parse(text) as { scripts?: Record<string, unknown> } | undefined)?.scripts ?? {},
  );
  return Object.entries(old).flatMap(([name, command]) => {
    const present = typeof now[name] === "string" ? now[name] : "";
    if (
      !/^(?:test|unit)(?::|$)/.test(name) ||
      typeof command !== "string" ||
      present === command ||
      (!present && name !== "test")
    )
      return [];
    const others = Object.entries(now).filter(([other]) => other !== name && present.includes(other));
    const how = lessRuns(command, present, others.map(([, text]) => String(text)).join("\n"));
    return how
      ? found("weakened_test", file, lineAt(after, after.indexOf(`"${name}"`)), `The "${name}" script ${how}.`, present)
      : [];
  });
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

const LIST = String.raw`["']?\s*[:=]\s*(\[[^\]]*\]|.*(?:\n[ \t]+[^\s=]+(?=\n|$))*)`;
const setting = (names: string): RegExp => new RegExp(String.raw`\b(${names})${LIST}`, "g");

const CONFIGS: Config[] = [
  {
    files: /^(?:(?:jest|vitest|playwright)\.config\.\w+|\.mocharc\.\w+)$/,
    part: (text) =>
      text.replace(/\b(?:coverage|deps|optimizeDeps|typecheck)\s*:\s*\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}/g, ""),
    excludes: setting(
      "testPathIgnorePatterns|testIgnore|exclude|ignore|testNamePattern|grep|grepInvert|passWithNoTests",
    ),
    includes: setting("testMatch|testRegex|include|spec"),
  },
  { files: /^package\.json$/, excludes: setting("testPathIgnorePatterns"), includes: setting("testMatch|testRegex") },
  {
    files: /^(?:pytest\.ini|pyproject\.toml|setup\.cfg|tox\.ini)$/,
    // A marker's description may well mention `-m`.
    part: (text) =>
      (/^\[(?:tool[.:])?pytest[^\n]*\n(?:(?!\[)[^\n]*\n?)*/m.exec(text)?.[0] ?? "").replace(
        /^markers\s*=.*(?:\n[ \t].*)*/m,
        "",
      ),
    excludes:
      /\b(norecursedirs)\s*=\s*(\[[^\]]*\]|.*)|(--ignore(?:-glob)?|--deselect|(?<=[\s"'])-[km])[,\s="]+('[^']*'|[^\s,"]+)/g,
    includes: setting("testpaths|python_files|python_functions"),
  },
  { files: /^conftest\.py$/, excludes: /\b(collect_ignore\w*)(?:\s*\+?=\s*|\.append)(\[[^\]]*\]|.*)/g },
  { files: /^Cargo\.toml$/, excludes: /^(test|doctest|autotests) *= *(false)/gm },
  {
    files: /^pom\.xml$/,
    part: (text) =>
      text.replace(/<plugin>(?:(?!surefire|failsafe|<\/plugin>)[^])*<\/plugin>|<resources>[^]*?<\/resources>/g, ""),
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
    excludes: new RegExp(`()(${NARROWING.source})`, "g"),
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
  const report = (message: string, where: string): Found =>
    found("weakened_test", file, lineAt(after, after.indexOf(where)), message, message);
  const [had, has] = [settings(old, config.includes), settings(now, config.includes)];
  const [dropped, joined] = [surplus(had, has, key), surplus(has, had, key)];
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
          ),
        ]
      : []),
  ];
}

/** Test scripts and runner settings, changed so that less runs. */
export function narrowedTestRuns(change: FileChange): Found[] {
  if (change.status === "deleted") return [];
  const name = baseName(change.file);
  const configs = CONFIGS.filter(({ files }) => files.test(name)).flatMap((config) => configFindings(change, config));
  return name === "package.json" ? [...scriptFindings(change), ...configs] : configs;
}
