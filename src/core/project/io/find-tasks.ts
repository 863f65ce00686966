import fs from "node:fs";
import path from "node:path";
import { gitLine, records } from "../../code/io/git";
import { walk } from "../../code/io/plain-folder";
import { globMatcher } from "../../common/globs";
import {
  gitRoot,
  isInside,
  keptFolderOf,
  namesIn,
  ORIGIN_NOTE,
  projectRoot,
  realPath,
  textOf,
} from "../../common/io/paths";
import { updateFile } from "../../common/io/safe-write";
import { EVIDENCE_FOLDER, isTaskFileName } from "../../common/our-files";
import { branchOf, checkoutsOf } from "../../history/io/worktrees";
import { LIST_FORMATS } from "../../task/import/lists/formats";
import { locateTask, readSelection, selectionFile, type Selection } from "./locate";

const MAX_FILES_SEARCHED = 500_000;

/** Every task file below a folder, nearest first. Ignored folders are skipped, but an ignored task file is found. */
export async function findTasks(folder: string, patterns: string[] = [], askGit = true): Promise<string[]> {
  const listing =
    askGit && gitRoot(folder)
      ? await gitLine(folder, ["ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z"])
      : "";
  const ignored = new Set(records(listing ?? ""));
  const isExtra = globMatcher(patterns, "");
  const files = await walk(folder, MAX_FILES_SEARCHED, (name) => ignored.has(`${name}/`));
  return files.filter((file) => isTaskFileName(file) || isExtra(file)).map((file) => path.join(folder, file));
}

/** As `locateTask`; failing that, the repository's only task, wherever it is; of several, the only one that `fits`. */
export async function resolveTask(
  folder: string,
  fits: (file: string) => boolean = () => true,
): Promise<string | undefined> {
  const near = locateTask(folder);
  if (near) return near;
  const root = gitRoot(folder);
  const all = root ? await findTasks(root) : [];
  const candidates = all.length > 1 ? all.filter(fits) : all;
  return candidates.length === 1 ? candidates[0] : undefined;
}

/** The tasks of the project around a folder. The one in use is among them, whatever its name. */
export async function projectTasks(folder: string, inUse?: string, patterns?: string[]): Promise<string[]> {
  const files = await findTasks(projectRoot(folder), patterns);
  if (!inUse) return files;
  const own = path.resolve(inUse);
  return files.some((file) => realPath(file) === realPath(own)) ? files : [own, ...files];
}

/** Picks the task that the panel, the CLI and the hooks use in the project around `folder`. */
export async function useTask(folder: string, file: string): Promise<void> {
  const real = realPath(folder);
  const root = gitRoot(folder) ?? (isInside(real, realPath(file)) ? real : projectRoot(path.dirname(file)));
  // A repository inside the project has a pick of its own, which its hooks go by.
  const roots = [...new Set([gitRoot(path.dirname(file)) ?? root, root])];
  const picked = path.join(realPath(path.dirname(file)), path.basename(file));
  fs.mkdirSync(path.dirname(selectionFile()), { recursive: true });
  await updateFile(selectionFile(), () => {
    const others = Object.entries(readSelection()).filter(([other]) => !roots.includes(other));
    const tasks = Object.fromEntries([...others, ...roots.map((each) => [each, picked] as const)]);
    return JSON.stringify({ v: 1, tasks } satisfies Selection, null, 2);
  });
}

export interface OtherList {
  file: string;
  format: string;
}

/** The lists that other tools keep in a project. They are offered, and become the task only when someone picks one. */
export const otherListsIn = (folder: string): OtherList[] =>
  LIST_FORMATS.flatMap(({ name, places }) =>
    places.map((place) => ({ file: path.join(folder, place), format: name })).filter(({ file }) => fs.existsSync(file)),
  );

/** The files that say which of a list's tags is in use. */
export const tagFilesOf = (list: string): string[] =>
  LIST_FORMATS.flatMap(({ tags, places }) =>
    tags && places.some((place) => path.basename(place) === path.basename(list))
      ? path.resolve(path.dirname(list), tags.file)
      : [],
  );

export interface Worktree {
  root: string;
  branch: string | null;
  /** Its counterpart of the folder that was asked about. */
  folder: string;
  /** The task in use there. It is the main checkout's file if the worktree lacks it. */
  file: string | undefined;
}

/** The other checkouts of the repository around a folder. */
export function otherWorktrees(from: string): Worktree[] {
  const own = gitRoot(from);
  const all = own ? checkoutsOf(own) : [];
  return all
    .filter((root) => root !== own)
    .map((root) => {
      const folder = path.join(root, path.relative(own ?? root, realPath(from)));
      const file = locateTask(folder);
      const isOfRepository = file && all.some((checkout) => isInside(checkout, file));
      return { root, branch: branchOf(root), folder, file: isOfRepository ? file : undefined };
    });
}

// An ended task is copied to `.taskstate/archive/<time>-<name of its file>.txt`.
const COPY = /^\d{4}-\d\d-\d\dT[\d-]+Z-(.+)\.txt$/;

/** When an archived or replaced copy was made, as an ISO time. */
export function timeOfCopy(file: string): string | undefined {
  const name = path.basename(file);
  return COPY.test(name) ? name.replace(/T(\d+)-(\d+)-(\d+)-(\d+)Z.*/s, "T$1:$2:$3.$4Z") : undefined;
}

/** The task file that an archived copy was made of. Undefined for any other file. */
export function homeOfCopy(file: string): string | undefined {
  const archive = path.dirname(file);
  const name = COPY.exec(path.basename(file))?.[1];
  const isArchived = path.basename(archive) === "archive" && path.basename(path.dirname(archive)) === EVIDENCE_FOLDER;
  if (!name || !isArchived) return undefined;
  const folder = path.join(archive, "..", "..");
  const origin = textOf(path.join(folder, ORIGIN_NOTE));
  return path.join(origin && keptFolderOf(origin) === folder ? origin : folder, name);
}

/** Of a copy that the project and the state folder both have, the project's. */
function copiesFor(folder: string): string[] {
  const copies = [keptFolderOf(folder), folder]
    .map((each) => path.join(each, EVIDENCE_FOLDER, "archive"))
    .flatMap((archive) => namesIn(archive).flatMap((name) => (COPY.test(name) ? path.join(archive, name) : [])));
  return [...new Map(copies.map((copy) => [path.basename(copy), copy])).values()];
}

/** The archived copies in these folders, the newest first. */
export function archivedCopies(folders: string[]): string[] {
  return [...new Set(folders)].flatMap(copiesFor).sort((a, b) => (path.basename(a) < path.basename(b) ? 1 : -1));
}
