import fs from "node:fs";
import path from "node:path";
import { groupBy } from "../../common/collections";
import { digest } from "../../common/digest";
import { statusOf, type FileChange } from "../../findings/change";
import { isPackageFile } from "../../findings/dependencies";
import { isTestPath, judgesTheCode, languageOf } from "../../findings/source-text";
import type { Candidate } from "../../findings/tests/test-literals";
import { gitFolderOf } from "../../history/io/worktrees";
import { diskPath } from "../file-names";
import { differingFiles, type FileIds, type Tree } from "../tree";
import { readVersions } from "./checked-out";
import { git, records } from "./git";
import { keptCopy } from "./kept-files";

const MIB = 1024 * 1024;
const BYTES_A_SIDE = 12 * MIB;
const SEARCHED_BYTES = 2 * MIB;
const SCRIPT = /(?:^|\/)(?:(?:gnu)?makefile|\.?justfile)$|\.(?:sh|bash|mk)$/i;

/** Lock files are large and still worth reading; other large files are generated. */
const sizeLimit = (file: string): number => (isPackageFile(file) ? 8 * MIB : MIB / 2);
const textUnlessBinary = (bytes: Buffer | undefined): string => (!bytes || bytes.includes(0) ? "" : bytes.toString());

function workingText(file: string | Buffer, fits: (size: number) => boolean): string | undefined {
  try {
    const stats = fs.lstatSync(file);
    if (stats.isSymbolicLink()) return fs.readlinkSync(file);
    return stats.isFile() && fits(stats.size) ? textUnlessBinary(fs.readFileSync(file)) : undefined;
  } catch {
    return undefined;
  }
}

/** A file that is kept outside the project, read as the project's `file` would be. */
export const smallTextAt = (copy: string, file: string): string | undefined =>
  workingText(copy, (size) => size <= sizeLimit(file));

export const smallText = (root: string, file: string): string | undefined =>
  workingText(diskPath(root, file), (size) => size <= sizeLimit(file));

function keptBytes(id: string, file: string): Buffer | undefined {
  const text = smallTextAt(keptCopy(id), file);
  return text === undefined ? undefined : Buffer.from(text);
}

/** The texts of those versions that are small enough to review. */
export async function smallVersions(root: string, ids: FileIds): Promise<Map<string, string>> {
  const versions = await readVersions(root, ids, byteBudget());
  return new Map([...versions].map(([file, bytes]) => [file, textUnlessBinary(bytes)]));
}

function byteBudget(): (file: string, size: number) => boolean {
  let left = BYTES_A_SIDE;
  return (file, size) => {
    const fits = size <= Math.min(left, sizeLimit(file));
    if (fits) left -= size;
    return fits;
  };
}

/** Both sides of every changed file, and the names of those too large to read. */
export async function readChanges(
  root: string,
  base: FileIds,
  tree: Tree,
  files = differingFiles(base, tree.files),
): Promise<{ changes: FileChange[]; unread: string[] }> {
  // If the budget runs out, it runs out on the files that the rules care least about.
  const mattersMost = new Set(files.filter((file) => judgesTheCode(file) || isPackageFile(file) || SCRIPT.test(file)));
  const byWeight = [...mattersMost, ...files.filter((file) => !mattersMost.has(file))];
  const nested = new Set(tree.nested);
  const repositoryOf = (file: string): string => {
    for (let end = file.lastIndexOf("/"); end > 0; end = file.lastIndexOf("/", end - 1))
      if (nested.has(file.slice(0, end))) return file.slice(0, end);
    return "";
  };
  const versions = new Map<string, Buffer>();
  const fitsBlob = byteBudget();
  const inBase = byWeight.filter((file) => base.has(file));
  for (const [repository, own] of groupBy(inBase, repositoryOf)) {
    const prefix = repository && `${repository}/`;
    const ids = new Map(own.map((file) => [file.slice(prefix.length), base.get(file) ?? ""]));
    for (const [name, bytes] of await readVersions(path.join(root, repository), ids, fitsBlob))
      versions.set(prefix + name, bytes);
  }
  // Many files may share one blob, and each is reviewed by itself.
  const fitsBefore = byteBudget();
  const fitsAfter = byteBudget();
  const changes = byWeight.map((file): FileChange => {
    const from = base.get(file);
    const to = tree.files.get(file);
    const status = statusOf(base.has(file), tree.files.has(file));
    const change = { file, status, id: digest(`${file}\n${to ?? ""}`), before: "", after: "" };
    const before = from ? (versions.get(file) ?? keptBytes(from, file)) : Buffer.alloc(0);
    if (!before || !fitsBefore(file, before.length)) return { ...change, unread: true };
    const after = to ? workingText(diskPath(root, file), (size) => fitsAfter(file, size)) : "";
    return after === undefined ? { ...change, unread: true } : { ...change, before: textUnlessBinary(before), after };
  });
  const unread = changes.filter((change) => change.unread).map(({ file }) => file);
  return { changes: changes.sort((a, b) => (a.file < b.file ? -1 : 1)), unread };
}

/** Git tries each string on each file, and a command line is short on Windows. */
const suitsGrep = (strings: string[]): boolean => strings.length <= 100 && strings.join("").length <= 6000;

/** Files that may be tests, among them all that hold any of the strings. Each is read when its text is asked for. */
export async function searchTests(root: string, strings: string[]): Promise<Candidate[]> {
  const distinct = [...new Set(strings)];
  const listAll = (): Promise<string> => git(root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  const grep = (): Promise<string> =>
    git(root, ["grep", "--untracked", "-I", "-l", "-z", "-F", ...distinct.flatMap((text) => ["-e", text])]);
  const listing = await (suitsGrep(distinct) ? grep().catch(listAll) : listAll());
  return [...new Set(records(listing))]
    .filter((file) => languageOf(file) && (isTestPath(file) || file.endsWith(".rs")))
    .sort()
    .map((file) => ({
      file,
      get text() {
        const absolute = diskPath(root, file);
        return fs.existsSync(absolute) ? workingText(absolute, (size) => size <= SEARCHED_BYTES) : "";
      },
    }));
}

/** Git has no command that says whether a merge or a rebase is under way. */
const UNFINISHED = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];

const markersIn = (text: string): number => text.match(/^(?:<{7}|>{7}) /gm)?.length ?? 0;

/** The files with an unresolved conflict. `git add` makes git forget one, though its markers are still there. */
export async function conflictsIn(root: string, tree: Tree, changes: FileChange[]): Promise<string[]> {
  const marked = changes.filter(({ before, after }) => markersIn(after) > markersIn(before)).map(({ file }) => file);
  if (marked.length === 0) return tree.conflicts;
  const isMerging = UNFINISHED.some((name) => fs.existsSync(path.join(gitFolderOf(root), name)));
  // Markers may also be a test's data. After a stash or a commit, the index still knows which files had a conflict.
  const listing = isMerging ? "" : await git(root, ["ls-files", "--resolve-undo", "-z"]);
  const hadConflict = new Set(records(listing).map((entry) => entry.slice(entry.indexOf("\t") + 1)));
  return [...new Set([...tree.conflicts, ...marked.filter((file) => isMerging || hadConflict.has(file))])];
}
