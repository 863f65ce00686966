import { readBlobs } from "../../code/io/blobs";
import { smallText, smallTextAt } from "../../code/io/changes";
import { differingFiles, type FileIds } from "../../code/tree";
import type { PinnedFiles } from "../../history/events";
import type { Role } from "../test-split";
import type { Differing } from "../versions";
import { pinnedCopy } from "./approved-tests";

const LARGEST_TEXT = 1024 * 1024;

export function withFiles(base: FileIds, files: PinnedFiles): FileIds {
  const all = new Map(base);
  for (const [file, id] of files) {
    if (id) all.set(file, id);
    else all.delete(file);
  }
  return all;
}

/** The files that differ between an earlier state and today, with the text of those that have a part in the judging. */
export async function differencesFrom(
  root: string,
  earlier: FileIds,
  today: FileIds,
  roleOf: (file: string) => Role,
): Promise<Differing[]> {
  const files = differingFiles(earlier, today);
  const ids = files.flatMap((file) => (roleOf(file) === "code" ? [] : (earlier.get(file) ?? [])));
  const blobs = await readBlobs(root, ids, (_, size) => size <= LARGEST_TEXT);
  return files.map((file) => {
    const change = { file, role: roleOf(file), id: earlier.get(file), exists: today.has(file) };
    if (change.role === "code") return change;
    const { id, exists } = change;
    const earlierText = id && (smallTextAt(pinnedCopy(id), file) ?? blobs.get(id)?.toString());
    const text = exists ? smallText(root, file) : undefined;
    // A mixed file whose earlier text cannot be read cannot be split into code and tests, so all of it counts as code.
    const isUnsplittable = change.role === "mixed" && id !== undefined && earlierText === undefined;
    return isUnsplittable ? { ...change, role: "code" } : { ...change, earlierText, text };
  });
}
