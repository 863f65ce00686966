import fs from "node:fs";
import path from "node:path";
import { gitRoot, projectFolderOf, realPath } from "./paths";

// The hook before every edit loads this file, so it reads git's files and starts no process.

function firstLine(file: string): string | undefined {
  try {
    return fs.readFileSync(file, "utf8").split(/\r?\n/)[0];
  } catch {
    return undefined;
  }
}

/** Where git keeps a checkout's HEAD and index. In a linked worktree or a submodule, `.git` is a file that names it. */
export function gitFolderOf(root: string): string {
  const dotGit = path.join(root, ".git");
  const named = firstLine(dotGit)?.replace(/^gitdir: /, "");
  return named ? path.resolve(root, named) : dotGit;
}

/** For a linked worktree, the root of its repository's main checkout. */
export function mainCheckoutOf(root: string): string | undefined {
  const gitFolder = gitFolderOf(root);
  const common = firstLine(path.join(gitFolder, "commondir"));
  const shared = common && realPath(path.resolve(gitFolder, common));
  return shared && path.basename(shared) === ".git" ? path.dirname(shared) : undefined;
}

/**
 * The folder whose code a task is about, for someone working in `from`. A worktree that lacks the uncommitted task file
 * uses the main checkout's, on its own code.
 */
export function workFolderOf(taskFile: string, from: string): string {
  const folder = projectFolderOf(taskFile);
  const worktree = gitRoot(from);
  const main = worktree && mainCheckoutOf(worktree);
  if (!worktree || !main || main !== gitRoot(folder)) return folder;
  const twin = path.join(worktree, path.relative(main, realPath(folder)));
  return fs.existsSync(path.join(twin, path.relative(folder, taskFile))) ? folder : twin;
}
