import { readTask } from "../../task/read";
import { endingInFile } from "../../task/status";
import { fetchedCommits, ownEdits, type Commit, type CommitGraph, type FileEdit, type ReflogEntry } from "../commits";
import type { FileIds } from "../tree";
import { git, gitLine, lines } from "./git";
import { readLog, reflogOf } from "./git-log";

/** A clone logs only its default branch. Any other remote branch that has never moved came with it. */
async function clonedBranches(root: string, reflog: ReflogEntry[]): Promise<ReflogEntry[]> {
  const clone = reflog.find(({ action }) => action === "clone");
  if (!clone) return [];
  const logged = new Set(reflog.map(({ ref }) => ref));
  return lines(await git(root, ["for-each-ref", "--format=%(objectname) %(refname)", "refs/remotes"]))
    .map((line) => line.split(" "))
    .map(([commit = "", ref = ""]) => ({ ...clone, commit, ref }))
    .filter(({ ref }) => !logged.has(ref) && !logged.has(ref.replace("refs/remotes/", "")));
}

async function graphAfter(root: string, since: string, tips: string[]): Promise<CommitGraph> {
  const input = `${[...new Set(tips), "HEAD", `^${since}`].join("\n")}\n`;
  const listing = await git(root, ["rev-list", "--parents", "--topo-order", "--reverse", "--stdin"], input);
  return new Map(
    lines(listing).map((line) => {
      const [commit = "", ...parents] = line.split(" ");
      return [commit, parents];
    }),
  );
}

/** What was committed here on top of `since`, on any branch. */
async function editsMadeHere(
  root: string,
  since: string,
  graph: CommitGraph,
  fetched: Set<string>,
): Promise<FileEdit[]> {
  const onTop = new Set([since]);
  for (const [commit, parents] of graph) if (parents.some((parent) => onTop.has(parent))) onTop.add(commit);
  const own = [...onTop].filter((commit) => commit !== since && !fetched.has(commit));
  if (own.length === 0) return [];
  return (await readLog(root, ["--no-walk", "--stdin"], `${own.join("\n")}\n`)).flatMap(ownEdits);
}

/** Whether a colleague finished the task. Their commits then hold its work, and nothing says which of them. */
async function bringsFinish(root: string, arrived: Commit[], taskPath: string | undefined): Promise<boolean> {
  const blob = arrived.flatMap(({ edits }) => edits).findLast(({ file }) => file === taskPath)?.to;
  const text = blob && (await gitLine(root, ["cat-file", "blob", blob]));
  if (!text) return false;
  return endingInFile(readTask(text).task)?.how === "finish";
}

/** Moves the files of a base forward by the commits after `since` that arrived from elsewhere. */
export async function applyArrivals(root: string, since: string, files: FileIds, taskPath?: string): Promise<void> {
  const logged = await reflogOf(root, "--all");
  if (!logged.some(({ action }) => /^(?:clone|fetch|pull)\b/.test(action))) return;
  const reflog = logged.concat(await clonedBranches(root, logged));
  const tips = reflog.map(({ commit }) => commit);
  const graph = await graphAfter(root, since, tips);
  const fetched = fetchedCommits(reflog, graph);
  if (fetched.size === 0) return;

  const [commits, madeHere] = await Promise.all([
    readLog(root, ["--reverse", "--topo-order", `${since}..HEAD`, "--"]),
    editsMadeHere(root, since, graph, fetched),
  ]);
  const arrived = commits.filter(({ id }) => fetched.has(id));
  if (await bringsFinish(root, arrived, taskPath)) return;
  const versionOf = ({ file, to = "" }: FileEdit): string => `${to} ${file}`;
  const ownVersions = new Set(madeHere.map(versionOf));
  const ownFiles = new Set<string>();
  for (const commit of commits) {
    if (!fetched.has(commit.id)) {
      for (const { file } of ownEdits(commit)) ownFiles.add(file);
      continue;
    }
    for (const edit of commit.edits) {
      // The task's work stays its own when a server squashes or merges it, and it is pulled back.
      if (ownVersions.has(versionOf(edit)) || (commit.parents.length > 1 && ownFiles.has(edit.file))) continue;
      // If the task changed the file first, the two cannot be told apart, and both are shown.
      if (files.get(edit.file) !== edit.from) continue;
      if (edit.to) files.set(edit.file, edit.to);
      else files.delete(edit.file);
    }
  }
}
