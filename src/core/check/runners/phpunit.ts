import { failure, type Tally } from "../results/test-result";
import { captures, noTest, sum, type Printed } from "./reader";

export function readPhpunit({ text }: Printed): Tally | undefined {
  const totals = captures(text, /^(Tests: \d+, Assertions: \d+.*)\.$/gm).join("\n");
  const clean = sum(text, /^OK \((\d+) tests?, \d+ assertions?\)$/gm);
  if (!totals && clean === 0) return /^No tests executed!$/m.test(text) ? noTest() : undefined;
  const failed = sum(totals, /, (?:Failures|Errors): (\d+)/g);
  // Skipped and risky tests are listed in the same way, under headings of their own.
  const lists = text.split(/^There (?:was|were) \d+ /m).filter((list) => /^(?:failure|error)s?:\n/.test(list));
  const failures = lists.join("\n").matchAll(/^\d+\) ([\w\\]+)::(.+)\n(.*)/gm);
  return {
    passed: clean + sum(totals, /Tests: (\d+)/g) - failed - sum(totals, /, (?:Skipped|Incomplete): (\d+)/g),
    failed,
    tests: Array.from(failures, ([, suite, name = "", message]) => ({
      ...failure(suite, name.replace(/( with data set (?:#\d+|"[^"]*")) \(.*/, "$1")),
      message,
    })),
  };
}
