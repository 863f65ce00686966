import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { cache } from "../../scripts/lib/setup.mjs";
import { CLI, folder } from "../support/project.mjs";

const ENV = {
  PATH: process.env.PATH,
  HOME: folder({}).dir,
  LANG: "C.UTF-8",
  WINEPREFIX: path.join(cache, "wine"),
  WINEDEBUG: "-all",
  // It would offer to download .NET and a browser.
  WINEDLLOVERRIDES: "mscoree,mshtml=",
};

function onLinux(program, ...args) {
  const log = folder({ log: "" }).path("log");
  const output = fs.openSync(log, "w");
  const { status } = spawnSync(program, args, { env: ENV, stdio: ["ignore", output, output], timeout: 170_000 });
  fs.closeSync(output);
  return { status, log: fs.readFileSync(log, "utf8") };
}

function wine(...args) {
  const { status, log } = onLinux("wine", ...args);
  if (status !== 0) throw new Error(`wine ${args.join(" ")} exited ${status}\n${log}`);
}

export function startWine() {
  fs.mkdirSync(ENV.WINEPREFIX, { recursive: true });
  // Without a server that stays, each command starts the whole system anew, and ends what the last one left running.
  onLinux("wineserver", "--persistent");
  wine("winecfg", "-v", "win10");
}

/** Ends the processes of our own prefix. */
export const stopWine = () => void onLinux("wineserver", "--kill");

/** A path of this machine as Wine has it. */
export const inWine = (file) => `Z:${file.replaceAll("/", "\\")}`;

/** Someone on Windows, with no git. Node is installed in their profile, as the editor would be. */
export class WindowsUser {
  constructor(name, { hasNodeOnPath = true, env } = {}) {
    this.home = folder({ [`${name}/Programs/.keep`]: "" }).at(name);
    fs.symlinkSync(process.env.WINDOWS_NODE, this.home.path("Programs/node.exe"));
    const folders = ["C:\\windows\\system32", ...(hasNodeOnPath ? [inWine(this.home.path("Programs"))] : [])];
    this.env = {
      USERPROFILE: inWine(this.home.dir),
      HOMEDRIVE: "Z:",
      HOMEPATH: inWine(this.home.dir).slice(2),
      Path: folders.join(";"),
      ...env,
    };
  }

  #start(project, request) {
    const file = folder({ "call.json": JSON.stringify({ cwd: inWine(project.dir), env: this.env, ...request }) }).path(
      "call.json",
    );
    wine(process.env.WINDOWS_NODE, inWine(path.join(import.meta.dirname, "inside.cjs")), inWine(file));
    return JSON.parse(fs.readFileSync(file, "utf8"));
  }

  node(project, ...args) {
    return this.#start(project, { program: inWine(this.home.path("Programs/node.exe")), args });
  }

  cli(project, ...args) {
    return this.node(project, inWine(CLI), ...args);
  }

  ok(project, ...args) {
    const { code, out, err } = this.cli(project, ...args);
    if (code !== 0) throw new Error(`taskstate ${args.join(" ")} exited ${code}\n${out}${err}`);
    return out;
  }

  cmd(project, line, input) {
    return this.#start(project, { program: line, args: [], shell: true, input });
  }
}
