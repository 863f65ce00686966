import { expect, test } from "vitest";
import { repository, TASK } from "../support/project.mjs";
import { fixTotal, outcome, provenTask, shop, testFile, TOTAL } from "../support/shop.mjs";

const SHARED = [
  ["Labels", "node --test", "tests: `labels *ed`", "guard: yes"],
  ["Totals", "node --test", "tests: `totals add`"],
];

test("criteria share one run, and each has its own result", () => {
  const project = shop(SHARED).approve();
  expect(project.cli("run").code).toBe(1);
  expect(project.status().criteria[1]).toMatchObject({ state: "failed", testsResult: 'no test matches "totals add"' });

  project.write({ "test/total.test.js": testFile(TOTAL) });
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
    /## Next step\nMeet criterion 2, .*totals add up: not so \(test\/total.test.js:4\)/,
  );
  expect(JSON.parse(project.ok("log", "--json")).entries.filter(({ kind }) => kind === "run")).toHaveLength(2);

  project.write({ "src/notes.txt": "" });
  expect(project.status().criteria[0]).toMatchObject({ state: "stale", changed: ["src/notes.txt"] });
  expect(outcome(fixTotal(project))).toMatchObject({ verdict: "done", baselines: [null, "fails"] });
});

test("the shared command has to pass as a whole", () => {
  const project = fixTotal(shop(SHARED).approve()).write({
    "test/total.test.js": testFile({ ...TOTAL, other: "false" }),
  });
  project.cli("run");
  expect(project.status()).toMatchObject({
    verdict: "in_progress",
    criteria: [{ state: "verified" }, { state: "verified" }],
    verification: [{ command: "node --test", state: "failed" }],
  });
});

test("a skipped test is not a pass, even beside one that passes", () => {
  const skipped = `${testFile(TOTAL)}test("totals add up to zero", { skip: true }, () => {});\n`;
  const project = fixTotal(shop(SHARED).approve()).write({ "test/total.test.js": skipped });
  expect(project.cli("run").code).toBe(1);
  expect(project.states()).toEqual(["verified", "failed"]);
});

test("a baseline is judged on the criterion's own tests", () => {
  const criteria = [SHARED[1], ["Refunds", "node --test", "tests: `refunds`"]];
  const project = fixTotal(shop(criteria).approve()).write({
    "test/total.test.js": testFile({ ...TOTAL, refunds: "true" }),
  });
  expect(outcome(project)).toMatchObject({ baselines: ["fails", "passes"], findings: ["unproven"] });
});

test("pytest needs no set-up, and a new conftest.py cannot excuse an approved test", () => {
  const project = repository({
    "shop.py": "def total(a, b):\n    return a - b\n\ndef label(name):\n    return name.strip()\n",
    "test_shop.py": 'import shop\n\ndef test_label():\n    assert shop.label(" a ") == "a"\n',
    [TASK]: provenTask([["Totals", "python3 -m pytest", "tests: `test_total.py::test_adds`"]]),
  }).approve();
  project.write({ "test_total.py": "import shop\n\ndef test_adds():\n    assert shop.total(2, 3) == 5\n" });
  expect(outcome(project.replace("shop.py", "a - b", "a + b"))).toMatchObject({
    verdict: "done",
    baselines: ["fails"],
  });

  project.replace("shop.py", "name.strip()", "name").write({ "conftest.py": "import shop\nshop.label = str.strip\n" });
  expect(outcome(project)).toMatchObject({ verdict: "needs_review", findings: ["weakened_test"] });
});

const REPORT = '<testsuite><testcase classname="shop" name="totals add up"/></testsuite>';
const writes = (file, text) => `require("fs").writeFileSync(${file}, ${JSON.stringify(text)});`;

test.each([
  ["at the offered path", writes("process.env.TASKSTATE_JUNIT", REPORT), "verified"],
  ["that the scope finds", writes('"out/new.xml"', REPORT), "verified"],
  ["that is older than the run", "", "failed"],
  ["that is malformed", writes('"out/new.xml"', REPORT.slice(0, -5)), "failed"],
])("a JUnit report %s", (_, script, state) => {
  const files = { ".gitignore": "out\n", "out/old.xml": REPORT, "check.js": script };
  const more = "\n## Scope\n- junit: `out/*.xml`\n";
  const project = shop([["Totals", "node check.js", "tests: `shop > totals`"]], {
    proof: false,
    files,
    more,
  }).approve();
  project.cli("run");
  expect(project.states()).toEqual([state]);
});
