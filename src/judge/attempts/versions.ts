import type { Run, Version } from "../events";

/** Gives one name to versions that differ only by what a check wrote. */
export class VersionNames {
  private readonly programs = new Map<string, string>();
  private readonly tests = new Map<string, string>();
  /** Events of format 1 have only the whole fingerprint, so that is what links them to later ones. */
  private readonly byFingerprint = new Map<string, string>();

  program(program: string): string {
    return this.programs.get(program) ?? program;
  }

  approved(fingerprint: string, program: string): string {
    const name = this.programs.get(program) ?? this.byFingerprint.get(fingerprint) ?? program;
    this.programs.set(program, name);
    this.byFingerprint.set(fingerprint, name);
    return name;
  }

  of({ fingerprint, version, versionAfter }: Run): Version {
    const program = this.approved(fingerprint, version.program);
    const tests = this.tests.get(version.tests) ?? version.tests;
    this.tests.set(version.tests, tests);
    if (!this.programs.has(versionAfter.program)) this.programs.set(versionAfter.program, program);
    if (!this.tests.has(versionAfter.tests)) this.tests.set(versionAfter.tests, tests);
    return { program, tests };
  }
}
