import axe from "axe-core";
import { expect, test } from "vitest";
import { env, openEditor } from "../support/editor-test.mjs";
import { LISTS } from "../support/lists.mjs";
import { example, fakeFix, fixExample, TASK, task } from "../support/project.mjs";

const THEMES = [
  ["Dark Modern", "Dark Modern"],
  ["Light Modern", "Light Modern"],
  ["Dark High Contrast", "Default High Contrast"],
];
const LOOSE =
  "# Orchard log\n\n**Status:** 🚧 pruning, see [the plan](plan.md)\n\n## Current goal\nGet the *old* trees fruiting again.\n\n## Do not touch\n- The pear by the gate\n\n## Work\n- [x] Clear the nettles\n  - [~] Burn the cuttings\n- [ ]* Graft the russet\n\n## Weather\nFrost until March.\n";
const PHASES =
  "# Shed\n\nA dry place for the bikes.\n\n## Phase 1: Ground\n- [x] Dig\n  - A spade deep\n\n## Phase 2: Roof\n- [ ] Lay the felt\n  - Two layers\n  - Start at the eaves\n  - Overlap by `10 cm`\n  - Nail the edges\n  - Seal the nails\n  - Trim\n\n## Phase 3: Inside\n| Task | Status |\n|-|-|\n| Hooks | In progress |\n\n## Out of scope\n- [ ] Heating\n";
const LONG = task(
  Array.from(
    { length: 120 },
    (_, index) =>
      `Row ${index + 1} of the ${"very ".repeat(index % 4)}long_unbroken_identifier_that_has_to_wrap_somewhere_or_other`,
  ),
);

/** Each state of the panel: how to get there from the one before, and the text that shows it has. */
const STATES = {
  unapproved: [() => {}, "approve the task"],
  failed: [
    (project) => (project.approve().cli("run"), fakeFix(project)).replace("package.json", "3.3.3", "3.4.0").cli("run"),
    "The dependency prettier",
  ],
  "contract-changed": [
    (project) => project.replace(TASK, "max attempts: 2", "max attempts: 9"),
    "has changed since it was",
  ],
  "hand-back": [
    (project) =>
      project.replace(TASK, "attempts: 9", "attempts: 2").replace("src/export.js", '" ")', '";")').cli("run"),
    "limit is reached",
  ],
  done: [
    (project) => (project.git("checkout", "src", "package.json"), fixExample(project).ok("run")),
    "Review and Finish",
  ],
  editing: [(_, editor) => editor.rowButton("stays one cell", "Edit Criterion"), "Save"],
  conflict: [(project) => project.replace(TASK, "stays one cell", "stays whole"), "While you were typing"],
  undo: [
    async (project, editor) => {
      project.replace(TASK, "stays whole", "stays one cell");
      await editor.button("Cancel").click();
      await editor.button("Forbidden path").click();
      await editor.field("Forbidden path").fill("src/export.js");
      await editor.button("Save").click();
    },
    "Forbidden path added",
  ],
  review: [
    async (_, editor) => {
      await editor.button("Accept").click();
      await editor.button("Review and Finish").click();
    },
    "Criteria with a Check",
  ],
  "sending-back": [(_, editor) => editor.button("Send Back...").click(), "What is wrong or missing?"],
  "sent-back": [
    async (_, editor) => {
      await editor.field("What is wrong or missing?").fill("Quote names with a semicolon too.");
      await editor.button("Send Back").click();
    },
    "You sent this back",
  ],
  finished: [
    (project) => (project.ok("send-back", "--withdraw", "--yes"), project.ok("finish", "--yes")),
    "Copy Pull Request",
  ],
  "new-task": [(_, editor) => editor.button("New Task").click(), "Create Task"],
  unproven: [
    async (project, editor) => {
      await editor.button("Cancel").click();
      project.git("checkout", TASK);
      project.replace(TASK, "guard: yes", "tests: `plain row`").approve().ok("run");
    },
    "the agent writes a test",
  ],
  "named-test": [
    (project) => project.replace("test/export.test.js", "Elm,York,3", "Elm,York,4").cli("run"),
    "Approve Changed Tests",
  ],
  stale: [(project) => project.write({ "src/more.js": "" }), "src/more.js has changed since"],
  "after-a-loop": [
    (project) => project.cli("loop", "--command", "touch src/less.js", "--rounds", "1", "--yes"),
    "Round 1",
  ],
  broken: [(project) => project.write({ [TASK]: "<<<<<<< a\n=======\n" }), "cannot be read"],
  displaced: [(project) => project.write({ [TASK]: LOOSE }), "Restore the Approved Task"],
  loose: [
    (project) => (project.git("checkout", TASK), project.ok("cancel", "--yes"), project.write({ [TASK]: LOOSE })),
    "1 of 3 ticked",
  ],
  empty: [(project) => project.write({ [TASK]: "# Notes\n\nNothing is planned yet.\n" }), "What counts as done?"],
  "unplaced-heading": [
    (project) =>
      project.write({ [TASK]: "# Vaja\n\n## Mihin pyritään\nKuiva vaja.\n\n## Valmis kun\n- Katto pitää\n" }),
    "Use as Criteria",
  ],
  "groups-and-details": [(project) => project.write({ [TASK]: PHASES }), "Show 3 more"],
  "another-tools-list": [(project) => project.write({ [TASK]: LISTS.Ralph.text }), "US-002"],
  long: [(project) => project.write({ [TASK]: LONG }), "0 of 120 ticked"],
  running: [
    async (project, editor) => {
      project.write({ [TASK]: task([["It hangs", "node -e 'setInterval(() => {}, 1000)'"]]) }).approve();
      await editor.sees("0 of 1 proven");
      await editor.command("Run Acceptance Tests");
    },
    "Running",
  ],
};

/** The build keeps only the icons that it finds named in the panel's script. */
const blankIcons = () =>
  [...document.querySelectorAll(".codicon")]
    .filter((icon) => getComputedStyle(icon, "::before").content === "none")
    .map(({ className }) => className);

// The screenshots in test-results/look are for a person to go through.
test.each(THEMES)("in %s, every state fits 200 and 500 px and has no accessibility violation", async (theme, id) => {
  const project = example(env).write({
    ".git/info/exclude": ".vscode\n",
    ".vscode/settings.json": JSON.stringify({ "workbench.colorTheme": id }),
  });
  const editor = await openEditor(project.dir);
  const frame = await editor.frame();
  await expect.poll(() => frame.evaluate(() => document.body.dataset.vscodeThemeName)).toContain(theme);
  await frame.evaluate(axe.source);
  const widths = [200, 500];
  for (const [state, [enter, text]] of Object.entries(STATES)) {
    await enter(project, editor);
    await editor.sees(text);
    // Each state starts at the width that the last one ended with.
    for (const width of widths.reverse()) {
      await editor.resizeSidebar(width);
      await expect.poll(() => frame.evaluate((wanted) => Math.abs(innerWidth - wanted), width)).toBeLessThan(6);
      await editor.page.mouse.move(1000, 400);
      await editor.page.screenshot({
        path: `test-results/look/${theme.replaceAll(" ", "-")}-${width}-${state}.png`,
        clip: await editor.page.locator(".part.sidebar").boundingBox(),
      });
      expect(
        await frame.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth),
        state,
      ).toBe(0);
    }
    expect.soft(await frame.evaluate(blankIcons), state).toEqual([]);
    const { violations } = await frame.evaluate(() => window.axe.run(document, { iframes: false }));
    expect
      .soft(
        violations.flatMap(({ id, nodes }) =>
          nodes.slice(0, 2).map(({ html, failureSummary }) => `${id}: ${html.slice(0, 100)} ${failureSummary}`),
        ),
        state,
      )
      .toEqual([]);
  }
  await editor.command("Cancel Run");
});
