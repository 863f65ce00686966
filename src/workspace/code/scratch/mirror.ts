// Brings a folder into line with a plan, and touches only what differs.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { TaskError } from "../../../task/errors";
import { errorCode } from "../../files/paths";
import { ignoredPaths } from "../git";
import { readTree } from "../working-tree";
import { ensureFolder, onDisk, stampOf, statOf, type Pacer } from "./disk";
import { Ledger } from "./ledger";
import { place } from "./place";
import { foldersOf, type Plan } from "./plan";
import type { Relocation } from "./relocation";
import { sweep, type MissingFile } from "./sweep";

/** Files are copied by other threads. This many are under way, so that those are busy between two pauses. */
const LANES = 192;

const changedMeanwhile = (file: string): TaskError =>
  new TaskError(`${file} changed while the project was being copied.`);

/** Some tools compare dates in whole seconds, and would take two versions from one second for the same. */
async function waitForNewSecond(ledgerFile: string, signal?: AbortSignal): Promise<void> {
  const nextSecond = (Math.floor((statOf(ledgerFile)?.mtimeMs ?? 0) / 1000) + 1) * 1000;
  // A file system's clock lags a little.
  const wait = nextSecond + 20 - Date.now();
  if (wait > 0) await sleep(Math.min(wait, 1020), undefined, { signal });
}

/** Resolves or rejects only when every lane has stopped. */
async function inLanes(
  missing: MissingFile[],
  write: (missingFile: MissingFile) => Promise<void>,
  pacer: Pacer,
): Promise<void> {
  const failures: unknown[] = [];
  // Each lane has a stretch of its own, since threads that make files in one folder wait for each other.
  const length = Math.ceil(missing.length / LANES);
  const lane = async (number: number): Promise<void> => {
    for (const missingFile of missing.slice(number * length, (number + 1) * length)) {
      if (pacer.isDue()) await pacer.pause();
      if (failures.length > 0) return;
      await write(missingFile);
    }
  };
  await Promise.all(
    Array.from({ length: LANES }, (_, number) => lane(number).catch((error: unknown) => failures.push(error))),
  );
  if (failures.length > 0) throw failures[0];
}

/** Makes `plan.copy` hold what is planned, and leaves its `.git` alone. Returns the suspicions about its files. */
export async function mirror(plan: Plan, ledgerFile: string, relocation: Relocation, pacer: Pacer): Promise<string[]> {
  await ensureFolder(plan.copy, pacer);
  const { ledger, missing, folderRows } = await sweep(plan, await Ledger.read(ledgerFile), pacer);
  if (missing.some(({ entry, wasThereBefore }) => wasThereBefore && entry.kind !== "extra"))
    await waitForNewSecond(ledgerFile, pacer.signal);
  const names = missing.map(({ file }) => file);
  for (const folder of foldersOf(names, plan.emptyFolders)) {
    if (pacer.isDue()) await pacer.pause();
    await ensureFolder(`${plan.copy}/${folder}`, pacer);
  }

  const stamp = (file: string, row: number, stats = statOf(`${plan.copy}/${file}`)): void => {
    if (stats) ledger.stamps[row] = stampOf(stats);
  };
  const unconfirmed = new Map<string, string>();
  const write = async ({ file, entry, row }: MissingFile): Promise<void> => {
    const { isUnconfirmed, suspicion, stats } = await place(plan, file, entry, relocation);
    if (isUnconfirmed && entry.kind === "source") unconfirmed.set(file, entry.id);
    if (suspicion) ledger.suspicions.set(file, suspicion);
    stamp(file, row, stats);
  };
  // Two names that differ only in case are one file on Windows and macOS. The second waits until the first is written.
  const clashes: MissingFile[] = [];
  const tryToWrite = (missingFile: MissingFile): Promise<void> =>
    write(missingFile).catch((error: unknown) => {
      const code = errorCode(error) ?? "";
      if (missingFile.entry.kind === "source" && ["ENOENT", "EISDIR", "ENOTDIR"].includes(code))
        throw changedMeanwhile(missingFile.file);
      if (code !== "EEXIST") throw error;
      clashes.push(missingFile);
    });
  const files = missing.filter(({ entry }) => entry.kind !== "link");
  await inLanes(files, tryToWrite, pacer);
  // Windows needs a link's target to be there first.
  for (const missingFile of missing.filter(({ entry }) => entry.kind === "link")) {
    if (pacer.isDue()) await pacer.pause();
    await tryToWrite(missingFile);
  }
  for (const missingFile of clashes) {
    fs.unlinkSync(onDisk(`${plan.copy}/${missingFile.file}`));
    await write(missingFile);
  }

  if (unconfirmed.size > 0) {
    // A source may be one that git has been told to ignore since the approval.
    const ignored = await ignoredPaths(plan.real, [...unconfirmed.keys()]);
    const { files: ids } = await readTree(plan.real, [...ignored]);
    for (const [file, id] of unconfirmed) if (ids.get(file) !== id) throw changedMeanwhile(file);
  }
  for (const [folder, row] of folderRows) {
    if (pacer.isDue()) await pacer.pause();
    stamp(folder, row);
  }
  await ledger.write(ledgerFile);
  return [...ledger.suspicions.values()];
}
