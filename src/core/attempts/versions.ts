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
