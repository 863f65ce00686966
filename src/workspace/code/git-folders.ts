import path from "node:path";
import { realPath, textOf, upward } from "../files/paths";
import { gitFolderOf, isLinked, sharedFolderBehind, sharedGitFolderOf } from "../files/worktrees";

/**
 * `own` has the checkout's index, and `shared` the objects and refs of all worktrees. This reads files, since it must
 * work where git may not be run.
 */
export function gitFoldersOf(root: string): { own: string; shared: string } {
  const own = gitFolderOf(realPath(root));
  return { own, shared: sharedFolderBehind(own) };
}

const isBare = (gitFolder: string): boolean =>
  /^\s*bare\s*=\s*true/im.test(textOf(path.join(gitFolder, "config")) ?? "");

/** Whether a folder is a linked worktree inside another checkout of the same repository. */
export function isNestedWorktree(folder: string): boolean {
  const root = realPath(folder);
  if (!isLinked(root)) return false;
  const shared = sharedGitFolderOf(root);
  // The folder of a bare repository is no checkout. Its worktrees are all the code that it has.
  const isCheckout = (parent: string): boolean => isLinked(parent) || !isBare(shared);
  return upward(path.dirname(root)).some((parent) => sharedGitFolderOf(parent) === shared && isCheckout(parent));
}
