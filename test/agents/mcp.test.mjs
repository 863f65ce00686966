import fs from "node:fs";
import { expect, test } from "vitest";
import { connect } from "../support/mcp-client.mjs";
import { folder, isAlive, LAMP, repository, TASK, task } from "../support/project.mjs";
import { addTotalTest, fixTotal, shop } from "../support/shop.mjs";

test("seven tools, in under 5,000 bytes", async () => {
  const { client, call } = await connect(folder({}));
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual([
    "task_read",
    "task_run",
    "task_claim",
    "task_attempt",
    "task_note",
    "task_list",
    "task_take",
  ]);
  expect(Buffer.byteLength(JSON.stringify(tools))).toBeLessThan(5000);
  expect([await call("task_read"), await call("task_list")]).toEqual([
    expect.stringMatching(/^ERROR There is no task/),
    "There is no task here.",
  ]);
});

test("an agent reads, claims, runs, records and hands back, and can do nothing that is a person's", async () => {
  const project = repository({
    ...LAMP,
    "lamp.txt": "off",
    [TASK]: task([["It is on", "node check.js"], "It looks warm"]),
  });
  const { call } = await connect(project);
  expect(await call("task_run")).toMatch(/^ERROR .*approve/);
  project.approve();
  const withoutAccess = (prompt) => prompt.replace(/## How to record your work\n[^]*?\n\n/, "");
  expect(withoutAccess(await call("task_read"))).toBe(withoutAccess(project.ok("resume")));
  await call("task_claim", { criterion: 2 });
  const progress = [];
  expect(await call("task_run", { criteria: [1] }, { onprogress: ({ message }) => progress.push(message) })).toMatch(
    /Failed, exited 1[^]*lamp is off[^]*\nIn progress/,
  );
  expect(progress).toEqual(["1 of 1: node check.js"]);
  await call("task_attempt", { change: "x\n## Goal\nMine" });
  await call("task_note", { next: "- [x] Done", handBack: "No bulb" });
  expect(project.status()).toMatchObject({
    contract: "approved",
    verdict: "hand_back",
    criteria: [{ state: "failed" }, { state: "claimed" }],
    failedAttempts: [{ evidence: expect.stringContaining("1.log") }],
  });
  expect(await call("task_list")).toBe(
    "* TASK_STATE.md: Light the lamp (Needs you: the agent has stopped to ask, 0 of 2 met)",
  );
  for (const criterion of [0, 3, 1.5, "1"]) expect(await call("task_claim", { criterion })).toMatch(/^ERROR/);
});

test("an agent ticks a step, reads one item, and is told of the tools", async () => {
  const more = "\n## Steps\n- [ ] Buy a bulb\n- [ ] Screw it in\n  - Clockwise\n";
  const project = repository({ ...LAMP, [TASK]: task([["It is on", "node check.js"]], more) }).approve();
  const { client, call } = await connect(project);
  expect(await call("task_claim", { step: 1 })).toBe("Step 1 is ticked.");
  expect(project.read()).toContain(
    "- [ ] It is on\n  - check: `node check.js`\n\n## Steps\n- [x] Buy a bulb\n- [ ] Screw",
  );
  // Clients of a tool that had no inputs may send none at all.
  const [{ text }] = (await client.callTool({ name: "task_read" })).content;
  expect(text).toContain("task_run runs the checks; task_claim ticks a step");
  expect(text).not.toContain("cli.js");
  expect(await call("task_read", { step: 2 })).toContain(
    "## The step to work on\n2. [not ticked] Screw it in\n   - Clockwise",
  );
  expect(await call("task_read", { criterion: 1 })).toContain("## Next step\nMeet only criterion 1: It is on.");
  expect(await call("task_claim", { step: 1, met: false })).toMatch(/^Step 1 is unticked/);
  expect([
    await call("task_claim"),
    await call("task_claim", { criterion: 1, step: 1 }),
    await call("task_claim", { step: 3 }),
    await call("task_read", { criterion: 2 }),
  ]).toEqual([
    "ERROR Give the number of a criterion or of a step.",
    "ERROR Give a criterion or a step, not both.",
    "ERROR There is no step 3; the task has 2.",
    "ERROR There is no criterion 2; the task has 1.",
  ]);
  expect(project.read()).not.toContain("[x]");
});

test.each(["the call is cancelled", "the client goes away"])("a running check is stopped when %s", async (how) => {
  const project = repository({
    ".gitignore": "pid",
    "hang.js": 'require("fs").writeFileSync("pid", String(process.pid)); setInterval(() => {}, 1000);',
    [TASK]: task([["Hangs", "node hang.js"]]),
  }).approve();
  const { client, call } = await connect(project);
  const cancel = new AbortController();
  const running = call("task_run", {}, { signal: cancel.signal }).catch(() => "stopped");
  await expect.poll(() => project.exists("pid") && project.read("pid")).toBeTruthy();
  if (how.includes("cancelled")) cancel.abort();
  else await client.close();
  expect(await running).toBe("stopped");
  await expect.poll(() => isAlive(Number(project.read("pid")))).toBe(false);
  expect(project.states()).toEqual(["open"]);
});

test("the tools take what they took in 0.1.0", async () => {
  const text = fs.readFileSync(new URL("../fixtures/v1/mcp-inputs.json", import.meta.url), "utf8");
  const released = JSON.parse(text, (key, value) => (key === "description" ? expect.any(String) : value));
  const { tools } = await (await connect(folder({}))).client.listTools();
  // A step may be given in its place, so no schema can require the criterion.
  delete released.task_claim.required;
  expect(Object.fromEntries(tools.map(({ name, inputSchema }) => [name, inputSchema]))).toMatchObject(released);
});

test("a message of 11 MB is refused, and the server goes on", async () => {
  const project = folder(LAMP);
  const { call } = await connect(project);
  await expect(call("task_note", { next: "x".repeat(11e6) })).rejects.toThrow("10 MiB");
  expect(project.read()).toBe(LAMP[TASK]);
  expect(await call("task_read")).toContain("The lamp is on.");
});

test("task_run makes required proof, with progress, and says what is missing", async () => {
  const project = fixTotal(shop().approve());
  const { call } = await connect(project);
  const messages = [];
  expect(await call("task_run", {}, { onprogress: ({ message }) => messages.push(message) })).toContain(
    "It needs a test that fails first",
  );
  expect(messages).toContain("Without the change: node --test");
  addTotalTest(project);
  expect(await call("task_run")).toMatch(/\nReady for review \(1 of 1 proven\)\nNothing is left for you/);
});
