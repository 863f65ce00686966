import * as vscode from "vscode";
import { clip } from "../../../core/common/text";
import { asLabel } from "../ui";
import type { Series } from "./series";

/** Keeps Cancel Run within reach while the checks of a task that is not in use are running. */
export class RunElsewhere implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("taskState.cancelRun", vscode.StatusBarAlignment.Left);

  constructor() {
    this.item.name = "Task State: Cancel Run";
    this.item.command = "taskState.cancelRun";
  }

  show(series: Series | undefined): void {
    const { item } = this;
    if (!series) return item.hide();
    const words = `The checks of "${series.title}" are running. Click to cancel the run.`;
    item.text = `$(debug-stop) Cancel Run: ${asLabel(clip(series.title, 30))}`;
    item.tooltip = words;
    item.accessibilityInformation = { label: words };
    item.show();
  }

  dispose(): void {
    this.item.dispose();
  }
}
