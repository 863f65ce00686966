import fs from "node:fs";
import path from "node:path";
import { decisionsFolder, gitRoot, isInside, isTaskFileName, namesIn, realPath, upward } from "../files/paths";

/** The task picked for each project folder, the newest pick last. */
export interface Selection {
  v: 1;
  tasks: Record<string, string>;
}

export const selectionFile = (): string => path.join(decisionsFolder(), "selection.json");

export function readSelection(): Selection["tasks"] {
  try {
    return { ...(JSON.parse(fs.readFileSync(selectionFile(), "utf8")) as Selection).tasks };
  } catch {
    return {};
  }
}

/** The task file in a folder: `TASK_STATE.md` in any letter case, else the only `*.task.md`. */
export function taskFileIn(folder: string): string | undefined {
  const names = namesIn(folder).filter(isTaskFileName).sort();
  const name =
    names.find((candidate) => !/\.task\.md$/i.test(candidate)) ?? (names.length === 1 ? names[0] : undefined);
  return name && path.join(folder, name);
}

/** The task in use from a folder: the one picked for the project, else the nearest one upward. */
export function locateTask(folder: string): string | undefined {
  const folders = upward(realPath(folder));
  const root = gitRoot(folder);
  const selection = readSelection();
  // A worktree or clone inside another project has its own pick.
  const picked = folders
    .filter((dir) => !root || isInside(root, dir))
    .map((dir) => selection[dir])
    .find((file) => file && fs.existsSync(file));
  if (picked) return picked;
  for (const dir of folders) {
    const file = taskFileIn(dir);
    if (file) return file;
  }
  return undefined;
}
