import fs from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import type { Request } from "../../../../webview/protocol";
import { TaskError } from "../../../core/common/errors";
import { homeOfCopy, TASK_FILE, testCommandsIn } from "../../../core/places";
import type { TaskSummary } from "../../../core/service";
import { criteriaOfRows, slugOf } from "../../../core/task/new-task";
import { nameOf, workspaceFolders } from "../session/catalog";
import type { Session } from "../session/session";
import { asLabel } from "../ui";
import type { Commands } from "./register";

export async function pickFolder(): Promise<string | undefined> {
  const folders = workspaceFolders();
  if (folders.length === 0) throw new TaskError("Open a folder first.");
  return folders.length === 1 ? folders[0] : (await vscode.window.showWorkspaceFolderPick())?.uri.fsPath;
}

/** The usual file if it is free or its task has ended, and no other branch has it. Else a new file beside it. */
export async function placeForTask(session: Session, folder: string, goal: string): Promise<string> {
  const isTaken = (name: string): boolean => {
    const same = fs.readdirSync(folder).find((other) => other.toLowerCase() === name.toLowerCase());
    return same !== undefined && (same !== name || fs.statSync(path.join(folder, same)).size > 0);
  };
  const usual = await session.catalog.service(path.join(folder, TASK_FILE));
  // Here a task may be started beside an open one.
  const own = await usual.lifecycle.fileForBranch(goal, () => false);
  if (own) return own;
  if (usual.lifecycle.archiveIfEnded()) return usual.file;
  let name = TASK_FILE;
  for (let number = 1; isTaken(name); number++) name = `${slugOf(goal)}${number > 1 ? `-${number}` : ""}.task.md`;
  return path.join(folder, name);
}

async function use(session: Session, file: string): Promise<void> {
  session.shownWorktree = undefined;
  session.pastTask = (await session.catalog.isPast(file)) ? file : undefined;
  if (!session.pastTask) await session.catalog.use(file);
  await showPanel(session);
}

async function showPanel(session: Session): Promise<void> {
  session.update({ form: null });
  await session.refresh();
  await vscode.commands.executeCommand("taskState.panel.focus", { preserveFocus: true });
}

/** Writes the task of the panel's form. If it has a check, the one approval and the first run follow. */
export async function createTask(session: Session, form: Extract<Request, { name: "create" }>): Promise<void> {
  const { catalog } = session;
  const folder = session.state.form?.folder;
  const goal = form.goal.trim().replace(/\n\s*\n/g, "\n");
  if (!folder || !goal) throw new TaskError("Say what is true when the task is done.");
  const criteria = criteriaOfRows(goal, form.criteria);
  const whole = form.command?.trim() || undefined;
  const command = criteria.some(({ check }) => check === whole) ? undefined : whole;
  const file = await placeForTask(session, folder, goal);
  const service = await catalog.service(file);
  await service.lifecycle.create({
    goal,
    description: form.description.trim() || undefined,
    criteria,
    command,
    requiresProof: true,
  });
  await catalog.search();
  session.pastTask = undefined;
  session.shownWorktree = undefined;
  if (catalog.list().length > 1) await catalog.use(file);
  await session.refresh();
  session.update({ form: null });
  if (session.state.trusted && (command || criteria.some(({ check }) => check)))
    void vscode.commands.executeCommand("taskState.runAll");
}

export function taskCommands(session: Session): Commands {
  const { catalog } = session;
  const taskItem = ({ file, title, label: description }: { file: string; title: string; label: string }) => ({
    file,
    root: undefined as string | undefined,
    label: asLabel(title),
    description,
    detail: asLabel(vscode.workspace.asRelativePath(homeOfCopy(file) ?? file)),
  });
  const worktreeItem = (task: TaskSummary) => {
    const root = task.worktree ?? "";
    return { ...taskItem(task), root, detail: `$(git-branch) ${asLabel(nameOf({ root, branch: task.branch }))}` };
  };
  const showWorktree = (root: string): Promise<void> => {
    session.pastTask = undefined;
    session.shownWorktree = root;
    return showPanel(session);
  };
  const listItems = () =>
    catalog.otherLists().map(({ file, format }) => taskItem({ file, title: format, label: "Opens in place" }));
  return {
    async openList() {
      const items = listItems();
      if (items.length === 0)
        throw new TaskError("No list of another tool was found. Open the file, and choose Open as Task.");
      const choice = items[1] ? await vscode.window.showQuickPick(items, { title: "Open Task List" }) : items[0];
      if (choice) await use(session, choice.file);
    },

    async newTask(from?: unknown) {
      const folder = await pickFolder();
      if (!folder) return;
      const screen = { form: { folder, suggestions: testCommandsIn(folder) }, review: null };
      // Focusing a panel that has the focus takes it away for a moment, and what is typed then is lost.
      const keepsFocus = from === "inPanel" && vscode.workspace.workspaceFolders?.length === 1;
      if (keepsFocus) session.update(screen);
      else await session.reveal(screen);
    },

    async useTask(given?: unknown) {
      if (given instanceof vscode.Uri) return use(session, given.fsPath);
      const items = Promise.all([
        catalog.summarise(catalog.list(), session.versions),
        catalog.summariseWorktrees(session.worktreeTasks, session.versions),
      ]).then(([{ tasks, past }, others]) => [
        ...tasks.map(taskItem),
        ...others.map(worktreeItem),
        ...listItems(),
        ...past.map(taskItem),
      ]);
      const choice = await vscode.window.showQuickPick(items, {
        title: "Switch Task",
        placeHolder: "The panel, the command line and the hooks will use it. A past task or a worktree's is only shown",
        matchOnDetail: true,
      });
      if (choice) await (choice.root ? showWorktree(choice.root) : use(session, choice.file));
    },

    showWorktree,

    leaveWorktree: () => (session.shownWorktree = undefined),

    openWorktree(row?: { root?: string }) {
      const root = row?.root ?? session.state.worktree?.root;
      return (
        root && vscode.commands.executeCommand("vscode.openFolder", vscode.Uri.file(root), { forceNewWindow: true })
      );
    },

    olderHistory: () => (session.timelineLength += 100),

    async openAsTask(given?: vscode.Uri) {
      const uri = given ?? vscode.window.activeTextEditor?.document.uri;
      if (uri?.scheme !== "file") throw new TaskError("Open or save a checklist first.");
      await use(session, uri.fsPath);
    },

    async refresh() {
      await catalog.search();
      await session.codeChanged();
    },
  };
}
