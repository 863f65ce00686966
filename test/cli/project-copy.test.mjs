import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { buildSync } from "esbuild";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { root } from "../../scripts/lib/setup.mjs";
import { runCommand } from "../../src/core/check/io/run-command";
import { readCommit, readTree } from "../../src/core/code/io/working-tree";
import { differingFiles } from "../../src/core/code/tree";
import { TaskError } from "../../src/core/common/errors";
import { keepFiles } from "../../src/core/code/io/kept-files";
import { ProjectCopy } from "../../src/core/proof/io/copy/project-copy";
import { removeAbandonedCopies } from "../../src/core/proof/io/copy/temporary-folders";
import { folder, Project, repository, scratchFolder, worktreeOf } from "../support/project.mjs";
import { onLinux, onPosix } from "../support/systems.mjs";

beforeEach(() => {
  vi.stubEnv("TASKSTATE_HOME", scratchFolder());
  vi.stubEnv("TMPDIR", scratchFolder());
});

/** A copy, with ways to make it hold today's code or that of an earlier commit. */
async function open(project, { from = "HEAD", signal } = {}) {
  const tree = await readTree(project.dir);
  const base = await readCommit(project.dir, from, tree.nested);
  const undone = differingFiles(tree.files, base).map((file) => [file, base.has(file) ? { id: base.get(file) } : null]);
  const copy = await ProjectCopy.open(project.dir, tree, { base: from, env: { ...process.env }, signal });
  onTestFinished(() => copy.remove());
  const scratch = Object.assign(new Project(""), {
    copy,
    async become(changes, { withBuildOutputs = false, command = "" } = {}) {
      scratch.check = await copy.prepare({ command, folder: "" }, new Map(changes), withBuildOutputs);
      scratch.dir = scratch.check.folder;
    },
    today: (options) => scratch.become([], options),
    before: (options) => scratch.become(undone, options),
    async run(command = scratch.check.command) {
      const { code, output } = await runCommand(command, scratch.dir, { env: scratch.check.env });
      if (code !== 0) throw new Error(`${command} exited ${code}\n${output}`);
      return output.trim();
    },
  });
  return scratch;
}

async function before(project, options) {
  const scratch = await open(project, options);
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
  test.runIf(onPosix)(
    "it holds today's files with the replacements, outside the project and under its name",
    async () => {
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
    },
  );

  test("an id is read from a pin, from a submodule, and with the checkout's line ends", async () => {
    const project = repository({ ".gitattributes": "*.bat eol=crlf\n", "a.bat": "old\r\n", "same.bat": "same\r\n" });
    project.git("submodule", "add", repository({ "in.txt": "old", ".gitignore": "made" }).dir, "sub");
    project.commit().write({ "a.bat": "new\r\n", "sub/in.txt": "new", "sub/made": "made", "t.js": "pinned" });
    const [[, id]] = keepFiles(project.dir, ["t.js"], (await readTree(project.dir)).files);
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

  test.runIf(onLinux)("a name need not be UTF-8", async () => {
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
    expect([scratch.exists("data"), scratch.copy.leftOut]).toEqual([false, ["data is too large to copy"]]);
  });

  test("build outputs come only when asked for, and older than every source", async () => {
    const project = repository({
      ".gitignore": "dist\nout/*\n!.gitkeep\n",
      "lib/a.ts": "old",
      "out/.gitkeep": "",
      "p/b.ts": "",
    });
    project.write({ "lib/a.ts": "new", "dist/a.js": "", "dist/a.tsbuildinfo": "", "p/dist/b.js": "", "out/c.js": "" });
    const scratch = await before(project, { withBuildOutputs: true });
    expect(scratch.copy.buildOutputs).toEqual(["dist", "out", "p/dist"]);
    expect(filesOf(scratch)).toEqual([
      ".gitignore",
      "dist/a.js",
      "lib/a.ts",
      "out/.gitkeep",
      "out/c.js",
      "p/b.ts",
      "p/dist/b.js",
    ]);
    expect(await scratch.run("test dist/a.js -ot .gitignore && echo older")).toBe("older");
    await scratch.before();
    expect(filesOf(scratch)).toEqual([".gitignore", "lib/a.ts", "out/.gitkeep", "p/b.ts"]);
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
});

describe("a run", () => {
  test.runIf(onPosix)("changes nothing in the project, and all that it leaves is undone", async () => {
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
      git rm --cached b.txt; git tag left
      rm -r src; ln -s ${project.path("src")} src`);
    await scratch.before();
    expect(filesOf(scratch)).toEqual(files);
    expect(await scratch.run("cat a.txt .env node_modules/x/i.js; git tag; git status --short")).toBe("aaaex");
    expect([scratch.exists("../beside"), scratch.exists("locked")]).toEqual([false, false]);
    expect(stateOf(project)).toEqual(state);
  });

  test("keeps cargo's cache but not its programs, and has no target folder in common with the project", async () => {
    vi.stubEnv("CARGO_TARGET_DIR", scratchFolder());
    const project = repository({ "Cargo.toml": "", ".gitignore": "target\n" }).write({
      "target/debug/deps/theirs": "",
    });
    const scratch = await before(project, { withBuildOutputs: true });
    await scratch.write({ "target/debug/deps/ours": "", "target/debug/program": "" }).before();
    expect(filesOf(scratch)).toEqual([".gitignore", "Cargo.toml", "target/debug/deps/ours"]);
    expect(scratch.check.env.CARGO_TARGET_DIR).toBe(scratch.path("target"));
  });
});

describe("git", () => {
  const ASK = "git describe --tags; git log --format='%H %s'; git branch --show-current; git show v1:a.txt";
  function released() {
    const project = repository({ "a.txt": "first" });
    project.git("tag", "--annotate", "--message", "One", "v1");
    return project.write({ "a.txt": "old" }).commit("Second");
  }

  test.each([
    ["a checkout", (project) => project],
    ["a linked worktree", (project) => worktreeOf(project, "work")],
    [
      "a shallow clone",
      (project) => {
        project.git("tag", "--force", "v1");
        const clone = new Project();
        clone.git("clone", "--depth=1", pathToFileURL(project.dir).href, ".");
        return clone;
      },
    ],
  ])("has the history of %s", async (_, checkoutOf) => {
    const project = checkoutOf(released()).write({ "a.txt": "new" });
    const scratch = await before(project);
    expect(await scratch.run(ASK)).toBe(project.shell(ASK).trim());
    await scratch.today();
    expect(await scratch.run("git status --short")).toBe("M a.txt");
  });

  test("finds nothing uncommitted in the code before a committed change, also in a submodule", async () => {
    const project = released();
    project.git("submodule", "add", released().dir, "sub");
    project.commit().at("sub").write({ "a.txt": "new" }).commit();
    project.write({ "a.txt": "new", "b.txt": "" }).commit();
    const scratch = await before(project, { from: "HEAD^" });
    const ask = `${ASK}; cd sub; ${ASK}`;
    expect(await scratch.run(ask)).toBe(project.shell(ask).trim());
    expect(await scratch.run("git diff-index --exit-code HEAD; git status --short; cat a.txt sub/a.txt")).toBe(
      "oldold",
    );
  });

  test("cannot change the project's repository or its remote", async () => {
    const origin = released();
    const project = new Project();
    project.git("clone", origin.dir, ".");
    const state = () => [origin, project].map((each) => each.shell("find . -type f -exec cksum {} + | sort"));
    const stateBefore = (project.write({ "a.txt": "new" }), state());
    const scratch = await before(project, { command: `git push ${project.dir} HEAD:pushed` });
    await scratch.run(`
      echo more > a.txt; git commit --all --message More; git tag --delete v1; git branch left; git config a.b c
      git push origin HEAD:pushed || true; ${scratch.check.command}
      git reflog expire --expire=now --all; git gc --prune=now; git worktree add ../left left`);
    expect(state()).toEqual(stateBefore);
    await scratch.before();
    expect(await scratch.run("git tag; git branch --list left pushed")).toBe("v1");
  });
});

describe.runIf(onPosix)("nothing leads back to the project's data", () => {
  /** A project in a home folder, with a database in it and one beside it. */
  function atHome(name = "shop") {
    const home = folder({ "data/dev.db": "rows", "data/dev.db-wal": "more rows", "uploads/a.png": "picture" });
    vi.stubEnv("HOME", home.dir);
    vi.stubEnv("USERPROFILE", home.dir);
    const project = home.at(name).write({ ".gitignore": ".env\nlocal.conf\n*.db\n", "dev.db": "rows", "a.txt": "" });
    project.git("init");
    return { home, project: project.commit() };
  }

  test.each(["shop", "my shöp.v2"])("by a path in a file, however it is spelt: %s", async (name) => {
    const { home, project } = atHome(name);
    const alias = link(folder({}), { alias: project.dir }).path("alias");
    const asJson = (file) => JSON.stringify(file).replace(/[/ö]/g, (sign) => (sign === "/" ? "\\/" : "\\u00f6"));
    const spellings = (dir) => [
      `DB=${dir}/dev.db`,
      `sqlite:///${dir}/dev.db?mode=rw`,
      `${pathToFileURL(dir).href}/dev.db`,
      `file://localhost${dir}`,
      `url=${encodeURIComponent(`file://${dir}/not-yet.db`)}`,
      asJson(`${dir}/dev.db`),
      `cc -I${dir} \${DB:-${dir}} /nowhere:${dir}:/nowhere`,
    ];
    const byHome = ["$HOME", "${HOME}", "$(HOME)", "~", "%USERPROFILE%", "${env:HOME}", "${process.env.HOME}"];
    const lines = [
      ...spellings(project.dir),
      ...spellings(alias),
      ...byHome.map((start) => `sqlite:///${start}/${name}/dev.db`),
      `"$HOME"/'${name}'/dev.db`,
      `${"../".repeat(40)}${project.dir.slice(1)}/dev.db`,
      `%USERPROFILE%\\${name}\\dev.db`,
    ];
    const text = `\uFEFF${lines.join("\r\n")}\r\n`;
    project.write({ "paths.py": text, "gone.json": text }).commit().remove("gone.json");
    const scratch = await before(project.write({ ".env": text, "local.conf": Buffer.from(text, "utf16le") }));
    const expected = [
      ...spellings(scratch.dir),
      ...spellings(scratch.dir),
      ...byHome.map(() => `sqlite:///${scratch.dir}/dev.db`),
      `"${scratch.dir}"''/dev.db`,
      "./dev.db",
      `${scratch.dir.replaceAll("/", "\\")}\\dev.db`,
    ];
    const copies = [".env", "paths.py", "gone.json"].map((file) => scratch.read(file));
    copies.push(fs.readFileSync(scratch.path("local.conf"), "utf16le"));
    for (const copy of copies) expect(copy.slice(1).split("\r\n")).toEqual([...expected, ""]);
    expect(await scratch.run("git status --short")).toBe("");
    expect(scratch.dir).not.toContain(home.dir);
  });

  test.each([
    ["a database beside it", "DB=$HOME/data/dev.db", 'cat "$DB" "$DB-wal"; rm "$DB"', "rowsmore rows"],
    ["a folder beside it", "FILES=~/uploads", 'cat "$FILES/a.png"; rm -r "$FILES"', "picture"],
    ["a relative path", "DB=sqlite:///../data/dev.db", 'cat "${DB#*///}"; rm "${DB#*///}"', "rows"],
    ["a folder above it", "TOP=$HOME\nDB=$TOP/shop/dev.db", 'cat "$DB"; rm "$DB"', "rows"],
    ["a file that is not there yet", "LOG=$HOME/data/new.log", 'echo made | tee "$LOG"', "made"],
  ])("by a setting that names %s, of which each run has a new copy", async (_, settings, script, output) => {
    const { home, project } = atHome();
    const scratch = await open(project.write({ ".env": settings }));
    const state = stateOf(home);
    for (const side of ["today", "before"]) {
      await scratch[side]();
      expect(await scratch.run(`. ./.env; ${script}`)).toBe(output);
    }
    expect(stateOf(home)).toEqual(state);
  });

  test("by the check's command or its environment", async () => {
    const { home, project } = atHome();
    vi.stubEnv("UPLOAD_DIR", home.path("uploads"));
    vi.stubEnv("SEED", project.path("a.txt"));
    home.write({ "shop.env": `IGNORED=${project.path(".gitignore")}` });
    const files = `~/shop/dev.db ${home.dir}/data/dev.db "$UPLOAD_DIR/a.png" "$SEED"`;
    const state = stateOf(home);
    const scratch = await before(project, { command: `. ~/shop.env; cat ${files}; rm ${files} "$IGNORED"` });
    expect(await scratch.run()).toBe("rowsrowspicture");
    expect(stateOf(home)).toEqual(state);
  });

  test("by a link or a hard link, tracked or not", async () => {
    const { home, project } = atHome();
    home.write({ "private/shop.txt": `DB=${project.dir}/dev.db; OTHER=~/data/dev.db` });
    link(home, { "uploads/back": project.dir });
    link(project, { files: "../uploads", up: "..", later: home.path("data/later") }).commit();
    link(project, { ".env": home.path("private/shop.txt") }).write({ "node_modules/x/big": "" });
    fs.truncateSync(project.path("node_modules/x/big"), 2 ** 26);
    const state = stateOf(home);
    const scratch = await before(project);
    const files = '"$DB" "$OTHER" files/a.png files/back/a.txt up/shop/.gitignore later .env node_modules/x/big';
    expect(await scratch.run(`. ./.env; cat "$OTHER" files/a.png; git checkout -q .; tee ${files}`)).toBe(
      "rowspicture",
    );
    expect(stateOf(home)).toEqual(state);
  });

  test.each([[undefined], ["trees/work"]])("by the main checkout, from a worktree in %s", async (place) => {
    const { project: main } = atHome();
    main.write({ ".env": `DB=${main.dir}/dev.db`, "clean.sh": `rm ${main.dir}/a.txt` }).commit();
    const scratch = await before(link(worktreeOf(main, "work", place), { ".env": main.path(".env") }));
    expect(await scratch.run('. ./.env; cat "$DB"; rm "$DB"; sh clean.sh')).toBe("rows");
    expect([main.exists("dev.db"), main.exists("a.txt")]).toEqual([true, true]);
  });

  test("while tools, routes and import aliases stay as they are", async () => {
    const { home, project } = atHome("app");
    home.write({ ".cargo/registry/a": "", "sdk/bin/tool": "", "sdk/lib/a": "" });
    vi.stubEnv("PATH", `${home.path("sdk/bin")}:${process.env.PATH}`);
    const paths = [
      "/",
      "/home",
      "/tmp/new",
      "/etc/hosts",
      "/dev/stdout",
      "/proc/self/ns/pid",
      "/api/users",
      "~/*",
      "~/.cargo",
      "$HOME/sdk",
    ];
    const files = {
      "config.json": JSON.stringify([...paths, process.execPath, "$PWD/a", "../../../../../../../../../etc/passwd"]),
      "test/fixtures/hooks.json": '"$HOME/hook"',
      "app.config.js": "const {HOME} = process.env, home = `${home}/app`;",
      "src/a.js": `import a from "~/app/a"; import b from "../a.txt"; fetch("https:/${project.dir}"); // ${project.dir}-2`,
    };
    const scratch = await open(project.write(files));
    await scratch.today();
    expect(Object.keys(files).map((file) => scratch.read(file))).toEqual(Object.values(files));
  });

  test("or else the file is left out, or no run is made", async () => {
    const { home, project } = atHome();
    const binary = `\0${project.dir}/uploads\0`;
    const scratch = await before(project.write({ "dev.db": binary }));
    expect([scratch.exists("dev.db"), scratch.copy.leftOut]).toEqual([false, [expect.stringMatching(/^dev.db holds/)]]);
    await expect(before(project.write({ "app.plist": binary }).commit())).rejects.toThrow(/app.plist holds/);

    // The earlier code would fail for want of its data, and no run on today's code would show that.
    fs.truncateSync(home.path("data/dev.db"), 2 ** 31);
    project.write({ "app.plist": "~/data/dev.db" }).commit().write({ "app.plist": "" });
    await expect(before(project)).rejects.toThrow(/dev.db is too large/);
  });
});

describe.runIf(onPosix)("nothing leads back to today's code", () => {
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
    expect(scratch.check.env.FLAGS).toBe(`-I${scratch.dir}/a --b=${scratch.dir} ${project.dir}-other`);
    expect(scratch.read(".env")).toBe(`HOME_OF="${scratch.path("packages")}"`);
  });

  test("or else it is named", async () => {
    const project = repository({ ".gitignore": "*.js\n", "sum.ts": "old" });
    const scratch = await before(project.write({ "sum.ts": "new", "sum.js": "new" }));
    expect(scratch.copy.suspicions).toEqual(["sum.js may be built from today's sum.ts"]);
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

    test("and pip installs into the copy", async () => {
      const project = library();
      const venv = venvAt(project, path.join(scratchFolder(), "venv"));
      const where = `-c 'import os, site, sys; print(site.USER_BASE if os.environ["PIP_USER"] == "1" else sys.prefix)' install`;
      const scratch = await before(project, { command: `${venv}/bin/python ${where}; python3 ${where}` });
      const places = (await scratch.run()).split("\n");
      await scratch.copy.remove();
      expect(places.map((place) => fs.existsSync(place))).toEqual([false, false]);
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
  test("a missing blob, a path outside the project and a signal each reject", async () => {
    const controller = new AbortController();
    const scratch = await open(edited(), { signal: controller.signal });
    await expect(scratch.become([["a.txt", { id: "1".repeat(40) }]])).rejects.toBeInstanceOf(TaskError);
    await expect(scratch.become([["../a.txt", { bytes: Buffer.from("") }]])).rejects.toBeInstanceOf(TaskError);
    await scratch.before();
    expect(scratch.read("a.txt")).toBe("old");
    controller.abort();
    await expect(scratch.today()).rejects.toBeInstanceOf(TaskError);
  });

  test("what is written after the tree was read is never taken for it", async () => {
    const project = edited();
    const scratch = await open(project);
    project.write({ "a.txt": "newer" });
    await expect(scratch.today()).rejects.toThrow("a.txt changed");
    project.write({ "a.txt": "new" });
    await scratch.today();
    expect(scratch.read("a.txt")).toBe("new");
  });
});

describe.runIf(onPosix)("its folder", () => {
  const home = () => new Project(path.join(process.env.TMPDIR, `taskstate-${process.getuid()}`));
  const copies = () => fs.readdirSync(home().dir);

  test("is for its owner alone, and goes with all that a run left", async () => {
    const kept = folder({ "file.txt": "kept" });
    const scratch = link(await before(edited()), { out: kept.dir });
    await scratch.run("mkdir -p locked/in; chmod 0 locked");
    expect(copies().map((name) => fs.statSync(home().path(name)).mode & 0o777)).toEqual([0o700]);
    await scratch.copy.remove();
    expect([copies(), kept.read("file.txt")]).toEqual([[], "kept"]);
  });

  test("has no dot in its path, and is not in the project", async () => {
    const project = edited();
    for (const temporary of [folder({ ".hidden/a": "" }).path(".hidden"), project.dir]) {
      vi.stubEnv("TMPDIR", temporary);
      const scratch = await before(project);
      expect([scratch.dir.includes("."), scratch.dir.startsWith(temporary)]).toEqual([false, false]);
    }
  });

  test("goes when its owner is killed, or else at the next start, and never while it is in use", async () => {
    const project = edited();
    const owner = path.join(scratchFolder(), "owner.cjs");
    const contents = `
      import { ProjectCopy } from "./src/core/proof/io/copy/project-copy";
      import { readTree } from "./src/core/code/io/working-tree";
      readTree(".").then(async (tree) => {
        const copy = await ProjectCopy.open(".", tree, { base: tree.head, env: process.env });
        console.log((await copy.prepare({ command: "", folder: "" }, new Map(), false)).folder);
      });`;
    buildSync({ stdin: { contents, resolveDir: root }, bundle: true, platform: "node", outfile: owner });
    const child = spawn(process.execPath, [owner], { cwd: project.dir });
    onTestFinished(() => child.kill("SIGKILL"));
    await once(child.stdout, "data");
    await removeAbandonedCopies();
    const [name] = copies();
    expect(name).toContain(child.pid);
    child.kill("SIGKILL");
    await once(child, "exit");
    await expect.poll(copies).toEqual([]);

    // As after a power cut, and in another sandbox, whose processes cannot be seen.
    const kept = folder({ "file.txt": "kept" });
    const [recent, old] = ["1-elsewhere-recent", "1-elsewhere-stale"];
    link(home(), { [`${name}/out`]: kept.dir, [`${recent}/out`]: kept.dir, [`${old}/out`]: kept.dir });
    link(home(), { [`${name}link`]: kept.dir });
    fs.utimesSync(home().path(old), 0, 0);
    await removeAbandonedCopies();
    expect([copies(), kept.read("file.txt")]).toEqual([[recent], "kept"]);
  });

  test("the copies that release 0.1.0 left go too", async () => {
    await open(edited());
    const homes = [
      path.join(process.env.TASKSTATE_HOME, "scratch"),
      path.join(process.env.TMPDIR, `taskstate-scratch-${process.getuid()}`),
    ].map((dir) => new Project(dir).write({ "aaaaaaaaaaaa/0/copy/shop/.env": "", "notes.txt": "" }));
    await removeAbandonedCopies();
    for (const { dir } of homes) expect(fs.readdirSync(dir)).toEqual(["notes.txt"]);
  });
});
