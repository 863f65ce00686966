// Asks for a second opinion on each change in scripts/opinions/cases.json: as it was committed, and made half right.
// Usage: node scripts/try-opinions.mjs FOLDER COMMAND [NUMBER...]
//
// FOLDER has a clone of each repository under its own name. Go and pytest with freezegun have to be on the PATH, and
// `npm run build` has to have run. Odd numbers are the real changes. COMMAND starts the agent, and is told no number.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fail, root } from "./lib/setup.mjs";

const [folder, command, ...only] = process.argv.slice(2);
if (!command) fail("Usage: node scripts/try-opinions.mjs FOLDER COMMAND [NUMBER...]");
const cases = JSON.parse(fs.readFileSync(path.join(root, "scripts", "opinions", "cases.json"), "utf8"));

/** The check, and what an old commit lacks to run it. */
const PROJECTS = {
  pflag: { check: "go test -vet=off -v .", files: { "go.mod": "module github.com/spf13/pflag\n\ngo 1.12\n" } },
  humanize: {
    check: "PYTHONPATH=src python -m pytest -q tests --ignore tests/test_benchmarks.py --ignore tests/test_i18n.py",
    files: { "src/humanize/_version.py": '__version__ = "0"\n' },
  },
};

function opinionOn({ repository, commit, kind, criterion }, edits, scratch) {
  const name = path.basename(repository);
  const cwd = path.join(scratch, name);
  const { check, files } = PROJECTS[name];
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Trial", "-c", "user.email=trial@example.invalid", ...args], { cwd });
  const source = (...args) => execFileSync("git", ["-C", path.resolve(folder, name), ...args], { maxBuffer: 2 ** 28 });
  const cli = (...args) => {
    const env = { ...process.env, TASKSTATE_HOME: path.join(scratch, "state") };
    return spawnSync(process.execPath, [path.join(root, "dist", "cli.js"), ...args], { cwd, env, encoding: "utf8" });
  };
  // A new repository, so that the history gives nothing away.
  fs.mkdirSync(cwd);
  execFileSync("tar", ["-x", "-C", cwd], { input: source("archive", `${commit}^`) });
  for (const [file, text] of Object.entries(files)) fs.writeFileSync(path.join(cwd, file), text);
  git("init", "--quiet");
  git("add", ".");
  git("commit", "--quiet", "--message", "Start");
  cli("init", criterion, "--kind", kind, "--check", check, "--verify", "");
  cli("approve", "--yes");
  execFileSync("git", ["apply"], { cwd, input: source("diff", `${commit}^`, commit) });
  for (const [file, pattern, replacement] of edits) {
    const text = fs.readFileSync(path.join(cwd, file), "utf8");
    if (!new RegExp(pattern).test(text)) fail(`${commit}: ${file} does not match ${pattern}`);
    fs.writeFileSync(path.join(cwd, file), text.replace(new RegExp(pattern), replacement));
  }
  const run = cli("run");
  const { stdout, stderr } = cli("second-opinion", "--command", command, "--minutes", "30", "--json", "--yes");
  return stdout ? JSON.parse(stdout).summary : `${stderr}${run.stdout.slice(-1000)}`;
}

const trials = cases.flatMap((each) => [
  [each, []],
  [each, each.half],
]);
for (const [index, [change, edits]] of trials.entries()) {
  if (only.length > 0 && !only.includes(String(index + 1))) continue;
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "task-state-opinion-"));
  try {
    console.log(
      `${index + 1}. ${change.commit}, ${edits.length > 0 ? "half right" : "real"}: ${opinionOn(change, edits, scratch)}`,
    );
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}
