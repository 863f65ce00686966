// The copy is a repository with one commit of the files that it holds, and is the same for old and new code in all else.
// It has their ids but not their contents. Borrowing the project's objects is unsafe: git touches one that it finds
// there whenever it would have stored it.
import fs from "node:fs";
import path from "node:path";
import { blobId } from "../blob-ids";
import { git } from "../git";
import type { FileIds, Tree } from "../working-tree";
import { remove, type Pacer } from "./disk";
import type { Entry, Plan } from "./plan";

/** Git has to read every file once to learn that it is unchanged. Above this, that is left to whoever asks. */
const MOST_REFRESHED = 10_000;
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

/** Makes the copy's `.git` anew. It needs none of the files, so they can be written meanwhile. */
export async function makeRepository(
  plan: Plan,
  tree: Tree,
  isTracked: (file: string) => boolean,
  pacer: Pacer,
): Promise<void> {
  const idLength = (tree.head ?? tree.files.values().next().value)?.length ?? 40;
  const folder = path.join(plan.copy, ".git");
  const branch = `refs/heads/${tree.branch ?? "main"}`;
  await remove(folder, pacer);
  for (const name of ["objects", path.dirname(branch)]) fs.mkdirSync(path.join(folder, name), { recursive: true });
  fs.writeFileSync(path.join(folder, "HEAD"), `ref: ${branch}\n`);
  const config = ["[core]", "bare = false", `filemode = ${process.platform !== "win32"}`];
  if (idLength === 64) config.push("repositoryformatversion = 1", "[extensions]", "objectformat = sha256");
  fs.writeFileSync(path.join(folder, "config"), `${config.join("\n")}\n`);

  const index: string[] = [];
  for (const [file, entry] of plan.entries) {
    if (entry.kind === "source" || (entry.kind !== "extra" && isTracked(file)))
      index.push(`${modeAndId(entry, idLength)}\t${file}\0`);
  }
  await gitIn(plan.copy, ["update-index", "-z", "--index-info"], index.join(""));
  const treeId = (await gitIn(plan.copy, ["write-tree", "--missing-ok"])).trim();
  const commit = `tree ${treeId}\nauthor ${AUTHOR}\ncommitter ${AUTHOR}\n\nFiles\n`;
  const commitId = await gitIn(plan.copy, ["hash-object", "-w", "-t", "commit", "--stdin"], commit);
  fs.writeFileSync(path.join(folder, branch), commitId);
}

/** Lets `git diff` see that nothing has changed, once the files are there. */
export async function refreshIndex(copy: string, files: FileIds): Promise<void> {
  // A filter of the user's may fail here, which matters only to a check that asks git.
  if (files.size <= MOST_REFRESHED) await gitIn(copy, ["update-index", "-q", "--refresh"]).catch(() => undefined);
}
