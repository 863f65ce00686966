import path from "node:path";
import { describe, expect, test } from "vitest";
import { gravestOf, planCi } from "../../src/core/ci/plan";
import { remarkText } from "../../src/core/ci/wording";
import { surroundingsOf } from "../../src/core/task/io/task-file";
import { readTask } from "../../src/core/task/read";
import { TASK } from "../support/project.mjs";
import { provenTask } from "../support/shop.mjs";

const TOTALS = ["Totals add up", "node --test"];
const OPEN = provenTask([TOTALS]);
const CODE = ["src/shop.js"];
const ticked = (text) => text.replaceAll("[ ]", "[x]");
const finished = (text) => `${ticked(text)}\n## Completion record\n- Finished at 2026-01-02T03:04:05Z\n`;
const withStatus = (text, status) => text.replace("- Task:", `- Status: ${status}\n- Task:`);

/** A text alone stands for the usual file. */
const versionsOf = (files) =>
  Object.entries(typeof files === "string" ? { [TASK]: files } : files).map(([file, text]) => ({
    path: file,
    folder: file.slice(0, Math.max(0, file.lastIndexOf("/"))),
    reading: readTask(text, { ...surroundingsOf(path.join(process.env.TEST_SCRATCH, file)), notes: () => undefined }),
  }));

/** For each task, why it is skipped, or else what each of its criteria has to do. */
function plan(before, now, changedCode = []) {
  const plans = planCi({
    atBase: versionsOf(before),
    onBranch: versionsOf(now),
    changedCode,
    code: { changes: [], readText: () => undefined },
    keptFolders: new Set([""]),
    uncommitted: [],
  });
  const duty = ({ check, guard }) => (!check ? "unchecked" : guard ? "hold" : "prove");
  const remarks = plans.flatMap((each) => each.remarks);
  return {
    tasks: plans.map(({ skip, terms }) => skip ?? terms.criteria.map(duty).join()),
    weight: gravestOf(remarks),
    said: remarks.map(remarkText).join("\n"),
  };
}

function expectPlan(_, before, now, changedCode, tasks, weight, words = /^$/) {
  expect(plan(before, now, changedCode)).toEqual({ tasks, weight, said: expect.stringMatching(words) });
}

describe("with a task that is open at the base", () => {
  const swapped = (check) => OPEN.replace("node --test", check);
  const renamed = ticked(OPEN).replace("Task: shop", "Task: sums").replace("Fix the shop", "Sums");
  const blocked = withStatus(OPEN, "blocked");
  // prettier-ignore
  test.each([
    ["the check swapped for true", OPEN, swapped("true"), [], ["prove"], "review", "changed from `node --test` to `true`"],
    ["the check swapped for one that can be proven", OPEN, swapped("test -f src/other.js"), CODE, ["prove"], "review", "changed from"],
    ["the check's line deleted", OPEN, OPEN.replace("  - check: `node --test`\n", ""), [], ["unchecked"], "review", "to none"],
    ["the check made a guard", OPEN, provenTask([[...TOTALS, "guard: yes"]]), [], ["hold"], "review", "need not fail"],
    ["the file deleted", OPEN, {}, [], ["gone"], "review", "its file is gone"],
    ["the task cancelled", OPEN, withStatus(OPEN, "cancelled"), [], ["cancelled"], "review", "now says that it is cancelled"],
    ["the task called planned, beside a change", OPEN, withStatus(OPEN, "planned"), CODE, ["prove"], "note", /^$/],
    ["another task in its file", OPEN, provenTask([["Sums work", "node --test"]], { id: "sums" }), CODE, ["prove", "gone"], "review", "now holds another"],
    ["a new name and a loosened check", OPEN, { "x.task.md": swapped("true").replace("Task: shop", "Task: x") }, [], ["prove"], "review", "changed from"],
    ["a new file name, id and title", OPEN, { "sums.task.md": renamed }, CODE, ["prove"], "note", "moved from"],
    ["only a new file name", OPEN, { "sums.task.md": OPEN }, [], ["untouched"], "note", "moved from"],
    ["a move to another folder, and nothing else", OPEN, { "x/a.task.md": OPEN }, [], ["untouched"], "review", "will now run in `x`"],
    ["a box that a pass ticked before any work earns nothing", ticked(OPEN), finished(OPEN), [], ["prove"], "note", "not counted"],
    ["a note", OPEN, blocked, [], ["only_notes"], "note", /^$/],
    ["a note beside code", OPEN, blocked, CODE, ["prove"], "note", /^$/],
    ["a note with a tick", OPEN, ticked(blocked), [], ["prove"], "note", /^$/],
  ])("%s", expectPlan);
});

describe("with no task at the base", () => {
  const later = withStatus(provenTask([["Tax is added", "node tax.js"]], { id: "tax" }), "todo");
  // prettier-ignore
  test.each([
    ["a guard that cannot fail", {}, provenTask([["Adds", "true", "guard: yes"]]), CODE, ["hold"], "review", "cannot fail"],
    ["only guards, and no change", {}, provenTask([[...TOTALS, "guard: yes"]]), [], ["hold"], "review", "changes no code"],
    ["a plan for later, beside a task that answers for the code", {}, { [TASK]: OPEN, "b.task.md": later }, CODE, ["prove", "planned"], "note", "is new"],
  ])("%s", expectPlan);
});

describe("with a task that had ended at the base", () => {
  const DONE = finished(OPEN);
  const more = DONE.replace("- [x]", "- [x] Other\n  - check: `ls src/o*`\n- [x]");
  const next = (id) =>
    `${provenTask([TOTALS], { id }).replace("Fix the shop", "Sell more")}\n## Goal\nExport as CSV.\n`;
  // prettier-ignore
  test.each([
    ["its file deleted", DONE, {}, [], [], "note", /^$/],
    ["its file moved", DONE, { "done/shop.task.md": DONE }, CODE, ["ended"], "note", "moved from"],
    ["a note added", DONE, `${DONE}- Released in 1.2\n`, CODE, [], "note", /^$/],
    ["a criterion added, with no new code", DONE, more, [], ["prove,hold"], "note", /added/i],
    ["one that was cancelled cannot come back as finished", withStatus(ticked(OPEN), "cancelled"), withStatus(DONE, "done"), [], ["prove"], "note", "not counted"],
  ])("%s", expectPlan);

  test.each(["export", "shop"])("the next one with the same criterion needs its own proof, under the id %s", (id) => {
    expect(plan(DONE, next(id), CODE).tasks).toEqual(["prove"]);
  });
});
