import fs from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import {
  isTaskFileName,
  otherListsIn,
  projectRoot,
  readSelection,
  realPath,
  relativePath,
  TASK_FILE,
  taskFileIn,
} from "../workspace/places";
import type { TaskService, TaskSummary } from "../workspace/service";
import { unsavedBuffer } from "./buffer";
import { settings } from "./ui";

export const workspaceFolders = (): string[] =>
  (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === "file").map(({ uri }) => uri.fsPath);

/** The workspace folder that holds a file, else the file's own. */
export const folderOf = (file: string): string =>
  vscode.workspace.getWorkspaceFolder(vscode.Uri.file(file))?.uri.fsPath ?? path.dirname(file);

/** The task files of the workspace, and which one is in use. */
export class Catalog {
  private found: string[] = [];
  private isIncluded: (relative: string) => boolean = () => false;
  private lastInUse?: string;
  private readonly services = new Map<string, TaskService>();

  /** Those that exist now, nearest first. */
  list(): string[] {
    const all = [...workspaceFolders().flatMap((folder) => taskFileIn(folder) ?? []), ...this.found, ...this.picked()];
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
    const { findTasks, globMatcher } = await import("./on-demand/search");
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

  /** Whether a file is behind the result of some task. */
  isCode(file: string): boolean {
    const real = realPath(file);
    return [...this.services.values()].some((service) => service.isCode(real));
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

  async use(file: string): Promise<void> {
    const { useTask } = await import("./on-demand/search");
    const folder = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(file))?.uri.fsPath;
    await useTask(folder ?? workspaceFolders()[0] ?? path.dirname(file), file);
  }

  async service(file: string): Promise<TaskService> {
    return (await this.opener())(file);
  }

  async summarise(files: string[], codeVersion?: number): Promise<{ tasks: TaskSummary[]; past: TaskSummary[] }> {
    const { summarise } = await import("./on-demand/core");
    return summarise(files, workspaceFolders(), await this.opener(), codeVersion);
  }

  private async opener(): Promise<(file: string) => TaskService> {
    const { TaskService } = await import("./on-demand/core");
    return (file) => {
      const service =
        this.services.get(file) ??
        new TaskService(file, { unsaved: () => unsavedBuffer(file), trusted: () => vscode.workspace.isTrusted });
      this.services.set(file, service);
      return service;
    };
  }

  /** The picks that apply to this workspace, the newest last. */
  private picked(): string[] {
    const roots = new Set(workspaceFolders().map(projectRoot));
    return Object.entries(readSelection()).flatMap(([root, file]) => (roots.has(root) ? file : []));
  }
}
