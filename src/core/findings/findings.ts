import type { Definition } from "../approval/definition";
import type { ChangedFile } from "../code/repository";
import { globMatcher } from "../common/globs";
import { baseName, found, numberDuplicates, plainChange, type FileChange, type Found } from "./change";
import { dependencyChanges } from "./dependencies";
import { hunksOf, lineCounts, type Hunk } from "./hunks";
import { programFiles, silencedProblems } from "./shallow-repairs";
import { switchedOffTests } from "./tests/switched-off";
import { newBranches, specialCases, type Candidate } from "./tests/test-literals";

/** What the diff shows, apart from the history. */
export interface DiffReading {
  files: (Omit<ChangedFile, "preexisting" | "isTest"> & { id: string })[];
  findings: Found[];
  hunks: Hunk[];
  /** Tests that were too large to search for the literal of a new branch. */
  unsearched: string[];
}

export interface DiffToRead {
  /** The task's folder, from the repository's root. */
  folder: string;
  changes: FileChange[];
  /** The same, with each approved test measured from how it was approved. */
  changesSinceApproval?: FileChange[];
  /** What others changed in those tests since. It came in with the base, and is not the task's doing. */
  changesOfBase?: FileChange[];
  scope: Pick<Definition, "allow" | "forbid">;
  /** The tests that hold any of these strings, and maybe other files. */
  search(strings: string[]): Promise<Candidate[]>;
}

function outOfScope(
  files: (DiffReading["files"][number] & { firstLine: number })[],
  { scope, folder }: DiffToRead,
): Found[] {
  // A list of nothing but exceptions, such as `!docs/**`, allows all else.
  const namesPaths = scope.allow.some((glob) => !glob.startsWith("!"));
  const isAllowed = globMatcher(namesPaths ? scope.allow : ["/", ...scope.allow], folder);
  const isForbidden = globMatcher(scope.forbid, folder);
  return files.flatMap(({ file, status, id, firstLine }) => {
    if (!isForbidden(file) && (scope.allow.length === 0 || isAllowed(file))) return [];
    const where = isForbidden(file) ? "in a forbidden path" : "outside the allowed paths";
    const finding = found("out_of_scope", file, firstLine, `${baseName(file)} was ${status}, and is ${where}.`, id);
    return { ...finding, inList: { title: `Changed ${where}`, name: file } };
  });
}

export async function readDiff(input: DiffToRead): Promise<DiffReading> {
  const changes = input.changes.map(plainChange);
  const files = changes.map((change) => ({
    file: change.file,
    status: change.status,
    id: change.id,
    ...lineCounts(change),
  }));
  const sinceBase = switchedOffTests(changes);
  const known = new Set([...sinceBase, ...switchedOffTests(input.changesOfBase ?? [])].map(({ id }) => id));
  const sinceApproval = switchedOffTests(input.changesSinceApproval ?? []).filter(({ id }) => !known.has(id));
  const before = programFiles(changes, "before");
  const after = programFiles(changes, "after");
  const branches = newBranches(before, after);
  const candidates = branches.length > 0 ? await input.search(branches.map(({ value }) => value)) : [];
  const special = specialCases(branches, candidates);
  return {
    files: files.map(({ file, status, id, added, removed }) => ({ file, status, id, added, removed })),
    findings: numberDuplicates([
      ...outOfScope(files, input),
      ...changes.flatMap(dependencyChanges),
      ...sinceBase,
      ...sinceApproval,
      ...silencedProblems(before, after),
      ...special.findings,
    ]),
    hunks: changes.flatMap(hunksOf),
    unsearched: special.unread,
  };
}
