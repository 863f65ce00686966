// Replays a project's bug fixes as tasks that require proof, so that early passes and false alarms can be counted.
// Usage: node scripts/replay-fixes.mjs CLONE CHECK [COUNT] [PATH...]
//
// CLONE has its dependencies installed, and its files are overwritten. Run `npm run build` first.
// It takes the newest COUNT commits that are no merge, call themselves a fix, change both code and tests (among the
// PATHs, if the check covers only those), and where CHECK passes both at the commit and at its parent.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fail, root } from "./lib/setup.mjs";

const FIX = /\b(?:fix(?:e[sd]|ing)?|bug)\b/i;
const NO_BUG = /lint|typo|pre-commit|^(?:revert|feat|refactor|chore|docs?|tests?|ci)\b/i;
const CODE = /\.(?:[cm]?[jt]s|py|go|rs)$/;
// Not the product's own rule, which is part of what is measured.
const TEST = /(?:^|\/)(?:tests?|testdata)[/._]|[._]test\.\w+$/;

const [clone, check, count = "10", ...paths] = process.argv.slice(2);
if (!check) fail("Usage: node scripts/replay-fixes.mjs CLONE CHECK [COUNT] [PATH...]");
const taskFile = path.join(clone, "TASK_STATE.md");
const evidence = path.join(clone, ".taskstate");

const git = (...args) => execFileSync("git", args, { cwd: clone, encoding: "utf8", maxBuffer: 2 ** 28 }).trim();
const checkOut = (commit) => git("checkout", "--quiet", "--force", commit);
const filesOf = (commit, ...among) =>
  git("diff-tree", "-r", "-z", "--no-renames", "--name-only", `${commit}^`, commit, "--", ...among)
    .split("\0")
    .filter(Boolean);

function passesAt(commit) {
  checkOut(commit);
  return spawnSync(check, { cwd: clone, shell: true, stdio: "ignore" }).status === 0;
}

function* fixes() {
  const titles = new Set();
  for (const line of git("log", "--no-merges", "--min-parents=1", "--format=%h %s").split("\n")) {
    const [, commit, subject] = /^(\w+) ?(.*)/.exec(line);
    // A fix may be in the history twice, once with the number of its pull request.
    const title = subject.replace(/ \(#\d+\)$/, "");
    if (!FIX.test(title) || NO_BUG.test(title) || titles.has(title)) continue;
    const files = filesOf(commit, ...paths);
    if (!files.some((file) => TEST.test(file)) || !files.some((file) => CODE.test(file) && !TEST.test(file))) continue;
    titles.add(title);
    if (passesAt(commit) && passesAt(`${commit}^`)) yield { commit, subject };
  }
}

/** The status before any work, with only the commit's tests, and with all of it. */
function replay(commit, { pinTests }) {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "task-state-replay-"));
  const options = { cwd: clone, encoding: "utf8", maxBuffer: 2 ** 28, env: { ...process.env, TASKSTATE_HOME: home } };
  const cli = (...args) => spawnSync(process.execPath, [path.join(root, "dist", "cli.js"), ...args], options);
  const approve = (...flags) => {
    const { status, stderr } = cli("approve", "--yes", ...flags);
    if (status !== 0) throw new Error(`Approval failed at ${commit}: ${stderr}`);
  };
  const runWith = (files) => {
    if (files.length > 0) git("--literal-pathspecs", "restore", "--source", commit, "--", ...files);
    cli("run");
    return JSON.parse(cli("status", "--json").stdout);
  };

  checkOut(`${commit}^`);
  const criterion = `- [ ] The bug is fixed\n  - check: \`${check}\`\n`;
  fs.writeFileSync(taskFile, `# Fix a bug\n\n- Task: fix\n- Proof: required\n\n## Acceptance criteria\n${criterion}`);
  try {
    const files = filesOf(commit);
    approve();
    const untouched = runWith([]);
    const tested = runWith(files.filter((file) => TEST.test(file)));
    if (pinTests) approve("--pin-tests");
    return [untouched, tested, runWith(files.filter((file) => !TEST.test(file)))];
  } finally {
    // This makes the commit's new files tracked, so that the next checkout removes them.
    checkOut(commit);
    fs.rmSync(taskFile);
    // Results are kept by content, and the next replay must not find them.
    for (const folder of [evidence, home]) fs.rmSync(folder, { recursive: true, force: true });
  }
}

const isClean = ({ verdict, findings }) => verdict === "done" && findings.length === 0;

function print(label, statuses) {
  const { criteria, findings } = statuses.at(-1);
  const [{ baseline, approvedTests }] = criteria;
  const verdicts = statuses.map(({ verdict }) => verdict).join(" > ");
  console.log(`${label}: ${verdicts}, baseline ${baseline}, approved tests ${approvedTests}`);
  for (const { kind, file, line, message } of findings) console.log(`    ${kind} ${file}:${line} ${message}`);
}

if (git("status", "--porcelain") !== "") fail(`${clone} has changes or untracked files, which a replay could lose.`);
if ([taskFile, evidence].some((file) => fs.existsSync(file))) fail(`${clone} has a task of its own.`);
const start = git("branch", "--show-current") || git("rev-parse", "HEAD");
const totals = { replayed: 0, early: 0, clean: 0, cleanIfPinned: 0 };
try {
  for (const { commit, subject } of fixes()) {
    const statuses = replay(commit, { pinTests: false });
    print(`${commit} ${subject}`, statuses);
    if (isClean(statuses.at(-1))) totals.clean++;
    else if (statuses.at(-1).findings.some(({ kind }) => kind === "weakened_test")) {
      // A fix may change what an old test expects. A person answers that by pinning the new test.
      const pinned = replay(commit, { pinTests: true });
      print("  with its tests pinned first", pinned);
      if (isClean(pinned.at(-1))) totals.cleanIfPinned++;
      statuses.unshift(...pinned.slice(0, -1));
    }
    if (statuses.slice(0, -1).some(({ verdict }) => verdict === "done")) totals.early++;
    if (++totals.replayed >= Number(count)) break;
  }
} finally {
  checkOut(start);
}
console.log(
  `Of ${totals.replayed} fixes, ${totals.early} were done before the fix and ${totals.clean} were done with no finding. ` +
    `${totals.cleanIfPinned} more were once their tests were pinned.`,
);
