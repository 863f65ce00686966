// What the editor's review does through the service: comments on lines, and restoring tests.
import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { commentOn, placed } from "../../src/core/review/comments";
import { TaskService } from "../../src/core/service";
import { LAMP, repository, TASK, worktreeOf } from "../support/project.mjs";
import { addTotalTest, fixTotal, shop } from "../support/shop.mjs";

const serviceOf = (project) => new TaskService(project.path(TASK));

describe("a comment on a line", () => {
  const TEXT = "a\nreturn;\nb\nreturn;\nc\n";
  test.each([
    ["nothing changed", TEXT, { line: 4, hasChanged: false }],
    ["the line ends changed", `\uFEFF${TEXT.replaceAll("\n", "\r\n")}`, { line: 4, hasChanged: false }],
    ["a line was added above it", TEXT.replace("b\n", "b\nmore\n"), { line: 5, hasChanged: false }],
    ["it was edited, and its twin stays", TEXT.replace("b\nreturn;", "b\nreturn 1;"), { line: 4, hasChanged: true }],
    ["its file is gone", "", { line: 4, hasChanged: true }],
  ])("knows its place when %s", (_, now, place) => {
    expect(placed(commentOn("a.js", TEXT, 4, 4, "Why?"), now)).toMatchObject(place);
  });

  test("leads the prompt with its file, line and code, and the next review says what became of it", async () => {
    const project = repository(LAMP).approve();
    const text = "# Shade\nlinen\nsilk\n";
    project.write({ "shade.md": text }).ok("run");
    const comments = [commentOn("shade.md", text, 1, 2, "Not\nlinen"), commentOn("shade.md", text, 3, 3, "Too dear")];
    await serviceOf(project).decisions.sendBack("", comments);
    expect(project.ok("resume")).toMatch(
      /^# The user sent the work back\nOn shade\.md:1:\n {4}# Shade\n {4}linen\n> Not\n> linen\n\nOn shade\.md:3:\n {4}silk\n> Too dear\n\n# Goal/,
    );
    project.replace("shade.md", "linen", "paper\nglue").ok("run");
    expect(project.status().sentBack.comments).toMatchObject([
      { line: 1, changed: true },
      { line: 4, changed: false },
    ]);
    expect(project.ok("status")).toContain("shade.md:4: Too dear (these lines are as they were)");
  });

  test("among very many, the prompt keeps its size and says where the rest are", async () => {
    const project = repository(LAMP).approve();
    const comments = Array.from({ length: 200 }, (_, n) =>
      commentOn("lamp.txt", "on", 1, 1, `${n} ${"x".repeat(900)}`),
    );
    await serviceOf(project).decisions.sendBack("All wrong", comments);
    const prompt = project.ok("resume");
    expect(Buffer.byteLength(prompt)).toBeLessThanOrEqual(8000);
    expect(prompt).toMatch(/> All wrong[^]*> 0 x[^]*"taskstate status" lists \d+ more comments[^]*# Goal/);
  });
});

describe("restoring the tests", () => {
  const [COMMITTED, UNCOMMITTED] = ["test/label.test.js", "test/total.test.js"];
  const skip = (project, file) => project.replace(file, /test\(/, "test.skip(");

  test("puts back the approved bytes, keeps what was there, and leaves the code and new tests alone", async () => {
    const project = addTotalTest(shop());
    project.write({ [UNCOMMITTED]: project.read(UNCOMMITTED).replaceAll("\n", "\r\n") }).approve();
    const approved = [COMMITTED, UNCOMMITTED].map((file) => project.read(file));
    skip(fixTotal(project), UNCOMMITTED).write({ "test/new.test.js": "// mine\n" }).remove(COMMITTED);
    const [code, skipped] = [project.read("src/shop.js"), project.read(UNCOMMITTED)];
    const { testRestoring } = serviceOf(project);
    const copies = await testRestoring.restore(await testRestoring.plan());
    expect([COMMITTED, UNCOMMITTED].map((file) => project.read(file))).toEqual(approved);
    expect(copies.map((copy) => fs.readFileSync(copy, "utf8"))).toEqual([skipped]);
    expect([project.read("src/shop.js"), project.read("test/new.test.js")]).toEqual([code, "// mine\n"]);
    project.ok("run");
    expect(project.status()).toMatchObject({ verdict: "done", findings: [] });
  });

  test("writes nothing if a test has changed since it was shown", async () => {
    const project = skip(shop().approve(), COMMITTED);
    const { testRestoring } = serviceOf(project);
    const plan = await testRestoring.plan();
    const later = `${project.read(COMMITTED)}// typed meanwhile\n`;
    project.write({ [COMMITTED]: later });
    await expect(testRestoring.restore(plan)).rejects.toThrow("nothing was restored");
    expect(project.read(COMMITTED)).toBe(later);
  });
});

describe("a dependency", () => {
  function chain() {
    const second = LAMP[TASK].replace("Task: lamp", "Task: shade\n- Depends on: lamp");
    const project = repository({ ...LAMP, "shade.task.md": second }).approve();
    const waitsOn = () => JSON.parse(project.ok("list", "--json")).tasks.find(({ id }) => id === "shade").waitsOn;
    expect(waitsOn()).toEqual(["lamp"]);
    return { project, waitsOn };
  }

  test("that was met stays met as the code moves on, until it is sent back", () => {
    const { project, waitsOn } = chain();
    project.ok("run");
    expect(waitsOn()).toEqual([]);
    project.write({ "shade.txt": "" });
    expect(waitsOn()).toEqual([]);
    project.ok("send-back", "Too dim", "--yes");
    expect(waitsOn()).toEqual(["lamp"]);
  });

  test("that was cancelled is not waited on", () => {
    const { project, waitsOn } = chain();
    project.ok("cancel", "--yes");
    expect(waitsOn()).toEqual([]);
  });
});

test("a task that was finished in a worktree is simply finished once that is merged, and keeps its logs", () => {
  const main = repository({ ...LAMP, "lamp.txt": "off" }).approve();
  const linked = worktreeOf(main, "w");
  linked.write({ "lamp.txt": "on" }).ok("run");
  linked.ok("finish", "--yes");
  linked.commit();
  expect(main.ok("status")).toContain("only once you merge it");
  main.write({ "other.txt": "" }).commit();
  main.git("-c", "user.name=A", "-c", "user.email=a@example.invalid", "merge", "--no-edit", "w");
  main.git("worktree", "remove", "--force", linked.dir);
  expect(main.ok("status")).not.toMatch(/merge|another worktree/);
  const log = serviceOf(main).evidenceFile(1, (run) => `.taskstate/logs/${run}.log`);
  expect(fs.readFileSync(log, "utf8")).toContain("lamp is on");
});
