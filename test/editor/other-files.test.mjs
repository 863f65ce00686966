import { expect, test } from "vitest";
import { env, openEditor } from "../support/editor-test.mjs";
import { LISTS, TASKS } from "../support/lists.mjs";
import { LAMP, repository, TASK } from "../support/project.mjs";

test("Task Master's list is offered, ticked, given a check and proven, and follows its tag", async () => {
  const { file } = LISTS["Task Master"];
  const text = JSON.stringify(
    { master: { tasks: TASKS }, shade: { tasks: [{ ...TASKS[1], title: "It has a shade" }] } },
    null,
    2,
  );
  const project = repository(
    { "lamp.txt": "on", "check.js": LAMP["check.js"], [file]: text, "prd.json": LISTS.Ralph.text },
    env,
  );
  const editor = await openEditor(project.dir);
  await editor.page.getByRole("button", { name: "Open Task List" }).click();
  await editor.pick("Task Master");
  await editor.headline("1 of 2 ticked");
  await editor.sees("It does not flicker");

  await editor.box("The lamp is on").click();
  await expect.poll(() => project.read(file)).toBe(text.replace('"pending"', '"done"'));
  await editor.rowButton("The lamp is on", "Edit Criterion");
  await editor.field("Check").fill("node check.js");
  await editor.button("Save").click();
  await editor.sees("approve the task");
  project.approve().ok("run");
  await editor.sees("1 of 2 proven");
  expect(project.read(file)).toBe(text.replace('"pending"', '"done"'));

  project.ok("note", "--next", "Look at the cord");
  await editor.row("Look at the cord").click();
  await expect.poll(() => editor.text(".monaco-editor .view-lines")).toContain('"nextStep": "Look at the cord"');

  project.write({ ".taskmaster/state.json": '{ "currentTag": "shade" }' });
  await editor.sees("It has a shade");
  await editor.headline("0 of 1 ticked");
});

test("a person says what the headings are, and copies a prompt for one criterion", async () => {
  const text =
    "# Vaja\n\n## Mihin pyritään\nKuiva vaja.\n\n## Valmis kun\n- Katto pitää\n  - Myös myrskyssä\n- Ovi sulkeutuu\n";
  const project = repository({ [TASK]: text }, env);
  const editor = await openEditor(project.dir);
  await editor.button("Use as Criteria", editor.section("Valmis kun")).click();
  await editor.headline("0 of 2 ticked");
  await editor.button("Undo").click();
  await expect.poll(() => project.read()).toBe(text);
  await editor.button("Use as Goal", editor.section("Mihin pyritään")).click();
  await editor.sees("Used as the goal");
  await editor.button("Use as Criteria", editor.section("Valmis kun")).click();
  await editor.headline("0 of 2 ticked");
  expect(project.status().goal).toBe("Kuiva vaja.");

  project.approve().replace(TASK, "  - Myös myrskyssä\n", "");
  await editor.sees("no longer says: Myös myrskyssä");
  project.ok("restore");
  await editor.sees("Myös myrskyssä", editor.row("Katto pitää"));
  await editor.rowButton("Katto pitää", "Copy a Prompt for This");
  await expect.poll(() => editor.clipboard()).toMatch(/Kuiva vaja[^]*Katto pitää[^]*Myös myrskyssä/);
  expect(await editor.clipboard()).not.toContain("Ovi sulkeutuu");
});
