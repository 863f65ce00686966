// Tells by their names what the files are that git leaves out.
import { LOCK_SUFFIX } from "../../files/lock";
import { EVIDENCE_FOLDER } from "../../files/paths";
import { nameOf, parentOf, statOf } from "./disk";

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
const CACHE_FILE = /\.(?:py[co]|tsbuildinfo)$|(?:^|\/)(?:\.next\/cache|\.claude\/worktrees)$/;

/** Python's bytecode of installed packages stays, since imports are slow without it. */
const DEPENDENCY_CACHE =
  /(?:^|\/)node_modules\/\.(?:cache|tmp|vite|vite-temp|vitest)$|\.tsbuildinfo$|editable[^/]*\.pyc$/;

export function isNeverCopied(file: string, isInDependency: boolean): boolean {
  const name = nameOf(file);
  if (name === ".git" || name === EVIDENCE_FOLDER || name.endsWith(LOCK_SUFFIX)) return true;
  return isInDependency ? DEPENDENCY_CACHE.test(file) : CACHES.has(name) || CACHE_FILE.test(file);
}

export const isVirtualEnvironment = (folder: string): boolean => !!statOf(`${folder}/pyvenv.cfg`);

export function isDependencyFolder(folder: string): boolean {
  const name = nameOf(folder);
  // A strict editable install keeps its links in `build/__editable__.name`.
  if (DEPENDENCIES.has(name) || name.startsWith("__editable__.")) return true;
  return isVirtualEnvironment(folder) || !!statOf(`${folder}/conda-meta`);
}

export const isOutputName = (name: string): boolean => OUTPUTS.has(name) || OUTPUT_VARIANT.test(name);

const CARGO_CACHE = /^((?:.*\/)?)target\/(?:[^/]+\/){1,2}(?:deps|build|incremental|\.fingerprint)$/;

/** Cargo checks these folders against the sources before it uses them, so the copy keeps its own between runs. */
export function isCargoCache(root: string, folder: string): boolean {
  const crate = CARGO_CACHE.exec(folder)?.[1];
  return crate !== undefined && !!statOf(`${root}/${crate}Cargo.toml`);
}

const INSTALLER_FILE = /^(?:\.env(?:\..+)?|pyvenv\.cfg|direct_url\.json|\.modules\.yaml|\.pnpm-workspace-state.*)$/;

/** Whether a file is one in which installers write the absolute path of the project. */
export function mayHoldProjectPath(root: string, file: string): boolean {
  if (INSTALLER_FILE.test(nameOf(file))) return true;
  const folder = parentOf(file);
  const folderName = nameOf(folder);
  if (folderName === ".bin" || folderName === "site-packages") return true;
  return (folderName === "bin" || folderName === "Scripts") && isDependencyFolder(parentOf(`${root}/${folder}`));
}
