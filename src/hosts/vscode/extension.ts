import * as vscode from "vscode";
import { removeAbandonedCopies } from "../../core/places";
import { agentCommands, refreshLauncher } from "./commands/agents";
import { approveContract } from "./commands/approval";
import { runCommands, testCommands } from "./commands/checks";
import { decisionCommands } from "./commands/decisions";
import { editCommands } from "./commands/edits";
import { loopCommands } from "./commands/loop";
import { navigationCommands } from "./commands/navigation";
import { resumeCommands } from "./commands/prompts";
import { registerCommands } from "./commands/register";
import { reviewCommands } from "./commands/review";
import { taskCommands } from "./commands/tasks";
import { registerContextKeys } from "./context-keys";
import { closeRestoredTabs, Documents } from "./documents";
import { registerMcpServer } from "./mcp";
import { Loops } from "./run/loops";
import { Runs } from "./run/runs";
import { Catalog } from "./session/catalog";
import { Session } from "./session/session";
import { Typed } from "./session/typed";
import { registerCodeLens } from "./views/code-lens";
import { registerPanel } from "./views/panel";
import { registerDiagnostics } from "./views/problems";
import { registerStatusBar } from "./views/status-bar";
import { registerTasksTree } from "./views/tasks-tree";
import { registerTesting } from "./views/testing/view";
import { registerWatchers } from "./watch/watch";

let loops: Loops | undefined;

/** Only wires. What it returns lets the editor tests and the benchmark watch the state; it is no public API. */
export function activate(context: vscode.ExtensionContext): Pick<Session, "state" | "onDidChange"> {
  const log = vscode.window.createOutputChannel("Task State", { log: true });
  const session = new Session(new Catalog(), new Typed(context.storageUri ?? context.globalStorageUri, log), log);
  const documents = new Documents();
  const runs = new Runs(session, () => approveContract(session, documents, "Approve and Run"));
  const dist = context.asAbsolutePath("dist");
  loops = new Loops(session, dist);
  context.subscriptions.push(
    log,
    session,
    documents,
    runs,
    loops,
    registerContextKeys(session),
    registerPanel(session, context.extensionUri),
    registerTasksTree(session),
    registerStatusBar(session),
    registerDiagnostics(session),
    registerCodeLens(session),
    registerTesting(session, runs),
    registerMcpServer(session, context.extension),
    registerWatchers(session),
    registerCommands(session, {
      ...taskCommands(session),
      ...editCommands(session),
      ...runCommands(session, runs),
      ...testCommands(session, runs),
      ...decisionCommands(session, documents),
      ...reviewCommands(session, documents),
      ...navigationCommands(session, documents, context.extension),
      ...resumeCommands(session, documents, dist),
      ...loopCommands(session, documents, loops, context.globalState),
      ...agentCommands(session, documents, dist),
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
