import { failure, type Tally } from "../test-result";
import { captures, noTest, SAYS_IT_FAILED, shortLines, sum, type Printed } from "./reader";

/** How each test task ended: "UP-TO-DATE", "NO-SOURCE", "SKIPPED", or "" if it ran. */
function testTasks(lines: string[]): string[] {
  return lines.flatMap((line) => {
    const [, path = "", outcome = ""] = /^(?:> Task )?(:[\w.:-]+)(?: ([A-Z-]+))?/.exec(line) ?? [];
    return /:(?:test|(?!clean|compile)\w+Test)$/.test(path) ? outcome : [];
  });
}

export const isGradleUpToDate = (output: string): boolean =>
  output.includes("BUILD SUCCESSFUL") && testTasks(shortLines(output)).includes("UP-TO-DATE");

/** Gradle prints only failures. What passed is in its reports. */
export function readGradle({ command, lines, text, isPartial }: Printed): Tally | undefined {
  const result = captures(text, /^BUILD (SUCCESSFUL|FAILED) in /gm).at(-1);
  if (!result) return undefined;
  if (/^ *> No tests found for given includes|did not discover any tests/m.test(text)) return noTest();
  if (result === "FAILED") {
    const failed = sum(text, /^\d+ tests? completed, (\d+) failed/gm);
    return {
      passed: sum(text, /^(\d+) tests? completed/gm) - failed - sum(text, /^\d+ tests? completed.* (\d+) skipped$/gm),
      failed,
      tests: Array.from(text.matchAll(/^([\w$]\S* > .+) FAILED$/gm), ([, name]) => failure(name)),
      isSilent: true,
      broken: /^ *> Compilation (?:failed|error)/m.test(text),
      problem: SAYS_IT_FAILED,
    };
  }
  const tasks = testTasks(lines);
  const hasNone = tasks.length > 0 && tasks.every((outcome) => outcome === "NO-SOURCE" || outcome === "SKIPPED");
  return hasNone && !isPartial && /[\s:]test\b/.test(command) ? { ...noTest(), isSilent: true } : undefined;
}
