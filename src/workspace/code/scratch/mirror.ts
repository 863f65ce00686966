// Brings a folder into line with a plan, and touches only what differs.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { TaskError } from "../../../task/errors";
import { errorCode } from "../../files/paths";
import { readTree } from "../working-tree";
import { ensureFolder, onDisk, stampOf, statOf, type Pacer } from "./disk";
import { Ledger } from "./ledger";
import { place, type Placed } from "./place";
import { foldersOf, type Entry, type Plan } from "./plan";
import type { Relocation } from "./relocation";
import { sweep, type Gap } from "./sweep";

/** Dependencies are copied by other threads. This many are under way, so that those are busy between two pauses. */
const LANES = 192;

const changedMeanwhile = (file: string): TaskError =>
  new TaskError(`${file} changed while the scratch copy was being made.`);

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

/** Resolves or rejects only when every lane has stopped. */
async function inLanes(queues: Iterator<Gap>[], fill: (gap: Gap) => Promise<void>, pacer: Pacer): Promise<void> {
  const failures: unknown[] = [];
  const lane = async (queue: Iterator<Gap>): Promise<void> => {
    for (let next = queue.next(); !next.done && failures.length === 0; next = queue.next()) {
      if (pacer.isDue()) await pacer.pause();
      await fill(next.value);
    }
  };
  await Promise.all(queues.map((queue) => lane(queue).catch((error: unknown) => failures.push(error))));
  if (failures.length > 0) throw failures[0];
}

const isDependency = ({ entry }: Gap): boolean => entry.kind === "extra" && entry.role === "dependency";

/** Makes `plan.copy` hold what is planned, and leaves its `.git` alone. Returns the suspicions about its files. */
export async function mirror(plan: Plan, ledgerFile: string, relocation: Relocation, pacer: Pacer): Promise<string[]> {
  await ensureFolder(plan.copy, pacer);
  const { ledger, gaps, folderRows } = await sweep(plan, await Ledger.read(ledgerFile), pacer);
  if (gaps.some(({ entry, isAgain }) => isAgain && entry.kind !== "extra"))
    await waitForNewSecond(ledgerFile, pacer.signal);
  const missing = gaps.map(({ file }) => file);
  for (const folder of foldersOf(missing, plan.emptyFolders)) {
    if (pacer.isDue()) await pacer.pause();
    await ensureFolder(`${plan.copy}/${folder}`, pacer);
  }

  const stamp = (file: string, row: number): void => {
    const stats = statOf(`${plan.copy}/${file}`);
    if (stats) ledger.stamps[row] = stampOf(stats);
  };
  const unconfirmed = new Map<string, string>();
  const fill = async ({ file, entry, row }: Gap): Promise<void> => {
    const { isUnconfirmed, suspicion } = await placeAnew(plan, file, entry, relocation);
    if (isUnconfirmed && entry.kind === "source") unconfirmed.set(file, entry.id);
    if (suspicion) ledger.suspicions.set(file, suspicion);
    stamp(file, row);
  };
  const dependencies = gaps.filter(isDependency).values();
  const others = gaps.filter((gap) => !isDependency(gap) && gap.entry.kind !== "link").values();
  await inLanes([...Array.from({ length: LANES }, () => dependencies), others], fill, pacer);
  // Windows needs a link's target to be there first.
  await inLanes([gaps.filter(({ entry }) => entry.kind === "link").values()], fill, pacer);

  if (unconfirmed.size > 0) {
    const { files: ids } = await readTree(plan.real);
    for (const [file, id] of unconfirmed) if (ids.get(file) !== id) throw changedMeanwhile(file);
  }
  for (const [folder, row] of folderRows) {
    if (pacer.isDue()) await pacer.pause();
    stamp(folder, row);
  }
  await ledger.write(ledgerFile);
  return [...ledger.suspicions.values()];
}
