import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { root } from "../../scripts/lib/setup.mjs";
import { definitionOf } from "../../src/core/approval/definition";
import { draftPrompt } from "../../src/core/prompt/draft-prompt";
import { readTask } from "../../src/core/task/read";
import { nextOf } from "../../src/core/verdict/verdict";
import { example, fakeFix, fixExample, LAMP, repository, TASK, task as taskText } from "../support/project.mjs";
import { follow } from "../support/transcript.mjs";

const doc = (name) => fs.readFileSync(path.join(root, name), "utf8");
const fences = (text, language) =>
  [...text.matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, "gm"))].map((match) => match[1]);
const PAGES = ["README.md", ...fs.readdirSync(path.join(root, "docs")).map((name) => `docs/${name}`)];
const { contributes, name, version, scripts } = JSON.parse(doc("package.json"));

test("the two syntaxes in the manual are the same task, and the other examples read cleanly", () => {
  const [markdown, record] = ["markdown", "yaml"].map((language) =>
    readTask(fences(doc("docs/file-format.md"), language)[0]),
  );
  expect(definitionOf(markdown.task)).toEqual(definitionOf(record.task));
  const others = [
    fences(doc("media/walkthrough/write.md"), "markdown")[0],
    /# A short title[^]*thing to do\.\n/.exec(draftPrompt("x", TASK, "make"))[0],
  ].map(readTask);
  for (const { task, problems } of [markdown, record, ...others])
    expect([[task.criteria[0], task.criteria.at(-1)].map(({ check }) => Boolean(check)), problems]).toEqual([
      [true, false],
      [],
    ]);
  const proof = readTask(fences(doc("docs/proof.md"), "markdown").join("\n"));
  expect(definitionOf(proof.task)).toMatchObject({
    requiresProof: true,
    testFiles: ["qa/**", "samples/**", "!qa/generate.js"],
    criteria: [{ tests: ["adds up in cents"] }, { tests: ["waiver *"] }, { guard: true }],
  });
  expect(proof.problems).toEqual([]);
});

const withCheck = (check, files) => repository({ ...files, [TASK]: taskText([["It works", check]]) }).approve();

test("the recipes read as they are meant", () => {
  const [refactor, monorepo] = fences(doc("docs/recipes.md"), "markdown").map((text) => readTask(text));
  expect([refactor.problems, monorepo.problems]).toEqual([[], []]);
  expect(definitionOf(refactor.task).kind).toBe("refactor");
  const project = repository({
    "packages/invoices/TASK_STATE.md": monorepo.text.replace("npm test", "test -d src"),
    ...Object.fromEntries(["invoices/src", "money", "mail"].map((name) => [`packages/${name}/a.js`, ""])),
  });
  const invoices = project.at("packages/invoices").approve();
  invoices.cli("run");
  const stateAfter = (name) => (
    project.write({ [`packages/${name}/a.js`]: "new" }),
    invoices.status().criteria[0].state
  );
  expect(["mail", "money"].map(stateAfter)).toEqual(["verified", "stale"]);
});

/** A project with an agent whose first fix is wrong, and whose second is right. */
function withAgent() {
  const agent = "if git diff --quiet src; then cp ../wrong.js src/export.js; else cp ../right.js src/export.js; fi";
  return example().write({
    "../agent.sh": agent,
    "../wrong.js": fakeFix(example()).read("src/export.js"),
    "../right.js": fixExample(example()).read("src/export.js"),
  });
}

/** For each page, the project that its terminal examples start in. */
const SCENES = {
  "docs/agents.md": () => withAgent().approve(),
  "docs/checks.md": () => withCheck("node build.js | tail -5; echo finished", { "build.js": "process.exit(1);" }),
  "docs/review.md": () => example().approve().replace("test/commas.test.js", 'test("', 'test.skip("'),
  "docs/start.md": () => repository({ "notes.txt": "" }),
  "docs/team.md": () => {
    const project = repository(LAMP).approve();
    project.ok("run");
    project.ok("finish", "--yes");
    return project.commit();
  },
};

// The tutorial has a test of its own.
const pagesWithTerminal = PAGES.filter((page) => page !== "docs/tutorial.md" && doc(page).includes("```console"));

test.each(pagesWithTerminal)("the terminal examples in %s go as shown", (page) => {
  const examples = doc(page).match(/^```console\n[^]*?^```/gm);
  follow(SCENES[page](), examples.join("\n"));
});

test("the manual names every command, flag, JSON field and setting, and none that is gone", () => {
  const project = repository(LAMP);
  const usages = [
    ...doc("docs/cli.md")
      .split("## Commands")[1]
      .split("Decisions,")[0]
      .matchAll(/(?:^\| |, )`([a-z-]+)([^`]*)`/gm),
  ];
  const commands = project
    .ok("--help")
    .split("Exit codes")[0]
    .match(/(?<=^ {2})(?!help)[a-z][a-z-]+/gm);
  expect([...new Set(usages.map((usage) => usage[1]))].sort()).toEqual(commands.sort());
  for (const [, command, rest] of usages.filter((usage) => usage[2].includes("--"))) {
    expect(project.ok(command, "--help").match(/--[\w-]+/g)).toEqual(expect.arrayContaining(rest.match(/--[\w-]+/g)));
  }
  expect(
    doc("docs/cli.md")
      .split("| Field |")[1]
      .split("\n\n")[0]
      .match(/(?<=`)\w+(?=`)/g)
      .sort(),
  ).toEqual(Object.keys(project.status()).sort());
  const manual = doc("docs/editor.md");
  expect(manual.match(/taskState\.[\w.]+/g).sort()).toEqual(Object.keys(contributes.configuration.properties).sort());
  expect(contributes.commands.filter(({ title }) => !manual.includes(title.replace("...", "")))).toEqual([]);
});

test("the manual pairs each reason with who answers it, and its example is what status prints", () => {
  const manual = doc("docs/cli.md");
  const rows = [...manual.matchAll(/^\|[^|]*\|([^|]*)\| (\w+): `(\w+)` \|$/gm)];
  const listed = rows.flatMap(([, codes, actor, action]) => codes.match(/\w+/g).map((code) => [code, actor, action]));
  // `base_differs` is a reason of `verify` alone, which prints no codes.
  const codes = doc("src/core/verdict/verdict.ts").match(/(?<=^ {2})(?!base_differs)\w+(?=: \{ actor)/gm);
  expect(listed.map(([code]) => code).sort()).toEqual(codes.sort());
  for (const [code, actor, action] of listed) expect(nextOf({ reasons: [{ code }] })).toEqual({ actor, action });

  const project = repository({ ...LAMP, "lamp.txt": "off" }).approve();
  project.cli("run");
  expect(project.status()).toMatchObject(JSON.parse(fences(manual, "json")[0]));
});

test("the README links every page", () => {
  expect(PAGES.slice(1).filter((page) => !doc("README.md").includes(`](${page}) |`))).toEqual([]);
});

test.each(PAGES)("the links, scripts and package names in %s exist", (page) => {
  const text = doc(page);
  const anchors = (file) =>
    doc(file)
      .match(/(?<=^#+ ).*/gm)
      .map((heading) => heading.toLowerCase().replace(/[:,]/g, "").replaceAll(" ", "-"));
  const broken = [...text.matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)].filter(([, target, anchor]) => {
    const file = target ? path.join(path.dirname(page), target) : page;
    return !fs.existsSync(path.join(root, file)) || (anchor && !anchors(file).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
  expect((text.match(/(?<=npm run )[\w:]+/g) ?? []).filter((wanted) => !scripts[wanted])).toEqual([]);
  expect((text.match(/[\w.-]+(?=\.(?:vsix|tgz))/g) ?? []).filter((file) => file !== `${name}-${version}`)).toEqual([]);
});
