// Connecting an agent, or answering its question about a permission, edits files of the project and none of its code.
import fs from "node:fs";
import path from "node:path";
import { digest } from "../../common/digest";
import { realPath, relativePath, stateHome, textOf } from "../../common/io/paths";
import { plainText, type FileChange } from "../../findings/change";
import { diskPath } from "../file-names";
import { agentSettingsName } from "../tool-settings";
import type { FileIds } from "../tree";

const INSTRUCTIONS_FILE = /(?:^|\/)(?:AGENTS(?:\.override)?|CLAUDE|GEMINI)\.md$/;
const OUR_INSTRUCTIONS = /\n?<!-- taskstate:begin -->[^]*?<!-- taskstate:end -->\n?/;

/** Instruction files are often links to one another, or to a page of the docs. */
function fileBehind(root: string, file: string): string {
  const place = diskPath(root, file);
  return typeof place === "string" && fs.existsSync(place) ? relativePath(realPath(root), realPath(place)) : file;
}

/**
 * The ids that differ once agents' settings and our own instructions are taken out. Null takes the whole file out. Settings
 * stay where one of the `mentions` names them, since the task is then about them.
 */
export function withoutAgentSetup(
  root: string,
  files: FileIds,
  mentions: string[],
  idOf: (text: string) => string,
): Map<string, string | null> {
  const ids = new Map<string, string | null>();
  for (const file of files.keys()) {
    const settings = agentSettingsName(file);
    if (settings && !mentions.some((text) => text.includes(settings))) ids.set(file, null);
    if (!INSTRUCTIONS_FILE.test(file)) continue;
    const real = fileBehind(root, file);
    const text = files.has(real) ? textOf(diskPath(root, real)) : undefined;
    if (text === undefined) continue;
    if (real !== file) ids.set(file, idOf(real));
    // Connecting ends the last line, if it was open.
    const own = plainText(text).replace(OUR_INSTRUCTIONS, "").trimEnd();
    ids.set(real, own ? idOf(`${own}\n`) : null);
  }
  return ids;
}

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
