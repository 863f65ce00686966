import { countOf, sumOfTallies, testsIn, type Tally, type TestNode, type TestResult } from "../results/test-result";
import { noTest, placeOf, SAYS_IT_FAILED, shortLines, type Printed } from "./reader";

const PACKAGE = /^(ok {2}|FAIL|\? {3})\t(\S+)[\t ]|^\t\S+\t\tcoverage: /;
const RESULT = /^ *--- (PASS|FAIL|SKIP): (\S{1,300}) \([\d.]+s\)/;
const STATUS: Record<string, TestResult["status"]> = { PASS: "passed", FAIL: "failed" };

/** With -json, each event holds a piece of what -v prints. Those of different packages come mixed. */
function linesOfJson(raw: string): string[] {
  const packages = new Map<unknown, string>();
  for (const line of raw.split("\n").filter((text) => text.startsWith('{"Time":') && text.endsWith("}"))) {
    try {
      const { Package, Output } = JSON.parse(line) as Record<string, unknown>;
      if (typeof Output === "string") packages.set(Package, (packages.get(Package) ?? "") + Output);
    } catch {
      // Something else wrote into the middle of this line.
    }
  }
  return shortLines([...packages.values()].join("\n"));
}

/** The tests of one package. A subtest is named `TestParent/child`. */
function testsOf(lines: string[], packageName: string | undefined): TestResult[] {
  const entries = new Map<string, TestNode>();
  const messages = new Map<string | undefined, Partial<TestResult>>();
  let current: string | undefined;
  for (const line of lines) {
    const [, word = "", name] = RESULT.exec(line) ?? [];
    current = name ?? /^=== (?:RUN|CONT|NAME) +(\S+)/.exec(line)?.[1] ?? current;
    // With -count a test runs again, and one failure is enough.
    if (name && entries.get(name)?.status !== "failed")
      entries.set(name, { name, status: STATUS[word] ?? "skipped", children: [] });
    const [, file, number, message] = /^ +(\w+\.go):(\d+): (.+)/.exec(line) ?? [];
    if (message) messages.set(current, { message, ...placeOf(file, number) });
  }
  const top: TestNode[] = [];
  for (const [name, entry] of entries) {
    if (entry.status === "failed") Object.assign(entry, messages.get(name));
    let cut = name.lastIndexOf("/");
    while (cut > 0 && !entries.has(name.slice(0, cut))) cut = name.lastIndexOf("/", cut - 1);
    const parent = cut > 0 ? entries.get(name.slice(0, cut)) : undefined;
    if (parent) entry.name = name.slice(cut + 1);
    (parent?.children ?? top).push(entry);
  }
  return testsIn(top, packageName);
}

export function readGo(printed: Printed): Tally | undefined {
  const { command, raw, text } = printed;
  const lines = raw.includes('"Action":"output"') ? linesOfJson(raw) : printed.lines;
  const packages: Tally[] = [];
  let start = 0;
  for (const [index, line] of lines.entries()) {
    const match = PACKAGE.exec(line);
    if (!match) continue;
    const own = lines.slice(start, index);
    start = index + 1;
    // A parent passes even if the filter matched none of its subtests.
    const tests = line.includes("[no tests to run]") ? [] : testsOf(own, match[2]);
    const isOk = line.startsWith("ok") && !line.includes("[no tests to run]") && !/ -list[= ]/.test(command);
    const isFailed = line.startsWith("FAIL");
    const isVerbose = own.some((earlier) => earlier.startsWith("=== RUN "));
    packages.push({
      // Without -v, a package's "ok" is all that shows of its tests.
      passed: isVerbose ? countOf(tests, "passed") : Number(isOk),
      failed: isFailed ? countOf(tests, "failed") : 0,
      tests: tests.filter(({ status }) => isFailed || status !== "failed"),
      allNamed: isVerbose || !(isOk || isFailed),
      broken: isFailed && (line.endsWith(" failed]") || own.some((earlier) => earlier.startsWith("panic: "))),
      ...(isFailed && { problem: SAYS_IT_FAILED }),
    });
  }
  if (packages.length === 0)
    return /^go: warning: .* matched no packages|^testing: warning: no tests to run/m.test(text) ? noTest() : undefined;
  return sumOfTallies(packages);
}
