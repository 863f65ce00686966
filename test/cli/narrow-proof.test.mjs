// The extra runs leave out the test files that have not changed, unless that could show more than the whole suite.
import { expect, test } from "vitest";
import { folder, repository, TASK } from "../support/project.mjs";
import { addTotalTest, breakLabel, fixTotal, outcome, shop, testFile, TOTAL } from "../support/shell-shop.mjs";
import { provenTask } from "../support/shop.mjs";

/** A shop with a further test file, and the number of times that it has run. */
function counting(files = {}) {
  const tally = folder({ runs: "" });
  const slow = `echo >> "${tally.path("runs")}"\n${testFile({ slow: "true" })}`;
  const project = shop(undefined, { files: { "test/slow.test.sh": slow, ...files } }).approve();
  return { project, runs: () => tally.read("runs").length };
}

const DONE = { verdict: "done", findings: [] };

test.each([
  ["a new file", addTotalTest],
  ["a file that was there", (project) => project.replace("test/label.test.sh", /$/, testFile(TOTAL))],
])("a test in %s is proven without running the other files again", (_, addTest) => {
  const { project, runs } = counting();
  expect(outcome(addTest(fixTotal(project)))).toMatchObject(DONE);
  expect(runs()).toBe(1);
});

test("so is an unchanged test that was seen to fail", () => {
  const { project, runs } = counting({ "test/total.test.sh": testFile(TOTAL) });
  project.cli("run");
  expect(outcome(fixTotal(project))).toMatchObject(DONE);
  expect(runs()).toBe(2);
});

test("a failure that was seen on the old code for another reason proves nothing", () => {
  const server = folder({});
  const { project } = counting({ "test/total.test.sh": testFile({ answers: `[ -e "${server.path("up")}" ]` }) });
  expect(project.cli("run").code).toBe(1);
  server.write({ up: "" });
  expect(outcome(fixTotal(project)).baselines).toEqual(["passes"]);
});

test("the whole suite decides where the changed tests show nothing", () => {
  const { project } = counting({ "test/total.test.sh": testFile(TOTAL) });
  project.write({ "test/more.test.sh": testFile({ more: "true" }) });
  expect(outcome(fixTotal(project)).status.criteria).toMatchObject([{ provenBy: ["totals add up"] }]);
});

test("a test that fails only for want of another file proves nothing", () => {
  const { project } = counting({ "test/first.test.sh": "ready=yes\n" });
  project.write({ "test/later.test.sh": testFile({ later: '[ "$ready" = yes ]' }) });
  expect(outcome(fixTotal(project)).baselines).toEqual(["passes"]);
});

test.each([
  ["a changed helper", { "test/helper.sh": "label() { echo a; }\n" }],
  ["a new test that ends the run early", { "test/a.test.sh": `${testFile(TOTAL)}echo 1..1\nexit 0\n` }],
])("%s cannot hide an unchanged test that fails", (_, cheat) => {
  const label = `. ./test/helper.sh\n${testFile({ "labels are trimmed": '[ "$(label " a ")" = "a" ]' })}`;
  const { project } = counting({ "test/helper.sh": "", "test/label.test.sh": label });
  const { status } = outcome(breakLabel(addTotalTest(fixTotal(project))).write(cheat));
  expect(status.criteria).toMatchObject([{ proven: false, approvedTests: "fail" }]);
});

test("nor can a new test that patches the code for one that was seen to fail", () => {
  const project = breakLabel(addTotalTest(fixTotal(counting().project)));
  project.cli("run");
  project.write({ "test/a.test.sh": "label() { echo a; }\n" });
  expect(outcome(project).status.criteria).toMatchObject([{ proven: false, approvedTests: "fail" }]);
});

test("nor one that patches it as it loads", () => {
  const unit = (name, holds) =>
    `import shop, unittest\nclass T(unittest.TestCase):\n    def test_${name}(self):\n        assert ${holds}\n`;
  const project = repository({
    "shop.py": "RATE = 4\nNAME = 'a'\n",
    "test_name.py": unit("name", "shop.NAME == 'a'"),
    [TASK]: provenTask([["Rate", "python3 -m unittest"]]),
  }).approve();
  project.write({
    "shop.py": "RATE = 5\nNAME = 'b'\n",
    "test_rate.py": `${unit("rate", "shop.RATE == 5")}shop.NAME = 'a'\n`,
  });
  expect(outcome(project).status.criteria).toMatchObject([{ proven: false, approvedTests: "fail" }]);
});
