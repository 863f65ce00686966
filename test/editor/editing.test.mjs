import fs from "node:fs";
import { expect, test } from "vitest";
import { env, sharedWindow } from "../support/editor-test.mjs";
import { CLI, LAMP, Project, repository, TASK, task } from "../support/project.mjs";
import { addTotalTest, fixTotal, ISSUE, shop } from "../support/shop.mjs";

const { place, openEditor } = sharedWindow();

const GOAL = "The lamp is on.\n\nIt stays on all night.";
const TEXT = task([["It is on", "node check.js"], "It looks warm", "It is quiet"]).replace("The lamp is on.", GOAL);

test("undo keys reach the panel, links and rows open, and a hidden view keeps its draft", async () => {
  const project = place(
    repository({ ...LAMP, [TASK]: TEXT.replace("quiet", "[quiet](https://example.com)") }),
  ).approve();
  const editor = await openEditor();
  const { keyboard } = editor.page;
  await editor.headline("In progress");
  // An input box would join its lines.
  await editor.command("Set Goal");
  expect(await editor.field("Goal").inputValue()).toBe(GOAL.replace("\n\n", "\n"));
  await editor.field("Goal").fill(`${GOAL}\n\nAnd at dawn.`);
  await editor.command("Toggle Primary Side Bar Visibility");
  await editor.showView();
  expect(await editor.field("Goal").inputValue()).toContain("And at dawn.");
  await editor.field("Goal").press("Enter");
  await editor.sees("Goal changed");

  await editor.box("It looks warm").click();
  await editor.sees("Criterion ticked");
  project.replace(TASK, "It looks warm", "It looks hot");
  await editor.box("It looks hot").focus();
  await keyboard.press("ControlOrMeta+z");
  await editor.sees('"Criterion ticked" was not undone', editor.page);
  await editor.page.screenshot({ path: "test-results/look/not-undone.png" });
  expect(project.read()).toContain("And at dawn");
  await editor.button("Undo the One Before", editor.page).click();
  await expect.poll(() => project.read()).not.toContain("And at dawn");

  // The page can reach no other host, so the editor's own question shows that the link was handed over.
  await editor.button("quiet").click();
  expect(await editor.dialog("Cancel")).toContain("https://example.com");
  await editor.row("It looks hot").locator(".main").click();
  const line = project.read().split("\n").indexOf("- [x] It looks hot") + 1;
  await expect.poll(() => editor.text(".statusbar")).toContain(`Ln ${line},`);
});

test("an input box keeps what was typed, and a conflict is settled in the panel", async () => {
  const project = place(repository({ ...LAMP, [TASK]: TEXT })).approve();
  const editor = await openEditor();
  // The palette pushes the box aside, and then someone else gets in first.
  const box = editor.page.locator(".quick-input-widget input[type=text]");
  await editor.command("Set Next Step");
  await editor.sees("The one thing to do next", editor.page);
  await box.fill("Buy a bulb");
  await editor.command("Set Next Step");
  await editor.sees("You typed this last time", editor.page);
  project.ok("note", "--next", "Call the shop");
  await editor.type("Set Next Step");
  await editor.sees("Call the shop", editor.panel.getByRole("alert"));
  await editor.panel.locator("textarea:focus").waitFor();
  await editor.page.screenshot({ path: "test-results/look/next-step-conflict.png" });
  await editor.button("Keep Mine").click();
  await expect.poll(() => project.status().nextStep).toBe("Buy a bulb");
});

test("unsaved text does not hide what is written on disk behind it", async () => {
  const project = place(repository({ ...LAMP, [TASK]: TEXT })).approve();
  const editor = await openEditor();
  const { keyboard } = editor.page;
  await editor.headline("In progress");
  await editor.openFile(TASK);
  await keyboard.press("ControlOrMeta+End");
  await keyboard.insertText("\n## Notes\nMine.\n");
  await editor.sees("Showing unsaved changes");
  project.replace(TASK, "The lamp is on.", "Anything goes.");
  await editor.sees("not as you approved it");
  await editor.sees("The goal was rewritten");
  expect(project.read()).not.toContain("Mine.");
  await editor.command("Revert File");
  await editor.headline("has changed since");
});

test("Finish refuses while a check runs, judges unsaved code, and puts its record on the disk", async () => {
  const waits = 'const poll = setInterval(() => require("fs").existsSync("hold") || clearInterval(poll), 20);\n';
  const files = { ...LAMP, "check.js": waits + LAMP["check.js"].replace("process.exit(", "process.exitCode = (") };
  const project = place(repository({ ...files, ".gitignore": "hold\n" })).approve();
  project.ok("run");
  const editor = await openEditor();
  const toasts = editor.page.locator(".notifications-toasts");
  const typeAtEnd = async (file, text) => {
    await editor.openFile(file);
    await editor.page.keyboard.press("ControlOrMeta+End");
    await editor.page.keyboard.insertText(text);
    await editor.page.locator(".tab.active.dirty").waitFor();
  };
  await editor.headline("Done");

  project.write({ hold: "" });
  await editor.command("Run Acceptance Tests");
  await expect.poll(() => editor.terminal()).toContain("lamp is on");
  await editor.command("Finish Task");
  await editor.sees("Checks are still running", toasts);
  project.remove("hold");
  await expect.poll(() => editor.terminal()).toContain("1 check passed");

  await typeAtEnd("lamp.txt", "ly flickering");
  await editor.command("Finish Task");
  await editor.sees("The task is not done", toasts);
  expect([project.read("lamp.txt"), project.states()]).toEqual(["only flickering", ["stale"]]);
  expect(project.read()).not.toContain("Finished at");

  project.write({ "lamp.txt": "on" });
  await editor.headline("Done");
  await typeAtEnd(TASK, "\n## Notes\nTyped and never saved.\n");
  await editor.command("Finish Task");
  await editor.dialog("Finish");
  await editor.sees("Finished");
  expect(project.read()).toMatch(/Status: done[^]*Typed and never saved\./);
  expect(project.read()).toMatch(/Finished at [^]*`node check\.js` exited 0/);
  expect(await editor.page.locator(".tab.dirty").count()).toBe(0);
});

test("from a pasted issue, through review and sending back, to the next task", async () => {
  const manifest = '{ "scripts": { "test": "node --test" } }';
  const source = shop(undefined, { files: { "package.json": manifest } });
  source.git("rm", "--quiet", TASK);
  const project = place(source.commit());
  const editor = await openEditor();
  const { keyboard } = editor.page;
  await editor.page.getByRole("button", { name: "New Task" }).click();
  await editor.field("Goal").waitFor();
  await editor.page.evaluate((text) => navigator.clipboard.writeText(text), ISSUE);
  await keyboard.press("ControlOrMeta+v");
  await expect.poll(() => editor.field("Check for the whole task").inputValue()).toBe("npm test");
  await editor.button("Use npm test", editor.panel.getByRole("group", { name: "Criterion 1" })).click();
  await editor.button("Create Task").click();
  expect(await editor.dialog("Approve and Run")).toContain("$ npm test");
  await editor.sees("It passes before any work");

  addTotalTest(fixTotal(project)).write({ "a.js": "try { a() } catch {}\n" }).ok("run");
  await editor.box("The receipt reads well").click();
  await editor.headline("to review");
  const { findings } = project.status();
  await editor.button("Accept").click();
  await editor.button("Undo", editor.section("Accepted Findings")).click();
  await editor.section("Accepted Findings").waitFor({ state: "detached" });
  expect(project.status().findings).toEqual(findings);
  project.remove("a.js");
  project.ok("run");
  await editor.button("Confirm Again").click();

  await editor.headline("Done");
  await editor.button("Review and Finish").click();
  await expect.poll(() => editor.text(".multiDiffEntry .file-path")).toMatch(/total\.test\.js[^]*shop\.js/);
  expect(await editor.text(".multiDiffEntry .status")).not.toContain("R");
  await editor.button("Send Back...").click();
  await keyboard.type("Say so in the README");
  await keyboard.press("Enter");
  await editor.headline("In progress");
  await editor.button("Resume Agent").click();
  await expect.poll(() => editor.clipboard()).toMatch(/^# .*\n> Say so in the README/);

  project.write({ "README.md": "Totals add up.\n" }).ok("run");
  await editor.button("Review and Finish").click();
  await editor.button("Confirm and Finish").waitFor();
  project.write({ "README.md": "Slipped in.\n" }).ok("run");
  await editor.button("Review Again").click();
  await editor.button("Confirm and Finish").click();
  await editor.button("Copy Pull Request Description").click();
  await expect.poll(() => editor.clipboard()).toBe(project.ok("report"));

  await editor.command("New Task");
  await editor.panel.locator("#goal:focus").waitFor();
  await expect.poll(async () => (await editor.frame()).evaluate(() => document.hasFocus())).toBe(true);
  await editor.field("Goal").fill("Labels are bold");
  await editor.button("Create Task").click();
  await editor.dialog("Cancel");
  await editor.headline("approve the task");
  await editor.page.locator(".sidebar .monaco-list-row", { hasText: "Totals are wrong" }).click();
  await editor.headline("Finished");
  expect(project.status().goal).toBe("Labels are bold");
});

test("a reload keeps all that was typed, closes the diff, and updates the agents' copy of the CLI", async () => {
  const project = place(repository({ ...LAMP, [TASK]: TEXT })).approve();
  project.write({ "shade.txt": "green" });
  const editor = await openEditor();
  const { keyboard } = editor.page;
  const box = editor.page.locator(".quick-input-widget input[type=text]");
  await editor.sees("shade.txt", editor.section("Changes"));
  await editor.rowButton("It is quiet", "Edit Criterion");
  await keyboard.type(" at night");
  await editor.command("Review and Finish");
  await editor.button("Send Back...").click();
  await keyboard.type("Too dim");
  await editor.command("Add Criterion");
  await editor.sees("What can be observed when", editor.page);
  await box.fill("It is cheap");
  await expect.poll(() => editor.text(".tab")).toContain("Review: ");
  // As after an update: the copy that agents call is an older one.
  const state = new Project(env.TASKSTATE_HOME).write({
    "bin/taskstate": "",
    "bin/cli.js": "// old",
    "bin/package.json": '{"version":"0.0.1"}',
  });

  await editor.reload();
  const typed = await Promise.all(
    ["Criterion", "What is wrong or missing?"].map((name) => editor.field(name).inputValue()),
  );
  expect.soft(typed).toEqual(["It is quiet at night", "Too dim"]);
  // The diff's texts do not outlive a reload, so its tab must not come back empty.
  await expect.poll(() => editor.text(".tab")).not.toContain("Review: ");
  await expect.poll(() => state.read("bin/cli.js")).toBe(fs.readFileSync(CLI, "utf8"));
  await editor.command("Add Criterion");
  await expect.poll(() => box.inputValue()).toBe("It is cheap");
  await editor.page.screenshot({ path: "test-results/look/typed-after-reload.png" });

  // The next test shares this window.
  await box.fill("");
  await box.press("Escape");
  for (const name of ["Criterion", "What is wrong or missing?"]) await editor.field(name).press("Escape");
});
