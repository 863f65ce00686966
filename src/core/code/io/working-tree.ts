import fs from "node:fs";
import path from "node:path";
import { digest } from "../../common/digest";
import { textOf } from "../../common/io/paths";
import { gitFoldersOf, isNestedWorktree } from "../../history/io/worktrees";
import { blobId, idsOf } from "./blob-ids";
import { isByProduct, isOurs } from "./by-products";
import { diskPath } from "./file-names";
import { git, records } from "./git";
import { isExecutable } from "./plain-folder";

/** Each file's path and the id that git gives, or would give, its content. */
export type FileIds = Map<string, string>;

export interface Tree {
  files: FileIds;
  /** Those of `files` that may be run, as the disk has it. Windows has no such mode. */
  executables: Set<string>;
  /** Those of `files` that a sparse checkout keeps off the disk. They are not deleted, but no check can see them. */
  hidden: string[];
  head: string | null;
  branch: string | null;
  /** Lines as in `git status --short`. */
  status: string[];
  /** The paths of submodules and other repositories inside this one. */
  nested: string[];
  /** Unmerged paths, task files included. */
  conflicts: string[];
  /** The index as git listed it, if it is the same as `head`. That spares asking git for the files of `head`. */
  listingOfHead?: string;
}

const emptyTree = (): Tree => ({
  files: new Map(),
  executables: new Set(),
  hidden: [],
  head: null,
  branch: null,
  status: [],
  nested: [],
  conflicts: [],
});

const GITLINK = "160000";
const EXECUTABLE = "100755";

const HAS_MODES = process.platform !== "win32";

const STATUS = [
  "status",
  "--porcelain=v2",
  "--branch",
  "--no-ahead-behind",
  "-z",
  "--untracked-files=all",
  "--no-renames",
  "--ignore-submodules=all",
];

/** An untracked, a changed or an unmerged path. Only a changed one has its two letters captured. */
const STATUS_ENTRY = /^(?:\?|1 (..)(?: \S+){6}|u ..(?: \S+){8}) (.*?)\/?$/s;

/**
 * A path that is staged or unmerged, or one with the id of an empty file. Git gives that id to a path from
 * `git add --intent-to-add` once it is deleted, as if HEAD had it.
 */
const STAGED_ENTRY = /(?:^|\0)(?:u |1 [^.]|1 \.A)| (?:e69de29bb2|473a0f4c3b)\w+ /;

/** Git replaces the index with a new file whenever it changes it. */
function indexStamp(root: string): string {
  const stats = fs.statSync(path.join(gitFoldersOf(root).own, "index"), { bigint: true, throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.ctimeNs} ${stats?.size}`;
}

function statOf(root: string, file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(diskPath(root, file), { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Takes the ids from the index. Returns the paths that `status` does not look at. */
function addIndex(tree: Tree, root: string, listing: string): string[] {
  const unwatched: string[] = [];
  for (const entry of records(listing)) {
    // An entry is "H 100644 <id> 0\t<path>": a tag, the mode, the id and the merge stage.
    const tab = entry.indexOf("\t");
    const file = entry.slice(tab + 1);
    if (entry[tab - 1] !== "0" && tree.conflicts.at(-1) !== file) tree.conflicts.push(file);
    if (isOurs(file)) continue;
    tree.files.set(file, entry.slice(9, tab - 2));
    if (HAS_MODES && entry.startsWith(EXECUTABLE, 2)) tree.executables.add(file);
    const skipsWorktree = entry[0] === "S" || entry[0] === "s";
    if (entry.startsWith(GITLINK, 2)) unwatched.push(file);
    else if (skipsWorktree && !statOf(root, file)) tree.hidden.push(file);
    else if (entry[0] !== "H") unwatched.push(file);
  }
  return unwatched;
}

/** Takes the head and the branch. Returns each listed path's two letters. */
function addStatus(tree: Tree, listing: string): [file: string, letters: string][] {
  const listed: [string, string][] = [];
  for (const entry of records(listing)) {
    const header = /^# branch\.(oid|head) ([^(].*)/.exec(entry);
    if (header) tree[header[1] === "oid" ? "head" : "branch"] = header[2] ?? null;
    const [, letters = "??", file] = STATUS_ENTRY.exec(entry) ?? [];
    if (!file || isOurs(file) || (entry[0] === "?" && isByProduct(file))) continue;
    listed.push([file, entry[0] === "u" ? "UU" : letters.replaceAll(".", " ")]);
  }
  return listed;
}

function addNested(tree: Tree, folder: string, inner: Tree): void {
  const fromRoot = (name: string): string => `${folder}/${name}`;
  for (const [name, id] of inner.files) tree.files.set(fromRoot(name), id);
  for (const name of inner.executables) tree.executables.add(fromRoot(name));
  tree.nested.push(folder, ...inner.nested.map(fromRoot));
  tree.hidden = tree.hidden.concat(inner.hidden.map(fromRoot));
  tree.conflicts = tree.conflicts.concat(inner.conflicts.map(fromRoot));
}

/** The files whose mode may differ from the index's, where `status` is told not to look at modes. */
async function unwatchedModes(root: string, paths: string[]): Promise<string[]> {
  const settings = HAS_MODES ? textOf(path.join(gitFoldersOf(root).shared, "config")) : undefined;
  if (!/^\s*filemode\s*=\s*(?:false|no|off|0)/im.test(settings ?? "")) return [];
  const differing = ["diff-files", "--name-only", "-z", "--ignore-submodules=all", ...paths];
  return records(await git(root, ["-c", "core.fileMode=true", ...differing]));
}

/**
 * The working tree as it is now. Clean files take their id from the index; nothing under `.git` is written. `unignored`
 * are files to take for untracked though git ignores them. With `only`, it has just those files and folders.
 */
export async function readTree(
  root: string,
  unignored: string[] | Promise<string[]> = [],
  only: string[] = [],
): Promise<Tree> {
  const paths = ["--", ...only.map((file) => `:(literal)${file}`)];
  const tree = emptyTree();
  // The index is parsed while `status`, which is slower, still works.
  const indexBefore = indexStamp(root);
  const listing = git(root, ["ls-files", "--stage", "-v", "-z", ...paths]);
  const [unwatched, status, otherModes, added] = await Promise.all([
    listing.then((index) => addIndex(tree, root, index)),
    git(root, [...STATUS, ...paths]),
    unwatchedModes(root, paths),
    unignored,
  ]);
  // Both commands have to have seen one index. Flagged entries and submodules are left to `readCommit`.
  const isPlainIndex = only.length === 0 && unwatched.length + tree.hidden.length === 0;
  if (isPlainIndex && !STAGED_ENTRY.test(status) && indexBefore === indexStamp(root))
    tree.listingOfHead = await listing;
  const listed = [...addStatus(tree, status), ...added.map((file): [string, string] => [file, "??"])];
  const edited = listed.filter(([, letters]) => letters[1] !== " ").map(([file]) => file);

  const noteMode = (file: string, stats: fs.Stats | undefined): unknown =>
    stats?.isFile() && HAS_MODES && isExecutable(stats) ? tree.executables.add(file) : tree.executables.delete(file);
  for (const file of otherModes) noteMode(file, statOf(root, file));

  const regular: string[] = [];
  const worktrees = new Set<string>();
  for (const file of new Set([...unwatched, ...edited])) {
    const stats = statOf(root, file);
    noteMode(file, stats);
    if (stats?.isFile()) regular.push(file);
    else if (stats?.isSymbolicLink())
      tree.files.set(file, blobId(fs.readlinkSync(diskPath(root, file), "buffer"), tree.head?.length ?? 40));
    else {
      tree.files.delete(file);
      if (!stats || !fs.existsSync(diskPath(root, `${file}/.git`))) continue;
      const folder = path.join(root, file);
      if (isNestedWorktree(folder)) worktrees.add(file);
      else addNested(tree, file, await readTree(folder));
    }
  }

  const { ids, inLfs } = await idsOf(root, regular, tree.head?.length);
  for (const [file, letters] of listed) {
    // With the LFS filter off, git takes a file that was only touched for modified.
    const isOnlyTouched = letters[1] === "M" && inLfs.has(file) && ids.get(file) === tree.files.get(file);
    const shown = isOnlyTouched ? letters.replace(/M$/, " ") : letters;
    if (shown.trim() && !worktrees.has(file)) tree.status.push(`${shown} ${file}`);
  }
  for (const [file, id] of ids) tree.files.set(file, id);
  return tree;
}

/** The files that a check can see, and so the ones to take a fingerprint of. */
export function filesOnDisk({ files, hidden }: Tree): FileIds {
  if (hidden.length === 0) return files;
  const present = new Map(files);
  for (const file of hidden) present.delete(file);
  return present;
}

/** The files of a commit, with those of the `nested` repositories that have the commit it points to. */
export async function readCommit(root: string, commit: string, nested: string[]): Promise<FileIds> {
  const files: FileIds = new Map();
  for (const entry of records(await git(root, ["ls-tree", "-r", "-z", commit]))) {
    const tab = entry.indexOf("\t");
    const file = entry.slice(tab + 1);
    const id = entry.slice(entry.lastIndexOf(" ", tab) + 1, tab);
    if (!entry.startsWith(GITLINK)) {
      if (!isOurs(file)) files.set(file, id);
    } else if (nested.includes(file)) {
      const deeper = nested.filter((name) => name.startsWith(`${file}/`)).map((name) => name.slice(file.length + 1));
      for (const [name, blob] of await readCommit(path.join(root, file), id, deeper).catch(() => []))
        files.set(`${file}/${name}`, blob);
    }
  }
  return files;
}

/** As `readCommit`, with no git process if the tree knows the answer. */
export async function filesAt(root: string, commit: string, tree: Tree): Promise<FileIds> {
  if (commit !== tree.head || tree.listingOfHead === undefined) return readCommit(root, commit, tree.nested);
  const committed = emptyTree();
  addIndex(committed, root, tree.listingOfHead);
  return committed.files;
}

export function fingerprintOf(files: FileIds): string {
  const parts: string[] = [];
  let last = "";
  for (const [file, id] of files) {
    // Git lists files in order, so only a new one makes sorting necessary.
    if (file < last) return fingerprintOf(new Map([...files].sort(([one], [other]) => (one < other ? -1 : 1))));
    parts.push(file, id);
    last = file;
  }
  parts.push("");
  return digest(parts.join("\0"), 20);
}

export function differingFiles(one: FileIds, other: FileIds): string[] {
  const files: string[] = [];
  // Both are mostly in git's order, and walking side by side is far quicker than looking each path up.
  const entries = other.entries();
  let next = entries.next().value;
  for (const [file, id] of one) {
    while (next && next[0] !== file && !one.has(next[0])) next = entries.next().value;
    const otherId = next?.[0] === file ? next[1] : other.get(file);
    if (next?.[0] === file) next = entries.next().value;
    if (otherId !== id) files.push(file);
  }
  // With the same paths on both sides, which is usual, there is nothing more to find.
  const isSamePaths = one.size === other.size && files.every((file) => other.has(file));
  if (!isSamePaths) for (const file of other.keys()) if (!one.has(file)) files.push(file);
  return files.sort();
}
