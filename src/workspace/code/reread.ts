import { isInside, relativePath } from "../files/paths";
import { readTree, type Tree } from "./working-tree";

/** More would make a long command line, and cost as much as reading everything. */
const MOST_PATHS = 50;

/** These change how git sees other files. */
const STEERS_GIT = /(?:^|\/)\.git(?:ignore|attributes|modules)?(?:\/|$)/;

const isUntracked = (line: string): number => Number(line.startsWith("??"));

/** As git lists them: by path, and the untracked ones last. */
const inGitOrder = (one: string, other: string): number =>
  isUntracked(one) - isUntracked(other) || (one.slice(3) < other.slice(3) ? -1 : 1);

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
  for (const file of paths.every((each) => files.has(each)) ? paths : files.keys())
    if (isEdited(file)) files.delete(file);

  const part = await reading;
  const isSameCommit = part.head === earlier.head && part.branch === earlier.branch;
  if (!isSameCommit || !isPlain(part) || part.nested.length > 0) return undefined;
  if ([...part.files.keys()].some((file) => STEERS_GIT.test(file))) return undefined;
  for (const [file, id] of part.files) files.set(file, id);
  const status = [...earlier.status.filter((line) => !isEdited(line.slice(3))), ...part.status].sort(inGitOrder);
  return { ...earlier, files, status };
}
