import { expect, test } from "vitest";
import { approved } from "../support/simulator.mjs";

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

test("a first run of another check does not lift the limit", () => {
  const simulator = twoChecks().fix("b1").run("test a").edit().run("test a").run();
  expect(simulator.snapshot()).toMatchObject({ verdict: "hand_back", criteria: [{}, { state: "verified" }] });
});

test("checks that take turns to fail reach the limit", () => {
  const programs = ["a1", "b1", "a1", "b1"].map((name) => ({ works: [name] }));
  expect(usedAfter(twoChecks(), programs)).toEqual([1, 0, 1, 2]);
});
