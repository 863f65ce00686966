import { expect, test } from "vitest";
import { commandKey } from "../../src/core/history/events";
import { testsKey } from "../../src/core/proof/conclusions";
import { besideOtherTasks, sharingWork } from "../../src/core/proof/other-tasks";

const failing = (evidence) => ({ result: "fails", why: "test_failed", tests: testsKey([]), evidence });
const beside = (command, other, evidence, proofs = []) =>
  besideOtherTasks(failing(evidence), command, [{ folder: "", commands: [other] }], proofs).why;

test.each([
  ["npm test", "npm test", "names_no_tests"],
  ["npm test", "node --test test/total.test.js", "names_no_tests"],
  ["node --test test/*.test.js", "npm test", "names_no_tests"],
  ["node --test test/tax.test.js", "npm test", "test_failed"],
  ["pytest tests/test_shop.py", "pytest tests/test_shop.py::test_total", "names_no_tests"],
  ["pytest tests/test_shop.py::test_tax", "pytest tests/test_shop.py", "test_failed"],
  ["pytest -k test_tax", "pytest", "test_failed"],
  ["pytest -k test_tax", "pytest -x -k test_tax", "names_no_tests"],
])("%s beside a task with %s gives %s", (command, other, why) => {
  expect(beside(command, other, ["shop > test_tax"])).toBe(why);
});

test("a failure that names no test is in doubt where both have the check, unless it has proven this task before", () => {
  expect(beside("make check", "make check", [])).toBe("shares_check");
  expect(beside("make check", "make other", [])).toBe("test_failed");
  const proofOf = (command) => [{ key: commandKey(command), baselines: [failing([])] }];
  expect(beside("make check", "make check", [], proofOf("make check"))).toBe("test_failed");
  expect(beside("make check", "make check", [], proofOf("make other"))).toBe("shares_check");
});

test.each([
  ["pkg/a", "pkg/a/index.js", ["", "pkg/a", "pkg/a/deep"]],
  ["pkg/a", "pkg/ab/index.js", ["", "pkg/a", "pkg/a/deep", "pkg/ab"]],
  ["pkg/a", "pkg/a/spec.md", ["", "pkg/a", "pkg/a/deep", "pkg/ab"]],
  ["", "index.js", ["", "pkg/a", "pkg/a/deep", "pkg/ab"]],
])("a task in '%s' that changes %s shares its work with those in %j", (own, file, expected) => {
  const others = ["", "pkg/a", "pkg/a/deep", "pkg/ab"].map((folder) => ({ folder, commands: [] }));
  expect(sharingWork(others, own, [{ file }]).map(({ folder }) => folder)).toEqual(expected);
});
