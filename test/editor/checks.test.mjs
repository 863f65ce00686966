import { expect, test } from "vitest";
import { root } from "../../scripts/lib/setup.mjs";
import { sharedWindow } from "../support/editor-test.mjs";
import { example, fakeFix, fixExample, folder, isAlive, repository, TASK, task } from "../support/project.mjs";
import { addTotalTest, fixTotal, shop, testFile, TOTAL } from "../support/shop.mjs";

const { place, openEditor } = sharedWindow();

const COMMA = "stays one cell";
const PROVEN = 'Proven by "totals add up"';

test("the whole way: run, record, resume, fix, verify, go stale, finish", async () => {
  const project = place(example());
  const original = project.read();
  const editor = await openEditor();
  await editor.box(COMMA).click();
  await expect.poll(() => project.read()).toContain("- [x] `Birch");

  await editor.command("Run Acceptance Tests");
  expect(await editor.approve()).toContain("$ node --test test/commas.test.js");
  await expect.poll(() => editor.terminal()).toContain("1 check passed, 2 failed");
  expect(await editor.terminal()).toContain("Failed, exited 1: 1 test failed");
  await editor.sees("1 test failed", editor.row(COMMA));
  expect(project.read()).toBe(original.replace("- [ ] Plain", "- [x] Plain"));
  expect(await editor.panel.getByRole("status").textContent()).toContain("1 check passed, 2 failed");
  expect(await editor.text('[id="task-state.task-state.taskState.progress"]')).toContain("0/2");

  await editor.row(COMMA).getByRole("button", { name: "Log" }).click();
  await expect.poll(() => editor.activeTab()).toContain("1.log");

  await editor.section("Failed Attempts").hover();
  await editor.button("Add Failed Attempt").click();
  await editor.field("Failed attempt").fill("Trimmed the name");
  await editor.button("Save").click();
  await editor.sees("Trimmed the name", editor.section("Failed Attempts"));
  expect(project.read()).toMatch(
    /- Trimmed the name\n(?:.*\n)? {2}- evidence: `npm test` exited 1 at .*logs\/3\.log`\n/,
  );

  await editor.command("Resume Agent");
  await expect.poll(() => editor.clipboard()).toMatch(/^# Goal \(approved\)\nA customer's name/);
  expect(await editor.clipboard()).toMatch(
    /## Repository[^]*do not retry these\n- Put a backslash[^]*Trimmed the name[^]*## Next step\nSee when/,
  );

  fixExample(project);
  await editor.sees("export.js", await editor.unfold("Changes"));
  await editor.command("Run Acceptance Tests");
  await editor.sees("2 of 2 proven");
  await editor.headline("Ready for review");
  // The headline comes from the watcher, a moment before the run is over.
  await expect.poll(() => editor.panel.getByRole("status").last().textContent()).toContain("3 checks passed. Ready");

  const fixed = project.read("src/export.js");
  project.write({ "src/export.js": `${fixed}// more\n` });
  await editor.sees("src/export.js has changed since", editor.row(COMMA));
  await editor.sees("In progress");
  await expect.poll(() => editor.panel.getByRole("status").last().textContent()).toBe("");
  project.write({ "src/export.js": fixed });
  await editor.headline("Ready for review");

  await editor.button("Review and Finish").click();
  await editor.button("Finish").click();
  await editor.sees("Finished");
  expect(project.read()).toContain("- Changed files: `src/export.js`");
});

test("a fake fix is named, and is not done", async () => {
  const project = place(example()).approve();
  const editor = await openEditor();
  await editor.sees("0 of 2 proven");

  fakeFix(project)
    .replace("package.json", "3.3.3", "3.4.0")
    .replace("test/commas.test.js", 'test("a comma', 'test.skip("a comma');
  project.write({ [TASK]: project.read().replaceAll("[ ]", "[x]").replace("Status: active", "Status: done") });
  await editor.sees("The dependency prettier changed from 3.3.3 to 3.4.0.");
  await editor.sees('The test "a comma stays in the name" is now skipped.');
  await editor.sees("not proven");
  await editor.command("Run Acceptance Tests");
  await editor.sees("It ran no test", editor.row(COMMA));
  await expect.poll(() => editor.terminal()).toContain("In progress, 0 of 2 proven");

  await editor.command("Resume Agent");
  await expect
    .poll(() => editor.clipboard())
    .toMatch(/package\.json:\d+: The dependency prettier[^]*test\/commas\.test\.js:6: .*skipped[^]*\nIn progress\./);

  await editor.row("is now skipped").locator(".main").click();
  await expect.poll(() => editor.activeTab()).toContain("commas.test.js (Approved ↔ Now)");
  await editor.command("Focus on Problems View");
  await expect.poll(() => editor.text(".markers-panel")).toContain("The dependency prettier changed");

  const skipped = project.read("test/commas.test.js");
  await editor.command("Review and Finish");
  await editor.button("Restore the Tests...").click();
  await expect.poll(() => editor.activeTab()).toContain("Now ↔ Restored");
  expect(project.read("test/commas.test.js")).toBe(skipped);
  await editor.pick("Restore the Tests");
  await editor.button("Open What It Replaced", editor.page).click();
  await expect.poll(() => editor.text(".editor-instance .view-lines")).toContain("test.skip(");
  expect(project.git("status", "--short", "test")).toBe("");
  await editor.button("Back to the Task").click();

  project.git("checkout", "--", "src", "package.json");
  fixExample(project);
  await editor.command("Run Acceptance Tests");
  await editor.headline("Ready for review");
  expect(project.status()).toMatchObject({ verdict: "done", findings: [] });
});

test("a changed task is shown and restored, and the attempt limit hands the task back", async () => {
  const project = place(example()).approve();
  const editor = await openEditor();
  await editor.sees("0 of 2 proven");

  project
    .replace(TASK, "node --test test/commas.test.js", "true")
    .replace(TASK, "Status: active", "Status: nearly there");
  await editor.headline("has changed since");
  await editor.command("Run Acceptance Tests");
  await editor.sees("to `true`", editor.section("Changed Since You Approved"));
  await editor.page.screenshot({ path: "test-results/look/approval.png" });
  await editor.button("Restore Approved Task").click();
  await editor.sees("In progress");
  expect(project.read()).toBe(
    project.git("show", `HEAD:${TASK}`).replace("Status: active", "Status: nearly there") + "\n",
  );

  // Runs and decisions made on the command line show without a reload.
  fakeFix(project).cli("run", "1");
  await editor.sees("1 test failed");
  project.replace("src/export.js", '" ")', '";")').cli("run", "1");
  await editor.headline("the attempt limit is reached");
  await editor.unfold("Failed Attempts");
  await editor.row("Not written up").getByRole("button", { name: "Patch" }).click();
  await expect
    .poll(() => editor.text(".editor-instance .view-lines"))
    .toContain('+  const text = String(value).replaceAll(",", " ");');
  await editor.panel.getByRole("button", { name: "Allow More Attempts" }).click();
  await editor.headline("In progress");

  project.remove(TASK);
  await editor.page.getByRole("button", { name: "Restore Task" }).click();
  await editor.sees("0 of 2 proven");
  project.ok("cancel", "--yes");
  await editor.sees("Cancelled");
});

test("Ctrl+C in the terminal stops the check, which is then no result", async () => {
  const hang = 'console.log("pid", process.pid);\nsetInterval(() => {}, 1000);\n';
  const project = place(repository({ [TASK]: task([["It hangs", "node hang.js"]]), "hang.js": hang })).approve();
  const editor = await openEditor();
  await editor.sees("0 of 1 met");
  await editor.command("Run Acceptance Tests");
  await expect.poll(() => editor.terminal()).toMatch(/pid \d+/);
  const pid = Number(/pid (\d+)/.exec(await editor.terminal())[1]);
  await editor.page.locator(".xterm-helper-textarea").press("Control+c");
  await expect.poll(() => editor.terminal()).toContain("Cancelled.");
  expect([isAlive(pid), project.states()]).toEqual([false, ["open"]]);
});

test("from a check that proves nothing, through an approved test, to proof", async () => {
  const project = place(shop());
  const editor = await openEditor();
  await editor.command("Run Acceptance Tests");
  expect(await editor.approve()).toMatch(/The tests are in[^]*test\/label\.test\.js/i);
  await editor.sees("Needs a test");
  // The agent is next, so nothing asks for a person's eye.
  await editor.page.locator(".statusbar-item", { hasText: "0/1" }).locator(".codicon-checklist").waitFor();
  await editor.rowLink("Totals add up", "It Only Has to Go On Passing");
  expect(await editor.dialog("Cancel")).toContain("any change at all");

  addTotalTest(project);
  await editor.sees("test/total.test.js has changed since");
  await editor.command("Run Acceptance Tests");
  await editor.sees("1 test failed");
  await editor.more("Approve Changed Tests...");
  await expect.poll(() => editor.activeTab()).toContain("Approved ↔ Now");
  await editor.approve();
  await expect.poll(() => project.status().unpinnedTests).toEqual([]);
  await editor.button("Resume Agent").waitFor();

  project.replace("src/shop.js", "a - b", "a * b").replace("test/total.test.js", "=== 5", "=== 6");
  await editor.command("Run Acceptance Tests");
  await editor.sees("The tests you approved fail on this code");
  await editor.section("Findings").getByText("as it was approved").click();
  await expect.poll(() => editor.activeTab()).toContain("total.test.js (Approved ↔ Now)");

  addTotalTest(project.replace("src/shop.js", "a * b", "a + b"));
  await editor.command("Run Acceptance Tests");
  await editor.sees(PROVEN);
  await editor.headline("Ready for review");
  await expect.poll(() => editor.terminal()).toContain(`Criterion 1: ${PROVEN}.`);
  await editor.command("Focus on Test Explorer View");
  await expect.poll(() => editor.text(".test-explorer")).toContain("fails without the change");
});

test("Choose Tests lists the last run, and a failing test opens at its place", async () => {
  const project = addTotalTest(place(shop())).approve();
  project.cli("run");
  const editor = await openEditor();
  await editor.sees("1 test failed", editor.row("Totals add up"));
  await editor.rowLink("Totals add up", "Choose Tests...");
  await editor.pick("totals add up");
  await editor.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
  await expect.poll(() => project.read()).toContain("  - tests: `totals add up`\n");

  project.approve().cli("run");
  await editor.sees("not so", editor.row("Totals add up"));
  await editor.panel.getByRole("button", { name: "test/total.test.js:4" }).click();
  await expect.poll(() => editor.activeTab()).toContain("total.test.js");
});

test("Choose Tests offers Vitest the one edit by which it names its tests", async () => {
  const command = `node ${root}/node_modules/vitest/vitest.mjs run --globals spec`;
  const files = { "spec/a.test.js": 'test("first", () => {});\ntest("second", () => {});\n' };
  const project = place(shop([["First", command]], { files, proof: false })).approve();
  const editor = await openEditor();
  await editor.rowLink("First", "Choose Tests...");
  expect(await editor.dialog("Change Check")).toContain("$TASKSTATE_JUNIT");
  await editor.pick("a.test.js > first");
  await editor.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
  await expect.poll(() => project.read()).toContain("tests: `spec/a.test.js > first`");
  project.ok("run");
  expect(project.status().criteria[0].testsResult).toBe("1 test passed");
});

test("a task with proof off is proven on request, and an extra run can be cancelled", async () => {
  const flags = folder({ hang: "" });
  const project = fixTotal(place(shop(undefined, { proof: false })).approve());
  const hangs = `if (shop.total(2, 3) !== 5 && require("fs").existsSync(${JSON.stringify(flags.path("hang"))})) setInterval(() => {}, 1000);\n`;
  project.write({ "test/total.test.js": testFile(TOTAL) + hangs }).ok("run");
  const before = project.read(TASK);
  const editor = await openEditor();
  const prove = () => editor.more("Prove the Checks");
  await prove();
  await editor.sees("Without the change...");
  await editor.command("Cancel Run");
  await expect.poll(() => editor.terminal()).toContain("Cancelled.");

  flags.remove("hang");
  await prove();
  await editor.sees(PROVEN);
  expect(project.read(TASK)).toBe(before);
});

test("a check that could not run is not counted as failed", async () => {
  const criteria = [
    ["Fails", "exit 1"],
    ["Lacks a program", "no-such-program"],
  ];
  place(repository({ [TASK]: task(criteria) })).approve();
  const editor = await openEditor();
  await editor.command("Run Acceptance Tests");
  await expect.poll(() => editor.terminal()).toContain("0 checks passed, 1 failed, 1 could not run.");
});
