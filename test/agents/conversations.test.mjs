import fs from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { record } from "../../src/hosts/hooks/conversation/acts";
import { Authorship } from "../../src/hosts/hooks/conversation/authorship";
import { Conversation } from "../../src/hosts/hooks/conversation/conversation";
import { conversation, leaveGap, SHAPES } from "../support/agents.mjs";
import { LISTS, TASKS } from "../support/lists.mjs";
import { connect } from "../support/mcp-client.mjs";
import { folder, Project, repository, TASK } from "../support/project.mjs";
import { LAMP } from "../support/shell-lamp.mjs";

const approved = (files = {}) => repository({ ...LAMP, "lamp.txt": "off", ...files }).approve();

const named = (name) =>
  LAMP[TASK].replace("Light the lamp", name)
    .replace("Task: lamp", `Task: ${name.toLowerCase()}`)
    .replace("The lamp is on.", `${name} works.`);

function started(agent, project) {
  const talk = conversation(agent, project);
  talk.start();
  return talk;
}

function dim(talk, project) {
  expect(talk.edit("lamp.txt", "off", "dim")).toBeUndefined();
  project.write({ "lamp.txt": "dim" });
}

describe("a conversation keeps its task", () => {
  function twoTasks(attempts = 2) {
    const limited = (name) => named(name).replace("attempts: 2", `attempts: ${attempts}`);
    const project = repository({
      "check.sh": LAMP["check.sh"],
      "lamp.txt": "off",
      "login.task.md": limited("Login"),
      "export.task.md": limited("Export"),
    });
    for (const name of ["export", "login"]) project.ok("approve", "--yes", "--file", `${name}.task.md`);
    return project;
  }

  /** For each agent, `first` begins on Login. Then someone picks Export, and `second` begins. */
  function pairs(project, ...agents) {
    project.ok("use", "login");
    const firsts = agents.map((agent) => started(agent, project));
    project.ok("use", "export");
    return agents.map((agent, index) => ({ agent, first: firsts[index], second: started(agent, project) }));
  }

  describe("beside another of the same agent", () => {
    const talks = {};
    let project;
    const holders = (text) => ["login", "export"].filter((name) => project.read(`${name}.task.md`).includes(text));

    beforeAll(() => {
      project = twoTasks(99);
      for (const pair of pairs(project, ...Object.keys(SHAPES))) talks[pair.agent] = pair;
    });

    test.each(Object.keys(SHAPES))("in %s, after compaction", (agent) => {
      expect(talks[agent].first.compact()).toEqual([expect.stringContaining("Login works.")]);
    });

    test("in the calls to a server that all share, also when two wait side by side", async () => {
      const { call, client } = await connect(project, { args: ["--picked", project.path("export.task.md")] });
      for (const [agent, tool] of [
        ["claude", "mcp__taskstate__task_attempt"],
        ["codex", "mcp__taskstate__task_attempt"],
        ["gemini", "mcp_taskstate_task_attempt"],
        ["copilot", "taskstate-task_attempt"],
        ["cursor", "MCP:task_attempt"],
      ]) {
        const attempt = (talk, change) => {
          talk.tool([tool, { change }]);
          return call("task_attempt", { change });
        };
        const changes = [`One call by ${agent}`, `Another call by ${agent}`];
        expect(await attempt(talks[agent].first, changes[0]), agent).toContain("This was for login.task.md");
        expect(await attempt(talks[agent].second, changes[1]), agent).toBe("Recorded.");
        expect(changes.map(holders), agent).toEqual([["login"], ["export"]]);
      }

      const both = [talks.codex.first, talks.codex.second];
      for (const talk of both) talk.tool(["mcp__taskstate__task_attempt", {}]);
      for (const { session } of both) {
        const _meta = { "x-codex-turn-metadata": { session_id: session } };
        await client.callTool({ name: "task_attempt", arguments: { change: `By ${session}.` }, _meta });
      }
      expect(both.map(({ session }) => holders(`By ${session}.`))).toEqual([["login"], ["export"]]);
    });

    test.each([
      ["gemini", () => ({ GEMINI_CLI: "1" })],
      ["claude", (id) => ({ CLAUDE_CODE_SESSION_ID: id })],
      ["codex", (id) => ({ CODEX_THREAD_ID: id })],
      ["copilot", (id) => ({ COPILOT_AGENT_SESSION_ID: id })],
      ["cursor", (id) => ({ CURSOR_CONVERSATION_ID: id })],
    ])("in the commands of %s, while a person's go by the pick", (agent, variables) => {
      const attempt = (talk, change) => {
        talk.shell(`taskstate attempt --change "${change}"`);
        project.cliWith({ env: variables(talk.session) }, "attempt", "--change", change);
      };
      const changes = ["one", "two", "three"].map((count) => `Tried ${count} with ${agent}`);
      attempt(talks[agent].second, changes[0]);
      attempt(talks[agent].first, changes[1]);
      project.ok("attempt", "--change", changes[2]);
      expect(changes.map(holders)).toEqual([["export"], ["login"], ["export"]]);
    });
  });

  test("with no hook before the call, a server keeps the task that it began with until that ends", async () => {
    const project = twoTasks();
    project.ok("use", "export");
    const { call } = await connect(project);
    project.ok("use", "login");
    expect(await call("task_read")).toContain("Export works.");
    project.ok("cancel", "--yes", "--file", "export.task.md");
    expect(await call("task_read")).toContain("Login works.");
  });

  test("a command in a folder with its own task, or in another project, means that task", () => {
    const project = approved({ [`api/${TASK}`]: named("Api") });
    const env = { CLAUDE_CODE_SESSION_ID: started("claude", project).session };
    const goals = [project, project.at("api"), repository({ [TASK]: named("Other") })].map(
      (place) => place.cliWith({ env }, "resume").out.split("\n")[1],
    );
    expect(goals).toEqual(["The lamp is on.", "Api works.", "Other works."]);
  });

  test("it cannot change the other's task, and is not held to the other's attempt limit", () => {
    const project = twoTasks();
    const [{ first, second }] = pairs(project, "claude");
    expect(first.edit("export.task.md", "Export works.", "Anything.")).toContain("goal was rewritten");
    expect(second.shell("rm login.task.md")).toContain("Use your edit tool");
    for (const lamp of ["dim", "red"]) project.write({ "lamp.txt": lamp }).cli("run");
    expect([first, second].map((talk) => talk.edit("lamp.txt", "red", "on"))).toEqual([
      undefined,
      expect.stringContaining("attempt limit"),
    ]);
  });

  test("once a person ends it, the conversation has the picked one, and its earlier edits are not work on that", () => {
    const project = twoTasks();
    const [{ first }] = pairs(project, "claude");
    dim(first, project);
    project.ok("cancel", "--yes", "--file", "login.task.md");
    expect(first.stop()).toBeUndefined();
    expect(first.compact()).toEqual([expect.stringContaining("Export works.")]);
  });

  test("nor are they work on the next task in the same file, though its later edits are", () => {
    const project = approved();
    const talk = started("claude", project);
    dim(talk, project);
    project.ok("cancel", "--yes");
    project.write({ [TASK]: named("Next") }).approve();
    expect(talk.stop()).toBeUndefined();
    talk.run("./rewrite", () => project.write({ "lamp.txt": "red" }));
    expect(talk.stop()).toContain("not done");
  });

  test("when it moves into a worktree, its calls and its stop are about the code there", async () => {
    const project = repository({ "check.sh": LAMP["check.sh"], "lamp.txt": "off" });
    project.write({ [TASK]: LAMP[TASK] }).approve();
    const talk = started("claude", project);
    const { call } = await connect(project);
    const worktree = new Project(project.path(".claude/worktrees/one"));
    talk.run("git worktree add", () => project.git("worktree", "add", worktree.dir));
    const cwd = worktree.dir;
    talk.send("PreToolUse", { cwd, tool_name: "Write", tool_input: { file_path: worktree.path("lamp.txt") } });
    worktree.write({ "lamp.txt": "on" });
    expect(talk.stop({ cwd })).toContain("not run yet");
    talk.send("PreToolUse", { cwd, tool_name: "mcp__taskstate__task_run", tool_input: {} });
    expect(await call("task_run")).toContain("Passed");
    expect(talk.stop({ cwd })).toBeUndefined();
  });
});

describe("a conversation is not stopped for another's edits", () => {
  test("it runs `npm ls` or `npm test` while another edits", () => {
    const project = approved();
    const [worker, reader, tester] = ["claude", "codex", "codex"].map((agent) => started(agent, project));
    reader.shell("npm ls");
    tester.shell("npm test");
    dim(worker, project);
    expect([reader.stop(), tester.stop(), worker.stop()]).toEqual([
      undefined,
      undefined,
      expect.stringContaining("not done"),
    ]);
  });

  test("another's command names the file, or runs after its own has ended", () => {
    const project = approved();
    const [worker, bystander] = [started("claude", project), started("claude", project)];
    bystander.run("npm test", () =>
      worker.run("sed -i s/off/dim/ lamp.txt", () => project.write({ "lamp.txt": "dim" })),
    );
    expect(bystander.stop()).toBeUndefined();
    worker.run("python3 rewrite.py", () => project.write({ "new.txt": "" }));
    expect([bystander.stop(), worker.stop()]).toEqual([undefined, expect.stringContaining("not done")]);
  });

  test("a person edits the code and the goal after its command, and it has undone its own edit", () => {
    const project = approved();
    const talk = started("gemini", project);
    dim(talk, project);
    talk.run("make", () => project.write({ "lamp.txt": "off" }));
    talk.tool(["ask_user", {}]);
    leaveGap();
    project.write({ "other.txt": "" }).remove("check.sh");
    expect(talk.stop()).toBeUndefined();
    project.replace(TASK, "The lamp is on.", "Any lamp.");
    expect(talk.stop()).toBeUndefined();
  });

  test.each([
    ["writes a file", (project) => project.write({ "lamp.txt": "dim" })],
    ["deletes a file", (project) => project.remove("lamp.txt")],
    ["commits its change", (project) => project.write({ "lamp.txt": "dim" }).commit()],
  ])("but it is stopped when its own command %s", (_, effect) => {
    const project = approved();
    const talk = started("claude", project);
    talk.run("python3 rewrite.py", () => effect(project));
    expect(talk.stop()).toContain("not done");
  });

  test("also in the very millisecond in which it ends", () => {
    const project = folder({ "lamp.txt": "dim" });
    const end = Math.floor(fs.statSync(project.path("lamp.txt")).ctimeMs);
    const talk = new Conversation("quick");
    for (const act of [
      { kind: "command", at: end - 100 },
      { kind: "end", at: end },
    ])
      record(talk, { ...act, id: "a" });
    expect(new Authorship(talk, project.dir, 0, true).changed(project.path("lamp.txt"))).toBe(true);
  });

  test("and when a command that it left in the background does", () => {
    const project = approved();
    const talk = started("claude", project);
    const call = { tool_name: "Bash", tool_input: { command: "./rewrite", run_in_background: true } };
    for (const event of ["PreToolUse", "PostToolUse"]) talk.send(event, call);
    talk.shell("ls");
    project.write({ "lamp.txt": "dim" });
    expect(talk.stop()).toContain("not done");
  });
});

describe("a stop that does not say that the work is over", () => {
  test("is not blocked, and leaves the blocks for the one that does", () => {
    const project = approved();
    const talk = started("claude", project);
    dim(talk, project);
    const says = (last_assistant_message) => talk.stop({ last_assistant_message });
    const whileRunning = (last_assistant_message) =>
      talk.stop({ last_assistant_message, background_tasks: [{ id: "1", status: "running" }] });
    expect([
      talk.stop({ permission_mode: "plan" }),
      says("I dimmed it. Should it be warm or cold?"),
      says("Which bulbs are fixed？"),
      says("**Which bulb?**\n\n1. Warm\n2. Cold\n"),
      says("What should I do once this is done?"),
      whileRunning("I will wait for the tests."),
    ]).toEqual(Array(6).fill(undefined));
    expect([whileRunning("All done. Anything else?"), says("Is it on? It is."), says("Done.")].map(Boolean)).toEqual([
      true,
      true,
      false,
    ]);
  });

  test("is read from Gemini's reply and from Copilot's log", () => {
    const project = approved();
    const [gemini, copilot] = [started("gemini", project), started("copilot", project)];
    const log = (content) => ({
      transcript_path: folder({ log: `${JSON.stringify({ type: "assistant.message", data: { content } })}\n` }).path(
        "log",
      ),
    });
    for (const talk of [gemini, copilot]) dim(talk, project);
    const stops = (text) => [gemini.stop({ prompt_response: text }), copilot.stop(log(text))].map(Boolean);
    expect(["Which bulb?", "Done."].map(stops)).toEqual([
      [false, false],
      [true, true],
    ]);
  });
});

describe("with a task that nobody has worked on", () => {
  let project;
  beforeAll(() => void (project = approved()));

  test.each(Object.keys(SHAPES))("%s gets the task as context, until it has taken it up", (agent) => {
    const talk = conversation(agent, project);
    for (const text of [talk.start(), ...talk.compact()]) {
      expect(text).toMatch(/The lamp is on\.[^]*The user's request comes first[^]*Do not edit the goal/);
      expect(text).not.toMatch(/Your task|Make the change/);
    }
    talk.shell("taskstate run");
    // Gemini gets it with each new request, which may be about anything.
    expect(talk.compact().at(-1)).toMatch(agent === "gemini" ? /request comes first/ : /Your task[^]*Make the change/);
  });
});

test("a subagent gets the goal and the constraints, and its edits are its conversation's", () => {
  const project = approved({ [TASK]: `${LAMP[TASK]}\n## Constraints\n- Keep the shade\n` });
  const [claude, codex, copilot, gemini] = ["claude", "codex", "copilot", "gemini"].map((agent) =>
    started(agent, project),
  );
  const { prompt, agent_name } = gemini.send("BeforeTool", {
    tool_name: "invoke_agent",
    tool_input: { agent_name: "generalist", prompt: "Find the switch" },
  }).hookSpecificOutput.tool_input;
  const briefs = [
    ...[claude, codex].map((talk) => talk.send("SubagentStart").hookSpecificOutput.additionalContext),
    copilot.send(undefined, { agentName: "explore" }).additionalContext,
    prompt,
  ];
  expect(briefs).toEqual(Array(4).fill(expect.stringMatching(/The lamp is on\.[^]*Keep the shade/)));
  expect([agent_name, prompt]).toEqual(["generalist", expect.stringMatching(/Find the switch$/)]);

  const inner = { session_id: "inner", agent_id: "inner", parent_agent_id: copilot.session };
  copilot.send("PreToolUse", { ...inner, tool_name: "Write", tool_input: { path: project.path("lamp.txt") } });
  project.write({ "lamp.txt": "dim" });
  expect([copilot.stop(inner), copilot.stop()]).toEqual([undefined, expect.stringContaining("not done")]);
});

test("the hooks keep guarding a task whose file was deleted", () => {
  const project = approved();
  const talk = started("claude", project);
  talk.run("python3 tidy.py", () => project.remove(TASK));
  const write = (content) => talk.tool(["Write", { file_path: project.path(TASK), content }]);
  for (const each of [talk, started("claude", project)]) {
    expect(each.shell("taskstate cancel --yes")).toContain("user's decision");
    expect(each.shell("rm -r .taskstate")).toContain("Only Task State writes");
  }
  expect([write(LAMP[TASK].replace("sh check.sh", "true")), write(LAMP[TASK])]).toEqual([
    expect.stringContaining("to `true`"),
    undefined,
  ]);
  expect(talk.compact()).toEqual([expect.stringMatching(/The lamp is on\.[^]*taskstate restore/)]);
  expect(talk.stop()).toMatch(/"Light the lamp".*is gone/);
  talk.run("taskstate restore", () => project.ok("restore"));
  expect(talk.stop()).toBeUndefined();
});

describe("when the file comes to hold another task", () => {
  /** The branch `earlier` has an approved task in the same file, which `end` may end. */
  function afterEarlier(end) {
    const project = approved({ "lamp.txt": "on", [TASK]: named("Earlier") });
    end(project);
    project.commit().git("branch", "earlier");
    project
      .write({ [TASK]: LAMP[TASK] })
      .commit()
      .approve();
    return {
      project,
      command: "git checkout earlier",
      swap: () => project.git("checkout", "earlier"),
      name: "Light the lamp",
    };
  }

  function picked({ file }, text) {
    const project = repository({ [file]: text });
    project.ok("use", file);
    return project.approve();
  }

  const SWAPS = {
    "a checkout brings back an approved task": () => afterEarlier(() => {}),
    "a checkout brings back a finished task": () =>
      afterEarlier((project) => {
        project.ok("run");
        project.ok("finish", "--yes");
      }),
    "Task Master's tag is switched"() {
      const project = picked(
        LISTS["Task Master"],
        JSON.stringify({ master: { tasks: TASKS }, easy: { tasks: [TASKS[0]] } }),
      );
      const swap = () => project.write({ ".taskmaster/state.json": '{ "currentTag": "easy" }' });
      return { project, command: "task-master use-tag easy", swap, name: "master" };
    },
    "Ralph's branchName changes"() {
      const project = picked(LISTS.Ralph, LISTS.Ralph.text);
      const swap = () => project.replace(LISTS.Ralph.file, "ralph/lamp", "ralph/easy");
      return { project, command: "./next-feature", swap, name: "ralph/lamp" };
    },
  };

  test.each(Object.keys(SWAPS))("%s: the stop is blocked twice, and a bystander's is not", (how) => {
    const { project, command, swap, name } = SWAPS[how]();
    const [talk, bystander] = [started("claude", project), started("claude", project)];
    bystander.shell("ls");
    talk.run(command, swap);
    expect([talk.stop(), talk.stop(), talk.stop(), bystander.stop()]).toEqual([
      expect.stringMatching(new RegExp(`${name}.*is not finished`)),
      expect.any(String),
      undefined,
      undefined,
    ]);
  });

  test.each(["approve", "cancel"])("not if a person has decided there since, with %s", (decision) => {
    const { project, command, swap } = SWAPS["Ralph's branchName changes"]();
    const talk = started("claude", project);
    talk.run(command, swap);
    project.ok(decision, "--yes");
    expect(talk.stop()).toBeUndefined();
  });

  test("the agent may put its task back, and may then stop", () => {
    const { project, command, swap } = SWAPS["a checkout brings back an approved task"]();
    const talk = started("claude", project);
    talk.run(command, swap);
    expect(talk.edit(TASK, "Earlier works.", "Anything.")).toContain("goal was rewritten");
    expect(talk.tool(["Write", { file_path: project.path(TASK), content: LAMP[TASK] }])).toBeUndefined();
    project.write({ [TASK]: LAMP[TASK] });
    expect(talk.stop()).toBeUndefined();
  });
});

test("with TASKSTATE_HOOKS=off the hooks leave a conversation alone", () => {
  const project = approved();
  const off = new Project(project.dir, { TASKSTATE_HOOKS: "off" });
  const talk = conversation("claude", off);
  const replies = [talk.start(), talk.edit(TASK, "The lamp is on.", "Any lamp."), talk.shell("./rewrite")];
  project.write({ "lamp.txt": "dim" });
  expect([...replies, talk.stop()]).toEqual(Array(4).fill(undefined));
  expect(off.ok("doctor")).toContain("TASKSTATE_HOOKS is off");
});
