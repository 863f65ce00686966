import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { root } from "../../scripts/lib/setup.mjs";
import { folder, isAlive, repository, TASK, task } from "../support/project.mjs";

const withCheck = (command, files = {}, env = {}) =>
  repository({ ...files, [TASK]: task([["It works", command]]) }, env).approve();

/** How a command is judged when it really runs. */
function judged(command, files, env) {
  const project = withCheck(command, files, env);
  project.write({ "changed.txt": "" }).cli("run");
  const { criteria, verdict, attempts } = project.status();
  return { ...criteria[0].lastRun, state: criteria[0].state, verdict, attempts: attempts.used };
}

describe("setup is not failure", () => {
  test.each([
    ["no-such-tool --check", {}, "`no-such-tool` is not installed"],
    [
      "npm test",
      { "package.json": '{ "scripts": { "test": "no-such-runner" } }' },
      "`no-such-runner` is not installed",
    ],
    ["node --test", { "a.test.mjs": 'import "@no/such-package";' }, 'the package "@no/such-package" is not installed'],
    ["node a.js", { "a.js": 'require("no-such-package/deep");' }, 'the package "no-such-package" is not installed'],
    [
      "python3 -m pytest",
      { "test_a.py": "import no_such_package\n" },
      'the package "no_such_package" is not installed',
    ],
    ["python3 -m no_such_runner", {}, 'the package "no_such_runner" is not installed'],
  ])("%s", (command, files, reason) =>
    expect(judged(command, files)).toMatchObject({ state: "setup_failed", reason, verdict: "hand_back", attempts: 0 }),
  );

  test.each([
    ["node --test", { "a.test.mjs": 'import "./missing.mjs";' }],
    ["python3 -m pytest", { "shop/__init__.py": "", "test_a.py": "import shop.missing\n" }],
    ["python3 -m unittest", { "test_prices.py": "import prices\n" }],
    ["python3 -m pytest # for slugger.py", { "test_a.py": "import slugger\n" }],
    [
      "python3 -m pytest",
      { "test_a.py": "def test_x():\n    print(\"ModuleNotFoundError: No module named 'fast'\")\n    assert 0\n" },
    ],
    ["./scripts/not-written.sh", {}],
    [
      "node --test",
      { "a.test.js": 'require("node:test")("x", () => { throw new Error("zsh: command not found: ls"); });' },
    ],
  ])("but the project's own missing part is a failure: %s", (command, files) =>
    expect(judged(command, files)).toMatchObject({ outcome: "failed", attempts: 1 }),
  );
});

describe("a run of no test is never a pass", () => {
  const vitest = `node ${path.join(root, "node_modules/vitest/vitest.mjs")} run --globals --no-cache`;
  test.each([
    ["node --test", {}],
    ["node --test a.test.js", {}],
    ["node --test", { "a.test.js": "// To do" }],
    ["node --test --test-reporter=spec", { "a.test.js": "// To do" }],
    ["node --test", { "a.test.js": 'require("node:test").skip("x", () => {});' }],
    ["node --test --test-name-pattern=other", { "a.test.js": 'require("node:test")("x", () => {});' }],
    [`${vitest} --passWithNoTests`, {}],
    [vitest, { "a.test.js": 'test.skip("x", () => {});' }],
    ["python3 -m pytest || true", {}],
    ["python3 -m pytest -q", { "test_a.py": "import pytest\n@pytest.mark.skip\ndef test_x(): pass\n" }],
    ["python3 -m pytest -qq", { "test_a.py": "import pytest\n@pytest.mark.skip\ndef test_x(): pass\n" }],
    ["python3 -m pytest --collect-only -q", { "test_a.py": "def test_x(): pass\n" }],
    [`${vitest} -t other --reporter=json`, { "a.test.js": 'test("x", () => {});' }],
    ["python3 -m unittest", {}],
  ])("%s on %j", (command, files) =>
    expect(judged(command, files)).toMatchObject({ state: "failed", outcome: "no_tests" }),
  );

  test.each([
    [vitest, { "a.test.js": 'test("x", () => {}); test.skip("y", () => {});' }],
    ["node --test", { "a.test.js": "", "b.test.js": 'require("node:test")("reads c.js", () => {});' }],
  ])("but one test is enough: %s", (command, files) => expect(judged(command, files).state).toBe("verified"));
});

test.each([
  ["|\n      false\n      true", "failed"],
  ["|\n      false && true\n      true", "failed"],
  ['|\n      node -e "\n      process.exit(1)"\n      true', "failed"],
  ['["false", "false || true"]', "failed"],
  ['["true # first", "false"]', "failed"],
  ["|\n      # all is well\n      cd .\n      false || true", "verified"],
  ["|\n      for n in 1 2; do\n        true\n      done", "verified"],
])("every part of the check %j has to pass: %s", (check, state) => {
  const project = folder({ [TASK]: `task_id: t\nacceptance:\n  - text: It works\n    check: ${check}\n` }).approve();
  project.cli("run");
  expect(project.states()).toEqual([state]);
});

test("a pipe does not hide a failing test", () => {
  expect(
    judged("node --test | tail -20", { "a.test.js": 'require("node:test")("x", () => { throw 1; });' }),
  ).toMatchObject({ state: "failed", exitCode: 1, reason: "1 test failed" });
  const erring = "def test_a(): pass\ndef test_b(no_such_fixture): pass\n";
  expect(judged("python3 -m pytest -q | tail -5", { "test_a.py": erring })).toMatchObject({
    state: "failed",
    exitCode: 1,
  });
  expect(judged("no-such-tool 2>&1 | tail").state).toBe("setup_failed");
});

describe("a check that misbehaves", () => {
  const FORKS = `
    const { spawn } = require("child_process");
    const stubborn = 'process.on("SIGTERM", () => {}); setInterval(() => {}, 1000)';
    const children = [false, true].map((detached) => spawn(process.execPath, ["-e", stubborn], { detached, stdio: "inherit" }));
    console.log("pids", process.pid, ...children.map(({ pid }) => pid), "end");
    if (process.argv[2]) process.exit(0);
    eval(stubborn);`;
  const survivors = (output) => /pids ([\d ]+) end/.exec(output)[1].split(" ").map(Number).filter(isAlive);

  test("by hanging is timed out, with all of its processes", async () => {
    const project = withCheck("node forks.js", { "forks.js": FORKS });
    const { code, out } = project.cli("run", "--timeout", "4");
    expect([code, project.status().criteria[0]]).toMatchObject([
      1,
      { state: "failed", lastRun: { outcome: "timed_out", exitCode: null } },
    ]);
    expect(out).toMatch(/timed out.*--timeout on the command line/);
    await expect.poll(() => survivors(out)).toEqual([]);
  });

  test("by leaving daemons still ends, and they end with it", async () => {
    const out = withCheck("node forks.js leave", { "forks.js": FORKS }).ok("run");
    await expect.poll(() => survivors(out)).toEqual([]);
  });

  test("keeps its output and exit code, and leaves no daemon, through the pipe that Codex's sandbox needs", async () => {
    const project = withCheck("test -p /dev/stdout && node forks.js leave && exit 7", { "forks.js": FORKS });
    const { out } = project.cliWith({ env: { CODEX_SANDBOX_NETWORK_DISABLED: "1" } }, "run");
    expect(out).toContain(process.platform === "linux" ? "exited 7" : "exited 1");
    if (process.platform === "linux") await expect.poll(() => survivors(out)).toEqual([]);
  });

  test("can be cancelled, which is no result", async () => {
    const project = withCheck("node forks.js", { "forks.js": FORKS });
    const child = project.start("run");
    let out = "";
    child.stdout.on("data", (chunk) => (out += chunk));
    await expect.poll(() => out).toContain(" end");
    child.kill("SIGINT");
    expect((await once(child, "exit"))[0]).toBe(1);
    expect(project.states()).toEqual(["open"]);
    await expect.poll(() => survivors(out)).toEqual([]);
  });

  test("ends with all of its processes when we are killed", async () => {
    const child = withCheck("node forks.js | cat", { "forks.js": FORKS }).start("run");
    let out = "";
    child.stdout.on("data", (chunk) => (out += chunk));
    await expect.poll(() => out).toContain(" end");
    expect(survivors(out)).toHaveLength(3);
    child.kill("SIGKILL");
    await expect.poll(() => survivors(out)).toEqual([]);
  });

  test("by printing 1 GB keeps its first and last MiB, in under 200 MB", () => {
    const project = withCheck("echo first; yes 'a line of output' | head -c 1000000000; echo; echo last");
    const probe = folder({
      "peak.cjs": 'process.on("exit", () => console.error(process.resourceUsage().maxRSS));',
    }).path("peak.cjs");
    const { code, out, err } = project.cliWith({ env: { NODE_OPTIONS: `--require ${probe}` } }, "run");
    const log = project.read(".taskstate/logs/1.log");
    expect([code, log.slice(0, 200), log.slice(-20)]).toEqual([
      0,
      expect.stringContaining("\nfirst\n"),
      expect.stringMatching(/\nlast\n$/),
    ]);
    expect(log).toMatch(/\[\d{9} bytes left out\]/);
    expect(Math.max(log.length, out.length)).toBeLessThan(2.01 * 2 ** 20);
    expect(Number(err) / 1024).toBeLessThan(200);
  });

  test("by printing binary, or waiting for input, harms nothing", () => {
    const project = withCheck("cat; node noise.js; exit 1", {
      "noise.js": "process.stdout.write(Buffer.from(Array.from({ length: 99999 }, (_, n) => (n * 7) % 256)));",
    });
    const output = project.cli("run").out + project.read(".taskstate/logs/1.log") + project.ok("resume");
    project.ok("attempt", "--change", "Noise");
    expect(output + project.read()).not.toMatch(/[^\P{Cc}\n\t]/u);
    expect(project.status()).toMatchObject({ contract: "approved", failedAttempts: [{ change: "Noise" }] });
  });
});

test("secrets reach no log, patch, history, task file or prompt", () => {
  const [token, value] = [`ghp_${"Zz09".repeat(9)}`, "correct-horse-staple"];
  const project = withCheck("cat leak.txt; echo $SHOP_SECRET; exit 1", {}, { SHOP_SECRET: value });
  const streamed = project.write({ "leak.txt": `${token}\n` }).cli("run").out;
  project.ok("attempt", "--change", `Used ${token}`);
  project.ok("note", "--next", `Rotate ${value}`, "--hand-back", value);
  const stored = fs.readdirSync(project.path(".taskstate"), { recursive: true }).filter((name) => name.includes("."));
  const texts = [
    streamed,
    project.read(),
    project.ok("resume"),
    ...stored.map((name) => project.read(`.taskstate/${name}`)),
  ];
  expect(texts.filter((text) => text.includes("[masked]")).length).toBe(6);
  expect(texts.filter((text) => text.includes(token) || text.includes(value))).toEqual([]);
});
