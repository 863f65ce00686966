import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { root } from "../../scripts/lib/setup.mjs";
import { runCheck } from "../../src/core/check/io/run-check";
import { outcomeOf } from "../../src/core/check/results/outcome";
import { withJunitReport } from "../../src/core/check/runners/report-options";
import { projectAt } from "../../src/core/project/io/project";
import { readTask } from "../../src/core/task/read";
import { folder } from "../support/project.mjs";

async function judged(command, files, options = {}) {
  const project = folder(files);
  const exit = await runCheck(command, project.dir, options);
  const result = outcomeOf(command, exit, projectAt(project.dir, Object.keys(files)));
  return {
    ...result,
    project,
    output: exit.output,
    names: result.tests.map(({ status, name }) => `${status} ${name}`),
  };
}

const report = (name, inside = "") => `<testsuite><testcase name="${name}">${inside}</testcase></testsuite>`;

// What each runner prints is in test/unit/runners.test.mjs.
test.each([
  ["no-such-tool --check", {}, "`no-such-tool` was not found"],
  ["npm test", { "package.json": '{ "scripts": { "test": "no-such-runner" } }' }, "`no-such-runner` was not found"],
  ["node --test", { "a.test.mjs": 'import "@no/such-package";' }, 'the package "@no/such-package" is not installed'],
  ["node a.js", { "a.js": 'require("no-such-package/deep");' }, 'the package "no-such-package" is not installed'],
  ["python3 -m no_such_runner", {}, 'the package "no_such_runner" is not installed'],
])("`%s` could not run", async (command, files, reason) =>
  expect(await judged(command, files)).toMatchObject({ outcome: "setup_failed", reason }),
);

test.each([
  ["node --test", { "a.test.mjs": 'import "./missing.mjs";' }, "failed"],
  ["python3 a.py", { "shop/__init__.py": "", "a.py": "import shop.missing\n" }, "failed"],
  ["python3 -m unittest", { "test_prices.py": "import prices\n" }, "failed"],
  ["./scripts/not-written.sh", {}, "failed"],
  [
    "node a.js",
    { "a.js": 'require("node:test")("x", () => { throw Error("zsh: command not found: ls"); });' },
    "failed",
  ],
  ["no-such-tool || true", {}, "passed"],
  ["make test", { Makefile: "test:\n\tnode --test\n", "test/a.js": "" }, "no_tests"],
  ["node --test", { "a.test.js": "", "b.test.js": 'require("node:test")("reads c.js", () => {});' }, "passed"],
])("`%s` on %j has %s", async (command, files, outcome) =>
  expect((await judged(command, files)).outcome).toBe(outcome),
);

test.each([
  ["|\n      false\n      true", "failed"],
  ["|\n      false && true\n      true", "failed"],
  ['|\n      node -e "\n      process.exit(1)"\n      true', "failed"],
  ['["false", "false || true"]', "failed"],
  ['["true # first", "false"]', "failed"],
  ["|\n      # all is well\n      cd .\n      false || true", "passed"],
  ["|\n      for n in 1 2; do\n        true\n      done", "passed"],
])("every part of the check %j has to pass: %s", async (check, outcome) => {
  const { task } = readTask(`task_id: t\nacceptance:\n  - text: It works\n    check: ${check}\n`);
  expect((await judged(task.criteria[0].check.command, {})).outcome).toBe(outcome);
});

test.each(["tap", "spec"])("a failure's message has its two values, with the %s reporter", async (reporter) => {
  const files = { "a.test.js": 'require("node:test")("adds", () => require("node:assert").strictEqual(-1, 5));' };
  const { tests } = await judged(`node --test --test-reporter=${reporter}`, files);
  expect(tests[0].message).toMatch(/strictly equal: -1 !== 5$/);
});

describe("reports", () => {
  test("each run has a new $TASKSTATE_JUNIT outside the project, which is then removed", async () => {
    const command = 'test ! -e "$TASKSTATE_JUNIT" && cp r.xml "$TASKSTATE_JUNIT" && printf %s "$TASKSTATE_JUNIT"';
    const { names, output, project } = await judged(command, { "r.xml": `\uFEFF${report("adds")}\r\n` });
    const again = await judged(command, { "r.xml": Buffer.from(`\uFEFF${report("adds")}`, "utf16le") });
    expect([names, again.names]).toEqual([["passed adds"], ["passed adds"]]);
    expect([output.startsWith(project.dir), fs.existsSync(path.dirname(output)), output === again.output]).toEqual([
      false,
      false,
      false,
    ]);
  });

  test.each([
    ["target/surefire-reports", undefined],
    ["module/target/failsafe-reports", undefined],
    ["out/deep", ["out/**/*.xml"]],
    ["out/deep", ["TEST-*.xml", "**/TEST-*.xml"]],
    ["out", ["out"]],
    ["out", ["out/TEST-new.xml", "out/TEST-same.xml", "out/TEST-old.xml"]],
  ])("in %s, by %j, only those that the run wrote are believed", async (place, reportGlobs) => {
    const files = {
      "pom.xml": "",
      "new.txt": report("new"),
      "same.txt": report("same"),
      [`${place}/TEST-old.xml`]: report("old", "<failure/>"),
      [`${place}/TEST-same.xml`]: report("same"),
    };
    const command = `cp new.txt ${place}/TEST-new.xml && rm ${place}/TEST-same.xml && cp same.txt ${place}/TEST-same.xml && touch -t 203001010000 ${place}/TEST-same.xml ${place}/shot.png`;
    expect(await judged(command, files, { reportGlobs })).toMatchObject({
      outcome: "passed",
      names: ["passed new", "passed same"],
    });
  });

  test("a check may want their tests to fail", async () => {
    const files = { "r.xml": report("adds", "<failure/>") };
    expect((await judged('! (cp r.xml "$TASKSTATE_JUNIT"; exit 1)', files)).outcome).toBe("passed");
  });

  test("those of a worktree inside the project are not its own", async () => {
    const files = {
      "w/.git": "gitdir: ../.git/worktrees/w\n",
      ".git/worktrees/w/commondir": "../..\n",
      "r.txt": report("other", "<failure/>"),
    };
    expect(await judged("cp r.txt w/r.xml", files, { reportGlobs: ["**/*.xml"] })).toMatchObject({
      outcome: "passed",
      names: [],
    });
  });

  test.each([
    ['head -c 34000000 /dev/zero > "$TASKSTATE_JUNIT"', "takes the reports over 32 MiB"],
    ['mkdir "$TASKSTATE_JUNIT"', "is not a file"],
    ['echo "<testsuite>" > "$TASKSTATE_JUNIT"', "is not valid JUnit XML"],
  ])("%s is no pass", async (command, why) => {
    expect(await judged(command, {})).toMatchObject({
      outcome: "failed",
      reason: `the report $TASKSTATE_JUNIT ${why}`,
    });
  });

  test("the edit of a Vitest check names every test", async () => {
    const manifest = JSON.stringify({
      scripts: { test: `node ${path.join(root, "node_modules/vitest/vitest.mjs")} run --globals --no-cache` },
    });
    const files = { "package.json": manifest, "a.test.js": 'test("adds", () => {}); test.skip("ships", () => {});' };
    expect(await judged(withJunitReport("npm test", manifest), files)).toMatchObject({
      outcome: "passed",
      allNamed: true,
      names: ["passed a.test.js > adds", "skipped a.test.js > ships"],
    });
  });
});

describe("node:test names its tests", () => {
  const files = {
    "a.test.js": `require("node:test")("adds", () => require("node:assert").equal(process.env.NODE_OPTIONS, "--no-warnings"));`,
  };
  test.each([
    "",
    "--test-reporter=spec",
    "--test-reporter dot",
    "--test-reporter=junit",
    "--test-reporter=dot --test-reporter-destination=d.txt --test-reporter=tap --test-reporter-destination=stdout",
  ])("with %j, and they see the user's NODE_OPTIONS", async (reporters) => {
    const result = await judged(`node --test ${reporters}`, files, { env: { NODE_OPTIONS: "--no-warnings" } });
    expect(result).toMatchObject({ outcome: "passed", allNamed: true, names: ["passed adds"] });
  });
});

describe("pytest names its tests", () => {
  const PYTEST = "python3 -m pytest -q";
  const files = { "test_a.py": "def test_adds(): pass\n", "test_b.py": "def test_rounds(): assert 0\n" };

  test("in each of several calls, wherever the output goes", async () => {
    expect(await judged(`${PYTEST} test_a.py > log && ${PYTEST} test_b.py > log`, files)).toMatchObject({
      failing: 1,
      allNamed: true,
      names: ["passed test_a.py > test_adds", "failed test_b.py > test_rounds"],
    });
  });

  test("but not those of a pytest that a test starts, which sees nothing of Task State", async () => {
    const outer = `import os, subprocess, sys
def test_outer():
    assert os.environ["PYTHONPATH"].split(os.pathsep)[0] == "mine" and "taskstate-reports" not in os.environ["PYTHONPATH"]
    assert subprocess.run([sys.executable, "-m", "pytest", "-q", "test_b.py"]).returncode == 1
`;
    const env = { PYTHONPATH: ["mine", process.env.PYTHONPATH].filter(Boolean).join(path.delimiter) };
    expect(await judged(`${PYTEST} -s test_outer.py`, { ...files, "test_outer.py": outer }, { env })).toMatchObject({
      outcome: "passed",
      names: ["passed test_outer.py > test_outer"],
    });
  });

  test("through a script, and the project still gets its own report", async () => {
    const more = { "pytest.ini": "[pytest]\naddopts = --junitxml=own.xml\n", "t.sh": `${PYTEST} test_a.py\n` };
    const { names, project } = await judged("sh t.sh", { ...files, ...more }, { reportGlobs: ["own.xml"] });
    expect([names, project.read("own.xml")]).toEqual([
      ["passed test_a.py > test_adds"],
      expect.stringContaining("test_adds"),
    ]);
  });

  test("and a default for PYTHONPATH still applies", async () => {
    const command = `echo "path is \${PYTHONPATH:-src}" && ${PYTEST} test_a.py`;
    const { output, outcome } = await judged(command, files);
    expect([outcome, output]).toEqual([
      "passed",
      expect.stringContaining(`path is ${process.env.PYTHONPATH || "src"}\n`),
    ]);
  });
});

test("task runners are told to replay nothing, and Go keeps its saved flags", async () => {
  const saved = folder({ env: "GOPROXY=off\r\nGOFLAGS=-tags=db\r\n" });
  const env = { TURBO_FORCE: "false", GOFLAGS: undefined, GOENV: saved.path("env") };
  const { output } = await judged('echo "$TURBO_FORCE $NX_SKIP_NX_CACHE $GOFLAGS"', {}, { env });
  expect(output).toBe("true true -count=1 -tags=db\n");
});

test.each([
  ["npm run x --if-present", "no_tests"],
  ["npm run -s lint && npm test --if-present", "no_tests"],
  ["npm run all", "no_tests"],
  ["npm run x --workspaces --if-present", "no_tests"],
  ["npm run e2e --workspaces --if-present", "passed"],
  ["npm run -s lint --if-present", "passed"],
  ["npm run build --if-present && node -e 0", "passed"],
])("`%s` gives %s", async (command, outcome) => {
  const scripts = { lint: "node -e 0", all: "npm run unit --if-present" };
  const files = {
    "package.json": JSON.stringify({ workspaces: ["part"], scripts }),
    "part/package.json": JSON.stringify({ name: "part", scripts: { e2e: "node -e 0" } }),
  };
  expect((await judged(command, files)).outcome).toBe(outcome);
});

test("a report is read where the runner says that it wrote one", async () => {
  const command = 'echo "JUNIT report written to $PWD/.vitest/junit/output.xml"';
  const { outcome, names } = await judged(command, { ".vitest/junit/output.xml": report("adds", "<skipped/>") });
  expect([outcome, names]).toEqual(["no_tests", ["skipped adds"]]);
});
