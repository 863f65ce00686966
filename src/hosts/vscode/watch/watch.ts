import fs from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import {
  gitRoot,
  isByProduct,
  isInside,
  isOurs,
  isTaskFileName,
  projectRoot,
  realPath,
  relativePath,
} from "../../../core";
import { THIS_WINDOW } from "../session/catalog";
import { debounce, serial } from "../session/pacing";
import type { Session } from "../session/session";
import { disposeAll } from "../ui";
import { folderOf, isDocumentOf, workspaceFolders } from "../workspace";
import { NewFolders, type FileListener } from "./folders";
import { TaskWatch } from "./task-files";

/** The editor's watchers start some seconds late and give no sign of it, so what they missed is read once. */
const WATCHER_START_MS = 8000;

function watch(pattern: vscode.GlobPattern, listener: FileListener): vscode.Disposable {
  const watcher = vscode.workspace.createFileSystemWatcher(pattern);
  watcher.onDidCreate(({ fsPath }) => listener(fsPath, true));
  watcher.onDidChange(({ fsPath }) => listener(fsPath, false));
  watcher.onDidDelete(({ fsPath }) => listener(fsPath, false));
  return watcher;
}

const isInWorkspace = (root: string): boolean => workspaceFolders().some((folder) => isInside(realPath(folder), root));

/** Watches the code that the workspace does not cover: the rest of its repository, and worktrees beside it. */
class OutsideWatch {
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
  const outside = new OutsideWatch(session, onFile);
  const createdPaths = new Set<string>();
  const editedCheckouts = new Set<string>();
  const search = (): void => void catalog.search().then(() => session.refresh());
  const refreshAfterTyping = debounce(() => void session.refresh(), 150, 600);
  const readEdits = serial(async () => {
    const paths = [...createdPaths];
    const edits = [...editedCheckouts];
    createdPaths.clear();
    editedCheckouts.clear();
    const folders = paths.filter(isFolder);
    await newFolders.add(folders, vscode.workspace.isTrusted);
    await session.codeChanged(edits);
    const mayHoldTask = (file: string): boolean =>
      (folders.includes(file) || catalog.wouldFind(file)) && !worktreeOf(file);
    if (paths.some(mayHoldTask)) search();
  });
  const readEditsSoon = debounce(() => void readEdits(), 250, 4000);
  let hadFocus = vscode.window.state.focused;

  /** The innermost of the other checkouts that holds a file, unless this window's own lies deeper. */
  function worktreeOf(file: string): string | undefined {
    if (session.worktrees.length === 0) return undefined;
    const real = realPath(file);
    const others = session.worktrees.map(({ root }) => root);
    const [innermost] = [...others, ...workspaceFolders().map(projectRoot)]
      .filter((root) => isInside(root, real))
      .sort((a, b) => b.length - a.length);
    return others.find((root) => root === innermost);
  }

  function onFile(file: string, created: boolean): void {
    taskWatch.onFile(file);
    const worktree = worktreeOf(file);
    const relative = worktree
      ? relativePath(worktree, realPath(file))
      : relativePath(outside.rootOf(file) ?? folderOf(file), file);
    if (isGitNoise(relative) || (isByProduct(relative) && !catalog.isCode(file))) return;
    const isNewTask = created && isTaskFileName(file) && !session.files.includes(file);
    if (file === session.file || (isOurs(relative) && !isNewTask)) return;
    if (created) createdPaths.add(file);
    editedCheckouts.add(worktree ?? THIS_WINDOW);
    // A branch that moves may be any worktree's base.
    if (relative.startsWith(".git/")) for (const { root } of session.worktrees) editedCheckouts.add(root);
    readEditsSoon();
  }

  /** A worktree that is made inside the workspace is new folders to the editor, and git ignores it there. */
  let worktrees: Set<string> | undefined;
  function watchNewWorktrees(): void {
    const roots = session.worktrees.map(({ root }) => root);
    const added = roots.filter((root) => worktrees && !worktrees.has(root) && isInWorkspace(root));
    worktrees = new Set(roots);
    for (const root of added)
      void newFolders.addCheckout(root, vscode.workspace.isTrusted).then(() => session.codeChanged([root]));
  }

  const onDocument = (document: vscode.TextDocument): void => {
    if (session.service && isDocumentOf(document, session.service.file)) refreshAfterTyping();
  };
  const catchUp = setTimeout(() => void catalog.search().then(() => session.codeChanged()), WATCHER_START_MS);
  return disposeAll(
    { dispose: () => clearTimeout(catchUp) },
    watch("**", onFile),
    session.onDidChange(() => taskWatch.follow()),
    session.onDidChange(() => outside.follow()),
    session.onDidChange(watchNewWorktrees),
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
    readEditsSoon,
    refreshAfterTyping,
    outside,
  );
}
