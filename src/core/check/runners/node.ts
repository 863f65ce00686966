import { countOf, testsIn, type Tally, type TestNode, type TestResult } from "../results/test-result";
import { messageAt, noTest, Outline, placeOf, sum, type Printed } from "./reader";

// In older versions, a suite's result has the mark that opens it.
const RESULT = /^( *)([✔✖﹣⚠▶]) (.*) \([\d.]+ms\)( # .*)?$/;

function statusOf(mark: string, directive: string | undefined): TestResult["status"] {
  if (directive || mark === "﹣" || mark === "⚠") return "skipped";
  return mark === "✖" ? "failed" : "passed";
}

function readSpec({ lines, text }: Printed): Tally {
  const outline = new Outline();
  const failures = new Map<string, TestNode[]>();
  let results = 0;
  for (const [index, line] of lines.entries()) {
    const [, indent = "", mark, name = "", directive] = RESULT.exec(line) ?? [];
    if (!mark) continue;
    // After the totals, each failure comes again with its place and its error.
    const place = /^test at (.+):(\d+):\d+$/.exec(lines[index - 1] ?? "");
    if (place) {
      const entry = failures.get(name)?.find((candidate) => !candidate.file);
      if (entry) Object.assign(entry, placeOf(place[1], place[2]), { message: messageAt(lines, index + 1) });
      continue;
    }
    const entry = outline.add(indent.length, { name, status: statusOf(mark, directive) });
    results++;
    const namesakes = failures.get(name) ?? [];
    if (entry.status === "failed" && namesakes.length < 20) failures.set(name, [...namesakes, entry]);
  }
  const passed = sum(text, /^ℹ pass (\d+)$/gm);
  const failed = sum(text, /^ℹ (?:fail|cancelled) (\d+)$/gm);
  // The totals overrule the lines: a test can print one like them, and an empty suite looks like a passing test.
  const counted = { passed, failed, skipped: 1 };
  const tests = testsIn(outline.top.entries).filter(({ status }) => counted[status] > 0);
  if (results < sum(text, /^ℹ (?:tests|suites) (\d+)$/gm)) return { passed, failed, tests, countsFilesAsTests: true };
  return {
    passed: Math.min(passed, countOf(tests, "passed")),
    failed: countOf(tests, "failed") || failed,
    tests,
    allNamed: true,
    countsFilesAsTests: true,
  };
}

/** node:test, unless it prints TAP or XML. */
export function readNode(printed: Printed): Tally | undefined {
  const { command, text } = printed;
  if (/^ℹ tests \d+$/m.test(text)) return readSpec(printed);
  const isRunner = / --test\b/.test(command) || /^> .*node.* --test\b/m.test(text.slice(0, 2000));
  if (isRunner && /^Could not find '.*'$/m.test(text)) return noTest();
  // A dot stands for a skipped test or an empty file too, so it does not show that a filter matched.
  const isFilteredDots = /--test-reporter[= ]dot\b/.test(command) && /--test-(?:name-pattern|only)\b/.test(command);
  return isFilteredDots ? { ...noTest(), isSilent: true } : undefined;
}
