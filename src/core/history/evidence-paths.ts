import type { Run } from "./events";

const under = (folder: string, file: string): string => (folder ? `${folder}/${file}` : file);

/** Paths from the task file's folder, or from wherever `home` leads to that folder. */
export const logPath = (run: number, home = ""): string => under(home, `.taskstate/logs/${run}.log`);
export const patchPath = (run: number, home = ""): string => under(home, `.taskstate/patches/${run}.patch`);
export const agentLogPath = (log: number, home = ""): string => under(home, `.taskstate/rounds/${log}.log`);
export const picturePath = (name: string, home = ""): string => under(home, `.taskstate/pictures/${name}`);

/** The way from `home` to the folder that has a run's log, which may be in another worktree. */
export function homeOfRun({ elsewhere }: Pick<Run, "elsewhere">, home = ""): string {
  if (!elsewhere) return home;
  return /^[A-Za-z]:/.test(elsewhere) ? elsewhere : under(home, elsewhere);
}
