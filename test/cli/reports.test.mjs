import { expect, test } from "vitest";
import { LAMP, repository, TASK, task } from "../support/project.mjs";

test("approval, verify and the report warn of a check that cannot fail, or will not be run", () => {
  const project = repository({ [TASK]: task([["Ok", "sh missing.sh || true"]], "\n## Verification\n- npm test\n") });
  const texts = [project.ok("approve", "--yes"), project.ok("verify", "--report", "r.md"), project.read("r.md")];
  for (const text of texts) expect(text).toMatch(/cannot fail[^]*npm test\S* will not be run/);
});

test("a report replaces only an earlier report", () => {
  const project = repository({ ...LAMP, "src/notes.txt": "a" }).approve();
  project.write({ "src/notes.txt": "edited" });
  for (const file of ["src/notes.txt", "src", TASK])
    expect(project.cli("verify", "--report", file)).toMatchObject({ code: 2, out: "" });
  expect(project.read("src/notes.txt")).toBe("edited");
  project.ok("verify", "--report", "report.md");
  project.ok("verify", "--report", "report.md");
});

test("control characters do not reach the report", () => {
  const project = repository(LAMP).replace(TASK, "is on.", "is \x1b]0;on\x07\x9b.");
  project.approve().ok("verify", "--report", "report.md");
  expect(project.read("report.md").match(/[^\P{Cc}\n]/gu)).toBeNull();
});

test("a new id does not hide the base's task from verify --base", () => {
  const project = repository({ ...LAMP, "lamp.txt": "off" });
  project.git("switch", "--create", "work");
  project.replace(TASK, "Task: lamp", "Task: other").replace(TASK, "node check.js", "true").commit().approve();
  expect(project.cli("verify", "--base", "main")).toMatchObject({ code: 3, out: expect.stringContaining('"lamp"') });
});

test("a report says how many changed files it leaves out", () => {
  const project = repository(LAMP).approve();
  project.write(Object.fromEntries(Array.from({ length: 203 }, (_, index) => [`parts/${index}.txt`, "part"])));
  project.ok("verify", "--report", "report.md");
  expect(project.read("report.md")).toContain("- and 3 more");
});
