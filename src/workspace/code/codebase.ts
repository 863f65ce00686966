import { randomUUID } from "node:crypto";
import path from "node:path";
import { commandsOf, type Contract } from "../../judge/contract";
import type { FileChange } from "../../judge/drift/change";
import { driftOf, type Drift } from "../../judge/drift/drift";
import type { Decision } from "../../judge/events";
import { globMatcher } from "../../judge/globs";
import type { Repository } from "../../judge/snapshot";
import { messageOf } from "../../task/errors";
import { listed } from "../../task/text";
import { gitRoot, realPath, relativePath } from "../files/paths";
import { baseFiles, findBase, type Base } from "./base";
import { readChanges, searchTests, smallText } from "./changes";
import { gitLine, ignoredPaths } from "./git";
import { isOwnChange } from "./own-writes";
import { readPlainFolder } from "./walk";
import { differingFiles, fingerprintOf, readTree, type FileIds, type Tree } from "./working-tree";

/** The code at one moment. */
export interface CodeState {
  fingerprint: string;
  /** False outside git. */
  tracked: boolean;
  /** The files behind the fingerprint. */
  inputs: FileIds;
  git?: { root: string; tree: Tree };
  notices: string[];
}

export interface Diff {
  repository: Repository;
  changes: FileChange[];
  drift: Drift;
  notices: string[];
}

/** When the code cannot be seen, no earlier result may pass for fresh. */
export const unknownCodeState = (notice?: string): CodeState => ({
  fingerprint: randomUUID(),
  tracked: true,
  inputs: new Map(),
  notices: notice ? [notice] : [],
});

export const UNTRACKED: CodeState = {
  fingerprint: "",
  tracked: false,
  inputs: new Map(),
  notices: ["This folder is not in a git repository, so results never turn stale and changes are not reviewed."],
};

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

/** The code around a task file, as git sees it. */
export class Codebase {
  private readonly rememberBase = remembering<FileIds>();
  private readonly rememberDrift = remembering<Omit<Diff, "repository">>();

  constructor(private readonly file: string) {}

  get root(): string | undefined {
    return gitRoot(path.dirname(this.file));
  }

  async look(inputs: string[]): Promise<CodeState> {
    const { root } = this;
    if (!root) {
      const files = await readPlainFolder(path.dirname(this.file), path.basename(this.file));
      return { ...UNTRACKED, fingerprint: fingerprintOf(files), inputs: files };
    }
    try {
      // A file can vanish between being listed and being hashed.
      const tree = await readTree(root).catch(() => readTree(root));
      this.dropTaskFile(root, tree.files);
      const isInput = globMatcher(inputs, this.folderIn(root));
      const narrowed = new Map(inputs.length > 0 ? [...tree.files].filter(([file]) => isInput(file)) : []);
      // A typo in `inputs` would otherwise keep every result fresh for ever.
      const notices =
        inputs.length > 0 && narrowed.size === 0
          ? ["The inputs in the scope match no file, so every file counts."]
          : [];
      if (await this.isInIgnoredFolder(root, tree.files))
        notices.push("Git ignores this task's folder, so edits in it never make a result stale and are not reviewed.");
      const files = narrowed.size > 0 ? narrowed : tree.files;
      return { fingerprint: fingerprintOf(files), tracked: true, inputs: files, git: { root, tree }, notices };
    } catch (error) {
      return unknownCodeState(
        `Git could not read this repository, so no result counts as fresh: ${messageOf(error).trim().split("\n")[0] ?? ""}`,
      );
    }
  }

  /** What changed since the base, and what the rules make of it. */
  async diff({ git }: CodeState, scope: Contract, decisions: Decision[], given?: Base): Promise<Diff | undefined> {
    if (!git) return undefined;
    const { root, tree } = git;
    const base = given ?? (await findBase(root, tree, decisions));
    const before = await this.rememberBase([base, tree.head, tree.nested], async () =>
      this.dropTaskFile(root, await baseFiles(root, base, tree)),
    );
    const changed = differingFiles(before, tree.files).map((file) => [file, before.get(file), tree.files.get(file)]);
    const found = await this.rememberDrift([changed, scope.allow, scope.forbid, commandsOf(scope)], async () => {
      const { changes: all, unread } = await readChanges(root, before, tree);
      const changes = all.filter((change) => !isOwnChange(root, change));
      const drift = await driftOf({
        changes,
        scope,
        folder: this.folderIn(root),
        commands: commandsOf(scope),
        readText: (file) => smallText(root, file),
        search: (strings) => searchTests(root, strings),
      });
      return { changes, drift, notices: unread.length > 0 ? [`Too large to review: ${listed(unread)}.`] : [] };
    });
    return {
      ...found,
      repository: { root, branch: tree.branch, head: tree.head, base: base.commit, status: tree.status },
    };
  }

  async taskTextAt(commit: string): Promise<string | undefined> {
    const { root } = this;
    return root && gitLine(root, ["cat-file", "blob", `${commit}:${this.pathIn(root)}`]);
  }

  /** The task file's path from the repository's root. */
  private pathIn(root: string): string {
    return path.posix.join(this.folderIn(root), path.basename(this.file));
  }

  private async isInIgnoredFolder(root: string, files: FileIds): Promise<boolean> {
    const folder = `${this.folderIn(root)}/`;
    if (folder === "/") return false;
    for (const file of files.keys()) if (file.startsWith(folder)) return false;
    return (await ignoredPaths(root, [`${folder}any-file`])).size > 0;
  }

  private folderIn(root: string): string {
    return relativePath(root, realPath(path.dirname(this.file)));
  }

  /** Any checklist can be opened as a task, so its name alone does not tell. */
  private dropTaskFile(root: string, files: FileIds): FileIds {
    files.delete(this.pathIn(root));
    files.delete(relativePath(root, realPath(this.file)));
    return files;
  }
}
