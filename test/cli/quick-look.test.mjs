// The editor tells the service which files were edited, so that it need not look at all of them.
import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { differingFrom, rereadTree } from "../../src/core/code/io/reread";
import { differingFiles, readTree } from "../../src/core/code/io/working-tree";
import { TaskService } from "../../src/core/service";
import { Versions } from "../../src/hosts/vscode/panel/versions";
import { LAMP, repository, TASK } from "../support/project.mjs";

const SEED = Number(process.env.SEED ?? 20261230);
const PATHS = [
  "a.txt",
  "src",
  "src/b.js",
  "src/deep",
  "src/deep/c.js",
  "src/*.js",
  "new/ü d.js",
  "out.log",
  "src/.gitignore",
];

test("reading only the edited paths gives the same tree as reading all, or no tree", async () => {
  const project = repository({ "a.txt": "a", "src/b.js": "b", "src/deep/c.js": "c", ".gitignore": "*.log\n" });
  const contents = fc.constantFrom("a", "b", "c", "*.js", "line\r\n", null);
  let tree = await readTree(project.dir);
  const start = new Map(tree.files);
  let shortcuts = 0;
  for (const [file, content] of fc.sample(fc.tuple(fc.constantFrom(...PATHS), contents), { seed: SEED, numRuns: 80 })) {
    const parent = file.split("/").map((_, depth, parts) => parts.slice(0, depth).join("/"));
    const inTheWay = parent.find((each) => project.exists(each) && fs.statSync(project.path(each)).isFile());
    fs.rmSync(project.path(inTheWay ?? file), { recursive: true, force: true });
    if (content !== null) project.write({ [file]: content });
    differingFrom(start, tree.files);
    const quick = await rereadTree(project.dir, tree, [project.path(inTheWay ?? file)]);
    tree = await readTree(project.dir);
    if (quick) expect([file, quick]).toEqual([file, tree]);
    if (quick) expect(differingFrom(start, quick.files)).toEqual(differingFiles(start, tree.files));
    shortcuts += Number(Boolean(quick));
  }
  expect(shortcuts).toBeGreaterThan(40);
});

test("an edit that no event told of cannot let a pass count", async () => {
  const project = repository({ ...LAMP, "seen.txt": "one", "unseen.txt": "one" }).approve();
  project.ok("run");
  const service = new TaskService(project.path(TASK));
  const versions = new Versions();
  const after = async (text) => {
    versions.codeChanged(new Map([["", [project.write({ "seen.txt": text }).path("seen.txt")]]]));
    const { state, changed } = (await service.snapshot(versions.of())).criteria[0];
    return [state, ...changed];
  };
  expect(await after("one")).toEqual(["verified"]);
  project.write({ "unseen.txt": "two" });
  expect(await after("two")).toEqual(["stale", "seen.txt"]);
  expect(await after("one")).toEqual(["stale", "unseen.txt"]);
});

test("the edits since a version are known only if none in between is missing", () => {
  const versions = new Versions();
  const edit = (root, file) => {
    versions.codeChanged(new Map([[root, [file]]]));
    return versions.of().codeVersion;
  };
  const first = edit("", "a");
  edit("", "b");
  edit("other", "c");
  const last = edit("", "d");
  expect(versions.of().editedSince(first)).toEqual(["b", "d"]);
  versions.codeChanged();
  edit("", "e");
  expect(versions.of().editedSince(last)).toBeUndefined();
});

test("two listings differ in the same files, whatever their order", () => {
  const listing = fc
    .array(fc.tuple(fc.constantFrom(..."abcdef"), fc.constantFrom("1", "2")))
    .map((all) => new Map(all));
  fc.assert(
    fc.property(listing, listing, (one, other) => {
      expect(differingFiles(one, other)).toEqual([..."abcdef"].filter((file) => one.get(file) !== other.get(file)));
    }),
    { seed: SEED },
  );
});
