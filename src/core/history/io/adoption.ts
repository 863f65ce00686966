// A history is stored under its file's path. After a move, the evidence that came along still names the old one.
import fs from "node:fs";
import path from "node:path";
import { decisionsFolder, evidenceFolders, HISTORY, namesIn } from "../../common/io/paths";
import { readText, updateFile } from "../../common/io/safe-write";
import { partsOfKey, pathKey } from "./keys";

const historyFolder = (file: string): string => evidenceFolders(file, HISTORY)[0];

/** The keys of the paths at which the task with this `key` had its history, and which are not this one. */
export function formerPaths(file: string, key: string): string[] {
  const own = partsOfKey(key);
  const former = namesIn(historyFolder(file))
    .map(partsOfKey)
    .filter(({ ofPath, ofTask }) => ofTask === own.ofTask && ofPath !== own.ofPath)
    .filter(({ ofPath, ofTask }) => fs.existsSync(path.join(decisionsFolder(), `${ofPath}-${ofTask}.jsonl`)));
  if (former.length === 0) return [];
  // Two files of one folder may have the same title.
  const folder = path.dirname(file);
  const neighbours = new Set(namesIn(folder).map((name) => pathKey(path.join(folder, name))));
  return former.map(({ ofPath }) => ofPath).filter((ofPath) => !neighbours.has(ofPath));
}

/** Puts each journal of the `from` path before its namesake of the `to` path. Resolves to the former. */
async function joinJournals(folder: string, from: string, to: string): Promise<string[]> {
  const journals = namesIn(folder).filter((name) => name.startsWith(`${from}-`) && name.endsWith(".jsonl"));
  for (const name of journals) {
    const earlier = readText(path.join(folder, name)) ?? "";
    await updateFile(path.join(folder, to + name.slice(from.length)), (later = "") => {
      const lines = new Set(`${earlier}\n${later}`.split("\n").filter(Boolean));
      return [...lines].map((line) => `${line}\n`).join("");
    });
  }
  return journals.map((name) => path.join(folder, name));
}

/** Takes over all that was stored for the former paths. Their decisions stay, since this may be a copy. */
export async function adopt(file: string, key: string): Promise<void> {
  const own = partsOfKey(key).ofPath;
  for (const former of formerPaths(file, key)) {
    await joinJournals(decisionsFolder(), former, own);
    for (const journal of await joinJournals(historyFolder(file), former, own)) fs.rmSync(journal);
  }
}
