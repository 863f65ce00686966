import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { ensureActionlint, root } from "../../scripts/lib/setup.mjs";
import { CLI, folder, TASK } from "../support/project.mjs";
import { checkOutMerge, forgeRecord, onBranch } from "../support/pull-request.mjs";
import { addTotalTest, RUN, fixTotal, shop } from "../support/shell-shop.mjs";
import { provenTask } from "../support/shop.mjs";

const WORKFLOW = /^```yaml\n([^]*?)^```/m.exec(fs.readFileSync(path.join(root, "docs/team.md"), "utf8"))[1];
const { steps } = parse(WORKFLOW).jobs.task;
const DEPTH = steps[0].with["fetch-depth"];

const honest = (project) => addTotalTest(fixTotal(project)).replace(TASK, "[ ]", "[x]");

/** Runs a step as GitHub does. */
function runStep(clone, { script = steps.at(-1).run, env, isInstalled = true } = {}) {
  const link = clone.path("node_modules/.bin/taskstate");
  fs.mkdirSync(path.dirname(link), { recursive: true });
  if (isInstalled && !fs.existsSync(link)) fs.symlinkSync(CLI, link);
  const runner = folder({ "summary.md": "" });
  const github = { CI: "true", GITHUB_ACTIONS: "true", GITHUB_BASE_REF: "main", REVIEWED: "" };
  const { status, stdout, stderr } = spawnSync("bash", ["-e", "-c", script], {
    cwd: clone.dir,
    encoding: "utf8",
    env: {
      ...process.env,
      ...github,
      TASKSTATE_HOME: runner.path("home"),
      GITHUB_STEP_SUMMARY: runner.path("summary.md"),
      ...env,
    },
  });
  return { code: status, out: stdout, err: stderr, summary: runner.read("summary.md") };
}

/** The commands that GitHub's runner would obey: a line that starts with `::name`, or that has `##[name]` anywhere. */
function obeyed(output) {
  const commands = [];
  let resume;
  for (const line of output.split(/\r\n|[\r\n]/)) {
    const [, name, properties = "", data] =
      /^\s*::([\w-]+)(?: (.*?))?::(.*)/s.exec(line) ?? /##\[([\w-]+)(.*?)\](.*)/s.exec(line) ?? [];
    if (resume) resume = name === resume ? undefined : resume;
    else if (name === "stop-commands") resume = data;
    else if (name) {
      const pairs = properties.split(",").map((pair) => pair.split(/=(.*)/s, 2).map(decodeURIComponent));
      commands.push({ name, ...Object.fromEntries(pairs), message: decodeURIComponent(data) });
    }
  }
  return resume ? [...commands, { name: "never resumed" }] : commands;
}

test("actionlint accepts the project's own workflow", async () => {
  const { status, stdout } = spawnSync(await ensureActionlint(), [".github/workflows/test.yml"], {
    cwd: root,
    encoding: "utf8",
  });
  expect([status, stdout]).toEqual([0, ""]);
});

test("actionlint accepts the manual's workflow, and would notice a slip in it", async () => {
  const actionlint = await ensureActionlint();
  const lint = (input) => spawnSync(actionlint, ["-"], { input, encoding: "utf8" });
  expect(lint(WORKFLOW)).toMatchObject({ status: 0, stdout: "" });
  expect(lint(WORKFLOW.replace("github.event.action", "github.evnt.action")).status).toBe(1);
});

describe.each([
  ["as shallow as the workflow's", DEPTH],
  ["deep", undefined],
])("in a clone of the merge commit that is %s", (_, depth) => {
  test("honest work passes, though the base has moved on with a task of its own", () => {
    const origin = onBranch(shop().commit(), honest).commit("More");
    origin.git("switch", "main");
    origin.write({ "tax.task.md": provenTask([["Tax", "false"]], { id: "tax" }), "src/tax.js": "" }).commit();
    const clone = checkOutMerge(origin, { depth });
    expect(clone.git("rev-parse", "--is-shallow-repository")).toBe(String(depth !== undefined));
    const { code, out, summary } = runStep(clone);
    expect([code, obeyed(out), clone.git("status", "--short", "--untracked-files=no")]).toEqual([0, [], ""]);
    expect(summary).toMatch(
      /^## Task State: Passed, with 1 criterion proven[^]*Proven by[^]*not run\n\n- `tax.task.md`/,
    );
  });
});

test.each([
  ["swaps the check for true", (p) => p.replace(TASK, RUN, "true"), "6"],
  ["deletes the task", (p) => p.remove(TASK), "1"],
])("a pull request that %s is red until it is labelled", (_, work, line) => {
  const clone = checkOutMerge(onBranch(shop(), work), { depth: DEPTH });
  const red = runStep(clone);
  expect([red.code, obeyed(red.out)[0]]).toMatchObject([3, { name: "error", file: TASK, line }]);
  expect(red.summary).toMatch(/^## Task State: Needs a maintainer's review/);
  const labelled = runStep(clone, { env: { REVIEWED: "yes" } });
  expect([labelled.code, ...new Set(obeyed(labelled.out).map(({ name }) => name))]).toEqual([0, "warning"]);
});

test("one commit deep it says what to fetch, and works once the base is there", () => {
  const clone = checkOutMerge(onBranch(shop(), honest), { depth: 1 });
  const { code, out } = runStep(clone);
  expect([code, obeyed(out)]).toMatchObject([2, [{ name: "error", message: expect.stringContaining("fetch-depth") }]]);
  clone.git("fetch", "--depth=1", "origin", "main");
  expect(clone.cli("ci", "--base", "origin/main")).toMatchObject({
    code: 0,
    out: expect.stringContaining("1 criterion proven"),
  });
});

test("a branch that is behind its base does not answer for what the base has done since", () => {
  const origin = onBranch(shop(), fixTotal);
  origin.git("switch", "main");
  origin.write({ "tax.task.md": provenTask([["Tax", "false"]], { id: "tax" }) }).commit();
  const clone = checkOutMerge(origin);
  clone.git("checkout", "origin/work");
  expect(clone.cli("ci", "--base", "origin/main").code).toBe(0);
});

test("without the dependency the job fails, and calls no installer", () => {
  expect(runStep(folder({}), { isInstalled: false })).toMatchObject({ code: 127, out: "" });
  expect(WORKFLOW).not.toMatch(/npx|npm (?:exec|install)/);
});

test("no title, criterion, path or output starts a workflow command, or becomes markup", () => {
  const file = "::notice::a,b=%0A\n::notice::c.task.md";
  const check = String.raw`printf '::notice::out\n ##[notice]old\r::notice::cr\n' && printf ::notice::err >&2 && false`;
  const text = provenTask([["::notice::text ##[notice]x <img src=x> @someone", check]], { id: "x" });
  const work = (project) =>
    project.write({ [file]: text.replace("Fix the shop", "::notice::title"), "src/other.js": "" });
  const { code, out, err, summary } = runStep(checkOutMerge(onBranch(shop(), work)));
  expect([code, err, out.includes("\n::notice::out\n")]).toEqual([1, "", true]);
  expect(obeyed(out)).toMatchObject([
    { name: "error", file, line: "6" },
    { name: "warning", file },
  ]);
  expect(summary).not.toMatch(/<img|@someone/);
});

test("the recipe with approve and verify still passes a new task, and fails a broken one", () => {
  const script = `npx() { "node_modules/.bin/$@"; }
npx taskstate approve --yes
npx taskstate verify --base "origin/$GITHUB_BASE_REF" --checks-only --report "$GITHUB_STEP_SUMMARY"`;
  const origin = onBranch(shop(), (p) => forgeRecord(honest(p).write({ [TASK]: `${p.read()}- [ ] It reads well\n` })));
  const clone = checkOutMerge(origin);
  const { code, summary } = runStep(clone, { script });
  expect(code).toBe(0);
  expect(summary).toMatch(/\| passed \|[^]*Needs a reviewer\n\n- Criterion 2[^]*A `test\/total.test.sh`/);
  expect(runStep(clone.replace("src/shop.sh", "$1 + $2", "$1 * $2"), { script }).code).toBe(1);
});
