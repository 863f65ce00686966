import * as vscode from "vscode";
import { planDetail, type PlanOffer } from "../../../core";
import type { Session } from "../session/session";
import { disposeAll } from "../ui";

const itemOf = (plan: PlanOffer): Partial<vscode.TreeItem> => ({
  id: plan.file,
  label: plan.title,
  description: planDetail(plan),
  tooltip: `${plan.title}\n${plan.place}`,
  iconPath: new vscode.ThemeIcon(plan.isKept ? "hubot" : "notebook"),
  command: { title: "New Task from Plan", command: "taskState.startFromPlan", arguments: [plan.file] },
});

/** The recent plans, under the empty view. */
export function registerPlansTree(session: Session): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  return disposeAll(
    changed,
    session.onDidChange(() => changed.fire()),
    vscode.window.registerTreeDataProvider<PlanOffer>("taskState.plans", {
      onDidChangeTreeData: changed.event,
      getChildren: (parent) => (parent ? [] : session.state.plans),
      getTreeItem: (plan) => Object.assign(new vscode.TreeItem(""), itemOf(plan)),
    }),
  );
}
