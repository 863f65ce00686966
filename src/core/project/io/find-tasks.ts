import fs from "node:fs";
import path from "node:path";
import { gitLine, records } from "../../code/io/git";
import { walk } from "../../code/io/plain-folder";
import { globMatcher } from "../../common/globs";
import { gitRoot, isInside, isTaskFileName, projectRoot, realPath } from "../../common/io/paths";
import { updateFile } from "../../common/io/safe-write";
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
