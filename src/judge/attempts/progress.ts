import type { Run, Version } from "../events";

interface CheckRecord {
  /** The fewest failures so far. A pass has 0. */
  fewest: number;
  last: { failures: number; program: string };
  hasPassed: boolean;
  testsSeen: Set<string>;
}

/** A suite that does not load, or gives no count, is worse than any number of failures. */
const failuresOf = (run: Run): number => (run.outcome === "passed" ? 0 : (run.failing ?? Infinity));

/** Tells the runs that got somewhere. Each kind of progress can happen only once, so circles make none. */
export class ProgressRecord {
  private readonly checks = new Map<string, CheckRecord>();
  /** For each test that has never passed, the program on which it last failed. */
  private readonly redTests = new Map<string, string>();
  private readonly passedTests = new Set<string>();

  /** Only a check's first pass is progress with no change to the program. Tests can be added and edited without end. */
  add(run: Run, version: Version): boolean {
    const byName = this.addTests(run, version);
    const byCount = this.addCheck(run, version);
    return byName || byCount;
  }

  private addTests({ failedTests, passedTests }: Run, { program }: Version): boolean {
    const hasFixed = passedTests.some((test) => (this.redTests.get(test) ?? program) !== program);
    for (const test of passedTests) {
      this.passedTests.add(test);
      this.redTests.delete(test);
    }
    for (const test of failedTests) if (!this.passedTests.has(test)) this.redTests.set(test, program);
    return hasFixed;
  }

  private addCheck(run: Run, { program, tests }: Version): boolean {
    const failures = failuresOf(run);
    const check = this.checks.get(run.key);
    if (!check) {
      const last = { failures, program };
      this.checks.set(run.key, { fewest: failures, last, hasPassed: failures === 0, testsSeen: new Set([tests]) });
      return false;
    }
    const { last } = check;
    const isNewProgram = program !== last.program;
    const hasImproved = (isNewProgram && failures < check.fewest) || (failures === 0 && !check.hasPassed);
    const brokeOldTests = run.failedTests.length > 0 && run.failedTests.every((test) => this.passedTests.has(test));
    const hasNewFailures = !check.testsSeen.has(tests) && failures > last.failures && !brokeOldTests;
    // New failing tests are new work, and getting each of them to pass is progress again.
    const addsWork = hasNewFailures && (!isNewProgram || last.failures === 0);
    check.fewest = addsWork ? check.fewest + failures - last.failures : Math.min(check.fewest, failures);
    check.last = { failures, program };
    check.hasPassed ||= failures === 0;
    check.testsSeen.add(tests);
    return hasImproved;
  }
}
