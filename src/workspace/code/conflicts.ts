import fs from "node:fs";
import path from "node:path";
import type { FileChange } from "../../judge/drift/change";
import { git, records } from "./git";
import { gitFoldersOf } from "./git-folders";
import type { Tree } from "./working-tree";

const UNFINISHED = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];

const markersIn = (text: string): number => text.match(/^(?:<{7}|>{7}) /gm)?.length ?? 0;

/** The files with an unresolved conflict. `git add` makes git forget one, though its markers are still there. */
export async function conflictsIn(root: string, tree: Tree, changes: FileChange[]): Promise<string[]> {
  const marked = changes.filter(({ before, after }) => markersIn(after) > markersIn(before)).map(({ file }) => file);
  if (marked.length === 0) return tree.conflicts;
  const { own } = gitFoldersOf(root);
  const isMerging = UNFINISHED.some((name) => fs.existsSync(path.join(own, name)));
  // Markers may also be a test's data. After a stash or a commit, the index still knows which files had a conflict.
  const listing = isMerging ? "" : await git(root, ["ls-files", "--resolve-undo", "-z"]);
  const hadConflict = new Set(records(listing).map((entry) => entry.slice(entry.indexOf("\t") + 1)));
  return [...new Set([...tree.conflicts, ...marked.filter((file) => isMerging || hadConflict.has(file))])];
}
