import fs from "node:fs";
import path from "node:path";
import { TaskError } from "../../common/errors";
import { textOf } from "../../common/io/paths";
import { gitFoldersOf } from "../../history/io/worktrees";
import type { TaskHistory } from "../../history/task-history";
import { applyArrivals } from "./arrivals";
import { makesCommit, rebasedCommits, reflogOf } from "./commits";
import { commitOf, git, gitLine, lines } from "./git";
import { holdsTask, isCutOffWithinTask } from "./task-start";
import { filesAt, type FileIds, type Tree } from "./working-tree";

export interface Base {
  commit: string | null;
  /** Commits after this one may have arrived from elsewhere. */
  since?: string | null;
  /** The history does not reach back to before the task, so some of its work may be hidden in the base. */
  tooShort?: true;
}

const USUAL_DEFAULTS = ["main", "master", "trunk", "develop"];
const BRANCH_FOLDERS = ["refs/heads", "refs/remotes/origin", "refs/remotes/upstream"];

const refsNamed = (branch: string): string[] => BRANCH_FOLDERS.map((folder) => `${folder}/${branch}`);

/** The branches that work starts from, the default one first, and the refs that each goes by here. */
export async function mainBranches(root: string): Promise<{ name: string; refs: string[] }[]> {
  const listing = await git(root, ["for-each-ref", "--format=%(refname) %(symref)", ...BRANCH_FOLDERS]);
  const known = new Set(listing.split("\n").map((line) => line.split(" ")[0]));
  const declared = /^refs\/remotes\/origin\/HEAD refs\/remotes\/origin\/(.+)$/m.exec(listing)?.[1];
  return [...new Set([declared ?? [], USUAL_DEFAULTS].flat())]
    .map((name) => ({ name, refs: refsNamed(name).filter((ref) => known.has(ref)) }))
    .filter(({ refs }) => refs.length > 0);
}

/**
 * Where HEAD left the nearest main branch; undefined if it is on one. Measured from a stale `main`, all that is on `master`
 * would be the task's change, and could prove it. But one that had the task by its `start` may hide its work.
 */
async function branchPoint(
  root: string,
  { branch }: Tree,
  start: string,
  taskPath: string,
): Promise<string | undefined> {
  let mains = await mainBranches(root);
  const mergeBaseOf = (commit: string): Promise<string | undefined> =>
    gitLine(root, ["merge-base", commit, ...mains.flatMap(({ refs }) => refs)]);
  if (mains.length > 1) {
    const nearest = await mergeBaseOf(start);
    if (!nearest || (await holdsTask(root, nearest, taskPath))) mains = mains.slice(0, 1);
  }
  return mains.length > 0 && mains.every(({ name }) => name !== branch) ? mergeBaseOf("HEAD") : undefined;
}

/** Whether a branch that exists is the default one, as far as git's files tell without starting it. */
function isSurelyDefault(root: string, branch: string | null): boolean {
  const { shared } = gitFoldersOf(root);
  const declared = textOf(path.join(shared, "refs/remotes/origin/HEAD"))
    ?.trim()
    .replace("ref: refs/remotes/origin/", "");
  if (fs.existsSync(path.join(shared, "reftable"))) return false;
  if (declared) return branch === declared;
  const rank = USUAL_DEFAULTS.indexOf(branch ?? "");
  if (rank === -1) return false;
  if (rank === 0) return true;
  const packed = textOf(path.join(shared, "packed-refs")) ?? "";
  const rivals = USUAL_DEFAULTS.slice(0, rank).flatMap(refsNamed);
  return !rivals.some((ref) => packed.includes(ref) || fs.existsSync(path.join(shared, ref)));
}

export async function mergeBaseWith(root: string, ref: string): Promise<string> {
  const commit = await commitOf(root, ref);
  const isShallow = fs.existsSync(path.join(gitFoldersOf(root).shared, "shallow"));
  const advice = isShallow ? " This is a shallow clone, so fetch more history. On GitHub, raise fetch-depth." : "";
  if (!commit) throw new TaskError(`Git does not know "${ref}".${advice}`);
  const base = await gitLine(root, ["merge-base", "HEAD", commit]);
  if (base) return base;
  // A shallow clone hides HEAD's parents even once one of them is fetched. The commit's own text still names them.
  const [header = ""] = (await gitLine(root, ["cat-file", "commit", "HEAD"]))?.split("\n\n") ?? [];
  if (lines(header).includes(`parent ${commit}`)) return commit;
  throw new TaskError(`HEAD and "${ref}" have no common commit.${advice}`);
}

/** Whether work done since the approval is behind the merge-base: committed before branching off, or merged since. */
async function hidesWork(
  root: string,
  mergeBase: string,
  approved: string | null,
  branch: string | null,
): Promise<boolean> {
  const notApproved = approved ? [`^${approved}`] : [];
  const after = async (tip: string): Promise<string[]> =>
    tip === approved ? [] : lines(await gitLine(root, ["rev-list", tip, ...notApproved, "--"]));
  const behind = new Set(await after(mergeBase));
  if (behind.size === 0) return false;
  const trail = branch ? await reflogOf(root, `refs/heads/${branch}`) : [];
  if (trail.some((entry) => makesCommit(entry) && behind.has(entry.commit))) return true;
  if ((await rebasedCommits(root, trail)).some((commit) => behind.has(commit))) return true;
  const start = trail.at(-1)?.commit ?? "HEAD";
  // A branch that starts elsewhere than the approval does not carry on its work.
  if (approved && (await gitLine(root, ["merge-base", approved, start])) !== approved) return false;
  return (await after(start)).some((commit) => behind.has(commit));
}

/**
 * A person's choice; else the merge-base with a main branch; where that would hide work, HEAD at first approval.
 * `taskPath` is from the root.
 */
export async function findBase(
  root: string,
  tree: Tree,
  { chosenBase: chosen, firstApproval: first }: Pick<TaskHistory, "chosenBase" | "firstApproval">,
  taskPath: string,
): Promise<Base> {
  const { head, branch } = tree;
  const exists = async (commit: string | null): Promise<boolean> =>
    !commit || commit === head || Boolean(await commitOf(root, commit));
  if (chosen && (await exists(chosen.commit))) return { commit: chosen.commit, since: chosen.head };

  const mergeBase =
    head && !isSurelyDefault(root, branch) ? await branchPoint(root, tree, first?.head ?? head, taskPath) : undefined;
  let base: Base = { commit: mergeBase ?? head };
  if (first && (!mergeBase || (await hidesWork(root, mergeBase, first.head, branch)))) {
    if (!(await exists(first.head))) return { ...base, tooShort: true };
    base = { commit: first.head, since: first.head };
  }

  if (!base.commit) return base;
  // The chosen commit is gone. What stands in for it will do only if it is from before the task.
  if (chosen) {
    const isRecorded = Boolean(first ?? mergeBase);
    if (!isRecorded || (await holdsTask(root, base.commit, taskPath))) return { ...base, tooShort: true };
  }
  return (await isCutOffWithinTask(root, base.commit, taskPath)) ? { ...base, tooShort: true } : base;
}

/** The files of the base, moved forward by what arrived from elsewhere, so that it is not the task's change. */
export async function baseFiles(
  root: string,
  { commit, since }: Base,
  tree: Tree,
  taskPath?: string,
): Promise<FileIds> {
  const files = commit ? await filesAt(root, commit, tree) : new Map<string, string>();
  if (since && tree.head && since !== tree.head) await applyArrivals(root, since, files, taskPath);
  return files;
}
