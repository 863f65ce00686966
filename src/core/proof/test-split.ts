import { posix } from "node:path";
import { commandsOf, type Definition } from "../approval/definition";
import { globMatcher } from "../common/globs";
import { baseName } from "../findings/change";
import { ScriptExpansion, type ReadText } from "../findings/scripts/expansion";
import { isRunnerSettings, judgesTheCode } from "../findings/source-text";
import { isMixedFile } from "./mixed-files";

/** A mixed file, such as package.json, has parts of both. */
export type Role = "test" | "code" | "mixed";

const INTERPRETER = /^(?:node|tsx|ts-node|bun|python[\d.]*|ruby|perl|php|pwsh)$/;
const NAMED_AS_TEST = /test|spec|check|verify|smoke/i;
const AMONG_THE_PROGRAM = /(?:^|\/)(?:src|lib|bin|app|cmd)\//;
const NAMED_AS_PROGRAM = /^(?:main|index|cli|app|server|manage|setup|build|compile|install|deploy|generate)\b/i;

const DATA = /\.(?:jsonl?|ya?ml|toml|[ct]sv|txt|xml|html|out)$/i;
const NAMED_AS_TEST_DATA =
  /(?:^|[^a-z])(?:expect(?:ed|ations)|golden|(?:test)?cases|fixtures?|(?:test)?vectors|snapshots?)(?![a-z])/i;

const isTestData = (file: string): boolean =>
  DATA.test(file) && NAMED_AS_TEST_DATA.test(file) && !AMONG_THE_PROGRAM.test(file);

const JUDGES_SETTINGS = [
  /^(?:\.eslintrc(?:\.\w+)?|\.eslintignore|(?:eslint|xo|stylelint|oxlint)\.config\.\w+|eslint-suppressions\.json)$/,
  /^(?:biome\.jsonc?|\.oxlintrc\.json|\.stylelintrc(?:\.\w+)?|\.prettierignore|[tj]sconfig(?:\.[\w.-]+)?\.json)$/,
  /^(?:\.(?:c8|nyc)rc(?:\.\w+)?|(?:c8|nyc)\.config\.\w+|\.coveragerc|\.testcoverage\.ya?ml|\.?tarpaulin\.toml)$/,
  /^(?:\.?ruff\.toml|\.flake8|\.?pylintrc|\.?mypy\.ini|pyrightconfig\.json)$/,
  /^(?:\.golangci\.\w+|staticcheck\.conf|\.?clippy\.toml|\.rubocop(?:_todo)?\.yml|phpstan(?:-baseline)?\.neon(?:\.dist)?)$/,
];

/** The settings of a test runner, a linter, a type checker or a coverage gate. */
export const isSettings = (file: string): boolean =>
  isRunnerSettings(file) || JUDGES_SETTINGS.some((pattern) => pattern.test(baseName(file)));

/** The script files that a command starts, from the repository's root. */
export function scriptsOf(command: string, folder: string, readText: ReadText): string[] {
  const { places, steps } = new ScriptExpansion(command, folder, readText);
  const interpreted = steps.flatMap(({ words: [program = "", ...args] }) => {
    const name = INTERPRETER.test(program) ? args.find((arg) => !arg.startsWith("-")) : undefined;
    const file = name && posix.join(folder, name);
    return file && !file.startsWith("..") && readText(file) !== undefined ? file : [];
  });
  return [...places.filter(({ script }) => script === undefined).map(({ file }) => file), ...interpreted];
}

/** A check may start the program itself, as in `node bin/tool.js --version`. */
function isTheProgram(file: string, folder: string, readText: ReadText): boolean {
  if (AMONG_THE_PROGRAM.test(file) || NAMED_AS_PROGRAM.test(baseName(file))) return true;
  const entries = readText(posix.join(folder, "package.json"))?.match(/"(?:main|bin)"\s*:\s*(?:"[^"]*"|\{[^}]*\})/g);
  return entries?.some((entry) => entry.includes(posix.relative(`/${folder}`, `/${file}`))) ?? false;
}

/** Tells what does the judging from what is judged. `folder` is the task's, and all paths are from the repository's root. */
export function testSplit(definition: Definition, folder: string, readText: ReadText): (file: string) => Role {
  const { testFiles } = definition;
  const listed = testFiles.filter((glob) => !glob.startsWith("!"));
  const isListed = globMatcher(listed, folder);
  const exceptions = testFiles.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  const isExcepted = globMatcher(exceptions, folder);
  const scripts = new Set(
    commandsOf(definition)
      .flatMap((command) => scriptsOf(command, folder, readText))
      .filter(
        (file) => NAMED_AS_TEST.test(baseName(file)) || (listed.length === 0 && !isTheProgram(file, folder, readText)),
      ),
  );
  return (file) => {
    if (isExcepted(file)) return "code";
    // A person's list replaces the guess by path. What decides which tests run stays with the tests.
    const isTest = listed.length > 0 ? isListed(file) : judgesTheCode(file) || isTestData(file);
    if (isTest || isSettings(file)) return "test";
    if (isMixedFile(file)) return "mixed";
    return scripts.has(file) ? "test" : "code";
  };
}
