import fs from "node:fs";
import path from "node:path";
import { parseEnv } from "node:util";
import { environment } from "../../common/io/caller";
import { isInside, namesIn, projectRoot, realPath, textOf, upward } from "../../common/io/paths";
import { mainCheckoutOf } from "../../history/io/worktrees";
import { isEnvFile, isEnvTemplate, secretsIn, type KnownSecrets } from "../known-secrets";
import { maskNote, maskOutput, type Mask } from "../mask";

/** The search goes nearest first, and a project's own settings are near its top. */
const FOLDERS_SEARCHED = 2000;
const SEARCH_HOLDS_MS = 10_000;
const INSTALLED = /^(?:\.git|\.taskstate|node_modules|\.?venv|site-packages|vendor|target|__pycache__)$/;

function entriesOf(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

function foldersWithEnvFiles(root: string): string[] {
  const folders = [root];
  const found = [];
  for (const folder of folders) {
    const entries = entriesOf(folder);
    if (entries.some(({ name }) => isEnvFile(name))) found.push(folder);
    for (const entry of entries) {
      const isWorthLook = entry.isDirectory() && !INSTALLED.test(entry.name) && folders.length < FOLDERS_SEARCHED;
      if (isWorthLook) folders.push(path.join(folder, entry.name));
    }
  }
  return found;
}

const SHELL_SETTING =
  /^[ \t]*(?:export[ \t]+)?([\w.]+)[ \t]*=[ \t]*(?:"((?:\\.|[^"\\\n])*)"|'([^'\n]*)'|([^\s"'#]\S*))/gm;

/** Programs differ over `ab#cd`, an escaped quote and a name that is set twice. So a shell's reading counts too. */
function settingsIn(file: string): [string, string][] {
  const text = (textOf(file) ?? "").trimStart();
  const inShell = [...text.matchAll(SHELL_SETTING)].map(([, name = "", double, single, bare]): [string, string] => [
    name,
    double?.replace(/\\(["\\$`])/g, "$1") ?? single ?? bare ?? "",
  ]);
  return [...Object.entries(parseEnv(text) as Record<string, string>), ...inShell];
}

/** Masks that know the environment's secrets, and those of the `.env` files of the project around some folders. */
export class ProjectSecrets {
  readonly mask: Mask = (text) => maskOutput(text, this.known());
  /** For people's and agents' own words. */
  readonly maskNotes: Mask = (text) => maskNote(text, this.known());
  private search?: { at: number; folders: string[] };
  private present?: KnownSecrets;
  /** Every value that was seen. One that was just replaced may still be valid, and be in a process's memory. */
  private readonly settings = new Map<string, [string, string]>();

  constructor(private readonly folders: string[]) {}

  /** The files are read anew after each wait, since a check may have written one. */
  private known(): KnownSecrets {
    if (this.present) return this.present;
    const files = this.foldersToRead().flatMap((folder) => namesIn(folder).map((name) => path.join(folder, name)));
    const samples = new Set(
      files
        .filter(isEnvTemplate)
        .flatMap(settingsIn)
        .map(([, value]) => value),
    );
    for (const [name, value] of files.filter(isEnvFile).flatMap(settingsIn))
      if (!samples.has(value)) this.settings.set(`${name}=${value}`, [name, value]);
    this.present = secretsIn(environment(), [...this.settings.values()]);
    queueMicrotask(() => (this.present = undefined));
    return this.present;
  }

  private foldersToRead(): string[] {
    const own = this.folders.map(realPath);
    // A worktree lacks the ignored files, so its checks often load the main checkout's.
    const roots = [...new Set(own.map(projectRoot).flatMap((root) => [root, mainCheckoutOf(root) ?? root]))];
    if (!this.search || Date.now() - this.search.at > SEARCH_HOLDS_MS)
      this.search = { at: Date.now(), folders: roots.flatMap(foldersWithEnvFiles) };
    const above = [...own, ...roots].flatMap(upward).filter((folder) => roots.some((root) => isInside(root, folder)));
    return [...new Set([...above, ...this.search.folders])];
  }
}
