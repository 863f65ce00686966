import { expect, test } from "vitest";
import { FORMS } from "../support/forms.mjs";
import { openPanel } from "../support/panel-test.mjs";
import { example, fixExample, folder, LAMP, repository, TASK, task } from "../support/project.mjs";
import { addTotalTest, fixTotal, shop } from "../support/shop.mjs";

test("text stays text, and a broken file shows its cause above the last good state", async () => {
  const hostile =
    '<img src=x onerror="alert(1)"> **bold** `code` [web](https://example.com) [run](command:taskState.cancelTask) ![i](http://127.0.0.1/i.png)';
  const project = folder({ [TASK]: FORMS.json.replace('"The page still prints"', JSON.stringify(hostile)) });
  const panel = await openPanel(project);
  const text = panel.row("bold").locator(".main");
  expect(await text.innerText()).toContain('<img src=x onerror="alert(1)"> bold code web run');
  expect(
    await text.evaluate((element) =>
      [...element.querySelectorAll(".text *")].map((child) => `${child.localName} ${child.textContent}`),
    ),
  ).toEqual(["strong bold", "code code", "button web", "button i"]);

  await text.getByRole("button", { name: "web" }).click();
  await panel.asked("openLink", "https://example.com");

  project.replace(TASK, '"seeds",', '"seeds"');
  await panel.refresh();
  await panel.sees("Line 3: The JSON is not valid: comma expected.");
  expect(await panel.box("March").getAttribute("aria-disabled")).toBe("true");
});

test("a record with no command is a checklist, says nothing of checks, and can go to an agent", async () => {
  const panel = await openPanel(
    repository({ [TASK]: "task_id: lamp\nacceptance:\n  - It is on\n  - It looks warm\n" }),
  );
  await panel.box("It looks warm").click();
  await panel.sees("1 of 2 ticked");
  expect(await panel.page.locator("main").innerText()).not.toMatch(/approve|progress|confirm|check\b|proven/i);
  await panel.button("Resume Agent").click();
  await panel.asked("resume");
  await panel.add("Next step");
  await panel.field("Next step").fill("Buy a bulb");
  await panel.button("Save").click();
  await panel.sees("Buy a bulb", panel.section("Next Step"));
});

test("the example's failure shows the expected value without scrolling", async () => {
  const project = example().approve();
  project.cli("run");
  const panel = await openPanel(project);
  const output = panel.row("stays one cell").locator(".output");
  await output.waitFor();
  await panel.picture("example");
  expect(await output.innerText()).toContain("a comma stays in the name");
  expect((await output.innerText()).match(/Birch, Oak & Co/g)).toHaveLength(1);
  const hiddenPixels = await output.evaluate((box) => {
    const text = box.firstChild;
    const range = new Range();
    range.setStart(text, 0);
    range.setEnd(text, text.data.indexOf("Birch, Oak & Co") + "Birch, Oak & Co".length);
    return text.data.includes("Birch, Oak & Co")
      ? range.getBoundingClientRect().bottom - box.getBoundingClientRect().bottom
      : Infinity;
  });
  expect(hiddenPixels).toBeLessThanOrEqual(0);

  fixExample(project).ok("run");
  await panel.refresh();
  await panel.headline("Ready for review");
  expect(
    await panel.page
      .locator(".state")
      .allInnerTexts()
      .then((all) => all.map((text) => text.trim())),
  ).toEqual(['Proven by "a comma stays in the name"', "Still passes", "Passed"]);
  expect(await panel.section("Findings").count()).toBe(0);
});

test("a time-out names its setting", async () => {
  const project = repository({ [TASK]: task([["Hangs", 'node -e "setInterval(() => {}, 1000)"']]) }).approve();
  project.cli("run", "--timeout", "1");
  const panel = await openPanel(project);
  expect(await panel.row("Hangs").innerText()).toContain("taskState.timeoutSeconds");
});

test("a check that passes before any work ticks nothing, and is let off only after a warning", async () => {
  const project = shop().approve();
  project.cli("run");
  const panel = await openPanel(project);
  await panel.sees("Needs a test");
  await panel.button("Hand to Agent").waitFor();
  expect(await panel.section("Findings").count()).toBe(0);
  expect(await panel.box("Totals add up").getAttribute("aria-checked")).toBe("false");

  await panel.rowLink("Totals add up", "It Only Has to Go On Passing");
  await expect.poll(() => panel.warnings).toHaveLength(1);
  expect(project.read()).not.toContain("guard");
  panel.warnings[0].choose("Let It Pass");
  await expect.poll(() => project.read()).toContain("guard");
});

test("proof names the test that failed, and tests that were added since can be approved", async () => {
  const project = addTotalTest(shop()).approve();
  fixTotal(project).ok("run");
  const panel = await openPanel(project);
  await panel.sees('Proven by "totals add up"');
  project.write({ "test/more.test.js": "" }).ok("run");
  await panel.refresh();
  await panel.headline("Ready for review");
  await panel.more("Approve Changed Tests...");
  await panel.asked("pinTests");
  await panel.showApproval({ pinTests: true });
  await panel.sees("test/more.test.js was added");
  await panel.button("Approve and Run").click();
  await panel.asked("runAll");
  expect(project.status().unpinnedTests).toEqual([]);
});

test("a double click acts once, and a confirmation says what has changed since", async () => {
  const project = repository({ ...LAMP, "package.json": "{}" });
  project.replace(TASK, "\n\n## Stop", "\n- [ ] It looks warm\n\n## Stop").approve();
  project.write({ "a.js": "try { a() } catch {}\n", "package.json": '{ "dependencies": { "a": "1", "b": "1" } }' });
  project.cli("run");
  const panel = await openPanel(project);
  await panel.box("It looks warm").click();
  await panel.sees("Confirmed", panel.row("It looks warm"));
  await panel.headline("to review");
  await panel.button("Review and Finish").dblclick();
  // Messages keep their order, so a second one would be there by the time that this one is.
  await panel.more("Resume Agent");
  await expect.poll(() => panel.commands).toEqual([["taskState.review"], ["taskState.resume"]]);

  project.write({ "package.json": "{}" }).remove("a.js");
  await panel.refresh();
  await panel.sees("You confirmed this, but a.js, package.json have changed since");
});

const PARTS = [
  "Totals add up",
  "Tax is added to each line of the receipt",
  "Refunds are negative",
  "Labels are trimmed",
  "An empty basket costs nothing",
];

function fiveCriteria(failing) {
  const tests = PARTS.map(
    (name, n) =>
      `test(${JSON.stringify(name.toLowerCase())}, () => assert.equal(require("../src/parts")[${n}], "ready"));`,
  );
  const criteria = PARTS.map(
    (name) => `- [ ] ${name}\n  - check: \`node --test\`\n  - tests: \`${name.toLowerCase()}\`\n`,
  );
  const project = repository({
    [TASK]: `# Fix the shop\n\n## Goal\nThe shop's sums are right.\n\n## Acceptance criteria\n${criteria.join("")}`,
    "src/parts.js": "module.exports = [];\n",
  }).approve();
  const parts = PARTS.map((_, n) => (n === failing ? "broken" : "ready"));
  const head = 'const assert = require("node:assert");\nconst { test } = require("node:test");\n';
  project.write({
    "test/parts.test.js": head + tests.join("\n"),
    "src/parts.js": `module.exports = ${JSON.stringify(parts)};\n`,
  });
  project.cli("run");
  return project;
}

async function bottomAt300By600(panel, part, picture) {
  await panel.page.setViewportSize({ width: 300, height: 600 });
  await panel.picture(picture);
  const { y, height } = await part.boundingBox();
  return y + height;
}

test("at 300 by 600 px, five proven criteria show whole under one state, one count and one button", async () => {
  const panel = await openPanel(fiveCriteria());
  await panel.sees("5 of 5 proven");
  expect(await bottomAt300By600(panel, panel.section("Changes"), "five-proven")).toBeLessThan(600);
  expect(await panel.page.locator("vscode-button").allInnerTexts()).toEqual(["Review and Finish"]);
  expect(await panel.page.locator("main").innerText()).not.toMatch(/node --test|status|attempt limit/i);
  await panel.row("Refunds").locator(".main").click();
  await panel.sees("node --test", panel.row("Refunds"));
});

test("the last of five shows why it fails without scrolling, refuses a tick with the reason, and hides that while it runs", async () => {
  const project = fiveCriteria(4);
  const panel = await openPanel(project);
  const row = panel.row("An empty basket");
  await panel.sees("broken", row);
  expect(await bottomAt300By600(panel, row.locator(".failure"), "five-one-failing")).toBeLessThan(600);
  expect(await panel.section("Other Checks").count()).toBe(0);

  const text = project.read();
  await panel.box("An empty basket").click();
  await expect.poll(() => panel.errors).toHaveLength(1);
  expect([panel.errors.pop(), project.read()]).toEqual([expect.stringContaining("Its check fails"), text]);

  panel.session.update({ running: ["node --test"] });
  await panel.sees("Running", row);
  expect(await row.innerText()).not.toMatch(/broken|failed| ms\b/);
});

test("a task says which other it waits on, and a deleted one can be restored", async () => {
  const second = task(["It has a shade"]).replace("Task: lamp", "Task: shade\n- Depends on: wiring");
  const first = LAMP[TASK].replace("Task: lamp", "Task: wiring").replace("Light the lamp", "Wire the lamp");
  const project = repository({ ...LAMP, [TASK]: second, "wiring.task.md": first });
  project.ok("approve", "--yes", "--file", "wiring.task.md");
  const panel = await openPanel(project);
  await panel.sees('It waits on "Wire the lamp".');
  project.remove("wiring.task.md");
  await panel.refresh();
  await panel.sees("wiring.task.md is gone");
  await panel.button("Restore").click();
  await panel.asked("restoreDeleted", project.path("wiring.task.md"));
});

test("a docs task beside another open task says that it needs a tick, and its review says what finishing takes", async () => {
  const project = shop(undefined, { kind: "docs", files: { "lamp.task.md": LAMP[TASK] } });
  for (const file of ["lamp.task.md", TASK]) project.ok("approve", "--yes", "--file", file);
  project.write({ "MANUAL.md": "Totals add up.\n" }).cli("run");
  const panel = await openPanel(project);
  await panel.sees("Tick a criterion once this task's own work is done.");
  await panel.box("Totals add up").click();
  await panel.headline("Ready for review");
  panel.showReview();
  await panel.sees("Finishing counts every change as this task's.");
  expect(project.status().verdict).toBe("done");
});
