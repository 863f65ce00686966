import * as vscode from "vscode";
import { VERDICT_ICONS } from "../present/wording";
import type { StatusCategory } from "../task/status";
import type { TaskSummary } from "../workspace/service";
import type { Session } from "./session";
import { disposeAll, settings } from "./ui";

type Node = TaskSummary | { group: string; tasks: TaskSummary[] };

const CATEGORIES: Record<StatusCategory, string> = {
  active: "Active",
  review: "In Review",
  blocked: "Blocked",
  backlog: "Backlog",
  done: "Done",
  cancelled: "Cancelled",
};

function iconOf({ problems, ended, checklist, verdict, waitsOn }: TaskSummary): vscode.ThemeIcon {
  const icon = (name: string, colour?: string): vscode.ThemeIcon =>
    new vscode.ThemeIcon(name, colour ? new vscode.ThemeColor(colour) : undefined);
  if (problems.length > 0) return icon("warning", "editorWarning.foreground");
  if (ended?.how === "cancel") return icon("circle-slash");
  if (ended || verdict === "done") return icon("pass-filled", "testing.iconPassed");
  if (waitsOn.length > 0) return icon("watch");
  if (checklist || !verdict) return icon("checklist");
  return icon(VERDICT_ICONS[verdict], verdict === "in_progress" ? undefined : "editorWarning.foreground");
}

function grouped(tasks: TaskSummary[]): Node[] {
  const choice = settings().get<string>("groupBy", "auto");
  const byUnit = choice === "workUnit" || (choice === "auto" && tasks.some(({ workUnit }) => workUnit));
  const groupOf = (task: TaskSummary): string =>
    byUnit ? (task.workUnit ?? "No work unit") : CATEGORIES[task.statusCategory];
  const order = byUnit
    ? [...new Set([...tasks.flatMap(({ workUnit }) => workUnit ?? []).sort(), "No work unit"])]
    : Object.values(CATEGORIES);
  return order
    .map((group) => ({ group, tasks: tasks.filter((task) => groupOf(task) === group) }))
    .filter(({ tasks }) => tasks.length > 0);
}

function itemOf(node: Node, inUse: string | undefined): Partial<vscode.TreeItem> {
  if ("group" in node)
    return {
      id: `group ${node.group}`,
      label: node.group,
      description: String(node.tasks.length),
      collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
    };
  const { file, title, label, priority, assignee, waitsOn, problems } = node;
  const facts = [
    file === inUse && "In use",
    ...problems,
    label,
    priority && `priority ${priority}`,
    assignee,
    waitsOn.length > 0 && `waits on ${waitsOn.join(", ")}`,
  ].filter(Boolean);
  return {
    id: file,
    label: title,
    description: facts.join(" · "),
    tooltip: [title, vscode.workspace.asRelativePath(file), ...facts].join("\n"),
    iconPath: iconOf(node),
    command: { title: "Use Task", command: "taskState.useTask", arguments: [vscode.Uri.file(file)] },
  };
}

/** The Tasks tree. The editor asks for its items only while it is on show, which is only with more than one task. */
export function registerTasksTree(session: Session): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  const getChildren = async (node?: Node): Promise<Node[]> => {
    if (node) return "group" in node ? node.tasks : [];
    return grouped(await session.catalog.summarise(session.files, session.codeVersion));
  };
  return disposeAll(
    changed,
    session.onDidChange(() => changed.fire()),
    vscode.window.registerTreeDataProvider<Node>("taskState.tasks", {
      onDidChangeTreeData: changed.event,
      getChildren,
      getTreeItem: (node) => Object.assign(new vscode.TreeItem(""), itemOf(node, session.service?.file)),
    }),
    // Welcome content shows only in a tree that is empty.
    vscode.window.registerTreeDataProvider<never>("taskState.welcome", {
      getChildren: () => [],
      getTreeItem: (node) => node,
    }),
  );
}
