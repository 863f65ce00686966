import { describe, expect, test } from "vitest";
import { readTask } from "../../src/core/task/read";
import { endingInFile } from "../../src/core/task/status";
import { Project, repository, task, TASK } from "../support/project.mjs";
import { forgeRecord } from "../support/pull-request.mjs";
import { BARE_LAMP } from "../support/shell-lamp.mjs";
import { addTotalTest, fixTotal, shop } from "../support/shell-shop.mjs";

function originAfter(decision) {
  const origin = repository({
    ...BARE_LAMP,
    [TASK]: `${BARE_LAMP[TASK]}\n## Scope\n- allow: \`lamp.txt\`\n`,
  }).approve();
  origin.ok("run");
  origin.ok(decision, "--yes");
  return origin.commit();
}

const origins = {};

function cloneAfter(decision) {
  origins[decision] ??= originAfter(decision);
  const clone = new Project();
  clone.git("clone", origins[decision].dir, ".");
  return clone;
}

const hook = (project, event, more) => {
  const input = JSON.stringify({ hook_event_name: event, cwd: project.dir, session_id: project.dir, ...more });
  return project.cliWith({ input }, "hook", "claude").out;
};

describe.each([
  ["finish", "Finished elsewhere, not verified here", expect.stringMatching(/^\d{4}-.*Z$/)],
  ["cancel", "Cancelled elsewhere", null],
])("a clone after %s", (how, label, at) => {
  test("shows the task as ended elsewhere, judges nothing by it, and resumes nothing", () => {
    const clone = cloneAfter(how).write({ "other.js": "" });
    expect(clone.status()).toMatchObject({
      ended: { how, at, elsewhere: true },
      verdict: "in_progress",
      criteria: [{ state: "claimed", proven: false }],
      next: { actor: "nobody" },
      findings: [],
      changes: [],
    });
    for (const command of ["status", "list"]) expect(clone.ok(command)).toContain(label);
    expect(clone.ok("resume")).toMatch(/^# This task has ended[^]*Stop\. Do not resume/);
    expect(clone.ok("report")).toContain("Not done");
    expect(hook(clone, "SessionStart", { source: "startup" })).toBe("");
    expect([clone.cli("run").code, clone.cli("verify").code]).toEqual([3, 3]);
  });

  test("takes a new task, and keeps a copy of the old one", () => {
    const clone = cloneAfter(how);
    const old = clone.read();
    expect(clone.read(/as (\S+)/.exec(clone.ok("init", "Dim the lamp"))[1])).toBe(old);
    expect(clone.status()).toMatchObject({ id: "dim-the-lamp", ended: null });
  });

  test("is reopened by an approval", () => {
    const clone = cloneAfter(how).approve();
    expect(clone.status()).toMatchObject({ ended: null, next: { action: "run_checks" } });
    expect(clone.cli("verify").code).toBe(0);
  });
});

test("a task that depends on one that was finished elsewhere does not wait", () => {
  const clone = cloneAfter("finish").write({
    "b.task.md": "# Later\n\n- Task: later\n- Depends on: lamp\n\n- [ ] One\n",
  });
  expect(JSON.parse(clone.ok("list", "--json")).tasks).toContainEqual(
    expect.objectContaining({ dependsOn: ["lamp"], waitsOn: [], problems: [] }),
  );
});

test.each([
  ["a record", forgeRecord],
  ["a cancelled status", (p) => p.replace(TASK, "active", "cancelled")],
  ["a record under a new id", (p) => forgeRecord(p).replace(TASK, "Task: lamp", "Task: other")],
  [
    "another, cancelled task",
    (p) => p.write({ [TASK]: "# Other\n\n- Task: other\n- Status: cancelled\n\n- [ ] One\n" }),
  ],
])("where the task is approved, writing %s ends nothing", (_, forge) => {
  const project = repository({ ...BARE_LAMP, "lamp.txt": "off" }).approve();
  hook(project, "SessionStart", { source: "startup" });
  hook(project, "PreToolUse", { tool_name: "Write", tool_input: { file_path: project.path("lamp.txt"), content: "" } });
  forge(project.write({ "lamp.txt": "dim" }));
  expect(project.status().ended).toBe(null);
  expect(project.ok("resume")).not.toContain("This task has ended");
  expect(hook(project, "Stop")).toContain('"block"');
  expect(project.cli("init", "Other").code).toBe(2);
});

const DONE = task(["One"]).replace("[ ]", "[x]");
const withStatus = (status) => DONE.replace("active", status);
const RECORD = "\n## Completion record\n- Finished at 2026-01-02T03:04:05Z\n";

test.each([
  [withStatus("Cancelled: no longer needed"), "cancel"],
  [withStatus("won't fix"), "cancel"],
  [withStatus("abandoned on Monday"), "cancel"],
  [withStatus("Dropped the old parser"), undefined],
  [withStatus("Handling cancelled orders"), undefined],
  [withStatus("not cancelled"), undefined],
  [withStatus("done"), undefined],
  [DONE + RECORD, "finish"],
  [`${withStatus("done")}\n## Completion record\n- Shipped in 1.2\n`, "finish"],
  [`${DONE}\n## Completion record\n- Fill this in at the end\n`, undefined],
  [`${DONE}- [ ] Two\n${RECORD}`, undefined],
])("file %# reads as ended only if it plainly says so", (text, how) => {
  expect(endingInFile(readTask(text).task)?.how).toBe(how);
});

test("whoever approved a task can prove and finish a colleague's work on it, and the colleague's record stays", () => {
  const origin = shop();
  const clone = new Project();
  clone.git("clone", origin.dir, ".");
  clone.approve();
  addTotalTest(fixTotal(origin.approve())).commit().ok("run");
  origin.ok("finish", "--yes");
  const record = origin.commit().read();
  clone.git("pull");
  clone.ok("run");
  expect(clone.status()).toMatchObject({ verdict: "done", changes: { length: 2 } });
  clone.ok("finish", "--yes");
  expect(clone.read().slice(0, record.length)).toBe(record);
  expect(clone.read().slice(record.length)).toContain("Finished again");
});
