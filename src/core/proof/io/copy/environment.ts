import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { CALLER_VARIABLES } from "../../../code/io/git";
import { isInside, realPath, textOf, upward } from "../../../common/io/paths";
import { system } from "../../../common/io/system";
import { list } from "./disk";
import { pythonEnvironment } from "./python";
import { foldersOnPath, type Relocation } from "./relocation";

const OWN_VARIABLES = {
  // Bytecode that is kept elsewhere would outlast the run.
  PYTHONPYCACHEPREFIX: undefined,
  OLDPWD: undefined,
  // Else these would install the copy into an environment of the user's, or leave a new one behind.
  UV_NO_SYNC: "1",
  POETRY_VIRTUALENVS_IN_PROJECT: "true",
  PIPENV_VENV_IN_PROJECT: "1",
};

/** In a folder that it shares with the project, cargo would later take a build of the old code for the project's own. */
function cargoEnvironment(project: string, copy: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const home = env.CARGO_HOME ?? path.join(os.homedir(), ".cargo");
  const settings = [home, ...upward(project).map((folder) => path.join(folder, ".cargo"))]
    .flatMap((folder) => ["config", "config.toml"].map((name) => textOf(path.join(folder, name)) ?? ""))
    .join("\n");
  const isShared = (variable: string, key: string): boolean => {
    const value = env[variable] ?? new RegExp(`^[^#\\n]*\\b${key}\\s*=\\s*["'](.*)["']`, "m").exec(settings)?.[1];
    return value !== undefined && !isInside(copy, value) && (path.isAbsolute(value) || /^\.\.|^\{/.test(value));
  };
  const own: NodeJS.ProcessEnv = {};
  const target = path.join(copy, "target");
  if (isShared("CARGO_TARGET_DIR", "target-dir") || isShared("CARGO_BUILD_TARGET_DIR", "target-dir"))
    own.CARGO_TARGET_DIR = target;
  if (isShared("CARGO_BUILD_BUILD_DIR", "build-dir")) own.CARGO_BUILD_BUILD_DIR = target;
  return own;
}

/** Puts in `folder` the copy's version of each command on the PATH that links to the project, as after `npm link`. */
function linkCommands(folder: string, relocation: Relocation, env: NodeJS.ProcessEnv): void {
  const seen = new Set<string>();
  for (const onPath of new Set(foldersOnPath(env).map(realPath))) {
    for (const [name, listed] of list(onPath)) {
      const isFirst = !seen.has(name);
      seen.add(name);
      if (!isFirst || !listed.isSymbolicLink() || isInside(relocation.project, onPath)) continue;
      const program = realPath(path.join(onPath, name));
      if (!isInside(relocation.project, program)) continue;
      fs.mkdirSync(folder, { recursive: true });
      fs.symlinkSync(relocation.counterpart(program), path.join(folder, name));
    }
  }
}

/** The variables that a command in the copy needs changed. One that is undefined is taken away. */
export function environmentFor(
  relocation: Relocation,
  folder: string,
  inherited: NodeJS.ProcessEnv,
): NodeJS.ProcessEnv {
  const { project } = relocation;
  const copy = relocation.counterpart(project);
  const env: NodeJS.ProcessEnv = { ...OWN_VARIABLES };
  for (const [name, value = ""] of Object.entries(inherited)) {
    if (CALLER_VARIABLES.has(name.toUpperCase())) env[name] = undefined;
    if (name in env) continue;
    // The name may say that the value is a place for data.
    const moved = relocation.rewrite(`${name}=${value}`, { folder, isSettings: false }).slice(name.length + 1);
    if (moved !== value) env[name] = moved;
  }
  const all = { ...inherited, ...env };
  const bin = path.join(relocation.folder, "bin");
  if (!system.isWindows) linkCommands(bin, relocation, inherited);
  if (fs.existsSync(bin)) env.PATH = [bin, all.PATH].join(path.delimiter);
  const python = pythonEnvironment(path.join(relocation.folder, "python"), { real: project, copy }, all);
  return { ...env, ...cargoEnvironment(project, copy, all), ...python };
}
