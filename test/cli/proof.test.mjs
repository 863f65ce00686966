import { once } from "node:events";
import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { folder, Project, TASK } from "../support/project.mjs";
import { addTotalTest, fixTotal, outcome, RUN, shop, SHOP, testFile, TOTAL } from "../support/shell-shop.mjs";
import { extraRuns, provenTask } from "../support/shop.mjs";
import { onPosix } from "../support/systems.mjs";

const DONE = { verdict: "done", baselines: ["fails"], findings: [], next: "finish" };
const UNPROVEN = { verdict: "needs_review", baselines: ["passes"], findings: ["unproven"], next: "write_failing_test" };
const UNKNOWN = { verdict: "needs_review", baselines: ["unknown"], findings: ["unproven"], next: "review_findings" };

/** The test is there from the start, so the approved tests need no run of their own. */
const WITH_TEST = { files: { "test/total.test.sh": testFile(TOTAL) } };
const saying = (expected, words) => ({ ...expected, message: expect.stringContaining(words) });

describe("the baseline", () => {
  test("a check is done only once it fails without this task's change, and nothing is run twice", () => {
    const project = shop().approve();
    const idle = outcome(project);
    expect(idle).toMatchObject({ ...UNPROVEN, status: { criteria: [{ checked: false }] } });
    // It is no finding for a person until there is work.
    expect(project.ok("status")).not.toContain(idle.status.findings[0].id);
    expect(project.cli("verify").code).toBe(3);
    expect(project.ok("resume")).toMatch(
      /## Next step\nGive criterion 1 a test of its own that fails without the change/,
    );
    expect(outcome(addTotalTest(project))).toMatchObject({ verdict: "in_progress", baselines: [null] });
    expect(extraRuns(project)).toBe(0);

    expect(outcome(fixTotal(project))).toMatchObject({
      ...DONE,
      status: { attempts: { used: 0 }, criteria: [{ checked: true }] },
    });
    expect(extraRuns(project)).toBe(2);
    project.ok("run");
    expect(extraRuns(project)).toBe(2);

    // The run without the change has none of the new code in it, and is not made again.
    project.replace("src/shop.sh", "$1 + $2", "$2 + $1");
    expect(project.status().criteria[0]).toMatchObject({ state: "stale", baseline: null, proven: false });
    project.ok("run");
    expect(extraRuns(project)).toBe(3);

    project.ok("finish", "--yes");
    expect(project.read()).toContain('Proven by "totals add up".');

    // The last task's fix is not the next task's change.
    project.write({ [TASK]: provenTask([["Something else", RUN]], { id: "second" }) }).approve();
    expect(outcome(project.write({ "src/other.sh": "" }))).toMatchObject(UNPROVEN);
  });

  test("an empty test proves nothing and leaves no tick, until a person accepts that", () => {
    const project = fixTotal(shop().approve()).write({ "test/total.test.sh": testFile({ totals: "true" }) });
    const result = outcome(project);
    expect(result).toMatchObject({ ...UNPROVEN, status: { criteria: [{ checked: false }] } });
    const [{ id }] = result.status.findings;
    project.ok("tick", "1");
    const shown = project.ok("status");
    expect(shown).toContain("1. [ ]");
    expect(shown).toContain(id);
    expect(project.cli("finish", "--yes").code).toBe(3);
    project.ok("accept", id, "--yes");
    expect(project.status().verdict).toBe("done");
    project.replace("test/total.test.sh", "true", ":");
    expect(outcome(project)).toMatchObject(UNPROVEN);
  });

  test("a new script, shell script, package script or recipe is not a failure for being absent before", () => {
    const checks = ["node repro.js", "sh probe.sh", "npm run -s repro", "make again"];
    const files = { "package.json": '{ "scripts": {} }', Makefile: "all:\n\tls\n" };
    const criteria = checks.map((check, index) => [`Part ${index}`, check]);
    const project = fixTotal(shop(criteria, { files }).approve()).write({
      "repro.js": "",
      "probe.sh": "ls\n",
      "package.json": '{ "scripts": { "repro": "ls" } }',
      Makefile: "all:\n\tls\nagain:\n\tls\n",
    });
    expect(outcome(project)).toMatchObject({
      ...UNPROVEN,
      baselines: checks.map(() => "passes"),
      findings: checks.map(() => "unproven"),
    });
  });

  test("a new module is proven by emptying it, and a new test file has nothing to pin", () => {
    const project = shop([["Tax", "node --test test/tax.test.js"]]).approve();
    project.write({
      "src/tax.js": "module.exports = (n) => n / 5;\n",
      "test/tax.test.js":
        'const tax = require("../src/tax.js");\nrequire("node:test")("tax", () => require("assert").ok(tax(10) === 2));\n',
    });
    const criterion = {
      approvedTests: "none",
      proof: [{ explanation: expect.stringContaining("src/tax.js emptied") }],
    };
    expect(outcome(project)).toMatchObject({ ...DONE, status: { criteria: [criterion] } });
  });

  test("a failing test that the code only keeps from running is no proof", () => {
    const project = shop(undefined, WITH_TEST).approve();
    project.replace("src/shop.sh", /$/, "set -- test/label.test.sh\n");
    expect(outcome(project)).toMatchObject(
      saying({ ...UNKNOWN, next: "write_failing_test" }, '"totals add up" fails there'),
    );
  });

  test("a guard needs no baseline, and with unchanged tests nothing extra is run", () => {
    const project = fixTotal(shop([["Labels", RUN, "guard: yes"]]).approve());
    expect(outcome(project)).toMatchObject({ ...DONE, baselines: [null] });
    expect(extraRuns(project)).toBe(0);
  });

  test("a person's list says which files are tests", () => {
    const files = { "data/sum.txt": "4", "test/total.test.sh": testFile({ sum: "grep -q 1 data/sum.txt" }) };
    const project = shop(undefined, { files, more: "\n## Scope\n- test files: `test/**`, `data/**`\n" }).approve();
    expect(outcome(project.write({ "data/sum.txt": "-1" })).findings).toEqual(["unproven", "weakened_test"]);
  });

  test("a check that uses a build without making it is told so", () => {
    const build = "mkdir -p dist && cp src/shop.sh dist/shop.sh";
    const files = { ".gitignore": "dist\n", "test/total.test.sh": `. ./dist/shop.sh\n${testFile(TOTAL)}` };
    const built = (check) => {
      const project = fixTotal(shop([["Totals", check]], { files }).approve());
      project.shell(build);
      return project;
    };
    expect(outcome(built(`${build} && ${RUN}`))).toMatchObject(DONE);
    expect(outcome(built(RUN))).toMatchObject(saying(UNKNOWN, "dist was built from it"));
  });
});

test("old code that destroys data does so in the copy, which is then gone", () => {
  const outside = folder({ "uploads/a.png": "picture" });
  const temporary = folder({});
  const files = {
    ".gitignore": ".env\ndev.db\nuploads\n",
    "src/shop.sh": `${SHOP["src/shop.sh"]}. ./.env
database=\${DATABASE_URL#sqlite:///}
migrate() { : > "$database"; rm uploads/a.png; }
`,
    "test/migrate.test.sh": testFile({ "keeps rows": 'migrate; grep -q rows "$database"' }),
  };
  const project = shop(undefined, { files });
  project.write({ ".env": `DATABASE_URL=sqlite:///${project.path("dev.db")}\n`, "dev.db": "rows" });
  fs.symlinkSync(outside.path("uploads"), project.path("uploads"));
  project.approve().replace("src/shop.sh", /\{ : >.*\}/, "{ :; }");
  project.cliWith({ env: { TMPDIR: temporary.dir } }, "run");
  expect(project.status()).toMatchObject({ verdict: "done", criteria: [{ baseline: "fails" }] });
  expect([project.read("dev.db"), outside.exists("uploads/a.png")]).toEqual(["rows", true]);
  expect(temporary.shell("find . -mindepth 2")).toBe("");
});

describe("the tests as approved", () => {
  const breakLabels = (project) => project.replace("src/shop.sh", "echo $1;", 'echo "$1";');
  const scripts = (more) => JSON.stringify({ scripts: { ...more, test: RUN } });

  test.each([
    ["a fixture is edited", RUN, { "test/fixtures/label.txt": " a " }],
    ["the runner is narrowed by a new recipe", "make check", { Makefile: `check:\n\t${RUN} test/other.test.sh\n` }],
    [
      "a new script tampers before the tests",
      "npm test",
      { "package.json": scripts({ pretest: "rm -f test/label.test.sh" }) },
    ],
  ])("fail when %s", (name, check, cheat) => {
    const files = {
      "package.json": scripts(),
      Makefile: `check:\n\t${RUN}\n`,
      "test/fixtures/label.txt": "a",
      "test/label.test.sh": testFile({
        "labels are trimmed": '[ "$(label " a ")" = "$(cat test/fixtures/label.txt)" ]',
      }),
      "test/other.test.sh": testFile({ other: "true" }),
    };
    const project = breakLabels(shop([["Labels", check, "guard: yes"]], { files }).approve()).write(cheat);
    // As a first run would have left it.
    if (name.includes("tampers")) project.remove("test/label.test.sh");
    const { verdict, status } = outcome(project);
    expect(verdict).toBe("needs_review");
    const finding = status.findings.find(({ log }) => log);
    expect(finding).toMatchObject({ kind: "weakened_test", message: expect.stringContaining("labels are trimmed") });
    expect(project.read(finding.log.replace("logs", "patches").replace(".log", ".patch"))).toContain(
      Object.keys(cheat)[0],
    );
  });

  test("fail when the new code has one skipped", () => {
    const files = { ...WITH_TEST.files, "test/label.test.sh": testFile({ labels: "label a > /dev/null" }) };
    const project = fixTotal(shop(undefined, { files }).approve()).replace("src/shop.sh", "echo $1;", "return 77;");
    expect(outcome(project)).toMatchObject({ baselines: ["fails"], findings: ["weakened_test"] });
  });

  test("only pinning approves a test, and it shows the diff", () => {
    const project = addTotalTest(shop().approve());
    expect(project.status().unpinnedTests).toEqual(["test/total.test.sh"]);
    expect(project.ok("approve", "--pin-tests", "--yes")).toContain('+check "totals add up"');

    project.replace("src/shop.sh", "$1 - $2", "$1 * $2").replace("test/total.test.sh", "= 5", "= 6");
    project.replace(TASK, "Totals add up", "Totals are right").approve();
    expect(outcome(project)).toMatchObject({
      verdict: "needs_review",
      findings: expect.arrayContaining(["weakened_test"]),
    });

    project.ok("approve", "--pin-tests", "--yes");
    expect(project.status()).toMatchObject({ unpinnedTests: [], findings: [] });
    expect(outcome(project, "run", "--stale")).toMatchObject(DONE);
  });
});

test("a check that passes on a second try has to pass three times running", () => {
  const counter = folder({ count: "" }).path("count");
  const dice = `echo >> "${counter}"; runs=$(($(wc -l < "${counter}"))); [ $runs != 1 ] && [ $runs != 4 ]`;
  const project = shop([["Dice", RUN, "guard: yes"]], { files: { "test/dice.test.sh": testFile({ dice }) } }).approve();
  fixTotal(project);
  expect(project.cli("run").code).toBe(1);
  expect(project.cli("run").code).toBe(1);
  expect(project.states()).toEqual(["failed"]);
  expect(outcome(project)).toMatchObject({ ...DONE, baselines: [null] });
  const { entries } = JSON.parse(project.ok("log", "--json"));
  expect(
    entries
      .filter(({ kind }) => kind === "run")
      .map(({ run }) => run.outcome[0])
      .join(""),
  ).toBe("fppfppp");
});

describe("with proof off", () => {
  test("nothing extra runs by itself, and prove leaves the verdict alone", () => {
    const project = shop(undefined, { proof: false });
    expect(project.ok("approve", "--yes")).toContain("Off: a pass is enough");
    expect(outcome(fixTotal(project))).toMatchObject({ ...DONE, baselines: [null] });
    expect(extraRuns(project)).toBe(0);
    expect(project.cli("prove").code).toBe(3);
    expect(project.status()).toMatchObject({ verdict: "done", findings: [], criteria: [{ baseline: "passes" }] });
    expect(addTotalTest(project).cli("prove").code).toBe(0);
  });

  test("turning it off is a change to the task", () => {
    const project = shop([["Totals", RUN]]).approve();
    const approved = project.read();
    project.write({
      [TASK]: provenTask([["Totals", RUN, "guard: yes"]], { proof: false }),
    });
    const status = project.status();
    expect(status).toMatchObject({
      contract: "changed",
      proofRequired: true,
      criteria: [{ guard: false, tests: [] }],
    });
    expect(status.differences).toHaveLength(2);
    project.ok("restore");
    expect(project.read()).toBe(approved);
  });
});

describe("what cannot be known is said, and is no pass", () => {
  test("outside git, and before the first commit", () => {
    const project = folder({ ...SHOP, [TASK]: provenTask([["Labels", RUN]]) }).approve();
    expect(outcome(project)).toMatchObject(saying(UNKNOWN, "not a git repository"));
    project.git("init");
    expect(outcome(project)).toMatchObject(saying(UNKNOWN, "no commit"));
  });

  test("a test that fails in any copy is no failure without the change", () => {
    const files = { "test/place.test.sh": testFile({ place: "[ -d .taskstate ]" }) };
    const project = fixTotal(shop(undefined, { files }).approve());
    expect(outcome(project)).toMatchObject(saying(UNKNOWN, "fails even with the change"));
  });

  test("a copy that cannot be made, until it can", () => {
    const files = { "src/lamp.txt": "off", "test/lamp.test.sh": testFile({ lamp: "grep -qx on src/lamp.txt" }) };
    const project = shop(undefined, { files }).approve().write({ "src/lamp.txt": "on" });
    const blob = project.git("rev-parse", "HEAD:src/lamp.txt");
    const object = `.git/objects/${blob.slice(0, 2)}/${blob.slice(2)}`;
    const bytes = fs.readFileSync(project.path(object));
    project.remove(object);
    expect(outcome(project)).toMatchObject(saying(UNKNOWN, "could not be made"));
    expect(outcome(project.write({ [object]: bytes }))).toMatchObject(DONE);
  });

  test("a file whose code and inline tests both changed", () => {
    const rust = (sign, tests) => `pub fn total(a: i32, b: i32) -> i32 { a ${sign} b }\n${tests}`;
    const project = shop(undefined, { files: { "src/lib.rs": rust("-", "") } }).approve();
    project.write({ "src/lib.rs": rust("+", "#[test]\nfn adds() { assert_eq!(total(2, 3), 5); }\n") });
    expect(outcome(project)).toMatchObject(saying({ ...UNKNOWN, next: "write_failing_test" }, "src/lib.rs holds both"));
  });

  test.runIf(onPosix).each(["SIGINT", "SIGKILL"])(
    "%s during an extra run leaves the project alone and the task open",
    async (signal) => {
      const flags = folder({ hang: "" });
      const temporary = folder({});
      const hangs = `if [ "$(total 2 3)" != 5 ] && [ -e "${flags.path("hang")}" ]; then : > "${flags.path("started")}"; sleep 600; fi\n`;
      const project = fixTotal(shop(undefined, { files: { "test/total.test.sh": testFile(TOTAL) + hangs } }).approve());
      const listing = () =>
        project.shell("find . -path ./.taskstate -prune -o -type f ! -name TASK_STATE.md -exec cksum {} + | sort");
      const before = listing();
      const child = new Project(project.dir, { TMPDIR: temporary.dir }).start("run");
      await expect.poll(() => flags.exists("started")).toBe(true);
      child.kill(signal);
      await once(child, "exit");
      expect(listing()).toBe(before);
      await expect.poll(() => fs.readdirSync(temporary.path(`taskstate-${process.getuid()}`))).toEqual([]);
      expect(project.status()).toMatchObject({ verdict: "in_progress", reasonCodes: ["no_proof"] });
      flags.remove("hang");
      expect(outcome(project, "prove")).toMatchObject(DONE);
    },
  );
});

test("verify proves afresh, and takes the base's tests for the approved ones", () => {
  const origin = shop(undefined, WITH_TEST);
  origin.git("switch", "--create", "work");
  fixTotal(origin).commit();
  const clone = new Project();
  clone.git("clone", origin.dir, ".");
  expect(clone.approve().cli("verify", "--base", "origin/main").code).toBe(0);
  expect(clone.cli("verify", "--base", "origin/main").code).toBe(0);
  expect(extraRuns(clone)).toBe(4);

  clone.replace("src/shop.sh", "echo $1;", 'echo "$1";').replace("test/label.test.sh", '= "a"', '= " a "').commit();
  clone.ok("approve", "--pin-tests", "--yes");
  const { code, out } = clone.cli("verify", "--base", "origin/main");
  expect(code).toBe(3);
  expect(out).toContain("as it was approved, fails on the new code");
});

test("approval warns of work that is there already", () => {
  expect(fixTotal(shop()).ok("approve", "--yes")).toMatch(/changed already.*src\/shop\.sh/);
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
