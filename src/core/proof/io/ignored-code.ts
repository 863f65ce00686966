// A rule such as `lib/` in `.gitignore` also hides `src/lib/`. A fix in there passes every check, and is in no commit.
import fs from "node:fs";
import path from "node:path";
import { isBuildOutput, isByProduct } from "../../code/by-products";
import { diskPath } from "../../code/file-names";
import { git, records, unlessNoMatch } from "../../code/io/git";
import { walk } from "../../code/io/plain-folder";
import type { FileIds } from "../../code/tree";
import { isTestPath, languageOf } from "../../findings/source-text";
import { isDependencyFolder } from "./copy/kinds";

const FILES_IN_A_FOLDER = 2000;
const FILES_NAMED = 10;
const OF_A_TOOL = /(?:^|\/)(?:\.|coverage\/)|generated|(?:^|\/)_?version\.py$|\.d\.[cm]?ts$|_pb2?\b|\.(?:pb|gen)\./i;
const AMONG_SOURCE = /(?:^|\/)(?:src|app|pkg|internal)\/.+\//;

const stemOf = (file: string): string => path.posix.basename(file).replace(/\..*/, "");

/**
 * The ignored source files that were written by hand since `sinceMs`, and that the code refers to. `isOfCheck` tells the
 * times at which a check was running.
 */
export async function ignoredCode(
  root: string,
  files: FileIds,
  { sinceMs, isOfCheck }: { sinceMs: number; isOfCheck: (ms: number) => boolean },
): Promise<string[]> {
  const mayBeCode = (file: string): boolean =>
    !isByProduct(file.replace(/\/$/, "")) && !isBuildOutput(file) && !OF_A_TOOL.test(file);
  const isInstalled = (folder: string): boolean => isDependencyFolder(path.join(root, folder));
  const listing = await git(root, ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
  const found = new Set<string>();
  for (const entry of records(listing).filter(mayBeCode)) {
    if (!entry.endsWith("/")) found.add(entry);
    else if (!isInstalled(entry))
      for (const name of await walk(path.join(root, entry), FILES_IN_A_FOLDER, (each) => isInstalled(entry + each)))
        found.add(entry + name);
  }
  const sources = [...files.keys()].filter(languageOf);
  const stems = new Set(sources.filter((file) => !isTestPath(file)).map(stemOf));
  const besideSource = new Set(sources.map((file) => file.replace(/\.\w+$/, "")));
  // What a compiler makes has the name of its source.
  const isBuilt = (file: string): boolean =>
    besideSource.has(file.replace(/\.\w+$/, "")) || (stems.has(stemOf(file)) && !AMONG_SOURCE.test(file));
  const written = [...found].filter((file) => {
    if (files.has(file) || !languageOf(file) || !mayBeCode(file) || isBuilt(file)) return false;
    const ms = fs.statSync(diskPath(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    return ms > sinceMs && !isOfCheck(ms);
  });

  const used: string[] = [];
  for (const file of written.slice(0, FILES_NAMED)) {
    const folder = path.posix.basename(path.posix.dirname(file));
    const isByFolder = file.endsWith(".go") || /^(?:index|__init__|mod)$/.test(stemOf(file));
    const grep = ["grep", "--untracked", "-I", "-l", "-z", "-w", "-F", "-e", isByFolder ? folder : stemOf(file)];
    if (records(await git(root, grep).catch(unlessNoMatch)).some(languageOf)) used.push(file);
  }
  return used;
}
