// Open tasks in one checkout share its code, so the work of one is part of "the change" of the others too.
import { commandWordsIn } from "../check/shell/command-line";
import { languageOf } from "../findings/source-text";
import { commandKey, type Baseline, type Proof } from "../history/events";
import { namesNoTests } from "./conclusions";
import { isFileOfTests, titleOfTest } from "./narrowing";

export interface OtherTask {
  /** Where its checks run, from the repository's root. */
  folder: string;
  commands: string[];
}

const holds = (folder: string, path: string): boolean => folder === "" || `${path}/`.startsWith(`${folder}/`);

/** Those whose work may be taken for this task's. One that changes source in its own folder stands apart from other packages. */
export function sharingWork(others: OtherTask[], folder: string, changes: { file: string }[]): OtherTask[] {
  const isPackage = changes.some(({ file }) => holds(folder, file) && languageOf(file));
  return others.filter((other) => !isPackage || holds(folder, other.folder) || holds(other.folder, folder));
}

const isUnnamed = (baseline: Baseline): boolean => baseline.result === "fails" && namesNoTests(baseline);

const isOneFileOfTests = (word: string): boolean => !word.includes("*") && isFileOfTests(word.split("::")[0] ?? "");

/** A criterion that names no tests keeps those that only its own check names, and those that have proven it before. */
export function besideOtherTasks(baseline: Baseline, command: string, others: OtherTask[], proofs: Proof[]): Baseline {
  if (others.length === 0 || !isUnnamed(baseline)) return baseline;
  const theirs = others.flatMap(({ commands }) => commands);
  const isOnlyOurs = (words: string): boolean =>
    command.includes(words) && !theirs.some((other) => other.includes(words));
  if (commandWordsIn(command).filter(isOneFileOfTests).some(isOnlyOurs)) return baseline;

  const earlier = proofs
    .flatMap(({ key, baselines }) => (key === commandKey(command) ? baselines : []))
    .filter(isUnnamed);
  if (!baseline.evidence?.length)
    return theirs.includes(command) && earlier.length === 0
      ? { ...baseline, result: "unknown", why: "shares_check", detail: "another open task" }
      : baseline;
  const known = new Set(earlier.flatMap(({ evidence }) => evidence));
  const evidence = baseline.evidence.filter((test) => known.has(test) || isOnlyOurs(titleOfTest(test)));
  return evidence.length > 0
    ? { ...baseline, evidence }
    : { ...baseline, evidence, result: "unknown", why: "names_no_tests", detail: null };
}
