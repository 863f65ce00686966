import { countEach } from "../common/collections";
import type { Run, Version } from "../history/events";

/** Gives one name to versions that differ only by what a check wrote. */
export class VersionNames {
  private readonly programs = new Map<string, string>();
  private readonly tests = new Map<string, string>();
  /** Events of format 1 have only the whole fingerprint, so that is what links them to later ones. */
  private readonly byFingerprint = new Map<string, string>();
  private readonly runs: { hunks: string[]; program: string; programAfter: string }[] = [];

  program(program: string): string {
    return this.programs.get(program) ?? program;
  }

  /** Gives the name of a program, and remembers it. */
  register(fingerprint: string, program: string): string {
    const name = this.programs.get(program) ?? this.byFingerprint.get(fingerprint) ?? program;
    this.programs.set(program, name);
    this.byFingerprint.set(fingerprint, name);
    return name;
  }

  of(run: Run): Version {
    const { fingerprint, version, versionAfter } = run;
    const earlier = this.programs.has(version.program) ? undefined : this.earlierName(run);
    if (earlier !== undefined) this.programs.set(version.program, earlier);
    const name = this.register(fingerprint, version.program);
    const last = this.runs.at(-1);
    // What the last run left is the program that it ran, even if that has had another name.
    const program = last?.programAfter === version.program ? last.program : name;
    const tests = this.tests.get(version.tests) ?? version.tests;
    this.tests.set(version.tests, tests);
    if (!this.programs.has(versionAfter.program)) this.programs.set(versionAfter.program, program);
    if (!this.tests.has(versionAfter.tests)) this.tests.set(versionAfter.tests, tests);
    this.runs.push({ hunks: run.hunks, program, programAfter: versionAfter.program });
    return { program, tests };
  }

  /** Recognises an earlier program that looks new because of a check's files. */
  private earlierName({ generated, hunks, versionAfter }: Run): string | undefined {
    // After an edit is undone, what was built from the edit is still there until the check builds again.
    const rebuilt = this.programs.get(versionAfter.program);
    if (rebuilt !== undefined && rebuilt !== this.runs.at(-1)?.program) return rebuilt;
    if (generated.length === 0) return undefined;
    // These files have just stopped being code. A hunk's digest ends with its file.
    const inCode = (ids: string[]): string =>
      ids.filter((id) => !generated.some((file) => id.endsWith(` ${file}`))).join();
    const present = inCode(hunks);
    return this.runs.findLast((run) => inCode(run.hunks) === present)?.program;
  }
}

interface CheckRecord {
  /** The fewest failures so far. A pass has 0. */
  fewestEver: number;
  /** The number to beat for each version of the tests, since new failing tests are new work. */
  fewestByTests: Map<string, number>;
  last: Version & { failures: number };
  namesFailures: boolean;
}

/** A suite that does not load, or gives no count, is worse than any number of failures. */
const failuresOf = (run: Run): number => (run.outcome === "passed" ? 0 : (run.failing ?? Infinity));

/** Tells the runs that got somewhere. Each kind of progress can happen only once, so circles make none. */
export class ProgressRecord {
  private readonly checks = new Map<string, CheckRecord>();
  /** For each test that has never passed, the program on which it last failed. */
  private readonly redTests = new Map<string, string>();
  private readonly passedTests = new Set<string>();
  private readonly lastRuns = new Map<string, Run>();
  /** The tests and errors that have stopped failing once. */
  private readonly mended = new Set<string>();

  /**
   * Only a check's first pass is progress with no change to the program. Tests can be added and edited without end.
   * `isSound` says that nothing speaks against the program, so that new failures can be put down to new tests.
   */
  add(
    run: Run,
    version: Version,
    { isSound, keepsLastChange }: { isSound: boolean; keepsLastChange: boolean },
  ): boolean {
    const byName = this.addTests(run, version);
    const byCount = this.addCheck(run, version, isSound);
    const byFailure = this.addFailures(run, keepsLastChange);
    return byName || byCount || byFailure;
  }

  /** What the work itself broke, as a rename does, is mended only if that work stays. */
  private addFailures(run: Run, keepsLastChange: boolean): boolean {
    const last = this.lastRuns.get(run.key);
    this.lastRuns.set(run.key, run);
    const saysWhatFails = run.outcome === "passed" || run.failedTests.length + (run.errors?.length ?? 0) > 0;
    if (!last || last.fingerprint === run.fingerprint || !saysWhatFails) return false;
    // A test that was deleted, or did not load, fails no more either.
    const testsRan =
      failuresOf(run) < Infinity && (last.version.tests === run.version.tests || run.passing > last.passing);
    const left = countEach([...run.failedTests, ...(run.errors ?? [])]);
    const gone = [...countEach([...(testsRan ? last.failedTests : []), ...(last.errors ?? [])])].flatMap(
      ([key, count]) => ((left.get(key) ?? 0) < count ? `${run.key} ${key} ${left.get(key) ?? 0}` : []),
    );
    const isNew = gone.some((failure) => !this.mended.has(failure));
    if (keepsLastChange) for (const failure of gone) this.mended.add(failure);
    return isNew && keepsLastChange;
  }

  /** Once a piece of work passes, the next may break and mend the same things. */
  forgetMended(): void {
    this.mended.clear();
  }

  /** A run on code that was run before is no progress, but the next run is compared with it. */
  addRerun(run: Run, version: Version): void {
    this.lastRuns.set(run.key, run);
    const check = this.checks.get(run.key);
    if (check) check.last = { ...version, failures: failuresOf(run) };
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

  private addCheck(run: Run, version: Version, isSound: boolean): boolean {
    const failures = failuresOf(run);
    const latest = { ...version, failures };
    const namesFailures = run.failedTests.length > 0;
    const check = this.checks.get(run.key);
    if (!check) {
      const fewestByTests = new Map([[version.tests, failures]]);
      this.checks.set(run.key, { fewestEver: failures, fewestByTests, last: latest, namesFailures });
      return false;
    }
    check.namesFailures ||= namesFailures;
    const { last, fewestEver, fewestByTests } = check;
    const toBeat = fewestByTests.get(version.tests);
    // A suite that did not load could not name its failures, so a first pass is all that shows of the fix.
    const passesOnceLoaded = last.failures === Infinity && run.passedTests.length > 0;
    const isBetter = failures < (toBeat ?? fewestEver) || passesOnceLoaded;
    const isFirstPass = failures === 0 && fewestEver > 0;
    fewestByTests.set(version.tests, Math.min(failures, toBeat ?? this.numberToBeat(check, run, version, isSound)));
    check.fewestEver = Math.min(fewestEver, failures);
    check.last = latest;
    return isFirstPass || (isBetter && version.program !== last.program);
  }

  /** The number to beat for new tests. It rises by the failures that they brought, and not by those of a bad edit. */
  private numberToBeat(check: CheckRecord, run: Run, { program }: Version, isSound: boolean): number {
    const { last } = check;
    const failures = failuresOf(run);
    const before = check.fewestByTests.get(last.tests) ?? check.fewestEver;
    const isSameProgram = program === last.program;
    if (isSameProgram && last.failures !== Infinity) return Math.max(0, before + failures - last.failures);
    const brokeOldTests = run.failedTests.length > 0 && run.failedTests.every((test) => this.passedTests.has(test));
    if (!isSameProgram && isSound && !brokeOldTests) return failures;
    // The number may be that of tests that are gone. Where tests have names, those show any progress.
    return check.namesFailures ? check.fewestEver : before;
  }
}
