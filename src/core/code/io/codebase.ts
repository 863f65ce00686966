import path from "node:path";
import { commandsOf, type Definition } from "../../approval/definition";
import { digest } from "../../common/digest";
import { messageOf } from "../../common/errors";
import { globMatcher } from "../../common/globs";
import { gitRoot, projectFolderOf, realPath, relativePath } from "../../common/io/paths";
import { listed } from "../../common/text";
import type { FileChange } from "../../findings/change";
import { readDiff, type DiffReading } from "../../findings/findings";
import { filesRunBy } from "../../findings/scripts/expansion";
import { isTestPath } from "../../findings/source-text";
import type { FileVersions, Version } from "../../history/events";
import { NO_OTHERS_WORK, othersWorkIn, type OthersWork } from "../../history/io/finished-work";
import { tasksBeside, type TaskBeside } from "../../history/io/tasks-beside";
import { branchOf } from "../../history/io/worktrees";
import type { TaskHistory } from "../../history/task-history";
import { branchTaskNameIn } from "../../project/io/locate";
import { isPartOfPlan } from "../../task/import/plan/formats";
import { changesOfBase, changesToApprovedFiles, editedSinceApproval, TestFiles } from "../../proof/io/approved-tests";
import { mayShareWork, type OtherTask } from "../../proof/other-tasks";
import { markedFiles, narrowToInputs, unknownCodeState, UNTRACKED, versionOf, type CodeState } from "../code-state";
import type { Repository, TaskCommit } from "../repository";
import {
  blobId,
  differingFiles,
  filesOnDisk,
  fingerprintOf,
  untrackedFiles,
  withVersions,
  type FileIds,
  type Tree,
} from "../tree";
import { isOwnChange, withoutAgentSetup } from "./agent-setup";
import { baseFiles, findBase, type Base } from "./base";
import { conflictsIn, readChanges, searchTests, smallText } from "./changes";
import { gitLine, ignoredPaths, type Settings } from "./git";
import { commitsTo } from "./git-log";
import { newlyExcluded, newlyIgnored } from "./ignored-files";
import { branchOfTask, carriesOn } from "./own-branch";
import { FILES_WATCHED, plainId, readPlainFolder } from "./plain-folder";
import { readTree } from "./working-tree";

export interface Diff {
  repository: Repository;
  /** The files before the change: those of the base, with the work that other tasks finished. */
  baseFiles: FileIds;
  othersWork: FileVersions;
  /** The finished tasks whose work could not be left out, since it holds this task's too. */
  finishedBeside: OtherTask[];
  /** The tests that were approved otherwise than `baseFiles` has them. */
  approvedFiles: FileVersions;
  changes: FileChange[];
  /** The same, with the approved tests measured from how they were approved. Empty if none of those was edited. */
  changesSinceApproval: FileChange[];
  /** What others have changed in the approved tests since. */
  changesOfBase: FileChange[];
  diffReading: DiffReading;
  commits: TaskCommit[];
  notices: string[];
}

const RESTRICTED = "In Restricted Mode no check runs, and git is not asked whether the code has changed.";

export const gitFailure = (what: string, error: unknown): CodeState =>
  unknownCodeState(`Git could not ${what}, so no earlier pass counts: ${messageOf(error).trim().split("\n")[0] ?? ""}`);

const IGNORED_FOLDER = "Git ignores this task's folder, so edits in it are not reviewed.";
// Not a constant, since the first number that is formatted costs every command 20 ms.
const tooManyFiles = (): string =>
  `Only the nearest ${FILES_WATCHED.toLocaleString("en")} files are watched, so an edit may go unseen. Put the task into its project's own folder, or use git.`;

/** Where a task says which files it is about. */
const mentionsIn = (definition: Definition): string[] => [...definition.inputs, ...commandsOf(definition)];

/** An edit that was staged or committed and then undone on disk is no change here, and yet a pull request would hold it. */
function undoneOnDiskNotice(status: string[], accountedFor: string[]): string[] {
  const known = new Set(accountedFor);
  const files = status.flatMap((line) => (/^.[MDT]/.test(line) && !known.has(line.slice(3)) ? line.slice(3) : []));
  return files.length > 0
    ? [`Only the files on disk are judged, and git has another version staged or committed of: ${listed(files)}.`]
    : [];
}

function othersWorkNotice({ sinceApproval }: OthersWork, base: string | null): string[] {
  if (sinceApproval.size === 0) return [];
  return [
    `Another task was finished with the changes to ${listed([...sinceApproval])}, so they are not this task's. If some are, use Measure Changes From ("taskstate base ${base?.slice(0, 8) ?? "REF"}").`,
  ];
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
  private readonly rememberCommits = remembering<TaskCommit[]>();
  private readonly rememberReading =
    remembering<Pick<Diff, "changes" | "changesSinceApproval" | "changesOfBase" | "diffReading" | "notices">>();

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

  /** The other tasks of this checkout that have not been finished. A worktree that borrows the task file has none. */
  tasksBeside(root: string, { firstApproval }: TaskHistory): Iterable<TaskBeside> {
    return this.worktree ? [] : tasksBeside(root, this.file, firstApproval?.order);
  }

  /** The tasks whose work a diff may hold. `known` stands in for those that were approved on this machine. */
  *otherTasksIn(diff: Diff | undefined, history: TaskHistory, known?: OtherTask[]): Generator<OtherTask> {
    if (!diff) return;
    const { root } = diff.repository;
    const isSharing = mayShareWork(this.folderIn(root), diff.changes);
    yield* diff.finishedBeside.filter(isSharing);
    for (const other of known ?? this.tasksBeside(root, history)) if (isSharing(other)) yield other;
  }

  /** The code as it is now. The history says which files are only the checks' output. */
  async state(history: TaskHistory, definition = history.definition): Promise<CodeState> {
    if (!this.isTrusted()) return unknownCodeState(RESTRICTED);
    const { root } = this;
    if (!root) {
      const { generatedFiles, planPath } = history;
      const isOfPlan = (file: string): boolean => Boolean(planPath && isPartOfPlan(file, planPath));
      const state = await this.plainState(definition, (file) => generatedFiles.has(file) || isOfPlan(file));
      return { ...state, notices: [...UNTRACKED.notices, ...state.notices] };
    }
    try {
      const read = (): Promise<Tree> => readTree(root, (...read) => this.hiddenSinceApproval(root, history, ...read));
      // A file can vanish between being listed and being hashed.
      const tree = await read().catch(read);
      return await this.stateOf(root, tree, definition, history);
    } catch (error) {
      return gitFailure("read this repository", error);
    }
  }

  /** The files that git ignores only by a rule from after the last approval, and that count all the same. */
  private async hiddenSinceApproval(
    root: string,
    { approval, definition }: TaskHistory,
    tree: Tree,
    settings: Settings,
  ): Promise<string[]> {
    if (!approval) return [];
    const { excludes, ignoreRules } = approval;
    const hidden = await Promise.all([
      excludes ? newlyExcluded(root, settings, excludes) : [],
      ignoreRules ? newlyIgnored(root, tree, ignoreRules, globMatcher(definition.forbid, this.folderIn(root))) : [],
    ]);
    return [...new Set(hidden.flat())];
  }

  /** What changed since the base, or `from` another commit, and what the rules make of it. */
  async diff(
    { git }: CodeState,
    history: TaskHistory,
    { definition = history.definition, from }: { definition?: Definition; from?: string } = {},
  ): Promise<Diff | undefined> {
    if (!git) return undefined;
    const { root, tree } = git;
    const base: Base = from ? { commit: from } : await findBase(root, tree, history, this.taskPathIn(root));
    const { branch, head, status } = tree;
    const ofBase = await this.rememberBase([base, tree.head, tree.nested, history.planPath], async () =>
      this.dropTaskFiles(root, await baseFiles(root, base, tree, this.taskPathIn(root)), history),
    );
    const others = from
      ? NO_OTHERS_WORK
      : othersWorkIn(history, { root, branch, base: base.commit }, ofBase, tree.files);
    const before = withVersions(ofBase, others.files);
    const differing = differingFiles(before, tree.files);
    const changed = differing.map((file) => [file, before.get(file), tree.files.get(file)]);
    const testsAtApproval = history.approvedTests;
    const approvedFiles = (testsAtApproval?.files ?? []).filter(([file]) => !others.sinceApproval.has(file));
    const approvedAtBase = approvedFiles.map(([file, id]) => [file, id, before.get(file)]);
    const found = await this.rememberReading(
      [changed, approvedAtBase, definition.allow, definition.forbid],
      async () => {
        const { changes: all, unread } = await readChanges(root, before, tree, differing);
        const changes = all.filter((change) => !isOwnChange(root, change));
        const changesSinceApproval =
          editedSinceApproval(approvedFiles, tree.files).length > 0
            ? changesToApprovedFiles(root, approvedFiles, tree.files, changes)
            : [];
        const ofOthers =
          changesSinceApproval.length > 0 && testsAtApproval ? await changesOfBase(root, testsAtApproval, before) : [];
        const diffReading = await readDiff({
          changes,
          changesSinceApproval,
          changesOfBase: ofOthers,
          scope: definition,
          folder: this.folderIn(root),
          search: (strings) => searchTests(root, strings),
        });
        const tooLarge = [...new Set([...unread, ...diffReading.unsearched])];
        return {
          changes,
          changesSinceApproval,
          changesOfBase: ofOthers,
          diffReading,
          notices: tooLarge.length > 0 ? [`Too large to review: ${listed(tooLarge)}.`] : [],
        };
      },
    );
    const conflicts = await conflictsIn(root, tree, found.changes);
    const accountedFor = [...differing, ...others.files.map(([file]) => file), this.taskPathIn(root)];
    const holdsOthersWork = others.files.length > 0;
    const historyTooShort = base.tooShort ?? false;
    return {
      ...found,
      notices: [
        ...found.notices,
        ...undoneOnDiskNotice(status, accountedFor),
        ...(found.changes.every(({ file }) => isTestPath(file)) ? othersWorkNotice(others, base.commit) : []),
      ],
      baseFiles: before,
      commits: await this.rememberCommits([base.commit, head, differing, others.files], () =>
        commitsTo(root, { base: base.commit, head }, differing, others.files),
      ),
      othersWork: others.files,
      finishedBeside: others.beside,
      approvedFiles,
      repository: { root, branch, head, base: base.commit, status, conflicts, historyTooShort, holdsOthersWork },
    };
  }

  /** The task's own branch, while one is checked out on which its work does not go on. */
  async awaitedBranch(history: TaskHistory): Promise<string | undefined> {
    const { root } = this;
    const own = root && this.isTrusted() && !this.worktree && !history.status.ended ? branchOfTask(history) : undefined;
    const present = root && own && branchOf(root);
    if (!present || present === own || (await this.taskTextAt("HEAD")) !== undefined) return undefined;
    const ownFile = branchTaskNameIn(this.folder);
    const hasOtherTask = ownFile !== undefined && ownFile !== this.nameInFolder;
    return hasOtherTask || !(await carriesOn(root, own, present, history)) ? own : undefined;
  }

  version({ contents, git }: CodeState, definition: Definition): Version {
    // Attempts are told apart by content alone, so that stored versions still name the same code.
    return versionOf(contents, this.scriptsOf(definition), git && ((file) => smallText(git.root, file)));
  }

  testFiles({ git }: CodeState, definition: Definition): TestFiles | undefined {
    return git && new TestFiles(git, definition, this.folderIn(git.root));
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

  private async stateOf(root: string, tree: Tree, definition: Definition, history: TaskHistory): Promise<CodeState> {
    this.dropTaskFiles(root, tree.files, history);
    const generated = history.generatedFiles;
    const untracked = untrackedFiles(tree);
    for (const file of generated) if (untracked.has(file)) tree.files.delete(file);
    const folder = this.folderIn(root);
    const { files: contents, unmatchedInputs } = narrowToInputs(filesOnDisk(tree), definition.inputs, folder);
    const idOf = (text: string): string => blobId(Buffer.from(text), tree.files.values().next().value?.length);
    let inputs = markedFiles(
      contents,
      tree.executables,
      withoutAgentSetup(root, contents, mentionsIn(definition), idOf),
    );
    const notices = [];
    if (await this.isInIgnoredFolder(root, tree.files)) {
      const own = await this.plainState({ ...definition, inputs: [] }, (file) => generated.has(`${folder}/${file}`));
      inputs = new Map([...inputs, ...[...own.inputs].map(([file, id]) => [`${folder}/${file}`, id] as const)]);
      notices.push(IGNORED_FOLDER, ...own.notices);
    }
    const fingerprint = fingerprintOf(inputs);
    return { fingerprint, tracked: true, inputs, contents, unmatchedInputs, git: { root, tree }, notices };
  }

  /** With no ignore rules to go by, all is code but logs and what the checks were seen to write. */
  private async plainState(definition: Definition, isNoCode: (file: string) => boolean): Promise<CodeState> {
    const { near, far, executables, isWhole } = await readPlainFolder(this.folder, this.nameInFolder);
    const code = new Map([...near, ...far].filter(([file]) => !isNoCode(file) && !file.endsWith(".log")));
    const { files, unmatchedInputs } = narrowToInputs(code, definition.inputs, "");
    const idOf = (text: string): string => plainId(Buffer.from(text));
    const inputs = markedFiles(files, executables, withoutAgentSetup(this.folder, files, mentionsIn(definition), idOf));
    const notices = isWhole ? [] : [tooManyFiles()];
    return { fingerprint: fingerprintOf(inputs), tracked: false, inputs, contents: near, unmatchedInputs, notices };
  }

  /** The files that the checks run. */
  private scriptsOf(definition: Definition): string[] {
    const root = this.root ?? realPath(this.folder);
    return filesRunBy(commandsOf(definition), this.folderIn(root), (file) => smallText(root, file));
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

  /** Any checklist can be opened as a task, so its name alone does not tell. Writing or ticking its plan is no work either. */
  private dropTaskFiles(root: string, files: FileIds, { planPath }: TaskHistory): FileIds {
    const plan = planPath && path.posix.join(this.folderIn(root), planPath);
    if (plan) for (const file of files.keys()) if (isPartOfPlan(file, plan)) files.delete(file);
    files.delete(this.taskPathIn(root));
    files.delete(relativePath(root, realPath(this.file)));
    return files;
  }
}
