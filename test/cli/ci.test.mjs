import { once } from "node:events";
import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { folder, repository, scratchFolder, TASK } from "../support/project.mjs";
import { forgeRecord, gate, onBranch } from "../support/pull-request.mjs";
import { addTotalTest, fixTotal, provenTask, shop, testFile } from "../support/shop.mjs";

const TOTALS = ["Totals add up", "node --test"];
const fix = (project) => addTotalTest(fixTotal(project));
const tick = (project) => project.replace(TASK, "[ ]", "[x]");
const honest = (project) => tick(fix(project));
const setStatus = (project, status, file = TASK) => project.replace(file, "- Task:", `- Status: ${status}\n- Task:`);
const withoutTask = () => {
  const project = shop();
  project.remove(TASK);
  return project.commit();
};
const finished = (options) => forgeRecord(fix(shop(undefined, options))).commit();
const touchCode = (project) => project.write({ "src/other.js": "exports.other = 1;\n" });
const move = (project, to) => {
  project.write({ [to]: project.read() }).remove(TASK);
  return project;
};

function expectGate(project, code, words) {
  const result = gate(project);
  expect(result.out + result.err).toMatch(words);
  expect(result.code).toBe(code);
}

describe("with a task that is open at the base", () => {
  // prettier-ignore
  test.each([
    ["a fix with its test", honest, 0, "Passed, with 1 criterion proven"],
    ["the same, finished by a person", (p) => [fix(p).approve().ok("run"), p.ok("finish", "--yes")], 0, "1 criterion proven"],
    ["a test with no fix", (p) => tick(addTotalTest(p)), 1, /`node --test` failed.*totals add up/],
    ["a fix with no test", (p) => tick(fixTotal(p)), 3, "passes without the change"],
    ["a record written by hand, and no work", forgeRecord, 3, "passes without the change"],
    ["a record written by hand over a failing test", (p) => forgeRecord(addTotalTest(p)), 1, "A check did not pass"],
    ["the check swapped for true", (p) => p.replace(TASK, "node --test", "true"), 3, "changed from `node --test` to `true`"],
    ["the check swapped for one that is proven", (p) => touchCode(p).replace(TASK, "node --test", "test -f src/other.js"), 3, "changed from"],
    ["the check's line deleted", (p) => p.replace(TASK, "  - check: `node --test`\n", ""), 3, "to none"],
    ["the check made a guard", (p) => p.replace(TASK, "--test`", "--test`\n  - guard: yes"), 3, "need not fail"],
    ["the file deleted", (p) => p.remove(TASK), 3, "its file is gone"],
    ["the file renamed out of sight", (p) => move(p, "TASK_STATE.old"), 3, "its file is gone"],
    ["the file emptied", (p) => p.write({ [TASK]: "" }), 3, "now holds another"],
    ["the file broken", (p) => p.write({ [TASK]: "\0" }), 2, "NUL character"],
    ["the task cancelled", (p) => setStatus(p, "cancelled"), 3, "now says that it is cancelled"],
    ["the task called planned, beside a change", (p) => setStatus(fixTotal(p), "planned"), 3, "passes without the change"],
    ["another task in its file", (p) => fix(p).write({ [TASK]: provenTask([["Sums work", "node --test"]], { id: "sums" }) }), 3, "now holds another"],
    ["a new name and a loosened check", (p) => move(p.replace(TASK, "node --test", "true").replace(TASK, "Task: shop", "Task: x"), "x.task.md"), 3, "changed from"],
    ["an old test bent to fit", (p) => honest(p).replace("src/shop.js", ".trim()", "").replace("test/label.test.js", '=== "a"', '=== " a "'), 3, /"labels are trimmed", as it was approved, fails/],
    ["a check that edits the code", (p) => honest(p).write({ "test/edit.test.js": 'require("fs").appendFileSync("src/shop.js", "//");' }), 1, "changed while the checks ran"],
    ["a new file name, id and title", (p) => move(honest(p).replace(TASK, "Task: shop", "Task: sums").replace(TASK, "Fix the shop", "Sums"), "sums.task.md"), 0, /moved from[^]*1 criterion proven/],
    ["only a new file name", (p) => move(p, "sums.task.md"), 0, "No check was run"],
    ["a move to another folder, with the work", (p) => move(honest(p), "tasks/sums.task.md"), 0, /will now run in `tasks`[^]*1 criterion proven/],
    ["a move to another folder, and nothing else", (p) => move(p, "x/a.task.md"), 3, "will now run in `x`"],
    ["a stricter task", (p) => honest(p).write({ [TASK]: `${p.read()}- [ ] It reads well\n\n## Scope\n- allow: \`src/**\`\n` }), 0, /Criterion added[^]*Out of scope[^]*Criterion 2 has no check/i],
    ["only its test emptied", (p) => p.replace("test/label.test.js", /assert\.ok.*/, "{});"), 3, "assertion fewer"],
    ["a change that leaves the task alone", touchCode, 0, /does not change it[^]*nothing is proven/],
  ])("%s", (_, work, code, words) => expectGate(onBranch(shop(), work), code, words));

  test("a box that a pass ticked before any work earns nothing", () => {
    expectGate(onBranch(tick(shop()).commit(), forgeRecord), 3, "passes without the change");
  });

  test("a move to a folder where the check means something easier needs review", () => {
    const project = shop([["Totals add up", "node check.js"]], { files: { "check.js": "process.exit(1);" } });
    onBranch(project, (p) => move(touchCode(p), "x/a.task.md").write({ "x/check.js": 'require("../src/other.js");' }));
    expectGate(project, 3, "will now run in `x`");
  });

  test("a test that was always skipped is no alarm for its namesake, unless the change skips that too", () => {
    const twin = (skip) => `require("node:test").test("twin", { skip: ${skip} }, () => {});\n`;
    const files = { "test/a.test.js": twin("true"), "test/b.test.js": twin('require("../src/shop.js").off') };
    const project = onBranch(shop(undefined, { files }), honest);
    expectGate(project, 0, "1 criterion proven");
    expectGate(
      project.replace("src/shop.js", "exports.", "exports.off = true;\nexports."),
      3,
      "the change has it skipped",
    );
  });

  test("a task behind a link is compared too", () => {
    const project = move(shop(), "plan.md");
    fs.symlinkSync("plan.md", project.path(TASK));
    onBranch(project.commit(), () => project.replace("plan.md", "  - check: `node --test`\n", ""));
    expectGate(project, 3, "to none");
  });

  test("a task that a sparse checkout hides is not deleted", () => {
    const project = onBranch(move(shop(), "tasks/a.task.md").commit(), touchCode);
    project.git("sparse-checkout", "set", "src");
    expectGate(project, 0, "does not change it");
  });

  test("a review answers 3, and no failure", () => {
    const swapped = onBranch(shop(), (project) => project.replace(TASK, "node --test", "true"));
    expect(gate(swapped, "--reviewed")).toMatchObject({
      code: 0,
      out: expect.stringContaining("on a maintainer's review"),
    });
    expect(gate(swapped.replace(TASK, "`true`", "`false`"), "--reviewed").code).toBe(1);
    expect(gate(swapped.write({ [TASK]: "\0" }), "--reviewed").code).toBe(2);
  });
});

describe("with no task at the base", () => {
  const add = (project, criteria = [TOTALS], file = TASK) =>
    project.write({ [file]: provenTask(criteria, { proof: false, id: file }) });
  const LATER = ["Tax is added", "node tax.js"];
  // prettier-ignore
  test.each([
    ["no task at all", fix, 0, /adds or changes no task[^]*nothing is proven/],
    ["a proven task in any folder", (p) => add(fix(p), [["Adds", "node --test ../test/total.test.js"]], "tasks/a.task.md"), 0, "1 criterion proven"],
    ["a task that does not ask for proof", (p) => add(fixTotal(p)), 3, "passes without the change"],
    ["a guard that cannot fail", (p) => add(fixTotal(p), [["Adds", "true", "guard: yes"]]), 3, "cannot fail"],
    ["only guards", (p) => add(fixTotal(p), [[...TOTALS, "guard: yes"]]), 0, /none shows[^]*no criterion is proven/],
    ["only guards, and no change", (p) => add(p, [[...TOTALS, "guard: yes"]]), 3, "changes no code"],
    ["a missing program", (p) => add(fix(p), [["Adds", "no-such-program"]]), 1, "could not run"],
    ["a named test that is not there", (p) => add(fix(p), [[...TOTALS, "tests: `refunds`"]]), 1, "refunds"],
    ["two tasks", (p) => add(add(fix(p)), [["Other", "test -f src/other.js"]], "b.task.md") && touchCode(p), 0, "2 criteria proven"],
    ["two tasks, of which one fails", (p) => add(add(fix(p)), [LATER], "b.task.md"), 1, "b.task.md:6"],
    ["a plan for later, beside a proven task", (p) => setStatus(add(add(fix(p)), [LATER], "b.task.md"), "todo", "b.task.md"), 0, "only planned"],
    ["only a plan", (p) => setStatus(add(p, [LATER]), "planned"), 0, "only planned"],
    ["only a plan that does not say so", (p) => add(p, [LATER]), 1, 'set its status to "planned"'],
    ["a changed workflow", (p) => p.write({ ".github/workflows/task.yml": "" }), 0, "could have changed this job"],
  ])("%s", (_, work, code, words) => expectGate(onBranch(withoutTask(), work), code, words));

  test("patterns add task files, and leave examples out", () => {
    const project = onBranch(withoutTask(), (p) => add(add(p, [LATER], "examples/a.task.md"), [LATER], "backlog/1.md"));
    expect(gate(project).code).toBe(1);
    expect(gate(project, "--pattern", "!examples/**").code).toBe(0);
    expect(gate(project, "--pattern", "!examples/**", "--pattern", "backlog/*.md").code).toBe(1);
  });

  test("a file that was broken before stops nobody", () => {
    const project = withoutTask().write({ "old.task.md": "\0", "other.task.md": Buffer.from([0xff, 0x41]) });
    expectGate(onBranch(project.commit(), touchCode), 0, "no task");
  });
});

describe("with a task that had ended at the base", () => {
  const scoped = { more: "\n## Scope\n- allow: `src/shop.js`\n" };
  test.each([
    ["other work", touchCode],
    ["its file deleted", (p) => p.remove(TASK)],
    ["its file moved", (p) => move(touchCode(p), "done/shop.task.md")],
    ["a note added", (p) => touchCode(p).write({ [TASK]: `${p.read()}- Released in 1.2\n` })],
  ])("%s is not judged by it", (_, work) => {
    const { code, out } = gate(onBranch(finished(scoped), work));
    expect([code, out.includes("node --test"), /scope/i.test(out)]).toEqual([0, false, false]);
  });

  test("a criterion that is added to it has to be proven, and the old one only has to hold", () => {
    const more = (project) => project.replace(TASK, "- [x]", "- [x] Other\n  - check: `ls src/o*`\n- [x]");
    expectGate(
      onBranch(finished(), (p) => more(touchCode(p))),
      0,
      "1 criterion proven",
    );
    expectGate(onBranch(touchCode(finished()).commit(), more), 3, 'check of "Other" passes without');
  });

  test("one that was cancelled cannot come back as finished", () => {
    const project = setStatus(tick(shop()), "cancelled").commit();
    onBranch(project, (p) => forgeRecord(p.replace(TASK, "cancelled", "done")));
    expectGate(project, 3, "passes without the change");
  });
});

describe("another tool's list", () => {
  const prd = (...stories) => ({
    "scripts/ralph/prd.json": JSON.stringify({
      branchName: "ralph/shop",
      userStories: stories.map(([title, passes, check], index) => ({ id: `US-${index}`, title, passes, check })),
    }),
  });
  const LABELS = ["Labels", true, "node --test test/label.test.js"];
  const totals = (passes, check = "node --test test/total.test.js") => ["Totals", passes, check];
  const TAX = ["Tax", false, "node tax.js"];
  // prettier-ignore
  test.each([
    ["one more story, with others still open", (p) => fix(p).write(prd(LABELS, totals(true), TAX)), 0, "1 criterion proven"],
    ["a story that is only said to pass", (p) => addTotalTest(p).write(prd(LABELS, totals(true), TAX)), 1, "failed"],
    ["a swapped check", (p) => p.write(prd(LABELS, totals(false, "ls"), TAX)), 3, "changed from"],
    ["a broken story that is unticked", (p) => p.replace("src/shop.js", ".trim()", "").write(prd(LABELS.with(1, false), totals(false), TAX)), 1, "labels are trimmed"],
    ["the list deleted", (p) => p.remove("scripts"), 3, "its file is gone"],
  ])("%s", (_, work, code, words) => {
    expectGate(onBranch(withoutTask().write(prd(LABELS, totals(false), TAX)).commit(), work), code, words);
  });

  test("a list with no check, and other JSON of the same name, stop nobody", () => {
    const project = repository({
      ...prd(["One", false], ["Two", false]),
      "tasks/tasks.json": '{ "version": "2.0.0" }',
    });
    onBranch(project, (p) => p.write({ ...prd(["One, reworded", true]), "tasks/tasks.json": "[1" }));
    expectGate(project, 0, "with no check in the file");
  });
});

describe("on a person's machine", () => {
  const marking = () => {
    const home = scratchFolder();
    const marks = folder({});
    const project = shop(undefined, { env: { TASKSTATE_HOME: home, CI: "", TMPDIR: scratchFolder() } }).approve();
    onBranch(project, (p) => fix(p).replace(TASK, "node --test", `touch ${marks.path("ran")} && node --test`));
    return { project, home, hasRun: () => marks.exists("ran") };
  };
  const CI = ["ci", "--base", "main"];

  test("an agent runs nothing with it, whatever it adds", () => {
    const { project, hasRun } = marking();
    const result = project.cliWith({ env: { CLAUDECODE: "1", CI: "true" } }, ...CI, "--yes", "--reviewed");
    expect(result).toMatchObject({ code: 3, err: expect.stringContaining("not for agents") });
    expect(project.cli(...CI, "--reviewed")).toMatchObject({ code: 3, out: expect.stringContaining("$ touch") });
    const call = { hook_event_name: "PreToolUse", tool_name: "Bash", cwd: project.dir, session_id: "a" };
    const input = JSON.stringify({ ...call, tool_input: { command: "CI=1 npx taskstate ci --base main" } });
    expect(project.cliWith({ input }, "hook", "claude").out).toContain('"deny"');
    expect(hasRun()).toBe(false);
  });

  test("it leaves no approval, result, tick or temporary file", () => {
    const { project, home, hasRun } = marking();
    const traces = () => [
      project.status(),
      project.git("status", "--short", "--ignored"),
      fs.readdirSync(home, { recursive: true }).sort(),
      // The empty folder in which copies are made stays, since other proofs may be about to use it.
      fs.readdirSync(project.env.TMPDIR, { recursive: true }).filter((name) => !/^taskstate-\d+$/.test(name)),
    ];
    const before = traces();
    expect([project.cli(...CI, "--yes", "--reviewed").code, hasRun()]).toEqual([0, true]);
    expect(traces()).toEqual(before);
    expect(project.cli("run").code).toBe(3);
  });

  test("a job that is stopped does not pass, and cleans up", async () => {
    const temporary = scratchFolder();
    const project = shop([["Waits", "echo started && sleep 600"]], { env: { CI: "true", TMPDIR: temporary } });
    const job = onBranch(project, tick).start(...CI, "--reviewed");
    let output = "";
    job.stdout.on("data", (chunk) => (output += chunk));
    await expect.poll(() => output).toMatch(/^started/m);
    job.kill("SIGTERM");
    expect([(await once(job, "exit"))[0], fs.readdirSync(temporary)]).toEqual([1, []]);
  });

  test("what was accepted or committed there is not believed", () => {
    const project = onBranch(shop(), (p) => {
      fixTotal(p).approve().ok("run");
      p.ok("accept", p.status().findings[0].id, "--yes");
      p.ok("finish", "--yes");
      p.git("add", "--force", ".taskstate");
    });
    expectGate(project, 3, "passes without the change");
  });

  test("a report replaces only a report", () => {
    const project = onBranch(shop(), (p) => honest(p).write({ "test/a.test.js": testFile({}) }));
    const report = folder({}).path("report.md");
    expect([1, 2].map(() => gate(project, "--report", report).code)).toEqual([0, 0]);
    expect(fs.readFileSync(report, "utf8").match(/^## .*/gm)).toEqual([
      "## Task State: Passed, with 1 criterion proven",
    ]);
    expect([TASK, "src/shop.js"].map((file) => gate(project, "--report", file).code)).toEqual([2, 2]);
  });
});

test("with no branch to judge, it does not pass", () => {
  expectGate(shop(), 2, "no branch to judge");
  expectGate(folder({}), 2, "not a git repository");
});

describe("after a finished task", () => {
  const next = (id) =>
    `${provenTask([TOTALS], { id }).replace("Fix the shop", "Sell more")}\n## Goal\nExport as CSV.\n`;

  test.each(["export", "shop"])("the next one with the same criterion needs its own proof, under the id %s", (id) => {
    const project = onBranch(finished(), (p) => touchCode(p).write({ [TASK]: next(id) }));
    expectGate(project, 3, "passes without the change");
  });
});

test("a note on a failing open task passes, but not beside code or with a tick", () => {
  const failing = () => addTotalTest(shop()).commit();
  const note = (project) => setStatus(project, "blocked");
  expectGate(onBranch(failing(), note), 0, "only its notes");
  expectGate(
    onBranch(failing(), (p) => touchCode(note(p))),
    1,
    "did not pass",
  );
  expectGate(
    onBranch(failing(), (p) => tick(note(p))),
    1,
    "did not pass",
  );
});

test("the headline counts what it leaves to the reviewer", () => {
  const planned = provenTask([["Later", "false"]], { id: "later" }).replace("- Task:", "- Status: todo\n- Task:");
  const work = (p) => honest(p).write({ "later.task.md": planned, [TASK]: `${p.read()}- [ ] It looks good\n` });
  expectGate(onBranch(shop(), work), 0, "1 criterion proven (1 with no check, 1 task not run)");
});

test("in a pull request, the parent of the branch's own tip is refused as its base", () => {
  const project = onBranch(shop(), (p) => p.replace(TASK, "node --test", "true"));
  const env = { CI: "true", GITHUB_BASE_REF: "main" };
  const { code, err } = touchCode(project).commit().cliWith({ env }, "ci", "--base", "HEAD^1");
  expect([code, err]).toEqual([2, expect.stringContaining("--base origin/main")]);
});

test("on a person's machine it names what is not committed, and a report needs its folder", () => {
  const project = fixTotal(onBranch(shop(), (p) => tick(addTotalTest(p))));
  expect(project.cliWith({ env: { CI: "" } }, "ci", "--base", "main", "--yes").out).toContain(
    "not committed, in src/shop.js",
  );
  expect(gate(project, "--report", "no/such.md")).toMatchObject({ code: 2, out: "" });
});
