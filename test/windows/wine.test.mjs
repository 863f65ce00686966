// The built CLI in Windows Node under Wine. There is no git, bash or PowerShell for it, so checks run in Wine's cmd.
import fs from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { CLI, folder, LAMP, task, TASK } from "../support/project.mjs";
import { inWine, startWine, stopWine, WindowsUser } from "./wine.mjs";

beforeAll(startWine);
afterAll(stopWine);

const LAUNCHER = ".local/state/taskstate/bin/taskstate";
const ann = new WindowsUser("Ann Lee");

function approved(files, user = ann) {
  const project = folder(files);
  user.ok(project, "approve", "--yes");
  return project;
}

const withCheck = (command, files) => approved({ ...files, [TASK]: task([["It works", command]]) });
const criterionOf = (project) => JSON.parse(ann.ok(project, "status", "--json")).criteria[0];

test("a check fails, passes and is outdated by an edit", () => {
  const project = approved({ ...LAMP, "lamp.txt": "off" });
  expect(ann.cli(project, "run")).toMatchObject({ code: 1, out: expect.stringContaining("lamp is off") });
  ann.ok(project.write({ "lamp.txt": "on" }), "run");
  expect(criterionOf(project).state).toBe("verified");
  expect(criterionOf(project.write({ "lamp.txt": "dim" })).state).toBe("stale");
});

test("a task that is named with the editor's lower-case drive is the same task, and its check gets the usual one", () => {
  const project = withCheck("node where.js", { "where.js": 'console.log("in", process.cwd(), __filename);' });
  const out = ann.ok(project, "--file", inWine(project.path(TASK)).replace("Z:", "z:"), "run");
  expect(out).toContain(`in ${inWine(project.dir)} ${inWine(project.path("where.js"))}`);
  expect(criterionOf(project).state).toBe("verified");
});

test("a switch reaches the program, and what cmd would get wrong is not run", () => {
  const files = { "args.js": 'console.log("got", process.argv[2]);' };
  expect(ann.ok(withCheck("node args.js /p:X=1", files), "run")).toContain("got /p:X=1");
  expect(ann.cli(withCheck("node args.js | sort", files), "run").out).toContain("Install Git for Windows");
});

test("the suggested wrapper is found", () => {
  const project = folder({ "build.gradle": "", gradlew: "", "gradlew.bat": "@echo wrapper got %*\r\n" });
  ann.ok(project, "init", "The build works");
  ann.ok(project, "approve", "--yes");
  expect(ann.cli(project, "run").out).toContain("wrapper got cleanTest test");
});

test("edits keep CRLF, and several at once lose nothing", () => {
  const crlf = (text) => text.replaceAll("\n", "\r\n");
  const project = folder({ [TASK]: crlf(task(["a", "b", "c"])) });
  const edits = [
    ["tick", "1"],
    ["tick", "2"],
    ["tick", "3"],
    ["note", "--status", "blocked"],
  ];
  const atOnce = `for (const args of ${JSON.stringify(edits)}) child_process.spawn(process.execPath, [process.argv[1], ...args])`;
  ann.node(project, "-e", atOnce, inWine(CLI));
  expect(project.read()).toBe(crlf(task(["a", "b", "c"]).replaceAll("[ ]", "[x]").replace("active", "blocked")));
  expect(fs.readdirSync(project.dir)).toEqual([TASK]);
});

// Wine's `taskkill` has no `/T`, so it is not shown that the check's own processes end.
test("a check that hangs is timed out, also where taskkill fails", () => {
  const project = withCheck("node hang.js", { "hang.js": "setInterval(() => {}, 1000);" });
  expect(ann.cli(project, "run", "--timeout", "2").code).toBe(1);
  expect(criterionOf(project).lastRun.outcome).toBe("timed_out");
});

test("the launcher answers a hook for José, who has no Node on PATH, and doctor sees when it cannot", () => {
  const user = new WindowsUser("José", { hasNodeOnPath: false });
  const project = approved(LAMP, user);
  const problems = () => JSON.parse(user.ok(project, "doctor", "--json")).agents[0].problems;
  user.ok(project, "connect", "claude", "--yes");
  const payload = JSON.stringify({ hook_event_name: "SessionStart" });
  const hook = user.cmd(project, `"${inWine(user.home.path(LAUNCHER))}.cmd" hook claude`, payload);
  expect(hook.out).toContain("The lamp is on.");
  expect(problems()).toEqual([]);
  user.home.replace(`${LAUNCHER}.cmd`, "Programs", "Moved");
  expect(problems()).toEqual([expect.stringContaining("does not start")]);
});

test("a home on another drive gets a script that leads to the launcher", () => {
  const drive = folder({});
  const user = new WindowsUser("Bo", { env: { HOMEPATH: inWine(drive.dir).slice(2) } });
  user.ok(folder(LAMP), "connect", "claude", "--yes");
  expect(drive.read(LAUNCHER)).toContain("$USERPROFILE");
  expect(user.home.read(LAUNCHER)).toContain("cli.js");
});

test("an agent that is a batch file, in a folder with a space, gets its rules and its prompt", () => {
  const agent = `const fs = require("fs");
    fs.writeFileSync(__dirname + "/got.json", JSON.stringify([process.argv.at(-1), fs.readFileSync(0, "utf8")]));
    fs.writeFileSync("lamp.txt", "on");`;
  ann.home.write({ "Programs/claude.cmd": '@node "%~dp0agent.js" %*\r\n', "Programs/agent.js": agent });
  const project = approved({ ...LAMP, "lamp.txt": "off" });
  expect(JSON.parse(ann.cli(project, "loop", "--agent", "claude", "--yes", "--json").out).stopped).toBe("done");
  expect(JSON.parse(ann.home.read("Programs/got.json"))).toEqual([
    expect.stringMatching(/^--allowedTools=.*Bash\(node check\.js:\*\).*PowerShell\(node check\.js:\*\)/),
    expect.stringContaining("The lamp is on."),
  ]);
});
