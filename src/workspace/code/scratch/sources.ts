import path from "node:path";
import { git } from "../git";
import { filesOnDisk, type Tree } from "../working-tree";
import { statOf, type Pacer } from "./disk";
import { linkEntry, targetOf } from "./links";
import type { Plan } from "./plan";
import type { Relocation } from "./relocation";

const EXECUTABLE_OR_LINK = /(?:^|\0)(?:100755|120000) [^\t]+\t([^\0]+)/g;

/** An id says nothing of a file's mode. These are the files that may be more than plain, so that few need a look. */
async function filesWithModes(root: string, tree: Tree): Promise<Set<string>> {
  const files = new Set(tree.status.map((line) => line.slice(3)));
  const index = await git(root, ["ls-files", "--stage", "-z"]);
  for (const [, file = ""] of index.matchAll(EXECUTABLE_OR_LINK)) files.add(file);
  if (tree.nested.length === 0) return files;
  for (const file of tree.files.keys())
    if (tree.nested.some((folder) => file.startsWith(`${folder}/`))) files.add(file);
  return files;
}

/** Plans today's files. */
export async function addSources(plan: Plan, tree: Tree, relocation: Relocation, pacer: Pacer): Promise<void> {
  const withModes = await filesWithModes(plan.real, tree);
  for (const [file, id] of filesOnDisk(tree)) {
    plan.entries.set(file, { kind: "source", origin: id, id });
    if (!withModes.has(file)) continue;
    if (pacer.isDue()) await pacer.pause();
    const real = path.join(plan.real, file);
    const stats = statOf(real);
    if (stats?.isSymbolicLink()) plan.entries.set(file, linkEntry(plan, file, targetOf(real), relocation));
    else if (stats && stats.mode & 0o100) plan.entries.set(file, { kind: "source", origin: `${id} executable`, id });
  }
}
