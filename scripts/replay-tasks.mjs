// Replays the tasks in scripts/replay/tasks.json, to count how often Task State gets in the way of honest work.
// Usage: node scripts/replay-tasks.mjs FOLDER [NUMBER...]
//
// FOLDER has a clone of each repository under its own name, with its dependencies installed. Run `npm run build` first.
// Each commit is made again in up to four parts, code before tests, with a run of the checks after each part.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fail, root } from "./lib/setup.mjs";

const [folder, ...only] = process.argv.slice(2);
if (!folder) fail("Usage: node scripts/replay-tasks.mjs FOLDER [NUMBER...]");
const tasks = JSON.parse(fs.readFileSync(path.join(root, "scripts", "replay", "tasks.json"), "utf8"));
const PARTS = 4;

function partsOf(files, first) {
  const rank = (file) => (file === first ? 0 : 1 + Number(/^tests?\/|_test\./.test(file)));
  const sorted = files.toSorted((a, b) => rank(a) - rank(b));
  const size = Math.ceil(sorted.length / PARTS);
  return Array.from({ length: Math.ceil(sorted.length / size) }, (_, n) => sorted.slice(n * size, (n + 1) * size));
}

/** Works in a clone of the clone, which borrows the installed packages. */
function replay({ repository, from, to, kind, goal, checks, first }, scratch) {
  const clone = path.resolve(folder, path.basename(repository));
  const cwd = path.join(scratch, "project");
  execFileSync("git", ["clone", "--quiet", "--shared", "--no-checkout", clone, cwd]);
  const git = (...args) => execFileSync("git", args, { cwd, encoding: "utf8" }).trim();
  git("remote", "remove", "origin");
  git("checkout", "--quiet", "-B", "main", from);
  git("switch", "--quiet", "--create", "work");
  const packages = path.join(clone, "node_modules");
  if (fs.existsSync(packages)) execFileSync("cp", ["-a", packages, cwd]);

  const cli = (variables, ...args) => {
    const env = { ...process.env, TASKSTATE_HOME: path.join(scratch, "state"), ...variables };
    return spawnSync(process.execPath, [path.join(root, "dist", "cli.js"), ...args], { cwd, env, encoding: "utf8" });
  };
  const person = (...args) => cli({}, ...args);
  const agent = (...args) => cli({ AI_AGENT: "replay" }, ...args);
  const status = () => JSON.parse(agent("status", "--json").stdout);
  const [check, other = ""] = checks;
  person("init", goal, "--kind", kind, "--check", check, "--verify", other);
  person("approve", "--yes");

  const seen = { runs: 0, failing: 0, stops: [], mostUsed: 0, mostLines: 0, mostBytes: 0 };
  const run = () => {
    const { status: code, stdout } = agent("run");
    const { verdict, reasons, attempts } = status();
    seen.runs++;
    seen.failing += Number(code === 1 && stdout.includes("Failed,"));
    seen.mostUsed = Math.max(seen.mostUsed, attempts.used);
    seen.mostLines = Math.max(seen.mostLines, stdout.split("\n").length);
    seen.mostBytes = Math.max(seen.mostBytes, Buffer.byteLength(agent("resume").stdout));
    if (process.env.VERBOSE) console.log(stdout);
    if (verdict !== "hand_back") return;
    seen.stops.push(reasons.join(" "));
    person("retry", "--yes");
  };
  run();
  for (const commit of git("rev-list", "--reverse", "--first-parent", `${from}..${to}`).split("\n")) {
    const files = git("diff", "--no-renames", "--name-only", "HEAD", commit).split("\n");
    for (const part of partsOf(files, first)) {
      git("restore", "--source", commit, "--staged", "--worktree", "--", ...part);
      run();
    }
    git(
      "-c",
      "user.name=Replay",
      "-c",
      "user.email=replay@example.invalid",
      "commit",
      "--quiet",
      "--reuse-message",
      commit,
    );
  }
  const { findings, unwrittenAttempts, reasonCodes } = status();
  const finish = person("finish", "--accept-all");
  return { ...seen, findings, reasonCodes, attempts: unwrittenAttempts, refusal: finish.stderr.trim() };
}

for (const [index, task] of tasks.entries()) {
  if (only.length > 0 && !only.includes(String(index + 1))) continue;
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "task-state-replay-"));
  try {
    const { runs, failing, stops, mostUsed, mostLines, mostBytes, findings, reasonCodes, attempts, refusal } = replay(
      task,
      scratch,
    );
    console.log(`${index + 1}. ${task.kind}: ${task.goal}`);
    console.log(
      `   ${2 + stops.length} decisions. ${runs} runs, ${failing} failing, at most ${mostUsed} attempts used.`,
    );
    console.log(
      `   At most ${mostLines} lines from a run, and ${mostBytes} bytes of prompt. For the review: ${reasonCodes.join(", ") || "nothing"}.`,
    );
    for (const stop of [...stops, refusal].filter(Boolean)) console.log(`   STOP ${stop}`);
    for (const { kind, file, line, message } of findings) console.log(`   ${kind}, ${file}:${line}: ${message}`);
    for (const { change } of attempts) console.log(`   failed attempt: ${change}`);
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}
