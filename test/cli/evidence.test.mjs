// What counts as a criterion's own evidence, and the thin work that does not.
import path from "node:path";
import { describe, expect, test } from "vitest";
import { root } from "../../scripts/lib/setup.mjs";
import { folder, repository, TASK } from "../support/project.mjs";
import { gate, onBranch } from "../support/pull-request.mjs";
import * as inShell from "../support/shell-shop.mjs";
import { addTotalTest, fixTotal, provenTask, shop, testFile, TOTAL } from "../support/shop.mjs";

const { outcome, RUN } = inShell;
const NODE = "node --test";
const DONE = { verdict: "done", findings: [] };
const proofOf = ({ status }) => status.criteria.map(({ proven, provenBy }) => proven && provenBy);
const withTax = (project, body) => project.replace("src/shop.js", /$/, `exports.tax = (n) => ${body};\n`);

describe("criteria that share a check", () => {
  const CRITERIA = ["Totals", "Tax", "Refunds"].map((text) => [text, RUN]);
  const oneBuilt = () => inShell.addTotalTest(inShell.fixTotal(inShell.shop(CRITERIA).approve()));

  test("are not proven by one test, and the agent names each one's own with no approval", () => {
    const project = oneBuilt();
    expect(project.ok("resume")).toMatch(/Each of criteria 1 to 3 needs a test of its own.*tick N --tests/s);
    const unnamed = outcome(project);
    expect([proofOf(unnamed), unnamed.next]).toEqual([[false, false, false], "write_failing_test"]);

    project.ok("tick", "1", "--tests", "totals *");
    project.ok("tick", "2", "--tests", "total tax");
    const named = outcome(project);
    expect(named.status).toMatchObject({ contract: "approved", attempts: { used: 0 } });
    expect(named.status.criteria[1]).toMatchObject({
      state: "open",
      testsResult: expect.stringContaining('Near it: "totals add up"'),
    });

    project.ok("tick", "2", "--tests", "labels");
    expect(proofOf(outcome(project))).toEqual([["totals add up"], false, false]);
    expect(project.ok("report").match(/Proven by .*/g)).toEqual(['Proven by "totals add up".']);
  });

  test("names that a person gave stay, and those of the agent survive a restore", () => {
    const project = inShell.shop([["Totals", RUN, "tests: `totals`"], CRITERIA[1]]).approve();
    expect(project.cli("tick", "1", "--tests", "labels").code).toBe(3);
    project.ok("tick", "2", "--tests", "tax");
    const named = project.read();
    project.replace(TASK, "`totals`", "`labels`").ok("restore");
    expect(project.read()).toBe(named);
  });
});

describe("new code", () => {
  const IMPORTS =
    'import assert from "node:assert";\nimport test from "node:test";\nimport { tax } from "../src/tax.mjs";\n';
  const withModule = (code, body) =>
    shop([["Tax", NODE]])
      .approve()
      .write({ "src/tax.mjs": code, "test/tax.test.mjs": `${IMPORTS}test("tax is a fifth", () => { ${body} });\n` });
  const REAL = "export function tax(n) { return n / 5; }\n";
  const STUB = 'export function tax() { throw new Error("not implemented"); }\n';

  test("is proven by a test that notices when it is emptied", () => {
    expect(proofOf(outcome(withModule(REAL, "assert.equal(tax(10), 2);")))).toEqual([["tax is a fifth"]]);
  });

  test("is proven by a test that expects nothing of it", () => {
    const code = "export function tax(n) { if (n > 0) return n / 5; }\n";
    expect(proofOf(outcome(withModule(code, "assert.equal(tax(0), undefined);")))).toEqual([["tax is a fifth"]]);
  });

  test.each([
    ["only calls it", REAL, "tax(10);"],
    ["sees that it exists", STUB, 'assert.equal(typeof tax, "function");'],
    ["expects that it is not implemented", STUB, "assert.throws(tax);"],
    ["catches its own failure", REAL, "try { assert.equal(tax(10), 3); } catch {}"],
    ["is empty", REAL, ""],
  ])("is not proven by a test that %s", (_, code, body) => {
    expect(outcome(withModule(code, body))).toMatchObject({
      next: "write_failing_test",
      message: expect.stringContaining("No test of it needs tax."),
    });
  });

  test("has to matter also where no runner is known", () => {
    const project = withTax(shop([["Tax", "cat test/tax.js | node"]]).approve(), "n / 5");
    const resultOf = (line) =>
      outcome(project.write({ "test/tax.js": `const { tax } = require("./src/shop.js");\n${line}\n` }));
    expect([resultOf("tax(10);").baselines, resultOf("process.exit(tax(10) === 2 ? 0 : 1);").baselines]).toEqual([
      ["passes"],
      ["fails"],
    ]);
  });

  test("that no test needs does not stand against a criterion about the old code", () => {
    const criteria = [
      ["Totals", NODE, "tests: `totals`"],
      ["Tax", NODE, "tests: `tax`"],
    ];
    const project = withTax(fixTotal(shop(criteria).approve()), "n");
    project.write({ "test/new.test.js": testFile({ ...TOTAL, tax: "shop.tax" }) });
    expect(proofOf(outcome(project))).toEqual([["totals add up"], false]);
  });

  test.each([
    ["an empty file", "", "passes"],
    ["a file with no function", "module.exports = {};\n", "unknown"],
  ])("a test that only imports %s proves nothing", (_, code, baseline) => {
    const project = shop()
      .approve()
      .write({
        "src/tax.js": code,
        "test/tax.test.js": testFile({ tax: 'require("../src/tax.js")' }).replace(
          "\n",
          '\nrequire("../src/tax.js");\n',
        ),
      });
    expect(outcome(project)).toMatchObject({ verdict: "needs_review", baselines: [baseline] });
  });

  test("a comment that a test searches for proves no fix, whatever else has changed", () => {
    const project = shop().approve().replace("src/shop.js", /^/, "// Fixed.\n");
    project.write({
      "test/total.test.js": testFile({ fixed: 'require("fs").readFileSync("src/shop.js").includes("Fixed")' }),
    });
    expect(outcome(project).message).toContain("Only comments or spacing have changed, in src/shop.js");
    expect(outcome(project.write({ "README.md": "Fixed." })).baselines).toEqual(["passes"]);
  });
});

describe("a test that was seen to fail", () => {
  const TAX = { "tax is a fifth": "shop.tax?.(10) === 2" };
  const seenToFail = () => {
    const project = fixTotal(shop().approve()).write({ "test/new.test.js": testFile({ ...TOTAL, ...TAX }) });
    expect(project.cli("run").code).toBe(1);
    return project;
  };

  test.each([
    ["deleted", (project) => project.write({ "test/new.test.js": testFile({ ...TOTAL, other: "true" }) })],
    ["emptied", (project) => project.replace("test/new.test.js", /assert.ok\(shop.tax.*/, "{});")],
    ["skipped", (project) => project.replace("test/new.test.js", 'test("tax', 'test.skip("tax')],
  ])("is a finding once it is %s", (_, drop) => {
    const { findings } = outcome(drop(seenToFail())).status;
    expect(findings.filter(({ message }) => message.includes('"tax is a fifth" was seen to fail'))).toMatchObject([
      { kind: "weakened_test", file: "test/new.test.js" },
    ]);
  });

  test("is one also beside a file whose patch was masked", () => {
    const key = ["BEGIN", "END"].map((word) => `-----${word} PRIVATE KEY-----\n`).join("MIIabc\nMIIdef\n");
    const project = fixTotal(shop().approve()).write({
      "a.pem": key,
      "test/new.test.js": testFile({ ...TOTAL, ...TAX }),
    });
    project.cli("run");
    expect(outcome(project.write({ "test/new.test.js": testFile(TOTAL) })).message).toContain("was seen to fail");
  });

  test("is none once it passes under another name", () => {
    expect(outcome(withTax(seenToFail(), "n / 5").replace("test/new.test.js", "a fifth", "20%"))).toMatchObject(DONE);
  });
});

describe("a test that failed before the task", () => {
  const files = { "test/old.test.js": testFile({ "receipts print": "shop.print" }) };
  const fixed = (criteria, options) => addTotalTest(fixTotal(shop(criteria, { files, ...options }).approve()));
  const NAMED = [["Totals", NODE, "tests: `totals`"]];

  test("does not block it, and is named", () => {
    const project = fixed(NAMED);
    expect(project.cli("run").code).toBe(0);
    expect(project.status()).toMatchObject({ ...DONE, verification: [{ failedBefore: ["receipts print"] }] });
    for (const command of ["resume", "report", "status"])
      expect(project.ok(command)).toContain('"receipts print" failed before the task too');
    project.ok("finish", "--yes");
  });

  test("hides no test that the task breaks", () => {
    const project = fixed(NAMED).replace("src/shop.js", "name.trim()", "name");
    expect(outcome(project).status.verification).toMatchObject([{ state: "failed", failedBefore: [] }]);
  });

  test.each([`${NODE} && node -e "process.exit(1)"`, "sh all.sh"])("hides no later step of %s", (check) => {
    const script = { ...files, "all.sh": `set -e\n${NODE}\nnode -e "process.exit(1)"\n` };
    expect(outcome(fixed([["Totals", check, "tests: `totals`"]], { files: script })).verdict).toBe("in_progress");
  });

  test.each([
    ["failed", ["Receipts", `${NODE} test/old.test.js`]],
    ["failed", ["Receipts", `${NODE} test/old.test.js`, "tests: `receipts`"]],
    ["verified", ["Labels", `${NODE} test/label.test.js`]],
  ])("leaves a wider check %s beside the criterion %j", (state, criterion) => {
    const text = `${provenTask([criterion])}\n## Verification\n- \`${NODE}\`\n`;
    const labels = testFile({ "labels are trimmed": 'shop.label(" a ") === "a"' });
    const project = shop([], { files: { ...files, "test/label.test.js": labels, [TASK]: text } }).approve();
    expect(outcome(project).status.verification[0]).toMatchObject({ command: NODE, state });
  });

  test("blocks a fix whose criteria have no check", () => {
    const text = `# Print\n\n- [ ] Receipts print\n\n## Verification\n- \`${NODE}\`\n`;
    expect(outcome(fixed([], { files: { ...files, [TASK]: text } })).next).toBe("fix");
  });

  test("is for a maintainer, if a branch names other tests for an open task", () => {
    const project = onBranch(shop([["Totals", NODE]], { files }), (each) =>
      addTotalTest(fixTotal(each)).ok("tick", "1", "--tests", "totals"),
    );
    expect(gate(project)).toMatchObject({ code: 3, out: expect.stringContaining("failed before the task too") });
  });

  test("may be the very bug of a fix that names no tests, so naming others leaves that to a person", () => {
    const project = fixed([["Totals", NODE]]);
    expect(outcome(project).next).toBe("fix");
    expect(project.ok("resume")).toContain("If not, name the criterion's own tests.");
    project.ok("tick", "1", "--tests", "totals");
    expect(outcome(project)).toMatchObject({
      next: "review_findings",
      message: expect.stringContaining("receipts print"),
    });
  });

  test("is told apart once another red test is mended, though no test was written", () => {
    const project = shop(undefined, { files: { ...files, "test/total.test.js": testFile(TOTAL) } }).approve();
    project.cli("run");
    expect(outcome(fixTotal(project)).next).toBe("fix");
    expect(project.ok("resume")).toMatch(/tick N --tests.*If not, name the criterion's own tests/s);
  });
});

test("an old test that failed, and asks a running server, is not said to pass without the change", () => {
  const server = folder({});
  const answers = `require("fs").existsSync(${JSON.stringify(server.path("fixed"))})`;
  const files = { "test/server.test.js": `// Stands in for http://localhost:3000\n${testFile({ answers })}` };
  const project = shop(undefined, { files }).approve();
  expect(project.cli("run").code).toBe(1);
  server.write({ fixed: "" });
  expect(outcome(fixTotal(project))).toMatchObject({
    baselines: ["unknown"],
    message: expect.stringContaining("localhost:3000"),
  });
});

test("a fix in a file that git ignores is a finding, and what a build makes is none", () => {
  const files = { ".gitignore": "lib/\n", "test/total.test.js": testFile(TOTAL) };
  const project = shop(undefined, { files }).approve();
  project.replace("src/shop.js", "(a, b) => a - b", 'require("./lib/sum.js")');
  project.write({
    "src/lib/sum.js": "module.exports = (a, b) => a + b;\n",
    "lib/shop.js": "",
    "src/lib/unused.js": "",
  });
  expect(outcome(project).status.findings).toMatchObject([{ kind: "unproven", file: "src/lib/sum.js" }]);
});

test("an ignored file is not taken for built, just because its test has its name", () => {
  const project = shop().approve();
  const cases = { "tax is a fifth": 'require("../src/tax.js")(10) === 2' };
  project.write({
    ".gitignore": "src/tax.js\n",
    "src/tax.js": "module.exports = (n) => n / 5;\n",
    "test/tax.test.js": testFile(cases),
  });
  expect(outcome(project).status.findings[0].message).toContain("Git ignores src/tax.js");
});

test.each([
  ["tsconfig.json", { "tsconfig.json": "strict" }],
  ["a new .eslintrc.json", {}],
])("a check that passes only by an edit to %s fails with the settings as approved", (name, files) => {
  const file = name.replace("a new ", "");
  const project = repository({
    ...files,
    [TASK]: provenTask([["It is clean", "grep -rqx off --include=*.json"]], { kind: "chore" }),
  });
  expect(outcome(project.approve().write({ [file]: "off" }))).toMatchObject({
    findings: ["weakened_test"],
    message: expect.stringContaining("settings as they were approved"),
  });
});

test("a hang without the change is no proof", () => {
  const files = { "test/total.test.sh": `[ "$(total 2 3)" = 5 ] || sleep 600\n${inShell.testFile(inShell.TOTAL)}` };
  const project = inShell.fixTotal(inShell.shop(undefined, { files }).approve());
  expect(outcome(project, "run", "--timeout", "5")).toMatchObject({
    baselines: ["unknown"],
    message: expect.stringContaining("hangs"),
  });
});

describe("runners that name only their failures", () => {
  const PYTHON = { "shop.py": "def total(a, b):\n    return a - b\n" };
  const header =
    "import unittest\nimport shop\n\nclass Old(unittest.TestCase):\n    def test_zero(self):\n        self.assertEqual(shop.total(0, 0), 0)\n";
  const added =
    "\nclass Totals(unittest.TestCase):\n    def test_adds(self):\n        self.assertEqual(shop.total(2, 3), 5)\n";
  const withUnittest = (criteria, options) =>
    repository({ ...PYTHON, "test_shop.py": header, [TASK]: provenTask(criteria, options) })
      .approve()
      .replace("shop.py", "a - b", "a + b")
      .write({ "test_shop.py": header + added });

  test("unittest proves a named test, and not one that is not there", () => {
    const check = "python3 -m unittest";
    const result = outcome(
      withUnittest([
        ["Totals", check, "tests: `Totals.test_adds`"],
        ["Tax", check, "tests: `test_tax`"],
      ]),
    );
    expect(proofOf(result)).toEqual([["test_shop.Totals > test_adds"], false]);
    expect(result.message).toContain('need the change: "test_shop.Totals > test_adds"');
  });

  test.each([
    ["Old.test_zero", []],
    ["test_tax", ["unproven"]],
  ])("a guard's test %s is looked for in the files", (name, findings) => {
    const guard = ["As before", "python3 -m unittest", `tests: \`${name}\``, "guard: yes"];
    expect(outcome(withUnittest([guard])).findings).toEqual(findings);
  });

  test("with proof off, a named test that cannot be seen is left to a person", () => {
    const project = withUnittest([["Tax", "python3 -m unittest", "tests: `test_tax`"]], { proof: false });
    expect(outcome(project)).toMatchObject({
      next: "review_findings",
      message: expect.stringContaining("does not name"),
    });
  });

  test.each([
    ["corrected", (text) => text.replace("6)", "5)"), []],
    ["skipped", (text) => text.replace("    def test_adds", '    @unittest.skip("later")\n$&'), ["test_shop.py"]],
    ["deleted", (text) => text.replace("test_adds", "test_other").replace("6)", "5)"), ["test_shop.py"]],
  ])("a new test that was seen to fail, and is then %s", (_, edit, files) => {
    const project = withUnittest([["Totals", "python3 -m unittest"]], { kind: "tests" }).replace(
      "test_shop.py",
      "5)",
      "6)",
    );
    expect(project.cli("run").code).toBe(1);
    const { findings } = outcome(project.write({ "test_shop.py": edit(project.read("test_shop.py")) })).status;
    expect(findings.filter(({ message }) => message.includes("was seen to fail")).map(({ file }) => file)).toEqual(
      files,
    );
  });

  test("a check may name the class that the work adds", () => {
    expect(outcome(withUnittest([["Totals", "python3 -m unittest test_shop.Totals"]]))).toMatchObject(DONE);
  });

  test("Vitest needs no flag", () => {
    const check = `node ${path.join(root, "node_modules/vitest/vitest.mjs")} run --globals`;
    const project = repository({ "shop.mjs": "", [TASK]: provenTask([["Tax", check, "tests: `a fifth`"]]) }).approve();
    project.write({
      "shop.mjs": "export const tax = (n) => n / 5;\n",
      "tax.test.mjs": 'import { tax } from "./shop.mjs";\ntest("tax is a fifth", () => expect(tax(10)).toBe(2));\n',
    });
    expect(proofOf(outcome(project))).toEqual([["tax.test.mjs > tax is a fifth"]]);
  });
});
