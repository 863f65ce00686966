import { commandsOf, type Contract } from "../../judge/contract";
import type { FileChange } from "../../judge/drift/change";
import { configuresTests } from "../../judge/drift/test-config";
import { judgesTheCode } from "../../judge/drift/source-text";
import type { PinnedFiles, PinnedTests } from "../../judge/events";
import { testsDiffer } from "../../judge/proof/mixed-files";
import { testSplit, type Role } from "../../judge/proof/test-split";
import { smallText } from "./changes";
import { changesSincePins, pinFiles } from "./pins";
import type { Tree } from "./working-tree";

/** The files of a repository that do the judging for a contract, whose checks run in `folder`. */
export class TestFiles {
  readonly roleOf: (file: string) => Role;

  constructor(
    private readonly git: { root: string; tree: Tree },
    private readonly contract: Contract,
    folder: string,
  ) {
    this.roleOf = testSplit(contract, folder, (file) => smallText(git.root, file));
  }

  /** Whole files, and the files of which a part is tests. */
  list(): { whole: string[]; partly: string[] } {
    const { root, tree } = this.git;
    const files = [...tree.files.keys()].sort();
    const hasTests = (file: string): boolean =>
      testsDiffer(file, smallText(root, file) ?? "", "", commandsOf(this.contract));
    return {
      whole: files.filter((file) => this.roleOf(file) === "test"),
      partly: files.filter((file) => this.roleOf(file) === "mixed" && hasTests(file)),
    };
  }

  /** How the tests differ from those that were pinned. */
  changesSince(pins: PinnedFiles, changes: FileChange[]): FileChange[] {
    const { root, tree } = this.git;
    return changesSincePins(root, pins, tree.files, changes)
      .filter(({ file, before, after }) => {
        const role = this.roleOf(file);
        return role === "test" || (role === "mixed" && testsDiffer(file, after, before, commandsOf(this.contract)));
      })
      .sort((a, b) => (a.file < b.file ? -1 : 1));
  }

  /** Keeps each changed file that may have a part in the judging, so that later edits can be measured from it. */
  pin(base: string | null, changes: FileChange[]): PinnedTests {
    const files = changes
      .map(({ file }) => file)
      .filter((file) => this.roleOf(file) !== "code" || judgesTheCode(file) || configuresTests(file));
    return { base, files: pinFiles(this.git.root, files, this.git.tree.files) };
  }
}
