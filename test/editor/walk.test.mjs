import fc from "fast-check";
import { expect, test } from "vitest";
import { STATE_ICONS } from "../../src/core/verdict/wording";
import { env, openEditor } from "../support/editor-test.mjs";
import { folder, repository, task, TASK } from "../support/project.mjs";
import { lensIcons, PROGRESS, testStates } from "../support/views.mjs";

const SEED = Number(process.env.SEED ?? 20261226);
const STEPS = Number(process.env.RUNS ?? 16);
const TASKS = { [TASK]: "Light the lamp", "gate.task.md": "Shut the gate" };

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
    panel: await panel.locator(".result .state .codicon").evaluateAll(iconsOf),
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
  const project = repository(
    { "check.js": check, "a.txt": "on", "b.txt": "off", "c.txt": "on", [TASK]: text, "gate.task.md": gate },
    env,
  );
  for (const file of Object.keys(TASKS)) project.ok("approve", "--yes", "--file", file);

  const editor = await openEditor(project.dir);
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
      const [file, title] = Object.entries(TASKS).find(([file]) => file !== project.status().file);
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
