import { isApproval, type Decision } from "../../judge/events";
import { TaskError } from "../../task/errors";
import { commitOf, git, gitLine } from "./git";
import { readCommit, type FileIds, type Tree } from "./working-tree";

export interface Base {
  commit: string | null;
  /** Commits after this one may have arrived from elsewhere. */
  since?: string | null;
}

const USUAL_DEFAULTS = ["main", "master", "trunk", "develop"];

/** The default branch's name, and the refs that it goes by here. */
async function defaultBranch(root: string): Promise<{ name: string; refs: string[] } | undefined> {
  const listing = await git(root, [
    "for-each-ref",
    "--format=%(refname) %(symref)",
    "refs/heads",
    "refs/remotes/origin",
    "refs/remotes/upstream",
  ]);
  const known = new Set(listing.split("\n").map((line) => line.split(" ")[0]));
  const declared = /^refs\/remotes\/origin\/HEAD refs\/remotes\/origin\/(.+)$/m.exec(listing)?.[1];
  return [declared ?? [], USUAL_DEFAULTS]
    .flat()
    .map((name) => ({
      name,
      refs: [`refs/heads/${name}`, `refs/remotes/origin/${name}`, `refs/remotes/upstream/${name}`].filter((ref) =>
        known.has(ref),
      ),
    }))
    .find(({ refs }) => refs.length > 0);
}

export async function mergeBaseWith(root: string, ref: string): Promise<string> {
  const commit = await commitOf(root, ref);
  if (!commit) throw new TaskError(`Git does not know "${ref}".`);
  const base = await gitLine(root, ["merge-base", "HEAD", commit]);
  if (!base) throw new TaskError(`HEAD and "${ref}" have no common commit. In a shallow clone, fetch more history.`);
  return base;
}

interface ReflogEntry {
  commit: string;
  action: string;
  message: string;
}

/** The newest entry comes first. */
async function reflogOf(root: string, ref: string): Promise<ReflogEntry[]> {
  const log = (await gitLine(root, ["log", "--walk-reflogs", "--format=%H %gs", ref, "--"])) ?? "";
  return [...log.matchAll(/^(\w+) (.*?): (.*)$/gm)].map(([, commit = "", action = "", message = ""]) => ({
    commit,
    action,
    message,
  }));
}

const isMerge = ({ message }: ReflogEntry): boolean => message.startsWith("Merge made by");

const makesCommit = (entry: ReflogEntry): boolean =>
  isMerge(entry) ||
  /^(?:commit|cherry-pick|revert|am)\b|\((?:pick|reword|edit|squash|fixup|continue)\)$/.test(entry.action);

/** Whether work done since the approval is behind the merge-base: committed before branching off, or merged since. */
async function hidesWork(
  root: string,
  mergeBase: string,
  approved: string | null,
  branch: string | null,
): Promise<boolean> {
  const after = async (tip: string): Promise<string[]> =>
    tip === approved
      ? []
      : ((await gitLine(root, ["rev-list", tip, ...(approved ? [`^${approved}`] : []), "--"]))?.split("\n") ?? []);
  const behind = new Set(await after(mergeBase));
  if (behind.size === 0) return false;
  const trail = branch ? await reflogOf(root, `refs/heads/${branch}`) : [];
  if (trail.some((entry) => makesCommit(entry) && behind.has(entry.commit))) return true;
  const start = trail.at(-1)?.commit ?? "HEAD";
  // A branch that starts elsewhere than the approval does not carry on its work.
  if (approved && (await gitLine(root, ["merge-base", approved, start])) !== approved) return false;
  return (await after(start)).some((commit) => behind.has(commit));
}

/** A person's choice; else the merge-base with the default branch; where that would hide work, HEAD at first approval. */
export async function findBase(root: string, { head, branch }: Tree, decisions: Decision[]): Promise<Base> {
  const exists = async (commit: string | null): Promise<boolean> =>
    !commit || commit === head || Boolean(await commitOf(root, commit));
  const chosen = decisions.findLast((decision) => decision.kind === "base");
  if (chosen && (await exists(chosen.commit))) return { commit: chosen.commit, since: chosen.head };
  const main = head ? await defaultBranch(root) : undefined;
  const mergeBase =
    main && main.name !== branch ? await gitLine(root, ["merge-base", "HEAD", ...main.refs]) : undefined;
  const first = decisions.find(isApproval);
  const fromApproval = first && (!mergeBase || (await hidesWork(root, mergeBase, first.head, branch)));
  return fromApproval && (await exists(first.head))
    ? { commit: first.head, since: first.head }
    : { commit: mergeBase ?? head };
}

/** The commits after `since` that came by pull or rebase. The reflog tells them from those made here and pushed. */
async function arrivedCommits(root: string, since: string): Promise<Set<string>> {
  const reflog = await reflogOf(root, "--all");
  const madeHere = new Set(reflog.filter(makesCommit).map(({ commit }) => commit));
  const tips = new Set(
    reflog
      .filter(({ action }) => /^(?:pull|rebase)\b/.test(action))
      .filter((entry) => isMerge(entry) || entry.message === "Fast-forward" || entry.action.endsWith("(start)"))
      .map((entry) => (isMerge(entry) ? `${entry.commit}^2` : entry.commit)),
  );
  const reachable =
    reflog.length > 0
      ? await gitLine(root, ["rev-list", "--remotes", ...[...tips].slice(0, 100), `^${since}`])
      : undefined;
  return new Set(reachable?.split("\n").filter((commit) => !madeHere.has(commit)));
}

/** The files of the base, moved forward by what arrived from elsewhere, so that it is not the task's change. */
export async function baseFiles(root: string, { commit, since }: Base, tree: Tree): Promise<FileIds> {
  const files = commit ? await readCommit(root, commit, tree.nested) : new Map<string, string>();
  const arrived = since && tree.head && since !== tree.head ? await arrivedCommits(root, since) : undefined;
  if (!arrived?.size) return files;
  const log = await git(root, [
    "log",
    "--reverse",
    "--topo-order",
    "-m",
    "--raw",
    "--no-abbrev",
    "--no-renames",
    "--no-show-signature",
    "-z",
    "--format=%x01%H",
    `${since ?? ""}..HEAD`,
  ]);
  for (const entry of log.split("\x01").filter((text) => arrived.has(/^\w+/.exec(text)?.[0] ?? ""))) {
    for (const [, from = "", to = "", file = ""] of entry.matchAll(
      /:(?!160000)\d+ (?!160000)\d+ (\w+) (\w+) \w+\0([^\0]+)/g,
    )) {
      const isAbsent = (id: string): boolean => /^0+$/.test(id);
      // If the task changed the file first, the two cannot be told apart, and both are shown.
      if (files.get(file) !== (isAbsent(from) ? undefined : from)) continue;
      if (isAbsent(to)) files.delete(file);
      else files.set(file, to);
    }
  }
  return files;
}
