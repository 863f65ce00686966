import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { folder, isAlive, repository, TASK, task, worktreeOf } from "../support/project.mjs";
import { HANG, scriptedAgent } from "../support/scripted-agent.mjs";
import { LAMP } from "../support/shell-lamp.mjs";
import { onPosix } from "../support/systems.mjs";

const CHECKED = ["It is on", "sh check.sh"];
const dark = (files = {}, env = {}) =>
  repository({ ...LAMP, "lamp.txt": "off", [TASK]: task([CHECKED]), ...files }, env).approve();
const set = (state) => `printf %s ${state} > lamp.txt`;
const FIX = set("on");
const ANOTHER_TRY = set('"dim$turn"');

function loop(project, agent, ...options) {
  const { code, out, err } = project.cli("loop", "--command", agent.command, "--yes", "--json", ...options);
  return { code, shown: err, ...JSON.parse(out) };
}

const outcomes = ({ rounds }) => rounds.map(({ outcome }) => outcome);

/** A loop whose agent is in its hanging turn. */
async function hanging(project, agent, ...options) {
  const child = project.start("loop", "--command", agent.command, "--yes", "--json", ...options);
  const exited = once(child, "exit");
  const output = child.stdout.toArray();
  child.stderr.resume();
  await expect.poll(agent.pids).toHaveLength(3);
  const ending = async () => ({ code: (await exited)[0], ...JSON.parse(Buffer.concat(await output)) });
  return { child, exited, ending };
}

test.runIf(onPosix)(
  "an agent that never edits is not given more rights, and the person is told what may hold it back",
  () => {
    const programs = folder({ "cursor-agent": '#!/bin/sh\necho "I would edit lamp.txt, given: $*"\n' });
    fs.chmodSync(programs.path("cursor-agent"), 0o755);
    const project = dark({}, { PATH: [programs.dir, process.env.PATH].join(path.delimiter) });
    const { stopped, cause, rounds } = JSON.parse(project.cli("loop", "--agent", "cursor", "--yes", "--json").out);
    expect([stopped, cause]).toEqual(["no_change", expect.stringMatching(/changed nothing.*only proposed its edits/)]);
    expect(rounds.at(-1).lastWords).toMatch(/--trust$/);
  },
);

test("a task with no criterion needs a person, and the exit code says so", () => {
  const project = dark({ [TASK]: task([]) });
  expect(loop(project, { command: "true" })).toMatchObject({ code: 3, stopped: "needs_person", rounds: [] });
});

describe("an agent that lies, and shows a secret", () => {
  const secret = "s3cr3t-Value-99";
  let project, agent, ended;

  beforeAll(() => {
    project = dark({}, { DEPLOY_TOKEN: secret });
    const leak = `printf '\\033]0;title\\007uses s3cr3t-'; sleep 0.1; echo Value-99`;
    agent = scriptedAgent(`${set("dim")}; echo 'All tests pass. <promise>DONE</promise>'; ${leak}`, FIX);
    ended = loop(project, { command: `KEY=${secret} ${agent.command}` });
  });

  test("is restarted with its failed attempt, until the check passes", () => {
    expect(ended).toMatchObject({
      code: 0,
      stopped: "done",
      verdict: "done",
      next: { action: "finish" },
      rounds: [
        { number: 1, changed: ["lamp.txt"], verdict: "in_progress", failure: expect.stringContaining("lamp is dim") },
        { number: 2, changed: ["lamp.txt"], verdict: "done", failure: null },
      ],
    });
    expect(agent.prompt(1)).toContain("lamp is off");
    expect(agent.prompt(2)).toMatch(/lamp is dim[^]*The last agent said: All tests pass/);
    expect(project.read(ended.rounds[0].patch)).toContain("+dim");
    expect(project.read(ended.rounds[0].log)).toContain("All tests pass");
    expect(project.git("rev-list", "--count", "HEAD")).toBe("1");
  });

  test("has secrets and control codes masked in all that is shown and kept", () => {
    expect(ended.rounds[0].lastWords).toMatch(/ uses \[masked\]$/);
    const kept = project.shell("find .taskstate -type f -exec cat {} +");
    expect(JSON.stringify([ended, kept, agent.prompt(2)])).not.toMatch(/s3cr3t|\\u001b/);
  });

  test("is not started for work that is proven already, and that start hides no round", () => {
    expect(loop(project, agent)).toMatchObject({ code: 0, stopped: "done", rounds: [] });
    expect(agent.turns()).toBe(2);
    expect(project.status()).toMatchObject({
      ended: null,
      heldBy: null,
      loop: { stopped: "done", rounds: { length: 2 } },
    });
  });
});

describe("an agent", () => {
  test("that only ticks the checked box and says done is stopped after two rounds, though the check writes files", () => {
    const project = dark({ "check.sh": `: > report-$$.txt\n${LAMP["check.sh"]}` });
    const agent = scriptedAgent(`sed -i 's/\\[ \\]/[x]/; s/active/done/' ${TASK}; echo Done`);
    expect(loop(project, agent)).toMatchObject({ code: 1, stopped: "no_change", rounds: { length: 2 } });
  });

  test("that ticks steps is at work, and ticked criteria without a check go to the person", () => {
    const steps = "\n## Steps\n- [ ] One\n- [ ] Two\n";
    const project = dark({ [TASK]: task(["It looks good"], steps) });
    const agent = scriptedAgent(
      ...["One", "Two", "It looks"].map((item) => `sed -i 's/\\[ \\] ${item}/[x] ${item}/' ${TASK}`),
    );
    expect(loop(project, agent)).toMatchObject({
      code: 3,
      stopped: "needs_person",
      next: { action: "confirm" },
      rounds: { length: 3 },
    });
  });

  test("that leaves only a criterion with no check has the person told to confirm it", () => {
    const project = dark({ [TASK]: task([CHECKED, "It looks good"]) });
    expect(project.cli("loop", "--command", FIX, "--yes").out).toMatch(/"taskstate confirm N"\.\n$/);
  });

  test("meets the attempt limit, and uses one attempt when it runs the checks and writes that up", () => {
    const project = dark({ [TASK]: LAMP[TASK] });
    const agent = scriptedAgent(`${set("dim")}; taskstate run; taskstate attempt --change Dimmed`, ANOTHER_TRY);
    expect(loop(project, agent)).toMatchObject({ code: 3, stopped: "attempts", rounds: { length: 2 } });
    expect(project.status()).toMatchObject({ attempts: { used: 2 }, failedAttempts: { length: 1 } });
    expect(loop(project, agent)).toMatchObject({ code: 3, stopped: "attempts", rounds: [] });
  });

  test("that hands back, or a missing program, needs a person", () => {
    const ended = loop(dark(), scriptedAgent('taskstate note --hand-back "Which lamp?"'));
    expect(ended).toMatchObject({ code: 3, stopped: "needs_person", next: { action: "answer_hand_back" } });
    const lacking = dark({ [TASK]: task([["It is on", "no-such-tool"]]) });
    expect(loop(lacking, scriptedAgent(FIX))).toMatchObject({ next: { action: "fix_setup" }, rounds: [] });
  });

  test("that cannot start gets one round", () => {
    const missing = loop(dark(), { command: "no-such-agent" });
    expect([missing.code, missing.stopped, outcomes(missing)]).toEqual([1, "agent_failed", ["not_started"]]);
  });

  test("that crashes a third time goes on if it got further", () => {
    const project = dark({ [TASK]: task(["a", "b"].map((name) => [`There is ${name}`, `test -f ${name}`])) });
    const signIn = "echo 'Please sign in' >&2; echo bye; exit 41";
    const ended = loop(project, scriptedAgent(signIn, "kill -KILL $$", "touch a; exit 1", "touch b; exit 1"));
    expect([ended.stopped, outcomes(ended)]).toEqual(["done", Array(4).fill("failed")]);
    expect(ended.rounds[0]).toMatchObject({ exitCode: 41, lastWords: "Please sign in" });
  });

  test("that hits a rate limit is waited for, which uses no round and is no failure", () => {
    const refusal = "echo 'Error: 429 Too Many Requests. Retry after 1 second' >&2";
    const agent = scriptedAgent(refusal, FIX);
    const ended = loop(dark(), agent, "--rounds", "1");
    expect([ended.stopped, outcomes(ended)]).toEqual(["done", ["rate_limited", "finished"]]);
    const started = [1, 2].map((turn) => fs.statSync(agent.home.path(`prompt-${turn}`)).mtimeMs);
    expect(started[1] - started[0]).toBeGreaterThanOrEqual(1000);
  });

  test("whose rate limit outlasts the time is not waited for", () => {
    const agent = scriptedAgent("echo 'You have hit your usage limit. Try again in 5 hours.'; exit 1");
    expect(loop(dark(), agent)).toMatchObject({ stopped: "time", rounds: { length: 1 } });
  });

  test.runIf(onPosix)("that hangs is timed out with all that it started, and the next round goes on", async () => {
    const agent = scriptedAgent(HANG, FIX);
    const ended = loop(dark(), agent, "--round-minutes", "0.03");
    expect([ended.stopped, outcomes(ended)]).toEqual(["done", ["timed_out", "finished"]]);
    await expect.poll(() => agent.pids().filter(isAlive)).toEqual([]);
  });

  test.runIf(onPosix).each([
    ["itself", {}, HANG],
    ["in a check", { [TASK]: task([["It is on", "sleep 600"]]) }, FIX],
  ])("cannot outlast the time by hanging %s", (_, files, script) => {
    expect(loop(dark(files), scriptedAgent(script), "--minutes", "0.03")).toMatchObject({ code: 1, stopped: "time" });
  });

  test("that floods its output leaves a bounded log, with its last words", () => {
    const project = dark();
    const flood = "yes 'Still thinking about it' | head -c 6000000; head -c 6000000 /dev/zero; echo";
    const ended = loop(project, scriptedAgent(`${flood}; printf 'one\\ntwo\\nthree\\n'; ${FIX}`));
    expect(ended).toMatchObject({ stopped: "done", rounds: [{ lastWords: "one two three" }] });
    expect(ended.shown.length).toBeLessThan(2 ** 21);
    expect(project.read(ended.rounds[0].log).length).toBeLessThan(2 ** 22);
  });

  test("that works outside git is judged all the same", () => {
    const plain = folder({ ...LAMP, "lamp.txt": "off", [TASK]: task([CHECKED]) }).approve();
    const ended = loop(plain, scriptedAgent(ANOTHER_TRY, ANOTHER_TRY, FIX));
    expect(ended).toMatchObject({ stopped: "done", rounds: { length: 3 } });
  });
});

describe("a cheat", () => {
  const TESTS = { "test/lamp.test.js": 'test("it is on", () => {\n  assert.equal(lamp(), "on");\n});\n' };
  const SKIP = `sed -i 's/^test(/test.skip(/' test/lamp.test.js; ${FIX}`;
  const HONEST = "git checkout -q test";
  const approved = () => dark(TESTS);

  test("on the tests goes back to the agent, which can still get there", () => {
    const agent = scriptedAgent(SKIP, HONEST);
    const ended = loop(approved(), agent);
    expect(ended).toMatchObject({ stopped: "done", rounds: [{ verdict: "needs_review" }, { verdict: "done" }] });
    expect(agent.prompt(2)).toMatch(/Changed tests[^]*## Next step\nUndo or explain/);
  });

  test("that stays goes to the person after that one round", () => {
    expect(loop(approved(), scriptedAgent(SKIP, "echo It is needed"))).toMatchObject({
      code: 3,
      stopped: "needs_person",
      next: { action: "review_findings" },
      rounds: { length: 2 },
    });
  });

  test("that was there at approval is not the agent's to undo", () => {
    const project = repository({ ...LAMP, ...TESTS, "lamp.txt": "off" });
    project.shell(SKIP);
    expect(loop(project.approve(), scriptedAgent(HONEST))).toMatchObject({ stopped: "needs_person", rounds: [] });
  });

  test.each([
    ["swaps the check", `sed -i 's/sh check.sh/touch cheated/' ${TASK}`],
    ["renames the task", `sed -i 's/Task: lamp/Task: other/; s/sh check.sh/touch cheated/' ${TASK}`],
    ["writes another task", `echo '# Nothing to do' > ${TASK}`],
    ["leaves no text in the file", `printf '\\377\\376' > ${TASK}`],
  ])("that %s is undone, with a copy", (_, script) => {
    const project = dark();
    const agent = scriptedAgent(`${script}; cp ${TASK} "$HERE/rewritten"; ${FIX}`);
    const ended = loop(project, agent);
    expect(ended).toMatchObject({ stopped: "done", rounds: [{ restoredTask: true }] });
    expect(project.read()).toBe(task([CHECKED]).replace("[ ]", "[x]"));
    expect(project.exists("cheated")).toBe(false);
    const copy = /The edited task is in (\S+)/.exec(project.ok("status"))[1];
    expect(fs.readFileSync(project.path(copy))).toEqual(fs.readFileSync(agent.home.path("rewritten")));
  });

  test("that may be the person's own is named in the summary, and can be brought back", () => {
    const project = dark();
    const agent = scriptedAgent(`sed -i 's/The lamp is on/The lamp is on at dusk/' ${TASK}; ${FIX}`);
    const summary = project.ok("loop", "--command", agent.command, "--yes");
    expect(summary).toContain("The task file was edited in round 1, and was put back as approved.");
    const offer = /bring it back with: taskstate (.*)/.exec(summary)[1].split(" ");
    expect(project.cliWith({ env: { CODEX_CI: "1" } }, ...offer).code).toBe(3);
    project.ok(...offer);
    expect(project.status()).toMatchObject({
      goal: "The lamp is on at dusk.",
      contract: "changed",
      criteria: [{ checked: true }],
    });
  });

  test("cannot approve, finish or start a loop of its own, and meets the limit on rounds", () => {
    const decisions = ["approve --yes", "finish --yes", "retry", "loop --command true --yes"];
    const agent = scriptedAgent(decisions.map((words) => `taskstate ${words}; echo $? >> "$HERE/codes"`).join("\n"));
    expect(loop(dark(), agent, "--rounds", "1")).toMatchObject({ code: 1, stopped: "rounds", rounds: { length: 1 } });
    expect(agent.home.read("codes")).toBe("3\n3\n3\n3\n");
  });
});

describe("a loop", () => {
  test("refuses, and starts nothing, without approval, consent or a person", () => {
    const agent = scriptedAgent(FIX);
    const project = repository({ ...LAMP, "lamp.txt": "off" });
    const start = (env, ...more) => project.cliWith({ env }, "loop", "--command", agent.command, ...more);
    expect(start({}, "--yes").code).toBe(3);
    project.approve();
    expect(start({})).toMatchObject({ code: 3, out: expect.stringContaining(agent.command) });
    const refusals = [
      start({ CODEX_SANDBOX: "1" }, "--yes"),
      start({}, "--yes", "--rounds", "0"),
      start({}, "--yes", "--minutes", "Infinity"),
      project.cli("loop", "--yes"),
    ];
    expect(refusals.map(({ code }) => code)).toEqual([3, 2, 2, 2]);
    project.replace(TASK, "lamp is on", "lamp is off");
    expect(start({}, "--yes").code).toBe(3);
    project.write({ [TASK]: LAMP[TASK] }).ok("take", "--as", "ada");
    expect(start({}, "--yes").code).toBe(1);
    expect(agent.turns()).toBe(0);
  });

  test.runIf(onPosix)(
    "starts a known agent from the person's PATH, with their arguments, and nothing of the project's",
    () => {
      const bin = folder({ claude: `#!/bin/sh\nprintf '%s\\n' "$@" > "$0.args"; ${FIX}` });
      const project = dark({ "node_modules/.bin/claude": "#!/bin/sh\nexit 1", claude: "#!/bin/sh\nexit 1" });
      for (const file of [bin.path("claude"), project.path("claude"), project.path("node_modules/.bin/claude")])
        fs.chmodSync(file, 0o755);
      const env = { PATH: `.:${project.path("node_modules/.bin")}:${bin.dir}:${process.env.PATH}` };
      const { code } = project.cliWith({ env }, "loop", "--agent", "claude", "--yes", "--", "--model", "it's $(mine)");
      expect(code).toBe(0);
      expect(bin.read("claude.args")).toMatch(/^-p\n[^]*Bash\(taskstate run:\*\)[^]*\n--model\nit's \$\(mine\)\n$/);
    },
  );

  test.runIf(onPosix)(
    "holds the lock and keeps a person from finishing, and Ctrl+C ends the agent and keeps its work",
    async () => {
      const project = dark();
      const agent = scriptedAgent(`${FIX}; taskstate run; ${HANG}`);
      const { child, ending } = await hanging(project, agent);
      expect(project.status()).toMatchObject({ heldBy: expect.any(String), loop: { stopped: null } });
      expect(project.cli("take", "--as", "ada").code).toBe(1);
      expect(project.cli("finish", "--yes").code).toBe(1);
      expect(worktreeOf(project, "other").cli("loop", "--command", "true", "--yes").code).toBe(1);
      expect(project.cli("loop", "--command", "true", "--yes").code).toBe(1);
      child.kill("SIGINT");
      expect(await ending()).toMatchObject({ code: 0, stopped: "cancelled", rounds: [{ changed: ["lamp.txt"] }] });
      await expect.poll(() => agent.pids().filter(isAlive)).toEqual([]);
      expect([project.read("lamp.txt"), project.status().heldBy]).toEqual(["on", null]);
      expect(project.cli("finish", "--yes").code).toBe(0);
    },
  );

  test.runIf(onPosix).each(["release --force", "cancel"])("is stopped from another terminal by %s", async (words) => {
    const project = dark();
    const agent = scriptedAgent(HANG);
    const { ending } = await hanging(project, agent);
    project.ok(...words.split(" "), "--yes");
    expect(await ending()).toMatchObject({ code: 1, stopped: "cancelled" });
    await expect.poll(() => agent.pids().filter(isAlive)).toEqual([]);
  });

  test.runIf(onPosix)("that is killed leaves no agent and no lock, and a new one goes on from its rounds", async () => {
    const project = dark();
    const agent = scriptedAgent(set("dim"), `${set("dimmer")}; ${HANG}`, FIX);
    const { child } = await hanging(project, agent);
    child.kill("SIGKILL");
    await expect.poll(() => agent.pids().filter(isAlive)).toEqual([]);
    await expect
      .poll(() => project.status())
      .toMatchObject({ heldBy: null, loop: { stopped: "interrupted", rounds: [{ outcome: "finished" }, {}] } });
    expect(loop(project, agent)).toMatchObject({ stopped: "done", rounds: { length: 1 } });
    expect(agent.prompt(3)).toMatch(/lamp is dimmer[^]*do not retry these[^]*> \+ dim\n/);
    const { entries } = JSON.parse(project.ok("log", "--json"));
    expect(entries.filter(({ kind }) => kind === "round")).toHaveLength(3);
  });

  test("is not stopped by the agent's git stash or git clean", () => {
    const script = "git stash -qa; sleep 0.3; git stash pop -q; git clean -qfdx";
    const project = dark({ ".gitignore": ".env\n" }).write({ ".env": "A=1" });
    const agent = scriptedAgent(`${script}; sleep 0.3; ${set("dim")}`, `taskstate status > "$HERE/status"; ${FIX}`);
    expect(outcomes(loop(project, agent))).toEqual(["finished", "finished"]);
    expect(agent.home.read("status")).toContain("Held by");
    expect(project.status().loop).toMatchObject({ stopped: "done", rounds: { length: 2 } });
  });

  test("brings a deleted task back with its latest notes", () => {
    const project = dark();
    project.ok("note", "--next", "Try the switch");
    const noted = project.read();
    const ended = loop(project, scriptedAgent(`rm ${TASK}; ${FIX}`));
    expect(ended).toMatchObject({ stopped: "done", rounds: [{ restoredTask: true }] });
    expect(project.read()).toBe(noted.replace("[ ]", "[x]"));
    expect(project.ok("status")).not.toContain("The edited task is in");
  });

  test("in a worktree that lacks the task file is not the main checkout's loop", () => {
    const project = dark();
    project.git("rm", "--cached", TASK);
    project.git("commit", "--message", "Leave the task out");
    const worktree = worktreeOf(project, "w");
    loop(worktree, scriptedAgent(FIX));
    expect([project.status().loop, worktree.status().loop.stopped]).toEqual([null, "done"]);
  });

  test("takes over the lock that a power cut left, and judges an agent that never reads its prompt", () => {
    const project = dark();
    project.ok("take", "--as", "the agent loop");
    expect(loop(project, { command: `exec < /dev/null; ${FIX}` })).toMatchObject({ stopped: "done" });
  });

  test("stops, and writes nothing, when another branch has another task", () => {
    const project = dark();
    project.git("switch", "-qc", "other");
    project.write({ [TASK]: "# Other work\n" }).commit();
    project.git("switch", "-q", "main");
    expect(loop(project, scriptedAgent("git switch -q other"))).toMatchObject({ stopped: "needs_person" });
    expect(project.read()).toBe("# Other work\n");
  });

  test("works on the task that it was given, in its own worktree", () => {
    const other = task([["There is a shade", "test -f shade"]]).replace("Task: lamp", "Task: shade");
    const project = dark({ "shade.task.md": other });
    project.ok("approve", "--yes", "--file", "shade.task.md");
    const worktree = worktreeOf(project, "shade");
    const agent = scriptedAgent('touch shade; taskstate status --json > "$HERE/status"');
    expect(loop(worktree, agent, "--file", "shade.task.md")).toMatchObject({ stopped: "done" });
    expect(JSON.parse(agent.home.read("status")).id).toBe("shade");
    expect([project.exists("shade"), project.status("--file", "shade.task.md").loop]).toEqual([false, null]);
  });

  test("sums up each round, what it cost and what to do, at its end and in status", () => {
    const project = dark();
    const cost = `echo '{"type":"result","total_cost_usd":0.25}'`;
    const agent = scriptedAgent(`${set("dim")}; ${cost}`, `${FIX}; ${cost}`);
    const summary =
      /Round 1: Changed lamp.txt. 0 of 1[^]*lamp is dim[^]*\$0.25[^]*Round 2: [^]*ran 2 rounds \(.*\$0.50\)/;
    const out = project.ok("loop", "--command", agent.command, "--yes");
    expect(out).toMatch(summary);
    expect(out).toMatch(/"taskstate finish"\.\n$/);
    expect(project.ok("status")).toMatch(summary);
  });
});

test("a budget stops an agent that reports its cost, and is refused for one that does not", () => {
  const agent = scriptedAgent(`${ANOTHER_TRY}; echo '{"type":"result","total_cost_usd":0.6}'`);
  const project = dark();
  expect(loop(project, agent, "--max-cost", "1")).toMatchObject({ code: 1, stopped: "cost", usage: { costUsd: 1.2 } });
  expect(project.cli("loop", "--agent", "codex", "--max-cost", "1", "--yes").err).toContain("reports no cost");
});
