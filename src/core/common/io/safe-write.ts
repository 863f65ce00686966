import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { OLD_FILE_SUFFIX, withLock } from "../../history/io/lock";
import { MAX_BYTES, NOT_UTF8, TOO_LARGE } from "../../task/limits";
import { TaskError } from "../errors";
import { errorCode, namesIn, realPath } from "./paths";
import { system } from "./system";

const WRITE_FLAGS = fs.constants.O_WRONLY | fs.constants.O_RDWR;

function writerInProc(file: string, target: fs.Stats): number | undefined {
  const name = `/${path.basename(file)}`;
  const writesTo = (pid: string, descriptor: string): boolean => {
    try {
      const link = `/proc/${pid}/fd/${descriptor}`;
      // The name is compared first, since `stat` can hang on a lost network drive. A hard link may have any name.
      const opened = fs.readlinkSync(link);
      if (target.nlink === 1 && !opened.endsWith(name) && !opened.endsWith(" (deleted)")) return false;
      const { dev, ino } = fs.statSync(link);
      if (dev !== target.dev || ino !== target.ino) return false;
      const flags = /^flags:\s*(\d+)/m.exec(fs.readFileSync(`/proc/${pid}/fdinfo/${descriptor}`, "utf8"))?.[1];
      return (parseInt(flags ?? "0", 8) & WRITE_FLAGS) !== 0;
    } catch {
      // It was closed meanwhile.
      return false;
    }
  };
  const writer = namesIn("/proc")
    .filter((entry) => /^\d+$/.test(entry))
    .find((pid) => namesIn(`/proc/${pid}/fd`).some((descriptor) => writesTo(pid, descriptor)));
  return writer === undefined ? undefined : Number(writer);
}

function writerByLsof(file: string): Promise<number | undefined> {
  return new Promise((resolve) => {
    // It exits with 1 when nobody has the file open, so only its output counts.
    execFile("lsof", ["-w", "-F", "pa", "--", file], { timeout: 3000 }, (_, output) => {
      // Each process is a line "p<pid>", then for each descriptor "ar" (read), "aw" (write) or "au" (both).
      const writer = output.split(/^p/m).find((fields) => /^a[wu]$/m.test(fields));
      resolve(writer === undefined ? undefined : parseInt(writer, 10));
    });
  });
}

/** The id of a process that has the file open for writing, among those that the system lets us see. */
async function openWriterOf(file: string): Promise<number | undefined> {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  // Windows itself refuses to replace a file that is open.
  if (!stats || system.isWindows) return undefined;
  return system.hasProc ? writerInProc(file, stats) : writerByLsof(file);
}

/** A disk writes this much, or none of it, even if the power fails. */
const SECTOR_BYTES = 512;
const WRITER_WAIT_MS = 5000;

const CAUSES: Record<string, string> = {
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  EFBIG: "the file size limit was reached",
  EROFS: "the file system is read-only",
  EACCES: "permission was denied",
  EPERM: "permission was denied",
  EBUSY: "another program has it open",
  ENOTDIR: "a part of its path is not a folder",
};

/** Turns a file system error into a sentence. Other errors pass through. */
export function explained(error: unknown, verb: string, file: string): unknown {
  const cause = CAUSES[errorCode(error) ?? ""];
  return cause ? new TaskError(`Could not ${verb} ${path.basename(file)}: ${cause}.`) : error;
}

function readBytes(file: string): Buffer | undefined {
  try {
    const stats = fs.statSync(file);
    if (!stats.isFile()) throw new TaskError(`${path.basename(file)} is not a file.`);
    if (stats.size > MAX_BYTES) throw new TaskError(TOO_LARGE);
    return fs.readFileSync(file);
  } catch (error) {
    if (errorCode(error) === "ENOENT") return undefined;
    throw explained(error, "read", file);
  }
}

function decode(bytes: Buffer | undefined): string | undefined {
  try {
    return bytes && new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new TaskError(NOT_UTF8);
  }
}

/** A file's text, BOM included; undefined if there is no such file. */
export const readText = (file: string): string | undefined => decode(readBytes(file));

/** Writes the text into the ticket, which gets the mode and owner of the file that it is to replace. */
function writeReplacement(ticket: string, text: string, original: fs.Stats | undefined): void {
  const descriptor = fs.openSync(ticket, "r+");
  try {
    if (original) {
      if (process.getuid?.() === 0) fs.fchownSync(descriptor, original.uid, original.gid);
      fs.fchmodSync(descriptor, original.mode);
    }
    fs.writeFileSync(descriptor, text);
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** The bytes that turn one content into the other, if they are few enough to be written in one step. */
function smallPatch(before: Buffer, after: Buffer): { at: number; bytes: Buffer } | undefined {
  if (before.length !== after.length) return undefined;
  const first = after.findIndex((byte, index) => byte !== before[index]);
  const last = after.findLastIndex((byte, index) => byte !== before[index]);
  if (first < 0 || Math.floor(first / SECTOR_BYTES) !== Math.floor(last / SECTOR_BYTES)) return undefined;
  return { at: first, bytes: after.subarray(first, last + 1) };
}

/** "changed": someone who ignores the lock, as agents and editors do, wrote first. "held": one still has it open. */
type Outcome = "written" | "changed" | "held";

/** The file stays the same file, so whoever has it open goes on writing to it. */
function patchInPlace(file: string, expected: Buffer, patch: { at: number; bytes: Buffer }): Outcome {
  const descriptor = fs.openSync(file, "r+");
  try {
    if (!fs.readFileSync(descriptor).equals(expected)) return "changed";
    fs.writeSync(descriptor, patch.bytes, 0, patch.bytes.length, patch.at);
    // An editor may have put a new file in its place since it was opened.
    if (fs.fstatSync(descriptor).nlink === 0) return "changed";
    fs.fsyncSync(descriptor);
    return "written";
  } finally {
    fs.closeSync(descriptor);
  }
}

async function tryUpdate(file: string, ticket: string, change: (text: string | undefined) => string): Promise<Outcome> {
  const bytes = readBytes(file);
  const before = decode(bytes);
  const after = change(before);
  if (after === before) return "written";
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  // A rename would replace a read-only file, and root may write anything.
  if (stats && !(stats.mode & 0o222)) throw new TaskError(`Could not write ${path.basename(file)}: it is read-only.`);
  if (stats) fs.accessSync(file, fs.constants.W_OK);

  // A hard link may be someone's backup, which a write in place would change too.
  const patch = bytes && stats?.nlink === 1 && smallPatch(bytes, Buffer.from(after));
  if (patch) return fs.existsSync(ticket) ? patchInPlace(file, bytes, patch) : "changed";

  writeReplacement(ticket, after, stats);
  // Where `lsof` has to be asked, which is slow, only the look after the rename is taken.
  if (system.hasProc && (await openWriterOf(file)) !== undefined) return "held";
  return replaceWith(ticket, file, bytes, Buffer.from(after));
}

/** Gives the file a second name beside the ticket. Undefined if there is no file, or its disk has no hard links. */
function secondNameOf(file: string, ticket: string): string | undefined {
  try {
    fs.linkSync(file, ticket + OLD_FILE_SUFFIX);
    return ticket + OLD_FILE_SUFFIX;
  } catch {
    return undefined;
  }
}

const endAfter = (start: Buffer, bytes: Buffer): Buffer | undefined =>
  bytes.subarray(0, start.length).equals(start) ? bytes.subarray(start.length) : undefined;

/** Someone may open the file between the last look and the rename. So the old file is read once more afterwards. */
async function replaceWith(ticket: string, file: string, before: Buffer | undefined, after: Buffer): Promise<Outcome> {
  const old = secondNameOf(file, ticket);
  try {
    // What a writer still has to say would go to a file with no name.
    if (!old && (await openWriterOf(file)) !== undefined) return "held";
    const latest = readBytes(file);
    const isUnchanged = latest && before ? latest.equals(before) : latest === before;
    if (!isUnchanged) return "changed";
    fs.renameSync(ticket, file);
    if (!old || !before) return "written";

    const isHeld = (await writerLeftAt(Date.now() + WRITER_WAIT_MS, old)) !== undefined;
    const appended = endAfter(before, readBytes(old) ?? before);
    // With no look before, what we edited may have been only the start of their text.
    if (appended && !isHeld && (system.hasProc || appended.length === 0)) {
      if (appended.length > 0) fs.appendFileSync(file, appended);
      return "written";
    }
    // They wrote it anew, or are still at it. Their file goes back, with what others have added to ours since.
    const ours = readBytes(file);
    const added = ours && endAfter(after, ours);
    if (!added) return "written";
    fs.appendFileSync(old, added);
    fs.renameSync(old, file);
    return isHeld ? "held" : "changed";
  } finally {
    if (old) fs.rmSync(old, { force: true });
  }
}

/** Waits until nobody has the file open for writing. Resolves to the process that still has at the deadline. */
async function writerLeftAt(deadline: number, file: string): Promise<number | undefined> {
  for (;;) {
    const writer = await openWriterOf(file);
    if (writer === undefined || Date.now() > deadline) return writer;
    await sleep(100);
  }
}

async function waitForWriters(file: string, deadline: number): Promise<void> {
  const writer = await writerLeftAt(deadline, file);
  if (writer !== undefined)
    throw new TaskError(
      `Another program (process ${writer}) is writing ${path.basename(file)}. Nothing was written. Try again when it has finished.`,
    );
}

/** Changes a file under its lock, against a fresh read, atomically. `change` may be called more than once. */
export async function updateFile(file: string, change: (text: string | undefined) => string): Promise<void> {
  const real = realPath(file);
  let deadline: number | undefined;
  for (let tries = 0; tries < 20; tries++) {
    try {
      const outcome = await withLock(real, (ticket) => tryUpdate(real, ticket, change));
      if (outcome === "written") return;
      // This waits without the lock, so that a tick, which is written in place, can still go through.
      if (outcome === "held") await waitForWriters(real, (deadline ??= Date.now() + WRITER_WAIT_MS));
    } catch (error) {
      // On Windows a virus scanner or indexer may hold the file for a moment.
      const isHeld = system.isWindows && tries < 8 && ["EPERM", "EBUSY"].includes(errorCode(error) ?? "");
      if (!isHeld) throw explained(error, "write", file);
      await sleep(50);
    }
  }
  throw new TaskError(`${path.basename(file)} keeps changing. Nothing was written.`);
}
