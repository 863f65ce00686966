// What the hook before every edit asks about a task's other worktrees. It reads no history and starts no process.
import path from "node:path";
import {
  evidenceFolders,
  gitRoot,
  LIMIT_MARKS,
  namesIn,
  projectRoot,
  realPath,
  relativePath,
} from "../../common/io/paths";
import { renewIn } from "./tickets";
import { checkoutsOf } from "./worktrees";

function pathInCheckout(taskFile: string): string {
  const folder = realPath(path.dirname(taskFile));
  return relativePath(projectRoot(folder), path.join(folder, path.basename(taskFile)));
}

/** Attempts are counted over all worktrees, and the one that makes the last leaves the mark. */
export function mayBeAtLimit(taskFile: string): boolean {
  const root = gitRoot(path.dirname(taskFile));
  const relative = pathInCheckout(taskFile);
  const copies = root ? checkoutsOf(root).map((each) => path.join(each, relative)) : [];
  return [taskFile, ...copies]
    .flatMap((file) => evidenceFolders(file, LIMIT_MARKS))
    .some((marks) => namesIn(marks).length > 0);
}

/** Work in `folder` is activity, for whoever took the task there. */
export function renewLock(taskFile: string, folder: string): void {
  renewIn(projectRoot(folder), pathInCheckout(taskFile));
}
