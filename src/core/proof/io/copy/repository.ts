// A check may ask git, so the copy is a repository. It has its own refs, index and settings, and no remote or hook. The
// project's objects are its alternates, which git only reads.
import fs from "node:fs";
import path from "node:path";
import { git, gitBytes, gitLine, lines } from "../../../code/io/git";
import type { Tree } from "../../../code/tree";
import { textOf } from "../../../common/io/paths";
import { sharedGitFolderOf } from "../../../history/io/worktrees";
import { statOf } from "./disk";

/** The project's settings that say how files are stored, and who commits. */
const SETTINGS = String.raw`^(core\.(autocrlf|eol|symlinks|filemode|ignorecase|precomposeunicode|abbrev)|extensions\.objectformat|user\.(name|email))$`;

const nulEnded = (files: string[]): string => files.map((file) => `${file}\0`).join("");

function configOf(settings: string[]): string {
  const sections = settings.map((line) => {
    const [, section = "", key = "", value = "true"] = /^(\w+)\.(\w+)(?: (.*))?/.exec(line) ?? [];
    return `[${section}]\n${key} = ${JSON.stringify(value)}\n`;
  });
  const version = settings.some((line) => line.startsWith("extensions.")) ? 1 : 0;
  return `[core]\nrepositoryformatversion = ${version}\n[submodule]\nactive = .\n${sections.join("")}`;
}

async function lendRepository(real: string, copy: string, changed: string[], hidden: string[]): Promise<void> {
  const [branch, head, refs, index, settings] = await Promise.all([
    gitLine(real, ["symbolic-ref", "--quiet", "HEAD"]),
    gitLine(real, ["rev-parse", "--verify", "--quiet", "HEAD"]),
    git(real, ["for-each-ref", "--format=%(objectname) %(refname)"]),
    git(real, ["ls-files", "--stage", "-z"]),
    gitLine(real, ["config", "--local", "--get-regexp", SETTINGS]),
  ]);
  const shared = sharedGitFolderOf(real);
  const own = path.join(copy, ".git");
  const write = (name: string, text: string): void => fs.writeFileSync(path.join(own, name), text);
  for (const name of ["objects/info", "refs/replace", "info"]) fs.mkdirSync(path.join(own, name), { recursive: true });
  write("HEAD", `${branch ? `ref: ${branch}` : (head ?? "")}\n`);
  write("config", configOf(lines(settings)));
  for (const name of ["shallow", "info/exclude", "info/attributes"]) {
    const text = textOf(path.join(shared, name));
    if (text) write(name, text);
  }

  // With the folder named, git cannot wander up to another repository.
  const options = [`core.hooksPath=${path.join(own, "hooks")}`, "core.fsync=none", "core.safecrlf=false"];
  const inCopy = (args: string[], input?: string): Promise<string> =>
    git(copy, ["--git-dir=.git", ...options.flatMap((option) => ["-c", option]), ...args], input);
  const removals = changed.map((file) => `0 ${"0".repeat(head?.length ?? 40)}\t${file}`);
  const present = changed.filter((file) => statOf(path.join(copy, file))?.isDirectory() === false);
  const stage = async (listing: string): Promise<void> => {
    fs.rmSync(path.join(own, "index"), { force: true });
    await inCopy(["update-index", "-z", "--index-info"], listing + nulEnded(removals));
    if (present.length > 0) await inCopy(["update-index", "--add", "--replace", "-z", "--stdin"], nulEnded(present));
  };

  // What we changed has to look committed, or `git diff --exit-code` would fail without the change and so prove it.
  // A replacement does that, and HEAD keeps its id, its tags and its place in the history.
  if (head && changed.length > 0) {
    await stage(await git(real, ["ls-tree", "-r", "-z", head]));
    const tree = `tree ${await inCopy(["write-tree", "--missing-ok"])}`;
    const commit = (await gitBytes(real, ["cat-file", "commit", head])).toString();
    if (!commit.startsWith(tree)) {
      const store = ["hash-object", "-w", "--literally", "-t", "commit", "--stdin"];
      write(`refs/replace/${head}`, await inCopy(store, tree + commit.slice(tree.length)));
    }
  }
  await stage(index);
  if (hidden.length > 0) await inCopy(["update-index", "--skip-worktree", "-z", "--stdin"], nulEnded(hidden));
  // These come after our writes, since git renews the time of a borrowed object that it is about to store.
  write("objects/info/alternates", `${path.join(shared, "objects")}\n`);
  write("packed-refs", refs);
  // A filter of the user's may fail here, which matters only to a check that asks git.
  await inCopy(["update-index", "-q", "--refresh"]).catch(() => undefined);
}

/** Gives the copy, and each repository inside it, the project's history. `changed` are the files that differ from today's. */
export async function lendHistory(project: string, copy: string, tree: Tree, changed: string[]): Promise<void> {
  // The innermost come first.
  const prefixes = [
    ...tree.nested
      .map((folder) => `${folder}/`)
      .sort()
      .reverse(),
    "",
  ];
  for (const prefix of prefixes) {
    const own = (files: string[]): string[] =>
      files
        .filter((file) => prefixes.find((each) => file.startsWith(each)) === prefix)
        .map((file) => file.slice(prefix.length));
    // A submodule may be a part of the change.
    if (statOf(path.join(copy, prefix, "."))?.isDirectory())
      await lendRepository(
        path.join(project, prefix),
        path.join(copy, prefix),
        own(changed),
        own(tree.hidden).filter((file) => !changed.includes(prefix + file)),
      );
  }
}
