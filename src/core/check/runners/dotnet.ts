import { fullTestName, type Tally, type TestResult } from "../results/test-result";
import { captures, namesAll, noTest, SAYS_IT_FAILED, sum, type Printed } from "./reader";

/** As the console logger, the same at higher verbosity, the terminal logger and Microsoft.Testing.Platform end a run. */
const SUMMARIES = [
  /^ *(?:Passed|Failed|Skipped)! +- (Failed: .*)/gm,
  /^Total tests: \d+\n((?: +\w+: \d+\n){1,3})/gm,
  /^Test summary: (total: .*)/gm,
  /^Test run summary: .*\n(?:.*\n){0,50}? {2}(total: \d+.*\n(?: {2}\w+: \d+.*\n){1,4})/gm,
];
/** `  Passed Adds [3 ms]`, or `passed Adds (3ms)`. */
const RESULT =
  /^(?: {2}(Passed|Failed|Skipped) (.+?)(?: \[[<\d ]+m?s?[\w ]*\])?|(passed|failed|skipped) (.+) \(\d[\w ]*s\))$/gm;

export function readDotnet({ command, text, isPartial }: Printed): Tally | undefined {
  const totals = SUMMARIES.flatMap((summary) => captures(text, summary)).join("\n");
  const isAborted = /^(?:The active test run was aborted|Test Run Aborted)/m.test(text);
  const broken = isAborted || /: error (?:CS|FS|BC|MSB)\d+: /.test(text);
  if (totals) {
    const tests = Array.from(text.matchAll(RESULT), (match) => ({
      name: fullTestName(match[2] ?? match[4]),
      status: (match[1] ?? match[3] ?? "").toLowerCase() as TestResult["status"],
    }));
    const passed = sum(totals, /(?:passed|succeeded): +(\d+)/gi);
    const failed = sum(totals, /failed: +(\d+)/gi);
    return {
      passed,
      failed,
      tests,
      allNamed: namesAll(tests, passed),
      broken,
      ...(isAborted && { problem: SAYS_IT_FAILED }),
    };
  }
  if (/^No test (?:matches the given testcase filter|is available in) /m.test(text)) return noTest();
  if (!/\bdotnet test\b/.test(command)) return undefined;
  if (broken) return { ...noTest(), broken, problem: SAYS_IT_FAILED };
  // On a project that is not a test project, it restores and says no more. Its words may be in another language.
  const onlyRestored =
    !isPartial &&
    /^ {2}(?:All projects are up-to-date for restore|Restored ).*$/.test(text.trimEnd().split("\n").at(-1) ?? "");
  return onlyRestored || / --list-tests\b/.test(command) ? { ...noTest(), isSilent: true } : undefined;
}
