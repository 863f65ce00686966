export interface ReflogEntry {
  commit: string;
  ref: string;
  /** In seconds. */
  time: number;
  /** Such as "commit", "pull --rebase (start)" or "update by push". */
  action: string;
  message: string;
}

const isMerge = ({ message }: ReflogEntry): boolean => message.startsWith("Merge made by");

export const makesCommit = (entry: ReflogEntry): boolean =>
  isMerge(entry) ||
  /^(?:commit|cherry-pick|revert|am)\b|\((?:pick|reword|edit|squash|fixup|continue)\)$/.test(entry.action);

export interface FileEdit {
  file: string;
  /** Blob ids. Undefined where the file is absent. */
  from?: string;
  to?: string;
}

export interface Commit {
  id: string;
  parents: string[];
  /** When it was committed, in seconds. */
  time: number;
  subject: string;
  /** How it differs from each of its parents in turn. Submodules are left out. */
  edits: FileEdit[];
}

/** What a commit changed by itself. For a merge, that is the files that differ from every parent. */
export function ownEdits({ parents, edits }: Commit): FileEdit[] {
  if (parents.length < 2) return edits;
  const counts = new Map<string, number>();
  for (const { file } of edits) counts.set(file, (counts.get(file) ?? 0) + 1);
  return edits.filter(({ file }) => counts.get(file) === parents.length);
}

// A commit arrived from elsewhere if the first that the reflogs know of it is a fetch or a pull. Being on a remote shows
// nothing: the task's own commits get pushed, and the reflogs of a removed worktree or branch go with it.

/** A moment at which a commit, and so all behind it, was in this repository. */
interface Sighting {
  commit: string;
  time: number;
  how: (typeof ORDER_WITHIN_A_SECOND)[number];
}

/** A fetched commit is checked out at once, and one that was pushed may be fetched back under another name. */
const ORDER_WITHIN_A_SECOND = ["pushed", "fetched", "used"] as const;

/** Each commit's parents. Parents come before their children. */
export type CommitGraph = Map<string, string[]>;

function isFetch(entry: ReflogEntry): boolean {
  const [command = "", ...args] = entry.action.split(" ");
  // The remote "." is this repository.
  if (!["clone", "fetch", "pull"].includes(command) || args.includes(".")) return false;
  return !makesCommit(entry) && !args.includes("(finish)");
}

function sightingsOf(entry: ReflogEntry, graph: CommitGraph): Sighting[] {
  const { commit, time } = entry;
  if (entry.action === "update by push") return [{ commit, time, how: "pushed" }];
  if (isFetch(entry)) return [{ commit, time, how: "fetched" }];
  // A pull from a URL moves no remote branch, so the merge is its only trace.
  const pulled = isMerge(entry) && isFetch({ ...entry, message: "" }) ? (graph.get(commit)?.slice(1) ?? []) : [];
  return [{ commit, time, how: "used" }, ...pulled.map((tip) => ({ commit: tip, time, how: "fetched" as const }))];
}

export function fetchedCommits(reflog: ReflogEntry[], graph: CommitGraph): Set<string> {
  const position = new Map([...graph.keys()].map((commit, index) => [commit, index]));
  const sightings = reflog
    .flatMap((entry) => sightingsOf(entry, graph))
    .filter(({ commit }) => graph.has(commit))
    // Reflogs count whole seconds. Within one, a commit was here before its descendants.
    .sort(
      (a, b) =>
        a.time - b.time ||
        (position.get(a.commit) ?? 0) - (position.get(b.commit) ?? 0) ||
        ORDER_WITHIN_A_SECOND.indexOf(a.how) - ORDER_WITHIN_A_SECOND.indexOf(b.how),
    );
  const unseen = new Set(graph.keys());
  const fetched = new Set<string>();
  for (const sighting of sightings) {
    const reached = [sighting.commit];
    for (const commit of reached) {
      if (!unseen.delete(commit)) continue;
      if (sighting.how === "fetched") fetched.add(commit);
      reached.push(...(graph.get(commit) ?? []));
    }
  }
  for (const entry of reflog) if (makesCommit(entry)) fetched.delete(entry.commit);
  return fetched;
}
