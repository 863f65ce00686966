// The screenshots in test-results/look are for a person to go through.
import axe from "axe-core";
import { afterAll, expect, test } from "vitest";
import { formFor } from "../../src/hosts/vscode/panel/new-task";
import { LISTS } from "../support/lists.mjs";
import { PanelPage, THEMES } from "../support/panel-test.mjs";
import { PLANS } from "../support/plans.mjs";
import { example, fakeFix, fixExample, folder, TASK, task } from "../support/project.mjs";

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
  approval: [(_, panel) => panel.showApproval(), "Approve and Run"],
  failed: [
    (project) => (project.approve().cli("run"), fakeFix(project)).replace("package.json", "3.3.3", "3.4.0").cli("run"),
    "The dependency prettier",
  ],
  "task-changed": [
    (project) => project.replace(TASK, "max attempts: 2", "max attempts: 9"),
    "has changed since it was",
  ],
  "approval-of-a-change": [(_, panel) => panel.showApproval(), "Changed Since You Approved"],
  "hand-back": [
    (project) =>
      project.replace(TASK, "attempts: 9", "attempts: 2").replace("src/export.js", '" ")', '";")').cli("run"),
    "limit is reached",
  ],
  done: [
    (project) => (project.git("checkout", "src", "package.json"), fixExample(project).ok("run")),
    "Review and Finish",
  ],
  unfolded: [(_, panel) => panel.rowButton("stays one cell", "Details"), "Choose Tests..."],
  menu: [(_, panel) => panel.button("More Actions...").click(), "Copies a prompt"],
  editing: [
    async (_, panel) => {
      await panel.page.keyboard.press("Escape");
      await panel.rowButton("stays one cell", "Edit Criterion");
    },
    "Save",
  ],
  conflict: [(project) => project.replace(TASK, "stays one cell", "stays whole"), "While you were typing"],
  undo: [
    async (project, panel) => {
      project.replace(TASK, "stays whole", "stays one cell");
      await panel.refresh();
      await panel.button("Cancel").click();
      await panel.add("Forbidden path");
      await panel.field("Forbidden path").fill("src/export.js");
      await panel.button("Save").click();
    },
    "Forbidden path added",
  ],
  review: [
    async (project, panel) => {
      project.ok("accept", project.status().findings[0].id, "--yes");
      await panel.refresh();
      const [code] = project.read("src/export.js").split("\n");
      panel.session.keepComments([
        { file: "src/export.js", line: 1, code, copies: 1, text: "Give this a plainer name." },
      ]);
      panel.showReview();
    },
    "Not sent yet",
  ],
  "sending-back": [(_, panel) => panel.button("Send Back...").click(), "What is wrong or missing?"],
  "sent-back": [
    async (_, panel) => {
      await panel.field("What is wrong or missing?").fill("Quote names with a semicolon too.");
      await panel.button("Send Back").click();
    },
    "You sent this back",
  ],
  finished: [
    (project) => (project.ok("send-back", "--withdraw", "--yes"), project.ok("finish", "--yes")),
    "Copy Pull Request",
  ],
  "new-task": [
    async (_, panel) => panel.session.update({ screen: await formFor(folder(PLANS.kiro).dir) }),
    "Start from a Plan",
  ],
  "from-a-plan": [
    async (_, panel) => {
      const plans = folder(PLANS.claude);
      panel.session.update({ screen: await formFor(plans.dir, plans.path("plans/quiet-pump.md")) });
    },
    "Steps of the Plan",
  ],
  unproven: [
    async (project, panel) => {
      panel.session.update({ screen: null });
      project.git("checkout", TASK);
      project.replace(TASK, "guard: yes", "tests: `plain row`").approve().cli("run");
    },
    "Kind:",
  ],
  "named-test": [
    (project) => project.replace("test/export.test.js", "Elm,York,3", "Elm,York,4").cli("run"),
    "1 test failed",
  ],
  stale: [(project) => project.write({ "src/more.js": "" }), "src/more.js has changed since"],
  "after-a-loop": [
    (project) => project.cli("loop", "--command", "touch src/less.js", "--rounds", "1", "--yes"),
    "Round 1",
  ],
  broken: [(project) => project.write({ [TASK]: "<<<<<<< a\n=======\n" }), "cannot be read"],
  displaced: [(project) => project.write({ [TASK]: LOOSE }), "Approve Task..."],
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
    (project, panel) => {
      project.write({ [TASK]: task([["It is on", "node check.js"]]) }).approve();
      panel.session.update({ running: ["node check.js"] });
    },
    "Running",
  ],
};

/** Icons whose name the font does not have. */
const blankIcons = () =>
  [...document.querySelectorAll(".codicon")]
    .filter((icon) => getComputedStyle(icon, "::before").content === "none")
    .map(({ className }) => className);

const overflow = () => document.documentElement.scrollWidth - document.documentElement.clientWidth;

async function violations(options) {
  const { violations } = await window.axe.run(document, { ...options, resultTypes: ["violations"] });
  return violations.flatMap(({ id, nodes }) =>
    nodes.slice(0, 2).map(({ html, failureSummary }) => `${id}: ${html.slice(0, 100)} ${failureSummary}`),
  );
}

/** A theme changes nothing but colours, so the other rules are tried with the first theme alone. */
const COLOURS = { runOnly: ["color-contrast", "link-in-text-block"] };

const project = example();
const panel = await PanelPage.open(project);
const { page } = panel;
await page.evaluate(axe.source);
afterAll(() => panel.close());

const widths = [200, 500];

test.each(Object.keys(STATES))("%s fits 200 and 500 px, and is accessible in each theme", async (state) => {
  const [enter, text] = STATES[state];
  await enter(project, panel);
  await panel.refresh();
  await panel.sees(text);
  await page.mouse.move(0, 0);
  expect.soft(await page.evaluate(blankIcons)).toEqual([]);
  for (const [index, theme] of Object.keys(THEMES).entries()) {
    await panel.useTheme(theme);
    // Each theme starts at the width that the last one ended with.
    for (const width of widths.reverse()) {
      await page.setViewportSize({ width, height: 780 });
      await panel.picture(`${theme.replaceAll(" ", "-")}-${width}-${state}`);
      expect.soft(await page.evaluate(overflow), `${theme}, ${width} px`).toBe(0);
    }
    expect.soft(await page.evaluate(violations, index > 0 ? COLOURS : {}), theme).toEqual([]);
  }
});
