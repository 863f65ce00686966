// Each copy has a slot: <home>/<project>/<number>. Whoever has the only live ticket in a slot owns it.
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { digest } from "../../../task/digest";
import { TaskError } from "../../../task/errors";
import { errorCode, isInside, namesIn, realPath, stateHome } from "../../files/paths";
import { Pacer, remove, statOf, textOrEmpty } from "./disk";

const DAY_MS = 86_400_000;
const KEPT_DAYS = 5;
/** How long a project's second and later copies are kept. A ticket ends then too, as its process id may be reused. */
const SPARE_DAYS = 1;
const MOST_SLOTS = 100;
const TICKET = "owner-";
/** Holds the project's path. Its time is that of the last use. */
const LABEL = "project";

export interface Slot {
  folder: string;
  /** Shows that the slot is still in use. */
  renew(): void;
  release(): void;
}

/** A process id means something only on its machine, and there only inside its sandbox. */
function machine(): string {
  const namespace = "/proc/self/ns/pid";
  return digest(os.hostname() + (statOf(namespace) ? fs.readlinkSync(namespace) : ""), 12);
}

const ageInDays = (file: string): number => (Date.now() - (statOf(file)?.mtimeMs ?? 0)) / DAY_MS;

function isLive(ticket: string): boolean {
  const [, pid, where] = path.basename(ticket).split("-");
  try {
    if (where === machine()) process.kill(Number(pid), 0);
  } catch (error) {
    if (errorCode(error) !== "EPERM") return false;
  }
  return ageInDays(ticket) < SPARE_DAYS;
}

const ticketsIn = (folder: string): string[] =>
  namesIn(folder)
    .filter((name) => name.startsWith(TICKET))
    .map((name) => path.join(folder, name));

/** Returns our ticket, unless the slot is someone else's. */
function claim(folder: string): string | undefined {
  if (ticketsIn(folder).some(isLive)) return undefined;
  const ticket = path.join(folder, `${TICKET}${process.pid}-${machine()}-${randomBytes(4).toString("hex")}`);
  try {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    fs.writeFileSync(ticket, "", { flag: "wx" });
  } catch (error) {
    // Someone who was clearing the slot away has just finished.
    if (errorCode(error) === "ENOENT") return undefined;
    throw error;
  }
  const others = ticketsIn(folder).filter((other) => other !== ticket);
  const isTaken = others.some(isLive);
  for (const withdrawn of isTaken ? [ticket] : others) fs.rmSync(withdrawn, { force: true });
  return isTaken ? undefined : ticket;
}

const homes = (): string[] => [
  path.join(realPath(stateHome()), "scratch"),
  path.join(realPath(os.tmpdir()), `taskstate-scratch-${process.getuid?.() ?? "user"}`),
];

/** In a shared temp folder, another user may have made the name first. */
function isOurFolder(folder: string): boolean {
  const stats = statOf(folder);
  return !!stats?.isDirectory() && stats.uid === (process.getuid?.() ?? stats.uid);
}

function takeSlotIn(home: string, root: string): Slot {
  fs.mkdirSync(home, { recursive: true, mode: 0o700 });
  if (!isOurFolder(home))
    throw new TaskError(`Could not make a copy of the project: ${home} is not a folder of yours.`);
  fs.chmodSync(home, 0o700);
  for (let number = 0; number < MOST_SLOTS; number++) {
    const folder = path.join(home, digest(root, 12), String(number));
    const ticket = claim(folder);
    if (!ticket) continue;
    const release = (): void => fs.rmSync(ticket, { force: true });
    const renew = (): void => {
      fs.writeFileSync(path.join(folder, LABEL), root);
      fs.utimesSync(ticket, new Date(), new Date());
    };
    try {
      renew();
    } catch (error) {
      release();
      throw error;
    }
    return { folder, renew, release };
  }
  throw new TaskError(`Could not make a copy of the project: ${MOST_SLOTS} copies of this project are in use.`);
}

/** Takes the first free slot of a project, given by its real path. */
export function takeSlot(root: string): Slot {
  let failure: unknown = new TaskError("Could not make a copy of the project: there is no place outside the project.");
  for (const home of homes().filter((folder) => !isInside(root, folder))) {
    try {
      return takeSlotIn(home, root);
    } catch (error) {
      failure = error;
    }
  }
  throw failure;
}

function isAbandoned(folder: string): boolean {
  const label = path.join(folder, LABEL);
  if (!fs.existsSync(textOrEmpty(label))) return true;
  if (path.basename(folder) === "0") return ageInDays(label) > KEPT_DAYS;
  return ticketsIn(folder).length > 0 || ageInDays(label) > SPARE_DAYS;
}

async function clearSlot(folder: string, pacer: Pacer): Promise<void> {
  const ticket = claim(folder);
  if (!ticket) return;
  try {
    // Without its label, a slot that is left half removed counts as abandoned.
    await remove(path.join(folder, LABEL), pacer);
    for (const name of namesIn(folder)) if (!name.startsWith(TICKET)) await remove(path.join(folder, name), pacer);
  } finally {
    fs.rmSync(ticket, { force: true });
  }
  fs.rmdirSync(folder);
  fs.rmdirSync(path.dirname(folder));
}

/** Removes the copies of all projects that nobody will come back to. */
export async function clearAbandonedSlots(): Promise<void> {
  const pacer = new Pacer();
  const foldersIn = (folder: string): string[] =>
    namesIn(folder)
      .map((name) => path.join(folder, name))
      .filter(isOurFolder);
  const slots = homes().filter(isOurFolder).flatMap(foldersIn).flatMap(foldersIn);
  // What cannot be removed today is tried again the next time.
  for (const folder of slots) if (isAbandoned(folder)) await clearSlot(folder, pacer).catch(() => undefined);
}
