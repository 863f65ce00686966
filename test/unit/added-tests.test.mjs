import { expect, test } from "vitest";
import { criterionOf, failuresOfAdded, onlyAdds } from "../../src/core/opinion/added-tests";

const TABLE = 'package lamp\n\nfunc TestGlow(t *testing.T) {\n\t{"dim", 1},\n}\n';
const edited = (after) => ({ file: "glow_test.go", status: "modified", id: "", before: TABLE, after });
const NEW_ROW = edited(TABLE.replace("1},\n", '1},\n\t{"off", 0},\n'));

test.each([
  ["a new row of an old table", "example.com/lamp > TestGlow", {}, true],
  ["a new subtest", "example.com/lamp > TestGlow/off", {}, true],
  ["a panic in that test", "example.com/lamp > TestGlow", { broken: true }, true],
  ["a test of another file in the same package", "lamp > TestShade", {}, false],
  ["a generated name, by its file", "case 7", { file: "glow_test.go" }, true],
  ["the file itself, which does not load", "glow_test.go", { file: "glow_test.go", broken: true }, false],
])("whether %s is a failure of the added tests", (_, name, { file = null, broken = false }, counts) => {
  const run = { outcome: "failed", broken, failures: [{ name, file }] };
  expect(failuresOfAdded(run, [NEW_ROW])).toHaveLength(Number(counts));
});

test("an edit counts as added tests only if no line of an older test is gone", () => {
  const longerImport = {
    ...edited("import { a, b } from 'x';\r\nold\r\nnew\r\n"),
    before: "import { a } from 'x';\nold\n",
  };
  expect([NEW_ROW, longerImport, edited(TABLE.replace("1}", "2}")), edited("")].map(onlyAdds)).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

test("a test names its criterion, unless there is only one", () => {
  expect([criterionOf("# criterion 2", 3), criterionOf("// Criterion 9", 3), criterionOf("", 1)]).toEqual([2, null, 1]);
});
