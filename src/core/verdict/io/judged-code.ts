import type { CodeState } from "../../code/code-state";
import { isAgentSettings } from "../../code/io/agent-setup";
import type { Diff } from "../../code/io/codebase";
import { differingFiles, fingerprintOf, type FileIds } from "../../code/tree";
import { relativePath } from "../../common/io/paths";
import type { FileChange } from "../../findings/change";
import type { DiffReading } from "../../findings/findings";
import type { EarlierWork } from "../../history/events";
import type { EvidenceFolder } from "../../history/io/evidence-folder";
import type { TaskHistory } from "../../history/task-history";
import type { TestFiles } from "../../proof/io/approved-tests";

/** The code as one assessment saw it. */
export class JudgedCode {
  /** The diff's, without what earlier tasks left. */
  readonly diffReading?: DiffReading;
  readonly changedTests?: Set<string>;
  /** How the tests differ from the approved ones, where proof is required. */
  readonly testChanges?: FileChange[];
  private readonly changedFiles = new Map<string, string[]>();
  private ofContent?: string;

  constructor(
    readonly state: CodeState,
    readonly diff?: Diff,
    work?: { history: TaskHistory; earlier: EarlierWork; testFiles: TestFiles | undefined },
  ) {
    if (!diff || !state.git || !work) return;
    const { history, earlier, testFiles } = work;
    this.diffReading = withoutEarlierWork(diff.diffReading, earlier, state.git.tree.files);
    this.changedTests = new Set(
      this.diffReading.files.map(({ file }) => file).filter((file) => testFiles?.roleOf(file) === "test"),
    );
    if (history.definition.requiresProof)
      this.testChanges = testFiles?.changesSince(history.approvedTests?.files ?? [], diff.changes);
  }

  /** Whether the fingerprint covers a file. A tracked file counts, whatever its name. */
  covers(realFile: string): boolean {
    const { git, inputs } = this.state;
    return git !== undefined && inputs.has(relativePath(git.root, realFile));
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
        then.get(file) !== contents.get(file) && (inputs.has(file) || !isAgentSettings(file));
      this.changedFiles.set(fingerprint, differingFiles(then, inputs).filter(isEdited).slice(0, 50));
    }
    return this.changedFiles.get(fingerprint);
  }
}

/** Tasks on one branch share a base. What a person signed in an earlier one is not this task's to answer for. */
function withoutEarlierWork(diffReading: DiffReading, earlier: EarlierWork, present: FileIds): DiffReading {
  const untouched = new Set(earlier.files.flatMap(([file, id]) => ((present.get(file) ?? null) === id ? file : [])));
  const accepted = new Set(earlier.accepted);
  const files = diffReading.files.filter(({ file }) => !untouched.has(file));
  return {
    ...diffReading,
    files,
    findings: diffReading.findings.filter(({ id, file }) => !accepted.has(id) && !untouched.has(file)),
  };
}
