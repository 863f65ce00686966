import { expect, test } from "vitest";
import { targetAt } from "../../src/core/task/edit/change";
import { fateOf } from "../../src/core/task/edit/find-item";
import { findTarget, revisionOf } from "../../src/core/task/item-keys";
import { readTask } from "../../src/core/task/read";

const WORDS = { a: "It is on", b: "It looks warm", B: "It looks warmer", c: "Nothing hums", d: "The cord is safe" };
const listOf = (letters) => [...letters].map((letter) => ({ text: WORDS[letter] ?? letter, detail: "" }));

test.each([
  ["it and the one above were removed", "abcde", 1, "cde", { is: "removed", before: 0 }],
  ["another item took its place", "abc", 1, "adc", { is: "removed", before: 2 }],
  ["it was the last, and another was added", "ab", 1, "ad", { is: "removed", before: undefined }],
  ["it was reworded, and the one above removed", "abc", 1, "Bc", { is: "changed", index: 0 }],
  ["a similar item was there all along", "abB", 1, "aB", { is: "removed", before: 1 }],
  ["it was moved", "abc", 1, "cab", { is: "same", index: 2 }],
  ["its twin slid into its place", "acac", 0, "ac", { is: "unclear" }],
  ["it was removed, and its twin is left", "acad", 0, "cad", { is: "removed", before: 0 }],
  ["its twin was removed", "acad", 2, "cad", { is: "same", index: 1 }],
  ["it and its twin were pushed down", "aa", 1, "daa", { is: "same", index: 2 }],
  ["one of two twins side by side was removed", "aac", 0, "ac", { is: "unclear" }],
])("an item after %s", (_, seen, index, now, fate) => {
  const among = listOf(seen);
  expect(fateOf({ field: "criteria", index, among, was: among[index] }, listOf(now))).toMatchObject(fate);
});

test("a click on a box that has gone does not land on its twin", () => {
  const [seen, now] = ["- [ ] a\n- [ ] b\n- [ ] a\n", "- [ ] b\n- [ ] a\n"].map((text) => readTask(text).task);
  const target = (index) => targetAt("criteria", seen.criteria, index, revisionOf(seen));
  expect(() => findTarget(now, target(0))).toThrow("Nothing was written");
  expect(findTarget(now, target(1))).toBe(0);
});
