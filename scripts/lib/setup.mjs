// What a fresh machine lacks is installed here. This file runs before `npm ci`, so it imports no package.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

export const root = path.join(import.meta.dirname, "..", "..");
export const cache = process.env.TASKSTATE_CACHE ?? path.join(os.homedir(), ".cache", "task-state");

const CODE_SERVER = "4.114.0";

export function fail(message) {
  console.error(message);
  process.exit(1);
}

export function run(command, args, options = {}) {
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: "inherit", ...options });
  if (status !== 0) fail(`${path.basename(command)} ${args.join(" ")} failed. ${error?.message ?? ""}`);
}

export const node = (args, options) => run(process.execPath, args, options);

/** Through npm's own script where it is known, since Windows cannot start `npm` without a shell. */
export function npm(args, options) {
  if (process.env.npm_execpath) node([process.env.npm_execpath, ...args], options);
  else run("npm", args, { shell: process.platform === "win32", ...options });
}

export async function onPath(...names) {
  const { default: which } = await import("which");
  return names.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
}

export function ensureDependencies() {
  // A worktree may link to another checkout's packages, and `npm ci` would empty that folder through the link.
  if (fs.lstatSync(path.join(root, "node_modules"), { throwIfNoEntry: false })?.isSymbolicLink()) return;
  const changed = (file) => fs.statSync(path.join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (changed("node_modules/.package-lock.json") >= changed("package-lock.json")) return;
  console.log("Installing the npm dependencies into node_modules.");
  npm(["ci", "--include=dev"]);
}

/** Installs npm packages that only one script needs, outside the project. Returns their node_modules. */
export function ensureTools(name, packages) {
  const folder = path.join(cache, name);
  const stamp = path.join(folder, "installed.txt");
  if (!fs.existsSync(stamp) || fs.readFileSync(stamp, "utf8") !== packages.join()) {
    console.log(`Installing ${packages.join(", ")} into ${folder}.`);
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, "package.json"), "{}");
    npm(["install", "--ignore-scripts", "--prefix", folder, ...packages], { cwd: folder });
    fs.writeFileSync(stamp, packages.join());
  }
  return path.join(folder, "node_modules");
}

/** The command line that the benchmark compares ours with. */
export const ensureBacklog = () => ensureTools("backlog", ["backlog.md@1.52.0"]);

async function condaCreate(prefix, name, version, env) {
  const conda =
    (await onPath("micromamba", "mamba", "conda")) ??
    fail(`${name} comes from conda-forge. Install micromamba, mamba or conda, then try again.`);
  console.log(`Installing ${name} ${version} from conda-forge into ${prefix}.`);
  const from = ["--override-channels", "--channel", "conda-forge"];
  run(conda, ["create", "--yes", "--quiet", "--prefix", prefix, ...from, `${name}=${version}`], {
    env: { ...process.env, ...env },
  });
}

/** Installs a conda-forge package into a folder of its own. Returns its `bin`. */
export async function ensureConda(name, version, program = name) {
  const prefix = path.join(cache, `${name}-${version}`);
  if (!fs.existsSync(path.join(prefix, "bin", program))) await condaCreate(prefix, name, version);
  return path.join(prefix, "bin");
}

/** Returns the path of a `node.exe`, for Wine. */
export async function ensureWindowsNode() {
  const program = path.join(cache, "nodejs-22-win-64", "node.exe");
  if (!fs.existsSync(program))
    await condaCreate(path.dirname(program), "nodejs", "22", { CONDA_SUBDIR: "win-64", CONDA_OVERRIDE_WIN: "10" });
  return program;
}

/** Does nothing unless we are root on a system with apt. */
async function tryApt(...packages) {
  if (process.getuid?.() !== 0 || !(await onPath("apt-get"))) return;
  console.log(`Installing ${packages.join(" and ")} with apt-get.`);
  run("apt-get", ["update", "-qq"]);
  run("apt-get", ["install", "-y", "-qq", "--no-install-recommends", ...packages], {
    env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" },
  });
}

export async function ensureWine() {
  if (!(await onPath("wine"))) await tryApt("wine", "wine64");
  if (!(await onPath("wine"))) fail("Install Wine (on Debian, wine and wine64), then try again.");
}

export const ensureCodeServer = () => ensureConda("code-server", CODE_SERVER);

/** A test checks the manual's workflow with it. */
export async function ensureActionlint() {
  return (await onPath("actionlint")) ?? path.join(await ensureConda("actionlint", "1.7.12"), "actionlint");
}

/** The hook commands are tested in the shells that agents start them with. */
export const ensureShells = async () => ({
  pwsh: path.join(await ensureConda("powershell", "7", "pwsh"), "pwsh"),
  zsh: path.join(await ensureConda("zsh", "5"), "zsh"),
});

/** Some tests judge real pytest runs. */
export async function ensurePytest() {
  if (spawnSync("python3", ["-m", "pytest", "--version"]).status === 0) return;
  process.env.PATH = `${await ensureConda("pytest", "9")}${path.delimiter}${process.env.PATH}`;
}

export async function ensureChromium() {
  const find = async () => process.env.CHROMIUM ?? (await onPath("chromium", "chromium-browser", "google-chrome"));
  if (!(await find())) await tryApt("chromium", "fonts-dejavu-core");
  const found = await find();
  if (found) return found;
  const { chromium } = await import("playwright-core");
  if (!fs.existsSync(chromium.executablePath())) {
    console.log("Installing Playwright's Chromium.");
    node(["node_modules/playwright-core/cli.js", "install", "chromium"]);
  }
  return chromium.executablePath();
}
