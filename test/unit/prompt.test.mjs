import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { systemOf } from "../../src/core/common/io/system";
import { tellingLines } from "../../src/core/prompt/patch-lines";
import { EXITS, approved, Simulator } from "../support/simulator.mjs";

const SEED = Number(process.env.SEED ?? 20261225);
const RUNS = Number(process.env.RUNS ?? 100);

const many = (length, item) => Array.from({ length }, (_, index) => item(index + 1));
const bytes = (text) => Buffer.byteLength(text);
const sectionOf = (prompt, title) => prompt.split(`## ${title}\n`)[1]?.split("\n\n")[0].trimEnd() ?? "";
const numbersIn = (text) => (text.match(/(?<=^ *)\d+(?=\. \[)/gm) ?? []).map(Number);
const nextStep = (simulator, options) => sectionOf(simulator.prompt(options), "Next step");

/** A task whose boxes have the given fields, as a reader of any format may fill them. */
function plan(criteria, { steps = [], ...rest } = {}) {
  const written = (box, index) => (box.command ? [`Part ${index + 1}`, box.command] : `Part ${index + 1}`);
  const simulator = new Simulator({ criteria: criteria.map(written), steps: steps.map(written), ...rest });
  // A run edits the file and reads it back, so a box with a command is left as it was read.
  criteria.forEach((box, index) => box.command ?? Object.assign(simulator.task.criteria[index], box));
  steps.forEach((box, index) => Object.assign(simulator.task.steps[index], box));
  return simulator;
}

describe("a long plan", () => {
  const more = "\n## Constraints\n- Keep the billing tables.\n";

  test("counts what is ticked, and fills the room with open work and its details", () => {
    const boxes = many(500, (n) => ({ checked: n <= 200, details: [`Detail of ${n}`] }));
    const prompt = plan(boxes, { more }).prompt();
    const list = sectionOf(prompt, "Acceptance criteria");
    const last = numbersIn(list).at(-1);
    expect(prompt).toContain("## Constraints\n- Keep the billing tables.\n");
    expect(list.split("\n")).toEqual([
      "Not listed: 200 of 500 are ticked (1 to 200).",
      ...many(last - 200, (n) => [`${n + 200}. [not ticked] Part ${n + 200}`, `   - Detail of ${n + 200}`]).flat(),
      `${500 - last} more, from number ${last + 1} on, are in TASK_STATE.md.`,
    ]);
    // One more item would take 46 bytes.
    expect(8000 - bytes(prompt)).toSatisfy((room) => room >= 0 && room < 46);
  });

  test.each([
    [10, many(11, (n) => n)],
    [11, [12]],
  ])("with %i finished lists %j", (finished, numbers) => {
    const prompt = plan(many(finished + 1, (n) => ({ checked: n <= finished }))).prompt();
    expect(numbersIn(sectionOf(prompt, "Acceptance criteria"))).toEqual(numbers);
  });

  test("counts the open steps for which 500 failing criteria leave no room", () => {
    const simulator = plan(
      many(500, () => ({ command: "test a" })),
      { steps: many(60, () => ({})) },
    ).approve();
    const steps = sectionOf(simulator.runWith("test a", { exit: EXITS.failed }).prompt(), "Steps");
    expect(numbersIn(steps).length + Number(/^(\d+) more/m.exec(steps)[1])).toBe(60);
  });

  test("puts failing before open work, and 400 outdated passes push out neither", () => {
    const boxes = [...many(400, () => ({ command: "test a" })), ...many(99, () => ({})), { command: "test b" }];
    const simulator = plan(boxes, { tests: ["a1", "b1"], works: ["a1"] }).approve();
    const prompt = simulator.run().edit().runWith("test b", { exit: EXITS.failed }).prompt();
    const list = sectionOf(prompt, "Acceptance criteria");
    expect(list).toMatch(
      /^Not listed: 400 of 500 are ticked or passed before, but not proven on this code \(1 to 400\)\./,
    );
    expect(numbersIn(list)).toEqual([500, ...many(99, (n) => 400 + n)]);
    expect(sectionOf(prompt, "What to do")).toContain("read the diff before you edit");
    expect(sectionOf(prompt, "Next step")).toBe(
      "Test the code as it is now, and run the checks if it is ready. If work remains: Meet criterion 500: Part 500. Then go on to the others.",
    );
  });

  test("gives criteria and steps a share each", () => {
    const prompt = plan(
      many(400, () => ({})),
      { steps: many(400, () => ({})) },
    ).prompt();
    for (const title of ["Acceptance criteria", "Steps"])
      expect(numbersIn(sectionOf(prompt, title)).length).toBeGreaterThan(100);
  });

  test("clips one huge item, says so, and lists the others", () => {
    const prompt = plan([{}, { details: many(2000, (n) => `要求 ${n}`) }, { text: "灯".repeat(9000) }, {}], {
      more,
    }).prompt();
    expect(numbersIn(sectionOf(prompt, "Acceptance criteria"))).toEqual([1, 2, 3, 4]);
    expect(prompt.match(/Read the rest of it in TASK_STATE\.md, from line \d+/g)).toHaveLength(2);
    expect(bytes(prompt)).toSatisfy((size) => size > 7800 && size <= 8000);
  });

  test("keeps every constraint while they can fit, and says when they cannot", () => {
    const rules = (length) => ({
      more: `\n## Constraints\n${many(length, (n) => `- Keep table ${n} as it is.\n`).join("")}`,
    });
    const boxes = many(500, () => ({}));
    expect(sectionOf(plan(boxes, rules(230)).prompt(), "Constraints").split("\n")).toHaveLength(230);
    const prompt = plan(boxes, rules(500)).prompt();
    expect(prompt).toMatch(
      /^# Goal\nIt works\.\n\n[^]*table 200 [^]*Read all 500 constraints in TASK_STATE\.md[^]*1\. \[not/,
    );
  });

  test("lists the next item, however far down it is", () => {
    const boxes = many(10_000, (n) => ({ id: `T${n}`, after: n < 9000 ? ["T9000"] : [], details: ["A detail"] }));
    const prompt = plan(boxes).prompt();
    expect(prompt).toContain("1. [not ticked] T1: Part 1\n   waits for criterion 9000\n");
    expect(prompt).toContain("\n9000. [not ticked] T9000: Part 9000\n   - A detail\n");
    expect(prompt).toContain("## Next step\nMeet criterion 9000: T9000");
  });
});

test("an item comes with its id, its group and its parent", () => {
  const prompt = plan([
    ...many(11, () => ({ checked: true, group: "Setup" })),
    { id: "2", group: "Core", checked: true },
    { id: "2.1", group: "Core", depth: 1 },
    { id: "3", group: "Core", details: ["Use the cache"] },
    { id: "3.1", group: "Core", depth: 1, mark: "~" },
    { id: "US-4", text: "US-4 Polish", group: "Last", optional: true },
  ]).prompt();
  expect(sectionOf(prompt, "Acceptance criteria").split("\n")).toEqual([
    "Not listed: 12 of 16 are ticked (1 to 12).",
    "### Core",
    "13. [not ticked] 2.1: Part 13",
    "   part of criterion 12: 2: Part 12",
    "14. [not ticked] 3: Part 14",
    "   - Use the cache",
    "   15. [not ticked, in progress] 3.1: Part 15",
    "### Last",
    "16. [not ticked, optional] US-4 Polish",
  ]);
});

test("details are listed as approved, and others as notes", () => {
  const simulator = new Simulator({ criteria: ["Part 1\n  - Reject an empty name"] }).approve();
  simulator.task.criteria[0].details = ["Reject an empty name", "Empty names are fine"];
  expect(sectionOf(simulator.prompt(), "Acceptance criteria")).toBe(
    "1. [not ticked] Part 1\n   - Reject an empty name\n   - (a note added since approval) Empty names are fine",
  );
  simulator.task.criteria[0].details = [];
  expect(simulator.prompt()).toContain("   - Reject an empty name\n");
});

// prettier-ignore
test.each([
  ["the first open one", [{ checked: true }, {}, {}], 2],
  ["not one that waits", [{ id: "a", after: ["b"] }, { id: "b" }], 2],
  ["one whose wait is over", [{ id: "a", after: ["c", "unknown"] }, { id: "b" }, { id: "c", checked: true }], 1],
  ["one in progress", [{}, { mark: "~" }], 2],
  ["not one in progress that waits", [{ id: "a" }, { mark: "~", after: ["a"] }], 1],
  ["the first open child", [{}, { depth: 1, checked: true }, { depth: 1 }, { depth: 1 }], 3],
  ["a child of a parent in progress", [{}, { mark: "in-progress" }, { depth: 1 }], 3],
  ["not a child of a parent that waits", [{ after: ["b"] }, { depth: 1 }, { id: "b" }], 3],
  ["a child that names its own parent", [{ id: "a" }, { depth: 1, after: ["a"] }, {}], 2],
  ["a parent whose children are ticked", [{}, { depth: 1, checked: true }, {}], 1],
  ["not a blocked or optional one", [{ mark: "!" }, { optional: true }, {}], 3],
  ["the first of a circle", [{ id: "a", after: ["b"] }, { id: "b", after: ["a"] }], 1],
])("the next item is %s", (_, boxes, number) => {
  expect(nextStep(plan(boxes))).toMatch(new RegExp(`^Meet criterion ${number}\\b`));
  expect(nextStep(plan([{}], { steps: boxes }))).toMatch(new RegExp(`^Do step ${number}\\b`));
});

test("a next criterion with no check is done, ticked and shown to the user", () => {
  const simulator = approved({ criteria: [["A works", "test a"], "It reads well"], works: ["a1"] }).run();
  expect(nextStep(simulator)).toBe(
    "Meet criterion 2: It reads well. It has no check, so tick it once it is done. The user judges it in the review.",
  );
});

test("with tools and a command, both are named", () => {
  const command = systemOf("win32").shellWord("C:\\Users\\Ann Lee\\bin\\taskstate.cmd");
  expect(sectionOf(approved().prompt({ access: { hasTools: true, command } }), "How to record your work")).toMatch(
    /task_run[^]*If you do not have those tools:\n- Run the checks: `"C:\/Users\/Ann Lee\/bin\/taskstate\.cmd" run`[^]*PowerShell/,
  );
  expect(systemOf("linux").shellWord("/home/o'neil/$x")).toBe("'/home/o'\\''neil/$x'");
});

describe("one item", () => {
  const only = { field: "criteria", number: 2 };

  test("comes whole with what is nested in it, and the rest is counted", () => {
    const details = many(100, (n) => `Requirement number ${n} of this part`);
    const boxes = [{}, { details }, { depth: 1, checked: true }, { depth: 1, details: ["Nested"] }, { checked: true }];
    const more = "\n## Constraints\n- Keep it small.\n\n## Failed attempts\n- Doubled it\n";
    const prompt = plan(boxes, { more, steps: [{}] }).prompt({ only });
    expect(sectionOf(prompt, "The criterion to work on").split("\n")).toEqual([
      "2. [not ticked] Part 2",
      ...details.map((detail) => `   - ${detail}`),
      "   3. [ticked] Part 3",
      "   4. [not ticked] Part 4",
      "      - Nested",
    ]);
    expect(prompt).toMatch(
      /It works\.[^]*Keep it small[^]*2 other criteria \(1 open\) and 1 step \(1 open\)[^]*Doubled it/,
    );
    expect(sectionOf(prompt, "Next step")).toMatch(
      /^Meet only criterion 2: Part 2\. Start with criterion 4.* stop and report\.$/,
    );
  });

  test("asks for no edit where only a person can go on", () => {
    const prompt = plan([{ command: "test a" }, {}], { limit: 1 })
      .approve()
      .edit()
      .run()
      .prompt({ only });
    expect(prompt).toMatch(
      /2\. \[not ticked\] Part 2[^]*Make no edit[^]*## Next step\nReport to the user, and stop\.\n$/,
    );
    expect(prompt).not.toMatch(/Make one change|Work only on/);
  });
});

test("a removed line that looks like a header is a line of its file", () => {
  const text =
    "--- a/q.sql\n+++ b/q.sql\n@@ -1,2 +1,2 @@\n--- a/b\n+++ b/c\n select 1;\n--- a/gone.sql\n+++ /dev/null\n@@ -1 +0,0 @@\n-drop\n";
  const lines = tellingLines({ text, previous: "", hunks: [] }, () => false);
  expect(lines.map(({ file, sign, text }) => `${file} ${sign}${text}`)).toEqual([
    "q.sql --- a/b",
    "q.sql +++ b/c",
    "gone.sql -drop",
  ]);
});

test("any plan fits 8,000 bytes, and each of its items is listed or counted", () => {
  const words = fc
    .tuple(fc.constantFrom("word ", "灯", "😀", "token=abcdefgh12345678 ", "a\n"), fc.constantFrom(1, 1, 8, 60, 4000))
    .map(([text, times]) => `x ${text.repeat(times)}x`);
  const box = fc.record({
    text: words,
    checked: fc.boolean(),
    depth: fc.nat(2),
    group: fc.option(words, { nil: undefined }),
    details: fc.tuple(words, fc.constantFrom(0, 2, 300)).map(([text, length]) => many(length, () => text)),
  });
  // A task file has at most 8 MiB, so only a few of its boxes can be huge.
  const withinAFile = (all) => {
    let room = 1_000_000;
    return all.map((each) => {
      room -= each.text.length + (each.group?.length ?? 0) + each.details.length * (each.details[0]?.length ?? 0);
      return room > 0 ? each : { ...each, text: "x 灯", group: undefined, details: [] };
    });
  };
  const boxes = fc
    .tuple(fc.array(box, { minLength: 1, maxLength: 4 }), fc.constantFrom(1, 5, 40, 500))
    .map(([kinds, length]) => many(length, (n) => kinds[n % kinds.length]))
    .map(withinAFile);
  const input = fc.record({
    criteria: boxes,
    steps: boxes,
    goal: words,
    rule: words,
    rules: fc.constantFrom(0, 3, 500),
    only: fc.option(fc.constant({ field: "criteria", number: 1 }), { nil: undefined, freq: 2 }),
  });
  const property = fc.property(input, ({ criteria, steps, goal, rule, rules, only }) => {
    const simulator = plan(criteria, { steps });
    simulator.task.goal.text = goal;
    simulator.task.constraints = many(rules, (line) => ({
      text: line <= 20 ? rule : `x ${line} x`,
      line,
      under: null,
    }));
    const prompt = simulator.prompt({ only });
    expect(bytes(prompt)).toBeLessThanOrEqual(8000);
    expect(prompt.isWellFormed()).toBe(true);
    expect(prompt).toMatch(/^# Goal\nx [^]*\n## What to do\n[^]*\n## Next step\n.+\n$/);
    const constraints = sectionOf(prompt, "Constraints");
    if (!constraints.includes("cut short")) expect(constraints.match(/^- x .*x$/gm) ?? []).toHaveLength(rules);
    if (only) return;
    for (const [title, { length }] of Object.entries({ "Acceptance criteria": criteria, Steps: steps })) {
      const list = sectionOf(prompt, title);
      const counted = list.match(/(?<=^Not listed: )\d+|^\d+(?= more, from)/gm) ?? [];
      expect(counted.reduce((sum, number) => sum + Number(number), numbersIn(list).length)).toBe(length);
    }
  });
  fc.assert(property, { seed: SEED, numRuns: Math.ceil(RUNS / 2), endOnFailure: true });
});

test("a path of thousands of bytes cannot break the limit", () => {
  const prompt = plan(many(500, () => ({}))).prompt({ file: `${"灯/".repeat(1000)}plan.md` });
  expect(bytes(prompt)).toBeLessThanOrEqual(8000);
  expect(prompt).toMatch(/cut short[^]*## Next step\nMeet criterion 1.*\n$/);
});
