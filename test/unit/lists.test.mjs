import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { differencesBetween, definitionOf } from "../../src/core/approval/definition";
import { restoreDefinition } from "../../src/core/approval/restore";
import { TaskError } from "../../src/core/common/errors";
import { applyEdit } from "../../src/core/task/edit/apply-edit";
import { LIST_FORMATS } from "../../src/core/task/import/lists/formats";
import { splitNotes } from "../../src/core/task/import/lists/notes";
import { readTask } from "../../src/core/task/read";
import { LISTS, TASKS } from "../support/lists.mjs";

const SEED = Number(process.env.SEED ?? 20261229);
const RUNS = Number(process.env.RUNS ?? 40);

const edited = (text, ...edits) => edits.reduce(applyEdit, readTask(text));
const fileOf = ({ text }) => splitNotes(text).file;
const tick = (index, checked = true) => ({ kind: "tick", field: "criteria", indexes: [index], checked });
const setCheck = (index, command) => ({ kind: "setCheck", field: "criteria", index, command });
const boxes = (value) =>
  readTask(JSON.stringify(value)).task.criteria.map(({ checked, text }) => `[${checked ? "x" : " "}] ${text}`);

test("each format has a list to be tested on", () => {
  expect(Object.keys(LISTS)).toEqual(LIST_FORMATS.map(({ name }) => name));
});

describe.each(Object.entries(LISTS))("%s", (name, { text, ticked }) => {
  test.each([
    ["as its tool writes it", text],
    ["with CRLF and a BOM", `\uFEFF${text.replaceAll("\n", "\r\n")}`],
    ["on one line", JSON.stringify(JSON.parse(text))],
  ])("is read %s, and a tick changes one word", (_, form) => {
    const { task, list, problems } = readTask(form);
    expect([list.format, problems, task.criteria]).toMatchObject([
      name,
      [],
      [
        { text: "The cord is in", checked: true, details: [], check: null },
        { text: "The lamp is on", checked: false, details: ["It shines", "It does not flicker"] },
      ],
    ]);
    const [from, to] = ticked.map((pair) => pair.split(" ")[1]);
    expect(fileOf(edited(form, tick(1)))).toBe(form.replace(from, to));
    expect(fileOf(edited(form, tick(1), tick(1, false)))).toBe(form);
  });

  test("what it has no place for goes into our notes", () => {
    const after = edited(
      text,
      { kind: "setText", field: "status", text: "blocked" },
      { kind: "setText", field: "nextStep", text: "Buy a bulb" },
      { kind: "setText", field: "proof", text: "required" },
      { kind: "add", field: "failedAttempts", item: { text: "Shook it" } },
      { kind: "add", field: "allow", item: { text: "src/**" } },
    );
    expect(fileOf(after)).toBe(text);
    expect(JSON.parse(splitNotes(after.text).notes.text)).toMatchObject({
      v: 1,
      status: "blocked",
      nextStep: "Buy a bulb",
    });
  });

  test("a new item has its neighbours' keys", () => {
    const after = JSON.parse(fileOf(edited(text, { kind: "add", field: "criteria", item: { text: "It is warm" } })));
    const [, before, added] = after.userStories ?? after.master?.tasks ?? after;
    expect(Object.keys(before)).toEqual(expect.arrayContaining(Object.keys(added)));
    expect(added.id).toBe({ Ralph: "US-003", "Task Master": 3 }[name]);
  });

  test("after any edits it is strict JSON, and a check stays with its item", () => {
    const words = fc.string({ unit: "binary", minLength: 1, maxLength: 6 }).filter((each) => each === each.trim());
    const index = fc.nat(2);
    const anyEdit = fc.oneof(
      fc.tuple(index, fc.boolean()).map(([at, checked]) => tick(at, checked)),
      words.map((each) => ({ kind: "add", field: "criteria", item: { text: each } })),
      fc.record({ kind: fc.constant("reword"), field: fc.constant("criteria"), index, text: words }),
      fc.record({ kind: fc.constant("move"), field: fc.constant("criteria"), index, to: index }),
      fc.record({ kind: fc.constant("remove"), field: fc.constant("criteria"), index }),
      words.map((each) => ({ kind: "setText", field: "nextStep", text: each })),
    );
    const property = fc.property(fc.array(anyEdit, { maxLength: 6 }), (edits) => {
      let reading = edited(text, setCheck(1, "make light"));
      for (const edit of edits) {
        try {
          reading = applyEdit(reading, edit);
        } catch (error) {
          if (!(error instanceof TaskError) || !/There is no|depends on|cannot go/.test(error.message)) throw error;
        }
      }
      expect(() => JSON.parse(fileOf(reading))).not.toThrow();
      for (const { details, check } of reading.task.criteria)
        expect(check?.command).toBe(details.includes("It does not flicker") ? "make light" : undefined);
    });
    fc.assert(property, { seed: SEED, numRuns: RUNS });
  });

  const withoutItem = (at) => (file) => {
    const value = JSON.parse(file);
    (value.userStories ?? value.master?.tasks ?? value).splice(at, 1);
    return `${JSON.stringify(value, null, 2)}\n`;
  };
  test.each([
    ["a detail is reworded", (file) => file.replace("It does not flicker", "It may flicker")],
    ["a title is reworded", (file) => file.replace("The lamp is on", "The lamp is there")],
    [
      "an item is cancelled",
      (file) => file.replace(/"passes": false|"status": "pending"/, (pair) => pair.replace(/: .*/, ': "cancelled"')),
    ],
    ["an item is added", (file) => fileOf(edited(file, { kind: "add", field: "criteria", item: { text: "More" } }))],
    ["the first item is deleted", withoutItem(0)],
    ["the last item is deleted", withoutItem(1)],
  ])("it shows when %s, and Restore brings back the file", (_, change) => {
    const approved = edited(text, setCheck(1, "make light"));
    const contract = definitionOf(approved.task);
    const changed = readTask(approved.text.replace(fileOf(approved), () => change(fileOf(approved))));
    expect(differencesBetween(contract, definitionOf(changed.task))).not.toEqual([]);
    expect(restoreDefinition(changed, contract, approved.text).text).toBe(approved.text);
  });
});

describe("a check", () => {
  test("goes into an item whose tool leaves it alone", () => {
    expect(JSON.parse(fileOf(edited(LISTS.Ralph.text, setCheck(1, "make")))).userStories[1].check).toBe("make");
  });

  test.each([
    ["Task Master's item", LISTS["Task Master"].text],
    ["an item with a `command` of its own", '[{ "name": "List", "command": "rm -r x", "passes": false }]'],
    ["an item with `tests` of its own", '[{ "name": "List", "tests": ["a.js"], "passes": false }]'],
  ])("stays out of %s", (_, text) => {
    expect(readTask(text).task.criteria[0].check).toBeNull();
    const after = edited(text, setCheck(0, "make"), { kind: "setGuard", field: "criteria", index: 0, guard: true });
    expect([fileOf(after), after.task.criteria[0].check]).toEqual([text, { command: "make", tests: [], guard: true }]);
    expect(applyEdit(after, setCheck(0, null)).task.criteria[0].check).toBeNull();
  });

  test("follows an item that is renumbered, and is named if its item is gone", () => {
    const { text } = edited(LISTS["Task Master"].text, setCheck(1, "make"));
    expect(readTask(text.replace('"id": 2', '"id": 7')).task.criteria[1].check.command).toBe("make");
    expect(readTask(text.replace("The lamp is on", "Other work")).problems).toMatchObject([
      { message: expect.stringContaining('"make" does not run') },
    ]);
  });

  test("is only offered from a key of the list's own", () => {
    const { task } = readTask('[{ "name": "List", "validation": ["npm test", "Look at it"], "passes": false }]');
    expect(task).toMatchObject({
      criteria: [{ check: null, details: ["npm test", "Look at it"] }],
      suggestions: [{ text: "npm test" }],
    });
  });
});

test.each([
  [{ projectName: "L", stories: [{ title: "a", passes: true, dependsOn: [] }] }, ["[x] a"]],
  [{ user_stories: [{ title: "a", passes: "true" }, { title: "b" }] }, ["[x] a", "[ ] b"]],
  [
    {
      features: [
        { name: "a", status: "passing" },
        { name: "b", status: "not_started" },
      ],
    },
    ["[x] a", "[ ] b"],
  ],
  [{ tasks: [{ id: "1", title: "a", status: "done", description: null, subtasks: null }] }, ["[x] a"]],
  [{ tags: { master: { tasks: [{ title: "a", status: "review" }] } } }, ["[ ] a"]],
  [[{ description: "a", passes: false, status: "done" }], ["[ ] a"]],
  [{ approved_goal: "g", acceptance: ["own"], tasks: [{ title: "a", status: "done" }] }, ["[ ] own"]],
])("the variant %j", (value, expected) => expect(boxes(value)).toEqual(expected));

test.each([
  ['[{"name":"a","status":"failing"}]', '[{"name":"a","status":"passing"}]'],
  [
    '[{"name":"a","status":"todo"},{"name":"b","status":"completed"}]',
    '[{"name":"a","status":"completed"},{"name":"b","status":"completed"}]',
  ],
  ['[{"name":"a"},{"name":"b","passes":false}]', '[{"name":"a", "passes": true},{"name":"b","passes":false}]'],
  ['{"tasks":[{"title":"a","status":"in-progress"}]}', '{"tasks":[{"title":"a","status":"done"}]}'],
])("a tick of %s is in the list's own words", (before, after) => expect(fileOf(edited(before, tick(0)))).toBe(after));

test("a note in place of a state is not written over", () => {
  expect(() => edited('[{"name":"a","status":"waiting for the key"}]', tick(0))).toThrow(/has a note/);
});

describe("Task Master", () => {
  const subtasks = [
    { id: 1, title: "Buy a bulb", status: "done" },
    { id: 2, title: "Fit it", status: "in-progress", dependencies: [1] },
    { id: 3, title: "Paint it", status: "cancelled" },
  ];
  const text = JSON.stringify({ master: { tasks: TASKS }, next: { tasks: [{ ...TASKS[1], subtasks }] } });
  const inTag = (tag) => readTask(text, { setting: () => tag, notes: () => undefined });

  test("the tag in use is the task, subtasks nest, and a cancelled one is no work", () => {
    expect(inTag("next").task).toMatchObject({
      id: { text: "next" },
      nextStep: null,
      criteria: [
        { id: "2", depth: 0, after: ["1"] },
        { id: "2.1", depth: 1, checked: true },
        { id: "2.2", after: ["2.1"], mark: "in-progress" },
      ],
      extras: [{ title: "Cancelled", text: "- 2.3 Paint it" }],
    });
  });

  test("a tag that is not there gives the usual one, and a warning", () => {
    expect(inTag("gone")).toMatchObject({ task: { id: { text: "master" } }, problems: [{ severity: "warning" }] });
  });

  test("a task that another depends on is not removed", () => {
    expect(() => applyEdit(inTag("master"), { kind: "remove", field: "criteria", index: 0 })).toThrow(/2 depends on/);
  });
});

test.each(["[1, 2]", '[\n  { "colour": "red" }\n]', '{ "jobs": [{ "what": "a" }] }', '{ "userStories": [["a"]] }'])(
  "%s is valid JSON of no known shape, and is called that",
  (text) =>
    expect(readTask(text).problems).toMatchObject([{ message: expect.stringContaining("valid, but holds no task") }]),
);

test.each([
  ['[\n  { "name": "a", "passes": true }\n  { "name": "b" }\n]', { line: 3, severity: "error" }],
  ['// Exported\n[{ "name": "a", "passes": true }]', { message: expect.stringContaining("has a comment") }],
  [`\`\`\`json\n${LISTS.Ralph.text}\`\`\`\n`, { message: expect.stringContaining("code fence around it") }],
  [`# Plan\n\n${LISTS["Task Master"].text}`, { message: expect.stringContaining("a title or") }],
  ['[{ "name": "a", "passes": true },]', { message: expect.stringContaining("trailing comma") }],
  [
    '[{ "name": "a", "passes": true },\n{ "passes": true }]',
    { line: 2, message: expect.stringContaining("not counted") },
  ],
])("what is wrong with %j is said", (text, problem) => expect(readTask(text).problems).toMatchObject([problem]));

test.each([
  ['{ "v": 2 }', /newer Task State/],
  ["{ oops", /notes in .taskstate\/notes cannot be read/],
])("the notes %s are not read as empty", (notes, message) => {
  expect(readTask(LISTS.Ralph.text, { notes: () => notes }).error.message).toMatch(message);
});
