import fs from "node:fs";
import { expect, test } from "vitest";
import { folder, LAMP, repository, TASK } from "../support/project.mjs";

const MARKERS = `${"<".repeat(7)} ours\na\n=======\nb\n${">".repeat(7)} theirs\n`;

test.each([
  ["a merge", "git switch -qc other; echo 1 > n.md; git commit -qam 1; git switch -q main", "git merge other"],
  ["a stash", "echo 1 > n.md; git stash -q", "git stash pop"],
])("a conflict from %s stops finish until its markers are gone", (_, setAside, bringBack) => {
  const project = repository({ ...LAMP, "n.md": "0\n" }).approve();
  project.shell(`${setAside}; echo 2 > n.md; git commit -qam 2; ! ${bringBack}`);
  project.cli("run");
  expect(project.cli("finish", "--yes").code).toBe(1);
  project.git("add", "--all");
  expect(project.status().reasonCodes).toEqual(["conflicts"]);
  // Markers that git did not write are someone's data.
  expect(project.commit().write({ "sample.txt": MARKERS }).status().reasons[0]).toMatch(/ in n\.md\.$/);
  project.write({ "n.md": "3\n" }).ok("run");
  project.ok("finish", "--yes");
});

test("a finish that was cut off before it was stored, and is repeated, leaves one record", () => {
  const home = folder({});
  const project = repository(LAMP, { TASKSTATE_HOME: home.dir }).approve();
  project.ok("run");
  const journal = `decisions/${fs.readdirSync(home.path("decisions"))}`;
  const before = home.read(journal);
  project.ok("finish", "--yes");
  home.write({ [journal]: before });
  project.write({ [TASK]: `${project.read()}- Shipped on Friday\n` }).ok("finish", "--yes");
  expect(project.read().match(/Finished at|Changed files|exited 0|Shipped/g)).toHaveLength(4);
  expect([project.status().ended.how, project.cli("finish", "--yes").code]).toEqual(["finish", 2]);
});
