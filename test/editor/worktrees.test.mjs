import fs from "node:fs";
import { expect, test } from "vitest";
import { env, openEditor } from "../support/editor-test.mjs";
import { LAMP, Project, repository, worktreeOf } from "../support/project.mjs";

test("the main window follows each worktree's task, and runs and compares in the one that is chosen", async () => {
  const main = repository(
    { ...LAMP, "lamp.txt": "off", "src/deep/note.txt": "", ".gitignore": ".claude\n" },
    env,
  ).approve();
  const editor = await openEditor(main.dir);
  await editor.sees("Light the lamp");
  const row = (branch) => editor.page.getByRole("treeitem", { name: `${branch}: Light the lamp` });
  const says = (branch, text) => row(branch).filter({ hasText: text }).waitFor();
  const holder = (name) => editor.page.getByRole("treeitem", { name: `Held by ${name}` }).first();

  const beside = worktreeOf(main, "beside");
  const nested = worktreeOf(main, "nested", ".claude/worktrees/nested");
  nested.ok("take", "--as", "Ada");
  await says("nested", "In progress");
  await holder("Ada").waitFor();
  nested.write({ "lamp.txt": "on" }).ok("run");
  await says("nested", "Done");
  nested.write({ "src/deep/note.txt": "later" });
  await says("nested", "In progress");

  await row("beside").click();
  await editor.sees("In the worktree beside");
  beside.write({ "lamp.txt": "on" });
  await editor.sees("lamp.txt", editor.section("Changes"));
  await editor.command("Run Acceptance Tests");
  await says("beside", "Done");
  await editor.page.screenshot({ path: "test-results/look/worktrees.png" });
  expect([beside.states(), main.states()]).toEqual([["verified"], ["open"]]);
  await editor.row("lamp.txt").click();
  await expect.poll(() => editor.text(".monaco-diff-editor .modified .view-lines")).toMatch(/on$/);

  await editor.panel.getByText("Break Lock...").click();
  expect(await editor.dialog("Break Lock")).toContain("Ada");
  await expect.poll(() => main.status().heldBy).toBe(null);
  beside.ok("take", "lamp", "--as", "Bo", "--lease", "0.1");
  await holder("Bo").waitFor();
  await holder("Bo").waitFor({ state: "detached" });

  main.git("worktree", "remove", "--force", beside.dir);
  await row("beside").waitFor({ state: "detached" });
  await editor.sees("0 of 1 proven");
});

test("a moved project gets its approval back with one answer", async () => {
  const before = repository(LAMP, env).approve();
  before.ok("run");
  const project = new Project(`${before.dir}-moved`, env);
  fs.renameSync(before.dir, project.dir);
  const editor = await openEditor(project.dir);
  await editor.panel.getByText("Adopt Them...").click();
  expect(await editor.dialog("Adopt")).toContain("TASK_STATE.md");
  await editor.headline("Done");
});
