import fs from "node:fs";
import { expect, test } from "vitest";
import { folder, LAMP, repository, TASK, task } from "../support/project.mjs";

function tryLamp(project, lamp) {
  project.write({ "lamp.txt": lamp }).cli("run");
  return project.status().attempts.used;
}

test("new failing code is an attempt; the approved code and a rerun are not; only a person allows more", () => {
  const project = repository({ ...LAMP, "lamp.txt": "off" }).approve();
  expect(["off", "dim", "dim", "off", "red"].map((lamp) => tryLamp(project, lamp))).toEqual([0, 1, 1, 1, 2]);
  expect(project.approve().status()).toMatchObject({ verdict: "hand_back", attempts: { used: 2, max: 2 } });
  expect(project.ok("resume")).toMatch(
    /lamp is red[^]*A change to lamp\.txt \(run 2\) \(not written up\)[^]*2 of 2[^]*Make no edit/,
  );
  expect(project.read(".taskstate/patches/2.patch")).toMatch(/^-off$[^]*^\+dim$/m);
  expect(project.cli("verify").code).toBe(3);
  project.ok("retry", "--yes");
  expect(project.status()).toMatchObject({ verdict: "in_progress", attempts: { used: 0 } });
  expect(["blue", "on"].map((lamp) => tryLamp(project, lamp))).toEqual([1, 0]);
});

test("an agent's hand-back holds until a person answers", () => {
  const project = repository(LAMP).approve();
  project.ok("note", "--hand-back", "The fuse is gone");
  expect(project.approve().status()).toMatchObject({
    verdict: "hand_back",
    reasons: [expect.stringContaining("The fuse is gone")],
  });
  project.ok("retry", "--yes");
  expect(project.status().verdict).toBe("in_progress");
});

test("twenty runs of steady test-first progress never reach the ceiling", () => {
  const suite = (count) =>
    `for (let n = 1; n <= ${count}; n++) require("node:test")("part " + n, () => require("assert").ok(require("./done.json") >= n));`;
  const project = repository({
    [TASK]: task([["All parts", "node --test"]], "\n## Stop when\n- max attempts: 2\n"),
  }).approve();
  // Tests are written one or several ahead, then made to pass one by one.
  const rounds = [
    [3, 0],
    [3, 1],
    [3, 2],
    [3, 3],
    [4, 3],
    [4, 4],
    [9, 4],
    [9, 5],
    [9, 6],
    [9, 7],
    [9, 8],
    [9, 9],
    [10, 9],
    [10, 10],
    [11, 10],
    [11, 11],
    [14, 11],
    [14, 12],
    [14, 13],
    [14, 14],
  ];
  for (const [tests, done] of rounds) {
    expect(project.write({ "a.test.js": suite(tests), "done.json": String(done) }).cli("run").out).toMatch(
      /[01] of 2 attempts used/,
    );
  }
  expect(project.status().verdict).toBe("done");
});

test("breaking a test file is no progress, though fewer tests fail", () => {
  const suite = 'require("./lamp.js"); for (const n of "abc") require("node:test")(n, () => { throw 1; });';
  const project = repository({ [TASK]: task([["All", "node --test"]]), "a.test.js": suite, "lamp.js": "" }).approve();
  project.cli("run");
  project.write({ "lamp.js": "syntax error" }).cli("run");
  expect(project.status().attempts).toEqual({ used: 1, max: null });
});

test("the prompt remembers an attempt that was deleted from the file", () => {
  const project = repository({ ...LAMP, "lamp.txt": "off" }).approve();
  tryLamp(project, "dim");
  project.ok("attempt", "--change", "Dimmed it");
  expect(project.status()).toMatchObject({
    failedAttempts: [{ result: "It exited 1: `lamp is dim`" }],
    unwrittenAttempts: [],
  });
  expect(project.write({ [TASK]: LAMP[TASK] }).ok("resume")).toContain(
    "- Dimmed it (deleted from the file)\n  result: It exited 1: `lamp is dim`\n  patch: .taskstate/patches/1.patch\n\n",
  );
});

test("the history is versioned, and a torn line loses only itself and the trust in passes before it", () => {
  const project = repository(LAMP).approve();
  project.ok("run");
  const file = `.taskstate/history/${fs.readdirSync(project.path(".taskstate/history"))[0]}`;
  expect(JSON.parse(project.read(file))).toMatchObject({
    v: 2,
    kind: "run",
    command: "node check.js",
    exitCode: 0,
    durationMs: expect.any(Number),
  });
  fs.appendFileSync(project.path(file), '{"v":2,"kind":"ru');
  // The torn line may have been a failure.
  expect(project.status()).toMatchObject({ criteria: [{ state: "stale" }], notices: [] });
  tryLamp(project, "off");
  expect(project.ok("log").replace(/^\S+ +| \(.*\)/gm, "")).toBe(
    "Task approved\nrun 1: `node check.js` passed\nrun 2: `node check.js` exited 1\n",
  );
  expect(project.git("status", "--short")).toBe("M lamp.txt");
});

const LIMIT = "\n## Stop when\n- max attempts: 2\n";

test("a misspelt import hands the task back only until the code changes", () => {
  const project = repository(LAMP).approve();
  project.write({ "check.js": LAMP["check.js"].replace('"fs"', '"fss"') }).cli("run");
  expect(project.status().verdict).toBe("hand_back");
  expect(project.replace("check.js", '"fss"', '"fs"').status()).toMatchObject({
    verdict: "in_progress",
    next: { actor: "agent", action: "run_checks" },
  });
});

test("adding a failing test is no attempt", () => {
  const project = repository({ [TASK]: task([["It works", "node --test"]], LIMIT) }).approve();
  project.write({ "a.test.js": 'require("node:test")("x", () => { throw 1; });' }).cli("run");
  expect(project.status()).toMatchObject({
    criteria: [{ state: "failed" }],
    attempts: { used: 0 },
    unwrittenAttempts: [],
  });
});

const twoChecks = () =>
  repository({
    "lamp.txt": "",
    [TASK]: task(
      [
        ["On", "grep -q on lamp.txt"],
        ["Red", "grep -q red lamp.txt"],
      ],
      LIMIT,
    ),
  }).approve();

test("a first run of another check does not lift the limit", () => {
  const project = twoChecks();
  for (const lamp of ["red 1", "red 2"]) project.write({ "lamp.txt": lamp }).cli("run", "1");
  project.cli("run");
  expect(project.status()).toMatchObject({ verdict: "hand_back", criteria: [{}, { state: "verified" }] });
});

test("checks that take turns to fail reach the limit", () => {
  const project = twoChecks();
  expect(["on 1", "red 1", "on 2", "red 2"].map((lamp) => tryLamp(project, lamp))).toEqual([1, 0, 1, 2]);
});

test("recorded attempts reach the limit with no command, and retry works though the clock was set back", () => {
  const project = repository({ [TASK]: task(["It is on"], LIMIT) }).approve();
  for (const change of ["Shook it", "Hit it"]) project.ok("attempt", "--change", change);
  expect(project.status().verdict).toBe("hand_back");
  const clock = folder({
    "clock.cjs": `const now = Date.now() - 3600e3;
      globalThis.Date = class extends Date {
        static now = () => now;
        constructor(time = now) { super(time); }
      };`,
  });
  project.cliWith({ env: { NODE_OPTIONS: `--require ${JSON.stringify(clock.path("clock.cjs"))}` } }, "retry", "--yes");
  expect(project.status()).toMatchObject({ verdict: "in_progress", attempts: { used: 0 } });
});

test("a failure that was fixed since is not a new attempt's evidence", () => {
  const project = repository(LAMP).approve();
  for (const lamp of ["dim", "on"]) project.write({ "lamp.txt": lamp }).cli("run");
  project.ok("attempt", "--change", "Painted the shade");
  expect(project.status().failedAttempts).toEqual([{ change: "Painted the shade", result: null, evidence: null }]);
});
