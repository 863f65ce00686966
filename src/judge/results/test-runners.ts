/** What a test runner says of its own run. */
export interface TestCounts {
  passed: number;
  failed: number;
  /** A test file did not load, so the counts say nothing about progress. */
  broken?: boolean;
}

type Reader = (output: string, isFile: (path: string) => boolean) => TestCounts | undefined;

const all = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].map((match) => match[1] ?? match[0]);
const sum = (text: string, pattern: RegExp): number =>
  all(text, pattern).reduce((total, count) => total + Number(count), 0);

/** For summaries of the form "2 failed, 3 passed". */
function worded(output: string, summary: RegExp, empty: RegExp, broken: RegExp): TestCounts | undefined {
  const lines = all(output, summary).join("\n");
  if (!lines && !empty.test(output)) return undefined;
  return { passed: sum(lines, /(\d+) x?passed/g), failed: sum(lines, /(\d+) failed/g), broken: broken.test(output) };
}

/** One row for each runner. A row answers only when it recognises the output. */
const RUNNERS: Record<string, Reader> = {
  "node:test": (output, isFile) => {
    if (/^Could not find '/m.test(output)) return { passed: 0, failed: 0 };
    if (!/^[#ℹ] tests \d+$/m.test(output)) return undefined;
    // A file with no tests, or one that fails to load, is reported as a test named after the file.
    const files = (result: RegExp): number =>
      new Set(all(output, result).filter((name) => isFile(name.replaceAll("\\\\", "\\")))).size;
    return {
      passed: sum(output, /^[#ℹ] pass (\d+)$/gm) - files(/^(?:ok \d+ -|✔) (.+\.[cm]?[jt]sx?)(?: \([\d.]+ms\))?$/gm),
      failed: sum(output, /^[#ℹ] (?:fail|cancelled) (\d+)$/gm),
      broken: files(/^(?:not ok \d+ -|✖) (.+\.[cm]?[jt]sx?)(?: \([\d.]+ms\))?$/gm) > 0,
    };
  },
  Vitest: (output) =>
    worded(
      output,
      /^ +Tests {2}(.+)$/gm,
      /^No test files found/m,
      /Failed Suites \d+[^\n]*\n(?![^]*No test (?:suite )?found in)/,
    ),
  Jest: (output) =>
    worded(
      output,
      /^Tests: +(.*\d+ total)$/gm,
      /^No tests found/m,
      /Test suite failed to run\s+(?!\s|Your test suite must contain)/,
    ),
  pytest: (output) =>
    worded(
      output,
      /^=* ?((?:no tests ran|[1-9]\d* (?:passed|failed|skipped|deselected|x(?:failed|passed)|warnings?|errors?)\b).* in [\d.]+ ?s.*)$/gm,
      /^ERROR: (?:file or directory )?not found: |^=* ?(?:\d+(?:\/\d+)?|no) tests? collected\b.* in [\d.]+s/m,
      /\b\d+ errors?\b.* in [\d.]+ ?s/,
    ),
  // With -qq, pytest prints its progress marks and no summary.
  "pytest -qq": (output) => {
    const marks = all(output, /^([.sxXFE]+) +\[ *\d+%\]$/gm).join("");
    return marks && !/ in [\d.]+ ?s\b/.test(output)
      ? { passed: all(marks, /[.X]/g).length, failed: all(marks, /[FE]/g).length }
      : undefined;
  },
  "the JSON report": (output) =>
    output.includes('"numPassedTests":')
      ? { passed: sum(output, /"numPassedTests": ?(\d+)/g), failed: sum(output, /"numFailedTests": ?(\d+)/g) }
      : undefined,
  unittest: (output) => {
    if (!/^Ran \d+ tests? in /m.test(output)) return undefined;
    const results = all(output, /^(?:OK|FAILED|NO TESTS RAN) \((.*)\)$/gm).join(", ");
    const failed = sum(results, /(?<!expected )(?:failures|errors)=(\d+)/g);
    const passed =
      sum(output, /^Ran (\d+) tests? in /gm) - failed - sum(results, /(?:skipped|expected failures)=(\d+)/g);
    // Skipped subtests are counted as skips but not as tests, so the marks are looked at too.
    const sawPass = /^(?=[.sxuFE]*\.)[.sxuFE]+\n-{70}$|\.\.\. ok$/m.test(output);
    return { passed: Math.max(passed, Number(sawPass)), failed, broken: output.includes("_FailedTest") };
  },
  "go test": (output) => {
    const packages = all(output, /^(?:ok {2}|FAIL|\? {3})\t\S+[\t ].*$|^\t\S+\t\tcoverage: .*$/gm);
    if (
      packages.length === 0 &&
      !/^go: warning: .* matched no packages|^testing: warning: no tests to run/m.test(output)
    )
      return undefined;
    const ran = packages.filter((line) => line.startsWith("ok") && !line.includes("[no tests to run]")).length;
    const passed = /^=== RUN /m.test(output) ? all(output, /^[ \t]*--- PASS: /gm).length : ran;
    return {
      passed,
      failed: all(output, /^[ \t]*--- FAIL: /gm).length,
      broken: /\[(?:build|setup) failed\]|^panic: /m.test(output),
    };
  },
  "cargo test": (output) => worded(output, /^test result: (.+)$/gm, /(?!)/, /^error: could not compile/m),
  Mocha: (output) =>
    /^ +\d+ passing \(/m.test(output)
      ? { passed: sum(output, /^ +(\d+) passing/gm), failed: sum(output, /^ +(\d+) failing/gm) }
      : undefined,
};

/** The counts of each runner that shows in the output. */
export function testCounts(output: string, isFile: (path: string) => boolean): (TestCounts & { runner: string })[] {
  return Object.entries(RUNNERS).flatMap(([runner, read]) => {
    const counts = read(output, isFile);
    return counts ? { ...counts, runner } : [];
  });
}

/** Last words by which a runner says that it failed, though it may count no failed test. */
const FAILED_RUN = [
  /^=* ?(?:\d+ \w+, )*[1-9]\d* errors? in [\d.]+ ?s/m,
  /^FAILED \([\w =,]+\)$/m,
  /^error: (?:could not compile|(?:doc)?test failed)/m,
  /^FAIL(?:\t\S+[\t ].*)?$/m,
  /^ +(?:Test Files {2}\d+ failed|Errors {2}\d+ errors?$)/m,
  /^Test Suites: \d+ failed/m,
  /^npm (?:error|ERR!) Lifecycle script .* failed/m,
  /^make(?:\[\d+\])?: \*\*\* .*(?:Error \d+|Stop\.)$/m,
];

export const saysItFailed = (output: string): boolean => FAILED_RUN.some((pattern) => pattern.test(output));
