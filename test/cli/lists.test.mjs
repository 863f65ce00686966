import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { TaskService } from "../../src/core/service";
import { conversation } from "../support/agents.mjs";
import { LISTS, TASKS } from "../support/lists.mjs";
import { repository, TASK } from "../support/project.mjs";
import { LAMP } from "../support/shell-lamp.mjs";

const CODE = { "lamp.txt": "off", "check.sh": LAMP["check.sh"] };

/** As the panel does it. */
async function setCheck(project, file) {
  const was = { text: "The lamp is on", detail: "" };
  const { editing } = new TaskService(project.path(file));
  await editing.change({ field: "criteria", index: 1, was, to: { ...was, detail: "sh check.sh" } });
  await editing.apply("Kind", () => [{ kind: "setText", field: "kind", text: "feature" }]);
}

async function approved({ file, text }) {
  const project = repository({ ...CODE, [file]: text });
  project.ok("use", file);
  await setCheck(project, file);
  return project.approve();
}

describe.each(Object.entries(LISTS))("%s", (name, list) => {
  const { file, text, ticked } = list;

  test("is offered, never the default, and reading it creates nothing", () => {
    const project = repository({ [file]: text });
    expect(project.cli("status")).toMatchObject({
      code: 2,
      err: expect.stringContaining(`taskstate use ${file}  (${name})`),
    });
    expect(project.status("--file", file)).toMatchObject({
      checklist: true,
      criteria: [{ checked: true }, { checked: false }],
    });
    expect(project.git("status", "--porcelain", "--ignored")).toBe("");
    expect(project.write({ [TASK]: "- [ ] Mine\n" }).status().file).toBe(TASK);
  });

  test("goes from a false claim to a finished task, and only its own fields are written", async () => {
    const project = await approved(list);
    const withCheck = project.read(file);
    project.replace(file, ...ticked);
    expect(project.status()).toMatchObject({ contract: "approved", verdict: "in_progress", changes: [] });
    expect(project.write({ "lamp.txt": "dim" }).cli("run").code).toBe(1);
    project.ok("attempt", "--change", "Dimmed it");
    project.ok("note", "--status", "blocked", "--next", "Try on");
    const prompt = project.ok("resume");
    expect(prompt).toMatch(/It does not flicker[^]*Dimmed it[^]*Try on/);
    expect(project.exists(/\S*\.taskstate\/logs\/\d+\.log/.exec(prompt)[0].replace(/^`/, ""))).toBe(true);

    project.write({ "lamp.txt": "on" }).ok("run");
    expect(project.status().criteria).toMatchObject([{ state: "claimed" }, { state: "verified", baseline: "fails" }]);
    project.ok("finish", "--yes");
    expect(project.status()).toMatchObject({ verdict: "done", status: "done", ended: { how: "finish" } });
    expect(project.read(file)).toBe(withCheck.replace(...ticked));
    expect(project.cli("init", "More", "--file", file).err).toContain("another tool's list");
  });

  test("the hook lets an agent tick and not drop a detail, our notes come back, and Restore brings back the list", async () => {
    const project = await approved(list);
    const agent = conversation("claude", project);
    expect(agent.edit(file, ...ticked)).toBeUndefined();
    expect(agent.edit(file, "It does not flicker", "Any light")).toContain("no longer says");
    const before = project.read(file);
    project.remove(path.join(path.dirname(file), ".taskstate"));
    expect(project.status().contract).toBe("approved");
    project.write({ [file]: "{ broken" }).ok("restore");
    expect([project.read(file), project.status()]).toMatchObject([before, { contract: "approved", kind: "feature" }]);
  });
});

test("each of Task Master's tags is a task of its own", async () => {
  const { file } = LISTS["Task Master"];
  const text = JSON.stringify({ master: { tasks: TASKS }, shade: { tasks: [TASKS[1]] } }, null, 2);
  const project = await approved({ file, text });
  project.ok("note", "--next", "Buy a bulb");
  project.write({ ".taskmaster/state.json": '{ "currentTag": "shade" }' });
  expect(project.status()).toMatchObject({
    id: "shade",
    checklist: true,
    nextStep: null,
    notices: [expect.stringContaining('"master" is approved')],
    criteria: [{ check: null }],
  });
  expect(project.cli("restore").err).toContain('the tag "master"');
  project.ok("tick", "1");
  project.write({ ".taskmaster/state.json": '{ "currentTag": "master" }' });
  expect(project.status()).toMatchObject({
    contract: "approved",
    nextStep: "Buy a bulb",
    criteria: [{}, { checked: false }],
  });
});

test("a renamed tag is not restored, and the message says what to do", () => {
  const { file, text } = LISTS["Task Master"];
  const project = repository({ [file]: text });
  project.ok("use", file);
  project.approve().replace(file, '"master"', '"lamp"');
  expect(project.cli("restore")).toMatchObject({ code: 2, err: expect.stringContaining('now called "lamp"') });
});

test("the prompt takes the most urgent story, and says where its entry is", () => {
  const story = (id, priority) => ({ id, title: "Wire it", priority, passes: false });
  const project = repository({ "prd.json": JSON.stringify({ userStories: [story("A", 2), story("B", 1)] }) });
  expect(project.ok("list")).toContain("taskstate use prd.json");
  expect(project.ok("resume", "--file", "prd.json")).toMatch(/Meet criterion 2: B: Wire it.* in prd.json, at line 1/);
});

test("Ralph's next branch starts without the last one's notes", () => {
  const { file, text } = LISTS.Ralph;
  const project = repository({ [file]: text });
  project.ok("attempt", "--change", "Shook it", "--file", file);
  expect(project.replace(file, "ralph/lamp", "ralph/door").status("--file", file).failedAttempts).toEqual([]);
});

test("of several writers at once, none loses a note or a tick", async () => {
  const { file, text } = LISTS["Task Master"];
  const project = repository({ [file]: text });
  const calls = [...["a", "b", "c"].map((change) => ["attempt", "--change", change]), ["tick", "2"]];
  await Promise.all(calls.map((args) => once(project.start(...args, "--file", file), "exit")));
  const { failedAttempts, criteria } = project.status("--file", file);
  expect([
    failedAttempts
      .map(({ change }) => change)
      .sort()
      .join(""),
    criteria[1].checked,
  ]).toEqual(["abc", true]);
});

test("in a repository that is itself called ralph, checks run in the repository", () => {
  const outer = repository({ "readme.txt": "" });
  fs.mkdirSync(outer.path("ralph"));
  const project = outer.at("ralph").write({ "prd.json": LISTS.Ralph.text });
  project.git("init");
  expect(new TaskService(project.path("prd.json")).folder).toBe(project.dir);
});
