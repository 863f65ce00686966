import fs from "node:fs";
import path from "node:path";
import {
  decisionsFolder,
  evidenceFolders,
  HISTORY,
  keptPlansOf,
  LIST_NOTES,
  locksFolder,
  projectRoot,
  realPath,
  tagFilesOf,
  TASK_FILE,
  upward,
  worktreeRegisterOf,
} from "../../../core";
import { firedFolder } from "../../hooks/marks";
import { debounce } from "../session/pacing";
import type { Session } from "../session/session";
import { workspaceFolders } from "../workspace";
import { FolderWatches } from "./folders";

/** A write in place empties the file first, and the panel should not show that. */
const WRITE_MS = 40;

/** Follows the task files, their history, decisions and locks, and the worktrees, from the moment of activation. */
export class TaskWatch {
  private key = "";
  private files = new Set<string>();
  private journals = new Set<string>();
  private folders = new Set<string>();
  /** The folders and all above them. An event for one of these may mean that a watch has died. */
  private ancestry = new Set<string>();
  private ownFolders: string[] = [];
  private foldersMoved = false;
  private readonly claims = new Set<string>();
  private readonly watches = new FolderWatches(
    (file) => this.onFile(file),
    (error) => this.session.log.warn(error.message),
  );
  private readonly reread = debounce(
    () => {
      if (this.foldersMoved) this.watchAnew();
      void this.session.refresh();
    },
    WRITE_MS,
    300,
  );

  constructor(private readonly session: Session) {}

  /** Moves to the session's tasks. They are read once more, for what was written before the watch began. */
  follow(): void {
    const { file: inUse, worktrees, worktreeTasks, agentRoot, state } = this.session;
    const ofHooks = agentRoot
      ? state.agents.flatMap(({ agent }) => [firedFolder(agent, agentRoot), keptPlansOf(agentRoot)])
      : [];
    const existing = [...this.session.files, ...worktreeTasks.map(({ file }) => file)];
    const roots = [...workspaceFolders().map(projectRoot), ...worktrees.map(({ root }) => root)];
    const registers = workspaceFolders().flatMap((folder) => worktreeRegisterOf(folder) ?? []);
    const files = [
      ...existing,
      ...existing.flatMap(tagFilesOf),
      ...(inUse ? [inUse, realPath(inUse)] : []),
      ...registers.flatMap(({ pointers }) => pointers),
      ...worktrees.map(({ folder }) => path.join(folder, TASK_FILE)),
    ];
    const key = JSON.stringify([files, ofHooks]);
    if (key === this.key) return;
    const histories = [
      ...existing.flatMap((file) => [...evidenceFolders(file, HISTORY), evidenceFolders(file, LIST_NOTES)[0]]),
      ...(existing.length > 0 ? roots.map(locksFolder) : []),
      ...registers.map(({ folder }) => folder),
      ...ofHooks,
    ];
    this.key = key;
    this.ownFolders = [...(existing.length > 0 ? [decisionsFolder()] : []), ...ofHooks];
    this.files = new Set(files);
    this.journals = new Set(existing.length > 0 ? [...histories, decisionsFolder()] : histories);
    this.folders = new Set([...[...files, ...histories].map((file) => path.dirname(file)), ...this.journals]);
    this.ancestry = new Set([...this.folders].flatMap(upward));
    this.foldersMoved = true;
    this.reread();
  }

  /** Takes an event from any watcher. Agents write by rename, so every kind means "read it again". */
  onFile(file: string): void {
    this.foldersMoved ||= this.ancestry.has(file);
    // Each of an agent's edits renews its lock, which shows nowhere.
    if (this.isRenewal(file)) return;
    if (this.ancestry.has(file) || this.files.has(file) || this.journals.has(path.dirname(file))) this.reread();
  }

  dispose(): void {
    this.reread.dispose();
    this.watches.dispose();
  }

  private isRenewal(file: string): boolean {
    if (path.basename(path.dirname(file)) !== "locks" || !this.journals.has(path.dirname(file))) return false;
    const isClaim = Boolean(fs.statSync(file, { throwIfNoEntry: false })?.size);
    const wasClaim = this.claims.delete(file);
    if (isClaim) this.claims.add(file);
    return isClaim && wasClaim;
  }

  private watchAnew(): void {
    this.foldersMoved = false;
    try {
      // A folder has to exist to be watched, and nothing watches above these.
      for (const folder of this.ownFolders) fs.mkdirSync(folder, { recursive: true });
    } catch {
      // Then no decision can be stored either, and the first one says why.
    }
    for (const folder of this.folders) this.watches.add(folder);
    this.watches.keepOnly((folder) => this.folders.has(folder));
  }
}
