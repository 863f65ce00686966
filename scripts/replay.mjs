// Replays a project's commits as tasks, so that early passes and proof's remarks can be counted.
// Usage: node scripts/replay.mjs CLONE LABELS [COMMIT...]
//
// CLONE has its dependencies installed, and its files are overwritten. Run `npm run build` first.
// LABELS is a file like those in scripts/replay: a `# check: COMMAND` line, then `COMMIT KIND` lines.
// A merge counts as one commit, against its first parent.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import { fail, root } from "./lib/setup.mjs";

const KINDS = ["fix", "feature", "refactor", "docs", "chore", "upgrade", "tests"];

const [clone, labelFile, ...only] = process.argv.slice(2);
if (!labelFile) fail("Usage: node scripts/replay.mjs CLONE LABELS [COMMIT...]");
const program = path.join(root, "dist", "cli.js");
const taskFile = path.join(clone, "TASK_STATE.md");
const evidence = path.join(clone, ".taskstate");

const inClone = { cwd: clone, encoding: "utf8", maxBuffer: 2 ** 28 };
const git = (...args) => execFileSync("git", args, inClone).trim();
const gitFiles = (command, ...args) =>
  git(command, "-z", ...args)
    .split("\0")
    .filter(Boolean);
const checkOut = (commit) => git("checkout", "--quiet", "--force", commit, "--");

// So that the clone is put back after Ctrl+C.
let isStopped = false;
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => (isStopped = true));

function readLabels() {
  const text = fs.readFileSync(labelFile, "utf8");
  const check = /^# check: (.+)/m.exec(text)?.[1] ?? fail(`${labelFile} has no "# check:" line.`);
  const labels = (text.match(/^[^#\s].*/gm) ?? []).map((line) => {
    const [commit, kind] = line.split(/\s+/);
    if (!KINDS.includes(kind)) fail(`${commit} needs one of these kinds: ${KINDS.join(", ")}.`);
    return { commit, kind };
  });
  const unknown = only.find((id) => !labels.some(({ commit }) => commit === id));
  if (unknown) fail(`${labelFile} does not list ${unknown}.`);
  return { check, labels: labels.filter(({ commit }) => only.length === 0 || only.includes(commit)) };
}

function refuseToLoseFiles(labels) {
  if (git("rev-parse", "--show-prefix") !== "") fail(`${clone} is not the top of a repository.`);
  if (git("status", "--porcelain", "--untracked-files=normal") !== "")
    fail(`${clone} has changes or untracked files, which a replay could lose.`);
  if ([taskFile, evidence].some((file) => fs.existsSync(file))) fail(`${clone} has a task of its own.`);
  // A file that is ignored today may be tracked in an older commit, whose checkout would replace it.
  for (const commit of labels.flatMap(({ commit }) => [`${commit}^`, commit])) {
    const added = gitFiles("diff-tree", "-r", "--name-only", "--diff-filter=A", "HEAD", commit);
    const ignored = added.find((file) => fs.existsSync(path.join(clone, file)));
    if (ignored) fail(`${commit} would overwrite ${ignored} in ${clone}. Move it away first.`);
  }
}

/** The status before any work and after all of it, and the seconds that the second run took. */
async function replay({ commit, kind }, check) {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "task-state-replay-"));
  const cli = async (...args) => {
    const env = { ...process.env, TASKSTATE_HOME: home };
    const result = spawnSync(process.execPath, [program, ...args], { ...inClone, env });
    // A signal is only noticed between turns of the event loop.
    await setImmediate();
    if (isStopped) throw new Error(`Stopped at ${commit}.`);
    return result;
  };
  const status = async () => {
    const { stdout, stderr } = await cli("status", "--json");
    if (!stdout) throw new Error(`No status at ${commit}: ${stderr}`);
    return JSON.parse(stdout);
  };

  try {
    checkOut(`${commit}^`);
    const criterion = `- [ ] The work is done\n  - check: \`${check}\`\n`;
    fs.writeFileSync(taskFile, `# Replay\n\n- Task: replay\n- Kind: ${kind}\n\n## Acceptance criteria\n${criterion}`);
    const approval = await cli("approve", "--yes");
    if (approval.status !== 0) throw new Error(`Approval failed at ${commit}: ${approval.stderr}`);
    await cli("run");
    const before = await status();

    // HEAD and the index stay at the parent, as they do while an agent works.
    git("restore", "--source", commit, "--", ".");
    const started = Date.now();
    await cli("run");
    const seconds = (Date.now() - started) / 1000;
    return { before, after: await status(), seconds };
  } finally {
    // Results are kept by content, and the next replay must not find them.
    for (const made of [taskFile, evidence, home]) fs.rmSync(made, { recursive: true, force: true });
    // This makes the commit's new files tracked, so that the next checkout removes them.
    checkOut(commit);
  }
}

/** The other findings come from reading the diff. */
const proofFindings = ({ findings }) => findings.filter(({ kind, log }) => ["unproven", "flaky"].includes(kind) || log);

/** Not from the verdict, which findings about the diff can hold back too. */
function outcomeOf(status) {
  const { criteria } = status;
  if (criteria.some(({ lastRun }) => lastRun?.outcome !== "passed")) return "failing";
  const isProven = criteria.every(({ proven, proof }) => proven && proof.every(({ holds }) => holds));
  return isProven && proofFindings(status).length === 0 ? "clean" : "remark";
}

function print({ commit, kind }, { before, after, seconds }) {
  console.log(`${commit} ${kind}: ${before.verdict} > ${after.verdict}, ${seconds.toFixed(1)} s`);
  for (const { text } of after.criteria.flatMap(({ proof }) => proof)) console.log(`    proof: ${text}`);
  for (const reason of after.reasons) console.log(`    reason: ${reason}`);
  for (const { kind, file, line, message } of proofFindings(after)) {
    const place = [file, line].filter(Boolean).join(":");
    console.log(`    ${kind}${place && ` at ${place}`}: ${message}`);
  }
}

if (!fs.existsSync(program)) fail("Run `npm run build` first.");
const { check, labels } = readLabels();
refuseToLoseFiles(labels);
const start = git("branch", "--show-current") || git("rev-parse", "HEAD");
const totals = { early: 0, clean: 0, remark: 0, failing: 0 };
try {
  for (const label of labels) {
    const result = await replay(label, check);
    print(label, result);
    if (result.before.verdict === "done") totals.early++;
    totals[outcomeOf(result.after)]++;
  }
} finally {
  checkOut(start);
}
console.log(`
Replayed: ${labels.length}
Done before the work: ${totals.early}
Proven with no remark from proof: ${totals.clean}
With a remark: ${totals.remark}
Check fails at the commit itself: ${totals.failing}`);
