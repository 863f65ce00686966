import fs from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { errorCode } from "../../files/paths";
import { decodeNames, encodeNames } from "../file-names";

// Synchronous calls cost a fraction of the others, which counts on 100,000 files. A pacer keeps them from blocking.

const SLICE_MS = 15;

/** Shares the event loop during long work: `if (pacer.isDue()) await pacer.pause()`. */
export class Pacer {
  private since = Date.now();
  private turn?: Promise<void>;

  constructor(readonly signal?: AbortSignal) {}

  isDue(): boolean {
    return Math.abs(Date.now() - this.since) > SLICE_MS;
  }

  async pause(): Promise<void> {
    // All who wait share the next slice. With one each, many could hold the loop for long.
    await (this.turn ??= nextTurn().then(() => {
      this.turn = undefined;
      this.since = Date.now();
    }));
    this.signal?.throwIfAborted();
  }
}

/** What to give `fs` for a path whose name may not be UTF-8. */
export const onDisk = (file: string): string | Buffer => (file.includes("\uFFFD") ? encodeNames(file) : file);

export const childOf = (folder: string, name: string): string => (folder ? `${folder}/${name}` : name);

export const parentOf = (file: string): string => file.slice(0, Math.max(0, file.lastIndexOf("/")));

export const nameOf = (file: string): string => file.slice(file.lastIndexOf("/") + 1);

/** Of the entry itself, even if it is a link. Undefined if it cannot be had. */
export function statOf(file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(onDisk(file), { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function textOrEmpty(file: string): string {
  try {
    return fs.readFileSync(onDisk(file), "utf8");
  } catch {
    return "";
  }
}

/**
 * Changes with any write, rename or change of mode, since no program can set the change time back. Size and inode are
 * mixed in for file systems with a coarse clock.
 */
export const stampOf = (stats: fs.Stats): number =>
  Math.round(stats.ctimeMs * 1000) + (stats.size % 1e6) * 1_000_003 + (stats.ino % 1e6) * 999_983;

export type Listed = Pick<fs.Dirent, "name" | "isDirectory" | "isSymbolicLink">;

export function list(folder: string): Listed[] {
  const entries = fs.readdirSync(onDisk(folder), { withFileTypes: true });
  if (!entries.some(({ name }) => name.includes("\uFFFD"))) return entries;
  return fs.readdirSync(onDisk(folder), "buffer").map((bytes) => {
    const name = decodeNames(bytes);
    const stats = statOf(`${folder}/${name}`);
    return { name, isDirectory: () => !!stats?.isDirectory(), isSymbolicLink: () => !!stats?.isSymbolicLink() };
  });
}

/** Nothing for a folder that is gone or closed to us. */
export function listIfPossible(folder: string): Listed[] {
  try {
    return list(folder);
  } catch {
    return [];
  }
}

/** A run may leave a folder read-only. */
export function makeWritable(folder: string, stats: fs.Stats): void {
  if (process.platform !== "win32" && (stats.mode & 0o700) !== 0o700) fs.chmodSync(onDisk(folder), 0o755);
}

/** Removes a file or a folder. A link or junction is removed itself, and never followed. */
export async function remove(file: string, pacer: Pacer): Promise<void> {
  if (pacer.isDue()) await pacer.pause();
  const stats = statOf(file);
  if (!stats) return;
  if (stats.isDirectory()) {
    makeWritable(file, stats);
    for (const { name } of list(file)) await remove(`${file}/${name}`, pacer);
  }
  try {
    if (stats.isDirectory()) fs.rmdirSync(onDisk(file));
    else fs.unlinkSync(onDisk(file));
  } catch (error) {
    // On Windows a virus scanner may hold a file for a moment.
    if (errorCode(error) !== "ENOENT")
      await fs.promises.rm(onDisk(file), { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Makes sure of a real folder, so that nothing is written through a link that a run left in its place. */
export async function ensureFolder(folder: string, pacer: Pacer): Promise<void> {
  const stats = statOf(folder);
  if (stats?.isDirectory()) return makeWritable(folder, stats);
  await remove(folder, pacer);
  fs.mkdirSync(onDisk(folder));
}
