import fs from "node:fs";
import path from "node:path";
import { statusOf, type FileChange } from "../../judge/drift/change";
import type { PinnedFiles, PinnedTests } from "../../judge/events";
import { digest } from "../../task/digest";
import { stateHome, writePrivate } from "../files/paths";
import { explained } from "../files/safe-write";
import { smallBlobs, smallText, smallTextAt } from "./changes";
import { diskPath } from "./file-names";
import { readCommit, type FileIds } from "./working-tree";

// Git has the tests of the base. Those that differ from it at approval may never be committed, so they are kept beside
// the decisions, out of an agent's way.

export const pinnedCopy = (id: string): string => path.join(stateHome(), "pinned", path.basename(id));

/** Keeps the files as they are now. `present` has their ids. */
export function pinFiles(root: string, files: string[], present: FileIds): PinnedFiles {
  return files.map((file) => {
    const id = present.get(file);
    if (!id) return [file, null];
    const copy = pinnedCopy(id);
    try {
      const source = diskPath(root, file);
      const isLink = fs.lstatSync(source).isSymbolicLink();
      writePrivate(copy, isLink ? fs.readlinkSync(source) : fs.readFileSync(source));
    } catch (error) {
      throw explained(error, "keep a copy of", file);
    }
    return [file, id];
  });
}

export const editedPins = (pins: PinnedFiles, present: FileIds): PinnedFiles =>
  pins.filter(([file, id]) => (present.get(file) ?? null) !== id);

/** The changes since the base, with each pinned file measured from its pin. */
export function changesSincePins(
  root: string,
  pins: PinnedFiles,
  present: FileIds,
  sinceBase: FileChange[],
): FileChange[] {
  const edited = editedPins(pins, present);
  const isPinned = new Set(pins.map(([file]) => file));
  const sincePin = edited.map(([file, pin]): FileChange => {
    const id = present.get(file);
    const status = statusOf(pin !== null, id !== undefined);
    const change = { file, status, id: digest(`${file}\n${id ?? ""}`), before: "", after: "" };
    const before = pin ? smallTextAt(pinnedCopy(pin), file) : "";
    const after = id ? smallText(root, file) : "";
    return before === undefined || after === undefined ? { ...change, unread: true } : { ...change, before, after };
  });
  return [...sinceBase.filter(({ file }) => !isPinned.has(file)), ...sincePin];
}

/** How the base's own versions of the pinned files have changed since they were pinned, as by a colleague's commits. */
export async function changesOfBase(root: string, pinned: PinnedTests, base: FileIds): Promise<FileChange[]> {
  const then = pinned.base ? await readCommit(root, pinned.base, []).catch(() => undefined) : undefined;
  const moved = pinned.files.flatMap(([file]) => {
    const from = then?.get(file);
    const to = base.get(file);
    return from && to && from !== to ? { file, from, to } : [];
  });
  const texts = await smallBlobs(
    root,
    moved.flatMap(({ from, to }) => [from, to]),
  );
  return moved.flatMap(({ file, from, to }): FileChange[] => {
    const before = texts.get(from);
    const after = texts.get(to);
    if (before === undefined || after === undefined) return [];
    return [{ file, status: "modified", id: digest(`${file}\n${to}`), before, after }];
  });
}
