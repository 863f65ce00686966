// A rule in `.gitignore` shows in the diff. One in `.git` does not, so it could hide a new file from every finding.
import path from "node:path";
import { textOf } from "../files/paths";
import { isByProduct, isOurs } from "./by-products";
import { git, gitLine, records } from "./git";
import { gitFoldersOf } from "./git-folders";

/** Agents exclude their own settings and worktrees as they go. */
export const AGENTS_OWN = /^\.(?:claude|codex|cursor|gemini|aider)[/.]/;

/** The repository's own rules: `info/exclude`, and a `core.excludesFile` that its settings name. */
export async function localExcludes(root: string): Promise<string[]> {
  const { shared } = gitFoldersOf(root);
  const mayNameFile = /excludesfile/i.test(textOf(path.join(shared, "config")) ?? "");
  const named = mayNameFile && (await gitLine(root, ["config", "--local", "--path", "core.excludesFile"]));
  const files = [...(named ? [path.resolve(root, named)] : []), path.join(shared, "info", "exclude")];
  return files
    .flatMap((file) => textOf(file)?.split(/\r?\n/) ?? [])
    .filter((line) => line.trim() && !line.startsWith("#"));
}

/** For each of these ignored paths, the rule that hides it and the file that holds the rule. */
export async function hidingRules(
  root: string,
  files: string[],
): Promise<{ file: string; source: string; rule: string }[]> {
  if (files.length === 0) return [];
  const input = files.map((file) => `./${file}\0`).join("");
  // Each record is a source, a line, a rule and a path.
  const fields = (await git(root, ["check-ignore", "--stdin", "-z", "--verbose"], input)).split("\0");
  return fields.flatMap((rule, at) =>
    at % 4 === 2 ? { file: (fields[at + 1] ?? "").slice(2), source: fields[at - 2] ?? "", rule } : [],
  );
}

/** The untracked files that only a rule added since `approved` hides. */
export async function newlyExcluded(root: string, approved: string[]): Promise<string[]> {
  const present = await localExcludes(root);
  const added = present.filter((rule) => !approved.includes(rule));
  if (added.length === 0) return [];
  const untracked = async (rules: string[], ...options: string[]): Promise<string[]> =>
    records(await git(root, ["ls-files", "-z", "--others", ...options, ...rules.map((rule) => `--exclude=${rule}`)]));
  const [asApproved, today] = await Promise.all([
    untracked(approved, "--exclude-per-directory=.gitignore"),
    untracked([], "--exclude-standard").then((files) => new Set(files)),
  ]);
  const hidden = asApproved.filter(
    (file) => !today.has(file) && !file.endsWith("/") && !isByProduct(file) && !isOurs(file) && !AGENTS_OWN.test(file),
  );
  // The user's global rules hide files too, and are their own business.
  return (await hidingRules(root, hidden)).flatMap(({ file, rule }) => (added.includes(rule) ? file : []));
}
