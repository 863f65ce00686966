import * as vscode from "vscode";
import { messageOf, removeAbandonedCopies } from "../../core";
import { agentCommands, refreshLauncher } from "./commands/agents";
import { checkCommands } from "./commands/checks";
import { decisionCommands } from "./commands/decisions";
import { editCommands } from "./commands/edits";
import { loopCommands } from "./commands/loop";
import { navigationCommands } from "./commands/navigation";
import { promptCommands } from "./commands/prompts";
import { reviewCommands } from "./commands/review";
import { opinionCommands } from "./commands/second-opinion";
import { taskCommands } from "./commands/tasks";
import { registerContextKeys } from "./context-keys";
import { closeRestoredTabs, closeReviewsWithScreen, Documents } from "./documents";
import { registerMcpServer } from "./mcp";
import { Loops } from "./run/loops";
import { Runs } from "./run/runs";
import { Session } from "./session/session";
import { Typed } from "./session/typed";
import type { EditorWindow } from "./session/window";
import { asNotification, disposeAll, settings, showError, tellOfCopy, type Commands } from "./ui";
import { registerCodeLens } from "./views/code-lens";
import { Comments } from "./views/comments";
import { registerPanel } from "./views/panel";
import { registerPlansTree } from "./views/plans-tree";
import { registerProblems } from "./views/problems";
import { registerStatusBar } from "./views/status-bar";
import { registerTasksTree } from "./views/tasks-tree";
import { registerTesting } from "./views/testing/view";
import { registerWatchers } from "./watch/watch";
import { folderHolding, followGitPath, saveProject, unsavedBuffer, workspaceFolders } from "./workspace";

const thisWindow = (log: vscode.LogOutputChannel): EditorWindow => ({
  log,
  folders: workspaceFolders,
  folderHolding,
  isTrusted: () => vscode.workspace.isTrusted,
  includedGlobs: () => settings().get<string[]>("include", []),
  unsavedBuffer,
  saveProject,
  execute: (command, ...args) => vscode.commands.executeCommand(command, ...args),
  warn: (message, buttons, detail) =>
    vscode.window.showWarningMessage(asNotification(message), { modal: detail !== undefined, detail }, ...buttons),
  showError,
  tellOfCopy,
});

/** Every command ends in a fresh state, and in a sentence rather than a stack trace. */
function registerCommands(session: Session, commands: Commands): vscode.Disposable {
  const register = ([name, handler]: [string, Commands[string]]): vscode.Disposable =>
    vscode.commands.registerCommand(`taskState.${name}`, async (...args: never[]) => {
      try {
        await handler(...args);
      } catch (error) {
        session.logError(error);
        showError(messageOf(error));
      }
      await session.refresh();
    });
  return disposeAll(...Object.entries(commands).map(register));
}

let loops: Loops | undefined;

/** Only wires. What it returns lets the extension-host tests watch the state; it is no public API. */
export function activate(context: vscode.ExtensionContext): Pick<Session, "state" | "onDidChange"> {
  const log = vscode.window.createOutputChannel("Task State", { log: true });
  context.subscriptions.push(followGitPath(context.environmentVariableCollection));
  const session = new Session(thisWindow(log), new Typed((context.storageUri ?? context.globalStorageUri).fsPath, log));
  const documents = new Documents();
  const runs = new Runs(session);
  const comments = new Comments(session);
  const dist = context.asAbsolutePath("dist");
  loops = new Loops(session, dist);
  context.subscriptions.push(
    log,
    session,
    documents,
    runs,
    comments,
    closeReviewsWithScreen(session),
    loops,
    registerContextKeys(session),
    registerPanel(session, context.extensionUri),
    registerTasksTree(session),
    registerPlansTree(session),
    registerStatusBar(session),
    registerProblems(session),
    registerCodeLens(session),
    registerTesting(session, runs),
    registerMcpServer(session, context.extension),
    registerWatchers(session),
    registerCommands(session, {
      ...taskCommands(session),
      ...editCommands(session),
      ...checkCommands(session, runs),
      ...decisionCommands(session, documents),
      ...reviewCommands(session, documents),
      ...comments.commands(),
      ...navigationCommands(session, documents, context.extension),
      ...promptCommands(session, documents, dist),
      ...loopCommands(session, documents, loops, context.globalState),
      ...opinionCommands(session, documents, context.globalState),
      ...agentCommands(session, documents, dist),
      showLog: () => log.show(),
    }),
  );
  void closeRestoredTabs();
  // After activation has returned: a task at the top shows first, and the search for others follows.
  setImmediate(() => {
    const start = async (): Promise<void> => {
      await Promise.all([session.catalog.list().length > 0 && session.refresh(), session.catalog.search()]);
      await session.refresh();
      refreshLauncher(session, dist);
      await removeAbandonedCopies();
    };
    start().catch((error: unknown) => log.error(error as Error));
  });
  return session;
}

export const deactivate = (): Promise<void> | undefined => loops?.stopAll();
