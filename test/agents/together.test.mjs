// Hooks and the MCP server where there are worktrees and locks.
import fs from "node:fs";
import { expect, test } from "vitest";
import { conversation } from "../support/agents.mjs";
import { connect } from "../support/mcp-client.mjs";
import { LAMP, repository, TASK, worktreeOf } from "../support/project.mjs";

const named = (name, priority) =>
  LAMP[TASK].replace("Task: lamp", `Task: ${name}\n- Priority: ${priority}`).replace(
    "The lamp is on.",
    `${name} works.`,
  );

function twoTasks() {
  const project = repository({
    "check.js": LAMP["check.js"],
    "lamp.txt": "off",
    "login.task.md": named("login", "low"),
    "export.task.md": named("export", "high"),
  });
  for (const file of ["login.task.md", "export.task.md"]) project.ok("approve", "--yes", "--file", file);
  const holding = (text) => ["login", "export"].filter((name) => project.read(`${name}.task.md`).includes(text));
  return { project, holding };
}

test("two servers take a task each, act on it, and free it", async () => {
  const { project, holding } = twoTasks();
  const [ada, bo] = [await connect(project), await connect(project)];
  expect(await ada.call("task_take", { as: "Ada" })).toContain("export works.");
  expect(await bo.call("task_take", { as: "Bo", task: "export" })).toMatch(/^ERROR .*Ada/);
  expect(await bo.call("task_take", { as: "Bo" })).toContain("login works.");
  expect(await bo.call("task_take", { as: "Cy" })).toMatch(/^ERROR No task is free/);
  await ada.call("task_attempt", { change: "By Ada" });
  await bo.call("task_attempt", { change: "By Bo" });
  expect(["By Ada", "By Bo"].map(holding)).toEqual([["export"], ["login"]]);
  expect(await bo.call("task_list")).toContain("held by Ada");
  expect(await bo.call("task_take", { as: "Bo", task: "export", release: true })).toMatch(/^ERROR/);
  await ada.call("task_take", { as: "Ada", release: true });
  expect(await bo.call("task_list")).not.toContain("held by Ada");
});

test("a server for one file takes no other", async () => {
  const { project } = twoTasks();
  const { call } = await connect(project, { args: ["--file", "login.task.md"] });
  expect(await call("task_take", { as: "Ada", task: "export" })).toMatch(/^ERROR/);
  expect(await call("task_take", { as: "Ada" })).toContain("login works.");
});

test("a conversation keeps the task that it takes, by tool or by command", async () => {
  const { project } = twoTasks();
  const [byTool, byCommand] = [conversation("claude", project), conversation("claude", project)];
  for (const talk of [byTool, byCommand]) talk.start();
  const { call } = await connect(project);
  byTool.tool(["mcp__taskstate__task_take", {}]);
  await call("task_take", { as: "Ada" });
  const env = { CLAUDE_CODE_SESSION_ID: byCommand.session };
  byCommand.run("taskstate take --as Bo", () => project.cliWith({ env }, "take", "--as", "Bo"));
  expect([byTool.compact(), byCommand.compact()]).toEqual([
    [expect.stringContaining("export works.")],
    [expect.stringContaining("login works.")],
  ]);
});

test("an agent may take and release, and may neither break a lock nor adopt", () => {
  const talk = conversation("claude", repository(LAMP).approve());
  const commands = ["take --as Ada", "release --as Ada", "release lamp --force --yes", "adopt --yes"];
  expect(commands.map((command) => talk.shell(`taskstate ${command}`) !== undefined)).toEqual([
    false,
    false,
    true,
    true,
  ]);
});

test("an agent's tool call renews the lease in its worktree", () => {
  const linked = worktreeOf(repository({ ...LAMP, "lamp.txt": "off" }).approve(), "w");
  linked.ok("take", "--as", "Ada");
  const ticket = linked.path(`.taskstate/locks/${fs.readdirSync(linked.path(".taskstate/locks"))[0]}`);
  const then = new Date(Date.now() - 59 * 60_000);
  fs.utimesSync(ticket, then, then);
  conversation("claude", linked).edit("lamp.txt", "off", "on");
  expect(Date.parse(JSON.parse(linked.ok("list", "--json")).tasks[0].heldUntil)).toBeGreaterThan(
    Date.now() + 50 * 60_000,
  );
});

test("a new worktree is guarded, also at the limit that another worktree reached", () => {
  const main = repository({ ...LAMP, "lamp.txt": "off" }).approve();
  const [one, other] = [worktreeOf(main, "one"), worktreeOf(main, "other")];
  const talk = conversation("claude", other);
  expect(talk.edit(TASK, "node check.js", "true")).toContain("approved");
  expect(talk.edit("lamp.txt", "off", "on")).toBeUndefined();
  for (const text of ["dim", "dimmer", "dark"]) one.write({ "lamp.txt": text }).cli("run");
  expect(talk.edit("lamp.txt", "off", "on")).toContain("attempt limit");
});
