import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { LIST_FORMATS } from "../../task/import/lists/formats";
import { digest } from "../digest";
import { EVIDENCE_FOLDER } from "../our-files";
import { environment } from "./caller";

// The hook before every edit loads this file, so it imports no library.

/**
 * The user's state folder. It is the same on every system and ignores `XDG_STATE_HOME`, because agents start hooks and
 * servers with a trimmed environment and must still find the decisions that the editor made.
 */
export const stateHome = (): string =>
  path.resolve(environment().TASKSTATE_HOME || path.join(os.homedir(), ".local", "state", "taskstate"));

export const decisionsFolder = (): string => path.join(stateHome(), "decisions");

export const keptHome = (): string => path.join(stateHome(), "kept");

/** Holds the second copy of a folder's `.taskstate`, under that same name. */
export const keptFolderOf = (folder: string): string => path.join(keptHome(), digest(realPath(folder)));

/** In a kept folder, the file that names the folder which it is kept for. */
export const ORIGIN_NOTE = "origin";

/** A subfolder of a task file's `.taskstate`: in the project, and in the state folder. */
export function evidenceFolders(taskFile: string, subfolder: string): [inProject: string, kept: string] {
  const folder = path.dirname(taskFile);
  return [path.join(folder, EVIDENCE_FOLDER, subfolder), path.join(keptFolderOf(folder), EVIDENCE_FOLDER, subfolder)];
}

export const HISTORY = "history";
/** Holds what another tool's list has no place for. */
export const LIST_NOTES = "notes";
/** Holds a mark while some task in the folder has used up its attempts, which lets the edit hook skip judging otherwise. */
export const LIMIT_MARKS = "ceiling";

/** Output, patches and copies may hold what no mask knows to be secret. */
export const PRIVATE_FILE = 0o600;

/** Writes a file of our own that only its owner can read. No reader sees a half of it. */
export function writePrivate(file: string, content: string | Buffer): void {
  const partial = `${file}.${process.pid}`;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(partial, content, { mode: PRIVATE_FILE });
  fs.renameSync(partial, file);
}

/** The folder that a task is about: its own, or the project's for a list such as `.taskmaster/tasks/tasks.json`. */
export function projectFolderOf(taskFile: string): string {
  const own = path.dirname(taskFile);
  const place = LIST_FORMATS.flatMap(({ places }) => places).find((each) => toPosix(taskFile).endsWith(`/${each}`));
  const folder = place ? path.resolve(taskFile, ...place.split("/").map(() => "..")) : own;
  // A repository may itself be called `ralph`.
  return folder === own || gitRoot(folder) === gitRoot(own) ? folder : own;
}

export const toPosix = (file: string): string => file.split(path.sep).join("/");

export const relativePath = (from: string, to: string): string => toPosix(path.relative(from, to));

export function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}

/** The real path, also of a file that does not exist. */
export function realPath(file: string): string {
  try {
    return fs.realpathSync.native(file);
  } catch (error) {
    // A link to a file that does not exist yet is written through, not replaced.
    const isLink = errorCode(error) === "ENOENT" && fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink();
    if (isLink) return realPath(path.resolve(realPath(path.dirname(file)), fs.readlinkSync(file)));
    const parent = path.dirname(file);
    return parent === file ? file : path.join(realPath(parent), path.basename(file));
  }
}

/** A small file of settings, or undefined if it cannot be read. */
export function textOf(file: string | Buffer): string | undefined {
  try {
    // An error costs far more than a look, and most of these files are not there.
    return fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(file, "utf8") : undefined;
  } catch {
    return undefined;
  }
}

/** A small file of our own, or undefined if it is missing or damaged. */
export function storedJson(file: string): unknown {
  try {
    return JSON.parse(textOf(file) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

export function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/** A folder and each one above it. */
export function upward(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [folder, ...upward(parent)];
}

export const gitRoot = (folder: string): string | undefined =>
  upward(realPath(folder)).find((dir) => fs.existsSync(path.join(dir, ".git")));

export const projectRoot = (folder: string): string => gitRoot(folder) ?? realPath(folder);

/** The names in a folder; none if it cannot be listed. */
export function namesIn(folder: string): string[] {
  try {
    // An error costs far more than a look, and many of these folders are not there.
    return fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  } catch {
    return [];
  }
}

export const errorCode = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

/** A loop gives its agent the path of the task file in this variable. */
export const LOOP_VARIABLE = "TASKSTATE_LOOP";

/** Set for an agent that gives a second opinion. */
export const ROLE_VARIABLE = "TASKSTATE_ROLE";
