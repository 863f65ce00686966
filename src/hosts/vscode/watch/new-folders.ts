import fs from "node:fs";
import path from "node:path";
import type * as vscode from "vscode";
import { codeFolders } from "../../../core/places";
import { FolderWatches, type FileListener } from "./folder-watches";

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
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.watches = new FolderWatches(listener, (error) => log.warn(error.message));
  }

  /** Each folder is watched before it is listed, so nothing can appear in it unseen. */
  async add(folders: string[], askGit: boolean): Promise<void> {
    if (process.platform !== "linux" || folders.length === 0) return;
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
    if (process.platform !== "linux") return;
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
