import { expect, test } from "vitest";
import { root } from "../../scripts/lib/setup.mjs";
import { env, openEditor } from "../support/editor-test.mjs";
import { folder, TASK } from "../support/project.mjs";
import { addTotalTest, fixTotal, shop, testFile, TOTAL } from "../support/shop.mjs";

const SENTENCE = "Fails without the change, passes with it, and the tests you approved still pass.";

test("from a check that proves nothing, through a pinned test, to proof", async () => {
  const project = shop(undefined, { env });
  const editor = await openEditor(project.dir);
  await editor.command("Run Acceptance Tests");
  expect(await editor.dialog("Approve and Run")).toMatch(/Counted as tests[^]*test\/label\.test\.js/);
  await editor.sees("It passes before any work");
  expect(await editor.section("Findings").count()).toBe(0);
  await expect.poll(() => editor.box("Totals add up").getAttribute("aria-checked")).toBe("false");
  // The agent is next, so nothing asks for a person's eye.
  await editor.page.locator(".statusbar-item", { hasText: "0/1" }).locator(".codicon-checklist").waitFor();
  await editor.button("It Should Pass Before Too").click();
  expect(await editor.dialog("Cancel")).toContain("with no work at all");

  addTotalTest(project);
  await editor.sees("test/total.test.js has changed since");
  await editor.command("Run Acceptance Tests");
  await editor.panel.getByRole("button", { name: "Approve Changed Tests" }).click();
  await expect.poll(() => editor.activeTab()).toContain("Approved ↔ Now");
  await editor.pick("Approve These Tests");
  await expect.poll(() => project.status().unpinnedTests).toEqual([]);

  project.replace("src/shop.js", "a - b", "a * b").replace("test/total.test.js", "=== 5", "=== 6");
  await editor.command("Run Acceptance Tests");
  await editor.sees("The tests you approved fail on this code");
  await editor.section("Findings").getByText("as it was approved").click();
  await expect.poll(() => editor.activeTab()).toContain("total.test.js (Approved ↔ Now)");

  addTotalTest(project.replace("src/shop.js", "a * b", "a + b"));
  await editor.command("Run Acceptance Tests");
  await editor.sees(SENTENCE);
  await editor.sees("Without the change a test fails: totals add up");
  await editor.headline("Done");
  // A test that nobody has read stays in sight, even once it is the proof.
  project.write({ "test/more.test.js": "" }).ok("run");
  await editor.sees("Changed since you approved: test/more.test.js");
  await editor.headline("Done");
  await expect.poll(() => editor.terminal()).toContain("Criterion 1: Fails without the change");
  await editor.command("Focus on Test Explorer View");
  await expect.poll(() => editor.text(".test-explorer")).toContain("fails without the change");
});

test("Choose Tests lists the last run, and a failing test opens at its place", async () => {
  const project = addTotalTest(shop(undefined, { env })).approve();
  project.cli("run");
  const editor = await openEditor(project.dir);
  await editor.row("Totals add up").hover();
  await editor.panel.getByRole("button", { name: "Choose Tests..." }).click();
  await editor.pick("totals add up");
  await editor.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
  await expect.poll(() => project.read()).toContain("  - tests: `totals add up`\n");

  project.approve().cli("run");
  await editor.sees("not so", editor.row("Totals add up"));
  await editor.panel.getByRole("button", { name: "test/total.test.js:4" }).click();
  await expect.poll(() => editor.activeTab()).toContain("total.test.js");
});

test("Choose Tests offers Vitest the one edit by which it names its tests", async () => {
  const command = `node ${root}/node_modules/vitest/vitest.mjs run --globals spec`;
  const files = { "spec/a.test.js": 'test("first", () => {});\ntest("second", () => {});\n' };
  const project = shop([["First", command]], { env, files, proof: false }).approve();
  const editor = await openEditor(project.dir);
  await editor.command("Choose Tests");
  await editor.pick("First");
  expect(await editor.dialog("Change Check")).toContain("$TASKSTATE_JUNIT");
  await editor.pick("a.test.js > first");
  await editor.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
  await expect.poll(() => project.read()).toContain("tests: `spec/a.test.js > first`");
  project.ok("run");
  expect(project.status().criteria[0].testsResult).toBe("1 test passed");
});

test("a task without the line is proven on request, and an extra run can be cancelled", async () => {
  const flags = folder({ hang: "" });
  const project = fixTotal(shop(undefined, { env, proof: false }).approve());
  const hangs = `if (shop.total(2, 3) !== 5 && require("fs").existsSync(${JSON.stringify(flags.path("hang"))})) setInterval(() => {}, 1000);\n`;
  project.write({ "test/total.test.js": testFile(TOTAL) + hangs }).ok("run");
  const before = project.read(TASK);
  const editor = await openEditor(project.dir);
  const prove = () => editor.panel.getByRole("button", { name: "Prove it" }).click();
  await prove();
  await editor.sees("Without the change...");
  await editor.command("Cancel Run");
  await expect.poll(() => editor.terminal()).toContain("Cancelled.");

  flags.remove("hang");
  await prove();
  await editor.sees(SENTENCE);
  expect(project.read(TASK)).toBe(before);
});
