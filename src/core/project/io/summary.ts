import path from "node:path";
import { sharingGitReads } from "../../code/io/shared-reads";
import { messageOf } from "../../common/errors";
import { branchOf } from "../../history/io/worktrees";
import type { StatusCategory } from "../../task/status";
import type { Snapshot } from "../../verdict/snapshot";
import { progressOf, titleOf, verdictLabel } from "../../verdict/wording";
import { resolveWaiting } from "../waiting";
import type { Worktree } from "./find-tasks";
import { archivedCopies, homeOfCopy } from "./past-tasks";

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

type Open = (file: string) => { snapshot(): Promise<Snapshot> };

type Entry = Omit<TaskSummary, "waitsOn"> & { settled: boolean };

function isSettled(snapshot: Snapshot): boolean {
  if (snapshot.ended) return snapshot.ended.how === "finish";
  if (!snapshot.checklist) return snapshot.verdict === "done";
  // A checklist has no verdict, so its ticks are all there is to go by.
  const { done, total } = progressOf(snapshot);
  return total > 0
    ? done === total && snapshot.task.steps.every(({ checked }) => checked)
    : snapshot.statusCategory === "done";
}

function labelOf(snapshot: Snapshot): string {
  if (snapshot.ended) return verdictLabel(snapshot);
  const progress = progressOf(snapshot).label;
  return snapshot.checklist ? progress : `${verdictLabel(snapshot)}, ${progress}`;
}

const ENDINGS = { finish: "done", cancel: "cancelled" } as const;

function entryOf(snapshot: Snapshot): Entry {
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
    branch: holder && branchOf(holder.worktree),
    settled: isSettled(snapshot),
  };
}

const unreadableEntry = (file: string, error: unknown): Entry => ({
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

const entryFor = (file: string, snapshot: Promise<Snapshot>): Promise<Entry> =>
  snapshot.then(entryOf, (error: unknown) => unreadableEntry(file, error));

const endingKey = (home: string, ended: Snapshot["ended"]): string => `${home} ${ended?.at ?? ""}`;

/** The ended tasks that only the archive still holds, the newest first. */
async function pastEntries(folders: string[], present: Entry[], open: Open): Promise<Entry[]> {
  const seen = new Set(present.map(({ file, ended }) => endingKey(file, ended)));
  const entries = [];
  for (const copy of archivedCopies(folders)) {
    // Anyone can put a file there. One that no person's decision backs is no past task.
    const snapshot = await open(copy)
      .snapshot()
      .catch(() => undefined);
    const key = snapshot && endingKey(homeOfCopy(copy) ?? copy, snapshot.ended);
    if (!key || seen.has(key)) continue;
    seen.add(key);
    entries.push(entryOf(snapshot));
  }
  return entries;
}

/** A task as it stands in another worktree. */
export async function summariseIn(
  { root, branch }: Worktree,
  file: string,
  snapshot: () => Promise<Snapshot>,
): Promise<TaskSummary> {
  const { settled: _, ...entry } = await entryFor(file, snapshot());
  const isHeldThere = entry.worktree === root;
  return { ...entry, ...(!isHeldThere && { heldBy: null, heldUntil: null }), waitsOn: [], worktree: root, branch };
}

/** The tasks in `files`, and the past tasks that are archived beside them or in `folders`. */
export async function summarise(
  files: string[],
  folders: string[],
  open: Open,
): Promise<{ tasks: TaskSummary[]; past: TaskSummary[] }> {
  const present: Entry[] = [];
  await sharingGitReads(async () => {
    for (const file of files) present.push(await entryFor(file, open(file).snapshot()));
  });
  const past = await pastEntries([...folders, ...files.map((file) => path.dirname(file))], present, open);
  // Of two tasks with one id, the later in the list counts.
  const entries = [...past.toReversed(), ...present];
  const waiting = resolveWaiting(entries.map((entry) => (entry.ended ? { ...entry, dependsOn: [] } : entry)));
  const summaries = entries.map(({ settled: _, ...summary }, index) => ({
    ...summary,
    waitsOn: waiting[index]?.waitsOn ?? [],
    problems: [...summary.problems, ...(waiting[index]?.problems ?? [])],
  }));
  return { tasks: summaries.slice(past.length), past: summaries.slice(0, past.length).reverse() };
}
