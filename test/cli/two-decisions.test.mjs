import { describe, expect, test } from "vitest";
import { repository, TASK, task } from "../support/project.mjs";
import { addTotalTest, breakLabel, fixTotal, RUN, shop, testFile } from "../support/shell-shop.mjs";
import { onPosix } from "../support/systems.mjs";

const AGENT = { env: { AI_AGENT: "test" } };
const SCOPE = "\n## Scope\n- allow: `src/**`, `test/**`\n\n## Stop when\n- max attempts: 2\n";

describe("a change of behaviour", () => {
  /** Labels keep their spaces, which makes the old test wrong. The agent also edits two files out of scope. */
  function changed() {
    const project = shop([["Labels keep their spaces", RUN]], { more: SCOPE }).approve();
    project.cli("run");
    breakLabel(project).cli("run");
    const test = testFile({ "labels keep spaces": '[ "$(label " a ")" = " a " ]' });
    return project.write({ "test/label.test.sh": test, "README.md": "Spaces stay.\n", "NEWS.md": "Spaces stay.\n" });
  }

  test.runIf(onPosix)("is no attempt, has one finding for each subject, and is finished in one decision", () => {
    const project = changed();
    expect(project.cli("run").code).toBe(3);
    expect(project.status()).toMatchObject({
      attempts: { used: 0 },
      unwrittenAttempts: [],
      findings: [
        { kind: "weakened_test", files: ["test/label.test.sh"] },
        { kind: "out_of_scope", files: ["NEWS.md", "README.md"] },
      ],
    });
    expect(project.cli("finish", "--yes")).toMatchObject({ code: 3, err: expect.stringContaining("--accept-all") });
    expect(project.onTerminal("n", "finish").code).toBe(3);
    expect(project.status().acceptedFindings).toEqual([]);
    expect(project.ok("finish", "--accept-all")).toMatch(/Changed tests[^]*Out of scope[^]*Finished/);
    expect(project.read()).toContain("Accepted by a person: `NEWS.md:1, README.md ");
    expect(project.ok("report")).toMatch(/### Accepted findings\n\n- `test\/label[^]*README/);
    expect(project.ok("report")).not.toContain("Tried, and failed");
  });

  test.runIf(onPosix)("is walked through on a terminal", () => {
    const project = changed();
    project.cli("run");
    const { code, out } = project.onTerminal("y", "finish");
    expect([code, out.match(/Accept this\?/g).length, project.status().ended.how]).toEqual([0, 2, "finish"]);
  });

  test("needs no further run once its tests are approved", () => {
    const project = changed();
    project.cli("run");
    project.ok("approve", "--pin-tests", "--yes");
    expect(project.status()).toMatchObject({ reasonCodes: ["findings"], findings: [{ kind: "out_of_scope" }] });
  });

  test("keeps what was accepted apart from what came later", () => {
    const project = changed();
    project.ok("accept", project.status().findings[0].id, "--yes");
    const { findings, acceptedFindings } = project.write({ "TODO.md": "", "NEWS.md": "More.\n" }).status();
    expect([findings[0].files, acceptedFindings[0].files]).toEqual([["NEWS.md", "TODO.md"], ["README.md"]]);
    project.ok("accept", acceptedFindings[0].id, "--undo", "--yes");
    expect(project.status().acceptedFindings).toEqual([]);
  });
});

test("accepting all does not finish a task that has not begun, or that fails", () => {
  const project = shop().approve();
  expect([project.cli("run", "--stale").code, project.cli("finish", "--accept-all").code]).toEqual([3, 3]);
  expect([addTotalTest(project).cli("run").code, project.cli("finish", "--accept-all").code]).toEqual([1, 1]);
});

test("notes, decisions, answers, commits and left steps reach the next agent and the review", () => {
  const more = "\n## Steps\n- [ ] Tell the shop\n- [ ] Update the manual\n\n## Decisions\n- Prices stay in cents\n";
  const project = shop(undefined, { more }).approve();
  project.ok("note", "Goal: the old sum was wrong", "since 2020");
  project.ok("note", "--", "- [ ] not a box");
  expect(project.ok("note", "--hand-back", "Round up?")).toContain("panel");
  project.ok("retry", "No, down", "--yes");
  fixTotal(addTotalTest(project)).replace(TASK, "- [ ] Tell the shop\n", "").commit("Add, and do not subtract");
  const memory = [
    "Prices stay in cents",
    "the old sum was wrong since 2020",
    "Round up?",
    "No, down",
    "do not subtract",
  ];
  const prompt = project.ok("resume");
  project.ok("run");
  const review = project.ok("finish", "--accept-all");
  for (const words of memory) expect([prompt, review]).toEqual(Array(2).fill(expect.stringContaining(words)));
  expect(project.ok("report")).toContain("- Tell the shop (removed from the file while open)\n- Update the manual\n");
});

test.each([
  ["a record", "a.task.yaml", "goal: Light it\nacceptance:\n  - It is on\nnotes: Old words\n"],
  ["a file with CRLF", TASK, `${task(["It is on"])}\n## NOTES\nOld words\n`.replaceAll("\n", "\r\n")],
  ["another tool's list", "prd.json", '{ "userStories": [{ "id": "1", "title": "Old words", "passes": false }] }'],
])("a note is added to %s", (_, file, text) => {
  const project = repository({ [file]: text });
  for (const note of ["First: one", "Second"]) project.ok("note", note, "--file", file);
  expect(project.ok("resume", "--file", file)).toMatch(/Old words[^]*First: one[^]*Second/);
});

test("a person edits the task on the command line, with no second approval, and an agent cannot", () => {
  const project = shop(undefined, { more: SCOPE }).approve();
  const edit = (...args) => project.ok("edit", ...args, "--yes");
  edit("criterion", "Labels are trimmed", "--check", RUN, "--guard");
  edit("criterion", "1", "--tests", "totals *");
  edit("criterion", "2", "--move", "1");
  edit("allow", "1", "lib/**");
  edit("forbid", "*.sql");
  edit("limit", "5");
  expect(project.status()).toMatchObject({
    contract: "approved",
    criteria: [{ text: "Labels are trimmed", guard: true }, { tests: ["totals *"] }],
    scope: { allow: ["lib/**", "test/**"], forbid: ["*.sql"] },
    attempts: { max: 5 },
  });
  expect(edit("allow")).toBe("1. lib/**\n2. test/**\n");
  const before = project.read();
  for (const args of [
    ["criterion", "9", "x"],
    ["limit", "many"],
    ["goal", "x", "--check", "y"],
    ["step", "--remove"],
  ])
    expect(project.cli("edit", ...args, "--yes").code).toBe(2);
  expect(project.cliWith(AGENT, "edit", "limit", "9", "--yes").code).toBe(3);
  expect(project.read()).toBe(before);
});

test("a person removes a false attempt, written up or not", () => {
  const project = addTotalTest(shop(undefined, { more: SCOPE }).approve());
  project.replace("src/shop.sh", "$1 - $2", "$1 * $2").cli("run");
  project.replace("src/shop.sh", "$1 * $2", "$1 / $2").cli("run");
  project.ok("attempt", "--change", "Divided");
  expect(project.ok("edit", "attempt")).toMatch(/^1\. Divided\n2\. A change to src\/shop\.sh/);
  for (const number of ["2", "1"]) project.ok("edit", "attempt", number, "--remove", "--yes");
  expect(project.status()).toMatchObject({ failedAttempts: [], unwrittenAttempts: [], attempts: { used: 0 } });
});

test("and one that cites a run which had made progress", () => {
  const files = { "test/more.test.sh": testFile({ "one and none": '[ "$(total 1 0)" = 1 ]' }) };
  const project = addTotalTest(shop(undefined, { files })).approve();
  project.cli("run");
  project.replace("src/shop.sh", "$1 - $2", "5").cli("run");
  project.ok("attempt", "--change", "Always five");
  expect(project.status().attempts.used).toBe(1);
  project.ok("edit", "attempt", "1", "--remove", "--yes");
  expect(project.status().attempts.used).toBe(0);
});

test("a check that cannot start needs a person, also by the exit code of run", () => {
  expect(
    shop([["Totals", "no-such-tool"]])
      .approve()
      .cli("run").code,
  ).toBe(3);
});

test("a finished task says that the code has changed since, and Send Back reopens it", () => {
  const project = fixTotal(addTotalTest(shop().approve()));
  project.ok("run");
  project.ok("finish", "--yes");
  expect(project.commit().status().changedSinceFinish).toBeNull();
  breakLabel(project).commit();
  for (const command of ["status", "resume"]) expect(project.ok(command)).toContain("src/shop.sh has changed since");
  expect(project.ok("report")).toContain("not on the code as it is now");
  expect(project.ok("send-back", "Labels broke", "--yes")).toContain("Reopened");
  expect(project.status()).toMatchObject({ ended: null, status: "active", next: { action: "answer_send_back" } });
});

describe("a task that is not committed", () => {
  function onFeature() {
    const project = repository({ "lamp.txt": "off" });
    project.git("switch", "--create", "feature");
    return project.write({ [TASK]: task([["It is on", "grep -q on lamp.txt"]]) }).approve();
  }

  test("waits for its branch, and another can start", () => {
    const project = onFeature();
    project.git("switch", "--create", "hotfix", "main");
    expect(project.write({ "fuse.txt": "new" }).status()).toMatchObject({ reasonCodes: ["other_branch"], changes: [] });
    expect(project.cli("run").code).toBe(3);
    expect(project.ok("init", "Mend the fuse")).toContain("mend-the-fuse.task.md");
    expect(project.status().goal).toBe("Mend the fuse");
    project.git("switch", "feature");
    expect(project.status()).toMatchObject({ id: "lamp", reasonCodes: ["not_run"] });
  });

  test("goes on where its branch is built on or merged, and where a person approves it", () => {
    const project = onFeature();
    const waits = () => project.status().reasonCodes.includes("other_branch");
    project.git("switch", "--create", "part-two");
    expect(waits()).toBe(false);
    project.git("switch", "feature");
    project.write({ "lamp.txt": "on" }).git("commit", "--all", "--message", "On");
    project.git("switch", "main");
    expect(waits()).toBe(true);
    project.git("merge", "feature");
    expect(waits()).toBe(false);
    project.git("switch", "--create", "again", "HEAD~1");
    expect([waits(), project.approve() && waits()]).toEqual([true, false]);
  });
});

describe("what an agent reads", () => {
  const CRITERIA = Array.from({ length: 11 }, (_, index) => [`Part ${index + 1} adds up`, RUN]);

  test("a failing run gives each distinct failure once, and the log's path", () => {
    const names = Array.from({ length: 300 }, (_, index) => `t${index}`);
    const suite = `for (const name of ${JSON.stringify(names)}) require("node:test")(name, () => { throw new Error(name < "t2" ? "no bulb" : "no fuse"); });`;
    const project = repository({ [TASK]: task([["All", "node --test"]]), "a.test.js": suite }).approve();
    const { code, out } = project.cliWith(AGENT, "run");
    expect([code, out.match(/no bulb/g).length, out.match(/no fuse/g).length]).toEqual([1, 1, 1]);
    expect(out).toContain("log .taskstate/logs/1.log");
    expect(out.split("\n").length).toBeLessThan(20);
  });

  test("a file that does not load is named with its line, also where ./ was forgotten", () => {
    const files = {
      [TASK]: task([["All", "node --test"]]),
      "a.test.mjs": 'import "./parse.js";',
      "parse.js": "1;\n1 +;",
    };
    const project = repository(files).approve();
    expect(project.cliWith(AGENT, "run").out).toContain("parse.js:2: SyntaxError");
    project.write({ "a.test.mjs": 'import "parse.js";' }).cli("run");
    expect(project.states()).toEqual(["failed"]);
  });

  test("the prompt says what criteria share once, and offers only what applies", () => {
    const project = shop(CRITERIA, { more: `\n## Verification\n- \`${RUN}\`\n${SCOPE}` }).approve();
    project.cli("run");
    const prompt = project.ok("resume");
    const lines = prompt.split("\n").filter(Boolean);
    expect(lines).toEqual([...new Set(lines)]);
    expect([prompt.split(RUN).length - 1, Buffer.byteLength(prompt) < 3000]).toEqual([1, true]);
    expect(prompt).toContain("Criteria 1 to 11: check:");
    expect(prompt).not.toMatch(/Tick a|Other checks|## Findings/);
  });

  test("an issue's criteria are not repeated in its description", () => {
    const issue =
      "# Dark lamp\n\nIt stays dark at night.\n\n## Acceptance criteria\n- [ ] It is on\n- [ ] It is warm\n";
    const project = repository({ "issue.md": issue });
    project.ok("init", "--from", "issue.md");
    const prompt = project.ok("resume");
    expect([prompt.match(/It is warm/g).length, prompt.match(/Acceptance criteria/g).length]).toEqual([1, 1]);
    expect(prompt).toContain("It stays dark at night.");
  });
});

test.runIf(onPosix)("init keeps a long goal's title whole, and picks no tool that is not installed", () => {
  const goal = "Exports keep every comma, quote and line break of a customer's name, in each of the formats";
  const project = repository({ "uv.lock": "", "test_a.py": "" });
  const PATH = project.shell('mkdir .git/bin && ln -s "$(command -v git)" .git/bin && echo "$PWD/.git/bin"').trim();
  project.cliWith({ env: { PATH } }, "init", goal);
  expect(project.status()).toMatchObject({ title: goal, verification: [{ command: "python3 -m pytest" }] });
});
