import type { SimpleGit } from "simple-git";

async function client(root: string, input?: string): Promise<{ git: SimpleGit }> {
  // Loaded on first use, since ticking a box needs no git.
  const { simpleGit } = await import("simple-git");
  const git = simpleGit({
    baseDir: root,
    // A file system monitor would start a daemon and write under `.git`.
    config: ["core.fsmonitor=false"],
    allowConfig: ["core.fsmonitor"],
    // By default a timer keeps our process alive for 50 ms after each command.
    completion: { onClose: true, onExit: false },
    input: () => input,
  });
  // Wrapped, because the client is itself a thenable.
  return { git };
}

/** Runs a git command that only reads. */
export async function git(root: string, args: string[], input?: string): Promise<string> {
  return (await client(root, input)).git.raw(["--no-optional-locks", ...args]);
}

/** As `git`, for a question whose answer may be "there is none". */
export async function gitLine(root: string, args: string[]): Promise<string | undefined> {
  return (await git(root, args).catch(() => "")).trim() || undefined;
}

export const records = (output: string): string[] => output.split("\0").filter(Boolean);

export const commitOf = (root: string, ref: string): Promise<string | undefined> =>
  gitLine(root, ["rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`]);

/** Those of the paths, given from the root, that git ignores. */
export async function ignoredPaths(root: string, paths: string[]): Promise<Set<string>> {
  // The prefix keeps a name that starts with a colon from being read as an option of the pathspec.
  const input = paths.map((file) => `./${file}\0`).join("");
  const listing = input && (await git(root, ["check-ignore", "--stdin", "-z"], input).catch(() => ""));
  return new Set(records(listing).map((file) => file.slice(2)));
}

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
  const batch = (await (await client(root, `${wanted.join("\n")}\n`)).git.binaryCatFile(["--batch"])) as Buffer;
  for (let at = 0; at < batch.length;) {
    const start = batch.indexOf("\n", at) + 1;
    const [id = "", , size] = batch.toString("latin1", at, start - 1).split(" ");
    blobs.set(id, batch.subarray(start, start + Number(size)));
    at = start + Number(size) + 1;
  }
  return blobs;
}
