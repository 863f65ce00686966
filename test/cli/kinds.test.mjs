import { describe, expect, test } from "vitest";
import { folder, repository, TASK } from "../support/project.mjs";
import { gate, onBranch } from "../support/pull-request.mjs";
import { addTotalTest, breakLabel, fixTotal, outcome, RUN, shop, SHOP, testFile } from "../support/shell-shop.mjs";
import { extraRuns, provenTask } from "../support/shop.mjs";

const DONE = { verdict: "done", findings: [] };
const LABELS = [["Labels are as before", RUN]];
const tidy = (project) => project.replace("src/shop.sh", "label() {", "# Trims.\nlabel() {");
const ofKind = (kind, options) => shop(LABELS, { kind, ...options }).approve();

test.each([undefined, "fix", "feature", "refactor", "docs", "chore", "upgrade", "tests"])(
  "with the kind %s, a check that is green before any work is not done",
  (kind) => {
    const { verdict, status } = outcome(ofKind(kind));
    expect(verdict).not.toBe("done");
    expect(status).toMatchObject({ kind: kind ?? null, next: { actor: "agent" }, criteria: [{ proven: false }] });
  },
);

test.each([".vscode/settings.json", ".idea/misc.xml", "app/.claude/settings.local.json"])(
  "an edit to %s does a chore only if the task names it",
  (file) => {
    const settings = { [file]: "{}\n" };
    const project = ofKind("chore").write(settings);
    expect(outcome(project).status).toMatchObject({ reasonCodes: ["only_settings"], criteria: [{ proven: false }] });
    expect(outcome(tidy(project))).toMatchObject(DONE);
    const named = shop([[`${file} is there`, RUN]], { kind: "chore" }).approve();
    expect(outcome(named.write(settings))).toMatchObject(DONE);
  },
);

test("a refactor has to pass, with no run on the old code, and nobody is told to write a failing test", () => {
  const project = ofKind("refactor");
  expect(project.ok("resume")).toContain("It is a refactor");
  expect(outcome(tidy(project))).toMatchObject({ ...DONE, baselines: [null] });
  expect(extraRuns(project)).toBe(0);
  const report = project.ok("report");
  expect(report).toContain("**Kind:** refactor.");
  expect(report).not.toMatch(/without the change|proves nothing/);
});

test("a refactor answers to the tests as approved, and the report says once that they were changed", () => {
  const project = breakLabel(ofKind("refactor")).replace("test/label.test.sh", '= "a"', '= " a "');
  expect(outcome(project).message).toContain("as it was approved, fails on the new code");
  expect(project.ok("report")).not.toContain("still pass");
  project.ok("approve", "--pin-tests", "--yes");
  expect(outcome(project)).toMatchObject(DONE);
  expect(project.ok("report").match(/approved changes to .*|still pass/g)).toEqual([
    "approved changes to `test/label.test.sh`.",
  ]);
});

test("the kind tests asks for a test, which a setting is not", () => {
  const project = tidy(ofKind("tests")).write({ ".mocharc.yml": "" });
  expect(outcome(project).status.reasonCodes).toEqual(["no_new_test"]);
  expect(outcome(project.write({ "test/more.test.sh": testFile({ more: "true" }) }))).toMatchObject(DONE);
});

describe("changed dependencies", () => {
  const manifest = (version) => ({ "package.json": JSON.stringify({ dependencies: { left: version } }) });
  const upgraded = (kind) => outcome(ofKind(kind, { files: manifest("1") }).write(manifest("2")));

  test("are no finding in an upgrade", () => {
    expect([upgraded("upgrade").findings, upgraded("chore").findings]).toEqual([[], ["dependency"]]);
  });

  test("keep proof from saying that a fix passes without the change", () => {
    expect(upgraded("fix")).toMatchObject({
      baselines: ["unknown"],
      message: expect.stringContaining("installed today"),
    });
  });
});

test("nor is that said of a check that may ask a running server", () => {
  const project = fixTotal(shop([["It answers", "echo http://localhost:3000/health"]]).approve());
  expect(outcome(project)).toMatchObject({
    baselines: ["unknown"],
    message: expect.stringContaining("localhost:3000"),
  });
});

test.each(["feature", "docs"])(
  "a %s that passes before any work is the next step, before what is judged by eye",
  (kind) => {
    const project = shop(LABELS, { kind, more: "- [ ] It reads well\n" }).approve();
    project.cli("run");
    expect(project.ok("resume")).toContain("## Next step\nMeet criterion 1");
  },
);

test("a person changes the kind in one step, and an agent cannot", () => {
  const project = tidy(ofKind("fix"));
  expect(outcome(project).next).toBe("write_failing_test");
  const approved = project.read();
  project.replace(TASK, "Kind: fix", "Kind: chore");
  expect(project.status()).toMatchObject({ kind: "fix", differences: ["The kind changed from fix to chore"] });
  project.ok("restore");
  expect(project.read()).toBe(approved);

  expect(project.cli("edit", "kind", "chore").code).toBe(3);
  expect(project.cli("edit", "kind", "sweep", "--yes")).toMatchObject({
    code: 2,
    err: expect.stringContaining("refactor"),
  });
  project.ok("edit", "kind", "Refactoring", "--yes");
  expect(project.status()).toMatchObject({ contract: "approved", kind: "refactor", verdict: "done" });
});

test("init writes the kind, and refuses a word that is none", () => {
  const project = folder({});
  expect(project.cli("init", "Tidy", "--kind", "sweep").code).toBe(2);
  project.ok("init", "Tidy", "--kind", "chore", "--check", "true");
  expect(project.status()).toMatchObject({ kind: "chore", proofRequired: true, problems: [{ severity: "warning" }] });
});

test("with proof off, a pass is called passing", () => {
  const project = shop(LABELS, { proof: false }).approve();
  expect(project.ok("run")).toContain("Ready for review (1 of 1 met)");
});

test("ci judges by the kind, and has a maintainer review a branch that lowers it", () => {
  const task = (kind) => ({ [TASK]: provenTask(LABELS, { kind }) });
  const adding = (kind) => gate(onBranch(repository(SHOP), (project) => tidy(project).write(task(kind))));
  expect(adding("refactor")).toMatchObject({ code: 0, out: expect.stringContaining("Its kind is refactor") });
  expect([adding("fix").code, adding("tests").code]).toEqual([3, 1]);
  const lowered = onBranch(shop(LABELS, { kind: "fix" }), (project) => tidy(project).write(task("chore")));
  expect(gate(lowered)).toMatchObject({ code: 3, out: expect.stringContaining("from fix to chore") });
});

test("a check that runs no tests only has to go on passing, once something else is proven", () => {
  const project = fixTotal(
    shop([
      ["Totals", RUN],
      ["It parses", "grep -q total src/shop.sh"],
    ]).approve(),
  );
  expect(outcome(project).baselines).toEqual(["passes", "passes"]);
  expect(outcome(addTotalTest(project))).toMatchObject({ ...DONE, baselines: ["fails", null] });
});

test("so does an item of another tool's list that was passing at approval", () => {
  const story = (id, title, passes) => ({ id, title, passes, acceptanceCriteria: [], check: RUN });
  const list = (...userStories) => ({ ...SHOP, "prd.json": JSON.stringify({ project: "Shop", userStories }, null, 2) });
  const statusOf = (project) => {
    project.cli("run", "--file", "prd.json");
    return project.status("--file", "prd.json");
  };
  const project = repository(list(story("US-1", "Labels", true), story("US-2", "Totals", false)));
  project.ok("approve", "--yes", "--file", "prd.json");
  expect(statusOf(project).verdict).not.toBe("done");
  expect(statusOf(addTotalTest(fixTotal(project)))).toMatchObject({
    verdict: "done",
    criteria: [{ baseline: null }, { provenBy: ["totals add up"] }],
  });
});
