import { expect, test } from "vitest";
import { excerptOf, headlineOf, outcomeOf } from "../../src/judge/results/outcome";

// The runners that the CLI tests cannot count on being installed, by the shape of their summaries.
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
  ["ok 1 - hums\nnot ok 2 - glows\n  ---\n# fail 1\n", "glows"],
])("the headline of %j is %j", (output, headline) => expect(headlineOf(excerptOf(output))).toBe(headline));
