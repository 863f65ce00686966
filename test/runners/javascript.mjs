import { broken, failed, FAILURE, MIXED, noTests, passed, setupFailed, within } from "./expected.mjs";

const REPORT = '"$TASKSTATE_JUNIT"';
const PACKAGE = { "package.json": "{}" };

/** The same files for each runner that has `describe` and `it`. */
function suites(header, ending = "test.mjs") {
  const sources = {
    pass: 'describe("cart", () => { it("adds", () => {}); });',
    mixed: `describe("cart", () => {
      it("adds", () => {});
      describe("totals", () => { it("rounds", () => { throw new Error("1 is not 2"); }); });
      it.skip("ships", () => {});
    });`,
    skipped: 'describe("cart", () => { it.skip("ships", () => {}); });',
    broken: "describe(;",
    empty: "",
  };
  return Object.fromEntries(
    Object.entries(sources).map(([name, text]) => [`${name}.${ending}`, `${header}\n${text}\n`]),
  );
}

const NODE = 'import { describe, it, test } from "node:test";';
const nodeRuns = (node) => [
  [`${node} pass.test.mjs`, passed(["+ cart > adds"])],
  [`${node} mixed.test.mjs`, failed(1, MIXED)],
  [`${node} skipped.test.mjs`, noTests],
  [`${node} empty.test.mjs`, noTests],
  [`${node} --test-name-pattern=nomatch pass.test.mjs`, noTests],
  [`${node} broken.test.mjs pass.test.mjs`, broken],
  [`${node} subtest.test.mjs`, noTests],
  [`${node} odd.test.mjs`, passed(["+ issue #12 (2ms)", "~ later", "+ outer > inner", "+ reads cart.js"])],
  [`${node} hollow.test.mjs`, noTests],
  // The XML has no case for a parent.
  [`${node} parent.test.mjs`, failed(1, ["+ outer > inner", ...(/tap|spec/.test(node) ? ["- outer"] : [])])],
];

export const node = {
  version: "node --version",
  files: {
    ...suites(NODE),
    "subtest.test.mjs": `${NODE} test("outer", async (t) => { await t.test("inner", { skip: "not yet" }, () => {}); });`,
    "parent.test.mjs": `${NODE} test("outer", async (t) => { await t.test("inner", () => {}); throw new Error("late"); });`,
    "odd.test.mjs": `${NODE}
      test("issue #12 (2ms)", () => console.log("not ok 1 - a log line\\n✖ so is this\\nError: command not found: x"));
      test("later", { todo: true }, () => { throw new Error("not yet"); });
      test("outer", async (t) => { await t.test("inner", () => {}); });
      test("reads cart.js", () => {});`,
    "hollow.test.mjs": `${NODE} describe("nothing yet", () => {});`,
    "exits.test.mjs": `${NODE} test("first", () => {}); test("second", () => new Promise(() => setTimeout(process.exit, 200, 3)));`,
    "package.json": '{ "workspaces": ["pkg"] }',
    "pkg/package.json": '{ "name": "pkg", "scripts": { "test": "node --test" } }',
    "pkg/test/todo.test.js": "// To do\n",
  },
  runs: [
    ...nodeRuns("node --test --test-reporter=tap"),
    ...nodeRuns("node --test --test-reporter=spec"),
    ...nodeRuns("node --test --test-reporter=junit"),
    ...nodeRuns("node --test --test-reporter=dot"),
    ["node --test exits.test.mjs", broken],
    ["node --test nomatch.test.mjs", noTests],
    ["node mixed.test.mjs", failed(1, MIXED)],
    ["node --test pass.test.mjs && node --test mixed.test.mjs", failed(1, ["+ cart > adds", ...MIXED])],
    ["node --test mixed.test.mjs | tail -40", { outcome: "failed" }],
    ["npm test -w pkg", noTests],
    ["cd . && node --test --test-reporter=dot pass.test.mjs", passed([])],
    ["cd . && node --test --test-reporter=dot --test-name-pattern=nomatch pass.test.mjs", noTests],
    [`node --test --test-reporter=junit --test-reporter-destination=${REPORT} mixed.test.mjs`, failed(1, MIXED)],
    [`node --test --test-reporter=junit --test-reporter-destination=${REPORT} empty.test.mjs`, noTests],
  ],
};

const VITEST_REPORT = `--reporter=default --reporter=junit --outputFile.junit=${REPORT}`;

export const vitest = {
  version: "vitest --version",
  files: { ...PACKAGE, ...suites('import { describe, it } from "vitest";') },
  runs: [
    ["vitest run pass", passed()],
    ["vitest run mixed", failed(1, within("mixed.test.mjs", FAILURE))],
    ["vitest run skipped", noTests],
    ["vitest run empty", noTests],
    ["vitest run nomatch --passWithNoTests", noTests],
    ["vitest run broken pass", broken],
    ...["tap", "tap-flat", "junit", "json"].flatMap((reporter) => [
      [`vitest run mixed --reporter=${reporter}`, failed(1, within("mixed.test.mjs", MIXED))],
      [`vitest run pass -t nomatch --reporter=${reporter}`, noTests],
    ]),
    [`vitest run mixed ${VITEST_REPORT}`, failed(1, within("mixed.test.mjs", MIXED))],
    [`vitest run broken pass ${VITEST_REPORT}`, broken],
  ],
};

export const jest = {
  version: "jest --version",
  files: { ...PACKAGE, ...suites("", "test.js") },
  runs: [
    ["jest pass", passed()],
    ["jest mixed", failed(1, within("mixed.test.js", FAILURE))],
    ["jest skipped", noTests],
    ["jest pass -t nomatch", noTests],
    ["jest nomatch --passWithNoTests", noTests],
    ["jest broken pass", broken],
    [`jest mixed --json --outputFile=${REPORT}`, failed(1, within("mixed.test.js", MIXED))],
    [`jest broken pass --json --outputFile=${REPORT}`, broken],
    [`JEST_JUNIT_OUTPUT_FILE=${REPORT} jest mixed --reporters=default --reporters=jest-junit`, failed(1)],
  ],
};

export const mocha = {
  version: "mocha --version",
  files: { ...PACKAGE, ...suites("") },
  runs: [
    ["mocha pass.test.mjs", passed()],
    ["mocha mixed.test.mjs", failed(1, FAILURE)],
    ["mocha skipped.test.mjs", noTests],
    ["mocha broken.test.mjs", broken],
    ...["spec", "json", "xunit", "tap"].flatMap((reporter) => [
      [`mocha -R ${reporter} mixed.test.mjs`, failed(1)],
      [`mocha -R ${reporter} pass.test.mjs`, passed()],
      [`mocha -R ${reporter} -g nomatch pass.test.mjs`, noTests],
    ]),
    [
      `mocha mixed.test.mjs --reporter xunit --reporter-option output=${REPORT}`,
      failed(1, ["+ cart > adds", "- cart totals > rounds", "~ cart > ships"]),
    ],
  ],
};

export const playwright = {
  version: "playwright --version",
  files: {
    ...PACKAGE,
    ...suites('import { test as it } from "@playwright/test"; const { describe } = it;'),
    "page.test.mjs": 'import { test } from "@playwright/test"; test("opens", async ({ page }) => {});',
  },
  env: { PLAYWRIGHT_BROWSERS_PATH: "no-browsers" },
  runs: [
    ["playwright test pass", passed()],
    ["playwright test mixed", failed(1, within("mixed.test.mjs", FAILURE))],
    ["playwright test skipped", noTests],
    ["playwright test pass -g nomatch", noTests],
    ["playwright test pass --list", noTests],
    ["playwright test broken", { outcome: "failed", failing: null }],
    ["playwright test page", setupFailed("Playwright's browser is not installed")],
    [
      `PLAYWRIGHT_JUNIT_OUTPUT_FILE=${REPORT} playwright test mixed --reporter=line,junit`,
      failed(1, within("mixed.test.mjs", MIXED)),
    ],
  ],
};

export const bun = {
  version: "bun --version",
  files: { ...PACKAGE, ...suites('import { describe, it } from "bun:test";', "test.js") },
  runs: [
    ["bun test pass", passed()],
    ["bun test mixed", failed(1, MIXED)],
    ["bun test skipped", noTests],
    ["bun test empty", noTests],
    ["bun test pass -t nomatch", noTests],
    ["bun test broken pass", broken],
    [`bun test mixed --reporter=junit --reporter-outfile=${REPORT}`, failed(1, within("mixed.test.js", MIXED))],
  ],
};

export const deno = {
  version: "deno --version",
  files: {
    "deno.json": "{}",
    "pass.test.js": 'Deno.test("adds", () => {});',
    "mixed.test.js": `Deno.test("adds", () => {});
      Deno.test("rounds", () => { throw new Error("1 is not 2"); });
      Deno.test.ignore("ships", () => {});`,
    "skipped.test.js": 'Deno.test.ignore("ships", () => {});',
    "broken.test.js": 'throw new Error("no suite");',
  },
  env: { DENO_NO_UPDATE_CHECK: "1" },
  runs: [
    ["deno test pass.test.js", passed()],
    ["deno test mixed.test.js", failed(1, ["- mixed.test.js > rounds"])],
    ["deno test skipped.test.js", noTests],
    ["deno test --filter nomatch pass.test.js", noTests],
    ["deno test broken.test.js pass.test.js", broken],
    [
      `deno test --junit-path=${REPORT} mixed.test.js`,
      failed(1, within("mixed.test.js", ["+ adds", "- rounds", "~ ships"])),
    ],
  ],
};

const TAPE = 'const test = require("tape");';

export const tape = {
  version: `node -p "require('tape/package.json').version"`,
  files: {
    ...PACKAGE,
    "pass.js": `${TAPE} test("adds", (t) => { t.equal(1, 1); t.equal(2, 2); t.end(); });`,
    "mixed.js": `${TAPE} test("adds", (t) => { t.equal(1, 1); t.end(); });
      test("rounds", (t) => { t.equal(1, 2, "up"); t.equal(1, 1, "down"); t.end(); });
      test("ships", { skip: true }, (t) => t.end());`,
    "skipped.js": `${TAPE} test.skip("ships", (t) => t.end());`,
    "broken.js": `${TAPE} test("adds", (t) => { t.ok(true); t.end(); }); test("throws", () => { throw new Error("no"); });`,
  },
  runs: [
    ["tape pass.js", passed(["+ adds > should be strictly equal", "+ adds > should be strictly equal"])],
    ["tape mixed.js", failed(1, ["+ adds > should be strictly equal", "- rounds > up", "+ rounds > down", "~ ships"])],
    ["tape mixed.js | tail -6", failed(1)],
    ["tape pass.js | tail -6", passed()],
    ["tape skipped.js", noTests],
    ["tape broken.js", broken],
  ],
};

const TAP = 'import t from "tap";';
const NODE_TAP = "tap --disable-coverage --allow-empty-coverage";

export const tap = {
  version: "tap --version",
  files: {
    ...PACKAGE,
    "pass.mjs": `${TAP} t.test("cart", async (t) => t.pass("adds"));`,
    "mixed.mjs": `${TAP} t.test("cart", async (t) => {
      t.pass("adds");
      await t.test("totals", async (t) => t.equal(1, 2, "rounds"));
      t.skip("ships", async () => {});
    });`,
    "skipped.mjs": `${TAP} t.skip("ships", async () => {});`,
    "bails.mjs": `${TAP} t.pass("adds"); t.bailout("no database");`,
  },
  runs: [
    [`${NODE_TAP} pass.mjs`, passed(["+ pass.mjs > cart > adds"])],
    [`${NODE_TAP} mixed.mjs`, failed(1, within("mixed.mjs", MIXED))],
    [`${NODE_TAP} skipped.mjs`, noTests],
    [`${NODE_TAP} bails.mjs`, broken],
    ["node mixed.mjs", failed(1, MIXED)],
  ],
};
