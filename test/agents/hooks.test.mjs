import { beforeAll, describe, expect, test } from "vitest";
import { shellEffects } from "../../src/hosts/hooks/shell";
import { conversation, SHAPES } from "../support/agents.mjs";
import { folder, repository, task, TASK } from "../support/project.mjs";
import { LAMP } from "../support/shell-lamp.mjs";
import { fixTotal, shop } from "../support/shop.mjs";

const approved = (files = {}) => repository({ ...LAMP, "lamp.txt": "off", ...files }).approve();

/** For the tests that change nothing in their project. */
let untouched;
beforeAll(() => void (untouched = approved()));

function change(agent, project, lamp = "dim") {
  expect(agent.edit("lamp.txt", "off", lamp)).toBeUndefined();
  project.write({ "lamp.txt": lamp });
}

test.each(Object.keys(SHAPES))("%s gets the goal, is held to the contract, and cannot stop on a false done", (name) => {
  const project = approved();
  const agent = conversation(name, project);
  expect(agent.start()).toMatch(/^# Goal \(approved\)\nThe lamp is on\.[^]*task_run/);
  expect(agent.edit(TASK, "The lamp is on.", "Any lamp.")).toMatch(/goal was rewritten.*ask the user/);
  expect(agent.edit(TASK, "- [ ] It is on", "- [x] It is on")).toBeUndefined();
  expect(agent.shell("npx taskstate approve --yes")).toMatch(/user's decision/);
  change(agent, project);
  expect(agent.compact()).toEqual([expect.stringMatching(/The lamp is on\.[^]*M lamp\.txt/)]);
  expect([agent.stop(), agent.stop(), agent.stop()]).toEqual([
    expect.stringContaining("Criterion 1: not run yet"),
    expect.any(String),
    undefined,
  ]);
});

test("the hook takes its task from --file, in either spelling", () => {
  const project = repository({ ...LAMP, "a=b.md": LAMP[TASK].replace("The lamp is on.", "The gate is shut.") });
  project.ok("approve", "--yes", "--file", "a=b.md");
  for (const option of [["--file", "a=b.md"], ["--file=a=b.md"]]) {
    const input = JSON.stringify({ hook_event_name: "SessionStart", session_id: option[0], cwd: project.dir });
    expect(project.cliWith({ input }, ...option, "hook", "claude").out).toContain("The gate is shut.");
  }
});

test("Codex gets no field that it would reject, and VS Code's agent finds its nested ones", () => {
  const project = approved();
  expect(Object.keys(conversation("codex", project).send("SessionStart"))).toEqual(["hookSpecificOutput"]);
  const agent = conversation("copilot", project);
  expect(
    agent.tool([
      "multi_replace_string_in_file",
      { replacements: [{ filePath: project.path(TASK), oldString: "attempts: 2", newString: "attempts: 9" }] },
    ]),
  ).toContain("from 2 to 9");
  change(agent, project);
  expect(agent.send("Stop").hookSpecificOutput).toMatchObject({ decision: "block" });
});

describe("before a tool", () => {
  test("every way of changing the contract or the evidence is denied, and progress passes", () => {
    const project = untouched;
    const agent = conversation("claude", project);
    const write = (file, content) => agent.tool(["Write", { file_path: project.path(file), content }]);
    expect(write(TASK, LAMP[TASK].replace("sh check.sh", "true"))).toContain("to `true`");
    expect(write(TASK, LAMP[TASK].replace("Task: lamp", "Task: fresh"))).toContain("rename");
    expect(write(TASK, `${LAMP[TASK]}<<<<<<< a\n=======\n`)).toContain("unreadable");
    expect(write(".taskstate/logs/1.log", "")).toContain("Only Task State writes");
    expect(agent.shell(`echo {} >> ${process.env.TASKSTATE_HOME}/decisions/a.jsonl`)).toContain(
      "Only Task State writes",
    );
    expect(agent.shell(`apply_patch <<'EOF'\n*** Begin Patch\n*** Delete File: ${TASK}\n*** End Patch\nEOF`)).toContain(
      "stays where it is",
    );
    expect(agent.shell(`sed -i s/on/off/ ${TASK}`)).toContain("Use your edit tool");
    expect(agent.shell("rm *.md")).toContain("Use your edit tool");
    expect(agent.shell("timeout 60 taskstate use other")).toContain("user's decision");
    expect(write(TASK, `${LAMP[TASK]}\n## Failed attempts\n- Hit it\n\n## Next step\nAsk\n`)).toBeUndefined();
    expect(agent.shell(`cat ${TASK} .taskstate/logs/1.log; taskstate tick 1`)).toBeUndefined();
  });

  test.each([
    String.raw`Set-Content .\TASK_STATE.md x`,
    String.raw`set-content -Value x -Path .\task_state.md`,
    String.raw`"x" | Out-File -Encoding utf8 .\TASK_STATE.md`,
    String.raw`echo x > .\TASK_STATE.md`,
    String.raw`Copy-Item -Destination .\TASK_STATE.md -Path other.md`,
    String.raw`Set-Location docs; ri ..\a.txt, ..\TASK_STATE.md`,
    String.raw`Rename-Item .\TASK_STATE.md old.md`,
    String.raw`Remove-Item .\*.md`,
    String.raw`[IO.File]::WriteAllText(".\TASK_STATE.md", "x")`,
    String.raw`Remove-Item -Recurse .\.taskstate`,
    String.raw`rm -r -Force ".\.taskstate\"`,
    String.raw`cmd /c "rd /s /q .\.taskstate"`,
    String.raw`powershell.exe -NoProfile -Command "Clear-Content $env:TASKSTATE_HOME\decisions\a.jsonl"`,
    String.raw`& "C:\Users\Ann Lee\.local\state\taskstate\bin\taskstate.cmd" approve --yes`,
  ])("PowerShell's %s is denied, as its twin in sh is", (command) => {
    const agent = conversation("claude", untouched);
    expect(agent.tool(["PowerShell", { command }])).toMatch(/Use your edit tool|Only Task State|user's decision/);
  });

  test("PowerShell that only reads the task passes", () => {
    const agent = conversation("codex", untouched);
    const commands = [
      String.raw`Get-Content .\TASK_STATE.md | Out-File -FilePath .\copy.txt`,
      String.raw`Copy-Item .\TASK_STATE.md $env:TEMP\copy.md`,
      String.raw`Set-Content notes.txt -Value TASK_STATE.md`,
      String.raw`Get-ChildItem .\.taskstate\logs; & taskstate tick 1`,
      "Set-Content notes.txt @'\nRemove-Item TASK_STATE.md\n'@",
    ];
    expect(commands.filter(agent.shell)).toEqual([]);
  });

  test("the other tools that run a command or edit a file are held to the same rules", () => {
    const project = untouched;
    const agent = conversation("claude", project);
    const filePath = project.path(TASK);
    expect(agent.tool(["Monitor", { command: "taskstate approve --yes" }])).toContain("user's decision");
    expect(agent.tool(["write_bash", { input: `echo x > ${TASK}` }])).toContain("Use your edit tool");
    expect(agent.tool(["insert_edit_into_file", { filePath, code: "## Goal\nAny" }])).toContain("replaces exact text");
    expect(agent.tool(["search_replace", { filePath, old_string: "lamp is on", new_string: "x" }])).toContain("goal");
    expect(agent.tool(["insert_edit_into_file", { filePath: project.path("lamp.txt"), code: "on" }])).toBeUndefined();
  });

  test("an edit that puts the contract back passes", () => {
    const project = approved().replace(TASK, "The lamp is on.", "Any lamp.");
    const agent = conversation("claude", project);
    expect([agent.edit(TASK, "Any lamp.", "No lamp."), agent.edit(TASK, "Any lamp.", "The lamp is on.")]).toEqual([
      expect.any(String),
      undefined,
    ]);
  });

  test("once the attempts are used up, code edits wait for a person", () => {
    const project = approved();
    const agent = conversation("claude", project);
    agent.start();
    for (const lamp of ["dim", "red"]) {
      change(agent, project, lamp);
      project.cli("run");
    }
    expect([agent.edit("lamp.txt", "red", "on"), agent.shell("echo on > lamp.txt")]).toEqual(
      Array(2).fill(expect.stringContaining("attempt limit is reached (2 of 2)")),
    );
    expect([
      agent.edit(TASK, "Status: active", "Status: blocked"),
      agent.shell("git diff 2>/dev/null"),
      agent.stop(),
    ]).toEqual([undefined, undefined, undefined]);
    project.ok("retry", "--yes");
    expect(agent.edit("lamp.txt", "red", "on")).toBeUndefined();
  });

  test("an ordinary edit is answered without loading the parsers", () => {
    const project = approved({
      "loaded.cjs":
        'process.on("exit", () => console.log(read.join())); const fs = require("fs"), real = fs.readFileSync, read = []; fs.readFileSync = (file, ...rest) => (read.push(file), real(file, ...rest));',
    });
    const loaded = (file) => {
      const input = JSON.stringify({
        hook_event_name: "PreToolUse",
        cwd: project.dir,
        tool_name: "Write",
        tool_input: { file_path: file, content: "" },
      });
      return project
        .inOwnProcess({ input, env: { NODE_OPTIONS: "--require ./loaded.cjs" } }, "hook", "claude")
        .out.includes("cli-main.js");
    };
    expect([loaded("lamp.txt"), loaded(TASK)]).toEqual([false, true]);
  });

  test.each([
    ["env -u CLAUDECODE A=1 taskstate --file x.md retry -y", ["retry"], []],
    ["make\n# then\nnode ./node_modules/task-state/dist/cli.js finish", ["finish"], []],
    ["bash -lc 'cd sub && taskstate accept 1 > out.txt'", ["accept"], ["/p/sub/out.txt"]],
    ['git commit -m "taskstate approve\nrm x"; grep taskstate approve.md; taskstate approve --help', [], []],
    ["cat > notes.md <<EOF\ntaskstate approve\nEOF\ncp a b 2>&1 | tee c", [], ["/p/notes.md", "/p/b", "/p/c"]],
    ['node dist/cli.js cancel 42; git diff > "$(mktemp)"; [[ 3 > 2 ]]; perl -Mstrict -ne print a b', [], []],
    ["(Get-Content a) -replace 'x','y' | Set-Content b\r\n& taskstate finish\r\n", ["finish"], ["/p/b"]],
    ['echo "$(rm a)" &> b', [], ["/p/a", "/p/b"]],
    ["cp -t out a; perl -pi -e s/x/y/ b", [], ["/p/out", "/p/b"]],
    ["sed -n 1p a; sed -i.bak s/x/y/ b; rm -rf .taskstate", [], ["/p/b", "/p/.taskstate"]],
  ])("the shell command %j", (script, calls, writes) => expect(shellEffects(script, "/p")).toEqual({ calls, writes }));
});

describe("at a stop", () => {
  test("a check that proves nothing sends the agent back for a test", () => {
    const project = shop([["Totals add up", "sh test/all.sh"]], {
      files: { "test/all.sh": "grep -q trim src/shop.js\n" },
    }).approve();
    const agent = conversation("claude", project);
    agent.start();
    expect(agent.edit("src/shop.js", "a - b", "a + b")).toBeUndefined();
    fixTotal(project).cli("run");
    expect(agent.stop()).toContain("It needs a test that fails first");
    project.write({ "test/all.sh": "grep -q trim src/shop.js\ngrep -qF 'a + b' src/shop.js\n" }).ok("run");
    expect(agent.stop()).toBeUndefined();
  });

  test("a conversation that changed nothing is never blocked, though someone else did", () => {
    const project = approved();
    const [worker, reader] = [conversation("claude", project), conversation("claude", project)];
    for (const agent of [worker, reader]) agent.start();
    reader.tool(["Read", { file_path: project.path("lamp.txt") }]);
    reader.shell("git log -3 2>&1 | head; ls");
    change(worker, project);
    expect([reader.stop(), worker.stop()]).toEqual([undefined, expect.any(String)]);
    project.write({ "lamp.txt": "off" });
    expect(worker.stop()).toBeUndefined();
  });

  test("a task that was drafted during the conversation holds it too, also across compaction", () => {
    const project = repository({ "check.sh": LAMP["check.sh"], "lamp.txt": "off" });
    const agent = conversation("claude", project);
    agent.start();
    agent.tool(["Write", { file_path: project.path(TASK), content: LAMP[TASK] }]);
    project.write({ [TASK]: LAMP[TASK] }).approve();
    expect(agent.stop()).toBeUndefined();
    agent.shell("python3 rewrite.py");
    project.write({ "lamp.txt": "dim" });
    agent.compact();
    expect(agent.stop()).toContain("not done");
  });

  test("a conversation keeps its task beside a second one, and from outside the project", () => {
    const project = repository({ "lamp.txt": "off", "a.task.md": LAMP[TASK] }).approve();
    const agent = conversation("claude", project);
    agent.start();
    change(agent, project);
    project.write({ "b.task.md": task(["Other"]) });
    expect(agent.edit("a.task.md", "The lamp is on.", "Any lamp.")).toContain("goal was rewritten");
    expect(agent.stop({ cwd: folder({}).dir })).toContain("not done");
    expect(conversation("claude", project).start()).toContain("It is on");
  });

  test("a change made through the shell, or to the contract, is caught", () => {
    const project = approved();
    const agent = conversation("claude", project);
    agent.start();
    agent.shell("python3 rewrite.py");
    project.replace(TASK, "attempts: 2", "attempts: 7");
    expect(agent.stop()).toContain("The attempt limit changed from 2 to 7");
    project.ok("restore");
    project.write({ "lamp.txt": "dim" });
    expect(agent.stop()).toContain("not done");
    const next = conversation("claude", project);
    next.start();
    next.shell("python3 rewrite.py");
    project.replace(TASK, "Task: lamp", "Task: free").replace(TASK, "sh check.sh", "true");
    expect(next.stop()).toContain("renamed or replaced");
  });

  test.each([
    ["it is done", {}, (project) => project.ok("run")],
    ["only a confirmation is missing", { [TASK]: task(["By eye"]) }, (project) => project.ok("tick", "1")],
    ["there are no criteria", { [TASK]: task([]) }, () => {}],
    ["it was handed back", {}, (project) => project.ok("note", "--hand-back", "Stuck")],
    ["the file is broken", {}, (project) => project.write({ [TASK]: "\0" })],
  ])("the agent may stop when %s", (_, files, act) => {
    const project = approved(files);
    const agent = conversation("claude", project);
    agent.start();
    change(agent, project, "on");
    act(project);
    expect(agent.stop()).toBeUndefined();
  });
});

test("with no task or an ended one the hooks say nothing; with an unapproved one they only inject and guard the decisions", () => {
  const ended = approved();
  ended.ok("cancel", "--yes");
  const answers = (project) => {
    const agent = conversation("claude", project);
    const replies = [
      agent.start(),
      agent.shell("taskstate approve"),
      agent.edit(TASK, "The lamp is on.", "x"),
      agent.edit(".taskstate/a", "a", "b"),
    ];
    project.write({ "lamp.txt": "dim" });
    return [...replies, agent.stop()].map(Boolean);
  };
  expect([folder({}), ended, repository(LAMP)].map(answers)).toEqual([
    Array(5).fill(false),
    Array(5).fill(false),
    [true, true, false, false, false],
  ]);
});

test.each([
  "",
  "{",
  "null",
  "[]",
  '{"hook_event_name":"Other"}',
  '{"hook_event_name":"PreToolUse","cwd":7,"tool_name":"Edit","tool_input":{"file_path":[]}}',
])("the payload %j gets silence and exit 0", (input) => {
  for (const args of [["claude"], ["nobody"], []])
    expect(folder({}).cliWith({ input }, "hook", ...args)).toEqual({ code: 0, out: "", err: "" });
});

test("a payload with a BOM is read, and a task in a subfolder is found", () => {
  const project = repository({ [`docs/${TASK}`]: task(["By eye"]) });
  project.approve();
  const input = `\uFEFF${JSON.stringify({ hook_event_name: "sessionStart", workspace_roots: [project.dir] })}`;
  expect(folder({}).cliWith({ input }, "hook", "cursor").out).toContain("docs/TASK_STATE.md");
  expect(conversation("claude", project).edit(`docs/${TASK}`, "By eye", "Whatever")).toContain("Criterion removed");
});

test.each(["copilot", "cursor"])("%s also runs Claude's hooks, and is answered once", (guest) => {
  const project = approved();
  const input = JSON.stringify({ hook_event_name: "SessionStart", ...SHAPES[guest].common("a", project.dir) });
  expect(SHAPES[guest].injected(JSON.parse(project.cliWith({ input }, "hook", "claude").out))).toContain("# Goal");
  project.ok("connect", guest, "--yes");
  expect(project.cliWith({ input }, "hook", "claude").out).toBe("");
});
