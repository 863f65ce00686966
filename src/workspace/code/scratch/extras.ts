// Extras are the files that a check needs and git leaves out: dependencies, settings, generated code, build outputs.
import type fs from "node:fs";
import path from "node:path";
import { isInside, realPath } from "../../files/paths";
import { isByProduct, isOurs } from "../by-products";
import { git, records } from "../git";
import { isNestedWorktree } from "../git-folders";
import type { Tree } from "../working-tree";
import { childOf, listIfPossible, stampOf, statOf, type Pacer } from "./disk";
import { isCargoCache, isDependencyFolder, isNeverCopied, isOutputName, mayHoldProjectPath } from "./kinds";
import { linkEntry, targetOf } from "./links";
import { foldersOf, type Plan, type Role } from "./plan";
import type { Relocation } from "./relocation";

/** An ignored file or folder of more than this is a store of data, unless it holds dependencies. */
const MOST_BYTES = 2 ** 30;
const MOST_FILES = 100_000;

export interface Extra {
  file: string;
  role: Role;
}

/** Those of the paths that their own repository ignores. */
async function ignoredAmong(root: string, nested: string[], files: string[]): Promise<Set<string>> {
  const owners = [...nested.map((folder) => `${folder}/`).sort((one, other) => other.length - one.length), ""];
  const ignored = new Set<string>();
  for (const owner of owners) {
    const own = files.filter((file) => owners.find((folder) => file.startsWith(folder)) === owner);
    if (own.length === 0) continue;
    const input = own.map((file) => `./${file.slice(owner.length)}\0`).join("");
    // Git exits with 1 if it ignores none.
    const args = ["check-ignore", "--no-index", "--stdin", "-z"];
    const listing = await git(path.join(root, owner), args, input).catch(() => "");
    for (const file of records(listing)) ignored.add(owner + file.slice(2));
  }
  return ignored;
}

/** The topmost extras: `node_modules`, and not each file in it. A new file that git does not ignore is no extra. */
export async function findExtras(root: string, tree: Tree, pacer: Pacer): Promise<Extra[]> {
  const sourceFolders = foldersOf(tree.files.keys());
  const extras: Extra[] = [];
  for (let folders = [""]; folders.length > 0;) {
    const unknown: { file: string; isFolder: boolean }[] = [];
    // The list grows while it is read.
    for (const folder of folders) {
      if (pacer.isDue()) await pacer.pause();
      const listed = listIfPossible(`${root}/${folder}`);
      for (const entry of listed) {
        const file = childOf(folder, entry.name);
        if (tree.files.has(file)) continue;
        const isFolder = entry.isDirectory();
        const holdsOutput = isFolder && isOutputName(entry.name) && !holdsCode(root, file, tree, sourceFolders);
        if (isFolder && sourceFolders.has(file) && !holdsOutput) folders.push(file);
        else if (isNeverCopied(file, false)) continue;
        else if (holdsOutput && !isDependencyFolder(`${root}/${file}`)) extras.push({ file, role: "output" });
        else unknown.push({ file, isFolder });
      }
      if (folder && listed.length === 0 && !sourceFolders.has(folder)) extras.push({ file: folder, role: "other" });
    }
    const asked = unknown.map(({ file }) => file);
    const ignored = await ignoredAmong(root, tree.nested, asked);
    folders = [];
    for (const { file, isFolder } of unknown) {
      if (ignored.has(file) || isByProduct(file) || isOurs(file)) extras.push({ file, role: "other" });
      else if (isFolder && isDependencyFolder(`${root}/${file}`)) extras.push({ file, role: "dependency" });
      else if (isFolder && !isNestedWorktree(`${root}/${file}`)) folders.push(file);
    }
  }
  return extras;
}

/** A tracked `.gitkeep` does not make `dist` a folder of code. A folder with nothing else in it is no output either. */
function holdsCode(root: string, folder: string, tree: Tree, sourceFolders: Set<string>): boolean {
  const names = listIfPossible(`${root}/${folder}`).map(({ name }) => name);
  const files = names.filter((name) => !name.startsWith(".git")).map((name) => `${folder}/${name}`);
  return files.length === 0 || files.some((file) => tree.files.has(file) || sourceFolders.has(file));
}

/** Plans extras, with all that is in them. */
export class ExtraPlanner {
  /** The extras that are too large to copy. */
  readonly leftOut: string[] = [];
  private added: string[] = [];
  private bytes = 0;

  constructor(
    private readonly plan: Plan,
    private readonly relocation: Relocation,
    private readonly withOutputs: boolean,
    private readonly pacer: Pacer,
  ) {}

  async add({ file, role }: Extra): Promise<void> {
    this.added = [];
    this.bytes = 0;
    if (role === "output" && !this.withOutputs) await this.addDependenciesIn(file);
    else await this.addPath(file, role);
    if (!this.isTooLarge()) return;
    for (const added of this.added) this.plan.entries.delete(added);
    this.leftOut.push(file);
  }

  private isTooLarge(): boolean {
    return this.bytes > MOST_BYTES || this.added.length > MOST_FILES;
  }

  private async addDependenciesIn(output: string): Promise<void> {
    for (const { name } of listIfPossible(`${this.plan.real}/${output}`)) {
      const file = `${output}/${name}`;
      if (isDependencyFolder(`${this.plan.real}/${file}`)) await this.addPath(file, "dependency");
    }
  }

  private async addPath(file: string, role: Role): Promise<void> {
    const real = `${this.plan.real}/${file}`;
    const stats = statOf(real);
    if (stats?.isDirectory()) await this.addFolder(file, role);
    else if (stats?.isFile()) this.addFile(file, role, stats);
    else if (stats?.isSymbolicLink() && !this.plan.entries.has(file)) {
      if (role !== "dependency" && this.adoptsLinkedFolder(file)) await this.addFolder(file, "dependency");
      else this.plan.entries.set(file, linkEntry(this.plan, file, targetOf(real), this.relocation));
    }
  }

  /** A `node_modules` or venv that is a link to elsewhere is copied too, or runs would write their caches there. */
  private adoptsLinkedFolder(file: string): boolean {
    const link = `${this.plan.real}/${file}`;
    if (!isDependencyFolder(link) || listIfPossible(link).length === 0) return false;
    const target = realPath(link);
    if (isInside(this.plan.real, target) || isInside(target, this.plan.real)) return false;
    this.relocation.add(target, path.join(this.plan.copy, file));
    return true;
  }

  private addFile(file: string, role: Role, stats: fs.Stats): void {
    if (this.plan.entries.has(file)) return;
    const isRewritten = mayHoldProjectPath(this.plan.real, file);
    const origin = isRewritten ? `${stampOf(stats)} ${this.relocation.key}` : String(stampOf(stats));
    this.plan.entries.set(file, { kind: "extra", origin, role, mayHoldProjectPath: isRewritten, size: stats.size });
    if (role === "dependency") return;
    this.added.push(file);
    this.bytes += stats.size;
  }

  private async addFolder(folder: string, outerRole: Role): Promise<void> {
    const real = `${this.plan.real}/${folder}`;
    const role = outerRole === "dependency" || isDependencyFolder(real) ? "dependency" : outerRole;
    const listed = listIfPossible(real);
    if (role !== "dependency") {
      if (isCargoCache(this.plan.real, folder)) return;
      if (listed.some(({ name }) => name === ".git") && isNestedWorktree(real)) return;
    }
    if (listed.length === 0 && folder) this.plan.emptyFolders.push(folder);
    for (const { name } of listed) {
      if (this.pacer.isDue()) await this.pacer.pause();
      if (this.isTooLarge()) return;
      const file = childOf(folder, name);
      if (!isNeverCopied(file, role === "dependency")) await this.addPath(file, role);
    }
  }
}
