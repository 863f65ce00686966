import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { format } from "prettier";
import { expect, onTestFinished, test, vi } from "vitest";
import { updateFile } from "../../src/core/common/io/safe-write";
import { CLI, folder, LAMP, repository, task, TASK } from "../support/project.mjs";
import { onPosix } from "../support/systems.mjs";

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

test
  .runIf(onPosix)
  .each([
    ...["mkdirSync", "writeSync", "fsyncSync", "rmSync"].map((step) => ["tick 1", step]),
    ...["writeFileSync", "fchmodSync", "fsyncSync", "renameSync"].map((step) => ["note --status blocked", step]),
  ])("`%s` killed after %s leaves a whole file and no lock in the way", async (command, step) => {
  const original = task(numbered(2));
  const edited = command === "tick 1" ? original.replace("[ ]", "[x]") : original.replace("active", "blocked");
  const killer = `const fs = require("fs"), real = fs.${step}; fs.${step} = (...args) => { real(...args); process.kill(process.pid, "SIGKILL"); };`;
  const project = folder({ [TASK]: original, "killer.cjs": killer });
  const [, signal] = await once(
    spawn(process.execPath, ["--require", "./killer.cjs", CLI, ...command.split(" ")], { cwd: project.dir }),
    "exit",
  );
  expect(signal).toBe("SIGKILL");
  expect([original, edited]).toContain(project.read());
  project.ok("tick", "2");
  expect(project.read()).toContain("[x] Part 2");
  expect(fs.readdirSync(project.dir).sort()).toEqual([TASK, "killer.cjs"]);
});

/** Writes the head through a shell redirection, and keeps the file open until the returned function adds the tail. */
async function slowWriter(project, redirection, head) {
  const shell = spawn("sh", ["-c", `exec cat ${redirection}`], { cwd: project.dir });
  shell.stdin.write(head);
  await expect.poll(() => project.read()).toBe(head);
  return async (tail) => {
    shell.stdin.end(tail);
    await once(shell, "exit");
  };
}

test.runIf(onPosix).each([">", ">>"])("a tick while `%s` has the file open loses nothing", async (redirection) => {
  const project = folder({ [TASK]: "" });
  const finish = await slowWriter(project, `${redirection} ${TASK}`, task(["a"]));
  project.ok("tick", "1");
  await finish("- [ ] b\n");
  expect(project.read()).toBe(task(["a", "b"]).replace("[ ]", "[x]"));
});

test.runIf(onPosix).each([TASK, "link"])(
  "a longer edit waits for a writer of %s, and not for a reader",
  async (name) => {
    const project = folder({ [TASK]: "" });
    if (name !== TASK) fs.linkSync(project.path(TASK), project.path(name));
    const reader = fs.openSync(project.path(TASK), "r");
    const finish = await slowWriter(project, `> ${name}`, "head ");
    const update = updateFile(project.path(TASK), (text) => `${text}edit`);
    await finish("tail ");
    await update;
    fs.closeSync(reader);
    expect(project.read()).toBe("head tail edit");
  },
);

test.runIf(onPosix)("a longer edit is refused if the writer stays", async () => {
  const project = folder({ [TASK]: "" });
  const finish = await slowWriter(project, `>> ${TASK}`, task(["a"]));
  const refusal = project.cli("note", "--next", "Go on");
  await finish("- [ ] b\n");
  expect(refusal).toMatchObject({ code: 2, err: expect.stringMatching(/process \d+\) is writing TASK_STATE.md/) });
  expect(project.read()).toBe(task(["a", "b"]));
});

test("a tick leaves a hard-linked copy as it was", () => {
  const project = folder({ [TASK]: task(["a"]) });
  fs.linkSync(project.path(TASK), project.path("backup"));
  project.ok("tick", "1");
  expect([project.read(), project.read("backup")]).toEqual([task(["a"]).replace("[ ]", "[x]"), task(["a"])]);
});

test("a tick lands where its box is after a write by someone who ignores the lock", async () => {
  const project = folder({ [TASK]: "[ ]" });
  await updateFile(project.path(TASK), (text) => {
    if (text === "[ ]") project.write({ [TASK]: "new [ ]" });
    return text.replace("[ ]", "[x]");
  });
  expect(project.read()).toBe("new [x]");
});

test("a write by someone who ignores the lock is not lost", async () => {
  const project = folder({ [TASK]: "a" });
  await updateFile(project.path(TASK), (text) => {
    if (text === "a") project.write({ [TASK]: "ab" });
    return `${text}c`;
  });
  expect(project.read()).toBe("abc");
});

/** Lets `write` come at the worst moment: after the last look at the file, and before it is replaced. */
function justBeforeRename(write) {
  const rename = fs.renameSync;
  const spy = vi.spyOn(fs, "renameSync").mockImplementationOnce((...args) => {
    write();
    rename(...args);
  });
  onTestFinished(() => spy.mockRestore());
}

test.each([
  ["a", "edit, first, late"],
  ["w", "edit, , late"],
])("a write with flag %s just before the file is replaced is not lost", async (flag, result) => {
  const project = folder({ [TASK]: "first" });
  justBeforeRename(() => fs.writeFileSync(project.path(TASK), ", late", { flag }));
  await updateFile(project.path(TASK), (text) => `edit, ${text}`);
  expect([project.read(), fs.readdirSync(project.dir)]).toEqual([result, [TASK]]);
});

test.runIf(onPosix)("nor is that of a writer who opened the file just before, and writes after", async () => {
  const project = folder({ [TASK]: "first" });
  let descriptor;
  justBeforeRename(() => (descriptor = fs.openSync(project.path(TASK), "a")));
  const update = updateFile(project.path(TASK), (text) => `edit, ${text}`);
  await expect.poll(() => project.read()).toBe("edit, first");
  fs.writeSync(descriptor, ", late");
  fs.closeSync(descriptor);
  await update;
  expect(project.read()).toBe("edit, first, late");
});

test("two edits at once to a file that was written long ago are each made once", async () => {
  const project = folder({ [TASK]: "" });
  fs.utimesSync(project.path(TASK), 0, 0);
  const add = (word) => updateFile(project.path(TASK), (text) => text + word);
  let second;
  justBeforeRename(() => (second = add("b")));
  await add("a");
  await second;
  expect(project.read()).toBe("ab");
});

test.runIf(onPosix)("a symlink, the mode, a BOM and mixed line ends survive", () => {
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

test.runIf(onPosix)("a write that runs out of room gives a clear error and keeps the file", () => {
  const project = folder({ [TASK]: task(numbered(500)) });
  const { status, stderr } = spawnSync(
    "sh",
    ["-c", 'ulimit -f 1; exec "$0" "$1" note --next x', process.execPath, CLI],
    {
      cwd: project.dir,
      encoding: "utf8",
    },
  );
  expect([status, stderr]).toEqual([2, "taskstate: Could not write TASK_STATE.md: the file size limit was reached.\n"]);
  expect(project.read()).toBe(task(numbered(500)));
  expect(fs.readdirSync(project.dir)).toEqual([TASK]);
});

test("a new task stays as Prettier would write it, so a project that checks its formatting can pass", async () => {
  const project = repository({
    "lamp.txt": "off",
    "check.js": `console.log("FAIL  __init__ of *lamp*");\n${LAMP["check.js"]}`,
  });
  const step = async (...args) => {
    project.ok(...args);
    expect(project.read(), args[0]).toBe(await format(project.read(), { parser: "markdown" }));
  };
  await step("init", "The lamp is on", "--criterion", "It glows", "--verify", "node check.js");
  project.approve().cli("run");
  await step("attempt", "--change", "Tapped the bulb");
  await step("note", "--next", "Try the switch");
  project.write({ "lamp.txt": "on" }).ok("run");
  await step("tick", "1");
  await step("finish", "--yes");
});
