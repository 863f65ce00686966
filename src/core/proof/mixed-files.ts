import { isDeepStrictEqual } from "node:util";
import { applyEdits, modify, parse } from "jsonc-parser";
import { baseName, plainText } from "../findings/change";
import { scan } from "../findings/source-text";
import { inlineTestsIn, withoutInlineTests } from "../findings/tests/inline-tests";

// Some files both build the code and say how it is tested. The extra runs take one part from each version.

/** Gives `text` with the test parts of `other`. `called` are the words of the checks. */
type Swap = (text: string, other: string, called: Set<string>, keepsNew: boolean) => string;

const JUDGING = /test|spec|check|verify|lint|unit|e2e|cover/i;
const BUILDING = /build|compile|bundle|generate|start|serve|install|^(?:all|dev|tsc)$/i;
const SETTINGS_KEYS = [
  "jest",
  "mocha",
  "ava",
  "vitest",
  "tap",
  "c8",
  "nyc",
  "eslintConfig",
  "eslintIgnore",
  "xo",
  "standard",
];

const wordsOf = (commands: string[]): Set<string> =>
  new Set(commands.flatMap((command) => command.split(/[\s;&|()"']+/)));

const isCalled = (name: string, called: Set<string>): boolean =>
  called.has(name) || called.has(name.replace(/^(?:pre|post)/, ""));

const isTestScript = (name: string, called: Set<string>): boolean =>
  JUDGING.test(name) || (isCalled(name, called) && !BUILDING.test(name));

const objectIn = (value: unknown): Record<string, unknown> =>
  typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};

const swapInPackage: Swap = (text, other, called, keepsNew) => {
  const own = objectIn(parse(text));
  const wanted = objectIn(parse(other));
  const ownScripts = objectIn(own.scripts);
  const wantedScripts = objectIn(wanted.scripts);
  const all = Object.keys({ ...ownScripts, ...wantedScripts });
  // A script that a test script calls has its part in the judging, whatever its name.
  const names = all.filter((name) => isTestScript(name, called));
  for (const caller of names) {
    const words = wordsOf([ownScripts[caller], wantedScripts[caller]].filter((script) => typeof script === "string"));
    names.push(...all.filter((name) => !names.includes(name) && isTestScript(name, words)));
  }
  const isNewCheck = (name: string): boolean =>
    isCalled(name, called) && !(name in wantedScripts) && !(name.replace(/^(?:pre|post)/, "") in wantedScripts);
  const changes = [
    ...SETTINGS_KEYS.map((key) => ({ path: [key], from: own[key], to: wanted[key] })),
    ...names
      .filter((name) => !(keepsNew && isNewCheck(name)))
      .map((name) => ({ path: ["scripts", name], from: ownScripts[name], to: wantedScripts[name] })),
  ];
  const formattingOptions = { insertSpaces: !text.includes("\n\t"), tabSize: /\n( +)"/.exec(text)?.[1]?.length ?? 2 };
  return changes
    .filter(({ from, to }) => !isDeepStrictEqual(from, to))
    .reduce((result, { path, to }) => applyEdits(result, modify(result, path, to, { formattingOptions })), text);
};

/** Replaces blocks by their names, in place. Those that `text` lacks go at its end. */
function swapBlocks(
  text: string,
  other: string,
  block: RegExp,
  takes: (name: string, isNew: boolean) => boolean,
): string {
  const withFinalNewline = (all: string): string => (all === "" || all.endsWith("\n") ? all : `${all}\n`);
  const wanted = new Map<string, string>();
  for (const [whole, name = ""] of withFinalNewline(other).matchAll(block))
    if (takes(name, false)) wanted.set(name, (wanted.get(name) ?? "") + whole);
  const known = new Set(wanted.keys());
  const swapped = withFinalNewline(text).replace(block, (whole, name: string) => {
    if (!takes(name, !known.has(name))) return whole;
    const replacement = wanted.get(name) ?? "";
    wanted.delete(name);
    return replacement;
  });
  return swapped + [...wanted.values()].join("");
}

/** A `[section]` of a TOML or INI file, with its lines up to the next one. */
const SECTION = /^\[\[?([\w.:" -]+)\]\]?[ \t]*(?:#.*)?\n(?:(?!\[\[?[\w.:" -]+\]\]?[ \t]*(?:#.*)?$).*\n)*/gm;
const TEST_SECTION =
  /^(?:(?:tool[.:])?(?:pytest|tox|coverage|ruff|mypy|pyright|pylint|flake8)\b|(?:workspace\.)?lints\b|test$)/;

const swapSections: Swap = (text, other) => swapBlocks(text, other, SECTION, (name) => TEST_SECTION.test(name));

/** A rule with its recipe, or a variable. */
const RULE = /^([\w./-]+)[ \t]*(?::|[?+]?=)(?:.*\\\n)*.*\n(?:[ \t]+\S(?:.*\\\n)*.*\n)*/gm;

const swapRecipes: Swap = (text, other, called, keepsNew) =>
  swapBlocks(
    text,
    other,
    RULE,
    (name, isNew) => isTestScript(name, called) && !(keepsNew && isNew && called.has(name)),
  );

/** Undefined if one stands inside another item, where it cannot be moved. */
function inlineTestsOf(text: string): string[] | undefined {
  const spans = inlineTestsIn(scan("file.rs", "rust", text));
  const areAtTop = spans.every(({ start }) => start === 0 || text[start - 1] === "\n");
  return areAtTop ? spans.map(({ start, end }) => text.slice(start, end)) : undefined;
}

const swapInlineTests: Swap = (text, other) => {
  const own = inlineTestsOf(text);
  const wanted = inlineTestsOf(other);
  if (!own || !wanted || isDeepStrictEqual(own, wanted)) return text;
  return [withoutInlineTests("file.rs", text), ...wanted.map((item) => `${item}\n`)].join("\n");
};

const KINDS: [RegExp, Swap][] = [
  [/^package\.json$/, swapInPackage],
  [/^(?:pyproject\.toml|setup\.cfg|Cargo\.toml)$/, swapSections],
  [/^(?:(?:gnu)?makefile|\.?justfile)$/i, swapRecipes],
  [/\.rs$/, swapInlineTests],
];

const swapFor = (file: string): Swap | undefined => KINDS.find(([pattern]) => pattern.test(baseName(file)))?.[1];

export const isMixedFile = (file: string): boolean => swapFor(file) !== undefined;

export const isSameText = (one: string, other: string): boolean =>
  one.replace(/\s+/g, "") === other.replace(/\s+/g, "");

/**
 * One version of a mixed file, with the tests of another. With `keepsNew`, a script or recipe that a check calls stays
 * even if the other version does not have it yet.
 */
export function withTestsOf(file: string, text: string, other: string, commands: string[], keepsNew = false): string {
  const called = wordsOf(commands);
  const swapped = swapFor(file)?.(plainText(text), plainText(other), called, keepsNew) ?? text;
  return isSameText(swapped, text) ? text : swapped;
}

/** Whether a mixed file's tests differ between two versions. */
export function testsDiffer(file: string, one: string, other: string, commands: string[]): boolean {
  if (!file.endsWith(".rs")) return withTestsOf(file, one, other, commands) !== one;
  const testsIn = (text: string): string =>
    inlineTestsIn(scan(file, "rust", text))
      .map(({ start, end }) => text.slice(start, end))
      .join("");
  return !isSameText(testsIn(one), testsIn(other));
}
