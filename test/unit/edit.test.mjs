import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { differencesBetween, definitionOf } from "../../src/core/approval/definition";
import { restoreDefinition } from "../../src/core/approval/restore";
import { applyEdit } from "../../src/core/task/edit/apply-edit";
import { findTarget, revisionOf } from "../../src/core/task/item-keys";
import { newTaskText } from "../../src/core/task/new-task";
import { readTask } from "../../src/core/task/read";
import { FORMS, LOOSE_FORMS } from "../support/forms.mjs";

const SEED = Number(process.env.SEED ?? 20261225);
const RUNS = Number(process.env.RUNS ?? 12);
const ALL_FORMS = Object.entries({ ...FORMS, ...LOOSE_FORMS });

const FRAGMENTS = [
  "\n",
  "\n\n",
  "\r",
  "\t",
  " ",
  "## Goal",
  "# ",
  "- [x] ",
  "[ ] ",
  "- ",
  "1. ",
  "* ",
  "• ",
  "> ",
  "Status: ",
  "**Next:** ",
  "result: ",
  "check: ",
  "：",
  ": ",
  " #",
  "```",
  "~~~",
  "`",
  "---",
  "===",
  "|",
  "|-|-|",
  "<!--",
  "-->",
  "<<<<<<< a",
  "=======",
  "&#x000A;",
  "\\",
  '"',
  "'",
  "**",
  "_",
  "{",
  "[",
  "None",
  "null",
  "true",
  "é",
  "😀",
  "\0",
  "\u2028",
  "\uFEFF",
  "\u00a0",
  "word",
  " | Owner: ",
  ". ",
];
const soup = fc
  .array(
    fc.oneof({ weight: 6, arbitrary: fc.constantFrom(...FRAGMENTS) }, fc.string({ unit: "binary", maxLength: 3 })),
    { minLength: 1, maxLength: 8 },
  )
  .map((parts) => parts.join(""));
const anyText = soup.filter((text) => text.trim() !== "");

function check(...args) {
  const body = args.pop();
  fc.assert(
    fc.property(...args, (...values) => void body(...values)),
    { seed: SEED, numRuns: RUNS },
  );
}
const edited = (text, edit) => applyEdit(readTask(text), edit);
const tick = (index, checked) => ({ kind: "tick", field: "criteria", indexes: [index], checked });

/** A task's content, read afresh from the text, without one field. */
function without(text, field) {
  const task = { ...readTask(text).task, [field]: undefined, extras: undefined, suggestions: undefined };
  return JSON.parse(JSON.stringify(task, (key, value) => (key === "line" ? undefined : value)));
}

/** True if `after` is `before` with text put in and none taken out. */
function onlyInserts(before, after) {
  let at = 0;
  return [...before].every((character) => (at = after.indexOf(character, at) + 1) > 0);
}

describe.each(ALL_FORMS)("in %s", (_, text) => {
  const { task } = readTask(text);

  test("the reader never throws, whatever is spliced in", () => {
    check(fc.nat(text.length), fc.nat(20), soup, (at, cut, junk) => {
      const { error } = readTask(text.slice(0, at) + junk + text.slice(at + cut));
      expect(error?.message ?? "").not.toMatch(/could not be read/);
    });
  });

  test.each(["status", "nextStep"])("any text reads back as the %s, and changes nothing else", (field) => {
    check(anyText, anyText, (first, second) => {
      const after = edited(edited(text, { kind: "setText", field, text: first }).text, {
        kind: "setText",
        field,
        text: second,
      }).text;
      expect(readTask(after).task[field].text).toBe(second);
      expect(without(after, field)).toEqual(without(text, field));
    });
  });

  test("any text reads back as an attempt, and adds no section, box or key", () => {
    check(anyText, anyText, anyText, (change, result, evidence) => {
      const after = edited(text, {
        kind: "add",
        field: "failedAttempts",
        item: { text: change, result, evidence },
      }).text;
      const read = readTask(after).task;
      expect(read.failedAttempts).toHaveLength(task.failedAttempts.length + 1);
      expect(read.failedAttempts.at(-1)).toMatchObject({ change, result, evidence });
      expect(task.extras.map(({ title }) => title)).toEqual(
        expect.arrayContaining(read.extras.map(({ title }) => title)),
      );
      expect(without(after, "failedAttempts")).toEqual(without(text, "failedAttempts"));
    });
  });

  test("a criterion can be added, given a check, ticked, and lose the check", () => {
    check(anyText, (name) => {
      let reading = edited(text, { kind: "add", field: "criteria", item: { text: name } });
      const index = reading.task.criteria.findLastIndex((criterion) => criterion.text === name);
      for (const command of ['node -e "console.log(`a`)" # x: y', "make"])
        reading = applyEdit(reading, { kind: "setCheck", field: "criteria", index, command });
      reading = applyEdit(reading, tick(index, true));
      expect(readTask(reading.text).task.criteria[index]).toMatchObject({
        text: name,
        check: { command: "make" },
        checked: true,
      });
      expect(
        applyEdit(reading, { kind: "setCheck", field: "criteria", index, command: null }).task.criteria[index].check,
      ).toBe(null);
      expect(without(reading.text, "criteria")).toEqual(without(text, "criteria"));
    });
  });

  test("every criterion can be ticked and given a check, and the line ends stay", () => {
    let reading = readTask(text);
    for (const index of task.criteria.keys()) {
      reading = applyEdit(applyEdit(reading, tick(index, true)), {
        kind: "setCheck",
        field: "criteria",
        index,
        command: `check ${index}`,
      });
    }
    reading = applyEdit(reading, { kind: "add", field: "verification", item: { text: "make all" } });
    reading = applyEdit(reading, { kind: "setText", field: "maxAttempts", text: "5" });
    expect(reading.task.criteria.map(({ text, checked, check }) => [text, checked, check.command])).toEqual(
      task.criteria.map(({ text }, index) => [text, true, `check ${index}`]),
    );
    expect(definitionOf(reading.task)).toMatchObject({
      verification: [...task.verification.map(({ text }) => text), "make all"],
      maxAttempts: 5,
    });
    expect(reading.text).not.toMatch(text.includes("\r\n") ? /(?<!\r)\n/ : /\r/);
  });
});

describe.each(Object.entries(FORMS))("in %s", (_, text) => {
  test("tick then untick restores the bytes", () => {
    const ticked = edited(text, tick(0, true)).text;
    expect(ticked).toBe(text.replace(/\[\s\]|false/, (old) => (old === "false" ? "true" : "[x]")));
    expect(edited(ticked, tick(0, false)).text).toBe(text.replace("[\u00a0]", "[ ]"));
  });

  test("adding takes no byte away", () => {
    for (const field of ["criteria", "failedAttempts", "verification", "completion"]) {
      expect(onlyInserts(text, edited(text, { kind: "add", field, item: { text: "More" } }).text)).toBe(true);
    }
  });

  test("restoring undoes every change to the contract, and keeps the progress", () => {
    const approved = definitionOf(readTask(text).task);
    const tampered = [
      { kind: "setText", field: "goal", text: "Anything goes" },
      { kind: "remove", field: "constraints", index: 0 },
      { kind: "remove", field: "criteria", index: 0 },
      { kind: "add", field: "criteria", item: { text: "Easy", check: "true" } },
      { kind: "setCheck", field: "criteria", index: 0, command: "true" },
      { kind: "add", field: "allow", item: { text: "**" } },
      { kind: "remove", field: "verification", index: 0 },
      { kind: "setText", field: "maxAttempts", text: "99" },
      { kind: "setText", field: "nextStep", text: "Mine" },
      { kind: "add", field: "failedAttempts", item: { text: "Mine too" } },
    ].reduce(applyEdit, readTask(text));
    expect(differencesBetween(approved, definitionOf(tampered.task))).toHaveLength(8);
    const { task } = restoreDefinition(tampered, approved, text);
    expect(definitionOf(task)).toEqual(approved);
    expect([task.nextStep.text, task.failedAttempts.length, task.criteria[1].checked]).toEqual(["Mine", 2, true]);
  });
});

test.each([
  "## Acceptance criteria\n- [ ] Door <!-- why -->\n  - measured in May\n- [x] Roof\n",
  "task_id: t\nacceptance:\n  - text: Door # why\n    owner: Ida\n  - Roof\n",
  "task_id: t\nacceptance:\n  - Door # why\n",
  '{ "acceptanceCriteria": [{ "text": "Door", "testType": "unit" }] }',
])("restoring a reworded criterion keeps what stands with it in %j", (text) => {
  const tampered = readTask(text.replace("Door", "Any hole").replace("[ ]", "[x]"));
  expect(restoreDefinition(tampered, definitionOf(readTask(text).task), text).text).toBe(text);
});

test("what is written into YAML is YAML for other tools too", () => {
  check(anyText, (next) =>
    expect(parse(edited(FORMS.yaml, { kind: "setText", field: "nextStep", text: next }).text).next_step).toBe(next),
  );
});

test("a new task holds any goal", () => {
  check(anyText, (goal) =>
    expect(readTask(newTaskText("a", { goal })).task).toMatchObject({
      id: { text: "a" },
      goal: { text: goal },
      criteria: [],
    }),
  );
});

test.each(["Verify", "Status: green", "Fix this:"])("a new task can have the goal %s", (goal) => {
  expect(readTask(newTaskText("a", { goal })).task).toMatchObject({
    id: { text: "a" },
    goal: { text: goal },
    status: { text: "active" },
  });
});

test.each([
  ["a plain bullet gets its box", "## Acceptance\n* a\n", tick(0, true), "## Acceptance\n* [x] a\n"],
  [
    "a string becomes text and checked",
    "task_id: t\nacceptance:\n  - a   # note\n  - b\n",
    tick(0, true),
    "task_id: t\nacceptance:\n  - text: a   # note\n    checked: true\n  - b\n",
  ],
  [
    "a yes stays a yes",
    "task_id: t\nacceptance:\n  - { text: a, done: no }\n",
    tick(0, true),
    "task_id: t\nacceptance:\n  - { text: a, done: yes }\n",
  ],
  [
    "notes under a status are kept",
    "## Status\n- a\n- b\n",
    { kind: "setText", field: "status", text: "done" },
    "## Status\nStatus: done\n\n- a\n- b\n",
  ],
  [
    "a status that is a wrapped sentence is kept",
    "## Status\nHalf way, and the\nkey is under the mat.\n",
    { kind: "setText", field: "status", text: "done" },
    "## Status\nStatus: done\n\nHalf way, and the\nkey is under the mat.\n",
  ],
  [
    "a list of next steps in an unknown section is kept",
    "## Roof\n\nNext:\n- a\n- b\n",
    { kind: "setText", field: "nextStep", text: "c" },
    "## Roof\n\nNext:\n- Next step: c\n- a\n- b\n",
  ],
  [
    "a new section goes below a title that names the task",
    "# Task: Shed\n\n## Notes\n- [ ] a\n",
    { kind: "setText", field: "nextStep", text: "c" },
    "# Task: Shed\n\n## Notes\n- [ ] a\n\n## Next step\nc\n",
  ],
  [
    "a comment on a block's header is kept",
    "task_id: t\nnext_step: | # short\n  Dig\n",
    { kind: "setText", field: "nextStep", text: "Sow" },
    "task_id: t\nnext_step: Sow # short\n",
  ],
  [
    "a comment on a folded item is kept",
    "task_id: t\nacceptance:\n  - > # theirs\n    Door\n    shuts\n",
    tick(0, true),
    "task_id: t\nacceptance:\n  - text: Door shuts # theirs\n    checked: true\n",
  ],
  [
    "a comment beside a value is kept",
    "Status: a <!-- why -->\n\n- [ ] x",
    { kind: "setText", field: "status", text: "b" },
    "Status: b <!-- why -->\n\n- [ ] x",
  ],
  [
    "a key beside the status is kept",
    "**Status:** a | **Owner:** Ida\n- [ ] x",
    { kind: "setText", field: "status", text: "b" },
    "**Status:** b | **Owner:** Ida\n- [ ] x",
  ],
  [
    "sentences under a status are kept",
    "## Status\nHalf way. Do not rerun it.\n",
    { kind: "setText", field: "status", text: "b" },
    "## Status\nStatus: b\n\nHalf way. Do not rerun it.\n",
  ],
  [
    "a criterion joins the boxes",
    "1. [x] a\n\nNotes\n",
    { kind: "add", field: "criteria", item: { text: "b" } },
    "1. [x] a\n2. [ ] b\n\nNotes\n",
  ],
  [
    "a new section goes in its place",
    "## Goal\ng\n\n## Next step\nn\n",
    { kind: "add", field: "failedAttempts", item: { text: "a" } },
    "## Goal\ng\n\n## Failed attempts\n- a\n\n## Next step\nn\n",
  ],
])("%s", (_, before, edit, after) => expect(edited(before, edit).text).toBe(after));

test("an edit that would reach further than asked is refused", () => {
  const shared = "task_id: t\nacceptance:\n  - &a { text: a, checked: false }\n  - *a\n";
  expect(() => edited(shared, tick(0, true))).toThrow(/Nothing was written/);
  expect(() => edited("<<<<<<< a\n- [ ] a\n=======\n", tick(0, true))).toThrow(/conflict/);
});

test("a click finds its criterion in a file that moved on, or none", () => {
  const taskOf = (text) => readTask(text).task;
  const target = { field: "criteria", index: 1, text: "b", revision: revisionOf(taskOf("# T\n- [ ] a\n- [ ] b")) };
  expect(findTarget(taskOf("# T\n- [ ] new\n- [x] a\n- [ ] b"), target)).toBe(2);
  for (const moved of ["# T\n- [ ] a\n- [ ] c", "# T\n- [ ] b\n- [ ] b", "# Other\n- [ ] a\n- [ ] b"])
    expect(() => findTarget(taskOf(moved), target)).toThrow(/Nothing was written/);
});

describe("Restore gives back the approved bytes", () => {
  const restored = (approved, text) =>
    restoreDefinition(readTask(text), definitionOf(readTask(approved).task), approved).text;
  const goal = "Seeds are sorted.\n\nThis covers:\n\n* beans\n* peas\n\n```js\nsort(seeds);\n```\n";
  const loop = "  - check:\n    ```sh\n    for n in 1 2; do\n      node sort.js # twice\n    done\n    ```\n";
  const first = `- [ ] March comes first\n${loop}  - measured in May\n`;
  const markdown = `# Seeds\n\n- Status: active\n\n## Goal\n${goal}\n## Constraints\n- Keep the *prices*\n  as they are.\n\n## Acceptance criteria\n${first}- [ ] It prints\n\n## Next step\nSort.\n`;
  const CHANGES = [
    [goal, "Anything goes.\n"],
    ["* peas\n", ""],
    ["## Constraints\n- Keep the *prices*\n  as they are.\n\n", ""],
    [loop, "  - check: `true`\n"],
    [first, ""],
    ["- [ ] March comes first", "- [x] Any order"],
    ["## Next step", "## Scope\n- allow: `**`\n\n## Next step"],
  ];
  const PROGRESS = [
    ["active", "half way"],
    ["[ ] It prints", "[x] It prints"],
    ["Sort.\n", "Test.\n\n## Notes\nMine.\n"],
  ];

  test("of any changed parts, around any progress", () => {
    check(
      fc.subarray(CHANGES, { minLength: 1 }),
      fc.subarray(PROGRESS),
      fc.constantFrom("\n", "\r\n"),
      (changes, progress, eol) => {
        const made = (edits) =>
          edits.reduce((text, [from, to]) => text.replace(from, to), markdown).replaceAll("\n", eol);
        expect(restored(made([]), made([...changes, ...progress]))).toBe(made(progress));
      },
    );
  });

  test("and keeps a new note under a changed check", () => {
    const noted = markdown.replace(loop, `${loop}  - my note\n`);
    expect(restored(markdown, noted.replace(loop, "  - check: `true`\n"))).toBe(noted);
  });

  test.each([
    ["task_id: t\nacceptance:\n  - text: a\n    check: |\n      make # all\n      make test\n", /\|[^]*/, "make\n"],
    ['{\n  "goal": "g",\n  "verification": [\n    "make",\n    "make test"\n  ]\n}\n', ',\n    "make test"', ""],
  ])("of %j", (text, from, to) => expect(restored(text, text.replace(from, to))).toBe(text));
});

test.each([
  ["criteria", "Status: shows the total", "- [ ] Status: shows the total"],
  ["criteria", "None", "- [ ] None"],
  ["criteria", "Keeps <!-- this -->", "- [ ] Keeps \\<!-- this -->"],
  ["constraints", "None", "- \\None"],
  ["goal", "Status: green", "Status\\: green"],
  ["goal", "This covers:\n- beans\n- peas", "This covers:\n- beans\n- peas"],
  ["nextStep", "# of retries", "\\# of retries"],
])("in the %s, %j is written as %j", (field, text, written) => {
  const edit = ["goal", "nextStep"].includes(field)
    ? { kind: "setText", field, text }
    : { kind: "add", field, item: { text } };
  expect(edited(FORMS.markdown, edit).text).toContain(`\n${written}\n`);
});

test("a new task is readable too", () => {
  const text = newTaskText("a", { goal: "Status: green", criteria: [{ text: "None" }, { text: "Shows:" }] });
  expect(text).toContain("- [ ] None\n- [ ] Shows:\n");
  expect(text).not.toContain("&#");
});

test.each([
  ["  - text: a\n    done: half, waiting # Ida\n", "  - text: a\n    done: true\n    done_note: half, waiting # Ida\n"],
  ['  - { text: a, "checked": "half" }\n', '  - { text: a, "checked": true, "checked_note": "half" }\n'],
])("a tick keeps the words in %j", (before, after) => {
  const head = "task_id: t\nacceptance:\n";
  expect(edited(head + before, tick(0, true)).text).toBe(head + after);
});

test("a sentence survives when its key grows into a list", () => {
  const add = { kind: "add", field: "verification", item: { text: "make" } };
  expect(edited("task_id: t\nverification: CI is green\n", add).text).toContain("- CI is green\n  - make");
});

test("a tick keeps the escapes of a JSON criterion", () => {
  const reading = readTask(String.raw`{ "goal": "G", "criteria": ["caf\u00e9"] }`);
  const { text } = applyEdit(reading, { kind: "tick", field: "criteria", indexes: [0], checked: true });
  expect(text).toContain(String.raw`{ "text": "caf\u00e9", "checked": true }`);
});
