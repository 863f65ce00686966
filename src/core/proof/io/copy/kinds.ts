// Tells what a file or folder is, mostly by its name.
import os from "node:os";
import path from "node:path";
import { isInside, isProgram, realPath, relativePath, toPosix } from "../../../common/io/paths";
import { EVIDENCE_FOLDER, LOCK_SUFFIX } from "../../../common/our-files";
import { statOf } from "./disk";

const words = (text: string): Set<string> => new Set(text.trim().split(/\s+/));

const DEPENDENCIES = words(`
  node_modules bower_components jspm_packages .yarn .pnpm-store vendor Pods .bundle
  venv .venv site-packages __pypackages__ .pixi .eggs
`);

const OUTPUTS = words(`
  dist build lib out output target obj bin es esm cjs umd compiled _build .build .output
  .next .nuxt .svelte-kit .docusaurus storybook-static
`);
const OUTPUT_VARIANT = /^(?:dist|build|lib|out|cmake-build)[-_.]/;

const CACHES = words(`
  __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox htmlcov .nyc_output
  .cache .parcel-cache .turbo .nx .wireit .gradle .eslintcache .DS_Store
`);
const CACHE_FILE = /\.(?:py[co]|tsbuildinfo)$|[\\/](?:\.next[\\/]cache|\.claude[\\/]worktrees)$/;

/** Python's bytecode of installed packages stays, since imports are slow without it. */
const DEPENDENCY_CACHE = /node_modules[\\/]\.(?:cache|tmp|vite|vite-temp|vitest)$|\.tsbuildinfo$|editable[^\\/]*\.pyc$/;

export function isNeverCopied(file: string, isInDependency: boolean): boolean {
  const name = path.basename(file);
  if (name === ".git" || name === EVIDENCE_FOLDER || name.endsWith(LOCK_SUFFIX)) return true;
  return isInDependency ? DEPENDENCY_CACHE.test(file) : CACHES.has(name) || CACHE_FILE.test(file);
}

export const isVirtualEnvironment = (folder: string): boolean => !!statOf(`${folder}/pyvenv.cfg`);

export function isDependencyFolder(folder: string): boolean {
  const name = path.basename(folder);
  // A strict editable install keeps its links in `build/__editable__.name`.
  if (DEPENDENCIES.has(name) || name.startsWith("__editable__.")) return true;
  return isVirtualEnvironment(folder) || !!statOf(`${folder}/conda-meta`);
}

export const isOutputName = (name: string): boolean => OUTPUTS.has(name) || OUTPUT_VARIANT.test(name);

const CARGO_CACHE = /^(.*)\/target\/(?:[^/]+\/){1,2}(?:deps|build|incremental|\.fingerprint)$/;

/** Cargo checks these folders against the sources before it uses them, so the runs of one proof share theirs. */
export function isCargoCache(folder: string): boolean {
  const crate = CARGO_CACHE.exec(toPosix(folder))?.[1];
  return crate !== undefined && !!statOf(`${crate}/Cargo.toml`);
}

const INSTALLER_FILE =
  /[\\/](?:\.env(?:\.[^\\/]+)?|pyvenv\.cfg|direct_url\.json|\.modules\.yaml|\.pnpm-workspace-state[^\\/]*|(?:\.?bin|Scripts|site-packages|\.prisma[\\/]client)[\\/][^\\/]+)$/;

/** Whether a dependency's file is one that was written on this machine, and so may name the project. */
export const isInstallerFile = (file: string): boolean => INSTALLER_FILE.test(file);

const SETTINGS_NAME =
  /[\\/._-](?:env|conf|config|settings|secrets|local|knexfile)(?:[._-][^\\/]*)?$|[\\/]\.\w+rc\.\w+$|[\\/](?:conf|config|settings)[\\/][^\\/]+$/i;
const SETTINGS_FORMAT = /[\\/]\.?[^.\\/]+$|\.(?:json[c5]?|ya?ml|toml|ini|cfg|cnf|properties|xml|plist|mod|work)$/i;
/** A file here is a test's sample, or is read by an editor or a CI service. */
const OTHER_FOLDER = /[\\/](?:_*fixtures_*|testdata|\.(?:github|circleci|devcontainer|vscode|idea|claude))[\\/]/;

export const isNamedAsSettings = (file: string): boolean =>
  SETTINGS_NAME.test(`/${path.basename(file)}`) && !!statOf(file)?.isFile();

export function isSettingsFile(project: string, real: string): boolean {
  // The folders above the project say nothing of the file.
  const file = real.startsWith(project) ? real.slice(project.length) : real.slice(path.dirname(real).length);
  return SETTINGS_NAME.test(file) || (SETTINGS_FORMAT.test(file) && !OTHER_FOLDER.test(file));
}

export const isDatabaseFile = (file: string): boolean => /\.(?:db3?|sqlite3?|duckdb|mdb|accdb|realm)$/i.test(file);

/** As `/dev/stdout`, which leads to another place for each process. */
export const isDevice = (file: string): boolean => /^\/(?:proc|dev(?!\/shm))\//.test(file);

/** On some disks every file is executable, so the name counts too. */
export const isProgramFile = (file: string): boolean =>
  /[\\/](?:bin[\\/][^\\/]+|[^.\\/]+(?:\.(?:\d+|exe|cmd|bat|sh))*)$/.test(file) && isProgram(file);

const SYSTEM =
  /^(?:\/private)?\/(?:usr(?!\/(?:src|local\/var)\/.)|s?bin|lib\w*|etc|dev|proc|sys|run|var\/(?:run|log|cache)|nix|snap|opt\/homebrew(?!\/var\/.)|System|Library|Applications)(?:\/|$)|^\w:\/(?:Windows|Program Files[^/]*)(?:\/|$)/;
const USERS_TOOLS =
  /^(?:\.(?:cache|npm|nvm|yarn|pnpm-store|bun|deno|m2|gradle|ivy2|nuget|cargo|rustup|pyenv|gem|ssh|gnupg|aws|kube|docker|gitconfig|npmrc)|go\/pkg|Library\/Caches)(?:\/|$)/;

/** Whether a path outside the project belongs to the system or to an installed tool, and so is nobody's data. */
export function isTool(file: string, searchPath: string[]): boolean {
  if (isDatabaseFile(file)) return false;
  if (SYSTEM.test(toPosix(file)) || USERS_TOOLS.test(relativePath(realPath(os.homedir()), file))) return true;
  if (statOf(file)?.isFile()) return isProgramFile(file);
  // A socket leads to a server, of which there can be no copy.
  return !statOf(file)?.isDirectory() || path.basename(file) === "bin" || searchPath.some((bin) => isInside(file, bin));
}
