import fc from "fast-check";
import { expect, test } from "vitest";
import { applyEdit } from "../../src/core/task/edit/apply-edit";
import { undone } from "../../src/core/task/edit/undo";
import { readTask } from "../../src/core/task/read";
import { FORMS } from "../support/forms.mjs";

test.each([
  ["nothing else", "a\nb", "a\nc", "a\nc", "a\nb"],
  ["a tick on the next line", "- [ ] a\n- [ ] b\n", "- [ ] A\n- [ ] b\n", "- [ ] A\n- [x] b\n", "- [ ] a\n- [x] b\n"],
  ["a tick beside a removed line", "- [ ] a\n- [ ] b\n", "- [ ] b\n", "- [x] b\n", "- [ ] a\n- [x] b\n"],
  ["a line after a last line with no end", "a\nb", "a\nB", "a\nB\nc", "a\nb\nc"],
  ["a line above, after a BOM", "\uFEFFa\r\n", "\uFEFFA\r\n", "\uFEFFz\r\nA\r\n", "\uFEFFz\r\na\r\n"],
  ["an item after the added one", "- a\n", "- a\n- b\n", "- a\n- b\n- c\n", "- a\n- c\n"],
  ["a check of the item above", "- a\n- b\n", "- a\n", "- a\n  - check: t\n", "- a\n  - check: t\n- b\n"],
  ["a check under the added item", "- a\n", "- a\n- b\n", "- a\n- b\n  - check: t\n", undefined],
  ["a tick of the same line", "- [ ] a\n", "- [ ] A\n", "- [x] A\n", undefined],
  ["the line's removal", "a\nb\n", "a\nB\n", "a\n", undefined],
  ["a line among the added ones", "a\n", "a\nb\nc\n", "a\nb\nx\nc\n", undefined],
  ["a note under a moved item", "- a\n- b\n- c\n", "- b\n- c\n- a\n", "- b\n- c\n- a\n  - note\n", undefined],
  ["the removal of the line or its twin", "- b\n- a\n", "- a\n- a\n", "- a\n", undefined],
  [
    "an item under the added heading",
    "## Goal\nA shed.\n",
    "## Goal\nA shed.\n\n## Constraints\n- Mine\n",
    "## Goal\nA shed.\n\n## Constraints\n- Mine\n- Theirs\n",
    undefined,
  ],
  [
    "a key that would then be there twice",
    "task_id: t\ngoal: a\nstatus: s\n",
    "task_id: t\nstatus: s\n",
    "task_id: t\nstatus: s\ngoal: b\n",
    undefined,
  ],
])("undoing after %s", (_, before, after, present, expected) => expect(undone(before, after, present)).toBe(expected));

const OWN = [
  { kind: "reword", field: "criteria", index: 0, text: "Other words" },
  { kind: "remove", field: "criteria", index: 0 },
  { kind: "setCheck", field: "criteria", index: 0, command: "make" },
  { kind: "setText", field: "goal", text: "Another goal" },
  { kind: "remove", field: "allow", index: 0 },
];
const LATER = [
  (task) => ({ kind: "tick", field: "criteria", indexes: [task.criteria.length - 1], checked: false }),
  () => ({ kind: "add", field: "failedAttempts", item: { text: "Tried", result: "Failed" } }),
  () => ({ kind: "setText", field: "nextStep", text: "Go on" }),
];
const withLater = (reading, later) => later.reduce((now, edit) => applyEdit(now, edit(now.task)), reading).text;

test("undoing gives the file that the later edits alone would have made", () => {
  const forms = Object.entries(FORMS).flatMap(([name, text]) => (name === "json on one line" ? [] : text));
  fc.assert(
    fc.property(fc.constantFrom(...forms), fc.constantFrom(...OWN), fc.subarray(LATER), (before, edit, later) => {
      const after = applyEdit(readTask(before), edit);
      expect(undone(before, after.text, withLater(after, later))).toBe(withLater(readTask(before), later));
    }),
    { seed: Number(process.env.SEED ?? 20261226), numRuns: 200 },
  );
});
