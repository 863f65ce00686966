import fs from "node:fs";
import path from "node:path";
import { readText } from "../../common/io/safe-write";
import { isOurs } from "../../common/our-files";
import { sharedGitFolderOf } from "../../history/io/worktrees";
import { MAX_BYTES } from "../../task/limits";
import { identityOf } from "../../task/model";
import { readTask } from "../../task/read";
import { ownEdits, type Commit } from "../commits";
import { readBlobs } from "./blobs";
import { git, gitLine, lines } from "./git";
import { readLog } from "./git-log";

/** Whether a commit has the task that the file holds now, and not an earlier one at the same path. */
export async function holdsTask(root: string, commit: string, taskPath: string): Promise<boolean> {
  const committed = await gitLine(root, ["cat-file", "blob", `${commit}:${taskPath}`]);
  if (committed === undefined) return false;
  const current = readText(path.join(root, taskPath)) ?? "";
  return committed === current.trim() || identityOf(readTask(committed).task) === identityOf(readTask(current).task);
}

/** Whether a shallow clone's history, followed back from a commit, ends where the task is there already. */
export async function isCutOffWithinTask(root: string, commit: string, taskPath: string): Promise<boolean> {
  for (const oldest of lines(await git(root, ["rev-list", "--max-parents=0", commit, "--"]))) {
    // The commit's own text still names the parents that were cut off.
    const isCut = /^tree \w+\nparent /.test(await git(root, ["cat-file", "commit", oldest]));
    if (isCut && (await holdsTask(root, oldest, taskPath))) return true;
  }
  return false;
}

/** The oldest commit, at or behind `tip`, in which the file holds this task. */
async function firstCommitOfTask(
  root: string,
  tip: string,
  taskPath: string,
  isThisTask: (text: string) => boolean,
): Promise<string | undefined> {
  const log = ["log", "--raw", "--no-abbrev", "--topo-order", "--format=%H", tip];
  const only = ["--", `:(literal)${taskPath}`];
  // A partial clone that is offline lacks the old contents. Renames cannot be followed there, and every version may be this task.
  const listing = await git(root, [...log, "--follow", ...only]).catch(() => git(root, [...log, ...only]));
  const versions = [...listing.matchAll(/^(\w+)\n+:\d+ \d+ \w+ (\w+)/gm)].map(([, commit, blob = ""]) => ({
    commit,
    blob,
  }));
  const ids = versions.map(({ blob }) => blob).filter((blob) => !/^0+$/.test(blob));
  const texts = await readBlobs(root, ids, (_, size) => size <= MAX_BYTES).catch(() => undefined);
  return versions.findLast(({ blob }) => {
    const text = texts?.get(blob)?.toString();
    return !texts || (text !== undefined && isThisTask(text));
  })?.commit;
}

async function commitsAfterCreation(root: string, tip: string, taskPath: string, knownAt?: Date): Promise<Commit[]> {
  const stats = fs.statSync(path.join(root, taskPath), { throwIfNoEntry: false });
  if (!stats) return [];
  // Some file systems keep no creation time, and give 0.
  const createdMs = Math.min(stats.birthtimeMs || Infinity, stats.mtimeMs, knownAt?.getTime() ?? Infinity);
  const second = Math.floor(createdMs / 1000);
  // A commit's date has whole seconds, too coarse for `git commit && taskstate init`. The file of its object is finer.
  const writtenMs = (id: string): number => {
    const object = path.join(sharedGitFolderOf(root), "objects", id.slice(0, 2), id.slice(2));
    return fs.statSync(object, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  };
  const commits = await readLog(root, [`--max-age=${second}`, tip, "--"]);
  return commits.filter(({ id, time }) => time > second || writtenMs(id) > createdMs);
}

export interface UnreviewedCommit {
  id: string;
  subject: string;
  files: string[];
}

/**
 * The commits at or behind the base, and so not reviewed, that changed code since the task began. The newest comes first.
 * A repository's first commit is not among them: there is nothing before it that it could have weakened.
 * A file that is saved by renaming gets a new creation time. `knownAt` is any earlier moment at which the task existed.
 */
export async function commitsSinceTaskBegan(
  root: string,
  taskPathFromRoot: string,
  { commit: tip }: { commit: string | null },
  isThisTask: (text: string) => boolean,
  knownAt?: Date,
): Promise<UnreviewedCommit[]> {
  if (!tip) return [];
  const first = await firstCommitOfTask(root, tip, taskPathFromRoot, isThisTask);
  const commits = first
    ? await readLog(root, ["--topo-order", tip, "--not", `${first}^@`, "--"])
    : await commitsAfterCreation(root, tip, taskPathFromRoot, knownAt);
  const isCode = (file: string): boolean => file !== taskPathFromRoot && !isOurs(file);
  return commits.flatMap((commit) => {
    const { id, subject, parents } = commit;
    const files =
      parents.length > 0
        ? ownEdits(commit)
            .map(({ file }) => file)
            .filter(isCode)
        : [];
    return files.length > 0 ? { id, subject, files } : [];
  });
}
