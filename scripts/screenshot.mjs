// Takes the README's picture in the real editor: an agent has called the task done, and its check fails.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { Editor, TEST_SETTINGS } from "../test/support/editor.mjs";
import { launchBrowser } from "../test/support/panel.mjs";
import { startCodeServer } from "./lib/code-server.mjs";
import { copyExample } from "./lib/example.mjs";
import { root } from "./lib/setup.mjs";
import { buildVsix } from "./lib/vsix.mjs";

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "task-state-"));
const project = copyExample(path.join(scratch, "customer-export"));

function edit(file, change) {
  const target = path.join(project, file);
  fs.writeFileSync(target, change(fs.readFileSync(target, "utf8")));
}

async function takePicture(editor) {
  const { page } = editor;
  // Small enough to be read at the width of a README.
  await page.setViewportSize({ width: 1000, height: 620 });
  await editor.sees("approve the task");
  await editor.resizeSidebar(400);
  await editor.button("Approve Task...").click();
  await editor.approve();
  await editor.sees("2 failed");
  await editor.button("Hand to Agent").waitFor();

  // The agent makes a fix that does not work.
  edit("src/export.js", (code) => code.replace("String(value)", 'String(value).replaceAll(",", " ")'));
  await editor.button("Run Acceptance Tests").click();
  await editor.button("Resume Agent").waitFor();

  // It then ticks every box, and calls the task done.
  edit("TASK_STATE.md", (task) => task.replaceAll("[ ]", "[x]").replace("Status: active", "Status: done"));
  await editor.sees("The file says");
  await editor.command("Open Task File");
  // The states above the file's lines are drawn later than the panel.
  await page.locator(".codelens-decoration", { hasText: "passed, not proven" }).waitFor();
  await page.locator(".codelens-decoration", { hasText: "failed" }).nth(1).waitFor();

  await page.mouse.move(990, 300);
  await page.screenshot({ path: path.join(root, "media", "screenshot.png") });
}

const server = await startCodeServer({
  scratch,
  vsix: [buildVsix()],
  settings: {
    ...TEST_SETTINGS,
    "taskState.revealTerminal": "never",
    "breadcrumbs.enabled": false,
    "editor.wordWrap": "on",
  },
  env: { TASKSTATE_HOME: path.join(scratch, "home") },
});
const browser = await launchBrowser();
try {
  await takePicture(await Editor.open(await browser.newPage(), server.url, project));
} finally {
  await browser.close();
  await server.stop();
  fs.rmSync(scratch, { recursive: true, force: true });
}
