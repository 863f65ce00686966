import { expect, test } from "vitest";
import { folder, repository, TASK } from "../support/project.mjs";
import { fixTotal, outcome, RUN, shop, SHOP, testFile, TOTAL } from "../support/shell-shop.mjs";
import * as inNode from "../support/shop.mjs";

const shared = (check) => [
  ["Labels", check, "tests: `labels *ed`", "guard: yes"],
  ["Totals", check, "tests: `totals add`"],
];

/** Runs the tests of a fixed shop, outside git and with no proof. */
function runWith(tests) {
  const project = folder({ ...SHOP, [TASK]: inNode.provenTask(shared(RUN), { proof: false }) });
  const { code } = fixTotal(project)
    .write({ "test/total.test.sh": testFile(tests) })
    .approve()
    .cli("run");
  return { code, ...project.status() };
}

test("criteria share one run, and each has its own result", () => {
  const project = inNode.shop(shared("node --test"), { proof: false }).approve();
  expect(project.cli("run").code).toBe(1);
  expect(project.status().criteria[1]).toMatchObject({ state: "open", testsResult: 'no test matches "totals add"' });

  inNode.addTotalTest(project);
  expect(project.cli("run", "1").code).toBe(0);
  expect(project.status().criteria).toMatchObject([
    { state: "verified", checked: true, failures: [] },
    {
      state: "failed",
      checked: false,
      failures: [{ name: "totals add up", message: "not so", file: "test/total.test.js", line: 4 }],
    },
  ]);
  expect(project.ok("resume")).toMatch(
    /totals add up[^]*not so[^]*test\/total.test.js:4[^]*## Next step\nMeet criterion 2, whose test fails: Totals/,
  );
  expect(JSON.parse(project.ok("log", "--json")).entries.filter(({ kind }) => kind === "run")).toHaveLength(2);

  project.write({ "src/notes.txt": "" });
  expect(project.status().criteria[0]).toMatchObject({ state: "stale", changed: ["src/notes.txt"] });
});

test("the shared command has to pass as a whole", () => {
  expect(runWith({ ...TOTAL, other: "false" })).toMatchObject({
    verdict: "in_progress",
    criteria: [{ state: "verified" }, { state: "verified" }],
    verification: [{ command: RUN, state: "failed" }],
  });
});

test("a skipped test is not a pass, even beside one that passes", () => {
  expect(runWith({ ...TOTAL, "totals add up to zero": "(exit 77)" })).toMatchObject({
    code: 1,
    criteria: [{ state: "verified" }, { state: "failed" }],
  });
});

test("a baseline is judged on the criterion's own tests", () => {
  const criteria = [...shared(RUN), ["Refunds", RUN, "tests: `refunds`"]];
  const files = { "test/total.test.sh": testFile({ ...TOTAL, refunds: "true" }) };
  expect(outcome(fixTotal(shop(criteria, { files }).approve()))).toMatchObject({
    baselines: [null, "fails", "passes"],
    findings: ["unproven"],
  });
});

test("pytest needs no set-up, and a new conftest.py cannot excuse an approved test", () => {
  const files = {
    "shop.py": "def total(a, b):\n    return a - b\n\ndef label(name):\n    return name.strip()\n",
    "test_shop.py": 'import shop\n\ndef test_label():\n    assert shop.label(" a ") == "a"\n',
    [TASK]: inNode.provenTask([["Totals", "python3 -m pytest", "tests: `test_total.py::test_adds`"]]),
  };
  // Where these plugins are installed, they slow each run.
  const project = repository(files, { PYTEST_ADDOPTS: "-p no:hypothesispytest -p no:benchmark" }).approve();
  project.replace("shop.py", "a - b", "a + b").replace("shop.py", "name.strip()", "name");
  project.write({
    "test_total.py": "import shop\n\ndef test_adds():\n    assert shop.total(2, 3) == 5\n",
    "conftest.py": "import shop\nshop.label = str.strip\n",
  });
  expect(outcome(project)).toMatchObject({
    verdict: "needs_review",
    baselines: ["fails"],
    findings: ["weakened_test"],
    status: {
      criteria: [{ state: "verified" }],
      changes: [{ file: "conftest.py" }, { file: "shop.py" }, { file: "test_total.py" }],
    },
  });
});

const REPORT = '<testsuite><testcase classname="shop" name="totals add up"/></testsuite>';

test.each([
  ["at the offered path", `echo '${REPORT}' > "$TASKSTATE_JUNIT"`, "done"],
  ["that the scope finds", `echo '${REPORT}' > out/new.xml`, "done"],
  ["that is older than the run", "", "needs_review"],
  ["that is malformed", `echo '${REPORT.slice(0, -5)}' > out/new.xml`, "in_progress"],
])("a JUnit report %s", (_, script, verdict) => {
  const files = { ".gitignore": "out\n", "out/old.xml": REPORT, "check.sh": script };
  const more = "\n## Scope\n- junit: `out/*.xml`\n";
  const project = shop([["Totals", "sh check.sh", "tests: `shop > totals`"]], { proof: false, files, more }).approve();
  project.cli("run");
  expect(project.status().verdict).toBe(verdict);
});
