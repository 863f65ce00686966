import { commandsOf, type Definition } from "../../approval/definition";
import type { CodeState } from "../../code/code-state";
import { agentSettingsName } from "../../code/tool-settings";
import type { Diff } from "../../code/io/codebase";
import { differingFiles, fingerprintOf } from "../../code/tree";
import { relativePath } from "../../common/io/paths";
import type { FileChange, Found } from "../../findings/change";
import { editedTests } from "../../findings/tests/edited-tests";
import type { FileVersions } from "../../history/events";
import type { EvidenceFolder } from "../../history/io/evidence-folder";
import type { TestFiles } from "../../proof/io/approved-tests";

/** The code as one assessment saw it. */
export class JudgedCode {
  readonly changedTests?: Set<string>;
  /** A test was added or edited. */
  readonly hasNewTests?: boolean;
  /** How the tests differ from the approved ones. */
  readonly testChanges?: FileChange[];
  readonly editedTests?: Found[];
  readonly editedTestFiles?: string[];
  private readonly changedFiles = new Map<string, string[]>();
  private ofContent?: string;

  constructor(
    readonly state: CodeState,
    readonly diff?: Diff,
    work?: { definition: Definition; testFiles: TestFiles | undefined; approvedFiles: FileVersions },
  ) {
    if (!diff || !work?.testFiles) return;
    const { definition, testFiles } = work;
    this.changedTests = new Set(
      diff.changes.map(({ file }) => file).filter((file) => testFiles.roleOf(file) === "test"),
    );
    this.hasNewTests = diff.changes.some((change) => testFiles.isToTest(change));
    if (commandsOf(definition).length === 0) return;
    this.testChanges = testFiles.changesSince(work.approvedFiles, diff.changes);
    this.editedTests = editedTests(this.testChanges, diff.changesOfBase);
    this.editedTestFiles = this.testChanges
      .filter(({ file, status }) => status !== "added" && testFiles.roleOf(file) === "test")
      .map(({ file }) => file);
  }

  /** Whether the fingerprint covers a file. A tracked file counts, whatever its name. */
  covers(realFile: string): boolean {
    const { git, inputs } = this.state;
    return git !== undefined && inputs.has(relativePath(git.root, realFile));
  }

  /** Whether a changed file is binary, too large to read, or empty. */
  hasNoText(file: string): boolean {
    const change = this.diff?.changes.find((each) => each.file === file);
    return change !== undefined && change.after === "" && (change.status !== "deleted" || change.before === "");
  }

  /** A changed file as it was at the base. */
  textAtBase(file: string): string {
    return this.diff?.changes.find((change) => change.file === file)?.before ?? "";
  }

  /** A test file as it was approved, if it has changed since. */
  textAsApproved(file: string): string | undefined {
    return (this.testChanges ?? this.diff?.changesSinceApproval)?.find((change) => change.file === file)?.before;
  }

  /** Whether this is the fingerprint of the files' content alone. */
  isOfContent(fingerprint: string): boolean {
    const { contents } = this.state;
    return contents.size > 0 && fingerprint === (this.ofContent ??= fingerprintOf(contents));
  }

  /** Undefined if it is not known. A stored list may be of the content alone, and then differs in more than was edited. */
  changedSince(fingerprint: string, stored: EvidenceFolder): string[] | undefined {
    const { inputs, contents } = this.state;
    const then = this.changedFiles.has(fingerprint) || inputs.size === 0 ? undefined : stored.fileList(fingerprint);
    if (then) {
      const isEdited = (file: string): boolean =>
        then.get(file) !== contents.get(file) && (inputs.has(file) || !agentSettingsName(file));
      this.changedFiles.set(fingerprint, differingFiles(then, inputs).filter(isEdited).slice(0, 50));
    }
    return this.changedFiles.get(fingerprint);
  }
}
