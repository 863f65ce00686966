import fs from "node:fs";
import path from "node:path";
import {
  evidenceFolders,
  gitRoot,
  LIMIT_MARKS,
  namesIn,
  projectFolderOf,
  projectRoot,
  realPath,
  relativePath,
  textOf,
  upward,
} from "../../common/io/paths";

// This reads git's files and starts no process, since the hook before every edit and Restricted Mode need it.

const firstLine = (file: string): string | undefined => textOf(file)?.split(/\r?\n/)[0];

/** Where git keeps a checkout's HEAD and index. In a linked worktree or a submodule, `.git` is a file that names it. */
export function gitFolderOf(root: string): string {
  const dotGit = path.join(root, ".git");
  const named = firstLine(dotGit)?.replace(/^gitdir: /, "");
  return named ? path.resolve(realPath(root), named) : dotGit;
}

export const isLinked = (root: string): boolean => fs.existsSync(path.join(gitFolderOf(root), "commondir"));

/** Where git keeps the objects and refs of all worktrees: `.git` for `.git/worktrees/fix`. */
export function sharedGitFolderOf(root: string): string {
  const own = gitFolderOf(root);
  return realPath(path.resolve(own, firstLine(path.join(own, "commondir")) ?? "."));
}

/** A submodule's git folder names its checkout. A bare repository has none. */
function checkoutOfGitFolder(shared: string): string | undefined {
  if (path.basename(shared) === ".git") return path.dirname(shared);
  const named = /^\s*worktree = (.+?)\r?$/m.exec(textOf(path.join(shared, "config")) ?? "")?.[1];
  return named && path.resolve(shared, named);
}

/** For a linked worktree, the root of its repository's main checkout. */
export const mainCheckoutOf = (root: string): string | undefined =>
  isLinked(root) ? checkoutOfGitFolder(sharedGitFolderOf(root)) : undefined;

/** The folder in which git lists a repository's worktrees, and the files there that say where each is and on what branch. */
export function worktreeRegisterOf(from: string): { folder: string; pointers: string[] } | undefined {
  const root = gitRoot(from);
  if (!root) return undefined;
  const folder = path.join(sharedGitFolderOf(root), "worktrees");
  const pointers = namesIn(folder).flatMap((name) =>
    ["gitdir", "commondir", "HEAD"].map((file) => path.join(folder, name, file)),
  );
  return { folder, pointers };
}

const knownCheckouts = new Map<string, { shared: string; stamp: string; roots: string[] }>();

/**
 * The roots of a repository's checkouts, the main one first. Each has to point back at the repository, so that no folder
 * can claim another's approvals. Empty if the repository does not know `root` itself.
 */
export function checkoutsOf(root: string): string[] {
  const known = knownCheckouts.get(root);
  const shared = known?.roots.includes(root) && fs.existsSync(known.shared) ? known.shared : sharedGitFolderOf(root);
  const pointers = namesIn(path.join(shared, "worktrees")).map((name) =>
    path.join(shared, "worktrees", name, "gitdir"),
  );
  const stamp = pointers.map((file) => file + String(fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs)).join();
  if (known?.stamp === stamp && known.shared === shared) return known.roots;

  const linked = pointers.map((pointer) => realPath(path.resolve(pointer, "..", firstLine(pointer) ?? "", "..")));
  const main = isLinked(root) ? checkoutOfGitFolder(shared) : root;
  const pointsBack = (each: string): boolean =>
    fs.existsSync(path.join(each, ".git")) && sharedGitFolderOf(each) === shared;
  const confirmed = [main ?? [], linked].flat().filter(pointsBack);
  const roots = confirmed.includes(root) ? confirmed : [];
  // Git writes a new worktree's pointers one after the other, so a list that lacks a worktree is not remembered.
  if (linked.every((each) => roots.includes(each))) knownCheckouts.set(root, { shared, stamp, roots });
  return roots;
}

/** Null with a detached HEAD. */
export const branchOf = (root: string): string | null =>
  /^ref: refs\/heads\/(?!\.invalid$)(.+)/.exec(firstLine(path.join(gitFolderOf(root), "HEAD")) ?? "")?.[1] ?? null;

/**
 * The folder whose code a task is about, for someone working in `from`. A worktree that lacks the uncommitted task file
 * uses the main checkout's, on its own code.
 */
export function workFolderOf(taskFile: string, from: string): string {
  const folder = projectFolderOf(taskFile);
  const worktree = gitRoot(from);
  const main = worktree && mainCheckoutOf(worktree);
  if (!worktree || !main || main !== gitRoot(folder)) return folder;
  const copy = path.join(worktree, path.relative(main, realPath(folder)));
  return fs.existsSync(path.join(copy, path.relative(folder, taskFile))) ? folder : copy;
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

/** A task file's path from the root of its checkout. */
export function pathInCheckout(taskFile: string): string {
  const folder = realPath(path.dirname(taskFile));
  return relativePath(projectRoot(folder), path.join(folder, path.basename(taskFile)));
}

/** Attempts are counted over all worktrees, and the one that makes the last leaves the mark. */
export function mayBeAtLimit(taskFile: string): boolean {
  const root = gitRoot(path.dirname(taskFile));
  const relative = pathInCheckout(taskFile);
  const copies = root ? checkoutsOf(root).map((each) => path.join(each, relative)) : [];
  return [taskFile, ...copies]
    .flatMap((file) => evidenceFolders(file, LIMIT_MARKS))
    .some((marks) => namesIn(marks).length > 0);
}
