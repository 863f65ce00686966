import { fullTestName, tallyOf, type Tally, type TestResult } from "../results/test-result";
import { noTest, sum, type Printed } from "./reader";

/** Without `.PHONY`, a folder named `test` makes the target of that name look built. */
export const readMake = ({ text }: Printed): Tally | undefined =>
  /^g?make(?:\[\d+\])?: [`'‘](?:tests?|spec|check)['’] is up to date\.$/m.test(text)
    ? { ...noTest(), isSilent: true }
    : undefined;

function statusOf(result: string): TestResult["status"] {
  if (result.startsWith("Passed")) return "passed";
  return /^\*{3}(?:Skipped|Not Run \(Disabled\))/.test(result) ? "skipped" : "failed";
}

export function readCtest({ command, text }: Printed): Tally | undefined {
  const results = text.matchAll(/^ *\d+\/\d+ Test +#\d+: (.+?) \.+ *((?:Passed|\*{3}).*)/gm);
  const tests = Array.from(results, ([, name, result = ""]) => ({
    name: fullTestName(name),
    status: statusOf(result),
  }));
  const total = sum(text, /^\d+% tests passed.* out of (\d+)$/gm);
  const broken = /^Unable to find executable: /m.test(text);
  if (tests.length > 0 && tests.length >= total) return { ...tallyOf(tests), broken };
  if (total > 0) {
    const failed = sum(text, /^\d+% tests passed, (\d+) tests? failed/gm);
    const skipped = text.match(/^\t *\d+ - .* \(Skipped\)$/gm)?.length ?? 0;
    return { passed: total - failed - skipped, failed, tests, broken };
  }
  if (/^No tests were found!!!$|^No test configuration file found!$/m.test(text)) return noTest();
  return /\bctest\b/.test(command) && /^Total Tests: \d+$/m.test(text) ? { ...noTest(), isSilent: true } : undefined;
}
