import { expect, test } from "vitest";
import { LISTS, TASKS } from "../support/lists.mjs";
import { openPanel } from "../support/panel-test.mjs";
import { example, folder, LAMP, repository, TASK, task } from "../support/project.mjs";

const GOAL = "The lamp is on.\n\nIt stays on all night.";
const TEXT = task([["It is on", "node check.js"], "It looks warm", "It is quiet"]).replace("The lamp is on.", GOAL);
const texts = (project) => project.status().criteria.map(({ text }) => text);

test("everything is edited where it is shown, by mouse and by keyboard, and undone", async () => {
  const project = repository({ ...LAMP, [TASK]: TEXT }).approve();
  const panel = await openPanel(project);
  const { keyboard } = panel.page;
  const save = async (label, text) => {
    await panel.field(label).fill(text);
    await keyboard.press("Enter");
    await panel.field(label).waitFor({ state: "detached" });
  };

  await panel.rowButton("all night", "Edit Goal");
  expect(await panel.field("Goal").inputValue()).toBe(GOAL.replace("\n\n", "\n"));
  await save("Goal", `${GOAL}\n\nAnd at dawn.`);
  await panel.rowButton("Light the lamp", "Edit Title");
  await save("Title", "Night light");
  await panel.rowLink("It looks warm", "Add a Check");
  await save("Check", "node warm.js\nnode warmer.js");
  for (const [label, text] of [
    ["Constraint", "Keep __init__.py"],
    ["Allowed path", "src/**"],
    ["Attempt limit", "4"],
    ["Next step", "Buy a bulb"],
    ["Failed attempt", "Shook it"],
  ]) {
    await panel.add(label);
    await save(label, text);
  }
  await panel.sees("Keep __init__.py");
  await panel.rowButton("It looks warm", "Edit Criterion");
  expect(await panel.field("Check").inputValue()).toBe("node warm.js\nnode warmer.js");
  await keyboard.press("Escape");

  await panel.box("It is quiet").focus();
  await keyboard.press("Alt+ArrowUp");
  await expect.poll(() => texts(project)).toEqual(["It is on", "It is quiet", "It looks warm"]);
  await panel.sees("Criterion moved");
  await keyboard.press("F2");
  await save("Criterion", "It is silent");
  await panel.row("It is silent").hover();
  await panel.page.locator(".item", { hasText: "It is silent" }).locator(".grip").dragTo(panel.row("It is on"));
  await expect.poll(() => texts(project)).toEqual(["It is silent", "It is on", "It looks warm"]);
  await panel.rowButton("It is on", "Remove Criterion");
  await panel.sees("Criterion removed");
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

  await panel.button("Undo").click();
  await panel.box("It is on").focus();
  for (let step = 0; step < 11; step++) await keyboard.press("ControlOrMeta+z");
  await expect.poll(() => project.read()).toBe(TEXT);
  await panel.sees("Undone: Goal changed");
  expect(project.status()).toMatchObject({ contract: "approved", unwrittenAttempts: [] });
  await panel.picture("undone");
});

test("undo and redo go by their keys, and stop at what someone else has changed", async () => {
  const project = repository({ ...LAMP, [TASK]: TEXT }).approve();
  const panel = await openPanel(project);
  const { keyboard } = panel.page;
  await panel.rowButton("all night", "Edit Goal");
  await keyboard.type(" And at dawn.");
  await keyboard.press("Enter");
  await panel.button("Undo").click();
  await panel.sees("Undone: Goal changed");
  await panel.button("Redo").click();
  await panel.sees("And at dawn");
  await panel.box("It is quiet").click();
  await keyboard.press("ControlOrMeta+z");
  await panel.sees("Undone: Criterion ticked");
  expect([project.states()[2], project.status().goal]).toEqual(["open", expect.stringContaining("And at dawn")]);
  await keyboard.press("ControlOrMeta+Shift+z");
  await expect.poll(() => project.states()[2]).toBe("confirmed");
  await keyboard.press("ControlOrMeta+z");
  await panel.sees("Undone: Criterion ticked");
  await keyboard.press("Control+y");
  await expect.poll(() => project.states()[2]).toBe("confirmed");

  project.replace(TASK, "It is quiet", "It is still");
  await panel.refresh();
  await panel.sees("It is still", panel.section("Criteria"));
  await keyboard.press("ControlOrMeta+z");
  await expect.poll(() => panel.warnings).toHaveLength(1);
  const [{ message, buttons, choose }] = panel.warnings;
  expect(message).toContain('"Criterion ticked" was not undone');
  expect([buttons, project.read()]).toEqual([["Undo the One Before"], expect.stringContaining("And at dawn")]);
  choose(buttons[0]);
  await expect.poll(() => project.read()).toBe(TEXT.replace("[ ] It is quiet", "[x] It is still"));
});

test("a draft survives an agent's writes, a conflict is shown, and the agent's change is not approved", async () => {
  const project = repository({ ...LAMP, [TASK]: TEXT }).approve();
  const panel = await openPanel(project);
  const { keyboard } = panel.page;
  await panel.rowButton("It looks warm", "Edit Criterion");
  await keyboard.type(" and");
  project.write({ [TASK]: "<<<<<<< a\n=======\n" });
  await panel.refresh();
  await panel.sees("cannot be read");
  project.write({ [TASK]: TEXT.replace("- [ ] It is on", "- [ ] Easy\n- [ ] It is on") });
  await panel.refresh();
  await panel.sees("Easy");
  await keyboard.type(" soft");
  const theirs = project.replace(TASK, "It looks warm", "It looks fine").read();
  await panel.refresh();
  await panel.sees("It looks fine", panel.page.getByRole("alert"));
  await keyboard.type("ish");
  expect(await panel.field("Criterion").inputValue()).toBe("It looks warm and softish");
  await keyboard.press("Enter");

  await panel.load();
  expect([(await panel.field("Criterion").inputValue()).trim(), project.read()]).toEqual([
    "It looks warm and softish",
    theirs,
  ]);
  await panel.button("Keep Mine").click();
  await expect.poll(() => texts(project)).toEqual(["Easy", "It is on", "It looks warm and softish", "It is quiet"]);
  await panel.headline("has changed since");
  expect(project.status().differences).toEqual([expect.stringContaining("Easy")]);

  await panel.rowButton("It looks warm and softish", "Edit Criterion");
  await keyboard.type(" too");
  project.replace(TASK, "- [ ] Easy\n", "").replace(TASK, "- [ ] It looks warm and softish\n", "");
  await panel.refresh();
  await panel.sees("It was removed");
  await panel.picture("removed-while-typing");
  await panel.button("Keep Mine").click();
  await expect.poll(() => texts(project)).toEqual(["It is on", "It looks warm and softish too", "It is quiet"]);
});

test("the keyboard ticks; focus, scroll and folds survive a redraw; a redraw writes nothing", async () => {
  const parts = Array.from({ length: 150 }, (_, index) => `Part ${index + 1}.`);
  const project = folder({ [TASK]: task(parts, "\n## Constraints\n- Keep the shade.\n") });
  const panel = await openPanel(project);
  await panel.unfold("Constraints");
  await panel.box("Part 59.").focus();
  await panel.page.keyboard.press("ArrowDown");
  await panel.page.keyboard.press("Space");
  await expect.poll(() => project.read()).toContain("[x] Part 60.");
  const frame = await panel.frame();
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
  await panel.refresh();
  await panel.sees("2 of 151 ticked");
  expect(await place()).toEqual(before);
  expect(await panel.page.getByText("Keep the shade.").count()).toBe(1);
  await panel.page.getByRole("button", { name: "Show 51 more" }).click();
  await panel.rowLink("Part 150.", "Go to Line 160");
  await panel.asked("open", 160);
  expect(project.read()).toBe(moved);
});

test.each([
  ["empty", ""],
  ["cut short", "<<<<<<< a\n=======\n"],
])("a row keeps the focus though the file is %s for a moment", async (_, meanwhile) => {
  const project = folder({ [TASK]: task(["First", "Second"]) });
  const text = project.read();
  const panel = await openPanel(project);
  await panel.box("Second").focus();
  for (const version of [meanwhile, text]) {
    project.write({ [TASK]: version });
    await panel.refresh();
    await panel.useTheme("Dark Modern");
  }
  await panel.row("Second").locator("vscode-checkbox:focus").waitFor();
  await panel.page.keyboard.press("Space");
  await expect.poll(() => project.read()).toContain("[x] Second");
});

test("a ticked box is not proof, and changes only its own line", async () => {
  const project = example();
  const original = project.read();
  const panel = await openPanel(project);
  await panel.sees("A customer's name comes out of the CSV export exactly as it went in.");
  await panel.sees("Put a backslash before each comma", await panel.unfold("Failed Attempts"));
  await panel.box("stays one cell").click();
  await panel.sees("Ticked, not proven", panel.row("stays one cell"));
  expect(project.read()).toBe(original.replace("- [ ] `Birch", "- [x] `Birch"));
});

test("Task Master's list is ticked, given a check and proven, and only its status is written", async () => {
  const { file } = LISTS["Task Master"];
  const text = JSON.stringify({ master: { tasks: TASKS } }, null, 2);
  const project = repository({ "lamp.txt": "off", "check.js": LAMP["check.js"], [file]: text });
  project.ok("use", file);
  const panel = await openPanel(project);
  await panel.headline("1 of 2 ticked");
  await panel.sees("It does not flicker");

  await panel.box("The lamp is on").click();
  await expect.poll(() => project.read(file)).toBe(text.replace('"pending"', '"done"'));
  await panel.rowButton("The lamp is on", "Edit Criterion");
  await panel.field("Check").fill("node check.js");
  await panel.button("Save").click();
  await panel.sees("approve the task");
  project.approve().write({ "lamp.txt": "on" }).ok("run");
  await panel.refresh();
  await panel.sees("1 of 2 met");
  expect(project.read(file)).toBe(text.replace('"pending"', '"done"'));
});

test("a person says what the headings are, and asks for a prompt for one criterion", async () => {
  const text =
    "# Vaja\n\n## Mihin pyritään\nKuiva vaja.\n\n## Valmis kun\n- Katto pitää\n  - Myös myrskyssä\n- Ovi sulkeutuu\n";
  const project = repository({ [TASK]: text });
  const panel = await openPanel(project);
  await panel.button("Use as Criteria", panel.section("Valmis kun")).click();
  await panel.headline("0 of 2 ticked");
  await panel.button("Undo").click();
  await expect.poll(() => project.read()).toBe(text);
  await panel.button("Use as Goal", panel.section("Mihin pyritään")).click();
  await panel.sees("Used as the goal");
  await panel.button("Use as Criteria", panel.section("Valmis kun")).click();
  await panel.headline("0 of 2 ticked");
  expect(project.status().goal).toBe("Kuiva vaja.");

  project.approve().replace(TASK, "  - Myös myrskyssä\n", "");
  await panel.refresh();
  await panel.sees("no longer says: Myös myrskyssä");
  project.ok("restore");
  await panel.refresh();
  await panel.sees("Myös myrskyssä", panel.row("Katto pitää"));
  await panel.rowLink("Katto pitää", "Resume Agent on This");
  await panel.asked("resumeItem", expect.objectContaining({ field: "criteria", index: 0, text: "Katto pitää" }));
});
