import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { digest } from "../../src/core/common/digest";
import { conversation } from "../support/agents.mjs";
import { Project, TASK, worktreeOf } from "../support/project.mjs";
import { fixedRepository, placeOf, standing } from "../support/stored.mjs";

// Written by the released build, through `scripts/record-stored.mjs`. Where files are kept, and how code is
// fingerprinted, is part of the format too.
const recordingOf = (version, name = "stored") =>
  JSON.parse(fs.readFileSync(new URL(`../fixtures/v${version}/${name}.json`, import.meta.url), "utf8"));
const { steps } = recordingOf(1);

function replay(project, { written, appended, removed }) {
  for (const [file, text] of Object.entries({ ...written, ...appended })) {
    const place = placeOf(project, file);
    fs.mkdirSync(path.dirname(place), { recursive: true });
    fs.writeFileSync(place, text, { flag: file in appended ? "a" : "w" });
  }
  for (const file of removed) fs.rmSync(placeOf(project, file));
}

function asLeftAt(name, version = 1, recording = undefined) {
  const { steps } = recordingOf(version, recording);
  const project = fixedRepository();
  for (const step of steps.slice(0, steps.findIndex((other) => other.name === name) + 1)) replay(project, step);
  return project;
}

function journalOf(project, folder) {
  const journals = steps.flatMap(({ appended }) => Object.keys(appended));
  return placeOf(
    project,
    journals.find((file) => file.includes(folder)),
  );
}

test.each([1, 2])("after each step, version %i's data says what it said then", (version) => {
  const { steps, log } = recordingOf(version);
  const project = fixedRepository();
  for (const step of steps) {
    replay(project, step);
    const status = project.status();
    // Version 1 did not name what had changed since a confirmation.
    const criteria = status.criteria.map((each) =>
      version === 1 && each.state === "claimed" ? { ...each, changed: [] } : each,
    );
    // Proof is now on for a task that has not ended, so its pass has to be made again.
    const hadPassed = !status.ended && ["done", "needs_review"].includes(step.standing.verdict);
    if (hadPassed) expect.soft(status.reasonCodes, step.name).toEqual(["no_proof"]);
    const verdict = hadPassed ? "in_progress" : step.standing.verdict;
    // A change is now listed as a failed attempt only once it has left the code.
    const isLastTryKept = ["dim", "red"].includes(project.read("lamp.txt"));
    const unwrittenAttempts = isLastTryKept ? 0 : step.standing.unwrittenAttempts;
    expect.soft(standing({ ...status, criteria }), step.name).toEqual({ ...step.standing, verdict, unwrittenAttempts });
    expect.soft(status.notices, step.name).toEqual([]);
  }
  const entries = log.entries.map((entry) => ({ ...entry, summary: expect.any(String) }));
  expect(JSON.parse(project.ok("log", "--json"))).toMatchObject({ ...log, entries });
  expect(project.ok("log")).toMatch(/No bulb[^]*eb43b446/);
});

test.each([1, 2])("once it was opened, what version %i kept only in the project outlives git clean", (version) => {
  const project = asLeftAt("at the limit", version);
  const before = [project.status(), project.ok("resume")];
  project.remove(".taskstate");
  expect([project.status(), project.ok("resume")]).toEqual(before);
});

test.each([1, 2])("a task that version %i finished without proof stays done", (version) => {
  expect(asLeftAt("finished", version).status()).toMatchObject({
    verdict: "done",
    proofRequired: false,
    criteria: [{ proven: true }, { proven: true }],
  });
});

test("what version 2 proved stays proven once it is finished, and is otherwise proven anew", () => {
  const proven = { proven: true, baseline: "fails" };
  expect(asLeftAt("finished", 2, "proven").status()).toMatchObject({ verdict: "done", criteria: [proven, proven] });
  const open = asLeftAt("proven", 2, "proven");
  expect(open.status()).toMatchObject({ contract: "approved", reasonCodes: ["no_proof"] });
  open.cli("run");
  expect(open.status().findings.map(({ message }) => message)).toEqual(
    ["2", "1"].map((other) => expect.stringContaining(`shares its check with criterion ${other}`)),
  );
});

test("what version 2 kept of a removed worktree still counts", () => {
  const project = asLeftAt("written up", 2);
  const removed = `${project.dir}-removed`;
  const entry = path.join(project.env.TASKSTATE_HOME, "worktrees", digest(project.path(".git")), digest(removed));
  const [journal] = fs.readdirSync(project.path(".taskstate/history"));
  const theirs = journal.replace(/^\w+/, digest(path.join(removed, TASK)));
  new Project(entry).write({
    root: removed,
    [`${digest(TASK)}/.taskstate/history/${theirs}`]: project.read(`.taskstate/history/${journal}`),
  });
  project.remove(".taskstate");
  expect(project.status().attempts.used).toBe(1);
});

test("what version 1 stored by path holds in a new worktree, and is adopted after a move", () => {
  const project = asLeftAt("written up");
  project.git("add", TASK);
  project.git("commit", "--message", "Task");
  const known = { contract: "approved", attempts: { used: 1 } };
  expect(worktreeOf(project, "w").status()).toMatchObject(known);
  fs.renameSync(project.dir, `${project.dir}-moved`);
  const moved = new Project(`${project.dir}-moved`, project.env);
  moved.ok("adopt", "--yes");
  expect(moved.status()).toMatchObject(known);
});

test("a task that version 1 finished does not take later code for its own", () => {
  const project = asLeftAt("finished").write({ "lamp.txt": "off", "shade.txt": "" });
  expect(project.status()).toMatchObject({ verdict: "done", changes: [], criteria: [{ state: "verified" }, {}] });
});

test("the count goes on from version 1's, and its lines are never rewritten", () => {
  const project = asLeftAt("written up");
  const old = fs.readFileSync(journalOf(project, "history"), "utf8");
  project.cli("run");
  expect(project.status().attempts.used).toBe(1);
  project.write({ "lamp.txt": "blue" }).cli("run");
  expect(project.status()).toMatchObject({ verdict: "hand_back", attempts: { used: 2 } });
  expect(fs.readFileSync(journalOf(project, "history"), "utf8").slice(0, old.length)).toBe(old);
});

test("a task that version 1 left at its limit holds the agent, and can be taken to its end", () => {
  const project = asLeftAt("at the limit");
  expect(conversation("claude", project).edit("lamp.txt", "red", "on")).toContain("2 of 2");
  project.ok("retry", "--yes");
  project.write({ "lamp.txt": "on" }).cli("run");
  expect(project.status().findings).toMatchObject([{ file: "cord.txt", preexisting: true }]);
  project.remove("cord.txt");
  project.cli("run");
  project.ok("tick", "2");
  project.ok("finish", "--yes");
  expect(project.status()).toMatchObject({ verdict: "done", ended: { how: "finish" } });
});

test("version 1's approval restores the contract, and what it accepted stays accepted", () => {
  const project = asLeftAt("confirmed");
  const approved = project.read();
  project.replace(TASK, "grep -q on lamp.txt", "true").ok("restore");
  expect(project.read()).toBe(approved);
  project.approve().ok("run");
  expect(project.status()).toMatchObject({ verdict: "done", findings: [] });
});

test.each([
  ["history", "stale"],
  ["decisions", "verified"],
])("a newer release's line in the %s is said and kept, and the pass before it is %s", (journal, state) => {
  const project = asLeftAt("confirmed");
  const line = '{"v":99,"kind":"future"}\n';
  fs.appendFileSync(journalOf(project, journal), line);
  expect(project.status()).toMatchObject({
    criteria: [{ state }, { state: "confirmed" }],
    notices: [expect.stringContaining("newer Task State")],
  });
  project.ok("run");
  project.ok("finish", "--yes");
  expect(fs.readFileSync(journalOf(project, journal), "utf8")).toContain(line);
});

test.each([1, 2])(
  "an edit to a test that was accepted under version %i stays accepted, until it is edited again",
  (version) => {
    const [approved, accepted] = recordingOf(version, "edited-test").steps;
    const project = fixedRepository().write({ "lamp.test.js": approved.written["lamp.test.js"] });
    project.shell("git add . && git commit -qm Test");
    for (const step of [approved, accepted]) replay(project, step);
    // Version 1 kept no version of the tests, so the file's age has to be as it was.
    if (version === 1) fs.utimesSync(project.path("lamp.test.js"), 0, 0);
    expect(accepted.standing.verdict).toBe("done");
    expect(project.status()).toMatchObject({ verdict: "done", acceptedFindings: [{ file: "lamp.test.js" }] });
    project.replace("lamp.test.js", "dim", "red").cli("run");
    expect(project.status()).toMatchObject({ findings: [{ file: "lamp.test.js" }], acceptedFindings: [] });
  },
);
