// Files that git ignores and that count all the same. A new rule in `.git` shows in no diff, so it could hide a file from
// every finding.
import fs from "node:fs";
import path from "node:path";
import { digest } from "../../common/digest";
import { namesIn, projectRoot, realPath, relativePath, textOf } from "../../common/io/paths";
import { isOurs } from "../../common/our-files";
import { sharedGitFolderOf } from "../../history/io/worktrees";
import { isEnvFile } from "../../secrets/known-secrets";
import { isBuildOutput, isByProduct } from "../by-products";
import { diskPath } from "../file-names";
import type { Tree } from "../tree";
import { git, records, type Settings } from "./git";
import { walk } from "./plain-folder";

/** Agents exclude their own settings and worktrees as they go. */
const AGENTS_OWN = /^\.(?:claude|codex|cursor|gemini|aider)[/.]/;

const mayBeCode = (file: string): boolean => !isByProduct(file) && !isOurs(file) && !AGENTS_OWN.test(file);

/** The repository's own rules: `info/exclude`, and a `core.excludesFile` that its settings name. */
export async function localExcludes(root: string, settings: Settings): Promise<string[]> {
  const isSet = settings.some(([key]) => key === "core.excludesfile");
  const named = isSet && (await git(root, ["config", "--local", "--path", "--default=", "core.excludesFile"])).trim();
  const files = [...(named ? [path.resolve(root, named)] : []), path.join(sharedGitFolderOf(root), "info", "exclude")];
  return files
    .flatMap((file) => textOf(file)?.split(/\r?\n/) ?? [])
    .filter((line) => line.trim() && !line.startsWith("#"));
}

/** For each of these ignored paths, the rule that hides it and the file that holds the rule. */
async function hidingRules(root: string, files: string[]): Promise<{ file: string; source: string; rule: string }[]> {
  if (files.length === 0) return [];
  const input = files.map((file) => `./${file}\0`).join("");
  // Each record is a source, a line, a rule and a path.
  const fields = (await git(root, ["check-ignore", "--stdin", "-z", "--verbose"], input)).split("\0");
  return fields.flatMap((rule, at) =>
    at % 4 === 2 ? { file: (fields[at + 1] ?? "").slice(2), source: fields[at - 2] ?? "", rule } : [],
  );
}

/** The untracked files that only a rule added since `approved` hides. */
export async function newlyExcluded(root: string, settings: Settings, approved: string[]): Promise<string[]> {
  const present = await localExcludes(root, settings);
  const added = present.filter((rule) => !approved.includes(rule));
  if (added.length === 0) return [];
  const untracked = async (rules: string[], ...options: string[]): Promise<string[]> =>
    records(await git(root, ["ls-files", "-z", "--others", ...options, ...rules.map((rule) => `--exclude=${rule}`)]));
  const [asApproved, today] = await Promise.all([
    untracked(approved, "--exclude-per-directory=.gitignore"),
    untracked([], "--exclude-standard").then((files) => new Set(files)),
  ]);
  const hidden = asApproved.filter((file) => !today.has(file) && !file.endsWith("/") && mayBeCode(file));
  // The user's global rules hide files too, and are their own business.
  return (await hidingRules(root, hidden)).flatMap(({ file, rule }) => (added.includes(rule) ? file : []));
}

// A rule that is added to a `.gitignore` must not take a file out of the review.

const FILES_IN_A_FOLDER = 1000;

const keyOf = (source: string, rule: string): string => digest(`${source}\n${rule.trim()}`, 8);

/** A digest of each rule in each `.gitignore`. */
export function ignoreRules(root: string, { ignoreFiles }: Tree): string[] {
  return ignoreFiles.filter(mayBeCode).flatMap((source) =>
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
  tree: Tree,
  approved: string[],
  isForbidden: (file: string) => boolean,
): Promise<string[]> {
  const known = new Set(approved);
  const added = new Set(ignoreRules(root, tree).filter((key) => !known.has(key)));
  if (added.size === 0) return [];
  const ignored = new Set(tree.ignored.filter(mayBeCode));
  const hidden: string[] = [];
  for (const { file, source, rule } of await hidingRules(root, [...ignored])) {
    if (!added.has(keyOf(source, rule))) continue;
    const inside = file.endsWith("/") ? await walk(path.join(root, file), FILES_IN_A_FOLDER) : [""];
    const isUnseen = ignored.has(source) && !isOfTool(root, source);
    hidden.push(...inside.map((name) => file + name).filter((each) => isUnseen || isForbidden(each)));
  }
  return hidden.filter(mayBeCode);
}

const isOfEditor = (name: string): boolean => /\.sw[op]$|~$/.test(name);

/**
 * The `.env` files of the project and of the checks' folder, by their paths from the root. Git mostly ignores them, and yet
 * a check reads them. Their digests are too short to confirm a guess at a secret.
 */
export function envFilesOf(folder: string): Record<string, string> {
  const root = projectRoot(folder);
  const files = [...new Set([root, realPath(folder)])].flatMap((each) =>
    namesIn(each).flatMap((name) => (isEnvFile(name) && !isOfEditor(name) ? path.join(each, name) : [])),
  );
  return Object.fromEntries(
    files.flatMap((file) => {
      const text = textOf(file);
      return text === undefined ? [] : [[relativePath(root, file), digest(text, 4)]];
    }),
  );
}
