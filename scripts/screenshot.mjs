// Takes the README's screenshot in the real editor.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { Editor, launchBrowser, TEST_SETTINGS } from "../test/support/editor.mjs";
import { startCodeServer } from "./lib/code-server.mjs";
import { copyExample } from "./lib/example.mjs";
import { root } from "./lib/setup.mjs";
import { buildVsix } from "./lib/vsix.mjs";

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "task-state-"));
const settings = { ...TEST_SETTINGS, "taskState.revealTerminal": "never", "breadcrumbs.enabled": false };
const server = await startCodeServer({
  scratch,
  vsix: [buildVsix()],
  settings,
  env: { TASKSTATE_HOME: path.join(scratch, "home") },
});
const browser = await launchBrowser();
const editor = await Editor.open(browser, server.url, copyExample(path.join(scratch, "customer-export")));
await editor.sees("approve the task");
await editor.resizeSidebar(400);
await editor.command("Open Task File");
await editor.command("Run Acceptance Tests");
await editor.dialog("Approve and Run");
await editor.sees("2 failed");
await editor.page.locator(".codelens-decoration", { hasText: "passed" }).waitFor();
await editor.page.locator(".codelens-decoration", { hasText: "Running" }).waitFor({ state: "hidden" });
await editor.page.mouse.click(1000, 790);
await editor.page.screenshot({ path: path.join(root, "media", "screenshot.png") });
await browser.close();
await server.stop();
fs.rmSync(scratch, { recursive: true, force: true });
