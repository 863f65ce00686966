import fs from "node:fs";
import path from "node:path";
import { codeFolders, errorCode, system } from "../../../core";
import type { EditorWindow } from "../session/window";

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

/** Watches are a resource that all of a user's programs share. */
const MOST_WATCHES = 4096;

/**
 * On Linux the editor never watches a folder that was made along with its parent, as by `mkdir -p` or a checkout
 * (parcel-bundler/watcher#97). An edit there would leave a result verified, so folders that appear are watched here.
 */
export class NewFolders {
  private readonly watches: FolderWatches;

  constructor(
    listener: FileListener,
    private readonly log: EditorWindow["log"],
  ) {
    this.watches = new FolderWatches(listener, (error) => log.warn(error.message));
  }

  /** Each folder is watched before it is listed, so nothing can appear in it unseen. */
  async add(folders: string[], askGit: boolean): Promise<void> {
    if (system.name !== "linux" || folders.length === 0) return;
    this.watches.keepOnly((folder) => fs.existsSync(folder));
    const seen = new Set(folders);
    for (let level = folders; level.length > 0;) {
      const below = [];
      for (const folder of await codeFolders(level, askGit)) {
        if (this.watches.size >= MOST_WATCHES)
          return this.log.warn("There are too many new folders to watch. Reload the window to have them all watched.");
        this.watches.add(folder);
        below.push(await fs.promises.readdir(folder, { withFileTypes: true }).catch(() => []));
      }
      level = below
        .flatMap((entries) => entries.filter((entry) => entry.isDirectory()))
        .map(({ parentPath, name }) => path.join(parentPath, name))
        .filter((folder) => !seen.has(folder));
    }
  }

  /** For a worktree, whose root is no code of the checkout around it. */
  async addCheckout(root: string, askGit: boolean): Promise<void> {
    if (system.name !== "linux") return;
    this.watches.add(root);
    const entries = await fs.promises.readdir(root, { withFileTypes: true }).catch(() => []);
    await this.add(
      entries.filter((entry) => entry.isDirectory()).map(({ name }) => path.join(root, name)),
      askGit,
    );
  }

  dispose(): void {
    this.watches.dispose();
  }
}
