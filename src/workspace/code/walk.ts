import fs from "node:fs";
import path from "node:path";
import { isByProduct, isOurs } from "./by-products";
import { ignoredPaths } from "./git";
import { isNestedWorktree } from "./git-folders";
import { gitRoot, realPath, relativePath } from "../files/paths";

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
