import fc from "fast-check";
import { expect, test } from "vitest";
import { excerptOf, headlineOf } from "../../src/core/check/results/excerpt";
import { outcomeOf } from "../../src/core/check/results/outcome";
import { readReports } from "../../src/core/check/results/reports";
import { withJunitReport } from "../../src/core/check/runners/report-options";

// Outputs that are awkward to get from a real runner. Recorded ones are in runners.test.mjs.
const cargo = (passed, failed) =>
  `test result: ${failed ? "FAILED" : "ok"}. ${passed} passed; ${failed} failed; 2 ignored; 0 measured; 0 filtered out; finished in 0.00s\n`;
const jest = (tests) => `Test Suites: 1 total\nTests:       ${tests}\n`;
const project = { isFile: () => false, owns: (name) => name.startsWith("shop.test/own/") };

test.each(
  [
    [0, "No tests found, exiting with code 0\n", "no_tests"],
    [0, jest("2 skipped, 2 total"), "no_tests"],
    [0, jest("1 skipped, 1 passed, 2 total"), "passed"],
    [1, jest("2 failed, 1 passed, 3 total"), "failed", 2],
    [1, `● Test suite failed to run\n\n    Cannot find module './own' from 'a.test.js'\n${jest("0 total")}`, "failed"],
    [
      1,
      `● Test suite failed to run\n\n    Cannot find module 'left' from 'a.test.js'\n${jest("0 total")}`,
      "setup_failed",
    ],
    [0, "?   \tshop.test/own\t[no test files]\n", "no_tests"],
    [0, "ok  \tshop.test/own\t0.006s [no tests to run]\n", "no_tests"],
    [0, "=== RUN   TestA\n--- SKIP: TestA (0.00s)\nPASS\nok  \tshop.test/own\t0.003s\n", "no_tests"],
    [0, "ok  \tshop.test/own\t(cached)\n?   \tshop.test/own/x\t[no test files]\n", "passed"],
    [1, "--- FAIL: TestA (0.00s)\nFAIL\nFAIL\tshop.test/own\t0.008s\n", "failed", 1],
    [
      1,
      "a_test.go:3:8: no required module provides package shop.test/own/x; to add it:\nFAIL\tshop.test/own [setup failed]\n",
      "failed",
    ],
    [
      1,
      "a_test.go:3:8: no required module provides package shop.test/left; to add it:\nFAIL\tshop.test/own [setup failed]\n",
      "setup_failed",
    ],
    [0, cargo(0, 0) + cargo(0, 0), "no_tests"],
    [0, cargo(1, 0) + cargo(0, 0), "passed"],
    [101, cargo(1, 3), "failed", 3],
    [101, "error: no matching package named `left` found\n", "setup_failed"],
    [0, "\n  0 passing (1ms)\n", "no_tests"],
    [0, `.ss\n${"-".repeat(70)}\nRan 2 tests in 0.001s\n\nOK (skipped=2)\n`, "passed"],
    [1, "'left' is not recognized as an internal or external command,\n", "setup_failed"],
    [0, "Nothing that a runner would say.\n", "passed"],
    [null, cargo(1, 0), "failed"],
  ].map(([code, output, outcome, failing = null]) => [code, output, outcome, failing]),
)("exit %s with %j is %s", (code, output, outcome, failing) => {
  expect(outcomeOf("check", { code, output, timedOut: false }, project)).toMatchObject({ outcome, failing });
});

test.each([
  ["1 passed, 1 error in 0.02s\n", "failed"],
  ["error: could not compile `lamp` (lib test) due to 1 previous error\n", "failed"],
  ["Ran 2 tests in 0.001s\n\nFAILED (unexpected successes=1)\n", "failed"],
  ["ok  \tshop.test/own\t0.1s\nFAIL\tshop.test/own/x\t0.1s\nFAIL\n", "failed"],
  [" Test Files  1 failed | 1 passed (2)\n      Tests  1 passed (1)\n", "failed"],
  ["      Tests  1 passed (1)\n     Errors  1 error\n", "failed"],
  ["Test Suites: 1 failed, 1 passed, 2 total\nTests:       1 passed, 1 total\n", "failed"],
  ["make: *** [Makefile:2: test] Error 1\n", "failed"],
  ["/bin/sh: 1: pytest: not found\n", "setup_failed"],
  ["/usr/bin/python3: No module named pytest\n", "setup_failed"],
  ["0 errors, 0 warnings in 0.4s\n", "passed"],
  ["make: [Makefile:2: clean] Error 1 (ignored)\n2 passed in 0.01s\n", "passed"],
])("behind a pipe, %j is %s", (output, outcome) => {
  expect(outcomeOf("check 2>&1 | tail", { code: 0, output, timedOut: false }, project).outcome).toBe(outcome);
});

test.each([
  ["\n> test\n> node lamp.js\n\nwarming up\nthe bulb blew\n", "the bulb blew"],
  ["TAP version 13\nnot ok 1 glows\n# the bulb blew\n", "glows"],
  ["ok 1 - hums\nnot ok 2 - glows\n  ---\n# fail 1\n", "glows"],
])("the headline of %j is %j", (output, headline) => expect(headlineOf(excerptOf(output))).toBe(headline));

const judge = (command, exit) => outcomeOf(command, { code: 0, output: "", timedOut: false, ...exit }, project);

test.each([
  ["! rg -q TODO src", { missingProgram: "rg" }, "setup_failed", "`rg` was not found"],
  ["lint src; cargo test", { missingProgram: "lint", output: cargo(1, 0) }, "setup_failed", "`lint` was not found"],
  ["check", { missingProgram: "node_modules/.bin/x" }, "setup_failed", "`node_modules/.bin/x` was not found"],
  ["! ./scan.sh", { missingProgram: "./scan.sh" }, "failed", 'the script "./scan.sh" was not found'],
  [
    "bash t.sh",
    { code: 127, output: "bash: t.sh: No such file or directory\n" },
    "failed",
    'the script "t.sh" was not found',
  ],
  ["lint 2> /dev/null", { code: 127 }, "setup_failed", "a program was not found (exit code 127)"],
  ["mocha", { code: 127, output: "  0 passing (1s)\n  127 failing\n" }, "failed", "127 tests failed"],
  [
    "lint src & cargo test",
    { output: `'lint' is not recognized as an internal or external command,\n${cargo(1, 0)}` },
    "setup_failed",
    "`lint` was not found",
  ],
  ["cargo test", { code: null, output: cargo(0, 0) }, "failed", "it was killed"],
])("%s with %j is %s", (command, exit, outcome, reason) =>
  expect(judge(command, exit)).toMatchObject({ outcome, reason }),
);

test.each([
  "Could not find 'config.json', using defaults",
  "Could not find 'config.json'",
  "No tests found in the cache, so all are run",
  "No test files found to clean up",
  "ERROR: not found: /favicon.ico",
  "sh: 1: xdg-open: not found",
  "Cannot find module 'fsevents'",
  "browserType.launch: Executable doesn't exist, so the picture is left out",
  "make: *** [Makefile:2: optional] Error 1",
  "not ok 3 times in a row",
  "Bail out! says the parrot",
  "pages\n1..3",
  "# tests 10",
  "FAIL",
  "panic: recovered",
  "  1 skipped",
  " 0 pass",
])("a passing run may print %j", (words) => {
  expect(judge("node check.js", { output: `${words}\n` }).outcome).toBe("passed");
  expect(judge("npm test", { output: `${words}\n${jest("1 passed, 1 total")}` }).outcome).toBe("passed");
});

test("the tests of a runner that is called alone may print another's failure", () => {
  const output = `TAP version 13\nnot ok 1 - a\n1..1\n${cargo(0, 1)}${jest("1 passed, 1 total")}`;
  expect(judge("npx jest", { output }).outcome).toBe("passed");
  expect(judge("sh all.sh", { output })).toMatchObject({ outcome: "failed", failing: 2 });
});

test.each([
  ["1..2\nok\nok\n", "passed", null],
  ["1..2\r\nok 1 - a\r\nnot ok 2 - b # todo later\r\n", "passed", null],
  ["1..1\nok 1 a\n1..2\nok 1 b\nok 2 c\n", "passed", null],
  ["ok 1 a\n1..1\nok 1 b\nnot ok 2 c\n1..2\n", "failed", "1 test failed"],
  ["1..1\nnot ok 1 - a \\# SKIP\n", "failed", "1 test failed"],
  ["1..1\nok 1 - a\n  ---\n  log: |\n    not ok 1 - b\n    Bail out!\n  ...\n", "passed", null],
  ["1..1\n    not ok 1 - b\n    1..1\nok 1 - a\n", "failed", "1 test failed"],
  ["1..1\n    not ok 1 - b\n    1..1\nnot ok 1 - a # TODO\n", "no_tests", "it ran no test"],
  ["1..3\n", "failed", "it planned 3 tests and ran 0"],
  ["1..1\nok 1\nok 2\n", "failed", "it planned 1 tests and ran 2"],
  ["1..1\n    1..2\n    ok 1 - b\nok 1 - a\n", "failed", "it planned 2 tests and ran 1"],
  ["TAP version 14\nok 1 - a\n", "failed", "its tests stopped before the end"],
  ["1..1\nok 1\nBail out! no database\n", "failed", "it bailed out: no database"],
])("the TAP %j is %s", (output, outcome, reason) =>
  expect(judge("sh t.sh", { output })).toMatchObject({ outcome, reason }),
);

// Not recorded: Microsoft.Testing.Platform, and the task lines of later Gradle versions.
const platform = (result, failed, succeeded) =>
  `Test run summary: ${result}\n  total: ${failed + succeeded}\n  failed: ${failed}\n  succeeded: ${succeeded}\n  skipped: 0\n`;

test.each([
  ["dotnet test", 0, platform("Passed!", 0, 2), "passed"],
  ["dotnet test", 0, platform("Failed!", 1, 2), "failed"],
  ["dotnet test", 8, platform("Zero tests ran", 0, 0), "no_tests"],
  [
    "./gradlew test",
    0,
    "> Task :compileTestJava NO-SOURCE\n> Task :test NO-SOURCE\nBUILD SUCCESSFUL in 1s\n",
    "no_tests",
  ],
  ["./gradlew test", 0, "> Task :a:test NO-SOURCE\n> Task :b:test\nBUILD SUCCESSFUL in 1s\n", "passed"],
])("%s with exit %s and %j is %s", (command, code, output, outcome) =>
  expect(judge(command, { code, output }).outcome).toBe(outcome),
);

const suite = (cases) => `<testsuite>${cases}</testsuite>`;
const withReport = (text, output = "") =>
  judge("check", { output, reports: readReports([{ name: "r.xml", source: "file", text }], output) });

test.each([
  ['<testsuite tests="5" failures="0"/>', "no_tests", "it ran no test"],
  ['<testsuite failures="0"><testcase name="a"><error/></testcase></testsuite>', "failed", "1 test failed"],
  ['<testsuite failures="3"><testcase name="a"><flakyFailure/></testcase></testsuite>', "passed", null],
  [
    suite('<testcase name="a"><failure message="\u001b[31mred&#27;[0m&#x1b;&nbsp;"/></testcase>'),
    "failed",
    "1 test failed",
  ],
  [suite('<testcase name="a"><system-out><![CDATA[<failure/>]]></system-out></testcase>'), "passed", null],
  [suite('<testcase name="a" status="disabled"/>'), "no_tests", "it ran no test"],
  [suite('<testcase name="a"/><error/>'), "failed", "a test file did not load"],
  ['<testsuite><testcase name="a"/>', "failed", "the report r.xml is not valid JUnit XML"],
  ["<coverage/>", "failed", "the report r.xml is not valid JUnit XML"],
  ['{ "success": true }', "failed", "the report r.xml is not JSON as Jest writes it"],
  ["\n", "failed", "the report r.xml is empty"],
])("the report %j is %s", (text, outcome, reason) => expect(withReport(text)).toMatchObject({ outcome, reason }));

test("a report that cannot be read takes nothing from a pass that the output shows", () => {
  expect(withReport("<testsuite", cargo(1, 0))).toMatchObject({ outcome: "passed", allNamed: false });
  expect(withReport("<testsuite>".repeat(100_000))).toMatchObject({ outcome: "failed", broken: true });
});

test("no output throws, and none turns a failing exit code into a pass", () => {
  const pieces = [
    "ok 1 - a {",
    "not ok",
    "  ",
    "}",
    "1..1",
    "1..0",
    "---",
    "TAP version 13",
    "✖ a (1ms)",
    "ℹ tests 1",
    "\n",
    "\n",
  ];
  const more = [
    "--- FAIL: A/b (0s)",
    "FAIL\tx\t0s",
    "<testsuite>",
    "</testsuite>",
    '{"Time":',
    '"Action":"output"',
    cargo(1, 0),
  ];
  const outputs = fc
    .array(fc.constantFrom(...pieces, ...more), { maxLength: 40, size: "max" })
    .map((parts) => parts.join(""));
  const isNoPass = (output) =>
    expect(judge("check", { code: 1, output, reports: readReports([], output) }).outcome).not.toBe("passed");
  fc.assert(
    fc.property(outputs, (output) => void isNoPass(output)),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 300) },
  );
});

test.each([
  ["pytest || true", 0, "=== no tests ran in 0.01s ===\n", "no_tests"],
  [
    "pytest",
    1,
    "--- Captured stdout call ---\nModuleNotFoundError: No module named 'fast'\n=== 1 failed in 0.01s ===\n",
    "failed",
  ],
])("`%s`, ending with %i and %j, has %s", (command, code, output, outcome) =>
  expect(judge(command, { code, output }).outcome).toBe(outcome),
);

const VITEST = '--reporter=default --reporter=junit --outputFile.junit="$TASKSTATE_JUNIT"';
const JEST = '--json --outputFile="$TASKSTATE_JUNIT"';
const MOCHA = '--reporter xunit --reporter-option output="$TASKSTATE_JUNIT"';

test.each(
  [
    ["npx vitest run", "", ` ${VITEST}`],
    ["npx vitest run --reporter=dot", "", ` ${VITEST.replace("--reporter=default ", "")}`],
    ["cd web && CI=1 node_modules/.bin/jest -t 'a | b'", "", ` ${JEST}`],
    ["npm test", "tsc && mocha -R dot", ` -- ${MOCHA}`],
    ["npm run test -- cart", "vitest run", ` ${VITEST}`],
    ["pnpm test", "cross-env TZ=UTC jest", ` ${JEST}`],
    ["yarn jest", "", ` ${JEST}`],
    ["npm test", "jest && eslint ."],
    ["npm test", "jest --json"],
    ["npm test", "node --test"],
    ["npm test -w web", "jest"],
    ["cd web && npm test", "jest"],
    ["npx jest | tail", ""],
    ["npx jest # all", ""],
    ["npx jest -- cart", ""],
    ["grep -q jest package.json", ""],
    [`npx mocha ${MOCHA}`, ""],
  ].map(([command, script, added]) => [command, script, added]),
)("to %s, where the script is %j, a report adds %j", (command, script, added) => {
  expect(withJunitReport(command, JSON.stringify({ scripts: { test: script } }))).toBe(added && command + added);
});

test("the edit needs no readable package.json, and suits cmd.exe", () => {
  expect(withJunitReport("npm test", "{")).toBeUndefined();
  expect(withJunitReport("jest", "", "cmd")).toBe('jest --json --outputFile="%TASKSTATE_JUNIT%"');
});

const TAP = (message) => `TAP version 13\nnot ok 1 - a\n  ---\n  error: ${message}\n  ...\n1..1\n`;

test.each([
  ["a test that quotes a missing package", TAP(`"Cannot find package 'left'"`), "failed"],
  ["an assertion that expects it", `AssertionError: expected "ok" to contain "Cannot find package 'left'"\n`, "failed"],
  [
    "a file that lacks the package",
    "Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'left' imported from a.js\n",
    "setup_failed",
  ],
  ["a port that a sandbox refuses", TAP("'listen EPERM: operation not permitted 127.0.0.1'"), "setup_failed"],
  [
    "the same in Go",
    "panic: httptest: failed to listen on a port: listen tcp6 [::1]:0: socket: operation not permitted\n",
    "setup_failed",
  ],
  [
    "the same in Python",
    "    self.socket.bind(address)\nPermissionError: [Errno 1] Operation not permitted\n",
    "setup_failed",
  ],
  [
    "a file that may not be written",
    "    os.chown(name, 0, 0)\nPermissionError: [Errno 1] Operation not permitted: 'a'\n",
    "failed",
  ],
])("%s", (_, output, outcome) => {
  expect(outcomeOf("npm test", { code: 1, timedOut: false, output }, project).outcome).toBe(outcome);
});
