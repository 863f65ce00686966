import fs from "node:fs";
import { afterAll, beforeAll, inject, onTestFinished } from "vitest";
import { Editor, launchBrowser } from "./editor.mjs";

/** The shared editor's state folder, so that the CLI and the panel see the same decisions. */
export const { env } = inject("editor");

let browser;
beforeAll(async () => void (browser = await launchBrowser()));
afterAll(() => browser.close());

/** Opens a folder for the length of a test. A failure leaves a screenshot in test-results. */
export async function openEditor(location, { url = inject("editor").url, ...options } = {}) {
  const editor = await Editor.open(browser, url, location, options);
  onTestFinished(async ({ task }) => {
    fs.mkdirSync("test-results", { recursive: true });
    if (task.result?.state === "fail")
      await editor.page.screenshot({ path: `test-results/failed-${task.name.replace(/\W+/g, "-").slice(0, 60)}.png` });
    await editor.close();
  });
  return editor;
}
