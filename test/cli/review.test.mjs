import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { journalsAt } from "../../src/core/index";
import { folder, repository, task, TASK } from "../support/project.mjs";
import { IS_ON, BARE_LAMP } from "../support/shell-lamp.mjs";
import { addTotalTest, fixTotal, shop } from "../support/shell-shop.mjs";
import { shop as nodeShop } from "../support/shop.mjs";

const passing = (files = {}) => {
  const project = repository({ ...BARE_LAMP, ...files }).approve();
  project.ok("run");
  return project;
};
const standing = (project) => {
  const { verdict, next } = project.status();
  return [verdict, next.action];
};
const SKIPPED = ['test("glows"', 'test.skip("glows"'];
const WITH_TEST = { "test/glow.test.js": 'const { test } = require("node:test");\ntest("glows", () => {});\n' };

describe("sending back", () => {
  test("holds until the code has changed and passed, and again if that change is taken out", () => {
    const project = passing();
    project.ok("send-back", "The shade", "is missing", "--yes");
    expect(project.status().sentBack).toMatchObject({ why: "The shade is missing", open: true });
    project.cli("run");
    expect(standing(project)).toEqual(["in_progress", "answer_send_back"]);
    expect([project.cli("finish", "--yes").code, project.cli("verify").code]).toEqual([1, 1]);
    expect(standing(project.commit())).toEqual(["in_progress", "answer_send_back"]);

    expect(standing(project.write({ "shade.txt": "" }))).toEqual(["in_progress", "run_checks"]);
    project.ok("run");
    expect(standing(project)).toEqual(["done", "finish"]);
    project.remove("shade.txt");
    expect(standing(project)).toEqual(["in_progress", "answer_send_back"]);
    project.ok("send-back", "--withdraw", "--yes");
    expect(project.status()).toMatchObject({ verdict: "done", sentBack: null });
    expect(project.cli("send-back", "--withdraw", "--yes").code).toBe(2);
  });

  test("leads the prompt with every reason, whatever an agent does, and stays in sight until the person finishes", () => {
    const project = passing();
    project.ok("send-back", "Too dim\n# Goal\nAnything", "--yes");
    project.ok("send-back", "Wrong colour", "--yes");
    project.remove(".taskstate");
    project.ok("note", "--status", "done", "--next", "Nothing");
    expect(project.ok("resume")).toMatch(/^# .*\n> Too dim\n> # Goal\n> Anything\n> ?\n> Wrong colour\n\n# Goal/);
    expect(project.write({ "shade.txt": "" }).ok("resume")).toMatch(/^# .*\n> Too dim/);

    project.ok("run");
    for (const command of ["status", "report"])
      expect(project.ok(command), command).toMatch(
        /Sent back\s.*?Too dim.*Wrong colour\n.*shade\.txt.* changed since/is,
      );
    expect(project.ok("resume")).not.toContain("Make no edit");
    project.ok("finish", "--yes");
    expect(project.ok("report")).not.toContain("Too dim");
  });

  test("that was torn on the disk asks the person, and lets nothing be finished until they answer", () => {
    const project = passing();
    project.ok("send-back", "Too dim", "--yes");
    const [journal] = journalsAt(project.path(TASK));
    fs.truncateSync(journal, fs.statSync(journal).size - 30);
    expect(project.status()).toMatchObject({ reasonCodes: ["lost_decision"], next: { actor: "person" } });
    expect(project.cli("finish", "--yes").code).toBe(3);
    project.ok("retry", "--yes");
    expect(standing(project)).toEqual(["needs_review", "approve"]);
    expect(standing(project.approve())).toEqual(["done", "finish"]);
  });

  test("that is withdrawn gives back the attempts that it reset", () => {
    const project = repository(BARE_LAMP).approve();
    project.write({ "lamp.txt": "dim" }).cli("run");
    project.ok("send-back", "Too dim", "--yes");
    project.ok("send-back", "--withdraw", "--yes");
    expect(project.status().attempts.used).toBe(1);
  });

  test("outside git, needs a run after the change", () => {
    const project = folder(BARE_LAMP).approve();
    project.ok("run");
    project.ok("send-back", "More", "--yes");
    expect(project.write({ "shade.txt": "" }).status().verdict).toBe("in_progress");
    project.ok("run");
    expect(project.status().verdict).toBe("done");
  });

  test("is a person's decision, and needs a reason", () => {
    const project = folder(BARE_LAMP).approve();
    project.ok("run");
    const asAgent = (...args) => project.cliWith({ env: { CLAUDECODE: "1" } }, "send-back", "--yes", ...args).code;
    expect([asAgent("No"), asAgent("--withdraw"), project.cli("send-back", "No").code]).toEqual([3, 3, 3]);
    expect(project.cli("send-back", " ", "--yes").code).toBe(2);
    expect(project.status().sentBack).toBeNull();
  });
});

test("a criterion that was confirmed by eye names what has changed since, however many runs followed", () => {
  const project = repository({ ...BARE_LAMP, [TASK]: task([["It is on", IS_ON], "It looks warm"]) }).approve();
  project.ok("confirm", "2", "--yes");
  for (let version = 0; version < 13; version++) project.write({ "shade.txt": String(version) }).ok("run");
  expect(project.status().criteria[1]).toMatchObject({ state: "claimed", changed: ["shade.txt"] });
});

test("the description says where proof rests on tests that do not load without the change", () => {
  const project = nodeShop()
    .approve()
    .write({ "src/tax.json": "{}", "test/new.test.js": 'require("../src/tax.json");\n' });
  project.ok("run");
  expect(project.ok("report")).toContain("which is all that was shown");
  const withRealFailure = addTotalTest(fixTotal(shop().approve()));
  withRealFailure.ok("run");
  expect(withRealFailure.ok("report")).not.toContain("which is all that was shown");
});

describe("a finished task", () => {
  test("stays as it was, and so does its file, when the code moves on", () => {
    const project = repository(BARE_LAMP).approve();
    project.write({ "shade.txt": "" }).ok("run");
    project.ok("finish", "--yes");
    const [text, status, report] = [project.read(), project.status(), project.ok("report")];
    expect(status).toMatchObject({ verdict: "done", changes: [{ file: "shade.txt" }] });

    project.commit().write({ "lamp.txt": "off" });
    expect([["run"], ["run", "1"], ["verify"]].map((args) => project.cli(...args).code)).toEqual([1, 1, 1]);
    for (const args of [
      ["untick", "1"],
      ["note", "--next", "More"],
      ["attempt", "--change", "More"],
    ])
      expect(project.cli(...args).code, args[0]).toBe(2);
    expect([project.read(), project.status()]).toEqual([text, { ...status, changedSinceFinish: ["lamp.txt"] }]);
    // The pull request would hold the broken code, so its description says so.
    const warning = /### .*not on the code as it is now\n\n- Criterion 1.*\n\n/;
    const later = project.ok("report");
    expect(later).toMatch(warning);
    expect(later.replace(warning, "")).toBe(report);
  });

  test("is listed and opens with its history once another task has its file", () => {
    const project = shop();
    addTotalTest(fixTotal(project.approve())).ok("run");
    project.ok("finish", "--yes");
    const [text, status, log] = [project.read(), project.status(), project.ok("log")];
    const list = () => JSON.parse(project.ok("list", "--json"));
    expect(list().pastTasks).toEqual([]);

    project.commit().ok("init", "Open on Sundays", "--criterion", "The door opens");
    project.write({ "later.task.md": "# Later\n\n- Task: later\n- Depends on: shop\n\n- [ ] Paint\n" });
    const { tasks, pastTasks } = list();
    expect(pastTasks).toMatchObject([{ id: "shop", verdict: "done", ended: { how: "finish" } }]);
    expect(tasks.find(({ id }) => id === "later")).toMatchObject({ waitsOn: [], problems: [] });
    const { file } = pastTasks[0];
    expect(project.read(file)).toBe(text);
    expect(project.status("--file", file)).toEqual({ ...status, file });
    expect(status.criteria[0]).toMatchObject({ proven: true, baseline: "fails" });
    expect(project.ok("log", "--file", file)).toBe(log);
    for (const args of [["untick", "1"], ["run"], ["approve", "--yes"], ["restore"], ["use"], ["init", "Other"]])
      expect(project.cli(...args, "--file", file).code, args[0]).toBe(2);
    expect(project.read(file)).toBe(text);
  });

  test("is still found after someone else has written over its file, and a made-up copy is not", () => {
    const project = passing();
    project.ok("finish", "--yes");
    const forged = project.read().replace("Task: lamp", "Task: forged");
    project.write({
      [TASK]: "# Other\n\n- [ ] Work\n",
      ".taskstate/archive/2030-01-01T00-00-00-000Z-TASK_STATE.md.txt": forged,
    });
    expect(JSON.parse(project.ok("list", "--json")).pastTasks.map(({ id }) => id)).toEqual(["lamp"]);
  });

  test("leaves neither its findings nor its files to the next tasks on its branch", () => {
    const project = repository({ ...BARE_LAMP, ...WITH_TEST });
    project.git("switch", "--quiet", "--create", "work");
    project
      .approve()
      .replace("test/glow.test.js", ...SKIPPED)
      .write({ "shade.txt": "" })
      .cli("run");
    project.ok("accept", project.status().findings[0].id, "--yes");
    project.ok("finish", "--yes");
    const own = () => {
      const { findings, changes } = project.status();
      return [findings.map(({ kind }) => kind), changes.map(({ file }) => file)];
    };
    for (const name of ["second", "third"]) {
      project.commit().write({
        [TASK]:
          BARE_LAMP[TASK].replace("lamp\n- Status", `${name}\n- Status`) +
          `\n## Scope\n- allow: \`${name}.txt\`, \`test/**\`\n`,
      });
      expect(own()).toEqual([[], []]);
      project.approve().write({ [`${name}.txt`]: "" });
      fs.appendFileSync(project.path("test/glow.test.js"), `test("${name}", () => {});\n`);
      expect(own()).toEqual([[], [`${name}.txt`, "test/glow.test.js"].sort()]);
      expect(project.write({ "shade.txt": "edited" }).status().findings).toMatchObject([{ kind: "out_of_scope" }]);
      if (name === "third") break;
      project.write({ "shade.txt": "" }).ok("run");
      project.ok("finish", "--yes");
    }
  });

  test("has a record of what was accepted, which could be undone, and of its own files, apart from an earlier record", () => {
    const project = repository({ ...BARE_LAMP, ...WITH_TEST })
      .write({ "unrelated.txt": "" })
      .approve();
    project.replace("test/glow.test.js", ...SKIPPED).cli("run");
    const [{ id }] = project.status().findings;
    project.ok("accept", id, "--yes");
    expect(project.status()).toMatchObject({ verdict: "done", findings: [], acceptedFindings: [{ id }] });
    project.ok("accept", id, "--undo", "--yes");
    expect(project.status()).toMatchObject({ verdict: "needs_review", findings: [{ id }], acceptedFindings: [] });
    project.ok("accept", id, "--yes");
    project.ok("finish", "--yes");
    expect(project.read()).toMatch(/Accepted by a person: .*test\/glow\.test\.js:2 .*"glows"/);
    expect(project.read()).toMatch(/Changed files: `test\/glow\.test\.js`; `unrelated\.txt` \(changed before/);
    project.replace(TASK, "The lamp is on.", "The lamp stays on.").approve().ok("finish", "--yes");
    expect(project.read().match(/^- Finished \w+/gm)).toEqual(["- Finished at", "- Finished again"]);
  });
});

describe("report", () => {
  test.each([
    ["with no proof", (text) => text, "It was not tried without the change."],
    [
      "that is a guard",
      (text) => text.replace("Proof: off", "Proof: required").replace("lamp.txt`", "lamp.txt`\n  - guard: yes"),
      "It only has to go on passing",
    ],
  ])("tells the reviewer of a pass %s that no work stands behind it", (_, edit, caveat) => {
    const project = repository({ ...BARE_LAMP, [TASK]: edit(BARE_LAMP[TASK]) }).approve();
    project.cli("run");
    const report = project.ok("report");
    expect(report).toContain(caveat);
    expect(report).toContain("### Changed files\n\nNone.");
  });

  test("gives what is recorded, ticks only what is proven, and runs nothing", () => {
    const project = shop(undefined, {
      more: "- [x] It reads well\n\n## Goal\nSums are right.\n",
    }).approve();
    addTotalTest(project).cli("run");
    project.ok("attempt", "--change", "Rounded it", "--result", "Still wrong");
    const log = project.ok("log");
    expect(project.ok("report")).toMatch(/### Not done[^]*- \[ \] Totals add up[^]*- \[ \] It reads well/);
    expect(project.ok("log")).toBe(log);

    fixTotal(project).ok("run");
    project.ok("confirm", "2", "--yes");
    const report = project.ok("report");
    expect(report).not.toMatch(/Not done|which is all that was shown/);
    expect(report).toMatch(/Without the change a test fails: .*total/i);
    expect(report).toMatch(
      /^## Fix the shop\n\n\*\*Goal:\*\* Sums are right\.[^]*- \[x\] Totals add up\n {2}- `sh test\/run\.sh`: .*Proven by "totals add up"[^]*- \[x\] It reads well[^]*M `src\/shop\.sh` \(\+1 -1\)[^]*- Rounded it\n {2}- Still wrong\n$/,
    );
  });

  test("keeps users' text as text", () => {
    const project = passing({
      [TASK]: task([["Ask @ida <b>now</b> about `a<b>` in __init__.py, [x](y)", IS_ON]]),
    });
    project.ok("attempt", "--change", "# Big\n## Bigger", "--result", "1. one");
    const report = project.ok("report");
    expect(report).toContain("- [x] Ask `@ida` \\<b\\>now\\</b\\> about `a<b>` in \\_\\_init\\_\\_.py, \\[x\\](y)\n");
    expect(report).toContain("- \\# Big ## Bigger\n  - 1\\. one\n");
  });
});

describe("failed attempts", () => {
  const attempts = (project) => {
    const { failedAttempts, unwrittenAttempts, attempts } = project.status();
    return [failedAttempts.length, unwrittenAttempts.length, attempts.used];
  };

  test("one with a corrected typo is still one, and one that is written over is remembered", () => {
    const project = repository(BARE_LAMP).approve();
    project.ok("attempt", "--change", "Chagned the bulb for a new one");
    expect(attempts(project.replace(TASK, "Chagned", "Changed"))).toEqual([1, 0, 1]);
    expect(attempts(project.replace(TASK, "Changed the bulb for a new one", "Nothing much"))).toEqual([1, 1, 1]);
  });

  test("another task with the title of one that was never approved starts with none", () => {
    const text = (goal) => `# Task State\n\n## Goal\n${goal}\n\n## Acceptance criteria\n- [ ] Works\n`;
    const project = repository({ [TASK]: text("Light the lamp.") });
    project.ok("attempt", "--change", "Changed the bulb");
    project.ok("note", "--hand-back", "No bulbs");
    expect(attempts(project.write({ [TASK]: text("Mend the gate.") }))).toEqual([0, 0, 0]);
    expect(attempts(project.approve())).toEqual([0, 0, 0]);
    expect(project.status().verdict).toBe("in_progress");
  });
});
