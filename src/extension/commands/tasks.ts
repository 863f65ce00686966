import fs from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import { TaskError } from "../../task/errors";
import { TASK_FILE } from "../../workspace/places";
import { workspaceFolders } from "../catalog";
import type { Session } from "../session";
import { askText, label } from "../ui";
import { openFile } from "./navigation";
import { pickCommand } from "./pickers";
import type { Commands } from "./register";

export async function pickFolder(): Promise<string | undefined> {
  const folders = workspaceFolders();
  if (folders.length === 0) throw new TaskError("Open a folder first.");
  return folders.length === 1 ? folders[0] : (await vscode.window.showWorkspaceFolderPick())?.uri.fsPath;
}

/** Where a new task goes: over an ended one, in the usual place, or beside a task that is still going. */
export async function placeForTask(session: Session, goal: string): Promise<string | undefined> {
  await session.refresh();
  if (session.state.snapshot?.ended) return session.state.snapshot.file;
  const folder = await pickFolder();
  if (!folder) return undefined;
  const isTaken = (name: string): boolean => {
    const same = fs.readdirSync(folder).find((other) => other.toLowerCase() === name.toLowerCase());
    return same !== undefined && (same !== name || fs.statSync(path.join(folder, same)).size > 0);
  };
  const { slugOf } = await import("../on-demand/core");
  let name = TASK_FILE;
  for (let number = 1; isTaken(name); number++) name = `${slugOf(goal)}${number > 1 ? `-${number}` : ""}.task.md`;
  return path.join(folder, name);
}

export function taskCommands(session: Session): Commands {
  const { catalog } = session;
  async function use(file: string): Promise<void> {
    await catalog.use(file);
    await session.refresh();
    await vscode.commands.executeCommand("taskState.panel.focus", { preserveFocus: true });
  }

  return {
    async newTask() {
      const goal = await askText({
        title: "New Task (1/2)",
        prompt: "What is true when the task is done?",
        placeHolder: "Names with commas survive a CSV export",
      });
      const file = goal && (await placeForTask(session, goal));
      if (!goal || !file) return;
      const service = await catalog.service(file);
      const command = await pickCommand(service, "New Task (2/2)", { none: "No command for now" });
      if (command === undefined) return;
      const archive = await service.lifecycle.create({ goal, command, requiresProof: true });
      if (archive) session.log.info(`Archived the ended task as ${archive}`);
      await catalog.search();
      if (catalog.list().length > 1) await use(file);
      await openFile(file);
    },

    async useTask(given?: unknown) {
      if (given instanceof vscode.Uri) return use(given.fsPath);
      const items = catalog.summarise(catalog.list()).then((tasks) =>
        tasks.map(({ file, title, label: verdict }) => ({
          file,
          label: label(title),
          description: verdict,
          detail: label(vscode.workspace.asRelativePath(file)),
        })),
      );
      const choice = await vscode.window.showQuickPick(items, {
        title: "Switch Task",
        placeHolder: "The panel, the command line and the hooks will use it",
        matchOnDetail: true,
      });
      if (choice) await use(choice.file);
    },

    async openAsTask(given?: vscode.Uri) {
      const uri = given ?? vscode.window.activeTextEditor?.document.uri;
      if (uri?.scheme !== "file") throw new TaskError("Open or save a checklist first.");
      await use(uri.fsPath);
    },

    async refresh() {
      await catalog.search();
      await session.codeChanged();
    },
  };
}
