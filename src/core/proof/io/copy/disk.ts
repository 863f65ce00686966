import fs from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { decodeNames, encodeNames } from "../../../code/file-names";
import { system } from "../../../common/io/system";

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

/** Of the entry itself, even if it is a link. Undefined if it cannot be had. */
export function statOf(file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(onDisk(file), { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export type EntryKind = Pick<fs.Stats, "isFile" | "isDirectory" | "isSymbolicLink">;

/** The names in a folder, with what each is. Nothing for a folder that is gone or closed to us. */
export function list(folder: string): [name: string, kind: EntryKind][] {
  try {
    const entries = fs.readdirSync(onDisk(folder), { withFileTypes: true });
    if (!entries.some(({ name }) => name.includes("\uFFFD"))) return entries.map((entry) => [entry.name, entry]);
    const names = fs.readdirSync(onDisk(folder), "buffer").map(decodeNames);
    return names.map((name) => [name, fs.lstatSync(onDisk(`${folder}/${name}`))]);
  } catch {
    return [];
  }
}

/** A run may leave a folder read-only. */
export function makeWritable(folder: string, stats: fs.Stats): void {
  if (system.hasModes && (stats.mode & 0o700) !== 0o700) fs.chmodSync(onDisk(folder), 0o755);
}

function makeAllWritable(folder: string): void {
  const stats = statOf(folder);
  if (!stats?.isDirectory()) return;
  makeWritable(folder, stats);
  for (const [name, listed] of list(folder)) if (listed.isDirectory()) makeAllWritable(`${folder}/${name}`);
}

/** Removes a file or a folder. A link or junction is removed itself, and never followed. */
export async function remove(file: string): Promise<void> {
  // On Windows a virus scanner may hold a file for a moment.
  const options = { recursive: true, force: true, maxRetries: 3 };
  await fs.promises.rm(onDisk(file), options).catch(() => {
    makeAllWritable(file);
    return fs.promises.rm(onDisk(file), options);
  });
}
