import fs from "node:fs";
import { expect, test } from "vitest";
import { conversation } from "../support/agents.mjs";
import { env, sharedWindow } from "../support/editor-test.mjs";
import { PLANS } from "../support/plans.mjs";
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
  await editor.rowButton("all night", "Edit Goal");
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
  const line = project.read().split("\n").indexOf("- [x] It looks hot") + 1;
  await editor.rowLink("It looks hot", `Go to Line ${line}`);
  await expect.poll(() => editor.text(".statusbar")).toContain(`Ln ${line},`);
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
  await editor.headline("Ready for review");

  project.write({ hold: "" });
  await editor.command("Run Acceptance Tests");
  await expect.poll(() => editor.terminal()).toContain("lamp is on");
  await editor.command("Review and Finish");
  await editor.button("Send Back...").waitFor();
  expect(await editor.button("Finish").count()).toBe(0);
  project.remove("hold");
  await expect.poll(() => editor.terminal()).toContain("1 check passed");

  await typeAtEnd("lamp.txt", "ly flickering");
  await editor.button("Finish").click();
  await editor.sees("The task is not done", toasts);
  expect([project.read("lamp.txt"), project.states()]).toEqual(["only flickering", ["stale"]]);
  expect(project.read()).not.toContain("Finished at");

  project.write({ "lamp.txt": "on" });
  await editor.headline("Ready for review");
  await typeAtEnd(TASK, "\n## Notes\nTyped and never saved.\n");
  await editor.button("Finish").click();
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
  await expect.poll(() => editor.panel.locator("#check-1").inputValue()).toBe("npm test");
  await editor.panel.locator("#check-1").fill("");
  await editor.button("Create Task").click();
  await editor.sees("Needs a test");
  await editor.button("Hand to Agent").click();
  await expect.poll(() => editor.clipboard()).toMatch(/^# Goal \(approved\)/);

  addTotalTest(fixTotal(project)).write({ "logo.bin": "\0\0" }).cli("run");
  await editor.sees('Proven by "totals add up"');
  await editor.box("The receipt reads well").click();
  await editor.headline("Ready for review");
  await editor.button("Review and Finish").click();
  // The editor reuses its rows, so only their places give their order.
  const fromTheTop = (rows) =>
    rows
      .sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
      .map((row) => row.textContent)
      .join();
  await expect
    .poll(() => editor.page.locator(".multiDiffEntry .file-path:visible").evaluateAll(fromTheTop))
    .toMatch(/total\.test\.js[^]*logo\.bin[^]*shop\.js/);
  expect(await editor.text(".multiDiffEntry .status")).not.toContain("R");
  await editor.commentOn("a + b", "Name these two");
  await editor.sees("Not sent yet", editor.section("Your Comments"));
  await editor.page.screenshot({ path: "test-results/look/comment.png" });
  await editor.button("Send Back...").click();
  await keyboard.type("Say so in the README");
  await keyboard.press("Enter");
  await editor.headline("In progress");
  await expect.poll(() => editor.text(".tab")).not.toContain("Review: ");
  await editor.button("Resume Agent").click();
  await expect
    .poll(() => editor.clipboard())
    .toMatch(/^# .*\n> Say so in the README\n\nOn src\/shop\.js:\d+:\n.*a \+ b.*\n> Name these two\n/);

  project.replace("src/shop.js", "a + b", "b + a").write({ "README.md": "Totals add up.\n" }).cli("run");
  await editor.button("Review and Finish").click();
  await editor.sees("These lines have changed", editor.section("Your Comments"));
  await editor.sees("Sent back. These lines have changed", editor.page.locator(".review-widget"));
  await editor.page.screenshot({ path: "test-results/look/comment-answered.png" });
  project.write({ "README.md": "Slipped in.\n" }).cli("run");
  await editor.button("Review Again").click();
  await editor.button("Confirm and Finish").click();
  await editor.button("Copy Pull Request Description").click();
  await expect.poll(() => editor.clipboard()).toBe(project.ok("report"));
  expect(await editor.text(".tab")).not.toContain("Review: ");

  await editor.command("New Task");
  await editor.panel.locator("#goal:focus").waitFor();
  await expect.poll(async () => (await editor.frame()).evaluate(() => document.hasFocus())).toBe(true);
  await editor.field("Goal").fill("Labels are bold");
  await editor.button("Create Task").click();
  await editor.sees("Needs a test");
  await editor.page.locator(".sidebar .monaco-list-row", { hasText: "Totals are wrong" }).click();
  await editor.headline("Finished");
  expect(project.status().goal).toBe("Labels are bold");
});

test("the empty view lists the plans, also one that an agent has just had approved, and one choice fills the form", async () => {
  const project = place(repository(PLANS.kiro));
  project.ok("connect", "claude", "--yes");
  const editor = await openEditor();
  const row = (text) => editor.page.locator(".sidebar .monaco-list-row", { hasText: text });
  await row("Water timer").waitFor();
  const plan = "# Plan: Oil the pump\n\n## Steps\n1. Buy oil\n2. Pour it\n";
  conversation("claude", project).send("PostToolUse", { tool_name: "ExitPlanMode", tool_response: { plan } });
  await row("Approved in Claude Code, 2 steps").waitFor();
  await editor.page.screenshot({ path: "test-results/look/plans.png" });
  await row("Oil the pump").click();
  await editor.sees('From the plan "Oil the pump"');
  await editor.button("Change...").click();
  for (const name of [".kiro", "specs", "water-timer", "tasks.md"]) await editor.pick(name);
  await editor.sees('From the plan "Water timer"');
  await editor.button("Have an agent add the missing checks").click();
  await expect.poll(() => editor.clipboard()).toContain("its plan in .kiro/specs/water-timer");
  await editor.sees("WHEN it rains");
  await editor.page.screenshot({ path: "test-results/look/from-a-plan.png" });
});

test("a reload keeps all that was typed, closes the diff, and updates the agents' copy of the CLI", async () => {
  const project = place(repository({ ...LAMP, [TASK]: TEXT })).approve();
  project.write({ "shade.txt": "green" });
  const editor = await openEditor();
  const { keyboard } = editor.page;
  await editor.section("Changes").waitFor();
  await editor.rowButton("It is quiet", "Edit Criterion");
  await keyboard.type(" at night");
  await editor.command("Review and Finish");
  await editor.commentOn("green", "Why gren?");
  await editor.commentAction("Edit Comment");
  await editor.page.locator(".review-comment .monaco-editor").click();
  await keyboard.press("ControlOrMeta+a");
  await keyboard.insertText("Why green?");
  await editor.page.locator(".review-comment .monaco-button", { hasText: "Save" }).click();
  await editor.sees("Why green?", editor.section("Your Comments"));
  await editor.button("Send Back...").click();
  await keyboard.type("Too dim");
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
  await editor.openFile("shade.txt");
  await editor.sees("Why green?", editor.page.locator(".review-widget"));
  await editor.page.screenshot({ path: "test-results/look/typed-after-reload.png" });

  // The next test shares this window.
  await editor.commentAction("Delete Comment");
  await editor.section("Your Comments").waitFor({ state: "detached" });
  for (const name of ["Criterion", "What is wrong or missing?"]) await editor.field(name).press("Escape");
});
