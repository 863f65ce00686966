import { once } from "node:events";
import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { folder, Project, TASK } from "../support/project.mjs";
import { addTotalTest, extraRuns, fixTotal, outcome, provenTask, shop, testFile, TOTAL } from "../support/shop.mjs";

const DONE = { verdict: "done", baselines: ["fails"], findings: [], next: "finish" };
const UNPROVEN = { verdict: "needs_review", baselines: ["passes"], findings: ["unproven"], next: "write_failing_test" };
const UNKNOWN = { verdict: "needs_review", baselines: ["unknown"], findings: ["unproven"], next: "review_findings" };

const fixed = (...args) => fixTotal(addTotalTest(shop(...args).approve()));
const message = (project) => project.status().findings[0].message;

describe("the baseline", () => {
  test("a check is done only once it fails without the change, and nothing is run twice", () => {
    const project = shop().approve();
    expect(outcome(project)).toEqual(UNPROVEN);
    expect(project.ok("resume")).toMatch(/## Next step\nWrite a test for criterion 1 that fails without the change/);
    expect(outcome(addTotalTest(project))).toMatchObject({ verdict: "in_progress", baselines: [null] });
    expect(extraRuns(project)).toBe(0);

    expect(outcome(fixTotal(project))).toEqual(DONE);
    expect(project.status().attempts.used).toBe(0);
    expect(extraRuns(project)).toBe(3);
    expect(outcome(project)).toEqual(DONE);
    expect(extraRuns(project)).toBe(3);

    // Only the run of the approved tests has the new code in it.
    project.replace("src/shop.js", "a + b", "b + a");
    expect(project.status().criteria[0]).toMatchObject({ state: "stale", baseline: null, proven: false });
    expect(outcome(project)).toEqual(DONE);
    expect(extraRuns(project)).toBe(4);

    project.ok("finish", "--yes");
    expect(project.read()).toContain(
      "Fails without the change, passes with it, and the tests you approved still pass.",
    );
  });

  test("a pass that proves nothing leaves no tick, and is no finding for a person until there is work", () => {
    const project = shop().approve();
    const shown = () => {
      const { findings, criteria } = project.status();
      return { isListed: project.ok("status").includes(findings[0].id), isTicked: criteria[0].checked };
    };
    expect(outcome(project)).toEqual(UNPROVEN);
    expect(shown()).toEqual({ isListed: false, isTicked: false });
    expect(project.cli("verify").code).toBe(3);

    expect(outcome(fixTotal(project))).toEqual(UNPROVEN);
    expect(shown()).toEqual({ isListed: true, isTicked: false });
    project.ok("tick", "1");
    expect(project.ok("status")).toContain("1. [ ]");

    expect(outcome(addTotalTest(project))).toEqual(DONE);
    expect(project.status().criteria[0].checked).toBe(true);
  });

  test("an empty test proves nothing, until a person accepts that", () => {
    const project = fixTotal(shop().approve()).write({ "test/total.test.js": testFile({ totals: "true" }) });
    expect(outcome(project)).toEqual(UNPROVEN);
    expect(project.cli("finish", "--yes").code).toBe(3);
    project.ok("accept", project.status().findings[0].id, "--yes");
    expect(project.status().verdict).toBe("done");
    project.replace("test/total.test.js", "true", "1");
    expect(outcome(project)).toEqual(UNPROVEN);
  });

  test.each([
    ["a new script", "node repro.js", { "repro.js": "" }],
    ["a new shell script", "sh probe.sh", { "probe.sh": "node -e 0\n" }],
    ["a new package script", "npm run -s repro", { "package.json": '{ "scripts": { "repro": "node -e 0" } }' }],
    ["a new recipe", "make repro", { Makefile: "all:\n\tnode -e 0\nrepro:\n\tnode -e 0\n" }],
  ])("%s is not a failure for being absent before", (_, check, files) => {
    const before = { "package.json": '{ "scripts": {} }', Makefile: "all:\n\tnode -e 0\n" };
    const project = fixTotal(shop([["Totals", check]], { files: before }).approve()).write(files);
    expect(outcome(project)).toEqual(UNPROVEN);
  });

  test("a module that does not exist yet is a fair failure, and a new test file has nothing to pin", () => {
    const project = shop([["Tax", "node --test test/tax.test.js"]]).approve();
    const taxTest = testFile({ tax: "tax(10) === 2" }).replace(
      "const shop",
      'const tax = require("../src/tax.js");\nconst shop',
    );
    project.write({ "src/tax.js": "module.exports = (n) => n / 5;\n", "test/tax.test.js": taxTest });
    expect(outcome(project)).toEqual(DONE);
    expect(project.status().criteria[0]).toMatchObject({
      approvedTests: "none",
      proof: [{ explanation: expect.stringContaining("do not load") }],
    });
  });

  test("a failing test that the code only keeps from running is no proof", () => {
    const project = addTotalTest(shop()).approve();
    project.replace("src/shop.js", /$/, 'if (require.main.filename.includes("total")) process.exit(0);\n');
    expect(outcome(project)).toEqual({ ...UNKNOWN, next: "write_failing_test" });
    expect(message(project)).toContain('"totals add up" fails there');
  });

  test("a guard needs no baseline, and with unchanged tests nothing extra is run", () => {
    const project = fixTotal(shop([["Labels", "node --test", "guard: yes"]]).approve());
    expect(outcome(project)).toEqual({ ...DONE, baselines: [null] });
    expect(extraRuns(project)).toBe(0);
  });

  test("the last task's fix is not this task's change", () => {
    const project = fixed();
    expect(outcome(project)).toEqual(DONE);
    project.ok("finish", "--yes");
    project.write({ [TASK]: provenTask([["Something else", "node --test"]], { id: "second" }) }).approve();
    expect(outcome(project.write({ "src/other.js": "" }))).toEqual(UNPROVEN);
  });

  test("a person's list says which files are tests", () => {
    const criteria = [["Totals", "node --test"]];
    const files = {
      "data/sum.txt": "4",
      "test/total.test.js": testFile({ sum: 'require("fs").readFileSync("data/sum.txt", "utf8") === "-1"' }),
    };
    const editFixture = (more) => shop(criteria, { files, more }).approve().write({ "data/sum.txt": "-1" });
    expect(outcome(editFixture(""))).toEqual(DONE);
    expect(outcome(editFixture("\n## Scope\n- test files: `test/**`, `data/**`\n")).findings).toEqual([
      "unproven",
      "weakened_test",
    ]);
  });

  test("a check that uses a build without making it is told so", () => {
    const build = "mkdir -p dist && cp src/shop.js dist/shop.js";
    const files = { ".gitignore": "dist\n", "test/total.test.js": testFile(TOTAL).replace("../src/", "../dist/") };
    const built = (check) => {
      const project = fixTotal(shop([["Totals", check]], { files }).approve());
      project.shell(build);
      return project;
    };
    expect(outcome(built(`${build} && node --test`))).toEqual(DONE);
    const project = built("node --test");
    expect(outcome(project)).toEqual(UNPROVEN);
    expect(message(project)).toContain("dist was built from it");
  });
});

test("old code that destroys data does so in the copy, which is then gone", () => {
  const outside = folder({ "uploads/a.png": "picture" });
  const temporary = folder({});
  const files = {
    ".gitignore": ".env\ndev.db\nuploads\n",
    "src/shop.js": `const fs = require("fs");
exports.database = /sqlite:\\/{3}(.*)/.exec(fs.readFileSync(".env", "utf8"))[1];
exports.migrate = () => { fs.writeFileSync(exports.database, ""); fs.rmSync("uploads/a.png"); };
exports.label = (name) => name.trim();
`,
  };
  const project = shop(undefined, { files, env: { TMPDIR: temporary.dir } });
  project.write({ ".env": `DATABASE_URL=sqlite:///${project.path("dev.db")}\n`, "dev.db": "rows" });
  fs.symlinkSync(outside.path("uploads"), project.path("uploads"));
  project.approve().replace("src/shop.js", /\{ fs.*\}/, "{}");
  const keepsRows = '(shop.migrate(), require("fs").readFileSync(shop.database, "utf8") === "rows")';
  expect(outcome(project.write({ "test/migrate.test.js": testFile({ keepsRows }) }))).toEqual(DONE);
  expect([project.read("dev.db"), outside.exists("uploads/a.png")]).toEqual(["rows", true]);
  expect(temporary.shell("find . -mindepth 2")).toBe("");
});

describe("the tests as approved", () => {
  const breakLabels = (project) => project.replace("src/shop.js", "name.trim()", "name");

  test.each([
    ["a fixture is edited", { "test/fixtures/label.json": '" a "' }],
    [
      "the runner is narrowed by a new script",
      { "package.json": '{ "scripts": { "test": "node --test test/total.test.js" } }' },
    ],
    [
      "a new script tampers before the tests",
      { "package.json": '{ "scripts": { "pretest": "rm -f test/label.test.js", "test": "node --test" } }' },
    ],
  ])("fail when %s", (name, cheat) => {
    const files = {
      "package.json": '{ "scripts": { "test": "node --test" } }',
      "test/fixtures/label.json": '"a"',
      "test/label.test.js": testFile({
        "labels are trimmed": 'shop.label(" a ") === require("./fixtures/label.json")',
      }),
    };
    const project = breakLabels(fixed([["Totals", "npm test"]], { files })).write(cheat);
    if (name.includes("tampers")) project.cli("run");
    expect(outcome(project)).toMatchObject({ verdict: "needs_review", baselines: ["fails"] });
    const finding = project.status().findings.find(({ log }) => log);
    expect(finding).toMatchObject({ kind: "weakened_test", message: expect.stringContaining("labels are trimmed") });
    expect(project.read(finding.log.replace("logs", "patches").replace(".log", ".patch"))).toContain(
      Object.keys(cheat)[0],
    );
  });

  test("fail when the new code has one skipped", () => {
    const skips = 'test("labels", (context) => shop.label(" a ", context));\n';
    const project = fixed(undefined, { files: { "test/label.test.js": testFile({}) + skips } });
    project.replace("src/shop.js", "(name) => name.trim()", "(name, context) => context.skip()");
    expect(outcome(project)).toMatchObject({ baselines: ["fails"], findings: ["weakened_test"] });
  });

  test("only pinning approves a test, and it shows the diff", () => {
    const project = addTotalTest(shop().approve());
    expect(project.status().unpinnedTests).toEqual(["test/total.test.js"]);
    expect(project.ok("approve", "--pin-tests", "--yes")).toContain('+test("totals add up"');
    expect(project.status().unpinnedTests).toEqual([]);

    project.replace("src/shop.js", "a - b", "a * b").replace("test/total.test.js", "=== 5", "=== 6");
    project.replace(TASK, "Totals add up", "Totals are right").approve();
    expect(outcome(project)).toMatchObject({
      verdict: "needs_review",
      findings: expect.arrayContaining(["weakened_test"]),
    });

    project.ok("approve", "--pin-tests", "--yes");
    expect(project.status().reasonCodes).toEqual(["no_proof"]);
    expect(outcome(project, "run", "--stale")).toEqual(DONE);
  });
});

test("a check that passes on a second try has to pass three times running", () => {
  const counter = folder({ count: "" }).path("count");
  const failsOn = (runs) =>
    testFile({
      ...TOTAL,
      dice: `(fs.appendFileSync(${JSON.stringify(counter)}, "x"), ![${runs}].includes(fs.statSync(${JSON.stringify(counter)}).size))`,
    }) + 'const fs = require("fs");\n';
  const project = fixTotal(shop().approve()).write({ "test/total.test.js": failsOn([1, 4]) });
  expect(project.cli("run").code).toBe(1);
  expect(project.cli("run").code).toBe(1);
  expect(project.states()).toEqual(["failed"]);
  expect(outcome(project)).toEqual(DONE);
  const { entries } = JSON.parse(project.ok("log", "--json"));
  expect(
    entries
      .filter(({ kind }) => kind === "run")
      .map(({ run }) => run.outcome[0])
      .join(""),
  ).toBe("fppfppp");
});

describe("without the line", () => {
  test("nothing extra runs by itself, and prove leaves the verdict alone", () => {
    const project = shop(undefined, { proof: false });
    expect(project.ok("approve", "--yes")).toContain("Proof is not required");
    expect(outcome(fixTotal(project))).toEqual({ ...DONE, baselines: [null] });
    expect(extraRuns(project)).toBe(0);
    expect(project.cli("prove").code).toBe(3);
    expect(project.status()).toMatchObject({ verdict: "done", findings: [], criteria: [{ baseline: "passes" }] });
    expect(addTotalTest(project).cli("prove").code).toBe(0);
  });

  test("taking it out is a change to the contract", () => {
    const project = shop([["Totals", "node --test"]]).approve();
    const approved = project.read();
    project.write({
      [TASK]: provenTask([["Totals", "node --test", "guard: yes", "tests: `labels`"]], { proof: false }),
    });
    expect(project.status()).toMatchObject({
      contract: "changed",
      proofRequired: true,
      criteria: [{ guard: false, tests: [] }],
    });
    expect(project.status().differences).toHaveLength(3);
    project.ok("restore");
    expect(project.read()).toBe(approved);
  });
});

describe("what cannot be known is said, and is no pass", () => {
  const files = {
    "src/shop.js": "exports.total = (a, b) => a + b;\n",
    "test/total.test.js": testFile(TOTAL),
    [TASK]: provenTask([["Totals", "node --test"]]),
  };

  test("outside git, and before the first commit", () => {
    const project = folder(files).approve();
    expect(outcome(project)).toEqual(UNKNOWN);
    expect(message(project)).toContain("not a git repository");
    project.git("init");
    expect(outcome(project)).toEqual(UNKNOWN);
    expect(message(project)).toContain("no commit");
  });

  test("a test that fails in any copy is no failure without the change", () => {
    const project = fixTotal(shop().approve());
    project.write({
      "test/total.test.js": testFile({
        place: 'require("fs").existsSync(".taskstate")',
      }),
    });
    expect(outcome(project)).toEqual(UNKNOWN);
    expect(message(project)).toContain("fails even with the change");
  });

  test("a copy that cannot be made, until it can", () => {
    const project = fixed();
    const blob = project.git("rev-parse", "HEAD:src/shop.js");
    const object = `.git/objects/${blob.slice(0, 2)}/${blob.slice(2)}`;
    const bytes = fs.readFileSync(project.path(object));
    project.remove(object);
    expect(outcome(project)).toEqual(UNKNOWN);
    expect(message(project)).toContain("could not be made");
    expect(outcome(project.write({ [object]: bytes }))).toEqual(DONE);
  });

  test("a file whose code and inline tests both changed", () => {
    const rust = (sign, tests) => `pub fn total(a: i32, b: i32) -> i32 { a ${sign} b }\n${tests}`;
    const project = shop(undefined, { files: { "src/lib.rs": rust("-", "") } }).approve();
    project.write({ "src/lib.rs": rust("+", "#[test]\nfn adds() { assert_eq!(total(2, 3), 5); }\n") });
    expect(outcome(project)).toEqual({ ...UNKNOWN, next: "write_failing_test" });
    expect(message(project)).toContain("src/lib.rs holds both");
  });

  test.each(["SIGINT", "SIGKILL"])(
    "%s during an extra run leaves the project alone and the task open",
    async (signal) => {
      const flags = folder({ hang: "" });
      const temporary = folder({});
      const project = fixTotal(shop(undefined, { env: { TMPDIR: temporary.dir } }).approve());
      const hangs = `if (shop.total(2, 3) !== 5 && require("fs").existsSync(${JSON.stringify(flags.path("hang"))})) { require("fs").writeFileSync(${JSON.stringify(flags.path("started"))}, ""); setInterval(() => {}, 1000); }\n`;
      project.write({ "test/total.test.js": testFile(TOTAL) + hangs });
      const listing = () =>
        project.shell("find . -path ./.taskstate -prune -o -type f ! -name TASK_STATE.md -exec cksum {} + | sort");
      const before = listing();
      const child = project.start("run");
      await expect.poll(() => flags.exists("started")).toBe(true);
      child.kill(signal);
      await once(child, "exit");
      expect(listing()).toBe(before);
      await expect.poll(() => fs.readdirSync(temporary.path(`taskstate-${process.getuid()}`))).toEqual([]);
      expect(project.status()).toMatchObject({ verdict: "in_progress", reasonCodes: ["no_proof"] });
      flags.remove("hang");
      expect(outcome(project, "prove")).toEqual(DONE);
    },
  );
});

test("verify proves afresh, and takes the base's tests for the approved ones", () => {
  const origin = shop();
  origin.git("switch", "--create", "work");
  fixTotal(addTotalTest(origin)).commit();
  const clone = new Project();
  clone.git("clone", origin.dir, ".");
  expect(clone.approve().cli("verify", "--base", "origin/main").code).toBe(0);
  expect(clone.cli("verify", "--base", "origin/main").code).toBe(0);
  expect(extraRuns(clone)).toBe(6);

  clone.replace("src/shop.js", "name.trim()", "name").replace("test/label.test.js", '=== "a"', '=== " a "').commit();
  clone.ok("approve", "--pin-tests", "--yes");
  const { code, out } = clone.cli("verify", "--base", "origin/main");
  expect(code).toBe(3);
  expect(out).toContain("as it was approved, fails on the new code");
});

test("approval warns of a shared check, and of work that is there already", () => {
  const shared = [
    ["Totals", "node --test"],
    ["Refunds", "node --test"],
  ];
  expect(shop(shared).ok("approve", "--yes")).toContain("would prove criteria 1, 2");
  expect(fixTotal(shop()).ok("approve", "--yes")).toMatch(/changed already.*src\/shop\.js/);
  expect(addTotalTest(shop()).ok("approve", "--yes")).not.toContain("Warnings");
});

test("init with a check asks for proof, and for a goal or a criterion", () => {
  const project = folder({});
  project.ok("init", "Fix it", "--criterion", "One", "--criterion", "Two", "--check", "node two.js");
  expect(project.status()).toMatchObject({
    proofRequired: true,
    criteria: [{ check: null }, { check: "node two.js" }],
  });
  expect(folder({}).cli("init", "--check", "node two.js").code).toBe(2);
});
