import { failure, type Tally } from "../results/test-result";
import { commandWordsIn } from "../shell/command-line";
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

/** `mvn package -DskipTests` is a build, and no test is expected of it. */
function asksForTests(command: string): boolean {
  const words = commandWordsIn(command);
  return words.includes("test") || (words.includes("verify") && !/-D\S*skip/i.test(command));
}

export function readMaven({ command, code, text, isPartial }: Printed): Tally | undefined {
  // The line of each class goes on with its time. That of a module ends here.
  const summaries = captures(
    text,
    /^(?:\[\w+\] )?(Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+)(?:, Flakes: \d+)?$/gm,
  );
  const broken = /^\[ERROR\] (?:COMPILATION ERROR|.*The forked VM terminated)/m.test(text);
  // The tests of a plugin run builds of their own.
  const problem = captures(text, /^\[INFO\] BUILD (\w+)$/gm).at(-1) === "FAILURE" ? SAYS_IT_FAILED : undefined;
  if (summaries.length > 0) {
    const totals = summaries.join("\n");
    const failed = sum(totals, /(?:Failures|Errors): (\d+)/g);
    const passed = sum(totals, /run: (\d+)/g) - failed - sum(totals, /Skipped: (\d+)/g);
    const tests = Array.from(
      text.matchAll(/^\[ERROR\] {3}([\w$]+)\.([\w$]+)\S* (.*)/gm),
      ([, suite, name, message]) => ({
        ...failure(suite, name),
        message,
      }),
    );
    return { passed, failed, tests: failed > 0 ? tests : [], broken, problem };
  }
  if (/^\[ERROR\] .*: No tests (?:were executed|matching pattern)/m.test(text)) return noTest();
  if ((broken && code !== 0) || problem) return { ...noTest(), isSilent: true, broken, problem };
  const ranSurefire = /^\[INFO\] --- (?:maven-)?surefire/m.test(text) && !isPartial;
  const isSkipped = /\bmvn[wd]?\b/.test(command) && /-D(?:skipTests|maven\.test\.skip)(?:=true)?(?:\s|$)/.test(command);
  const saysNone = /^\[INFO\] (?:No tests to run|Tests are skipped)\.$/m.test(text);
  return asksForTests(command) && (ranSurefire || isSkipped || saysNone) ? { ...noTest(), isSilent: true } : undefined;
}
