import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { installedCommand } from "../../src/core/prompt/io/cli-command";
import { CLI, folder, LAMP, repository, task, TASK } from "../support/project.mjs";
import { onPosix } from "../support/systems.mjs";

const many = (length, line) => Array.from({ length }, (_, index) => line(index + 1));

test("the goal comes first, the next step last, and a claim is not a result", () => {
  const project = repository({
    ...LAMP,
    [TASK]: task([["It is on", "node check.js"], "It looks warm", "It is safe"], "\n## Next step\nCheck the flex.\n"),
  }).approve();
  project.write({ "shade.txt": "a\nb\n" }).ok("run");
  project.ok("tick", "2");
  const prompt = project.ok("resume");
  expect(prompt).toMatch(/^# Goal \(approved\)\nThe lamp is on\.\n/);
  expect(prompt).toMatch(/1\. \[passed\] It is on\n.*\n2\. \[ticked, not proven\] It looks warm\n3\. \[not ticked\]/);
  expect(prompt).toMatch(/- A shade\.txt \(\+2 -0, untracked\)[^]*## Where it stands[^]*Restate the goal/);
  expect(prompt).toMatch(/## Next step\nCheck the flex\.\n$/);
});

test("the description is quoted, and a long one points at the file", () => {
  const described = (text) => repository({ ...LAMP, [TASK]: task(["It is on"], `\n## Description\n${text}\n`) });
  expect(described("It flickers at night.").ok("resume")).toContain("## Description\n> It flickers at night.\n\n");
  const prompt = described("It flickers. ".repeat(2000)).ok("resume");
  expect(prompt).toContain(`Read the rest of it in ${TASK}.`);
  expect(prompt).toContain("It is on");
  expect(Buffer.byteLength(prompt)).toBeLessThanOrEqual(8000);
});

test("a task that is done asks for a report and no edit", () => {
  const project = repository(LAMP).approve();
  project.ok("run");
  expect(project.ok("resume")).toMatch(/\nReady for review\.[^]*Make no edit[^]*Report to the user, and stop\.\n$/);
});

test("old detail shrinks to fit 8,000 bytes, and what was left out is named", () => {
  const attempts = many(200, (n) => `- Tried ${n} ${"é".repeat(300)}`).join("\n");
  const project = repository({
    ...LAMP,
    [TASK]: task(
      many(20, (n) => `Part ${n}`),
      `\n## Failed attempts\n${attempts}\n`,
    ),
  });
  const prompt = project.write(Object.fromEntries(many(300, (n) => [`file-${n}.txt`, ""]))).ok("resume");
  expect(Buffer.byteLength(prompt)).toBeLessThanOrEqual(8000);
  expect(prompt).toMatch(/20\. \[not ticked\] Part 20[^]*more files left out[^]*Tried 200 [^]*older attempts left out/);
});

test("a goal too long to fit is never cut silently", () => {
  const prompt = repository({
    [TASK]: task(
      many(900, (n) => `Part ${n} 很长`),
      `\n## Next step\n${"步".repeat(9000)}\n`,
    ).replace("The lamp is on.", "灯".repeat(9000)),
  }).ok("resume");
  expect(Buffer.byteLength(prompt)).toBeLessThanOrEqual(8000);
  expect(prompt).toMatch(/^# Goal\n灯+…[^]*Read the whole goal in TASK_STATE\.md[^]*## Next step\n步+…\n$/);
  expect(prompt).toContain("3. [not ticked] Part 3 很长\n897 more, from number 4 on, are in TASK_STATE.md.");
});

test("a failure that two checks share is shown once, with paths from the project's folder", () => {
  const project = repository({
    "check.js": 'console.log("Error: no bulb in", __filename);\nprocess.exit(1);\n',
    [TASK]: task([["It is on", "node check.js"]], "\n## Verification\n- `node check.js --all`\n"),
  }).approve();
  project.cli("run");
  expect(project.ok("resume").match(/no bulb.*/g)).toEqual(["no bulb in check.js"]);
});

test("control characters count as the bytes that are printed for them", () => {
  const prompt = repository({ [TASK]: task(many(300, (n) => `Part ${n} ${"\x07".repeat(40)}`)) }).ok("resume");
  expect(Buffer.byteLength(prompt)).toBeLessThanOrEqual(8000);
  expect(Buffer.byteLength(prompt)).toBeGreaterThan(7800);
});

const sectionOf = (prompt, title) =>
  prompt.split(`## ${title}`)[1].split("\n\n")[0].split("\n").slice(1).join("\n").trimEnd();
const commandFor = (prompt, what) => new RegExp(`^- ${what}: \`(.*)\`$`, "m").exec(prompt)[1];

const SUMS = {
  "src/sum.js": "exports.sum = (a, b) => {\n  return 0;\n};\n",
  "test/sum.test.js":
    'const { sum } = require("../src/sum");\nrequire("node:test")("sums", () => {\n  if (sum(2, 3) !== 5) throw new Error(`got ${sum(2, 3)}`);\n});\n',
  [TASK]: task([["It sums", "node --test"]], "\n## Stop when\n- max attempts: 9\n"),
};

test("a failed attempt shows its own change and why it failed, and not the work before it", () => {
  const project = repository(SUMS).approve();
  // Which line a failure is on depends on the release of Node.
  const attempts = () => sectionOf(project.ok("resume"), "Failed attempts").replace(/ \(test\/sum.test.js:\d\)/g, "");
  project.write({ "a-notes.txt": "earlier work\n" }).replace("src/sum.js", "0", "a - b").cli("run");
  project.write({ "test/more.test.js": "// to do\n" }).replace("src/sum.js", "a - b", "a * b").cli("run");
  project.remove("a-notes.txt");
  project.git("checkout", "src");
  expect(attempts()).toBe(
    [
      "- A change to a-notes.txt, src/sum.js (run 1) (not written up)",
      "  in a-notes.txt:",
      "  > + earlier work",
      "  in src/sum.js:",
      "  > - return 0;",
      "  > + return a - b;",
      "  result: sums: got -1",
      "  patch: .taskstate/patches/1.patch",
      "- A change to src/sum.js (run 2) (not written up)",
      "  in src/sum.js:",
      "  > - return 0;",
      "  > + return a * b;",
      "  result: sums: got 6",
      "  patch: .taskstate/patches/2.patch",
    ].join("\n"),
  );
  project.ok("attempt", "--change", "Multiplied");
  project.forget(".taskstate/patches/1.patch");
  expect(attempts()).toBe(
    [
      "- Multiplied",
      "  result: sums: got 6",
      "  patch: .taskstate/patches/2.patch",
      "- A change to a-notes.txt, src/sum.js (run 1) (not written up)",
      "  result: sums: got -1",
      "  log: .taskstate/logs/1.log",
    ].join("\n"),
  );
});

test("work that passed before an attempt is not shown as that attempt", () => {
  const project = repository(LAMP).approve();
  project.write({ "a-shade.txt": "linen\n" }).ok("run");
  project.write({ "lamp.txt": "dim" }).cli("run");
  project.git("checkout", "lamp.txt");
  expect(sectionOf(project.ok("resume"), "Failed attempts")).toContain(
    "up)\n  in lamp.txt:\n  > - on\n  > + dim\n  result",
  );
});

test("nor is such work in the same file", () => {
  const project = repository({
    ...SUMS,
    "src/sum.js": "const a = 1;\n\nconst b = 2;\nexports.sum = (x, y) => x + y;\n",
  }).approve();
  project.replace("src/sum.js", "a = 1", "a = 7").ok("run");
  project.replace("src/sum.js", "x + y", "x - y").cli("run");
  project.replace("src/sum.js", "x - y", "x + y");
  expect(project.ok("resume").match(/^ {2}> [+-] .*/gm)).toEqual([
    "  > - exports.sum = (x, y) => x + y;",
    "  > + exports.sum = (x, y) => x - y;",
  ]);
});

test("a secret in a patch is masked before its line is clipped", () => {
  const secret = "q7Zx91LmPw3Rt8Yb5Nc2Vd6Kf4Hs0Jg";
  const project = repository(LAMP).approve();
  project.write({ "lamp.txt": `${"x".repeat(140)} ${secret} ${"y".repeat(99)}` }).cli("run");
  project.git("checkout", "lamp.txt");
  const { out } = project.cliWith({ env: { LAMP_TOKEN: secret } }, "resume");
  expect(out).toMatch(/> \+ x+ \[masked\] y+…/);
  expect(out).not.toContain(secret.slice(0, 6));
});

test("the command in the prompt works as written, and its paths lead from the agent's folder", () => {
  const file = "the team's plans/lamp.md";
  const project = repository({
    [file]: task([["It is on", "node check.js"]], "\n## Steps\n- [ ] Buy a bulb\n"),
    "the team's plans/check.js": LAMP["check.js"],
    "the team's plans/lamp.txt": "off",
  });
  project.ok("--file", file, "approve", "--yes");
  project.write({ "the team's plans/lamp.txt": "dim" });
  const first = project.ok("--file", file, "resume");
  project.shell(`${commandFor(first, "Run the checks")} || true`);
  project.shell(commandFor(first, "Tick a step").replace(/N$/, "1"));
  project.shell(commandFor(first, "Record a fix that you gave up"));
  expect(project.status("--file", file)).toMatchObject({
    steps: [{ checked: true }],
    failedAttempts: [{ evidence: expect.stringContaining("1.log") }],
  });
  const paths = project.ok("--file", file, "resume").match(/(?<=; log |patch: ).*/g);
  expect(paths).toEqual(["the team's plans/.taskstate/logs/1.log", "the team's plans/.taskstate/patches/1.patch"]);
  expect(paths.map((each) => project.exists(each))).toEqual([true, true]);
});

test.runIf(onPosix)("the CLI goes by its name only where the PATH leads to it", () => {
  const project = repository(LAMP).approve();
  const tools = folder({ "other/taskstate": "#!/bin/sh\n", "bin/x": "", "node_modules/.bin/x": "" });
  fs.chmodSync(tools.path("other/taskstate"), 0o755);
  for (const bin of ["bin", "node_modules/.bin"]) fs.symlinkSync(CLI, tools.path(`${bin}/taskstate`));
  const named = (bin, ...args) => {
    const env = { PATH: [tools.path(bin), tools.path("other"), process.env.PATH].join(path.delimiter) };
    return commandFor(project.cliWith({ env }, "resume", ...args).out, "Run the checks");
  };
  expect([named("bin"), named("bin", "--file", TASK)]).toEqual(["taskstate run", "taskstate run"]);
  for (const bin of ["other", "node_modules/.bin"]) expect(named(bin)).toMatch(/node'? .*cli\.js'? run$/);
});

test("the editor names the launcher where the PATH has no taskstate, and the launcher names itself", () => {
  const { PATH, TASKSTATE_HOME } = process.env;
  onTestFinished(() => void Object.assign(process.env, { PATH, TASKSTATE_HOME }));
  const hasNoCli = (bin) => !fs.existsSync(path.join(bin, "taskstate"));
  process.env.PATH = PATH.split(path.delimiter).filter(hasNoCli).join(path.delimiter);
  process.env.TASKSTATE_HOME = folder({}).path("Ann's state");
  expect(installedCommand(undefined)).toBeUndefined();
  const command = installedCommand(path.dirname(CLI));
  const project = repository(LAMP).approve();
  expect(commandFor(project.shell(`${command} resume`), "Run the checks")).toBe(`${command} run`);
  project.shell(`${command} run`);
  expect(project.states()).toEqual(["verified"]);
  process.env.PATH += `${path.delimiter}${process.env.TASKSTATE_HOME}/bin`;
  expect(installedCommand(undefined)).toBe("taskstate");
});

test("a plain checklist's steps are ticked by number, and its headline counts the open ones", () => {
  const steps = "\n## Steps\n- [x] Buy a bulb\n- [ ] Screw it in\n  - Clockwise\n- [ ] Flip the switch\n";
  const project = repository({ [TASK]: task(["It is on\n  - Even at night"], steps) });
  expect(project.ok("status")).toContain("  1. [ ] It is on\n         - Even at night\n");
  expect(project.ok("tick", "1")).toBe("1. [x] It is on\n");
  expect(project.ok("status")).toMatch(
    /\n1 of 1 ticked, 2 steps open\n[^]*It is on\n\nSteps\n {2}1\. \[x\] Buy a bulb\n {2}2\. \[ \] Screw it in\n +- Clockwise\n/,
  );
  const prompt = project.ok("resume");
  expect(prompt).toMatch(/## Next step\nDo step 2: Screw it in\. Then tick it\.\n$/);
  expect(prompt).not.toMatch(/Make no edit|cli\.js|task_claim/);
  expect(project.ok("tick", "--step", "2")).toBe("Step 2. [x] Screw it in\n");
  expect(project.ok("untick", "--step", "1")).toBe("Step 1. [ ] Buy a bulb\n");
  expect(project.status()).toMatchObject({
    criteria: [{ number: 1, checked: true, details: ["Even at night"], id: null }],
    steps: [
      { number: 1, text: "Buy a bulb", checked: false, details: [], group: null, id: null },
      { number: 2, checked: true, details: ["Clockwise"] },
      { number: 3, checked: false },
    ],
  });
  const before = project.read();
  const wrong = [["tick"], ["tick", "1", "--step", "1"], ["tick", "--step", "4"], ["resume", "--step", "4"]];
  expect(wrong.map((args) => project.cli(...args).code)).toEqual([2, 2, 2, 2]);
  expect(project.read()).toBe(before);
  expect(project.ok("resume", "--step", "3")).toMatch(/## Next step\nDo only step 3: Flip the switch\./);
});

test("status counts the steps of a long plan", () => {
  const steps = many(500, (n) => `- [${n <= 400 ? "x" : " "}] Wire ${n}`).join("\n");
  expect(folder({ [TASK]: task(["It is on"], `\n## Steps\n${steps}\n`) }).ok("status")).toMatch(
    /Steps\n {2}400 of 500 ticked, and not listed\n {2}401\. \[ \] Wire 401\n[^]*450\n {2}and 50 more in TASK_STATE\.md, from number 451 on/,
  );
});

test("in another tool's list the next thing is a subtask, and attempts go through the CLI", () => {
  const file = ".taskmaster/tasks/tasks.json";
  const subtasks = [
    { id: 1, title: "Cut the flex", status: "done" },
    { id: 2, title: "Fit the plug", status: "pending" },
  ];
  const tasks = [
    { id: 1, title: "Switch on", status: "pending", dependencies: [2] },
    { id: 2, title: "Wire it", status: "pending", subtasks },
  ];
  const project = repository({ [file]: JSON.stringify({ master: { tasks } }, null, 2) });
  const prompt = project.ok("--file", file, "resume");
  expect(sectionOf(prompt, "Next step")).toMatch(/^Meet criterion 4, part of criterion 2: 2\.2: Fit the plug\./);
  expect(prompt).not.toContain("under failed attempts in");
  project.shell(commandFor(prompt, "Record a fix that you gave up"));
  expect(project.ok("--file", file, "resume")).toContain("do not retry these\n- what you tried\n");
});
