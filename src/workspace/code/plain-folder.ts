// Stands in for git's view of a folder that is in no repository, or that its repository ignores.
import fs from "node:fs";
import path from "node:path";
import { digest } from "../../task/digest";
import { isByProduct, isOurs } from "./by-products";
import { walk } from "./walk";
import type { FileIds } from "./working-tree";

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
