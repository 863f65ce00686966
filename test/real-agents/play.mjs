import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { folder, LAMP, repository } from "../support/project.mjs";

/** An agent's edit leaves a line end. It also says what it was asked for, so that its arguments can be seen. */
const CHECK = `console.log("asked for", process.argv[2]);\n${LAMP["check.js"].replace('=== "on"', '=== "on\\n"')}`;

/** A project and a home of their own, connected as a user would: the state folder is in its usual place. */
export function connected(...agents) {
  // Codex starts a login shell, which sets its PATH anew.
  const home = folder({ "tmp/.keep": "", ".profile": 'PATH="$PATH:$HOME/.local/state/taskstate/bin"\n' });
  const project = repository(
    { ...LAMP, "lamp.txt": "off\n", "check.js": CHECK },
    { HOME: home.dir, TASKSTATE_HOME: "" },
  );
  for (const agent of agents) project.ok("connect", agent, "--yes");
  return { home, project: project.commit().approve() };
}

/** Runs a client with an empty environment, its own processes, and no network but loopback. */
export function play(agent, { home, project, isPlanning }, turns, loop, exitCode = 0) {
  const report = home.path("report.json");
  const asRoot = process.getuid() === 0 ? [] : ["--map-root-user"];
  const script = [
    path.join(process.env.AGENT_NODE, "node"),
    path.join(import.meta.dirname, "inside.mjs"),
    JSON.stringify({ agent, modules: process.env.AGENT_MODULES, turns, report, loop, isPlanning }),
  ];
  const { stdout, stderr } = spawnSync(
    "unshare",
    [
      ...asRoot,
      "-n",
      "-p",
      "-f",
      "--kill-child",
      "--mount-proc",
      "sh",
      "-c",
      'ip link set lo up && exec "$@"',
      "sh",
      ...script,
    ],
    {
      cwd: project.dir,
      env: {
        HOME: home.dir,
        TMPDIR: home.path("tmp"),
        PATH: `${process.env.AGENT_NODE}:${home.path(".local/state/taskstate/bin")}:/usr/sbin:/usr/bin:/sbin:/bin`,
      },
      stdio: ["ignore", "pipe", "pipe"],
      encoding: "utf8",
    },
  );
  const { code, requests } = JSON.parse(fs.readFileSync(report, "utf8"));
  fs.mkdirSync("test-results", { recursive: true });
  fs.writeFileSync(
    `test-results/${agent}-${loop ? "loop-" : ""}${turns.length}.json`,
    JSON.stringify({ stdout, stderr, requests }),
  );
  expect(code, stdout + stderr).toBe(exitCode);
  return requests;
}

export const mainBodies = (requests) => requests.filter(({ kind }) => kind === "main").map(({ body }) => body);
