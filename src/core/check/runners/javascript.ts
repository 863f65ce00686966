import { isTestPath } from "../../findings/source-text";
import { failure, type Tally, type TestResult } from "../results/test-result";
import {
  captures,
  distinct,
  namesAll,
  noTest,
  placeOf,
  SAYS_IT_FAILED,
  sum,
  wordedCounts,
  type Printed,
} from "./reader";

const nextNonBlankLine = (lines: string[], index: number): string | undefined =>
  lines
    .slice(index + 1, index + 4)
    .map((line) => line.trim())
    .find(Boolean);

/** `at add (sum.test.js:3:9)`, or as Vitest prints it, `❯ add sum.test.js:3:9`. */
const FRAME = /^ +(?:at (?:async )?(?:[^(]*\()?|❯ (?:\S+ )?)([^()]+):(\d+):\d+\)?$/;
const LONGEST_ERROR = 500;

/** The test's own line in the stack below a failure's heading: the outermost frame in a test, as the rest are helpers. */
function placeBelow(lines: string[], heading: number, nextHeading: RegExp): Pick<TestResult, "file" | "line"> {
  let place = {};
  for (const text of lines.slice(heading + 1, heading + LONGEST_ERROR)) {
    if (nextHeading.test(text)) break;
    const [, file = "", line] = FRAME.exec(text) ?? [];
    const portable = file.replaceAll("\\", "/");
    if (isTestPath(portable) && !/^node:|node_modules\//.test(portable)) place = placeOf(file, line);
  }
  return place;
}

export function readVitest({ lines, text }: Printed): Tally | undefined {
  const summaries = captures(text, /^ +Tests {2}(no tests|\d+ \w+.*\(\d+\))$/gm).join("\n");
  if (!summaries) return /^No test files found, exiting with code/m.test(text) ? noTest() : undefined;
  const tests = lines.flatMap((line, index) => {
    const name = /^ FAIL {2}(.+)/.exec(line)?.[1];
    if (!name?.includes(" > ")) return [];
    return { ...failure(name), message: nextNonBlankLine(lines, index), ...placeBelow(lines, index, /^ FAIL |^⎯/) };
  });
  const emptyFiles = captures(text, /^Error: No test (?:suite )?found in /gm).length;
  const broken = sum(text, /⎯ Failed Suites (\d+) ⎯/g) > emptyFiles;
  const failedFiles = sum(text, /^ +Test Files {2}(\d+) failed/gm);
  const saysFailed = failedFiles > emptyFiles || /^ +Errors {2}\d+ errors?$/m.test(text);
  return { ...wordedCounts(summaries), tests: distinct(tests), broken, ...(saysFailed && { problem: SAYS_IT_FAILED }) };
}

export function readJest({ lines, text }: Printed): Tally | undefined {
  const summaries = captures(text, /^Tests: +((?:\d+ \w+, )*\d+ total)$/gm).join("\n");
  if (!summaries) return /^No tests found(?:, exiting with code| related to)/m.test(text) ? noTest() : undefined;
  const counts = wordedCounts(summaries);
  const tests: TestResult[] = [];
  let file: string | undefined;
  for (const [index, line] of lines.entries()) {
    if (/^(?:PASS|FAIL) /.test(line)) file = /^FAIL (?:\.\/)?(.+?)(?: \([\d.]+ m?s.*)?$/.exec(line)?.[1];
    const title = /^ {2}● (?!Console$|Test suite failed to run$)(.+)/.exec(line)?.[1];
    if (!file || !title) continue;
    const place = placeBelow(lines, index, /^ {2}● |^(?:PASS|FAIL) /);
    const test = { ...failure(file, ...title.split(" › ")), file, message: nextNonBlankLine(lines, index) };
    tests.push(place.file === file ? { ...test, ...place } : test);
  }
  const emptyFiles = captures(text, /^ +Your test suite must contain at least one test/gm).length;
  const broken = captures(text, /^ *● Test suite failed to run$/gm).length > emptyFiles;
  const saysFailed = sum(text, /^Test Suites: (\d+) failed/gm) > emptyFiles;
  return { ...counts, tests: distinct(tests), broken, ...(saysFailed && { problem: SAYS_IT_FAILED }) };
}

/** The totals of Jest's, Vitest's or Mocha's JSON, which show even where the whole cannot be parsed. */
export function readJsonTotals({ raw }: Printed): Tally | undefined {
  if (/^(?:\{"num\w+":.{0,400}| +)"numPassedTests":/m.test(raw))
    return { passed: sum(raw, /"numPassedTests": ?(\d+)/g), failed: sum(raw, /"numFailedTests": ?(\d+)/g), tests: [] };
  const stats = captures(raw, /^ {2}"stats": \{\n {4}"suites": ([^}]{0,400})/gm).join("\n");
  return stats
    ? { passed: sum(stats, /"passes": (\d+)/g), failed: sum(stats, /"failures": (\d+)/g), tests: [] }
    : undefined;
}

export function readMocha({ code, text }: Printed): Tally | undefined {
  if (code !== 0 && /^ ?Exception during run: /m.test(text)) return { ...noTest(), broken: true };
  if (!/^ +\d+ passing \(\d+\w+\)$/m.test(text)) return undefined;
  // Below the totals, a failure's suites each have a line, and its own name ends in a colon.
  const details = text
    .split(/^ +\d+ failing$/m)
    .slice(1)
    .join("");
  const tests = details.split(/^(?= {2}\d+\) )/m).flatMap((detail) => {
    const [, titles, message] = /^ {2}\d+\) ((?:.+\n {7}){0,20}?.+):\n+(.*)/.exec(detail) ?? [];
    if (!titles) return [];
    return {
      ...failure(...titles.split("\n").map((title) => title.trim())),
      message: message?.trim(),
      ...placeBelow(detail.split("\n"), 0, /^ +\d+ passing /),
    };
  });
  return { passed: sum(text, /^ +(\d+) passing/gm), failed: sum(text, /^ +(\d+) failing/gm), tests };
}

export function readPlaywright({ command, text }: Printed): Tally | undefined {
  if (/^Total: \d+ tests? in \d+ files?$/m.test(text)) return { ...noTest(), isSilent: true };
  // It also finds no test when a file does not load.
  if (/^Error: No tests found\.?$/m.test(text))
    return { ...noTest(), broken: /^(?!Error: No tests)\w*Error: /m.test(text) };
  if (!/^Running \d+ tests? using \d+ workers?/m.test(text) && !/\bplaywright test\b/.test(command)) return undefined;
  const summaries = captures(text, /^ {2}(\d+ (?:passed|failed|flaky|skipped|interrupted|did not run))(?: \(.*\))?$/gm);
  if (summaries.length === 0) return undefined;
  const failures = captures(text, /^ {2}\d+ failed\n((?: {4}.*\n){1,5000})/gm).flatMap((list) =>
    list.trimEnd().split("\n"),
  );
  const tests = failures.map((line) => {
    const [title = ""] = line.trim().split(" ─");
    const [, file, number] = /(?:^|› )([^›]+):(\d+):\d+ › /.exec(title) ?? [];
    return { ...failure(...title.replace(/:\d+:\d+ › /, " › ").split(" › ")), ...placeOf(file, number) };
  });
  return { ...wordedCounts(summaries.join("\n")), tests, broken: /^ {2}\d+ interrupted$/m.test(text) };
}

const BUN_STATUS: Record<string, TestResult["status"]> = { pass: "passed", fail: "failed" };

export function readBun({ text }: Printed): Tally | undefined {
  if (/^error: regex ".*" matched 0 tests/m.test(text)) return noTest();
  if (!/^Ran \d+ tests? across \d+ files?/m.test(text)) return undefined;
  // A long run lists its failed and skipped tests again.
  const [listing = ""] = text.split(/^\d+ tests? (?:skipped|failed|todo):$/m);
  const results = listing.matchAll(/^\((pass|fail|skip|todo)\) (.+?)(?: \[[\d.]+m?s\])?$/gm);
  const tests = Array.from(results, ([, word = "", name]) => ({
    ...failure(name),
    status: BUN_STATUS[word] ?? "skipped",
  }));
  const passed = sum(text, /^ +(\d+) pass$/gm);
  const failed = sum(text, /^ +(\d+) fail$/gm);
  return { passed, failed, tests, allNamed: namesAll(tests, passed), broken: /^ +\d+ errors?$/m.test(text) };
}

export function readDeno({ text }: Printed): Tally | undefined {
  const summaries = captures(text, /^(?:ok|FAILED) \| (\d+ passed.*)$/gm).join("\n");
  if (!summaries) return /^error: No test modules found$/m.test(text) ? noTest() : undefined;
  const tests = Array.from(text.matchAll(/^(.+) => (?:\.\/)?(\S+):(\d+):\d+$/gm), ([, title = "", file, line]) => ({
    ...failure(file, ...title.split(" ... ")),
    ...placeOf(file, line),
  }));
  return { ...wordedCounts(summaries), tests: distinct(tests), broken: / \(uncaught error\)$/m.test(text) };
}
