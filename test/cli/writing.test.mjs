import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { expect, test } from "vitest";
import { updateFile } from "../../src/workspace/files/safe-write";
import { CLI, folder, TASK, task } from "../support/project.mjs";

const numbered = (length) => Array.from({ length }, (_, index) => `Part ${index + 1}`);

test("forty processes ticking forty criteria all succeed and lose nothing", async () => {
  const project = folder({ [TASK]: task(numbered(40)) });
  const codes = await Promise.all(
    numbered(40).map(async (_, index) => (await once(project.start("tick", String(index + 1)), "exit"))[0]),
  );
  expect(codes).toEqual(Array(40).fill(0));
  expect(project.read()).toBe(task(numbered(40)).replaceAll("[ ]", "[x]"));
  expect(fs.readdirSync(project.dir)).toEqual([TASK]);
});

test.each(["mkdirSync", "writeFileSync", "fchmodSync", "fsyncSync", "renameSync", "rmSync"])(
  "a writer killed after %s leaves a whole file and no lock in the way",
  async (step) => {
    const original = task(numbered(2));
    const killer = `const fs = require("fs"), real = fs.${step}; fs.${step} = (...args) => { real(...args); process.kill(process.pid, "SIGKILL"); };`;
    const project = folder({ [TASK]: original, "killer.cjs": killer });
    const [code] = await once(
      spawn(process.execPath, ["--require", "./killer.cjs", CLI, "tick", "1"], { cwd: project.dir }),
      "exit",
    );
    expect(code).not.toBe(0);
    expect([original, original.replace("[ ]", "[x]")]).toContain(project.read());
    project.ok("tick", "2");
    expect(project.read()).toContain("[x] Part 2");
    expect(fs.readdirSync(project.dir).sort()).toEqual([TASK, "killer.cjs"]);
  },
);

test("a write by someone who ignores the lock is not lost", async () => {
  const project = folder({ [TASK]: "a" });
  await updateFile(project.path(TASK), (text) => {
    if (text === "a") project.write({ [TASK]: "ab" });
    return `${text}c`;
  });
  expect(project.read()).toBe("abc");
});

test("a symlink, the mode, a BOM and mixed line ends survive", () => {
  const text = "\uFEFF# T\r\n\r\n- [ ] a  \n- [ ] b\r";
  const project = folder({ "real/task.txt": text });
  fs.chmodSync(project.path("real/task.txt"), 0o640);
  fs.symlinkSync("real/task.txt", project.path(TASK));
  project.ok("tick", "2");
  expect(project.read("real/task.txt")).toBe(text.replace("[ ] b", "[x] b"));
  expect(fs.lstatSync(project.path(TASK)).isSymbolicLink()).toBe(true);
  expect(fs.statSync(project.path(TASK)).mode & 0o777).toBe(0o640);
});

test.each([
  ["Latin-1", Buffer.from("- [ ] caf\xe9\n", "latin1"), /not UTF-8/],
  ["UTF-16", Buffer.from("\uFEFF- [ ] a\n", "utf16le"), /not UTF-8/],
  ["conflicted", Buffer.from("- [ ] a\n<<<<<<< ours\n=======\n>>>>>>> theirs\n"), /:2: .*conflict/],
  ["oversized", Buffer.from(`- [ ] a\n${" ".repeat(9_000_000)}`), /8 MiB/],
])("a %s file is refused and left alone", (_, bytes, message) => {
  const project = folder({ [TASK]: bytes });
  for (const args of [["status"], ["tick", "1"], ["note", "--next", "x"], ["init"]]) {
    expect(project.cli(...args)).toMatchObject({
      code: 2,
      err: expect.stringMatching(args[0] === "init" ? /exists/ : message),
    });
  }
  expect(fs.readFileSync(project.path(TASK)).equals(bytes)).toBe(true);
});

test("a read-only file gives a clear error", () => {
  const project = folder({ [TASK]: task(["a"]) });
  fs.chmodSync(project.path(TASK), 0o444);
  expect(project.cli("tick", "1")).toMatchObject({
    code: 2,
    err: "taskstate: Could not write TASK_STATE.md: it is read-only.\n",
  });
  expect(project.read()).toBe(task(["a"]));
});

test("a write that runs out of room gives a clear error and keeps the file", () => {
  const project = folder({ [TASK]: task(numbered(500)) });
  const { status, stderr } = spawnSync("sh", ["-c", 'ulimit -f 1; exec "$0" "$1" tick 1', process.execPath, CLI], {
    cwd: project.dir,
    encoding: "utf8",
  });
  expect([status, stderr]).toEqual([2, "taskstate: Could not write TASK_STATE.md: the file size limit was reached.\n"]);
  expect(project.read()).toBe(task(numbered(500)));
  expect(fs.readdirSync(project.dir)).toEqual([TASK]);
});
