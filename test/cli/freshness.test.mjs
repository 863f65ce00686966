import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { readTree } from "../../src/core/code/io/working-tree";
import { differingFiles, fingerprintOf } from "../../src/core/code/tree";
import { TaskService } from "../../src/core/service";
import { folder, Project, repository, scratchFolder, task, TASK } from "../support/project.mjs";
import { onPosix } from "../support/systems.mjs";

const LAMP = { "lamp.txt": "on", [TASK]: task([["It is on", "grep -qx on lamp.txt"]]) };

function verified(project) {
  project.approve().cli("run");
  return project;
}

const result = (project) => (({ state, changed }) => [state, ...changed].join(" "))(project.status().criteria[0]);

const codeOf = (project) => new TaskService(project.path(TASK)).codeFiles();

/** Gives a function that lists the files by which a result from now on would be stale. */
async function watch(project) {
  const before = await codeOf(project);
  return async () => {
    const now = await codeOf(project);
    const files = differingFiles(before.ids, now.ids);
    expect(now.fingerprint === before.fingerprint).toBe(files.length === 0);
    return files;
  };
}

/** Edits a file, expects its name, and undoes the edit. */
async function expectTracked(project, file, name = file) {
  const changed = await watch(project);
  const before = project.read(file);
  project.write({ [file]: [...before].reverse().join("") });
  expect(await changed()).toEqual([name]);
  project.write({ [file]: before });
  expect(await changed()).toEqual([]);
}

test("an edit, a new file and a deletion make a result stale; undoing or committing does not", () => {
  const project = repository({ ...LAMP, "a.txt": "ab", ".gitignore": "*.log\n" }).write({ 'ü "new".txt': "cd" });
  fs.symlinkSync("a.txt", project.path("link"));
  verified(project).write({
    'ü "new".txt': "dc",
    "b.txt": "",
    "coverage/rules.js": "",
    "src/test-results/view.js": "",
  });
  project.remove("a.txt");
  expect(result(project)).toBe('stale a.txt b.txt coverage/rules.js src/test-results/view.js ü "new".txt');
  for (const file of ["b.txt", "coverage", "src"]) project.remove(file);
  project
    .write({ "a.txt": "ab", 'ü "new".txt': "cd" })
    .write({ "out.log": "", "__pycache__/a.pyc": "", "coverage/lcov.info": "", "other.task.md": "" })
    .ok("note", "--next", "x");
  expect(result(project)).toBe("verified");
  project.git("add", "link", 'ü "new".txt', TASK, "other.task.md");
  project.git("commit", "--message", "Same content");
  expect(result(project)).toBe("verified");
});

test("a same-size edit just after a commit is seen", async () => {
  const project = repository({ ...LAMP, "a.txt": "ab" });
  const changed = await watch(project);
  for (let round = 0; round < 3; round++) {
    project.write({ "a.txt": "ab" }).commit().write({ "a.txt": "ba" });
    expect(await changed()).toEqual(["a.txt"]);
  }
});

test.each(["--assume-unchanged", "--skip-worktree"])("a file marked %s is still watched", async (flag) => {
  const project = repository(LAMP);
  project.git("update-index", flag, "lamp.txt");
  await expectTracked(project, "lamp.txt");
});

test("line-end conversion does not make a commit look like a change", async () => {
  const project = repository({ ...LAMP, ".gitattributes": "* text=auto\n" }).write({ "a.txt": "a\r\nb\r\n" });
  const changed = await watch(project);
  project.commit();
  expect(await changed()).toEqual([]);
});

test("in a linked worktree", async () => {
  const [main, linked] = [repository(LAMP), new Project()];
  main.git("worktree", "add", linked.dir);
  await expectTracked(linked, "lamp.txt");
});

test("in a submodule, which is also reviewed", async () => {
  const project = repository(LAMP);
  project.git("submodule", "add", repository({ "a.txt": "ab" }).dir, "lib");
  await expectTracked(project.commit().approve(), "lib/a.txt");
  expect(project.write({ "lib/a.txt": "c" }).status().changes).toMatchObject([
    { file: "lib/a.txt", added: 1, removed: 1 },
  ]);
});

test("in a repository with no commit", async () => {
  const project = folder(LAMP);
  project.git("init");
  await expectTracked(verified(project), "lamp.txt");
  expect(project.commit().status().verdict).toBe("done");
});

test("for a task in a subfolder, narrowed by its inputs", async () => {
  const app = repository({ "app/lamp.txt": "on", [`app/${TASK}`]: LAMP[TASK], "shared.txt": "ab" }).at("app");
  const changedWith = async (scope) => {
    const changed = await watch(app.write({ [TASK]: LAMP[TASK] + scope }));
    for (const file of ["lamp.txt", "../shared.txt"]) app.write({ [file]: `${app.read(file)}!` });
    return changed();
  };
  expect(await changedWith("")).toEqual(["app/lamp.txt", "shared.txt"]);
  expect(await changedWith("\n## Scope\n- inputs: `**`\n")).toEqual(["app/lamp.txt"]);
  expect(await changedWith("\n## Scope\n- inputs: `typo/**`\n")).toContain("app/lamp.txt");
  expect(app.status().problems).toMatchObject([{ message: expect.stringContaining("typo/**") }]);
});

test("nothing under .git is written", () => {
  const project = repository({ ...LAMP, "a.txt": "ab" }).write({ "a.txt": "ab", "b.txt": "new" });
  const listing = () =>
    fs
      .readdirSync(project.path(".git"), { recursive: true })
      .map((name) => `${name} ${fs.statSync(project.path(`.git/${name}`)).mtimeMs}`);
  const before = listing();
  verified(project).ok("resume");
  expect(listing()).toEqual(before);
});

test("a check that changes the code is stale, names the file and ticks nothing", () => {
  const project = repository({ [TASK]: task([["Formats", "echo x >> a.js"]]) }).approve();
  expect(project.cli("run").out).toContain("a.js changed during the run");
  project.remove("a.js");
  expect(project.status().criteria[0]).toMatchObject({ state: "stale", changed: ["a.js"], checked: false });
});

test("a repository that git cannot read proves nothing", () => {
  const project = verified(repository(LAMP));
  expect(project.write({ ".git/index": "junk" }).status()).toMatchObject({
    verdict: "in_progress",
    notices: [expect.stringContaining("Git could not")],
  });
});

test("Run All ends verified in a Python project with no .gitignore", () => {
  // pytest's own cache is tried in named-tests.test.mjs.
  const project = repository({
    "lamp.py": "ON = True\n",
    [TASK]: task([["Compiles", "python3 -m compileall -q lamp.py"]]),
  });
  expect(verified(project).status()).toMatchObject({ verdict: "done", changes: [] });
  expect(project.exists("__pycache__")).toBe(true);
});

describe("outside git", () => {
  test.runIf(onPosix)(
    "attempts count, an edit or a lost mode outdates a pass, and status says what is not reviewed",
    () => {
      const project = folder({ ...LAMP, "lamp.txt": "off", "run.sh": "" }).approve();
      for (const lamp of ["off", "dim", "dim"]) project.write({ "lamp.txt": lamp }).cli("run");
      expect(project.status().attempts.used).toBe(1);
      fs.chmodSync(project.path("run.sh"), 0o755);
      project.write({ "lamp.txt": "on" }).ok("run");
      expect(project.write({ "lamp.txt": "off" }).states()).toEqual(["stale"]);
      expect(project.write({ "lamp.txt": "on", "run.log": "" }).status()).toMatchObject({
        verdict: "done",
        notices: [expect.stringContaining("not in a git repository")],
      });
      fs.chmodSync(project.path("run.sh"), 0o644);
      expect(project.states()).toEqual(["stale"]);
    },
  );

  test("what a check builds does not outdate it, and source that it edits does", () => {
    const build = "echo $$ > dist/app.js && echo $$ > app.bin && echo $$ > made.js";
    const project = verified(folder({ "dist/app.js": "", "app.bin": "", [TASK]: task([["Builds", build]]) }));
    expect(project.states()).toEqual(["verified"]);
    const editing = verified(folder({ "a.js": "", [TASK]: task([["Formats", "echo x >> a.js"]]) }));
    expect(result(verified(editing))).toBe("stale a.js");
  });

  test("a file beyond those that are read is watched too", async () => {
    const many = Object.fromEntries(Array.from({ length: 5000 }, (_, index) => [`${index}.txt`, ""]));
    const project = folder({ ...many, ...LAMP, "deep/a.js": "1" });
    const fingerprint = async () => (await codeOf(project)).fingerprint;
    const before = await fingerprint();
    project.write({ "deep/a.js": "22" });
    expect(await fingerprint()).not.toBe(before);
  });
});

test("an edit in a task's folder is seen, though git ignores that folder", async () => {
  const project = repository({ ".gitignore": "trial\n" }).at("trial").write(LAMP);
  await expectTracked(project, "lamp.txt", "trial/lamp.txt");
});

test.runIf(onPosix).each(["true", "false"])(
  "a mode is part of the code, and a commit changes nothing, with core.fileMode=%s",
  async (isOn) => {
    const project = repository({ ...LAMP, "old.sh": "" });
    project.git("config", "core.fileMode", isOn);
    const seen = [];
    const look = async () => seen.push((await codeOf(project)).fingerprint);
    for (const [file, mode] of [
      ["new.sh", 0o755],
      ["old.sh", 0o755],
      ["new.sh", 0o644],
      ["old.sh", 0o644],
    ]) {
      fs.chmodSync(project.write({ "new.sh": "" }).path(file), mode);
      await look();
      project.commit();
      await look();
    }
    expect(seen.map((fingerprint) => seen.indexOf(fingerprint))).toEqual([0, 0, 2, 2, 4, 4, 6, 6]);
  },
);

test("a change to an ignored .env outdates a pass, and answers no Send Back", () => {
  const project = verified(repository({ ...LAMP, ".gitignore": ".env*\n", ".env": "LAMP=on" }));
  project.ok("send-back", "Too dim", "--yes");
  expect(result(project.write({ ".env": "LAMP=no", ".env.local": "LAMP=bright" }))).toBe("stale .env .env.local");
  project.cli("run");
  expect(project.status().reasonCodes).toEqual(["sent_back"]);
});

describe("an agent's setup", () => {
  const connect = (project, ...agents) => agents.forEach((agent) => project.ok("connect", agent, "--yes"));

  test.each([
    ["in git", repository],
    ["outside git", folder],
  ])("neither outdates a pass nor answers a Send Back %s, and an edit of the instructions does", (_, make) => {
    const project = make({ ...LAMP, "docs/guide.md": "Be brief.\r\nBe kind." });
    fs.symlinkSync("docs/guide.md", project.path("CLAUDE.md"));
    verified(project).ok("send-back", "Too dim", "--yes");
    connect(project, "claude", "codex", "gemini", "copilot", "cursor");
    expect(project.write({ ".claude/settings.local.json": "{}" }).status()).toMatchObject({
      reasonCodes: ["sent_back"],
      criteria: [{ state: "verified" }],
    });
    expect(project.replace("docs/guide.md", "brief", "long").status().reasonCodes).toEqual(["stale"]);
  });

  test("is code to a task whose check names it", async () => {
    await expectTracked(repository({ ".mcp.json": "{}", [TASK]: task([["Set", "test -s .mcp.json"]]) }), ".mcp.json");
  });

  test.runIf(onPosix)("leaves decisions standing whose fingerprints are of the content alone", async () => {
    const files = { ...LAMP, [TASK]: task(["It looks warm"]), "run.sh": "", ".mcp.json": "{}\n", "CLAUDE.md": "Hi\n" };
    const project = repository(files, { TASKSTATE_HOME: scratchFolder() });
    fs.chmodSync(project.path("run.sh"), 0o755);
    project.approve().ok("confirm", "1", "--yes");
    project.ok("send-back", "Too dim", "--yes");
    const contents = (await readTree(project.dir)).files;
    const stored = new Project(path.join(project.env.TASKSTATE_HOME, "decisions"));
    const [journal] = fs.readdirSync(stored.dir);
    const asStored = `"fingerprint":"${fingerprintOf(contents)}"`;
    stored.write({ [journal]: stored.read(journal).replace(/"fingerprint":"\w+"(?:,"coversModes":true)?/g, asStored) });
    project.write({
      [`.taskstate/seen/${fingerprintOf(contents)}.json`]: JSON.stringify({ v: 1, files: [...contents] }),
    });
    expect(project.status()).toMatchObject({ reasonCodes: ["sent_back"], criteria: [{ state: "confirmed" }] });
    connect(project, "claude");
    expect(project.status().reasonCodes).toEqual(["sent_back"]);
    expect(project.write({ "lamp.txt": "bright" }).status().reasonCodes).toEqual(["claimed"]);
  });
});

test("a shared command runs once, and --stale reruns only what is due", () => {
  const project = folder({
    [TASK]: task([
      ["a", "ls"],
      ["b", "ls"],
      ["c", "exit 1"],
      ["d", "pwd"],
    ]),
  }).approve();
  const ran = (...args) => project.cli("run", ...args).out.match(/^\$ .*/gm);
  expect(ran("1", "2", "3")).toEqual(["$ ls", "$ exit 1"]);
  expect(ran("--stale")).toEqual(["$ exit 1", "$ pwd"]);
  expect(ran("--stale")).toEqual(["$ exit 1"]);
  project.write({ "a.js": "" });
  expect(ran("--stale")).toEqual(["$ ls", "$ exit 1", "$ pwd"]);
});

test("a worktree that lacks the task file is judged on its own code, which is not its parent's", () => {
  const { [TASK]: contract, ...code } = LAMP;
  const project = verified(repository(code).write({ [TASK]: contract }));
  for (const name of [".claude/worktrees/w", ".worktrees/x"]) {
    project.git("worktree", "add", name);
    expect(project.at(name).write({ "lamp.txt": "off" }).cli("verify").code).toBe(1);
  }
  expect(project.status()).toMatchObject({ verdict: "done", changes: [] });
});

test("one misspelt input does not hide the code that it meant", () => {
  const scope = "\n## Scope\n- inputs: `lmap.*`, `shade.txt`\n";
  const project = verified(repository({ ...LAMP, "shade.txt": "", [TASK]: LAMP[TASK] + scope }));
  expect(project.write({ "lamp.txt": "off" }).status()).toMatchObject({
    criteria: [{ state: "stale" }],
    problems: [{ message: expect.stringContaining("lmap.*") }],
  });
});

test("a file that a sparse checkout hid is a change when it comes back", async () => {
  const project = repository({ ...LAMP, "test/red.js": "" });
  project.git("sparse-checkout", "set", "src");
  const changed = await watch(project);
  project.git("sparse-checkout", "disable");
  expect(await changed()).toEqual(["test/red.js"]);
});
