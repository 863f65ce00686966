import { describe, expect, test } from "vitest";
import { repository, TASK } from "../support/project.mjs";
import { addTotalTest, fixTotal, RUN, shop, SHOP, testFile, TOTAL } from "../support/shell-shop.mjs";
import { provenTask } from "../support/shop.mjs";

const DONE = { verdict: "done", findings: [] };
const [first, second] = [TASK, "second.task.md"].map((file) => ["--file", file]);

function ran(project, file) {
  project.cli("run", ...file);
  return project.status(...file);
}

function approveBoth(project, other = second) {
  for (const file of [first, other]) project.ok("approve", "--yes", ...file);
  return project;
}

describe("fixes and features that are open in one checkout", () => {
  const TAX = { "second.task.md": provenTask([["Tax", RUN]], { id: "tax" }) };
  const UNNAMED = { next: { action: "write_failing_test" }, criteria: [{ proven: false }] };
  const provenBy = (name) => ({ ...DONE, criteria: [{ provenBy: [name] }] });
  const addTax = (project) =>
    project.replace("src/shop.sh", /$/, "tax() { echo 2; }\n").write({ "test/tax.test.sh": testFile({ tax: "tax" }) });

  test("are proven only by tests that they name, and finishing one takes nothing from the other", () => {
    const project = approveBoth(shop(undefined, { files: TAX }));
    expect(project.ok("resume", ...second)).toContain(
      "needs a test of its own, since another task shares this checkout",
    );
    expect(ran(addTotalTest(fixTotal(project)), second)).toMatchObject(UNNAMED);

    project.ok("tick", "1", "--tests", "totals", ...first);
    addTax(project).ok("tick", "1", "--tests", "tax", ...second);
    expect(ran(project, first)).toMatchObject(provenBy("totals add up"));
    expect(ran(project, second)).toMatchObject(provenBy("tax"));
    project.ok("finish", "--yes", ...first);
    expect(project.status(...second)).toMatchObject(provenBy("tax"));
  });

  test("one that was proven alone keeps its test, and a cancelled one leaves its test to be named", () => {
    const project = addTotalTest(fixTotal(shop().approve()));
    project.ok("run");
    project.write(TAX).ok("approve", "--yes", ...second);
    expect(ran(addTax(project), first)).toMatchObject(provenBy("totals add up"));
    expect(ran(project, second)).toMatchObject(UNNAMED);
    project.ok("cancel", "--yes", ...first);
    expect(ran(project, second)).toMatchObject(UNNAMED);
    project.ok("tick", "1", "--tests", "tax", ...second);
    expect(ran(project, second).verdict).toBe("done");
  });

  test.each([
    ["another check", "sh ./test/run.sh", "second.task.md", RUN],
    ["another folder", RUN, "specs/tax/TASK_STATE.md", `cd ../.. && ${RUN}`],
  ])("are not proven by each other's test, with %s", (_, check, file, otherCheck) => {
    const files = { [file]: provenTask([["Tax", otherCheck]], { id: "tax" }) };
    const project = approveBoth(shop([["Totals", check]], { files }), ["--file", file]);
    expect(ran(addTotalTest(fixTotal(project)), ["--file", file])).toMatchObject(UNNAMED);
  });

  test("a check that names its own file of tests needs no names, and keeps its proof when the other is finished", () => {
    const tax = provenTask([["Tax", `${RUN} test/tax.test.sh`]], { id: "tax" });
    const files = { "second.task.md": tax, "test/tax.test.sh": testFile({ "it loads": "true" }) };
    const project = addTax(addTotalTest(fixTotal(approveBoth(shop(undefined, { files })))));
    project.ok("tick", "1", "--tests", "totals", ...first);
    expect(ran(project, second).verdict).toBe("done");
    project.ok("run", ...first);
    project.ok("finish", "--yes", ...first);
    expect(project.status(...second).verdict).toBe("done");
  });

  test("are not proven by a test that the other names, not even after its finish or a new base", () => {
    const project = addTotalTest(fixTotal(approveBoth(shop(undefined, { files: TAX }))));
    project.ok("tick", "1", "--tests", "totals", ...first);
    project.ok("run", ...first);
    project.ok("tick", "1", "--tests", "totals", ...second);
    expect(ran(project, second)).toMatchObject(UNNAMED);
    project.ok("finish", "--yes", ...first);
    project.ok("base", "HEAD", "--yes", ...second);
    expect(ran(project, second)).toMatchObject({ ...UNNAMED, changes: { length: 2 } });
  });

  test("in separate packages need no names, and finishing one leaves the other its work", () => {
    const inPackage = (name, files) => Object.entries(files).map(([file, text]) => [`${name}/${file}`, text]);
    const inBoth = (files) => Object.fromEntries(["a", "b"].flatMap((name) => inPackage(name, files)));
    const project = repository(inBoth({ ...SHOP, [TASK]: provenTask([["Totals", RUN]]) }));
    const [a, b] = ["a", "b"].map((name) => ["--file", `${name}/${TASK}`]);
    for (const file of [a, b]) project.ok("approve", "--yes", ...file);
    const fixed = SHOP["src/shop.sh"].replace("$1 - $2", "$1 + $2");
    project.write(inBoth({ "src/shop.sh": fixed, "test/total.test.sh": testFile(TOTAL), "index.js": "" }));
    project.ok("run", ...a);
    project.ok("finish", "--yes", ...a);
    expect(ran(project, b)).toMatchObject({ ...DONE, changes: { length: 3 } });
  });

  test("one that has been ready is not waited on again, though nobody listed the tasks then", () => {
    const waiting = TAX["second.task.md"].replace("- Task: tax", "$&\n- Depends on: shop");
    const project = addTotalTest(fixTotal(shop(undefined, { files: { "second.task.md": waiting } }).approve()));
    project.ok("run");
    expect(addTax(project).ok("list")).not.toContain("waits on");
  });

  test("one that is not begun is not proven in CI by one that the branch finishes", () => {
    const project = shop(undefined, { files: TAX });
    project.git("switch", "--quiet", "--create", "work");
    addTotalTest(fixTotal(project.approve())).ok("run");
    project.ok("finish", "--yes");
    project.ok("note", "Not begun", ...second);
    const { code, out } = project.commit().cli("ci", "--base", "main", "--yes");
    expect([code, out]).toEqual([3, expect.stringContaining("names no tests of its own")]);
  });

  test("are not all proven by one test in CI", () => {
    const project = repository(SHOP);
    project.git("switch", "--quiet", "--create", "work");
    addTotalTest(fixTotal(project.write({ ...TAX, [TASK]: provenTask([["Totals", RUN]]) }))).commit();
    const { code, out } = project.cli("ci", "--base", "main", "--yes");
    expect([code, out]).toEqual([3, expect.stringContaining("names no tests of its own")]);
  });
});

describe("a task that only has to pass, beside another that is open", () => {
  const DOCS = { "second.task.md": provenTask([["The manual is there", RUN]], { id: "manual", kind: "docs" }) };
  const WAITING = { reasonCodes: ["shared_changes"], next: { actor: "agent" }, criteria: [{ proven: false }] };
  const begun = () => approveBoth(shop(undefined, { files: DOCS }));

  test("is not done by the other's work, not even once that has mended a failing check", () => {
    const project = addTotalTest(begun());
    expect(project.cli("run", ...second).code).toBe(1);
    expect(ran(fixTotal(project), second)).toMatchObject(WAITING);
    expect(project.read("second.task.md")).toContain("- [ ] The manual");
    expect(project.cli("finish", "--accept-all", ...second).code).toBe(1);
  });

  test("is done by a tick and a pass, of which the agent and the reviewer are told", () => {
    const project = begun().write({ "MANUAL.md": "Totals add up.\n" });
    const prompt = project.ok("resume", ...second);
    expect(prompt).toContain("Tick a criterion whose work is done");
    expect(prompt).toContain("some of these may be its work");
    project.ok("tick", "1", ...second);
    expect(project.status(...second).verdict).toBe("in_progress");
    expect(ran(project, second)).toMatchObject(DONE);
    expect(project.ok("finish", "--accept-all", ...second)).toContain("Another task shares this checkout");
  });

  test("keeps its work and its result when the other is finished first", () => {
    const project = addTotalTest(fixTotal(begun())).write({ "MANUAL.md": "Totals add up.\n" });
    project.ok("tick", "1", "--tests", "totals", ...first);
    project.ok("tick", "1", ...second);
    for (const file of [first, second]) project.ok("run", ...file);
    for (const file of [first, second]) expect(project.ok("finish", "--yes", ...file)).toContain("Finished");
  });

  test("needs no tick beside one that was cancelled before it began", () => {
    const project = shop(undefined, { files: DOCS }).approve();
    project.ok("cancel", "--yes", ...first);
    project.ok("approve", "--yes", ...second);
    expect(ran(project.write({ "MANUAL.md": "Totals add up.\n" }), second)).toMatchObject(DONE);
  });
});

describe.each([
  ["committed", (project) => project.commit()],
  ["not committed", (project) => project],
])("work that another task finished, %s", (_, keep) => {
  test("is not this task's, though it was approved first", () => {
    const more = "\n## Scope\n- allow: `src/shop.sh`, `test/tax.test.sh`\n";
    const project = shop(undefined, { files: { "second.task.md": provenTask([["Tax", RUN]], { id: "tax", more }) } });
    for (const file of [second, ["--file", TASK]]) project.ok("approve", "--yes", ...file);
    project.ok("tick", "1", "--tests", "totals", "--file", TASK);
    addTotalTest(fixTotal(project)).ok("run", "--file", TASK);
    project.ok("finish", "--yes", "--file", TASK);
    expect(keep(project).cli("run", ...second).out).toContain(
      "Another task was finished with the changes to src/shop.sh",
    );
    expect(project.status(...second)).toMatchObject({ changes: [], criteria: [{ proven: false }] });

    project.replace("src/shop.sh", /$/, "tax() { echo 2; }\n").write({ "test/tax.test.sh": testFile({ tax: "tax" }) });
    project.ok("run", ...second);
    expect(project.status(...second)).toMatchObject({
      ...DONE,
      criteria: [{ provenBy: ["tax"] }],
      changes: [{ file: "src/shop.sh", added: 1, removed: 0 }, { file: "test/tax.test.sh" }],
    });

    expect(project.ok("resume", ...second)).toContain("also shows what other tasks have finished");

    // The first task's test is one of the second's approved tests.
    project.replace("src/shop.sh", "$1 + $2", "$1 * $2").remove("test/total.test.sh");
    project.cli("run", ...second);
    expect(JSON.stringify(project.status(...second).findings)).toContain(Object.keys(TOTAL)[0]);
  });
});

test("a guard that has passed does not show that a task was begun", () => {
  const guarded = provenTask(
    [
      ["Tax", RUN],
      ["Labels", RUN, "guard: yes"],
    ],
    { id: "tax" },
  );
  const project = approveBoth(shop(undefined, { files: { "second.task.md": guarded } }));
  project.cli("run", ...second);
  expect(project.read("second.task.md")).toContain("- [x] Labels");
  addTotalTest(fixTotal(project)).ok("tick", "1", "--tests", "totals", ...first);
  project.ok("run", ...first);
  project.ok("finish", "--yes", ...first);
  expect(project.status(...second).changes).toEqual([]);
});

test("the commits of a finished task are not listed for the next, though both change one file", () => {
  const project = shop();
  const commit = (subject) => project.git("commit", "--quiet", "--all", "--message", subject);
  project.git("switch", "--quiet", "--create", "work");
  addTotalTest(project.approve()).replace("src/shop.sh", "$1 - $2", "$1 * $2");
  commit("Try totals");
  project.replace("src/shop.sh", "$1 * $2", "$1 + $2").ok("run");
  project.ok("finish", "--yes");
  commit("Fix totals");
  project.write({ "second.task.md": provenTask([["Tax", RUN]], { id: "tax" }) }).ok("approve", "--yes", ...second);
  project.replace("src/shop.sh", /$/, "tax() { echo 2; }\n");
  commit("Add tax");
  const prompt = project.ok("resume", ...second);
  expect([prompt.includes("Add tax"), /(?:Try|Fix) totals/.test(prompt)]).toEqual([true, false]);
});
