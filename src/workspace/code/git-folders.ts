import path from "node:path";
import { realPath, textOf, upward } from "../files/paths";

/**
 * `own` has the checkout's index, and `shared` the objects and refs of all worktrees. This reads files, since it must
 * work where git may not be run.
 */
export function gitFoldersOf(root: string): { own: string; shared: string; isLinked: boolean } {
  const pointer = /^gitdir: (.+)/.exec(textOf(path.join(root, ".git")) ?? "")?.[1];
  const own = path.resolve(realPath(root), pointer?.trim() ?? ".git");
  const common = textOf(path.join(own, "commondir"))?.trim();
  return { own, shared: realPath(path.resolve(own, common ?? ".")), isLinked: common !== undefined };
}

const isBare = (gitFolder: string): boolean =>
  /^\s*bare\s*=\s*true/im.test(textOf(path.join(gitFolder, "config")) ?? "");

/** Whether a folder is a linked worktree inside another checkout of the same repository. */
export function isNestedWorktree(folder: string): boolean {
  const { shared, isLinked } = gitFoldersOf(folder);
  if (!isLinked) return false;
  return upward(path.dirname(realPath(folder))).some((parent) => {
    const outer = gitFoldersOf(parent);
    // The folder of a bare repository is no checkout. Its worktrees are all the code that it has.
    return outer.shared === shared && (outer.isLinked || !isBare(shared));
  });
}
