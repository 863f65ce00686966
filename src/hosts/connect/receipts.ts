import fs from "node:fs";
import path from "node:path";
import { digest, namesIn, realPath, stateHome } from "../../core";
import { Marks } from "../hooks/marks";

// Disconnecting cannot see whether an empty list, file or folder was there before us, so connecting keeps a note.

const receipts = (): Marks => new Marks(path.join(stateHome(), "receipts"));
const nameOf = (kind: "file" | "folder", place: string): string => `${kind}-${digest(realPath(place))}`;

/** A file's text before it was connected, where taking our entries out would not give that back. */
export function originalOf(file: string, connectedText: string): string | undefined {
  // Earlier releases named the note after the connected text.
  return receipts().get(nameOf("file", file)) ?? receipts().get(digest(`${file}\n${connectedText}`));
}

export function noteOriginal(file: string, text: string | undefined): void {
  if (text === undefined) receipts().take(nameOf("file", file));
  else receipts().set(nameOf("file", file), text);
}

/** The folders between a file and the root, the innermost first. */
function foldersOf(root: string, file: string): string[] {
  const folder = path.dirname(file);
  return folder === "." ? [] : [path.join(root, folder), ...foldersOf(root, folder)];
}

/** To be called before any of the files is written. */
export function noteFolders(root: string, files: string[]): void {
  for (const folder of files.flatMap((file) => foldersOf(root, file))) {
    const name = nameOf("folder", folder);
    if (!fs.existsSync(folder)) receipts().set(name, "ours");
    else if (namesIn(folder).length === 0) receipts().set(name, "theirs");
    // One that holds something may be ours, from an earlier connect.
    else receipts().claim(name, "theirs");
  }
}

/** Removes the folders that a deleted file leaves empty, unless they were there before us. */
export function removeOurFolders(root: string, file: string): void {
  for (const folder of foldersOf(root, file)) {
    const name = nameOf("folder", folder);
    if (!fs.lstatSync(folder).isDirectory() || namesIn(folder).length > 0 || receipts().get(name) === "theirs") return;
    fs.rmdirSync(folder);
    receipts().take(name);
  }
}
