import fs from "node:fs";
import path from "node:path";
import { isTaskFileName } from "../../common/our-files";
import { git, gitLine, ignoredPaths, lines, records } from "./git";

/** A branch that work starts from, and the refs that it goes by here. */
export interface MainBranch {
  name: string;
  refs: string[];
}

const USUAL_DEFAULTS = ["main", "master", "trunk", "develop"];
const BRANCH_FOLDERS = ["refs/heads", "refs/remotes/origin", "refs/remotes/upstream"];

const refsNamed = (branch: string): string[] => BRANCH_FOLDERS.map((folder) => `${folder}/${branch}`);

/** The default branch comes first. */
export async function mainBranchesOf(root: string): Promise<MainBranch[]> {
  const listing = await git(root, ["for-each-ref", "--format=%(refname) %(symref)", ...BRANCH_FOLDERS]);
  const known = new Set(listing.split("\n").map((line) => line.split(" ")[0]));
  const declared = /^refs\/remotes\/origin\/HEAD refs\/remotes\/origin\/(.+)$/m.exec(listing)?.[1];
  return [...new Set([declared ?? [], USUAL_DEFAULTS].flat())]
    .map((name) => ({ name, refs: refsNamed(name).filter((ref) => known.has(ref)) }))
    .filter(({ refs }) => refs.length > 0);
}

export const isShallow = async (root: string): Promise<boolean> =>
  (await git(root, ["rev-parse", "--is-shallow-repository"])).trim() === "true";

/** A job that calls `verify` looks only at the usual file, and would pass a task in another without running it. */
async function isVerifiedByName(root: string): Promise<boolean> {
  const pipelines = ["*.yml", "*.yaml", "*Jenkinsfile"];
  return (await gitLine(root, ["grep", "-l", "-E", "task-?state[^ ]* verify", "--", ...pipelines])) !== undefined;
}

async function isOnAnotherBranch(root: string, file: string): Promise<boolean> {
  const tips = lines(await git(root, ["for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes"]));
  const kinds = await git(
    root,
    ["cat-file", "--batch-check=%(objecttype)"],
    tips.map((tip) => `${tip}:${file}\n`).join(""),
  );
  if (lines(kinds).includes("blob")) return true;
  const worktrees = (await git(root, ["worktree", "list", "--porcelain"])).match(/(?<=^worktree ).*/gm) ?? [];
  return worktrees.some((worktree) => fs.existsSync(path.join(worktree, file)));
}

/**
 * Whether a new task at `file`, a path from the root, would conflict with another branch's or take an ended one out of the
 * tree. On the default branch one file is used again and again, until the tasks of branches have been merged beside it.
 */
export async function isSharedPath(root: string, file: string): Promise<boolean> {
  const [main] = await mainBranchesOf(root);
  if (!main || (await ignoredPaths(root, [file])).size > 0 || (await isVerifiedByName(root))) return false;
  if ((await gitLine(root, ["symbolic-ref", "HEAD"])) !== `refs/heads/${main.name}`)
    return isOnAnotherBranch(root, file);
  const folder = path.posix.dirname(`./${file}`).slice(2);
  const committed = records(await git(root, ["ls-tree", "-z", "--name-only", `HEAD:${folder}`]).catch(() => ""));
  return committed.includes(path.posix.basename(file)) && committed.filter(isTaskFileName).length > 1;
}
