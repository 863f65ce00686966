import { createHash } from "node:crypto";
import { digest } from "../common/digest";

/** Each file's path and the id that git gives, or would give, its content. */
export type FileIds = Map<string, string>;

/** A working tree at one moment. */
export interface Tree {
  files: FileIds;
  /** Those of `files` that may be run, as the disk has it. Windows has no such mode. */
  executables: Set<string>;
  /** Those of `files` that a sparse checkout keeps off the disk. They are not deleted, but no check can see them. */
  hidden: string[];
  /** What git ignores. A folder ends in "/", and stands for all that is in it. */
  ignored: string[];
  /** Each `.gitignore`, also one that ignores itself. */
  ignoreFiles: string[];
  /** The ignored files that were taken for untracked all the same. */
  unignored: string[];
  head: string | null;
  branch: string | null;
  /** Lines as in `git status --short`. */
  status: string[];
  /** The paths of submodules and other repositories inside this one. */
  nested: string[];
  /** Unmerged paths, task files included. */
  conflicts: string[];
}

/** The id that git gives some content, in a repository whose ids have that length. */
export function blobId(content: Buffer, idLength = 40): string {
  return createHash(idLength === 64 ? "sha256" : "sha1")
    .update(`blob ${content.length}\0`)
    .update(content)
    .digest("hex");
}

/** The files that a check can see, and so the ones to take a fingerprint of. */
export function filesOnDisk({ files, hidden }: Tree): FileIds {
  if (hidden.length === 0) return files;
  const present = new Map(files);
  for (const file of hidden) present.delete(file);
  return present;
}

export const untrackedFiles = ({ status }: Tree): Set<string> =>
  new Set(status.filter((line) => line.startsWith("?? ")).map((line) => line.slice(3)));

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

/** The same files with other versions of some. Null is no such file. */
export function withVersions(files: FileIds, versions: [file: string, id: string | null][]): FileIds {
  if (versions.length === 0) return files;
  const all = new Map(files);
  for (const [file, id] of versions) {
    if (id) all.set(file, id);
    else all.delete(file);
  }
  return all;
}
