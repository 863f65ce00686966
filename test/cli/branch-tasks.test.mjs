import { expect, test } from "vitest";
import { Project, repository, scratchFolder, TASK } from "../support/project.mjs";
import { forgeRecord, gate } from "../support/pull-request.mjs";

const init = (project, name) =>
  /Created (\S+)\. /.exec(project.ok("init", `Add ${name}`, "--criterion", "It is there", "--check", `ls ${name}`))[1];

function finish(project, name) {
  project
    .approve()
    .write({ [name]: "" })
    .ok("run");
  project.ok("finish", "--yes");
  return project.commit(name);
}

function startBranch(project, name) {
  project.git("switch", "--create", name, "main");
  return init(project, name);
}

/** As a task arrives that was finished on another machine. */
const withFinishedTask = () => {
  const project = repository({});
  return forgeRecord(project, init(project, "first")).commit();
};

const records = (project) => project.git("grep", "-l", "Finished at").split("\n");

test("two branches of a project with no task merge, and both records stay", () => {
  const project = repository({});
  expect(startBranch(project, "a")).toBe(TASK);
  forgeRecord(project).commit();
  expect(startBranch(project, "b")).toBe("add-b.task.md");
  forgeRecord(project, "add-b.task.md").commit();
  project.git("switch", "main");
  project.git("merge", "a");
  project.git("merge", "b");
  expect(records(project)).toEqual([TASK, "add-b.task.md"]);
  expect([init(project, "c"), project.status().id, records(project).length]).toEqual(["add-c.task.md", "add-c", 2]);
});

test("two clones that start from a finished task pass the gate, merge, and keep all three records", () => {
  const origin = withFinishedTask();
  const [a, b] = ["a", "b"].map((name) => {
    const clone = new Project();
    clone.git("clone", origin.dir, ".");
    expect(startBranch(clone, name)).toBe(`add-${name}.task.md`);
    return clone;
  });
  expect(gate(finish(a, "a"))).toMatchObject({ code: 0, out: expect.stringContaining("1 criterion proven") });
  forgeRecord(b, "add-b.task.md").commit();
  for (const clone of [a, b]) clone.git("push", "origin", "HEAD");
  for (const name of ["a", "b"]) origin.git("merge", name);
  expect(records(origin)).toEqual([TASK, "add-a.task.md", "add-b.task.md"]);
});

test("the task in use follows the branch, into a worktree too", () => {
  const project = withFinishedTask();
  for (const name of ["a", "b"]) [startBranch(project, name), project.commit()];
  project.git("merge", "a");
  const idOn = (branch) => [project.git("switch", branch), project.status().id][1];
  expect(["a", "b", "main"].map(idOn)).toEqual(["add-a", "add-b", "add-first"]);
  const worktree = new Project(scratchFolder());
  project.git("worktree", "add", worktree.dir, "a");
  expect(worktree.status().id).toBe("add-a");
});

test("a second worktree's task does not take the path of the first's uncommitted one", () => {
  const project = repository({});
  const files = ["a", "b"].map((name) => {
    const worktree = new Project(scratchFolder());
    project.git("worktree", "add", "-b", name, worktree.dir);
    return init(worktree, name);
  });
  expect(files).toEqual([TASK, "add-b.task.md"]);
});

test("a branch's open task is not pushed aside, and is restored if deleted", () => {
  const project = repository({});
  init(project, "first");
  finish(project, "first").ok("use", TASK);
  const file = startBranch(project, "a");
  expect(project.approve().cli("init", "Other")).toMatchObject({
    code: 2,
    err: expect.stringContaining(`${file} exists`),
  });
  project.remove(file);
  project.ok("restore");
  expect(project.status()).toMatchObject({ file, contract: "approved" });
});

test.each([
  ["on the default branch", () => {}],
  [
    "where CI calls verify",
    (p) => p.write({ ".github/workflows/a.yml": "run: npx taskstate verify" }).commit().git("switch", "-c", "a"),
  ],
  [
    "where git ignores it",
    (p) => [p.git("rm", "--cached", TASK), p.write({ ".gitignore": TASK }).commit().git("switch", "-c", "a")],
  ],
])("%s the usual file is used again", (_, prepare) => {
  const project = withFinishedTask();
  prepare(project);
  expect(init(project, "next")).toBe(TASK);
});
