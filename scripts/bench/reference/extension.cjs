const fs = require("node:fs");
const vscode = require("vscode");

exports.activate = () =>
  vscode.window.registerWebviewViewProvider("reference.panel", {
    resolveWebviewView({ webview }) {
      webview.options = { enableScripts: true };
      webview.html =
        '<main>Ready</main><script>onmessage = ({ data }) => (document.querySelector("main").textContent = data);</script>';
      vscode.workspace
        .createFileSystemWatcher("**/TASK_STATE.md")
        .onDidChange(({ fsPath }) => webview.postMessage(fs.readFileSync(fsPath, "utf8")));
    },
  });
