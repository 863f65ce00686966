import { failure, fullTestName, type Tally, type TestResult } from "../results/test-result";
import { captures, distinct, namesAll, noTest, SAYS_IT_FAILED, sum, wordedCounts, type Printed } from "./reader";

const COUNT = String.raw`[1-9]\d* (?:passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?)\b`;
const SUMMARY = new RegExp(String.raw`^(?:=+ )?(?:no tests ran|${COUNT}.*) in [\d.]+ ?s`);
const COLLECTED = /^(?:=+ )?(?:\d+(?:\/\d+)?|no) tests? collected\b.* in [\d.]+s/m;
const UNFINISHED = [
  /^_+ ERROR collecting /m,
  /^!+ (?:Interrupted: |stopping after |KeyboardInterrupt)/m,
  /^(?:INTERNALERROR> |ImportError while loading conftest )/m,
];

const STATUS: Record<string, TestResult["status"]> = {
  PASSED: "passed",
  XPASS: "passed",
  FAILED: "failed",
  ERROR: "failed",
  SKIPPED: "skipped",
  XFAIL: "skipped",
};
const WORD = Object.keys(STATUS).join("|");
/** As -v prints a test, and as the short summary and xdist do. */
const WORD_LAST = new RegExp(String.raw`^(?<id>[^\s:]+::.+?) (?<word>${WORD})(?: |$)`);
const WORD_FIRST = new RegExp(String.raw`^(?:\[gw\d+\] \[ *\d+%\] )?(?<word>${WORD}) (?<rest>[^\s:]+::.+)`);

/** Leaves out what a pytest printed that was started by a test. */
function ownLines(lines: string[]): string[] {
  let depth = 0;
  let isCaptured = false;
  return lines.filter((line) => {
    if (/^-+ Captured /.test(line)) isCaptured = true;
    // With -q, the outer run has no line that starts it.
    if (line.includes("= test session starts =")) depth = Math.max(depth, Number(isCaptured)) + 1;
    const isOwn = depth <= 1;
    if (!SUMMARY.test(line) && !COLLECTED.test(line)) return isOwn;
    if (isOwn) isCaptured = false;
    depth = Math.max(depth - 1, 0);
    return isOwn;
  });
}

function pytestResult(line: string): TestResult[] {
  const { word, id, rest = "" } = (WORD_FIRST.exec(line) ?? WORD_LAST.exec(line))?.groups ?? {};
  const status = STATUS[word ?? ""];
  if (!status) return [];
  // Parameters may hold "::" and " - " themselves.
  const [, path = "", parameters = "", message] = /^([^[\s]+)(\[.*?\](?= - | *$))?(?: - (.*))?/.exec(id ?? rest) ?? [];
  const parts = path.split("::");
  return [
    { name: fullTestName(fullTestName(...parts) + parameters), status, file: parts[0], ...(message && { message }) },
  ];
}

export function readPytest({ command, code, lines }: Printed): Tally | undefined {
  const own = ownLines(lines);
  const text = own.join("\n");
  const summaries = own.filter((line) => SUMMARY.test(line)).join("\n");
  const broken = UNFINISHED.some((pattern) => pattern.test(text));
  const tests = distinct(own.flatMap(pytestResult));
  if (summaries) {
    const { passed, failed } = wordedCounts(summaries);
    const skipped = sum(summaries, /\b(\d+) (?:skipped|xfailed)/g);
    const allNamed = namesAll(tests, passed) && tests.length >= passed + failed + skipped;
    return { passed, failed: failed + sum(summaries, /\b(\d+) errors?\b/g), tests, allNamed, broken };
  }
  // With -qq, pytest prints its progress marks and no summary.
  const marks = captures(text, /^([.sxXFE]+) +\[ *\d+%\]$/gm).join("");
  if (marks) return { passed: captures(marks, /[.X]/g).length, failed: captures(marks, /[FE]/g).length, tests, broken };
  if (code !== 0 && (broken || /^ERROR: (?:file or directory )?not found: /m.test(text)))
    return { ...noTest(), broken };
  const onlyCollects =
    COLLECTED.test(text) || (/\bpytest\b/.test(command) && / --(?:co|collect-only)(?: |$)/.test(command));
  return onlyCollects ? { ...noTest(), isSilent: true } : undefined;
}

/** From Python 3.11 on, the brackets repeat the method's name. */
function unittestName(method: string, place: string): string {
  return fullTestName(place.endsWith(`.${method}`) ? place.slice(0, -method.length - 1) : place, method);
}

function unittestResults(lines: string[]): TestResult[] {
  const tests: TestResult[] = [];
  let running: string | undefined;
  let lastFailure: TestResult | undefined;
  for (const line of lines) {
    const [, word, method, place = ""] = /^(FAIL: |ERROR: |UNEXPECTED SUCCESS: )?(\w+) \(([\w.]+)\)/.exec(line) ?? [];
    if (method && word) {
      lastFailure = failure(unittestName(method, place));
      if (!place.includes("_FailedTest")) tests.push(lastFailure);
    } else if (method) running = unittestName(method, place);
    else if (lastFailure && /^[\w.]+(?:Error|Exception)\b/.test(line)) lastFailure.message ??= line;
    // A docstring or the test's own output moves the result to a later line.
    const result = /(?:^|\.\.\. )(ok$|skipped ['"]|expected failure$)/.exec(line)?.[1];
    if (running && result) {
      tests.push({ name: running, status: result === "ok" ? "passed" : "skipped" });
      running = undefined;
    }
  }
  return distinct(tests);
}

export function readUnittest({ lines, text }: Printed): Tally | undefined {
  if (!/^Ran \d+ tests? in [\d.]+s$/m.test(text)) return undefined;
  const results = captures(text, /^(?:OK|FAILED|NO TESTS RAN) \((.*)\)$/gm).join(", ");
  const ran = sum(text, /^Ran (\d+) tests? in /gm);
  const failed = sum(results, /(?<!expected )(?:failures|errors)=(\d+)/g);
  const passed = ran - failed - sum(results, /(?:skipped|expected failures)=(\d+)/g);
  // Skipped subtests are counted as skips but not as tests, so the marks are looked at too.
  const sawPass = /^(?=[sxuFE]*\.)[.sxuFE]+\n-{70}$|\.\.\. ok$/m.test(text);
  const tests = unittestResults(lines);
  return {
    passed: Math.max(passed, Number(sawPass)),
    failed,
    tests,
    allNamed: tests.length >= ran,
    broken: text.includes("unittest.loader._FailedTest"),
    ...(/^FAILED \([\w =,]+\)$/m.test(text) && { problem: SAYS_IT_FAILED }),
  };
}
