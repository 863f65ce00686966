import { createHash } from "node:crypto";
import fs from "node:fs";
import { diskPath } from "../file-names";
import { blobId, type FileIds } from "../tree";
import { git, gitBytes, lines, records } from "./git";

/** The content of each blob that exists and that `fits`. */
export async function readBlobs(
  root: string,
  ids: string[],
  fits: (id: string, size: number) => boolean,
): Promise<Map<string, Buffer>> {
  const blobs = new Map<string, Buffer>();
  if (ids.length === 0) return blobs;
  const sizes = await git(root, ["cat-file", "--batch-check"], `${ids.join("\n")}\n`);
  const wanted = [...sizes.matchAll(/^(\w+) blob (\d+)$/gm)]
    .map(([, id = "", size]) => ({ id, size: Number(size) }))
    .filter(({ id, size }) => fits(id, size));
  if (wanted.length === 0) return blobs;
  const batch = await gitBytes(root, ["cat-file", "--batch"], wanted.map(({ id }) => `${id}\n`).join(""));
  // Each blob is a line about it, its content and a line end.
  let at = 0;
  for (const { id, size } of wanted) {
    const start = batch.indexOf("\n", at) + 1;
    blobs.set(id, batch.subarray(start, start + size));
    at = start + size + 1;
  }
  return blobs;
}

const LFS_VERSION = "version https://git-lfs.github.com/spec/v1\n";
const LFS_POINTER_BYTES = 1024;

/** Those of the files that a commit would hand to Git LFS. */
async function lfsFilesAmong(root: string, files: string[]): Promise<string[]> {
  const fields = (await git(root, ["check-attr", "--stdin", "-z", "filter"], `${files.join("\0")}\0`)).split("\0");
  // Each answer is the path, the attribute and its value.
  return files.filter((_, index) => fields[index * 3 + 2] === "lfs");
}

/** What the LFS filter would make of a file. The filter itself cannot be asked, since it stores a copy under `.git`. */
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

const LARGEST_TEXT = 16 * 1024 * 1024;
/** A command line is short on Windows. */
const NAMES_AT_ONCE = 100;

/** The id of a file as it is, if `id` differs from that only by the line ends. */
function idWithCrlf(file: string | Buffer, id: string): string | undefined {
  if (fs.statSync(file).size > LARGEST_TEXT) return undefined;
  const bytes = fs.readFileSync(file);
  if (bytes.includes(0) || !bytes.includes("\r\n")) return undefined;
  const converted = Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1");
  return blobId(converted, id.length) === id ? blobId(bytes, id.length) : undefined;
}

/**
 * Where git guesses what is text, a commit leaves the line ends of a file that is stored with CRLF already.
 * `hash-object` does not look at the index, and converts them. These are the ids that it got wrong.
 */
async function idsOfStoredCrlf(root: string, ids: FileIds): Promise<FileIds> {
  const asTheyAre: FileIds = new Map();
  for (const [file, id] of ids) {
    const own = idWithCrlf(diskPath(root, file), id);
    if (own) asTheyAre.set(file, own);
  }
  const names = [...asTheyAre.keys()].map((file) => `:(literal)${file}`);
  const kept = new Set<string>();
  while (names.length > 0)
    for (const entry of records(await git(root, ["ls-files", "--eol", "-z", "--", ...names.splice(0, NAMES_AT_ONCE)])))
      kept.add(/^i\/(?:crlf|mixed) +w\/\S* +attr\/(?:text=auto[^\t]*| *)\t(.*)$/s.exec(entry)?.[1] ?? "");
  return new Map([...asTheyAre].filter(([file]) => kept.has(file)));
}

/** The id that a commit would give each file, after line-end conversion and filters, and which would go to Git LFS. */
export async function hashFiles(
  root: string,
  files: string[],
  { hasLfs, index }: { hasLfs: boolean; index: FileIds },
): Promise<{ ids: Map<string, string>; inLfs: Set<string> }> {
  if (files.length === 0) return { ids: new Map(), inLfs: new Set() };
  const [hashes, inLfs] = await Promise.all([
    git(root, ["hash-object", "--stdin-paths"], files.map(quoted).join("")).then(lines),
    hasLfs ? lfsFilesAmong(root, files) : [],
  ]);
  const ids = new Map(hashes.map((id, index) => [files[index] ?? "", id]));
  for (const [file, id] of await idsOfStoredCrlf(root, new Map([...ids].filter(([file]) => index.has(file)))))
    ids.set(file, id);
  for (const file of inLfs) ids.set(file, blobId(await lfsPointerOf(diskPath(root, file)), hashes[0]?.length));
  return { ids, inLfs: new Set(inLfs) };
}
