import { expect, test } from "vitest";
import { folder, repository, TASK, task } from "../support/project.mjs";
import { gate } from "../support/pull-request.mjs";

const CHECK = "grep -qx on lamp.txt";
const LAMP = { "lamp.txt": "on", [TASK]: task([["It is on", CHECK]]) };

test("approval, verify and the report warn of a check that cannot fail, or will not be run", () => {
  const project = folder({ [TASK]: task([["Ok", "sh missing.sh || true"]], "\n## Verification\n- npm test\n") });
  const texts = [project.ok("approve", "--yes"), project.ok("verify", "--report", "r.md"), project.read("r.md")];
  for (const text of texts) expect(text).toMatch(/cannot fail[^]*npm test\S* will not be run/);
});

test("a report replaces only an earlier report", () => {
  const project = folder({ ...LAMP, "src/notes.txt": "a" }).approve();
  project.write({ "src/notes.txt": "edited" });
  for (const file of ["src/notes.txt", "src", TASK])
    expect(project.cli("verify", "--report", file)).toMatchObject({ code: 2, out: "" });
  expect(project.read("src/notes.txt")).toBe("edited");
  project.ok("verify", "--report", "report.md");
  project.ok("verify", "--report", "report.md");
  project.write({ "report.md": `${project.read("report.md")}My notes\n`, "plan.md": "## Sprint: Done\n\nMy notes\n" });
  expect(["report.md", "plan.md"].map((file) => project.cli("verify", "--report", file).code)).toEqual([2, 2]);
});

test.each([
  ["swapped for one that cannot fail, with no base", "`true`", [], 3],
  ["swapped", "`ls`", ["--base", "main"], 3],
  ["swapped under other words", "`ls`", ["--base", "main"], 3, "It shines"],
  ["joined by another", `\`${CHECK}\`\n- [ ] Lists\n  - check: \`ls\``, ["--base", "main"], 0],
])("verify --checks-only, with the check %s", (_, check, base, code, words = "It is on") => {
  const project = repository(LAMP);
  project.git("switch", "--create", "work");
  project.write({ [TASK]: project.read().replace(`\`${CHECK}\``, check).replace("It is on", words) });
  expect(project.approve().cli("verify", "--checks-only", ...base).code).toBe(code);
});

test.each([
  ["not committed", () => undefined, "`lamp.txt` (changed before the task was approved)"],
  ["on a branch", (p) => [p.git("switch", "--create", "work"), p.commit()], "`lamp.txt` (changed before"],
  ["on the default branch", (p) => p.commit(), "`lamp.txt` (committed before the task was approved"],
])("a fix from before the approval, %s, is named in the review, the record and the report", (_, save, words) => {
  const project = repository({ ...LAMP, "lamp.txt": "off" }).write({ "lamp.txt": "on" });
  save(project);
  project.approve().ok("run");
  expect(project.ok("status")).toContain("lamp.txt");
  project.ok("finish", "--yes");
  expect(project.read()).toContain(`Changed files: ${words}`);
  expect(project.ok("report")).toMatch(/Changed files\s+- (?:M )?`lamp.txt`/);
});

test("references and mentions stay text in every report, and only work that is done closes an issue", () => {
  const references = ["#7", "shop/lamp#8", "GH-9", "https://example.com/shop/lamp/issues/10", "@shop/team"];
  const words = `Fixes ${references[0]}. Closed: ${references[1]}. resolve ${references.slice(2).join(". Fix ")}`;
  const text = task([[`\`a\`#6 ${words}`, CHECK]]).replace("The lamp is on.", words);
  const project = repository({ ...LAMP, "lamp.txt": "off" });
  project.git("switch", "--create", "work");
  project
    .write({ [TASK]: text })
    .commit()
    .approve();
  const reports = folder({});
  project.cli("verify", "--report", reports.path("verify.md"));
  gate(project, "--report", reports.path("ci.md"));
  const decoded = (markdown) => markdown.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));
  const outsideCode = (markdown) => decoded(markdown.replace(/<code>.*?<\/code>|(?<![\\`])`[^`]+`(?!`)/g, ""));
  for (const report of [project.ok("report"), reports.read("verify.md"), reports.read("ci.md")]) {
    for (const reference of references) expect(decoded(report)).toContain(reference);
    expect(outsideCode(report)).not.toMatch(/#\d|GH-|issues|@/);
  }
  project.write({ "lamp.txt": "on" }).ok("run");
  project.ok("finish", "--yes");
  expect(project.ok("report")).toContain(`\nFixes #7\n\nClosed: shop/lamp#8\n\nresolve GH-9\n\nFix ${references[3]}\n`);
  expect(outsideCode(project.write({ "lamp.txt": "off" }).ok("report"))).not.toMatch(/#\d/);
});

test("control characters do not reach the report", () => {
  const project = folder(LAMP).replace(TASK, "is on.", "is \x1b]0;on\x07\x9b.");
  project.approve().ok("verify", "--report", "report.md");
  expect(project.read("report.md").match(/[^\P{Cc}\n]/gu)).toBeNull();
});

test("a new id does not hide the base's task from verify --base", () => {
  const project = repository({ ...LAMP, "lamp.txt": "off" });
  project.git("switch", "--create", "work");
  project.replace(TASK, "Task: lamp", "Task: other").replace(TASK, CHECK, "true").commit().approve();
  expect(project.cli("verify", "--base", "main")).toMatchObject({ code: 3, out: expect.stringContaining('"lamp"') });
});

test("a report says how many changed files it leaves out", () => {
  const project = repository(LAMP).approve();
  project.write(Object.fromEntries(Array.from({ length: 203 }, (_, index) => [`parts/${index}.txt`, "part"])));
  project.ok("verify", "--report", "report.md");
  expect(project.read("report.md")).toContain("- and 3 more");
});
