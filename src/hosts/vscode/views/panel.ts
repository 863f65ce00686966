import * as vscode from "vscode";
import { linkPage, pageFor } from "../panel/page";
import type { Session } from "../session/session";
import { disposeAll } from "../ui";

/** Which task the panel shows is said only where there are several. */
function setTitle(view: vscode.WebviewView, { service, state, pastTask, hasSeveral }: Session): void {
  const namesTask = hasSeveral && state.screen?.name !== "form";
  const ownTitle = pastTask ? "Past Task" : "Current Task";
  const title = state.worktree ? "Worktree Task" : ownTitle;
  const place = state.worktree?.name ?? (service && vscode.workspace.asRelativePath(service.home));
  view.title = namesTask ? title : undefined;
  view.description = namesTask ? place : undefined;
}

export function registerPanel(session: Session, extension: vscode.Uri): vscode.Disposable {
  const dist = vscode.Uri.joinPath(extension, "dist");
  return vscode.window.registerWebviewViewProvider("taskState.panel", {
    resolveWebviewView(view) {
      const { webview } = view;
      const font = webview.asWebviewUri(vscode.Uri.joinPath(dist, "codicon.ttf")).toString();
      webview.options = { enableScripts: true, localResourceRoots: [dist] };
      webview.html = pageFor(dist.fsPath, { font, cspSource: webview.cspSource });
      setTitle(view, session);
      const link = linkPage(session, (message) => view.visible && void webview.postMessage(message));
      const listeners = disposeAll(
        link,
        session.onDidChange(() => setTitle(view, session)),
        view.onDidChangeVisibility(() => view.visible && void session.codeChanged()),
        webview.onDidReceiveMessage((message: unknown) => link.receive(message)),
      );
      view.onDidDispose(() => void listeners.dispose());
    },
  });
}
