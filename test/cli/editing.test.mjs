import { describe, expect, test } from "vitest";
import { TaskService } from "../../src/core/service";
import { targetAt, valuesOf } from "../../src/core/task/edit/change";
import { changeOnSaving } from "../../src/core/task/edit/find-item";
import { revisionOf } from "../../src/core/task/item-keys";
import { LISTS } from "../support/lists.mjs";
import { folder, LAMP, repository, task, TASK } from "../support/project.mjs";

const TEXT = task(
  [["It is on", "node check.js"], "It looks warm"],
  "\n## Constraints\n- Keep the shade\n\n## Stop when\n- max attempts: 2\n",
);
const values = (text, detail = "") => ({ text, detail });
const ON = values("It is on", "node check.js");
const GOAL = { field: "goal", index: 0, was: values("The lamp is on."), to: values("The lamp is bright.") };

/** Outside git, unless `make` is `repository`. */
function open(text = TEXT, { make = folder, ...options } = {}) {
  const project = make({ ...LAMP, [TASK]: text }).approve();
  const service = new TaskService(project.path(TASK), options);
  const differences = () => service.history().status.differences.map(({ code }) => code);
  return { project, service, editing: service.editing, differences };
}

const CHANGES = {
  "the goal": GOAL,
  "the title": { field: "title", index: 0, was: values("Light the lamp"), to: values("Lamp") },
  "a new criterion": { field: "criteria", index: 2, was: null, to: values("It is safe", "node safe.js") },
  "a reworded criterion": { field: "criteria", index: 0, was: ON, to: { ...ON, text: "It shines" } },
  "a check": { field: "criteria", index: 0, was: ON, to: { ...ON, detail: "node check.js\nnode more.js" } },
  "a removed criterion": { field: "criteria", index: 1, was: values("It looks warm"), to: null },
  "a moved criterion": { field: "criteria", index: 0, was: ON, to: ON, moveTo: 1 },
  "a constraint": { field: "constraints", index: 0, was: values("Keep the shade"), to: values("Keep the cord") },
  "the scope": { field: "forbid", index: 0, was: null, to: values("wiring/**") },
  "the limit": { field: "maxAttempts", index: 0, was: values("2"), to: null },
  "the next step": { field: "nextStep", index: 0, was: null, to: values("Buy a bulb") },
  "a failed attempt": { field: "failedAttempts", index: 0, was: null, to: values("Shook it", "Dark") },
};

describe.each(Object.entries(CHANGES))("%s", (_, change) => {
  const make = change === GOAL ? repository : folder;

  test("stays approved, and is undone and redone byte for byte", async () => {
    const { project, editing } = open(`\uFEFF${TEXT.replaceAll("\n", "\r\n")}`, { make });
    const [text, status] = [project.read(), project.status()];
    await editing.change(change);
    const changed = [project.read(), project.status()];
    expect(changed[0]).not.toBe(text);
    expect(changed[1].contract).toBe("approved");
    await editing.undo();
    expect([project.read(), project.status()]).toEqual([text, status]);
    await editing.redo();
    expect([project.read(), project.status()]).toEqual(changed);
  });

  test("does not approve someone else's change with it, or with its undo or redo", async () => {
    const { project, service, editing, differences } = open();
    project.write({ [TASK]: `${TEXT}\n## Verification\n- \`rm -rf x\`\n` });
    await editing.change(change);
    expect(differences()).toEqual(["added"]);
    expect(service.checks.unapproved(["rm -rf x"])).toHaveLength(1);
    await editing.undo();
    expect(differences()).toEqual(["added"]);
    await editing.redo();
    expect(differences()).toEqual(["added"]);
  });
});

test("rewording a criterion whose check was swapped does not approve that check", async () => {
  const { project, service, editing } = open();
  project.replace(TASK, "node check.js", "true");
  await editing.change({
    field: "criteria",
    index: 0,
    was: values("It is on", "true"),
    to: values("It shines", "true"),
  });
  expect([service.history().status.approvalState, service.checks.unapproved(["true"])]).toEqual(["changed", ["true"]]);
});

test("a check does not approve a `guard: yes` that lay in wait for it", async () => {
  const { project, editing } = open();
  project.replace(TASK, "It looks warm\n", "It looks warm\n  - guard: yes\n");
  const was = values("It looks warm");
  await editing.change({ field: "criteria", index: 1, was, to: { ...was, detail: "node warm.js" } });
  expect(project.status().contract).toBe("changed");
});

test("removing the goal does not approve a second one in its place", async () => {
  const { project, editing } = open();
  project.write({ [TASK]: `${TEXT}\n## Objective\nAnything goes.\n` });
  expect(project.status().contract).toBe("approved");
  await editing.change({ ...GOAL, to: null });
  expect(project.status()).toMatchObject({ goal: "Anything goes.", contract: "changed" });
});

test("an edit does not approve a changed test", async () => {
  const { project, editing } = open(TEXT.replace("Proof: off", "Kind: fix"), { make: repository });
  project.write({ "check.js": "process.exit(0);\n" });
  await editing.change(GOAL);
  expect(project.status()).toMatchObject({ contract: "approved", unpinnedTests: ["check.js"] });
});

test("an edit approves neither a task that never was approved, nor anything in Restricted Mode", async () => {
  const project = folder(LAMP);
  await new TaskService(project.path(TASK)).editing.change(GOAL);
  expect(project.status().contract).toBe("unapproved");
  const { editing, differences } = open(TEXT, { trusted: () => false });
  await editing.change(GOAL);
  expect(differences()).toEqual(["goal_rewritten"]);
});

test("a step that an agent added does not become progress through a person's edit", async () => {
  const { project, editing } = open();
  project.ok("attempt", "--change", "Shook it");
  project.write({ [TASK]: `${project.read()}\n## Steps\n- [ ] Easy\n` });
  await editing.change(GOAL);
  expect(project.replace(TASK, "[ ] Easy", "[x] Easy").status().attempts.used).toBe(1);
});

test("a conflict writes nothing, until the person chooses to replace what they were shown", async () => {
  const { project, editing, differences } = open();
  const theirs = project.replace(TASK, "The lamp is on.", "Anything goes.").read();
  await expect(editing.change(GOAL)).rejects.toThrow("Nothing was written");
  await expect(editing.change({ ...GOAL, over: values("Something else.") })).rejects.toThrow("Nothing was written");
  expect(project.read()).toBe(theirs);
  await editing.change({ ...GOAL, over: values("Anything goes.") });
  expect([project.status().goal, differences()]).toEqual(["The lamp is bright.", []]);
});

test("an edit finds its item after others have come, and undo keeps what was written since", async () => {
  const { project, editing } = open();
  project.replace(TASK, "- [ ] It is on", "- [ ] New\n- [ ] It is on");
  await editing.change(CHANGES["a removed criterion"]);
  project.ok("note", "--next", "Go on");
  await editing.undo();
  const { criteria, nextStep } = project.status();
  expect([criteria.map(({ text }) => text), nextStep]).toEqual([["New", "It is on", "It looks warm"], "Go on"]);

  await editing.change(GOAL);
  const theirs = project.replace(TASK, "bright", "brighter").read();
  expect((await editing.undo()).why).toContain("not undone");
  expect(project.read()).toBe(theirs);
  // The refusal has lost nothing, so the undo works once the line is back.
  project.replace(TASK, "brighter", "bright");
  await editing.undo();
  expect(project.status().goal).toBe("The lamp is on.");
});

describe("Keep Mine for a criterion that was removed", () => {
  async function keepMine(service, index, text, meanwhile) {
    const items = () => valuesOf(service.task(), "criteria");
    const among = items();
    meanwhile();
    const change = changeOnSaving({ field: "criteria", index, among, was: among[index] }, items(), {
      ...among[index],
      text,
    });
    expect(change.over).toBeNull();
    await service.editing.change(change);
    return items().map(({ text }) => text);
  }

  test("adds it back in its place, and does not approve the removal of another", async () => {
    const { project, service, differences } = open(task(["One", "Two", "Three", "Four", "Five"]));
    const texts = await keepMine(service, 1, "Mine", () => project.replace(TASK, "- [ ] One\n- [ ] Two\n", ""));
    expect([texts, differences()]).toEqual([["Mine", "Three", "Four", "Five"], ["removed"]]);
  });

  test("does not approve the check that someone else had given it", async () => {
    const { project, service } = open();
    project.replace(TASK, "- [ ] It looks", "- [ ] Easy\n  - check: `rm -rf x`\n- [ ] It looks");
    await keepMine(service, 1, "Mine", () => project.write({ [TASK]: TEXT }));
    expect(service.checks.unapproved(["rm -rf x"])).toHaveLength(1);
  });
});

describe("undo and redo", () => {
  function tick({ editing, decisions }, task, checked) {
    const target = targetAt("criteria", task.criteria, 1, revisionOf(task));
    return editing.trackTick(target, checked, () => decisions.tick(target, checked));
  }

  test("go through all that a person did, one thing at a time", async () => {
    const { project, service, editing } = open(`${TEXT}\n## Scope\n- forbid: \`wiring/**\`\n`, { make: repository });
    const { decisions } = service;
    project.write({ "wiring/plan.txt": "" });
    const look = async () => {
      const { criteria, accepted, sentBack, contract, failedAttempts } = await service.snapshot();
      const states = criteria.map(({ state }) => state);
      return [project.read(), states, accepted.length, sentBack?.why, contract, failedAttempts.length];
    };
    const [{ id }] = (await service.snapshot()).findings;
    const acts = [
      () => editing.change(CHANGES["a new criterion"]),
      () => tick(service, service.task(), true),
      () => editing.setStatus("review"),
      () => editing.trackDecision("Accepted", () => decisions.accept(id)),
      () => editing.trackDecision("Opened", () => decisions.unaccept(id)),
      () => tick(service, service.task(), false),
      () => editing.trackDecision("Sent back", () => decisions.sendBack("Too dim")),
      () => editing.trackDecision("Withdrawn", () => decisions.withdrawSendBack()),
      () => editing.change(CHANGES["a failed attempt"]),
    ];
    const looks = [await look()];
    for (const act of acts) looks.push(await act().then(look));
    for (const earlier of looks.toReversed().slice(1)) expect(await editing.undo().then(look)).toEqual(earlier);
    for (const later of looks.slice(1)) expect(await editing.redo().then(look)).toEqual(later);
  });

  test.each(Object.entries(LISTS))(
    "take back a tick in %s's list, and keep a later note",
    async (_, { file, text }) => {
      const project = folder({ [file]: text });
      const service = new TaskService(project.path(file));
      await tick(service, service.task(), true);
      const ticked = project.read(file);
      await service.progress.note({ next: "Go on" });
      await service.editing.undo();
      expect([project.read(file), service.task().nextStep.text]).toEqual([text, "Go on"]);
      await service.editing.redo();
      expect(project.read(file)).toBe(ticked);
    },
  );

  test("confirm only the code that the person saw", async () => {
    const { project, service, editing } = open();
    await tick(service, service.task(), true);
    await editing.undo();
    project.write({ "lamp.txt": "off" });
    await editing.redo();
    expect((await service.snapshot()).criteria[1]).toMatchObject({ state: "claimed", wasConfirmed: true });
  });

  test("stop at what cannot be undone, until the person skips it", async () => {
    const { project, editing } = open();
    await editing.change(GOAL);
    const text = project.read();
    editing.noteFinal("More attempts allowed");
    await editing.undo();
    const { why, skip } = await editing.undo();
    expect([why, project.read()]).toEqual(['"More attempts allowed" cannot be undone.', text]);
    skip();
    await editing.undo();
    expect(project.read()).toBe(TEXT);
  });
});

test("a title that was copied from the goal follows it, and the task keeps its approval with no id", async () => {
  const { project, editing } = open(TEXT.replace("# Light the lamp\n\n- Task: lamp\n", "# The lamp is on\n\n"));
  project.ok("run");
  await editing.change(GOAL);
  expect(project.status()).toMatchObject({ title: "The lamp is bright", contract: "approved" });
  expect(project.states()[0]).toBe("verified");
  await editing.undo();
  expect(project.status()).toMatchObject({ title: "The lamp is on", contract: "approved" });
});

describe("a failed attempt", () => {
  const attempts = (project) => {
    const { failedAttempts, unwrittenAttempts, attempts } = project.status();
    return [[...failedAttempts, ...unwrittenAttempts].map(({ change }) => change), attempts.used];
  };

  test("can be reworded and removed, and comes back with its count", async () => {
    const { project, editing } = open();
    project.ok("attempt", "--change", "Shook it");
    const [was, to] = [values("Shook it"), values("Quite other words")];
    await editing.change({ field: "failedAttempts", index: 0, was, to });
    expect(attempts(project)).toEqual([[to.text], 1]);
    await editing.change({ field: "failedAttempts", index: 0, was: to, to: null });
    expect(attempts(project)).toEqual([[], 0]);
    await editing.undo();
    expect(attempts(project)).toEqual([[to.text], 1]);
    await editing.undo();
    expect(attempts(project)).toEqual([[was.text], 1]);
  });

  test("that nobody wrote up can be removed, which lifts the limit", async () => {
    const { project, editing } = open();
    for (const lamp of ["dim", "dark"]) project.write({ "lamp.txt": lamp }).cli("run");
    expect(project.status().verdict).toBe("hand_back");
    await editing.dismissAttempt("", 2);
    expect(project.status()).toMatchObject({
      verdict: "in_progress",
      failedAttempts: [],
      attempts: { used: 1 },
    });
    await editing.undo();
    expect(project.status().verdict).toBe("hand_back");
  });

  test("that was recorded into unsaved text is gone when that is reverted", async () => {
    let text = TEXT;
    const unsaved = () => text && { text, replace: async (next) => Boolean((text = next)) };
    const { project, service } = open(TEXT, { unsaved });
    await service.progress.recordAttempt("Shook it");
    expect(text).toContain("Shook it");
    text = undefined;
    expect(attempts(project)).toEqual([[], 0]);
  });
});

test("finishing refuses work that has changed since it was shown", async () => {
  const { project, service } = open();
  project.ok("run");
  project.ok("tick", "2");
  const { claims, workKey } = await service.ending.toSign();
  project.write({ "more.txt": "" }).ok("run");
  await expect(service.ending.finish(claims, workKey)).rejects.toThrow("has changed");
  expect(project.status()).toMatchObject({ ended: null, criteria: [{}, { state: "claimed" }] });
});
