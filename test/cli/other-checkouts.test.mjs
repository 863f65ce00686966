import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { runOnOwnCode } from "../../src/core/check/io/other-checkouts";
import { outcomeOf } from "../../src/core/check/results/outcome";
import { readTree } from "../../src/core/code/io/working-tree";
import { projectAt } from "../../src/core/project/io/project";
import { repository, task, TASK, worktreeOf } from "../support/project.mjs";
import { onPosix } from "../support/systems.mjs";

async function outcomeIn({ dir }, command, env = {}) {
  const exit = await runOnOwnCode(command, dir, { root: dir, tree: await readTree(dir) }, { env });
  return outcomeOf(command, exit, projectAt(dir, [])).outcome;
}

function link(project, file, target) {
  fs.mkdirSync(path.dirname(project.path(file)), { recursive: true });
  fs.symlinkSync(target, project.path(file));
  return project;
}

describe("an npm workspace", () => {
  const CHECK = "node check.js";
  const install = (project) => link(project, "node_modules/@p/core", "../../packages/core");
  const workspace = () =>
    repository({
      ".gitignore": "node_modules\n",
      "package.json": '{ "workspaces": ["packages/*"] }',
      "packages/core/package.json": '{ "name": "@p/core", "version": "1.0.0" }',
      "packages/core/index.js": "exports.on = true;",
      "check.js": 'process.exit(require("@p/core").on ? 0 : 1);',
      [TASK]: task([["It is on", CHECK]]),
    });
  const broken = (project) => project.write({ "packages/core/index.js": "exports.on = false;" });

  test("could not run in a worktree below the project, until it is installed there", () => {
    const worktree = broken(worktreeOf(install(workspace()).approve(), "w", ".worktrees/w"));
    expect(worktree.cli("run").out).toContain("loads `packages/core` from the main checkout");
    expect(worktree.states()).toEqual(["setup_failed"]);
    install(worktree).cli("run");
    expect(worktree.states()).toEqual(["failed"]);
  });

  test("nor beside it with linked packages, where only a check that needs none runs", async () => {
    const main = install(workspace());
    const worktree = link(broken(worktreeOf(main, "w")), "node_modules", main.path("node_modules"));
    expect(await outcomeIn(worktree, CHECK)).toBe("setup_failed");
    expect(await outcomeIn(worktree, "grep -q false packages/core/index.js")).toBe("passed");
    expect(await outcomeIn(main, CHECK)).toBe("passed");
  });

  test.each(["--workspaces --if-present", "-w @p/core"])(
    "nor through a script that hands over with %s",
    async (flags) => {
      const manifest = { workspaces: ["packages/*"], scripts: { test: `npm test ${flags}` } };
      const main = install(
        workspace()
          .write({ "package.json": JSON.stringify(manifest) })
          .commit(),
      );
      expect(await outcomeIn(worktreeOf(main, "w", ".worktrees/w"), "npm test")).toBe("setup_failed");
    },
  );

  test("nor in the main checkout, once its packages lead to a worktree", async () => {
    const main = workspace();
    link(main, "node_modules/@p/core", worktreeOf(main, "w").path("packages/core"));
    expect(await outcomeIn(broken(main), CHECK)).toBe("setup_failed");
  });

  test("runs if the check installs it", async () => {
    const worktree = broken(worktreeOf(install(workspace()), "w", ".worktrees/w"));
    expect(await outcomeIn(worktree, `npm install --offline --no-audit && ${CHECK}`)).toBe("failed");
  });

  test("runs with only third-party packages shared", async () => {
    const main = workspace().write({
      "node_modules/.pnpm/left/package.json": "{}",
      "node_modules/.pnpm/left/index.js": "",
    });
    const worktree = worktreeOf(link(main, "node_modules/left", ".pnpm/left"), "w", ".worktrees/w");
    expect(await outcomeIn(worktree, "node -e 'require(\"left\")'")).toBe("passed");
  });
});

test.runIf(onPosix)(
  "Python could not run once it has loaded the main checkout's package, and may share all else",
  async () => {
    const main = repository({ ".gitignore": ".venv\n", "src/lamp.py": "ON = True\n" });
    main.shell("python3 -m venv --without-pip .venv");
    const site = main.shell(".venv/bin/python -c 'import site; print(site.getsitepackages()[0])'").trim();
    const installed = { "lamp.pth": main.path("src"), "left.py": "", "sitecustomize.py": "THEIRS = True" };
    for (const [name, text] of Object.entries(installed)) fs.writeFileSync(path.join(site, name), text);
    const worktree = worktreeOf(main, "w").write({ "src/lamp.py": "ON = False\n" });
    const env = { PATH: `${main.path(".venv/bin")}:${process.env.PATH}` };
    const check = "python -c 'import left, lamp; assert lamp.ON'";
    expect(await outcomeIn(worktree, check, env)).toBe("setup_failed");
    expect(await outcomeIn(worktree, `cd src && ${check}`, env)).toBe("failed");
    expect(await outcomeIn(worktree, "python -c 'import left'", env)).toBe("passed");
    expect(await outcomeIn(main, check, env)).toBe("passed");
    expect(await outcomeIn(main, "python -c 'import sitecustomize as s; assert s.THEIRS'", env)).toBe("passed");
  },
);
