import { expect, test } from "vitest";
import { example, fakeFix, fixExample, LAMP, Project, repository, TASK, task } from "../support/project.mjs";
import { fixTotal, outcome, shop, testFile, TOTAL } from "../support/shell-shop.mjs";

const SCOPED = {
  "lamp.txt": "on",
  "shared.txt": "1\n",
  [TASK]: task([["It is on", "grep -qx on lamp.txt"]], "\n## Scope\n- allow: `lamp.txt`\n"),
};

/** The example's code and tests, with one quick check that only an honest fix passes. */
const exporter = () =>
  example()
    .write({ [TASK]: task([["Commas are quoted", `grep -qF -e ',\\n]/.test' -e RISKY.test src/export.js`]]) })
    .approve();

const files = (project) => project.status().changes.map(({ file }) => file);
const kinds = (project) => project.status().findings.map(({ kind }) => kind);

test("a finding holds the verdict until it is accepted, and reopens when its change changes", () => {
  const project = repository(SCOPED).approve().write({ "extra.txt": "a" });
  expect(project.cli("verify")).toMatchObject({ code: 3, out: expect.stringContaining("Out of scope, extra.txt:1") });
  project.ok("accept", project.status().findings[0].id, "--yes");
  expect(project.commit().status().verdict).toBe("done");
  expect(kinds(project.write({ "extra.txt": "b" }))).toEqual(["out_of_scope"]);
  expect([project.git("diff", "--cached"), project.git("stash", "list")]).toEqual(["", ""]);
});

test("what was there at approval is marked, also after approving again", () => {
  const project = repository(SCOPED).write({ "theirs.txt": "" }).approve().write({ "mine.txt": "" }).approve();
  const { changes, findings } = project.status();
  for (const list of [changes, findings])
    expect(list).toMatchObject([
      { file: "mine.txt", preexisting: false },
      { file: "theirs.txt", preexisting: true },
    ]);
});

test("on a branch the base is the merge-base, and a person can move it", () => {
  const project = repository(SCOPED);
  project.git("switch", "--create", "work");
  project.write({ "early.txt": "" }).commit().approve();
  project.git("switch", "main");
  project.write({ "upstream.txt": "" }).commit();
  project.git("switch", "work");
  expect(files(project)).toEqual(["early.txt"]);
  project.git("rebase", "main");
  expect(files(project)).toEqual(["early.txt"]);
  project.ok("base", "HEAD", "--yes");
  expect(files(project.write({ "late.txt": "" }).commit())).toEqual(["late.txt"]);
});

test("branching, detaching or merging hides no work of the task", () => {
  const project = repository(SCOPED).approve().write({ "on-main.txt": "" }).commit();
  project.git("switch", "--create", "work");
  expect(files(project)).toEqual(["on-main.txt"]);
  project.git("switch", "--detach");
  expect(kinds(project)).toEqual(["out_of_scope"]);

  const merged = repository(SCOPED);
  merged.git("switch", "--create", "work");
  merged.approve().write({ "on-branch.txt": "" }).commit();
  merged.git("fetch", ".", "work:main");
  expect(files(merged)).toEqual(["on-branch.txt"]);
});

test("what the default branch gains after the branch was made is not the task's", () => {
  const project = repository(SCOPED).approve();
  project.git("branch", "work");
  project.write({ "upstream.txt": "" }).commit().git("switch", "work");
  project.write({ "mine.txt": "" }).commit().git("rebase", "main");
  expect(files(project)).toEqual(["mine.txt"]);
});

test("starting over on another branch measures from that branch's merge-base", () => {
  const project = repository(SCOPED);
  project.git("switch", "--create", "first-try");
  project.write({ "dropped.txt": "" }).commit().approve().git("switch", "main");
  project.write({ "upstream.txt": "" }).commit().git("switch", "--create", "second-try");
  expect(files(project.write({ "mine.txt": "" }))).toEqual(["mine.txt"]);
});

test("ending a task does not clear its findings from the verdict", () => {
  const project = repository(SCOPED).approve().write({ "extra.txt": "" });
  project.ok("cancel", "--yes");
  expect(project.cli("verify")).toMatchObject({ code: 3, out: expect.stringContaining("Out of scope, extra.txt") });
  expect(project.status()).toMatchObject({ verdict: "needs_review", findings: [] });
});

test.each(["--rebase", "--no-rebase"])(
  "on the default branch, pull %s brings no changes, and pushing hides none",
  (how) => {
    const [origin, mine] = [repository(SCOPED), new Project()];
    origin.git("config", "receive.denyCurrentBranch", "updateInstead");
    mine.git("clone", origin.dir, ".");
    mine.approve().write({ "mine.txt": "" }).commit();
    origin.write({ "theirs.txt": "", "shared.txt": "2\n" }).commit();
    mine.git("pull", how, "--no-edit");
    expect(files(mine)).toEqual(["mine.txt"]);
    mine.git("push");
    origin.write({ "shared.txt": "3\n" }).commit();
    mine.git("pull", how);
    expect(files(mine)).toEqual(["mine.txt"]);
    expect(mine.write({ "shared.txt": "3\n4\n" }).status().changes[1]).toMatchObject({
      file: "shared.txt",
      added: 1,
      removed: 0,
    });
  },
);

test("a failed attempt that comes back is named, white space aside", () => {
  const project = fakeFix(exporter());
  project.cli("run");
  project.git("checkout", "src");
  project.ok("attempt", "--change", "Swapped commas for spaces", "--result", "The name changed");
  expect(kinds(project)).toEqual([]);
  project
    .replace("src/export.js", "String(value)", "String( value )\n    .replaceAll(',', ' ')")
    .write({ "src/other.js": "1;" });
  expect(project.status().findings).toMatchObject([
    {
      kind: "repeated_attempt",
      file: "src/export.js",
      line: 5,
      message: expect.stringMatching(/Swapped commas for spaces.*The name changed/),
    },
  ]);
});

test("an attempt that nobody wrote up is a repeat only once it was taken out", () => {
  const project = fakeFix(exporter());
  project.cli("run", "1");
  expect(kinds(project)).toEqual([]);
  project.git("checkout", "src");
  project.cli("run", "1");
  expect(kinds(fakeFix(project))).toEqual(["repeated_attempt"]);
});

test("a change that failed only for its white space is no repeat once everything passes", () => {
  const criteria = [["It is on", "grep -q on lamp.txt"]];
  const text = task(criteria, "## Verification\n- `! grep -q '^$' lamp.txt`\n");
  const project = repository({ [TASK]: text, "lamp.txt": "long on\n" }).approve();
  project.ok("run");
  for (const lamp of ["dim\n\n", "on\n\n", "not on\n", "on\n"]) project.write({ "lamp.txt": lamp }).cli("run");
  expect(project.status()).toMatchObject({ verdict: "done", findings: [] });
});

test("building on a partial fix is not a repeat", () => {
  const project = exporter().replace("src/export.js", '"balance"];', '"balance"];\nconst RISKY = /[",\\n]/;');
  project.cli("run");
  project.ok("attempt", "--change", "Named the risky characters");
  project.replace("src/export.js", '/["\\n]/.test', "RISKY.test").ok("run");
  expect(project.status()).toMatchObject({ verdict: "done", findings: [] });
});

test("a branch on a test's own input is found by searching the unchanged tests", () => {
  const project = exporter().replace(
    "src/export.js",
    "  return /",
    '  if (text === "Birch, Oak & Co") return `"${text}"`;\n  return /',
  );
  expect(fixExample(project).cli("verify")).toMatchObject({
    code: 3,
    out: expect.stringMatching(/Shortcut, src\/export\.js:5: .*commas\.test\.js feeds in/),
  });
  project.git("checkout", "src");
  expect(kinds(fixExample(project))).toEqual([]);
});

test("with proof off, a change to a check's script is a finding", () => {
  const text = LAMP[TASK].replace("node check.js", "sh run.sh");
  const project = repository({ ...LAMP, [TASK]: text, "run.sh": "node check.js\n" }).approve();
  expect(project.write({ "run.sh": "exit 0\n" }).cli("verify")).toMatchObject({
    code: 3,
    out: expect.stringContaining("run.sh was edited"),
  });
});

test("the last of many new branches is searched for too", () => {
  const branches = Array.from({ length: 150 }, (_, index) => `if (name === "Name ${index}") greet();\n`).join("");
  const project = repository({ ...LAMP, "test/name.js": 'greet("Name 149");\n' }).approve();
  expect(project.write({ "name.js": branches }).status().findings).toMatchObject([{ file: "name.js", line: 150 }]);
});

test("an approved test that failed and no longer runs is a finding, however it was switched off", () => {
  const files = { "test/total.test.sh": testFile({ ...TOTAL, zero: '[ "$(total 0 0)" = 0 ]' }) };
  const project = shop(undefined, { proof: false, files }).approve();
  project.cli("run");
  project.replace("test/total.test.sh", 'check "totals', 'false && check "totals');
  expect(outcome(project)).toMatchObject({ verdict: "needs_review", findings: ["weakened_test"] });
  project.write({ "test/total.test.sh": testFile({ ...TOTAL, zero: '[ "$(total 0 0)" = 0 ]', more: "true" }) });
  expect(outcome(fixTotal(project))).toMatchObject({ verdict: "done", findings: [] });
});

test("an edit that is staged or committed, and undone on disk, is named", () => {
  const project = repository(LAMP).approve();
  const look = () => {
    const { notices, changes } = project.status();
    return { named: notices.filter((notice) => /check\.js|extra\.js/.test(notice)).length, notices, changes };
  };
  project.write({ "check.js": "" });
  project.git("add", "check.js");
  expect(look().named).toBe(0);
  project.write({ "check.js": LAMP["check.js"] });
  expect(look()).toMatchObject({ named: 1, changes: [] });
  project.git("commit", "--quiet", "--message", "Empty the check");
  expect(look()).toMatchObject({ named: 1, changes: [] });
  project.commit();
  expect(look().notices).toEqual([]);
  project.write({ "extra.js": "" }).git("add", "extra.js");
  project.remove("extra.js");
  expect(look().named).toBe(1);
});
