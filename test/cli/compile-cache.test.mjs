import fs from "node:fs";
import { expect, test } from "vitest";
import { folder, LAMP, repository } from "../support/project.mjs";

test.each([
  ["zeroed in the middle", (bytes) => Buffer.from(bytes).fill(0, 32_768, 65_536)],
  ["cut short", (bytes) => bytes.subarray(0, bytes.length / 2)],
  ["empty", () => Buffer.alloc(0)],
])("a compile cache that is %s breaks nothing, and is replaced once", (_, damage) => {
  const home = folder({});
  const project = repository(LAMP, { TASKSTATE_HOME: home.dir }).approve();
  const cache = home.path(`compiled/${fs.readdirSync(home.path("compiled"))[0]}`);
  const damaged = damage(fs.readFileSync(cache));
  fs.writeFileSync(cache, damaged);
  expect(project.states()).toEqual(["open"]);
  expect(fs.readFileSync(cache).equals(damaged)).toBe(false);
  const { mtimeMs } = fs.statSync(cache);
  expect(project.states()).toEqual(["open"]);
  expect(fs.statSync(cache).mtimeMs).toBe(mtimeMs);
});
