import { isInside, relativePath } from "../../common/io/paths";
import { differingFiles, readTree, type FileIds, type Tree } from "./working-tree";

/** More would make a long command line, and cost as much as reading everything. */
const MOST_PATHS = 50;

const COMPARISONS_KEPT = 3;

/** These change how git sees other files. */
const STEERS_GIT = /(?:^|\/)\.git(?:ignore|attributes|modules)?(?:\/|$)/;

const isUntracked = (line: string): number => Number(line.startsWith("??"));

/** As git lists them: by path, and the untracked ones last. */
const inGitOrder = (one: string, other: string): number =>
  isUntracked(one) - isUntracked(other) || (one.slice(3) < other.slice(3) ? -1 : 1);

/** `suspects.get(files)?.get(other)` has the only paths in which those two listings can differ. */
const suspects = new WeakMap<FileIds, Map<FileIds, string[]>>();

/** As `differingFiles`, for two listings that no longer change. After a reread, it looks only at what was edited. */
export function differingFrom(other: FileIds, files: FileIds): string[] {
  const known = suspects.get(files)?.get(other);
  const differing = known
    ? [...new Set(known)].filter((file) => other.get(file) !== files.get(file)).sort()
    : differingFiles(other, files);
  suspects.set(files, (suspects.get(files) ?? new Map<FileIds, string[]>()).set(other, differing));
  return differing;
}

/**
 * An earlier tree, with only the `edited` files and folders read anew. Their paths are absolute. Undefined where that
 * could differ from reading all of it.
 */
export async function rereadTree(root: string, earlier: Tree, edited: string[]): Promise<Tree | undefined> {
  const paths = edited.filter((file) => isInside(root, file)).map((file) => relativePath(root, file));
  const isPlain = (tree: Tree): boolean => tree.hidden.length + tree.conflicts.length === 0;
  const touchesNested = (file: string): boolean =>
    earlier.nested.some((folder) => `${file}/`.startsWith(`${folder}/`) || folder.startsWith(`${file}/`));
  if (paths.length === 0 || paths.length > MOST_PATHS || !isPlain(earlier)) return undefined;
  if (paths.some((file) => file === "" || STEERS_GIT.test(file) || touchesNested(file))) return undefined;

  const reading = readTree(root, [], paths);
  const files = new Map(earlier.files);
  const folders = paths.map((file) => `${file}/`);
  const isEdited = (file: string): boolean => paths.includes(file) || folders.some((each) => file.startsWith(each));
  const replaced = paths.every((file) => files.has(file)) ? paths : [...files.keys()].filter(isEdited);

  const part = await reading;
  const isSameCommit = part.head === earlier.head && part.branch === earlier.branch;
  if (!isSameCommit || !isPlain(part) || part.nested.length > 0) return undefined;
  if ([...part.files.keys()].some((file) => STEERS_GIT.test(file))) return undefined;
  for (const file of replaced) if (!part.files.has(file)) files.delete(file);
  for (const [file, id] of part.files) files.set(file, id);
  const touched = [...replaced, ...part.files.keys()];
  const compared = [...(suspects.get(earlier.files) ?? [])].slice(-COMPARISONS_KEPT);
  suspects.set(files, new Map(compared.map(([other, differing]) => [other, [...differing, ...touched]])));
  const status = [...earlier.status.filter((line) => !isEdited(line.slice(3))), ...part.status].sort(inGitOrder);
  const executables = new Set([...[...earlier.executables].filter((file) => !isEdited(file)), ...part.executables]);
  return { ...earlier, files, executables, status };
}
