import fs from "node:fs";
import path from "node:path";
import { realPath, upward } from "../files/paths";

export function textOf(file: string | Buffer): string | undefined {
  try {
    // An error costs far more than a look, and most of these files are not there.
    return fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(file, "utf8").trim() : undefined;
  } catch {
    return undefined;
  }
}

/**
 * `own` has the checkout's index, and `shared` the objects and refs of all worktrees. This reads files, since it must
 * work where git may not be run.
 */
export function gitFoldersOf(root: string): { own: string; shared: string; isLinked: boolean } {
  const pointer = /^gitdir: (.+)/.exec(textOf(path.join(root, ".git")) ?? "")?.[1];
  const own = path.resolve(realPath(root), pointer ?? ".git");
  const common = textOf(path.join(own, "commondir"));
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
