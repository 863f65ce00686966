// The words by which an agent's shell reaches the CLI, for a prompt to name.
import path from "node:path";
import { environment } from "../../common/io/caller";
import { isInside, isProgram, realPath, relativePath } from "../../common/io/paths";
import { system } from "../../common/io/system";
import { resolveTask } from "../../project/io/find-tasks";
import { installLauncher, launcherCommand, launcherFile } from "./launcher";

/** npx and npm scripts put `node_modules/.bin` on the PATH of their own process only, so that does not count. */
export function onPath(name: string): string | undefined {
  return (environment().PATH ?? "")
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder) && !/node_modules[\\/]\.bin[\\/]?$/.test(folder))
    .flatMap((folder) => system.programEndings.map((ending) => path.join(folder, name + ending)))
    .find(isProgram);
}

/**
 * Whether running `program` runs `script`. npm's command is a link to the script, or on Windows a batch file beside the
 * `node_modules` that holds it. Our launcher is in the script's own folder.
 */
function launches(program: string, script: string): boolean {
  const folder = path.dirname(realPath(program));
  return folder === path.dirname(script) || isInside(path.join(folder, "node_modules"), script);
}

/** The CLI that is running now, from the script that it was started with. */
export function runningCommand(startedWith: string): string {
  const script = realPath(startedWith);
  const installed = onPath("taskstate");
  if (installed && launches(installed, script)) return "taskstate";
  if (launches(launcherFile(), script)) return launcherCommand();
  const node = onPath("node");
  const isUsualNode = node !== undefined && realPath(node) === realPath(process.execPath);
  return `${isUsualNode ? "node" : system.shellWord(process.execPath)} ${system.shellWord(script)}`;
}

/** `taskstate` if it is installed, else the launcher, which is installed from `dist` where that is given. */
export function installedCommand(dist: string | undefined): string | undefined {
  if (onPath("taskstate")) return "taskstate";
  try {
    if (dist) installLauncher(dist);
  } catch {
    // A state folder that cannot be written should not cost the user their prompt.
  }
  return isProgram(launcherFile()) ? launcherCommand() : undefined;
}

/** Whether the CLI and the MCP server, started in `folder`, take this task without being told. */
export async function isDefaultTask(folder: string, file: string): Promise<boolean> {
  const found = await resolveTask(folder);
  return found !== undefined && realPath(found) === realPath(file);
}

export const withFile = (command: string, folder: string, file: string): string =>
  `${command} --file ${system.shellWord(relativePath(folder, file))}`;
