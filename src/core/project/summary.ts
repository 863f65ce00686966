import path from "node:path";
import { messageOf } from "../common/errors";
import type { StatusCategory } from "../task/status";
import type { Snapshot } from "../verdict/snapshot";
import { progressOf, titleOf, verdictLabel } from "../verdict/wording";

export interface TaskSummary {
  file: string;
  id: string | null;
  title: string;
  status: string | null;
  statusCategory: StatusCategory;
  /** Null for a file that does not parse. */
  verdict: Snapshot["verdict"] | null;
  next: Snapshot["next"] | null;
  checklist: boolean;
  ended: Snapshot["ended"];
  /** The verdict and the progress, in words. */
  label: string;
  priority: string | null;
  assignee: string | null;
  workUnit: string | null;
  dependsOn: string[];
  waitsOn: string[];
  problems: string[];
  heldBy: string | null;
  heldUntil: string | null;
  /** The checkout in which it is held or, for another worktree's task, that worktree. */
  worktree: string | null;
  branch: string | null;
}

export type SummaryEntry = Omit<TaskSummary, "waitsOn"> & { settled: boolean };

function isSettled(snapshot: Snapshot): boolean {
  if (snapshot.ended) return true;
  if (!snapshot.checklist) return snapshot.verdict === "done";
  // A checklist has no verdict, so its ticks are all there is to go by.
  const { done, total } = progressOf(snapshot);
  return total > 0
    ? done === total && snapshot.task.steps.every(({ checked }) => checked)
    : snapshot.statusCategory === "done";
}

function labelOf(snapshot: Snapshot): string {
  if (snapshot.ended) return verdictLabel({ ...snapshot, changedSinceFinish: null });
  const progress = progressOf(snapshot).label;
  return snapshot.checklist ? progress : `${verdictLabel(snapshot)}, ${progress}`;
}

const ENDINGS = { finish: "done", cancel: "cancelled" } as const;

/** `branch` is that of the checkout in which the task is held. */
export function summaryEntryOf(snapshot: Snapshot, branch: string | null): SummaryEntry {
  const { file, task, verdict, checklist, ended, holder } = snapshot;
  return {
    file,
    id: task.id?.text ?? null,
    title: titleOf(snapshot),
    status: task.status?.text ?? null,
    statusCategory: ended ? ENDINGS[ended.how] : snapshot.statusCategory,
    verdict,
    next: snapshot.next,
    checklist,
    ended,
    label: labelOf(snapshot),
    priority: task.priority?.text ?? null,
    assignee: task.assignee?.text ?? null,
    workUnit: task.workUnit?.text ?? null,
    dependsOn: task.dependsOn.map(({ text }) => text),
    problems: [],
    heldBy: holder?.name ?? null,
    heldUntil: holder?.until ?? null,
    worktree: holder?.worktree ?? null,
    branch,
    settled: isSettled(snapshot),
  };
}

export const unreadableEntry = (file: string, error: unknown): SummaryEntry => ({
  file,
  id: null,
  title: path.basename(file),
  status: null,
  statusCategory: "blocked",
  verdict: null,
  next: null,
  checklist: false,
  ended: null,
  label: "Unreadable",
  priority: null,
  assignee: null,
  workUnit: null,
  dependsOn: [],
  problems: [messageOf(error)],
  heldBy: null,
  heldUntil: null,
  worktree: null,
  branch: null,
  settled: false,
});

export interface Dependent {
  file: string;
  id: string | null;
  title: string;
  dependsOn: string[];
  /** It has ended, or has been done. */
  settled: boolean;
}

/** Finds a task by its id, or else by its title. */
function finderOf<Task extends Pick<Dependent, "id" | "title">>(tasks: Task[]): (name: string) => Task | undefined {
  const byName = new Map<string, Task>();
  for (const name of ["title", "id"] as const)
    for (const task of tasks) byName.set((task[name] ?? "").toLowerCase(), task);
  return (name) => byName.get(name.toLowerCase());
}

export const titlesAwaited = (waitsOn: string[], tasks: TaskSummary[]): string[] =>
  waitsOn.map((name) => finderOf(tasks)(name)?.title ?? name);

/** For each task, what it still waits on and what is wrong with its `depends_on`. */
export function resolveWaiting(tasks: Dependent[]): { waitsOn: string[]; problems: string[] }[] {
  const find = finderOf(tasks);

  const cycleThrough = (start: Dependent): string[] | undefined => {
    const paths = new Map<Dependent, string[]>([[start, [start.id ?? start.title]]]);
    for (const [task, path] of paths) {
      for (const name of task.dependsOn) {
        const next = find(name);
        if (next === start) return [...path, name];
        if (next && !paths.has(next)) paths.set(next, [...path, name]);
      }
    }
    return undefined;
  };

  return tasks.map((task) => {
    const cycle = cycleThrough(task);
    const unknown = task.dependsOn
      .filter((name) => !find(name))
      .map((name) => `It depends on "${name}", and no task has that id.`);
    return {
      waitsOn: task.dependsOn.filter((name) => !find(name)?.settled),
      problems: [...(cycle ? [`Its dependencies form a cycle: ${cycle.join(" → ")}.`] : []), ...unknown],
    };
  });
}
