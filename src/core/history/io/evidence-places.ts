// `.taskstate` is in reach of `git clean`, and the state folder is out of a sandbox's. So what is stored goes into both.
import fs from "node:fs";
import path from "node:path";
import { wasStashedToday } from "../../code/io/git";
import {
  gitRoot,
  isInside,
  keptFolderOf,
  keptHome,
  LIMIT_MARKS,
  LIST_NOTES,
  namesIn,
  ORIGIN_NOTE,
  PRIVATE_FILE,
  realPath,
  textOf,
} from "../../common/io/paths";
import { explained } from "../../common/io/safe-write";
import { EVIDENCE_FOLDER } from "../../common/our-files";

/** Output and code, which are of no use once their project is gone. */
const OUTPUT = ["logs", "patches", "rounds"];
/** A file in one of these is written once, so two of one name are the same. */
const WRITTEN_ONCE = [...OUTPUT, "archive", "replaced", "replaced-tests", "pictures"];

const PRIVATE_FOLDER = 0o700;
const OUTPUT_OUTLIVES_PROJECT_MS = 30 * 24 * 3600_000;

/** For the second copy, which a sandbox may forbid, and which must never fail the work. */
export function ifAllowed(write: () => void): void {
  try {
    write();
  } catch {
    // The first copy is whole, and the next process outside the sandbox copies it.
  }
}

/** Makes a subfolder of the `.taskstate` in `folder`, which git ignores, and returns its path. */
export function prepareIn(folder: string, subfolder: string): string {
  const made = path.join(folder, EVIDENCE_FOLDER, subfolder);
  const ignoreFile = path.join(folder, EVIDENCE_FOLDER, ".gitignore");
  try {
    fs.mkdirSync(made, { recursive: true });
    if (!fs.existsSync(ignoreFile)) fs.writeFileSync(ignoreFile, "*\n");
    if (WRITTEN_ONCE.includes(subfolder)) ifAllowed(() => fs.chmodSync(made, PRIVATE_FOLDER));
  } catch (error) {
    throw explained(error, "write to", EVIDENCE_FOLDER);
  }
  return made;
}

/** Each folder that has held a task on this machine, with its place in the state folder. */
function keptFolders(): { origin: string; kept: string }[] {
  return namesIn(keptHome()).flatMap((name) => {
    const kept = path.join(keptHome(), name);
    const origin = textOf(path.join(kept, ORIGIN_NOTE));
    return origin ? { origin, kept } : [];
  });
}

/** Those of one checkout, without the repositories and worktrees inside it. */
export const foldersKeptIn = (root: string): string[] =>
  keptFolders().flatMap(({ origin }) => (isInside(root, origin) && gitRoot(origin) === root ? origin : []));

function removeOutputOfDeletedProjects(): void {
  for (const { origin, kept } of keptFolders()) {
    if (fs.existsSync(origin)) continue;
    for (const folder of OUTPUT.map((kind) => path.join(kept, EVIDENCE_FOLDER, kind))) {
      const lastUse = fs.statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
      if (Date.now() - lastUse > OUTPUT_OUTLIVES_PROJECT_MS) fs.rmSync(folder, { recursive: true, force: true });
    }
  }
}

/** Links are left out, since a cloned project could point one at any file. */
function copyMissing(from: string, to: string, prepare: () => void): void {
  const present = new Set(namesIn(to));
  const missing = namesIn(from).filter((name) => !present.has(name) && fs.lstatSync(path.join(from, name)).isFile());
  if (missing.length > 0) prepare();
  for (const name of missing) {
    // It gets its name only when it is whole, or a full disk would leave a half that is never copied again.
    const partial = path.join(to, "..", `${process.pid}.partial`);
    fs.copyFileSync(path.join(from, name), partial);
    fs.chmodSync(partial, PRIVATE_FILE);
    fs.renameSync(partial, path.join(to, name));
  }
}

/** The two places of a folder's `.taskstate`: in the project, and in the state folder. */
export class EvidencePlaces {
  private readonly kept: string;

  constructor(
    private readonly folder: string,
    private readonly mayAskGit: () => boolean,
  ) {
    this.kept = keptFolderOf(folder);
  }

  inProject(...parts: string[]): string {
    return path.join(this.folder, EVIDENCE_FOLDER, ...parts);
  }

  inStateFolder(...parts: string[]): string {
    return path.join(this.kept, EVIDENCE_FOLDER, ...parts);
  }

  both(...parts: string[]): string[] {
    return [this.inProject(...parts), this.inStateFolder(...parts)];
  }

  /** The names in a subfolder, of either place. */
  namesIn(subfolder: string): string[] {
    return [...new Set(this.both(subfolder).flatMap(namesIn))];
  }

  /** The copy of a file that exists, or else its place in the project. */
  find(...parts: string[]): string {
    return this.both(...parts).find((file) => fs.existsSync(file)) ?? this.inProject(...parts);
  }

  /** The folder whose `.taskstate` has the logs. It is the project's, unless they cannot be brought back there. */
  get home(): string {
    return this.wasDeleted ? this.kept : this.folder;
  }

  /** Makes a subfolder in the place that is written first, and returns its path. */
  prepare(subfolder: string): string {
    const wasDeleted = this.wasDeleted;
    if (wasDeleted && this.isStashed) return this.prepareInStateFolder(subfolder);
    const made = prepareIn(this.folder, subfolder);
    if (wasDeleted) this.bringBack();
    return made;
  }

  prepareInStateFolder(subfolder: string): string {
    const note = path.join(this.kept, ORIGIN_NOTE);
    if (!fs.existsSync(note)) {
      fs.mkdirSync(this.kept, { recursive: true, mode: PRIVATE_FOLDER });
      fs.writeFileSync(note, realPath(this.folder));
      ifAllowed(removeOutputOfDeletedProjects);
    }
    fs.mkdirSync(this.inStateFolder(subfolder), { recursive: true });
    return this.inStateFolder(subfolder);
  }

  /** Has `write` fill a subfolder in both places. Returns the path of the first. */
  write(subfolder: string, write: (folder: string) => void): string {
    const first = this.prepare(subfolder);
    write(first);
    if (first !== this.inStateFolder(subfolder)) ifAllowed(() => write(this.prepareInStateFolder(subfolder)));
    return first;
  }

  remove(...parts: string[]): void {
    for (const file of this.both(...parts)) ifAllowed(() => fs.rmSync(file, { force: true }));
  }

  /** Copies what only the project has: the work of a sandbox, or of an earlier release. */
  keep(): void {
    for (const kind of [...WRITTEN_ONCE, LIMIT_MARKS])
      ifAllowed(() =>
        copyMissing(this.inProject(kind), this.inStateFolder(kind), () => this.prepareInStateFolder(kind)),
      );
  }

  /** After a move, the state folder may have an earlier project's output under the same numbers. */
  keepAnew(): void {
    for (const kind of OUTPUT)
      for (const name of namesIn(this.inProject(kind))) fs.rmSync(this.inStateFolder(kind, name), { force: true });
    this.keep();
  }

  /** Puts back the files that were deleted from the project, so that the paths which name them lead somewhere. */
  bringBack(): void {
    if (this.wasDeleted && this.isStashed) return;
    for (const kind of [...WRITTEN_ONCE, LIST_NOTES])
      ifAllowed(() => copyMissing(this.inStateFolder(kind), this.inProject(kind), () => prepareIn(this.folder, kind)));
  }

  private get wasDeleted(): boolean {
    return !fs.existsSync(this.inProject(".gitignore")) && fs.existsSync(this.inStateFolder());
  }

  /** `git stash pop` fails if a file that `git stash --all` took is there again. A stash may be forgotten, so we wait a day. */
  private get isStashed(): boolean {
    let isWritable = false;
    if (this.mayAskGit() && wasStashedToday(this.folder, EVIDENCE_FOLDER))
      ifAllowed(() => {
        fs.writeFileSync(path.join(this.kept, ORIGIN_NOTE), realPath(this.folder));
        isWritable = true;
      });
    return isWritable;
  }
}
