import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { buildSync } from "esbuild";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { root } from "../../scripts/lib/setup.mjs";
import { TaskError } from "../../src/task/errors";
import { pinFiles } from "../../src/workspace/code/pins";
import { ScratchCopy } from "../../src/workspace/code/scratch/scratch-copy";
import { differingFiles, readCommit, readTree } from "../../src/workspace/code/working-tree";
import { runCommand } from "../../src/workspace/process/run-command";
import { folder, Project, repository, scratchFolder } from "../support/project.mjs";

beforeEach(() => {
  vi.stubEnv("TASKSTATE_HOME", scratchFolder());
  vi.stubEnv("TMPDIR", scratchFolder());
});
afterEach(() => vi.unstubAllEnvs());

/** A copy, with ways to make it hold today's code or that of the last commit. */
async function open(project) {
  const tree = await readTree(project.dir);
  const base = await readCommit(project.dir, tree.head, tree.nested);
  const undone = differingFiles(tree.files, base).map((file) => [file, base.has(file) ? { id: base.get(file) } : null]);
  const copy = await ScratchCopy.open(project.dir, tree, tree.head);
  const become = (changes, options) => copy.become(new Map(changes), { withBuildOutputs: false, ...options });
  return Object.assign(new Project(copy.root), {
    copy,
    become,
    today: (options) => become([], options),
    before: (options) => become(undone, options),
    async run(command) {
      const { code, output } = await runCommand(command, copy.root, { env: copy.env });
      if (code !== 0) throw new Error(`${command} exited ${code}\n${output}`);
      return output.trim();
    },
  });
}

async function before(project, options) {
  const scratch = await open(project);
  await scratch.before(options);
  return scratch;
}

function link(project, links) {
  for (const [file, target] of Object.entries(links)) {
    fs.mkdirSync(path.dirname(project.path(file)), { recursive: true });
    fs.symlinkSync(target, project.path(file));
  }
  return project;
}

const filesOf = (project) =>
  project.shell("find . -name .git -prune -o ! -type d -print | LC_ALL=C sort | cut -c3-").trim().split("\n");

/** Changes with any write, even one that only sets a date or adds a hard link. */
const stateOf = (project) =>
  project
    .shell("find . | sort")
    .trim()
    .split("\n")
    .map((file) => `${file} ${fs.lstatSync(project.path(file)).ctimeMs}`);

const edited = () => repository({ "a.txt": "old" }).write({ "a.txt": "new" });

describe("files", () => {
  test("it holds today's files with the replacements, outside the project and under its name", async () => {
    const project = repository({ "a.txt": "old", "gone/b.txt": "b", swap: "file", "run.sh": "echo old" });
    fs.chmodSync(project.path("run.sh"), 0o755);
    link(project, { pointer: "a.txt" }).commit().shell("rm -r gone swap run.sh pointer");
    project.write({ "a.txt": "new", "added/c.txt": "c", "swap/d.txt": "d", pointer: "plain" });
    const scratch = await before(project);
    expect(filesOf(scratch)).toEqual(["a.txt", "gone/b.txt", "pointer", "run.sh", "swap"]);
    expect([await scratch.run("./run.sh"), scratch.read("pointer"), scratch.exists("added")]).toEqual([
      "old",
      "old",
      false,
    ]);
    await scratch.become([["given.txt", { bytes: Buffer.from("given") }]]);
    expect(filesOf(scratch)).toEqual(["a.txt", "added/c.txt", "given.txt", "pointer", "swap/d.txt"]);
    expect(await scratch.run("cat a.txt given.txt pointer")).toBe("newgivenplain");
    expect(path.basename(scratch.dir)).toBe(path.basename(project.dir));
    expect(scratch.dir.startsWith(process.env.TASKSTATE_HOME)).toBe(true);
    expect(fs.statSync(path.join(process.env.TASKSTATE_HOME, "scratch")).mode & 0o777).toBe(0o700);
  });

  test("an id is read from a pin, from a submodule, and with the checkout's line ends", async () => {
    const project = repository({ ".gitattributes": "*.bat eol=crlf\n", "a.bat": "old\r\n", "same.bat": "same\r\n" });
    project.git("submodule", "add", repository({ "in.txt": "old", ".gitignore": "made" }).dir, "sub");
    project.commit().write({ "a.bat": "new\r\n", "sub/in.txt": "new", "sub/made": "made", "t.js": "pinned" });
    const [[, id]] = pinFiles(project.dir, ["t.js"], (await readTree(project.dir)).files);
    const scratch = await before(project.write({ "t.js": "weakened" }));
    expect(["a.bat", "same.bat", "sub/in.txt", "sub/made"].map((file) => scratch.read(file))).toEqual([
      "old\r\n",
      "same\r\n",
      "old",
      "made",
    ]);
    await scratch.become([["t.js", { id }]]);
    expect(scratch.read("t.js")).toBe("pinned");
  });

  test.runIf(process.platform === "linux")("a name need not be UTF-8", async () => {
    const project = repository({});
    project.shell("printf old > \"$(printf 'caf\\351')\"");
    project.commit().shell("for file in caf*; do printf new > $file; done");
    const scratch = await before(project);
    expect(await scratch.run("cat caf*")).toBe("old");
    await scratch.today();
    expect(await scratch.run("cat caf*")).toBe("new");
  });

  test("ignored files and dependencies are there, but no cache, evidence or worktree", async () => {
    const project = repository({ ".gitignore": ".env\ngen/\n*.log\n", "src/a.py": "" });
    project.git("worktree", "add", "trees/other");
    const wanted = [".env", "gen/a.js", "logs/a.log", "node_modules/x/dist/i.js", "src/node_modules/y/i.js"];
    const unwanted = ["node_modules/.vite/a", "src/__pycache__/a.pyc", ".taskstate/a", "a.tsbuildinfo"];
    project.write(Object.fromEntries([...wanted, ...unwanted].map((file) => [file, "x"])));
    fs.mkdirSync(project.path("empty"));
    const scratch = await before(project);
    expect(filesOf(scratch)).toEqual([...wanted, ".gitignore", "src/a.py"].sort());
    expect([scratch.exists("empty"), scratch.copy.buildOutputs]).toEqual([true, []]);
  });

  test("an ignored store of data is left out, and named", async () => {
    const project = repository({ ".gitignore": "data\n" }).write({ "data/set": "" });
    fs.truncateSync(project.path("data/set"), 2 ** 31);
    const scratch = await before(project);
    expect([scratch.exists("data"), scratch.copy.leftOut]).toEqual([false, ["data"]]);
  });

  test("build outputs come only when asked for, and older than every source", async () => {
    const project = repository({ ".gitignore": "dist\nout/*\n!.gitkeep\n", "lib/a.ts": "old", "out/.gitkeep": "" });
    project.write({ "lib/a.ts": "new", "dist/a.js": "", "dist/a.tsbuildinfo": "", "p/dist/b.js": "", "out/c.js": "" });
    const scratch = await before(project, { withBuildOutputs: true });
    expect(scratch.copy.buildOutputs).toEqual(["dist", "out", "p/dist"]);
    expect(filesOf(scratch)).toEqual([
      ".gitignore",
      "dist/a.js",
      "lib/a.ts",
      "out/.gitkeep",
      "out/c.js",
      "p/dist/b.js",
    ]);
    expect(await scratch.run("test dist/a.js -ot .gitignore && echo older")).toBe("older");
    await scratch.before();
    expect(filesOf(scratch)).toEqual([".gitignore", "lib/a.ts", "out/.gitkeep"]);
  });

  test("a file that is no longer wanted goes, also from a folder that no run has touched", async () => {
    const scratch = await open(
      repository({ "src/deep/a.txt": "" }).write({ "src/deep/b.txt": "", "src/new/c.txt": "" }),
    );
    await scratch.today();
    await scratch.before();
    expect([filesOf(scratch), scratch.exists("src/new")]).toEqual([["src/deep/a.txt"], false]);
  });

  test("each version of a file has a later second than the last", async () => {
    const project = edited();
    // The copy must not take over the original's date.
    fs.utimesSync(project.path("a.txt"), 1e9, 1e9);
    const scratch = await open(project);
    const seconds = [];
    for (const side of ["today", "before", "today"]) {
      await scratch[side]();
      seconds.push(Math.floor(fs.statSync(scratch.path("a.txt")).mtimeMs / 1000));
    }
    expect(seconds[0] < seconds[1] && seconds[1] < seconds[2]).toBe(true);
  });

  test("a later copy follows the project, and writes only what differs", async () => {
    const project = repository({ "a.sh": "echo a", "same.txt": "" }).write({ "node_modules/x/i.js": "1" });
    const first = await before(project);
    const written = fs.statSync(first.path("same.txt")).ctimeMs;
    await first.copy.close();
    fs.chmodSync(project.path("a.sh"), 0o755);
    project.git("commit", "--all", "--message", "Make it a program");
    const second = await before(project.write({ "node_modules/x/i.js": "2" }));
    expect(await second.run("./a.sh; cat node_modules/x/i.js")).toBe("a\n2");
    expect([second.dir, fs.statSync(second.path("same.txt")).ctimeMs]).toEqual([first.dir, written]);
  });
});

describe("a run", () => {
  test("changes nothing in the project, and all that it leaves is undone", async () => {
    const project = repository({ ".gitignore": "node_modules\n.env\n", "a.txt": "aaa", "b.txt": "b", "src/c": "c" });
    project.write({ ".env": "e", "node_modules/x/i.js": "x" });
    vi.stubEnv("GIT_DIR", project.path(".git"));
    const state = stateOf(project);
    const scratch = await before(project);
    const files = filesOf(scratch);
    await scratch.run(`
      cp -p a.txt dated; printf zzz > a.txt; touch -r dated a.txt
      echo more | tee -a .env node_modules/x/i.js node_modules/x/new ../beside
      chmod +x b.txt; mkdir -p locked/in; chmod 555 locked
      git add --all; git tag left
      rm -r src; ln -s ${project.path("src")} src`);
    await scratch.before();
    expect(filesOf(scratch)).toEqual(files);
    expect(await scratch.run("cat a.txt .env node_modules/x/i.js; git tag; git status --short")).toBe("aaaex");
    expect([scratch.exists("../beside"), scratch.exists("locked")]).toEqual([false, false]);
    expect(stateOf(project)).toEqual(state);
  });

  test("finds a repository that says the same of old and new code", async () => {
    const scratch = await open(edited().write({ "b.txt": "" }));
    const ask = "git rev-parse --show-toplevel; git diff --exit-code; git status -sb; git log --format='%s %at'";
    await scratch.today();
    const answer = await scratch.run(ask);
    expect([answer.split("\n")[0], await scratch.run("git ls-files")]).toEqual([scratch.dir, "a.txt\nb.txt"]);
    await scratch.before();
    expect([await scratch.run(ask), await scratch.run("git ls-files")]).toEqual([answer, "a.txt"]);
  });

  test("finds the same commit in a patched repository as in a new one", async () => {
    const project = repository({ "a.txt": "old", "gone/b.txt": "b", swap: "file", "run.sh": "" });
    project.shell("rm -r gone swap; chmod +x run.sh");
    project.write({ "a.txt": "new", "added/c.txt": "c", "swap/d.txt": "d" });
    const ask = "git rev-parse HEAD; git ls-files --stage; git diff-files --exit-code";
    const patched = await open(project);
    const made = new Set();
    for (const side of ["today", "before", "today"]) {
      const fresh = await open(project);
      await Promise.all([patched[side](), fresh[side]()]);
      expect(await patched.run(ask)).toBe(await fresh.run(ask));
      made.add(fs.statSync(patched.path(".git/config")).ctimeMs);
    }
    expect(made.size).toBe(1);
  });

  test.each([
    "git rm --quiet --cached a.txt",
    "echo '[alias] left = status' >> .git/config",
    "git update-ref refs/heads/left HEAD",
    "rm -f .git/objects/*/*",
    "mv .git ../../moved; ln -s ../../moved .git",
  ])("finds the repository as new after `%s`", async (command) => {
    const scratch = await before(edited());
    const ask = "git ls-files; git ls-tree HEAD; git for-each-ref; cat .git/config; find .git -type f | sort";
    const answer = await scratch.run(ask);
    await scratch.run(command);
    await scratch.before();
    expect(await scratch.run(ask)).toBe(answer);
  });

  test("keeps cargo's cache but not its programs, and has no target folder in common with the project", async () => {
    vi.stubEnv("CARGO_TARGET_DIR", scratchFolder());
    const project = repository({ "Cargo.toml": "", ".gitignore": "target\n" }).write({
      "target/debug/deps/theirs": "",
    });
    const scratch = await before(project, { withBuildOutputs: true });
    await scratch.write({ "target/debug/deps/ours": "", "target/debug/program": "" }).before();
    expect(filesOf(scratch)).toEqual([".gitignore", "Cargo.toml", "target/debug/deps/ours"]);
    expect(scratch.copy.env.CARGO_TARGET_DIR.startsWith(process.env.TASKSTATE_HOME)).toBe(true);
  });
});

describe("nothing leads back to today's code", () => {
  const says = (word) => `module.exports = "${word}";`;
  const workspace = () =>
    repository({
      ".gitignore": "node_modules\n",
      "packages/core/package.json": '{ "name": "@shop/core" }',
      "packages/core/index.js": says("old"),
    }).write({ "packages/core/index.js": says("new") });
  const required = (scratch, names) => scratch.run(`node -p '${JSON.stringify(names)}.map(require).join(" ")'`);

  test("by links, also from another package, by a detour or from the PATH", async () => {
    const project = workspace().write({ "node_modules/plugin/index.js": 'module.exports = require("@shop/core");' });
    const outside = link(folder({ "other/index.js": says("other") }), {
      global: project.path("packages/core"),
      "bin/shop": project.path("packages/core/index.js"),
    });
    link(project, {
      "node_modules/@shop/core": "../../packages/core",
      "node_modules/absolute": project.path("packages/core"),
      "node_modules/detour": outside.path("global"),
      "node_modules/around": `../../${path.basename(project.dir)}/packages/core`,
      "node_modules/sibling": path.relative(project.path("node_modules"), outside.path("other")),
      tracked: project.path("packages/core"),
    });
    project.git("add", "tracked");
    project.git("commit", "--message", "Link");
    vi.stubEnv("PATH", `${outside.path("bin")}:${process.env.PATH}`);
    const scratch = await before(project);
    const names = ["@shop/core", "plugin", "absolute", "detour", "around", "./tracked", "sibling"];
    expect(await required(scratch, names)).toBe("old old old old old old other");
    expect(await scratch.run('cat "${PATH%%:*}/shop"')).toBe(says("old"));
    expect(scratch.copy.suspicions).toEqual([]);
  });

  test("by an installed copy, while a release of the same package stays as it is", async () => {
    const project = workspace().write({
      "node_modules/user/index.js": 'module.exports = require("@shop/core");',
      "node_modules/user/node_modules/@shop/core/package.json": '{ "name": "@shop/core", "version": "0.1.0" }',
      "node_modules/user/node_modules/@shop/core/index.js": says("released"),
    });
    fs.cpSync(project.path("packages/core"), project.path("node_modules/@shop/core"), { recursive: true });
    expect(await required(await before(project), ["@shop/core", "user"])).toBe("old released");
  });

  test("by a node_modules that is itself a link", async () => {
    const project = workspace();
    const store = link(folder({}), { "node_modules/core": project.path("packages/core") });
    const scratch = await before(link(project, { node_modules: store.path("node_modules") }));
    await scratch.run("mkdir node_modules/.cache");
    expect([await required(scratch, ["core"]), store.exists("node_modules/.cache")]).toEqual(["old", false]);
  });

  test("by a variable or a .env file, under any name of the project", async () => {
    const project = workspace().write({ ".git/info/exclude": ".env" });
    project.write({ ".env": `HOME_OF="${project.path("packages")}"` });
    const alias = link(folder({}), { alias: project.dir }).path("alias");
    vi.stubEnv("NODE_PATH", `/nowhere:${alias}/packages`);
    vi.stubEnv("FLAGS", `-I${project.dir}/a --b=${project.dir} ${project.dir}-other`);
    const scratch = await before(project);
    expect(await required(scratch, ["core"])).toBe("old");
    expect(scratch.copy.env.FLAGS).toBe(`-I${scratch.dir}/a --b=${scratch.dir} ${project.dir}-other`);
    expect(scratch.read(".env")).toBe(`HOME_OF="${scratch.path("packages")}"`);
  });

  test("or else it is named", async () => {
    const project = repository({ ".gitignore": "*.js\nup\n", "sum.ts": "old" });
    project.write({ "paths.json": JSON.stringify([project.dir]) }).commit();
    const scratch = await before(link(project, { up: ".." }).write({ "sum.ts": "new", "sum.js": "new" }));
    expect(scratch.copy.suspicions.map((phrase) => phrase.split(" ")[0])).toEqual(["paths.json", "sum.js", "up"]);
  });

  describe("by an editable install", () => {
    const MODULES = ["by_path", "by_finder"];
    const PRINT = `import ${MODULES.join(", ")}; print(${MODULES.map((name) => `${name}.word`).join(", ")})`;
    const SITE = "import site; print(site.getsitepackages()[0])";
    const modules = (word) => ({ "src/by_path.py": `word = "${word}"`, "flat/by_finder.py": `word = "${word}"` });
    const library = () => repository(modules("old")).write(modules("new"));

    /** Both of the layouts that pip makes: a folder in a .pth file, and a finder that such a file installs. */
    const install = (project, site) =>
      new Project(site.trim()).write({
        "__editable__.by_path-1.pth": `${project.path("src")}\n`,
        "__editable__.by_finder-1.pth": "import __editable___by_finder_1_finder",
        "__editable___by_finder_1_finder.py": `import sys, importlib.util
MAPPING = {'by_finder': '${project.path("flat/by_finder")}'}
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name in MAPPING:
            return importlib.util.spec_from_file_location(name, MAPPING[name] + '.py')
sys.meta_path.append(Finder)
`,
      });

    function venvAt(project, venv) {
      project.shell(`python3 -m venv --without-pip ${venv}`);
      install(project, project.shell(`${venv}/bin/python -c '${SITE}'`));
      fs.writeFileSync(`${venv}/bin/script`, `#!${venv}/bin/python\n${PRINT}`, { mode: 0o755 });
      return venv;
    }

    test("in a venv inside the project", async () => {
      const project = library();
      expect(project.shell(`${venvAt(project, project.path(".venv"))}/bin/script`)).toBe("new new\n");
      const scratch = await before(project);
      expect(await scratch.run("env -i .venv/bin/script")).toBe("old old");
      expect(await scratch.run("source .venv/bin/activate; PYTHONPATH= script")).toBe("old old");
    });

    test("in a venv elsewhere, active or not", async () => {
      const project = library();
      const venv = venvAt(project, path.join(scratchFolder(), "venv"));
      expect(await (await before(project)).run(`${venv}/bin/script`)).toBe("old old");
      vi.stubEnv("PATH", `${venv}/bin:${process.env.PATH}`);
      expect(await (await before(project)).run("PYTHONPATH=tests script")).toBe("old old");
    });

    test("in the user's site, whose own start-up module still runs", async (context) => {
      const project = library();
      vi.stubEnv("PYTHONUSERBASE", scratchFolder());
      // A venv's Python has no user site.
      if (project.shell("python3 -c 'import site; print(site.ENABLE_USER_SITE)'").trim() !== "True") context.skip();
      const site = install(project, project.shell("python3 -m site --user-site"));
      site.write({ "usercustomize.py": "print('theirs')" });
      const scratch = await before(project);
      expect(await scratch.run(`python3 -c '${PRINT}'`)).toBe("theirs\nold old");
      expect(await scratch.run(`PYTHONPATH=tests python3 -c '${PRINT}'`)).toBe("theirs\nold old");
    });
  });
});

describe("bad cases", () => {
  test("a missing blob, a path outside the project and a signal each reject, and the copy recovers", async () => {
    const scratch = await open(edited());
    await expect(scratch.become([["a.txt", { id: "1".repeat(40) }]])).rejects.toBeInstanceOf(TaskError);
    await expect(scratch.become([["../a.txt", { bytes: Buffer.from("") }]])).rejects.toBeInstanceOf(TaskError);
    const controller = new AbortController();
    const becoming = scratch.today({ signal: controller.signal });
    controller.abort("stopped");
    await expect(becoming).rejects.toBe("stopped");
    await scratch.before();
    expect(scratch.read("a.txt")).toBe("old");
  });

  test("what is written after the tree was read is never taken for it", async () => {
    const project = edited();
    const tree = await readTree(project.dir);
    project.write({ "a.txt": "newer", "late/b.txt": "" });
    const copy = await ScratchCopy.open(project.dir, tree, tree.head);
    await expect(copy.become(new Map(), { withBuildOutputs: false })).rejects.toBeInstanceOf(TaskError);
    project.write({ "a.txt": "new" });
    await copy.become(new Map(), { withBuildOutputs: false });
    const scratch = new Project(copy.root);
    expect([filesOf(scratch), scratch.read("a.txt")]).toEqual([["a.txt"], "new"]);
  });

  test("it is in the temp folder if the state folder cannot be written or is in the project", async () => {
    const project = edited();
    for (const home of [project.path("a.txt/home"), folder({ file: "" }).path("file/home")]) {
      vi.stubEnv("TASKSTATE_HOME", home);
      const scratch = await before(project);
      expect([scratch.dir.startsWith(process.env.TMPDIR), scratch.read("a.txt")]).toEqual([true, "old"]);
    }
  });
});

describe("owners", () => {
  test("each has its own copy, and one that is killed midway leaves nothing to trust", async () => {
    const project = repository(Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`f${index}`, "right"])));
    const owner = path.join(scratchFolder(), "owner.cjs");
    const contents = `
      import { ScratchCopy } from "./src/workspace/code/scratch/scratch-copy";
      import { readTree } from "./src/workspace/code/working-tree";
      readTree(".").then(async (tree) => {
        const copy = await ScratchCopy.open(".", tree, tree.head);
        console.log(copy.root);
        const wrong = new Map([...tree.files.keys()].map((file) => [file, { bytes: Buffer.from("wrong") }]));
        for (;;) for (const changes of [wrong, new Map()]) await copy.become(changes, { withBuildOutputs: false });
      });`;
    buildSync({ stdin: { contents, resolveDir: root }, bundle: true, platform: "node", outfile: owner });
    const children = [1, 2].map(() => spawn(process.execPath, [owner], { cwd: project.dir, detached: true }));
    let roots;
    try {
      roots = await Promise.all(children.map(async (child) => String(await once(child.stdout, "data")).trim()));
      await expect.poll(() => roots.every((copy) => fs.existsSync(`${copy}/f0`)), { interval: 1 }).toBe(true);
    } finally {
      for (const child of children) process.kill(-child.pid, "SIGKILL");
    }
    await Promise.all(children.map((child) => once(child, "exit")));
    expect(roots[0]).not.toBe(roots[1]);
    const scratch = await before(project);
    expect(await scratch.run("grep -l right f* | wc -l")).toBe("300");
    expect(roots.filter((copy) => fs.existsSync(copy))).toEqual([scratch.dir]);
  });

  test("copies that are long unused or have no project are removed, without following links", async () => {
    const kept = folder({ "file.txt": "kept" });
    const projects = [edited(), edited(), edited(), edited()];
    const copies = [];
    for (const project of projects) copies.push(link(await before(project), { out: kept.dir }));
    const [gone, unused, recent, held] = copies;
    for (const { copy } of [gone, unused, recent]) await copy.close();
    projects[0].remove("");
    for (const old of [unused, held]) fs.utimesSync(old.path("../../project"), 0, 0);
    await open(edited());
    expect(copies.map((scratch) => scratch.exists("."))).toEqual([false, false, true, true]);
    expect(kept.read("file.txt")).toBe("kept");
  });
});
