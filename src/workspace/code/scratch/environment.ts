import os from "node:os";
import path from "node:path";
import { upward } from "../../files/paths";
import { CALLER_VARIABLES } from "../git";
import { textOrEmpty } from "./disk";
import type { Relocation } from "./relocation";

/** The text of every settings file that cargo reads for the project. */
function cargoSettings(root: string, inherited: NodeJS.ProcessEnv): string {
  const home = inherited.CARGO_HOME ?? path.join(os.homedir(), ".cargo");
  const folders = [home, ...upward(root).map((folder) => path.join(folder, ".cargo"))];
  return folders
    .flatMap((folder) => ["config", "config.toml"].map((name) => textOrEmpty(path.join(folder, name))))
    .join("\n");
}

/** In a folder that it shares with the project, cargo would later take a build of the old code for the project's own. */
function cargoEnvironment(
  root: string,
  folder: string,
  moved: NodeJS.ProcessEnv,
  inherited: NodeJS.ProcessEnv,
): NodeJS.ProcessEnv {
  const settings = cargoSettings(root, inherited);
  const isShared = (variable: string, key: string): boolean => {
    if (moved[variable]) return false;
    const value = inherited[variable] ?? new RegExp(`^[^#\\n]*\\b${key}\\s*=\\s*["'](.*)["']`, "m").exec(settings)?.[1];
    return value !== undefined && (path.isAbsolute(value) || /^\.\.|^\{/.test(value));
  };
  const env: NodeJS.ProcessEnv = {};
  if (isShared("CARGO_TARGET_DIR", "target-dir") || isShared("CARGO_BUILD_TARGET_DIR", "target-dir"))
    env.CARGO_TARGET_DIR = moved.CARGO_TARGET_DIR ?? path.join(folder, "target");
  if (isShared("CARGO_BUILD_BUILD_DIR", "build-dir")) env.CARGO_BUILD_BUILD_DIR = path.join(folder, "build");
  return env;
}

/** The variables that a command in the copy needs changed. One that is undefined is taken away. */
export function environmentFor(
  root: string,
  cargoFolder: string,
  relocation: Relocation,
  inherited: NodeJS.ProcessEnv,
): NodeJS.ProcessEnv {
  const env: NodeJS.ProcessEnv = {};
  for (const [name, value = ""] of Object.entries(inherited)) {
    const moved = relocation.rewrite(value);
    // Bytecode that is kept elsewhere would outlast the run.
    if (CALLER_VARIABLES.has(name.toUpperCase()) || name === "PYTHONPYCACHEPREFIX") env[name] = undefined;
    else if (moved !== value) env[name] = moved;
  }
  return {
    ...env,
    ...cargoEnvironment(root, cargoFolder, env, inherited),
    // Else uv would install the copy into an environment that may be the user's.
    UV_NO_SYNC: "1",
  };
}
