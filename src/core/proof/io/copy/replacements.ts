import path from "node:path";
import { gitLine } from "../../../code/io/git";
import { TaskError } from "../../../common/errors";
import { statOf } from "./disk";
import { EXECUTABLE_MODE, LINK_MODE, modesAt, readStored } from "./stored-files";

/** What a file holds in place of today's content: a blob by git's id, given bytes, or null for no such file. */
export type Replacement = { id: string } | { bytes: Buffer } | null;

/** A replacement that has been read. A link's bytes are its target. */
export type Change = { kind: "file" | "program" | "link"; bytes: Buffer } | null;

function checkPath(file: string): void {
  const parts = file.split(process.platform === "win32" ? /[\\/]/ : "/");
  if (path.isAbsolute(file) || parts.some((part) => ["", ".", "..", ".git"].includes(part.toLowerCase())))
    throw new TaskError(`${file} is not a file of the project`);
}

function modeToday(root: string, file: string): string | undefined {
  const stats = statOf(`${root}/${file}`);
  if (stats?.isSymbolicLink()) return LINK_MODE;
  return stats?.isFile() && stats.mode & 0o100 ? EXECUTABLE_MODE : undefined;
}

/** `base` is the commit whose modes and submodules apply to the blobs. */
export async function readReplacements(
  root: string,
  replacements: Map<string, Replacement>,
  { nested, base, signal }: { nested: string[]; base: string; signal?: AbortSignal },
): Promise<Map<string, Change>> {
  const ids = new Map<string, string>();
  for (const [file, replacement] of replacements) {
    checkPath(file);
    if (replacement && "id" in replacement) ids.set(file, replacement.id);
  }
  const atBase = ids.size > 0 ? await modesAt(root, base, [...ids.keys()], nested.length > 0) : undefined;
  const modeOf = (file: string): string | undefined => atBase?.get(file) ?? modeToday(root, file);
  const isLink = (file: string): boolean => ids.has(file) && modeOf(file) === LINK_MODE;
  const stored = await readStored(root, nested, ids, isLink, signal);
  // Where links are turned off, a checkout has a file that holds the target.
  const hasLinks =
    [...ids.keys()].some(isLink) && (await gitLine(root, ["config", "--type=bool", "core.symlinks"])) !== "false";

  const changes = new Map<string, Change>();
  for (const [file, replacement] of replacements) {
    const bytes = replacement && "bytes" in replacement ? replacement.bytes : stored.get(file);
    const kind = modeOf(file) === EXECUTABLE_MODE ? "program" : "file";
    changes.set(file, bytes ? { kind: hasLinks && isLink(file) ? "link" : kind, bytes } : null);
  }
  return changes;
}
