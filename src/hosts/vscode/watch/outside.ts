import path from "node:path";
import * as vscode from "vscode";
import { gitRoot, isInside, realPath } from "../../../core/places";
import { workspaceFolders } from "../catalog";
import type { Session } from "../session";
import type { FileListener } from "./folder-watches";

/** The editor's watchers start some seconds late and give no sign of it, so what they missed is read once. */
export const WATCHER_START_MS = 8000;

export function watch(pattern: vscode.GlobPattern, listener: FileListener): vscode.Disposable {
  const watcher = vscode.workspace.createFileSystemWatcher(pattern);
  watcher.onDidCreate(({ fsPath }) => listener(fsPath, true));
  watcher.onDidChange(({ fsPath }) => listener(fsPath, false));
  watcher.onDidDelete(({ fsPath }) => listener(fsPath, false));
  return watcher;
}

export const isInWorkspace = (root: string): boolean =>
  workspaceFolders().some((folder) => isInside(realPath(folder), root));

/** Watches the code that the workspace does not cover: the rest of its repository, and worktrees beside it. */
export class OutsideWatch {
  private own?: string;
  private readonly watchers = new Map<string, vscode.Disposable>();

  constructor(
    private readonly session: Session,
    private readonly listener: FileListener,
  ) {}

  follow(): void {
    const { session, watchers } = this;
    this.own = session.files.length > 0 && session.file ? gitRoot(path.dirname(session.file)) : undefined;
    const wanted = new Set([this.own ?? [], session.worktreeTasks.map(({ root }) => root)].flat());
    for (const [root, watcher] of watchers) {
      if (wanted.has(root)) continue;
      watcher.dispose();
      watchers.delete(root);
    }
    for (const root of wanted) if (!watchers.has(root)) watchers.set(root, this.start(root));
  }

  /** The root of the window's own repository, for a file in it. */
  rootOf(file: string): string | undefined {
    return this.own && isInside(this.own, file) ? this.own : undefined;
  }

  dispose(): void {
    for (const watcher of this.watchers.values()) watcher.dispose();
  }

  private start(root: string): vscode.Disposable {
    if (isInWorkspace(root)) return vscode.Disposable.from();
    const catchUp = setTimeout(
      () => void this.session.codeChanged(root === this.own ? undefined : [root]),
      WATCHER_START_MS,
    );
    return vscode.Disposable.from(watch(new vscode.RelativePattern(vscode.Uri.file(root), "**"), this.listener), {
      dispose: () => clearTimeout(catchUp),
    });
  }
}
