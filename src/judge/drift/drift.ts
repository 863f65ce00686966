import type { Contract } from "../contract";
import { globMatcher } from "../globs";
import type { ChangedFile } from "../snapshot";
import { baseName, found, type FileChange, type Found } from "./change";
import { dependencyChanges } from "./dependencies";
import { hunksOf, lineCounts, type Hunk } from "./hunks";
import { silencedProblems } from "./shallow-repairs";
import { narrowedTestRuns } from "./test-config";
import { newBranches, specialCases } from "./test-literals";
import { weakenedTests } from "./weakened-tests";

/** What the diff shows, apart from the history. */
export interface Drift {
  files: (Omit<ChangedFile, "preexisting"> & { id: string })[];
  findings: Found[];
  hunks: Hunk[];
}

export interface DriftInput {
  changes: FileChange[];
  scope: Pick<Contract, "allow" | "forbid">;
  /** The task's folder, from the repository's root. */
  folder: string;
  /** The contract's commands, which run in that folder. */
  commands: string[];
  /** A file as it is now, by its path from the repository's root. */
  readText(file: string): string | undefined;
  /** The source files that hold any of these strings. */
  search(strings: string[]): Promise<{ file: string; text: string }[]>;
}

export async function driftOf(input: DriftInput): Promise<Drift> {
  const { scope, folder } = input;
  const clean = (text: string): string => text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  const changes = input.changes.map((change) => ({
    ...change,
    before: clean(change.before),
    after: clean(change.after),
  }));
  const files = changes.map((change) => ({
    file: change.file,
    status: change.status,
    id: change.id,
    ...lineCounts(change),
  }));
  const [allowed, forbidden] = [globMatcher(scope.allow, folder), globMatcher(scope.forbid, folder)];
  const outOfScope = files.flatMap(({ file, status, id, firstLine }) => {
    const where = forbidden(file)
      ? "in a forbidden path"
      : scope.allow.length > 0 && !allowed(file)
        ? "outside the allowed paths"
        : undefined;
    return where ? found("out_of_scope", file, firstLine, `${baseName(file)} was ${status}, and is ${where}.`, id) : [];
  });
  const branches = newBranches(changes);
  const findings = [
    ...outOfScope,
    ...changes.flatMap(dependencyChanges),
    ...weakenedTests(changes),
    ...changes.flatMap(narrowedTestRuns),
    ...silencedProblems(changes),
    ...(branches.length > 0 ? specialCases(branches, await input.search(branches.map(({ value }) => value))) : []),
  ];
  // Two like changes in one file are two findings, so accepting one does not cover the other.
  const seen = new Map<string, number>();
  const distinct = findings.map((finding) => {
    const twins = seen.get(finding.id) ?? 0;
    seen.set(finding.id, twins + 1);
    return twins > 0
      ? found(finding.kind, finding.file, finding.line, finding.message, `${finding.id} ${twins}`)
      : finding;
  });
  return {
    files: files.map(({ file, status, id, added, removed }) => ({ file, status, id, added, removed })),
    findings: distinct,
    hunks: changes.flatMap(hunksOf),
  };
}
