// Reads the tasks at the base and on the branch. Notes and decisions of this machine are left out, as on a fresh one.
import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import { isByProduct } from "../../code/by-products";
import { readBlobs } from "../../code/io/blobs";
import { readChanges, smallText } from "../../code/io/changes";
import { git, records } from "../../code/io/git";
import { readCommit, readTree } from "../../code/io/working-tree";
import { differingFiles } from "../../code/tree";
import { TaskError } from "../../common/errors";
import { globMatcher } from "../../common/globs";
import { projectFolderOf, relativePath } from "../../common/io/paths";
import { readText } from "../../common/io/safe-write";
import { isTaskFileName } from "../../common/our-files";
import { LIST_FORMATS } from "../../task/import/lists/formats";
import { surroundingsOf } from "../../task/io/task-file";
import { MAX_BYTES } from "../../task/limits";
import { readTask, unreadable, type Reading } from "../../task/read";
import type { TaskVersion } from "../pairs";
import type { Branch } from "../plan";

const LINK = "120000";

const isListPlace = (file: string): boolean =>
  LIST_FORMATS.some(({ places }) => places.some((place) => `/${file}`.endsWith(`/${place}`)));

function readingOf(root: string, file: string, text: string): Reading {
  return readTask(text, { ...surroundingsOf(path.join(root, file)), notes: () => undefined });
}

/** The texts of a commit's files. A link gives the file that it leads to there. */
async function textsAt(
  root: string,
  commit: string,
  isWanted: (file: string) => boolean,
): Promise<Map<string, string>> {
  const ids = new Map<string, string>();
  for (const entry of records(await git(root, ["ls-tree", "-r", "-z", commit]))) {
    const [, mode, id = "", file = ""] = /^(\d+) blob (\w+)\t(.*)$/s.exec(entry) ?? [];
    if (!mode || !isWanted(file)) continue;
    const follow = ["cat-file", "--batch-check=%(objectname)", "--follow-symlinks"];
    ids.set(file, mode === LINK ? (await git(root, follow, `${commit}:${file}\n`)).trim() : id);
  }
  const blobs = await readBlobs(root, [...new Set(ids.values())], (_, size) => size <= MAX_BYTES);
  const texts = new Map<string, string>();
  for (const [file, id] of ids) {
    const bytes = blobs.get(id);
    if (bytes && isUtf8(bytes)) texts.set(file, bytes.toString());
  }
  return texts;
}

function readingOnDisk(root: string, file: string): Reading | undefined {
  try {
    const text = readText(path.join(root, file));
    return text === undefined ? undefined : readingOf(root, file, text);
  } catch (error) {
    if (error instanceof TaskError) return unreadable(error.message);
    throw error;
  }
}

/** `patterns` are globs from the root for more task files, or with `!` for files that only look like tasks. */
export async function readBranch(root: string, base: string, patterns: string[]): Promise<Branch> {
  const isExtra = globMatcher(patterns, "");
  const isExcluded = globMatcher(
    patterns.flatMap((glob) => (glob.startsWith("!") ? glob.slice(1) : [])),
    "",
  );
  const isNamed = (file: string): boolean => isTaskFileName(file) || isExtra(file);
  const isWanted = (file: string): boolean => (isNamed(file) || isListPlace(file)) && !isExcluded(file);
  const versionOf = (file: string, reading: Reading): TaskVersion => ({
    path: file,
    folder: relativePath(root, projectFolderOf(path.join(root, file))),
    reading,
  });

  const baseTexts = await textsAt(root, base, isWanted);
  const atBase = [...baseTexts]
    .map(([file, text]) => versionOf(file, readingOf(root, file, text)))
    .filter(({ path: file, reading }) => !reading.error && (isNamed(file) || reading.list));
  const wasTask = new Set(atBase.map(({ path: file }) => file));

  // Each entry is a letter for its kind, a space and the path. "?" is untracked, and "S" is outside a sparse checkout.
  const listing = records(await git(root, ["ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"]));
  const entries = new Map(listing.map((entry) => [entry.slice(2), entry[0]]));
  const onBranch: TaskVersion[] = [];
  for (const [file, kind] of entries) {
    if (!isWanted(file) || (kind === "?" && isByProduct(file))) continue;
    const isSparse = kind === "S" && !fs.existsSync(path.join(root, file));
    const reading = isSparse
      ? readingOf(root, file, await git(root, ["cat-file", "blob", `:0:${file}`]))
      : readingOnDisk(root, file);
    if (!reading) continue;
    const isTask = isNamed(file) || reading.list || (reading.error && wasTask.has(file));
    if (!isTask) continue;
    // A file that was broken before is not this branch's doing.
    const isAsBefore = async (): Promise<boolean> =>
      kind !== "?" && (await git(root, ["diff", "--name-only", base, "--", `:(literal)${file}`])) === "";
    if (!reading.error || wasTask.has(file) || !(await isAsBefore())) onBranch.push(versionOf(file, reading));
  }

  const tree = await readTree(root);
  const tasks = new Set([...atBase, ...onBranch].map(({ path: file }) => file));
  const baseFiles = await readCommit(root, base, tree.nested);
  const changedCode = differingFiles(baseFiles, tree.files).filter((file) => !tasks.has(file));
  const { changes } = await readChanges(root, baseFiles, tree, atBase.length > 0 ? changedCode : []);
  const isKept = (folder: string): boolean => fs.existsSync(path.join(root, folder));
  return {
    atBase,
    onBranch,
    changedCode,
    code: { changes, readText: (file) => smallText(root, file) },
    uncommitted: tree.status.map((line) => line.slice(3)),
    keptFolders: new Set(atBase.map(({ folder }) => folder).filter(isKept)),
  };
}
