// Lists what a copy holds: today's files, those that git ignores, and the data outside the project that they lead to.
import fs from "node:fs";
import path from "node:path";
import { decodeNames } from "../../../code/file-names";
import type { Tree } from "../../../code/tree";
import { isInside, realPath, relativePath, upward } from "../../../common/io/paths";
import { isNestedWorktree } from "../../../history/io/worktrees";
import { list, onDisk, statOf, type EntryKind, type Pacer } from "./disk";
import * as kinds from "./kinds";
import type { Relocation } from "./relocation";

/** An ignored or outside file or folder of more than this is a store of data, unless it holds dependencies. */
const MOST_BYTES = 2 ** 30;
const MOST_FILES = 100_000;

/** Git knows a source. A dependency is installed, an output is built from the sources, and the rest is other. */
export type EntryRole = "source" | "dependency" | "output" | "other";

export interface CopyEntry {
  real: string;
  kind: "file" | "folder" | "link";
  role: EntryRole;
  /** A source's path from the root. */
  name?: string;
  isSettings?: boolean;
  /** A link's text in the copy. */
  target?: string;
}

/** The files of one ignored or outside folder, which are copied all or not at all. */
interface Batch {
  entries: [string, CopyEntry][];
  files: number;
  bytes: number;
}

const isTooLarge = ({ files, bytes }: Batch): boolean => files > MOST_FILES || bytes > MOST_BYTES;

export class Contents {
  /** By the path in the copy. */
  readonly entries = new Map<string, CopyEntry>();
  /** Git-ignored folders of build output, from the root. */
  readonly buildOutputs: string[] = [];
  /** Each file or folder that could not be copied, with the reason. */
  readonly leftOut: string[] = [];
  private readonly sourceFolders = new Set<string>();
  private readonly addedOutside = new Set<string>();
  /** What a link with the name of a settings file leads to. */
  private readonly linkedSettings = new Set<string>();

  constructor(
    private readonly tree: Tree,
    private readonly relocation: Relocation,
    private readonly pacer: Pacer,
  ) {
    for (const file of tree.files.keys())
      for (let end = file.lastIndexOf("/"); end > 0; end = file.lastIndexOf("/", end - 1)) {
        if (this.sourceFolders.has(file.slice(0, end))) break;
        this.sourceFolders.add(file.slice(0, end));
      }
  }

  async addProject(): Promise<void> {
    const { project } = this.relocation;
    await this.addSources(project, this.relocation.counterpart(project), "", "other");
    // A worktree inside the main checkout often has no packages of its own.
    const above = upward(project)
      .map((folder) => path.join(folder, "node_modules"))
      .find((folder) => statOf(folder));
    if (above && !isInside(above, project) && this.tree.files.has("package.json")) this.relocation.bring(above);
  }

  /** Adds the outside data that has been named so far. Resolves to whether there was any. */
  async addOutside(): Promise<boolean> {
    const { relocation, entries } = this;
    const count = entries.size;
    const addFolder = (real: string): void => {
      const copy = relocation.counterpart(real);
      if (!entries.has(copy)) entries.set(copy, { real, kind: "folder", role: "other" });
    };
    for (const named of relocation.outsideData) {
      // An installed package needs those beside it.
      const packages = upward(named).findLast(
        (folder) => !isInside(folder, relocation.project) && kinds.isDependencyFolder(folder),
      );
      const real = packages ?? named;
      if (upward(real).some((folder) => this.addedOutside.has(folder))) continue;
      this.addedOutside.add(real);
      addFolder(path.dirname(real));
      // SQLite keeps a part of a database beside its file.
      for (const file of [real, `${real}-wal`, `${real}-journal`]) {
        const stats = statOf(file);
        if (stats) await this.addExtra(file, relocation.counterpart(file), stats, "other");
      }
    }
    for (const folder of relocation.emptyFolders) addFolder(folder);
    return entries.size > count;
  }

  leaveOut(real: string, reason: string): void {
    const { project } = this.relocation;
    this.leftOut.push(`${isInside(project, real) ? relativePath(project, real) : real} ${reason}`);
  }

  /** The text for the copy of a link. It leads out of the copy only to a program or a device. */
  targetFor(link: string, text: string): string {
    const { relocation } = this;
    const copied = [relocation.project, ...this.addedOutside];
    const isCopied = (file: string): boolean => copied.some((folder) => isInside(folder, file));
    const home = copied.find((folder) => isInside(folder, link)) ?? link;
    const fromHome = path.join(path.relative(home, path.dirname(link)), text);
    if (!path.isAbsolute(text) && !fromHome.startsWith("..")) return text;
    const written = path.resolve(path.dirname(link), text);
    if (kinds.isDevice(written)) return written;
    // The target may be a link that has to stay one, as `.venv/bin/python` does.
    const target = path.join(realPath(path.dirname(written)), path.basename(written));
    const real = isCopied(target) ? target : realPath(target);
    if (kinds.isProgramFile(real) && !isCopied(real) && !relocation.isInCheckout(real)) return target;
    if (kinds.isSettingsFile(relocation.project, link)) this.linkedSettings.add(real);
    return relocation.bring(real);
  }

  private async addSources(folder: string, copy: string, prefix: string, extrasRole: EntryRole): Promise<void> {
    this.entries.set(copy, { real: folder, kind: "folder", role: "source" });
    if (this.pacer.isDue()) await this.pacer.pause();
    for (const [child, listed] of list(folder)) {
      const [real, to, name] = [folder + path.sep + child, copy + path.sep + child, prefix + child];
      if (this.tree.files.has(name) && !listed.isDirectory()) {
        this.entries.set(to, { ...this.entryOf(real, listed, "source"), name });
        continue;
      }
      const isOutput = listed.isDirectory() && this.isOutput(real, name);
      if (isOutput) this.buildOutputs.push(name);
      const role = isOutput ? "output" : extrasRole;
      if (listed.isDirectory() && this.sourceFolders.has(name))
        await this.addSources(real, to, `${name}/`, kinds.isDependencyFolder(real) ? "dependency" : role);
      else if (!kinds.isNeverCopied(real, role === "dependency")) await this.addExtra(real, to, listed, role);
    }
  }

  /** A tracked `.gitkeep` does not make `dist` a folder of code. A folder with nothing else in it is no output either. */
  private isOutput(real: string, name: string): boolean {
    if (!kinds.isOutputName(path.basename(real)) || kinds.isDependencyFolder(real)) return false;
    const files = list(real).flatMap(([child]) => (child.startsWith(".git") ? [] : `${name}/${child}`));
    return files.length > 0 && !files.some((file) => this.tree.files.has(file) || this.sourceFolders.has(file));
  }

  private entryOf(real: string, listed: EntryKind, role: EntryRole): CopyEntry {
    if (listed.isSymbolicLink())
      return {
        real,
        kind: "link",
        role,
        target: this.targetFor(real, decodeNames(fs.readlinkSync(onDisk(real), "buffer"))),
      };
    const isSettings =
      this.linkedSettings.has(real) ||
      ((role === "source" || role === "other") && kinds.isSettingsFile(this.relocation.project, real));
    return { real, kind: "file", role, isSettings };
  }

  private async addExtra(real: string, copy: string, listed: EntryKind, role: EntryRole): Promise<void> {
    const batch: Batch = { entries: [], files: 0, bytes: 0 };
    await this.collect(batch, real, copy, listed, role);
    if (isTooLarge(batch)) this.leaveOut(real, "is too large to copy");
    else for (const [file, entry] of batch.entries) if (!this.entries.has(file)) this.entries.set(file, entry);
  }

  private async collect(
    batch: Batch,
    real: string,
    copy: string,
    listed: EntryKind,
    outerRole: EntryRole,
  ): Promise<void> {
    if (!listed.isDirectory()) {
      if (listed.isFile() || listed.isSymbolicLink()) batch.entries.push([copy, this.entryOf(real, listed, outerRole)]);
      if (outerRole === "dependency") return;
      batch.files++;
      batch.bytes += statOf(real)?.size ?? 0;
      return;
    }
    if (this.pacer.isDue()) await this.pacer.pause();
    const role = outerRole === "dependency" || kinds.isDependencyFolder(real) ? "dependency" : outerRole;
    const children = list(real);
    const isOtherWorktree = (): boolean => children.some(([name]) => name === ".git") && isNestedWorktree(real);
    if (role !== "dependency" && (kinds.isCargoCache(real) || isOtherWorktree())) return;
    batch.entries.push([copy, { real, kind: "folder", role }]);
    for (const [name, child] of children) {
      const file = real + path.sep + name;
      if (isTooLarge(batch)) return;
      if (!kinds.isNeverCopied(file, role === "dependency"))
        await this.collect(batch, file, copy + path.sep + name, child, role);
    }
  }
}
