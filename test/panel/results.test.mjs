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

test("a record with no command is a checklist, and says nothing of checks or agents", async () => {
  const panel = await openPanel(
    repository({ [TASK]: "task_id: lamp\nacceptance:\n  - It is on\n  - It looks warm\n" }),
  );
  await panel.box("It looks warm").click();
  await panel.sees("1 of 2 ticked");
  expect(await panel.page.locator("main").innerText()).not.toMatch(/approve|progress|confirm|check\b|agent|attempt/i);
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
  await panel.headline("Done");
  expect(await panel.page.locator(".state").allInnerTexts()).toEqual(["Passed", "Passed", "Passed"]);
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
  await panel.sees("It passes before any work");
  expect(await panel.section("Findings").count()).toBe(0);
  expect(await panel.box("Totals add up").getAttribute("aria-checked")).toBe("false");

  await panel.button("It Should Pass Before Too").click();
  await expect.poll(() => panel.warnings).toHaveLength(1);
  expect(project.read()).not.toContain("guard");
  panel.warnings[0].choose("Let It Pass");
  await panel.sees("Passes before too");
});

test("proof names the test that failed, and a test that nobody has read stays in sight", async () => {
  const project = addTotalTest(shop()).approve();
  fixTotal(project).ok("run");
  const panel = await openPanel(project);
  await panel.sees('Proven by "totals add up"');
  project.write({ "test/more.test.js": "" }).ok("run");
  await panel.refresh();
  await panel.sees("Changed since you approved: test/more.test.js");
  await panel.headline("Done");
  await panel.button("Approve Changed Tests").click();
  await panel.asked("pinTests");
});

test("a double click accepts one finding, and a confirmation says what has changed since", async () => {
  const project = repository({ ...LAMP, "package.json": "{}" });
  project.replace(TASK, "\n\n## Stop", "\n- [ ] It looks warm\n\n## Stop").approve();
  project.write({ "a.js": "try { a() } catch {}\n", "package.json": '{ "dependencies": { "a": "1", "b": "1" } }' });
  project.ok("run");
  const panel = await openPanel(project);
  await panel.box("It looks warm").click();
  await panel.sees("Confirmed", panel.row("It looks warm"));
  await panel.headline("to review");
  const { findings } = project.status();
  expect(findings.length).toBeGreaterThan(1);
  await panel.button("Accept").first().dblclick();
  // Messages keep their order, so a second Accept would be there by the time that this one is.
  await panel.button("Review and Finish").click();
  await expect.poll(() => panel.commands.at(-1)).toEqual(["taskState.review"]);
  expect(panel.commands.slice(0, -1)).toEqual([["taskState.accept", findings[0].id]]);

  project.write({ "package.json": "{}" }).remove("a.js");
  await panel.refresh();
  await panel.sees("You confirmed this, but a.js, package.json have changed since");
});
