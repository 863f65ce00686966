import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { environment } from "../../common/io/caller";
import { textOf } from "../../common/io/paths";
import { gitFoldersOf } from "../../history/io/worktrees";
import { diskPath } from "./file-names";
import { git, gitLine, lines } from "./git";

const LFS_VERSION = "version https://git-lfs.github.com/spec/v1\n";
const LFS_POINTER_BYTES = 1024;
const FEW_FILES = 50;
const SMALL_BYTES = 256 * 1024;

/** The id that git gives some content, in a repository whose ids have that length. */
export function blobId(content: Buffer, idLength: number): string {
  return createHash(idLength === 64 ? "sha256" : "sha1")
    .update(`blob ${content.length}\0`)
    .update(content)
    .digest("hex");
}

/** Those of the files that a commit would hand to Git LFS. */
async function lfsFilesAmong(root: string, files: string[]): Promise<Set<string>> {
  if (files.length === 0) return new Set();
  const fields = (await git(root, ["check-attr", "--stdin", "-z", "filter"], `${files.join("\0")}\0`)).split("\0");
  // Each answer is the path, the attribute and its value.
  const marked = files.filter((_, index) => fields[index * 3 + 2] === "lfs");
  if (marked.length === 0) return new Set();
  // Where LFS is not set up, the only values are the empty ones with which we turn it off.
  const filter = await gitLine(root, ["config", "--get-regexp", "^filter\\.lfs\\.(clean|process)$", "."]);
  return new Set(filter ? marked : []);
}

/** What the LFS filter would make of a file. The filter itself also stores a copy under `.git`. */
async function lfsPointerOf(file: string | Buffer): Promise<Buffer> {
  const { size } = fs.statSync(file);
  if (size < LFS_POINTER_BYTES) {
    const content = fs.readFileSync(file);
    const isPointer = content.toString().startsWith(LFS_VERSION) && content.includes("\noid sha256:");
    if (size === 0 || isPointer) return content;
  }
  const hash = createHash("sha256");
  for await (const chunk of fs.createReadStream(file)) hash.update(chunk as Buffer);
  return Buffer.from(`${LFS_VERSION}oid sha256:${hash.digest("hex")}\nsize ${size}\n`);
}

const quoted = (file: string): string =>
  `"${file.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n").replaceAll("\r", "\\r")}"\n`;

/** Git does the hashing, so that line-end conversion and filters apply. */
async function hashFiles(root: string, files: string[], inLfs: Set<string>): Promise<Map<string, string>> {
  if (files.length === 0) return new Map();
  const plain = files.filter((file) => !inLfs.has(file));
  const listing = await git(root, ["hash-object", "--stdin-paths"], plain.map(quoted).join(""));
  const ids = new Map(lines(listing).map((id, index) => [plain[index] ?? "", id]));
  if (inLfs.size === 0) return ids;
  const idLength = (await git(root, ["hash-object", "--stdin"])).trim().length;
  for (const file of inLfs) ids.set(file, blobId(await lfsPointerOf(diskPath(root, file)), idLength));
  return ids;
}

/** Whether an attribute may make git store other bytes than a file has, line ends aside. */
function mayConvert(root: string, files: string[]): boolean {
  const folders = files.flatMap((file) => file.split("/").map((_, depth, parts) => parts.slice(0, depth).join("/")));
  const rules = [
    ...[...new Set(folders)].map((folder) => diskPath(root, path.join(folder, ".gitattributes"))),
    path.join(gitFoldersOf(root).shared, "info", "attributes"),
    path.join(environment().XDG_CONFIG_HOME || path.join(os.homedir(), ".config"), "git", "attributes"),
  ];
  const settings = [path.join(gitFoldersOf(root).shared, "config"), path.join(os.homedir(), ".gitconfig")];
  return (
    rules.some((file) => /\b(?:filter|ident|working-tree-encoding)\b/.test(textOf(file) ?? "")) ||
    settings.some((file) => /attributesfile/i.test(textOf(file) ?? ""))
  );
}

/** The ids of a few small files that git would store as they are, which saves starting it twice. */
function plainIds(root: string, files: string[], idLength: number): Map<string, string> | undefined {
  if (files.length > FEW_FILES || mayConvert(root, files)) return undefined;
  const ids = new Map<string, string>();
  for (const file of files) {
    const place = diskPath(root, file);
    const content = fs.statSync(place).size <= SMALL_BYTES ? fs.readFileSync(place) : undefined;
    if (!content || content.includes("\r")) return undefined;
    ids.set(file, blobId(content, idLength));
  }
  return ids;
}

/** The id that a commit would give each file, and which of them it would hand to Git LFS. */
export async function idsOf(
  root: string,
  files: string[],
  idLength: number | undefined,
): Promise<{ ids: Map<string, string>; inLfs: Set<string> }> {
  const ids = idLength && files.length > 0 ? plainIds(root, files, idLength) : undefined;
  if (ids) return { ids, inLfs: new Set() };
  const inLfs = await lfsFilesAmong(root, files);
  return { ids: await hashFiles(root, files, inLfs), inLfs };
}
