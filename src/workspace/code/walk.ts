import fs from "node:fs";
import path from "node:path";
import { digest } from "../../task/digest";
import { isByProduct, isOurs } from "./by-products";
import { ignoredPaths } from "./git";
import { isNestedWorktree } from "./git-folders";
import { gitRoot, realPath, relativePath } from "../files/paths";
import type { FileIds } from "./working-tree";

const mayHoldCode = (folder: string): boolean =>
  !/(?:^|\/)\.git$/.test(folder) && !isOurs(folder) && !isByProduct(folder);

/** Leaves out the folders in which no file can count as code. */
export async function codeFolders(folders: string[], askGit: boolean): Promise<string[]> {
  const named = folders
    .map((folder) => {
      const root = gitRoot(path.dirname(folder));
      return { folder, root, name: root ? relativePath(root, realPath(folder)) : path.basename(folder) };
    })
    .filter(({ name }) => mayHoldCode(name));
  const kept = [];
  for (const root of new Set(named.map((entry) => entry.root))) {
    const group = named.filter((entry) => entry.root === root);
    const names = group.map(({ name }) => name);
    const ignored = root && askGit ? await ignoredPaths(root, names) : new Set();
    kept.push(...group.filter(({ name }) => !ignored.has(name)).map(({ folder }) => folder));
  }
  return kept;
}

/** Up to `limit` files below a folder, nearest first, as paths from it. By-products and nested worktrees are left out. */
export async function walk(
  root: string,
  limit: number,
  skips: (folder: string) => boolean = () => false,
): Promise<string[]> {
  const files: string[] = [];
  const folders = [""];
  for (const folder of folders) {
    const full = path.join(root, folder);
    const entries = await fs.promises.readdir(full, { withFileTypes: true }).catch(() => []);
    if (folder && entries.some(({ name }) => name === ".git") && isNestedWorktree(full)) continue;
    for (const entry of entries) {
      const file = folder + entry.name;
      if (!entry.isDirectory()) files.push(file);
      else if (mayHoldCode(file) && !skips(file)) folders.push(`${file}/`);
    }
    if (files.length >= limit || folders.length >= limit) break;
  }
  return files;
}

/**
 * Stands in for git's view where there is no repository. Without ignore rules it cannot tell code from build output,
 * so it only tells a new attempt from a rerun, and never makes a result stale.
 */
export async function readPlainFolder(root: string, taskFile: string): Promise<FileIds> {
  const files = (await walk(root, 5000)).filter((file) => file !== taskFile && !isOurs(file) && !isByProduct(file));
  const idOf = (file: string): string => {
    try {
      const stats = fs.statSync(file);
      return stats.isFile() && stats.size < 100_000
        ? digest(fs.readFileSync(file, "latin1"))
        : `${stats.size}-${stats.mtimeMs}`;
    } catch {
      return "unreadable";
    }
  };
  return new Map(files.map((file) => [file, idOf(path.join(root, file))]));
}
