import { expect, test } from "vitest";
import { definitionOf } from "../../src/core/approval/definition";
import { weakenedTestsOf } from "../../src/core/ci/open-tests";
import { readTask } from "../../src/core/task/read";
import { task } from "../support/project.mjs";

const FILES = {
  "package.json": '{ "scripts": { "test": "node --test test/*.test.js" } }',
  "run.sh": "node --test\n",
  "README.md": "Sums\n",
  "src/add.js": "exports.add = (a, b) => a - b;\n",
  "test/add.test.js":
    'test("adds", () => {\n  assert.equal(add(2, 3), 5);\n});\ntest("zero", () => {\n  assert.equal(add(0, 0), 0);\n  assert.equal(add(1, 0), 1);\n});\n',
};

const EDITS = {
  emptied: ["test/add.test.js", "assert.equal(add(2, 3), 5);", ""],
  skipped: ["test/add.test.js", 'test("adds"', 'test.skip("adds"'],
  deleted: ["test/add.test.js", /test\("zero[^]*/, ""],
  shortened: ["test/add.test.js", "assert.equal(add(1, 0), 1);", ""],
  "given a new value": ["test/add.test.js", "5", "6"],
  added: ["test/add.test.js", /$/, 'test("more", () => {\n  assert.equal(add(1, 1), 2);\n});\n'],
  "hidden by its script": ["run.sh", "--test", "--test || true"],
  code: ["src/add.js", "a - b", "b - a"],
  docs: ["README.md", "Sums", "Totals"],
  nothing: [],
};

test.each([
  ["node --test test/add.test.js", "emptied", "nothing", true],
  ["node --test ./test/add.test.js", "given a new value", "code", true],
  ["node --test test/add.test.js", "added", "nothing", false],
  ["node --test test/other.test.js", "emptied", "nothing", false],
  ["grep -q Sums README.md", "emptied", "nothing", false],
  ["npm test", "deleted", "docs", true],
  ["npm test", "emptied", "code", true],
  ["node --test", "skipped", "code", true],
  ["npm test", "deleted", "code", false],
  ["npm test", "shortened", "code", false],
  ["npm test", "given a new value", "code", false],
  ["sh run.sh", "hidden by its script", "code", true],
])("with the open check `%s`, a test that is %s beside %s needs review: %s", (check, edit, other, isReviewed) => {
  const changes = [EDITS[edit], EDITS[other]].flatMap(([file, from, to]) =>
    file ? { file, status: "modified", id: file, before: FILES[file], after: FILES[file].replace(from, to) } : [],
  );
  const terms = definitionOf(readTask(task([["Adds", check]])).task);
  expect(weakenedTestsOf(terms, "", { changes, readText: (file) => FILES[file] }).length > 0).toBe(isReviewed);
});
