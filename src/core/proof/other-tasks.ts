// Tasks in one checkout share its code, so the work of one may be part of "the change" of another.
import { commandsOf, type Definition } from "../approval/definition";
import { nameMatcher } from "../check/results/named-tests";
import { commandWordsIn } from "../check/shell/command-line";
import { languageOf } from "../findings/source-text";
import { commandKey, type Baseline, type Proof } from "../history/events";
import type { Criterion } from "../task/model";
import { isFileOfTests, titleOfTest } from "./narrowing";

/** The ways in which a task says which tests are its own. */
export interface Claims {
  commands: string[];
  names: string[];
}

export interface OtherTask extends Claims {
  /** Where its checks run, from the repository's root. */
  folder: string;
}

export const claimsOf = (definition: Definition): Claims => ({
  commands: commandsOf(definition),
  names: definition.criteria.flatMap(({ tests, guard }) => (guard ? [] : tests)),
});

/** A guard is ticked by its first pass, before any work. */
export const ticksForWork = (criteria: Criterion[]): number =>
  criteria.filter(({ check, checked }) => checked && !check?.guard).length;

const holds = (folder: string, path: string): boolean => folder === "" || `${path}/`.startsWith(`${folder}/`);

const areApart = (one: string, other: string): boolean => !holds(one, other) && !holds(other, one);

/** Whose work may be taken for this task's. One that changes source in its own folder stands apart from other packages. */
export function mayShareWork(folder: string, changes: { file: string }[]): (other: OtherTask) => boolean {
  const isPackage = changes.some(({ file }) => holds(folder, file) && languageOf(file));
  return (other) => !isPackage || !areApart(folder, other.folder);
}

export const isInOthersPackage = (file: string, folder: string, others: OtherTask[]): boolean =>
  others.some((other) => areApart(folder, other.folder) && holds(other.folder, file));

const filesOfTestsIn = (command: string): string[] =>
  commandWordsIn(command).filter((word) => !word.includes("*") && isFileOfTests(word.split("::")[0] ?? ""));

/** A file is a task's own only if every other task says where its tests are, and says so of other files. */
function hasOwnFile(command: string, others: Claims[]): boolean {
  const saysWhere = ({ commands, names }: Claims): boolean =>
    names.length + commands.flatMap(filesOfTestsIn).length > 0;
  const isTheirs = (file: string): boolean =>
    others.some(({ commands }) => commands.some((each) => each.includes(file)));
  return others.every(saysWhere) && filesOfTestsIn(command).some((file) => !isTheirs(file));
}

/** The length of the longest name that picks a test, or 0. */
function closeness(test: string, { commands, names }: Claims): number {
  const title = titleOfTest(test);
  const inCommand = commands.some((command) => command.includes(title)) ? [title] : [];
  return Math.max(0, ...[...inCommand, ...names.filter((name) => nameMatcher(name)(test))].map(({ length }) => length));
}

/** A criterion keeps the tests that it names more closely than any other task does, and those that have proven it before. */
export function besideOtherTasks(
  baseline: Baseline,
  { command, names }: { command: string; names: string[] },
  others: Claims[],
  proofs: Proof[],
): Baseline {
  if (others.length === 0 || baseline.result !== "fails") return baseline;
  const earlier = proofs
    .flatMap(({ key, baselines }) => (key === commandKey(command) ? baselines : []))
    .filter(({ result, tests }) => result === "fails" && tests === baseline.tests);
  if (!baseline.evidence?.length) {
    const isShared = names.length + earlier.length === 0 && others.some(({ commands }) => commands.includes(command));
    return isShared ? { ...baseline, result: "unknown", why: "shares_check", detail: "another task" } : baseline;
  }
  const known = new Set(earlier.flatMap(({ evidence }) => evidence));
  const least = names.length > 0 || hasOwnFile(command, others) ? 1 : 0;
  const isOwn = (test: string): boolean => {
    const own = Math.max(least, closeness(test, { commands: [command], names }));
    return known.has(test) || others.every((other) => closeness(test, other) < own);
  };
  const evidence = baseline.evidence.filter(isOwn);
  if (evidence.length > 0) return { ...baseline, evidence };
  return names.length > 0
    ? { ...baseline, evidence, result: "unknown", why: "shares_tests", detail: "another task" }
    : { ...baseline, evidence, result: "unknown", why: "names_no_tests", detail: null };
}
