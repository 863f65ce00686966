import { execFileSync } from "node:child_process";
import path from "node:path";
import { expect, test } from "vitest";
import { terminalEnvironment } from "../../src/core/index";
import { TaskService } from "../../src/core/service";
import { folder, repository, TASK } from "../support/project.mjs";
import { provenTask } from "../support/shop.mjs";
import { onPosix } from "../support/systems.mjs";

const setupIn = ({ dir }, variables = {}) => ({ variables, workspaceFolder: dir, folder: dir });

test("a terminal's setting is filled in, and can take a variable away", () => {
  const project = folder({});
  const variables = { PATH: "${workspaceFolder}/bin:${env:PATH}", A: "${env:NONE}${userHome}${other}", B: null, C: 1 };
  expect(
    terminalEnvironment(setupIn(project, variables), { PATH: "/bin", HOME: "/home/a", USERPROFILE: "/home/a" }),
  ).toStrictEqual({
    PATH: `${project.dir}/bin:/bin`,
    A: "/home/a${other}",
    B: undefined,
  });
});

test("the project's virtualenv gives way to an active one, and to the setting", () => {
  const project = repository({ ".venv/pyvenv.cfg": "", "api/a.py": "" });
  const venv = project.path(".venv");
  expect(terminalEnvironment(setupIn(project.at("api")), { PATH: "/bin" })).toEqual({
    VIRTUAL_ENV: venv,
    PATH: `${path.join(venv, onPosix ? "bin" : "Scripts")}${path.delimiter}/bin`,
  });
  expect(terminalEnvironment(setupIn(project), { VIRTUAL_ENV: "/other" })).toEqual({});
  expect(terminalEnvironment(setupIn(project, { VIRTUAL_ENV: null }), {})).toEqual({});
});

test.runIf(onPosix)(
  "a check and its extra runs get the virtualenv and the setting, whose secrets are masked",
  async () => {
    const project = repository({
      ".gitignore": ".venv\n",
      "src/shop.py": "TOTAL = 0\n",
      "check.py": 'import os, only_in_venv, shop\nprint(os.environ["SHOP_TOKEN"])\nassert shop.TOTAL == 5\n',
      [TASK]: provenTask([["Totals add up", "python check.py"]]),
    });
    execFileSync("python3", ["-m", "venv", "--without-pip", project.path(".venv")]);
    const site = project.shell(`.venv/bin/python -c "import site; print(site.getsitepackages()[0])"`).trim();
    project.write({ [path.relative(project.dir, `${site}/only_in_venv.py`)]: "" });
    project.approve().replace("src/shop.py", "0", "5");
    const variables = { PYTHONPATH: "${workspaceFolder}/src", SHOP_TOKEN: "k3y-of-the-sh0p" };
    const env = terminalEnvironment(setupIn(project, variables), { PATH: process.env.PATH });
    await new TaskService(project.path(TASK)).proving.run(["python check.py"], { env });
    expect(project.status()).toMatchObject({ verdict: "done", criteria: [{ baseline: "fails" }] });
    const logs = project.shell("cat .taskstate/logs/*");
    expect([logs.match(/\[masked\]/g).length, logs.includes("sh0p")]).toEqual([3, false]);
  },
);
