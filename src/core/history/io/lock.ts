import { randomBytes } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { TaskError } from "../../common/errors";
import { errorCode, namesIn } from "../../common/io/paths";

export const LOCK_SUFFIX = ".taskstate-lock";
/** After a ticket's name, for a link to the file that it replaces. The link holds the lock on once the ticket is renamed. */
export const OLD_FILE_SUFFIX = "-old";

/** For a holder that cannot be asked: one on another machine, or whose process id was reused. */
const ABANDONED_MS = 20_000;
const GIVE_UP_MS = 90_000;
const host = (): string => os.hostname().replace(/\W/g, "");

function isAbandoned(ticket: string): boolean {
  const [pid, , machine] = path.basename(ticket).split("-");
  try {
    if (machine === host()) process.kill(Number(pid), 0);
  } catch (error) {
    if (errorCode(error) !== "EPERM") return true;
  }
  const stats = fs.statSync(ticket, { throwIfNoEntry: false });
  // A link has the file's own time of writing, however long ago that was.
  const madeAt = ticket.endsWith(OLD_FILE_SUFFIX) ? stats?.ctimeMs : stats?.mtimeMs;
  return Date.now() - (madeAt ?? 0) > ABANDONED_MS;
}

/** Counts the other writers' tickets, and removes those that are abandoned. */
function countRivals(folder: string, own: string): number {
  let count = 0;
  for (const name of namesIn(folder)) {
    const ticket = path.join(folder, name);
    if (ticket === own) continue;
    if (isAbandoned(ticket)) fs.rmSync(ticket, { force: true });
    else count++;
  }
  return count;
}

/**
 * Runs `work` while holding the lock on a file. The lock is a ticket in a folder beside the file: whoever finds no other
 * live ticket holds it. Lock libraries wait out a dead holder's time-out; here the next writer clears it at once.
 * The ticket is also the temporary file to rename into place, so a writer that lost the lock cannot commit.
 */
export async function withLock<T>(file: string, work: (ticket: string) => T | Promise<T>): Promise<T> {
  const folder = path.join(path.dirname(file), `.${path.basename(file)}${LOCK_SUFFIX}`);
  const ticket = path.join(folder, `${process.pid}-${randomBytes(4).toString("hex")}-${host()}`);
  const deadline = Date.now() + GIVE_UP_MS;
  for (let tries = 1; Date.now() < deadline; tries++) {
    if (countRivals(folder, ticket) === 0) {
      try {
        fs.mkdirSync(folder, { recursive: true });
        fs.writeFileSync(ticket, "", { flag: "wx" });
        if (countRivals(folder, ticket) === 0) return await work(ticket);
      } catch (error) {
        // The last holder removed the folder under us, or someone took our ticket for abandoned.
        if (errorCode(error) !== "ENOENT") throw error;
      } finally {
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
