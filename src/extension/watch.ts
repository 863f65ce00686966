import fs from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import { isByProduct } from "../workspace/by-products";
import { decisionsFolder, EVIDENCE_FOLDER, gitRoot, isInside, isTaskFileName, relativePath } from "../workspace/paths";
import { isDocumentOf } from "./buffer";
import { workspaceFolders } from "./catalog";
import { settle } from "./pacing";
import type { Session } from "./session";
import { disposeAll } from "./ui";

const WATCHER_START_MS = 8000;

/** Agents write by rename, which can arrive as any kind of event, so all three mean "read it again". */
function watch(pattern: vscode.GlobPattern, listener: (file: string, created: boolean) => void): vscode.Disposable {
  const watcher = vscode.workspace.createFileSystemWatcher(pattern);
  watcher.onDidCreate(({ fsPath }) => listener(fsPath, true));
  watcher.onDidChange(({ fsPath }) => listener(fsPath, false));
  watcher.onDidDelete(({ fsPath }) => listener(fsPath, false));
  return watcher;
}

const under = (folder: string, glob: string): vscode.RelativePattern =>
  new vscode.RelativePattern(vscode.Uri.file(folder), glob);

/** Under `.git`, only what moves the base matters. */
const isGitNoise = (file: string): boolean =>
  /\/\.git(?:\/|$)/.test(file) && !/\/(?:HEAD|packed-refs|refs\/.*(?<!\.lock)|\.git)$/.test(file);

/** Keeps the session current from file events alone. Nothing polls. */
export function registerWatchers(session: Session): vscode.Disposable {
  const { catalog } = session;
  const search = (): void => void catalog.search().then(() => session.refresh());
  const codeSettled = settle(() => void session.codeChanged(), 250, 4000);
  const searchSettled = settle(search, 400, 8000);
  const typed = settle(() => void session.refresh(), 150, 600);
  let mayBeTask = catalog.newcomerTest();
  let hadFocus = vscode.window.state.focused;

  const onFile = (file: string, created: boolean): void => {
    const task = session.service?.file ?? "";
    const relative = `/${relativePath(path.dirname(task), file)}`;
    if (file === task) return void session.refresh();
    if (created && mayBeTask(file)) searchSettled();
    if (relative.includes(EVIDENCE_FOLDER)) {
      if (/\/\.taskstate(?:\/history.*)?$/.test(relative)) void session.refresh();
    } else if (isTaskFileName(file)) typed();
    else if (!isGitNoise(relative) && !isByProduct(relative)) codeSettled();
  };

  // The repository or a linked task file may reach beyond the workspace, and decisions always do.
  let outside = { key: "", watchers: disposeAll() };
  const watchOutside = (): void => {
    const task = session.exists ? session.service?.file : undefined;
    const [root, real] =
      task && fs.existsSync(task) ? [gitRoot(path.dirname(task)) ?? path.dirname(task), fs.realpathSync(task)] : [];
    const key = JSON.stringify([root, real]);
    if (key === outside.key) return;
    outside.watchers.dispose();
    const isCovered = (file: string): boolean => workspaceFolders().some((folder) => isInside(folder, file));
    const watchers = [];
    if (root && real) {
      // A watcher on a folder that does not exist falls back to polling.
      fs.mkdirSync(decisionsFolder(), { recursive: true });
      watchers.push(watch(under(decisionsFolder(), "*.{json,jsonl}"), () => void session.refresh()));
      if (!isCovered(root)) watchers.push(watch(under(root, "**"), onFile));
      if (real !== task)
        watchers.push(watch(under(path.dirname(real), "*"), (file) => file === real && void session.refresh()));
    }
    outside = { key, watchers: disposeAll(...watchers) };
  };

  const onDocument = (document: vscode.TextDocument): void => {
    if (session.service && isDocumentOf(document, session.service.file)) typed();
  };
  // The editor's watchers start some seconds after the window and give no sign of it, so what they missed is read once.
  const catchUp = setTimeout(() => void catalog.search().then(() => session.codeChanged()), WATCHER_START_MS);
  return disposeAll(
    { dispose: () => clearTimeout(catchUp) },
    watch("**", onFile),
    session.onDidChange(watchOutside),
    vscode.workspace.onDidChangeTextDocument(({ document }) => onDocument(document)),
    vscode.workspace.onDidCloseTextDocument(onDocument),
    // Deleting a parent folder, or a change on a network drive, may send no event.
    vscode.window.onDidChangeWindowState(({ focused }) => {
      if (focused && !hadFocus) void session.codeChanged();
      hadFocus = focused;
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(search),
    vscode.workspace.onDidChangeWorkspaceFolders(search),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (!change.affectsConfiguration("taskState")) return;
      mayBeTask = catalog.newcomerTest();
      search();
    }),
    codeSettled,
    searchSettled,
    typed,
    { dispose: () => void outside.watchers.dispose() },
  );
}
