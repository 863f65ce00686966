import { expect, test } from "vitest";
import { env, openEditor } from "../support/editor-test.mjs";
import { LAMP, repository, TASK, task } from "../support/project.mjs";
import { addTotalTest, fixTotal, shop } from "../support/shop.mjs";

const GOAL = "The lamp is on.\n\nIt stays on all night.";
const TEXT = task([["It is on", "node check.js"], "It looks warm", "It is quiet"]).replace("The lamp is on.", GOAL);
const texts = (project) => project.status().criteria.map(({ text }) => text);

test("everything is edited where it is shown, by mouse and by keyboard, and undone", async () => {
  const project = repository({ ...LAMP, [TASK]: TEXT }, env).approve();
  const editor = await openEditor(project.dir);
  const { keyboard } = editor.page;
  const save = async (label, text) => {
    await editor.field(label).fill(text);
    await keyboard.press("Enter");
    await editor.field(label).waitFor({ state: "detached" });
  };

  await editor.command("Set Goal");
  expect(await editor.field("Goal").inputValue()).toBe(GOAL.replace("\n\n", "\n"));
  await save("Goal", `${GOAL}\n\nAnd at dawn.`);
  await editor.rowButton("Light the lamp", "Edit Title");
  await save("Title", "Night light");
  await editor.button("Set Check", editor.row("It looks warm")).click();
  await save("Check", "node warm.js\nnode warmer.js");
  for (const [label, text] of [
    ["Constraint", "Keep __init__.py"],
    ["Allowed path", "src/**"],
    ["Attempt limit", "4"],
    ["Next step", "Buy a bulb"],
    ["Failed attempt", "Shook it"],
  ]) {
    await editor.button(label).click();
    await save(label, text);
  }
  await editor.sees("Keep __init__.py");
  await editor.rowButton("It looks warm", "Edit Criterion");
  expect(await editor.field("Check").inputValue()).toBe("node warm.js\nnode warmer.js");
  await keyboard.press("Escape");

  await editor.box("It is quiet").focus();
  await keyboard.press("Alt+ArrowUp");
  await expect.poll(() => texts(project)).toEqual(["It is on", "It is quiet", "It looks warm"]);
  await editor.sees("Criterion moved");
  await keyboard.press("F2");
  await save("Criterion", "It is silent");
  await editor.row("It is silent").hover();
  await editor.panel.locator(".item", { hasText: "It is silent" }).locator(".grip").dragTo(editor.row("It is on"));
  await expect.poll(() => texts(project)).toEqual(["It is silent", "It is on", "It looks warm"]);
  await editor.rowButton("It is on", "Remove Criterion");
  await editor.sees("Criterion removed");
  expect(project.status()).toMatchObject({
    contract: "approved",
    title: "Night light",
    goal: "The lamp is on.\nIt stays on all night.\nAnd at dawn.",
    criteria: [{ text: "It is silent" }, { check: "node warm.js && node warmer.js" }],
    constraints: ["Keep __init__.py"],
    scope: { allow: ["src/**"] },
    attempts: { max: 4 },
    nextStep: "Buy a bulb",
    failedAttempts: [{ change: "Shook it" }],
  });

  await editor.button("Undo").click();
  await editor.box("It is on").focus();
  for (let step = 0; step < 11; step++) await keyboard.press("ControlOrMeta+z");
  await expect.poll(() => project.read()).toBe(TEXT);
  await editor.sees("Undone: Goal changed");
  expect(project.status()).toMatchObject({ contract: "approved", unwrittenAttempts: [] });
  await editor.page.screenshot({ path: "test-results/look/undone.png" });

  await editor.button("Redo").click();
  await editor.sees("And at dawn");
  await editor.box("It is quiet").click();
  await keyboard.press("ControlOrMeta+z");
  await editor.sees("Undone: Criterion ticked");
  expect([project.states()[2], project.status().goal]).toEqual(["open", expect.stringContaining("And at dawn")]);
  await keyboard.press("ControlOrMeta+Shift+z");
  await expect.poll(() => project.states()[2]).toBe("confirmed");
  await keyboard.press("ControlOrMeta+z");
  await editor.sees("Undone: Criterion ticked");
  await keyboard.press("Control+y");
  await expect.poll(() => project.states()[2]).toBe("confirmed");

  project.replace(TASK, "It is quiet", "It is still");
  await editor.sees("It is still", editor.section("Acceptance Criteria"));
  await keyboard.press("ControlOrMeta+z");
  await editor.sees('"Criterion ticked" was not undone', editor.page);
  await editor.page.screenshot({ path: "test-results/look/not-undone.png" });
  expect(project.read()).toContain("And at dawn");
  await editor.button("Undo the One Before", editor.page).click();
  await expect.poll(() => project.read()).toBe(TEXT.replace("[ ] It is quiet", "[x] It is still"));
});

test("a draft survives an agent's writes, a conflict is shown, and the agent's change is not approved", async () => {
  const project = repository({ ...LAMP, [TASK]: TEXT }, env).approve();
  const editor = await openEditor(project.dir);
  const { keyboard } = editor.page;
  await editor.rowButton("It looks warm", "Edit Criterion");
  await keyboard.type(" and");
  project.write({ [TASK]: "<<<<<<< a\n=======\n" });
  await editor.sees("cannot be read");
  project.write({ [TASK]: TEXT.replace("- [ ] It is on", "- [ ] Easy\n- [ ] It is on") });
  await editor.sees("Easy");
  await keyboard.type(" soft");
  const theirs = project.replace(TASK, "It looks warm", "It looks fine").read();
  await editor.sees("It looks fine", editor.panel.getByRole("alert"));
  await keyboard.type("ish");
  expect(await editor.field("Criterion").inputValue()).toBe("It looks warm and softish");
  await keyboard.press("Enter");

  await editor.command("Toggle Primary Side Bar Visibility");
  await editor.showView();
  expect([(await editor.field("Criterion").inputValue()).trim(), project.read()]).toEqual([
    "It looks warm and softish",
    theirs,
  ]);
  await editor.button("Keep Mine").click();
  await expect.poll(() => texts(project)).toEqual(["Easy", "It is on", "It looks warm and softish", "It is quiet"]);
  await editor.headline("has changed since");
  expect(project.status().differences).toEqual([expect.stringContaining("Easy")]);

  await editor.rowButton("It looks warm and softish", "Edit Criterion");
  await keyboard.type(" too");
  project.replace(TASK, "- [ ] Easy\n", "").replace(TASK, "- [ ] It looks warm and softish\n", "");
  await editor.sees("It was removed");
  await editor.page.screenshot({ path: "test-results/look/removed-while-typing.png" });
  await editor.button("Keep Mine").click();
  await expect.poll(() => texts(project)).toEqual(["It is on", "It looks warm and softish too", "It is quiet"]);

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

  // Unsaved text must not hide what is written on disk behind it.
  project.replace(TASK, "It is quiet", "It is loud").ok("restore");
  await editor.headline("In progress");
  await editor.openFile(TASK);
  await keyboard.press("ControlOrMeta+End");
  await keyboard.insertText("\n## Notes\nMine.\n");
  await editor.sees("Showing unsaved changes");
  project.replace(TASK, "The lamp is on.", "Anything goes.");
  await editor.sees("not as you approved it");
  await editor.sees("The goal was rewritten");
  await editor.command("Revert File");
  await editor.headline("has changed since");

  await editor.rowButton("It is quiet", "Edit Criterion");
  await keyboard.type(" at night");
  await editor.command("Review and Finish");
  await editor.button("Send Back...").click();
  await keyboard.type("Too dim");
  await editor.command("Add Criterion");
  await editor.sees("What can be observed when", editor.page);
  await box.fill("It is cheap");
  await Promise.all([editor.page.waitForEvent("load"), editor.command("Reload Window")]);
  const typed = await Promise.all(
    ["Criterion", "What is wrong or missing?"].map((name) => editor.field(name).inputValue()),
  );
  expect(typed).toEqual(["It is quiet at night", "Too dim"]);
  await editor.command("Add Criterion");
  await expect.poll(() => box.inputValue()).toBe("It is cheap");
  await editor.page.screenshot({ path: "test-results/look/typed-after-reload.png" });
});

const ISSUE = `Totals are wrong

### Before you file

- [x] I have searched the existing issues

### What happened?

Two and three make minus one.

### Acceptance criteria

- [ ] Totals add up
- [ ] The receipt reads well
`;

test("from a pasted issue, through review and sending back, to a past task", async () => {
  const manifest = '{ "scripts": { "test": "node --test" } }';
  const project = shop(undefined, { env, files: { "package.json": manifest } });
  project.git("rm", "--quiet", TASK);
  project.commit();
  const editor = await openEditor(project.dir);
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
  expect(texts(project)).toEqual(["Totals add up", "The receipt reads well"]);
  expect(project.read()).toContain("Two and three make minus one.");

  addTotalTest(fixTotal(project)).write({ "a.js": "try { a() } catch {}\n" });
  project.write({ "package.json": manifest.replace("} }", '}, "dependencies": { "a": "1", "b": "1" } }') });
  await editor.button("Run Checks").click();
  await editor.sees("Fails without the change");
  await editor.box("The receipt reads well").click();
  await editor.headline("to review");
  const { findings } = project.status();
  await editor.button("Accept").first().dblclick();
  await editor.section("Accepted Findings").waitFor();
  await editor.button("Undo", editor.section("Accepted Findings")).click();
  await editor.section("Accepted Findings").waitFor({ state: "detached" });
  expect([findings.length > 1, project.status().findings]).toEqual([true, findings]);
  project.write({ "package.json": manifest }).remove("a.js");
  project.ok("run");
  await editor.sees("You confirmed this, but a.js, package.json have changed since");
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
  await editor.rowButton("The receipt reads well", "Edit Criterion");
  await keyboard.type(" aloud");
  await editor.button("Review and Finish").click();
  await editor.button("Confirm and Finish").waitFor();
  project.write({ "README.md": "Slipped in.\n" }).ok("run");
  await editor.button("Review Again").click();
  await editor.button("Confirm and Finish").click();
  await editor.button("Copy Pull Request Description").click();
  await expect.poll(() => editor.clipboard()).toBe(project.ok("report"));
  const finished = project.read();

  // The diff's texts do not outlive a reload, so its tab must not come back empty.
  await expect.poll(() => editor.text(".tab")).toContain("Review: ");
  await Promise.all([editor.page.waitForEvent("load"), editor.command("Reload Window")]);
  await editor.headline("Finished");
  await expect.poll(() => editor.text(".tab")).not.toContain("Review: ");

  await editor.command("New Task");
  await editor.panel.locator("#goal:focus").waitFor();
  await expect.poll(async () => (await editor.frame()).evaluate(() => document.hasFocus())).toBe(true);
  await editor.field("Goal").fill("Labels are bold");
  await editor.button("Create Task").click();
  await editor.dialog("Cancel");
  await editor.headline("approve the task");
  // What was being typed into the finished task is not this one's.
  expect(await editor.field("Criterion").count()).toBe(0);
  project.write({ "src/shop.js": "" });
  await editor.page.locator(".sidebar .monaco-list-row", { hasText: "Totals are wrong" }).click();
  await editor.headline("Finished");
  await editor.sees("Fails without the change");
  await editor.button("History").click();
  await editor.sees("Say so in the README", editor.section("History"));
  expect(await editor.button("Edit Criterion").count()).toBe(0);
  const { pastTasks } = JSON.parse(project.ok("list", "--json"));
  expect([project.read(pastTasks[0].file), project.status().goal]).toEqual([finished, "Labels are bold"]);
});

test("a command that proves no criterion is asked about, all history is reached, and a finished file is kept", async () => {
  const file = "lamp.task.md";
  const text = task(["It is on"], "\n## Verification\n- `node check.js`\n");
  const project = repository({ "lamp.txt": "on", "check.js": LAMP["check.js"], [file]: text }, env).approve();
  for (let run = 0; run < 32; run++) project.ok(...(run === 0 ? ["run"] : ["retry", "--yes"]));
  const editor = await openEditor(project.dir);
  await editor.button("Choose Criteria").click();
  await editor.pick("It is on");
  await editor.page.getByRole("button", { name: "OK" }).click();
  await editor.headline("Done");
  await editor.button("History").click();
  await editor.button("Show older").click();
  await editor.sees("node check.js", editor.section("History"));

  project.ok("finish", "--yes");
  const finished = project.read(file);
  await editor.button("New Task").click();
  await editor.field("Goal").fill("Lamp");
  await editor.button("Create Task").click();
  await editor.headline("0 of 1");
  expect([project.read(file), project.status().file, texts(project)]).toEqual([finished, TASK, ["Lamp"]]);
  await editor.page.locator(".sidebar .monaco-list-row", { hasText: "Light the lamp" }).click();
  await editor.headline("Finished");
  await editor.page.screenshot({ path: "test-results/look/past-task.png" });
  expect(project.status().file).toBe(TASK);
});
