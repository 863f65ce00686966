import fs from "node:fs";
import path from "node:path";
import { commandsOf, type Contract } from "../../approval/definition";
import { diskPath } from "../../code/file-names";
import { smallBlobs, smallText, smallTextAt } from "../../code/io/changes";
import { readCommit } from "../../code/io/working-tree";
import type { FileIds, Tree } from "../../code/tree";
import { digest } from "../../common/digest";
import { stateHome, writePrivate } from "../../common/io/paths";
import { explained } from "../../common/io/safe-write";
import { statusOf, type FileChange } from "../../findings/change";
import { judgesTheCode } from "../../findings/source-text";
import { configuresTests } from "../../findings/tests/test-config";
import type { PinnedFiles, PinnedTests } from "../../history/events";
import { testsDiffer } from "../mixed-files";
import { testSplit, type Role } from "../test-split";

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

/** The files of a repository that do the judging for a contract, whose checks run in `folder`. */
export class TestFiles {
  readonly roleOf: (file: string) => Role;

  constructor(
    private readonly git: { root: string; tree: Tree },
    private readonly contract: Contract,
    folder: string,
  ) {
    this.roleOf = testSplit(contract, folder, (file) => smallText(git.root, file));
  }

  /** Whole files, and the files of which a part is tests. */
  list(): { whole: string[]; partly: string[] } {
    const { root, tree } = this.git;
    const files = [...tree.files.keys()].sort();
    const hasTests = (file: string): boolean =>
      testsDiffer(file, smallText(root, file) ?? "", "", commandsOf(this.contract));
    return {
      whole: files.filter((file) => this.roleOf(file) === "test"),
      partly: files.filter((file) => this.roleOf(file) === "mixed" && hasTests(file)),
    };
  }

  /** How the tests differ from those that were pinned. */
  changesSince(pins: PinnedFiles, changes: FileChange[]): FileChange[] {
    const { root, tree } = this.git;
    return changesSincePins(root, pins, tree.files, changes)
      .filter(({ file, before, after }) => {
        const role = this.roleOf(file);
        return role === "test" || (role === "mixed" && testsDiffer(file, after, before, commandsOf(this.contract)));
      })
      .sort((a, b) => (a.file < b.file ? -1 : 1));
  }

  /** Keeps each changed file that may have a part in the judging, so that later edits can be measured from it. */
  pin(base: string | null, changes: FileChange[]): PinnedTests {
    const files = changes
      .map(({ file }) => file)
      .filter((file) => this.roleOf(file) !== "code" || judgesTheCode(file) || configuresTests(file));
    return { base, files: pinFiles(this.git.root, files, this.git.tree.files) };
  }
}
