import fs from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import { gitRoot, isByProduct, isInside, isOurs, isTaskFileName, relativePath } from "../../workspace/places";
import { isDocumentOf } from "../buffer";
import { folderOf, workspaceFolders } from "../catalog";
import { serial, settle } from "../pacing";
import type { Session } from "../session";
import { disposeAll } from "../ui";
import type { FileListener } from "./folder-watches";
import { NewFolders } from "./new-folders";
import { TaskWatch } from "./task-watch";

const WATCHER_START_MS = 8000;

function watch(pattern: vscode.GlobPattern, listener: FileListener): vscode.Disposable {
  const watcher = vscode.workspace.createFileSystemWatcher(pattern);
  watcher.onDidCreate(({ fsPath }) => listener(fsPath, true));
  watcher.onDidChange(({ fsPath }) => listener(fsPath, false));
  watcher.onDidDelete(({ fsPath }) => listener(fsPath, false));
  return watcher;
}

/** Under `.git`, only what moves the base or changes what is ignored matters. */
const isGitNoise = (file: string): boolean =>
  /(?:^|\/)\.git(?:\/|$)/.test(file) &&
  !/(?:^|\/)(?:HEAD|packed-refs|refs\/.*(?<!\.lock)|info\/exclude|\.git)$/.test(file);

function isFolder(file: string): boolean {
  try {
    return fs.lstatSync(file).isDirectory();
  } catch {
    return false;
  }
}

/** Keeps the session current from file events alone. Nothing polls. */
export function registerWatchers(session: Session): vscode.Disposable {
  const { catalog, log } = session;
  const taskWatch = new TaskWatch(session);
  const newFolders = new NewFolders(onFile, log);
  const arrived = new Set<string>();
  const search = (): void => void catalog.search().then(() => session.refresh());
  const typed = settle(() => void session.refresh(), 150, 600);
  const lookAgain = serial(async () => {
    const paths = [...arrived];
    arrived.clear();
    const folders = paths.filter(isFolder);
    await newFolders.adopt(folders, vscode.workspace.isTrusted);
    await session.codeChanged();
    if (folders.length > 0 || paths.some((file) => catalog.wouldFind(file))) search();
  });
  const codeSettled = settle(() => void lookAgain(), 250, 4000);
  let hadFocus = vscode.window.state.focused;

  function onFile(file: string, created: boolean): void {
    taskWatch.notice(file);
    const relative = relativePath(outside.root && isInside(outside.root, file) ? outside.root : folderOf(file), file);
    if (isGitNoise(relative) || (isByProduct(relative) && !catalog.isCode(file))) return;
    const isNewTask = created && isTaskFileName(file) && !session.files.includes(file);
    if (file === session.file || (isOurs(relative) && !isNewTask)) return;
    if (created) arrived.add(file);
    codeSettled();
  }

  // The repository may reach beyond the workspace.
  let outside: { root?: string; watcher?: vscode.Disposable } = {};
  const watchOutside = (): void => {
    const root = session.exists && session.service ? gitRoot(path.dirname(session.service.file)) : undefined;
    if (root === outside.root) return;
    outside.watcher?.dispose();
    outside = { root };
    if (root && !workspaceFolders().some((folder) => isInside(folder, root)))
      outside.watcher = watch(new vscode.RelativePattern(vscode.Uri.file(root), "**"), onFile);
  };

  const onDocument = (document: vscode.TextDocument): void => {
    if (session.service && isDocumentOf(document, session.service.file)) typed();
  };
  // The editor's watchers start some seconds after the window and give no sign of it, so what they missed is read once.
  const catchUp = setTimeout(() => void catalog.search().then(() => session.codeChanged()), WATCHER_START_MS);
  return disposeAll(
    { dispose: () => clearTimeout(catchUp) },
    watch("**", onFile),
    session.onDidChange(() => taskWatch.follow()),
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
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("taskState") && search()),
    taskWatch,
    newFolders,
    codeSettled,
    typed,
    { dispose: () => void outside.watcher?.dispose() },
  );
}
