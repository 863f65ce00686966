import fs from "node:fs";
import path from "node:path";
import { errorCode } from "../../../core/places";

export type FileListener = (file: string, created: boolean) => void;

/**
 * Single folders, watched through Node. These start at once and cannot be excluded. The editor's API offers no such
 * thing: inside the workspace it serves every request from its one recursive watcher.
 */
export class FolderWatches {
  private readonly watchers = new Map<string, fs.FSWatcher>();
  private isDisposed = false;

  constructor(
    private readonly listener: FileListener,
    private readonly onError: (error: Error) => void,
  ) {}

  get size(): number {
    return this.watchers.size;
  }

  /** Watches a folder if it exists. An earlier watch is replaced, since it may be on a deleted folder of that name. */
  add(folder: string): void {
    if (this.isDisposed) return;
    const earlier = this.watchers.get(folder);
    this.watchers.delete(folder);
    try {
      const watcher = fs.watch(folder, (kind, name) => this.listener(path.join(folder, name ?? ""), kind === "rename"));
      // Windows reports the deletion of a watched folder as an error.
      watcher.on("error", () => watcher.close());
      this.watchers.set(folder, watcher);
    } catch (error) {
      if (!["ENOENT", "ENOTDIR"].includes(errorCode(error) ?? "")) this.onError(error as Error);
    }
    earlier?.close();
  }

  keepOnly(isWanted: (folder: string) => boolean): void {
    for (const [folder, watcher] of this.watchers) {
      if (isWanted(folder)) continue;
      watcher.close();
      this.watchers.delete(folder);
    }
  }

  dispose(): void {
    this.isDisposed = true;
    this.keepOnly(() => false);
  }
}
