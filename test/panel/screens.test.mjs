import fs from "node:fs";
import { expect, test } from "vitest";
import { openPanel } from "../support/panel-test.mjs";
import { LAMP, repository, TASK } from "../support/project.mjs";
import { addTotalTest, fixTotal, ISSUE, shop } from "../support/shop.mjs";

test("a pasted issue fills the form, and Create Task writes it and asks for the first run", async () => {
  const project = repository({ "notes.txt": "" });
  const panel = await openPanel(project);
  panel.showNewTask(project.dir, ["npm test"]);
  await panel.page.locator("#goal:focus").waitFor();
  await panel.page.evaluate((text) => navigator.clipboard.writeText(text), ISSUE);
  await panel.page.keyboard.press("ControlOrMeta+v");
  await expect.poll(() => panel.field("Check for the whole task").inputValue()).toBe("npm test");
  await panel.button("Use npm test", panel.page.getByRole("group", { name: "Criterion 1" })).click();
  await panel.page.getByLabel("Kind").selectOption("Feature");
  await panel.button("Create Task").click();
  await panel.asked("runAll");
  expect(project.status().kind).toBe("feature");
  expect(project.status().criteria).toMatchObject([
    { text: "Totals add up", check: "npm test" },
    { text: "The receipt reads well", check: null },
  ]);
  expect(project.read()).toContain("Two and three make minus one.");
});

test("a wrong kind is changed in one step, with no approval and no new run, and that can be undone", async () => {
  const project = fixTotal(shop().approve());
  project.ok("run");
  const panel = await openPanel(project);
  await panel.sees("Passes without the change too");
  await panel.page.getByLabel("Kind").selectOption("Refactor");
  await panel.headline("Done");
  expect(project.status()).toMatchObject({ kind: "refactor", contract: "approved" });
  await panel.button("Undo").click();
  await panel.sees("Passes without the change too");
  expect(await panel.page.getByLabel("Kind").inputValue()).toBe("");
});

test("by keyboard alone: read the history, confirm and finish, and start anew", async () => {
  const project = repository(LAMP).approve();
  project.replace(TASK, "\n\n## Stop", "\n- [x] It looks warm\n\n## Stop").approve();
  project.write({ "shade.txt": "green" }).commit().ok("base", "HEAD", "--yes");
  project.ok("run");
  const panel = await openPanel(project);
  const { keyboard } = panel.page;
  await panel.headline("1 criterion to confirm");

  await panel.tabTo("History");
  await keyboard.press("ArrowRight");
  await panel.sees("node check.js", panel.section("History"));
  expect(await panel.section("History").innerText()).toMatch(
    /node check\.js[^]*\b[\da-f]{8}\b[^]*approved[^]*approved/i,
  );

  await panel.tabTo("Review and Finish");
  await keyboard.press("Enter");
  await panel.asked("review");
  panel.showReview();
  await panel.sees("It looks warm", panel.section("To Judge by Eye"));
  await panel.tabTo("Confirm and Finish");
  await keyboard.press("Enter");
  await panel.headline("Finished");
  const finished = project.read();

  await panel.tabTo("New Task");
  await keyboard.press("Enter");
  await panel.asked("newTask", "inPanel");
  panel.showNewTask(project.dir);
  await panel.field("Goal").waitFor();
  await keyboard.insertText("The lamp is dusted");
  await keyboard.press("Enter");
  await panel.sees("The lamp is dusted", panel.section("Acceptance Criteria"));
  const [archive] = fs.readdirSync(project.path(".taskstate/archive"));
  expect(project.read(`.taskstate/archive/${archive}`)).toBe(finished);
  expect(project.status()).toMatchObject({ contract: "unapproved", goal: "The lamp is dusted" });
});

test("a review is sent back, goes out of date, and leaves a past task that can only be read", async () => {
  const project = addTotalTest(shop());
  project.write({ [TASK]: `${project.read()}- [x] The receipt reads well\n` }).approve();
  fixTotal(project).ok("run");
  const panel = await openPanel(project);
  const { keyboard } = panel.page;
  panel.showReview();
  await panel.button("Send Back...").click();
  await keyboard.type("Say so in the README");
  await keyboard.press("Enter");
  await panel.sees("You sent this back");
  await panel.headline("In progress");

  project.write({ "README.md": "Totals add up.\n" }).ok("run");
  await panel.refresh();
  await panel.rowButton("The receipt reads well", "Edit Criterion");
  await keyboard.type(" aloud");
  panel.showReview();
  await panel.button("Confirm and Finish").waitFor();
  project.write({ "README.md": "Slipped in.\n" }).ok("run");
  await panel.refresh();
  await panel.button("Review Again").click();
  expect(await panel.button("Confirm and Finish").count()).toBe(0);
  await panel.asked("review");
  panel.showReview();
  await panel.button("Confirm and Finish").click();
  await panel.button("Copy Pull Request Description").waitFor();
  const finished = project.read();

  panel.showNewTask(project.dir);
  await panel.field("Goal").fill("Labels are bold");
  await panel.button("Create Task").click();
  await panel.headline("0 of 1");
  // What was being typed into the finished task is not this one's.
  expect(await panel.field("Criterion").count()).toBe(0);

  project.write({ "src/shop.js": "" });
  const [{ file }] = JSON.parse(project.ok("list", "--json")).pastTasks;
  panel.session.pastTask = project.path(file);
  await panel.refresh();
  await panel.headline("Finished");
  await panel.sees('Proven by "totals add up"');
  await panel.button("History").click();
  await panel.sees("Say so in the README", panel.section("History"));
  expect(await panel.button("Edit Criterion").count()).toBe(0);
  expect([project.read(file), project.status().goal]).toEqual([finished, "Labels are bold"]);
});
