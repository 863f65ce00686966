import * as vscode from "vscode";

/** The moving line at the top of the panel. */
export class ProgressBar implements vscode.Disposable {
  private stop?: () => void;

  show(isShown: boolean): void {
    if (!isShown) return this.dispose();
    if (this.stop) return;
    const stopped = new Promise<void>((resolve) => (this.stop = resolve));
    void vscode.window.withProgress({ location: { viewId: "taskState.panel" } }, () => stopped);
  }

  dispose(): void {
    this.stop?.();
    this.stop = undefined;
  }
}
