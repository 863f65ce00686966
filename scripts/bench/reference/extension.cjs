const fs = require("node:fs");
const vscode = require("vscode");

exports.activate = () =>
  vscode.window.registerWebviewViewProvider("reference.panel", {
    resolveWebviewView({ webview }) {
      webview.options = { enableScripts: true };
      webview.html =
        '<main>Ready</main><script>onmessage = ({ data }) => (document.querySelector("main").textContent = data);</script>';
      const [folder] = vscode.workspace.workspaceFolders;
      webview.postMessage(fs.readFileSync(`${folder.uri.fsPath}/TASK_STATE.md`, "utf8"));
      vscode.workspace
        .createFileSystemWatcher("**/TASK_STATE.md")
        .onDidChange(({ fsPath }) => webview.postMessage(fs.readFileSync(fsPath, "utf8")));
    },
  });
