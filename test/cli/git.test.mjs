import { createHash } from "node:crypto";
import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { git, gitOfSetting, ignoredPaths } from "../../src/core/code/io/git";
import { diskPath } from "../../src/core/code/file-names";
import { readTree } from "../../src/core/code/io/working-tree";
import { filesOnDisk, fingerprintOf } from "../../src/core/code/tree";
import { findTasks } from "../../src/core/project/io/find-tasks";
import { folder, LAMP, Project, repository, TASK } from "../support/project.mjs";
import { onLinux, onPosix } from "../support/systems.mjs";

const changed = (project) => project.status().changes.map(({ file }) => file);

const gitListing = (project) =>
  fs
    .readdirSync(project.path(".git"), { recursive: true })
    .map((name) => `${name} ${fs.statSync(project.path(`.git/${name}`)).mtimeMs}`);

test("settings from the environment count, as in the shell", () => {
  const settings = folder({ ignore: "a.txt\n", config: "" });
  settings.git("config", "--file", "config", "core.excludesFile", settings.path("ignore"));
  const project = repository(LAMP).approve().write({ "a.txt": "", "b.txt": "" });
  for (const env of [
    { GIT_CONFIG_GLOBAL: settings.path("config") },
    { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "core.excludesFile", GIT_CONFIG_VALUE_0: settings.path("ignore") },
  ])
    expect(changed(new Project(project.dir, env))).toEqual(["b.txt"]);
});

test("a person's ordinary variables make no read fail", () => {
  const names = ["EDITOR", "VISUAL", "PAGER", "PREFIX", "GIT_EDITOR", "GIT_ASKPASS", "SSH_ASKPASS", "GIT_SSH_COMMAND"];
  const env = {
    ...Object.fromEntries(names.map((name) => [name, "false"])),
    GIT_CONFIG_PARAMETERS: "'alias.st'='status'",
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: "credential.helper",
    GIT_CONFIG_VALUE_0: "cache",
  };
  expect(changed(repository(LAMP, env).approve().write({ "a.txt": "" }))).toEqual(["a.txt"]);
});

test("a git that fails without a word has failed", async () => {
  await expect(git(repository({}).dir, ["rev-parse", "--verify", "--quiet", "nothing"])).rejects.toThrow(
    "ended with 1",
  );
});

test("judging leaves git's own files as they are, though the index is out of date", () => {
  const project = repository(LAMP).approve();
  fs.utimesSync(project.path("check.js"), 1, 1);
  const before = gitListing(project);
  expect(changed(project.write({ "lamp.txt": "off" }))).toEqual(["lamp.txt"]);
  expect(gitListing(project)).toEqual(before);
});

test("a hook of another repository does not lead us there", () => {
  const other = repository({ "other.txt": "" });
  const env = { GIT_DIR: other.path(".git"), GIT_WORK_TREE: other.dir, GIT_INDEX_FILE: other.path(".git/index") };
  expect(changed(repository(LAMP, env).approve().write({ "a.txt": "" }))).toEqual(["a.txt"]);
});

test("settings that change git's output hide no finding", () => {
  const project = repository({
    ...LAMP,
    "price.js": "export function price(code) {\n  return 1;\n}\n",
    "price.test.js": 'test("price", () => {\n  assert.equal(price("Gift card"), 7);\n});\n',
  }).approve();
  project.git("config", "submodule.recurse", "true");
  project.git("config", "color.ui", "always");
  project.replace("price.js", "  return", '  if (code === "Gift card") return 7;\n  return');
  expect(project.status().findings).toMatchObject([{ kind: "shallow_repair" }]);
});

test("a missing git is named", () => {
  const project = new Project(repository(LAMP).approve().dir, { PATH: folder({}).dir });
  expect(project.status().notices).toEqual([expect.stringContaining("Git was not found")]);
  expect(project.cli("base", "HEAD", "--yes").err).toContain("Git was not found");
});

test.runIf(onPosix)("a git that is not on PATH can be named, also with a space in its path", () => {
  const programs = folder({ "my tools (x)/git": `#!/bin/sh\nPATH='${process.env.PATH}' exec git "$@"\n` });
  fs.chmodSync(programs.path("my tools (x)/git"), 0o755);
  const env = { PATH: folder({}).dir, TASKSTATE_GIT: programs.path("my tools (x)/git") };
  expect(changed(new Project(repository(LAMP).approve().write({ "a.txt": "" }).dir, env))).toEqual(["a.txt"]);
});

test("of the editor's git.path setting, the first whole path of a program counts", () => {
  const program = process.execPath;
  const others = [folder({}).path("git"), folder({}).dir, "dist/cli.js"];
  expect([program, [...others, program], others, null].map(gitOfSetting)).toEqual([
    program,
    program,
    undefined,
    undefined,
  ]);
});

describe("where git cannot read the repository", () => {
  const REMEDY = /Another user owns .*If you trust it, run: git config --global --add safe\.directory \S/;

  test("its remedy for another user's folder is passed on", () => {
    const own = repository(LAMP).approve();
    own.git("switch", "--create", "other");
    own.git("rm", "--cached", TASK);
    own.git("commit", "--message", "Leave the task out");
    const project = new Project(own.dir, { GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" });
    expect(project.cli("ci", "--base", "HEAD")).toMatchObject({ code: 2, err: expect.stringMatching(REMEDY) });
    expect(project.cli("base", "HEAD", "--yes").err).toMatch(REMEDY);
    expect(project.status().notices).toEqual([expect.stringMatching(REMEDY)]);
    expect(project.ok("doctor")).toMatch(REMEDY);
    expect(JSON.parse(own.ok("doctor", "--json"))).toMatchObject({ git: true, gitProblem: null });
  });

  test("another complaint is not taken for an unknown commit", () => {
    const project = repository(LAMP);
    expect(project.cli("ci", "--base", "nothing").err).toContain('Git does not know "nothing"');
    project.write({ ".git/config": "[damaged" });
    expect(project.cli("ci", "--base", "HEAD").err).toContain("bad config");
    expect(JSON.parse(project.ok("doctor", "--json")).gitProblem).toContain("bad config");
  });
});

test.each([
  ["core.autocrlf=true", "true", ""],
  ["core.autocrlf=input", "input", ""],
  ["text=auto", "false", "*.txt text=auto\n"],
  ["text=auto with eol", "false", "*.txt text=auto eol=crlf\n"],
  ["text, which always converts", "false", "*.txt text\n"],
  ["no conversion", "false", ""],
])("with %s, a commit of files with CRLF leaves a pass as it is", (_, autocrlf, attributes) => {
  const project = repository({ ...LAMP, "crlf [1].txt": "a\r\n", "mixed.txt": "a\r\nb\n", "lf.txt": "a\n" }).approve();
  project.git("config", "core.autocrlf", autocrlf);
  const edited = Object.fromEntries(["crlf [1]", "mixed", "lf", "new"].map((name) => [`${name}.txt`, "a\r\nc\r\n"]));
  project.write({ ...edited, ".gitattributes": attributes }).ok("run");
  expect(project.commit().states()).toEqual(["verified"]);
  expect(project.write({ "crlf [1].txt": "d\r\n" }).states()).toEqual(["stale"]);
});

describe("a file that git stores otherwise than it is on disk", () => {
  const TEXT =
    "// $Id$\ntest('a', () => {\n  expect(a()).toBe(1);\n});\ntest('b', () => {\n  expect(b()).toBe(2);\n});\n";

  function stored(attribute) {
    const project = repository({ ...LAMP, ".gitattributes": `*.test.js ${attribute}\n` });
    for (const way of ["clean", "smudge"]) project.git("config", `filter.turn.${way}`, "tr a-mn-z n-za-m");
    project.write({ "a.test.js": TEXT }).commit().remove("a.test.js");
    project.git("checkout", "a.test.js");
    return project.approve().replace("a.test.js", "test('b'", "test.skip('b'");
  }

  test.each(["filter=turn", "ident"])("by %s shows only its edit", (attribute) => {
    const { changes, findings } = stored(attribute).status();
    expect(changes).toMatchObject([{ file: "a.test.js", added: 1, removed: 1 }]);
    expect(JSON.stringify(findings)).toContain("is now skipped");
  });

  test("is still listed if its filter cannot write the old version", () => {
    const project = stored("filter=turn");
    project.git("config", "filter.turn.smudge", "false");
    project.git("config", "filter.turn.required", "true");
    expect(changed(project)).toEqual(["a.test.js"]);
  });
});

test("an LFS file has the id of its pointer, and the filter is never run", async () => {
  const pointer = (text) =>
    `version https://git-lfs.github.com/spec/v1\noid sha256:${createHash("sha256").update(text).digest("hex")}\nsize ${text.length}\n`;
  const project = repository({
    ".gitattributes": "*.bin filter=lfs -text\n",
    "a.bin": pointer("one"),
    "b.bin": pointer("two"),
  });
  const committed = (await readTree(project.dir)).files;
  project.write({ "a.bin": "one" });
  expect((await readTree(project.dir)).status).toEqual([" M a.bin"]);

  project.git("config", "filter.lfs.clean", "touch .git/filter-ran; cat");
  project.git("config", "filter.lfs.required", "true");
  const before = gitListing(project);
  expect(await readTree(project.write({ "b.bin": pointer("two") }).dir)).toMatchObject({
    files: committed,
    status: [],
  });
  const edited = await readTree(project.write({ "a.bin": "two" }).dir);
  expect([edited.status, edited.files.get("a.bin")]).toEqual([[" M a.bin"], committed.get("b.bin")]);
  expect(gitListing(project)).toEqual(before);
});

test("in a partial clone, git fetches the old versions that the diff needs", () => {
  const origin = repository(LAMP);
  origin.git("config", "uploadpack.allowFilter", "true");
  origin.git("switch", "--create", "work");
  origin.write({ "lamp.txt": "off" }).commit().git("switch", "main");
  const clone = new Project();
  clone.git("clone", "--filter=blob:none", "--branch=work", `file://${origin.dir}`, ".");
  expect(clone.status().notices).toEqual([]);
  expect(changed(clone)).toEqual(["lamp.txt"]);
});

test.each(["--sparse-index", "--no-sparse-index"])(
  "what a sparse checkout (%s) hides is outside the fingerprint, and is no change",
  async (index) => {
    const project = repository({ ...LAMP, "test/red.js": "", "src/a.js": "" }).approve();
    const fingerprint = async () => fingerprintOf(filesOnDisk(await readTree(project.dir)));
    const whole = await fingerprint();
    project.git("sparse-checkout", "set", index, "src");
    expect(await fingerprint()).not.toBe(whole);
    expect(changed(project)).toEqual([]);
    project.write({ "src/a.js": "staged" }).git("add", "src");
    const objects = project.git("count-objects");
    expect(changed(project)).toEqual(["src/a.js"]);
    expect(project.git("count-objects")).toBe(objects);
    project.write({ "src/a.js": "" }).git("sparse-checkout", "disable");
    expect(await fingerprint()).toBe(whole);
  },
);

// Other systems do not allow such names.
test.runIf(onLinux)("each edit to a file whose name is not UTF-8 is seen", async () => {
  const project = repository({ "ü/a.txt": "" });
  const named = (byte) => Buffer.concat([Buffer.from(project.path("ü/caf")), Buffer.from([byte])]);
  const seen = new Set();
  for (const text of ["new", "edited", "edited again"]) {
    for (const byte of [0xe8, 0xe9]) {
      fs.writeFileSync(named(byte), text);
      seen.add(fingerprintOf((await readTree(project.dir)).files));
    }
    if (text === "new") seen.add(fingerprintOf((await readTree(project.commit().dir)).files));
  }
  expect(seen.size).toBe(6);
  const names = [...(await readTree(project.dir)).files.keys()];
  expect(names).toEqual(["ü/a.txt", "ü/caf\uFFFD%E8", "ü/caf\uFFFD%E9"]);
  expect(diskPath(project.dir, names[2])).toEqual(named(0xe9));
});

test("a nested worktree is not its parent's code, even once added, but another repository is", async () => {
  const project = repository(LAMP);
  repository({ "b.txt": "", [TASK]: "" }).git("worktree", "add", project.path("other"));
  const before = await readTree(project.dir);
  expect(before.nested).toEqual(["other"]);
  project.git("worktree", "add", "deep/er/w");
  project.write({ "deep/er/w/lamp.txt": "off" });
  expect(await readTree(project.dir)).toEqual(before);
  project.git("add", "deep");
  expect(await readTree(project.dir)).toEqual(before);
  expect(await findTasks(project.dir)).toEqual([project.path(TASK), project.path(`other/${TASK}`)]);
  expect(await findTasks(project.path("deep/er/w"))).toEqual([project.path(`deep/er/w/${TASK}`)]);
});

test("the worktrees in a bare repository's folder keep their tasks", async () => {
  const project = folder({ ".git": "gitdir: ./.bare\n" });
  repository(LAMP).git("clone", "--bare", ".", project.path(".bare"));
  project.git("worktree", "add", "main");
  expect(await findTasks(project.dir)).toEqual([project.path(`main/${TASK}`)]);
});

test("unmerged paths are listed until they are added", async () => {
  const project = repository({ "a.txt": "", [TASK]: "" });
  project.git("branch", "side");
  project
    .write({ "a.txt": "main", [TASK]: "main" })
    .commit()
    .git("switch", "side");
  project.write({ "a.txt": "side", [TASK]: "side" }).commit();
  expect(() => project.git("merge", "main")).toThrow();
  expect(await readTree(project.dir)).toMatchObject({ conflicts: [TASK, "a.txt"], status: ["UU a.txt"] });
  project.git("add", "--all");
  expect((await readTree(project.dir)).conflicts).toEqual([]);
});

test("a failure of git is not taken for the answer that nothing is ignored", async () => {
  const project = repository({ ".gitignore": "out\n" });
  expect([...(await ignoredPaths(project.dir, ["src"])), ...(await ignoredPaths(project.dir, ["out"]))]).toEqual([
    "out",
  ]);
  await expect(ignoredPaths(project.write({ ".git/index": "damaged" }).dir, ["out"])).rejects.toThrow("index");
});
