import path from "node:path";
import { commandsOf, type Contract } from "../../judge/contract";
import type { FileChange } from "../../judge/drift/change";
import { driftOf, type Drift } from "../../judge/drift/drift";
import { filesRunBy } from "../../judge/drift/scripts/trace";
import { isApproval, pinsOf, type Decision, type TaskEvent, type Version } from "../../judge/events";
import type { Repository } from "../../judge/snapshot";
import { digest } from "../../task/digest";
import { messageOf } from "../../task/errors";
import { listed } from "../../task/text";
import { gitRoot, projectFolderOf, realPath, relativePath } from "../files/paths";
import { baseFiles, findBase, type Base } from "./base";
import { readChanges, searchTests, smallText } from "./changes";
import { narrowToInputs, unknownCodeState, untrackedFiles, UNTRACKED, type CodeState } from "./code-state";
import { conflictsIn } from "./conflicts";
import { gitLine, ignoredPaths } from "./git";
import { newlyExcluded } from "./local-excludes";
import { isOwnChange } from "./own-writes";
import { changesOfBase, changesSincePins, editedPins } from "./pins";
import { differingFrom, rereadTree } from "./reread";
import { TestFiles } from "./test-files";
import { versionOf } from "./version";
import { readPlainFolder } from "./walk";
import { filesOnDisk, fingerprintOf, readTree, type FileIds, type Tree } from "./working-tree";

export interface Diff {
  repository: Repository;
  baseFiles: FileIds;
  changes: FileChange[];
  /** The same, with pinned files measured from their pins. Empty if none of those was edited. */
  changesSinceApproval: FileChange[];
  drift: Drift;
  notices: string[];
}

const RESTRICTED = "In Restricted Mode no check runs, and git is not asked whether the code has changed.";

export const gitFailure = (what: string, error: unknown): CodeState =>
  unknownCodeState(`Git could not ${what}, so no earlier pass counts: ${messageOf(error).trim().split("\n")[0] ?? ""}`);

const IGNORED_FOLDER =
  "Git ignores this task's folder, so a pass still counts after an edit in it, and those edits are not reviewed.";

/** An edit that was staged or committed and then undone on disk is no change here, and yet a pull request would hold it. */
function undoneOnDiskNotice(status: string[], accountedFor: string[]): string[] {
  const known = new Set(accountedFor);
  const files = status.flatMap((line) => (/^.[MDT]/.test(line) && !known.has(line.slice(3)) ? line.slice(3) : []));
  return files.length > 0
    ? [`Only the files on disk are judged, and git has another version staged or committed of: ${listed(files)}.`]
    : [];
}

/** Keeps the last result for as long as its key stays the same. */
function remembering<T>(): (key: unknown, compute: () => Promise<T>) => Promise<T> {
  let last: { key: string; value: T } | undefined;
  return async (parts, compute) => {
    const key = JSON.stringify(parts);
    const value = last?.key === key ? last.value : await compute();
    last = { key, value };
    return value;
  };
}

/** The code that a task is about, as git sees it. */
export class Codebase {
  private readonly rememberBase = remembering<FileIds>();
  private readonly rememberDrift = remembering<Omit<Diff, "repository" | "baseFiles">>();

  /**
   * `folder` is where the checks run: the task file's, or its twin in a worktree. `isTrusted` is false in the editor's
   * Restricted Mode, since even `git status` can run a repository's own programs.
   */
  constructor(
    private readonly file: string,
    readonly folder: string,
    readonly isTrusted: () => boolean,
  ) {}

  get root(): string | undefined {
    return gitRoot(this.folder);
  }

  /** Names the worktree, where that is not the task file's own checkout. */
  get worktree(): string {
    return this.folder === projectFolderOf(this.file) ? "" : digest(this.folder, 8);
  }

  private get nameInFolder(): string {
    return relativePath(projectFolderOf(this.file), this.file);
  }

  /** The code as it is now. The history says which files are only the checks' output. */
  async state({ inputs }: Contract, events: TaskEvent[]): Promise<CodeState> {
    if (!this.isTrusted()) return unknownCodeState(RESTRICTED);
    const { root } = this;
    if (!root) {
      const files = await readPlainFolder(this.folder, this.nameInFolder);
      return { ...UNTRACKED, fingerprint: fingerprintOf(files), inputs: files };
    }
    try {
      const read = async (): Promise<Tree> => readTree(root, await this.hiddenSinceApproval(events));
      // A file can vanish between being listed and being hashed.
      const tree = await read().catch(read);
      return await this.stateOf(root, tree, inputs, events);
    } catch (error) {
      return gitFailure("read this repository", error);
    }
  }

  /**
   * The code after some edits to an earlier state, without looking at every file. An edit that nobody reported is missed,
   * so the result is undefined if its fingerprint was seen before: this shortcut must never make an old pass count.
   */
  async stateAfter(
    earlier: CodeState,
    edited: string[],
    { inputs }: Contract,
    events: TaskEvent[],
  ): Promise<CodeState | undefined> {
    if (!earlier.git || (await this.hiddenSinceApproval(events)).length > 0) return undefined;
    const { root } = earlier.git;
    const tree = await rereadTree(root, earlier.git.tree, edited);
    const state = tree && (await this.stateOf(root, tree, inputs, events));
    const isKnown = (seen: object): boolean => "fingerprint" in seen && seen.fingerprint === state?.fingerprint;
    return isKnown(earlier) || events.some(isKnown) ? undefined : state;
  }

  /** The files that git ignores only by a rule that was put into `.git` after the last approval. */
  async hiddenSinceApproval(events: TaskEvent[]): Promise<string[]> {
    const { root } = this;
    const excludes = events.findLast(isApproval)?.excludes;
    return root && excludes && this.isTrusted() ? newlyExcluded(root, excludes) : [];
  }

  /** What changed since the base, and what the rules make of it. */
  async diff({ git }: CodeState, contract: Contract, decisions: Decision[], given?: Base): Promise<Diff | undefined> {
    if (!git) return undefined;
    const { root, tree } = git;
    const base = given ?? (await findBase(root, tree, decisions, this.taskPathIn(root)));
    const before = await this.rememberBase([base, tree.head, tree.nested], async () =>
      this.dropTaskFile(root, await baseFiles(root, base, tree, this.taskPathIn(root))),
    );
    const differing = differingFrom(before, tree.files);
    const changed = differing.map((file) => [file, before.get(file), tree.files.get(file)]);
    const commands = commandsOf(contract);
    const pinned = pinsOf(decisions);
    const pins = pinned?.files ?? [];
    const pinsAtBase = pins.map(([file, id]) => [file, id, before.get(file)]);
    const found = await this.rememberDrift(
      [changed, pinsAtBase, contract.allow, contract.forbid, commands],
      async () => {
        const { changes: all, unread } = await readChanges(root, before, tree, differing);
        const changes = all.filter((change) => !isOwnChange(root, change));
        const changesSinceApproval =
          editedPins(pins, tree.files).length > 0 ? changesSincePins(root, pins, tree.files, changes) : [];
        const drift = await driftOf({
          changes,
          changesSinceApproval,
          changesOfBase: changesSinceApproval.length > 0 && pinned ? await changesOfBase(root, pinned, before) : [],
          scope: contract,
          folder: this.folderIn(root),
          commands,
          readText: (file) => smallText(root, file),
          search: (strings) => searchTests(root, strings),
        });
        const tooLarge = [...new Set([...unread, ...drift.unsearched])];
        return {
          changes,
          changesSinceApproval,
          drift,
          notices: tooLarge.length > 0 ? [`Too large to review: ${listed(tooLarge)}.`] : [],
        };
      },
    );
    const { branch, head, status } = tree;
    const conflicts = await conflictsIn(root, tree, found.changes);
    const historyTooShort = base.tooShort ?? false;
    return {
      ...found,
      notices: [...found.notices, ...undoneOnDiskNotice(status, [...differing, this.taskPathIn(root)])],
      baseFiles: before,
      repository: { root, branch, head, base: base.commit, status, conflicts, historyTooShort },
    };
  }

  version(state: CodeState, contract: Contract): Version {
    return versionOf(state, this.scriptsOf(contract));
  }

  testFiles({ git }: CodeState, contract: Contract): TestFiles | undefined {
    return git && new TestFiles(git, contract, this.folderIn(git.root));
  }

  async taskTextAt(commit: string): Promise<string | undefined> {
    const { root } = this;
    if (!root || !this.isTrusted()) return undefined;
    return gitLine(root, ["cat-file", "blob", `${commit}:${this.taskPathIn(root)}`]);
  }

  /** The task file's path from the repository's root. */
  taskPathIn(root: string): string {
    return path.posix.join(this.folderIn(root), this.nameInFolder);
  }

  private async stateOf(root: string, tree: Tree, inputs: string[], events: TaskEvent[]): Promise<CodeState> {
    this.dropTaskFile(root, tree.files);
    const generated = events.flatMap((event) => (event.kind === "run" ? event.generated : []));
    const untracked = untrackedFiles(tree);
    for (const file of generated) if (untracked.has(file)) tree.files.delete(file);
    const { files, unmatchedInputs } = narrowToInputs(filesOnDisk(tree), inputs, this.folderIn(root));
    const notices = (await this.isInIgnoredFolder(root, tree.files)) ? [IGNORED_FOLDER] : [];
    const fingerprint = fingerprintOf(files);
    return { fingerprint, tracked: true, inputs: files, unmatchedInputs, git: { root, tree }, notices };
  }

  /** The files that the checks run. */
  private scriptsOf(contract: Contract): string[] {
    const root = this.root ?? realPath(this.folder);
    return filesRunBy(commandsOf(contract), this.folderIn(root), (file) => smallText(root, file));
  }

  private async isInIgnoredFolder(root: string, files: FileIds): Promise<boolean> {
    const folder = `${this.folderIn(root)}/`;
    if (folder === "/") return false;
    for (const file of files.keys()) if (file.startsWith(folder)) return false;
    return (await ignoredPaths(root, [`${folder}any-file`])).size > 0;
  }

  /** The checks' folder, from the repository's root. */
  folderIn(root: string): string {
    return relativePath(root, realPath(this.folder));
  }

  /** Any checklist can be opened as a task, so its name alone does not tell. */
  private dropTaskFile(root: string, files: FileIds): FileIds {
    files.delete(this.taskPathIn(root));
    files.delete(relativePath(root, realPath(this.file)));
    return files;
  }
}
