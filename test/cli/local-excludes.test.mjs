import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { folder } from "../support/project.mjs";
import { addTotalTest, fixTotal, outcome, shop } from "../support/shop.mjs";

const scoped = (files) => shop(undefined, { more: "\n## Scope\n- allow: `src/**`, `test/**`\n", files });
const exclude = (project, rules) => project.write({ ".git/info/exclude": rules });
const found = (project) =>
  project.status().findings.flatMap(({ kind, files }) => files.map((file) => `${kind} ${file}`));

test.each([
  ["info/exclude", (project) => exclude(project, "tools/\n")],
  [
    "a file that the repository's settings name",
    (project) => project.write({ ".git/mine": "*.sh" }).git("config", "core.excludesFile", ".git/mine"),
  ],
])("a file that is hidden by %s after approval is still a finding, until a person approves that", (_, hide) => {
  const project = scoped().approve().write({ "tools/a b.sh": "" });
  hide(project);
  expect([project.git("status", "--short"), found(project)]).toEqual(["", ["out_of_scope tools/a b.sh"]]);
  project.ok("approve", "--pin-tests", "--yes");
  expect(found(project)).toHaveLength(1);
  expect(project.ok("approve", "--yes")).toContain("now hide tools/a b.sh");
  expect(found(project)).toEqual([]);
});

test("what was ignored anyway, and an agent's own files, stay ignored", () => {
  const global = folder({ "git/ignore": "*.mine\n" });
  const project = exclude(scoped({ ".gitignore": "out\n" }), "notes.txt\n");
  project.env = { XDG_CONFIG_HOME: global.dir };
  project.approve().write({ "notes.txt": "", "out/a.txt": "", "a.mine": "", ".claude/settings.local.json": "" });
  exclude(project, "notes.txt\n*.txt\n.claude/\n");
  expect(project.status().changes).toEqual([]);
});

test("a fix in a hidden file is part of the change, and of what a pass is about", () => {
  const project = exclude(scoped().approve(), "src/big.js\n");
  addTotalTest(fixTotal(project)).write({ "src/big.js": `// ${"x".repeat(2 ** 21)}\n` });
  expect(outcome(project)).toMatchObject({ verdict: "done", baselines: ["fails"] });
  fs.appendFileSync(project.path("src/big.js"), "\n");
  expect(project.states()).toEqual(["stale"]);
});

describe("a rule that is added to a .gitignore", () => {
  const forbidding = (files) => shop(undefined, { more: "\n## Scope\n- forbid: `db/**`\n", files });
  const changed = (project) => project.status().changes.map(({ file }) => file);

  test.each([
    ["one that hides itself", { "db/.gitignore": "*\r\n" }],
    ["the project's, for the folder", { ".gitignore": "db/\n" }],
    ["the project's, for the kind of file", { ".gitignore": "*.sql\n" }],
  ])("hides no forbidden file, in %s", (_, rules) => {
    const project = forbidding()
      .approve()
      .write({ ...rules, "db/new/x.sql": "" });
    expect(found(project)).toContain("out_of_scope db/new/x.sql");
  });

  test("hides other files only if the diff shows it, or a tool wrote it", () => {
    const project = forbidding({ ".gitignore": "db/*.sqlite\n" }).write({ "mine/.gitignore": "*" }).approve();
    project.write({ ".gitignore": "db/*.sqlite\ntmp/\n", "db/dev.sqlite": "", "tmp/a.js": "", "mine/a.js": "" });
    for (const folder of ["dist", ".husky/_", "env", "src/more"])
      project.write({ [`${folder}/.gitignore`]: "*", [`${folder}/a.js`]: "" });
    expect(changed(project.write({ "env/pyvenv.cfg": "" }))).toEqual([
      ".gitignore",
      "src/more/.gitignore",
      "src/more/a.js",
    ]);
    expect(project.ok("approve", "--yes")).toContain("now hide src/more/");
    expect(changed(project)).toEqual([".gitignore"]);
  });
});
