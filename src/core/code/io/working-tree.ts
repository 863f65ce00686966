import fs from "node:fs";
import path from "node:path";
import { system } from "../../common/io/system";
import { isOurs } from "../../common/our-files";
import { isNestedWorktree } from "../../history/io/worktrees";
import { isByProduct } from "../by-products";
import { diskPath } from "../file-names";
import { blobId, type FileIds, type Tree } from "../tree";
import { hashFiles } from "./blobs";
import { git, records, settingsOf, type Settings } from "./git";
import { isExecutable } from "./plain-folder";

const emptyTree = (): Tree => ({
  files: new Map(),
  executables: new Set(),
  hidden: [],
  ignored: [],
  ignoreFiles: [],
  unignored: [],
  head: null,
  branch: null,
  status: [],
  nested: [],
  conflicts: [],
});

const GITLINK = "160000";
const EXECUTABLE = "100755";

const STATUS = [
  "status",
  "--porcelain=v2",
  "--branch",
  "--no-ahead-behind",
  "-z",
  "--untracked-files=all",
  "--ignored=matching",
  "--no-renames",
  "--ignore-submodules=all",
];

/** An untracked, a changed or an unmerged path. Only a changed one has its two letters captured. */
const STATUS_ENTRY = /^(?:\?|1 (..)(?: \S+){6}|u ..(?: \S+){8}) (.*?)\/?$/s;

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
    if (system.hasModes && entry.startsWith(EXECUTABLE, 2)) tree.executables.add(file);
    const skipsWorktree = entry[0] === "S" || entry[0] === "s";
    if (entry.startsWith(GITLINK, 2)) unwatched.push(file);
    else if (skipsWorktree && !statOf(root, file)) tree.hidden.push(file);
    else if (entry[0] !== "H") unwatched.push(file);
  }
  return unwatched;
}

/** Takes the head, the branch and what is ignored. Returns each listed path's two letters. */
function addStatus(tree: Tree, listing: string): [file: string, letters: string][] {
  const listed: [string, string][] = [];
  for (const entry of records(listing)) {
    const header = /^# branch\.(oid|head) ([^(].*)/.exec(entry);
    if (header) tree[header[1] === "oid" ? "head" : "branch"] = header[2] ?? null;
    if (entry.startsWith("! ")) tree.ignored.push(entry.slice(2));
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
async function unwatchedModes(root: string, settings: Settings): Promise<string[]> {
  const fileMode = settings.findLast(([key]) => key === "core.filemode")?.[1] ?? "true";
  if (!system.hasModes || !/^(?:false|no|off|0)$/i.test(fileMode)) return [];
  return records(
    await git(root, ["-c", "core.fileMode=true", "diff-files", "--name-only", "-z", "--ignore-submodules=all"]),
  );
}

/** Where LFS is not set up, the only values are the empty ones with which we turn it off. */
const hasLfs = (settings: Settings): boolean =>
  settings.some(([key, value]) => /^filter\.lfs\.(?:clean|process)$/.test(key) && value !== "");

/**
 * The working tree as it is now. Clean files take their id from the index; nothing under `.git` is written. `unignored`
 * gives files to take for untracked though git ignores them.
 */
export async function readTree(
  root: string,
  unignored?: (tree: Tree, settings: Settings) => Promise<string[]>,
): Promise<Tree> {
  const tree = emptyTree();
  // `status` is the slowest, so it starts first. The index is parsed while it still works.
  const listing = git(root, STATUS);
  const settings = settingsOf(root);
  const [status, unwatched, otherModes] = await Promise.all([
    listing,
    git(root, ["ls-files", "--stage", "-v", "-z"]).then((index) => addIndex(tree, root, index)),
    settings.then((all) => unwatchedModes(root, all)),
  ]);
  const listed = addStatus(tree, status);
  const known = [...tree.files.keys(), ...listed.map(([file]) => file), ...tree.ignored];
  tree.ignoreFiles = [...new Set(known.filter((file) => file === ".gitignore" || file.endsWith("/.gitignore")))];
  tree.unignored = (await unignored?.(tree, await settings)) ?? [];
  for (const file of tree.unignored) listed.push([file, "??"]);
  const edited = listed.filter(([, letters]) => letters[1] !== " ").map(([file]) => file);

  const noteMode = (file: string, stats: fs.Stats | undefined): unknown =>
    stats?.isFile() && system.hasModes && isExecutable(stats)
      ? tree.executables.add(file)
      : tree.executables.delete(file);
  for (const file of otherModes) noteMode(file, statOf(root, file));

  const regular: string[] = [];
  const worktrees = new Set<string>();
  for (const file of new Set([...unwatched, ...edited])) {
    const stats = statOf(root, file);
    noteMode(file, stats);
    if (stats?.isFile()) regular.push(file);
    else if (stats?.isSymbolicLink())
      tree.files.set(file, blobId(fs.readlinkSync(diskPath(root, file), "buffer"), tree.head?.length));
    else {
      tree.files.delete(file);
      if (!stats || !fs.existsSync(diskPath(root, `${file}/.git`))) continue;
      const folder = path.join(root, file);
      if (isNestedWorktree(folder)) worktrees.add(file);
      else addNested(tree, file, await readTree(folder));
    }
  }

  const { ids, inLfs } = await hashFiles(root, regular, { hasLfs: hasLfs(await settings), index: tree.files });
  for (const [file, letters] of listed) {
    // With the LFS filter off, git takes a file that was only touched for modified.
    const isOnlyTouched = letters[1] === "M" && inLfs.has(file) && ids.get(file) === tree.files.get(file);
    const shown = isOnlyTouched ? letters.replace(/M$/, " ") : letters;
    if (shown.trim() && !worktrees.has(file)) tree.status.push(`${shown} ${file}`);
  }
  for (const [file, id] of ids) tree.files.set(file, id);
  return tree;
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
