import { fullTestName, type Tally, type TestResult } from "../results/test-result";
import { captures, namesAll, noTest, placeOf, SAYS_IT_FAILED, wordedCounts, type Printed } from "./reader";

const STATUS: Record<string, TestResult["status"]> = { ok: "passed", FAILED: "failed" };

/** A doc test's line number changes with every edit above it. */
const nameOf = (path: string): string =>
  fullTestName(...path.replace(/ \(line \d+\)| - (?:should panic|compile fail|compile)$/g, "").split("::"));

export function readCargo({ command, text }: Printed): Tally | undefined {
  const summaries = captures(text, /^test result: (?:ok|FAILED)\. (.+)$/gm).join("\n");
  // Tests of compiler errors print these words too, but before their summary.
  const ending = text.slice(Math.max(text.lastIndexOf("\ntest result: "), 0));
  const broken = /^error: could not compile |^ +process didn't exit successfully: .*\(signal: /m.test(ending);
  const problem = broken || /^error: (?:doc)?test failed/m.test(ending) ? SAYS_IT_FAILED : undefined;
  if (!summaries) {
    if (broken && /\bcargo\b/.test(command)) return { ...noTest(), broken, problem };
    const onlyBuilds = /^ +Executable .*\(.*deps.*\)$/m.test(ending.slice(-1000));
    const isAsked = /\bcargo\b/.test(command) && / --no-run\b| -- .*--list\b/.test(command);
    return onlyBuilds || isAsked ? { ...noTest(), isSilent: true } : undefined;
  }
  const panics = new Map<string, Partial<TestResult>>();
  for (const [, path = "", file, line, message] of text.matchAll(
    /^thread '(\S+)'[ (\d)]* panicked at (\S+):(\d+):\d+:\n(.*)/gm,
  ))
    panics.set(path, { message, ...placeOf(file, line) });
  const results = [
    ...text.matchAll(/^test (.+?) \.\.\. (ok|FAILED|ignored)\b/gm),
    ...text.matchAll(/^(\S+) --- (FAILED)$/gm),
  ];
  const tests = results.map(([, path = "", word = ""]) => ({
    name: nameOf(path),
    status: STATUS[word] ?? "skipped",
    ...(word === "FAILED" && panics.get(path)),
  }));
  const counts = wordedCounts(summaries);
  return { ...counts, tests, allNamed: namesAll(tests, counts.passed), broken, problem };
}
