import { failure, type Tally } from "../results/test-result";
import { captures, placeOf, SAYS_IT_FAILED, sum, type Printed } from "./reader";

export function readRspec({ command, text }: Printed): Tally | undefined {
  const totals = captures(text, /^(\d+ examples?, \d+ failures?(?:, .*)?)$/gm).join("\n");
  if (!totals) return undefined;
  const failed = sum(totals, /\b(\d+) failure/g);
  const passed = sum(totals, /\b(\d+) example/g) - failed - sum(totals, /\b(\d+) pending/g);
  const failures = text.matchAll(/^rspec '?(?:\.\/)?([^\s:[]+)(?::(\d+)|\[\S+) # (.+)$/gm);
  const broken = totals.includes("occurred outside of examples");
  return {
    passed: / --dry-run\b/.test(command) ? 0 : passed,
    failed,
    tests: Array.from(failures, ([, file, line, name]) => ({ ...failure(name), ...placeOf(file, line) })),
    broken,
    ...(broken && { problem: SAYS_IT_FAILED }),
  };
}

export function readMinitest({ text }: Printed): Tally | undefined {
  const totals = captures(text, /^(\d+ runs, \d+ assertions, \d+ failures, \d+ errors, \d+ skips)$/gm).join("\n");
  if (!totals) return undefined;
  const failed = sum(totals, /\b(\d+) (?:failures|errors)/g);
  const failures = text.matchAll(/^(?: +\d+\) )?(?:Failure|Error):\n([^#\n]+)#(.+?)(?: \[(\S+):(\d+)\])?:\n(.*)/gm);
  return {
    passed: sum(totals, /\b(\d+) runs/g) - failed - sum(totals, /\b(\d+) skips/g),
    failed,
    tests: Array.from(failures, ([, suite, name, file, line, message]) => ({
      ...failure(suite, name),
      ...placeOf(file, line),
      message,
    })),
  };
}
