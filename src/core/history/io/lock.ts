// Whoever holds something says so with a file, a ticket. This is the one test of whether a holder is alive, and the one way
// to win a ticket against others. The hook before every edit loads it, so it imports no library.
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { digest } from "../../common/digest";
import { TaskError } from "../../common/errors";
import { errorCode, namesIn } from "../../common/io/paths";
import { LOCK_SUFFIX } from "../../common/our-files";

/** A holder is alive until its time is up or, if it is one process that we can ask after, until that has ended. */
export function isAlive(until: number, pid?: number): boolean {
  if (Date.now() >= until) return false;
  try {
    return pid === undefined || process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

/** When a lease ends. A start far ahead comes from a clock that was set back, and would hold for that long. */
export const leaseEnd = (start: number, leaseMs: number): number =>
  start - Date.now() < leaseMs ? start + leaseMs : 0;

/** A process id means something only on its machine, and there only inside its sandbox. */
function machine(): string {
  const namespace = "/proc/self/ns/pid";
  return digest(os.hostname() + (fs.existsSync(namespace) ? fs.readlinkSync(namespace) : ""), 12);
}

/** Starts the name of a file or folder that this process owns. */
export const ownerPrefix = (): string => `${process.pid}-${machine()}-`;

/** A writer's ticket is renamed into place. A link to the old file, named as the ticket with this added, then holds its lock. */
export const OLD_FILE_SUFFIX = "-old";

/** For a name that starts with an `ownerPrefix`. The lease runs from the last write. */
export function hasLiveOwner(file: string, leaseMs: number): boolean {
  const [pid, where] = path.basename(file).split("-");
  const stats = fs.lstatSync(file, { throwIfNoEntry: false });
  // A link has the file's own time of writing, however long ago that was.
  const written = file.endsWith(OLD_FILE_SUFFIX) ? stats?.ctimeMs : stats?.mtimeMs;
  return isAlive(leaseEnd(written ?? 0, leaseMs), where === machine() ? Number(pid) : undefined);
}

const WRITER_LEASE_MS = 20_000;
const GIVE_UP_MS = 90_000;

/** Renews a ticket's lease until the returned function is called. Nothing else tells another sandbox that we are there. */
export function keepAlive(ticket: string): () => void {
  const renew = (): void => fs.utimes(ticket, new Date(), new Date(), () => undefined);
  const timer = setInterval(renew, WRITER_LEASE_MS / 4).unref();
  return () => clearInterval(timer);
}

/** For a ticket that is kept alive, and whose `owner` starts with an `ownerPrefix`. It holds until the `deadline` at most. */
export function isKeptAlive(ticket: string, owner: string, deadline: number): boolean {
  const [pid, where] = owner.split("-");
  if (where === machine()) return isAlive(deadline, Number(pid));
  const renewed = fs.statSync(ticket, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return isAlive(Math.min(deadline, leaseEnd(renewed, WRITER_LEASE_MS)));
}

const lockFolderOf = (file: string): string => path.join(path.dirname(file), `.${path.basename(file)}${LOCK_SUFFIX}`);

/** Whether no other ticket in the folders is alive. Dead ones are cleared only beside our own, where a sandbox may write. */
function isAlone(own: string, folders: string[]): boolean {
  const others = folders.flatMap((folder) => namesIn(folder).map((name) => path.join(folder, name)));
  return others.every((ticket) => {
    if (ticket === own) return true;
    if (hasLiveOwner(ticket, WRITER_LEASE_MS)) return false;
    if (path.dirname(ticket) === path.dirname(own)) fs.rmSync(ticket, { force: true });
    return true;
  });
}

/**
 * Runs `work` while holding the lock on a file, and on its `copies` in other checkouts. We put a ticket into a folder
 * beside the file and then look for others: of two at once, at least one sees the other and steps back.
 *
 * Lock libraries wait out a dead holder's time-out; here the next writer clears it at once. The ticket is also the
 * temporary file to rename into place, so a writer that lost the lock cannot commit.
 */
export async function withLock<T>(
  file: string,
  work: (ticket: string) => T | Promise<T>,
  copies: string[] = [],
): Promise<T> {
  const folder = lockFolderOf(file);
  const folders = [folder, ...copies.map(lockFolderOf)];
  const ticket = path.join(folder, ownerPrefix() + randomBytes(4).toString("hex"));
  const deadline = Date.now() + GIVE_UP_MS;
  for (let tries = 1; Date.now() < deadline; tries++) {
    if (isAlone(ticket, folders)) {
      const letGo = keepAlive(ticket);
      try {
        fs.mkdirSync(folder, { recursive: true });
        fs.writeFileSync(ticket, "", { flag: "wx" });
        if (isAlone(ticket, folders)) return await work(ticket);
      } catch (error) {
        // The last holder removed the folder under us, or someone took our ticket for abandoned.
        if (errorCode(error) !== "ENOENT" || fs.existsSync(ticket)) throw error;
      } finally {
        letGo();
        fs.rmSync(ticket, { force: true });
        try {
          fs.rmdirSync(folder);
        } catch {
          // Another writer's ticket is in it.
        }
      }
    }
    await sleep(Math.random() * Math.min(tries * 10, 150));
  }
  throw new TaskError(`${path.basename(file)} is locked by another writer. Nothing was written. Try again.`);
}
