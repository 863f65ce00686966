// Git may store a file otherwise than a checkout writes it. Only the written form can be compared with the disk, or run.
import fs from "node:fs";
import path from "node:path";
import { TaskError } from "../../common/errors";
import { sharedGitFolderOf } from "../../history/io/worktrees";
import type { FileIds } from "../tree";
import { readBlobs } from "./blobs";
import { git, gitBytes } from "./git";

/** These change more than the line ends. */
export const REWRITING = ["filter", "ident", "working-tree-encoding"];

const LFS_POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\n(?:.*\n)*?oid sha256:((\w\w)(\w\w)\w+)\n/;

/** Those of the files for which one of the attributes is in force. */
export async function withAttributes(repository: string, files: string[], attributes: string[]): Promise<Set<string>> {
  const input = files.map((file) => `./${file}\0`).join("");
  const fields = (input && (await git(repository, ["check-attr", "--stdin", "-z", ...attributes], input))).split("\0");
  // Each answer is the path, the attribute and its value.
  const isInForce = (at: number): boolean => !["unspecified", "unset", "lf"].includes(fields[at + 2] ?? "unset");
  return new Set(fields.flatMap((file, at) => (at % 3 === 0 && isInForce(at) ? file.slice(2) : [])));
}

/** A blob as a checkout writes it. The LFS filter may download, and writes under `.git`, so its store is read directly. */
export async function checkedOut(repository: string, file: string, id: string, blob: Buffer): Promise<Buffer> {
  const pointer = LFS_POINTER.exec(blob.toString("latin1", 0, 1024));
  if (!pointer) return gitBytes(repository, ["cat-file", "--filters", `--path=${file}`, id]);
  const [, hash = "", first = "", second = ""] = pointer;
  const stored = path.join(sharedGitFolderOf(repository), "lfs", "objects", first, second, hash);
  if (!fs.existsSync(stored)) throw new TaskError(`Git LFS has not fetched the earlier content of ${file}.`);
  return fs.promises.readFile(stored);
}

const LARGEST_FROM_LFS = 1024 * 1024;

const isLargeInLfs = (blob: Buffer): boolean =>
  Number(/\noid sha256:\w+\nsize (\d+)/.exec(blob.toString("latin1", 0, 1024))?.[1]) > LARGEST_FROM_LFS;

/** Earlier versions by their path, to compare with the disk. Line ends stay as stored, and so does what a filter fails on. */
export async function readVersions(
  repository: string,
  ids: FileIds,
  fits: (file: string, size: number) => boolean,
): Promise<Map<string, Buffer>> {
  const names = new Map([...ids].map(([file, id]) => [id, file]));
  const [blobs, rewritten] = await Promise.all([
    readBlobs(repository, [...names.keys()], (id, size) => fits(names.get(id) ?? "", size)),
    withAttributes(repository, [...ids.keys()], REWRITING),
  ]);
  const versions = new Map<string, Buffer>();
  for (const [file, id] of ids) {
    const blob = blobs.get(id);
    if (!blob) continue;
    const isRewritten = rewritten.has(file) && !isLargeInLfs(blob);
    versions.set(file, isRewritten ? await checkedOut(repository, file, id, blob).catch(() => blob) : blob);
  }
  return versions;
}
