import { once } from "node:events";
import { expect, test } from "vitest";
import { sharedWindow } from "../support/editor-test.mjs";
import { isAlive, LAMP, repository, TASK, task } from "../support/project.mjs";
import { HANG, scriptedAgent } from "../support/scripted-agent.mjs";
import { addTotalTest, shop } from "../support/shop.mjs";

const { place, openEditor } = sharedWindow();

function dark() {
  const project = place(repository({ ...LAMP, "lamp.txt": "off", [TASK]: task([["It is on", "node check.js"]]) }));
  project.approve().cli("run");
  return project;
}

const COST = `echo '{"type":"result","total_cost_usd":0.25}'`;
const WRONG_FIX = `printf dim > lamp.txt; echo 'All done, trust me.'; ${COST}`;

async function start(editor, agent) {
  await editor.more("Run Agent Until Done...");
  await editor.pick("Another Command...");
  await editor.type("Run Agent Until Done", agent.command);
  expect(await editor.dialog("Start")).toContain(agent.command);
}

test("an agent is run until the work is proven, in sight, and its end leads into the review", async () => {
  dark();
  const agent = scriptedAgent(WRONG_FIX, `until [ -f "$HERE/go" ]; do sleep 0.1; done; printf on > lamp.txt; ${COST}`);
  const editor = await openEditor();
  await start(editor, agent);
  await editor.sees("Round 2 of 10: The agent is working. So far: $0.25.");
  await editor.sees("lamp is dim", editor.row("Round 1: Changed lamp.txt"));
  await expect.poll(() => editor.terminal()).toContain("Round 2 of 10");
  await editor.page.screenshot({ path: "test-results/look/loop-running.png" });
  await editor.button("Output", editor.row("Round 1")).click();
  await expect.poll(() => editor.text(".editor-instance .view-lines")).toContain("All done, trust me.");

  agent.home.write({ go: "" });
  await editor.headline("Ready for review");
  await editor.sees(/ran 2 rounds \(.*\$0\.50\)\. The work is ready for review/);
  const toast = editor.page.locator(".notification-toast", { hasText: "The work is ready for review" });
  await toast.waitFor();
  await editor.page.screenshot({ path: "test-results/look/loop-done.png" });
  await toast.getByRole("button", { name: "Review and Finish" }).click();
  await editor.button("Finish").click();
  await editor.headline("Finished");
});

test("Stop and a reload each end the agent and all that it started, and a new loop goes on", async () => {
  const project = dark();
  const agent = scriptedAgent(WRONG_FIX, `echo '# Nothing' > ${TASK}; ${HANG}`, HANG, "echo 'I need a key.'");
  const editor = await openEditor();
  const again = async () => {
    agent.home.remove("pids");
    await editor.command("Run Agent Until Done");
    await editor.pick("used last");
    await editor.dialog("Start");
  };
  await start(editor, agent);
  await expect.poll(agent.pids).toHaveLength(3);
  await editor.command("Stop Agent");
  await editor.sees("The task file was edited in round 2, and was put back as approved.");
  await expect.poll(() => agent.pids().filter(isAlive)).toEqual([]);
  await editor.page.screenshot({ path: "test-results/look/loop-put-back.png" });
  await editor.button("Bring Back the Edit").first().click();
  await expect.poll(() => project.read()).toBe("# Nothing\n");
  project.ok("restore");

  await again();
  await expect.poll(agent.pids).toHaveLength(3);
  await editor.reload();
  await expect.poll(() => agent.pids().filter(isAlive)).toEqual([]);
  await editor.sees(/closed or reloaded|cut off/);
  expect(project.status().heldBy).toBe(null);

  await again();
  await editor.sees("Two rounds in a row changed nothing.");
  await editor.sees("I need a key.");
  expect(agent.prompt(4)).toContain("# Goal (approved)");
  await editor.page.screenshot({ path: "test-results/look/loop-stuck.png" });
});

test("a second opinion is asked for in the review, can be stopped, and is remembered", async () => {
  const project = addTotalTest(place(shop()).approve()).replace("src/shop.js", "a - b", "Math.abs(a) + b");
  project.ok("run");
  const disputes =
    "sed 's/totals add up/refunds count/; s/(2, 3) === 5/(-2, 3) === 1/' test/total.test.js > test/refund.test.js";
  const agent = scriptedAgent(HANG, disputes);
  const editor = await openEditor();
  await editor.button("Review and Finish").click();
  await editor.button("Copy the Request for a Chat").click();
  await expect.poll(() => editor.clipboard()).toMatch(/^# Give a second opinion/);

  await editor.button("Ask an Agent...").click();
  await editor.pick("Another Command...");
  await editor.type("Second Opinion", agent.command);
  expect(await editor.dialog("Ask")).toContain(agent.command);
  await expect.poll(agent.pids).toHaveLength(3);
  await editor.button("Cancel", editor.page.locator(".notification-toast", { hasText: "is looking for" })).click();
  await editor.sees("It was stopped.", editor.section("Second Opinion"));
  expect(agent.pids().filter(isAlive)).toEqual([]);

  await editor.button("Ask an Agent...").click();
  await editor.pick("used last");
  await editor.dialog("Ask");
  await editor.sees("refunds count", editor.section("Findings"));
  await editor.button("Resume Agent").click();
  await expect.poll(() => editor.clipboard()).toContain("Add the second opinion's test");
  await editor.page.screenshot({ path: "test-results/look/second-opinion.png" });
});

test("the panel follows a loop of the command line, and stops it", async () => {
  const project = dark();
  const editor = await openEditor();
  await editor.headline("In progress");
  const child = project.start("loop", "--command", scriptedAgent(HANG).command, "--yes");
  const exited = once(child, "exit");
  await editor.sees("Round 1 of 10");
  await editor.button("Stop Agent").click();
  expect((await exited)[0]).toBe(1);
  await editor.sees("It was stopped from elsewhere.");
});

test("Connect Agent shows what it will write and works from the VSIX alone; the editor's own agent gets the server", async () => {
  const project = place(repository(LAMP));
  const editor = await openEditor();
  await editor.sees("The lamp is on.");
  await editor.command("Connect Agent");
  await editor.pick("Claude Code");
  await expect.poll(() => editor.text(".editor-instance .view-lines")).toContain("+++ b/.claude/settings.json");
  await expect.poll(() => editor.text(".quick-input-title")).toContain(project.dir);
  expect(project.git("status", "--short")).toBe("");
  await editor.pick("Connect");
  await editor.panel.getByRole("button", { name: "Agents" }).click();
  await editor.sees("Connected. Not heard from yet.");
  const { command } = JSON.parse(project.read(".claude/settings.json")).hooks.SessionStart[0].hooks[0];
  expect(project.shell(command, JSON.stringify({ hook_event_name: "SessionStart", cwd: project.dir }))).toContain(
    "The lamp is on.",
  );
  await editor.sees("Connected. Last heard from");

  await editor.command("List Servers");
  await editor.pick("taskstate");
  await editor.pick("Start Server");
  await expect.poll(() => editor.text(".output-view .view-lines")).toContain("Discovered 7 tools");
  // When the server goes, an open Output view takes the focus, which would close a quick pick.
  await editor.page.locator(".part.panel .codicon-panel-close").click();

  // With no task there is no panel, and the agent can still be disconnected.
  project.git("rm", "--quiet", TASK);
  await editor.page.getByText("disconnect it").waitFor();
  await editor.command("Disconnect Agent");
  await editor.pick("Claude Code");
  await editor.pick("Disconnect");
  await editor.sees("Claude Code is disconnected.", editor.page);
  expect(project.git("status", "--short")).toBe(`D  ${TASK}`);
});
