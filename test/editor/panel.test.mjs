import { expect, onTestFinished, test } from "vitest";
import { startCodeServer } from "../../scripts/lib/code-server.mjs";
import { vsixFile } from "../../scripts/lib/vsix.mjs";
import { env, openEditor } from "../support/editor-test.mjs";
import { TEST_SETTINGS } from "../support/editor.mjs";
import { FORMS } from "../support/forms.mjs";
import { example, folder, LAMP, Project, repository, scratchFolder, TASK, task } from "../support/project.mjs";

test("the palette offers what applies, drafts a task, and edits one", async () => {
  const project = repository({ "go.mod": "module lamp\n" }, env);
  const editor = await openEditor(project.dir);
  await editor.page.getByRole("button", { name: "New Task" }).waitFor();
  await editor.palette("Task State:");
  await expect.poll(() => editor.text(".quick-input-list")).toContain("Draft Task with Agent");
  expect(await editor.text(".quick-input-list")).not.toMatch(/Run Acceptance|Tick|Finish|Switch Task/);
  await editor.pick("Draft Task with Agent");
  await editor.type("Draft Task", "Light the lamp");
  await expect.poll(() => editor.clipboard()).toMatch(/ in TASK_STATE\.md[^]*Light the lamp[^]*go test/);

  project.ok("init", "The lamp is on");
  await editor.command("Add Criterion");
  await editor.type("Add Criterion", "It glows");
  await editor.command("Set Check");
  await editor.pick("It glows");
  await editor.type("Set Check", "echo first");
  await editor.sees("echo first", editor.row("It glows"));
  await editor.command("Set Check");
  await editor.pick("It glows");
  await editor.page.locator(".quick-input-list .monaco-list-row", { hasText: "Remove the check" }).waitFor();
  await editor.page.locator(".quick-input-widget input[type=text]").fill("echo $(date)");
  // With no other row on the list, Enter cannot land on one.
  await expect.poll(() => editor.text(".quick-input-list .monaco-list-row")).toBe("echo $(date)");
  await editor.type("Set Check");
  await editor.sees("echo $(date)", editor.row("It glows"));
  await editor.command("Set Status");
  await editor.type("Set Status", "rev");
  await editor.command("Record Failed Attempt");
  await editor.type("Record Failed Attempt (1/2)", "Shook it");
  await editor.sees("Record Failed Attempt (2/2)", editor.page);
  await editor.page.keyboard.press("Escape");
  await editor.command("Tick Criterion");
  await editor.pick("It glows");
  await expect
    .poll(() => project.status())
    .toMatchObject({
      goal: "The lamp is on",
      status: "review",
      failedAttempts: [{ change: "Shook it", result: null }],
      criteria: [{ text: "It glows", check: "echo $(date)", checked: true }],
      verification: [{ command: "go test ./..." }],
    });
});

test("a record with no command is a checklist, and is offered a command to run", async () => {
  const text = "task_id: lamp\nacceptance:\n  - It is on\n  - It looks warm\n";
  const project = repository(
    { ...LAMP, [TASK]: text, "package.json": '{ "scripts": { "test": "node check.js" } }' },
    env,
  );
  const editor = await openEditor(project.dir);
  await editor.box("It looks warm").click();
  await editor.sees("1 of 2 ticked");
  expect(await editor.panel.locator("main").innerText()).not.toMatch(/approve|progress|confirm|check\b|agent|attempt/i);

  await editor.page.getByRole("button", { name: "Run Acceptance Tests" }).click();
  await editor.pick("npm test");
  await editor.sees("Which criteria does npm test prove?", editor.page);
  await editor.pick("It is on");
  await editor.page.getByRole("button", { name: "OK" }).click();
  await editor.dialog("Limit to 3 Attempts");
  await expect.poll(() => editor.text(".monaco-dialog-box")).toContain("attempt limit of 3");
  await editor.dialog("Approve and Run");
  await editor.sees("2 of 2 proven");
  expect(project.read()).toBe(
    "task_id: lamp\nacceptance:\n  - text: It is on\n    check: npm test\n    checked: true\n  - text: It looks warm\n    checked: true\nmax_attempts: 3\n",
  );

  await editor.command("Resume Agent in Chat");
  await expect.poll(() => editor.text(".interactive-input-editor")).toContain("] It is on");
  expect(await editor.page.locator(".interactive-request").count()).toBe(0);
});

test("the keyboard ticks; focus, scroll and folds survive a redraw; a redraw writes nothing", async () => {
  const parts = Array.from({ length: 150 }, (_, index) => `Part ${index + 1}.`);
  const project = folder({ [TASK]: task(parts, "\n## Constraints\n- Keep the shade.\n") }, env);
  const editor = await openEditor(project.dir);
  await editor.panel.getByRole("button", { name: "Constraints" }).click();
  await editor.box("Part 59.").focus();
  await editor.page.keyboard.press("ArrowDown");
  await editor.page.keyboard.press("Space");
  await expect.poll(() => project.read()).toContain("[x] Part 60.");
  const frame = await editor.frame();
  const place = () =>
    frame.evaluate(() => [
      document.activeElement.textContent,
      Math.round(document.activeElement.getBoundingClientRect().top),
    ]);
  const before = await place();

  const moved = project
    .read()
    .replace("- [ ] Part 1.", "- [x] New\n- [x] Part 1.")
    .replace("[x] Part 60", "[ ] Part 60");
  project.write({ [TASK]: moved });
  await editor.sees("2 of 151 ticked");
  expect(await place()).toEqual(before);
  expect(await editor.panel.getByText("Keep the shade.").count()).toBe(0);
  await editor.panel.getByRole("button", { name: "Show 51 more" }).click();
  await editor.row("Part 150.").locator(".main").click();
  await expect.poll(() => editor.text(".statusbar")).toContain("Ln 160,");
  expect(project.read()).toBe(moved);
});

test("text stays text, and a broken file shows its cause above the last good state", async () => {
  const hostile =
    '<img src=x onerror="alert(1)"> **bold** `code` [web](https://example.com) [run](command:taskState.cancelTask) ![i](http://127.0.0.1/i.png)';
  const project = folder({ [TASK]: FORMS.json.replace('"The page still prints"', JSON.stringify(hostile)) }, env);
  const editor = await openEditor(project.dir);
  const text = editor.row("bold").locator(".main");
  expect(await text.innerText()).toContain('<img src=x onerror="alert(1)"> bold code web run');
  expect(
    await text.evaluate((element) =>
      [...element.querySelectorAll(".text *")].map((child) => `${child.localName} ${child.textContent}`),
    ),
  ).toEqual(["strong bold", "code code", "button web", "button i"]);

  // The page can reach no other host, so the editor's own question shows that the link was handed over.
  await text.getByRole("button", { name: "web" }).click();
  expect(await editor.dialog("Cancel")).toContain("https://example.com");

  project.replace(TASK, '"seeds",', '"seeds"');
  await editor.sees("Line 3: The JSON is not valid: comma expected.");
  expect(await editor.box("March").getAttribute("aria-disabled")).toBe("true");
});

test("the Testing view shows results, outdated marks, and runs checks", async () => {
  const project = example(env).replace(TASK, "- Proof: required\n", "").approve();
  project.cli("run");
  const editor = await openEditor(project.dir, { view: false });
  await editor.page.locator('.activitybar [aria-label^="Testing"]').first().click();
  const row = (text) => editor.page.locator(".test-explorer .monaco-list-row", { hasText: text });
  await expect.poll(() => row("stays one cell").getAttribute("aria-label")).toContain("Failed");
  expect(await row("Plain and quoted").getAttribute("aria-label")).toContain("Passed");
  expect(await row("npm test").getAttribute("aria-label")).toContain("Failed");
  await editor.page.locator('[id="task-state.task-state.taskState.progress"] .codicon-error').waitFor();
  project.write({ "src/new.js": "" });
  await expect.poll(() => row("Plain and quoted").getAttribute("aria-label")).toContain("outdated");
  await expect.poll(() => row("stays one cell").getAttribute("aria-label")).toMatch(/Failed.*outdated/);
  expect(await row("Plain and quoted").innerText()).toContain("passed earlier");
  await row("Plain and quoted").hover();
  await row("Plain and quoted").getByRole("button", { name: "Run Test" }).click();
  await expect.poll(() => project.states()).toEqual(["failed", "verified"]);
  await expect.poll(() => row("Plain and quoted").getAttribute("aria-label")).toMatch(/^(?!.*outdated).*Passed/);
  await expect.poll(() => row("Plain and quoted").innerText()).not.toContain("passed earlier");
  project.forget(".taskstate");
  await expect.poll(() => row("Plain and quoted").getAttribute("aria-label")).not.toContain("Passed");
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
  const editor = await openEditor(workspace.path("all.code-workspace"));
  await expect
    .poll(() => editor.text(".sidebar .monaco-list-row"))
    .toMatch(/Shop[^]*Fix the till.*priority high · Ida\nWaits on lamp[^]*No work unit[^]*Hang the gate/);
  await editor.page.locator(".sidebar .monaco-list-row", { hasText: "Fix the till" }).click();
  await editor.sees("Adds up");
  expect(shop.status().id).toBe("till");
  shop.ok("use", "lamp");
  await editor.sees("The lamp is on.");
  yard.write({ "deep/new.task.md": "# Sweep up\n- [ ] Clean\n" });
  await expect.poll(() => editor.text(".sidebar .monaco-list-row")).toContain("Sweep up");
});

test("Connect Agent shows what it will write and works from the VSIX alone; the editor's own agent gets the server", async () => {
  const project = repository(LAMP, env);
  const editor = await openEditor(project.dir);
  await editor.sees("The lamp is on.");
  await editor.command("Connect Agent");
  await editor.pick("Claude Code");
  await expect.poll(() => editor.text(".editor-instance .view-lines")).toContain("+++ b/.claude/settings.json");
  expect(project.git("status", "--short")).toBe("");
  await editor.pick("Connect");
  await editor.panel.getByRole("button", { name: "Agents" }).click();
  await editor.sees("SessionStart: never fired");
  const { command } = JSON.parse(project.read(".claude/settings.json")).hooks.SessionStart[0].hooks[0];
  expect(project.shell(command, JSON.stringify({ hook_event_name: "SessionStart", cwd: project.dir }))).toContain(
    "The lamp is on.",
  );
  await editor.command("Task State: Refresh");
  await editor.sees("SessionStart: last fired");

  await editor.command("List Servers");
  await editor.pick("taskstate");
  await editor.pick("Start Server");
  await expect.poll(() => editor.text(".output-view .view-lines")).toContain("Discovered 7 tools");

  // As after an update: the copy that agents call is an older one.
  const state = new Project(env.TASKSTATE_HOME);
  const current = state.read("bin/cli.js");
  state.write({ "bin/cli.js": "// old", "bin/package.json": '{"version":"0.0.1"}' });
  await editor.page.reload();
  await expect.poll(() => state.read("bin/cli.js")).toBe(current);

  // With no task there is no panel, and the agent can still be disconnected.
  project.git("rm", "--quiet", TASK);
  await editor.page.getByText("disconnect it").waitFor();
  await editor.command("Disconnect Agent");
  await editor.pick("Claude Code");
  await editor.pick("Disconnect");
  await editor.sees("Claude Code is disconnected.", editor.page);
  expect(project.git("status", "--short")).toBe(`D  ${TASK}`);
});

test("each step of the walkthrough shows its page, and is ticked once it has been done", async () => {
  const project = folder({ "notes.txt": "" }, env);
  const editor = await openEditor(project.dir);
  await editor.page.getByRole("button", { name: "New Task" }).waitFor();
  await editor.page.getByText("read how it works").click();
  await editor.sees("Get Started with Task State", editor.page);
  await editor.command("Toggle Primary Side Bar Visibility");
  for (const [step, heading] of [
    ["Write down what done means", "The task is a file"],
    ["Approve it and run the checks", "A tick is not proof"],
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
  await editor.command("Run Acceptance Tests");
  await editor.dialog("Cancel");
  await expect.poll(ticks).toEqual([true, false, false, false]);
  project.approve().ok("run");
  project.ok("finish", "--yes");
  await expect.poll(ticks).toEqual([true, true, false, true]);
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
  const editor = await openEditor(project.dir, { url: server.url });
  await editor.sees("Checks do not run in Restricted Mode.");
  await editor.box("It is on").click();
  await editor.row("It is on").locator(".main").click();
  // CodeLens calls the command even though the palette hides it.
  await editor.page.locator(".codelens-decoration a", { hasText: "Run" }).click();
  await editor.sees("Checks do not run in Restricted Mode.", editor.page.locator(".notifications-toasts"));
  expect([project.exists("ran.txt"), project.states()]).toEqual([false, ["claimed"]]);
});

test("the manual opens from the installed extension, with its picture, and its links lead on", async () => {
  const editor = await openEditor(repository({}, env).dir, { view: false });
  await editor.command("Open Manual");
  const picture = editor.panel.getByRole("img", { name: /not proven/ });
  await expect.poll(() => picture.evaluate((image) => image.naturalWidth)).toBeGreaterThan(500);
  await editor.panel.getByRole("link", { name: "The tutorial" }).click();
  await expect.poll(() => editor.activeTab()).toContain("tutorial.md");
});
