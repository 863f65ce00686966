import fs from "node:fs";
import path from "node:path";
import { digest } from "../../common/digest";
import { realPath, stateHome } from "../../common/io/paths";
import type { FileChange } from "../../findings/change";

// Connecting an agent edits project files. That is a person's doing through us, so it is not the task's change.

const contentKey = (text: string): string => digest(text.replaceAll("\r\n", "\n"));
const noteFile = (file: string, key: string): string =>
  path.join(stateHome(), "own-writes", digest(`${realPath(file)}\n${key}`));

export function noteOwnWrite(file: string, before: string, after: string): void {
  const note = noteFile(file, contentKey(after));
  fs.mkdirSync(path.dirname(note), { recursive: true });
  fs.appendFileSync(note, `${contentKey(before)}\n`);
}

/** True if our own writes, one after another, lead from the base to what the file is now. */
export function isOwnChange(root: string, { file, before, after }: FileChange): boolean {
  if (!after.includes("taskstate")) return false;
  const reached = new Set([contentKey(after)]);
  for (const key of reached) {
    const note = noteFile(path.join(root, file), key);
    if (fs.existsSync(note))
      for (const earlier of fs.readFileSync(note, "utf8").trim().split("\n")) reached.add(earlier);
  }
  return reached.size > 1 && reached.has(contentKey(before));
}
