import fs from "node:fs";
import { expect, test } from "vitest";
import { env, openEditor } from "../support/editor-test.mjs";
import { LAMP, repository, TASK, task } from "../support/project.mjs";

const headline = (editor) => editor.panel.locator("main").innerText();

test("an edit turns a result stale wherever it is: in folders made at once, made again, or named like a by-product", async () => {
  const project = repository({ ...LAMP, "test-results/expected.txt": "1" }, env).approve();
  const editor = await openEditor(project.dir);
  await editor.sees("0 of 1 proven");

  // Several rounds each, so that neither the start-up catch-up nor the folders' own arrival can be what shows the edit.
  const staysFollowed = async (file) => {
    for (const round of [1, 2, 3]) {
      project.ok("run");
      await editor.sees("1 of 1 proven");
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

test("code that changed while the task could not be judged is looked at again", async () => {
  const other = "other.task.md";
  const project = repository({ ...LAMP, [other]: LAMP[TASK].replace("Task: lamp", "Task: other") }, env).approve();
  project.ok("approve", "--yes", "--file", other);
  for (const file of [TASK, other]) project.ok("run", "--file", file);
  const editor = await openEditor(project.dir);
  const tree = () => editor.text(".sidebar .monaco-list-row");
  await expect.poll(tree).toMatch(/Done, 1 of 1[^]*Done, 1 of 1/);

  for (const round of [1, 2]) {
    const text = project.read(other);
    project.write({ [other]: "<<<<<<< a\n=======\n" });
    await expect.poll(tree).toContain("Unreadable");
    project.write({ "new.txt": "" });
    await editor.sees("new.txt has changed since");
    project.write({ [other]: text.replace("Status: active", "Status: done") });
    await expect.poll(tree).not.toContain("Unreadable");
    expect(await tree(), `round ${round}`).not.toContain("Done");
    project.remove("new.txt");
    await expect.poll(tree).toMatch(/Done, 1 of 1[^]*Done, 1 of 1/);
  }
});

test("the task and its runs are followed without the editor's watcher, also after the evidence was deleted", async () => {
  const settings = JSON.stringify({ "files.watcherExclude": { "**": true } });
  const project = repository({ ...LAMP, ".vscode/settings.json": settings }, env).approve();
  const editor = await openEditor(project.dir);
  await editor.sees("0 of 1 proven");
  for (const round of [1, 2, 3]) {
    project.ok("note", "--next", `Round ${round}`);
    await editor.sees(`Round ${round}`);
    project.ok("run");
    await editor.sees("Passed");
    project.forget(".taskstate");
    await editor.sees("Ticked, not proven");
  }
  expect(await headline(editor)).toContain("0 of 1 proven");
});

test("a task in a folder that is deleted and made again is followed, and so is one behind a link", async () => {
  const file = `packages/lamp/${TASK}`;
  const project = repository({ [file]: task(["First"]) }, env);
  const editor = await openEditor(project.dir);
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
  expect(await headline(editor)).toContain("0 of 1 ticked");
});
