import { createHash } from "node:crypto";
import fs from "node:fs";
import { diskPath } from "./file-names";
import { git, gitLine, lines } from "./git";

const LFS_VERSION = "version https://git-lfs.github.com/spec/v1\n";
const LFS_POINTER_BYTES = 1024;

/** The id that git gives some content, in a repository whose ids have that length. */
export function blobId(content: Buffer, idLength: number): string {
  return createHash(idLength === 64 ? "sha256" : "sha1")
    .update(`blob ${content.length}\0`)
    .update(content)
    .digest("hex");
}

/** Those of the files that a commit would hand to Git LFS. */
export async function lfsFilesAmong(root: string, files: string[]): Promise<Set<string>> {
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

/** The id that a commit would give each file. Git does the hashing, so that line-end conversion and filters apply. */
export async function hashFiles(root: string, files: string[], inLfs: Set<string>): Promise<Map<string, string>> {
  if (files.length === 0) return new Map();
  const plain = files.filter((file) => !inLfs.has(file));
  const listing = await git(root, ["hash-object", "--stdin-paths"], plain.map(quoted).join(""));
  const ids = new Map(lines(listing).map((id, index) => [plain[index] ?? "", id]));
  if (inLfs.size === 0) return ids;
  const idLength = (await git(root, ["hash-object", "--stdin"])).trim().length;
  for (const file of inLfs) ids.set(file, blobId(await lfsPointerOf(diskPath(root, file)), idLength));
  return ids;
}
