import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { TaskError } from "../../task/errors";
import { MAX_BYTES, NOT_UTF8, TOO_LARGE } from "../../task/limits";
import { withLock } from "./lock";
import { errorCode, realPath } from "./paths";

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

function writeLike(ticket: string, text: string, original: fs.Stats | undefined): void {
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

function tryUpdate(file: string, ticket: string, change: (text: string | undefined) => string): boolean {
  const bytes = readBytes(file);
  const before = decode(bytes);
  const after = change(before);
  if (after === before) return true;
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  // A rename would replace a read-only file, and root may write anything.
  if (stats && !(stats.mode & 0o222)) throw new TaskError(`Could not write ${path.basename(file)}: it is read-only.`);
  if (stats) fs.accessSync(file, fs.constants.W_OK);
  writeLike(ticket, after, stats);
  // Agents and editors ignore the lock.
  const latest = readBytes(file);
  if (latest && bytes ? !latest.equals(bytes) : latest !== bytes) return false;
  fs.renameSync(ticket, file);
  return true;
}

/** Changes a file under its lock, against a fresh read, atomically. `change` may be called more than once. */
export async function updateFile(file: string, change: (text: string | undefined) => string): Promise<void> {
  const real = realPath(file);
  for (let tries = 0; tries < 20; tries++) {
    try {
      if (await withLock(real, (ticket) => tryUpdate(real, ticket, change))) return;
    } catch (error) {
      // On Windows a virus scanner or indexer may hold the file for a moment.
      const isHeld = process.platform === "win32" && tries < 8 && ["EPERM", "EBUSY"].includes(errorCode(error) ?? "");
      if (!isHeld) throw explained(error, "write", file);
      await sleep(50);
    }
  }
  throw new TaskError(`${path.basename(file)} keeps changing. Nothing was written.`);
}
