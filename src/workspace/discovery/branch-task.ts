import path from "node:path";
import { gitFoldersOf } from "../code/git-folders";
import { decisionsFolder, gitRoot, realPath, relativePath, storedJson } from "../files/paths";
import { branchOf } from "../files/worktrees";

// Once a folder holds the files of several branches' tasks, their names do not say which one is going on. The hook before
// every edit loads this file, so it starts no process.

/** The name of the task file that was started for each branch and folder. */
export interface BranchTasks {
  v: 1;
  names: Record<string, string>;
}

export const branchTasksFile = (): string => path.join(decisionsFolder(), "branch-tasks.json");

export const readBranchTasks = (): BranchTasks["names"] => ({
  ...(storedJson(branchTasksFile()) as BranchTasks | undefined)?.names,
});

/** The same in every worktree that has the branch. With a detached HEAD it is the worktree's own. */
export function branchKeyOf(folder: string): string | undefined {
  const root = gitRoot(folder);
  if (!root) return undefined;
  const { own, shared } = gitFoldersOf(root);
  return JSON.stringify([shared, branchOf(root) ?? own, relativePath(root, realPath(folder))]);
}

export const branchTaskNameIn = (folder: string): string | undefined => readBranchTasks()[branchKeyOf(folder) ?? ""];
