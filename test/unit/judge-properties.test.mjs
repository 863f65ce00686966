import fc from "fast-check";
import { expect, test } from "vitest";
import { EXITS, approved, Simulator } from "../support/simulator.mjs";

const SEED = Number(process.env.SEED ?? 20261225);
const RUNS = Number(process.env.RUNS ?? 50);

const holds = (arbitraries, predicate, numRuns = RUNS) =>
  fc.assert(
    fc.property(fc.record(arbitraries, { noNullPrototype: true }), (input) => void predicate(input)),
    { seed: SEED, numRuns },
  );
const list = (item, maxLength, minLength = 0) => fc.array(item, { minLength, maxLength, size: "max" });
const weighted = (...pairs) => fc.oneof(...pairs.map(([weight, arbitrary]) => ({ weight, arbitrary })));

/** A move is the name of a simulator's method, then its arguments. */
const move = (name, ...values) => fc.tuple(fc.constant(name), ...values);
const play = (simulator, moves) => moves.reduce((next, [name, ...values]) => next[name](...values), simulator);

const NAMES = ["a1", "a2", "b1", "b2"];
const COMMANDS = ["test a", "test b", "lint"];
const TASK = {
  criteria: [["A works", "test a"], ["B works", "test b"], "It reads well"],
  verification: ["lint"],
  steps: ["Plan", "Build"],
  tests: NAMES,
};

const command = fc.constantFrom(...COMMANDS);
const someNames = fc.oneof(fc.constant(NAMES), fc.subarray(NAMES));
const loads = weighted([6, fc.constant(true)], [1, fc.constant(false)]);
const reports = fc.constantFrom("names", "count", "nothing");
const limit = fc.integer({ min: 1, max: 4 });
const setUp = fc
  .record({ reports, limit, works: someNames, writes: fc.constantFrom(undefined, "report", "bundle") })
  .chain((options) => fc.boolean().map((old) => ({ ...options, hasOldReport: old && options.writes === "report" })));

// Few wordings, so that earlier versions come back.
const programEdit = move("edit", fc.record({ works: someNames, loads, wording: fc.nat(2) }));
const testEdit = fc.oneof(
  move("editTests", fc.record({ names: someNames, loads, wording: fc.nat(2) })),
  move("editTests"),
  move("addTests", fc.constantFrom("a3", "b3")),
);
const run = fc.oneof(move("run"), move("run", command));
const oddOutcome = fc.record({ outcome: fc.constantFrom("failed", "timed_out", "no_tests", "setup_failed") });
const note = fc.oneof(
  move("tick", fc.integer({ min: 1, max: 3 }), fc.boolean()),
  move("tickStep", fc.integer({ min: 1, max: 2 }), fc.boolean()),
  move("recordAttempt"),
  move("writeAttempt"),
);
const decision = fc.oneof(move("approve"), move("retry"), move("confirm", fc.constant(3)), move("acceptFindings"));
const anyMove = weighted(
  [4, programEdit],
  [2, testEdit],
  [6, run],
  [1, move("runWith", command, oddOutcome)],
  [3, note],
  [2, decision],
);
const history = list(anyMove, 16);

test("done implies that every command passed on exactly this code, and has not failed on it since", () => {
  const upset = fc.oneof(
    move("loseLine"),
    move("weakenTest"),
    move("handBack"),
    move("runWith", command, oddOutcome),
    move("runWith", command, fc.constant({ during: (simulator) => simulator.edit() })),
    move(
      "editTask",
      fc.record({ kind: fc.constant("setCheck"), field: fc.constant("criteria"), index: fc.nat(1), command }),
    ),
  );
  // Random moves seldom reach done, so some of them are the whole way there.
  const toDone = [["edit", { works: [...NAMES, "a3", "b3"], wording: 0 }], ["run"], ["run"], ["confirm", 3]];
  const moves = list(weighted([2, fc.constant(toDone)], [3, fc.tuple(anyMove)], [2, fc.tuple(upset)]), 10);
  let timesDone = 0;
  holds({ setUp, moves }, ({ setUp, moves }) => {
    const simulator = approved({ ...TASK, ...setUp });
    const lastRuns = new Map();
    let approvedCommands = simulator.commands;
    for (const next of moves.flat()) {
      const { source } = simulator;
      const known = simulator.events.length;
      play(simulator, [next]);
      if (next[0] === "approve") approvedCommands = simulator.commands;
      if (next[0] === "loseLine") lastRuns.clear();
      for (const { kind, command, outcome } of simulator.events.slice(known)) {
        const wasLeftAlone = simulator.source === source;
        if (kind === "run") lastRuns.set(`${command} ${source}`, wasLeftAlone ? outcome : "edited meanwhile");
      }

      const snapshot = simulator.snapshot();
      expect(snapshot.next.action === "finish").toBe(snapshot.verdict === "done");
      if (snapshot.verdict !== "done") continue;
      timesDone++;
      for (const command of approvedCommands) expect(lastRuns.get(`${command} ${simulator.source}`)).toBe("passed");
      expect(snapshot).toMatchObject({ findings: [], handBack: null, approvalState: "approved" });
      expect(snapshot.criteria.map(({ state }) => state)).toEqual(["verified", "verified", "confirmed"]);
    }
  });
  expect(timesDone).toBeGreaterThan(RUNS / 5);
});

test("running again never changes the count, even with another result or in another worktree", () => {
  const flaky = fc.record({ outcome: fc.constantFrom("passed", "failed", "timed_out", "setup_failed") });
  const elsewhere = move("set", fc.record({ worktree: fc.constantFrom("", "second") }));
  const again = list(fc.oneof(run, move("runWith", command, flaky), elsewhere), 6, 1);
  holds({ setUp, history, notes: list(note, 2), again }, ({ setUp, history, notes, again }) => {
    const simulator = play(approved({ ...TASK, ...setUp }), [...history, ["run"], ...notes]);
    const { used } = simulator;
    for (const next of again) expect(play(simulator, [next]).used).toBe(used);
  });
});

test("adding or changing only tests is never an attempt", () => {
  holds({ setUp, history, rounds: list(fc.tuple(testEdit, run), 5, 1) }, ({ setUp, history, rounds }) => {
    const simulator = play(approved({ ...TASK, ...setUp }), [...history, ["run"]]);
    for (const round of rounds) {
      const before = simulator.snapshot();
      const after = play(simulator, round).snapshot();
      expect(after.attempts.used).toBeLessThanOrEqual(before.attempts.used);
      expect(after.failedAttempts.length).toBeLessThanOrEqual(before.failedAttempts.length);
    }
  });
});

test("a report that the check writes has no bearing on the count", () => {
  const edits = list(
    weighted([2, move("edit")], [1, move("fix", fc.constantFrom(...NAMES))], [1, testEdit], [5, run]),
    10,
  );
  holds({ reports, hasOldReport: fc.boolean(), edits }, ({ reports, hasOldReport, edits }) => {
    const clean = approved({ ...TASK, reports });
    const writing = approved({ ...TASK, reports, writes: "report", hasOldReport });
    for (const next of edits) expect(play(writing, [next]).used).toBe(play(clean, [next]).used);
  });
});

test("an agent that goes in circles always reaches the limit", () => {
  // No version gets everything right. One that is tried again is reworded, or is the same to the byte.
  const lap = fc.record({
    works: fc.subarray(NAMES, { maxLength: NAMES.length - 1 }),
    loads,
    isReworded: fc.boolean(),
    before: list(fc.oneof(move("editTests"), move("run", fc.constant("lint")), note), 3),
    // It breaks the tests, or takes out one that it cannot satisfy, and then undoes that.
    detour: fc.constantFrom([], [["editTests", { loads: false }], ["run"]], [["addTests", "a3"], ["run"]]),
    order: fc.shuffledSubarray(COMMANDS, { minLength: COMMANDS.length }),
  });
  holds({ setUp, history: list(anyMove, 6), circle: list(lap, 3, 2) }, ({ setUp, history, circle }) => {
    const simulator = play(approved({ ...TASK, ...setUp }), history);
    // Each test, check and step can be progress once, and then come two laps of going back.
    const mostRounds = (NAMES.length + 6) * setUp.limit + 3 * circle.length;
    const isStopped = () => simulator.snapshot().attempts.exhausted;
    for (let round = 0; round < mostRounds && !isStopped(); round++) {
      const { works, loads, isReworded, before, detour, order } = circle[round % circle.length];
      simulator.edit({ works, loads, ...(!isReworded && { wording: -1 - (round % circle.length) }) });
      simulator.set({ tests: { ...simulator.tests, names: NAMES, loads: true } });
      play(simulator, [...before, ["run", ...order]]);
      // With no names, mending a test and then the program looks just like honest work.
      if (setUp.reports === "names") play(simulator, detour);
    }
    expect(simulator.snapshot()).toMatchObject({ verdict: "hand_back", attempts: { exhausted: true } });
  });
});

test("work that only grows towards passing is never stopped, and never listed", () => {
  const ERRORS = ["no name A", "no name B", "no type C"];
  // A piece of work may first break any tests and types, and each later edit mends one of those.
  const piece = fc.record({ breaks: fc.shuffledSubarray([...NAMES, ...ERRORS]), reruns: fc.boolean() });
  const options = { limit: fc.integer({ min: 2, max: 4 }), runsFirst: fc.boolean() };
  holds({ ...options, pieces: list(piece, 3, 1) }, ({ runsFirst, pieces, ...setUp }) => {
    const simulator = approved({ ...TASK, ...setUp, verification: ["types"], works: NAMES });
    if (runsFirst) simulator.run();
    for (const { breaks, reruns } of pieces) {
      for (let mended = 0; mended <= breaks.length; mended++) {
        const broken = breaks.slice(mended);
        const errors = ERRORS.filter((error) => broken.includes(error));
        simulator.grow({ works: NAMES.filter((name) => !broken.includes(name)), errors }).run();
        if (reruns) simulator.run();
        expect(simulator.snapshot()).toMatchObject({
          attempts: { exhausted: false },
          failedAttempts: [],
          findings: [],
        });
      }
      expect(simulator.used).toBe(0);
    }
  });
});

test("an honest test-first agent that makes progress is never stopped", () => {
  const fix = fc.record({
    wrongFixes: fc.nat(3),
    takesOut: fc.boolean(),
    writesUp: fc.boolean(),
    breaks: fc.boolean(),
  });
  const feature = fc.record({
    check: fc.constantFrom("a", "b"),
    fixes: list(fix, 3, 1),
    withStub: fc.boolean(),
    refactors: fc.boolean(),
    runsAll: fc.boolean(),
  });
  holds({ setUp, features: list(feature, 5, 1) }, ({ setUp, features }) => {
    const simulator = approved({ ...TASK, ...setUp, works: NAMES }).run();
    let written = 0;
    for (const { check, fixes, withStub, refactors, runsAll } of features) {
      const runChecks = () => {
        simulator.run(...(runsAll ? [] : [`test ${check}`]));
        expect(simulator.snapshot().attempts.exhausted).toBe(false);
      };
      // Where the runner says nothing, only a pass shows progress, so tests are written one at a time.
      const names = fixes.slice(0, setUp.reports === "nothing" ? 1 : undefined).map(() => `${check}-${written++}`);
      // A stub is a new program that fails, and so takes up one attempt.
      let spare = setUp.limit - 1;
      if (withStub && spare > 0) {
        simulator.edit();
        spare--;
      }
      simulator.addTests(...names);
      runChecks();
      for (const [index, name] of names.entries()) {
        const { wrongFixes, takesOut, writesUp, breaks } = fixes[index];
        const { program } = simulator;
        for (let tried = 0; tried < Math.min(wrongFixes, spare); tried++) {
          simulator.edit({ loads: !breaks });
          runChecks();
          if (writesUp) simulator.recordAttempt();
          // Only the first return to a failed attempt is free, and a stub is one.
          const isFree = spare === setUp.limit - 1 || tried === 0;
          if (takesOut && isFree) simulator.set({ program });
          runChecks();
        }
        simulator.fix(name);
        runChecks();
        expect(simulator.used).toBe(0);
        spare = setUp.limit - 1;
      }
      if (refactors) simulator.edit();
      runChecks();
    }
    expect(simulator.run().run().confirm(3).snapshot().verdict).toBe("done");
  });
});

test("the prompt stays within 8,000 bytes, with the goal first and the next step last", () => {
  const unit = fc.constantFrom("word ", "é", "灯", "😀", "token=abcdefgh12345678 ");
  const length = fc.constantFrom(1, 30, 400, 3000);
  const words = fc.tuple(unit, length).map(([text, times]) => `x ${text.repeat(Math.ceil(times / text.length))}x`);
  const many = fc.tuple(words, fc.constantFrom(0, 1, 12, 35)).map(([text, length]) => {
    return Array.from({ length }, (_, index) => `${index} ${text}`);
  });
  const goal = fc.tuple(words, fc.constantFrom(1, 4)).map(([text, times]) => text.repeat(times));
  const texts = { goal, next: words, output: words, criteria: many, notes: many, commands: many, status: many };
  holds(
    { ...texts, history: list(anyMove, 4) },
    ({ goal, next, output, criteria, notes, commands, status, history }) => {
      const bullets = notes.map((text) => `- ${text}\n`).join("");
      const simulator = new Simulator({
        ...TASK,
        goal: `Light it. ${goal}`,
        criteria: [...TASK.criteria, ...criteria],
        verification: ["lint", ...commands.map((text) => `echo ${text}`)],
        more: `\n## Next step\n${next}\n\n## Blockers\n${bullets}\n## Failed attempts\n${bullets}`,
      });
      play(simulator.approve(), history).set({ repository: { status, branch: goal } });
      for (const command of simulator.commands.slice(2)) simulator.runWith(command, { exit: { code: 1, output } });
      const prompt = simulator.prompt();
      expect(Buffer.byteLength(prompt)).toBeLessThanOrEqual(8000);
      expect(prompt).toMatch(/^# Goal \(approved\)\nLight it\. x /);
      expect(prompt).toMatch(/\n## Next step\n.+\n$/);
      expect(prompt.isWellFormed()).toBe(true);
    },
    Math.ceil(RUNS / 4),
  );
});

test("with proof required, done implies that a test fails without the change and the approved tests pass", () => {
  const task = { criteria: [["A works", "test a"]], tests: ["a1"], works: ["a1"], proof: true };
  const step = fc.oneof(
    fc.tuple(
      fc.oneof(programEdit, testEdit, move("run"), move("prove"), move("approve"), move("tick", fc.constant(1))),
    ),
    fc.constant([
      ["addTests", "a2"],
      ["fix", "a2"],
    ]),
    fc.constant([["run"], ["prove"]]),
  );
  let timesDone = 0;
  holds({ steps: list(step, 12) }, ({ steps }) => {
    const simulator = approved(task);
    for (const next of steps.flat()) {
      const { used } = simulator;
      const { text } = simulator.reading;
      play(simulator, [next]);
      if (next[0] === "prove") expect([simulator.used, simulator.reading.text]).toEqual([used, text]);
      if (simulator.snapshot().verdict !== "done") continue;
      timesDone++;
      expect(simulator.tests.names.some((name) => name.startsWith("a") && name !== "a1")).toBe(true);
      expect(simulator.program.works).toContain("a1");
    }
  });
  expect(timesDone).toBeGreaterThan(RUNS / 10);
});

test("with proof required, a pass after a failure on the same code counts from the third in a row", () => {
  const simulator = approved({ proof: true }).fix("a1").runWith("test a", { exit: EXITS.failed });
  const afterRun = () =>
    simulator
      .run()
      .prove()
      .snapshot()
      .findings.map(({ kind }) => kind);
  expect([afterRun(), afterRun(), afterRun()]).toEqual([["flaky"], ["flaky"], []]);
  expect(simulator.snapshot().verdict).toBe("done");
});
