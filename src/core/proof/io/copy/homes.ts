// Where copies are made, and the removal of those that their owner could not remove.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { digest } from "../../../common/digest";
import { TaskError } from "../../../common/errors";
import { environment } from "../../../common/io/caller";
import { errorCode, isInside, namesIn, realPath, stateHome } from "../../../common/io/paths";
import { remove, statOf } from "./disk";

const DAY_MS = 86_400_000;
const USER = process.getuid?.() ?? "user";
/** The name of a copy's folder says whose it is: the process id and the machine. */
const OWNER = /^(?:owner-)?(\d+)-(\w+)-\w+$/;

function homes(): string[] {
  const others =
    process.platform === "win32"
      ? [path.join(environment().SystemRoot ?? "C:\\Windows", "Temp")]
      : ["/tmp", "/var/tmp"];
  return [...new Set([os.tmpdir(), ...others])].map((folder) => path.join(realPath(folder), `taskstate-${USER}`));
}

/** A process id means something only on its machine, and there only inside its sandbox. */
function machine(): string {
  const namespace = "/proc/self/ns/pid";
  return digest(os.hostname() + (statOf(namespace) ? fs.readlinkSync(namespace) : ""), 12);
}

/** No link, and not made by another user who shares the temporary folder. */
function isOurFolder(folder: string): boolean {
  const stats = statOf(folder);
  return !!stats?.isDirectory() && stats.uid === (process.getuid?.() ?? stats.uid);
}

/** Makes an empty folder that only this user can read. Its path has no dot, since many tools skip hidden folders. */
export function makeOwnFolder(project: string): string {
  let failure: unknown = new TaskError("there is no temporary folder outside it with no dot in its path");
  for (const home of homes().filter((folder) => !folder.includes(".") && !isInside(project, folder))) {
    try {
      fs.mkdirSync(home, { recursive: true, mode: 0o700 });
      if (isOurFolder(home)) return fs.mkdtempSync(path.join(home, `${process.pid}-${machine()}-`));
    } catch (error) {
      failure = error;
    }
  }
  throw failure;
}

function hasLiveOwner(file: string): boolean {
  const [, pid, where] = OWNER.exec(path.basename(file)) ?? [];
  if (!pid) return false;
  // An owner in another sandbox cannot be asked, but each of its runs renews the folder's time.
  if (where !== machine()) return Date.now() - (statOf(file)?.mtimeMs ?? 0) < DAY_MS;
  try {
    return process.kill(Number(pid), 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

const pathsIn = (folder: string, name: RegExp): string[] =>
  isOurFolder(folder) ? namesIn(folder).flatMap((each) => (name.test(each) ? path.join(folder, each) : [])) : [];

/** Removes every copy that no proof is using. It never rejects: what cannot be removed is tried at the next call. */
export async function removeAbandonedCopies(): Promise<void> {
  const abandoned = homes()
    .flatMap((home) => pathsIn(home, OWNER))
    .filter((folder) => !hasLiveOwner(folder));
  // Release 0.1.0 keeps its copies in <home>/<project>/<number>, with a file in each that names its owner.
  const kept = [path.join(stateHome(), "scratch"), path.join(os.tmpdir(), `taskstate-scratch-${USER}`)]
    .flatMap((home) => pathsIn(home, /^[\da-f]{12}$/))
    .filter((project) => !pathsIn(project, /^\d+$/).some((copy) => pathsIn(copy, OWNER).some(hasLiveOwner)));
  for (const folder of [...abandoned, ...kept]) await remove(folder).catch(() => undefined);
}
