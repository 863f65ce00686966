import fs from "node:fs";
import path from "node:path";
import {
  decisionsFolder,
  gitRoot,
  isInside,
  namesIn,
  realPath,
  relativePath,
  storedJson,
  upward,
} from "../../common/io/paths";
import { isTaskFileName } from "../../common/our-files";
import { takenIn } from "../../history/io/task-lock";
import { branchOf, gitFolderOf, isLinked, mainCheckoutOf, sharedGitFolderOf } from "../../history/io/worktrees";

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
  return JSON.stringify([
    sharedGitFolderOf(root),
    branchOf(root) ?? gitFolderOf(root),
    relativePath(root, realPath(folder)),
  ]);
}

export const branchTaskNameIn = (folder: string): string | undefined => readBranchTasks()[branchKeyOf(folder) ?? ""];

/** The task picked for each project folder, the newest pick last. */
export interface Selection {
  v: 1;
  tasks: Record<string, string>;
}

export const selectionFile = (): string => path.join(decisionsFolder(), "selection.json");

export const readSelection = (): Selection["tasks"] => ({
  ...(storedJson(selectionFile()) as Selection | undefined)?.tasks,
});

/** The task file in a folder: the branch's own, else `TASK_STATE.md` in any letter case, else the only `*.task.md`. */
export function taskFileIn(folder: string): string | undefined {
  const names = namesIn(folder).filter(isTaskFileName).sort();
  const own = names.length > 1 ? branchTaskNameIn(folder) : undefined;
  if (own && names.includes(own)) return path.join(folder, own);
  const name =
    names.find((candidate) => !/\.task\.md$/i.test(candidate)) ?? (names.length === 1 ? names[0] : undefined);
  return name && path.join(folder, name);
}

function nearestIn(folders: string[]): string | undefined {
  for (const folder of folders) {
    const file = taskFileIn(folder);
    if (file) return file;
  }
  return undefined;
}

/** A worktree is made from a commit, so it lacks a task file that was never committed. */
function borrowedFromMainCheckout(worktree: string, folder: string): string | undefined {
  const main = mainCheckoutOf(worktree);
  const file = main && locateTask(path.join(main, path.relative(worktree, folder)));
  if (!main || !file || !isInside(main, file)) return undefined;
  const own = path.join(worktree, path.relative(main, file));
  return fs.existsSync(own) ? own : file;
}

/** Several agents may share the main checkout, so only in a linked worktree does a lock say which task is meant. */
function takenInWorktree(root: string): string | undefined {
  const own = takenIn(root);
  if (!own || !isInside(root, own) || !isLinked(root)) return undefined;
  const main = mainCheckoutOf(root) ?? root;
  return [own, path.join(main, path.relative(root, own))].find((file) => fs.existsSync(file));
}

/** The task in use from a folder: the one picked for the project, else the one taken there, else the nearest one upward. */
export function locateTask(from: string): string | undefined {
  const folder = realPath(from);
  const root = gitRoot(folder);
  const selection = readSelection();
  // A worktree or clone inside another project has its own pick.
  const inProject = upward(folder).filter((dir) => !root || isInside(root, dir));
  const picked = inProject.map((dir) => selection[dir]).find((file) => file && fs.existsSync(file));
  const own = picked ?? (root && takenInWorktree(root)) ?? nearestIn(inProject);
  if (own || !root) return own;
  return borrowedFromMainCheckout(root, folder) ?? nearestIn(upward(path.dirname(root)));
}

/** For a folder of a linked worktree, the main checkout's task file if that is the one in use there. */
export function borrowedTask(folder: string): string | undefined {
  const root = gitRoot(folder);
  const main = root && mainCheckoutOf(root);
  const file = main && locateTask(folder);
  return file && gitRoot(path.dirname(file)) === main ? file : undefined;
}
