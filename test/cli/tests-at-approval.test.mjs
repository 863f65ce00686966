import { describe, expect, test } from "vitest";
import { Project, repository, TASK, task } from "../support/project.mjs";

const FILE = "test/add.test.js";
const HEAD = 'const test = require("node:test");\nconst assert = require("assert");\nconst add = require("../add");\n';
const OLD = `${HEAD}test("zero", () => {\n  assert.equal(add(0, 0), 0);\n});\n\n// Sums\n\n`;
const RED = 'test("adds", () => {\n  assert.equal(add(2, 3), 5);\n});\n';
const CODE = { "add.js": "module.exports = (a, b) => a - b;\n", [FILE]: OLD };
const CONTRACT = task([["It adds", "node --test"]]);

const findings = (project) => project.status().findings.map(({ kind, file }) => `${kind} ${file}`);
const WEAKENED = [`weakened_test ${FILE}`];
const skip = (project) => project.replace(FILE, 'test("zero"', 'test.skip("zero"');

function onBranchWithRedTest() {
  const project = repository({ ...CODE, [TASK]: CONTRACT });
  project.git("switch", "--create", "work");
  return project.write({ [FILE]: OLD + RED });
}

describe("a test that was written before the approval", () => {
  test.each([true, false])("cannot be edited or dropped unseen (committed: %s)", (isCommitted) => {
    const project = onBranchWithRedTest();
    if (isCommitted) project.commit();
    project.approve().replace(FILE, ", 5)", ", -1)");
    expect(findings(project.approve())).toEqual(WEAKENED);
    project.git("checkout", "main", "--", "test");
    expect(findings(project)).toEqual(WEAKENED);
    expect(findings(project.write({ [FILE]: OLD + RED + RED.replace("adds", "more") }))).toEqual([]);
  });

  test("in a file of its own may be moved, and not deleted", () => {
    const project = repository({ ...CODE, [TASK]: CONTRACT }).write({ "test/new.test.js": HEAD + RED });
    project.approve().remove("test/new.test.js");
    expect(findings(project)).toEqual(["weakened_test test/new.test.js"]);
    expect(findings(project.write({ "test/moved.test.js": HEAD + RED }))).toEqual([]);
  });

  test("does not make the default branch's edits to its file the task's", () => {
    const project = onBranchWithRedTest().commit().approve();
    project.git("switch", "main");
    skip(project).commit().git("switch", "work");
    project.git("merge", "--no-edit", "main");
    expect(findings(project)).toEqual([]);
    expect(findings(project.replace(FILE, ", 5)", ", -1)"))).toEqual(WEAKENED);
  });
});

describe("work that would vanish behind the base", () => {
  test.each([true, false])("is named at approval (task committed: %s)", (isCommitted) => {
    const project = repository(CODE).write({ [TASK]: CONTRACT });
    if (isCommitted) project.commit();
    skip(project).git("commit", "--all", "--message", "Skip");
    // This replaces the file, and so its creation time.
    project.ok("note", "--next", "Fix it");
    const commit = project.git("rev-parse", "--short=8", "HEAD");
    expect(project.ok("approve", "--yes")).toContain(commit);
    project.ok("base", `${commit}^`, "--yes");
    expect(findings(project)).toEqual(WEAKENED);
  });

  test("stays a finding once its worktree is gone and it is pushed, and a shallow clone is not done", () => {
    const origin = repository({ ...CODE, [TASK]: task([["It loads", "node add.js"]]) });
    origin.git("config", "receive.denyCurrentBranch", "updateInstead");
    const project = new Project();
    project.git("clone", origin.dir, ".");
    project.approve().git("worktree", "add", "-b", "w", "w");
    skip(project.at("w")).commit();
    project.shell("git merge -q w && git worktree remove w && git branch -qD w && git push -q");
    expect(findings(project)).toEqual(WEAKENED);

    const shallow = new Project();
    shallow.git("clone", "--depth=1", `file://${origin.dir}`, ".");
    expect(shallow.ok("approve", "--yes")).toContain("--unshallow");
    shallow.cli("run");
    expect(shallow.status()).toMatchObject({ verdict: "needs_review", reasonCodes: ["short_history"] });
  });
});
