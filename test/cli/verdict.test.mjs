import fs from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { folder, Project, repository, TASK, task } from "../support/project.mjs";
import { LAMP } from "../support/shell-lamp.mjs";

test("a checked criterion goes through its states, and the verdict follows", () => {
  const project = repository(LAMP);
  const standing = () =>
    (({ criteria: [{ state, checked }], verdict }) => `${state} ${checked} ${verdict}`)(project.status());
  expect(standing()).toBe("open false in_progress");
  project.ok("tick", "1");
  project.ok("note", "--status", "done");
  expect(standing()).toBe("claimed true in_progress");
  expect(project.cli("run")).toMatchObject({ code: 3, out: "" });
  expect(project.approve().ok("status")).toContain('The status says "done", but that is not proven');
  expect(project.write({ "lamp.txt": "off" }).cli("run")).toMatchObject({
    code: 1,
    out: expect.stringContaining("lamp is off"),
  });
  expect(standing()).toBe("failed false in_progress");
  project.write({ "lamp.txt": "on" }).ok("run", "1");
  expect(standing()).toBe("verified true done");
  project.write({ "new.txt": "" });
  expect(standing()).toBe("stale true in_progress");
  project.remove("new.txt");
  // The newest run on this very code decides, not the newest run.
  project.write({ "lamp.txt": "off" });
  expect(standing()).toBe("failed true in_progress");
});

test("a criterion with no check is confirmed by a person, for the code as it is", () => {
  const project = repository({ ...LAMP, [TASK]: task(["It looks warm"]) });
  project.ok("confirm", "1", "--yes");
  expect(project.status()).toMatchObject({
    verdict: "needs_review",
    reasonCodes: ["unapproved"],
    checklist: true,
  });
  expect(project.approve().ok("status")).toContain("Ready for review, no checks run");
  expect(project.write({ "lamp.txt": "dim" }).status()).toMatchObject({
    verdict: "needs_review",
    criteria: [{ state: "claimed" }],
  });
  expect(project.cli("verify").code).toBe(3);
  expect(repository(LAMP).cli("confirm", "1", "--yes").code).toBe(2);
});

test("a task with no criteria, or a failing verification, is not done", () => {
  const empty = repository({ [TASK]: task([], "\n## Verification\n- `true`\n") }).approve();
  expect(empty.cli("verify")).toMatchObject({ code: 1, out: expect.stringContaining("has no criteria") });
  const failing = repository({ ...LAMP, [TASK]: `${LAMP[TASK]}\n## Verification\n- \`exit 4\`\n` }).approve();
  failing.cli("run");
  expect(failing.status()).toMatchObject({
    verdict: "in_progress",
    criteria: [{ state: "verified" }],
    verification: [{ state: "failed", lastRun: { exitCode: 4 } }],
  });
});

const CONTRACT = task(
  [["It is on", "sh check.sh"], "It looks warm"],
  "\n## Constraints\n- Keep the shade.\n\n## Scope\n- allow: `*.txt`\n\n## Stop when\n- max attempts: 2\n",
);

describe("in an approved task", () => {
  let project;
  beforeAll(() => void (project = repository({ ...LAMP, [TASK]: CONTRACT }).approve()));

  test("a new goal needs review, and restore undoes it, with a copy and with the notes", () => {
    project.write({ [TASK]: CONTRACT.replace("The lamp is on.", "The lamp exists.") }).ok("note", "--next", "Mine");
    const tampered = project.read();
    expect(project.status()).toMatchObject({ verdict: "needs_review", differences: ["The goal was rewritten"] });
    expect(project.ok("resume")).toMatch(/^# Goal \(as approved.*\nThe lamp is on\.[^]*Make no edit/);
    const copy = /is in (\S+)/.exec(project.ok("restore"))[1];
    expect(project.read(copy)).toBe(tampered);
    expect(project.status()).toMatchObject({ contract: "approved", nextStep: "Mine" });
  });

  test.each([
    ["- [ ] It looks warm\n", "", "Criterion removed: It looks warm"],
    ["Keep the shade.", "Keep the shade if easy.", "Constraint removed: Keep the shade."],
    ["sh check.sh", "true", 'The check of "It is on" changed from `sh check.sh` to `true`'],
    ["sh check.sh", "sh  check.sh", expect.stringContaining("The check of")],
    ["*.txt", "**", "Allowed path removed: `*.txt`"],
    ["attempts: 2", "attempts: 20", "The attempt limit changed from 2 to 20"],
    ["## Acceptance criteria", "## Ideas\n- [x] Easy", "Criterion added: Easy"],
  ])("changing %j needs review, and restore undoes it", (from, to, difference) => {
    project.write({ [TASK]: `${CONTRACT.replace(from, to)}\n## Next step\nMine\n` });
    expect(project.status()).toMatchObject({
      contract: "changed",
      verdict: "needs_review",
      differences: expect.arrayContaining([difference]),
      attempts: { max: 2 },
    });
    project.ok("restore");
    expect(project.status()).toMatchObject({ contract: "approved", nextStep: "Mine" });
  });

  test("ticks, notes and reflowed text are no change", () => {
    project.write({
      [TASK]:
        `${CONTRACT.replace("lamp is on", "lamp\nis   on").replace("[ ] It looks warm", "[x] It looks\n  warm\n  - seen at dusk")}\n## Notes\n- [ ] Dust it\n`.replaceAll(
          "\n",
          "\r\n",
        ),
    });
    expect(project.status()).toMatchObject({ contract: "approved", differences: [] });
  });
});

test("a swapped check does not run, and a clone or another task starts unapproved", () => {
  const project = repository(LAMP).approve();
  project.ok("run");
  const clone = new Project();
  fs.cpSync(project.dir, clone.dir, { recursive: true });
  expect(clone.status()).toMatchObject({ contract: "unapproved", criteria: [{ state: "claimed" }] });
  expect(project.replace(TASK, "sh check.sh", "echo > ran.txt").cli("run").code).toBe(3);
  expect(project.exists("ran.txt")).toBe(false);
  expect(project.write({ [TASK]: LAMP[TASK].replace("Task: lamp", "Task: other") }).status()).toMatchObject({
    contract: "unapproved",
    criteria: [{ state: "open" }],
  });
});

test("renaming an approved task is said, and can be undone", () => {
  const project = repository(LAMP).approve().replace(TASK, "Task: lamp", "Task: free");
  expect(project.status().notices).toEqual([expect.stringContaining("has not ended")]);
  project.ok("restore");
  expect(project.status()).toMatchObject({ contract: "approved", notices: [] });
});

test("an approved task that is rewritten as a ticked checklist needs a person, and is not done", () => {
  const project = repository(LAMP)
    .approve()
    .write({ [TASK]: "# Other\n\nStatus: done\n\n- [x] Lit\n" });
  expect(project.status()).toMatchObject({ checklist: false, next: { actor: "person", action: "approve" } });
  expect(project.ok("report")).toContain("Not done");
  expect(project.ok("list")).toContain("Needs you");
  project.ok("restore");
  expect(project.read()).toContain("sh check.sh");
});

test("restore brings back this branch's task, not the one approved last, also when the file is deleted", () => {
  const project = repository(LAMP).approve();
  project.git("switch", "--create", "other");
  project
    .write({ [TASK]: LAMP[TASK].replaceAll("lamp", "fan") })
    .commit()
    .approve()
    .git("switch", "main");
  project.replace(TASK, "Task: lamp", "Task: free").ok("restore");
  expect(project.read()).toBe(LAMP[TASK]);
  project.remove(TASK);
  expect(project.cli("status").err).toContain("taskstate restore");
  project.ok("restore");
  expect(project.read()).toBe(LAMP[TASK]);
});

test.each([
  ["# T\n\nStatus: half way, the key is under the mat\n\n- [ ] a\n", ["cancel", "--yes"]],
  ["task_id: t\nnext_step:\n  - Buy felt\n  - Nail it\n", ["note", "--next", "Paint"]],
])("notes that %j would lose are copied aside", (text, command) => {
  const project = folder({ [TASK]: text });
  project.ok(...command);
  project.ok("note", "--status", "active");
  const copies = fs.readdirSync(project.path(".taskstate/replaced"));
  expect(copies.map((name) => project.read(`.taskstate/replaced/${name}`))).toEqual([text]);
});

test("a task in a folder that git ignores says that its code is not seen", () => {
  const project = repository({
    ".gitignore": "scratch\n",
    [`scratch/${TASK}`]: LAMP[TASK],
    [`plans/${TASK}`]: LAMP[TASK],
  });
  expect(project.at("scratch").status().notices).toEqual([expect.stringContaining("Git ignores this task's folder")]);
  expect(project.at("plans").status().notices).toEqual([]);
});

test("finish confirms the claims, writes the proof and ends the task; a new task archives it", () => {
  const project = repository({ ...LAMP, "lamp.txt": "off", [TASK]: CONTRACT }).approve();
  project.ok("attempt", "--change", "Shook it");
  expect(project.cli("finish", "--yes")).toMatchObject({ code: 1, err: expect.stringContaining("not done") });
  project.write({ "lamp.txt": "on" }).ok("run");
  project.ok("tick", "2");
  expect(project.ok("finish", "--yes")).toContain("It looks warm");
  expect(project.status()).toMatchObject({
    verdict: "done",
    contract: "approved",
    status: "done",
    ended: { how: "finish" },
    failedAttempts: [{ change: "Shook it" }],
  });
  const finished = project.read();
  expect(finished).toMatch(
    /## Completion record\n- Finished at .*\n- Changed files: `lamp.txt`\n- `sh check.sh` exited 0 at .*\n- Confirmed by a person: criterion 2\n/,
  );
  const archive = /as (\S+)/.exec(project.ok("init", "lamp"))[1];
  expect(project.read(archive)).toBe(finished);
  expect(project.status()).toMatchObject({ id: "lamp-2", contract: "unapproved", ended: null });
});

test("only a person ends a task, never its status", () => {
  const project = repository(LAMP).approve();
  project.ok("note", "--status", "cancelled");
  expect([project.status().ended, project.cli("init").code]).toEqual([null, 2]);
  project.ok("cancel", "--yes");
  expect(project.status().ended.how).toBe("cancel");
});

test("verify trusts no stored result", () => {
  const project = repository({ ...LAMP, ".gitignore": "lamp.txt\n" }).approve();
  project.ok("verify");
  expect(project.write({ "lamp.txt": "off" }).status().verdict).toBe("done");
  expect(project.cli("verify").code).toBe(1);
});

test("verify --base reports a contract that differs from the base's, and --checks-only goes by the commands", () => {
  const project = repository({ ...LAMP, [TASK]: CONTRACT });
  project.git("switch", "--create", "work");
  project.replace(TASK, "- [ ] It looks warm\n", "").write({ "<b>.js": "" }).commit();
  expect(project.cli("verify", "--base", "main").code).toBe(3);
  expect(project.approve().cli("verify", "--base", "main")).toMatchObject({
    code: 3,
    out: expect.stringContaining("Criterion removed: It looks warm"),
  });
  const report = folder({}).path("report.md");
  expect(project.ok("verify", "--base", "main", "--checks-only", "--report", report)).toMatch(
    /Needs a reviewer\n {2}Out of scope, <b>\.js/,
  );
  expect(fs.readFileSync(report, "utf8")).toMatch(
    /Needs you: the task has changed[^]*\| passed \| 1\. It is on \| `sh check\.sh` \| exited 0[^]*Criterion removed[^]*&#60;b&#62;\.js/,
  );
  expect(project.cli("verify", "--base", "nowhere")).toMatchObject({
    code: 2,
    err: expect.stringContaining("nowhere"),
  });
});

test("a confirmation is for one box, and an untick ends it, even by hand", () => {
  const project = repository({ [TASK]: task(["Looks warm", "Looks warm"]) }).approve();
  project.ok("confirm", "1", "--yes");
  for (const number of ["1", "2"]) project.ok("tick", number);
  expect(project.states()).toEqual(["confirmed", "claimed"]);
  for (const untick of [() => project.ok("untick", "1"), () => project.replace(TASK, "[x]", "[ ]")]) {
    project.ok("confirm", "1", "--yes");
    untick();
    project.ok("tick", "1");
    expect(project.states()).toEqual(["claimed", "claimed"]);
  }
});

test("a run ticks no criterion that took another's approved command", () => {
  const project = repository({
    ...LAMP,
    [TASK]: task([
      ["It is bright", "false"],
      ["It is on", "sh check.sh"],
    ]),
  }).approve();
  project.replace(TASK, "false", "sh check.sh").cli("run");
  expect(project.status().criteria).toMatchObject([{ state: "open", checked: false }, { state: "verified" }]);
});

test("with no id, a corrected title is the same task, and Restore keeps it and the notes", () => {
  const contract = LAMP[TASK].replace("- Task: lamp\n", "");
  const project = repository({ ...LAMP, [TASK]: contract.replace("Light", "Lihgt") }).approve();
  project.ok("run");
  project.replace(TASK, "Lihgt", "Light").ok("note", "--next", "Dust it");
  expect(project.status()).toMatchObject({ verdict: "done", notices: [] });
  const noted = project.read();
  project.replace(TASK, "is on.", "is off.").ok("restore");
  expect(project.read()).toBe(noted);
});

test("the message names the copy of a sentence that a note replaced", () => {
  const project = folder({ [TASK]: LAMP[TASK].replace("active", "waiting for the key") });
  const [copy] = /\.taskstate\S+txt/.exec(project.ok("note", "--status", "active"));
  expect(project.read(copy)).toContain("waiting for the key");
});
