// Runs the samples of test/runners with the real runners, and keeps what they print in test/fixtures/runners.
// `npm run record:runners -- go pytest` records those two. Each major version found on the PATH gets a file of its own.
import { execSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { SAMPLES } from "../test/runners/index.mjs";
import { cache, root } from "./lib/setup.mjs";
import { loadSource } from "./lib/source.mjs";

const NPM_RUNNERS = ["vitest@4", "jest", "jest-junit", "mocha", "tape", "tap", "@playwright/test"];
const home = path.join(cache, "runners");
const { runForReports } = await loadSource("src/core/check/io/run-check.ts");

if (!fs.existsSync(path.join(home, "node_modules"))) {
  fs.mkdirSync(home, { recursive: true });
  fs.writeFileSync(path.join(home, "package.json"), "{}");
  execSync(`npm install ${NPM_RUNNERS.join(" ")}`, { cwd: home, stdio: "inherit" });
}
const toolFolders = process.env.PATH.split(path.delimiter)
  .map((folder) => path.dirname(folder))
  .filter((folder) => folder.split(path.sep).length > 2 && !folder.startsWith("/usr"));
process.env.PATH = [path.join(home, "node_modules", ".bin"), process.env.PATH].join(path.delimiter);
// Some runners print less when they believe that an agent or CI is reading.
for (const name of Object.keys(process.env)) {
  if (/^(?:CI$|AI_AGENT|CLAUDE|CODEX|GEMINI|COPILOT|CURSOR|FORCE_COLOR)/.test(name)) delete process.env[name];
}

/** The text as lines, with nothing that tells of this machine. */
function scrubbed(text, project) {
  const places = [
    [project, "/project"],
    [home, "/tools"],
    ...toolFolders.map((folder) => [folder, "/tools"]),
    [`${os.homedir()}/`, "/home/"],
  ];
  return places
    .reduce((result, [place, name]) => result.replaceAll(place, name), text)
    .replace(/[\w/.-]*taskstate-reports-\w+/g, "/reports")
    .replace(/[\w/.-]*project-\w{6}\b/g, "/project")
    .replace(/ hostname="[^"]*"/g, "")
    .replace(/<properties>[^]*?<\/properties>/g, "")
    .split("\n");
}

function versionOf(sample) {
  try {
    return /\d+\.\d+(?:\.\d+)?/.exec(execSync(sample.version, { cwd: home, encoding: "utf8", stdio: "pipe" }))[0];
  } catch {
    return undefined;
  }
}

async function record(runner, sample, version) {
  const project = fs.realpathSync(fs.mkdtempSync(path.join(home, "project-")));
  for (const [file, text] of Object.entries(sample.files)) {
    fs.mkdirSync(path.dirname(path.join(project, file)), { recursive: true });
    fs.writeFileSync(path.join(project, file), text);
  }
  if (sample.prepare) execSync(sample.prepare, { cwd: project, stdio: ["ignore", "inherit", "inherit"] });
  const runs = {};
  for (const [command] of sample.runs) {
    const { exit, files } = await runForReports(command, project, { env: sample.env, timeoutSeconds: 180 });
    const reports = files.map((file) => ({ ...file, text: scrubbed(file.text, project) }));
    runs[command] = { code: exit.code, output: scrubbed(exit.output, project), ...(files.length > 0 && { reports }) };
  }
  fs.rmSync(project, { recursive: true });
  const file = path.join(root, "test", "fixtures", "runners", `${runner}-${version.split(".")[0]}.json`);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, `${JSON.stringify({ runner, version, runs }, null, 1)}\n`);
}

const asked = process.argv.slice(2);
for (const runner of asked.length > 0 ? asked : Object.keys(SAMPLES)) {
  const sample = SAMPLES[runner];
  if (!sample) throw new Error(`There is no sample "${runner}". Choose from: ${Object.keys(SAMPLES).join(", ")}`);
  const version = versionOf(sample);
  if (version) await record(runner, sample, version);
  else process.exitCode = 1;
  console.log(version ? `Recorded ${runner} ${version}` : `Not recorded: \`${sample.version}\` failed`);
}
