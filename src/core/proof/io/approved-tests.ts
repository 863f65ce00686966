import { commandsOf, type Definition } from "../../approval/definition";
import { smallText, smallTextAt, smallVersions } from "../../code/io/changes";
import { keepFiles, keptCopy } from "../../code/io/kept-files";
import { readCommit } from "../../code/io/working-tree";
import type { FileIds, Tree } from "../../code/tree";
import { digest } from "../../common/digest";
import { statusOf, type FileChange } from "../../findings/change";
import { judgesTheCode } from "../../findings/source-text";
import type { FileVersions, TestsAtApproval } from "../../history/events";
import { testsDiffer } from "../mixed-files";
import { isSettings, testSplit, type Role } from "../test-split";

export const editedSinceApproval = (approvedFiles: FileVersions, present: FileIds): FileVersions =>
  approvedFiles.filter(([file, id]) => (present.get(file) ?? null) !== id);

/** The changes since the base, with each approved file measured from how it was approved. */
export function changesToApprovedFiles(
  root: string,
  approvedFiles: FileVersions,
  present: FileIds,
  sinceBase: FileChange[],
): FileChange[] {
  const edited = editedSinceApproval(approvedFiles, present);
  const isApprovedFile = new Set(approvedFiles.map(([file]) => file));
  const sinceApproval = edited.map(([file, approved]): FileChange => {
    const id = present.get(file);
    const status = statusOf(approved !== null, id !== undefined);
    const change = { file, status, id: digest(`${file}\n${id ?? ""}`), before: "", after: "" };
    const before = approved ? smallTextAt(keptCopy(approved), file) : "";
    const after = id ? smallText(root, file) : "";
    return before === undefined || after === undefined ? { ...change, unread: true } : { ...change, before, after };
  });
  return [...sinceBase.filter(({ file }) => !isApprovedFile.has(file)), ...sinceApproval];
}

/** How the base's own versions of the approved files have changed since they were approved, as by a colleague's commits. */
export async function changesOfBase(
  root: string,
  testsAtApproval: TestsAtApproval,
  base: FileIds,
): Promise<FileChange[]> {
  const then = testsAtApproval.base
    ? await readCommit(root, testsAtApproval.base, []).catch(() => undefined)
    : undefined;
  const moved = testsAtApproval.files.flatMap(([file]) => {
    const from = then?.get(file);
    const to = base.get(file);
    return from && to && from !== to ? { file, from, to } : [];
  });
  const [earlier, later] = await Promise.all([
    smallVersions(root, new Map(moved.map(({ file, from }) => [file, from]))),
    smallVersions(root, new Map(moved.map(({ file, to }) => [file, to]))),
  ]);
  return moved.flatMap(({ file, to }): FileChange[] => {
    const before = earlier.get(file);
    const after = later.get(file);
    if (before === undefined || after === undefined) return [];
    return [{ file, status: "modified", id: digest(`${file}\n${to}`), before, after }];
  });
}

/** The files of a repository that do the judging for a definition, whose checks run in `folder`. */
export class TestFiles {
  readonly roleOf: (file: string) => Role;

  constructor(
    private readonly git: { root: string; tree: Tree },
    private readonly definition: Definition,
    folder: string,
  ) {
    this.roleOf = testSplit(definition, folder, (file) => smallText(git.root, file));
  }

  /** Whole files, and the files of which a part is tests. */
  list(): { whole: string[]; partly: string[] } {
    const { root, tree } = this.git;
    const files = [...tree.files.keys()].sort();
    const hasTests = (file: string): boolean =>
      testsDiffer(file, smallText(root, file) ?? "", "", commandsOf(this.definition));
    return {
      whole: files.filter((file) => this.roleOf(file) === "test"),
      partly: files.filter((file) => this.roleOf(file) === "mixed" && hasTests(file)),
    };
  }

  /** How the tests differ from those that were approved. */
  changesSince(approvedFiles: FileVersions, changes: FileChange[]): FileChange[] {
    const { root, tree } = this.git;
    return changesToApprovedFiles(root, approvedFiles, tree.files, changes)
      .filter(({ file, before, after }) => {
        const role = this.roleOf(file);
        return role === "test" || (role === "mixed" && testsDiffer(file, after, before, commandsOf(this.definition)));
      })
      .sort((a, b) => (a.file < b.file ? -1 : 1));
  }

  /** Whether a change adds or edits a test. A setting alone is none. */
  isToTest({ file, status, before, after }: FileChange): boolean {
    if (file.endsWith(".rs") && testsDiffer(file, after, before, [])) return true;
    return status !== "deleted" && this.roleOf(file) === "test" && !isSettings(file);
  }

  /** Keeps each changed file that may have a part in the judging, so that later edits can be measured from it. */
  keep(base: string | null, changes: FileChange[]): TestsAtApproval {
    const files = changes.map(({ file }) => file).filter((file) => this.roleOf(file) !== "code" || judgesTheCode(file));
    return { base, files: keepFiles(this.git.root, files, this.git.tree.files) };
  }
}
