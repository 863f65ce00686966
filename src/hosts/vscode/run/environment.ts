import * as vscode from "vscode";
import { projectFolderOf, terminalEnvironment } from "../../../core/places";
import { folderOf } from "../catalog";

const SYSTEMS: Partial<Record<NodeJS.Platform, string>> = { win32: "windows", darwin: "osx" };

/** What a task's checks get beyond the editor's own environment, so that they run as in its terminal. */
export function environmentFor(taskFile: string): NodeJS.ProcessEnv {
  const setting = vscode.workspace.getConfiguration("terminal.integrated.env", vscode.Uri.file(taskFile));
  return terminalEnvironment({
    variables: setting.get<Record<string, unknown> | null>(SYSTEMS[process.platform] ?? "linux") ?? {},
    workspaceFolder: folderOf(taskFile),
    folder: projectFolderOf(taskFile),
  });
}
