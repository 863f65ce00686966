import { execFileSync, spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { createSyncFn } from "synckit";
import { copyExample } from "../../scripts/lib/example.mjs";
import { root } from "../../scripts/lib/setup.mjs";
import { onLinux } from "./systems.mjs";

export const CLI = path.join(root, "dist", "cli.js");
export const TASK = "TASK_STATE.md";

let cliThread;

/** Node takes these from the process itself, so a command that is given others needs its own. */
const READ_BY_NODE = ["NODE_OPTIONS", "HOME", "TMPDIR"].map((name) => [name, process.env[name]]);

export const scratchFolder = () => fs.mkdtempSync(path.join(process.env.TEST_SCRATCH, "p-"));

const TERMINAL = `
import os, pty, sys
pid, fd = pty.fork()
if pid == 0: os.execvp(sys.argv[2], sys.argv[2:])
seen, asked = b"", 0
try:
    while chunk := os.read(fd, 4096):
        seen += chunk
        if seen.lower().count(b"[y/n]") > asked:
            asked += 1
            os.write(fd, sys.argv[1].encode() + b"\\n")
except OSError: pass
sys.stdout.buffer.write(seen)
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))`;

/** A real folder, with git and the built CLI at hand. */
export class Project {
  constructor(dir = scratchFolder(), env = {}) {
    Object.assign(this, { dir, env });
  }

  path(file) {
    return path.join(this.dir, file);
  }

  /** A path for a command line. With backslashes, the command would be taken for one of cmd's. */
  shellPath(file) {
    return this.path(file).replaceAll(path.sep, "/");
  }

  at(folder) {
    return new Project(this.path(folder), this.env);
  }

  write(files) {
    for (const [file, content] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(this.path(file)), { recursive: true });
      fs.writeFileSync(this.path(file), content);
    }
    return this;
  }

  read(file = TASK) {
    return fs.readFileSync(this.path(file), "utf8");
  }

  exists(file) {
    return fs.existsSync(this.path(file));
  }

  remove(file) {
    fs.rmSync(this.path(file), { recursive: true });
  }

  /** Removes a file of `.taskstate` for good, with its second copy. */
  forget(file) {
    const key = createHash("sha256").update(this.dir).digest("hex").slice(0, 16);
    const kept = path.join(this.env.TASKSTATE_HOME ?? process.env.TASKSTATE_HOME, "kept", key, file);
    // The project's goes first, or an open editor would copy it back.
    for (const each of [this.path(file), kept]) fs.rmSync(each, { recursive: true, maxRetries: 3 });
  }

  replace(file, from, to) {
    const before = this.read(file);
    const after = before.replace(from, () => to);
    if (after === before) throw new Error(`${file} does not hold ${from}`);
    return this.write({ [file]: after });
  }

  git(...args) {
    return execFileSync("git", args, { cwd: this.dir, encoding: "utf8", stdio: "pipe" }).trim();
  }

  commit(message = "Change") {
    this.git("add", "--all");
    this.git("-c", "gc.auto=0", "commit", "--quiet", "--allow-empty", "--message", message);
    return this;
  }

  cliWith({ env, input }, ...args) {
    const given = { ...process.env, ...this.env, ...env };
    if (READ_BY_NODE.some(([name, value]) => given[name] !== value)) return this.inOwnProcess({ env, input }, ...args);
    cliThread ??= createSyncFn(path.join(import.meta.dirname, "cli-thread.mjs"), { execArgv: [], timeout: 170_000 });
    const variables = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
    return cliThread(args.map(String), { folder: fs.realpathSync.native(this.dir), env: variables }, input);
  }

  /** As `cliWith`, for what only a process of its own shows. */
  inOwnProcess({ env, input }, ...args) {
    const result = spawnSync(process.execPath, [CLI, ...args], {
      cwd: this.dir,
      encoding: "utf8",
      input,
      maxBuffer: 2 ** 28,
      env: { ...process.env, ...this.env, ...env },
    });
    return { code: result.status, out: result.stdout, err: result.stderr };
  }

  cli(...args) {
    return this.cliWith({}, ...args);
  }

  /** Runs a command on a terminal, and gives the same answer to each question. */
  onTerminal(answer, ...args) {
    // Claude's editor extensions set CLAUDECODE in a person's own terminal.
    const env = { ...process.env, ...this.env, TERM: "xterm", CI: undefined, NO_COLOR: undefined, CLAUDECODE: "1" };
    const options = { cwd: this.dir, encoding: "utf8", env };
    const result = spawnSync("python3", ["-c", TERMINAL, answer, process.execPath, CLI, ...args], options);
    return { code: result.status, out: result.stdout };
  }

  /** Runs a command that has to succeed. */
  ok(...args) {
    const { code, out, err } = this.cli(...args);
    if (code !== 0) throw new Error(`taskstate ${args.join(" ")} exited ${code}\n${out}${err}`);
    return out;
  }

  shell(command, input) {
    return execFileSync("sh", ["-c", command], {
      cwd: this.dir,
      encoding: "utf8",
      input,
      env: { ...process.env, ...this.env },
    });
  }

  start(...args) {
    return spawn(process.execPath, [CLI, ...args], { cwd: this.dir, env: { ...process.env, ...this.env } });
  }

  status(...args) {
    return JSON.parse(this.ok("status", "--json", ...args));
  }

  states() {
    return this.status().criteria.map(({ state }) => state);
  }

  approve() {
    this.ok("approve", "--yes");
    return this;
  }
}

export const folder = (files, env) => new Project(undefined, env).write(files);

export function repository(files, env) {
  const project = folder(files, env);
  project.git("init");
  return project.commit("Start");
}

export const example = (env) => new Project(copyExample(path.join(scratchFolder(), "customer-export")), env);

/** The honest fix for the example, and the one that only looks like it. */
export const fixExample = (project) => project.replace("src/export.js", '/["\\n]/', '/[",\\n]/');
export const fakeFix = (project) =>
  project.replace("src/export.js", "String(value)", 'String(value).replaceAll(",", " ")');

/** A Markdown task for which a pass is enough. A criterion is its text, or its text and its check. */
export function task(criteria, more = "") {
  const items = criteria.map((item) =>
    Array.isArray(item) ? `- [ ] ${item[0]}\n  - check: \`${item[1]}\`` : `- [ ] ${item}`,
  );
  return `# Light the lamp\n\n- Task: lamp\n- Status: active\n- Proof: off\n## Goal\nThe lamp is on.\n\n## Acceptance criteria\n${items.join("\n")}\n${more}`;
}

/** A project whose check passes when lamp.txt says "on". */
export const LAMP = {
  "lamp.txt": "on",
  "check.js":
    'const lamp = require("fs").readFileSync("lamp.txt", "utf8");\nconsole.log("lamp is", lamp);\nprocess.exit(lamp === "on" ? 0 : 1);\n',
  [TASK]: task([["It is on", "node check.js"]], "\n## Stop when\n- max attempts: 2\n"),
};

export function isAlive(pid) {
  try {
    process.kill(pid, 0);
    // A killed process whose parent has gone may linger as a zombie.
    return !onLinux || !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** A linked worktree on a new branch, beside the project unless a `folder` in it is given. */
export function worktreeOf(project, branch, folder) {
  const dir = folder ? project.path(folder) : path.join(scratchFolder(), branch);
  project.git("worktree", "add", "--quiet", "-b", branch, dir);
  return new Project(dir, project.env);
}
