import fs from "node:fs";
import path from "node:path";
import { digest } from "../../common/digest";
import { gitRoot, realPath, relativePath } from "../../common/io/paths";
import { isOurs } from "../../common/our-files";
import { isNestedWorktree } from "../../history/io/worktrees";
import { isByProduct } from "../by-products";
import type { FileIds } from "../tree";
import { ignoredPaths } from "./git";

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
    // Watching too much does no harm.
    const ignored = root && askGit ? await ignoredPaths(root, names).catch(() => new Set()) : new Set();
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

// Stands in for git's view of a folder that is in no repository, or that its repository ignores.

/** The nearest files are read. Those beyond, and large ones, are known by their size and time. */
const FILES_READ = 5000;
const BYTES_READ = 100_000;

export const FILES_WATCHED = 100_000;

export interface PlainFolder {
  /** The nearest files. */
  near: FileIds;
  /** The others, in a large folder. */
  far: FileIds;
  executables: Set<string>;
  /** False if there are more files than are watched. */
  isWhole: boolean;
}

export const plainId = (content: Buffer): string => digest(content.toString("latin1"));

export const isExecutable = ({ mode }: fs.Stats): boolean => (mode & 0o100) !== 0;

export async function readPlainFolder(root: string, taskFile: string): Promise<PlainFolder> {
  const executables = new Set<string>();
  const idOf = (file: string, mayRead: boolean): string => {
    try {
      const place = path.join(root, file);
      const stats = fs.statSync(place);
      if (stats.isFile() && isExecutable(stats)) executables.add(file);
      return mayRead && stats.isFile() && stats.size < BYTES_READ
        ? plainId(fs.readFileSync(place))
        : `${stats.size}-${stats.mtimeMs}`;
    } catch {
      return "unreadable";
    }
  };
  const idsOf = (files: string[], mayRead: boolean): FileIds =>
    new Map(
      files
        .filter((file) => file !== taskFile && !isOurs(file) && !isByProduct(file))
        .map((file) => [file, idOf(file, mayRead)]),
    );
  const near = await walk(root, FILES_READ);
  const all = await walk(root, FILES_WATCHED);
  const isNear = new Set(near);
  const far = all.filter((file) => !isNear.has(file));
  return { near: idsOf(near, true), far: idsOf(far, false), executables, isWhole: all.length < FILES_WATCHED };
}
