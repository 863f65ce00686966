import { exec } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { version } from "../../../../package.json";
import { environment } from "../../common/io/caller";
import { stateHome } from "../../common/io/paths";
import { system } from "../../common/io/system";
import { singleQuoted } from "../../common/text";

// Agents call a copy of the CLI in the user's state folder. Its path holds no version and nothing of this machine, so
// the project's files survive an update, can be committed, and do nothing for a teammate who has no such copy.

const BUNDLES = ["cli-main.js", "cli-mcp.js", "cli.js"];
const binFolder = (): string => path.join(stateHome(), "bin");
export const launcherFile = (): string => path.join(binFolder(), system.isWindows ? "taskstate.cmd" : "taskstate");

/** The launcher for a prompt to name. Every shell of Windows finds its own script by this name, and Git's bash needs that. */
export const launcherCommand = (): string => system.shellWord(path.join(binFolder(), "taskstate"));

/** cmd reads a batch file in the console's code page, so a name such as José has to come from a variable. */
function inBatchFile(file: string, home = ""): string {
  const isInHome = home !== "" && file.toLowerCase().startsWith(`${home.toLowerCase()}\\`);
  return (isInHome ? "%USERPROFILE%" : "") + file.slice(isInHome ? home.length : 0).replaceAll("%", "%%");
}

export function launcherScripts(runtime: string, env: NodeJS.ProcessEnv, on = system): Record<string, string> {
  const quoted = singleQuoted(on.isWindows ? runtime.replaceAll("\\", "/") : runtime);
  const sh = [
    "#!/bin/sh",
    `runtime=${quoted}`,
    '[ -x "$runtime" ] || runtime=node',
    'ELECTRON_RUN_AS_NODE=1 exec "$runtime" "${0%/*}/cli.js" "$@"',
  ];
  const cmd = [
    "@echo off",
    "setlocal",
    "set ELECTRON_RUN_AS_NODE=1",
    `set "runtime=${inBatchFile(runtime, env.USERPROFILE)}"`,
    'if not exist "%runtime%" set runtime=node',
    '"%runtime%" "%~dp0cli.js" %*',
  ];
  return { taskstate: `${sh.join("\n")}\n`, "taskstate.cmd": `${cmd.join("\r\n")}\r\n` };
}

const IN_HOME = ".local/state/taskstate/bin/taskstate";

/**
 * Hooks look for the launcher under `$HOME`, and Git's bash may have another one than Windows, such as a network drive.
 * A script there leads on to ours. It never replaces a file, since a Linux machine may share that home.
 */
export function leadOnFromBashHome(env: NodeJS.ProcessEnv): void {
  if (env.TASKSTATE_HOME) return;
  for (const home of [env.HOME, env.HOMEDRIVE && env.HOMEPATH && env.HOMEDRIVE + env.HOMEPATH]) {
    if (!home || !fs.existsSync(home)) continue;
    const file = path.join(home, IN_HOME);
    try {
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(
        file,
        `#!/bin/sh\n[ "$0" -ef "$USERPROFILE/${IN_HOME}" ] || exec "$USERPROFILE/${IN_HOME}" "$@"\n`,
        { flag: "wx", mode: 0o755 },
      );
    } catch {
      // It is there already, as it is where both homes are one, or the drive cannot be written.
    }
  }
}

const bytesOf = (file: string): Buffer | undefined => (fs.existsSync(file) ? fs.readFileSync(file) : undefined);

/** Installs or refreshes the copy from the bundles in `dist`. It runs on this process's own runtime, so it needs no Node. */
export function installLauncher(dist: string): void {
  const packageJson = bytesOf(path.join(binFolder(), "package.json"))?.toString() ?? "";
  const installed = /"version":"(.+?)"/.exec(packageJson)?.[1] ?? "0";
  // An older editor on the same machine must not downgrade it.
  if (installed.localeCompare(version, "en", { numeric: true }) > 0 && fs.existsSync(launcherFile())) return;
  fs.mkdirSync(binFolder(), { recursive: true });
  const files: [string, Buffer | string][] = [
    ...BUNDLES.map((name): [string, Buffer] => [name, fs.readFileSync(path.join(dist, name))]),
    ...Object.entries(launcherScripts(process.execPath, environment())),
    ["package.json", JSON.stringify({ type: "commonjs", version })],
  ];
  for (const [name, content] of files) {
    const file = path.join(binFolder(), name);
    if (bytesOf(file)?.equals(Buffer.from(content))) continue;
    // By rename, since a hook may be reading it now.
    fs.writeFileSync(`${file}.${process.pid}`, content, { mode: 0o755 });
    fs.renameSync(`${file}.${process.pid}`, file);
  }
  if (system.isWindows) leadOnFromBashHome(environment());
}

/** Why the hooks would do nothing though the launcher is there. They keep silent about it, so only a trial tells. */
export function launcherProblem(): Promise<string | undefined> {
  if (!fs.existsSync(launcherFile())) return Promise.resolve(undefined);
  const problem = `The hooks do nothing, since ${launcherFile()} does not start. Connect again, or put Node on PATH.`;
  const options = { env: environment(), timeout: 30_000, windowsHide: true };
  return new Promise((resolve) =>
    exec(`${system.shellWord(launcherFile())} --version`, options, (error) => resolve(error ? problem : undefined)),
  );
}
