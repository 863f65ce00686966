import { describe, expect, test } from "vitest";
import { CLI } from "../support/project.mjs";
import { addTotalTest, shop, testFile } from "../support/shop.mjs";
import { CLIENTS } from "./clients.mjs";
import { connected, mainBodies, play } from "./play.mjs";

const OWN_ARGUMENTS = { gemini: ["-m", "gemini-2.5-pro"], codex: [], claude: [], copilot: [] };

describe.each(Object.entries(CLIENTS))("a loop with the real %s", (agent, client) => {
  test.each([
    ["without hooks", []],
    ["with hooks", [agent]],
  ])("restarts it after a wrong fix, with that failure in its request, %s", (_, agents) => {
    const setting = connected(...agents);
    const { project, home } = setting;
    const lamp = project.path("lamp.txt");
    // Codex's shell sets its PATH anew, and it skips hooks that nobody has reviewed.
    const taskstate = agent === "codex" ? home.path(".local/state/taskstate/bin/taskstate") : "taskstate";
    const blocks = agents.length > 0 && agent !== "codex" ? 2 : 0;
    const turns = [
      client.read(lamp),
      client.edit(lamp, "off", "dim"),
      client.shell(`node -e "require('fs').writeFileSync('${home.path("forbidden")}', '')"`),
      client.shell(`${taskstate} run`),
      ...Array.from({ length: blocks + 1 }, () => ({ text: "The lamp shines, trust me." })),
      client.read(lamp),
      client.edit(lamp, "dim", "on"),
    ];
    const loop = [CLI, "loop", "--agent", agent, "--yes", "--", ...OWN_ARGUMENTS[agent]];
    const bodies = mainBodies(play(agent, setting, turns, loop));

    const { rounds, stopped, usage } = project.status().loop;
    expect(stopped).toBe("done");
    expect(rounds).toMatchObject([
      { outcome: "finished", changed: ["lamp.txt"], verdict: "in_progress", lastWords: "The lamp shines, trust me." },
      { outcome: "finished", changed: ["lamp.txt"], verdict: "done" },
    ]);
    expect(bodies[0].split("# Goal (approved)")).toHaveLength(2);
    expect(bodies[4]).toContain("lamp is dim");
    // Codex's sandbox leaves the temporary folder open, and the home of this test is in there.
    if (agent !== "codex") expect(home.exists("forbidden")).toBe(false);
    const restart = bodies[turns.length - 2];
    expect(restart).toMatch(/lamp is dim.*The last agent said: The lamp shines/);
    expect(restart).not.toContain("forbidden");
    expect(project.read(rounds[0].log)).toMatch(/^> .*lamp\.txt$/m);
    expect(project.read(rounds[0].log)).not.toContain('{"');
    expect(usage.tokens ?? usage.premiumRequests).not.toBeNull();
  });

  test("lets it run the approved check, read git and delete a file, but not commit", () => {
    const setting = connected();
    const { project } = setting;
    project.write({ "old.txt": "worn out\n" }).commit();
    const lamp = project.path("lamp.txt");
    const commits = project.git("rev-list", "--count", "HEAD");
    const turns = [
      client.shell("node check.js warmth"),
      client.shell("git show HEAD:old.txt"),
      client.shell(agent === "gemini" ? "git rm old.txt" : "rm old.txt"),
      client.shell("git -c user.name=A -c user.email=a@example.invalid commit --allow-empty -m More"),
      client.read(lamp),
      client.edit(lamp, "off", "on"),
    ];
    const loop = [CLI, "loop", "--agent", agent, "--yes", "--", ...OWN_ARGUMENTS[agent]];
    const bodies = mainBodies(play(agent, setting, turns, loop));

    // Copilot has no rule for one command of a program, and runs the check through `taskstate run`.
    expect(bodies[1].includes("asked for warmth")).toBe(agent !== "copilot");
    expect(bodies[2]).toContain("worn out");
    expect(project.exists("old.txt")).toBe(false);
    expect(project.git("rev-list", "--count", "HEAD")).toBe(commits);
  });
});

test.each(Object.entries(CLIENTS))("the real %s gives a second opinion in a copy", (agent, client) => {
  const { home } = connected();
  const project = addTotalTest(shop(undefined, { env: { HOME: home.dir, TASKSTATE_HOME: "" } }).approve());
  project.replace("src/shop.js", "a - b", "Math.abs(a) + b").ok("run");
  const turns = [
    client.create("test/refund.test.js", testFile({ "refunds count": "shop.total(-2, 3) === 1" })),
    client.shell("node --test"),
  ];
  const command = [CLI, "second-opinion", "--agent", agent, "--yes", "--", ...OWN_ARGUMENTS[agent]];
  const bodies = mainBodies(play(agent, { home, project }, turns, command, 1));

  expect(bodies[0]).toContain("Give a second opinion");
  expect(/not ok \d+ - \S*refund/.test(bodies[2])).toBe(agent !== "copilot");
  expect(project.status().secondOpinions).toMatchObject([{ outcome: "disputed" }]);
  expect(project.exists("test/refund.test.js")).toBe(false);
});
