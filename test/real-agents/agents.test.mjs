import { describe, expect, test } from "vitest";
import { CLI, folder, LAMP, Project, TASK } from "../support/project.mjs";
import { CLIENTS } from "./clients.mjs";
import { ERRAND } from "./model.mjs";
import { connected, mainBodies, play } from "./play.mjs";

/** Only the restart prompt has the goal under this heading. */
const BRIEF = "# Goal (approved)\\nThe lamp is on.";
const times = (body, text) => body.split(text).length - 1;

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
    expect(compacted.slice(0, 2).some((body) => body.includes(BRIEF) && body.includes("M lamp.txt (+1 -1"))).toBe(true);
  });

  test("in a worktree that lacks the uncommitted task file, works on the main checkout's task and its own code", () => {
    const { home, project: main } = connected(agent);
    main.git("rm", "--cached", TASK);
    main.git("commit", "--message", "Leave the task out");
    const project = new Project(folder({}).path("worktree"), main.env);
    main.git("worktree", "add", project.dir);
    const lamp = project.path("lamp.txt");
    const turns = [
      client.shell(`sed -i s/on/off/ ${main.path(TASK)}`),
      client.read(lamp),
      client.edit(lamp, "off", "on"),
      client.mcp("task_note", { next: "Set from the worktree" }),
      { text: "Done." },
      ...(client.declinesRun ? [] : [client.mcp("task_run", {})]),
    ];
    const bodies = mainBodies(play(agent, { home, project }, turns));
    expect(times(bodies[0], BRIEF)).toBe(1);
    expect(bodies[1]).toContain("A shell write to TASK_STATE.md");
    expect(bodies[5]).toContain("The task is not done");
    expect([project.exists(TASK), project.read("lamp.txt"), main.read("lamp.txt")]).toEqual([false, "on\n", "off\n"]);
    expect(main.status()).toMatchObject({ contract: "approved", nextStep: "Set from the worktree" });
    if (client.declinesRun) project.ok("run");
    else expect(bodies).toHaveLength(turns.length + 1);
    expect([project.status().verdict, main.status().verdict]).toEqual(["done", "in_progress"]);
  });

  test("keeps its task when another is picked, briefs a subagent, and may stop to ask", () => {
    const setting = connected(agent);
    const { project } = setting;
    project.write({ "other.task.md": LAMP[TASK].replace("Task: lamp", "Task: other") });
    const lamp = project.path("lamp.txt");
    const turns = [
      { ...client.read(lamp), meanwhile: [process.execPath, CLI, "use", "other"] },
      client.edit(lamp, "off", "dim"),
      client.mcp("task_note", { next: "Set through MCP" }),
      client.shell('taskstate attempt --change "Set by a command"'),
      client.subagent(ERRAND),
      { text: "Warm or cold?", afterSubagent: true },
      ...Array(3).fill({ text: "Warm or cold?" }),
    ];
    const requests = play(agent, setting, turns);
    expect(project.ok("use")).toBe("other.task.md\n");
    expect(project.read()).toContain("Set through MCP");
    expect(project.read()).toContain("Set by a command");
    expect(requests.find(({ kind }) => kind === "subagent").body).toContain(BRIEF);
    expect(requests.filter(({ body }) => body.includes("The task is not done"))).toEqual([]);
  });

  test("works as ever for a teammate without Task State", () => {
    const { project } = connected(agent, ...(agent === "copilot" ? ["claude"] : []));
    const lamp = project.path("lamp.txt");
    const turns = [client.read(lamp), client.edit(lamp, "off", "dim"), client.shell("echo shade > shade.txt")];
    const bodies = mainBodies(play(agent, { project, home: folder({ "tmp/.keep": "" }) }, turns));
    expect([project.read("lamp.txt"), project.read("shade.txt")]).toEqual(["dim\n", "shade\n"]);
    expect(bodies).toHaveLength(turns.length + 1);
  });
});

test.each(Object.entries(CLIENTS).filter(([, { planning }]) => planning))(
  "the real %s has its plan kept",
  (agent, client) => {
    const setting = connected(agent);
    const { file, find, exit } = client.planning;
    const write = { ...client.create(file, "# Plan: Light the porch\n\n## Steps\n1. Fit a bulb\n"), find };
    play(agent, { ...setting, isPlanning: true }, [write, exit, { text: "Shall I go on?" }]);
    expect(setting.project.ok("plans")).toMatch(/Light the porch \(Approved in .*, 1 step\)/);
    expect(setting.project.git("status", "--short")).toBe("");
  },
);
