import * as vscode from "vscode";
import {
  heldText,
  homeOfCopy,
  sentence,
  titlesAwaited,
  VERDICT_ICONS,
  verdictToShow,
  type StatusCategory,
  type TaskSummary,
} from "../../../core";
import { nameOf } from "../session/catalog";
import type { Session } from "../session/session";
import { disposeAll, settings } from "../ui";

/** `root` is set for the task of another worktree. */
type Row = TaskSummary & { root?: string };

/** A note is a row of its own under a task, since a narrow side bar cuts a description off. */
type Node = Row | { group: string; tasks: Row[] } | { note: string; icon: string };

const PAST = "Past Tasks";
const WORKTREES = "Worktrees";

const CATEGORIES: Record<StatusCategory, string> = {
  active: "Active",
  review: "In Review",
  blocked: "Blocked",
  backlog: "Backlog",
  done: "Done",
  cancelled: "Cancelled",
};

function iconOf({ problems, ended, checklist, verdict, next, waitsOn }: TaskSummary): vscode.ThemeIcon {
  const icon = (name: string, colour?: string): vscode.ThemeIcon =>
    new vscode.ThemeIcon(name, colour ? new vscode.ThemeColor(colour) : undefined);
  if (problems.length > 0) return icon("warning", "editorWarning.foreground");
  if (ended?.how === "cancel") return icon("circle-slash");
  if (ended?.elsewhere) return icon("archive");
  if (ended || verdict === "done") return icon("pass-filled", "testing.iconPassed");
  if (waitsOn.length > 0) return icon("watch");
  if (checklist || !verdict || !next) return icon("checklist");
  const shown = verdictToShow({ verdict, next });
  return icon(VERDICT_ICONS[shown], shown === "in_progress" ? undefined : "editorWarning.foreground");
}

/** A status is only what someone typed, so it puts only a plain checklist, which has no verdict, under Done. */
function categoryOf({ statusCategory, verdict, checklist }: TaskSummary): string {
  if (verdict === "done") return CATEGORIES.review;
  return statusCategory === "done" && !checklist ? CATEGORIES.active : CATEGORIES[statusCategory];
}

function grouped(tasks: TaskSummary[]): Node[] {
  const choice = settings().get<string>("groupBy", "auto");
  const byUnit = choice === "workUnit" || (choice === "auto" && tasks.some(({ workUnit }) => workUnit));
  const groupOf = (task: TaskSummary): string => {
    if (task.ended) return PAST;
    return byUnit ? (task.workUnit ?? "No work unit") : categoryOf(task);
  };
  const order = byUnit
    ? [...tasks.flatMap(({ workUnit }) => workUnit ?? []).sort(), "No work unit"]
    : Object.values(CATEGORIES);
  return [...new Set([...order, PAST])]
    .map((group) => ({ group, tasks: tasks.filter((task) => groupOf(task) === group) }))
    .filter(({ tasks }) => tasks.length > 0);
}

const notesOf = ({ heldBy, waitsOn, problems }: TaskSummary): Node[] => [
  ...(heldBy ? [{ note: sentence(heldText({ name: heldBy })), icon: "lock" }] : []),
  ...waitsOn.map((name) => ({ note: `Waits on ${name}`, icon: "link" })),
  ...problems.map((note) => ({ note, icon: "warning" })),
];

const commandOf = ({ file, root, ended }: Row): vscode.Command =>
  root
    ? { title: "Show Task", command: "taskState.showWorktree", arguments: [root] }
    : { title: ended ? "Show Task" : "Use Task", command: "taskState.useTask", arguments: [vscode.Uri.file(file)] };

function itemOf(node: Node, shown: string | undefined): Partial<vscode.TreeItem> {
  const { Expanded, None } = vscode.TreeItemCollapsibleState;
  if ("note" in node) return { label: node.note, tooltip: node.note, iconPath: new vscode.ThemeIcon(node.icon) };
  if ("group" in node)
    return {
      id: `group ${node.group}`,
      label: node.group,
      description: String(node.tasks.length),
      collapsibleState: Expanded,
    };
  const { file, title, label, priority, assignee, ended, root, branch, heldBy } = node;
  const facts = [
    file === shown && !ended && !root && "in use",
    label,
    root && title,
    ended?.at && new Date(ended.at).toLocaleDateString(),
    priority && `priority ${priority}`,
    assignee,
  ].filter(Boolean);
  // Worktrees often have the same task, so a row is its branch and how it stands.
  const name = root ? nameOf({ root, branch }) : title;
  const hasNotes = notesOf(node).length > 0;
  return {
    // The editor remembers an item as folded from when it had nothing under it.
    id: `${root ?? ""} ${file} ${String(hasNotes)}`,
    label: name,
    description: facts.join(" · "),
    contextValue: [root && "worktree", heldBy && "held"].filter(Boolean).join(" "),
    tooltip: [name, root ?? vscode.workspace.asRelativePath(homeOfCopy(file) ?? file), ...facts].join("\n"),
    iconPath: iconOf(node),
    collapsibleState: hasNotes ? Expanded : None,
    command: commandOf(node),
  };
}

/** The Tasks tree. The editor asks for its items only while it is on show, which is only with more than one task. */
export function registerTasksTree(session: Session): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  const getChildren = async (node?: Node): Promise<Node[]> => {
    if (node && "note" in node) return [];
    if (node) return "group" in node ? node.tasks : notesOf(node);
    const { catalog } = session;
    const { tasks, past } = await catalog.summarise(session.files);
    const others = await catalog.summariseWorktrees(session.worktreeTasks);
    for (const { heldUntil } of [...tasks, ...others]) session.refreshAt(heldUntil);
    const rows = others.map((task) => ({ ...task, root: task.worktree ?? undefined }));
    const own = tasks.map((task) => ({
      ...task,
      waitsOn: titlesAwaited(task.waitsOn, tasks),
      // The worktree's own row says who holds it.
      heldBy: rows.some(({ root, heldBy }) => heldBy && root === task.worktree) ? null : task.heldBy,
    }));
    return [...(rows.length > 0 ? [{ group: WORKTREES, tasks: rows }] : []), ...grouped([...own, ...past])];
  };
  return disposeAll(
    changed,
    session.onDidChange(() => changed.fire()),
    vscode.window.registerTreeDataProvider<Node>("taskState.tasks", {
      onDidChangeTreeData: changed.event,
      getChildren,
      getTreeItem: (node) => Object.assign(new vscode.TreeItem(""), itemOf(node, session.file)),
    }),
    // Welcome content shows only in a tree that is empty.
    vscode.window.registerTreeDataProvider<never>("taskState.welcome", {
      getChildren: () => [],
      getTreeItem: (node) => node,
    }),
  );
}
