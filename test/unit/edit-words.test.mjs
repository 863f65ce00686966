import { describe, expect, test } from "vitest";
import { edited } from "../../src/core/approval/own-edit";
import { applyEdit } from "../../src/core/task/edit/apply-edit";
import { valuesOf } from "../../src/core/task/edit/change";
import { asMeant, editsFor } from "../../src/core/task/edit/change-edits";
import { criteriaOfRows } from "../../src/core/task/new-task";
import { readTask } from "../../src/core/task/read";

/** The file after a person has changed a field's first item in the panel. */
function afterTyping(text, field, type) {
  const reading = readTask(text);
  const among = valuesOf(reading.task, field);
  const [was = null] = among;
  const change = asMeant({ field, index: 0, among, was, to: { detail: "", ...was, ...type(was) } });
  return edited(reading, (task) => editsFor(task, change));
}

const HEAD = "# Shed\n\n## Acceptance criteria\n- [ ] It is dry\n\n";
const NUMBERED = `${HEAD}## Next steps\n1. Buy the felt\n2. Nail the roof down\n3. Paint the door\n`;

const FILES = [
  ["a numbered list", "nextStep", NUMBERED],
  ["nested bullets", "nextStep", `${HEAD}## Next steps\n* Buy felt\n  * For the roof <!-- not tin -->\n* Paint\n`],
  ["a list under a key", "nextStep", `${HEAD}## Notes\n- Next steps:\n  1) Buy felt\n  2) Nail the roof\n`],
  ["wrapped paragraphs", "nextStep", `${HEAD}## Next step\nBuy the felt,\nthen do the roof.\n\nPaint\nit.\n`],
  ["a text with a fence", "nextStep", `${HEAD}## Next step\nRun this:\n\n\`\`\`sh\nmake roof\nmake door\n\`\`\`\n`],
  ["a text with a table", "nextStep", `${HEAD}## Next step\nDo these.\n\n| Part | Who |\n|--|--|\n| roof | Ida |\n`],
  ["a wrapped goal", "goal", `${HEAD}## Goal\nThe shed has\na roof and\na door.\n\n1. Dry\n2. Warm\n`],
  ["a goal that repeats its key", "goal", "# Shed\n\nGoal: Goal one is a roof\nthat holds.\n"],
  [
    "a wrapped criterion",
    "criteria",
    "- [ ] No rain comes\n      through the roof\n      at night\n  - check: `make`\n",
  ],
  ["a script", "criteria", "- [ ] Dry\n  - check:\n    ~~~bash\n    make roof\n    make door\n    ~~~\n"],
  [
    "a constraint with items",
    "constraints",
    `${HEAD}## Constraints\n- Keep:\n  1. the roof\n  2. the door\n- Be quick\n`,
  ],
  [
    "an attempt's result",
    "failedAttempts",
    `${HEAD}## Failed attempts\n- Tar\n  - result: The roof\n    still leaks\n`,
  ],
  ["a YAML list", "nextStep", "task_id: shed\nnext_steps:\n  - Buy felt # today\n  - 'Nail the roof'\n"],
  ["a YAML block", "goal", "task_id: shed\ngoal: |\n  A dry shed.\n\n  The roof holds.\n"],
  ["a folded YAML block", "goal", "task_id: shed\ngoal: >\n  A dry shed,\n  with a roof.\n"],
  ["a JSON list", "nextStep", '{ "taskId": "shed", "nextSteps": ["Buy felt", "Nail the roof"] }'],
  ["a JSON string", "goal", '{ "taskId": "shed", "goal": "A dry sh\\u0065d.\\nroof first" }'],
];

describe.each(FILES)("in %s", (_, field, clean) => {
  test.each(["gutter", "old roof", "roof and wall"])("only the word changes that becomes %j", (words) => {
    const swap = (text) => text.replace("roof", words);
    const type = ({ text, detail }) => ({ text: swap(text), detail: swap(detail) });
    for (const text of [clean, `\uFEFF${clean.replaceAll("\n", "\r\n")}`])
      expect(afterTyping(text, field, type).text).toBe(swap(text));
  });
});

test.each([
  [
    "a line is added",
    "Paint the door",
    "Paint the door\n- Sweep",
    "1. Buy the felt\n2. Nail the roof down\n3. Paint the door\n4. Sweep\n",
  ],
  ["a line is taken out", "- Nail the roof down\n", "", "1. Buy the felt\n3. Paint the door\n"],
  ["one line is left", /\n[^]*/, "", "Buy the felt\n"],
  ["two lines change", /felt([^]*)door/, "tin$1gate", "1. Buy the tin\n2. Nail the roof down\n3. Paint the gate\n"],
  ["all is replaced", /[^]*/, "Rest", "Rest\n"],
  ["None is typed", /[^]*/, "None", "None\n"],
])("a list of next steps is written once when %s", (_, from, to, list) => {
  const after = afterTyping(NUMBERED, "nextStep", ({ text }) => ({ text: text.replace(from, to) }));
  expect(after.text).toBe(`${HEAD}## Next steps\n${list}`);
});

test("a record's list of next steps stays a list", () => {
  const text = "task_id: shed\nnext_steps:\n  - Buy felt\n  - Nail it\n";
  expect(afterTyping(text, "nextStep", (was) => ({ text: `${was.text}\nPaint` })).text).toBe(`${text}  - Paint\n`);
});

describe.each(["None", "n/a"])("%j", (text) => {
  test.each([HEAD, NUMBERED, `${HEAD}Next: Paint\n`, "task_id: shed\nnext_step: Paint\n", '{ "taskId": "shed" }'])(
    "is no next step, from a person or an agent, in %j",
    (file) => {
      const byAgent = applyEdit(readTask(file), { kind: "setText", field: "nextStep", text });
      for (const after of [afterTyping(file, "nextStep", () => ({ text })), byAgent]) {
        expect(after.task.nextStep).toBeNull();
        expect(after.text).not.toMatch(/\\|&#/);
      }
    },
  );

  test.each([
    ["blockers", "## Blockers\n- Rain\n"],
    ["blockers", ""],
    ["constraints", "## Constraints\n- Be quick\n"],
    ["maxAttempts", "## Stop when\n- max attempts: 2\n"],
  ])("leaves no %s after %j", (field, section) => {
    expect(valuesOf(afterTyping(HEAD + section, field, () => ({ text })).task, field)).toEqual([]);
  });

  test("is no check", () => {
    expect(afterTyping("- [ ] Dry\n  - check: `make`\n", "criteria", () => ({ detail: text })).text).toBe(
      "- [ ] Dry\n",
    );
  });
});

test.each([
  ["one empty row", [["", ""]], [["A dry shed", undefined]]],
  [
    "an empty first row with a check",
    [
      ["", "make"],
      ["It is red", ""],
    ],
    [
      ["A dry shed", "make"],
      ["It is red", undefined],
    ],
  ],
  [
    "a row that was added and left empty",
    [
      ["It is red", ""],
      [" ", ""],
    ],
    [["It is red", undefined]],
  ],
  [
    "a later row with only a check",
    [
      ["It is red", ""],
      ["", "make"],
    ],
    [
      ["It is red", undefined],
      ["A dry shed", "make"],
    ],
  ],
])("the New Task form with %s", (_, rows, criteria) => {
  const objects = (pairs) => pairs.map(([text, check]) => ({ text, check }));
  expect(criteriaOfRows("A dry\nshed", objects(rows))).toEqual(objects(criteria));
});
