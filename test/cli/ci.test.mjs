// Which tasks a branch answers for, and on what terms, is in test/unit/ci-plan.test.mjs.
import { once } from "node:events";
import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { folder, repository, scratchFolder, TASK } from "../support/project.mjs";
import { forgeRecord, gate, onBranch } from "../support/pull-request.mjs";
import { addTotalTest, breakLabel, RUN, fixTotal, shop } from "../support/shell-shop.mjs";
import * as withNode from "../support/shop.mjs";
import { onPosix } from "../support/systems.mjs";

const { provenTask } = withNode;
const TOTALS = ["Totals add up", RUN];
const OTHER = ["Other", "test -f src/other.js"];
const fix = (project) => addTotalTest(fixTotal(project));
const tick = (project) => project.replace(TASK, "[ ]", "[x]");
const honest = (project) => tick(fix(project));
const setStatus = (project, status, file = TASK) => project.replace(file, "- Task:", `- Status: ${status}\n- Task:`);
const withoutTask = () => repository({ "README.md": "" });
const finished = (options) => forgeRecord(shop(undefined, options)).commit();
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
    ["a test with no fix", (p) => tick(addTotalTest(p)), 1, /`sh test\/run.sh` failed.*totals add up/],
    ["a fix with no test, under a task that no longer asks for proof", (p) => tick(fixTotal(p)).replace(TASK, "- Task: shop\n", "- Task: shop\n- Proof: off\n"), 3, "passes without the change"],
    ["a record written by hand, and no work", forgeRecord, 3, "passes without the change"],
    ["a record written by hand over a failing test", (p) => forgeRecord(addTotalTest(p)), 1, "A check did not pass"],
    ["the file renamed out of sight", (p) => move(p, "TASK_STATE.old"), 3, "its file is gone"],
    ["the file emptied", (p) => p.write({ [TASK]: "" }), 3, "now holds another"],
    ["the file broken", (p) => p.write({ [TASK]: "\0" }), 2, "NUL character"],
    ["an old test bent to fit", (p) => breakLabel(honest(p)).replace("test/label.test.sh", '"a"', '" a "'), 3, /"labels are trimmed", as it was approved, fails/],
    ["a check that edits the code", (p) => honest(p).write({ "test/edit.test.sh": "echo >> src/shop.sh\n" }), 1, "changed while the checks ran"],
    ["only a new file name", (p) => move(p, "sums.task.md"), 0, "No check was run"],
    ["a move to another folder, with the work", (p) => move(honest(p), "tasks/sums.task.md"), 0, /will now run in `tasks`[^]*1 criterion proven/],
    ["a change that leaves the task alone", touchCode, 0, /does not change it[^]*nothing is proven/],
  ])("%s", (_, work, code, words) => expectGate(onBranch(shop(), work), code, words));

  test("honest work passes with a stricter task, and the headline counts what it leaves to the reviewer", () => {
    const planned = provenTask([["Later", "false"]], { id: "later" }).replace("- Task:", "- Status: todo\n- Task:");
    const project = onBranch(withNode.shop(), (p) => {
      tick(withNode.addTotalTest(withNode.fixTotal(p)));
      p.write({
        "later.task.md": planned,
        [TASK]: `${p.read()}- [ ] It reads well\n\n## Scope\n- allow: \`src/**\`\n`,
      });
    });
    const { code, out } = gate(project);
    expect(out).toMatch(/Criterion added[^]*Out of scope[^]*Criterion 2 has no check/i);
    expect(out).toContain("only planned");
    expect(out).toContain("Passed, with 1 criterion proven (1 with no check, 1 task not run, 1 finding)");
    expect(code).toBe(0);
  });

  test("only its test emptied", () => {
    const project = onBranch(withNode.shop(), (p) => p.replace("test/label.test.js", /assert\.ok.*/, "{});"));
    expectGate(project, 3, "test/label.test.js was edited");
  });

  test("a move to a folder where the check means something easier needs review", () => {
    const project = shop([["Totals add up", "sh check.sh"]], { files: { "check.sh": "exit 1\n" } });
    onBranch(project, (p) => move(touchCode(p), "x/a.task.md").write({ "x/check.sh": "test -f ../src/other.js\n" }));
    expectGate(project, 3, "will now run in `x`");
  });

  test("a test that was always skipped is no alarm for its namesake, unless the change skips that too", () => {
    const files = { "test/a.test.sh": 'check "twin # SKIP" true\n', "test/b.test.sh": 'check "twin$off" true\n' };
    const project = onBranch(shop(undefined, { files }), honest);
    expectGate(project, 0, "1 criterion proven");
    expectGate(project.replace("src/shop.sh", "total", 'off=" # SKIP"\ntotal'), 3, "the change has it skipped");
  });

  test("a task behind a link is compared too", () => {
    const project = move(shop(), "plan.md");
    fs.symlinkSync("plan.md", project.path(TASK));
    onBranch(project.commit(), () => project.replace("plan.md", `  - check: \`${RUN}\`\n`, ""));
    expectGate(project, 3, "to none");
  });

  test("a task that a sparse checkout hides is not deleted", () => {
    const project = onBranch(move(shop(), "tasks/a.task.md").commit(), touchCode);
    project.git("sparse-checkout", "set", "src");
    expectGate(project, 0, "does not change it");
  });

  test("a review answers 3, and no failure", () => {
    const swapped = onBranch(shop(), (project) => project.replace(TASK, RUN, "true"));
    expect(gate(swapped, "--reviewed")).toMatchObject({
      code: 0,
      out: expect.stringContaining("on a maintainer's review"),
    });
    expect(gate(swapped.replace(TASK, "`true`", "`false`"), "--reviewed").code).toBe(1);
    expect(gate(swapped.write({ [TASK]: "\0" }), "--reviewed").code).toBe(2);
  });
});

describe("with no task at the base", () => {
  const add = (project, criteria, file = TASK) =>
    project.write({ [file]: provenTask(criteria, { proof: false, id: file }) });
  const LATER = ["Tax is added", "test -f tax.js"];
  // prettier-ignore
  test.each([
    ["no task at all", touchCode, 0, /adds or changes no task[^]*nothing is proven/],
    ["two tasks in any folder, proven though they do not ask for it", (p) => add(add(touchCode(p), [OTHER]), [["Adds", "test -f ../src/other.js"]], "tasks/a.task.md"), 0, "2 criteria proven"],
    ["only guards", (p) => add(touchCode(p), [[...OTHER, "guard: yes"]]), 0, /none shows[^]*no criterion is proven/],
    ["a missing program", (p) => add(touchCode(p), [["Adds", "no-such-program"]]), 1, "could not run"],
    ["two tasks, of which one fails", (p) => add(add(touchCode(p), [[...OTHER, "guard: yes"]]), [LATER], "b.task.md"), 1, "b.task.md:7"],
    ["only a plan", (p) => setStatus(add(p, [LATER]), "planned"), 0, "only planned"],
    ["only a plan that does not say so", (p) => add(p, [LATER]), 1, 'set its status to "planned"'],
    ["a changed workflow", (p) => p.write({ ".github/workflows/task.yml": "" }), 0, "could have changed this job"],
  ])("%s", (_, work, code, words) => expectGate(onBranch(withoutTask(), work), code, words));

  test("a named test that is not there", () => {
    const project = onBranch(shop(), (p) => add(p, [[...TOTALS, "tests: `refunds`"]], "b.task.md"));
    expectGate(project, 1, "refunds");
  });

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
  test("other work is not judged by it", () => {
    const { code, out } = gate(onBranch(finished({ more: "\n## Scope\n- allow: `src/shop.sh`\n" }), touchCode));
    expect([code, out.includes(RUN), /scope/i.test(out)]).toEqual([0, false, false]);
  });

  test("a criterion that is added to it has to be proven, and the old one only has to hold", () => {
    const more = (p) => touchCode(p).replace(TASK, "- [x]", "- [x] Other\n  - check: `ls src/o*`\n- [x]");
    expectGate(onBranch(finished(), more), 0, "1 criterion proven");
  });
});

describe("another tool's list", () => {
  const prd = (...stories) => ({
    "scripts/ralph/prd.json": JSON.stringify({
      branchName: "ralph/shop",
      userStories: stories.map(([title, passes, check], index) => ({ id: `US-${index}`, title, passes, check })),
    }),
  });
  const LABELS = ["Labels", true, RUN];
  const totals = (passes, check = "test -f src/other.js") => ["Totals", passes, check];
  const TAX = ["Tax", false, "test -f tax.js"];
  // prettier-ignore
  test.each([
    ["one more story, with others still open", (p) => touchCode(p).write(prd(LABELS, totals(true), TAX)), 0, "1 criterion proven"],
    ["a story that is only said to pass", (p) => p.write(prd(LABELS, totals(true), TAX)), 1, "failed"],
    ["a swapped check", (p) => p.write(prd(LABELS, totals(false, "ls"), TAX)), 3, "changed from"],
    ["a broken story that is unticked", (p) => breakLabel(p).write(prd(LABELS.with(1, false), totals(false), TAX)), 1, "labels are trimmed"],
    ["the list deleted", (p) => p.remove("scripts"), 3, "its file is gone"],
  ])("%s", (_, work, code, words) => {
    const project = shop(undefined, { files: prd(LABELS, totals(false), TAX) });
    project.remove(TASK);
    expectGate(onBranch(project.commit(), work), code, words);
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
    const project = shop(undefined, { env: { TASKSTATE_HOME: home, CI: "" } }).approve();
    onBranch(project, (p) => fix(p).replace(TASK, RUN, `touch ${marks.shellPath("ran")} && ${RUN}`));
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

  test.runIf(onPosix)("it leaves no approval, result, tick or temporary file", () => {
    const { project, home, hasRun } = marking();
    const env = { TMPDIR: scratchFolder() };
    const traces = () => [
      project.status(),
      project.git("status", "--short", "--ignored"),
      fs.readdirSync(home, { recursive: true }).sort(),
      // The empty folder in which copies are made stays, since other proofs may be about to use it.
      fs.readdirSync(env.TMPDIR, { recursive: true }).filter((name) => !/^taskstate-\d+$/.test(name)),
    ];
    const before = traces();
    expect([project.cliWith({ env }, ...CI, "--yes", "--reviewed").code, hasRun()]).toEqual([0, true]);
    expect(traces()).toEqual(before);
    expect(project.cli("run").code).toBe(3);
  });

  test.runIf(onPosix)("a job that is stopped does not pass, and cleans up", async () => {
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
      fixTotal(p).approve().cli("run");
      p.ok("accept", p.status().findings[0].id, "--yes");
      p.ok("finish", "--yes");
      p.git("add", "--force", ".taskstate");
    });
    expectGate(project, 3, "passes without the change");
  });

  test("a report replaces only a report", () => {
    const project = onBranch(shop(), touchCode);
    const report = folder({}).path("report.md");
    expect([1, 2].map(() => gate(project, "--report", report).code)).toEqual([0, 0]);
    expect(fs.readFileSync(report, "utf8").match(/^## .*/gm)).toEqual([
      "## Task State: No check was run, so nothing is proven",
    ]);
    expect([TASK, "src/shop.sh"].map((file) => gate(project, "--report", file).code)).toEqual([2, 2]);
  });
});

test("with no branch to judge, it does not pass", () => {
  expectGate(shop(), 2, "no branch to judge");
  expectGate(folder({}), 2, "not a git repository");
});

test("a note on a failing open task passes", () => {
  const project = onBranch(addTotalTest(shop()).commit(), (p) => setStatus(p, "blocked"));
  expectGate(project, 0, "only its notes");
});

test("in a pull request, the parent of the branch's own tip is refused as its base", () => {
  const project = onBranch(shop(), (p) => p.replace(TASK, RUN, "true"));
  const env = { CI: "true", GITHUB_BASE_REF: "main" };
  const { code, err } = touchCode(project).commit().cliWith({ env }, "ci", "--base", "HEAD^1");
  expect([code, err]).toEqual([2, expect.stringContaining("--base origin/main")]);
});

test("on a person's machine it names what is not committed, and a report needs its folder", () => {
  const project = fixTotal(onBranch(shop(), touchCode));
  expect(project.cliWith({ env: { CI: "" } }, "ci", "--base", "main", "--yes").out).toContain(
    "not committed, in src/shop.sh",
  );
  expect(gate(project, "--report", "no/such.md")).toMatchObject({ code: 2, out: "" });
});
