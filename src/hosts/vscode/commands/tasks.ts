import * as vscode from "vscode";
import { homeOfCopy, TaskError, type TaskSummary } from "../../../core";
import { formFor } from "../panel/new-task";
import { nameOf } from "../session/catalog";
import type { Session } from "../session/session";
import { asLabel, type Commands } from "../ui";
import { folderHolding, workspaceFolders } from "../workspace";

export async function pickFolder(): Promise<string | undefined> {
  const folders = workspaceFolders();
  if (folders.length === 0) throw new TaskError("Open a folder first.");
  return folders.length === 1 ? folders[0] : (await vscode.window.showWorkspaceFolderPick())?.uri.fsPath;
}

async function pickPlan(folder: string | undefined): Promise<vscode.Uri | undefined> {
  const chosen = await vscode.window.showOpenDialog({
    title: "Choose a plan, or any file of a spec",
    defaultUri: folder ? vscode.Uri.file(folder) : undefined,
    filters: { Markdown: ["md", "markdown", "txt"] },
  });
  return chosen?.[0];
}

async function use(session: Session, file: string): Promise<void> {
  session.shownWorktree = undefined;
  session.pastTask = session.catalog.isPast(file) ? file : undefined;
  if (!session.pastTask) await session.catalog.use(file);
  await showPanel(session);
}

async function showPanel(session: Session): Promise<void> {
  session.update({ screen: null });
  await session.refresh();
  await vscode.commands.executeCommand("taskState.panel.focus", { preserveFocus: true });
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
      const screen = await formFor(folder);
      // Focusing a panel that has the focus takes it away for a moment, and what is typed then is lost.
      const keepsFocus = from === "inPanel" && vscode.workspace.workspaceFolders?.length === 1;
      if (keepsFocus) session.update({ screen });
      else await session.reveal(screen);
    },

    async startFromPlan(given?: string | vscode.Uri) {
      const { screen } = session.state;
      const ofForm = screen?.name === "form" ? screen.folder : undefined;
      const chosen = given ?? (await pickPlan(ofForm));
      const file = typeof chosen === "string" ? chosen : chosen?.fsPath;
      const folder = file && (ofForm ?? folderHolding(file) ?? (await pickFolder()));
      if (file && folder) await session.reveal(await formFor(folder, file));
    },

    async useTask(given?: unknown) {
      if (given instanceof vscode.Uri) return use(session, given.fsPath);
      const items = Promise.all([
        catalog.summarise(catalog.list()),
        catalog.summariseWorktrees(session.worktreeTasks),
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
