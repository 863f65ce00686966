// Removes from a copy all that is not as planned.
import { isOurs } from "../by-products";
import { childOf, list, parentOf, remove, stampOf, statOf, makeWritable, type Pacer } from "./disk";
import { isCargoCache } from "./kinds";
import { Ledger } from "./ledger";
import { foldersOf, type Entry, type Plan } from "./plan";

/** The stamp of what is not to be trusted. It equals no number. */
const UNKNOWN = NaN;
const FOLDER = "folder";

export interface MissingFile {
  file: string;
  entry: Entry;
  /** Its row in the ledger, which gets a stamp once the file is written. */
  row: number;
  wasThereBefore: boolean;
}

export interface Swept {
  ledger: Ledger;
  missing: MissingFile[];
  /** The row of each folder that holds only what is planned, and so can be stamped once it is filled. */
  folderRows: Map<string, number>;
}

/** An ignored file is given an old date, so a cache that goes by dates would miss that it changed. */
const wouldFoolCaches = (file: string, entry: Entry): boolean =>
  entry.kind === "extra" && entry.role !== "dependency" && !isOurs(file) && !/(?:^|\/)target\//.test(file);

/** Removes something that is not planned, but for caches. Resolves to whether a cache stays. */
async function removeAroundCaches(plan: Plan, file: string, pacer: Pacer): Promise<boolean> {
  const full = `${plan.copy}/${file}`;
  const stats = statOf(full);
  let holdsCache = false;
  if (stats?.isDirectory()) {
    if (isCargoCache(plan.real, file)) return true;
    makeWritable(full, stats);
    for (const { name } of list(full)) if (await removeAroundCaches(plan, `${file}/${name}`, pacer)) holdsCache = true;
  }
  if (!holdsCache) await remove(full, pacer);
  return holdsCache;
}

export async function sweep(plan: Plan, before: Ledger, pacer: Pacer): Promise<Swept> {
  const swept: Swept = { ledger: new Ledger(), missing: [], folderRows: new Map() };
  const { ledger, missing, folderRows } = swept;
  const isStillPlanned = new Uint8Array(before.paths.length);
  // A folder's stamp changes when it gains or loses a name, so only these need to be listed.
  const toList = new Set([""]);
  const present = new Set([""]);

  // Parents come first, so that nothing is looked up through a link that a run left in place of a folder.
  for (const folder of foldersOf(plan.entries.keys(), plan.emptyFolders)) {
    if (pacer.isDue()) await pacer.pause();
    folderRows.set(folder, ledger.add(folder, FOLDER, UNKNOWN));
    const row = before.rowOf(folder) ?? -1;
    isStillPlanned[row] = 1;
    const full = `${plan.copy}/${folder}`;
    const stats = statOf(full);
    if (stats?.isDirectory()) {
      makeWritable(full, stats);
      present.add(folder);
      if (before.stamps[row] !== stampOf(stats)) toList.add(folder);
    } else if (stats) await remove(full, pacer);
  }

  let keepsCaches = true;
  for (const [file, entry] of plan.entries) {
    if (ledger.paths.length % 64 === 0 && pacer.isDue()) await pacer.pause();
    const row = before.rowOf(file);
    if (row !== undefined) isStillPlanned[row] = 1;
    const isSameOrigin = row !== undefined && before.origins[row] === entry.origin;
    const stats = isSameOrigin ? statOf(`${plan.copy}/${file}`) : undefined;
    if (row !== undefined && stats && before.stamps[row] === stampOf(stats)) {
      ledger.add(file, entry.origin, stampOf(stats));
      continue;
    }
    if (!isSameOrigin && wouldFoolCaches(file, entry)) keepsCaches = false;
    if (present.has(parentOf(file))) await remove(`${plan.copy}/${file}`, pacer);
    before.suspicions.delete(file);
    missing.push({ file, entry, row: ledger.add(file, entry.origin, UNKNOWN), wasThereBefore: row !== undefined });
  }
  for (const [file, phrase] of before.suspicions) if (plan.entries.has(file)) ledger.suspicions.set(file, phrase);

  before.paths.forEach((file, row) => {
    if (!isStillPlanned[row] && present.has(parentOf(file))) toList.add(parentOf(file));
  });
  const withCaches: string[] = [];
  for (const folder of toList) {
    if (pacer.isDue()) await pacer.pause();
    // Where case does not count, it may have gone under its earlier spelling.
    if (!statOf(`${plan.copy}/${folder}`)) continue;
    for (const { name } of list(`${plan.copy}/${folder}`)) {
      const file = childOf(folder, name);
      if (file === ".git" || plan.entries.has(file) || folderRows.has(file)) continue;
      if (!keepsCaches) await remove(`${plan.copy}/${file}`, pacer);
      else if (await removeAroundCaches(plan, file, pacer)) withCaches.push(folder);
    }
  }
  for (const folder of withCaches) folderRows.delete(folder);
  return swept;
}
