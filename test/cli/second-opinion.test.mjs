import fs from "node:fs";
import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { isAlive, TASK, worktreeOf } from "../support/project.mjs";
import { HANG, scriptedAgent } from "../support/scripted-agent.mjs";
import { addTotalTest, fixTotal, shop, testFile } from "../support/shop.mjs";
import { onPosix } from "../support/systems.mjs";

const HALF = "Math.abs(a) + b";
const ADDED = "test/refund.test.js";
const REFUND = `// Criterion 1\n${testFile({ "refunds count": "shop.total(-2, 3) === 1" })}`;

const writes = (file, text) => `mkdir -p "$(dirname ${file})"; cat > ${file} <<'END'\n${text}END\n`;
const DISPUTES = writes(ADDED, REFUND);

/** Its sums are right for positive numbers only, and that is proven. */
function halfRight(options) {
  const project = addTotalTest(shop(undefined, options).approve()).replace("src/shop.js", "a - b", HALF);
  project.ok("run");
  return project;
}

function ask(project, agent, ...more) {
  const { code, out } = project.cli("second-opinion", "--command", agent.command, "--json", "--yes", ...more);
  return { code, ...JSON.parse(out) };
}

const filesOf = (project) => [
  project.git("status", "--short"),
  project.git("diff"),
  project.read("test/total.test.js"),
];

test("a failing test disputes proven work, reaches the agent as a patch, and closes once it passes", () => {
  const project = halfRight();
  project.ok("note", "I am sure of this");
  const agent = scriptedAgent(
    `${DISPUTES}ls > "$HERE/files"; echo "$TASKSTATE_ROLE" > "$HERE/role"; echo '{"type":"result","total_cost_usd":0.5}'`,
  );
  const before = filesOf(project);
  const { code, outcome, dispute, costUsd } = ask(project, agent);
  expect([code, outcome, dispute.criterion, dispute.tests, costUsd]).toEqual([
    1,
    "disputed",
    1,
    ["refunds count"],
    0.5,
  ]);
  expect(filesOf(project)).toEqual(before);
  expect(agent.prompt(1)).toMatch(/1\. Totals add up[^]*`node --test`[^]*\+.*Math\.abs/);
  expect(agent.prompt(1) + agent.home.read("files")).not.toMatch(/I am sure|TASK_STATE/);
  expect(agent.home.read("role")).toBe("second-opinion\n");
  expect(project.status()).toMatchObject({
    verdict: "needs_review",
    next: { actor: "agent", action: "answer_dispute" },
    findings: [{ kind: "disputed" }],
    criteria: [{ proven: false }],
  });
  expect(project.ok("resume")).toMatch(
    /shop\.total\(-2, 3\)[^]*git apply[^]*## Next step\nAdd the second opinion's test/,
  );

  project.git("apply", dispute.patch);
  project.replace("src/shop.js", HALF, "a + b").ok("run");
  expect(project.status()).toMatchObject({ verdict: "done", secondOpinions: [{ dispute: { settled: true } }] });
  project.ok("finish", "--yes");
  expect(project.ok("report")).toMatch(
    /### Second opinion\n\n- The agent, on earlier code.*"refunds count".*It has passed since\./,
  );
});

test.each([true, false])(
  "a softened copy of the test settles nothing, and an answer goes to the person (proof: %s)",
  (proof) => {
    const project = halfRight({ proof });
    ask(project, scriptedAgent(DISPUTES));
    project.write({ [ADDED]: REFUND.replace("=== 1", "=== 5") }).cli("run");
    expect(project.status().next.action).toBe("answer_dispute");
    project.ok("note", "Refunds are never negative");
    expect(project.status()).toMatchObject({
      next: { actor: "person", action: "review_findings" },
      secondOpinions: [{ dispute: { settled: false, answer: ["Refunds are never negative"] } }],
    });
    expect(project.ok("finish", "--accept-all")).toMatch(/shop\.total\(-2, 3\) === 1[^]*Refunds are never negative/);
    expect(project.status()).toMatchObject({ verdict: "done", acceptedFindings: [{ kind: "disputed" }] });
    expect(project.ok("report")).toContain("A person accepted that. Noted since: Refunds are never negative");
  },
);

test("a test that is added to an old file counts, and is run on the code as it is, not as the agent left it", () => {
  const project = halfRight();
  const appends = `echo 'test("refunds count", () => assert.ok(shop.total(-2, 3) === 1));' >> test/total.test.js`;
  const { outcome, summary } = ask(project, scriptedAgent(`${appends}; sed -i 's/Math.abs(a)/a/' src/shop.js`));
  expect([outcome, summary]).toEqual([
    "disputed",
    expect.stringContaining("changes to src/shop.js are no added tests"),
  ]);
});

test("a pass of the test in another worktree does not settle the dispute here", () => {
  const project = halfRight();
  ask(project, scriptedAgent(DISPUTES));
  const other = fixTotal(addTotalTest(worktreeOf(project, "other")));
  other.ok("run");
  expect([other, project].map((each) => each.status().verdict)).toEqual(["done", "needs_review"]);
});

const FLAKY = `require("node:test")("comes and goes", () => {
  const mark = "MARKS/" + require("fs").readdirSync("MARKS").length;
  require("fs").writeFileSync(mark, "");
  if (mark.endsWith("/0")) throw new Error("not now");
});\n`;

describe("the verdict stays, and the reason is given, where the agent", () => {
  test.each([
    ["only talks", "echo 'This is all wrong.'", "found nothing. That is no proof"],
    ["adds a test that passes", writes(ADDED, testFile({ fine: "true" })), "found nothing"],
    ["cannot start", "exec no-such-agent", "could not start"],
    ["crashes after writing a test", `${DISPUTES}exit 4`, "The agent failed"],
    ["edits the code", "echo 'exports.total = () => 0;' >> src/shop.js", "changes to src/shop.js"],
    ["changes what an old test expects", "sed -i 's/=== 5/=== 6/' test/total.test.js", "changes to test/total.test.js"],
    [
      "needs a binary file",
      `printf '\\0y' > test/sums.bin; ${writes(ADDED, `${REFUND}// Reads sums.bin\n`)}`,
      "needs test/sums.bin",
    ],
    ["deletes a test", "rm test/label.test.js", "changes to test/label.test.js"],
    ["writes a test that does not load", writes(ADDED, 'require("../src/nothing");\n'), "does not load"],
    ["writes a test that the checks do not run", writes("spec/refund.spec.js", REFUND), "No check was seen to run"],
    [
      "writes a flaky test",
      `mkdir "$HERE/marks"; ${writes(ADDED, FLAKY)}sed -i "s#MARKS#$HERE/marks#g" ${ADDED}`,
      "flaky",
    ],
  ])("%s", (_, script, reason) => {
    const project = halfRight();
    const before = filesOf(project);
    const { code, summary } = ask(project, scriptedAgent(script));
    expect([code, summary]).toEqual([reason.startsWith("found") ? 0 : 3, expect.stringContaining(reason)]);
    expect([project.status().verdict, filesOf(project)]).toEqual(["done", before]);
  });

  test.runIf(onPosix)("hangs", () => {
    const project = halfRight();
    const agent = scriptedAgent(DISPUTES + HANG);
    expect(ask(project, agent, "--minutes", "0.03").summary).toContain("ran out of time");
    expect([project.status().verdict, agent.pids().filter(isAlive)]).toEqual(["done", []]);
  });
});

test.runIf(onPosix).each(["SIGINT", "SIGKILL"])(
  "after %s no agent and no copy is left, and the project is as it was",
  async (signal) => {
    const project = halfRight();
    const before = filesOf(project);
    const agent = scriptedAgent(`pwd > "$HERE/copy"; ${DISPUTES}${HANG}`);
    const child = project.start("second-opinion", "--command", agent.command, "--yes");
    await expect.poll(agent.pids).toHaveLength(3);
    expect(project.cli("finish", "--yes").code).toBe(1);
    child.kill(signal);
    await once(child, "exit");
    await expect
      .poll(() => [agent.pids().filter(isAlive), fs.existsSync(agent.home.read("copy").trim())])
      .toEqual([[], false]);
    expect([project.status().verdict, filesOf(project)]).toEqual(["done", before]);
  },
);

test("only a person starts one, and only on work whose checks pass; anyone may print the request", () => {
  const project = halfRight();
  const agent = scriptedAgent(DISPUTES);
  const args = ["second-opinion", "--command", agent.command];
  expect(project.cli(...args).code).toBe(3);
  expect(project.cliWith({ env: { AI_AGENT: "1" } }, ...args, "--yes").code).toBe(3);
  expect(project.ok("second-opinion", "--print")).toMatch(/^# Give a second opinion/);
  project.write({ "more.txt": "" });
  expect(project.cli(...args, "--yes")).toMatchObject({ code: 1, err: expect.stringContaining("checks all pass") });
  expect(agent.turns()).toBe(0);
});

describe("a loop with a second opinion", () => {
  const costing = (script) => `${script}\necho '{"type":"result","total_cost_usd":1}'`;
  const loop = (project, agent, ...more) =>
    JSON.parse(project.cli("loop", "--command", agent.command, "--second-opinion", "--json", "--yes", ...more).out);
  const FIXES = `sed -i 's/Math.abs(a)/a/' src/shop.js`;

  test("gives a dispute to the agent, and asks at most twice", () => {
    const project = halfRight();
    const another = writes("test/text.test.js", testFile({ "texts are numbers": 'shop.total("1", 1) === 2' }));
    const agent = scriptedAgent(DISPUTES, FIXES, another, "sed -i 's/=> a + b/=> +a + b/' src/shop.js", DISPUTES);
    expect(loop(project, agent)).toMatchObject({ stopped: "done", rounds: { length: 2 } });
    expect(agent.prompt(2)).toContain("refunds count");
    expect([agent.turns(), project.read(TASK)]).toEqual([4, expect.stringContaining("[x] Totals")]);
  });

  test("stops for the person once the agent disagrees", () => {
    const project = halfRight();
    const agent = scriptedAgent(DISPUTES, 'taskstate note "Refunds are out of scope"');
    expect(loop(project, agent)).toMatchObject({ stopped: "needs_person", rounds: { length: 1 } });
  });

  test("says at its end if there was none", () => {
    const { out } = halfRight().cli("loop", "--command", "exit 1", "--second-opinion", "--yes");
    expect(out).toContain("The work is ready for review. There was no second opinion.");
  });

  test("counts the opinion against its budget", () => {
    const project = halfRight();
    const agent = scriptedAgent(costing(DISPUTES), costing(FIXES));
    expect(loop(project, agent, "--max-cost", "1")).toMatchObject({ stopped: "cost", rounds: [] });
  });
});
