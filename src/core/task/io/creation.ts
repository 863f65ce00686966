import fs from "node:fs";
import path from "node:path";
import { digest } from "../../common/digest";
import { realPath, stateHome } from "../../common/io/paths";
import { identityOf, type Task } from "../model";

// An edit replaces the file, and with it its creation time. Approval needs that to tell which commits came after it.

const noteFile = (file: string, task: Task): string =>
  path.join(stateHome(), "created", digest(`${realPath(file)}\n${identityOf(task)}`));

/** Keeps the file's creation time, the first time that it is about to be edited. */
export function noteCreation(file: string, task: Task): void {
  const note = noteFile(file, task);
  try {
    const { birthtimeMs, mtimeMs } = fs.statSync(file);
    fs.mkdirSync(path.dirname(note), { recursive: true });
    // Some file systems keep no creation time, and give 0.
    fs.writeFileSync(note, String(Math.min(birthtimeMs || Infinity, mtimeMs)), { flag: "wx" });
  } catch {
    // It is noted already, or cannot be. Neither is a reason to refuse the edit.
  }
}

export function creationOf(file: string, task: Task): Date | undefined {
  const note = noteFile(file, task);
  const ms = fs.existsSync(note) ? Number(fs.readFileSync(note, "utf8")) : 0;
  return ms ? new Date(ms) : undefined;
}
