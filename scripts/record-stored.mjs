// Works through a task with a released build, and records what it stores and says after each step.
// Usage: node scripts/record-stored.mjs RELEASED/dist/cli.js test/fixtures/vN/stored.json
// Where the output is named proven.json, the task requires proof. With edited-test.json, an edited test is accepted.
// Version 1 is commit 012081d, and version 2 is fa9a32c. Record again only to add steps, and only with that build.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { TASK, task } from "../test/support/project.mjs";
import { fixedRepository, standing, storedFiles } from "../test/support/stored.mjs";

const [cli, output] = process.argv.slice(2).map((file) => path.resolve(file));
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "ts-")));
process.env.TEST_SCRATCH = scratch;
const project = fixedRepository();

function released(...args) {
  const env = { PATH: process.env.PATH, ...project.env };
  const { status, stdout, stderr } = spawnSync(process.execPath, [cli, ...args], { cwd: project.dir, env });
  if (status !== 0 && args[0] !== "run") throw new Error(`${args.join(" ")}: ${stderr}`);
  return stdout.toString();
}

const status = () => JSON.parse(released("status", "--json"));
const decide = (...args) => released(...args, "--yes");
const tryLamp = (lamp) => project.write({ "lamp.txt": lamp }) && released("run");

const CONTRACT = task(
  [["It is on", "grep -q on lamp.txt"], "It looks warm"],
  "\n## Scope\n- allow: `lamp.txt`\n\n## Stop when\n- max attempts: 2\n",
).replace("- Proof: off", "");

const SHARING = task(["It is on", "It stays on"].map((text) => [text, "grep -q on lamp.txt"]));

const STEPS_WITH_PROOF = {
  approved: () => project.write({ [TASK]: SHARING.replace("Proof: off", "Proof: required") }) && decide("approve"),
  proven: () => tryLamp("on"),
  finished: () => decide("finish"),
};

const lampTest = (...states) => ({
  "lamp.test.js": [
    'const assert = require("node:assert");',
    'const { test } = require("node:test");',
    'test("is lit", () => {',
    '  const lamp = require("fs").readFileSync("lamp.txt", "utf8");',
    ...states.map((state) => `  assert.notEqual(lamp, "${state}");`),
    "});\n",
  ].join("\n"),
});

const STEPS_WITH_EDITED_TEST = {
  approved() {
    project.write(lampTest("dim", "on")).shell("git add . && git commit -qm Test");
    project.write({ [TASK]: task([["It is on", "node --test"]]) });
    decide("approve");
  },
  accepted() {
    project.write(lampTest("dim"));
    tryLamp("on");
    status().findings.forEach(({ id }) => decide("accept", id));
  },
};

const STEPS = {
  approved: () => project.write({ [TASK]: CONTRACT, "cord.txt": "red" }) && decide("approve"),
  "run as approved": () => released("run"),
  "one failure": () => tryLamp("dim"),
  "written up": () => released("attempt", "--change", "Dimmed it"),
  "at the limit": () => tryLamp("red"),
  retried: () => decide("retry"),
  "handed back": () => released("note", "--hand-back", "No bulb"),
  answered: () => decide("retry"),
  "base moved": () => decide("base", "HEAD~1"),
  passed: () => tryLamp("on"),
  accepted: () => status().findings.forEach(({ id }) => decide("accept", id)),
  confirmed: () => decide("confirm", "2"),
  edited: () => project.write({ "lamp.txt": "on!" }),
  "edit undone": () => project.write({ "lamp.txt": "on" }),
  ...(released("--help").includes("send-back") && {
    "sent back": () => decide("send-back", "Too dim"),
    withdrawn: () => decide("send-back", "--withdraw"),
  }),
  finished: () => decide("finish"),
};

const STEPS_BY_FILE = { "proven.json": STEPS_WITH_PROOF, "edited-test.json": STEPS_WITH_EDITED_TEST };

const steps = [];
let before = storedFiles(project);
for (const [name, act] of Object.entries(STEPS_BY_FILE[path.basename(output)] ?? STEPS)) {
  act();
  const after = storedFiles(project);
  const step = { name, written: {}, appended: {}, removed: [...before.keys()].filter((file) => !after.has(file)) };
  for (const [file, text] of after) {
    if (text === before.get(file)) continue;
    if (file.endsWith(".jsonl")) step.appended[file] = text.slice(before.get(file)?.length);
    else step.written[file] = text;
  }
  steps.push({ ...step, standing: standing(status()) });
  before = after;
}
const log = JSON.parse(released("log", "--json"));
fs.writeFileSync(output, `${JSON.stringify({ steps, log }, null, 1).replaceAll(scratch, "SCRATCH")}\n`);
fs.rmSync(scratch, { recursive: true });
