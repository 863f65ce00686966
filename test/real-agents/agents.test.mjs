import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { folder, LAMP, repository, TASK } from "../support/project.mjs";
import { CLIENTS } from "./clients.mjs";

/** Only the restart prompt has the goal under this heading. */
const BRIEF = "# Goal (approved)\\nThe lamp is on.";
const times = (body, text) => body.split(text).length - 1;

/** A project and a home of their own, connected as a user would: the state folder is in its usual place. */
function connected(...agents) {
  const home = folder({ "tmp/.keep": "" });
  const project = repository({ ...LAMP, "lamp.txt": "off\n" }, { HOME: home.dir, TASKSTATE_HOME: "" });
  for (const agent of agents) project.ok("connect", agent, "--yes");
  return { home, project: project.commit().approve() };
}

/** Runs a client with an empty environment, its own processes, and no network but loopback. */
function play(agent, { home, project }, turns) {
  const report = home.path("report.json");
  const asRoot = process.getuid() === 0 ? [] : ["--map-root-user"];
  const script = [
    path.join(process.env.AGENT_NODE, "node"),
    path.join(import.meta.dirname, "inside.mjs"),
    JSON.stringify({ agent, modules: process.env.AGENT_MODULES, turns, report }),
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
        PATH: `${process.env.AGENT_NODE}:/usr/sbin:/usr/bin:/sbin:/bin`,
      },
      stdio: ["ignore", "pipe", "pipe"],
      encoding: "utf8",
    },
  );
  const { code, requests } = JSON.parse(fs.readFileSync(report, "utf8"));
  fs.mkdirSync("test-results", { recursive: true });
  fs.writeFileSync(`test-results/${agent}-${turns.length}.json`, JSON.stringify({ stdout, stderr, requests }));
  expect(code, stdout + stderr).toBe(0);
  return requests;
}

const mainBodies = (requests) => requests.filter(({ kind }) => kind === "main").map(({ body }) => body);

describe.each(Object.entries(CLIENTS))("the real %s", (agent, client) => {
  test("gets the goal, is denied a rewrite, calls a tool, and is blocked twice on a false done", () => {
    // Copilot also runs Claude's hooks, and must still be answered once.
    const setting = connected(agent, ...(agent === "copilot" ? ["claude"] : []));
    const { project } = setting;
    const turns = [
      client.read(project.path(TASK)),
      client.edit(project.path(TASK), "The lamp is on.", "Any lamp will do."),
      client.read(project.path("lamp.txt")),
      client.edit(project.path("lamp.txt"), "off", "dim"),
      client.mcp("task_note", { next: "Set through MCP" }),
    ];
    const bodies = mainBodies(play(agent, setting, turns));
    expect(times(bodies[0], BRIEF)).toBe(1);
    expect(bodies[2]).toContain("This edit would change what the user approved");
    expect(project.read("lamp.txt")).toBe("dim\n");
    expect(project.status()).toMatchObject({ contract: "approved", nextStep: "Set through MCP" });
    expect(bodies.slice(turns.length).map((body) => body.includes("The task is not done"))).toEqual([
      false,
      true,
      true,
    ]);
    expect(
      JSON.parse(project.ok("doctor", "--json")).agents.find((found) => found.agent === agent).hooks[0].firedAt,
    ).toBeTruthy();
  });

  test("gets the goal again after compaction", () => {
    const setting = connected(agent);
    const lamp = setting.project.path("lamp.txt");
    const echo = (word) => client.shell(`echo ${word}`);
    const full = { ...(client.compactsAtStop ? { text: "Done." } : echo("full")), tokens: client.fullContext };
    const requests = play(agent, setting, [
      client.read(lamp),
      client.edit(lamp, "off", "dim"),
      echo("one"),
      full,
      echo("two"),
      echo("three"),
      echo("four"),
    ]);
    const compacted = mainBodies(requests).filter((body) => body.includes("SUMMARY: some work"));
    expect(compacted.length).toBeGreaterThan(0);
    // The first prompt knew of no change, so this one is new.
    expect(compacted.slice(0, 2).some((body) => body.includes(BRIEF) && body.includes("M lamp.txt (+1 -1)"))).toBe(
      true,
    );
  });
});
