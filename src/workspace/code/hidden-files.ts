// A rule that is added to a `.gitignore` must not take a file out of the review.
import fs from "node:fs";
import path from "node:path";
import { digest } from "../../task/digest";
import { textOf } from "../files/paths";
import { isBuildOutput, isByProduct, isOurs } from "./by-products";
import { diskPath } from "./file-names";
import { git, records } from "./git";
import { AGENTS_OWN, hidingRules } from "./local-excludes";
import { walk } from "./walk";

const FILES_IN_A_FOLDER = 1000;

const mayBeCode = (file: string): boolean => !isByProduct(file) && !isOurs(file) && !AGENTS_OWN.test(file);
const keyOf = (source: string, rule: string): string => digest(`${source}\n${rule.trim()}`, 8);

/** A digest of each rule in each `.gitignore`, also in one that ignores itself. */
export async function ignoreRules(root: string): Promise<string[]> {
  const list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--exclude=!.gitignore"];
  const sources = records(await git(root, [...list, "--", ":(glob)**/.gitignore"])).filter(mayBeCode);
  return sources.flatMap((source) =>
    (textOf(diskPath(root, source)) ?? "")
      .split("\n")
      .filter((line) => line.trim() && !line.startsWith("#"))
      .map((rule) => keyOf(source, rule)),
  );
}

/** Tools put a `.gitignore` that ignores everything into the folders that they fill. */
function isOfTool(root: string, source: string): boolean {
  const folder = path.posix.dirname(source);
  const hasMark = (name: string): boolean => fs.existsSync(diskPath(root, `${folder}/${name}`));
  const isDotFolder = /(?:^|\/)\.[^/]/.test(folder);
  return isBuildOutput(source) || isDotFolder || ["pyvenv.cfg", "CACHEDIR.TAG"].some(hasMark);
}

/**
 * The untracked files that a rule newer than the `approved` ones hides, if they are forbidden or no diff shows that rule.
 * Any other new rule is itself a change for the review, and may hide what it likes.
 */
export async function newlyIgnored(
  root: string,
  approved: string[],
  isForbidden: (file: string) => boolean,
): Promise<string[]> {
  const known = new Set(approved);
  const added = new Set((await ignoreRules(root)).filter((key) => !known.has(key)));
  if (added.size === 0) return [];
  const status = ["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=all", "--untracked-files=all"];
  const entries = records(await git(root, [...status, "--ignored=matching"]));
  const ignored = new Set(
    entries.flatMap((entry) => (entry.startsWith("!! ") ? entry.slice(3) : [])).filter(mayBeCode),
  );
  const hidden: string[] = [];
  for (const { file, source, rule } of await hidingRules(root, [...ignored])) {
    if (!added.has(keyOf(source, rule))) continue;
    const inside = file.endsWith("/") ? await walk(path.join(root, file), FILES_IN_A_FOLDER) : [""];
    const isUnseen = ignored.has(source) && !isOfTool(root, source);
    hidden.push(...inside.map((name) => file + name).filter((each) => isUnseen || isForbidden(each)));
  }
  return hidden.filter(mayBeCode);
}
