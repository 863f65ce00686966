import { expect, test } from "vitest";
import { readTask } from "../../src/core/task/read";
import { LAMP, Project, repository, TASK } from "../support/project.mjs";

const ISSUE =
  "Ship the package\n\n## Acceptance criteria\n- [x] __init__.py lists src/**/*.py\n\n## Verification\n- `make deploy`\n";

test("init --from combines an issue with the other options", () => {
  const project = new Project().write({ "issue.md": ISSUE });
  project.ok(
    "init",
    "--from",
    "issue.md",
    "--goal",
    "It installs",
    "--criterion",
    "Builds",
    "--check",
    "make",
    "--verify",
    "make test",
  );
  expect(readTask(project.read()).task).toMatchObject({
    title: { text: "Ship the package" },
    goal: { text: "It installs" },
    criteria: [{ checked: false }, { text: "Builds", check: { command: "make" } }],
    verification: [{ text: "make test" }],
  });
  for (const args of [["status"], ["status", "--json"], ["resume"]])
    expect(project.ok(...args)).toContain("__init__.py lists src/**/*.py");
});

test.each([
  ["UTF-8", Buffer.from(ISSUE)],
  ["UTF-16", Buffer.from(`\uFEFF${ISSUE}`, "utf16le")],
])("init --from - reads %s from a pipe", (_, input) => {
  const project = new Project();
  expect(project.cliWith({ input }, "init", "--from", "-").code).toBe(0);
  expect(readTask(project.read()).task).toMatchObject({
    goal: { text: "Ship the package" },
    verification: [],
  });
});

test.each([
  ["missing", {}, /does not exist/],
  ["a folder", { "issue/a": "a" }, /is a folder/],
  ["empty", { issue: " \n" }, /is empty/],
  ["a comment", { issue: "<!-- Say it -->" }, /no text outside comments/],
  ["binary", { issue: Buffer.from([0x89, 0x50, 0, 1]) }, /is not text/],
  [
    "an endless list",
    { issue: Array.from({ length: 10_001 }, (_, n) => `- [ ] Row ${n}\n`).join("") },
    /10,000 criteria/,
  ],
  ["huge", { issue: "word ".repeat(300_000) }, /larger than 1 MiB/],
])("init --from refuses input that is %s", (_, files, message) => {
  const project = new Project().write(files);
  expect(project.cli("init", "--from", "issue")).toMatchObject({ code: 2, err: expect.stringMatching(message) });
  expect(project.exists(TASK)).toBe(false);
});

test("a criterion with the words of the issue's gives that one its check", () => {
  const project = new Project().write({ "issue.md": ISSUE });
  project.ok("init", "--from", "issue.md", "--criterion", "__init__.py lists src/**/*.py", "--check", "make");
  expect(project.status().criteria).toMatchObject([{ check: "make" }]);
});

test("an issue in prose needs only a check, and its description closes the issue once it is done", () => {
  const project = repository({
    ...LAMP,
    "lamp.txt": "off",
    "issue.md": "The lamp lights\n\nIt is dark, though a patch fixes #50. Fixes #51.\n",
  });
  project.remove(TASK);
  project.commit().ok("init", "--from", "issue.md", "--check", "node check.js", "--verify", "");
  expect(project.status()).toMatchObject({
    criteria: [{ text: "Resolved: The lamp lights", check: "node check.js" }],
    verification: [],
  });
  expect(project.approve().ok("report")).not.toMatch(/#51|Goal/);
  project.write({ "lamp.txt": "on" }).ok("run");
  expect(project.ok("report")).toMatch(/lights\n\nFixes #51\n\n###/);
});

test.each([
  [[], "Resolved: The lamp stays off", "go test ./...", []],
  [["--check", "make"], "Resolved: The lamp stays off", "make", ["go test ./..."]],
  [["--verify", "make"], "Resolved: The lamp stays off", null, ["make"]],
  [["--goal", "The lamp is on"], "The lamp is on", "go test ./...", []],
])("with %j, an issue that lists no criteria gets one that does not state the bug", (options, text, check, others) => {
  const project = new Project().write({ "issue.md": "The lamp stays off\n\nI pressed the switch.\n", "go.mod": "" });
  project.ok("init", "--from", "issue.md", ...options);
  expect(project.status()).toMatchObject({
    criteria: [{ text, check }],
    verification: others.map((command) => ({ command })),
  });
});
