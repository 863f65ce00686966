import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { root } from "../../scripts/lib/setup.mjs";
import { Project } from "../support/project.mjs";

test("with a publisher and a repository, plain vsce builds afresh and warns of nothing", () => {
  const copy = new Project();
  for (const file of new Project(root).git("ls-files", "--", ":!test").split("\n"))
    if (fs.existsSync(path.join(root, file))) fs.cpSync(path.join(root, file), copy.path(file));
  fs.symlinkSync(path.join(root, "node_modules"), copy.path("node_modules"), "junction");
  const manifest = { ...JSON.parse(copy.read("package.json")), repository: "https://github.com/example/task-state" };
  copy.write({ "package.json": JSON.stringify(manifest), "dist/left-over.js": "" });

  const vsce = [path.join(root, "node_modules/@vscode/vsce/vsce"), "package", "--out", "out.vsix"];
  const { status, stdout, stderr } = spawnSync(process.execPath, vsce, { cwd: copy.dir, encoding: "utf8" });
  expect(status, stderr).toBe(0);
  expect(stdout + stderr).not.toMatch(/warning/i);
  const bytes = fs.readFileSync(copy.path("out.vsix"));
  const names = ["dist/extension.js", "dist/manual/media/screenshot.png", "dist/left-over.js"];
  expect(names.map((name) => bytes.includes(`extension/${name}`))).toEqual([true, true, false]);
});

test("the details page starts with how to use the extension, and not how to build it", () => {
  const page = new Project(root).read("dist/details.md");
  expect(page).toContain("## Start\n\nOpen the Task State view");
  expect(page).not.toContain("npm ");
});

test("the panel's script and styles hold nothing that would end their tags in the page", () => {
  const dist = new Project(path.join(root, "dist"));
  expect(dist.read("panel.js")).not.toMatch(/<\/?script/i);
  expect(dist.read("panel.css")).not.toMatch(/<\/style/i);
});
