import fs from "node:fs";
import path from "node:path";
import { version } from "../../../../package.json";
import { stateHome } from "../../common/io/paths";
import { system } from "../../common/io/system";

// Agents call a copy of the CLI in the user's state folder. Its path holds no version and nothing of this machine, so
// the project's files survive an update, can be committed, and do nothing for a teammate who has no such copy.

const BUNDLES = ["cli-main.js", "cli-mcp.js", "cli.js"];
const binFolder = (): string => path.join(stateHome(), "bin");
export const launcherFile = (): string => path.join(binFolder(), system.isWindows ? "taskstate.cmd" : "taskstate");

function scripts(runtime: string): Record<string, string> {
  const quoted = `'${runtime.replaceAll("'", "'\\''").replaceAll("\\", system.isWindows ? "/" : "\\")}'`;
  const cmdRuntime = runtime.replaceAll("%", "%%");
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
    `set "runtime=${cmdRuntime}"`,
    'if not exist "%runtime%" set runtime=node',
    '"%runtime%" "%~dp0cli.js" %*',
  ];
  return { taskstate: `${sh.join("\n")}\n`, "taskstate.cmd": `${cmd.join("\r\n")}\r\n` };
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
    ...Object.entries(scripts(process.execPath)),
    ["package.json", JSON.stringify({ type: "commonjs", version })],
  ];
  for (const [name, content] of files) {
    const file = path.join(binFolder(), name);
    if (bytesOf(file)?.equals(Buffer.from(content))) continue;
    // By rename, since a hook may be reading it now.
    fs.writeFileSync(`${file}.${process.pid}`, content, { mode: 0o755 });
    fs.renameSync(`${file}.${process.pid}`, file);
  }
}
