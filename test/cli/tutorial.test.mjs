import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { root } from "../../scripts/lib/setup.mjs";
import { folder } from "../support/project.mjs";
import { follow } from "../support/transcript.mjs";

const read = (file) => fs.readFileSync(path.join(root, file), "utf8");
const tutorial = read("docs/tutorial.md");

test("the tutorial goes as shown, and ends with a finished task", () => {
  const clone = folder({}).at("clone");
  fs.cpSync(path.join(root, "examples"), clone.path("examples"), { recursive: true });
  expect(follow(clone, tutorial).status()).toMatchObject({ verdict: "done", ended: { how: "finish" } });
});

test("the buttons that the tutorial names are in the panel or the palette", () => {
  const panel = fs
    .readdirSync(path.join(root, "webview"), { recursive: true })
    .flatMap((name) => (name.endsWith(".tsx") ? read(`webview/${name}`) : []));
  const labels = [...panel, read("src/core/verdict/wording.ts"), read("package.json")].join("\n");
  const buttons = [...tutorial.matchAll(/\*\*(.+?)\*\*/g)].map(([, name]) => name);
  expect(buttons).toContain("Create Task");
  expect(buttons.filter((name) => !labels.includes(name))).toEqual([]);
});
