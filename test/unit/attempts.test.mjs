import { expect, test } from "vitest";
import { isTakenOut } from "../../src/core/attempts/edits";
import { editsOf, hunksOf } from "../../src/core/findings/hunks";
import { pullRequestDescription } from "../../src/core/review/description";
import { approved, EXITS } from "../support/simulator.mjs";

/** The count of attempts after a run of each program. */
const usedAfter = (simulator, programs) => programs.map((program) => simulator.edit(program).run().used);

const twoChecks = () =>
  approved({
    criteria: [
      ["A works", "test a"],
      ["B works", "test b"],
    ],
    tests: ["a1", "b1"],
    reports: "nothing",
    limit: 2,
  });

test("new failing code counts, also after more attempts are allowed, and a pass clears the count", () => {
  const simulator = approved({ limit: 2, reports: "nothing" });
  const versions = [0, -1, -1, 0, -2].map((wording) => ({ wording }));
  expect(usedAfter(simulator, versions)).toEqual([0, 1, 1, 1, 2]);
  expect(usedAfter(simulator.retry(), [{}, { works: ["a1"] }])).toEqual([1, 0]);
});

test("twenty runs of steady test-first progress never reach the ceiling", () => {
  const simulator = approved({ tests: [], limit: 2 });
  // Tests are written one or several ahead, then made to pass one by one.
  for (const [round, count] of [3, 1, 5, 1, 1, 3].entries()) {
    const names = Array.from({ length: count }, (_, index) => `a${round}-${index}`);
    expect(simulator.addTests(...names).run().used).toBeLessThan(2);
    for (const name of names) expect(simulator.fix(name).run().used).toBeLessThan(2);
  }
  expect(simulator.snapshot().verdict).toBe("done");
});

test("adding a failing test is no attempt", () => {
  expect(approved({ tests: [], limit: 2 }).addTests("a1").run().snapshot()).toMatchObject({
    criteria: [{ state: "failed" }],
    attempts: { used: 0 },
    failedAttempts: [],
  });
});

test("nor is a run that finds no test, until its check has had one", () => {
  const exit = { code: 1, output: "No tests found, exiting with code 1" };
  const findsNone = (simulator) => simulator.edit().runWith("test a", { exit });
  expect(findsNone(approved({ limit: 1 })).used).toBe(0);
  expect(findsNone(approved({ limit: 1 }).run()).used).toBe(1);
});

test("a first run of another check does not lift the limit", () => {
  const simulator = twoChecks().fix("b1").run("test a").edit().run("test a").run();
  expect(simulator.snapshot()).toMatchObject({ verdict: "hand_back", criteria: [{}, { state: "verified" }] });
});

test("checks that take turns to fail reach the limit", () => {
  const programs = ["a1", "b1", "a1", "b1"].map((name) => ({ works: [name] }));
  expect(usedAfter(twoChecks(), programs)).toEqual([1, 0, 1, 2]);
});

const TYPED = { verification: ["types"], works: ["a1"] };
const withErrors = (...errors) => ({ errors });
const FILES = ["a1", "a2", "a3", "a4"];
const turns = (simulator, wordings) => wordings.reduce((next, wording) => next.edit({ wording }).run(), simulator);

// Each row ends with how many attempts are listed, and how many count.
// prettier-ignore
test.each([
  ["type errors go 4, 3, 2, 1", TYPED, (s) => ["ABCD", "BCD", "CD", "D"].reduce((next, errors) => next.grow(withErrors(...errors)).run(), s.run()), [0, 0]],
  ["like errors in one file go 3, 2, 1", TYPED, (s) => ["AAA", "AA", "A"].reduce((next, errors) => next.grow(withErrors(...[...errors].map((error, n) => `${error} ${n}`))).run(), s.run()), [0, 0]],
  ["a rename goes file by file", { tests: FILES, works: FILES }, (s) => [0, 1, 2, 3].reduce((next, done) => next.grow({ works: FILES.slice(0, done) }).run(), s.run()), [0, 0]],
  ["the right code, then its old test updated", { works: ["a1"] }, (s) => s.run().grow({ works: ["a2"] }).run().editTests({ names: ["a2"] }).run(), [0, 0]],
  ["the same, where the runner says nothing", { works: ["a1"], reports: "nothing" }, (s) => s.run().grow({ works: ["a2"] }).run().editTests({ names: ["a2"] }).run(), [0, 0]],
  ["two wrong fixes, one after the other", {}, (s) => s.edit().run().edit().run(), [1, 2]],
  ["the same, once the second is taken out", {}, (s) => s.edit().run().edit().run().edit(), [2, 2]],
  ["A fails, then B, then A again", {}, (s) => turns(s, [-1, -2, -1, -2]), [2, 2]],
  ["one error is traded for another", TYPED, (s) => ["A", "B", "C"].reduce((next, error) => next.edit(withErrors(error)).run(), s.run()), [2, 3]],
  ["a failure in a sandbox, of code that passes outside", {}, (s) => s.fix("a1").runWith("test a", { exit: EXITS.failed }).run(), [0, 0]],
  ["a stopped round", {}, (s) => s.run().edit().stopAgent().run(), [0, 0]],
  ["a wrong fix after a stopped round", {}, (s) => s.run().edit().stopAgent().run().edit().run(), [0, 1]],
  ["an attempt is recorded after one test was mended and others broke", { tests: FILES, works: FILES.slice(1) }, (s) => s.run().edit({ works: ["a1"] }).run().recordAttempt(), [1, 1]],
])("with max attempts: 2, %s", (_, options, play, expected) => {
  const { failedAttempts, attempts } = play(approved({ limit: 2, ...options })).snapshot();
  expect([failedAttempts.length, attempts.used]).toEqual(expected);
});

test("an attempt that was recorded, and then built on, is not reported as failed", () => {
  const recorded = () => approved().grow().run().recordAttempt("Added the helper");
  const reported = (simulator) => pullRequestDescription(simulator.run().snapshot()).includes("Added the helper");
  expect([reported(recorded().grow({ works: ["a1"] })), reported(recorded().fix("a1"))]).toEqual([false, true]);
});

const BASE = "function total(items) {\n  return 0;\n}\n";
const withBody = (body) => editsOf(hunksOf({ file: "a.js", before: BASE, after: BASE.replace("return 0;", body) }));
const LOOP = "let sum = 0;\nfor (const item of items)\nsum += item.cost;\nreturn sum;";

test.each([
  ["replaced by another", "return items.length;", "return items.length + 1;", true],
  ["undone", LOOP, "return 0;", true],
  ["wrapped by a formatter", "return add(items, 0);", "return add(\n  items,\n  0,\n);", false],
  ["added to", "return add(items);", "check(items);\nreturn add(items);", false],
  ["corrected in one line of four", LOOP, LOOP.replace("cost", "price"), false],
])("a change that was %s is taken out or not", (_, first, second, expected) => {
  expect(isTakenOut(withBody(first), withBody(second))).toBe(expected);
});
