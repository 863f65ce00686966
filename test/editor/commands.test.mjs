import { expect, test } from "vitest";
import { env, sharedWindow } from "../support/editor-test.mjs";
import { LISTS, TASKS } from "../support/lists.mjs";
import { LAMP, repository, TASK, task } from "../support/project.mjs";

const { place, openEditor } = sharedWindow();

test("the manual opens from the installed extension, with its picture, and its links lead on", async () => {
  const editor = await openEditor();
  await editor.command("Open Manual");
  const picture = editor.panel.getByRole("img", { name: /not proven/ });
  await expect.poll(() => picture.evaluate((image) => image.naturalWidth)).toBeGreaterThan(500);
  await editor.panel.getByRole("link", { name: "The tutorial" }).click();
  await expect.poll(() => editor.activeTab()).toContain("tutorial.md");
});

test("the palette offers what applies, drafts a task, and edits one", async () => {
  const project = place(repository({ "go.mod": "module lamp\n" }));
  const editor = await openEditor();
  await editor.page.getByRole("button", { name: "New Task" }).waitFor();
  await editor.palette("Task State:");
  await expect.poll(() => editor.text(".quick-input-list")).toContain("Draft Task with Agent");
  expect(await editor.text(".quick-input-list")).not.toMatch(/Run Acceptance|Tick|Finish|Switch Task/);
  await editor.pick("Draft Task with Agent");
  await editor.type("Draft Task", "Light the lamp");
  await expect.poll(() => editor.clipboard()).toMatch(/ in TASK_STATE\.md[^]*Light the lamp[^]*go test/);

  project.ok("init", "The lamp is on");
  await editor.add("Criterion");
  await editor.field("Criterion").fill("It glows");
  await editor.button("Save").click();
  await editor.sees("Criterion added");
  await editor.unfold("About");
  const setStatus = async (typed) => {
    await editor.rowButton("Status in the file", "Set Status...");
    await editor.type("Set Status", typed);
  };
  await setStatus("rev");
  await editor.command("Tick Criterion");
  await editor.pick("It glows");
  await expect
    .poll(() => project.status())
    .toMatchObject({ status: "review", criteria: [{ text: "It glows", checked: true }] });
  await setStatus("cancelled");
  await editor.dialog("End Task");
  await expect.poll(() => project.status().ended).toEqual({ how: "cancel", at: expect.any(String) });
});

test("a record with no command is offered one to run, and its prompt goes into the chat unsent", async () => {
  const text = "task_id: lamp\nacceptance:\n  - It is on\n  - It looks warm\n";
  const project = place(
    repository({ ...LAMP, [TASK]: text, "package.json": '{ "scripts": { "test": "node check.js" } }' }),
  );
  const editor = await openEditor();
  await editor.box("It looks warm").click();
  await editor.sees("1 of 2 ticked");

  await editor.page.getByRole("button", { name: "Run Acceptance Tests" }).click();
  await editor.pick("npm test");
  await editor.sees("Which criteria does npm test prove?", editor.page);
  await editor.pick("It is on");
  await editor.page.getByRole("button", { name: "OK" }).click();
  await editor.approve();
  await editor.sees("Needs a test");
  await expect
    .poll(() => project.read())
    .toBe(
      "task_id: lamp\nacceptance:\n  - text: It is on\n    check: npm test\n  - text: It looks warm\n    checked: true\n",
    );

  await editor.command("Resume Agent");
  await editor.button("Open in Chat", editor.page).click();
  await expect.poll(() => editor.text(".interactive-input-editor")).toContain("] It is on");
  expect(await editor.page.locator(".interactive-request").count()).toBe(0);
});

test("words are written as typed, and approval warns of what it cannot vouch for", async () => {
  const goal = "The *lamp* logs to postgres://app:app@localhost/dev";
  const text = task([["It is on", "echo ok"]], "\n## Verification\n- npm test\n").replace("The lamp is on.", goal);
  const project = place(repository({ [TASK]: text }));
  project.write({ "shade.txt": "green" }).commit("Add the shade");
  const editor = await openEditor();
  await editor.headline("approve the task");

  const criterion = "Requests without a Bearer authorization-header get 401";
  await editor.add("Criterion");
  await editor.field("Criterion").fill(criterion);
  await editor.button("Save").click();
  await editor.sees("Criterion added");
  expect(project.read()).toBe(text.replace("`echo ok`\n", `\`echo ok\`\n- [ ] ${criterion}\n`));

  await editor.button("Approve Task...").click();
  const warnings = await editor.section("Warnings").innerText();
  await editor.button("Back to the Task").click();
  expect(warnings).toMatch(/`echo ok`.* cannot fail/);
  expect(warnings).toMatch(/`npm test` will not be run/);
  expect(warnings).toMatch(/will not be reviewed.*Add the shade/);
  expect(project.status().contract).toBe("unapproved");
});

test("by keyboard alone: approve a changed task, move the base, and run a check", async () => {
  const project = place(repository(LAMP)).approve();
  project.write({ "shade.txt": "green" }).commit("Add the shade");
  project.replace(TASK, "\n\n## Stop", "\n- [x] It looks warm\n\n## Stop");
  const editor = await openEditor();
  const { keyboard } = editor.page;
  await editor.headline("has changed since");

  const press = async (name) => {
    await editor.tabTo(name);
    await keyboard.press("Enter");
  };
  await press("See What Changed");
  await editor.sees("It looks warm", editor.section("Changed Since You Approved"));
  await press("Approve");
  await editor.section("Changes").waitFor();

  await press("Measure Changes From...");
  await editor.type("Measure Changes From");
  await editor.section("Changes").waitFor({ state: "detached" });

  await press("Details");
  await press("Run Check");
  await editor.headline("1 criterion to confirm");
  expect(project.states()).toEqual(["verified", "claimed"]);
});

test("Task Master's list is offered, its notes open, and its tag is followed", async () => {
  const { file } = LISTS["Task Master"];
  const text = JSON.stringify(
    { master: { tasks: TASKS }, shade: { tasks: [{ ...TASKS[1], title: "It has a shade" }] } },
    null,
    2,
  );
  const project = place(
    repository({ "lamp.txt": "on", "check.js": LAMP["check.js"], [file]: text, "prd.json": LISTS.Ralph.text }),
  );
  const editor = await openEditor();
  await editor.page.getByRole("button", { name: "Open Task List" }).click();
  await editor.pick("Task Master");
  await editor.headline("1 of 2 ticked");

  project.ok("note", "--next", "Look at the cord");
  await editor.row("Look at the cord").click();
  await expect.poll(() => editor.text(".monaco-editor .view-lines")).toContain('"nextStep": "Look at the cord"');

  project.write({ ".taskmaster/state.json": '{ "currentTag": "shade" }' });
  await editor.sees("It has a shade");
  await editor.headline("0 of 1 ticked");
});

test("all history is reached, and a finished file is kept", async () => {
  const file = "lamp.task.md";
  const text = task([["It is on", "node check.js"]]);
  const project = place(repository({ "lamp.txt": "on", "check.js": LAMP["check.js"], [file]: text })).approve();
  for (let run = 0; run < 32; run++) project.ok(...(run === 0 ? ["run"] : ["retry", "--yes"]));
  const editor = await openEditor();
  await editor.headline("Ready for review");
  await editor.button("History").click();
  await editor.button("Show older").click();
  await editor.sees("node check.js", editor.section("History"));

  project.ok("finish", "--yes");
  const finished = project.read(file);
  await editor.headline("Finished");
  await editor.more("New Task");
  await editor.field("Goal").fill("Lamp");
  await editor.button("Create Task").click();
  await editor.headline("0 of 1");
  expect([project.read(file), project.status().file, project.status().criteria[0].text]).toEqual([
    finished,
    TASK,
    "Lamp",
  ]);
  await editor.page.locator(".sidebar .monaco-list-row", { hasText: "Light the lamp" }).click();
  await editor.headline("Finished");
  await editor.page.screenshot({ path: "test-results/look/past-task.png" });
  expect(project.status().file).toBe(TASK);
});

test("a moved project gets its approval back with one answer", async () => {
  const before = repository(LAMP, env).approve();
  before.ok("run");
  place(before);
  const editor = await openEditor();
  await editor.panel.getByText("Adopt Them...").click();
  expect(await editor.dialog("Adopt")).toContain("TASK_STATE.md");
  await editor.headline("Ready for review");
});
