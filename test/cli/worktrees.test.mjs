// A task belongs to its repository: its approval and history hold in every worktree, and can be adopted after a move.
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { LAMP, Project, repository, scratchFolder, TASK, task, worktreeOf } from "../support/project.mjs";
import { addTotalTest, fixTotal, shop } from "../support/shop.mjs";

const lamp = (files) => repository({ ...LAMP, "lamp.txt": "off", ...files });

function tryLamp(project, text) {
  project.write({ "lamp.txt": text }).cli("run");
  return project;
}

describe.each([
  ["beside the project", undefined],
  ["inside the project", ".claude/worktrees/w"],
])("a new worktree %s", (_, folder) => {
  test("is approved, knows what failed, and refuses a swapped check", () => {
    const main = tryLamp(lamp().approve(), "dim");
    main.ok("attempt", "--change", "Dimmed it");
    const linked = worktreeOf(main, "w", folder);
    expect(linked.status()).toMatchObject({
      contract: "approved",
      attempts: { used: 1 },
      criteria: [{ state: "open" }],
    });
    const prompt = linked.ok("resume");
    expect(prompt).toContain("Dimmed it (in another worktree)");
    expect(linked.read(/patch: (\S+)/.exec(prompt)[1])).toContain("+dim");
    expect(linked.replace(TASK, "node check.js", "true").cli("run").code).toBe(3);
    expect(linked.status().contract).toBe("changed");
  });

  test("is judged on its own code, and its pass holds once that code is merged", () => {
    const main = lamp().approve();
    const linked = tryLamp(worktreeOf(main, "w", folder), "on");
    expect([linked.status().verdict, main.states()]).toEqual(["done", ["open"]]);
    linked.commit();
    main.git("merge", "w");
    main.git("worktree", "remove", "--force", linked.dir);
    expect(main.status().verdict).toBe("done");
  });
});

describe("what one agent tried", () => {
  const two = () => {
    const main = lamp({ [TASK]: task([["It is on", "node check.js"]]) }).approve();
    return { main, one: worktreeOf(main, "one"), other: worktreeOf(main, "other") };
  };

  test("reaches the other's prompt with its change, also after its worktree is removed", () => {
    const { main, one, other } = two();
    tryLamp(one, "dim");
    expect(other.ok("resume")).toContain("> + dim");
    main.git("worktree", "remove", "--force", one.dir);
    expect(other.ok("resume")).toContain("> + dim");
    expect(tryLamp(other, "red").status()).toMatchObject({ attempts: { used: 2 }, findings: [] });
  });

  test("reaches it when it was only typed into the file", () => {
    const { one, other } = two();
    tryLamp(one, "dim").write({ [TASK]: `${one.read()}\n## Failed attempts\n- Shook it\n` });
    expect(other.ok("resume")).toContain("Shook it (in another worktree)");
  });

  test("is a finding when the other repeats it", () => {
    const { one, other } = two();
    tryLamp(one, "dim").ok("attempt", "--change", "Dimmed it");
    expect(other.write({ "lamp.txt": "dim" }).status().findings).toMatchObject([{ kind: "repeated_attempt" }]);
  });

  test("counts once, also after its branch is merged", () => {
    const { main, one } = two();
    tryLamp(one, "dim").ok("attempt", "--change", "Dimmed it");
    one.write({ "lamp.txt": "off" }).commit();
    main.git("merge", "one");
    expect(main.status()).toMatchObject({ attempts: { used: 1 }, unwrittenAttempts: [] });
  });

  test("is no failure of the other's code, and not the other's to write up", () => {
    const { one, other } = two();
    tryLamp(other, "red");
    tryLamp(one, "dim");
    other.ok("attempt", "--change", "Painted it");
    expect(other.read()).toContain("lamp is red");
    expect(other.read(other.status().criteria[0].lastRun.log)).toContain("lamp is red");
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

  test("binds the others if it was made where the task was first approved", () => {
    const main = lamp().approve();
    const linked = worktreeOf(main, "w");
    main.replace(TASK, "The lamp is on.", "The lamp shines.").approve();
    expect(linked.status().contract).toBe("changed");
    linked.ok("restore");
    expect(linked.status()).toMatchObject({ contract: "approved", goal: "The lamp shines." });
  });
});

test("a finish ends the task everywhere, and a worktree's cancel only there", () => {
  const main = lamp().approve();
  const [one, other] = [worktreeOf(main, "one"), worktreeOf(main, "other")];
  one.ok("cancel", "--yes");
  expect([one.status().ended.how, main.status().ended]).toEqual(["cancel", null]);
  tryLamp(other, "on").ok("finish", "--yes");
  expect(main.status().ended.how).toBe("finish");
});

describe("tasks with the same title and no id", () => {
  const untitled = (goal) => ({
    [TASK]: task([[goal, "node check.js"]])
      .replace("- Task: lamp\n", "")
      .replace("The lamp is on.", goal),
  });

  test("are two tasks if they ask for other work", () => {
    const main = tryLamp(lamp(untitled("Light")).approve(), "dim");
    const linked = worktreeOf(main, "w");
    expect(linked.status().contract).toBe("approved");
    expect(linked.write(untitled("Paint")).status()).toMatchObject({
      contract: "unapproved",
      notices: [],
      unwrittenAttempts: [],
    });
  });

  test("but rewriting one that has been worked on is a change", () => {
    const linked = tryLamp(worktreeOf(lamp(untitled("Light")).approve(), "w"), "dim");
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
  const main = repository({ "lamp.txt": "off", "check.js": LAMP["check.js"] })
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

  test("one step brings back every task's approval and history", () => {
    const before = lamp({ "docs/door.task.md": task(["It shuts"]).replace("Task: lamp", "Task: door") }).approve();
    before.ok("approve", "--yes", "--file", "docs/door.task.md");
    const log = tryLamp(before, "dim").ok("log");
    const project = moved(before);
    expect(project.status()).toMatchObject({ contract: "unapproved", adoptable: true });
    expect(project.ok("status")).toContain("taskstate adopt");
    project.ok("adopt", "--yes");
    expect(project.status()).toMatchObject({ contract: "approved", adoptable: false, attempts: { used: 1 } });
    expect(project.status("--file", "docs/door.task.md").contract).toBe("approved");
    expect(project.ok("log")).toBe(log);
  });

  test("only a person adopts", () => {
    const project = moved(lamp().approve());
    expect(project.cli("adopt").code).toBe(3);
    expect(project.cliWith({ env: { CLAUDECODE: "1" } }, "adopt", "--yes").code).toBe(3);
    expect(project.status().contract).toBe("unapproved");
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
    expect(merged(shop(undefined, { proof: false }), weaken).findings).toMatchObject([{ kind: "weakened_test" }]);
  });

  test("keeps its proof", () => {
    expect(merged(shop(), (linked) => addTotalTest(fixTotal(linked))).verdict).toBe("done");
  });
});

test("a finish says where its code is, and an older copy of the task says that it is one", () => {
  const main = lamp().approve();
  const linked = tryLamp(worktreeOf(main, "w"), "on");
  main.replace(TASK, "max attempts: 2", "max attempts: 5").approve();
  expect(linked.status().notices).toEqual([expect.stringContaining("newer version was approved")]);
  linked.ok("restore");
  linked.ok("finish", "--yes");
  expect(main.ok("status")).toMatch(/Finished in another worktree[^]*only once you merge it/);
  expect(linked.status()).toMatchObject({ notices: [], ended: { how: "finish" } });
});
