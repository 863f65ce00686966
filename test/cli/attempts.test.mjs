import fs from "node:fs";
import { expect, test } from "vitest";
import { folder, LAMP, repository, TASK, task } from "../support/project.mjs";
import { fixTotal, shop, testFile, TOTAL } from "../support/shell-shop.mjs";

const LIMIT = "\n## Stop when\n- max attempts: 2\n";

test("new failing code is an attempt; the approved code and a rerun are not; only a person allows more", () => {
  const project = repository({ ...LAMP, "lamp.txt": "off" }).approve();
  for (const lamp of ["off", "dim", "dim", "off", "red"]) project.write({ "lamp.txt": lamp }).cli("run");
  expect(project.approve().status()).toMatchObject({ verdict: "hand_back", attempts: { used: 2, max: 2 } });
  expect(project.ok("resume")).toMatch(
    /lamp is red[^]*A change to lamp\.txt \(run 2\) \(not written up\)[^]*2 of 2[^]*Make no edit/,
  );
  expect(project.read(".taskstate/patches/2.patch")).toMatch(/^-off$[^]*^\+dim$/m);
  expect(project.cli("verify").code).toBe(3);
  project.ok("retry", "--yes");
  expect(project.status()).toMatchObject({ verdict: "in_progress", attempts: { used: 0 } });
});

test("an agent's hand-back holds until a person answers", () => {
  const project = folder(LAMP).approve();
  project.ok("note", "--hand-back", "The fuse is gone");
  expect(project.approve().status()).toMatchObject({
    verdict: "hand_back",
    reasons: [expect.stringContaining("The fuse is gone")],
  });
  project.ok("retry", "--yes");
  expect(project.status().verdict).toBe("in_progress");
});

test("a run tells how many attempts are used, and fixing one test of several is progress", () => {
  const project = shop(undefined, {
    proof: false,
    files: { "test/total.test.sh": testFile({ ...TOTAL, later: "false" }) },
    more: LIMIT,
  }).approve();
  expect(project.write({ "src/other.sh": "" }).cli("run").out).toContain("1 of 2 attempts used");
  expect(fixTotal(project).cli("run").out).toContain("0 of 2 attempts used");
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
  project.write({ "lamp.txt": "dim" }).cli("run");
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
    v: 3,
    kind: "run",
    command: "node check.js",
    exitCode: 0,
    durationMs: expect.any(Number),
  });
  fs.appendFileSync(project.path(file), '{"v":2,"kind":"ru');
  // The torn line may have been a failure.
  expect(project.status()).toMatchObject({ criteria: [{ state: "stale" }], notices: [] });
  project.write({ "lamp.txt": "off" }).cli("run");
  expect(project.ok("log").replace(/^\S+ +| \(.*\)/gm, "")).toBe(
    "Task approved\nrun 1: `node check.js` passed\nrun 2: `node check.js` exited 1\n",
  );
  expect(project.git("status", "--short")).toBe("M lamp.txt");
});

test("a misspelt import hands the task back only until the code changes", () => {
  const project = folder(LAMP).approve();
  project.write({ "check.js": LAMP["check.js"].replace('"fs"', '"fss"') }).cli("run");
  expect(project.status().verdict).toBe("hand_back");
  expect(project.replace("check.js", '"fss"', '"fs"').status()).toMatchObject({
    verdict: "in_progress",
    next: { actor: "agent", action: "run_checks" },
  });
});

test("recorded attempts reach the limit with no command, and retry works though the clock was set back", () => {
  const project = folder({ [TASK]: task(["It is on"], LIMIT) }).approve();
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
  const project = folder(LAMP).approve();
  for (const lamp of ["dim", "on"]) project.write({ "lamp.txt": lamp }).cli("run");
  project.ok("attempt", "--change", "Painted the shade");
  expect(project.status().failedAttempts).toEqual([{ change: "Painted the shade", result: null, evidence: null }]);
});
