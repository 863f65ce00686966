import fs from "node:fs";
import path from "node:path";
import { environment } from "../../common/io/caller";
import { gitRoot, isInside, realPath, upward } from "../../common/io/paths";
import { system } from "../../common/io/system";

export interface TerminalSetup {
  /** An editor's setting for its terminals. Null takes a variable away. */
  variables: Record<string, unknown>;
  workspaceFolder: string;
  /** Where the checks run. */
  folder: string;
}

/** The nearest virtualenv at or above the folder, within its project. */
function virtualenvOf(folder: string): string | undefined {
  const root = gitRoot(folder) ?? realPath(folder);
  return upward(realPath(folder))
    .filter((each) => isInside(root, each))
    .flatMap((each) => [".venv", "venv"].map((name) => path.join(each, name)))
    .find((each) => fs.existsSync(path.join(each, "pyvenv.cfg")));
}

/**
 * What an editor's terminal has beyond the editor's own environment: the variables of its setting, and the project's
 * virtualenv, which the Python extension activates there.
 */
export function terminalEnvironment(
  { variables, workspaceFolder, folder }: TerminalSetup,
  inherited = environment(),
): NodeJS.ProcessEnv {
  const known: Record<string, string | undefined> = {
    workspaceFolder: system.usualSpelling(workspaceFolder),
    pathSeparator: path.sep,
    userHome: system.homeFolder(inherited),
  };
  const expand = (text: string): string =>
    text.replace(/\$\{(env:)?(\w+)\}/g, (whole, isVariable: string | undefined, name: string) =>
      isVariable ? (inherited[name] ?? "") : (known[name] ?? whole),
    );
  const env: NodeJS.ProcessEnv = {};
  for (const [given, value] of Object.entries(variables)) {
    // Of `Path` and `PATH`, Windows gets the one that sorts first.
    const name = system.isWindows ? given.toUpperCase() : given;
    if (typeof value === "string") env[name] = expand(value);
    else if (value === null) env[name] = undefined;
  }
  const virtualenv = "VIRTUAL_ENV" in env || inherited.VIRTUAL_ENV ? undefined : virtualenvOf(folder);
  if (!virtualenv) return env;
  const programs = path.join(virtualenv, system.virtualenvPrograms);
  return {
    ...env,
    VIRTUAL_ENV: virtualenv,
    PATH: [programs, env.PATH ?? inherited.PATH].filter(Boolean).join(path.delimiter),
  };
}
