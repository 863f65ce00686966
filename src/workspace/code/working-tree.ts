import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { digest } from "../../task/digest";
import { isByProduct, isOurs } from "./by-products";
import { git, records } from "./git";

/** Each file's path and the id that git gives, or would give, its content. */
export type FileIds = Map<string, string>;

export interface Tree {
  files: FileIds;
  head: string | null;
  branch: string | null;
  /** Lines as in `git status --short`. */
  status: string[];
  /** The paths of submodules and other repositories inside this one. */
  nested: string[];
}

const GITLINK = "160000";

const statOf = (file: string): fs.Stats | undefined => {
  try {
    return fs.lstatSync(file);
  } catch {
    return undefined;
  }
};

/** Git hashes the files itself, so that line-end conversion and filters give the id that a commit would. */
async function hashFiles(root: string, files: string[], manifest: FileIds): Promise<void> {
  if (files.length === 0) return;
  const quoted = files.map(
    (file) => `"${file.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n").replaceAll("\r", "\\r")}"\n`,
  );
  const ids = (await git(root, ["hash-object", "--stdin-paths"], quoted.join(""))).trim().split("\n");
  files.forEach((file, index) => manifest.set(file, ids[index] ?? ""));
}

function linkId(link: string, idLength: number): string {
  const target = fs.readlinkSync(link, "buffer");
  return createHash(idLength === 64 ? "sha256" : "sha1")
    .update(`blob ${target.length}\0`)
    .update(target)
    .digest("hex");
}

/** The working tree as it is now. Clean files take their id from the index; nothing under `.git` is written. */
export async function readTree(root: string): Promise<Tree> {
  const slow = git(root, [
    "status",
    "--porcelain=v2",
    "--branch",
    "--no-ahead-behind",
    "-z",
    "--untracked-files=all",
    "--no-renames",
    "--ignore-submodules=all",
  ]);
  // The index is read while `status` works. Its failure is met below.
  slow.catch(() => undefined);
  const index = await git(root, ["ls-files", "--stage", "-v", "-z"]);
  const tree: Tree = { files: new Map(), head: null, branch: null, status: [], nested: [] };
  const dirty = new Set<string>();
  for (const entry of records(index)) {
    const tab = entry.indexOf("\t");
    const file = entry.slice(tab + 1);
    if (isOurs(file)) continue;
    tree.files.set(file, entry.slice(9, tab - 2));
    // `status` does not look at assume-unchanged and skip-worktree files. A sparse checkout leaves the latter absent.
    const isHidden = entry[0] !== "H" && (entry[0] !== "S" || statOf(path.join(root, file)) !== undefined);
    if (isHidden || entry.startsWith(GITLINK, 2)) dirty.add(file);
  }
  for (const entry of records(await slow)) {
    const header = /^# branch\.(oid|head) ([^(].*)/.exec(entry);
    if (header) tree[header[1] === "oid" ? "head" : "branch"] = header[2] ?? null;
    const [, code = "??", file] = /^(?:\?|1 (..)(?: \S+){6}|u (?:..)(?: \S+){8}) (.*?)\/?$/s.exec(entry) ?? [];
    if (!file || isOurs(file) || (entry[0] === "?" && isByProduct(file))) continue;
    tree.status.push(`${entry[0] === "u" ? "UU" : code.replaceAll(".", " ")} ${file}`);
    if (code[1] !== ".") dirty.add(file);
  }

  const regular: string[] = [];
  for (const file of dirty) {
    const full = path.join(root, file);
    const stats = statOf(full);
    if (stats?.isFile()) regular.push(file);
    else if (stats?.isSymbolicLink()) tree.files.set(file, linkId(full, tree.head?.length ?? 40));
    else {
      tree.files.delete(file);
      if (!stats || !fs.existsSync(path.join(full, ".git"))) continue;
      const inner = await readTree(full);
      for (const [name, id] of inner.files) tree.files.set(`${file}/${name}`, id);
      tree.nested.push(file, ...inner.nested.map((name) => `${file}/${name}`));
    }
  }
  await hashFiles(root, regular, tree.files);
  return tree;
}

/** The files of a commit, with those of the `nested` repositories that have the commit it points to. */
export async function readCommit(root: string, commit: string, nested: string[]): Promise<FileIds> {
  const files: FileIds = new Map();
  for (const entry of records(await git(root, ["ls-tree", "-r", "-z", commit]))) {
    const tab = entry.indexOf("\t");
    const [file, id] = [entry.slice(tab + 1), entry.slice(entry.lastIndexOf(" ", tab) + 1, tab)];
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

export function fingerprintOf(manifest: FileIds): string {
  return digest(
    [...manifest.keys()]
      .sort()
      .map((file) => `${file}\0${manifest.get(file) ?? ""}\0`)
      .join(""),
    20,
  );
}

export function differingFiles(one: FileIds, other: FileIds): string[] {
  const files: string[] = [];
  for (const [file, id] of one) if (other.get(file) !== id) files.push(file);
  // With the same paths on both sides, which is usual, there is nothing more to find.
  const isSamePaths = one.size === other.size && files.every((file) => other.has(file));
  if (!isSamePaths) for (const file of other.keys()) if (!one.has(file)) files.push(file);
  return files.sort();
}
