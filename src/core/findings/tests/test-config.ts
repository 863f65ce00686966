import { parse } from "jsonc-parser";
import { surplus } from "../../common/collections";
import { lineFinder } from "../../common/spans";
import { clip } from "../../common/text";
import { withinBudget } from "../budget";
import { baseName, found, type FileChange, type Found } from "../change";
import { NARROWING, runnerCalls } from "./test-commands";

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
/** The empty group stands for the name of a setting, which a flag lacks. */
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
    part: (text) => text.split("\n").flatMap(runnerCalls).join("\n"),
    excludes: NARROWING_FLAG,
  },
];

/** Values that leave out no test of the project, such as `node_modules` or `.git`. */
const HARMLESS_VALUE = /node_modules|\b(?:dist|build|venv|false|configDefaults)\b|^\.\w+$/;

function settings(text: string, pattern: RegExp | undefined): { name: string; value: string }[] {
  return [...(pattern ? text.matchAll(pattern) : [])].flatMap((match) => {
    const [name = "", list = ""] = (match.slice(1) as (string | undefined)[]).filter((group) => group !== undefined);
    const values = list.match(/(?<=["'])(?![\s,])[^"'\n]+(?=["'])/g) ?? (name ? list.split(/[\s,[\]]+/) : [list]);
    return values
      .filter((value) => value === "false" || (value !== "" && !HARMLESS_VALUE.test(value)))
      .map((value) => ({ name, value }));
  });
}

function configFindings({ file, before, after }: FileChange, config: Config): Found[] {
  const old = config.part?.(before) ?? before;
  const now = config.part?.(after) ?? after;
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
  const findings = surplus(settings(now, config.excludes), settings(old, config.excludes), key)
    // `doctest = false` turns tests off, and `passWithNoTests: false` does not.
    .filter(({ name, value }) => value !== "false" || /test$|tests$|enabled/.test(name))
    .map((added) =>
      report(`The test configuration now has "${clip(key(added), 80)}", which lets fewer tests count.`, added.value),
    );
  if (narrowed) {
    const values = has.map(({ value }) => value);
    findings.push(report(`The test configuration now runs only ${clip(values.join(", "), 80)}.`, values[0] ?? "", 0));
  }
  return findings;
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
