// A task belongs to its repository: its approval and history hold in every worktree, and can be adopted after a move.
import fs from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { Project, repository, scratchFolder, TASK, task, worktreeOf } from "../support/project.mjs";
import { LAMP } from "../support/shell-lamp.mjs";
import { fixTotal, shop } from "../support/shop.mjs";

const lamp = (files) => repository({ ...LAMP, "lamp.txt": "off", ...files });

function tryLamp(project, text) {
  project.write({ "lamp.txt": text }).cli("run");
  return project;
}

describe.each([
  ["beside the project", undefined],
  ["inside the project", ".claude/worktrees/w"],
])("a new worktree %s", (_, folder) => {
  test("is approved, refuses a swapped check, is judged on its own code, and its pass holds once merged", () => {
    const main = lamp().approve();
    const linked = worktreeOf(main, "w", folder);
    expect(linked.replace(TASK, "sh check.sh", "true").cli("run").code).toBe(3);
    tryLamp(linked.write({ [TASK]: LAMP[TASK] }), "on");
    expect(linked.status()).toMatchObject({ contract: "approved", verdict: "done" });
    expect(main.states()).toEqual(["open"]);
    linked.commit();
    main.git("merge", "w");
    main.git("worktree", "remove", "--force", linked.dir);
    expect(main.status().verdict).toBe("done");
  });
});

describe("what one agent tried", () => {
  const two = () => {
    const main = lamp({ [TASK]: task([["It is on", "sh check.sh"]]) }).approve();
    return { main, one: worktreeOf(main, "one"), other: worktreeOf(main, "other") };
  };

  describe("and wrote up", () => {
    let main, one, other;

    beforeAll(() => {
      ({ main, one, other } = two());
      tryLamp(one, "dim").ok("attempt", "--change", "Dimmed it");
    });

    test("is known in a new worktree, with its patch, and so is what was only typed into the file", () => {
      const written = one.read();
      one.write({ [TASK]: `${written}- Shook it\n` });
      const linked = worktreeOf(main, "w", ".claude/worktrees/w");
      const prompt = linked.ok("resume");
      one.write({ [TASK]: written });
      expect(prompt).toContain("Dimmed it (in another worktree)");
      expect(prompt).toContain("Shook it (in another worktree)");
      expect(linked.read(/patch: (\S+)/.exec(prompt)[1])).toContain("+dim");
      expect(linked.status()).toMatchObject({ attempts: { used: 1 }, criteria: [{ state: "open" }] });
    });

    test("is a finding when the other repeats it", () => {
      expect(other.write({ "lamp.txt": "dim" }).status().findings).toMatchObject([{ kind: "repeated_attempt" }]);
    });

    test("counts once, also after its branch is merged", () => {
      one.write({ "lamp.txt": "off" }).commit();
      main.git("merge", "one");
      expect(main.status()).toMatchObject({ attempts: { used: 1 }, unwrittenAttempts: [] });
    });
  });

  test("is not the other's failure or write-up, and reaches its prompt even after the worktree is removed", () => {
    const { main, one, other } = two();
    tryLamp(other, "red");
    tryLamp(one, "dim");
    other.ok("attempt", "--change", "Painted it");
    expect(other.read()).toContain("lamp is red");
    expect(other.ok("resume")).toContain("> + dim");
    main.git("worktree", "remove", "--force", one.dir);
    expect(other.ok("resume")).toContain("> + dim");
    const status = other.status();
    expect(status).toMatchObject({
      attempts: { used: 2 },
      findings: [{ message: expect.stringContaining("Painted it") }],
    });
    expect(other.read(status.criteria[0].lastRun.log)).toContain("lamp is red");
  });
});

test("a program that one worktree lacks does not stop another", () => {
  const main = lamp({ [TASK]: task([["It is on", "no-such-lamp-tester"]]) }).approve();
  const linked = worktreeOf(main, "w");
  linked.cli("run");
  expect([linked.status().verdict, main.status().verdict]).toEqual(["hand_back", "in_progress"]);
});

describe("an edit that is approved in one worktree", () => {
  test("leaves the others approved, and holds wherever it is merged", () => {
    const main = lamp().approve();
    const [one, other] = [worktreeOf(main, "one"), worktreeOf(main, "other")];
    one.replace(TASK, "The lamp is on.", "The lamp shines.").approve().commit();
    expect([main, one, other].map((each) => each.status().contract)).toEqual(["approved", "approved", "approved"]);
    main.git("merge", "one");
    expect(main.status().contract).toBe("approved");
    expect(one.replace(TASK, "shines", "is on").status().contract).toBe("changed");
  });
});

describe("tasks with the same title and no id", () => {
  const untitled = (goal) => ({
    [TASK]: task([[goal, "sh check.sh"]])
      .replace("- Task: lamp\n", "")
      .replace("The lamp is on.", goal),
  });

  test("are two tasks if they ask for other work, but rewriting one that has been worked on is a change", () => {
    const main = tryLamp(lamp(untitled("Light")).approve(), "dim");
    const linked = worktreeOf(main, "w");
    expect(linked.status().contract).toBe("approved");
    expect(linked.write(untitled("Paint")).status()).toMatchObject({
      contract: "unapproved",
      notices: [],
      unwrittenAttempts: [],
    });
    tryLamp(linked.write(untitled("Light")), "red");
    expect(linked.write(untitled("Paint")).status().contract).toBe("changed");
  });
});

test("a worktree's approval reaches the main checkout, and a bare repository's other worktrees", () => {
  const main = lamp();
  worktreeOf(main, "w").approve();
  expect(main.status().contract).toBe("approved");
  const bare = new Project();
  bare.git("clone", "--bare", main.dir, ".");
  worktreeOf(bare, "one").approve();
  expect(worktreeOf(bare, "other").status().contract).toBe("approved");
});

test("a clone, a copy of a worktree, and a folder that claims to own the worktree start unapproved", () => {
  const main = lamp();
  const linked = worktreeOf(main, "w").approve();
  const [clone, copy] = [new Project(), new Project()];
  clone.git("clone", main.dir, ".");
  clone.write({ ".git/worktrees/w/gitdir": `${linked.path(".git")}\n` });
  fs.cpSync(linked.dir, copy.dir, { recursive: true });
  expect([clone.status().contract, copy.status().contract]).toEqual(["unapproved", "unapproved"]);
});

test("list shows each other worktree's task, on that worktree's code", () => {
  const main = repository({ "lamp.txt": "off", "check.sh": LAMP["check.sh"] })
    .write({ [TASK]: LAMP[TASK] })
    .approve();
  const linked = tryLamp(worktreeOf(main, "w"), "on");
  linked.ok("take", "--as", "Ada", "lamp");
  const place = { heldBy: "Ada", worktree: fs.realpathSync(linked.dir), branch: "w" };
  expect(JSON.parse(main.ok("list", "--json"))).toMatchObject({
    tasks: [{ verdict: "in_progress", ...place }],
    worktreeTasks: [{ verdict: "done", ...place }],
  });
});

describe("after the project is moved", () => {
  function moved(project) {
    const dir = path.join(scratchFolder(), "moved");
    fs.renameSync(project.dir, dir);
    return new Project(dir);
  }

  test("one step, which only a person takes, brings back every task's approval and history", () => {
    const before = lamp({ "docs/door.task.md": task(["It shuts"]).replace("Task: lamp", "Task: door") }).approve();
    before.ok("approve", "--yes", "--file", "docs/door.task.md");
    const log = tryLamp(before, "dim").ok("log");
    const project = moved(before);
    expect(project.cli("adopt").code).toBe(3);
    expect(project.cliWith({ env: { CLAUDECODE: "1" } }, "adopt", "--yes").code).toBe(3);
    expect(project.status()).toMatchObject({ contract: "unapproved", adoptable: true });
    expect(project.ok("status")).toContain("taskstate adopt");
    project.ok("adopt", "--yes");
    expect(project.status()).toMatchObject({ contract: "approved", adoptable: false, attempts: { used: 1 } });
    expect(project.status("--file", "docs/door.task.md").contract).toBe("approved");
    expect(project.ok("log")).toBe(log);
  });

  test("a neighbour with the same id is not taken for a former place", () => {
    const project = lamp({ "other.task.md": LAMP[TASK] }).approve();
    expect(project.status("--file", "other.task.md").adoptable).toBe(false);
  });
});

describe("work that was rebased, and then merged by a fast-forward", () => {
  function merged(main, work) {
    const linked = worktreeOf(main.approve(), "w");
    main.write({ "notes.txt": "Other work" }).commit();
    work(linked).commit();
    linked.git("rebase", "main");
    main.git("merge", "--ff-only", "w");
    linked.cli("run");
    return linked.status();
  }

  test("keeps its findings", () => {
    const weaken = (linked) => linked.replace("test/label.test.js", 'test("', 'test.skip("').write({ "x.test.js": "" });
    expect(merged(shop([["Totals add up", "true"]], { proof: false }), weaken).findings).toMatchObject([
      { kind: "weakened_test" },
    ]);
  });

  test("keeps its proof", () => {
    const main = shop([["Totals add up", "grep -qF 'a + b' src/shop.js"]]);
    expect(merged(main, fixTotal).verdict).toBe("done");
  });
});

test("the first checkout's edit binds the others; a worktree's cancel ends the task there, and a finish everywhere", () => {
  const main = lamp().approve();
  const [linked, cancelled] = [tryLamp(worktreeOf(main, "w"), "on"), worktreeOf(main, "other")];
  cancelled.ok("cancel", "--yes");
  expect([cancelled.status().ended.how, main.status().ended]).toEqual(["cancel", null]);
  main.replace(TASK, "max attempts: 2", "max attempts: 5").approve();
  expect(linked.status()).toMatchObject({
    contract: "changed",
    notices: [expect.stringContaining("newer version was approved")],
  });
  linked.ok("restore");
  linked.ok("finish", "--yes");
  expect(main.ok("status")).toMatch(/Finished in another worktree[^]*only once you merge it/);
  expect(linked.status()).toMatchObject({
    contract: "approved",
    attempts: { max: 5 },
    notices: [],
    ended: { how: "finish" },
  });
});
