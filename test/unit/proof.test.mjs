import { describe, expect, test } from "vitest";
import { differencesBetween, definitionOf } from "../../src/core/approval/definition";
import { restoreDefinition } from "../../src/core/approval/restore";
import { namedResults, nameMatcher } from "../../src/core/check/results/named-tests";
import { TaskHistory } from "../../src/core/history/task-history";
import { upgrade } from "../../src/core/history/upgrade";
import { baselineOf } from "../../src/core/proof/conclusions";
import { withOwnEvidence } from "../../src/core/proof/evidence";
import { approvedTestFindings } from "../../src/core/proof/findings";
import { withTestsOf } from "../../src/core/proof/mixed-files";
import { testSplit } from "../../src/core/proof/test-split";
import { approvedVersion } from "../../src/core/proof/versions";
import { applyEdit } from "../../src/core/task/edit/apply-edit";
import { readTask } from "../../src/core/task/read";
import { FORMS } from "../support/forms.mjs";

const definitionIn = (text) => definitionOf(readTask(text).task);
const criteria = (lines) => `# Totals\n\n## Acceptance criteria\n${lines}\n`;

describe("reading", () => {
  const WANTED = {
    requiresProof: true,
    testFiles: ["spec/**"],
    junit: ["out/*.xml"],
    criteria: [{ text: "Sums", check: "npm test", tests: ["sums, in cents", "refund *"], guard: true }],
  };
  const SCOPE = "## Scope\n- test files: `spec/**`\n- JUnit: `out/*.xml`\n";

  test.each([
    `# T\n\n- Proof: required\n\n## Acceptance criteria\n- [ ] Sums\n  - check: \`npm test\`\n  - tests: \`sums, in cents\`, \`refund *\`\n  - guard: yes\n\n${SCOPE}`,
    `\uFEFF# T\r\n\r\n**Proof:** Required.\r\n\r\n## Acceptance criteria\r\n* [ ] Sums\r\n    * Guard: True\r\n    * Check: \`npm test\`\r\n        * Test: \`sums, in cents\` and \`refund *\`\r\n\r\n${SCOPE}`,
    `# T\n\n## Acceptance criteria\n- [ ] Sums\n  check: \`npm test\`\n  guard: yes\n  tests:\n  - \`sums, in cents\`\n  - \`refund *\`\n\n## Stop when\n- proof: required\n\n${SCOPE}`,
    `# T\n\nProof: required\n\n## Acceptance criteria\n[ ] Sums\ncheck: \`npm test\`\ntests: \`sums, in cents\`\ntests: \`refund *\`\nguard: yes\n\n${SCOPE}`,
    'goal: G\nproof: required\nacceptance:\n  - text: Sums\n    check: npm test\n    tests: ["sums, in cents", "refund *"]\n    guard: true\nscope:\n  test_files: ["spec/**"]\n  junit: out/*.xml\n',
    '{ "goal": "G", "proof": true, "acceptanceCriteria": [{ "text": "Sums", "check": "npm test", "tests": ["sums, in cents", "refund *"], "guard": true }], "scope": { "testFiles": ["spec/**"], "junit": ["out/*.xml"] } }',
  ])("%j", (text) => {
    expect(definitionIn(text)).toMatchObject(WANTED);
    expect(readTask(text).problems).toEqual([]);
  });

  test.each([
    "# T\n\n- Proof: requried\n",
    criteria("- [ ] Sums\n  - check: `npm test`\n  - tests: sums in cents"),
    criteria("- [ ] Sums\n  - check: `npm test`\n  - tests: see `test/sum.js`"),
    criteria("- [ ] Sums\n  - check: `npm test`\n  - guard: against overflow"),
  ])("a line that is not understood is a warning: %j", (text) => {
    expect(readTask(text).problems).toMatchObject([{ code: "not_understood" }]);
    expect(definitionIn(text).requiresProof).toBe(true);
    expect(definitionIn(text).criteria.filter(({ tests, guard }) => guard || tests.length > 0)).toEqual([]);
  });

  test.each([
    ["", true, null],
    ["- Proof: required (tests must fail first)", true, null],
    ["- Proof: Required ✅", true, null],
    ["- Proof: none of the tests is flaky", true, null],
    ["## Proof\nOff the top of my head, none.", true, null],
    ["- Proof: off", false, null],
    ["\r\n* **PROOF:** Off (no git here)\r\n", false, null],
    ["- Kind: refactor", true, "refactor"],
    ["**Kind:** Bug fix 🐛", true, "fix"],
    ["kind: `docs` (the manual only)\r\n", true, "docs"],
    ["## Notes\n- Kind: chore", true, null],
  ])("with %j, proof is %s and the kind %s", (line, requiresProof, kind) => {
    const { task, problems } = readTask(`# T\n\n${line}\n\n## Acceptance criteria\n- [ ] Sums\n`);
    expect([definitionOf(task), problems]).toMatchObject([{ requiresProof, kind }, []]);
  });

  test.each(["sweep", "refactor and fix", "fix/docs"])("the kind %j is a warning, and asks the most", (word) => {
    const { task, problems } = readTask(`# T\n\n- Kind: ${word}\n`);
    expect([definitionOf(task).kind, problems]).toMatchObject([null, [{ message: expect.stringContaining(word) }]]);
  });

  test("a check in a fence is not shown again as a note", () => {
    const { task } = readTask(criteria("- [ ] Sums\n  - check:\n    ```sh\n    npm ci\n    npm test\n    ```"));
    expect([task.criteria[0].check.command, task.extras]).toEqual(["npm ci && npm test", []]);
  });

  test("the same words keep their old meaning elsewhere", () => {
    const { task, problems } = readTask(
      `${criteria("- [ ] Sums\n  - tests: `by hand`")}\n## Proof\nA screenshot.\n\n## Proof and verification\n- \`npm test\`\n\n## Test files\n- a.js\n`,
    );
    expect(definitionOf(task)).toMatchObject({ requiresProof: true, verification: ["npm test"], testFiles: [] });
    expect(task.extras.map(({ title }) => title)).toEqual(["Proof", "Test files"]);
    expect(task.criteria[0].details).toEqual(["tests: `by hand`"]);
    expect(problems).toEqual([]);
  });

  test("what an earlier release took for a note counts, and the task stays approved", () => {
    const source = criteria("- [ ] Sums\n  - check: `npm test`\n  - tests: `test/sum.js`");
    const lists = { constraints: [], verification: [], allow: [], forbid: [], inputs: [], stopWhen: [] };
    const contract = { ...lists, goal: null, maxAttempts: null, criteria: [{ text: "Sums", check: "npm test" }] };
    const approval = upgrade({ v: 1, kind: "approve", at: "2026-01-01T00:00:00Z", source, contract });
    const { task } = readTask(source);
    expect(new TaskHistory(task, [approval]).status).toMatchObject({
      approvalState: "approved",
      definition: { criteria: [{ tests: ["test/sum.js"] }] },
    });
  });
});

describe.each(Object.entries(FORMS))("editing %s", (_, text) => {
  const at = { field: "criteria", index: 0 };
  const start = applyEdit(readTask(text), { kind: "setCheck", ...at, command: "npm test" });
  const names = ["a `b`: c", "d, *"];
  const edited = () =>
    [
      { kind: "setTests", ...at, tests: ["first"] },
      { kind: "setGuard", ...at, guard: true },
      { kind: "setTests", ...at, tests: names },
      { kind: "setText", field: "proof", text: "off" },
      { kind: "setText", field: "kind", text: "refactor" },
      { kind: "add", field: "testFiles", item: { text: "spec/**" } },
    ].reduce(applyEdit, start);

  test("writes names, a guard, the kind and the proof line, and restores in both directions", () => {
    const after = edited();
    const contract = definitionOf(after.task);
    expect(contract).toMatchObject({ requiresProof: false, kind: "refactor", testFiles: ["spec/**"] });
    expect(contract.criteria[0]).toMatchObject({ tests: names, guard: true });
    for (const [from, to] of [
      [start, after],
      [after, start],
    ]) {
      const restored = restoreDefinition(from, definitionOf(to.task), to.text);
      expect(differencesBetween(definitionOf(to.task), definitionOf(restored.task))).toEqual([]);
    }
  });
});

test.each([
  ["sums", "cart > sums in cents", true],
  ["cart::sums", "cart > sums in cents", true],
  ["cart sums", "cart > sums in cents", true],
  ["TestCart/sums", "shop > TestCart > sums", true],
  ["cart * cents", "cart > sums in cents", true],
  ["cents * cart", "cart > sums in cents", false],
  ["a.c", "abc", false],
  ["sum(1)[x]", "test_sum(1)[x]", true],
])("%s picks %s: %s", (pattern, name, picks) => {
  expect(nameMatcher(pattern)(name)).toBe(picks);
});

describe("tests or code", () => {
  const FILES = {
    "package.json": '{ "bin": { "tool": "tool.js" }, "scripts": { "test": "sh run.sh" } }',
    "run.sh": "node repro.js && node tool.js && node src/demo.js && sh build.sh",
    "repro.js": "",
    "tool.js": "",
    "build.sh": "",
    "src/demo.js": "",
  };
  const roles = (scope, files) => {
    const contract = definitionIn(`${criteria("- [ ] A\n  - check: `npm test`")}\n## Scope\n${scope}\n`);
    return files.map(testSplit(contract, "", (file) => FILES[file]));
  };

  test.each([
    [
      "",
      "test",
      [
        "test/a.js",
        "src/a.test.ts",
        "a_test.go",
        "fixtures/a.csv",
        "data/cases.json",
        "conftest.py",
        ".mocharc.yml",
        "eslint.config.mjs",
        "packages/a/tsconfig.build.json",
        ".c8rc.json",
        "run.sh",
        "repro.js",
      ],
    ],
    ["", "code", ["src/a.js", "tool.js", "src/demo.js", "build.sh", "README.md", "data/prices.json", "src/cases.json"]],
    ["", "mixed", ["package.json", "Makefile", "pyproject.toml", "src/lib.rs"]],
    ["- test files: `qa/**`", "test", ["qa/a.js", "jest.config.js"]],
    ["- test files: `qa/**`", "code", ["test/a.js", "repro.js"]],
    ["- test files: `!test/support/**`", "test", ["test/a.js"]],
    ["- test files: `!test/support/**`", "code", ["test/support/a.js"]],
  ])("with %j, these are %s: %j", (scope, role, files) => {
    expect(roles(scope, files)).toEqual(files.map(() => role));
  });

  test.each([
    [
      "package.json",
      '{ "main": "a.js", "scripts": { "build": "old", "test": "old" } }',
      '{ "main": "b.js", "jest": { "bail": 1 }, "scripts": { "build": "new", "pretest": "new", "test": "new" } }',
      '{"main":"a.js","scripts":{"build":"old","test":"new","pretest":"new"},"jest":{"bail":1}}',
    ],
    [
      "pyproject.toml",
      '[project]\nversion = "1"\n[tool.pytest.ini_options]\nold = 1\n[tool.hatch]\nold = 1\n',
      '[project]\r\nversion = "2"\r\n[tool.pytest.ini_options]\r\nnew = [\r\n"a"]\r\n',
      '[project]\nversion = "1"\n[tool.pytest.ini_options]\nnew = [\n"a"]\n[tool.hatch]\nold = 1\n',
    ],
    [
      "Makefile",
      "SRC = a.c\nTESTS = a\napp: $(SRC)\n\tcc old\ntest: app\n\told\n",
      "SRC = a.c b.c\nTESTS = a \\\n b\napp: $(SRC)\n\tcc new\ntest: app\n\tnew\n\tmore",
      "SRC = a.c\nTESTS = a \\\n b\napp: $(SRC)\n\tcc old\ntest: app\n\tnew\n\tmore\n",
    ],
    [
      "lib.rs",
      "fn f() { 1 }\n#[cfg(test)]\nmod tests { fn old() {} }\n",
      "fn f() { 2 }\n#[cfg(test)]\nmod tests { fn new() {} }\n",
      "fn f() { 1 }\n#[cfg(test)]\nmod tests { fn new() {} }\n",
    ],
  ])("%s keeps its code and takes the other's tests", (file, code, tests, wanted) => {
    const tight = (text) => text.replace(/\s+/g, "");
    expect(tight(withTestsOf(file, code, tests, ["npm test"]))).toBe(tight(wanted));
  });

  test.each([
    ["pytest", ["tests/conftest.py", "tests/test_new.py", "tests/test_old.py"]],
    ["pytest tests", ["tests/conftest.py", "tests/test_new.py", "tests/test_old.py"]],
    ["pytest tests/test_old.py tests/test_new.py", ["tests/conftest.py", "tests/test_old.py"]],
    ["pytest tests/test_new.py::test_a", undefined],
    ["python -m unittest tests.test_new", undefined],
  ])("for %s, the approved tests put back %j", (command, files) => {
    const changes = [
      { file: "src/a.py", role: "code", id: "1", exists: true },
      { file: "tests/conftest.py", role: "test", exists: true },
      { file: "tests/test_new.py", role: "test", exists: true },
      { file: "tests/test_old.py", role: "test", id: "2", exists: true },
    ];
    const { replacements } = approvedVersion(changes, ["tests/test_old.py"], {
      command,
      folder: "",
      readText: () => undefined,
    });
    expect(replacements && [...replacements.keys()]).toEqual(files);
  });
});

test.each([
  ["passed", { outcome: "passed", exitCode: 0 }, [], [], "passes"],
  ["exited with an error", {}, [], [], "fails"],
  ["hung", { outcome: "timed_out", exitCode: null }, [], [], "unknown"],
  ["was killed", { exitCode: null }, [], [], "unknown"],
  ["ran no test", { outcome: "no_tests" }, [], [], "unknown"],
  ["lacked a program", { outcome: "setup_failed", reason: "`x` was not found" }, [], [], "unknown"],
  ["failed in its own test", {}, ["own"], [["own", "failed"]], "fails"],
  [
    "failed only in another test",
    {},
    ["own"],
    [
      ["own", "passed"],
      ["other", "failed"],
    ],
    "passes",
  ],
  ["stopped at another test's failure", {}, ["own"], [["other", "failed"]], "unknown"],
  ["skipped its own test", {}, ["own"], [["own", "skipped"]], "unknown"],
  ["did not load", { broken: true }, ["own"], [], "fails"],
])("a baseline that %s", (_, fields, patterns, results, wanted) => {
  const tests = results.map(([name, status]) => ({ name, status }));
  const failures = tests.filter(({ status }) => status === "failed");
  const run = { id: 1, outcome: "failed", exitCode: 1, reason: null, excerpt: "", namesPasses: true, ...fields };
  const named = namedResults(patterns, tests, String);
  const withTests = { ...run, failures, failing: failures.length || null, named };
  expect(baselineOf(withTests, patterns, { inseparable: [] }).result).toBe(wanted);
});

test.each([
  ["npm run build && npm test", true],
  ['node -e "a(); b()"', true],
  ["sh bad.sh; echo finished", false],
  ["npm test | tail", false],
])("a pass of %s under format 1 is still believed: %s", (command, isBelieved) => {
  const line = upgrade({ v: 1, kind: "run", at: "2026-01-01T00:00:00Z", outcome: "passed", command, fingerprint: "f" });
  expect(line.fingerprint === "f").toBe(isBelieved);
});

/** Each letter of `failing` is a test that fails without the change. */
const criterionWith = (check, failing, passing = 9) => ({
  check,
  passing,
  proof: { runsTests: true, baseline: { result: "fails", evidence: [...failing] } },
});
const sharesOf = (criteria) =>
  withOwnEvidence(criteria).map(({ baseline }) => baseline.why ?? baseline.evidence.join(""));

test.each([
  ["apart", ["a", "b"], ["a", "b"]],
  ["overlapping", ["ab", "bc"], ["a", "c"]],
  ["one within the other", ["ab", "b"], ["a", "b"]],
  ["the same", ["ab", "ab"], ["shares_tests", "shares_tests"]],
  ["one made of the others", ["a", "b", "ab"], ["a", "b", "shares_tests"]],
  ["made up, of a check that names none", ["", ""], ["shares_check", "shares_check"]],
])("the tests of criteria that share a check are %s", (_, failing, wanted) => {
  const criteria = failing.map((tests, index) => criterionWith({ command: "test", tests: [`name ${index}`] }, tests));
  expect(sharesOf(criteria)).toEqual(wanted);
});

test.each([
  ["spelt in two ways", [9, 9], ["shares_tests", "shares_tests"]],
  ["for one file and for all", [2, 9], ["a", "shares_tests"]],
])("one test does not prove two criteria whose checks are %s", (_, sizes, wanted) => {
  const criteria = sizes.map((passing, index) => criterionWith({ command: `test ${index}`, tests: [] }, "a", passing));
  expect(sharesOf(criteria)).toEqual(wanted);
});

test("approved tests that fail are one finding, which is accepted if each was under format 2", () => {
  const findingsOf = (names, accepted) => {
    const failures = names.map((name) => ({ name, message: null, file: null, line: null }));
    const approvedTests = { result: "fail", doubt: null, detail: null, run: 1, failures, edited: ["a.test.js"] };
    return approvedTestFindings("npm test", { approvedTests, testsVersion: "1" }, { file: "T.md", line: 1 }, accepted);
  };
  const ids = ["a", "b"].map((name) => findingsOf([name])[0].id);
  const isAccepted = (names, accepted) =>
    findingsOf(names, ({ id }) => accepted.includes(id)).map(({ id }) => accepted.includes(id));
  expect(findingsOf(["a", "b"])).toMatchObject([
    { message: expect.stringContaining("2 tests that you approved fail") },
  ]);
  expect([isAccepted(["a", "b"], ids), isAccepted(["a", "b"], [ids[0]]), isAccepted(["a", "b", "c"], ids)]).toEqual([
    [true],
    [false],
    [false],
  ]);
});

test.each([
  ["test/b.test.js", "packages/b/test/b.test.js", 7],
  ["test/other.test.js", "packages/a/test/a.test.js", 1],
])("an approved test that fails in %s is a finding at %s:%i", (path, file, line) => {
  const edited = ["packages/a/test/a.test.js", "packages/b/test/b.test.js"];
  const failures = [{ name: "sums", message: null, file: path, line: 7 }];
  const approvedTests = { result: "fail", doubt: null, detail: null, run: 1, failures, edited };
  expect(approvedTestFindings("npm test", { approvedTests }, { file: "T.md", line: 1 })).toMatchObject([
    { file, line },
  ]);
});
