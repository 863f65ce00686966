// Prints what the rules for findings say of a repository's latest commits, so that false alarms can be read and counted.
// Usage: node scripts/survey-findings.mjs REPOSITORY [COUNT] [SKIP]
import { execFileSync } from "node:child_process";
import { loadSource } from "./lib/source.mjs";

const [repository, count = "100", skip = "0"] = process.argv.slice(2);
const { readDiff } = await loadSource("src/core/findings/findings.ts");

function git(...args) {
  try {
    return execFileSync("git", ["-C", repository, ...args], { encoding: "utf8", maxBuffer: 2 ** 28, stdio: "pipe" });
  } catch {
    // A file that is absent on one side, or a search with no match.
    return "";
  }
}

const commits = git("rev-list", "--no-merges", `--max-count=${count}`, `--skip=${skip}`, "HEAD")
  .split("\n")
  .filter(Boolean);
let flagged = 0;
for (const commit of commits) {
  const changes = [
    ...git("diff-tree", "-r", "-z", "--no-renames", "--name-status", `${commit}^`, commit).matchAll(
      /(\w)\0([^\0]+)\0/g,
    ),
  ].map(([, letter, file]) => ({
    file,
    id: file,
    status: { A: "added", D: "deleted" }[letter] ?? "modified",
    before: git("show", `${commit}^:${file}`),
    after: git("show", `${commit}:${file}`),
  }));
  const search = async (strings) =>
    git("grep", "-I", "-l", "-F", ...strings.flatMap((text) => ["-e", text]), commit)
      .split("\n")
      .filter(Boolean)
      .map((name) => ({ file: name.slice(commit.length + 1), text: git("show", name) }));
  const scope = { allow: [], forbid: [] };
  const { findings } = await readDiff({ changes, scope, folder: "", search });
  const heuristic = findings.filter(({ kind }) => kind === "weakened_test" || kind === "shallow_repair");
  if (heuristic.length === 0) continue;
  flagged++;
  console.log(git("log", "-1", "--format=%h %s", commit).trim());
  for (const { file, line, message } of heuristic) console.log(`  ${file}:${line} ${message}`);
}
console.log(`${flagged} of ${commits.length} commits have a weakened_test or shallow_repair finding.`);
