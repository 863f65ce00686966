import { describe, expect, test } from "vitest";
import { EXITS, approved, Simulator } from "../support/simulator.mjs";

const TWO_CHECKS = {
  criteria: [
    ["A works", "test a"],
    ["B works", "test b"],
  ],
  tests: ["a1", "b1"],
};
const WITH_MANUAL = { criteria: [["A works", "test a"], "It reads well"] };
const NO_COMMAND = { criteria: ["It reads well", "It is short"] };

const passing = (options) => approved(options).fix("a1", "b1").run();
const repeat = (simulator, times, round) =>
  Array.from({ length: times }).reduce((next, _, n) => round(next, n), simulator);
const setCheck = (index, command) => ({ kind: "setCheck", field: "criteria", index, command });

// Each row ends with the verdict, the reason codes, and who does what next.
// prettier-ignore
test.each([
  ["nothing has run", () => approved(), "in_progress: not_run; agent run_checks"],
  ["a tick with no run", () => approved().tick(1), "in_progress: not_run; agent run_checks"],
  ["a failure", () => approved().run(), "in_progress: failed; agent fix"],
  ["a run of no test", () => approved({ tests: [] }).run(), "in_progress: needs_test; agent write_failing_test"],
  ["an edit after a failure", () => approved().run().edit(), "in_progress: failed_before; agent run_checks"],
  ["a pass", () => passing(), "done: ; person finish"],
  ["an edit after a pass", () => passing().edit(), "in_progress: stale; agent run_checks"],
  ["a broken edit that was taken out, then another edit", () => passing().edit({ works: [] }).run().edit({ works: ["a1"] }), "in_progress: stale; agent run_checks"],
  ["a test edited after a pass", () => passing().editTests(), "in_progress: stale; agent run_checks"],
  ["back to the code that passed", () => approved({ works: ["a1"] }).run().edit({ loads: false }).run().edit({ wording: 0 }), "done: ; person finish"],
  ["a failure after a pass", () => passing().runWith("test a", { exit: EXITS.timedOut }), "in_progress: failed; agent fix"],
  ["a pass that began before a failure ended", () => passing().runWith("test a", { exit: EXITS.failed }).runWith("test a", { began: 0 }), "in_progress: failed; agent fix"],
  ["a lost line after a pass", () => passing().loseLine(), "in_progress: stale; agent run_checks"],
  ["a file written back during the run", () => passing().runWith("test a", { during: (each) => each.edit() }), "in_progress: stale; agent run_checks"],
  ["a check's report, once", () => passing({ writes: "report" }), "in_progress: stale; agent run_checks"],
  ["a check's report, twice", () => passing({ writes: "report" }).run(), "done: ; person finish"],
  ["one check of two", () => approved(TWO_CHECKS).fix("a1", "b1").run("test a"), "in_progress: not_run; agent run_checks"],
  ["a failure and a check not run", () => approved(TWO_CHECKS).run("test b"), "in_progress: failed not_run; agent fix"],
  ["a failing verification command", () => passing({ verification: ["test c"] }), "in_progress: failed; agent fix"],
  ["a missing program", () => approved().runWith("test a", { exit: EXITS.notInstalled }), "hand_back: setup_failed; person fix_setup"],
  ["an edit after a missing program", () => approved().runWith("test a", { exit: EXITS.notInstalled }).edit(), "in_progress: setup_failed_before; agent run_checks"],
  ["the limit", () => approved({ limit: 1 }).edit().run(), "hand_back: attempts_used; person allow_attempts"],
  ["more attempts allowed", () => approved({ limit: 1 }).edit().run().retry(), "in_progress: failed; agent fix"],
  ["all passes again at the limit", () => passing({ limit: 1 }).edit({ works: [] }).run().fix("a1").run(), "done: ; person finish"],
  ["a hand-back", () => passing().handBack().approve(), "hand_back: handed_back; person answer_hand_back"],
  ["an answered hand-back", () => passing().handBack().retry(), "done: ; person finish"],
  ["an open criterion", () => passing(WITH_MANUAL), "in_progress: open; agent meet_criterion"],
  ["a claim", () => passing(WITH_MANUAL).tick(2), "needs_review: claimed; person confirm"],
  ["a confirmation", () => passing(WITH_MANUAL).confirm(2), "done: ; person finish"],
  ["a confirmation of other code", () => passing(WITH_MANUAL).confirm(2).edit().run(), "needs_review: claimed; person confirm"],
  ["a tick after an untick", () => passing(WITH_MANUAL).confirm(2).tick(2, false).tick(2), "needs_review: claimed; person confirm"],
  ["a twin's confirmation", () => approved({ criteria: ["Same", "Same"] }).confirm(1).tick(2), "needs_review: claimed; person confirm"],
  ["a finding and a claim", () => passing(WITH_MANUAL).weakenTest().run().tick(2), "needs_review: claimed findings; person review_findings"],
  ["an accepted finding", () => passing().weakenTest().run().acceptFindings(), "done: ; person finish"],
  ["a merge conflict", () => passing().set({ repository: { conflicts: ["a.js"] } }), "in_progress: conflicts; agent resolve_conflicts"],
  ["a shallow clone", () => passing().set({ repository: { historyTooShort: true } }), "needs_review: short_history; person fetch_history"],
  ["a swapped check", () => passing(TWO_CHECKS).editTask(setCheck(0, "test b")), "needs_review: contract_changed; person review_contract"],
  ["a new goal at the limit", () => approved({ limit: 1 }).edit().run().editTask({ kind: "setText", field: "goal", text: "Less." }), "needs_review: contract_changed; person review_contract"],
  ["no criteria", () => approved({ criteria: [] }), "in_progress: no_criteria; person add_criteria"],
  ["no approval", () => new Simulator().run(), "in_progress: not_run; person approve"],
  ["an open checklist", () => new Simulator(NO_COMMAND).tick(1), "in_progress: open; agent meet_criterion"],
  ["a ticked checklist", () => new Simulator(NO_COMMAND).tick(1).tick(2), "needs_review: claimed unapproved; nobody none"],
  ["a finished task", () => passing().end("finish"), "done: ; nobody none"],
  ["a cancelled task", () => approved().run().end("cancel"), "in_progress: failed; nobody none"],
])("the verdict: %s", (_, play, expected) => {
  const { verdict, reasons, next } = play().snapshot();
  expect(`${verdict}: ${reasons.map(({ code }) => code).join(" ")}; ${next.actor} ${next.action}`).toBe(expected);
});

test("a criterion that takes another's approved check is not verified by it", () => {
  const { criteria } = passing(TWO_CHECKS).editTask(setCheck(0, "test b")).snapshot();
  expect(criteria.map(({ state }) => state)).toEqual(["claimed", "verified"]);
});

test("verify believes only its own runs", () => {
  const simulator = passing(TWO_CHECKS).run("test a");
  expect(simulator.snapshot({ onlyRuns: new Set([3]) }).reasons).toEqual([{ code: "not_run", criteria: [2] }]);
});

describe.each(["names", "count", "nothing"])("the attempt count, where the runner reports %s", (reports) => {
  const wrongFix = (simulator) => simulator.edit().run();
  const undoneFix = (simulator) => {
    const { program } = simulator;
    return wrongFix(simulator).set({ program }).run();
  };
  const takeTurns = (simulator, n) => simulator.edit({ works: [n % 2 ? "a1" : "b1"] }).run();

  // prettier-ignore
  test.each([
    ["the code as approved", {}, (s) => s.run(), 0],
    ["two wrong fixes, each run twice", {}, (s) => s.edit().run().run().edit().run().run(), 2],
    ["two checks fail on one version", TWO_CHECKS, wrongFix, 1],
    ["a run of no test", { tests: [] }, wrongFix, 0],
    ["a missing program", {}, (s) => s.edit().runWith("test a", { exit: EXITS.notInstalled }), 0],
    ["a first pass", {}, (s) => wrongFix(s).fix("a1").run(), 0],
    ["a first pass of a check that never failed", TWO_CHECKS, (s) => s.edit().run("test a").fix("b1").run(), 2],
    ["one check progresses while the other fails", TWO_CHECKS, (s) => wrongFix(s).fix("b1").run(), 0],
    ["a second pass", {}, (s) => s.run().fix("a1").run().edit({ works: [] }).run().fix("a1").run(), 1],
    ["two checks take turns", TWO_CHECKS, (s) => repeat(s, 8, takeTurns), 6],
    ["two checks take turns, and tests are edited", TWO_CHECKS, (s) => repeat(s, 8, (next, n) => takeTurns(n % 3 ? next : next.editTests(), n)), 6],
    ["a new failing test", {}, (s) => s.fix("a1").run().addTests("a2").run(), 0],
    ["a new failing test after tidying up", {}, (s) => s.fix("a1").run().edit().run().addTests("a2").run(), 0],
    ["the fix for a later test", {}, (s) => wrongFix(s.fix("a1").run().addTests("a2").run()).fix("a2").run(), 0],
    ["wrong fixes that are taken out", {}, (s) => repeat(s.run(), 3, undoneFix), 3],
    ["the same, on tidied code", {}, (s) => repeat(s.fix("a1").run().edit().run().addTests("a2").run(), 3, undoneFix), 3],
    ["the same, where the check builds a file", { writes: "bundle" }, (s) => repeat(s.run(), 3, undoneFix), 3],
    ["two versions take turns", {}, (s) => repeat(s, 6, (next, n) => next.edit({ wording: 1 + (n % 2) }).run()), 4],
    ["lint and a test edit come between fix and run", { verification: ["lint"] }, (s) => repeat(s.run(), 3, (next) => next.edit().run("lint").editTests().run()), 3],
    ["a failing test is dropped with each fix", {}, (s) => repeat(s.run(), 3, (next) => wrongFix(next.addTests("a2").run().editTests({ names: ["a1"] }))), 3],
    ["a broken test file is mended with each fix", {}, (s) => repeat(s.run(), 3, (next) => wrongFix(next.editTests({ loads: false }).run().editTests())), 3],
    ["a check writes a report", { writes: "report" }, (s) => s.run().run().run(), 0],
    ["a check overwrites a report", { writes: "report", hasOldReport: true }, (s) => s.run().run().run(), 0],
    ["the same version in another worktree", {}, (s) => wrongFix(s).set({ worktree: "second" }).run(), 1],
    ["a pass, then a failure in another worktree", {}, (s) => s.fix("a1").run().set({ worktree: "second" }).runWith("test a", { exit: EXITS.failed }), 0],
    ["attempts recorded with no command", NO_COMMAND, (s) => s.recordAttempt().recordAttempt().writeAttempt(), 3],
    ["a failure is written up", {}, (s) => wrongFix(s).recordAttempt(), 1],
    ["an attempt is recorded, then run", {}, (s) => s.edit().recordAttempt().run(), 1],
    ["an attempt is typed in, then run", {}, (s) => s.edit().writeAttempt().run(), 1],
    ["a step is ticked", { steps: ["Plan"] }, (s) => wrongFix(s).tickStep(1), 0],
    ["a step is ticked again", { steps: ["Plan"] }, (s) => wrongFix(s.tickStep(1).run().tickStep(1, false)).tickStep(1), 1],
    ["a step that was not approved", { steps: ["Plan"] }, (s) => wrongFix(s).editTask({ kind: "add", field: "steps", item: { text: "More" } }).tickStep(2), 1],
    ["a criterion is claimed", WITH_MANUAL, (s) => wrongFix(s).tick(2), 1],
    ["the same, with no command", NO_COMMAND, (s) => s.recordAttempt().tick(1), 0],
    ["a second approval", {}, (s) => wrongFix(s).approve(), 1],
    ["more attempts allowed", {}, (s) => wrongFix(s).retry().run(), 0],
  ])("%s", (_, options, play, used) => {
    expect(play(approved({ ...options, reports })).used).toBe(used);
  });
});

// prettier-ignore
test.each([
  ["one test of three is fixed", (s) => s.fix("a1").run(), { names: 0, count: 0, nothing: 2 }],
  ["one is fixed and another added", (s) => s.fix("a1").addTests("a4").run(), { names: 0, count: 2, nothing: 2 }],
  ["the program stops loading, and loads again", (s) => s.edit({ loads: false }).run().edit().run(), { names: 3, count: 3, nothing: 3 }],
  ["the program stops loading", (s) => s.grow({ loads: false }).run(), { names: 2, count: 2, nothing: 2 }],
  ["tests are put aside and brought back, then one is fixed", (s) => s.editTests({ names: ["a1"] }).run().editTests({ names: ["a1", "a2", "a3"], wording: 0 }).run().fix("a1").run(), { names: 0, count: 0, nothing: 2 }],
])("after a wrong fix, the count depends on what the runner reports: %s", (_, play, expected) => {
  const used = (reports) => play(approved({ tests: ["a1", "a2", "a3"], reports }).edit().run()).used;
  expect({ names: used("names"), count: used("count"), nothing: used("nothing") }).toEqual(expected);
});

// Each row has what the prompt says, in order, and what it must not say.
// prettier-ignore
test.each([
  ["a fresh task", () => approved(), ["1. [not run] A works", "`test a`", "No code has changed", "## Next step\nMeet criterion 1"], "Make no edit"],
  ["a plan", () => approved({ steps: ["Plan", "Build"] }).tickStep(1), ["## Steps\n1. [ticked] Plan\n2. [not ticked] Build", "## Next step\nDo step 2: Build"], "Meet criterion"],
  ["a claim", () => approved().tick(1), ["1. [ticked, not proven]"], "[passed]"],
  ["a fix that fails, and is still there", () => approved({ limit: 3 }).edit().run(), ["1. [failed]", "> not ok 1 - a1", "1 of 3"], "## Failed attempts"],
  ["a fix that was taken out", () => approved({ limit: 3 }).edit().run().edit(), ["## Failed attempts", "src/program.js (run 1)", "1 of 3"], "Make no edit"],
  ["a fix that is written up", () => approved().edit().run().recordAttempt("Doubled it"), ["## Failed attempts", "- Doubled it"], "(run 1)"],
  ["a new failing test", () => passing().addTests("a2").run(), ["1. [failed]", "> not ok 2 - a2"], "## Failed attempts"],
  ["a partial fix", () => approved(TWO_CHECKS).run().fix("b1").run(), ["1. [failed]", "2. [passed]", "Meet criterion 1"], "## Failed attempts"],
  ["a stale pass", () => passing().edit(), ["1. [passed, but `src/program.js` has changed since]", "## Next step\nRun the checks"], "[passed]"],
  ["a failing verification command", () => passing({ verification: ["test c"] }), ["- [failed] `test c`", "## Next step\nMake `test c` pass"], "Make no edit"],
  ["a rewritten goal", () => approved().editTask({ kind: "setText", field: "goal", text: "Less." }), ["as approved", "It works.", "Make no edit"], "Less."],
  ["a swapped check", () => passing().editTask(setCheck(0, "true")), ["changed or removed", "`test a`", "Make no edit"], "[passed]"],
  ["a finding", () => passing().weakenTest().run(), ["Changed tests, test/program.test.js:1", "Make no edit"], "Make the change"],
  ["the limit", () => approved({ limit: 1 }).edit().run(), ["Needs the user: the attempt limit is reached", "1 of 1", "Make no edit", "## Next step\nReport"], "Make the change"],
  ["no approval", () => new Simulator(), ["Make the change", "ask first"], "(approved)"],
  ["a status that overclaims", () => approved().editTask({ kind: "setText", field: "status", text: "done" }), ["\nIn progress.", "(not proven): done"], "Make no edit"],
  ["done", () => passing(), ["1. [passed]", "\nReady for review.", "Make no edit"], "Make the change"],
  ["a secret in a note", () => approved().writeAttempt("Set API_KEY=hunter2hunter2"), ["API_KEY=[masked]"], "hunter2"],
])("the prompt: %s", (_, play, parts, absent) => {
  const prompt = play().prompt();
  expect(prompt).toMatch(/^# Goal.*\nIt works\.\n/);
  expect(prompt).not.toContain(absent);
  parts.reduce((rest, part) => {
    expect(rest).toContain(part);
    return rest.slice(rest.indexOf(part) + part.length);
  }, prompt);
});
