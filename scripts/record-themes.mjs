// Records what the real editor tells the panel about each theme, for the panel's tests. Run it when code-server is updated.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { Editor, TEST_SETTINGS } from "../test/support/editor.mjs";
import { launchBrowser } from "../test/support/panel.mjs";
import { startCodeServer } from "./lib/code-server.mjs";
import { copyExample } from "./lib/example.mjs";
import { root } from "./lib/setup.mjs";
import { buildVsix } from "./lib/vsix.mjs";

const THEMES = ["Dark Modern", "Light Modern", "Dark High Contrast"];

async function record(editor, theme) {
  await editor.command("Color Theme");
  await editor.page.locator(".quick-input-widget input[placeholder*='Color Theme']").fill(theme);
  await editor.pick(theme);
  const frame = await editor.frame();
  await frame.waitForFunction((name) => document.body.dataset.vscodeThemeName.includes(name), theme);
  return frame.evaluate(() => ({
    // The body's style is the toolkit's own work.
    body: Object.fromEntries(
      [...document.body.attributes].flatMap(({ name, value }) => (name === "style" ? [] : [[name, value]])),
    ),
    variables: document.documentElement.style.cssText,
  }));
}

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "task-state-"));
const env = { TASKSTATE_HOME: path.join(scratch, "home") };
const server = await startCodeServer({ scratch, vsix: [buildVsix()], settings: TEST_SETTINGS, env });
const browser = await launchBrowser();
try {
  const editor = await Editor.open(await browser.newPage(), server.url, copyExample(path.join(scratch, "example")));
  const themes = {};
  for (const theme of THEMES) themes[theme] = await record(editor, theme);
  fs.writeFileSync(path.join(root, "test", "fixtures", "themes.json"), `${JSON.stringify(themes, null, 2)}\n`);
} finally {
  await browser.close();
  await server.stop();
  fs.rmSync(scratch, { recursive: true, force: true });
}
