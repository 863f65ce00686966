// Where copies are made, and the removal of those that their owner could not remove.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { TaskError } from "../../../common/errors";
import { environment } from "../../../common/io/caller";
import { isInside, namesIn, realPath, stateHome } from "../../../common/io/paths";
import { system } from "../../../common/io/system";
import { hasLiveOwner, ownerPrefix } from "../../../history/io/lock";
import { remove, statOf } from "./disk";

/** Each run in a copy renews its folder's time. */
const LEASE_MS = 24 * 3600_000;
const USER = process.getuid?.() ?? "user";
const COPY_NAME = /^\d+-\w+-\w+$/;

function homes(): string[] {
  const others = system.isWindows
    ? [path.join(environment().SystemRoot ?? "C:\\Windows", "Temp")]
    : ["/tmp", "/var/tmp"];
  return [...new Set([os.tmpdir(), ...others])].map((folder) => path.join(realPath(folder), `taskstate-${USER}`));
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
      if (isOurFolder(home)) return fs.mkdtempSync(path.join(home, ownerPrefix()));
    } catch (error) {
      failure = error;
    }
  }
  throw failure;
}

const pathsIn = (folder: string, name: RegExp): string[] =>
  isOurFolder(folder) ? namesIn(folder).flatMap((each) => (name.test(each) ? path.join(folder, each) : [])) : [];

/** Removes every copy that no proof is using. It never rejects: what cannot be removed is tried at the next call. */
export async function removeAbandonedCopies(): Promise<void> {
  const copies = homes().flatMap((home) => pathsIn(home, COPY_NAME));
  // Release 0.1.0 left its copies behind, with their `.env` files.
  const left = [path.join(stateHome(), "scratch"), path.join(os.tmpdir(), `taskstate-scratch-${USER}`)];
  const abandoned = [
    ...copies.filter((copy) => !hasLiveOwner(copy, LEASE_MS)),
    ...left.flatMap((home) => pathsIn(home, /^[\da-f]{12}$/)),
  ];
  for (const copy of abandoned) await remove(copy).catch(() => undefined);
}
