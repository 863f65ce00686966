// Brings a folder into line with a plan, and touches only what differs.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { TaskError } from "../../../task/errors";
import { errorCode } from "../../files/paths";
import { isOurs } from "../by-products";
import { readTree } from "../working-tree";
import { childOf, ensureFolder, list, onDisk, remove, stampOf, statOf, unlock, type Pacer } from "./disk";
import { isCargoCache } from "./kinds";
import { readLedger, writeLedger, type Ledger } from "./ledger";
import { place, type Placed } from "./place";
import { foldersOf, type Entry, type Plan } from "./plan";
import type { Relocation } from "./relocation";

const changedMeanwhile = (file: string): TaskError =>
  new TaskError(`${file} changed while the scratch copy was being made.`);

/** An ignored file is given an old date, so a cache that goes by dates would miss that it changed. */
function hasUnseenChange(plan: Plan, before: Ledger): boolean {
  for (const [file, entry] of plan.entries) {
    if (entry.kind !== "extra" || entry.role === "dependency" || before.get(file)?.origin === entry.origin) continue;
    if (!isOurs(file) && !/(?:^|\/)target\//.test(file)) return true;
  }
  return false;
}

/** Removes all that is not as planned. Returns the files that are. */
async function sweep(plan: Plan, folders: Set<string>, before: Ledger, pacer: Pacer): Promise<Ledger> {
  const intact: Ledger = new Map();
  const keepsCaches = !hasUnseenChange(plan, before);

  /** Resolves to whether the folder holds a cache that stays. */
  async function sweepFolder(folder: string): Promise<boolean> {
    if (pacer.isDue()) await pacer.pause();
    let holdsCache = false;
    for (const { name } of list(`${plan.copy}/${folder}`)) {
      const file = childOf(folder, name);
      if (file === ".git") continue;
      const full = `${plan.copy}/${file}`;
      const stats = statOf(full);
      if (stats?.isDirectory() && !plan.entries.has(file)) {
        unlock(full, stats);
        const isCache = keepsCaches && !folders.has(file) && isCargoCache(plan.real, file);
        if (isCache || (await sweepFolder(file))) holdsCache = true;
        else if (!folders.has(file)) await remove(full, pacer);
        continue;
      }
      const line = before.get(file);
      if (stats && line && line.origin === plan.entries.get(file)?.origin && line.stamp === stampOf(stats))
        intact.set(file, line);
      else await remove(full, pacer);
      if (intact.size % 256 === 0 && pacer.isDue()) await pacer.pause();
    }
    return holdsCache;
  }

  await sweepFolder("");
  return intact;
}

/** Some tools compare dates in whole seconds, and would take two versions from one second for the same. */
async function waitForNewSecond(ledgerFile: string, signal?: AbortSignal): Promise<void> {
  const nextSecond = (Math.floor((statOf(ledgerFile)?.mtimeMs ?? 0) / 1000) + 1) * 1000;
  // A file system's clock lags a little.
  const wait = nextSecond + 20 - Date.now();
  if (wait > 0) await sleep(Math.min(wait, 1020), undefined, { signal });
}

async function placeAnew(plan: Plan, file: string, entry: Entry, relocation: Relocation): Promise<Placed> {
  try {
    return await place(plan, file, entry, relocation);
  } catch (error) {
    const code = errorCode(error);
    if (entry.kind === "source" && ["ENOENT", "EISDIR", "ENOTDIR"].includes(code ?? "")) throw changedMeanwhile(file);
    if (code !== "EEXIST") throw error;
    // Two names that differ only in case are one file on Windows and macOS.
    fs.unlinkSync(onDisk(`${plan.copy}/${file}`));
    return place(plan, file, entry, relocation);
  }
}

/** Makes `plan.copy` hold what is planned, and leaves its `.git` alone. Returns the suspicions about its files. */
export async function mirror(plan: Plan, ledgerFile: string, relocation: Relocation, pacer: Pacer): Promise<string[]> {
  await ensureFolder(plan.copy, pacer);
  const folders = foldersOf(plan.entries.keys(), plan.emptyFolders);
  const before = await readLedger(ledgerFile, pacer);
  const ledger = await sweep(plan, folders, before, pacer);

  const files: [string, Entry][] = [];
  const links: [string, Entry][] = [];
  for (const planned of plan.entries)
    if (!ledger.has(planned[0])) (planned[1].kind === "link" ? links : files).push(planned);
  if (files.some(([file, { kind }]) => kind !== "extra" && before.has(file)))
    await waitForNewSecond(ledgerFile, pacer.signal);
  for (const folder of folders) {
    if (pacer.isDue()) await pacer.pause();
    await ensureFolder(`${plan.copy}/${folder}`, pacer);
  }

  const unconfirmed = new Map<string, string>();
  // Windows needs a link's target to be there first.
  for (const [file, entry] of files.concat(links)) {
    if (pacer.isDue()) await pacer.pause();
    const { isUnconfirmed, suspicion = "" } = await placeAnew(plan, file, entry, relocation);
    if (isUnconfirmed && entry.kind === "source") unconfirmed.set(file, entry.id);
    const stats = statOf(`${plan.copy}/${file}`);
    if (stats) ledger.set(file, { origin: entry.origin, stamp: stampOf(stats), suspicion });
  }
  if (unconfirmed.size > 0) {
    const { files: ids } = await readTree(plan.real);
    for (const [file, id] of unconfirmed) if (ids.get(file) !== id) throw changedMeanwhile(file);
  }
  if (files.length + links.length > 0 || ledger.size !== before.size) await writeLedger(ledgerFile, ledger);

  const suspicions: string[] = [];
  for (const { suspicion } of ledger.values()) if (suspicion) suspicions.push(suspicion);
  return suspicions;
}
