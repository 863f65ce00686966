import { expect, test } from "vitest";
import { STATE_ICONS, STATE_LABELS } from "../../src/core/verdict/wording";
import { env, openEditor } from "../support/editor-test.mjs";
import { example, fixExample, folder, repository, task, TASK } from "../support/project.mjs";
import * as views from "../support/views.mjs";

const { CANCEL_ELSEWHERE, PROGRESS, lensIcons, showTesting, testCount, testRow, testStates } = views;

/** Checks that wait while a file of their name is in `holds`, and then exit with the given code. */
function heldChecks(criteria, { more, files } = {}) {
  const holds = folder({});
  const check = `const [name, code] = process.argv.slice(2);
console.log("output of", name);
const hold = require("path").join(${JSON.stringify(holds.dir)}, name);
setInterval(() => require("fs").existsSync(hold) || process.exit(Number(code)), 20);\n`;
  const items = criteria.map(([name, code]) => [name, `node check.js ${name} ${code}`]);
  return { holds, project: repository({ "check.js": check, [TASK]: task(items, more), ...files }, env) };
}

async function openViews(project) {
  const editor = await openEditor(project.dir, { view: false });
  await showTesting(editor);
  await editor.openFile(TASK);
  return editor;
}

async function runFromTesting(editor, text) {
  await testRow(editor, text).hover();
  await testRow(editor, text).getByRole("button", { name: "Run Test" }).click();
}

const shows = (read, editor) => expect.poll(() => read(editor));
const picture = (editor, name) => editor.page.screenshot({ path: `test-results/views/${name}.png` });

test("eight checks from the palette are one test run, with output and a true count", async () => {
  const codes = [0, 1, 0, 1, 1, 1, 1];
  const { project, holds } = heldChecks(
    codes.map((code, index) => [`c${index}`, code]),
    { more: "\n## Verification\n- `node check.js whole 0`\n" },
  );
  const editor = await openViews(project.approve());
  await shows(testStates, editor).toEqual(Array(8).fill("unset"));
  holds.write({ c2: "" });
  await editor.command("Run Acceptance Tests");
  await shows(testStates, editor).toEqual(["passed", "failed", "running", ...Array(5).fill("queued")]);
  await shows(async () => (await lensIcons(editor)).slice(0, 4)).toEqual([
    STATE_ICONS.verified,
    STATE_ICONS.failed,
    "loading",
    "watch",
  ]);
  await picture(editor, "running");
  holds.remove("c2");
  await shows(testStates, editor).toEqual([...codes, 0].map((code) => (code ? "failed" : "passed")));
  await shows(testCount, editor).toBe("3/8");
  await shows(() => editor.text(".codelens-decoration")).not.toContain("Cancel Run");
  await editor.command("Show Output");
  await shows(() => editor.text(".test-output-peek-message-container")).toContain("3 checks passed, 5 failed");
  await picture(editor, "output");
  expect(await editor.text(".test-output-peek-tree")).not.toMatch(/older result/);
});

test("stale goes on an undo and on a rerun, and a deleted history leaves no result", async () => {
  const { project } = heldChecks([
    ["good", 0],
    ["bad", 1],
  ]);
  project.approve().cli("run");
  const editor = await openViews(project);
  await shows(testStates, editor).toEqual(["passed", "failed"]);
  const goStale = async () => {
    project.write({ "new.js": "" });
    await shows(testStates, editor).toEqual(["passed outdated", "failed outdated"]);
    await shows(() => testRow(editor, "good").innerText()).toContain(STATE_LABELS.stale);
    await shows(lensIcons, editor).toEqual([STATE_ICONS.stale, STATE_ICONS.failed]);
  };
  const name = async () => (await testRow(editor, "good").locator(".label").innerText()).replace(/[\d.]+m?s$/, "");
  await goStale();
  await picture(editor, "stale");
  project.remove("new.js");
  await shows(testStates, editor).toEqual(["passed", "failed"]);
  await shows(name).toBe("good");
  await shows(testCount, editor).toBe("1/2");

  await goStale();
  await editor.page.locator(".codelens-decoration a", { hasText: /Run$/ }).first().click();
  await shows(testStates, editor).toEqual(["passed", "failed outdated"]);
  await shows(name).toBe("good");
  await shows(testCount, editor).toBe("1/1");

  project.forget(".taskstate");
  await shows(testStates, editor).toEqual(["unset", "unset"]);
});

test("cancelling a run, or declining the approval, leaves the earlier results", async () => {
  const { project, holds } = heldChecks([
    ["good", 0],
    ["bad", 1],
    ["never", 0],
  ]);
  project.approve().cli("run", "1", "2");
  const editor = await openViews(project);
  const earlier = ["passed", "failed", "unset"];
  await shows(testStates, editor).toEqual(earlier);
  holds.write({ good: "" });
  await editor.command("Run All Tests");
  await shows(testStates, editor).toEqual(["running", "queued", "queued"]);
  await editor.command("Cancel Test Run");
  await shows(testStates, editor).toEqual(earlier);
  await shows(lensIcons, editor).toEqual([STATE_ICONS.verified, STATE_ICONS.failed, STATE_ICONS.open]);
  await shows(testCount, editor).toBe("1/2");

  project.write({ [TASK]: project.read().replaceAll("never", "unapproved") });
  await runFromTesting(editor, "unapproved");
  await editor.dialog("Cancel");
  await shows(testCount, editor).toBe("1/2");
  expect(await testStates(editor)).toEqual(earlier);
  await picture(editor, "declined");
});

test("a pass runs again for its proof within the same test run", async () => {
  const project = fixExample(example(env).approve());
  const editor = await openViews(project);
  await editor.command("Run Acceptance Tests");
  await shows(() => editor.terminal()).toContain("3 checks passed.");
  await shows(testStates, editor).toEqual(["passed", "passed", "passed"]);
  await shows(testCount, editor).toBe("3/3");
  await editor.command("Show Output");
  await shows(() => editor.text(".test-output-peek-message-container")).toContain("3 checks passed.");
  // The palette has just taken the focus from the file, which drops a pending redraw.
  await shows(lensIcons, editor).toEqual(Array(3).fill(STATE_ICONS.verified));
  await picture(editor, "proof");
  expect(await editor.text(".test-output-peek-tree")).not.toMatch(/older result/);
});

test("a run stays with its task when another is switched to", async () => {
  const other = task([["shared", "node check.js slow 0"]])
    .replace("Light the lamp", "Oil the gate")
    .replace("Task: lamp", "Task: gate");
  const { project, holds } = heldChecks(
    [
      ["quick", 1],
      ["slow", 0],
    ],
    { files: { "gate.task.md": other } },
  );
  const editor = await openViews(project.approve());
  const spinners = () => editor.page.locator(`${PROGRESS} .codicon-loading`).count();
  const switchTo = async (title) => {
    await editor.command("Switch Task");
    await editor.pick(title);
    await shows(() => editor.page.locator(PROGRESS).getAttribute("aria-label")).toContain(title);
  };
  holds.write({ slow: "" });
  await editor.command("Run Acceptance Tests");
  await shows(testStates, editor).toEqual(["failed", "running"]);

  await switchTo("Oil the gate");
  await editor.openFile("gate.task.md");
  await shows(lensIcons, editor).toEqual([STATE_ICONS.open]);
  await editor.command("Focus on Test Explorer View");
  await shows(testStates, editor).toEqual(["unset"]);
  expect(await spinners()).toBe(0);
  await picture(editor, "elsewhere");
  await switchTo("Light the lamp");
  await editor.command("Focus on Test Explorer View");
  await shows(testCount, editor).toBe("0/2");
  await shows(testStates, editor).toEqual(["failed", "running"]);
  await shows(spinners).toBe(1);

  await editor.page.locator(PROGRESS).click();
  await editor.row("slow").locator(".codicon-loading").waitFor();
  await switchTo("Oil the gate");
  await editor.row("shared").waitFor();
  await shows(() => editor.row("shared").locator(".codicon-loading").count()).toBe(0);
  holds.remove("slow");
  await shows(() => editor.terminal()).toMatch(/Light the lamp: 1 check passed, 1 failed\..* 1 of 2/);
  const announced = () => editor.panel.getByRole("status").textContent();
  expect(await announced()).toBe("");
  await switchTo("Light the lamp");
  await shows(announced).toMatch(/^1 check passed, 1 failed\..* 1 of 2/);

  holds.write({ slow: "" });
  await editor.command("Run Acceptance Tests");
  await shows(spinners).toBe(1);
  await switchTo("Oil the gate");
  await editor.page.locator(CANCEL_ELSEWHERE).click();
  await shows(() => editor.terminal()).toContain("Light the lamp: Cancelled.");
  await editor.page.locator(CANCEL_ELSEWHERE).waitFor({ state: "hidden" });
});

test("a time-out names its setting, and a check that could not run is not counted as failed", async () => {
  const criteria = [
    ["Hangs", 'node -e "setInterval(() => {}, 1000)"'],
    ["Lacks a program", "no-such-program"],
  ];
  const settings = JSON.stringify({ "taskState.timeoutSeconds": 1 });
  const project = repository({ [TASK]: task(criteria), ".vscode/settings.json": settings }, env).approve();
  const editor = await openEditor(project.dir);
  await editor.command("Run Acceptance Tests");
  await shows(() => editor.terminal()).toContain("0 checks passed, 1 failed, 1 could not run.");
  await editor.sees("taskState.timeoutSeconds", editor.row("Hangs"));
  await picture(editor, "timeout");
});

test("the example's failure shows the expected value without scrolling", async () => {
  const editor = await openEditor(example(env).approve().dir);
  await editor.command("Run Acceptance Tests");
  const output = editor.row("stays one cell").locator(".output");
  await output.waitFor();
  await picture(editor, "example");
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
});
