import fs from "node:fs";
import path from "node:path";
import { gitFoldersOf } from "../code/git-folders";
import { decisionsFolder, gitRoot, realPath, relativePath } from "../files/paths";

// Once a folder holds the files of several branches' tasks, their names do not say which one is going on. The hook before
// every edit loads this file, so it starts no process.

/** The name of the task file that was started for each branch and folder. */
export interface BranchTasks {
  v: 1;
  names: Record<string, string>;
}

export const branchTasksFile = (): string => path.join(decisionsFolder(), "branch-tasks.json");

export function readBranchTasks(): BranchTasks["names"] {
  try {
    return { ...(JSON.parse(fs.readFileSync(branchTasksFile(), "utf8")) as BranchTasks).names };
  } catch {
    return {};
  }
}

/** The same in every worktree that has the branch. With a detached HEAD it is the worktree's own. */
export function branchKeyOf(folder: string): string | undefined {
  const root = gitRoot(folder);
  if (!root) return undefined;
  const { own, shared } = gitFoldersOf(root);
  const head = path.join(own, "HEAD");
  const branch = fs.existsSync(head) && /^ref: refs\/heads\/(?!\.invalid)(.+)/.exec(fs.readFileSync(head, "utf8"))?.[1];
  return JSON.stringify([shared, branch || own, relativePath(root, realPath(folder))]);
}

export const branchTaskNameIn = (folder: string): string | undefined => readBranchTasks()[branchKeyOf(folder) ?? ""];
