import { definitionOf } from "../../src/core/approval/definition";
import { describe, expect, test } from "vitest";
import { baseFiles, findBase } from "../../src/core/code/io/base";
import { TaskHistory } from "../../src/core/history/task-history";
import { readTask } from "../../src/core/task/read";
import { commitsSinceTaskBegan } from "../../src/core/code/io/task-start";
import { readTree } from "../../src/core/code/io/working-tree";
import { differingFiles } from "../../src/core/code/tree";
import { Project, repository, task, TASK } from "../support/project.mjs";

const LAMP_TASK = task(["It is on"]);
const OLD_TASK = LAMP_TASK.replace("Task: lamp", "Task: fuse");

const approvalOf = (project) => ({
  kind: "approve",
  source: LAMP_TASK,
  contract: definitionOf(readTask(LAMP_TASK).task),
  head: project.git("rev-parse", "HEAD"),
});
const baseOf = async (project, decisions) =>
  findBase(project.dir, await readTree(project.dir), new TaskHistory(readTask("").task, decisions), TASK);

function cloneOf(origin, ...options) {
  const clone = new Project();
  clone.git("clone", ...options, `file://${origin.dir}`, ".");
  return clone;
}

describe("with several main branches", () => {
  /** Each script starts on `master`, which has one commit after `main`. */
  const twoMains = (script) => {
    const project = repository({ "a.txt": "" });
    project.git("checkout", "-b", "master");
    project
      .write({ "other.txt": "" })
      .commit()
      .write({ [TASK]: LAMP_TASK });
    project.shell(`set -e; save() { git add --all; git commit -q --allow-empty -m Work; }; ${script}`);
    return project;
  };

  test.each([
    ["on one of them", "true", "master"],
    ["on a branch from the later one", "git checkout -qb work; save", "master"],
    ["on a branch from the earlier one", "git checkout -qb work main; save", "main"],
    ["on a branch from develop", "git branch -m develop; git checkout -qb work; save", "develop"],
    ["on the only one", "git branch -qD main; save", "master"],
    ["on one that has the task", "save", "main"],
    ["on one that has the task, with packed refs", "save; git pack-refs --all", "main"],
    [
      "on one that has the task, beside a remote's",
      "save; git update-ref refs/remotes/upstream/main main; git branch -qD main",
      "upstream/main",
    ],
    ["on a branch that one of them has merged", "git checkout -qb work; save; git branch develop", "main"],
  ])("the base %s is the same before and after approval", async (_, script, base) => {
    const project = twoMains(script);
    const bases = [await baseOf(project, []), await baseOf(project, [approvalOf(project)])];
    expect(bases.map(({ commit }) => commit)).toEqual(Array(2).fill(project.git("rev-parse", base)));
  });

  test("what is merged in from the later one is not the task's change", async () => {
    const project = twoMains("git checkout -qb work; save");
    const approval = approvalOf(project);
    project.shell(
      "git checkout -q master; git commit -q --allow-empty -m Other; git checkout -q work; git merge -m M master",
    );
    expect((await baseOf(project, [approval])).commit).toBe(project.git("rev-parse", "master"));
  });

  test.each(["git branch develop", "git checkout -qb trunk"])("`%s` hides no work", async (hide) => {
    const project = twoMains("git checkout -qb work");
    const approval = approvalOf(project);
    project.shell(`git commit -q --allow-empty -m Work; ${hide}`);
    expect((await baseOf(project, [approval])).commit).toBe(approval.head);
  });
});

describe("whose commit it is", () => {
  /** In each script, `work` commits mine.txt in a worktree, `drop` removes that, and `colleague` commits theirs.txt. */
  const STEPS = `set -e
    save() { git add --all; git commit -qm "$1"; }
    work() { git worktree add -q -b w ../w; (cd ../w; echo 1 > mine.txt; save Mine); }
    drop() { git worktree remove ../w; git branch -qD w; }
    server() { (cd ../origin; "$@"); }
    colleague() { echo "$1" >> ../origin/theirs.txt; server save Theirs; }`;

  test.each([
    ["merged and pushed", "work; git merge w; drop; git push"],
    ["merged with a commit and pushed", "work; git merge --no-ff -m M w; drop; git push"],
    ["pushed between two pulls", "colleague; git pull; work; git merge w; drop; git push; colleague; git pull"],
    ["pulled from this repository", "work; git pull . w; drop; git push; colleague; git pull"],
    ["pushed from the worktree", "work; git push origin w:main; drop; colleague; git pull"],
    ["fetched back on a new branch", "work; git merge w; drop; git push; server git branch b; git fetch"],
    ["fast-forwarded by a server", "work; git push origin w; drop; server git merge w; git pull"],
    ["merged by a server", "work; git push origin w; drop; colleague; server git merge -m M w; git pull"],
    ["squashed by a server", "work; git push origin w; drop; server git merge --squash w; server save S; git pull"],
    ["rebased onto a fetch", "work; git merge w; drop; colleague; git fetch; git rebase origin/main; git push"],
    ["rebased onto a cloned branch", "work; git merge w; drop; git rebase origin/release"],
    ["merged with a fetch", "work; git merge w; drop; colleague; git fetch; git merge -m M origin/main"],
    ["merged by a pull from a URL", "work; git merge w; drop; colleague; git pull --no-rebase --no-edit ../origin"],
    ["rebased by a pull from a URL", "work; git merge w; drop; colleague; git pull --rebase ../origin"],
    ["pushed with no reflog left", "work; git merge w; drop; git push; git reflog expire --expire=all --all"],
  ])("the task's work, %s, stays its only change", async (_, script) => {
    const both = new Project();
    both.shell(`${STEPS}
      git init -q origin; cd origin; echo 0 > theirs.txt; save Start
      git config receive.denyCurrentBranch updateInstead
      git switch -qc release; echo 1 > release.txt; save Release; git switch -q main
      git clone -q . ../mine`);
    const mine = both.at("mine");
    const decisions = [approvalOf(mine)];
    mine.shell(`exec 2>&1; ${STEPS}\n${script}`);
    const tree = await readTree(mine.dir);
    const before = await baseFiles(mine.dir, await baseOf(mine, decisions), tree);
    expect(differingFiles(before, tree.files)).toEqual(["mine.txt"]);
  });
});

describe("a history that is too short", () => {
  const twoCommits = (files) => repository({ "a.txt": "" }).write(files).commit();

  test("a shallow clone that starts within the task is, until it is deepened or a person picks a base", async () => {
    const clone = cloneOf(twoCommits({ [TASK]: LAMP_TASK }).commit(), "--depth=1");
    const approval = approvalOf(clone);
    clone.replace(TASK, "[ ]", "[x]").commit();
    expect((await baseOf(clone, [])).tooShort).toBe(true);
    expect((await baseOf(clone, [approval])).tooShort).toBe(true);
    expect((await baseOf(clone, [approval, { kind: "base", commit: approval.head }])).tooShort).toBeUndefined();
    clone.git("fetch", "--deepen=2");
    expect((await baseOf(clone, [approval])).tooShort).toBeUndefined();
  });

  test.each([
    ["was started afterwards", () => twoCommits({})],
    ["replaced an earlier one", () => twoCommits({ [TASK]: OLD_TASK })],
    ["is in the very first commit", () => repository({ [TASK]: LAMP_TASK })],
  ])("a clone of depth 1 is not, if the task %s", async (_, origin) => {
    const clone = cloneOf(origin(), "--depth=1")
      .write({ [TASK]: LAMP_TASK })
      .commit();
    expect((await baseOf(clone, [approvalOf(clone)])).tooShort).toBeUndefined();
  });

  test("a recorded commit that is gone is, unless an older one stands in", async () => {
    const project = repository({ "a.txt": "" });
    const early = approvalOf(project);
    const late = approvalOf(project.write({ [TASK]: LAMP_TASK }).commit());
    const gone = "1".repeat(40);
    const chosen = { kind: "base", commit: gone, head: gone };
    expect((await baseOf(project, [{ ...approvalOf(project), head: gone }])).tooShort).toBe(true);
    expect((await baseOf(project, [late, chosen])).tooShort).toBe(true);
    expect(await baseOf(project, [early, chosen])).toEqual({ commit: early.head, since: early.head });
  });
});

describe("commits since the task began", () => {
  async function subjects(project, file = TASK, knownAt = undefined) {
    const isThisTask = (text) => text.includes("Task: lamp");
    const commits = await commitsSinceTaskBegan(project.dir, file, await baseOf(project, []), isThisTask, knownAt);
    return commits.map(({ subject }) => subject);
  }

  test("are those that changed code, from the task's first commit up to the base", async () => {
    const project = repository({ "a.txt": "" });
    project.write({ [TASK]: OLD_TASK, "a.txt": "1" }).commit("Earlier task");
    project.write({ [TASK]: LAMP_TASK, "a.txt": "2" }).commit("Begin");
    project.replace(TASK, "[ ]", "[x]").commit("Tick");
    project.write({ "a.txt": "3" }).commit("Skip: for now");
    project.git("mv", TASK, "[lamp].md");
    project.commit("Rename").git("switch", "--create", "work");
    project.write({ "a.txt": "4" }).commit("Reviewed");
    expect(await subjects(project, "[lamp].md")).toEqual(["Skip: for now", "Begin"]);
  });

  test("go by the file's creation while it is not committed", async () => {
    const project = repository({ "a.txt": "" }).write({ "a.txt": "1" }).commit("Before");
    expect(await subjects(project.write({ [TASK]: LAMP_TASK }))).toEqual([]);
    project.write({ "a.txt": "2" }).git("commit", "--all", "--message", "Skip");
    expect(await subjects(project)).toEqual(["Skip"]);
    expect(await subjects(project, TASK, new Date("2020-01-01"))).toEqual(["Skip", "Before"]);
  });

  test("leave out the repository's first commit", async () => {
    expect(await subjects(repository({ "a.txt": "", [TASK]: LAMP_TASK }))).toEqual([]);
  });
});
