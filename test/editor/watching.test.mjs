import fs from "node:fs";
import { expect, test } from "vitest";
import { sharedWindow } from "../support/editor-test.mjs";
import { LAMP, repository, TASK, task, worktreeOf } from "../support/project.mjs";

const { place, openEditor } = sharedWindow();

test("the main window follows each worktree's task, and runs and compares in the one that is chosen", async () => {
  const main = place(
    repository({ ...LAMP, "lamp.txt": "off", "src/deep/note.txt": "", ".gitignore": ".claude\n" }),
  ).approve();
  const editor = await openEditor();
  await editor.sees("Light the lamp");
  const row = (branch) => editor.page.getByRole("treeitem", { name: new RegExp(`^(?:\\S+ )?${branch}\\b`) });
  const says = (branch, text) => row(branch).filter({ hasText: text }).waitFor();
  const holder = (name) => editor.page.getByRole("treeitem", { name: `Held by ${name}` }).first();

  const beside = worktreeOf(main, "beside");
  const nested = worktreeOf(main, "nested", ".claude/worktrees/nested");
  nested.ok("take", "--as", "Ada");
  await says("nested", "In progress");
  await holder("Ada").waitFor();
  nested.write({ "lamp.txt": "on" }).ok("run");
  await says("nested", "Ready for review");
  nested.write({ "src/deep/note.txt": "later" });
  await says("nested", "In progress");

  await row("beside").click();
  await editor.sees("In the worktree beside");
  beside.write({ "lamp.txt": "on" });
  await editor.sees("lamp.txt", await editor.unfold("Changes"));
  await editor.command("Run Acceptance Tests");
  await says("beside", "Ready for review");
  await editor.page.screenshot({ path: "test-results/look/worktrees.png" });
  expect([beside.states(), main.states()]).toEqual([["verified"], ["open"]]);
  await editor.row("lamp.txt").click();
  await expect.poll(() => editor.text(".monaco-diff-editor .modified .view-lines")).toMatch(/on$/);

  await editor.command("Connect Agent");
  await editor.pick("Claude Code");
  await editor.pick("Connect");
  await editor.section("Agents").waitFor();
  expect([beside, main].map((each) => each.exists(".mcp.json"))).toEqual([true, false]);

  await editor.panel.getByText("Break Lock...").click();
  expect(await editor.dialog("Break Lock")).toContain("Ada");
  await expect.poll(() => main.status().heldBy).toBe(null);
  beside.ok("take", "lamp", "--as", "Bo", "--lease", "0.1");
  await holder("Bo").waitFor();
  await holder("Bo").waitFor({ state: "detached" });

  main.git("worktree", "remove", "--force", beside.dir);
  await row("beside").waitFor({ state: "detached" });
  await editor.sees("0 of 1 met");
});

test("an edit turns a result stale wherever it is: in folders made at once, made again, or named like a by-product", async () => {
  const project = place(repository({ ...LAMP, "test-results/expected.txt": "1" })).approve();
  const editor = await openEditor();
  await editor.sees("0 of 1 met");

  // Several rounds each, so that neither the start-up catch-up nor the folders' own arrival can be what shows the edit.
  const staysFollowed = async (file) => {
    for (const round of [1, 2, 3]) {
      project.cli("run");
      await editor.sees("1 of 1 met");
      project.write({ [file]: `${round} ${file}` });
      await editor.sees(`${file} has changed since`);
    }
  };
  project.write({ "a/b/c/d/deep.js": "" });
  await staysFollowed("a/b/c/d/deep.js");
  project.remove("a");
  project.write({ "a/b/c/d/again.js": "" });
  await staysFollowed("a/b/c/d/again.js");
  project.write({ "a/b/c/d/e/f/deeper.js": "" });
  await staysFollowed("a/b/c/d/e/f/deeper.js");
  await staysFollowed("test-results/expected.txt");
  expect(await editor.panel.locator(".verdict").innerText()).toContain("In progress");
});

const BOTH_READY = /Ready for review, 1 of 1[^]*Ready for review, 1 of 1/;

test("code that changed while the task could not be judged is looked at again", async () => {
  const other = "other.task.md";
  const project = place(repository({ ...LAMP, [other]: LAMP[TASK].replace("Task: lamp", "Task: other") })).approve();
  project.ok("approve", "--yes", "--file", other);
  for (const file of [TASK, other]) project.ok("run", "--file", file);
  const editor = await openEditor();
  const tree = () => editor.text(".sidebar .monaco-list-row");
  await expect.poll(tree).toMatch(BOTH_READY);

  for (const round of [1, 2]) {
    const text = project.read(other);
    project.write({ [other]: "<<<<<<< a\n=======\n" });
    await expect.poll(tree).toContain("Unreadable");
    project.write({ "new.txt": "" });
    await editor.sees("new.txt has changed since");
    project.write({ [other]: text.replace("Status: active", "Status: done") });
    await expect.poll(tree).not.toContain("Unreadable");
    expect(await tree(), `round ${round}`).not.toMatch(/Done|Ready/);
    project.remove("new.txt");
    await expect.poll(tree).toMatch(BOTH_READY);
  }
});

test("a task in a folder that is deleted and made again is followed, and so is one behind a link", async () => {
  const file = `packages/lamp/${TASK}`;
  const project = place(repository({ [file]: task(["First"]) }));
  const editor = await openEditor();
  await editor.sees("First");
  project.remove("packages");
  await editor.page.getByRole("button", { name: "New Task" }).waitFor();
  for (const text of ["Second", "Third"]) {
    project.write({ [file]: task([text]) });
    await editor.sees(text);
  }

  const elsewhere = repository({ "plan.md": task(["Fourth"]) });
  project.remove(file);
  fs.symlinkSync(elsewhere.path("plan.md"), project.path(file));
  await editor.sees("Fourth");
  for (const text of ["Fifth", "Sixth"]) {
    elsewhere.write({ "plan.md": task([text]) });
    await editor.sees(text);
  }
  expect(await editor.panel.locator("main").innerText()).toContain("0 of 1 ticked");
});
