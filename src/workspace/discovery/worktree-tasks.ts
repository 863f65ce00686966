import path from "node:path";
import { gitRoot, isInside, realPath } from "../files/paths";
import { branchOf, checkoutsOf } from "../files/worktrees";
import { locateTask } from "./locate";

export interface Worktree {
  root: string;
  branch: string | null;
  /** Its counterpart of the folder that was asked about. */
  folder: string;
  /** The task in use there. It is the main checkout's file if the worktree lacks it. */
  file: string | undefined;
}

/** The other checkouts of the repository around a folder. */
export function otherWorktrees(from: string): Worktree[] {
  const own = gitRoot(from);
  const all = own ? checkoutsOf(own) : [];
  return all
    .filter((root) => root !== own)
    .map((root) => {
      const folder = path.join(root, path.relative(own ?? root, realPath(from)));
      const file = locateTask(folder);
      const isOfRepository = file && all.some((checkout) => isInside(checkout, file));
      return { root, branch: branchOf(root), folder, file: isOfRepository ? file : undefined };
    });
}
