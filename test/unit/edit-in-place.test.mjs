import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { applyEdit, contentOf } from "../../src/core/task/edit/apply-edit";
import { neighbourPlace } from "../../src/core/task/edit/move";
import { newTaskText, titleFor } from "../../src/core/task/new-task";
import { readTask } from "../../src/core/task/read";
import { FORMS, LOOSE_FORMS } from "../support/forms.mjs";

const SEED = Number(process.env.SEED ?? 20261226);
const RUNS = Number(process.env.RUNS ?? 6);
const PROSE = ["criteria", "steps", "constraints", "stopWhen", "blockers", "failedAttempts"];
const CODE = ["verification", "allow", "forbid", "inputs", "testFiles", "junit"];
const LISTS = [...PROSE, ...CODE];

const edited = (text, ...edits) => edits.reduce(applyEdit, readTask(text));
const texts = (task, field) => task[field].map((item) => item.text ?? item.change);
const check = (arbitrary, body) =>
  fc.assert(
    fc.property(arbitrary, (value) => void body(value)),
    { seed: SEED, numRuns: RUNS },
  );
const windows = (text) => `\uFEFF${text.replace("\uFEFF", "").replace(/\r?\n/g, "\r\n")}`;

const FRAGMENTS = [
  "word",
  " ",
  "\n",
  "\n\n",
  "\n- ",
  "[x] ",
  "## Goal",
  "check: ",
  " # ",
  "`",
  "|",
  "<!--",
  '"',
  "é",
  "__init__.py",
  "None",
];
const prose = fc
  .array(fc.constantFrom(...FRAGMENTS), { minLength: 1, maxLength: 5 })
  .map((parts) => parts.join(""))
  .filter((text) => text.trim());
const code = fc.constantFrom("make", "Make all", "lib/**/*.{js,ts}", "a, b", 'echo "`date`" # x: y', "my docs/*");

describe.each(Object.entries({ ...FORMS, ...LOOSE_FORMS }))("in %s", (name, typed) => {
  const { task, boxesAreCriteria } = readTask(typed);
  const items = LISTS.flatMap((field) => task[field].map((_, index) => ({ field, index })));
  const files = fc.constantFrom(typed, windows(typed));
  const keepsLineEnds = (before, after) => {
    if (before.includes("\n")) expect(after).not.toMatch(before.includes("\r\n") ? /(?<!\r)\n/ : /\r/);
    expect(after.lastIndexOf("\uFEFF")).toBe(before.lastIndexOf("\uFEFF"));
  };

  if (items.length > 0)
    test("any item can be reworded", () => {
      check(fc.tuple(files, fc.constantFrom(...items), prose, code), ([file, { field, index }, words, command]) => {
        const text = CODE.includes(field) ? command : words;
        const after = edited(file, { kind: "reword", field, index, text });
        expect(texts(after.task, field)).toEqual(texts(task, field).with(index, text));
        keepsLineEnds(file, after.text);
      });
    });

  if (items.length > 0)
    test("any item can be removed, alone", () => {
      for (const { field, index } of items) {
        const after = edited(index % 2 ? typed : windows(typed), { kind: "remove", field, index });
        expect(contentOf(after.task, field)).toEqual(contentOf(task, field).toSpliced(index, 1));
      }
    });

  test("every list takes an item, and gives it up again", () => {
    for (const field of LISTS.filter((list) => list !== "steps" || !boxesAreCriteria)) {
      const added = edited(windows(typed), { kind: "add", field, item: { text: "more" } });
      const index = texts(added.task, field).indexOf("more");
      expect(texts(added.task, field).toSpliced(index, 1)).toEqual(texts(task, field));
      expect(texts(applyEdit(added, { kind: "remove", field, index }).task, field)).toEqual(texts(task, field));
    }
  });

  test.each(["title", "goal", "nextStep", "maxAttempts", "status"])("the %s can be set, removed and set", (field) => {
    const set = (text) => ({ kind: "setText", field, text });
    const removed = edited(typed, set("7"), { kind: "remove", field, index: 0 });
    // What ranked below the value takes its place: notes under a key, or the heading over a record.
    const left = { "sections of notes": task[field]?.text, "yaml, fenced": field === "title" ? "Notes" : undefined };
    expect(removed.task[field]?.text).toBe(left[name]);
    expect(applyEdit(removed, set("8")).task[field].text).toBe("8");
  });

  test("any title and goal read back", () => {
    check(fc.tuple(files, fc.constantFrom("title", "goal"), prose, prose), ([file, field, first, text]) => {
      const after = edited(file, { kind: "setText", field, text: first }, { kind: "setText", field, text });
      expect(after.task[field].text).toBe(text);
      keepsLineEnds(file, after.text);
    });
  });

  if (task.failedAttempts.length > 0)
    test("a result can be changed, cleared and given", () => {
      check(fc.tuple(files, prose), ([file, result]) => {
        const set = (result) => ({ kind: "setResult", field: "failedAttempts", index: 0, result });
        const isTable = name.includes("table");
        const changed = edited(file, set(isTable ? `Attempt: 1; Resolution: ${result}` : result));
        const cleared = applyEdit(changed, set(null));
        expect(cleared.task.failedAttempts).toMatchObject([{ change: task.failedAttempts[0].change, result: null }]);
        if (!isTable) expect(applyEdit(cleared, set(result)).task.failedAttempts[0].result).toBe(result);
      });
    });

  if (name in FORMS)
    test("a move and its reverse give back the bytes", () => {
      const place = fc.nat(2);
      check(fc.tuple(files, place, place), ([file, index, to]) => {
        const three = edited(file, { kind: "add", field: "criteria", item: { text: "Third", check: "make" } });
        const moved = applyEdit(three, { kind: "move", field: "criteria", index, to });
        expect(contentOf(moved.task, "criteria")[to]).toEqual(contentOf(three.task, "criteria")[index]);
        expect([...moved.text].sort()).toEqual([...three.text].sort());
        expect(applyEdit(moved, { kind: "move", field: "criteria", index: to, to: index }).text).toBe(three.text);
      });
    });

  if (name in FORMS)
    test.each([
      ["make\nmake test", "make && make test"],
      ["for n in 1 2; do\n  make # twice\ndone", /^set -e\n|^for .* && done$/s],
      ['node -e "\n  go()\n\n"', 'set -e\nnode -e "\n  go()\n\n"'],
    ])("the check %j comes back as typed, and any line can fail it", (command, runs) => {
      const set = { kind: "setCheck", field: "criteria", index: 0, command };
      const after = edited(typed, set, { kind: "add", field: "criteria", item: { text: "New", check: command } });
      for (const index of [0, 2]) {
        expect(after.task.criteria[index].check.typed).toBe(command);
        expect(after.task.criteria[index].check.command).toMatch(runs);
      }
      const single = applyEdit(after, { ...set, command: "node sort.js" });
      expect(single.task.criteria[0].check).toEqual({ command: "node sort.js", tests: [], guard: false });
      expect(single.text.split(command.split("\n")[1].trim())).toHaveLength(2);
    });
});

const reword = (field, index, text) => ({ kind: "reword", field, index, text });
const remove = (field, index = 0) => ({ kind: "remove", field, index });
const move = (index, to) => ({ kind: "move", field: "criteria", index, to });
const result = (result) => ({ kind: "setResult", field: "failedAttempts", index: 0, result });
const setText = (field, text) => ({ kind: "setText", field, text });
const YAML = "task_id: t\nacceptance:\n";
const TRIED = "## Failed attempts\n";
const TABLE = "| Done | What | Who |\n|---|---|---|\n";

test.each([
  [
    "- [x] a <!-- why -->\n  - check: `t`\n  - note\n",
    reword("criteria", 0, "b"),
    "- [x] b <!-- why -->\n  - check: `t`\n  - note\n",
  ],
  [
    "- [ ] Has:\n  * a\n  * b\n  - check: `t`\n",
    reword("criteria", 0, "Has:\n- a\n- c"),
    "- [ ] Has:\n  * a\n  * c\n  - check: `t`\n",
  ],
  ["- [ ] Has:\n  * a\n", reword("criteria", 0, "Has all"), "- [ ] Has all\n"],
  ["## Do not touch\n- a\n  - b\n", reword("constraints", 0, "c\n- b"), "## Do not touch\n- c\n  - b\n"],
  [`${TABLE}| [x] | a | Ida |\n`, reword("criteria", 0, "b|c · Ida"), `${TABLE}| [x] | b\\|c | Ida |\n`],
  [`${YAML}  - [x] a # why\n`, reword("criteria", 0, "b"), `${YAML}  - [x] b # why\n`],
  [
    "## Verify\n```console\n$ a\nok\n$ b\n```\n",
    reword("verification", 1, "c"),
    "## Verify\n```console\n$ a\nok\n$ c\n```\n",
  ],
  ["## Scope\n- allow: a, b\n", reword("allow", 1, "c"), "## Scope\n- allow: a, c\n"],
  ["## Scope\n- allow: a, b\n", reword("allow", 1, "c d"), "## Scope\n- allow: `a`, `c d`\n"],
  ["## Scope\n- allow: `a`, `ab`, `a` <!-- x -->\n", remove("allow", 2), "## Scope\n- allow: `a`, `ab` <!-- x -->\n"],
  ["## Scope\n- allow: `a` and `b`\n", remove("allow", 0), "## Scope\n- allow: `b`\n"],
  ["task_id: t\nscope:\n  allow: a, b\n", remove("allow", 0), "task_id: t\nscope:\n  allow:\n    - b\n"],
  [
    "- [ ] z\n- [ ] a\n  - check: `t`\n  - [x] b\n    - check: `u`\n",
    remove("criteria", 1),
    "- [ ] z\n- [x] b\n  - check: `u`\n",
  ],
  ["# Shed\n\n## Notes\nMine.\n", remove("title"), "#\n\n## Notes\nMine.\n"],
  ["# Shed\n\nMine.\n\n- [ ] a\n", remove("title"), "Mine.\n\n- [ ] a\n"],
  [`${TRIED}### Tape\nPeeled.\n\n### Glue\nRan.\n`, remove("failedAttempts", 1), `${TRIED}### Tape\nPeeled.\n\n`],
  [`${TRIED}Tape\n`, result("Peeled"), `${TRIED}- Tape\n  - result: Peeled\n`],
  ["Failed attempts: Tape\n\n- [ ] a\n", result("Peeled"), "Failed attempts:\n- Tape\n  - result: Peeled\n\n- [ ] a\n"],
  [`${TRIED}| Tried | Result |\n|-|-|\n| a | |\n`, result("b"), `${TRIED}| Tried | Result |\n|-|-|\n| a | b |\n`],
  [
    "task_id: t\nfailed_attempts:\n  - a\n",
    result("b"),
    "task_id: t\nfailed_attempts:\n  - change: a\n    result: b\n",
  ],
  [
    "1. [ ] a\n   <!-- of a -->\n2. [x] b\n   - [ ] c\n3. [ ] d",
    move(0, 3),
    "1. [x] b\n   - [ ] c\n2. [ ] d\n3. [ ] a\n   <!-- of a -->",
  ],
  [
    "<!-- AC:BEGIN -->\n- [ ] a\n<!-- of b -->\n- [ ] b\n",
    move(1, 0),
    "<!-- AC:BEGIN -->\n<!-- of b -->\n- [ ] b\n- [ ] a\n",
  ],
  ["## A\n1. [ ] a\n2. [ ] b\n\n## B\n1. [ ] c\n", move(0, 2), "## A\n1. [ ] b\n\n## B\n1. [ ] c\n2. [ ] a\n"],
  [`${YAML}  # of a\n  - a\n  - b # of b\n`, move(0, 1), `${YAML}  - b # of b\n  # of a\n  - a\n`],
  [
    '{ "criteria": [\n  // above\n  "a", // beside\n  "b"\n] }',
    move(0, 1),
    '{ "criteria": [\n  "b",\n  // above\n  "a" // beside\n] }',
  ],
  [
    "## Goal\nOne.\n\n* a\n* b\n\n```js\nx\n```\n",
    setText("goal", "Two.\n- a\n- b\nx"),
    "## Goal\nTwo.\n\n* a\n* b\n\n```js\nx\n```\n",
  ],
  ["## Stop when\n- a\n", setText("maxAttempts", "2"), "## Stop when\n- a\n- max attempts: 2\n"],
  ["- [ ] a\n", setText("title", "Shed"), "# Shed\n\n- [ ] a\n"],
  [
    "- [ ] a\n",
    { kind: "setCheck", field: "criteria", index: 0, command: "b\nc" },
    "- [ ] a\n  - check:\n    ```sh\n    b\n    c\n    ```\n",
  ],
])("in %j, %j", (before, edit, after) => {
  expect(edited(before, edit).text).toBe(after);
  expect(edited(windows(before), edit).text).toBe(windows(after));
});

test.each([
  ["- [ ] a\n- [ ] b\n  - [ ] c\n", move(0, 1), /line 1 cannot go to place 2.*nested box/],
  ["- [ ] a\n", move(0, 1), /no criterion 2; the task has 1/],
  [`- [ ] a\n\n${TABLE}| [ ] | b | c |\n`, move(0, 1), /Lines 1 and 5 are in lists of different forms/],
  [LOOSE_FORMS["json strings"], move(0, 1), /line 3 would have to go into another list/],
  [`${TABLE}| [x] | a | Ida |\n`, reword("criteria", 0, "b"), /Line 3 is a table row.*Keep the "·"/],
  ["- [ ] a\n  - note\n", reword("criteria", 0, "a:"), /line 1 was not changed, since a colon/],
  [`${YAML}  - &a { text: a }\n  - *a\n`, reword("criteria", 0, "b"), /line 3 .* also change the criterion on line 4/],
  ["- [ ] a\n", { kind: "add", field: "steps", item: { text: "b" } }, /no acceptance section/],
  ["- [ ] a\n", remove("goal"), /The task has no goal/],
  ...["0", "-1", "2.5", "three", "", "1e3"].map((text) => ["", setText("maxAttempts", text), /whole number from 1/]),
])("in %j, %j is refused", (text, edit, message) => expect(() => edited(text, edit)).toThrow(message));

test("a box's neighbouring place is past its sibling's nested boxes", () => {
  const { criteria } = readTask("- [ ] a\n  - [ ] b\n  - [ ] c\n- [ ] d\n").task;
  const places = (direction) => criteria.map((_, index) => neighbourPlace(criteria, index, direction));
  expect(places("down")).toEqual([1, 2, undefined, undefined]);
  expect(places("up")).toEqual([undefined, undefined, 1, 0]);
});

test("titleFor gives the title of a new task, and can be set as one", () => {
  const examples = ["", "Verify", "Status: green", "Goal: x", "C #", "Fix this:", "long ".repeat(30), "😀".repeat(50)];
  for (const goal of [...examples, ...fc.sample(prose, { seed: SEED, numRuns: 100 })]) {
    expect(readTask(newTaskText("a", { goal })).task.title.text).toBe(titleFor(goal));
    expect(edited(FORMS.markdown, setText("title", titleFor(goal))).task.title.text).toBe(titleFor(goal));
  }
});
