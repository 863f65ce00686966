import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { excerptOf, headlineOf } from "../../src/core/check/results/excerpt";
import { outcomeOf } from "../../src/core/check/results/outcome";
import { readReports } from "../../src/core/check/results/reports";
import { projectAt } from "../../src/core/project/io/project";
import { SAMPLES } from "../runners/index.mjs";

const FIXTURES = path.join(import.meta.dirname, "..", "fixtures", "runners");
const RECORDINGS = fs
  .readdirSync(FIXTURES)
  .map((name) => JSON.parse(fs.readFileSync(path.join(FIXTURES, name), "utf8")));
const MARKS = { passed: "+", failed: "-", skipped: "~" };

function judge({ runner, runs }, command, { code = runs[command].code } = {}) {
  const output = runs[command].output.join("\n");
  const files = (runs[command].reports ?? []).map((report) => ({ ...report, text: report.text.join("\n") }));
  // The recorder calls its folder /project.
  const project = projectAt("/project", Object.keys(SAMPLES[runner].files));
  const isFile = (file) => project.isFile(file.replace("/project/", ""));
  const exit = { code, output, timedOut: false, reports: readReports(files, output) };
  const outcome = outcomeOf(command, exit, { ...project, isFile });
  return { ...outcome, excerpt: excerptOf(output, outcome.tests) };
}

test("every runner has been recorded", () => {
  expect(new Set(RECORDINGS.map(({ runner }) => runner))).toEqual(new Set(Object.keys(SAMPLES)));
});

describe.each(RECORDINGS)("$runner $version", (recording) => {
  test.each(SAMPLES[recording.runner].runs)("%s", (command, { tests, excerpt = "", ...expected }) => {
    const result = judge(recording, command);
    expect(result).toMatchObject({ ...expected, excerpt: expect.stringContaining(excerpt) });
    if (tests)
      expect(result.tests.map(({ name, status }) => `${MARKS[status]} ${name}`).sort()).toEqual(tests.toSorted());
    // On Windows, a pipe hides the exit code.
    if (expected.failing) expect(judge(recording, command, { code: 0 })).toMatchObject(expected);
  });
});

test.each([
  [
    "node",
    "node --test --test-reporter=tap mixed.test.mjs",
    { message: "1 is not 2", file: "mixed.test.mjs", line: 4 },
  ],
  [
    "node",
    "node --test --test-reporter=spec mixed.test.mjs",
    { message: "Error: 1 is not 2", file: "mixed.test.mjs", line: 4 },
  ],
  [
    "pytest",
    "pytest -q test_mixed.py",
    { message: "AssertionError: assert 'c::d' == 'a - b'", file: "test_mixed.py", line: 4 },
  ],
  ["unittest", "python3 -m unittest test_mixed", { message: "AssertionError: 1 != 2" }],
  ["go", "go test -v ./mixed", { message: "1 is not 2", file: "a_test.go", line: 6 }],
  ["go", "go test -json ./mixed", { message: "1 is not 2", file: "a_test.go", line: 6 }],
  [
    "cargo",
    "cargo test --test mixed",
    { message: "assertion `left == right` failed", file: "tests/mixed.rs", line: 4 },
  ],
  ["vitest", "vitest run mixed", { message: "Error: 1 is not 2", file: "mixed.test.mjs", line: 4 }],
  ["jest", "jest mixed", { message: "1 is not 2", file: "mixed.test.js", line: 4 }],
  ["mocha", "mocha -R spec mixed.test.mjs", { message: "Error: 1 is not 2", file: "mixed.test.mjs", line: 4 }],
  [
    "mocha",
    'mocha mixed.test.mjs --reporter xunit --reporter-option output="$TASKSTATE_JUNIT"',
    { message: "1 is not 2" },
  ],
])("%s says why and where a test failed: %s", (runner, command, expected) => {
  for (const recording of RECORDINGS.filter((candidate) => candidate.runner === runner)) {
    const { tests, excerpt } = judge(recording, command);
    expect(tests.find(({ status }) => status === "failed")).toMatchObject(expected);
    expect(excerpt).toContain(expected.message);
  }
});

test("a failure's place is the test's own line, and not a helper's or the next test's", () => {
  const output = [
    "  0 passing (4ms)",
    "  2 failing",
    "  1) adds:",
    "     Error: Timeout of 2000ms exceeded.",
    "      at listOnTimeout (node:internal/timers:581:17)",
    "  2) rounds:",
    "     Error: 1 is not 2",
    "      at round (src/cart.js:3:1)",
    "      at same (test/helper.js:2:1)",
    "      at Context.<anonymous> (test/cart.js:9:1)",
    "      at run (node_modules/runner/test/run.js:7:1)",
  ].join("\n");
  const { tests } = outcomeOf("mocha", { code: 2, output, timedOut: false }, projectAt("/project", []));
  expect(tests.map(({ file, line }) => [file, line])).toEqual([
    [undefined, undefined],
    ["test/cart.js", 9],
  ]);
});

test.each([
  ["tape", "tape mixed.js", "rounds > up", /^ok /m],
  ["pytest", "pytest -q test_table.py", "test_prints[29-0]: AssertionError: assert '29' == '0'", /def |____/],
  [
    "pytest",
    "pytest test_broken.py test_pass.py",
    "ERROR collecting test_broken.py: SyntaxError: invalid syntax",
    /===/,
  ],
])("%s's excerpt of %s names the test and leaves out the rest", (runner, command, headline, padding) => {
  for (const recording of RECORDINGS.filter((candidate) => candidate.runner === runner)) {
    const { excerpt } = judge(recording, command);
    expect(headlineOf(excerpt)).toBe(headline);
    expect(excerpt).not.toMatch(padding);
  }
});
