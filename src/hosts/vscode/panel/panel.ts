import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import { fromPanel, type FromPanel, type PanelState, type ToPanel } from "../../../../webview/protocol";
import { clip } from "../../../core/common/text";
import type { Run } from "../../../core/history/events";
import { withoutEarlyFindings } from "../../../core/proof/wording";
import type { Result } from "../../../core/verdict/states";
import type { Session } from "../session";
import { disposeAll } from "../ui";
import { answer } from "./requests";

/** The script and styles are in the page, since the editor takes longer to serve a file than to draw the panel. */
function pageFor(webview: vscode.Webview, dist: vscode.Uri): string {
  const nonce = randomBytes(16).toString("hex");
  const read = (name: string): string => fs.readFileSync(path.join(dist.fsPath, name), "utf8");
  const font = webview.asWebviewUri(vscode.Uri.joinPath(dist, "codicon.ttf")).toString();
  const styles = read("panel.css").replace(/\.\/codicon\.ttf[^"]*/, () => font);
  const policy = [
    "default-src 'none'",
    // Our bundle, and nothing that a task file could bring in.
    `script-src 'nonce-${nonce}'`,
    // Our style sheet, and the styles that the toolkit adds with the nonce from the meta tag.
    `style-src 'nonce-${nonce}'`,
    // The codicon font.
    `font-src ${webview.cspSource}`,
  ];
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
    <meta property="csp-nonce" content="${nonce}">
    <title>Task State</title>
    <link rel="preload" as="font" href="${font}" crossorigin>
    <style nonce="${nonce}">${styles}</style>
  </head>
  <body><script nonce="${nonce}">${read("panel.js")}</script></body>
</html>`;
}

const withoutNameLists = (run: Run): Run => ({
  ...run,
  failedTests: [],
  passedTests: [],
  rewritten: [],
  outputs: [],
  named: [],
});

/** Leaves out what the panel does not draw. Output that several results share is shown once. */
function forPanel(state: PanelState): PanelState {
  if (!state.snapshot) return state;
  const snapshot = withoutEarlyFindings(state.snapshot);
  const shown = new Set<string>();
  const slim = <T extends Result>(result: T): T => {
    if (!result.run) return result;
    // A criterion with tests of its own shows those. The shared output is under Verification.
    if (result.ownTests) return { ...result, run: { ...withoutNameLists(result.run), excerpt: "", hunks: [] } };
    const start = result.run.excerpt.split("\n", 6).join();
    const excerpt = shown.has(start) ? "" : result.run.excerpt;
    shown.add(start);
    return { ...result, run: { ...withoutNameLists(result.run), excerpt, hunks: [] } };
  };
  const extras = snapshot.task.extras.map((extra) => ({ ...extra, text: clip(extra.text, 4000) }));
  const slimmed = {
    task: { ...snapshot.task, criteria: [], extras },
    effectiveContract: { ...snapshot.effectiveContract, criteria: [] },
  };
  return {
    ...state,
    snapshot: {
      ...snapshot,
      ...slimmed,
      failedAttempts: snapshot.failedAttempts.map((attempt) =>
        attempt.run ? { ...attempt, run: withoutNameLists(attempt.run) } : attempt,
      ),
      criteria: snapshot.criteria.map(slim),
      verification: snapshot.verification.map(slim),
    },
  };
}

export function registerPanel(session: Session, extension: vscode.Uri): vscode.Disposable {
  const dist = vscode.Uri.joinPath(extension, "dist");
  return vscode.window.registerWebviewViewProvider("taskState.panel", {
    async resolveWebviewView(view) {
      const post = (message: ToPanel): void => {
        if (view.visible) void view.webview.postMessage(message);
      };
      const draw = (): void => {
        const { service, state, pastTask } = session;
        const namesTask = session.hasSeveral && !state.form;
        const ownTitle = pastTask ? "Past Task" : "Current Task";
        const title = state.worktree ? "Worktree Task" : ownTitle;
        const place = state.worktree?.name ?? (service && vscode.workspace.asRelativePath(service.home));
        view.title = namesTask ? title : undefined;
        view.description = namesTask ? place : undefined;
        post({ type: "state", state: forPanel(session.state), typed: session.typed.inPanel });
      };
      // One after another, so that a quick tick and untick land in that order.
      let queue: Promise<unknown> = Promise.resolve();
      const receive = (message: FromPanel): void => {
        switch (message.type) {
          case "ready":
            return draw();
          case "request":
            queue = queue
              .then(() => answer(session, message.task, message.request))
              .then((result) => post({ type: "settled", id: message.id, ...result }));
            return;
          case "typed":
            return session.typed.keepInPanel(message.typed);
          case "action":
            return void vscode.commands.executeCommand(`taskState.${message.action.name}`, message.action.argument);
        }
      };
      const listeners = disposeAll(
        session.onDidChange(draw),
        session.onDidAnnounce((text) => post({ type: "announce", text })),
        view.onDidChangeVisibility(() => view.visible && void session.codeChanged()),
        view.webview.onDidReceiveMessage((message: unknown) => {
          const parsed = fromPanel.safeParse(message);
          if (parsed.success) receive(parsed.data);
          else session.log.warn("The panel sent a message that is not in the protocol.");
        }),
      );
      view.onDidDispose(() => void listeners.dispose());
      view.webview.options = { enableScripts: true, localResourceRoots: [dist] };
      view.webview.html = pageFor(view.webview, dist);
      // The editor holds this until the page has loaded, which spares waiting for its "ready".
      draw();
    },
  });
}
