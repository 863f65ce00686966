import fs from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import { globMatcher } from "../judge/globs";
import { readSelection, taskFileIn } from "../workspace/locate";
import { isTaskFileName, projectRoot, realPath, relativePath, TASK_FILE } from "../workspace/paths";
import { TaskService } from "../workspace/service";
import { findTasks, useTask } from "../workspace/tasks";
import { unsavedBuffer } from "./buffer";
import { settings } from "./ui";

export const workspaceFolders = (): string[] =>
  (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === "file").map(({ uri }) => uri.fsPath);

/** The workspace folder that holds a file, else the file's own. */
export const folderOf = (file: string): string =>
  vscode.workspace.getWorkspaceFolder(vscode.Uri.file(file))?.uri.fsPath ?? path.dirname(file);

const patterns = (): string[] => settings().get("include", []);

/** The task files of the workspace, and which one is in use. */
export class Catalog {
  private found: string[] = [];
  private lastInUse?: string;
  private readonly services = new Map<string, TaskService>();

  /** Those that exist now, nearest first. */
  list(): string[] {
    const all = [...workspaceFolders().flatMap((folder) => taskFileIn(folder) ?? []), ...this.found, ...this.picked()];
    const seen = new Set<string>();
    return all.filter((file) => fs.existsSync(file) && !seen.has(realPath(file)) && seen.add(realPath(file)));
  }

  async search(): Promise<void> {
    const lists = await Promise.all(
      workspaceFolders().map((folder) => findTasks(folder, patterns(), vscode.workspace.isTrusted)),
    );
    this.found = lists.flat();
  }

  /** Tells whether a file would be found as a task. */
  taskTest(): (file: string) => boolean {
    const isExtra = globMatcher(patterns(), "");
    return (file) => isTaskFileName(file) || isExtra(relativePath(folderOf(file), file));
  }

  /** The task in use among `files`. With none, it is the place where one was or would be. */
  inUse(files: string[]): TaskService | undefined {
    const picked = this.picked().findLast((file) => fs.existsSync(file));
    const [folder] = workspaceFolders();
    const file =
      (picked && files.find((other) => realPath(other) === realPath(picked))) ??
      files[0] ??
      this.lastInUse ??
      (folder && path.join(folder, TASK_FILE));
    this.lastInUse = file;
    return file ? this.service(file) : undefined;
  }

  async use(file: string): Promise<void> {
    await useTask(
      vscode.workspace.getWorkspaceFolder(vscode.Uri.file(file))?.uri.fsPath ??
        workspaceFolders()[0] ??
        path.dirname(file),
      file,
    );
  }

  service(file: string): TaskService {
    const service =
      this.services.get(file) ??
      new TaskService(file, { unsaved: () => unsavedBuffer(file), trusted: () => vscode.workspace.isTrusted });
    this.services.set(file, service);
    return service;
  }

  /** The picks that apply to this workspace, the newest last. */
  private picked(): string[] {
    const roots = new Set(workspaceFolders().map(projectRoot));
    return Object.entries(readSelection()).flatMap(([root, file]) => (roots.has(root) ? file : []));
  }
}
