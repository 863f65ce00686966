import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { conversation } from "../support/agents.mjs";
import { PLANS } from "../support/plans.mjs";
import { folder, repository, TASK, task } from "../support/project.mjs";

function startedFrom(project, source) {
  project.ok("init", "--from", source);
  const { title, goal, kind, plan, constraints, criteria, steps, verification, problems } = project.status();
  expect(problems).toEqual([]);
  return {
    ...{ title, goal, kind, plan, constraints },
    criteria: criteria.map(({ text, check, guard }) => [text, check, guard && "guard"].filter(Boolean).join(" | ")),
    steps: steps.map(({ text, checked }) => `${checked ? "x " : ""}${text}`),
    commands: verification.map(({ command }) => command),
  };
}

const EXPECTED = {
  cursor: {
    title: "Water timer",
    goal: "Stop the pump after ten minutes.",
    criteria: ["Stop the pump after ten minutes."],
    steps: ["x Add the clock", "Close the valve: slowly"],
  },
  claude: {
    goal: "Refactor the pump",
    kind: "refactor",
    criteria: ["`npm run lint` passes | npm run lint | guard", "Start `npm run dev`, and see that the dial turns"],
    steps: ["1. Move the clock", "2. Move the valve"],
    commands: ["npm test"],
  },
  codex: {
    goal: "After this change the pump stops by itself.",
    criteria: ["The pump stops after ten minutes.", "`go build ./...` succeeds, and the dial shows the time."],
    steps: ["x (2026-05-02 09:00Z) Add the clock.", "Close the valve."],
    commands: ["go test ./...", "go build ./..."],
  },
  superpowers: {
    title: "Timer",
    criteria: ["Task 1: Clock | pytest tests/test_clock.py", "Task 2: Tidy up"],
    steps: ["Step 1: Write the test", "Step 2: Write the clock", "Step 1: Write the test"],
    commands: ["ruff check ."],
  },
  kiro: {
    title: "Water timer",
    goal: "This feature stops the pump after ten minutes.",
    plan: ".kiro/specs/water-timer",
    criteria: ["WHEN ten minutes pass THEN the system SHALL stop the pump", "WHEN it rains THEN the system SHALL wait"],
    steps: ["x 1. Add the clock", "1.1 Test it"],
  },
  speckit: {
    goal: "Stop the pump after ten minutes",
    plan: "specs/004-timer",
    constraints: ["No new parts"],
    criteria: [
      "Given a running pump, When ten minutes pass, Then it stops",
      "FR-001: The time MUST be settable",
      "SC-001: No bed is flooded",
    ],
    steps: ["T001 Add the clock", "T002 Run `cargo test`"],
    commands: ["cargo test"],
  },
  openspec: {
    title: "Add timer",
    goal: "The pump should stop by itself.",
    plan: "openspec/changes/add-timer",
    criteria: [
      "Time is up: WHEN ten minutes pass THEN it stops AND the dial is blank",
      "REMOVED Requirement: The hand switch",
    ],
    steps: ["1.1 Add the clock"],
  },
  bmad: {
    goal: "As a gardener, I want the pump to stop, so that no bed floods.",
    criteria: ["Time is up: Given a running pump When ten minutes pass Then it stops"],
    steps: ["Add the clock"],
  },
};

describe.each(Object.entries(PLANS))("a plan of %s", (format, files) => {
  const [first] = Object.keys(files);
  const expected = { plan: first, commands: [], ...EXPECTED[format] };

  test("is listed, and becomes one task that links back to it", () => {
    const project = folder(files);
    expect(project.ok("plans").split("\n")[0]).toBe(expected.plan);
    expect(startedFrom(project, expected.plan)).toMatchObject(expected);
    expect(project.ok("resume")).toContain(`the plan in ${expected.plan}.`);
    for (const [file, text] of Object.entries(files)) expect(project.read(file)).toBe(text);
  });

  test("gives the same as Windows saves it, and from any one of its files", () => {
    const saved = Object.entries(files).map(([file, text]) => [file, `\uFEFF${text.replaceAll("\n", "\r\n")}`]);
    expect(startedFrom(folder(Object.fromEntries(saved)), first)).toMatchObject(expected);
  });
});

const [SUPERPOWERS] = Object.values(PLANS.superpowers);

test("the newest plans are listed first, the finished last, and archived ones not at all", () => {
  const plan = (mark) => `# Plan: Dig\n\n- [${mark}] Dig\n`;
  const names = ["plans/old.md", "PLAN.md", "docs/exec-plans/active/done.md", "plans/archive/a.md", "src/plan.md"];
  const project = folder(Object.fromEntries(names.map((name) => [name, plan(name.includes("done") ? "x" : " ")])));
  fs.utimesSync(project.path("plans/old.md"), 1000, 1000);
  expect(project.ok("plans").match(/^\S+/gm)).toEqual(["PLAN.md", "plans/old.md", "docs/exec-plans/active/done.md"]);
});

test("a plan's commands wait for approval, lose the project's own path, and a step's prompt names its task", () => {
  const project = repository({ "notes.txt": "" });
  project.write({ "PLAN.md": SUPERPOWERS.replace("ruff check .", `cd ${project.dir} && sh check.sh`) });
  project.write({ "check.sh": "touch ran.txt" }).ok("init", "--from", "PLAN.md");
  expect([project.cli("run").code, project.exists("ran.txt")]).toEqual([3, false]);
  expect(project.status().verification).toMatchObject([{ command: "sh check.sh" }]);
  expect(project.ok("resume", "--step", "3")).toContain('Do only step 3, under "Task 2: Tidy up"');
});

test("a check whose test file is yet to be written needs a test, and one whose file was deleted fails", () => {
  const project = repository({
    "PLAN.md": "# Plan: Dig\n\n## Steps\n1. Dig\n\n## Done when\n- `node --test a.test.js` digs\n",
  });
  project.ok("init", "--from", "PLAN.md");
  expect(project.approve().cli("run").code).toBe(1);
  expect(project.status()).toMatchObject({ reasonCodes: ["needs_test"], criteria: [{ state: "open" }] });
  expect(project.ok("resume")).toMatch(/make it pass\. Do step 1: Dig\./);
  project.write({ "a.test.js": 'require("node:test")("digs", () => { throw 1; });' }).cli("run");
  project.remove("a.test.js");
  project.write({ "b.js": "" }).cli("run");
  expect(project.status().criteria[0].state).toBe("failed");
});

test.each([
  ["go vet ./...", ["go vet ./...", "go test ./..."]],
  ["go test ./pump", ["go test ./pump"]],
])("a plan that runs %s gets the project's tests only if it has none", (command, expected) => {
  const plan = `# Plan: Dig\n\n## Steps\n1. Dig\n2. Run \`${command}\`\n\n## Done when\n- There is a hole\n`;
  expect(startedFrom(folder({ "go.mod": "module garden\n", "PLAN.md": plan }), "PLAN.md").commands).toEqual(expected);
});

test("a runner that exits with 0 on no test has not failed, if it did so on the code as approved", () => {
  const project = repository({ [TASK]: task([["It digs", "node --test"]]) }).approve();
  expect(project.cli("run").code).toBe(1);
  expect(project.status()).toMatchObject({ reasonCodes: ["needs_test"], criteria: [{ state: "open" }] });
});

describe("before any work", () => {
  const CRITERIA = "## Done when\n- `node --test a.test.js` digs\n- `node --test b.test.js` sows\n";
  const started = (kind, more = {}) => {
    const project = repository({ "b.test.js": 'require("node:test")("old", () => {});', ...more });
    project.write({ ".kiro/specs/dig/requirements.md": CRITERIA, ".kiro/specs/dig/tasks.md": "- [ ] Dig\n" });
    expect(project.ok("init", "--from", ".kiro/specs/dig", "--kind", kind)).toContain("2 criteria");
    expect(project.ok("approve", "--yes")).not.toMatch(/changed already|\.kiro/);
    project.cli("run");
    return project;
  };

  test("a check that passes already ticks no box", () => {
    const project = started("feature");
    expect(project.status().criteria).toMatchObject([{ state: "open" }, { state: "verified", checked: false }]);
    expect(project.ok("status")).not.toContain("[x]");
  });

  test("the plan is no change, and ticking it outdates no pass", () => {
    const project = started("chore", { "a.test.js": 'require("node:test")("old", () => {});' });
    expect(project.status().reasonCodes).toEqual(["no_change"]);
    expect(project.read()).not.toContain("[x]");
    project.write({ "notes.md": "Dug\n" }).ok("run");
    project.write({ ".kiro/specs/dig/tasks.md": "- [x] Dig\n" });
    expect(project.status()).toMatchObject({ verdict: "done", criteria: [{ checked: true }, { checked: true }] });
    project.replace("TASK_STATE.md", ".kiro/specs/dig", "notes.md");
    expect(project.status().changes).toMatchObject([{ file: "notes.md" }]);
  });
});

test("outside git too, ticking the plan outdates no pass", () => {
  const project = folder({ "PLAN.md": "# Plan: Dig\n\n## Steps\n- [ ] Dig\n", "hole.txt": "" });
  project.ok("init", "--from", "PLAN.md", "--check", "cat hole.txt");
  project.approve().cli("run");
  expect(project.replace("PLAN.md", "[ ]", "[x]").states()).toEqual(["verified"]);
  expect(project.write({ "hole.txt": "deeper" }).states()).toEqual(["stale"]);
});

test("an agent is asked for the checks that are missing", () => {
  const project = folder(PLANS.kiro);
  expect(project.ok("init", "--from", ".kiro/specs/water-timer")).toContain("resume --add-checks");
  expect(project.ok("resume", "--add-checks")).toMatch(/^In TASK_STATE.md, criteria 1.*2 have no check[^]*water-timer/);
  expect(project.ok("resume", "--add-checks")).toContain("fails without the change");
  const chore = folder(PLANS.kiro);
  chore.ok("init", "--from", ".kiro/specs/water-timer", "--kind", "chore");
  expect(chore.ok("resume", "--add-checks")).toContain("only have to pass");
});

test("a folder with no spec and a plan that does not parse are refused, and a piped plan is kept whole", () => {
  const project = folder({ "src/a.js": "", "plans/bad.md": "---\ntodos: [\nname: x\n---\n" });
  expect(project.cli("init", "--from", "src").err).toContain("holds no spec");
  expect(project.cli("init", "--from", "plans/bad.md").err).toMatch(/plans\/bad\.md, line \d/);
  expect(project.cliWith({ input: SUPERPOWERS }, "init", "--from", "-").code).toBe(0);
  expect(project.status()).toMatchObject({ plan: null, description: SUPERPOWERS.trim() });
});

describe("a plan that a person approves in an agent", () => {
  const PLAN = "# Plan: Time the pump\n\nThe key is in .env: watering-can-4711\n";
  const kept = (project) => project.ok("plans").includes("Time the pump (Approved in");
  function setting(agent) {
    const home = folder({ "plan.md": PLAN });
    const project = repository({ ".env": "API_KEY=watering-can-4711" }, { COPILOT_HOME: home.dir });
    return { home, project, chat: conversation(agent, project) };
  }

  test("is kept outside the project, masked, and can be started from", () => {
    const { project, chat } = setting("claude");
    chat.tool(["ExitPlanMode", { plan: PLAN }]);
    chat.send("PostToolUseFailure", { tool_name: "ExitPlanMode", tool_input: { plan: PLAN } });
    expect(kept(project)).toBe(false);
    chat.send("PostToolUse", { tool_name: "ExitPlanMode", tool_input: {}, tool_response: { plan: PLAN } });
    expect([kept(project), project.git("status", "--short", "--ignored")]).toEqual([true, ""]);
    expect(startedFrom(project, project.ok("plans").split("\n")[0])).toMatchObject({
      goal: "Time the pump",
      plan: null,
    });
    expect(project.read()).toContain("The key is in .env: [masked]");
  });

  test("is kept when Claude clears its context instead, but not if the talk went on first", () => {
    const { home, project, chat } = setting("claude");
    const propose = () => chat.tool(["ExitPlanMode", { plan: PLAN, planFilePath: home.path("plan.md") }]);
    propose();
    chat.stop();
    chat.send("SessionStart", { source: "clear" });
    expect(kept(project)).toBe(false);
    propose();
    chat.send("SessionStart", { source: "clear" });
    expect(kept(project)).toBe(true);
  });

  test.each(["gemini", "copilot"])("is kept from %s, and a refused one is not", (agent) => {
    const { home, project, chat } = setting(agent);
    home.write({ [`session-state/${chat.session}/plan.md`]: PLAN });
    const answer = (word) =>
      chat.send(agent === "gemini" ? "AfterTool" : "PostToolUse", {
        tool_name: "exit_plan_mode",
        tool_response: { returnDisplay: `Plan ${word}: ${home.path("plan.md")}` },
        tool_result: { text_result_for_llm: `Plan ${word}!` },
      });
    answer("rejected");
    expect(kept(project)).toBe(false);
    answer("approved");
    expect(kept(project)).toBe(true);
  });
});
