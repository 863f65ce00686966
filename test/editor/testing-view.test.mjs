import fc from "fast-check";
import { expect, test } from "vitest";
import { STATE_ICONS, STATE_LABELS } from "../../src/core/verdict/wording";
import { sharedWindow } from "../support/editor-test.mjs";
import { example, fixExample, folder, repository, TASK, task } from "../support/project.mjs";
import {
  CANCEL_ELSEWHERE,
  lensIcons,
  PROGRESS,
  showTesting,
  testCount,
  testRow,
  testStates,
} from "../support/editor-views.mjs";

const { place, openEditor } = sharedWindow();

/** Checks that wait while a file of their name is in `holds`, and then exit with the given code. */
function heldChecks(criteria, { more, files } = {}) {
  const holds = folder({});
  const check = `const [name, code] = process.argv.slice(2);
console.log("output of", name);
const hold = require("path").join(${JSON.stringify(holds.dir)}, name);
setInterval(() => require("fs").existsSync(hold) || process.exit(Number(code)), 20);\n`;
  const items = criteria.map(([name, code]) => [name, `node check.js ${name} ${code}`]);
  return { holds, project: place(repository({ "check.js": check, [TASK]: task(items, more), ...files })) };
}

async function openViews() {
  const editor = await openEditor();
  await showTesting(editor);
  await editor.openFile(TASK);
  return editor;
}

async function runFromTesting(editor, text) {
  await testRow(editor, text).hover();
  await testRow(editor, text).getByRole("button", { name: "Run Test" }).click();
}

const shows = (read, editor) => expect.poll(() => read(editor));
const picture = (editor, name) => editor.page.screenshot({ path: `test-results/look/testing-${name}.png` });

test("a screen reader is told each result and whether it is outdated, and a row runs its check", async () => {
  const project = place(example()).replace(TASK, "- Kind: fix", "- Proof: off").approve();
  project.cli("run");
  const editor = await openEditor();
  await showTesting(editor);
  const row = (text) => testRow(editor, text);
  await expect.poll(() => row("stays one cell").getAttribute("aria-label")).toContain("Failed");
  expect(await row("Plain and quoted").getAttribute("aria-label")).toContain("Passed");
  expect(await row("npm test").getAttribute("aria-label")).toContain("Failed");
  await editor.page.locator(`${PROGRESS} .codicon-error`).waitFor();
  project.write({ "src/new.js": "" });
  await expect.poll(() => row("Plain and quoted").getAttribute("aria-label")).toContain("outdated");
  await expect.poll(() => row("stays one cell").getAttribute("aria-label")).toMatch(/Failed.*outdated/);
  expect(await row("Plain and quoted").innerText()).toContain("passed earlier");
  await runFromTesting(editor, "Plain and quoted");
  await expect.poll(() => project.states()).toEqual(["failed", "verified"]);
  await expect.poll(() => row("Plain and quoted").getAttribute("aria-label")).toMatch(/^(?!.*outdated).*Passed/);
  await expect.poll(() => row("Plain and quoted").innerText()).not.toContain("passed earlier");
  project.forget(".taskstate");
  await expect.poll(() => row("Plain and quoted").getAttribute("aria-label")).not.toContain("Passed");
});

test("eight checks from the palette are one test run, with output and a true count", async () => {
  const codes = [0, 1, 0, 1, 1, 1, 1];
  const { project, holds } = heldChecks(
    codes.map((code, index) => [`c${index}`, code]),
    { more: "\n## Verification\n- `node check.js whole 0`\n" },
  );
  project.approve();
  const editor = await openViews();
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
  const editor = await openViews();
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
  const editor = await openViews();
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
  await editor.button("Approve and Run").waitFor();
  await showTesting(editor);
  await shows(testCount, editor).toBe("1/2");
  expect(await testStates(editor)).toEqual(earlier);
  await picture(editor, "declined");
});

test("a pass runs again for its proof within the same test run", async () => {
  fixExample(place(example()).approve());
  const editor = await openViews();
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
  project.approve();
  const editor = await openViews();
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

const SEED = Number(process.env.SEED ?? 20261226);
const STEPS = Number(process.env.RUNS ?? 7);
const TITLES = { [TASK]: "Light the lamp", "gate.task.md": "Shut the gate" };

/** How the Testing view marks a criterion of `status --json`. */
function testState({ state }, isOutdated) {
  const marks = { open: "unset", claimed: "unset", verified: "passed", stale: "passed outdated", failed: "failed" };
  return state === "failed" && isOutdated ? "failed outdated" : marks[state];
}

function byTheCli(project) {
  const { criteria, reasonCodes, title } = project.status();
  const { tasks } = JSON.parse(project.ok("list", "--json"));
  const icons = criteria.map(({ state }) => STATE_ICONS[state]);
  const outdated = reasonCodes.includes("failed_before");
  return {
    title,
    headline: tasks.find(({ inUse }) => inUse).label,
    panel: icons,
    lenses: icons,
    testing: criteria.map((criterion) => testState(criterion, outdated)),
    statusBar: `${criteria.filter(({ proven }) => proven).length}/${criteria.length}`,
    tree: tasks.map(({ title, label }) => `${title}: ${label}`).sort(),
  };
}

async function byTheEditor(editor) {
  const { panel, page } = editor;
  const iconsOf = (icons) => icons.map(({ className }) => /codicon-([\w-]+)/.exec(className)[1]);
  const rows = await page.locator('.sidebar .monaco-list-row[aria-level="2"]').allInnerTexts();
  return {
    title: await panel.locator("h1").innerText(),
    headline: (await panel.locator(".standing-line > *").allInnerTexts()).map((text) => text.trim()).join(", "),
    panel: await panel.locator('[data-section="Criteria"] .state .codicon').evaluateAll(iconsOf),
    lenses: await lensIcons(editor),
    testing: await testStates(editor),
    statusBar: (await editor.text(PROGRESS)).trim(),
    tree: rows.map((row) => row.replace(/^(\w+ the (?:lamp|gate))\s*(?:in use · )?/, "$1: ")).sort(),
  };
}

test("after each step of a random walk, every view agrees with the command line", async () => {
  const holds = folder({});
  const check = `const fs = require("fs");
const ends = () => fs.existsSync(${JSON.stringify(holds.path("hold"))}) || process.exit(fs.readFileSync(process.argv[2], "utf8") === "on" ? 0 : 1);
setInterval(ends, 10);\n`;
  const text = task([
    ["First", "node check.js a.txt"],
    ["Second", "node check.js b.txt"],
  ]);
  const gate = text
    .replace("Light the lamp", "Shut the gate")
    .replace("Task: lamp", "Task: gate")
    .replace("a.txt", "c.txt");
  const project = place(
    repository({ "check.js": check, "a.txt": "on", "b.txt": "off", "c.txt": "on", [TASK]: text, "gate.task.md": gate }),
  );
  for (const file of Object.keys(TITLES)) project.ok("approve", "--yes", "--file", file);

  const editor = await openEditor();
  await editor.headline("In progress");
  await editor.command("Move View");
  await editor.pick("Test Explorer");
  await editor.pick("New Secondary Side Bar Entry");
  await editor.openFile(TASK);
  const runs = () => JSON.parse(project.ok("log", "--json")).entries.length;
  const flip = (file) => () => project.write({ [file]: project.read(file) === "on" ? "off" : "on" });
  const steps = {
    "edit a": flip("a.txt"),
    "edit b": flip("b.txt"),
    "run in the editor": async () => {
      const before = runs();
      await editor.command("Run Acceptance Tests");
      await expect.poll(runs).toBe(before + 2);
    },
    "run in a terminal": () => project.cli("run"),
    "run and cancel": async () => {
      holds.write({ hold: "" });
      await editor.command("Run Acceptance Tests");
      await editor.button("Cancel Run").click();
      await editor.button("Cancel Run").waitFor({ state: "detached" });
      holds.remove("hold");
    },
    "reword in the panel": async () => {
      await editor.rowButton("First", "Edit Criterion");
      await editor.page.keyboard.type("!");
      await editor.page.keyboard.press("Enter");
      await editor.field("Criterion").waitFor({ state: "detached" });
    },
    "switch task": async () => {
      const [file, title] = Object.entries(TITLES).find(([file]) => file !== project.status().file);
      await editor.page.locator(".sidebar .monaco-list-row", { hasText: title }).click();
      await expect.poll(() => project.status().file).toBe(file);
      await editor.openFile(file);
    },
  };

  // Every kind of step comes up in each round, in a new order.
  const names = Object.keys(steps);
  const rounds = fc.sample(fc.shuffledSubarray(names, { minLength: names.length }), { seed: SEED, numRuns: STEPS });
  const taken = [];
  for (const name of rounds.flat().slice(0, STEPS)) {
    taken.push(name);
    await steps[name]();
    await expect
      .poll(() => byTheEditor(editor), { message: `Seed ${SEED}: ${taken.join(", ")}` })
      .toEqual(byTheCli(project));
  }
}, 0);
