// A list of tests has "+ name" for passed, "- name" for failed and "~ name" for skipped, in any order.

export const passed = (tests) => ({ outcome: "passed", failing: null, broken: false, ...(tests && { tests }) });
export const failed = (failing, tests) => ({ outcome: "failed", failing, broken: false, ...(tests && { tests }) });
export const noTests = { outcome: "no_tests" };
export const broken = { outcome: "failed", failing: null, broken: true };
export const setupFailed = (reason) => ({ outcome: "setup_failed", reason });

/** The same tests inside a suite. */
export const within = (suite, tests) => tests.map((test) => `${test.slice(0, 2)}${suite} > ${test.slice(2)}`);

/** The same tests when each runner is given this suite: one passes, one fails and one is skipped. */
export const MIXED = ["+ cart > adds", "- cart > totals > rounds", "~ cart > ships"];
export const FAILURE = ["- cart > totals > rounds"];
