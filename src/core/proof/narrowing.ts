// The cost of a proof follows the tests that changed. In the copy, the other test files are left out.
import { posix } from "node:path";
import type { TestFailure } from "../check/results/test-failure";

/** A file of tests by its name. Any other file among the tests may be a helper, on which all of them depend. */
const OF_TESTS =
  /[._-](?:test|spec)\.(?:[cm]?[jt]sx?|py|go|rb|sh)$|(?:^|\/)test_[^/]*\.(?:py|rb)$|Test\.(?:java|kt|php)$/;

export const isFileOfTests = (file: string): boolean => OF_TESTS.test(file);

/** As in `shop.total = …` or `patch("shop.total").start()`, outside any test. */
const PATCHES_ON_LOAD =
  /^(?!module\.exports|exports\.)\w+(?:\.\w+)+ *=(?!=).*|^[\w.]*\b(?:patch|stub|setattr|spyOn|replace)\b.*/gm;

/** Where tests share a process, such a change reaches the tests of other files. */
export const startsPatching = (before: string, after: string): boolean =>
  (after.match(PATCHES_ON_LOAD) ?? []).some((line) => !before.includes(line));

const stemOf = (file: string): string => posix.basename(file).replace(/\.\w+$/, "");

/** A test's own words, without its suites and parameters. Go's subtests are named as they run, so there it is the function. */
export function titleOfTest(name: string): string {
  const parts = name.replace(/\[.*\]$/s, "").split(" > ");
  return parts.find((part) => /^(?:Test|Example|Fuzz)\w*$/.test(part)) ?? parts.at(-1) ?? name;
}

/** Whether a file may hold a test. Runners give a path from any folder, a module, or only a name. */
export const mayHold = (file: string, text: string, test: Pick<TestFailure, "name"> & Partial<TestFailure>): boolean =>
  test.name.includes(stemOf(file)) ||
  posix.basename(test.file ?? "") === posix.basename(file) ||
  text.includes(titleOfTest(test.name));

/**
 * The files of tests that a narrow run leaves out. It keeps the `changed` ones with those that may use them, and those that
 * hold one of the `wanted` tests. With nothing to keep, nothing is left out.
 */
export function filesToLeaveOut(texts: Map<string, string>, changed: string[], wanted: { name: string }[]): string[] {
  const isBoundTo = (file: string, text: string, other: string): boolean =>
    file === other ||
    text.includes(stemOf(other)) ||
    // The tests of a Go package are compiled together.
    (file.endsWith(".go") && posix.dirname(file) === posix.dirname(other));
  const holders = [...texts].flatMap(([file, text]) => (wanted.some((test) => mayHold(file, text, test)) ? file : []));
  const kept = [...changed, ...holders];
  if (kept.length === 0) return [];
  return [...texts].flatMap(([file, text]) => (kept.some((other) => isBoundTo(file, text, other)) ? [] : file));
}
