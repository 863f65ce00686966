import { once } from "node:events";
import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { folder, isAlive, repository, TASK, task } from "../support/project.mjs";
import { onLinux, onPosix } from "../support/systems.mjs";

const withCheck = (command, files = {}, env = {}) =>
  repository({ ...files, [TASK]: task([["It works", command]]) }, env).approve();

/** How a command is judged when it really runs. */
function judged(command, files, env) {
  const project = withCheck(command, files, env);
  project.write({ "changed.txt": "" }).cli("run");
  const { criteria, verdict, attempts } = project.status();
  return { ...criteria[0].lastRun, state: criteria[0].state, verdict, attempts: attempts.used };
}

test.each([
  ["no-such-tool 2>&1 | tail", {}, { state: "setup_failed", verdict: "hand_back", attempts: 0 }],
  ["python3 a.py # for slugger.py", { "a.py": "import slugger\n" }, { outcome: "failed", attempts: 1 }],
  ["node --test", {}, { state: "failed", outcome: "no_tests" }],
  [
    "node --test | tail -20",
    { "a.test.js": 'require("node:test")("x", () => { throw 1; });' },
    { state: "failed", exitCode: 1, reason: "1 test failed" },
  ],
])("what `%s` comes to reaches the task", (command, files, expected) =>
  expect(judged(command, files)).toMatchObject(expected),
);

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

  test.runIf(onPosix)("by leaving daemons still ends, and they end with it", async () => {
    const out = withCheck("node forks.js leave", { "forks.js": FORKS }).ok("run");
    await expect.poll(() => survivors(out)).toEqual([]);
  });

  test.runIf(onPosix)(
    "keeps its output and exit code, and leaves no daemon, through the pipe that Codex's sandbox needs",
    async () => {
      const project = withCheck("test -p /dev/stdout && node forks.js leave && exit 7", { "forks.js": FORKS });
      const { out } = project.cliWith({ env: { CODEX_SANDBOX_NETWORK_DISABLED: "1" } }, "run");
      expect(out).toContain(onLinux ? "exited 7" : "exited 1");
      if (onLinux) await expect.poll(() => survivors(out)).toEqual([]);
    },
  );

  test.runIf(onPosix)("can be cancelled, which is no result", async () => {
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

  test.runIf(onPosix)("ends with all of its processes when we are killed", async () => {
    const child = withCheck("node forks.js | cat", { "forks.js": FORKS }).start("run");
    let out = "";
    child.stdout.on("data", (chunk) => (out += chunk));
    await expect.poll(() => out).toContain(" end");
    expect(survivors(out)).toHaveLength(3);
    child.kill("SIGKILL");
    await expect.poll(() => survivors(out)).toEqual([]);
  });

  test("by printing 300 MB keeps its first and last MiB, in under 200 MB", () => {
    const project = withCheck("echo first; yes 'a line of output' | head -c 300000000; echo; echo last");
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
