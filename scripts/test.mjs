// Lint, types, unit and CLI tests, the panel in a browser, the extension-host suite, and the installed VSIX in an editor.
// With --quick, only the unit tests, without the slow properties of edits.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import {
  ensureChromium,
  ensureCodeServer,
  ensureDependencies,
  ensurePytest,
  ensureShells,
  fail,
  node,
  root,
} from "./lib/setup.mjs";
import { buildVsix } from "./lib/vsix.mjs";

const VITEST = ["node_modules/vitest/vitest.mjs", "run"];
const TIMES = path.join(root, "test-results", "times");
const SLOWEST_SHOWN = 10;

const vitest = (name, ...flags) => ({
  name,
  command: [
    process.execPath,
    [
      ...VITEST,
      `--project=${name}*`,
      "--reporter=default",
      "--reporter=json",
      `--outputFile=${TIMES}/${name}.json`,
      ...flags,
    ],
  ],
});
const LINT = { name: "lint", command: ["npm run --silent lint", []], shell: true };
const HOST = { name: "host", command: [process.execPath, ["test/host/launch.mjs"]] };

const outcomes = [];

/** Runs steps one after another, also past a failure. With `held`, their output goes there and not to the terminal. */
async function runSteps(steps, held) {
  for (const { name, command, shell } of steps) {
    const start = Date.now();
    const child = spawn(...command, { cwd: root, shell, stdio: held ? ["ignore", "pipe", "pipe"] : "inherit" });
    if (held) for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => held.push(chunk));
    const [code] = await once(child, "close");
    outcomes.push({ name, time: Date.now() - start, hasFailed: code !== 0 });
  }
}

function printTimes() {
  const print = ({ name, time, hasFailed }) =>
    console.log(`${String(Math.round(time / 1000)).padStart(5)} s  ${name}${hasFailed ? ": FAILED" : ""}`);
  const files = fs
    .readdirSync(TIMES)
    .flatMap((report) => JSON.parse(fs.readFileSync(path.join(TIMES, report), "utf8")).testResults)
    .map(({ name, startTime, endTime }) => ({ name: path.relative(root, name), time: endTime - startTime }));
  console.log(`\nThe slowest files. All are in ${path.relative(root, TIMES)}.`);
  files
    .sort((one, other) => other.time - one.time)
    .slice(0, SLOWEST_SHOWN)
    .forEach(print);
  console.log("\nThe steps:");
  outcomes.forEach(print);
  print({ name: "in all", time: performance.now() });
}

ensureDependencies();
if (process.argv.includes("--quick")) {
  node([...VITEST, "--project=core-unit", "--exclude", "test/unit/edit*.test.mjs"]);
  process.exit(0);
}
const hasCodeServer = process.platform !== "win32";
if (hasCodeServer) {
  await ensureCodeServer();
  await ensurePytest();
  await ensureShells();
  process.env.CHROMIUM = await ensureChromium();
} else if (process.env.CI) fail("conda-forge has no code-server for Windows, and CI skips nothing.");
else console.log("conda-forge has no code-server for Windows, so the browser tests are left out.");

buildVsix();
fs.rmSync(TIMES, { recursive: true, force: true });
fs.mkdirSync(TIMES, { recursive: true });
await runSteps([vitest("core")]);
if (hasCodeServer) {
  // The editor's tests go one at a time and often wait, which leaves a core for the rest.
  const held = [];
  await Promise.all([runSteps([vitest("editor")]), runSteps([LINT, vitest("panel", "--maxWorkers=1"), HOST], held)]);
  process.stdout.write(Buffer.concat(held));
} else await runSteps([LINT, HOST]);
printTimes();
if (outcomes.some(({ hasFailed }) => hasFailed)) process.exitCode = 1;
