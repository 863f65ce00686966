// Writes a copy's files. Each is a file of its own, and never a hard link.
import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import { decodeNames } from "../../../code/file-names";
import { ignoredPaths } from "../../../code/io/git";
import { readTree } from "../../../code/io/working-tree";
import { blobId, type Tree } from "../../../code/tree";
import { TaskError } from "../../../common/errors";
import { errorCode, isInside, upward } from "../../../common/io/paths";
import { system } from "../../../common/io/system";
import type { Contents, CopyEntry } from "./contents";
import { list, makeWritable, onDisk, remove, statOf, type Pacer } from "./disk";
import { isCargoCache, isDatabaseFile, isInstallerFile, isSettingsFile } from "./kinds";
import type { Relocation } from "./relocation";
import type { ReplacedFile } from "./replacements";

/** The most bytes that are searched for paths in code, rewritten in settings, and searched in a database. */
const LARGEST_CODE = 2 ** 22;
const LARGEST_TEXT = 2 ** 26;
const LARGEST_DATA = 2 ** 30;
/** Older than any source, so that `make` rebuilds. A zip file can hold no date before 1980. */
const LONG_AGO = new Date("2000-01-01T00:00:00Z");
/** Files are copied by other threads. This many are under way, so that those are busy between two pauses. */
const LANES = 192;
/** Logs come and go, and a container's files may be closed to us as they are to a check. */
const UNAVAILABLE = new Set(["ENOENT", "EISDIR", "ENOTDIR", "EACCES", "EPERM", "EBUSY"]);
const HOLDS_PATH = "holds the project's path in a form that cannot be rewritten";

const changedMeanwhile = (name: string): TaskError => new TaskError(`${name} changed while it was being copied`);

/** Changes with any write, rename or change of mode, since no program can set the change time back. */
const stampOf = (stats?: fs.Stats): number =>
  stats ? Math.round(stats.ctimeMs * 1000) + (stats.size % 1e6) * 1_000_003 + (stats.ino % 1e6) * 999_983 : NaN;

/** The bytes are missing if there are more than `most`. */
function read(file: string | Buffer, most: number): { stats: fs.Stats; bytes?: Buffer } {
  const descriptor = fs.openSync(file, "r");
  try {
    const stats = fs.fstatSync(descriptor);
    if (stats.size > most) return { stats };
    const bytes = Buffer.allocUnsafe(stats.size);
    return { stats, bytes: bytes.subarray(0, fs.readSync(descriptor, bytes, 0, stats.size, 0)) };
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Windows lets anyone make a junction to a folder, but a link to a file only with special rights. */
function makeLink(link: string, target: string): void {
  if (!system.isWindows) return fs.symlinkSync(onDisk(target), onDisk(link));
  const absolute = path.resolve(path.dirname(link), target);
  if (!fs.statSync(absolute, { throwIfNoEntry: false })?.isFile()) return fs.symlinkSync(absolute, link, "junction");
  try {
    fs.symlinkSync(target, link, "file");
  } catch (error) {
    if (errorCode(error) !== "EPERM") throw error;
    fs.copyFileSync(absolute, link, fs.constants.COPYFILE_EXCL);
  }
}

export class Writer {
  /** The files whose copy names other paths than they do. */
  readonly rewritten = new Set<CopyEntry>();
  /** What is in the copy as it was written, with its stamp. */
  private readonly written = new Map<string, number>();
  /** Sources that were not seen to have their id: git may convert them, or they have just been edited. */
  private unconfirmed: string[] = [];

  constructor(
    private readonly contents: Contents,
    private readonly tree: Tree,
    private readonly relocation: Relocation,
    private readonly pacer: Pacer,
  ) {}

  /** Removes all that a run made or changed, and all that is not wanted, so that no run bears on the next. */
  async clean(isWanted: (entry: CopyEntry) => boolean): Promise<void> {
    const before = new Map(this.written);
    this.written.clear();
    const cleanFolder = async (folder: string): Promise<void> => {
      if (this.pacer.isDue()) await this.pacer.pause();
      makeWritable(folder, fs.lstatSync(onDisk(folder)));
      for (const [name, listed] of list(folder)) {
        const file = folder + path.sep + name;
        const entry = this.contents.entries.get(file);
        if (listed.isDirectory()) {
          if (isCargoCache(file)) continue;
          await cleanFolder(file);
          if ((entry && entry.kind !== "folder") || list(file).length === 0) await remove(file);
        } else {
          const stamp = stampOf(statOf(file));
          if (entry && isWanted(entry) && before.get(file) === stamp) this.written.set(file, stamp);
          else await remove(file);
        }
      }
    };
    await cleanFolder(this.relocation.folder);
  }

  /** Writes the wanted entries that are missing, and the outside data that they turn out to name. */
  async fill(isWanted: (entry: CopyEntry) => boolean): Promise<void> {
    await this.contents.addOutside();
    let missing: [string, CopyEntry][];
    do {
      missing = [...this.contents.entries].filter(([file, entry]) => !this.written.has(file) && isWanted(entry));
      for (const [file] of missing.filter(([, { kind }]) => kind === "folder")) {
        if (this.pacer.isDue()) await this.pacer.pause();
        fs.mkdirSync(onDisk(file), { recursive: true });
        this.written.set(file, NaN);
      }
      // Settings come first, since they tell which outside paths are data.
      const files = missing.filter(([, { kind }]) => kind === "file");
      await this.writeFiles(files.filter(([, { isSettings }]) => isSettings));
      await this.writeFiles(files.filter(([, { isSettings }]) => !isSettings));
    } while (await this.contents.addOutside());
    // Windows needs a link's target to be there first.
    for (const [file, entry] of this.contents.entries) {
      if (entry.target === undefined || this.written.has(file) || !isWanted(entry)) continue;
      if (this.pacer.isDue()) await this.pacer.pause();
      makeLink(file, entry.target);
      this.written.set(file, stampOf(statOf(file)));
      if (path.isAbsolute(entry.target)) this.rewritten.add(entry);
    }
    await this.confirmSources();
  }

  /** Puts other content in place of today's, or takes a file away. The next `clean` undoes it. */
  async replace(real: string, change: ReplacedFile): Promise<void> {
    const { relocation } = this;
    const file = relocation.counterpart(real);
    const root = relocation.counterpart(relocation.project);
    const folders = upward(path.dirname(file)).filter((folder) => isInside(root, folder) && folder !== root);
    // What is a folder on one side may be a file or a link on the other.
    const inTheWay = folders.findLast((folder) => !statOf(folder)?.isDirectory());
    if (change || !inTheWay) await remove(inTheWay ?? file);
    if (!change) {
      for (const folder of folders) if (!inTheWay && list(folder).length === 0) await remove(folder);
      return;
    }
    fs.mkdirSync(onDisk(path.dirname(file)), { recursive: true });
    if (change.kind === "link") return makeLink(file, this.contents.targetFor(real, decodeNames(change.bytes)));
    const entry: CopyEntry = {
      real,
      kind: "file",
      role: "source",
      isSettings: isSettingsFile(relocation.project, real),
    };
    const content = this.relocated(entry, change.bytes);
    if (content)
      fs.writeFileSync(onDisk(file), content, { flag: "wx", mode: change.kind === "program" ? 0o777 : 0o666 });
  }

  /** Resolves or rejects only when nothing is being written any more. */
  private async writeFiles(files: [string, CopyEntry][]): Promise<void> {
    const failures: unknown[] = [];
    // Each lane has a stretch of its own, since threads that make files in one folder wait for each other.
    const length = Math.ceil(files.length / LANES);
    const lane = async (number: number): Promise<void> => {
      for (const [file, entry] of files.slice(number * length, (number + 1) * length)) {
        if (this.pacer.isDue()) await this.pacer.pause();
        if (failures.length > 0) return;
        const stats = await this.writeFile(file, entry);
        this.written.set(file, stampOf(stats ?? statOf(file)));
      }
    };
    await Promise.all(
      Array.from({ length: LANES }, (_, number) => lane(number).catch((error: unknown) => failures.push(error))),
    );
    if (failures.length > 0) throw failures[0];
  }

  /** Resolves to the written file's stats if they are at hand. */
  private async writeFile(file: string, entry: CopyEntry): Promise<fs.Stats | undefined> {
    const { real, role, name } = entry;
    const [from, to] = [onDisk(real), onDisk(file)];
    try {
      // It has to be a new file, so nothing is ever written through a link.
      await fs.promises.copyFile(from, to, fs.constants.COPYFILE_EXCL | fs.constants.COPYFILE_FICLONE);
    } catch (error) {
      if (name && errorCode(error) === "ENOENT") throw changedMeanwhile(name);
      if (name || !UNAVAILABLE.has(errorCode(error) ?? "")) throw error;
      return undefined;
    }
    if (role === "dependency" && !isInstallerFile(real)) {
      // Bytecode is valid for the time that its source had.
      const original = real.endsWith(".py") && statOf(real);
      if (original) fs.utimesSync(to, original.atimeMs / 1000, original.mtimeMs / 1000);
      return undefined;
    }

    const { stats, bytes } = read(to, entry.isSettings || isDatabaseFile(real) ? LARGEST_DATA : LARGEST_CODE);
    const id = name && this.tree.files.get(name);
    if (id && (!bytes || blobId(bytes, id.length) !== id)) this.unconfirmed.push(name);
    const content = bytes && this.relocated(entry, bytes);
    if (content !== bytes) {
      fs.unlinkSync(to);
      if (!content) return undefined;
      fs.writeFileSync(to, content, { flag: "wx", mode: stats.mode & 0o777 });
      this.rewritten.add(entry);
    }
    // A clone may keep the original's time, and a source has to be newer than any build.
    if (role === "source" && content === bytes && stats.mtimeMs === stats.ctimeMs) return stats;
    const date = role === "output" || role === "other" ? LONG_AGO : new Date();
    fs.utimesSync(to, date, date);
    return undefined;
  }

  /** The content for the copy. An ignored file that would still lead back has none, and a source stops the run. */
  private relocated({ real, role, isSettings = false }: CopyEntry, bytes: Buffer): Buffer | undefined {
    const { relocation } = this;
    const origin = { folder: path.dirname(real), isSettings };
    const content = bytes.length > LARGEST_TEXT ? bytes : relocation.rewriteFile(bytes, origin);
    // Without a dot in its name, a binary file is a program.
    const isRead = (isSettings && path.basename(real).includes(".")) || isDatabaseFile(real);
    const isPlainText = (): boolean => bytes.length <= LARGEST_TEXT && isUtf8(bytes) && !bytes.includes(0);
    if (!isRead || !content.includes(relocation.project + path.sep) || isPlainText()) return content;
    if (role === "source") throw new TaskError(`${path.relative(relocation.project, real)} ${HOLDS_PATH}`);
    this.contents.leaveOut(real, HOLDS_PATH);
    return undefined;
  }

  private async confirmSources(): Promise<void> {
    const names = this.unconfirmed.splice(0);
    if (names.length === 0) return;
    const { project } = this.relocation;
    // A source may be one that git has been told to ignore since the approval.
    const { files } = await readTree(project, async () => [...(await ignoredPaths(project, names))]);
    const changed = names.find((name) => files.get(name) !== this.tree.files.get(name));
    if (changed === undefined) return;
    this.written.clear();
    throw changedMeanwhile(changed);
  }
}
