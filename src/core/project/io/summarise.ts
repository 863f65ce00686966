import path from "node:path";
import { sharingGitReads } from "../../code/io/git";
import { branchOf } from "../../history/io/worktrees";
import type { Snapshot } from "../../verdict/snapshot";
import { resolveWaiting, summaryEntryOf, unreadableEntry, type SummaryEntry, type TaskSummary } from "../summary";
import { hasBeenDone } from "./done-marks";
import { archivedCopies, homeOfCopy, type Worktree } from "./find-tasks";

type Open = (file: string) => { snapshot(): Promise<Snapshot> };

function entryOf(snapshot: Snapshot): SummaryEntry {
  const entry = summaryEntryOf(snapshot, snapshot.holder && branchOf(snapshot.holder.worktree));
  return { ...entry, settled: (!snapshot.ended && hasBeenDone(snapshot)) || entry.settled };
}

const entryFor = (file: string, snapshot: Promise<Snapshot>): Promise<SummaryEntry> =>
  snapshot.then(entryOf, (error: unknown) => unreadableEntry(file, error));

const endingKey = (home: string, ended: Snapshot["ended"]): string => `${home} ${ended?.at ?? ""}`;

/** The ended tasks that only the archive still holds, the newest first. */
async function pastEntries(folders: string[], present: SummaryEntry[], open: Open): Promise<SummaryEntry[]> {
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
  const present: SummaryEntry[] = [];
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
