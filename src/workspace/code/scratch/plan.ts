import { parentOf } from "./disk";

/** A dependency is installed, an output is built from the sources, and the rest is any other file that git leaves out. */
export type Role = "dependency" | "output" | "other";

/** What one path of a copy should hold. A file with the same `origin` as last time is not written again. */
export type Entry =
  | { kind: "source"; origin: string; id: string }
  | { kind: "given"; origin: string; bytes: Buffer; isExecutable: boolean }
  | { kind: "extra"; origin: string; role: Role; mayHoldProjectPath: boolean; size: number }
  | { kind: "link"; origin: string; target: string; suspicion?: string };

/** All that the copy of a folder should hold, by the path from that folder. */
export class Plan {
  readonly entries = new Map<string, Entry>();
  readonly emptyFolders: string[] = [];

  constructor(
    readonly real: string,
    readonly copy: string,
  ) {}
}

/** Adds a folder and those above it, parents first. */
function addFolder(folders: Set<string>, folder: string): void {
  if (folder === "" || folders.has(folder)) return;
  addFolder(folders, parentOf(folder));
  folders.add(folder);
}

/** The folders that hold the files, and the empty ones, parents first. */
export function foldersOf(files: Iterable<string>, empty: string[] = []): Set<string> {
  const folders = new Set<string>();
  let last = "";
  for (const file of files) {
    const folder = parentOf(file);
    if (folder !== last) addFolder(folders, folder);
    last = folder;
  }
  for (const folder of empty) addFolder(folders, folder);
  return folders;
}
