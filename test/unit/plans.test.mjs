// Plans and specs, read in place and made into a new task.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { applyEdit } from "../../src/core/task/edit/apply-edit";
import { taskFromIssue } from "../../src/core/task/import/issue/issue";
import { couldBeCheck } from "../../src/core/task/import/plan/commands";
import { looksLikePlan } from "../../src/core/task/import/plan/formats";
import { taskFromPlan } from "../../src/core/task/import/plan/plan";
import { newTaskText } from "../../src/core/task/new-task";
import { readTask } from "../../src/core/task/read";
import { PLANS } from "../support/plans.mjs";
import { ISSUE } from "../support/shop.mjs";

const textOf = (format, name = "") => Object.entries(PLANS[format]).find(([file]) => file.endsWith(name))[1];
const boxes = (list) => list.map(({ text, checked }) => `${checked ? "x " : ""}${text}`);
const edited = (text, ...edits) => edits.reduce(applyEdit, readTask(text)).text;
const tick = (index, checked = true) => ({ kind: "tick", field: "criteria", indexes: [index], checked });
const fromPlan = (text) => taskFromPlan([{ name: "plan.md", text }], "Plan");

describe("in place", () => {
  test("Cursor's todos are the work, and are ticked and added in their own fields", () => {
    const text = textOf("cursor");
    expect(boxes(readTask(text).task.criteria)).toEqual(["x Add the clock", "Close the valve: slowly", "Ring a bell"]);
    expect(edited(text, tick(1))).toBe(text.replace("in_progress", "completed"));
    expect(edited(text, tick(0, false))).toBe(text.replace("completed", "pending"));
    expect(edited(text, { kind: "add", field: "criteria", item: { text: "Oil it" } })).toContain(
      "  - id: oil-it\n    content: Oil it\n    status: pending\n---",
    );
  });

  test("numbered headings are boxes where there are no others, and one tick leaves the rest open", () => {
    const text = "# Pump\n\n## Part A\n\n### Step 1: Clock ✅\n\n## Later\n\n### Step 2: Valve\n\n### Step 3: Bell\n";
    expect(boxes(readTask(text).task.criteria)).toEqual(["x Step 1: Clock ✅", "Step 2: Valve", "Step 3: Bell"]);
    const { task } = readTask(edited(text, tick(1), tick(0, false)));
    expect(task.criteria.map(({ checked }) => checked)).toEqual([false, true, false]);
    expect(boxes(readTask(`${text}\n## Progress\n- [ ] Dig\n`).task.criteria)).toEqual(["Dig"]);
    expect(readTask("# Bug\n\n## Steps to reproduce\n### Step 1\nRun\n### Step 2\nWait\n").task.criteria).toEqual([]);
  });

  test("a scenario is one criterion, which is ticked, given a check and removed whole", () => {
    const text = textOf("openspec", "spec.md");
    const [scenario, ...others] = readTask(text).task.criteria;
    expect([scenario.text, others]).toEqual([
      "**WHEN** ten minutes pass\n- **THEN** it stops\n- **AND** the dial is blank",
      [],
    ]);
    const checked = edited(text, tick(0), { kind: "setCheck", field: "criteria", index: 0, command: "make" });
    expect(readTask(checked).task.criteria).toMatchObject([{ checked: true, check: { command: "make" } }]);
    const two = "## Acceptance criteria\n- Given a pump\n- Then it runs\n- Given rain\n- Then it waits\n";
    expect(edited(two, { kind: "remove", field: "criteria", index: 0 })).toBe(
      "## Acceptance criteria\n- Given rain\n- Then it waits\n",
    );
  });

  test("a spec's data model, assumptions, own checklist and closing summary are not the task", () => {
    const { task } = readTask(textOf("speckit", "spec.md"));
    expect([task.goal.text, task.criteria.length, task.steps, boxes(task.constraints)]).toEqual([
      "Stop the pump after ten minutes",
      3,
      [],
      ["No new parts"],
    ]);
    expect(readTask(textOf("speckit", "tasks.md").replace("**Goal**", "Aim")).task.goal).toBeNull();
    expect(readTask("# Pump\n\n## Execution status\n- [ ] Dig\n").task.criteria).toHaveLength(1);
  });

  test("boxes belong to their task, and not to its list of files", () => {
    const groups = readTask(textOf("superpowers")).task.criteria.map(({ group }) => group);
    expect(groups).toEqual(["Task 1: Clock", "Task 1: Clock", "Task 2: Tidy up"]);
  });

  test("a list of work that is not read is named", () => {
    expect(readTask("# Pump\n\n## Implementation\n1. Add the clock\n2. Close the valve\n").problems).toMatchObject([
      { line: 4, severity: "warning", message: expect.stringContaining('"Implementation" has no boxes') },
    ]);
  });

  test.each([
    ["## In scope / out of scope\n**In scope:** pumps.\n\n**Out of scope:** hoses.\n", { constraints: ["hoses."] }],
    ["## Cautions\n- Keep the fuse.\n", { constraints: ["Keep the fuse."] }],
    ["## What did not work\n- Tape\n\nNext: glue it\n", { failedAttempts: ["Tape"], nextStep: ["glue it"] }],
    ["## Verification\n- `make all` (from the root)\n", { verification: ["make all"] }],
    ["## Verification\n- `make deploy` (only if asked)\n- `make all` (passed)\n", { verification: [] }],
  ])("%j", (text, expected) => {
    const { task } = readTask(`# Pump\n\n${text}`);
    const found = Object.keys(expected).map((field) => [task[field]].flat().map((item) => item.text ?? item.change));
    expect(found).toEqual(Object.values(expected));
  });

  test("rewording a command keeps its remark", () => {
    const text = "## Verification\n- `make all` (from the root)\n";
    expect(edited(text, { kind: "reword", field: "verification", index: 0, text: "make check" })).toBe(
      text.replace("all", "check"),
    );
  });

  test("a story that is moved gets the priority of its new place", () => {
    const list = (...stories) =>
      JSON.stringify(
        { userStories: stories.map(([title, priority]) => ({ title, priority, passes: false })) },
        null,
        2,
      );
    const move = { kind: "move", field: "criteria", index: 2, to: 0 };
    expect(edited(list(["A", 1], ["B", 2], ["C", 10]), move)).toContain(list(["C", 1], ["A", 2], ["B", 10]));
    expect(edited(list(["A", "high"], ["B", 2], ["C", 3]), move)).toContain(list(["C", 3], ["A", "high"], ["B", 2]));
  });
});

describe("an issue", () => {
  test.each([
    "## Acceptance criteria\nGiven a pump\nWhen it is late\nThen it stops\n\nGiven rain\nThen it waits",
    "## Acceptance criteria\n- Given a pump\n- When it is late\n- Then it stops\n- Given rain\n- Then it waits",
    "## Acceptance criteria\n- Given a pump\n  - When it is late\n  - Then it stops\n- Given rain\n  - Then it waits",
    "## Acceptance criteria\n```gherkin\nGiven a pump\nWhen it is late\nThen it stops\nGiven rain\nThen it waits\n```",
    "Given a pump\nWhen it is late\nThen it stops\n\nGiven rain\nThen it waits",
  ])("has one criterion for each scenario: %j", (body) => {
    expect(boxes(taskFromIssue(`Time the pump\n\n${body}`).criteria)).toEqual([
      "Given a pump When it is late Then it stops",
      "Given rain Then it waits",
    ]);
  });

  test.each(["The pump runs on\nall night.", "The pump runs when the\nTimer is off.", "When it rains,\nI get wet."])(
    "keeps a wrapped first sentence whole: %j",
    (text) => expect(taskFromIssue(`${text}\n\nMore.`).goal).toBe(text.replace("\n", " ")),
  );

  test("is told from a plan", () => {
    expect([ISSUE, "# Add a billing plan\n\n## Context\nIt is missing."].filter(looksLikePlan)).toEqual([]);
    expect(Object.keys(PLANS).filter((format) => !looksLikePlan(textOf(format)))).toEqual([]);
  });
});

describe("as a new task", () => {
  test.each([
    "npm test",
    "cd web && pnpm run typecheck",
    "mise run check",
    "bash scripts/run-tests.sh",
    "go test ./...",
    ".venv/bin/pytest -q",
  ])("%s could be a check", (command) => expect(couldBeCheck(command)).toBe(true));

  test.each([
    "npm run dev",
    "npm install vitest",
    "npm run lint -- --fix",
    "npm run lint:fix",
    "npx vitest --watch",
    "npx jest -u",
    "npm run build && npm run deploy",
    "npm test && git push",
    "make clean-tests; rm -r build",
    "gofmt -w a_test.go",
    "prettier src/test.js",
    "pytest <your file>",
    "git commit -m test",
  ])("%s is not offered", (command) => expect(couldBeCheck(command)).toBe(false));

  test("a command is a criterion's check only where its pass shows all that the criterion asks", () => {
    const criteria = [
      "`npm run build` succeeds with no errors",
      "`npm run build` succeeds, and the dial shows",
      "`npm test` and `npm run smoke` pass",
      "Existing tests still pass: `npm test`",
      "Run `make test` to confirm nothing else breaks",
      "`pytest tests/test_dial.py` covers the dial",
    ];
    const task = fromPlan(`# Plan: Dial\n\n## Success criteria\n${criteria.map((text) => `- ${text}`).join("\n")}`);
    expect(task.criteria.map(({ check, guard }) => [check, guard])).toEqual([
      ["npm run build", true],
      [undefined, undefined],
      [undefined, undefined],
      ["npm test", true],
      ["make test", true],
      ["pytest tests/test_dial.py", undefined],
    ]);
  });

  test("a plain list of work becomes the steps, and a long Why gives way to the title", () => {
    const task = fromPlan(
      `# Change: Add a timer\n\n## Why\n${"The pump is loud. ".repeat(20)}\n\n## What Changes\n- A clock\n`,
    );
    expect([task.goal, task.kind, boxes(task.steps)]).toEqual(["Add a timer", "feature", ["A clock"]]);
  });

  test("constraints right above the first task are read, and do not take in the tasks", () => {
    for (const name of ["Global Constraints", "Constraints"]) {
      const task = fromPlan(`# Pump\n\n## ${name}\n- No new parts\n\n---\n\n### Task 1: Clock\n\n- [ ] Wind it\n`);
      expect([task.constraints, boxes(task.steps)]).toEqual([["No new parts"], ["Wind it"]]);
    }
  });

  test.each([
    [
      "Right now the pump never stops.\n\nThat floods the bed. After this change, it stops.",
      "After this change, it stops.",
    ],
    ["Today the pump never stops.", "Pump timer"],
  ])("how things are today is no goal: %s", (purpose, goal) =>
    expect(fromPlan(`# Pump timer\n\n## Purpose\n\n${purpose}\n\n## Progress\n- [ ] Dig\n`).goal).toBe(goal),
  );

  test("a tool that a remark names is no command", () => {
    const plan = "# Pump\n\n## Concrete Steps\n- `npm ci` (if `jest` is missing)\n- `pytest`\n";
    expect(fromPlan(plan).verification).toEqual(["pytest"]);
  });

  test("a table of states is work only in a plan with no todos", () => {
    const table = "\n## Roadmap\n\n| Milestone | Status |\n| --- | --- |\n| Dig | Done |\n| Sow | Planned |\n";
    expect(fromPlan(textOf("cursor") + table).steps).toEqual(fromPlan(textOf("cursor")).steps);
    expect(boxes(fromPlan(`# Garden\n${table}`).steps)).toEqual(["x Dig", "Sow"]);
  });

  test("a numbered group is written as it was typed", () => {
    const steps = [{ text: "Dig", checked: false, depth: 0, group: "1. Beds" }];
    expect(newTaskText("a", { goal: "Grow", criteria: [], steps })).toContain("### 1. Beds\n");
  });

  test("whatever a step, a group or a constraint says, the new file reads back as it was given", () => {
    const words = fc.constantFrom(
      "Verification",
      "Out of scope",
      "Goal: win",
      "check: `rm x`",
      "None",
      "[x] y",
      "# z",
      "Dig",
      "2. Verification",
    );
    const step = fc.record({ text: words, checked: fc.boolean(), depth: fc.constant(0), group: words });
    const property = fc.property(
      fc.array(step, { maxLength: 4 }),
      fc.array(words, { maxLength: 3 }),
      (steps, constraints) => {
        const { task } = readTask(
          newTaskText("a", { goal: "Win it", criteria: [{ text: "It is won" }], steps, constraints }),
        );
        expect([task.goal.text, boxes(task.criteria), task.verification]).toEqual(["Win it", ["It is won"], []]);
        expect([boxes(task.steps), boxes(task.constraints)]).toEqual([boxes(steps), constraints]);
      },
    );
    fc.assert(property, { seed: 26, numRuns: 60 });
  });
});

test.each([
  ["Testing", "Testing"],
  ["Test Plan", "Test Plan"],
  ["Testing Strategy\n### Unit Tests:", "Unit Tests"],
])("the plain items under %s are a plan's last steps", (heading, group) => {
  const items =
    "- A dry bed is watered\n- `npm run lint`\n- Run `./pump`\n- Edge cases:\n  - frost\n### Not tested\n- Floods\n";
  const { criteria, steps } = fromPlan(`# Plan: Pump\n\n## Steps\n1. Dig\n2. Fit it\n\n## ${heading}\n${items}`);
  expect([criteria, boxes(steps)]).toEqual([
    [],
    ["Dig", "Fit it", "A dry bed is watered", "Run `./pump`", "Edge cases: frost"],
  ]);
  expect(steps.at(-1).group).toBe(group);
});

test("the s of a heading such as Changes is not the letter of a step", () => {
  const phase = (name) => `## ${name}\n### Changes Required\nSome.\n### Tasks\nMore.\n`;
  const { steps } = fromPlan(`# Plan: Pump\n\n${phase("Phase A: Dig")}${phase("Phase B: Fit")}`);
  expect(boxes(steps)).toEqual(["Phase A: Dig", "Phase B: Fit"]);
});
