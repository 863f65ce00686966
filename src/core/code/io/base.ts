import { TaskError } from "../../common/errors";
import type { TaskHistory } from "../../history/task-history";
import { makesCommit } from "../commits";
import type { FileIds, Tree } from "../tree";
import { applyArrivals } from "./arrivals";
import { isShallow, mainBranchesOf } from "./branches";
import { commitOf, gitLine, lines } from "./git";
import { rebasedCommits, reflogOf } from "./git-log";
import { holdsTask, isCutOffWithinTask } from "./task-start";
import { readCommit } from "./working-tree";

export interface Base {
  commit: string | null;
  /** Commits after this one may have arrived from elsewhere. */
  since?: string | null;
  /** The history does not reach back to before the task, so some of its work may be hidden in the base. */
  tooShort?: true;
}

/**
 * Where HEAD left the nearest main branch; undefined if it is on one. Measured from a stale `main`, all that is on `master`
 * would be the task's change, and could prove it. But one that had the task by its `start` may hide its work.
 */
async function branchPoint(
  root: string,
  branch: string | null,
  start: string,
  taskPath: string,
): Promise<string | undefined> {
  const mainBranches = await mainBranchesOf(root);
  if (mainBranches[0]?.name === branch) return undefined;
  let mains = mainBranches;
  const mergeBaseOf = (commit: string): Promise<string | undefined> =>
    gitLine(root, ["merge-base", commit, ...mains.flatMap(({ refs }) => refs)]);
  if (mains.length > 1) {
    const nearest = await mergeBaseOf(start);
    if (!nearest || (await holdsTask(root, nearest, taskPath))) mains = mains.slice(0, 1);
  }
  return mains.length > 0 && mains.every(({ name }) => name !== branch) ? mergeBaseOf("HEAD") : undefined;
}

const SHALLOW_ADVICE = "This is a shallow clone, so fetch more history. On GitHub, raise fetch-depth.";

export async function mergeBaseWith(root: string, ref: string): Promise<string> {
  const commit = await commitOf(root, ref);
  const failure = async (cause: string): Promise<TaskError> =>
    new TaskError((await isShallow(root)) ? `${cause} ${SHALLOW_ADVICE}` : cause);
  if (!commit) throw await failure(`Git does not know "${ref}".`);
  const base = await gitLine(root, ["merge-base", "HEAD", commit]);
  if (base) return base;
  // A shallow clone hides HEAD's parents even once one of them is fetched. The commit's own text still names them.
  const [header = ""] = (await gitLine(root, ["cat-file", "commit", "HEAD"]))?.split("\n\n") ?? [];
  if (lines(header).includes(`parent ${commit}`)) return commit;
  throw await failure(`HEAD and "${ref}" have no common commit.`);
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

  const [mergeBase, shallow] = await Promise.all([
    head ? branchPoint(root, branch, first?.head ?? head, taskPath) : undefined,
    isShallow(root),
  ]);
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
  return shallow && (await isCutOffWithinTask(root, base.commit, taskPath)) ? { ...base, tooShort: true } : base;
}

/** The files of the base, moved forward by what arrived from elsewhere, so that it is not the task's change. */
export async function baseFiles(
  root: string,
  { commit, since }: Base,
  tree: Tree,
  taskPath?: string,
): Promise<FileIds> {
  const files = commit ? await readCommit(root, commit, tree.nested) : new Map<string, string>();
  if (since && tree.head && since !== tree.head) await applyArrivals(root, since, files, taskPath);
  return files;
}
