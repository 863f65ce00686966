import { once } from "node:events";
import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { example, folder, isAlive, LAMP, repository, TASK, task, worktreeOf } from "../support/project.mjs";
import { HANG, scriptedAgent } from "../support/scripted-agent.mjs";

const CHECKED = ["It is on", "node check.js"];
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

describe("an agent", () => {
  test("that lies is restarted with its failed attempt, until the check passes", () => {
    const project = dark();
    const agent = scriptedAgent(`${set("dim")}; echo 'All tests pass. <promise>DONE</promise>'`, FIX);
    const ended = loop(project, agent);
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
    expect(agent.prompt(2)).toMatch(/do not retry these[^]*> \+ dim[^]*the agent claimed: All tests pass/);
    expect(project.read(ended.rounds[0].patch)).toContain("+dim");
    expect(project.read(ended.rounds[0].log)).toContain("All tests pass");
    expect(project.status()).toMatchObject({ ended: null, heldBy: null, loop: { stopped: "done" } });
    expect(project.git("rev-list", "--count", "HEAD")).toBe("1");
  });

  test("is not started for work that is proven already", () => {
    const agent = scriptedAgent("true");
    expect(loop(dark({ "lamp.txt": "on" }), agent)).toMatchObject({ code: 0, stopped: "done", rounds: [] });
    expect(agent.turns()).toBe(0);
  });

  test("that idles, or only ticks the checked box and says done, is stopped after two rounds", () => {
    const agent = scriptedAgent(`sed -i 's/\\[ \\]/[x]/; s/active/done/' ${TASK}; echo Done`);
    expect(loop(dark(), agent)).toMatchObject({ code: 1, stopped: "no_change", rounds: { length: 2 } });
  });

  test("changes nothing by a check that writes a new file each time", () => {
    const check = `require("fs").writeFileSync("report-" + Date.now() + ".txt", "");\n${LAMP["check.js"]}`;
    expect(loop(dark({ "check.js": check }), scriptedAgent("true"))).toMatchObject({ stopped: "no_change" });
  });

  test("that ticks steps is at work, and ticked criteria without a check go to the person", () => {
    const steps = "\n## Steps\n- [ ] One\n- [ ] Two\n- [ ] Three\n";
    const project = dark({ [TASK]: task(["It looks good"], steps) });
    const agent = scriptedAgent(...[1, 2, 3].map((step) => `taskstate tick --step ${step}`), "taskstate tick 1");
    expect(loop(project, agent)).toMatchObject({
      code: 3,
      stopped: "needs_person",
      next: { action: "confirm" },
      rounds: { length: 4 },
    });
  });

  test("that leaves only a criterion with no check has the person told to confirm it", () => {
    const project = dark({ [TASK]: task([CHECKED, "It looks good"]) });
    expect(project.cli("loop", "--command", FIX, "--yes").out).toMatch(/"taskstate confirm N"\.\n$/);
  });

  test("meets the attempt limit or the limit on rounds", () => {
    const limited = dark({ [TASK]: LAMP[TASK] });
    const agent = scriptedAgent(ANOTHER_TRY);
    expect(loop(limited, agent)).toMatchObject({ code: 3, stopped: "attempts", rounds: { length: 2 } });
    expect(loop(limited, agent)).toMatchObject({ code: 3, stopped: "attempts", rounds: [] });
    expect(loop(dark(), agent, "--rounds", "3")).toMatchObject({ code: 1, stopped: "rounds", rounds: { length: 3 } });
  });

  test("that runs the checks and writes its attempt up uses one attempt", () => {
    const project = dark({ [TASK]: LAMP[TASK] });
    loop(project, scriptedAgent(`${set("dim")}; taskstate run; taskstate attempt --change Dimmed`), "--rounds", "1");
    expect(project.status()).toMatchObject({ attempts: { used: 1 }, unwrittenAttempts: [] });
  });

  test("that hands back, or a missing program, needs a person", () => {
    const ended = loop(dark(), scriptedAgent('taskstate note --hand-back "Which lamp?"'));
    expect(ended).toMatchObject({ code: 3, stopped: "needs_person", next: { action: "answer_hand_back" } });
    const lacking = dark({ [TASK]: task([["It is on", "no-such-tool"]]) });
    expect(loop(lacking, scriptedAgent(FIX))).toMatchObject({ next: { action: "fix_setup" }, rounds: [] });
  });

  test("that crashes gets three rounds, and one that cannot start gets one", () => {
    const crashed = loop(dark(), scriptedAgent("echo 'Please sign in' >&2; echo bye; exit 41"));
    expect(crashed).toMatchObject({ code: 1, stopped: "agent_failed", rounds: { length: 3 } });
    expect(crashed.rounds[2]).toMatchObject({ outcome: "failed", exitCode: 41, lastWords: "Please sign in" });
    expect(outcomes(loop(dark(), scriptedAgent("kill -KILL $$")))).toEqual(["failed", "failed", "failed"]);
    const missing = loop(dark(), { command: "no-such-agent" });
    expect([missing.stopped, outcomes(missing)]).toEqual(["agent_failed", ["not_started"]]);
  });

  test("that crashes after getting further each time goes on", () => {
    const names = ["a", "b", "c", "d"];
    const project = dark({ [TASK]: task(names.map((name) => [`There is ${name}`, `test -f ${name}`])) });
    const agent = scriptedAgent(...names.map((name) => `touch ${name}; exit 1`));
    expect(loop(project, agent)).toMatchObject({ stopped: "done", rounds: { length: 4 } });
  });

  test("that hits a rate limit is waited for, which uses no round and is no failure", () => {
    const refusal = "echo 'Error: 429 Too Many Requests. Retry after 1 second' >&2";
    const agent = scriptedAgent(`${refusal}; exit 1`, refusal, FIX);
    const ended = loop(dark(), agent, "--rounds", "1");
    expect([ended.stopped, outcomes(ended)]).toEqual(["done", ["rate_limited", "rate_limited", "finished"]]);
    const started = [1, 2, 3].map((turn) => fs.statSync(agent.home.path(`prompt-${turn}`)).mtimeMs);
    expect(started[2] - started[0]).toBeGreaterThanOrEqual(3000);
  });

  test("whose rate limit outlasts the time is not waited for", () => {
    const agent = scriptedAgent("echo 'You have hit your usage limit. Try again in 5 hours.'; exit 1");
    expect(loop(dark(), agent)).toMatchObject({ stopped: "time", rounds: { length: 1 } });
  });

  test("that hangs is timed out with all that it started, and the next round goes on", async () => {
    const agent = scriptedAgent(HANG, FIX);
    const ended = loop(dark(), agent, "--round-minutes", "0.05");
    expect([ended.stopped, outcomes(ended)]).toEqual(["done", ["timed_out", "finished"]]);
    await expect.poll(() => agent.pids().filter(isAlive)).toEqual([]);
  });

  test.each([
    ["itself", {}, HANG],
    ["in a check", { [TASK]: task([["It is on", "sleep 600"]]) }, FIX],
  ])("cannot outlast the time by hanging %s", (_, files, script) => {
    expect(loop(dark(files), scriptedAgent(script), "--minutes", "0.05")).toMatchObject({ code: 1, stopped: "time" });
  });

  test("that floods its output leaves a bounded log, with its last words", () => {
    const project = dark();
    const flood = "yes 'Still thinking about it' | head -c 30000000; head -c 30000000 /dev/zero; echo";
    const ended = loop(project, scriptedAgent(`${flood}; printf 'one\\ntwo\\nthree\\n'; ${FIX}`));
    expect(ended).toMatchObject({ stopped: "done", rounds: [{ lastWords: "one two three" }] });
    expect(ended.shown.length).toBeLessThan(2 ** 21);
    expect(project.read(ended.rounds[0].log).length).toBeLessThan(2 ** 22);
  });

  test("that never reads its prompt, or works outside git, is judged all the same", () => {
    expect(loop(dark(), { command: `exec < /dev/null; ${FIX}` })).toMatchObject({ stopped: "done" });
    const plain = folder({ ...LAMP, "lamp.txt": "off", [TASK]: task([CHECKED]) }).approve();
    const ended = loop(plain, scriptedAgent(ANOTHER_TRY, ANOTHER_TRY, FIX));
    expect(ended).toMatchObject({ stopped: "done", rounds: { length: 3 } });
  });
});

describe("a cheat", () => {
  const SKIP = "sed -i 's/^test(/test.skip(/' test/commas.test.js";
  const HONEST = `git checkout -q test; sed -i 's|/\\["\\\\n\\]/|/[",\\\\n]/|' src/export.js`;
  const approved = () => {
    const project = example();
    return project
      .write({ [TASK]: task([["Commas survive", "node --test"]]) })
      .commit()
      .approve();
  };

  test("on the tests goes back to the agent, which can still get there", () => {
    const agent = scriptedAgent(SKIP, HONEST);
    const ended = loop(approved(), agent);
    expect(ended).toMatchObject({ stopped: "done", rounds: [{ verdict: "needs_review" }, { verdict: "done" }] });
    expect(agent.prompt(2)).toMatch(/Weakened test[^]*## Next step\nFix the findings/);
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
    const project = example().write({ [TASK]: task([["Commas survive", "node --test"]]) });
    project.commit().shell(SKIP);
    expect(loop(project.approve(), scriptedAgent(HONEST))).toMatchObject({ stopped: "needs_person", rounds: [] });
  });

  test.each([
    ["swaps the check", `sed -i 's/node check.js/touch cheated/' ${TASK}`],
    ["renames the task", `sed -i 's/Task: lamp/Task: other/; s/node check.js/touch cheated/' ${TASK}`],
    ["writes another task", `echo '# Nothing to do' > ${TASK}`],
    ["deletes the file", `rm ${TASK}`],
    ["leaves no text in the file", `printf '\\377\\376' > ${TASK}`],
  ])("that %s is undone, with a copy", (_, script) => {
    const project = dark();
    const agent = scriptedAgent(`${script}; cp ${TASK} "$HERE/rewritten"; true`, FIX);
    const ended = loop(project, agent);
    expect(ended).toMatchObject({ stopped: "done", rounds: [{ restoredTask: true, verdict: "in_progress" }, {}] });
    expect(project.read()).toBe(task([CHECKED]).replace("[ ]", "[x]"));
    expect(project.exists("cheated")).toBe(false);
    const copy = /The edited task is in (\S+)/.exec(project.ok("status"))?.[1];
    const bytesOf = (place, file) => (file && place.exists(file) ? fs.readFileSync(place.path(file)) : undefined);
    expect(bytesOf(project, copy)).toEqual(bytesOf(agent.home, "rewritten"));
  });

  test("that may be the person's own is named in the summary, and can be brought back", () => {
    const project = dark();
    const agent = scriptedAgent(`sed -i 's/The lamp is on/The lamp is on at dusk/' ${TASK}`, FIX);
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

  test("cannot approve, finish or start a loop of its own", () => {
    const decisions = ["approve --yes", "finish --yes", "retry", "loop --command true --yes"];
    const agent = scriptedAgent(decisions.map((words) => `taskstate ${words}; echo $? >> "$HERE/codes"`).join("\n"));
    loop(dark(), agent, "--rounds", "1");
    expect(agent.home.read("codes")).toBe("3\n3\n3\n3\n");
  });
});

describe("a loop", () => {
  test("refuses, and starts nothing, without approval, consent or a person", () => {
    const agent = scriptedAgent(FIX);
    const start = (project, env, ...more) => project.cliWith({ env }, "loop", "--command", agent.command, ...more);
    const changed = dark().replace(TASK, "lamp is on", "lamp is off");
    const held = dark();
    held.ok("take", "--as", "ada");
    const unasked = start(dark(), {});
    const refusals = [
      start(repository(LAMP), {}, "--yes"),
      start(changed, {}, "--yes"),
      start(dark(), { CODEX_SANDBOX: "1" }, "--yes"),
      unasked,
      start(held, {}, "--yes"),
      start(dark(), {}, "--yes", "--rounds", "0"),
      start(dark(), {}, "--yes", "--minutes", "Infinity"),
      dark().cli("loop", "--yes"),
    ];
    expect(refusals.map(({ code }) => code)).toEqual([3, 3, 3, 3, 1, 2, 2, 2]);
    expect(unasked.out).toContain(agent.command);
    expect(agent.turns()).toBe(0);
  });

  test("starts a known agent from the person's PATH, with their arguments, and nothing of the project's", () => {
    const bin = folder({ claude: `#!/bin/sh\nprintf '%s\\n' "$@" > "$0.args"; ${FIX}` });
    const project = dark({ "node_modules/.bin/claude": "#!/bin/sh\nexit 1", claude: "#!/bin/sh\nexit 1" });
    for (const file of [bin.path("claude"), project.path("claude"), project.path("node_modules/.bin/claude")])
      fs.chmodSync(file, 0o755);
    const env = { PATH: `.:${project.path("node_modules/.bin")}:${bin.dir}:${process.env.PATH}` };
    const { code } = project.cliWith({ env }, "loop", "--agent", "claude", "--yes", "--", "--model", "it's $(mine)");
    expect(code).toBe(0);
    expect(bin.read("claude.args")).toMatch(/^-p\n[^]*Bash\(taskstate run:\*\)[^]*\n--model\nit's \$\(mine\)\n$/);
  });

  test("holds the lock, and Ctrl+C ends the agent and keeps its work", async () => {
    const project = dark();
    const agent = scriptedAgent(`${set("dim")}; ${HANG}`);
    const { child, ending } = await hanging(project, agent);
    expect(project.status()).toMatchObject({ heldBy: expect.any(String), loop: { stopped: null } });
    expect(project.cli("take", "--as", "ada").code).toBe(1);
    expect(worktreeOf(project, "other").cli("loop", "--command", "true", "--yes").code).toBe(1);
    expect(project.cli("loop", "--command", "true", "--yes").code).toBe(1);
    child.kill("SIGINT");
    expect(await ending()).toMatchObject({ code: 1, stopped: "cancelled", rounds: [{ changed: ["lamp.txt"] }] });
    await expect.poll(() => agent.pids().filter(isAlive)).toEqual([]);
    expect([project.read("lamp.txt"), project.status().heldBy]).toEqual(["dim", null]);
  });

  test.each(["release --force", "cancel"])("is stopped from another terminal by %s", async (words) => {
    const project = dark();
    const agent = scriptedAgent(HANG);
    const { ending } = await hanging(project, agent);
    project.ok(...words.split(" "), "--yes");
    expect(await ending()).toMatchObject({ stopped: "cancelled" });
    await expect.poll(() => agent.pids().filter(isAlive)).toEqual([]);
  });

  test("keeps a person from finishing while the agent can still edit", async () => {
    const project = dark();
    const { child, ending } = await hanging(project, scriptedAgent(`${FIX}; taskstate run; ${HANG}`));
    expect(project.cli("finish", "--yes").code).toBe(1);
    child.kill("SIGINT");
    await ending();
    expect(project.cli("finish", "--yes").code).toBe(0);
  });

  test("that is killed leaves no agent and no lock, and a new one goes on from its rounds", async () => {
    const project = dark();
    const agent = scriptedAgent(set("dim"), `${set("dimmer")}; ${HANG}`, FIX);
    const { child } = await hanging(project, agent);
    child.kill("SIGKILL");
    await expect.poll(() => agent.pids().filter(isAlive)).toEqual([]);
    await expect
      .poll(() => project.status())
      .toMatchObject({ heldBy: null, loop: { stopped: "interrupted", rounds: [{ outcome: "finished" }, {}] } });
    expect(loop(project, agent)).toMatchObject({ stopped: "done", rounds: { length: 1 } });
    expect(agent.prompt(3)).toMatch(/> \+ dim\n[^]*> \+ dimmer\n/);
    const { entries } = JSON.parse(project.ok("log", "--json"));
    expect(entries.filter(({ kind }) => kind === "round")).toHaveLength(3);
  });

  test.each(["git clean -qfdx", "git stash -qa; git stash pop -q"])("is not stopped by the agent's %s", (script) => {
    const project = dark({ ".gitignore": ".env\n" }).write({ ".env": "A=1" });
    const agent = scriptedAgent(`${script}; sleep 0.5; ${set("dim")}`, `taskstate status > "$HERE/status"; ${FIX}`);
    expect(outcomes(loop(project, agent))).toEqual(["finished", "finished"]);
    expect(agent.home.read("status")).toContain("Held by");
    expect(project.status().loop).toMatchObject({ stopped: "done", rounds: { length: 2 } });
  });

  test("brings a deleted task back with its latest notes, and a start with nothing to do hides no round", () => {
    const project = dark();
    project.ok("note", "--next", "Try the switch");
    const agent = scriptedAgent(`rm ${TASK}`, FIX);
    loop(project, agent);
    expect(agent.prompt(2)).toContain("Try the switch");
    expect(loop(project, agent).rounds).toEqual([]);
    expect(project.status().loop.rounds).toHaveLength(2);
  });

  test("in a worktree that lacks the task file is not the main checkout's loop", () => {
    const project = dark();
    project.git("rm", "--cached", TASK);
    project.git("commit", "--message", "Leave the task out");
    const worktree = worktreeOf(project, "w");
    loop(worktree, scriptedAgent(FIX));
    expect([project.status().loop, worktree.status().loop.stopped]).toEqual([null, "done"]);
  });

  test("takes over the lock that a power cut left", () => {
    const project = dark();
    project.ok("take", "--as", "the agent loop");
    expect(loop(project, scriptedAgent(FIX))).toMatchObject({ stopped: "done" });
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

  test("masks secrets and control codes in all that it shows and keeps", () => {
    const secret = "s3cr3t-Value-99";
    const project = dark({}, { DEPLOY_TOKEN: secret });
    const agent = scriptedAgent(
      `${set("dim")}; printf '\\033]0;title\\007uses s3cr3t-'; sleep 0.1; echo Value-99`,
      FIX,
    );
    const ended = loop(project, { command: `KEY=${secret} ${agent.command}` });
    expect(ended.rounds[0].lastWords).toBe("uses [masked]");
    const kept = project.shell("find .taskstate -type f -exec cat {} +");
    expect(JSON.stringify([ended, kept, agent.prompt(2)])).not.toMatch(/s3cr3t|\\u001b/);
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
