import path from "node:path";
import { TaskError } from "../../../task/errors";
import { blobId } from "../blob-ids";
import { decodeNames } from "../file-names";
import { gitLine } from "../git";
import type { Tree } from "../working-tree";
import { statOf } from "./disk";
import { linkEntry } from "./links";
import { foldersOf, type Entry, type Plan } from "./plan";
import type { Relocation } from "./relocation";
import { EXECUTABLE_MODE, LINK_MODE, modesAt, readStored } from "./stored-files";

/** What a file holds in place of today's content: a blob by git's id, given bytes, or null for no such file. */
export type Replacement = { id: string } | { bytes: Buffer } | null;

/** Null takes a file away. */
export type Changes = Map<string, Entry | null>;

function checkPath(file: string): void {
  const parts = file.split(process.platform === "win32" ? /[\\/]/ : "/");
  if (path.isAbsolute(file) || parts.some((part) => ["", ".", "..", ".git"].includes(part.toLowerCase())))
    throw new TaskError(`Could not make a copy of the project: ${file} is not a file of the project.`);
}

function modeToday(root: string, file: string): string | undefined {
  const stats = statOf(`${root}/${file}`);
  if (stats?.isSymbolicLink()) return LINK_MODE;
  if (!stats?.isFile()) return undefined;
  return stats.mode & 0o100 ? EXECUTABLE_MODE : "100644";
}

export async function readReplacements(
  plan: Plan,
  replacements: Map<string, Replacement>,
  context: { tree: Tree; base: string; relocation: Relocation; signal?: AbortSignal },
): Promise<Changes> {
  const changes: Changes = new Map();
  const ids = new Map<string, string>();
  for (const [file, replacement] of replacements) {
    checkPath(file);
    if (replacement && "id" in replacement) ids.set(file, replacement.id);
  }
  const atBase =
    ids.size > 0 ? await modesAt(plan.real, context.base, [...ids.keys()], context.tree.nested.length > 0) : undefined;
  const modeOf = (file: string): string | undefined => atBase?.get(file) ?? modeToday(plan.real, file);
  const isLink = (file: string): boolean => ids.has(file) && modeOf(file) === LINK_MODE;
  const stored = await readStored(plan.real, context.tree.nested, ids, isLink, context.signal);
  // Where links are turned off, a checkout has a file that holds the target.
  const hasLinks =
    [...ids.keys()].some(isLink) && (await gitLine(plan.real, ["config", "--type=bool", "core.symlinks"])) !== "false";

  for (const [file, replacement] of replacements) {
    const bytes = replacement && "bytes" in replacement ? replacement.bytes : stored.get(file);
    if (!bytes) changes.set(file, null);
    else if (hasLinks && isLink(file)) changes.set(file, linkEntry(plan, file, decodeNames(bytes), context.relocation));
    else {
      const isExecutable = modeOf(file) === EXECUTABLE_MODE;
      changes.set(file, { kind: "given", origin: `given ${blobId(bytes, 40)} ${isExecutable}`, bytes, isExecutable });
    }
  }
  return changes;
}

export function applyChanges({ real, entries, emptyFolders }: Plan, changes: Changes): void {
  const placed = [...changes].flatMap(([file, entry]) => (entry ? file : []));
  // What is a folder on one side may be a file on the other.
  for (const folder of foldersOf(placed)) entries.delete(folder);
  for (const file of placed.filter((name) => !entries.has(name) && statOf(`${real}/${name}`))) {
    const isBelow = (other: string): boolean => other === file || other.startsWith(`${file}/`);
    for (const other of entries.keys()) if (isBelow(other)) entries.delete(other);
    emptyFolders.splice(0, Infinity, ...emptyFolders.filter((folder) => !isBelow(folder)));
  }
  for (const [file, entry] of changes) {
    if (entry) entries.set(file, entry);
    else entries.delete(file);
  }
}
