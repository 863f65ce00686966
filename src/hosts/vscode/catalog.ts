import fs from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import { globMatcher } from "../../core/common/globs";
import {
  borrowedTask,
  isTaskFileName,
  otherListsIn,
  otherWorktrees,
  projectRoot,
  readSelection,
  realPath,
  relativePath,
  TASK_FILE,
  taskFileIn,
  type Worktree,
} from "../../core/places";
import { findTasks, useTask } from "../../core/project/io/find-tasks";
import { summarise, summariseIn } from "../../core/project/io/summarise";
import { TaskService, type TaskSummary } from "../../core/service";
import type { JudgedCode } from "../../core/verdict/io/judged-code";
import type { Snapshot } from "../../core/verdict/snapshot";
import { unsavedBuffer } from "./buffer";
import { settings } from "./ui";
import { THIS_WINDOW, type Versions } from "./versions";

export type WorktreeTask = Worktree & { file: string };

export const workspaceFolders = (): string[] =>
  (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === "file").map(({ uri }) => uri.fsPath);

/** The workspace folder that holds a file, else the file's own. */
export const folderOf = (file: string): string =>
  vscode.workspace.getWorkspaceFolder(vscode.Uri.file(file))?.uri.fsPath ?? path.dirname(file);

/** What a person calls a worktree: its branch, or with none its folder. */
export const nameOf = ({ root, branch }: Pick<Worktree, "root" | "branch">): string => branch ?? path.basename(root);

/** The task files of the workspace, and which one is in use. */
export class Catalog {
  private found: string[] = [];
  private isIncluded: (relative: string) => boolean = () => false;
  private lastInUse?: string;
  private readonly services = new Map<string, TaskService>();
  private readonly lastCode = new WeakMap<TaskService, JudgedCode>();
  private readonly judged = new WeakMap<TaskService, { key: string; snapshot: Promise<Snapshot> }>();

  /** Those that exist now, nearest first. */
  list(): string[] {
    const near = workspaceFolders().flatMap((folder) => taskFileIn(folder) ?? borrowedTask(folder) ?? []);
    const all = [...near, ...this.found, ...this.picked()];
    const seen = new Set<string>();
    return all.filter((file) => fs.existsSync(file) && !seen.has(realPath(file)) && seen.add(realPath(file)));
  }

  /** Other tools' lists in their usual places, but for those that are tasks already. */
  otherLists(): ReturnType<typeof otherListsIn> {
    const lists = workspaceFolders().flatMap(otherListsIn);
    const tasks = lists.length > 0 ? this.list().map(realPath) : [];
    return lists.filter(({ file }) => !tasks.includes(realPath(file)));
  }

  async search(): Promise<void> {
    const patterns = settings().get<string[]>("include", []);
    this.isIncluded = globMatcher(patterns, "");
    const lists = await Promise.all(
      workspaceFolders().map((folder) => findTasks(folder, patterns, vscode.workspace.isTrusted)),
    );
    this.found = lists.flat();
  }

  /** Whether a search would take a file for a task. */
  wouldFind(file: string): boolean {
    return isTaskFileName(file) || this.isIncluded(relativePath(folderOf(file), file));
  }

  /** Whether some task's fingerprint covers a file. */
  isCode(file: string): boolean {
    const real = realPath(file);
    return [...this.services.values()].some((service) => this.lastCode.get(service)?.covers(real));
  }

  /** The task in use among `files`. With none, it is the place where one was or would be. */
  inUse(files: string[]): string | undefined {
    const picked = this.picked().findLast((file) => fs.existsSync(file));
    const [folder] = workspaceFolders();
    this.lastInUse =
      (picked && files.find((other) => realPath(other) === realPath(picked))) ??
      files[0] ??
      this.lastInUse ??
      (folder && path.join(folder, TASK_FILE));
    return this.lastInUse;
  }

  /** Whether a file holds a task that has ended, or is an archived copy. */
  async isPast(file: string): Promise<boolean> {
    const service = await this.service(file);
    const reading = service.read();
    return reading !== undefined && (service.isArchived || (!reading.error && service.history().status.ended !== null));
  }

  async use(file: string): Promise<void> {
    const folder = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(file))?.uri.fsPath;
    await useTask(folder ?? workspaceFolders()[0] ?? path.dirname(file), file);
  }

  /** The repository's other checkouts, but for those that are open in this window. */
  worktrees(): Worktree[] {
    const own = new Set(workspaceFolders().map(projectRoot));
    return workspaceFolders()
      .flatMap(otherWorktrees)
      .filter(({ root }) => !own.has(root) && own.add(root));
  }

  async service(file: string, worktree?: Worktree): Promise<TaskService> {
    return (await this.opener())(file, worktree);
  }

  /** A task is judged only if something about it may have changed. */
  async summarise(files: string[], versions: Versions): Promise<{ tasks: TaskSummary[]; past: TaskSummary[] }> {
    const open = await this.opener();
    // The code is read once for all tasks, so the version is taken first: an edit made meanwhile is not in that reading.
    const seen = versions.of();
    return summarise(files, workspaceFolders(), (file) => ({ snapshot: () => this.snapshotOf(open(file), seen) }));
  }

  async summariseWorktrees(worktrees: WorktreeTask[], versions: Versions): Promise<TaskSummary[]> {
    const open = await this.opener();
    const summaries = [];
    for (const worktree of worktrees) {
      const { file, root } = worktree;
      summaries.push(await summariseIn(worktree, file, () => this.snapshotOf(open(file, worktree), versions.of(root))));
    }
    return summaries;
  }

  /** Lets go of what was read in worktrees that are gone. */
  keepOnly(worktrees: Worktree[]): void {
    const roots = new Set([THIS_WINDOW, ...worktrees.map(({ root }) => root)]);
    for (const key of this.services.keys()) if (!roots.has(key.split("\n")[0] ?? "")) this.services.delete(key);
  }

  async assess(service: TaskService, codeVersion: number): Promise<Snapshot> {
    const { snapshot, code } = await service.assess({ codeVersion });
    this.lastCode.set(service, code);
    return snapshot;
  }

  private snapshotOf(service: TaskService, { stored, codeVersion }: ReturnType<Versions["of"]>): Promise<Snapshot> {
    const key = `${stored} ${codeVersion}`;
    const last = this.judged.get(service);
    if (last?.key === key) return last.snapshot;
    const snapshot = this.assess(service, codeVersion);
    this.judged.set(service, { key, snapshot });
    return snapshot;
  }

  private async opener(): Promise<(file: string, worktree?: Worktree) => TaskService> {
    return (file, worktree) => {
      const key = `${worktree?.root ?? THIS_WINDOW}\n${file}`;
      const known = this.services.get(key);
      if (known) return known;
      const from = worktree?.folder ?? workspaceFolders().find((folder) => borrowedTask(folder) === file);
      const service = new TaskService(file, {
        from,
        unsaved: () => unsavedBuffer(file),
        trusted: () => vscode.workspace.isTrusted,
      });
      this.services.set(key, service);
      return service;
    };
  }

  /** The picks that apply to this workspace, the newest last. */
  private picked(): string[] {
    const roots = new Set(workspaceFolders().map(projectRoot));
    return Object.entries(readSelection()).flatMap(([root, file]) => (roots.has(root) ? file : []));
  }
}
