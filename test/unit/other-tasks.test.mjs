import { expect, test } from "vitest";
import { commandKey } from "../../src/core/history/events";
import { testsKey } from "../../src/core/proof/conclusions";
import { besideOtherTasks, mayShareWork } from "../../src/core/proof/other-tasks";

const failing = (evidence, names = []) => ({ result: "fails", why: "test_failed", tests: testsKey(names), evidence });

/** Each task is its command, and any names that it gives its tests. */
function beside([command, ...names], [other, ...theirs], evidence, proofs = []) {
  const others = [{ commands: [other], names: theirs }];
  return besideOtherTasks(failing(evidence, names), { command, names }, others, proofs).why;
}

test.each([
  [["npm test"], ["npm test"], "names_no_tests"],
  [["npm test"], ["npm test", "total"], "names_no_tests"],
  [["npm test"], ["node --test test/total.test.js"], "names_no_tests"],
  [["node --test test/tax.test.js"], ["node --test test/total.test.js"], "test_failed"],
  [["node --test test/*.test.js"], ["node --test test/total.test.js"], "names_no_tests"],
  [["node --test test/tax.test.js"], ["npm test"], "names_no_tests"],
  [["node --test test/tax.test.js"], ["npm test", "total"], "test_failed"],
  [["node --test test/shop.test.js"], ["npm test", "tax"], "names_no_tests"],
  [["pytest tests/test_shop.py"], ["pytest tests/test_shop.py::test_total"], "names_no_tests"],
  [["pytest tests/test_shop.py::test_tax"], ["pytest tests/test_shop.py"], "test_failed"],
  [["pytest -k test_tax"], ["pytest"], "test_failed"],
  [["pytest -k test_tax"], ["pytest -x -k test_tax"], "names_no_tests"],
  [["pytest", "tax"], ["pytest"], "test_failed"],
  [["pytest", "test_tax"], ["pytest", "test"], "test_failed"],
  [["pytest", "test"], ["pytest", "test_tax"], "shares_tests"],
  [["pytest", "tax"], ["pytest", "tax"], "shares_tests"],
])("test_tax, for the task %j beside %j, gives %s", (own, other, why) => {
  expect(beside(own, other, ["shop > test_tax"])).toBe(why);
});

test("a failure that names no test is in doubt where both have the check, unless it has proven this task before", () => {
  const check = ["make check"];
  expect(beside(check, check, [])).toBe("shares_check");
  expect(beside(check, ["make other"], [])).toBe("test_failed");
  const proofOf = (command) => [{ key: commandKey(command), baselines: [failing([])] }];
  expect(beside(check, check, [], proofOf("make check"))).toBe("test_failed");
  expect(beside(check, check, [], proofOf("make other"))).toBe("shares_check");
});

const FOLDERS = ["", "pkg/a", "pkg/a/deep", "pkg/ab"];

test.each([
  ["pkg/a", "pkg/a/index.js", ["", "pkg/a", "pkg/a/deep"]],
  ["pkg/a", "pkg/ab/index.js", FOLDERS],
  ["pkg/a", "pkg/a/spec.md", FOLDERS],
  ["", "index.js", FOLDERS],
])("a task in '%s' that changes %s shares its work with those in %j", (own, file, expected) => {
  expect(FOLDERS.filter((folder) => mayShareWork(own, [{ file }])({ folder }))).toEqual(expected);
});
