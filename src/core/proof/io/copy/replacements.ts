// Reads files that are not today's: from the approved tests, or from git.
import fs from "node:fs";
import path from "node:path";
import { readBlobs } from "../../../code/io/blobs";
import { checkedOut, REWRITING, withAttributes } from "../../../code/io/checked-out";
import { git, gitLine, records } from "../../../code/io/git";
import { keptCopy } from "../../../code/io/kept-files";
import { TaskError } from "../../../common/errors";
import { system } from "../../../common/io/system";
import { statOf } from "./disk";

const LINK_MODE = "120000";
const EXECUTABLE_MODE = "100755";
const SUBMODULE_MODE = "160000";

const LONGEST_ARGUMENTS = 8000;

/** The modes that a commit gives the files, also inside its submodules. */
async function modesAt(
  root: string,
  commit: string,
  files: string[],
  hasSubmodules = true,
): Promise<Map<string, string>> {
  const wanted = new Set(files);
  const modes = new Map<string, string>();
  const canBeNamed = !hasSubmodules && files.join(" ").length < LONGEST_ARGUMENTS && !files.join().includes("\uFFFD");
  const args = ["--literal-pathspecs", "ls-tree", "-r", "-z", commit, "--", ...(canBeNamed ? files : [])];
  for (const entry of records(await git(root, args))) {
    const tab = entry.indexOf("\t");
    const file = entry.slice(tab + 1);
    if (!entry.startsWith(SUBMODULE_MODE)) {
      if (wanted.has(file)) modes.set(file, entry.slice(0, 6));
      continue;
    }
    const inside = files.filter((name) => name.startsWith(`${file}/`)).map((name) => name.slice(file.length + 1));
    if (inside.length === 0) continue;
    const pointer = entry.slice(entry.lastIndexOf(" ", tab) + 1, tab);
    for (const [name, mode] of await modesAt(path.join(root, file), pointer, inside).catch(() => []))
      modes.set(`${file}/${name}`, mode);
  }
  return modes;
}

/** Those of the files that a checkout may write otherwise than git stores them. Each costs a process. */
async function convertedAmong(repository: string, files: string[]): Promise<Set<string>> {
  const settings = await gitLine(repository, ["config", "--get-regexp", "^core\\.(autocrlf|eol)$"]);
  if (system.isWindows || /autocrlf(?! (?:false|input))|eol crlf/i.test(settings ?? "")) return new Set(files);
  return withAttributes(repository, files, ["eol", ...REWRITING]);
}

/** The content of each file, by its id. `nested` are the repositories inside this one. */
async function readStored(
  root: string,
  nested: string[],
  ids: Map<string, string>,
  isLink: (file: string) => boolean,
  signal?: AbortSignal,
): Promise<Map<string, Buffer>> {
  const contents = new Map<string, Buffer>();
  for (const [file, id] of ids)
    if (statOf(keptCopy(id))?.isFile()) contents.set(file, await fs.promises.readFile(keptCopy(id)));

  for (const prefix of [...nested.map((folder) => `${folder}/`), ""]) {
    const unread = [...ids].filter(([file]) => !contents.has(file) && file.startsWith(prefix));
    if (unread.length === 0) continue;
    const repository = path.join(root, prefix);
    const blobIds = [...new Set(unread.map(([, id]) => id))];
    const names = unread.map(([file]) => file.slice(prefix.length));
    const [blobs, converted] = await Promise.all([
      readBlobs(repository, blobIds, () => true),
      convertedAmong(repository, names),
    ]);
    for (const [file, id] of unread) {
      signal?.throwIfAborted();
      const blob = blobs.get(id);
      const name = file.slice(prefix.length);
      if (!blob) continue;
      contents.set(file, converted.has(name) && !isLink(file) ? await checkedOut(repository, name, id, blob) : blob);
    }
  }
  const missing = [...ids.keys()].find((file) => !contents.has(file));
  if (missing !== undefined)
    throw new TaskError(`The earlier content of ${missing} is neither in git nor among the approved tests.`);
  return contents;
}

/** What a file holds in place of today's content: a blob by git's id, given bytes, or null for no such file. */
export type OtherContent = { id: string } | { bytes: Buffer } | null;

/** A replacement that has been read. A link's bytes are its target. */
export type ReplacedFile = { kind: "file" | "program" | "link"; bytes: Buffer } | null;

function checkPath(file: string): void {
  const parts = file.split(system.isWindows ? /[\\/]/ : "/");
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
  replacements: Map<string, OtherContent>,
  { nested, base, signal }: { nested: string[]; base: string; signal?: AbortSignal },
): Promise<Map<string, ReplacedFile>> {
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

  const changes = new Map<string, ReplacedFile>();
  for (const [file, replacement] of replacements) {
    const bytes = replacement && "bytes" in replacement ? replacement.bytes : stored.get(file);
    const kind = modeOf(file) === EXECUTABLE_MODE ? "program" : "file";
    changes.set(file, bytes ? { kind: hasLinks && isLink(file) ? "link" : kind, bytes } : null);
  }
  return changes;
}
