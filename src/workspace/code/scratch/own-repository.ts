// A check may ask git, so the copy is a repository, with one commit of the files that it holds. Nothing else in it
// differs between old and new code. It has the files' ids but not their contents. Borrowing the project's objects would
// write to the project: when git is about to store an object that it already finds there, it updates that file's time.
import fs from "node:fs";
import path from "node:path";
import { digest } from "../../../task/digest";
import { blobId } from "../blob-ids";
import { git } from "../git";
import type { Tree } from "../working-tree";
import { listIfPossible, remove, stampOf, statOf, textOrEmpty, type Pacer } from "./disk";
import { Ledger } from "./ledger";
import type { Entry, Plan } from "./plan";

/** Git has to read every file once to learn that it is unchanged. Above this, that is left to whoever asks. */
const MOST_REFRESHED = 10_000;
/** Each patch leaves a few objects that nothing uses, so after this many the repository is made anew. */
const MOST_PATCHES = 50;
const AUTHOR = "Task State <taskstate@localhost> 946684800 +0000";

const gitIn = (copy: string, args: string[], input?: string): Promise<string> => {
  const settings = [`core.hooksPath=${path.join(copy, ".git", "hooks")}`, "core.fsync=none", "core.splitIndex=false"];
  // With the folder named, git cannot wander up to another repository.
  return git(copy, ["--git-dir=.git", ...settings.flatMap((setting) => ["-c", setting]), ...args], input);
};

function modeAndId(entry: Exclude<Entry, { kind: "extra" }>, idLength: number): string {
  if (entry.kind === "source") return `${entry.origin === entry.id ? "100644" : "100755"} ${entry.id}`;
  if (entry.kind === "link") return `120000 ${blobId(Buffer.from(entry.target), idLength)}`;
  return `${entry.isExecutable ? "100755" : "100644"} ${blobId(entry.bytes, idLength)}`;
}

/** Changes with any write in the folder, at any depth. */
async function sealOf(folder: string, pacer: Pacer): Promise<string> {
  const stamps: string[] = [];
  const paths = [folder];
  // The list grows while it is read.
  for (const file of paths) {
    if (pacer.isDue()) await pacer.pause();
    const stats = statOf(file);
    stamps.push(`${file} ${stats ? stampOf(stats) : "gone"}`);
    if (stats?.isDirectory()) for (const { name } of listIfPossible(file)) paths.push(`${file}/${name}`);
  }
  return digest(stamps.sort().join("\0"), 32);
}

/** The copy's `.git`. It is patched while it is as we left it, and else made anew. */
export class OwnRepository {
  private readonly folder: string;
  private readonly branch: string;
  private readonly idLength: number;
  /** The mode and id of each file in the index. */
  private readonly index = new Ledger();
  private patches = 0;

  constructor(
    private readonly plan: Plan,
    private readonly tree: Tree,
    private readonly ledgerFile: string,
    private readonly pacer: Pacer,
  ) {
    this.folder = path.join(plan.copy, ".git");
    this.branch = `refs/heads/${tree.branch ?? "main"}`;
    this.idLength = (tree.head ?? tree.files.values().next().value)?.length ?? 40;
  }

  /** It needs none of the files, so they can be written meanwhile. */
  async commit(isTracked: (file: string) => boolean): Promise<void> {
    const { copy, entries } = this.plan;
    for (const [file, entry] of entries) {
      if (entry.kind === "source" || (entry.kind !== "extra" && isTracked(file)))
        this.index.add(file, modeAndId(entry, this.idLength), 0);
    }
    const before = (await this.reuse()) ?? (await this.create());
    await gitIn(copy, ["update-index", "-z", "--index-info"], this.changesSince(before));
    const treeId = (await gitIn(copy, ["write-tree", "--missing-ok"])).trim();
    const commit = `tree ${treeId}\nauthor ${AUTHOR}\ncommitter ${AUTHOR}\n\nFiles\n`;
    const commitId = await gitIn(copy, ["hash-object", "-w", "-t", "commit", "--stdin"], commit);
    fs.writeFileSync(path.join(this.folder, this.branch), commitId);
  }

  /** Once the files are there, lets `git diff` see that nothing has changed, and records how `.git` is left. */
  async finish(): Promise<void> {
    // A filter of the user's may fail here, which matters only to a check that asks git.
    if (this.tree.files.size <= MOST_REFRESHED)
      await gitIn(this.plan.copy, ["update-index", "-q", "--refresh"]).catch(() => undefined);
    await this.index.write(this.ledgerFile);
    fs.writeFileSync(`${this.ledgerFile}.seal`, `${this.patches}\n${await this.seal()}`);
  }

  private async seal(): Promise<string> {
    const parts = [await sealOf(this.folder, this.pacer), await sealOf(this.ledgerFile, this.pacer)];
    return [this.branch, this.idLength, ...parts].join(" ");
  }

  /** What the index holds, if the repository can be patched. */
  private async reuse(): Promise<Ledger | undefined> {
    const [patches, seal] = textOrEmpty(`${this.ledgerFile}.seal`).split("\n");
    if (!(Number(patches) < MOST_PATCHES) || seal !== (await this.seal())) return undefined;
    const before = await Ledger.read(this.ledgerFile);
    // A ledger that cannot be read is empty, and would leave stale names in the index.
    if (before.paths.length === 0) return undefined;
    this.patches = Number(patches) + 1;
    return before;
  }

  private async create(): Promise<Ledger> {
    const { folder, branch } = this;
    await remove(folder, this.pacer);
    for (const name of ["objects", path.dirname(branch)]) fs.mkdirSync(path.join(folder, name), { recursive: true });
    fs.writeFileSync(path.join(folder, "HEAD"), `ref: ${branch}\n`);
    const config = ["[core]", "bare = false", `filemode = ${process.platform !== "win32"}`];
    if (this.idLength === 64) config.push("repositoryformatversion = 1", "[extensions]", "objectformat = sha256");
    fs.writeFileSync(path.join(folder, "config"), `${config.join("\n")}\n`);
    return new Ledger();
  }

  /** The input for `update-index`. Removals come first, since a file may give way to a folder. */
  private changesSince(before: Ledger): string {
    const isKept = new Uint8Array(before.paths.length);
    const changed: string[] = [];
    this.index.paths.forEach((file, at) => {
      const row = before.rowOf(file);
      const origin = this.index.origins[at] ?? "";
      if (row !== undefined) isKept[row] = 1;
      if (row === undefined || before.origins[row] !== origin) changed.push(`${origin}\t${file}\0`);
    });
    const removed = before.paths.filter((file, row) => file && !isKept[row]);
    return removed.map((file) => `0 ${"0".repeat(this.idLength)}\t${file}\0`).join("") + changed.join("");
  }
}
