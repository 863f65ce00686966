import { git, gitBytes } from "./git";

const FEW_BLOBS = 50;
const SMALL_BYTES = 1024 * 1024;

type Fits = (id: string, size: number) => boolean;

async function contentsOf(root: string, ids: string[], mostBytes?: number): Promise<[id: string, content: Buffer][]> {
  if (ids.length === 0) return [];
  const batch = await gitBytes(root, ["cat-file", "--batch"], `${ids.join("\n")}\n`, mostBytes);
  const blobs: [string, Buffer][] = [];
  for (let at = 0; at < batch.length;) {
    const start = batch.indexOf("\n", at) + 1;
    // An object that is missing has no size, and no content after its line.
    const [id = "", kind, size] = batch.toString("latin1", at, start - 1).split(" ");
    if (kind === "blob") blobs.push([id, batch.subarray(start, start + Number(size))]);
    at = size === undefined ? start : start + Number(size) + 1;
  }
  return blobs;
}

/** The content of each blob that exists and that `fits`. */
export async function readBlobs(root: string, ids: string[], fits: Fits): Promise<Map<string, Buffer>> {
  // A few blobs are usually small, and then asking for their sizes first would only cost a process.
  const small = ids.length <= FEW_BLOBS ? await contentsOf(root, ids, SMALL_BYTES).catch(() => undefined) : undefined;
  if (small) return new Map(small.filter(([id, content]) => fits(id, content.length)));
  const sizes = await git(root, ["cat-file", "--batch-check"], `${ids.join("\n")}\n`);
  const wanted = [...sizes.matchAll(/^(\w+) blob (\d+)$/gm)].flatMap(([, id = "", size]) =>
    fits(id, Number(size)) ? id : [],
  );
  return new Map(await contentsOf(root, wanted));
}
