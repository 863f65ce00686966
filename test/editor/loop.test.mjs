import { expect, test } from "vitest";
import { env, openEditor } from "../support/editor-test.mjs";
import { example, fakeFix, fixExample, TASK } from "../support/project.mjs";

const COMMA = "stays one cell";

test("the whole loop: tick, run, record, resume, fix, verify, go stale, finish", async () => {
  const project = example(env);
  const original = project.read();
  const editor = await openEditor(project.dir);
  await editor.sees("A customer's name comes out of the CSV export exactly as it went in.");
  await editor.sees("Put a backslash before each comma");

  await editor.box(COMMA).click();
  await expect.poll(() => project.read()).toBe(original.replace("- [ ] `Birch", "- [x] `Birch"));
  await editor.sees("Ticked, not proven", editor.row(COMMA));

  await editor.command("Run Acceptance Tests");
  expect(await editor.dialog("Approve and Run")).toContain("$ node --test test/commas.test.js");
  await expect.poll(() => editor.terminal()).toContain("1 check passed, 2 failed");
  expect(await editor.terminal()).toContain("Failed, exited 1: 1 test failed");
  await editor.sees("Failed", editor.row(COMMA));
  expect(await editor.row(COMMA).locator(".output").innerText()).toContain("a comma stays in the name");
  expect(project.read()).toBe(original.replace("- [ ] Plain", "- [x] Plain"));
  expect(await editor.panel.getByRole("status").textContent()).toContain("1 check passed, 2 failed");
  expect(await editor.text('[id="task-state.task-state.taskState.progress"]')).toContain("1/2");

  await editor.row(COMMA).getByRole("button", { name: "Log" }).click();
  await expect.poll(() => editor.activeTab()).toContain("1.log");

  await editor.command("Record Failed Attempt");
  await editor.type("Record Failed Attempt (1/2)", "Trimmed the name");
  await editor.type("Record Failed Attempt (2/2)");
  await editor.sees("Trimmed the name", editor.section("Failed Attempts"));
  expect(project.read()).toMatch(
    /- Trimmed the name\n {2}- result: 1 test failed: .*comma.*\n {2}- evidence: `npm test` exited 1 at .*logs\/3\.log`\n/,
  );

  await editor.command("Resume Agent");
  await expect.poll(() => editor.clipboard()).toMatch(/^# Goal \(approved\)\nA customer's name/);
  expect(await editor.clipboard()).toMatch(
    /git status[^]*do not retry these\n- Put a backslash[^]*Trimmed the name[^]*## Next step\nSee when/,
  );

  fixExample(project);
  await editor.sees("export.js", editor.section("Changes"));
  await editor.command("Run Acceptance Tests");
  await editor.sees("2 of 2 proven");
  await editor.headline("Done");
  expect(await editor.panel.locator(".state").allInnerTexts()).toEqual(["Passed", "Passed", "Passed"]);
  expect(await editor.section("Findings").count()).toBe(0);

  const fixed = project.read("src/export.js");
  project.write({ "src/export.js": `${fixed}// more\n` });
  await editor.sees("src/export.js has changed since", editor.row(COMMA));
  await editor.sees("In progress");
  await expect.poll(() => editor.panel.getByRole("status").textContent()).toBe("");
  project.write({ "src/export.js": fixed });
  await editor.headline("Done");

  await editor.button("Review and Finish").click();
  await editor.button("Finish").click();
  await editor.sees("Finished");
  expect(project.read()).toContain("- Changed files: `src/export.js`");
});

test("the drift story: a fake fix is named, and is not done", async () => {
  const project = example(env).approve();
  const editor = await openEditor(project.dir);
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
  await expect.poll(() => editor.terminal()).toContain("In progress, 1 of 2 passing");

  await editor.command("Resume Agent");
  await expect
    .poll(() => editor.clipboard())
    .toMatch(/package\.json:\d+: The dependency prettier[^]*test\/commas\.test\.js:6: .*skipped[^]*\nIn progress\./);

  await editor.row("is now skipped").locator(".main").click();
  await expect.poll(() => editor.activeTab()).toContain("commas.test.js (Approved ↔ Now)");
  await editor.command("Focus on Problems View");
  await expect.poll(() => editor.text(".markers-panel")).toContain("The dependency prettier changed");

  await editor.row("The dependency prettier").getByRole("button", { name: "Accept" }).click();
  await expect.poll(() => project.status().findings.map(({ kind }) => kind)).toEqual(["out_of_scope", "weakened_test"]);

  project.git("checkout", "--", "src", "test", "package.json");
  fixExample(project);
  await editor.command("Run Outdated and Failed Checks");
  await editor.headline("Done");
  expect(project.status()).toMatchObject({ verdict: "done", findings: [] });
});

test("a changed contract is shown and restored, and the ceiling hands the task back", async () => {
  const project = example(env).approve();
  const editor = await openEditor(project.dir);
  await editor.sees("Attempts: 0 of 2");

  project
    .replace(TASK, "node --test test/commas.test.js", "true")
    .replace(TASK, "Status: active", "Status: nearly there");
  await editor.headline("has changed since");
  await editor.panel.getByRole("button", { name: "Compare" }).click();
  await expect.poll(() => editor.text(".monaco-diff-editor")).toMatch(/\$ node --test test\/commas[^]*\$ true/);
  await editor.panel.getByRole("button", { name: "Restore" }).click();
  await editor.sees("In progress");
  expect(project.read()).toBe(
    project.git("show", `HEAD:${TASK}`).replace("Status: active", "Status: nearly there") + "\n",
  );

  // Runs and decisions made on the command line show without a reload.
  fakeFix(project).cli("run", "1");
  await editor.sees("Attempts: 1 of 2");
  project.replace("src/export.js", '" ")', '";")').cli("run", "1");
  await editor.headline("the attempt limit is reached");
  await editor.sees("Still failing");
  await editor.row("Not written up").getByRole("button", { name: "Patch" }).click();
  await expect
    .poll(() => editor.text(".editor-instance .view-lines"))
    .toContain('+  const text = String(value).replaceAll(",", " ");');
  await editor.panel.getByRole("button", { name: "Allow More Attempts" }).click();
  await editor.sees("Attempts: 0 of 2");

  project.remove(TASK);
  await editor.page.getByRole("button", { name: "Restore Task" }).click();
  await editor.sees("0 of 2 proven");
  project.ok("cancel", "--yes");
  await editor.sees("Cancelled");
});
