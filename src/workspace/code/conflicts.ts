import fs from "node:fs";
import path from "node:path";
import type { FileChange } from "../../judge/drift/change";
import { gitFoldersOf } from "./git-folders";
import type { Tree } from "./working-tree";

const UNFINISHED = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];

const markersIn = (text: string): number => text.match(/^(?:<{7}|>{7}) /gm)?.length ?? 0;

/** The files with an unresolved conflict. `git add` makes git forget one, though its markers are still there. */
export function conflictsIn(root: string, tree: Tree, changes: FileChange[]): string[] {
  const { own } = gitFoldersOf(root);
  const isMerging = UNFINISHED.some((name) => fs.existsSync(path.join(own, name)));
  const marked = isMerging ? changes.filter(({ before, after }) => markersIn(after) > markersIn(before)) : [];
  return [...new Set([...tree.conflicts, ...marked.map(({ file }) => file)])];
}
