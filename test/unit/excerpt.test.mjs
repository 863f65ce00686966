import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { excerptOf, headlineOf } from "../../src/core/check/results/excerpt";
import { outcomeOf } from "../../src/core/check/results/outcome";
import { projectAt } from "../../src/core/project/io/project";
import { example } from "../support/project.mjs";

function excerptIn({ dir }, reporter) {
  const args = ["--test", `--test-reporter=${reporter}`, "test/commas.test.js"];
  const { status, stdout } = spawnSync(process.execPath, args, { cwd: dir, encoding: "utf8" });
  const exit = { code: status, output: stdout, timedOut: false };
  return excerptOf(stdout, outcomeOf(`node ${args.join(" ")}`, exit, projectAt(dir, [])).tests);
}

test.each(["tap", "spec"])("in Node's %s output, the example's two values come once, and early", (reporter) => {
  const excerpt = excerptIn(example(), reporter);
  const lines = excerpt.split("\n").map((line) => line.trim());
  expect(lines.slice(2, 4)).toEqual(["expected: 'Birch, Oak & Co'", "actual: 'Birch'"]);
  expect(excerpt.match(/Birch/g)).toHaveLength(2);
  expect(headlineOf(excerpt)).toBe("a comma stays in the name");
});

test("a diff of several lines stays a diff", () => {
  const project = example().replace(
    "test/commas.test.js",
    'equal(row[0], "Birch, Oak & Co")',
    'deepEqual(row, ["Birch, Oak & Co", "Leeds", "12"])',
  );
  expect(excerptIn(project, "tap")).toMatch(/\+ actual - expected\n[^]*\+ +'Birch',\n[^]*- +'Birch, Oak & Co',/);
});

test("a Python traceback is headed by its exception", () => {
  const { stderr } = spawnSync("python3", ["-c", "assert 1 == 2, 'the rows are gone'"], { encoding: "utf8" });
  expect(headlineOf(excerptOf(stderr))).toBe("AssertionError: the rows are gone");
});
