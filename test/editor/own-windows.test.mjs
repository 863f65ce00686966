import { describe, expect, onTestFinished, test } from "vitest";
import { startCodeServer } from "../../scripts/lib/code-server.mjs";
import { vsixFile } from "../../scripts/lib/vsix.mjs";
import { env, ownWindow, sharedWindow } from "../support/editor-test.mjs";
import { TEST_SETTINGS } from "../support/editor.mjs";
import { folder, LAMP, repository, scratchFolder, TASK, task } from "../support/project.mjs";

// Each of these needs a window that opens in a way of its own.

test("the task and its runs are followed without the editor's watcher, also after the evidence was deleted", async () => {
  const settings = JSON.stringify({ "files.watcherExclude": { "**": true } });
  const project = repository({ ...LAMP, ".vscode/settings.json": settings }, env).approve();
  const editor = await ownWindow(project.dir);
  await editor.sees("0 of 1 met");
  for (const round of [1, 2, 3]) {
    project.ok("note", "--next", `Round ${round}`);
    await editor.sees(`Round ${round}`);
    project.ok("run");
    await editor.sees("Passed");
    project.forget(".taskstate");
    await editor.sees("Ticked, not proven");
  }
  expect(await editor.panel.locator("main").innerText()).toContain("0 of 1 met");
});

test("several tasks across a multi-root workspace show in a tree, whose pick the CLI follows", async () => {
  const shop = repository(
    {
      [TASK]: task(["a"]),
      "till.task.md":
        "task_id: till\ntitle: Fix the till\nwork_unit: Shop\npriority: high\nassignee: Ida\ndepends_on: [lamp]\nacceptance: [Adds up]\n",
    },
    env,
  );
  const yard = folder({ "plans/gate.md": "# Hang the gate\n- [ ] Swings\n" });
  const workspace = folder({
    "all.code-workspace": JSON.stringify({
      folders: [{ path: shop.dir }, { path: yard.dir }],
      settings: { "taskState.include": ["plans/*.md"] },
    }),
  });
  const editor = await ownWindow(workspace.path("all.code-workspace"));
  await expect
    .poll(() => editor.text(".sidebar .monaco-list-row"))
    .toMatch(/Shop[^]*Fix the till.*priority high · Ida\nWaits on Light the lamp[^]*No work unit[^]*Hang the gate/);
  await editor.page.locator(".sidebar .monaco-list-row", { hasText: "Fix the till" }).click();
  await editor.sees("Adds up");
  expect(shop.status().id).toBe("till");
  shop.ok("use", "lamp");
  await editor.sees("The lamp is on.");
  yard.write({ "deep/new.task.md": "# Sweep up\n- [ ] Clean\n" });
  await expect.poll(() => editor.text(".sidebar .monaco-list-row")).toContain("Sweep up");
});

test("in Restricted Mode a task can be read and ticked, and nothing runs", async () => {
  const server = await startCodeServer({
    scratch: scratchFolder(),
    vsix: [vsixFile],
    askForTrust: true,
    env,
    settings: { ...TEST_SETTINGS, "security.workspace.trust.startupPrompt": "never" },
  });
  onTestFinished(() => server.stop());
  const project = repository({ [TASK]: task([["It is on", "echo > ran.txt"]]) }, env).approve();
  const editor = await ownWindow(project.dir, { url: server.url });
  await editor.sees("Checks do not run in Restricted Mode.");
  await editor.box("It is on").click();
  await editor.command("Open Task File");
  // CodeLens calls the command even though the palette hides it.
  await editor.page.locator(".codelens-decoration a", { hasText: "Run" }).click();
  await editor.sees("Checks do not run in Restricted Mode.", editor.page.locator(".notifications-toasts"));
  expect([project.exists("ran.txt"), project.states()]).toEqual([false, ["claimed"]]);
});

describe("in a window that remembers no step as done", () => {
  const { place, openEditor } = sharedWindow({ isNew: true });

  test("each step of the walkthrough shows its page, and is ticked once it has been done", async () => {
    const project = place(folder({ "notes.txt": "" }));
    const editor = await openEditor();
    await editor.page.getByRole("button", { name: "New Task" }).waitFor();
    await editor.page.getByText("read how it works").click();
    await editor.sees("Get Started with Task State", editor.page);
    await editor.command("Toggle Primary Side Bar Visibility");
    for (const [step, heading] of [
      ["Write down what done means", "The task is a file"],
      ["Run the checks", "A tick is not proof"],
      ["Hand the task to your agent", "The agent starts from the facts"],
      ["Review and finish", "Done means proven"],
    ]) {
      await editor.page.locator(".getting-started-step", { hasText: step }).locator(".step-title").click();
      await expect.poll(() => editor.panel.locator("h1").allInnerTexts()).toEqual([heading]);
    }
    await editor.page.screenshot({ path: "test-results/look/walkthrough.png" });

    const ticks = () =>
      editor.page
        .locator(".getting-started-step .codicon[data-done-step-id]")
        .evaluateAll((icons) => icons.map((icon) => icon.classList.contains("complete")));
    project.write(LAMP);
    await editor.command("Connect Agent");
    await editor.page.locator(".quick-input-title", { hasText: "Connect Agent" }).waitFor();
    await editor.page.keyboard.press("Escape");
    await expect.poll(ticks).toEqual([true, false, false, false]);
    project.approve().ok("run");
    project.ok("finish", "--yes");
    await expect.poll(ticks).toEqual([true, true, false, true]);
  });
});
