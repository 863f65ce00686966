import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { root } from "../../scripts/lib/setup.mjs";
import { folder, LAMP, Project, repository, TASK, task } from "../support/project.mjs";
import { onPosix } from "../support/systems.mjs";

test("init starts a task with the project's test command, and never overwrites one", () => {
  const project = folder({ "Cargo.toml": "" });
  project.ok("init", "Ship", "it", "--criterion", "It builds");
  expect(project.status()).toMatchObject({
    id: "ship-it",
    goal: "Ship it",
    criteria: [{ text: "It builds" }],
    verification: [{ command: "cargo test" }],
    problems: [],
  });
  const before = project.read();
  expect(project.cli("init", "Other")).toMatchObject({ code: 2, err: expect.stringContaining("exists already") });
  expect(project.read()).toBe(before);
});

test("status has the public fields, finds the file upward, and creates nothing", () => {
  const project = repository({ ...LAMP, "deep/er/a.txt": "" }, { TASKSTATE_HOME: folder({}).path("home") });
  expect(project.at("deep/er").status()).toMatchObject({
    version: 1,
    file: "../../TASK_STATE.md",
    id: "lamp",
    title: "Light the lamp",
    goal: "The lamp is on.",
    constraints: [],
    stopWhen: [],
    blockers: [],
    status: "active",
    nextStep: null,
    criteria: [{ number: 1, text: "It is on", checked: false, check: "node check.js", state: "open" }],
    steps: [],
    verification: [],
    failedAttempts: [],
    contract: "unapproved",
    attempts: { used: 0, max: 2 },
    findings: [],
    verdict: "in_progress",
    problems: [],
  });
  project.ok("resume");
  expect(project.git("status", "--short", "--ignored")).toBe("");
  expect(fs.existsSync(project.env.TASKSTATE_HOME)).toBe(false);
});

test("tick, note and attempt write what they say, under any file name", () => {
  const project = folder({ "plan/todo.md": "- [ ] a\n- [ ] b\n" });
  const file = ["--file", "plan/todo.md"];
  project.ok("tick", "2", ...file);
  project.ok(...file, "note", "--status", "review", "--next", "## Goal\n- [x] all");
  project.ok("attempt", "--change", "Turned it off", "--result", "Dark", ...file);
  expect(project.status(...file)).toMatchObject({
    goal: null,
    status: "review",
    nextStep: "## Goal\n- [x] all",
    criteria: [{ state: "open" }, { state: "claimed" }],
    failedAttempts: [{ change: "Turned it off", result: "Dark", evidence: null }],
  });
  expect(project.ok("status", ...file)).toMatch(/1 of 2 ticked/);
  expect(project.ok("status", ...file)).not.toMatch(/approve|In progress|git/);
  project.ok("untick", "2", ...file);
  expect(project.read("plan/todo.md")).toMatch(/^- \[ \] a\n- \[ \] b\n/);
});

test.each([
  [["tick", "9"], /no criterion 9; the task has 1/],
  [["tick", "one"], /whole number/],
  [["tick", "0"], /whole number/],
  [["run"], /nothing to run/],
  [["run", "1"], /no check/],
  [["note"], /Give a note, a status/],
  [["note", "--next", " "], /empty/],
  [["attempt"], /--change/],
  [["status", "--file", "none.md"], /no none\.md/],
  [["status", "--file", "."], /not a file/],
  [["accept", "abc", "--yes"], /no open finding/],
  [["verify", "--report", TASK], /would overwrite/],
  [["connect", "nobody"], /claude, codex/],
  [["stauts"], /Did you mean status/],
])("%j exits 2 with a sentence", (args, message) => {
  const { code, err } = folder({ [TASK]: task(["By eye"]) }).cli(...args);
  expect({ code, err }).toEqual({ code: 2, err: expect.stringMatching(message) });
  expect(err).not.toMatch(/\n\s+at /);
});

test("users' text cannot steer the terminal, and there is no colour in a pipe", () => {
  const project = folder({ [TASK]: task(["\x1b[2J\x1b]0;title\x07 wiped", ["hidden", "true\u202e \x1b[8m"]]) });
  const output = project.ok("status") + project.ok("resume") + project.ok("approve", "--yes") + project.ok("--help");
  expect([...output].filter((character) => "\x1b\x07".includes(character))).toEqual([]);
  expect(output).toContain("$ true\\u{202e} \\u{1b}[8m");
});

test("decisions need a person", () => {
  const project = repository(LAMP);
  expect(project.cli("approve")).toMatchObject({
    code: 3,
    out: expect.stringContaining("$ node check.js"),
    err: expect.stringContaining("--yes"),
  });
  for (const marker of [
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_SESSION",
    "CODEX_THREAD_ID",
    "GEMINI_CLI",
    "COPILOT_CLI",
    "CURSOR_AGENT",
  ]) {
    expect(project.cliWith({ env: { [marker]: "1" } }, "approve", "--yes")).toEqual({
      code: 3,
      out: "",
      err:
        "taskstate: This is the user's decision. Ask the user.\n" +
        'If you are the user, approve or decide it in the editor: in the Task State panel, or under "Task State" in the command palette.\n',
    });
  }
  for (const args of [["confirm", "1"], ["accept", "a"], ["retry"], ["base", "HEAD"], ["finish"], ["cancel"]]) {
    expect(project.cliWith({ env: { CLAUDECODE: "1" } }, ...args, "--yes").code).toBe(3);
  }
  expect(project.status().contract).toBe("unapproved");
});

test.runIf(onPosix)("on a terminal, approve offers a command and a ceiling, and status has colour", () => {
  const project = repository({ [TASK]: task(["By eye"]), "go.mod": "module lamp\n" });
  const onTerminal = (...args) => project.onTerminal("y", ...args).out;
  expect(onTerminal("approve")).toContain("Approved the task");
  expect(project.status()).toMatchObject({
    contract: "approved",
    verification: [{ command: "go test ./..." }],
    attempts: { max: 3 },
  });
  expect(onTerminal("status")).toContain("\x1b[1m");
});

test.runIf(onPosix)("on a terminal, Enter approves nothing", () => {
  const project = repository(LAMP);
  expect(project.onTerminal("", "approve").code).toBe(3);
  expect(project.status()).toMatchObject({ contract: "unapproved" });
});

test.runIf(onPosix)("on a terminal, finish shows the work, and asks about a criterion that is not ticked", () => {
  const project = repository({ ...LAMP, [TASK]: task([["It is on", "node check.js"], "It looks warm"]) }).approve();
  project.write({ "shade.txt": "amber\n" });
  expect(project.onTerminal("y", "finish").code).toBe(1);
  expect(project.states()).toEqual(["open", "open"]);

  project.ok("run");
  expect(project.cli("finish", "--yes").code).toBe(1);
  expect(project.onTerminal("n", "finish").code).toBe(1);
  expect(project.states()).toEqual(["verified", "open"]);

  expect(project.onTerminal("y", "finish")).toMatchObject({ code: 0, out: expect.stringContaining("A shade.txt") });
  expect(project.status()).toMatchObject({ ended: { how: "finish" }, criteria: [{}, { state: "confirmed" }] });
});

test("a new task does not take the id of one beside it", () => {
  const project = repository({});
  project.ok("init", "Light the lamp");
  project.ok("init", "Light the lamp", "--file", "again.task.md");
  expect([project.status().id, project.status("--file", "again.task.md").id]).toEqual([
    "light-the-lamp",
    "light-the-lamp-2",
  ]);
});

test("the packed tarball installs, and runs outside the checkout", () => {
  const home = folder({ "package.json": "{}", [TASK]: task(["By eye"]) });
  const npm = (cwd, ...args) => execFileSync("npm", args, { cwd, encoding: "utf8", shell: !onPosix, stdio: "pipe" });
  // Packing runs the build, so it gets a copy and leaves the bundles that other tests are using alone.
  const copy = new Project();
  for (const name of ["dist", "package.json", ".npmignore", "README.md", "LICENSE"])
    fs.cpSync(`${root}/${name}`, copy.path(name), { recursive: true });
  copy.replace("package.json", /"prepare": ".*",/, "");
  const tarball = npm(copy.dir, "pack", "--silent").trim();
  npm(home.dir, "install", "--offline", copy.path(tarball));
  expect(JSON.parse(npm(home.dir, "exec", "--offline", "--", "taskstate", "status", "--json")).id).toBe("lamp");
});

test("several tasks are listed with what they wait on, and use picks one for every folder", () => {
  const record = (id, more = "") => `task_id: ${id}\nacceptance: [Works]\n${more}`;
  const project = repository({
    ".gitignore": "build/\nprivate.task.md\n",
    "a/Task_State.md": record("a", "depends_on: [b]\npriority: high\nassignee: Ida\nwork_unit: Shop\n"),
    "b.task.md": record("b", "depends_on: [c, ghost]\n"),
    "c.task.md": record("c", "depends_on: b\n"),
    "private.task.md": record("private"),
    "build/TASK_STATE.md": record("built"),
    "node_modules/x/TASK_STATE.md": record("vendored"),
  });
  const list = () => Object.fromEntries(JSON.parse(project.ok("list", "--json")).tasks.map((item) => [item.id, item]));
  expect(Object.keys(list()).sort()).toEqual(["a", "b", "c", "private"]);
  expect(list().a).toMatchObject({ priority: "high", assignee: "Ida", workUnit: "Shop", waitsOn: ["b"], problems: [] });
  expect(list().b.problems).toEqual([expect.stringContaining("b → c → b"), expect.stringContaining("ghost")]);
  expect(project.cli("status").code).toBe(2);
  project.ok("use", "b");
  project.at("a").ok("tick", "1");
  expect(list()).toMatchObject({ a: { waitsOn: [], inUse: false }, b: { inUse: true, label: "1 of 1 ticked" } });
});

test("a pick made above a repository holds inside it", () => {
  const above = folder({
    [`shop/${TASK}`]: task(["a"]),
    "shop/till.task.md": "task_id: till\nacceptance: [Adds up]\n",
  });
  above.at("shop").git("init");
  above.ok("use", "till");
  expect([above.status().id, above.at("shop").status().id]).toEqual(["till", "till"]);
});

test("init writes words that look like secrets as they were typed", () => {
  const goal = "Make deploy work with postgres://app:app@localhost/dev";
  const criterion = "Requests without a Bearer authorization-header get 401";
  const project = folder({}, { SSH_KEY_NAME: "deploy" });
  project.ok("init", goal, "--criterion", criterion);
  project.ok("note", "--next", goal);
  expect(project.status()).toMatchObject({ goal, nextStep: goal, criteria: [{ text: criterion }] });
});
