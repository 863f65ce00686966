import fs from "node:fs";
import path from "node:path";
import type { FileChange } from "../../judge/drift/change";
import { isPackageFile } from "../../judge/drift/dependencies";
import { isTestPath } from "../../judge/drift/source-text";
import { digest } from "../../task/digest";
import { gitLine, readBlobs, records } from "./git";
import { differingFiles, type FileIds, type Tree } from "./working-tree";

const MIB = 1024 * 1024;
const TOTAL_BYTES = 24 * MIB;

/** Lock files are large and still worth reading; other large files are generated. */
const sizeLimit = (file: string): number => (isPackageFile(file) ? 8 * MIB : MIB / 2);
const textOf = (bytes: Buffer | undefined): string => (!bytes || bytes.includes(0) ? "" : bytes.toString());

function workingText(file: string, fits: (size: number) => boolean): string | undefined {
  try {
    const stats = fs.lstatSync(file);
    return stats.isSymbolicLink()
      ? fs.readlinkSync(file)
      : fits(stats.size)
        ? textOf(fs.readFileSync(file))
        : undefined;
  } catch {
    return undefined;
  }
}

export const smallText = (root: string, file: string): string | undefined =>
  workingText(path.join(root, file), (size) => size <= sizeLimit(file));

/** Both sides of every changed file, and the names of those too large to read. */
export async function readChanges(
  root: string,
  base: FileIds,
  tree: Tree,
): Promise<{ changes: FileChange[]; unread: string[] }> {
  const files = differingFiles(base, tree.files);
  // If the budget runs out, it runs out on the files that the rules care least about.
  const byWeight = files.toSorted(
    (a, b) => Number(isTestPath(b) || isPackageFile(b)) - Number(isTestPath(a) || isPackageFile(a)),
  );
  const budgeted = () => {
    let left = TOTAL_BYTES / 2;
    return (file: string, size: number): boolean => size <= sizeLimit(file) && (left -= size) > 0;
  };
  const [fitsBefore, fitsAfter] = [budgeted(), budgeted()];
  const repositoryOf = (file: string): string => tree.nested.findLast((folder) => file.startsWith(`${folder}/`)) ?? "";
  const blobs = new Map<string, Buffer>();
  for (const repository of new Set(files.map(repositoryOf))) {
    const names = new Map(
      byWeight
        .filter((file) => base.has(file) && repositoryOf(file) === repository)
        .map((file) => [base.get(file) ?? "", file]),
    );
    for (const [id, bytes] of await readBlobs(path.join(root, repository), [...names.keys()], (id, size) =>
      fitsBefore(names.get(id) ?? "", size),
    ))
      blobs.set(id, bytes);
  }
  const unread: string[] = [];
  const changes = byWeight.map((file): FileChange => {
    const [from, to] = [base.get(file), tree.files.get(file)];
    const before = from ? blobs.get(from) : Buffer.alloc(0);
    const after = to ? workingText(path.join(root, file), (size) => fitsAfter(file, size)) : "";
    const sides = before && after !== undefined ? { before: textOf(before), after } : undefined;
    if (!sides) unread.push(file);
    return {
      file,
      status: !from ? "added" : to ? "modified" : "deleted",
      id: digest(`${file}\n${to ?? ""}`),
      before: "",
      after: "",
      ...sides,
    };
  });
  return { changes: changes.sort((a, b) => (a.file < b.file ? -1 : 1)), unread };
}

/** The files that hold any of the strings and may be tests. */
export async function searchTests(root: string, strings: string[]): Promise<{ file: string; text: string }[]> {
  const patterns = [...new Set(strings)].slice(0, 100).flatMap((text) => ["-e", text]);
  const files = records((await gitLine(root, ["grep", "--untracked", "-I", "-l", "-z", "-F", ...patterns])) ?? "");
  return files
    .filter((file) => isTestPath(file) || file.endsWith(".rs"))
    .slice(0, 200)
    .map((file) => ({ file, text: smallText(root, file) ?? "" }));
}
