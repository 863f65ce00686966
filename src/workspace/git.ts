import { simpleGit, type SimpleGit } from "simple-git";

function client(root: string, input?: string): SimpleGit {
  // A file system monitor would start a daemon and write under `.git`.
  return simpleGit({
    baseDir: root,
    config: ["core.fsmonitor=false"],
    allowConfig: ["core.fsmonitor"],

    input: () => input,
  });
}

/** Runs a git command that only reads. */
export function git(root: string, args: string[], input?: string): Promise<string> {
  return client(root, input).raw(["--no-optional-locks", ...args]);
}

/** As `git`, for a question whose answer may be "there is none". */
export async function gitLine(root: string, args: string[]): Promise<string | undefined> {
  return (await git(root, args).catch(() => "")).trim() || undefined;
}

export const records = (output: string): string[] => output.split("\0").filter(Boolean);

export const commitOf = (root: string, ref: string): Promise<string | undefined> =>
  gitLine(root, ["rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`]);

/** The content of each blob that exists and that `fits`. */
export async function readBlobs(
  root: string,
  ids: string[],
  fits: (id: string, size: number) => boolean,
): Promise<Map<string, Buffer>> {
  const blobs = new Map<string, Buffer>();
  const sizes = ids.length > 0 ? await git(root, ["cat-file", "--batch-check"], `${ids.join("\n")}\n`) : "";
  const wanted = [...sizes.matchAll(/^(\w+) blob (\d+)$/gm)].flatMap(([, id = "", size]) =>
    fits(id, Number(size)) ? id : [],
  );
  if (wanted.length === 0) return blobs;
  const batch = (await client(root, `${wanted.join("\n")}\n`).binaryCatFile(["--batch"])) as Buffer;
  for (let at = 0; at < batch.length;) {
    const start = batch.indexOf("\n", at) + 1;
    const [id = "", , size] = batch.toString("latin1", at, start - 1).split(" ");
    blobs.set(id, batch.subarray(start, start + Number(size)));
    at = start + Number(size) + 1;
  }
  return blobs;
}
