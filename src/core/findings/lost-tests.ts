import { clip } from "../common/text";
import { testKey } from "../history/events";
import type { TaskHistory } from "../history/task-history";
import type { Result } from "../verdict/states";
import { found, type Found } from "./change";

const MOCHA_HOOK = /"(?:before|after) (?:all|each)" hook/;

/**
 * Approved tests that were seen to fail and never to pass, though their check passes now. However they were switched
 * off, it shows in the runs. `file` is where the findings point.
 */
export function lostTests(results: Result[], { approvals, runs }: TaskHistory, file: string): Found[] {
  const approvedVersion = approvals.findLast(({ tests }) => tests !== null)?.tests;
  const passingWithEditedTests = new Set(
    results.flatMap(({ state, run }) => {
      if (state !== "verified" || run?.outcome !== "passed") return [];
      return run.namesPasses && run.version.tests !== approvedVersion ? run.key : [];
    }),
  );
  if (!approvedVersion || passingWithEditedTests.size === 0) return [];
  const hasPassed = new Set(runs.flatMap(({ passedTests }) => passedTests));
  const names = runs
    .filter(({ key, version }) => passingWithEditedTests.has(key) && version.tests === approvedVersion)
    .flatMap(({ failures, failedTests }) => failures.filter(({ name }) => failedTests.includes(testKey(name))))
    .filter(({ name, isAssertion }) => !isAssertion && !MOCHA_HOOK.test(name) && !hasPassed.has(testKey(name)))
    .map(({ name }) => name);
  return [...new Set(names)].map((name) => {
    const message = `The test "${clip(name, 160)}" failed as it was approved, and has never passed. It no longer runs under that name.`;
    return found("weakened_test", file, 1, message, `lost ${name}`);
  });
}
