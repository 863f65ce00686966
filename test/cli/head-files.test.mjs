import { expect, test } from "vitest";
import { filesAt, readCommit, readTree } from "../../src/core/code/io/working-tree";
import { repository } from "../support/project.mjs";

const FILES = { "a.js": "1\n", "lib/b.js": "2\n", "empty.js": "" };

test.each([
  ["is clean", "true", true],
  ["has edits and new files", "echo 3 > a.js; rm lib/b.js; echo 4 > c.js", true],
  ["has a staged edit", "echo 3 > a.js; git add a.js", false],
  ["has a staged edit that was undone on disk", "echo 3 > a.js; git add a.js; echo 1 > a.js", false],
  ["has a staged new file", "echo 3 > c.js; git add c.js", false],
  ["has a file that left the index", "git rm --quiet --cached a.js", false],
  ["has a file that is to be added", "echo 3 > c.js; git add --intent-to-add c.js", false],
  ["has lost a file that was to be added", "echo 3 > c.js; git add --intent-to-add c.js; rm c.js", false],
  ["has a flagged file", "echo 3 > a.js; git add a.js; git update-index --assume-unchanged a.js", false],
  ["has HEAD moved under its index", "echo 3 > a.js; git commit --quiet -am More; git reset --soft HEAD^", false],
])("in a checkout that %s, the files of HEAD are those that git lists", async (_, commands, isSpared) => {
  const project = repository(FILES);
  project.shell(commands);
  const tree = await readTree(project.dir);
  expect(await filesAt(project.dir, tree.head, tree)).toEqual(await readCommit(project.dir, tree.head, []));
  expect(tree.listingOfHead !== undefined).toBe(isSpared);
});
