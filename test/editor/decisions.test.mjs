import fs from "node:fs";
import { expect, test } from "vitest";
import { env, openEditor } from "../support/editor-test.mjs";
import { isAlive, LAMP, repository, TASK, task } from "../support/project.mjs";

test("by keyboard alone: approve a changed contract, move the base, confirm and finish, and start anew", async () => {
  const project = repository(LAMP, env).approve();
  project.write({ "shade.txt": "green" }).commit("Add the shade");
  project.replace(TASK, "\n\n## Stop", "\n- [x] It looks warm\n\n## Stop");
  const editor = await openEditor(project.dir);
  const { keyboard } = editor.page;
  const answer = async (button) => {
    const box = editor.page.locator(".monaco-dialog-box");
    const text = await box.innerText();
    await box.getByRole("button", { name: button, exact: true }).press("Enter");
    return text;
  };
  await editor.headline("has changed since");

  await editor.tabTo("Approve");
  await keyboard.press("Enter");
  expect(await answer("Approve")).toMatch(/Since the last approval[^]*It looks warm/);
  await editor.sees("shade.txt", editor.section("Changes"));

  await editor.tabTo("Measure Changes From...");
  await keyboard.press("Enter");
  await editor.type("Measure Changes From");
  await editor.section("Changes").waitFor({ state: "detached" });

  await editor.tabTo("Run Check");
  await keyboard.press("Enter");
  await editor.headline("1 criterion to confirm");

  await editor.tabTo("History");
  await keyboard.press("ArrowRight");
  await editor.sees("node check.js", editor.section("History"));
  expect(await editor.section("History").innerText()).toMatch(
    /node check\.js[^]*\b[\da-f]{8}\b[^]*approved[^]*approved/i,
  );

  await editor.tabTo("Review and Finish");
  await keyboard.press("Enter");
  await editor.sees("It looks warm", editor.section("To Judge by Eye"));
  await editor.tabTo("Confirm and Finish");
  await keyboard.press("Enter");
  await editor.headline("Finished");
  const finished = project.read();

  await editor.tabTo("New Task");
  await keyboard.press("Enter");
  await editor.field("Goal").waitFor();
  await keyboard.insertText("The lamp is dusted");
  await keyboard.press("Enter");
  await editor.sees("The lamp is dusted", editor.section("Acceptance Criteria"));
  const [archive] = fs.readdirSync(project.path(".taskstate/archive"));
  expect(project.read(`.taskstate/archive/${archive}`)).toBe(finished);
  expect(project.status()).toMatchObject({ contract: "unapproved", goal: "The lamp is dusted" });
});

test("Ctrl+C in the terminal stops the check, which is then no result", async () => {
  const hang = 'console.log("pid", process.pid);\nsetInterval(() => {}, 1000);\n';
  const project = repository({ [TASK]: task([["It hangs", "node hang.js"]]), "hang.js": hang }, env).approve();
  const editor = await openEditor(project.dir);
  await editor.sees("0 of 1 proven");
  await editor.command("Run Acceptance Tests");
  await expect.poll(() => editor.terminal()).toMatch(/pid \d+/);
  const pid = Number(/pid (\d+)/.exec(await editor.terminal())[1]);
  await editor.page.locator(".xterm-helper-textarea").press("Control+c");
  await expect.poll(() => editor.terminal()).toContain("Cancelled.");
  expect([isAlive(pid), project.states()]).toEqual([false, ["open"]]);
});

test("words are written as typed, and approval warns of what it cannot vouch for", async () => {
  const goal = "The *lamp* logs to postgres://app:app@localhost/dev";
  const text = task([["It is on", "echo ok"]], "\n## Verification\n- npm test\n").replace("The lamp is on.", goal);
  const project = repository({ [TASK]: text }, env);
  project.write({ "shade.txt": "green" }).commit("Add the shade");
  const editor = await openEditor(project.dir);
  await editor.headline("approve the task");

  const criterion = "Requests without a Bearer authorization-header get 401";
  await editor.command("Set Goal");
  await editor.type("Set Goal");
  await editor.command("Add Criterion");
  await editor.type("Add Criterion", criterion);
  await editor.sees(criterion);
  expect(project.read()).toBe(text.replace("`echo ok`\n", `\`echo ok\`\n- [ ] ${criterion}\n`));

  await editor.button("Approve and Run").click();
  const warnings = await editor.dialog("Cancel");
  expect(warnings).toMatch(/`echo ok`.* cannot fail/);
  expect(warnings).toMatch(/`npm test` will not be run/);
  expect(warnings).toMatch(/will not be reviewed.*Add the shade/);
  expect(project.status().contract).toBe("unapproved");
});

test("Finish refuses while a check runs, judges unsaved code, and puts its record on the disk", async () => {
  const waits = 'const poll = setInterval(() => require("fs").existsSync("hold") || clearInterval(poll), 20);\n';
  const files = { ...LAMP, "check.js": waits + LAMP["check.js"].replace("process.exit(", "process.exitCode = (") };
  const project = repository({ ...files, ".gitignore": "hold\n" }, env).approve();
  project.ok("run");
  const editor = await openEditor(project.dir);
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
